"""Columns of text as numbers."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wattbench.errors import InputError
from wattbench.meters.logs.options import DecimalMark
from wattbench_analysis.energy.readings import Floats

NUMBER = r"[+-]?(?:[0-9][0-9.,]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
WITH_UNIT = rf"^(?P<number>{NUMBER}) ?(?P<unit>[a-zA-Zµμ]*)$"
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}((\.[0-9]{3})+|(,[0-9]{3})+)")
_MARKS = {"point": (".", ","), "comma": (",", ".")}


def marks_shown(cells: Iterable[str]) -> set[DecimalMark]:
    """The decimal marks that these cells prove. 1,234 proves none."""
    shown: set[DecimalMark] = set()
    for number in _numbers(cells):
        marks = re.findall("[.,]", number)
        if _GROUPED.fullmatch(number):
            if len(marks) > 1:
                shown.add("point" if marks[-1] == "," else "comma")
        elif marks and marks.count(marks[-1]) == 1:
            shown.add("comma" if marks[-1] == "," else "point")
    return shown


def decimal_mark(cells: list[str], elsewhere: set[DecimalMark], small_unit: bool) -> DecimalMark:
    """A column's mark, from its own cells or else from the other columns'.

    With no proof either way 2.500 W has a decimal point, but 2.500 mW may well be 2500.
    """
    own = marks_shown(cells)
    if len(own) == 1:
        return own.pop()
    marked = [number for number in _numbers(cells) if re.search("[.,]", number)]
    commas = [number for number in marked if "," in number]
    if not own and commas == marked and elsewhere == {"comma"}:
        return "comma"
    if not marked or not (commas or "comma" in elsewhere or (small_unit and not elsewhere)):
        return "point"
    raise InputError(
        f"the mark in {(commas or marked)[0]} may be a decimal mark or group the thousands; "
        "give --decimal comma or --decimal point"
    )


def _numbers(cells: Iterable[str]) -> list[str]:
    return [match["number"] for cell in cells if (match := re.match(WITH_UNIT, cell))]


def parse_numbers(cells: pa.Array, mark: DecimalMark) -> Floats:
    """NaN where a cell is not a number."""
    decimal, group = _MARKS[mark]
    with suppress(pa.ArrowInvalid):
        return as_floats(cells if mark == "point" else _marks_swapped(cells))
    point, apart = re.escape(decimal), re.escape(group)
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{apart}[0-9]{{3}})+)"
    number = rf"^[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?$"
    cells = pc.if_else(pc.match_substring_regex(cells, number), cells, None)
    return as_floats(pc.replace_substring(pc.replace_substring(cells, group, ""), decimal, "."))


def _marks_swapped(cells: pa.Array) -> pa.Array:
    """On the array's bytes, which is ten times quicker than replacing in each cell."""
    valid, offsets, text = cells.buffers()
    swapped = pa.py_buffer(text.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(
        cells.type, len(cells), [valid, offsets, swapped], -1, cells.offset
    )


def parse_quantities(cells: pa.Array, mark: DecimalMark, units: Mapping[str, float]) -> Floats:
    """Cells that each carry a unit, whose prefix may change from row to row."""
    parts = pc.extract_regex(cells, WITH_UNIT)
    places = pc.index_in(pc.utf8_lower(pc.struct_field(parts, "unit")), pa.array(list(units)))
    scales = as_floats(pa.array(list(units.values()), pa.float64()).take(places))
    return parse_numbers(pc.struct_field(parts, "number"), mark) * scales


def as_floats(cells: pa.Array) -> Floats:
    """NaN for a null."""
    return np.asarray(pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False))
