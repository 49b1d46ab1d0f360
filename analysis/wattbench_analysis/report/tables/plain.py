"""A grid as text for a terminal."""

import textwrap

from rich.cells import cell_len

from wattbench_analysis.report.tables.grid import Cell, Column, Grid
from wattbench_analysis.report.text import one_line

_NOTE_WIDTH = 100


def render(grid: Grid) -> str:
    above = [one_line(heading) for heading in grid.shared_headings]
    lines = [
        "  ".join(row).rstrip()
        for row in zip(*(_column(c, len(above)) for c in grid.columns), strict=True)
    ]
    notes = [
        textwrap.fill(f"[{letter}] " * bool(letter) + one_line(text), _NOTE_WIDTH)
        for letter, text in grid.notes
    ]
    return "\n".join([one_line(grid.title), "", *above, *lines, "", *notes]).rstrip() + "\n"


def _column(column: Column, shared: int) -> list[str]:
    figures = [one_line(cell.figure) for cell in column.cells]
    width = max(map(cell_len, figures)) if column.flush_right else 0
    cells = [
        " " * (width - cell_len(figure)) + figure + _tail(cell)
        for figure, cell in zip(figures, column.cells, strict=True)
    ]
    headings = [one_line(heading) for heading in column.headings[shared:]]
    headings[-1] += _letters(column.letters)
    width = max(map(cell_len, headings + cells))
    return [text + " " * (width - cell_len(text)) for text in [*headings, "─" * width, *cells]]


def _tail(cell: Cell) -> str:
    return f" ± {cell.spread}" * bool(cell.spread) + " *" * cell.best + _letters(cell.letters)


def _letters(letters: tuple[str, ...]) -> str:
    return f" [{','.join(letters)}]" if letters else ""
