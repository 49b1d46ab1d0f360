"""What a user can say about a log that the log does not say itself."""

import math
from dataclasses import dataclass
from typing import Literal

from wattbench.errors import InputError

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class LogOptions:
    """Each is the option of that name. A column is its name or number, then perhaps `:UNIT`."""

    time: str | None = None
    power: str | None = None
    voltage: str | None = None
    current: str | None = None
    energy: str | None = None
    counter: str | None = None
    interval: float | None = None
    supply_volts: float | None = None
    channel: str | None = None
    date_order: DateOrder | None = None
    timezone: str | None = None
    decimal: DecimalMark | None = None
    max_gap: float | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in ("interval", "supply_volts", "max_gap"):
            number = getattr(self, name)
            if number is not None and not 0 < number < math.inf:
                raise InputError(f"{_flag(name)} takes a number above 0, not {number:g}")
        rivals: list[tuple[str, ...]] = [("time", "interval"), ("voltage", "supply_volts")]
        for last in ("voltage", "current", "supply_volts"):
            rivals.append(("power", "energy", "counter", last))
        for names in rivals:
            given = [_flag(name) for name in names if getattr(self, name) is not None]
            if len(given) > 1:
                raise InputError(f"give only one of {' and '.join(given)}")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
