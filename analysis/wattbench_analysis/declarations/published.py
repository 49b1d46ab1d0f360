"""Reads a CSV file of published figures."""

import csv
import io
from collections.abc import Iterator, Mapping

from wattbench_analysis.declarations.data import Published
from wattbench_analysis.section import PlacedError, unknown
from wattbench_analysis.units import number

RELATIONS = {"": "", "=": "", "~": "≈", "estimate": "≈", "<": "<", ">": ">"}
ORIGIN = "data origin"
"""The column that tells measured rows from published ones. No parameter's name has a space."""


def read_published(published: Published, files: Mapping[str, str]) -> list[dict[str, str]]:
    """The file's rows, with `parameter` spread into columns and the renaming done."""
    if published.file not in files:
        raise PlacedError(f"{published.file} was not found", "published", "file")
    text = files[published.file].removeprefix("\ufeff")
    reader = csv.reader(io.StringIO(text, newline=None), skipinitialspace=True, strict=True)
    try:
        rows = list(_rows(reader))
    except (ValueError, csv.Error) as error:
        message = f"{published.file}, line {reader.line_num}: {error}"
        raise PlacedError(message, "published", "file") from None
    for column, words in published.rename.items():
        found = {row.get(column, "") for row in rows}
        for word in words.keys() - found:
            message = unknown(f"published {column}", word, found)
            raise PlacedError(message, "published", "rename", column, word)
    return [
        {column: published.rename.get(column, {}).get(cell, cell) for column, cell in row.items()}
        for row in rows
    ]


def _rows(reader: Iterator[list[str]]) -> Iterator[dict[str, str]]:
    lines = ([" ".join(cell.split()) for cell in line] for line in reader if "".join(line).strip())
    header = next(lines, [])
    for needed in ("metric", "value", "unit"):
        if needed not in header:
            raise ValueError(f"the header has no '{needed}' among its comma-separated columns")
    for name in header:
        if name and header.count(name) > 1:
            raise ValueError(f"the header has '{name}' twice")
    for cells in lines:
        if len(cells) != len(header):
            raise ValueError(f"{len(cells)} fields under a header of {len(header)}")
        row = {name: cell for name, cell in zip(header, cells, strict=True) if name}
        if number(row["value"]) is None:
            raise ValueError(f"the value '{row['value']}' is not a number such as 1702.5")
        if row.get("relation", "") not in RELATIONS:
            raise ValueError(unknown("relation", row["relation"], filter(None, RELATIONS)))
        for setting in row.pop("parameter", "").split(";"):
            # Words that set nothing are a remark.
            name, is_setting, value = setting.partition("=")
            if is_setting:
                row[name.strip()] = value.strip()
        yield row
