"""One host from the first connection to its last job, through lost links."""

import getpass
import hashlib
import platform
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress

from wattbench.build.builder import Builder
from wattbench.campaign.collector import Collector
from wattbench.campaign.passes import Bench, Pass
from wattbench.campaign.patience import Patience
from wattbench.campaign.timing import TimingPass
from wattbench.campaign.turns import Cancelled, Turns
from wattbench.errors import WattbenchError
from wattbench.hosts.base import Host, HostError, LinkLost
from wattbench.hosts.facts import Survey, survey
from wattbench.hosts.registry import open_host
from wattbench.runner.client import Link, Runner
from wattbench.store.database import StoreError

_SAME_MACHINE = ("board", "cpu", "architecture", "word size")


def _passes(bench: Bench, host: Host) -> list[Pass]:
    meters = bench.plan.meters(bench.host)
    # Modelled energy is made from the times.
    timed = bench.plan.options.measures("time") or any(meter.modelled for meter in meters)
    passes: list[Pass] = [TimingPass(bench)] if timed else []
    if meters:
        # This loads NumPy, which a run with no meter can do without.
        from wattbench.campaign.energy.energy_pass import EnergyPass

        passes.append(EnergyPass(bench, host))
    return passes


class Session:
    def __init__(self, bench: Bench, campaign_id: str, turns: Turns, detach: bool) -> None:
        self._bench = bench
        self._campaign_id = campaign_id
        self._turns = turns
        self._detach = detach
        self._settings = bench.plan.hosts[bench.host]
        self._say = bench.progress.say
        self._runner: Runner | None = None
        self._to_interrupt: tuple[Host | Builder, ...] = ()

    def run(self) -> None:
        bench = self._bench
        try:
            bench.ledger.set_state("unfinished")
            with ExitStack() as stack:
                folder = bench.plan.lab.folder
                host = stack.enter_context(
                    open_host(self._settings, folder, self._say, bench.cancel)
                )
                passes = [stack.enter_context(closing(each)) for each in _passes(bench, host)]
                stack.callback(self._stop_if_cancelled)
                self._persist(host, Collector(bench, passes))
        except Cancelled:
            pass
        except StoreError:
            raise
        except WattbenchError as error:
            if not bench.cancel.is_set():
                bench.ledger.set_state("failed", str(error))
                bench.progress.ended("failed", str(error))
        finally:
            self._turns.had_a_chance(bench.host)

    def interrupt(self) -> None:
        """From another thread, once `cancel` is set: connecting and building do not look at it."""
        for each in self._to_interrupt:
            each.close()

    def _stop_if_cancelled(self) -> None:
        if not self._bench.cancel.is_set():
            return
        if self._runner:
            try:
                self._runner.stop()
            except WattbenchError as error:
                self._say(f"could not be stopped, and will finish its jobs: {error}")
        elif any(self._bench.ledger.open_tasks()):
            self._say("was not reached, and will finish any jobs that it is working on")

    def _persist(self, host: Host, collector: Collector) -> None:
        patience = Patience(self._settings.give_up_after)
        while True:
            try:
                return self._attempt(host, collector, patience)
            except LinkLost as error:
                self._turns.had_a_chance(self._bench.host)
                host.close()
                pause_s = patience.next_pause()
                if pause_s is None or self._bench.cancel.is_set():
                    raise
                self._say(f"{error}; trying again")
            if self._bench.cancel.wait(pause_s):
                raise Cancelled

    def _attempt(self, host: Host, collector: Collector, patience: Patience) -> None:
        bench, settings = self._bench, self._settings
        with self._interruptible(host):
            found = survey(host, settings)
        if not self._runner:
            patience.renew()
        self._record(found)
        if not self._runner:
            collector.prepare()
        if settings.local and not settings.cross:
            self._turns.let_cross_builds_go_first()
        builder = Builder(host, settings, found, bench.plan.lab.folder)
        with self._turns.machine(found.machine, self._waiting_for_a_turn):
            if not self._runner:
                with self._building(host, builder):
                    self._runner = self._make_runner(host, builder.runner(), found)
            with closing(self._runner.attach(bench.ledger.cursor)) as link:
                self._await_the_lock(link, collector, patience)
                # Building only under the machine's lock keeps it out of others' measurements.
                if not bench.deployment.done:
                    with self._building(host, builder):
                        bench.deployment.deploy(builder, found.workdir, bench.ledger, self._say)
                    self._turns.had_a_chance(bench.host)
                with self._turns.controller() if settings.local else nullcontext():
                    while collector.feed(link):
                        if self._detach:
                            bench.progress.ended("left working")
                            return
                        self._next_break(link, collector)
            self._finish(self._runner)

    def _await_the_lock(self, link: Link, collector: Collector, patience: Patience) -> None:
        while True:
            pause = link.wait(self._bench.cancel)
            collector.store(pause)
            self._check_cancel()
            patience.renew()
            if pause.ready:
                break
            self._turns.had_a_chance(self._bench.host)
        if self._detach and not link.survives_logout:
            raise HostError(
                "it ends a login's processes at logout, so it cannot be left working; "
                "run `loginctl enable-linger` there, or `resume` now and stay connected"
            )

    def _next_break(self, link: Link, collector: Collector) -> None:
        """Collect until the host pauses at a break where it may need more jobs."""
        pause = link.wait(self._bench.cancel)
        # This machine stays paused, since storing would disturb it. Another need not.
        while not self._settings.local and collector.may_store_later(pause, link):
            link.end_break()
            collector.store(pause)
            collector.show_progress()
            pause = link.wait(self._bench.cancel)
        collector.store(pause)
        self._check_cancel()

    def _finish(self, runner: Runner) -> None:
        failures = self._bench.deployment.failures
        if not failures:
            self._bench.ledger.set_state("finished")
            self._bench.progress.finished()
        # All is collected, so a failure here only leaves a folder behind.
        with suppress(HostError, LinkLost):
            runner.remove()
        if failures:
            raise HostError("; ".join(failures))

    def _check_cancel(self) -> None:
        if self._bench.cancel.is_set():
            raise Cancelled

    def _waiting_for_a_turn(self) -> None:
        self._turns.had_a_chance(self._bench.host)
        self._say("waiting for another host on the same machine")

    @contextmanager
    def _building(self, host: Host, builder: Builder) -> Iterator[None]:
        turn = self._turns.controller() if self._settings.cross else nullcontext()
        with turn, self._interruptible(host, builder):
            yield

    @contextmanager
    def _interruptible(self, *to_close: Host | Builder) -> Iterator[None]:
        self._check_cancel()
        self._to_interrupt = to_close
        try:
            yield
        finally:
            self._to_interrupt = ()

    def _record(self, found: Survey) -> None:
        ledger = self._bench.ledger
        machine = ", ".join(found.facts[fact] for fact in _SAME_MACHINE if fact in found.facts)
        if ledger.machine == machine:
            return
        if ledger.last_job:
            raise HostError(
                f"the campaign began on {ledger.machine} and this is {machine}; samples of two "
                "machines are never mixed, so bring the first back or start a new campaign"
            )
        with ledger.database.transaction():
            ledger.set_machine(machine, found.emulated)
            ledger.add_facts(found.facts)

    def _make_runner(self, host: Host, command: tuple[str, ...], found: Survey) -> Runner:
        folder = hashlib.sha256(f"{self._campaign_id} {self._bench.host}".encode()).hexdigest()
        return Runner(
            host,
            command,
            folder=f"{found.workdir}/runs/{folder[:16]}",
            machine=self._settings.machine,
            holder=f"{self._campaign_id} of {getpass.getuser()} on {platform.node()}",
            noise=self._settings.noise,
            link_timeout_s=self._settings.link_timeout,
        )
