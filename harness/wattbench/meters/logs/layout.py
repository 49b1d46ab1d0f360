"""Finding the table in a log: its separator, header and first row."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from wattbench.errors import InputError
from wattbench.meters.logs.names import meaning, quantity_of
from wattbench.meters.logs.numbers import NUMBER
from wattbench.meters.logs.times import CLOCK, DATE, MINUTES_AND_SECONDS, STAMP

SPACES = " "
PADDING = " \t\"'="
"""Around a cell. Some loggers write ="00:01" so that Excel leaves it alone."""
DATE_THEN_TIME = rf"({DATE}) +([0-9]{{1,2}}:)"
SPREADSHEET_ERROR = r"""^[\s,;|"]*#(N/[AD]|NV|¡?[A-ZÀ-Þ/0¿]+[!?]|#+"?[,;|\t]\s*"?[0-9])"""
"""A row that starts with #REF!, #N/A or a cell too narrow for its value is no comment."""

_SEPARATORS = ("\t", ";", ",", "|", SPACES)
_VALUES = [
    re.compile(pattern)
    for pattern in (rf"{NUMBER} ?[a-zA-Zµμ%]{{0,3}}", STAMP, DATE, CLOCK, MINUTES_AND_SECONDS)
]
_ROWS_TO_TRY = 40
_HEADER_LINES = 6


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    """One a column; "" where there is no header."""
    skip: int
    """The lines before the data."""
    rows: list[list[str]]
    """The first rows that have every column."""
    widths: range
    """How many cells a row may have, besides empty ones at its end."""
    joins_dates: bool = False
    """Whether a date and its time are one column, although spaces separate the others."""

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows if row[column]]

    def label(self, column: int) -> str:
        return repr(self.names[column]) if self.names[column] else f"column {column + 1}"


def is_value(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _VALUES)


def find_layout(head: list[str]) -> Layout:
    last = [line for line in head if line.strip() and not line.startswith("#")][-_ROWS_TO_TRY:]
    usual = [s for s in _SEPARATORS if s == SPACES or 3 * sum(s in x for x in last) >= len(last)]
    separator = max(usual, key=lambda each: _digits_in_values(last, each))
    layout = _layout(head, separator, joins_dates=False)
    if separator == SPACES and sum(map(bool, layout.names)) < len(layout.names):
        layout = _layout(head, separator, joins_dates=True)
    named = len(_trimmed(layout.names))
    filled = Counter(len(_trimmed(row)) for row in layout.rows).most_common(1)[0][0]
    if 0 < named < filled and layout.widths.start < filled:
        cure = "with decimal commas, save it with semicolons between the columns"
        raise InputError(
            f"the header has {named} columns but the rows from line {layout.skip + 1} have "
            f"{filled}; {cure if separator == ',' else 'give every column a name'}"
        )
    return layout


def _split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        cells = line.split()
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip(PADDING) for cell in cells]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _digits_in_values(lines: list[str], separator: str) -> int:
    rows = [_split(line, separator) for line in lines]
    return sum(sum(map(str.isdigit, cell)) for row in rows for cell in row if is_value(cell))


def _layout(head: list[str], separator: str, joins_dates: bool) -> Layout:
    lines = [re.sub(DATE_THEN_TIME, r"\1T\2", line) for line in head] if joins_dates else head
    rows = [_split(line, separator) for line in lines]
    values = [
        set() if line.lstrip().startswith("#") else {i for i, c in enumerate(row) if is_value(c)}
        for line, row in zip(lines, rows, strict=True)
    ]
    shapes = Counter((len(r), frozenset(v)) for r, v in zip(rows, values, strict=True) if v)
    if not shapes:
        raise InputError(f"there are no rows of numbers in the first {len(head)} lines")
    width, usual = max(shapes, key=lambda shape: shapes[shape] * len(shape[1]))
    data = [
        number
        for number, row in enumerate(rows)
        if len(_trimmed(row)) <= width <= len(row) and len(values[number] & usual) > len(usual) / 2
    ]
    names, skip = _header(head[: data[0]], separator, width)
    if not names:
        skip = data[0]
    # A header that ends in a separator has left a column unnamed, not out.
    widths = range(min(width, len(names) or width), max(width, len(_trimmed(names))) + 1)
    names = (names + [""] * width)[:width]
    return Layout(separator, names, skip, [rows[n][:width] for n in data], widths, joins_dates)


def _header(above: list[str], separator: str, width: int) -> tuple[list[str], int]:
    """The columns' names, and the number of the header's last line."""
    lines = [
        (number, names)
        for number, line in enumerate(above, 1)
        if any(names := _names(line, separator))
        and not any(map(is_value, names))
        and not re.match(SPREADSHEET_ERROR, line)
    ][-_HEADER_LINES:]
    if not lines:
        return [], 0

    def fitness(line: tuple[int, list[str]]) -> tuple[bool, bool, int]:
        number, names = line
        fits = len(_trimmed(names)) <= width <= len(names)
        return fits, any(meaning(name).quantity for name in names), number

    place = max(range(len(lines)), key=lambda each: fitness(lines[each]))
    number, names = lines[place]
    if len(_trimmed(names)) == 1 < width and not meaning(names[0]).unit:
        return [], 0
    if place and _are_units(names) and len(lines[place - 1][1]) == len(names):
        pairs = zip(lines[place - 1][1], names, strict=True)
        names = [f"{name} ({unit.strip('()[]')})" if unit else name for name, unit in pairs]
    elif place + 1 < len(lines) and len(lines[place + 1][1]) == len(names):
        number += 1
    return names, number


def _names(line: str, separator: str) -> list[str]:
    line = line.lstrip().removeprefix("#") if line.lstrip().startswith("#") else line
    if separator == SPACES:
        line = re.sub(r"(?<=\w) (?=[(\[])", "", line)
    return _split(line, separator)


def _are_units(names: list[str]) -> bool:
    units = [name.strip("()[]").lower() for name in names if name]
    return 2 * sum(bool(quantity_of(unit)) for unit in units) >= len(units)
