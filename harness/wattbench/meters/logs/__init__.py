"""Power logs that other programs wrote. Light to import."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from wattbench.meters.logs.options import LogOptions

if TYPE_CHECKING:
    from wattbench.meters.logs.log import Log

__all__ = ["LogOptions", "read_log"]


def read_log(path: Path, options: LogOptions | None = None) -> Log:
    """Raises InputError for a log that is unreadable, or ambiguous without an option."""
    from wattbench.meters.logs.formats import read

    return read(path, options or LogOptions())
