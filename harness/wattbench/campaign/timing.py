"""The first pass: every cell's runs, interleaved."""

import random
from collections.abc import Mapping
from dataclasses import replace

from wattbench.campaign.passes import Pass
from wattbench.campaign.precision import runs_wanted
from wattbench.kinds.registry import KINDS
from wattbench.runner.client import Link
from wattbench.runner.jobs import Job
from wattbench.runner.records import JobResult
from wattbench.store.ledger import TIMING, Task


def interleaved(runs: Mapping[int, range], seed: str) -> list[tuple[int, int]]:
    """Cell and run, in rounds that each take every cell once, in a new order.

    Drift then falls on all cells alike, and each has a first sample early.
    """
    rounds: dict[int, list[int]] = {}
    for cell, numbers in sorted(runs.items()):
        for index in range(len(numbers)):
            rounds.setdefault(index, []).append(cell)
    for index, cells in rounds.items():
        random.Random(f"{seed} {index}").shuffle(cells)
    return [(cell, runs[cell][index]) for index, cells in rounds.items() for cell in cells]


class TimingPass(Pass):
    name = TIMING

    def plan(self, link: Link) -> list[Task]:
        plan, ledger = self.bench.plan, self.bench.ledger
        planned = ledger.runs_planned(self.name)
        wanted = {
            cell.id: plan.runs for cell in self.bench.deployment.cells if cell.id not in planned
        }
        if not wanted and not plan.options.quick:
            wanted = runs_wanted(plan, ledger, planned)
        runs = {cell: range(planned.get(cell, 0) + 1, last + 1) for cell, last in wanted.items()}
        seed = f"{plan.experiment.measure.seed} {ledger.last_job}"
        return [Task(self.name, cell, run) for cell, run in interleaved(runs, seed)]

    def job(self, job_id: int, task: Task) -> Job:
        plan = self.bench.plan
        assert task.cell is not None
        cell = plan.cells[task.cell]
        return KINDS[cell.benchmark.kind].timing_job(
            self.bench.deployment.job(job_id, cell),
            cell.benchmark,
            plan.experiment.measure.auto_time,
            plan.options.quick,
        )

    def collect(self, task: Task, result: JobResult) -> None:
        plan, ledger = self.bench.plan, self.bench.ledger
        assert task.cell is not None
        cell = plan.cells[task.cell]
        outcome = KINDS[cell.benchmark.kind].read(result, cell.benchmark)
        if outcome.status != "ok":
            result = replace(result, disturbances=())
        ledger.close_job(result, outcome)
        ledger.add_samples(result.job, cell.id, outcome.samples)
        if outcome.facts:
            owner = plan.target_name(self.bench.host, cell) or cell.benchmark.name
            ledger.add_facts({f"{owner}: {key}": text for key, text in outcome.facts.items()})
        for warning in outcome.warnings:
            ledger.warn(f"{cell.benchmark.name}: {warning}")
        if task.attempt > 1:
            ledger.supersede(task)
        retries = 0 if plan.options.quick else plan.experiment.measure.retries
        if result.disturbances and task.attempt <= retries:
            ledger.add_tasks([replace(task, attempt=task.attempt + 1)])
