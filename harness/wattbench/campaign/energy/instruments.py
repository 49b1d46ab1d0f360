"""All of a host's measuring meters, open."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing

from wattbench.campaign.energy.manual import ManualSource
from wattbench.campaign.energy.sources import ControllerSource, HostSource, Source
from wattbench.campaign.passes import Bench
from wattbench.hosts.base import Host
from wattbench.meters.emulators.board import Board
from wattbench.meters.emulators.rig import Rig
from wattbench.meters.settings import MeterSettings
from wattbench.meters.sysfs import shell_on
from wattbench.store.energy_meters import register_meter


class Instruments:
    def __init__(self, bench: Bench, host: Host, meters: Sequence[MeterSettings]) -> None:
        self._bench, self._host = bench, host
        self._board: Board | None = None
        self._rig: Rig | None = None
        with ExitStack() as stack:
            if emulated := [meter for meter in meters if meter.emulate]:
                self._board = Board()
                self._rig = stack.enter_context(closing(Rig(emulated, self._board.watts)))
            self.sources = [stack.enter_context(closing(self._source(meter))) for meter in meters]
            self._stack = stack.pop_all()
        self.sensors = [source for source in self.sources if isinstance(source, HostSource)]
        self.people = [source for source in self.sources if isinstance(source, ManualSource)]

    @property
    def load_environment(self) -> Mapping[str, str]:
        """What a load must carry for the emulators to see it."""
        return self._board.environment if self._board else {}

    def close(self) -> None:
        self._stack.close()

    def _source(self, settings: MeterSettings) -> Source:
        bench = self._bench
        stored = register_meter(bench.ledger.database, bench.host, settings)
        connect = None
        if self._rig and settings.emulate:
            emulator = self._rig.emulators[settings.name]
            settings, connect = emulator.settings, emulator.connect
        if settings.on_controller:
            return ControllerSource(bench, stored, settings, connect)
        if settings.on_host:
            return HostSource(bench, stored, settings, shell_on(self._host))
        return (ManualSource if settings.driver == "manual" else Source)(bench, stored)
