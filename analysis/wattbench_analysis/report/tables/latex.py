"""A grid as a booktabs table. It needs the packages booktabs and graphicx."""

from wattbench_analysis.report import latex
from wattbench_analysis.report.latex import escape
from wattbench_analysis.report.tables.grid import Cell, Column, Grid

_ROWS_ON_A_PAGE = 40
_COLUMNS_ON_A_PAGE = 12
_LONGEST_UNWRAPPED = 45


def render(grid: Grid) -> str:
    keys = [column for column in grid.columns if column.is_key]
    rest = [column for column in grid.columns if not column.is_key]
    lines: list[str] = []
    for left in range(0, max(len(rest), 1), _COLUMNS_ON_A_PAGE):
        for top in range(0, len(grid.columns[0].cells), _ROWS_ON_A_PAGE):
            columns = tuple(
                Column(column.headings, column.cells[top : top + _ROWS_ON_A_PAGE])
                for column in keys + rest[left : left + _COLUMNS_ON_A_PAGE]
            )
            page = Grid(grid.name, grid.number, grid.caption, columns, grid.notes)
            lines += _table(page, continued=bool(lines))
    return latex.file(lines)


def _table(grid: Grid, continued: bool) -> list[str]:
    caption = escape(grid.caption) + " (continued)" * continued
    used = {"", *(letter for row in grid.rows for cell in row for letter in cell.letters)}
    notes = latex.notes([note for note in grid.notes if note[0] in used])
    rows = zip(*map(_cells, grid.columns), strict=True)
    return [
        r"\begin{table}[htbp]",
        r"\centering",
        *[r"\addtocounter{table}{-1}"] * (continued and not grid.number),
        *latex.caption("table", grid.number, caption),
        *[rf"\label{{tab:{grid.name}}}"] * (not continued),
        r"\smallskip",
        rf"\sbox0{{\small\begin{{tabular}}{{{''.join(map(_alignment, grid.columns))}}}",
        r"\toprule",
        *_header(grid),
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        r"\par\smallskip",
        *(rf"{{\footnotesize\raggedright {note}\par}}" for note in notes),
        r"\end{table}",
    ]


def _alignment(column: Column) -> str:
    if column.numeric:
        return "c"
    if max(len(cell.text) for cell in column.cells) > _LONGEST_UNWRAPPED:
        return r"p{0.4\linewidth}"
    return "r" if all(cell.text.isdigit() or len(cell.text) == 1 for cell in column.cells) else "l"


def _header(grid: Grid) -> list[str]:
    *upper, lowest = grid.spans()
    lines = []
    for spans in upper:
        cells, rules, first = [], [], 1
        for text, width in spans:
            cells.append(rf"\multicolumn{{{width}}}{{c}}{{{escape(text)}}}")
            rules += [rf"\cmidrule(lr){{{first}-{first + width - 1}}}"] * bool(text)
            first += width
        lines += [" & ".join(cells) + r" \\", *["".join(rules)] * bool(rules)]
    return [*lines, " & ".join(escape(text) for text, _ in lowest) + r" \\"]


def _cells(column: Column) -> list[str]:
    """Padded with invisible digits, so that points line up without a further package."""
    figures = [cell for cell in column.cells if cell.number is not None]
    values = _widths([cell.text for cell in figures])
    spreads = _widths([cell.spread for cell in figures])
    cells = []
    for cell in column.cells:
        if cell.number is None:
            cells.append(escape(cell.figure) + _letters(cell))
            continue
        text = _padded(cell.text, values, escape(cell.relation))
        # The unextended bold has digits as wide as the regular ones.
        text = rf"{{\fontseries{{b}}\selectfont {text}}}" if cell.best else text
        if cell.spread:
            text += rf"\,$\pm$\,{_padded(cell.spread, spreads)}"
        elif spreads[0]:
            text += rf"\phantom{{\,$\pm$\,{_padded('0', spreads)}}}"
        cells.append(text + (rf"\rlap{{{_letters(cell)}}}" if cell.letters else ""))
    room = max((_letters(cell) for cell in figures), key=len, default="")
    return [cell + rf"\phantom{{{room}}}" * bool(room) for cell in cells]


def _letters(cell: Cell) -> str:
    return rf"\textsuperscript{{{','.join(cell.letters)}}}" * bool(cell.letters)


def _widths(numbers: list[str]) -> tuple[int, int]:
    """The most digits before and after the point."""
    parts = [number.removeprefix("-").partition(".") for number in numbers] or [("", "", "")]
    return max(len(part[0]) for part in parts), max(len(part[2]) for part in parts)


def _padded(number: str, widths: tuple[int, int], relation: str = "") -> str:
    whole, point, fraction = number.removeprefix("-").partition(".")
    before = "0" * (widths[0] - len(whole))
    after = "." * bool(widths[1] and not point) + "0" * (widths[1] - len(fraction))
    sign = relation + "$-$" * number.startswith("-")
    return (
        rf"\phantom{{{before}}}" * bool(before)
        + rf"\leavevmode\llap{{{sign}}}" * bool(sign)
        + f"{whole}{point}{fraction}"
        + rf"\phantom{{{after}}}" * bool(after)
    )
