"""`wattbench run` and `wattbench resume`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wattbench.cli.options import Folder, Hosts, Lab, Metrics, Only, Quick, Spec, make_plan
from wattbench.cli.report import write_and_show
from wattbench.errors import WattbenchError
from wattbench.terminal import show, tell

if TYPE_CHECKING:
    from wattbench.build.sources import Sources
    from wattbench.campaign.plan import Plan

_INTERRUPTED = 130

Detach = Annotated[
    bool, typer.Option("--detach", help="Leave the hosts working; `resume` collects later.")
]


def run(
    spec: Spec,
    lab: Lab = None,
    hosts: Hosts = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The campaign's folder. Default: a new one in results/."),
    ] = None,
    only: Only = None,
    metrics: Metrics = None,
    quick: Quick = False,
    detach: Detach = False,
) -> None:
    """Build and measure an experiment on every host, and write its report."""
    from wattbench.campaign.deploy import pack_sources
    from wattbench.campaign.folder import held, new_folder
    from wattbench.campaign.start import create_campaign, refuse_detaching

    plan = make_plan(spec, lab, hosts, only, metrics, quick)
    if detach:
        refuse_detaching(plan)
    sources = pack_sources(plan)
    folder = new_folder(out, plan.experiment.name)
    with held(folder):
        create_campaign(plan, sources, folder)
        _measure(plan, sources, folder, detach)
    _conclude(folder, detach)


def resume(
    folder: Folder,
    lab: Annotated[
        Path | None,
        typer.Option("--lab", metavar="LAB", help="The lab file, if an address has changed."),
    ] = None,
    as_recorded: Annotated[
        bool,
        typer.Option(
            "--as-recorded", help="Go on from the campaign's own copy of a changed spec or source."
        ),
    ] = False,
) -> None:
    """Collect and finish a campaign that was stopped, cut off or detached."""
    from wattbench.campaign.folder import held
    from wattbench.campaign.resume import restore
    from wattbench.spec.load import load_lab
    from wattbench.store.database import Database

    with Database.open(folder) as database:
        folder = database.path.parent
        restored = restore(database, load_lab(lab) if lab else None, as_recorded)
    with held(folder):
        if restored:
            _measure(*restored, folder, detach=False)
        else:
            tell(f"{folder} is already finished")
    _conclude(folder, detach=False)


def _measure(plan: "Plan", sources: "dict[str, Sources]", folder: Path, detach: bool) -> None:
    from wattbench.campaign.conduct import conduct
    from wattbench.campaign.folder import resume_command
    from wattbench.campaign.outlook import energy_outlook
    from wattbench.store.database import Database, StoreError

    tell(f"{plan.experiment.name}: {plan}, into {folder}")
    for host in plan.hosts:
        if outlook := energy_outlook(plan, host):
            tell(f"{host}: {outlook}")
    try:
        with Database.open(folder) as database:
            conduct(plan, sources, database, detach)
    except KeyboardInterrupt:
        tell(f"Stopped, with nothing lost. To go on: {resume_command(folder)}")
        raise typer.Exit(_INTERRUPTED) from None
    except StoreError as error:
        raise WattbenchError(
            f"{error}\nThe hosts keep their results. Once that is mended: {resume_command(folder)}"
        ) from None


def _conclude(folder: Path, detach: bool) -> None:
    from wattbench.campaign.folder import resume_command
    from wattbench.campaign.remarks import describe_troubles
    from wattbench.store.database import Database
    from wattbench.store.standing import host_standings, troubles

    with Database.open(folder) as database:
        hosts, found = host_standings(database), troubles(database)
    remarks = describe_troubles(found)
    failed_hosts = [host.host for host in hosts if host.state == "failed"]
    if detach:
        for line in remarks:
            tell(line)
        show(f"To collect: {resume_command(folder)}")
    else:
        _report(folder, remarks)
    if failed_hosts:
        tell(f"Not finished: {', '.join(failed_hosts)}. To try again: {resume_command(folder)}")
    if failed_hosts or any(trouble.status != "skipped" for trouble in found):
        raise typer.Exit(1)


def _report(folder: Path, remarks: list[str]) -> None:
    from wattbench.campaign.folder import REPORT

    try:
        write_and_show([folder], None, folder / REPORT, remarks)
    except (WattbenchError, OSError):
        again = f"wattbench report {shlex.quote(str(folder))} [--spec SPEC] [--out DIR]"
        tell("\n".join([*remarks, f"The measurements are stored. For their report: {again}"]))
        raise
