"""A pass is one kind of measuring on one host. A session takes its passes in turn."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from wattbench.campaign.deploy import Deployment
from wattbench.campaign.plan import Plan
from wattbench.devices.board import image_of
from wattbench.log import HostLog
from wattbench.runner.client import RunnerLink
from wattbench.runner.jobs import Job
from wattbench.runner.records import JobResult, Record
from wattbench.store.host_store import HostStore, Task
from wattbench.transports.base import Transport


@dataclass(frozen=True)
class HostContext:
    """This is what a session and its passes know of their host and campaign."""

    plan: Plan
    host: str
    store: HostStore
    deployment: Deployment
    log: HostLog
    cancel: threading.Event

    @property
    def on_board(self) -> bool:
        return self.plan.hosts[self.host].board is not None

    def images(self) -> dict[int, str]:
        """On a board, give the image of each cell that has a build."""
        cells = self.deployment.cells if self.on_board else ()
        return {cell.id: image_of(self.deployment.job(0, cell)) for cell in cells}


class ServiceHost(Protocol):
    """This is what a pass may use of another host, which runs services for its own."""

    transport: Transport
    link: RunnerLink
    """Its runner has no jobs, and so is always at a sync point."""

    def say(self, message: str) -> None: ...

    def blamed(self) -> AbstractContextManager[None]: ...

    def take_records(self) -> list[Record]: ...


class Pass:
    """A pass plans jobs and stores their results.

    All that a pass knows must be in the store, so that a new one can go on after a kill.
    """

    name: str

    def __init__(self, context: HostContext) -> None:
        self.context = context

    @property
    def jobs_to_come(self) -> int:
        """Estimate how many tasks later calls of `plan` will give, for the progress shown."""
        return 0

    @property
    def service_environments(self) -> Mapping[str, Mapping[str, str]]:
        """For each host, the variables that this pass adds to those of its services."""
        return {}

    def prepare(self) -> None:
        """Get ready. The host has answered, and nothing is built or measured yet."""

    def refresh(self) -> None:
        """Forget what was worked out, since cells were deployed or another member has planned."""

    def plan(self, link: RunnerLink) -> Iterable[Task]:
        """Give more tasks, whenever the host has none left. With none, the pass is over."""
        raise NotImplementedError

    def job(self, job_id: int, task: Task) -> Job:
        raise NotImplementedError

    def collect(self, task: Task, result: JobResult) -> None:
        """Store a result and close its job, inside the transaction that moves the cursor."""
        raise NotImplementedError

    def observe(self, records: Sequence[Record]) -> None:
        """See every record, in the same transaction, before the results are collected."""

    def at_sync_point(self, link: RunnerLink) -> None:
        """The runner is paused, and the next job is this pass's."""

    def close(self) -> None:
        """Release what the pass holds. The session is ending, in whatever way."""
