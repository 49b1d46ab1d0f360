"""One host from its lease to its last job: lease, identify, deploy, collect."""

import getpass
import hashlib
import platform
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from functools import partial

from wattbench.build.builder import Builder
from wattbench.campaign.collect import Collector, JobHit
from wattbench.campaign.deploy import SetupChanged
from wattbench.campaign.measure.base import HostContext, Pass
from wattbench.campaign.measure.timing import TimingPass
from wattbench.campaign.measure.trial import TrialPass
from wattbench.campaign.run.backoff import Backoff
from wattbench.campaign.run.identify import record_or_verify
from wattbench.campaign.run.locks import MachineLocks
from wattbench.campaign.services.services import Services
from wattbench.devices.facts import HostFacts
from wattbench.errors import Cancelled, WattbenchError
from wattbench.hosts import Host
from wattbench.log import BAR, LOG_NAME
from wattbench.runner.client import Runner, RunnerLink
from wattbench.runner.errors import HostFault, RunnerTaken
from wattbench.store.database import StoreError
from wattbench.terminal import counted
from wattbench.transports.base import HostError, LinkLost, Transport

_MAX_FAULTS_IN_A_ROW = 6
_PAUSE_PER_FAULT_S = 0.5


class Session:
    """A session takes one host through its part of a campaign, in a thread of its own."""

    def __init__(
        self, host: Host, context: HostContext, campaign_id: str, locks: MachineLocks, detach: bool
    ) -> None:
        self._host = host
        self._context = context
        self._store, self._log = context.store, context.log
        self._campaign_id = campaign_id
        self._locks = locks
        self._detach = detach
        self._backoff = Backoff(host.settings.give_up_after)
        self._has_answered = False
        self._collected_before = context.store.cursor.job
        self._runner: Runner | None = None
        self._to_interrupt: tuple[Transport | Builder | Services, ...] = ()

    def run(self) -> None:
        """Measure the host. Whatever goes wrong is said at once, and fails this host alone."""
        try:
            self._store.set_state("unfinished")
            with self._lease() as transport, ExitStack() as stack:
                services = Services(self._host, transport, self._context, self._locks.controller)
                stack.enter_context(services.leased())
                made = self._passes(transport, services)
                passes = [stack.enter_context(closing(each)) for each in made]
                stack.callback(self._stop_if_cancelled)
                self._run_with_retries(transport, self._collector(passes, services))
        except Cancelled:
            pass
        except StoreError as error:
            self._log.error(f"its results cannot be stored: {error}")
            raise
        except WattbenchError as error:
            if not self._context.cancel.is_set():
                self._fail(str(error))
        except Exception as error:
            self._fail(f"unexpected {type(error).__name__}: {error} (see {LOG_NAME})", error)
        finally:
            self._locks.release_cross_build_wait(self._host.name)

    def interrupt(self) -> None:
        """End a connection or a build from another thread. Neither looks at `cancel`."""
        for each in self._to_interrupt:
            each.close()

    def _passes(self, transport: Transport, services: Services) -> list[Pass]:
        passes = _passes_without_meters(self._context)
        if self._context.plan.meters(self._context.host):
            passes.append(self._energy_pass(transport, services))
        return passes

    def _energy_pass(self, transport: Transport, services: Services) -> Pass:
        # This loads NumPy, which a run with no meter can do without.
        from wattbench.campaign.measure.energy.energy_pass import EnergyPass

        return EnergyPass(self._context, transport, services.others)

    def _collector(self, passes: Sequence[Pass], services: Services) -> Collector:
        return Collector(self._context, passes, services)

    def _builder(self, transport: Transport, facts: HostFacts) -> Builder:
        return self._host.device.builder(transport, facts, self._log.info)

    def _attempt(self, transport: Transport, collector: Collector) -> None:
        facts = self._identify(transport, collector)
        builder = self._builder(transport, facts)
        if (services := collector.services).others:
            self._locks.release_cross_build_wait(self._host.name)
        with self._interruptible(transport, services):
            machines = services.identify(facts, builder, self._campaign_id)
        with self._locks.machines((each.boot for each in machines), self._wait_for_machine):
            self._runner = runner = self._runner or self._build_runner(transport, builder, facts)
            with self._interruptible(transport):
                self._context.deployment.check_environment(builder, self._store)
            with ExitStack() as held:
                with self._interruptible(services):
                    attach = partial(self._attach, runner, collector)
                    link = held.enter_context(services.holding(runner, attach))
                # Building only under the machine's lock keeps it out of others' measurements.
                self._deploy(transport, builder, runner)
                # Results that waited on the host were stored before any cell was deployed.
                collector.refresh()
                with self._interruptible(transport, builder, services):
                    services.deploy()
                uses_controller = any(each.is_controller for each in machines)
                if not self._collect(runner, link, collector, uses_controller):
                    return
            self._finish(runner)

    @contextmanager
    def _attach(self, runner: Runner, collector: Collector) -> Iterator[RunnerLink]:
        with closing(runner.attach(self._store.cursor, self._store.last_job)) as link:
            self._await_runner_lock(runner, link, collector)
            yield link

    @contextmanager
    def _lease(self) -> Iterator[Transport]:
        previous = self._store.recall("lease") if self._store.last_job else ""
        with self._host.provider.lease(self._log.info, self._context.cancel, previous) as lease:
            if lease.name:
                self._store.remember("lease", lease.name)
            yield lease.transport

    def _identify(self, transport: Transport, collector: Collector) -> HostFacts:
        with self._interruptible(transport):
            facts = self._host.device.identify(transport, salt=self._campaign_id)
        self._log.debug(f"answered as {facts.model}")
        record_or_verify(self._context, facts)
        if not self._has_answered:
            self._has_answered = True
            self._backoff.reset()
            collector.prepare()
        if facts.is_controller and not self._host.device.builds_on_controller:
            self._locks.wait_for_cross_builds()
        return facts

    def _deploy(self, transport: Transport, builder: Builder, runner: Runner) -> None:
        deployment = self._context.deployment
        if not deployment.done:
            try:
                with self._building(transport, builder):
                    deployment.deploy(builder, runner.folder, self._store, self._log.info)
            except SetupChanged as error:
                # Left alone, the runner would do its remaining jobs with the changed program.
                runner.stop()
                self._warn_of_unchecked_runs(error)
                raise
            self._locks.release_cross_build_wait(self._host.name)

    def _warn_of_unchecked_runs(self, change: SetupChanged) -> None:
        if unchecked := self._store.cursor.job - self._collected_before:
            self._store.warn(
                f"The host made {counted(unchecked, 'run')} by itself before a change was found, "
                f"so some may have measured the changed program. Start a new campaign. ({change})"
            )

    def _collect(
        self, runner: Runner, link: RunnerLink, collector: Collector, is_controller: bool
    ) -> bool:
        """Hand out jobs and store their results. Return False if the host is left working."""
        cancel = self._context.cancel
        with self._locks.controller() if is_controller else nullcontext():
            while collector.feed(link):
                if self._detach:
                    self._log.stage("left working")
                    return False
                sync_point = link.wait(cancel)
                # Storing would disturb the controller's own jobs, so only other hosts go on.
                while not is_controller and collector.may_store_later(sync_point, link):
                    link.proceed()
                    collector.store(sync_point, runner)
                    collector.show_progress()
                    sync_point = link.wait(cancel)
                collector.store(sync_point, runner)
                self._check_cancel()
        return True

    def _finish(self, runner: Runner) -> None:
        lasting_faults = dict.fromkeys(self._store.postponed().values())
        failures = [*self._context.deployment.failures, *lasting_faults]
        if not failures:
            self._store.set_state("finished")
            self._log.finished()
        _remove(runner)
        if failures:
            raise HostError("; ".join(failures))

    def _run_with_retries(self, transport: Transport, collector: Collector) -> None:
        faults, collected = 0, -1
        while True:
            try:
                return self._attempt(transport, collector)
            except LinkLost as error:
                self._locks.release_cross_build_wait(self._host.name)
                transport.close()
                collector.services.close()
                pause_s = self._backoff.next_pause()
                if pause_s is None or self._context.cancel.is_set():
                    raise
                self._log.info(f"{_clause(error)}; trying again")
            except HostFault as error:
                faults = faults + 1 if collected == self._store.cursor.job else 0
                collected = self._store.cursor.job
                if faults == _MAX_FAULTS_IN_A_ROW:
                    raise
                self._log.info(f"{_clause(error)}; setting the host up again")
                if self._runner and isinstance(error, JobHit):
                    _remove(self._runner)
                self._forget_runner()
                pause_s = faults * _PAUSE_PER_FAULT_S
            except RunnerTaken:
                self._log.info("a copy of this campaign uses its folder there; taking a new one")
                self._store.start_new_spool(after_job=self._store.cursor.job)
                self._forget_runner()
                pause_s = 0.0
            if self._context.cancel.wait(pause_s):
                raise Cancelled

    def _forget_runner(self) -> None:
        """Make the next attempt build and deploy again."""
        self._runner = None
        self._context.deployment.done = False

    def _build_runner(self, transport: Transport, builder: Builder, facts: HostFacts) -> Runner:
        with self._building(transport, builder):
            command = builder.runner()
        first = hashlib.sha256(f"{self._campaign_id} {self._host.name}".encode()).hexdigest()[:16]
        settings = self._host.settings
        return Runner(
            transport,
            command,
            folder=f"{facts.workdir}/runs/{self._store.run_folder or first}",
            machine=settings.machine,
            holder=f"{self._campaign_id} of {getpass.getuser()} on {platform.node()}",
            noise=settings.noise,
            link_timeout_s=settings.link_timeout,
        )

    def _await_runner_lock(self, runner: Runner, link: RunnerLink, collector: Collector) -> None:
        while True:
            sync_point = link.wait(self._context.cancel)
            collector.store(sync_point, runner)
            self._check_cancel()
            self._backoff.reset()
            if sync_point.ready:
                break
            self._locks.release_cross_build_wait(self._host.name)
        if self._detach and not link.survives_logout:
            raise HostError(
                "it ends a login's processes at logout, so it cannot be left working; "
                "run `loginctl enable-linger` there, or `resume` now and stay connected"
            )

    def _wait_for_machine(self) -> None:
        self._locks.release_cross_build_wait(self._host.name)
        self._log.info("waiting for another host on the same machine")

    def _fail(self, reason: str, error: Exception | None = None) -> None:
        self._log.error(f"failed: {reason}", exc_info=error)
        self._log.stage("failed", BAR)
        self._store.set_state("failed", reason)

    def _stop_if_cancelled(self) -> None:
        if not self._context.cancel.is_set():
            return
        if self._runner:
            try:
                self._runner.stop()
            except WattbenchError as error:
                self._log.info(f"could not be stopped, and will finish its jobs: {error}")
        elif any(self._store.open_tasks()):
            self._log.info("was not reached, and will finish any jobs that it is working on")

    def _check_cancel(self) -> None:
        if self._context.cancel.is_set():
            raise Cancelled

    @contextmanager
    def _building(self, transport: Transport, builder: Builder) -> Iterator[None]:
        here = self._host.device.builds_on_controller
        turn = self._locks.controller() if here else nullcontext()
        with turn, self._interruptible(transport, builder):
            yield

    @contextmanager
    def _interruptible(self, *to_close: Transport | Builder | Services) -> Iterator[None]:
        self._check_cancel()
        self._to_interrupt = to_close
        try:
            yield
        finally:
            self._to_interrupt = ()


def _passes_without_meters(context: HostContext) -> list[Pass]:
    meters = context.plan.meters(context.host)
    # Modelled energy is made from the times.
    timed = context.plan.options.measures("time") or any(meter.modelled for meter in meters)
    passes: list[Pass] = [TimingPass(context)] if timed else []
    if timed and context.plan.pair:
        passes.insert(0, TrialPass(context))
    if context.plan.experiment.measure.instructions and context.plan.options.measures("time"):
        from wattbench.campaign.measure.instructions import InstructionsPass

        passes.append(InstructionsPass(context))
    return passes


def _remove(runner: Runner) -> None:
    # Nothing in the folder is needed any more, so a failure here only leaves it behind.
    with suppress(HostError, LinkLost):
        runner.remove()


def _clause(error: Exception) -> str:
    return str(error).removesuffix(".")
