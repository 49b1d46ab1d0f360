"""Sensors of the host itself, as files in a temporary folder. The host must be this machine."""

import tempfile
import time
from pathlib import Path

from wattbench.meters.emulators.base import Emulator
from wattbench.meters.settings import MeterSettings

# Far below a real counter's, so that it wraps in a short trial.
_RANGE_MICROJOULES = 20_000_000


class _Files(Emulator):
    def __init__(self, settings: MeterSettings) -> None:
        super().__init__(settings)
        self._temporary = tempfile.TemporaryDirectory(prefix="wattbench-emulator-")
        self.folder = Path(self._temporary.name)
        self.install()

    def install(self) -> None:
        raise NotImplementedError

    def show(self, name: str, value: object) -> None:
        # Like sysfs, never half a value.
        (self.folder / "next").write_text(f"{value}\n")
        (self.folder / "next").replace(self.folder / name)

    def close(self) -> None:
        self._temporary.cleanup()


class Hwmon(_Files):
    def install(self) -> None:
        self.show("name", "ina226")
        self._reached_by(chip=str(self.folder), channel=None)

    def update(self) -> None:
        self.show("in1_input", round(self.volts * 1000))
        self.show("curr1_input", round(self.amps * 1000))
        self.show("power1_input", round(self.watts / 0.00625) * 6250)


class Rapl(_Files):
    def install(self) -> None:
        self.show("name", "package-0")
        self.show("max_energy_range_uj", _RANGE_MICROJOULES)
        self._reached_by(zone=str(self.folder))

    def serve(self) -> None:
        self.show("energy_uj", int(self.joules * 1e6) // 61 * 61 % _RANGE_MICROJOULES)


class Pmic(_Files):
    def install(self) -> None:
        self._reached_by(command=("cat", str(self.folder / "pmic_read_adc")))

    def update(self) -> None:
        self.show(
            "pmic_read_adc",
            f"   3V3_SYS_A current(1)={0.1 * self.watts / 3.3:.8f}A\n"
            f"  VDD_CORE_A current(7)={0.9 * self.watts / 0.9:.8f}A\n"
            "   3V3_SYS_V volt(9)=3.30000000V\n"
            "  VDD_CORE_V volt(15)=0.90000000V\n"
            f"     EXT5V_V volt(24)={self.volts:.8f}V",
        )


class Powermetrics(_Files):
    def install(self) -> None:
        script = 'case "$*" in *"-n 1") tail -n 2 "$0";; *) exec tail -n 0 -f "$0";; esac'
        self._reached_by(command=("sh", "-c", script, str(self.folder / "output")))

    def update(self) -> None:
        elapsed = self.settings.response.period * 1000
        with (self.folder / "output").open("a") as output:
            output.write(
                f"*** Sampled system activity ({time.ctime()}) ({elapsed:.2f}ms elapsed) ***\n"
                f"Combined Power (CPU + GPU + ANE): {self.watts * 1000:.0f} mW\n"
            )
