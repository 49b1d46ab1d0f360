"""Which operations get energy figures."""

from collections.abc import Iterable

from wattbench.campaign.passes import Bench
from wattbench.store.energy_windows import (
    ENERGY,
    LISTING_RUN,
    Operation,
    add_operations,
    wanted_windows,
)
from wattbench.store.header import read_cells
from wattbench.store.ledger import TIMING, Task


def list_operations(bench: Bench, windows: int) -> list[Task]:
    """Store those that are known, and give a brief run for each cell that must tell its own."""
    ledger, energy = bench.ledger, bench.plan.experiment.energy
    found = [Operation(cell, name) for cell, name, _ in ledger.run_times()]
    tried = ledger.runs_planned(TIMING).keys() | ledger.runs_planned(ENERGY).keys()
    declared = {cell.id: cell.operation for cell in read_cells(ledger.database)}
    tasks = []
    for cell in bench.deployment.cells:
        if cell.id in tried or not energy.selects(cell.benchmark.name, cell.labels):
            continue
        if declared[cell.id]:
            found.append(Operation(cell.id, declared[cell.id]))
        else:
            tasks.append(Task(ENERGY, cell.id, LISTING_RUN))
    keep_selected(bench, found, windows)
    return tasks


def keep_selected(bench: Bench, operations: Iterable[Operation], windows: int) -> None:
    energy, cells = bench.plan.experiment.energy, bench.plan.cells
    selected = (
        operation
        for operation in operations
        if energy.selects(
            cells[operation.cell].benchmark.name, cells[operation.cell].labels, operation.name
        )
    )
    with bench.ledger.database.transaction():
        add_operations(bench.ledger.database, bench.host, selected, windows)


def warn_of_unmatched(bench: Bench) -> None:
    """`check` cannot catch a mistyped operation, since only a run tells their names."""
    found = {operation.name for operation in wanted_windows(bench.ledger.database, bench.host)}
    named = {
        name
        for wanted in bench.plan.experiment.energy.select
        for name in wanted.get("operation", ())
    }
    # --only and --quick leave cells out on purpose.
    if named - found and not bench.plan.options.only and not bench.plan.options.quick:
        message = (
            f"energy.select names {', '.join(sorted(named - found))}, which no selected cell timed "
            "on this host; check the spelling against the time rows"
        )
        bench.ledger.warn(message)
        bench.progress.say(message)
