"""A grid as a Markdown table."""

from wattbench_analysis.report.tables.grid import Cell, Grid
from wattbench_analysis.report.text import markdown


def render(grid: Grid) -> str:
    lines = [
        [markdown(column.heading) + _letters(column.letters) for column in grid.columns],
        ["---:" if column.numeric else ":---" for column in grid.columns],
        *([_cell(cell) for cell in row] for row in grid.rows),
    ]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join([f"**{markdown(grid.title)}**", table, *notes(grid.notes)]) + "\n"


def notes(lines: list[tuple[str, str]]) -> list[str]:
    return [f"<sup>{letter}</sup> " * bool(letter) + markdown(text) for letter, text in lines]


def _cell(cell: Cell) -> str:
    text = f"**{markdown(cell.figure)}**" if cell.best else markdown(cell.figure)
    return text + f" ± {cell.spread}" * bool(cell.spread) + _letters(cell.letters)


def _letters(letters: tuple[str, ...]) -> str:
    return f"<sup>{','.join(letters)}</sup>" if letters else ""
