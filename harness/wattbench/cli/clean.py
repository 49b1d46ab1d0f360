"""`wattbench clean`."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from wattbench.cli.options import Hosts, Lab
from wattbench.errors import WattbenchError
from wattbench.terminal import counted, show, tell

if TYPE_CHECKING:
    from wattbench.hosts.base import Host

_DAY_S = 86_400


def clean(
    lab: Lab = None,
    hosts: Hosts = None,
    days: Annotated[
        int, typer.Option("--days", min=0, help="Remove builds unused for this long; 0 for all.")
    ] = 30,
    only_list: Annotated[bool, typer.Option("--list", help="Remove nothing.")] = False,
) -> None:
    """List the builds on each host, and remove the old ones."""
    from wattbench.build.cache import controller_cache
    from wattbench.hosts.facts import find_workdir
    from wattbench.hosts.local import LocalHost
    from wattbench.hosts.visit import visit
    from wattbench.spec.load import load_lab

    loaded = load_lab(lab)
    chosen = loaded.lab.chosen(hosts or ())
    before = 0.0 if only_list else time.time() - days * _DAY_S
    failed = False
    for name, result in visit(
        chosen,
        loaded.folder,
        lambda host, settings: _tidy(host, find_workdir(host, settings), before),
        tell,
    ):
        failed |= isinstance(result, WattbenchError)
        (tell if isinstance(result, WattbenchError) else show)(f"{name}: {result}")
    if any(settings.cross for settings in chosen.values()):
        show(f"cross builds on this machine: {_tidy(LocalHost(), str(controller_cache()), before)}")
    if failed:
        raise typer.Exit(1)


def _tidy(host: "Host", workdir: str, before: float) -> str:
    from wattbench.build.stock import remove, take_stock

    stock = take_stock(host, workdir)
    old = [build for build in stock.builds if build.used_at < before]
    removed = remove(host, workdir, stock, old) if old else []
    freed = sum(build.kilobytes for build in removed)
    lines = [f"{counted(len(stock.builds), 'build')} in {workdir}"]
    if before:
        lines[0] += f"; removed {len(removed)} ({freed:,} kB)"
    for build in stock.builds:
        fate = "removed" if build in removed else "in use" if stock.in_use(build) else "kept"
        day = time.strftime("%Y-%m-%d", time.localtime(build.used_at))
        about = build.about[:70] + ("" if build.finished else " (not finished)")
        lines.append(f"  {fate:7}  {day}  {build.kilobytes:>9,} kB  {about}")
    lines += [
        f"  {run} is a campaign that is running or not yet collected, so all builds stay. "
        "End it with `wattbench resume`, or delete that folder if it is abandoned"
        for run in stock.runs
    ]
    return "\n".join(lines)
