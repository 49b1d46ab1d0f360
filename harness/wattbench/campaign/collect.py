"""What happens at each of a runner's sync points: store what came, and send what is next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile

from wattbench.campaign.measure.base import HostContext, Pass
from wattbench.campaign.outputs import Outputs
from wattbench.campaign.services.services import UNWATCHED, Services
from wattbench.kinds.base import Outcome
from wattbench.runner.client import Runner, RunnerLink
from wattbench.runner.errors import HostFault
from wattbench.runner.records import HostState, JobResult, Notice, ReferenceTiming, SyncPoint
from wattbench.store.host_store import TIMING, TRIAL, Task
from wattbench.store.noise import add_reference_timing
from wattbench.transports.base import HostError

_MAX_RESTARTS = 20
_MAX_REPEATS = 3


class JobHit(HostFault):
    """A passing fault of the host spoiled a job's result, so the job must run again."""


class Collector:
    """A collector stores one host's results, and gives the host the jobs of each pass in turn."""

    def __init__(self, context: HostContext, passes: Sequence[Pass], services: Services) -> None:
        self._context = context
        self.services = services
        self._passes = {each.name: each for each in passes}
        self._to_ask = list(passes)
        self._collected = 0
        self._pass_name = ""
        self._runners_at_this_job: set[int] = set()
        self._faults_in_a_row: Counter[int | None] = Counter()

    def prepare(self) -> None:
        for each in self._passes.values():
            each.prepare()

    def refresh(self) -> None:
        for each in self._passes.values():
            each.refresh()

    def store(self, sync_point: SyncPoint, runner: Runner) -> None:
        """Store the records and the cursor together, so that none is lost or taken twice."""
        store = self._context.store
        outputs, results = Outputs(self._context, runner), _results(sync_point)
        tasks = self._tasks_of(results)
        served = {job for job, task in tasks.items() if self.services.needed_by(task)}
        results = [self.services.finish(each) if each.job in served else each for each in results]
        results = outputs.fetch(results, tasks)
        with store.database.transaction():
            for each in self._passes.values():
                each.observe(sync_point.records)
            hit = self._collect(results, tasks)
            for record in sync_point.records:
                if isinstance(record, HostState):
                    store.add_state(record)
                elif isinstance(record, ReferenceTiming):
                    add_reference_timing(store, record)
                elif isinstance(record, Notice):
                    self._context.log.info(record.message)
                    if record.warning:
                        store.warn(record.message)
            store.set_cursor(sync_point.cursor)
            if hit:
                store.start_new_spool(after_job=hit.job - 1)
        if hit:
            raise JobHit(hit.host_fault)
        outputs.discard(results)

    def may_store_later(self, sync_point: SyncPoint, link: RunnerLink) -> bool:
        """Whether the host can go on at once: what it does next depends on nothing that came."""
        return (
            self._pass_name == TIMING
            and sync_point.ready
            and not sync_point.drained
            and link.jobs_held == self._context.store.last_job
            and not any(result.has_outputs for result in _results(sync_point))
        )

    def feed(self, link: RunnerLink) -> bool:
        """Give the host the jobs that it lacks. Return False once no pass has more."""
        store = self._context.store
        while not (upcoming := next(store.open_tasks(self._collected, page=1), None)):
            if not self._to_ask:
                return False
            tasks, last = self._to_ask[0].plan(link), store.last_job
            with store.database.transaction():
                store.add_tasks(tasks)
            if store.last_job == last:
                self._to_ask.pop(0)
        job, task = upcoming
        self._collected = job - 1
        self._runners_at_this_job.add(link.pid)
        if len(self._runners_at_this_job) > _MAX_RESTARTS:
            doing = "idling" if task.cell is None else self._context.plan.cells[task.cell]
            raise HostError(
                f"the runner or the host died {_MAX_RESTARTS} times in a row at {doing}; "
                "look at the host's power supply, and whether it runs out of memory"
            )
        self._pass_name = task.pass_name
        self.show_progress()
        if self.services.needed_by(task):
            self._send_with_services(link, job, task)
        elif link.jobs_held < store.last_job:
            self._context.log.debug(f"sending jobs from {link.jobs_held + 1} on")
            lacking = store.open_tasks(link.jobs_held)
            unsent = takewhile(lambda each: not self.services.needed_by(each[1]), lacking)
            link.append(self._passes[task.pass_name].job(job, task) for job, task in unsent)
        self._passes[task.pass_name].at_sync_point(link)
        return True

    def show_progress(self) -> None:
        total = self._context.store.last_job + self._passes[self._pass_name].jobs_to_come
        self._context.log.jobs_done(self._pass_name, self._collected, total)

    def _send_with_services(self, link: RunnerLink, job: int, task: Task) -> None:
        """Such a job is held back until all before it have run, and its services are ready."""
        assert task.cell is not None
        if link.jobs_held < job:
            owner, cell = self._passes[task.pass_name], self._context.plan.cells[task.cell]
            link.append(
                [self.services.start(owner.job(job, task), cell, owner.service_environments)]
            )
        elif not self.services.serves(job):
            self._context.store.start_new_spool(after_job=job - 1)
            raise JobHit(UNWATCHED)

    def _tasks_of(self, results: Sequence[JobResult]) -> dict[int, Task]:
        if not results:
            return {}
        awaited = self._context.store.open_tasks(results[0].job - 1, page=len(results))
        return dict(islice(awaited, len(results)))

    def _collect(self, results: list[JobResult], tasks: Mapping[int, Task]) -> JobResult | None:
        """Hand the results to their passes, up to one that must be repeated. Return that one."""
        for result in results:
            if task := tasks.get(result.job):
                if not result.host_fault:
                    self._faults_in_a_row.pop(task.cell, None)
                    self._passes[task.pass_name].collect(task, result)
                elif not self._postpone(task, result):
                    return result
                if task.attempt > 1:
                    self._context.store.supersede(task)
            self._collected = result.job
            self._runners_at_this_job.clear()
        return None

    def _postpone(self, task: Task, result: JobResult) -> bool:
        """Let the other cells go on, if the fault may be this cell's own doing."""
        self._faults_in_a_row[task.cell] += 1
        if (
            task.pass_name not in (TRIAL, TIMING)
            or self._faults_in_a_row[task.cell] <= _MAX_REPEATS
        ):
            return False
        if task.pass_name == TRIAL:
            self._context.store.close_job(result, Outcome("ok"))
        else:
            self._context.store.postpone(result)
        return True


def _results(sync_point: SyncPoint) -> list[JobResult]:
    return [record for record in sync_point.records if isinstance(record, JobResult)]
