"""The lab's `meter:` entries and the experiment's `energy:` section."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from wattbench.meters.driver import Boundary, ControllerDriver, Driver, HostDriver
from wattbench.meters.drivers import DRIVERS, find_driver
from wattbench.quantities import Count, Seconds, Watts
from wattbench_analysis.energy.response import Response
from wattbench_analysis.section import PlacedError, Section, unknown


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Words = Annotated[tuple[str, ...], BeforeValidator(_listed), Field(min_length=1)]

_EVERY_METER_TAKES = ("driver", "name", "description", "boundary")


class MeterSettings(Section):
    """One power meter of a host."""

    driver: str = Field(json_schema_extra={"enum": [*DRIVERS]})
    """The kind of meter."""
    name: str = ""
    """Tells a host's meters apart in the results. The default is the driver's name."""
    description: str = ""
    """A note that goes with the figures, such as where a constant power comes from."""
    boundary: Boundary | None = None
    """What the power is of, where that is not what the driver assumes."""
    emulate: bool = False
    """Read an emulator in place of the device. Its figures are flagged `emulated`."""
    period: Seconds | None = None
    """The time between new values, where that is not what the driver assumes."""
    settle: Seconds | None = None
    """How far the values lag, where that is not what the driver assumes."""
    port: str | None = None
    """The serial port, or the USB HID path that `meter list` prints."""
    baud: Count | None = None
    """smartpower3: the rate set on the device."""
    channel: str | None = None
    """smartpower3: 0, 1 or input. hwmon: the number in currN_input."""
    keepalive: Seconds | None = None
    """fnirsi: how often to ask the meter to go on sending."""
    resource: str | None = None
    """scpi: the VISA resource."""
    queries: Words | None = None
    """scpi: one query for watts, or one for volts and one for amps."""
    command: Words | None = None
    """command: a program on the controller that prints a reading on each line.
    pi5-pmic, powermetrics: what to run on the host in place of the usual command."""
    chip: str | None = None
    """hwmon: the chip's name, or its folder in sysfs."""
    zone: str | None = None
    """rapl: the zone's name, or its folder in sysfs."""
    correct: bool = False
    """pi5-pmic: estimate the board's input from the sum of the rails."""
    power: Watts | None = None
    """constant: the power that the model assumes."""
    _folder: Path | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_as_its_driver(cls, data: Any) -> Any:
        if isinstance(data, dict) and not data.get("name") and isinstance(data.get("driver"), str):
            return {**data, "name": data["driver"]}
        return data

    @field_validator("driver")
    @classmethod
    def _known_driver(cls, name: str) -> str:
        if name not in DRIVERS:
            raise ValueError(unknown("meter driver", name, DRIVERS))
        return name

    @model_validator(mode="after")
    def _suits_its_driver(self) -> Self:
        driver = self.facts
        allowed = [*_EVERY_METER_TAKES, *driver.needs, *driver.takes]
        allowed += [] if self.modelled else ["period", "settle"]
        allowed += ["emulate"] if driver.emulator else []
        for key, field in type(self).model_fields.items():
            if key not in allowed and getattr(self, key) != field.default:
                others = ", ".join(allowed[1:])
                raise PlacedError(f"a {self.driver} meter has no '{key}'; it takes {others}", key)
        for key in driver.needs:
            if getattr(self, key) in (None, "") and not self.emulate:
                raise PlacedError(f"a {self.driver} meter needs '{key}'")
        if driver.check:
            driver.check(self)
        return self

    @model_validator(mode="after")
    def _beside_its_lab_file(self, validation: ValidationInfo) -> Self:
        if validation.context:
            self._folder = validation.context["folder"]
        return self

    @property
    def folder(self) -> Path | None:
        """The lab file's, where a program on the controller runs."""
        return self._folder

    @property
    def identity(self) -> tuple[object, ...]:
        """What must stay the same through a campaign. A port or a period may be corrected."""
        return (self.name, self.driver, self.power, self.emulate, self.measures, self.correct)

    @property
    def facts(self) -> Driver:
        return find_driver(self.driver)

    @property
    def modelled(self) -> bool:
        return self.driver == "constant"

    @property
    def on_controller(self) -> bool:
        return isinstance(self.facts, ControllerDriver)

    @property
    def on_host(self) -> bool:
        return isinstance(self.facts, HostDriver)

    @property
    def device(self) -> str | None:
        """The controller's device that this meter claims, and that no other may in one run."""
        if not self.on_controller or self.emulate:
            return None
        if self.port:
            return os.path.realpath(self.port) if self.port.startswith("/") else self.port
        return self.resource or " ".join(self.command or ()) or f"the attached {self.driver}"

    @property
    def measures(self) -> Boundary:
        return self.boundary or ("board input" if self.correct else self.facts.boundary)

    @property
    def response(self) -> Response:
        driver = self.facts
        settle = driver.settle if self.settle is None else self.settle
        return Response(self.period or driver.period, settle, driver.most_watts)


def _told_apart(meters: tuple[MeterSettings, ...]) -> tuple[MeterSettings, ...]:
    names = [meter.name for meter in meters]
    for index, name in enumerate(names):
        if name in names[:index]:
            raise PlacedError(f"two meters are called '{name}'; give each a `name`", index)
    return meters


Meters = Annotated[tuple[MeterSettings, ...], BeforeValidator(_listed), AfterValidator(_told_apart)]
"""A host's `meter:` entry: one meter or a list."""


class Fallback(Section):
    """The power that the model assumes for a host with no meter."""

    power: Watts
    description: str = ""
    """Where the figure comes from."""


class EnergySettings(Section):
    """What the energy pass measures, and for how long."""

    select: Annotated[tuple[dict[str, Words], ...], BeforeValidator(_listed)] = ({},)
    """Mappings from `benchmark`, `operation` or a parameter to a value or a list of values.
    An operation is measured if it matches any of them. The default is every operation."""
    windows: Count | None = None
    """How many windows to measure for each operation: 5, or 1 where a person reads the meter."""
    window: Seconds | None = None
    """The length of a window. The default suits the host's slowest meter."""
    fallback: Fallback | None = None
    """Model the energy of hosts that have no meter."""

    def selects(
        self, benchmark: str, parameters: Mapping[str, str], operation: str | None = None
    ) -> bool:
        """Whether the operation is selected or, without one, any of the cell's may be."""
        have = {**parameters, "benchmark": benchmark, "operation": operation}
        return any(
            all(
                have.get(key, "") in values or (key == "operation" and operation is None)
                for key, values in wanted.items()
            )
            for wanted in self.select
        )

    def meters_for(self, meters: Sequence[MeterSettings]) -> tuple[MeterSettings, ...]:
        """A host's own meters or, if it has none, the fallback as a constant one."""
        if meters or not self.fallback:
            return tuple(meters)
        stated = MeterSettings(
            driver="constant",
            power=self.fallback.power,
            description=self.fallback.description,
        )
        return (stated,)
