"""Any table with a time and a power, a voltage and a current, or an energy."""

from itertools import chain
from typing import Literal

import numpy as np

from wattbench.meters.logs.cells import read_cells
from wattbench.meters.logs.clock import dated, find_clocks
from wattbench.meters.logs.columns import (
    Column,
    power_columns,
    refuse_interleaved_channels,
    unit_in_cells,
)
from wattbench.meters.logs.layout import Layout, find_layout
from wattbench.meters.logs.log import Log
from wattbench.meters.logs.names import UNITS
from wattbench.meters.logs.numbers import decimal_mark, marks_shown, parse_numbers, parse_quantities
from wattbench.meters.logs.options import LogOptions
from wattbench.meters.logs.series import Rows, every, to_log
from wattbench.meters.logs.text import LogText
from wattbench_analysis.energy.readings import Floats

NAME = "table"
POWER_OPTIONS = ("power", "voltage", "current", "supply_volts", "energy", "counter")
TAKES = (*POWER_OPTIONS, "time", "interval", "date_order", "decimal")

_MAINS_VOLTS = 90
_HOLDS: dict[str, Literal["joules", "counter"]] = {"energy": "joules", "counter": "counter"}


def recognises(head: list[str]) -> bool:
    return True


def read(text: LogText, options: LogOptions) -> Log:
    return to_log(read_rows(text, find_layout(text.head), options, NAME), options.max_gap)


def with_defaults(options: LogOptions, *, time: str, power: str) -> LogOptions:
    """The options, with a known logger's columns where the user named none."""
    given = vars(options).copy()
    if not options.time and not options.interval:
        given["time"] = time
    if not any(given[name] for name in POWER_OPTIONS):
        given["power"] = power
    return LogOptions(**given)


def read_rows(text: LogText, layout: Layout, options: LogOptions, name: str) -> Rows:
    factors = power_columns(layout, options)
    clocks = [] if options.interval else find_clocks(layout, options)
    refuse_interleaved_channels(layout)
    places = [column.place for column in factors.values()]
    lines, cells = read_cells(text.blocks(), layout, chain(places, *(c.places for c in clocks)))
    marks = marks_shown(chain.from_iterable(layout.rows))

    def numbers(column: Column) -> Floats:
        mark = options.decimal or decimal_mark(layout.cells(column.place), marks, column.scale < 1)
        chunks = cells[column.place].chunks
        if unit_in_cells(layout, column.place):
            return np.concatenate(
                [parse_quantities(c, mark, UNITS[column.quantity]) for c in chunks]
            )
        return np.concatenate([parse_numbers(chunk, mark) for chunk in chunks]) * column.scale

    if clocks:
        seconds, *dates = (clock.seconds(layout, cells, numbers, options) for clock in clocks)
        seconds = dated(seconds, dates[0]) if dates else seconds
        when = " with ".join(layout.label(place) for place in clocks[0].places)
    else:
        assert options.interval
        seconds, when = every(options.interval, len(lines)), "--interval"
    read = {role: numbers(column) for role, column in factors.items()}
    volts = read.pop("voltage", np.array(options.supply_volts or 1.0))
    ((role, values),) = read.items()
    with np.errstate(invalid="ignore", over="ignore"):
        values *= volts
    what = f"{'power' if role == 'current' else role} from " + " × ".join(map(layout.label, places))
    rows = Rows(f"{name}: time from {when}, {what}", lines, seconds, values)
    rows.holds = _HOLDS.get(role, "watts")
    rows.absolute = any(clock.absolute for clock in clocks)
    if np.mean(volts > _MAINS_VOLTS) > 0.5:
        rows.warnings.append(
            f"the voltage is over {_MAINS_VOLTS} V; on mains, volts × amps is more than the real "
            "power, so name a column of watts with --power if there is one"
        )
    return rows
