"""Which of a table's columns give the power, and in what units."""

import re
import shlex
from dataclasses import dataclass

from wattbench.errors import InputError
from wattbench.meters.logs.layout import Layout, is_value
from wattbench.meters.logs.names import SI, UNITS, is_reading, meaning, quantity_of
from wattbench.meters.logs.numbers import WITH_UNIT
from wattbench.meters.logs.options import LogOptions

_RUNNING_TOTAL = re.compile(r"cumul|total|counter", re.IGNORECASE)
_CHANNEL = re.compile(r"(channel|ch|domain|sensor|device|zone|rail|socket|id)([ _]?id)?", re.I)
_MOST_CHANNELS = 32


@dataclass(frozen=True)
class Column:
    place: int
    quantity: str
    unit: str | None
    """A key of the quantity's UNITS; None if nothing says."""

    @property
    def scale(self) -> float:
        return UNITS[self.quantity][self.unit or SI[self.quantity].lower()]


def named_column(layout: Layout, option: str, quantity: str, text: str) -> Column:
    """The column of an option such as `--power 3:mW`."""
    names = [name.casefold() for name in layout.names]
    name, unit = text, None
    if ":" in text and text.casefold() not in names:
        name, _, given = text.rpartition(":")
        unit = given.lower()
        if unit not in UNITS[quantity]:
            si = SI[quantity]
            raise InputError(f"{option} {text}: {given!r} is not a unit like {si}, m{si} or u{si}")
    if name and names.count(name.casefold()) == 1:
        place = names.index(name.casefold())
    elif name.isdecimal() and 1 <= int(name) <= len(names):
        place = int(name) - 1
    else:
        raise InputError(f"{option} {text} does not name one column; they are {overview(layout)}")
    return Column(place, quantity, unit or _unit(layout, place, quantity))


def candidates(layout: Layout, quantity: str) -> list[Column]:
    """The columns with values whose name, or else whose cells' unit, is of the quantity."""
    return [
        Column(place, quantity, _unit(layout, place, quantity))
        for place, name in enumerate(layout.names)
        if (quantity_of(unit_in_cells(layout, place)) or meaning(name).quantity) == quantity
        and is_reading(name)
        and any(map(is_value, layout.cells(place)))
    ]


def unit_in_cells(layout: Layout, place: int) -> str:
    """The unit of the first cell, if most cells carry one."""
    matches = [re.match(WITH_UNIT, cell) for cell in layout.cells(place)]
    units = [match["unit"].lower() for match in matches if match and match["unit"]]
    return units[0] if 2 * len(units) > len(matches) else ""


def _unit(layout: Layout, place: int, quantity: str) -> str | None:
    units = (unit_in_cells(layout, place), meaning(layout.names[place]).unit)
    return next((unit for unit in units if unit in UNITS[quantity]), None)


def power_columns(layout: Layout, options: LogOptions) -> dict[str, Column]:
    """By option: power, energy or counter alone, or current and perhaps voltage."""
    for role, quantity in (("power", "power"), ("energy", "energy"), ("counter", "energy")):
        if text := getattr(options, role):
            return {role: named_column(layout, f"--{role}", quantity, text)}
    factors = ["current"] if options.supply_volts else ["voltage", "current"]
    if not (options.voltage or options.current or options.supply_volts):
        found = {quantity: candidates(layout, quantity) for quantity in (*factors, "power")}
        with_units = {q for q, columns in found.items() if any(c.unit for c in columns)}
        if "power" in with_units or (found["power"] and not with_units >= set(factors)):
            return {"power": _the_only(layout, "power", found["power"])}
        if not all(found[quantity] for quantity in factors) and candidates(layout, "energy"):
            return _energy_column(layout)
        if not found["current"]:
            raise InputError(
                f"no column is known to hold power or current; they are {overview(layout)}. Name "
                "them, as in --time 1 --power 2:mW, --time 1 --voltage 2 --current 3, or "
                "--time 1 --energy 2:uJ"
            )
    return {
        quantity: named_column(layout, f"--{quantity}", quantity, text)
        if (text := getattr(options, quantity))
        else _the_only(layout, quantity, candidates(layout, quantity))
        for quantity in factors
    }


def _energy_column(layout: Layout) -> dict[str, Column]:
    found = candidates(layout, "energy")
    if len(found) == 1 and found[0].unit and _RUNNING_TOTAL.search(layout.names[found[0].place]):
        return {"counter": found[0]}
    column = as_option(layout, found[0].place, "" if found[0].unit else "J")
    raise InputError(
        f"{layout.label(found[0].place)} may be a running total or each row's own energy; "
        f"give --counter {column} or --energy {column}"
    )


def _the_only(layout: Layout, quantity: str, found: list[Column]) -> Column:
    if not found:
        other = ", or give --supply-volts" * (quantity == "voltage")
        raise InputError(
            f"no column is known to hold the {quantity}; they are {overview(layout)}. "
            f"Name it with --{quantity}{other}"
        )
    found = [column for column in found if meaning(layout.names[column.place]).plain] or found
    if len(found) > 1:
        choices = " or ".join(f"--{quantity} {as_option(layout, c.place)}" for c in found)
        raise InputError(f"{len(found)} columns hold a {quantity}; give {choices}")
    return with_unit(layout, found[0])


def with_unit(layout: Layout, column: Column) -> Column:
    if column.unit is None:
        si = SI[column.quantity]
        choices = (
            f"--{column.quantity} {as_option(layout, column.place, u)}" for u in (si, f"m{si}")
        )
        raise InputError(
            f"the unit of {layout.label(column.place)} is not known; give {' or '.join(choices)}"
        )
    return column


def refuse_interleaved_channels(layout: Layout) -> None:
    """Rows that take turns between channels would be integrated as one jagged signal."""
    for place, name in enumerate(layout.names):
        cells = layout.cells(place)
        kinds = len(set(cells))
        cycles = (
            1 < kinds <= min(_MOST_CHANNELS, len(cells) / 3) and cells[kinds:] == cells[:-kinds]
        )
        if cycles and (_CHANNEL.fullmatch(name) or not any(map(is_value, cells))):
            raise InputError(
                f"the rows take turns between {', '.join(map(repr, cells[:kinds]))} in "
                f"{layout.label(place)}; keep the rows of one of them"
            )


def as_option(layout: Layout, place: int, unit: str = "") -> str:
    name = layout.names[place]
    usable = name and name.isprintable() and layout.names.count(name) == 1
    return shlex.quote(f"{name if usable else place + 1}{':' * bool(unit)}{unit}")


def overview(layout: Layout) -> str:
    shown = layout.names if any(layout.names) else layout.rows[-1]
    return ", ".join(f"{number} ({text!r})" for number, text in enumerate(shown[:40], 1))
