"""The SQLite file: making it, opening it, its format version and its transactions."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from wattbench.errors import InputError, WattbenchError

FILE_NAME = "campaign.db"
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"watt")
_BUSY_TIMEOUT_S = 600


class StoreError(WattbenchError):
    """The campaign cannot be read or written just now, as on a full disk."""


class Database:
    """One connection that all threads share. A transaction excludes the other threads."""

    def __init__(self, path: Path, mode: str) -> None:
        self.path = path
        self.known_ids: dict[object, int] = {}
        """Ids that this transaction has looked up. A rollback would make older ones wrong."""
        self._lock = threading.RLock()
        with self._guarded():
            # The default rollback journal keeps a campaign to one file, which can be copied.
            self._connection = sqlite3.connect(
                f"{path.absolute().as_uri()}?mode={mode}",
                uri=True,
                timeout=_BUSY_TIMEOUT_S,
                isolation_level=None,
                check_same_thread=False,
            )

    @classmethod
    def create(cls, path: Path) -> Self:
        database = cls(path, "rwc")
        schema = "".join(file.read_text() for file in sorted(Path(__file__).parent.glob("*.sql")))
        with database._guarded():
            database._connection.executescript(
                f"PRAGMA auto_vacuum = FULL; BEGIN; PRAGMA application_id = {_APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT}; {schema} COMMIT;"
            )
        return database

    @classmethod
    def open(cls, directory: Path) -> Self:
        path = directory if directory.name == FILE_NAME else directory / FILE_NAME
        if not path.is_file():
            raise InputError(f"{directory} holds no {FILE_NAME}; give the folder that `run` wrote")
        database = cls(path, "rw")
        try:
            if database.value("PRAGMA application_id") != _APPLICATION_ID:
                raise InputError(f"{path} is not a wattbench campaign")
            if (found := database.value("PRAGMA user_version")) > FORMAT:
                raise InputError(
                    f"{path} has format {found}; this wattbench reads up to {FORMAT}, so upgrade it"
                )
        except WattbenchError as error:
            database.close()
            raise InputError(str(error)) from None
        return database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise
            except sqlite3.DatabaseError as error:
                raise StoreError(f"{self.path}: {error}") from error

    @contextmanager
    def transaction(self, write: bool = True) -> Iterator[None]:
        """All or nothing. One inside another is part of it."""
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            self.known_ids.clear()
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield

    def query(self, statement: str, *values: object) -> list[Any]:
        with self._guarded():
            return self._connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.query(statement, *values)
        return rows[0][0] if rows else None

    def chunks(self, statement: str, *values: object, size: int = 50_000) -> Iterator[list[Any]]:
        """A long result in pieces. Use it inside a transaction."""
        with self._guarded():
            cursor = self._connection.execute(statement, values)
            while rows := cursor.fetchmany(size):
                yield rows

    def execute(self, statement: str, *values: object) -> None:
        self.query(statement, *values)

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._guarded():
            self._connection.executemany(statement, rows)
