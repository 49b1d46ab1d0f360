"""The collector of a pool's member, which gets its jobs from the pool."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, cast

from wattbench.campaign.collect import Collector
from wattbench.campaign.measure.base import HostContext, Pass
from wattbench.campaign.run.pool.work import Planners, SharedWork
from wattbench.campaign.services.services import Services
from wattbench.runner.client import Runner, RunnerLink
from wattbench.runner.records import JobResult, SyncPoint
from wattbench.store.host_store import Task
from wattbench.store.pool_store import continues_set, first_withdrawn

if TYPE_CHECKING:
    from wattbench.campaign.run.pool.windows import MemberEnergyPass

_ENERGY = "energy"


class TurnIsOver(Exception):
    """The member has done its share, and another one waits for the same machine."""


class MemberCollector(Collector):
    """This collector plans for the whole pool whenever its member finds all work done."""

    def __init__(
        self,
        context: HostContext,
        passes: Sequence[Pass],
        services: Services,
        work: SharedWork,
        detach: bool,
    ) -> None:
        super().__init__(context, passes, services)
        self._work, self._holding, self._detach = work, work.holding(context.store), detach
        self._to_ask = []
        self._energy = cast("MemberEnergyPass | None", self._passes.get(_ENERGY))
        self._batch: int | None = None
        self._runner: Runner | None = None
        self._has_had_turn = False
        self.is_awaited: Callable[[], bool] = lambda: False
        """Whether another member waits for this one's machine."""
        self.check_source: Callable[[SyncPoint], None] = lambda _: None
        """This may refuse records before they are stored."""
        self.is_left_working = False

    def planners(self, link: RunnerLink) -> Planners:
        planners = {name: partial(each.plan, link) for name, each in self._passes.items()}
        return {**planners, _ENERGY: self._energy.list_operations} if self._energy else planners

    def store(self, sync_point: SyncPoint, runner: Runner) -> None:
        self._runner = runner
        self.check_source(sync_point)
        try:
            super().store(sync_point, runner)
        finally:
            self._work.report(self._holding, can_work=sync_point.ready)

    def may_store_later(self, sync_point: SyncPoint, link: RunnerLink) -> bool:
        return super().may_store_later(sync_point, link) and not self._has_withdrawn_jobs()

    def feed(self, link: RunnerLink) -> bool:
        """Return False once the pool has no more work, or the member is left working."""
        with self._energy.attended() if self._energy else nullcontext():
            while True:
                if self._has_withdrawn_jobs():
                    if self._must_go_on(link):
                        return True
                    self._drop_withdrawn_jobs(link)
                if not (self._get_share(link) if self._detach else self._get_work(link)):
                    return False
                if self._batch != self._work.batch:
                    self._batch = self._work.batch
                    self.refresh()
                if super().feed(link):
                    return not self.is_left_working

    def show_progress(self) -> None:
        self._work.show_progress(self._pass_name)

    def _get_work(self, link: RunnerLink) -> bool:
        store = self._context.store
        if self._next_job():
            return True
        if self._has_had_turn and self.is_awaited() and not self._work.is_drained:
            self._has_had_turn = False
            raise TurnIsOver
        if self._work.await_work(self._holding, self.planners(link)):
            self._has_had_turn = True
            return True
        tasks = self._energy.plan(link) if self._energy else []
        with store.database.transaction():
            store.add_tasks(tasks)
        return bool(tasks)

    def _get_share(self, link: RunnerLink) -> bool:
        self.is_left_working = self._work.take_last_share(self._holding, self.planners(link))
        return bool(self._holding.units) or not self.is_left_working

    def _next_job(self) -> int | None:
        store = self._context.store
        return next((job for job, _ in store.open_tasks(store.cursor.job, page=1)), None)

    def _has_withdrawn_jobs(self) -> bool:
        store = self._context.store
        return first_withdrawn(store, after=store.cursor.job) is not None

    def _must_go_on(self, link: RunnerLink) -> bool:
        """Neither results that are still on the host nor half of a paired set are thrown away."""
        if not (job := self._next_job()):
            return False
        is_under_way = job <= link.jobs_held and continues_set(self._context.store, job)
        return link.has_backlog or is_under_way

    def _drop_withdrawn_jobs(self, link: RunnerLink) -> None:
        """A runner can only drop all its jobs, so those that stay are sent again with new ids."""
        assert self._runner
        self.store(link.start_over(self._work.renumber(self._holding)), self._runner)

    def _collect(self, results: list[JobResult], tasks: Mapping[int, Task]) -> JobResult | None:
        # Another member may have taken some of these jobs before this transaction began.
        return super()._collect(results, self._tasks_of(results))
