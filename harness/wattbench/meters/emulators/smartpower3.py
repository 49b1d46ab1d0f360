"""The SmartPower 3, feeding the board from the channel that the lab file names."""

import time

from wattbench.meters.drivers import smartpower3
from wattbench.meters.emulators.base import SerialEmulator


def line_of(milliseconds: int, volts: float, amps: float, channel: str = "0") -> bytes:
    milliwatts = round(volts * amps * 1000) & 0xFFFF
    on = f"{round(volts * 1000):05},{round(amps * 1000):04},{milliwatts:05},"
    outputs = [f"{on}1,00," if channel == name else "00000,0000,00000,0,00," for name in "01"]
    body = f"{milliseconds:010},{on}0,{''.join(outputs)}"
    return f"{body}{smartpower3.checksums(body)}\r\n".encode()


class SmartPower3(SerialEmulator):
    def update(self) -> None:
        milliseconds = round(time.monotonic() * 1000) % 2**32
        self.send(line_of(milliseconds, self.volts, self.amps, self.settings.channel or "0"))

    def serve(self) -> None:
        self.receive()
