"""A bench supply on a serial line, which PyVISA opens as it would a real one."""

from wattbench.meters.emulators.base import SerialEmulator
from wattbench.meters.settings import MeterSettings


class Supply(SerialEmulator):
    def __init__(self, settings: MeterSettings) -> None:
        super().__init__(settings)
        self._reached_by(resource=f"ASRL{self.settings.port}::INSTR")
        self._unanswered = b""

    def serve(self) -> None:
        *queries, self._unanswered = (self._unanswered + self.receive().upper()).split(b"\n")
        for query in queries:
            for word, value in ((b"VOLT", self.volts), (b"CURR", self.amps), (b"POW", self.watts)):
                if word in query:
                    self.send(b"%.4f\n" % value)
