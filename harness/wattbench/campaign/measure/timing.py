"""The pass that times every cell."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from wattbench.campaign.measure.adaptive_runs import runs_wanted
from wattbench.campaign.measure.base import HostContext, Pass
from wattbench.campaign.measure.other_load import WaitRemover
from wattbench.campaign.measure.pairing import Pairing
from wattbench.campaign.plan import Cell
from wattbench.kinds.base import Outcome, excerpt
from wattbench.runner.client import RunnerLink
from wattbench.runner.jobs import Job
from wattbench.runner.records import JobResult
from wattbench.store.extension import runs_asked
from wattbench.store.host_store import TIMING, Task
from wattbench.store.pairing import disturbed_sets, runs_planned
from wattbench_analysis.validation import unknown

_MAX_FAILURES_SHOWN = 5
_BESIDE_OTHERS = (
    "; it ran beside the other programs of its paired set, so if they need the same file or port, "
    "set `turns: false`"
)


class TimingPass(Pass):
    """This pass times every cell, in rounds that each take all cells in a new order."""

    name = TIMING

    def __init__(self, context: HostContext) -> None:
        super().__init__(context)
        self._failures_shown: set[int] = set()
        self._has_repeated_postponed = False
        self._wait_removers: defaultdict[int, WaitRemover] = defaultdict(WaitRemover)

    @cached_property
    def _pairing(self) -> Pairing:
        """It is first needed when the trial runs are over."""
        return Pairing.of(self.context)

    def refresh(self) -> None:
        vars(self).pop("_pairing", None)

    def plan(self, link: RunnerLink) -> Iterable[Task]:
        plan, store = self.context.plan, self.context.store
        # A resumed campaign may have deployed and tried more cells since it finished its open jobs.
        self.refresh()
        groups, planned = self._pairing.groups, runs_planned(store)
        asked = runs_asked(store)
        totals = {m: max(plan.runs, asked.get(m, 0)) for group in groups for m in group}
        wanted = {m: total for m, total in totals.items() if planned.get(m, 0) < total}
        if not wanted and (repeats := self._repeat_postponed() or self._repeat_disturbed_sets()):
            return repeats
        if not wanted and not plan.options.quick:
            wanted = runs_wanted(self.context, groups, planned)
        if not wanted:
            self._warn_of_unknown_operations()
        runs = {m: range(planned.get(m, 0) + 1, last + 1) for m, last in wanted.items()}
        seed = f"{plan.experiment.measure.seed} {store.last_job}"
        return self._pairing.rounds(runs, seed, self.context.images())

    def job(self, job_id: int, task: Task) -> Job:
        plan = self.context.plan
        assert task.cell is not None
        cell = plan.cells[task.cell]
        kind, job = cell.benchmark.configured_kind, self.context.deployment.job(job_id, cell)
        job = replace(job, group=cell.id + 1, set_left=task.set_left)
        job = kind.timing_job(job, plan.experiment.measure.auto_time, plan.options.quick)
        if task.detail and self._pairing.takes_turns(task):
            job = replace(job, takes_turns=True, cores=1)
        return kind.operation_job(job, task.detail) if task.detail else job

    def collect(self, task: Task, result: JobResult) -> None:
        plan, store = self.context.plan, self.context.store
        assert task.cell is not None
        cell = plan.cells[task.cell]
        outcome = cell.benchmark.configured_kind.read(result)
        if task.detail:
            outcome = self._of_operation(task, outcome, result)
        # A service, or what a hook has started, may take the core to work for the program.
        helped = cell.benchmark.services or cell.benchmark.before
        has_partner = task.set_left > 1 or result.paired_set not in (None, result.job)
        if has_partner and not helped:
            result, outcome = self._wait_removers[cell.id].corrected(result, outcome)
        if outcome.lost_share > plan.hosts[self.context.host].noise.disturbed_above:
            load = (
                f"other load had the core for {outcome.lost_share:.0%} of the run's turns; "
                "stop what else runs on the host, or choose another core with noise.pin"
            )
            result = replace(result, disturbances=(*result.disturbances, load))
        if self.context.on_board:
            # A board counts by itself, whatever the state of its host.
            result = replace(result, disturbances=(), cautions=())
        if outcome.status != "ok":
            result = replace(result, disturbances=(), cautions=())
            self._show_early(cell, outcome)
        store.close_job(result, outcome)
        store.add_samples(result.job, cell.id, outcome.samples)
        if outcome.facts:
            owner = plan.target_name(self.context.host, cell) or cell.benchmark.name
            store.add_facts({f"{owner}: {key}": text for key, text in outcome.facts.items()})
        for warning in (*outcome.warnings, *(caution.message for caution in result.cautions)):
            store.warn(f"{cell.benchmark.name}: {warning}")
        if result.disturbances and task.attempt <= self._retries and not task.set_left:
            store.add_tasks([replace(task, attempt=task.attempt + 1)])

    def _of_operation(self, task: Task, outcome: Outcome, result: JobResult) -> Outcome:
        """Keep what belongs to the one operation that the task is for."""
        if outcome.status != "ok":
            exited = result.ending == "exited" and self._pairing.takes_turns(task)
            return replace(outcome, note=outcome.note + _BESIDE_OTHERS) if exited else outcome
        if not any(each.operation == task.detail for each in outcome.samples):
            return Outcome(
                "failed",
                f"the program did not time {excerpt(task.detail)}; "
                "it must give its operations the same names in every run",
            )
        assert task.cell is not None and self._pairing.operations
        timed = self._pairing.operations[task.cell]
        # What is never timed, such as a size, is reported in every job and kept from the first.
        kept = (
            each
            for each in outcome.samples
            if task.detail == (each.operation if each.operation in timed else timed[0])
        )
        return replace(outcome, samples=tuple(kept))

    @property
    def _retries(self) -> int:
        plan = self.context.plan
        return 0 if plan.options.quick else plan.experiment.measure.retries

    def _repeat_disturbed_sets(self) -> list[Task]:
        """A run that is repeated alone would have no partner, so its whole set is repeated."""
        return [
            task
            for tasks in disturbed_sets(self.context.store, self._retries)
            for task in self._pairing.as_set(replace(t, attempt=t.attempt + 1) for t in tasks)
        ]

    def _repeat_postponed(self) -> list[Task]:
        """Give the postponed runs one more try in each session, since their fault may be over."""
        if self._has_repeated_postponed:
            return []
        postponed = self.context.store.postponed()
        self._has_repeated_postponed = bool(postponed)
        return [replace(task, attempt=task.attempt + 1) for task in postponed]

    def _show_early(self, cell: Cell, outcome: Outcome) -> None:
        """Show a failure at once, so that it can be mended before the night is spent."""
        shown = self._failures_shown
        if (
            outcome.status != "skipped"
            and cell.id not in shown
            and len(shown) < _MAX_FAILURES_SHOWN
        ):
            shown.add(cell.id)
            self.context.log.info(f"{outcome.status}: {cell}: {outcome.note}")

    def _warn_of_unknown_operations(self) -> None:
        """Cells differ in their operations, so only all of them together show a wrong name."""
        plan, store = self.context.plan, self.context.store
        operations = store.operations()
        for benchmark in plan.experiment.benchmarks:
            settings = benchmark.configured_kind.configured_operations()
            if not any(settings.values()):
                continue
            cells = [cell.id for cell in plan.cells if cell.benchmark is benchmark]
            told = [operations[cell] for cell in cells if cell in operations]
            # A cell that was left out, skipped or failed may be the one that has the operation.
            if len(told) < sum(1 for _ in benchmark.combinations()):
                continue
            found = set[str]().union(*told)
            for key, names in settings.items():
                for name in names:
                    if found and name not in found:
                        cause = unknown("operation", name, found)
                        store.warn(f"{benchmark.name}: `{key}` has an {cause}")
