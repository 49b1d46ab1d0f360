"""How far a campaign has come, and what went wrong, without reading its samples."""

import json
from dataclasses import dataclass

from wattbench.store.database import Database
from wattbench.terminal import describe_cell


@dataclass(frozen=True)
class HostStanding:
    host: str
    state: str
    note: str
    jobs: int
    collected: int


@dataclass(frozen=True)
class Trouble:
    """A cell that gave no figures on a host."""

    host: str
    cell: str
    status: str
    note: str


def host_standings(database: Database) -> list[HostStanding]:
    rows = database.query(
        "SELECT h.name, h.state, h.note, count(j.id), count(j.status) FROM hosts h "
        "LEFT JOIN jobs j ON j.host = h.name GROUP BY h.name ORDER BY h.rowid"
    )
    return [HostStanding(*row) for row in rows]


def troubles(database: Database) -> list[Trouble]:
    rows = database.query(
        "SELECT t.host, c.benchmark, c.parameters, t.status, min(t.note) FROM ("
        "  SELECT host, cell, status, note FROM placements WHERE status != 'ok' UNION ALL"
        "  SELECT host, cell, status, operation || ': ' || text FROM series s"
        "    JOIN notes n ON n.id = s.note WHERE status = 'failed' UNION ALL"
        "  SELECT host, cell, status, note FROM jobs WHERE status != 'ok' AND NOT superseded"
        ") t JOIN cells c ON c.id = t.cell GROUP BY t.host, t.cell, t.status"
    )
    return [
        Trouble(host, describe_cell(benchmark, json.loads(parameters)), status, note)
        for host, benchmark, parameters, status, note in rows
    ]
