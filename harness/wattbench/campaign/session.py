"""One host from the first connection to its last job, through lost links."""

import getpass
import hashlib
import platform
import random
import time
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)

from wattbench.build.builder import Builder
from wattbench.campaign.collector import Collector
from wattbench.campaign.passes import Bench, Pass
from wattbench.campaign.timing import TimingPass
from wattbench.campaign.turns import Cancelled, Turns
from wattbench.errors import WattbenchError
from wattbench.hosts.base import Host, HostError, LinkLost
from wattbench.hosts.facts import Survey, survey
from wattbench.hosts.registry import open_host
from wattbench.runner.client import Cursor, Link, Runner
from wattbench.store.database import StoreError

FIRST_CONTACT_S = 10.0
"""A host that has not answered yet is more likely mistyped or off than briefly away."""
_FIRST_WAIT_S = 0.25
_LONGEST_WAIT_S = 30.0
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
        self._building: tuple[Host, Builder] | None = None
        self._give_up_at = 0.0
        self._wait_s = _FIRST_WAIT_S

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
                self._say(f"failed: {error}")
        finally:
            self._turns.had_a_chance(bench.host)

    def interrupt(self) -> None:
        """From another thread, once `cancel` is set: a build does not look at it."""
        for each in self._building or ():
            each.close()

    def _stop_if_cancelled(self) -> None:
        if self._bench.cancel.is_set() and self._runner:
            try:
                self._runner.stop()
            except WattbenchError as error:
                self._say(f"could not be stopped, and will finish its jobs: {error}")

    def _persist(self, host: Host, collector: Collector) -> None:
        self._give_up_at = time.monotonic() + min(FIRST_CONTACT_S, self._settings.give_up_after)
        while True:
            try:
                return self._attempt(host, collector)
            except LinkLost as error:
                self._turns.had_a_chance(self._bench.host)
                host.close()
                if self._give_up_at == 0:
                    self._give_up_at = time.monotonic() + self._settings.give_up_after
                if self._bench.cancel.is_set() or time.monotonic() > self._give_up_at:
                    raise
                self._say(f"{error}; trying again")
            # Jitter keeps hosts behind one server from all coming back at once.
            if self._bench.cancel.wait(self._wait_s * random.uniform(0.5, 1)):
                raise Cancelled
            self._wait_s = min(2 * self._wait_s, _LONGEST_WAIT_S)

    def _attempt(self, host: Host, collector: Collector) -> None:
        bench = self._bench
        found = survey(host, self._settings)
        if not self._runner:
            self._give_up_at = 0
        self._record(found)
        if self._settings.local and not self._settings.cross:
            self._turns.let_cross_builds_go_first()
        with self._turns.machine(found.machine, self._waiting_for_a_turn):
            builder = Builder(host, self._settings, found, bench.plan.lab.folder)
            if not self._runner:
                with self._building_on(host, builder):
                    self._runner = self._make_runner(host, builder.runner(), found)

            def deploy() -> None:
                with self._building_on(host, builder):
                    bench.deployment.deploy(builder, found.workdir, bench.ledger, self._say)
                self._turns.had_a_chance(bench.host)

            with closing(self._runner.attach(Cursor(**bench.ledger.cursor))) as link:
                finished = self._work(link, collector, deploy)
            if finished:
                self._finish(self._runner)

    def _work(self, link: Link, collector: Collector, deploy: Callable[[], None]) -> bool:
        """True when every job is collected; False when the host is left to work alone."""
        bench = self._bench
        with ExitStack() as timing_the_controller:
            fed = False
            while True:
                pause = link.wait(bench.cancel)
                # This machine stays paused, since storing would disturb it. Another need not.
                if fed and not self._settings.local and collector.may_store_later(pause, link):
                    link.end_break()
                    collector.store(pause)
                    collector.show_progress()
                    continue
                collector.store(pause)
                if bench.cancel.is_set():
                    raise Cancelled
                self._give_up_at, self._wait_s = 0, _FIRST_WAIT_S
                if not pause.ready:
                    self._turns.had_a_chance(bench.host)
                    continue
                if self._detach and not link.survives_logout:
                    raise HostError(
                        "it ends a login's processes at logout, so it cannot be left working; "
                        "run `loginctl enable-linger` there, or `resume` now and stay connected"
                    )
                # Building only under the machine's lock keeps it out of others' measurements.
                if not bench.deployment.done:
                    deploy()
                if self._settings.local and not fed:
                    timing_the_controller.enter_context(self._turns.controller())
                if not (fed := collector.feed(link)):
                    return True
                if self._detach:
                    self._say("left working")
                    return False

    def _finish(self, runner: Runner) -> None:
        if failures := self._bench.deployment.failures:
            runner.stop()
            raise HostError("; ".join(dict.fromkeys(failures)))
        self._bench.ledger.set_state("finished")
        self._bench.progress.finished()
        # All is collected, so a link that is lost now only leaves a folder for `clean`.
        with suppress(LinkLost):
            runner.remove()

    def _waiting_for_a_turn(self) -> None:
        self._turns.had_a_chance(self._bench.host)
        self._say("waiting for another host on the same machine")

    @contextmanager
    def _building_on(self, host: Host, builder: Builder) -> Iterator[None]:
        turn: AbstractContextManager[None] = (
            self._turns.controller() if self._settings.cross else nullcontext()
        )
        with turn:
            self._building = host, builder
            try:
                if self._bench.cancel.is_set():
                    raise Cancelled
                yield
            finally:
                self._building = None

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
            machine=self._settings.machine or "machine",
            holder=f"{self._campaign_id} of {getpass.getuser()} on {platform.node()}",
            noise=self._settings.noise,
            link_timeout_s=self._settings.link_timeout,
        )
