"""A grid as a Markdown table."""

from wattbench_analysis.report.tables.grid import Cell, Grid
from wattbench_analysis.report.text import markdown


def render(grid: Grid) -> str:
    lines = [
        [markdown(column.heading) for column in grid.columns],
        ["---:" if column.numeric else ":---" for column in grid.columns],
        *([_cell(cell) for cell in row] for row in grid.rows),
    ]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join([f"**{markdown(grid.title)}**", table, *notes(grid.notes)]) + "\n"


def notes(lines: list[tuple[str, str]]) -> list[str]:
    return [f"<sup>{letter}</sup> " * bool(letter) + markdown(text) for letter, text in lines]


def _cell(cell: Cell) -> str:
    text = f"**{markdown(cell.figure)}**" if cell.best else markdown(cell.figure)
    letters = f"<sup>{','.join(cell.letters)}</sup>" * bool(cell.letters)
    return text + f" ± {cell.spread}" * bool(cell.spread) + letters
