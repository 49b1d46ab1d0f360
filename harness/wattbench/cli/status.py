"""`wattbench status`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from wattbench.cli.options import Folder
from wattbench.terminal import counted, show

if TYPE_CHECKING:
    from wattbench.store.standing import Trouble

_MOST_REASONS = 20


def status(folder: Folder) -> None:
    """Say how far a campaign has come, and what failed. Contacts no host."""
    from wattbench.campaign.folder import is_held, resume_command
    from wattbench.store.database import Database
    from wattbench.store.header import read_header
    from wattbench.store.standing import host_standings, troubles

    with Database.open(folder) as database, database.transaction(write=False):
        header, hosts, found = read_header(database), host_standings(database), troubles(database)
    running = is_held(database.path.parent)
    show(f"{header.name}, started {header.started} ({header.id})")
    for host in hosts:
        state = "running" if running and host.state == "unfinished" else host.state
        line = f"{host.host}: {state}, {host.collected:,} of {counted(host.jobs, 'job')} collected"
        show(f"{line}: {host.note}" if host.note else line)
    for line in describe_troubles(found):
        show(line)
    if not running and any(host.state != "finished" for host in hosts):
        show(f"To go on: {resume_command(folder)}")


def describe_troubles(found: "Sequence[Trouble]") -> list[str]:
    """A line for each reason, failures first."""
    groups: dict[tuple[str, str, str], list[Trouble]] = {}
    for trouble in sorted(found, key=lambda trouble: trouble.status == "skipped"):
        groups.setdefault((trouble.host, trouble.status, trouble.note), []).append(trouble)
    lines = []
    for (host, state, note), (first, *others) in groups.items():
        more = f" and {counted(len(others), 'more cell')}" if others else ""
        lines.append(f"{host}: {state}: {first.cell}{more}: {note}")
    if len(lines) > _MOST_REASONS:
        lines[_MOST_REASONS:] = [f"and {len(lines) - _MOST_REASONS} more; `export` gives them all"]
    return lines
