"""`wattbench status`."""

from wattbench.cli.options import Folder
from wattbench.terminal import counted, show


def status(folder: Folder) -> None:
    """Say how far a campaign has come, and what failed. Contacts no host."""
    from wattbench.campaign.folder import is_held, resume_command
    from wattbench.campaign.remarks import describe_troubles, describe_warnings
    from wattbench.store.database import Database
    from wattbench.store.header import read_header
    from wattbench.store.standing import host_standings, troubles, warnings

    with Database.open(folder) as database, database.transaction(write=False):
        header, hosts = read_header(database), host_standings(database)
        remarks = describe_troubles(troubles(database))
        remarks += [f"warning: {line}" for line in describe_warnings(warnings(database))]
    running = is_held(database.path.parent)
    show(f"{header.name}, started {header.started} ({header.id})")
    for host in hosts:
        state = "running" if running and host.state == "unfinished" else host.state
        line = f"{host.host}: {state}, {host.collected:,} of {counted(host.jobs, 'job')} collected"
        if host.past_timing and host.state == "unfinished":
            line += "; energy is under way, and adds its windows one at a time"
        show(f"{line}: {host.note}" if host.note else line)
    for line in remarks:
        show(line)
    if not running and any(host.state != "finished" for host in hosts):
        show(f"To go on: {resume_command(folder)}")
