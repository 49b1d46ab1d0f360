"""Cutting the wanted columns out of all a table's lines."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wattbench.meters.logs.layout import DATE_THEN_TIME, PADDING, SPACES, Layout

_NO_ROW = r"(?i)^[\s,;|\"]*(#|```|(total|sum|mean|average)\b|$)"
"""Blank lines, bare separators, comments and totals."""
_MARK = "\x1f"


def read_cells(
    blocks: Iterable[pa.Array], layout: Layout, columns: Iterable[int]
) -> tuple[NDArray[np.int64], dict[int, pa.ChunkedArray]]:
    """Each row's line number, and the columns' text: null in a row of the wrong width."""
    chunks: dict[int, list[pa.Array]] = {column: [] for column in columns}
    numbers, first = [], 1
    for block in blocks:
        lines = np.arange(first, first := first + len(block))
        wanted = ~pc.match_substring_regex(block, _NO_ROW).to_numpy(zero_copy_only=False)
        wanted &= lines > layout.skip
        numbers.append(lines[wanted])
        rows, whole = _split(block if wanted.all() else block.filter(wanted), layout)
        starts, ends = rows.offsets.to_numpy()[:-1], rows.offsets.to_numpy()[1:]
        for column, chunk in chunks.items():
            places = pa.array(starts + column, mask=~whole | (starts + column >= ends))
            chunk.append(pc.utf8_trim(rows.values.take(places), PADDING))
    cells = {column: pa.chunked_array(chunk, pa.string()) for column, chunk in chunks.items()}
    return np.concatenate(numbers), cells


def _split(lines: pa.Array, layout: Layout) -> tuple[pa.ListArray, NDArray[np.bool_]]:
    """The rows, and which of them have a width that the table allows."""
    separator, widths = layout.separator, layout.widths
    if separator == SPACES:
        if layout.joins_dates:
            lines = pc.replace_substring_regex(lines, DATE_THEN_TIME, r"\1T\2")
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        return rows, (_widths(rows) >= widths.start) & (_widths(rows) < widths.stop)
    rows = pc.split_pattern(lines, separator)
    filled = _widths(rows)
    if (filled >= widths.stop).any():
        if pc.any(pc.match_substring(lines, '"')).as_py():
            mark = re.escape(separator)
            cell = rf'( *=?(?:"[^"]*")+ *|[^{mark}]*){mark}'
            ended = pc.binary_join_element_wise(lines, "", separator)
            marked = pc.replace_substring_regex(ended, cell, rf"\1{_MARK}")
            lines, separator = pc.utf8_slice_codeunits(marked, 0, -1), _MARK
            rows = pc.split_pattern(lines, separator)
        filled = _widths(pc.split_pattern(pc.ascii_rtrim(lines, f"{separator} "), separator))
    return rows, (_widths(rows) >= widths.start) & (filled < widths.stop)


def _widths(rows: pa.ListArray) -> NDArray[np.int32]:
    return np.diff(rows.offsets.to_numpy())
