"""One table or figure at a time, declared with the keys of the `report:` section."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure as Canvas

from wattbench_analysis.campaign import Campaign
from wattbench_analysis.declarations import Figure, ReportSpec, Table
from wattbench_analysis.declarations.items import Item
from wattbench_analysis.report.data.sources import gather
from wattbench_analysis.report.figures.chart import draw
from wattbench_analysis.report.figures.plan import Styles
from wattbench_analysis.report.page import html
from wattbench_analysis.report.tables import csv, latex, markdown, plain
from wattbench_analysis.report.tables.grid import Grid
from wattbench_analysis.report.tables.layout import lay_out
from wattbench_analysis.report.text import FileNames
from wattbench_analysis.report.views import View, views_of
from wattbench_analysis.summary import summarise


@dataclass(frozen=True, repr=False)
class ShownTable:
    grid: Grid

    def markdown(self) -> str:
        return markdown.render(self.grid)

    def latex(self) -> str:
        return latex.render(self.grid)

    def csv(self) -> str:
        return csv.render(self.grid)

    def __repr__(self) -> str:
        return plain.render(self.grid)

    def _repr_html_(self) -> str:
        return html.render_table(self.grid)


def table(
    source: Campaign | pd.DataFrame, /, report: Mapping[str, Any] | None = None, **keys: Any
) -> ShownTable:
    """A table of a campaign or of exported rows. `report` may hold labels, columns and so on."""
    item = Table.model_validate(_as_typed({"name": "table", **keys, "each": []}))
    grid = lay_out(_view(source, report, item), item)
    return ShownTable(replace(grid, name=FileNames().take(grid.name)))


def figure(
    source: Campaign | pd.DataFrame, /, report: Mapping[str, Any] | None = None, **keys: Any
) -> Canvas:
    """A figure of a campaign or of exported rows. `report` is as for `table`."""
    item = Figure.model_validate(_as_typed({"name": "figure", **keys, "each": []}))
    return draw(_view(source, report, item), item, Styles()).figure


def _view(source: Campaign | pd.DataFrame, report: Mapping[str, Any] | None, item: Item) -> View:
    spec = ReportSpec.model_validate(_as_typed(report or {}))
    frame, campaign = (
        (summarise(source), source) if isinstance(source, Campaign) else (source, None)
    )
    files = {name: Path(name).read_text("utf-8") for name in spec.files()}
    sources = gather(frame, spec, files, campaign)
    data = sources.measured
    parameters = {column: data.values(column) for column in data.parameters}
    key = "tables" if isinstance(item, Table) else "figures"
    spec.model_copy(update={key: (item,)}).check(parameters, data.values("benchmark"), files)
    return views_of(item, sources)[0]


def _as_typed(value: Any) -> Any:
    """Python's numbers as the text that YAML would have given."""
    if isinstance(value, Mapping):
        return {str(key): _as_typed(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_typed(each) for each in value]
    return value if value is None else str(value)
