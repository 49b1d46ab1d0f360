"""The exported rows as a report's rows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import pandas as pd

from wattbench_analysis.report.data.estimate import Estimate, Note, Scatter
from wattbench_analysis.report.data.rows import Row, Values, grouped
from wattbench_analysis.summary import MEMORY_METRICS, MODELLED, WINDOW_METRICS

_NOISY_METRICS = ("time", "cycles", "ticks", *WINDOW_METRICS)
_LONGEST_REASON = 240
_FLAG_NOTES = {
    "quick": "From a quick run: too few and too short runs to publish.",
    "emulated": "Emulated: not a measurement of real hardware.",
    "disturbed": "Disturbed: the host was not quiet during a run.",
    "incomplete": "Incomplete: the campaign stopped before all runs were made.",
    MODELLED: "Modelled from a stated power (E = P × T), not measured.",
}
_STATUS_WORDS = {"failed": "Failed", "timeout": "Timed out", "skipped": "Skipped"}
_WHAT = ("operation", "metric", "meter")


def parameters_of(frame: pd.DataFrame) -> list[str]:
    columns = list(frame.columns)
    return columns[columns.index("operation") + 1 : columns.index("metric")]


def measured_rows(
    frame: pd.DataFrame, summary: str, boundaries: Mapping[tuple[str, str], str]
) -> list[Row]:
    """`boundaries` says what each host's meter measures the power of."""
    parameters = parameters_of(frame)
    columns = ["campaign", "host", "benchmark", *parameters, *_WHAT, "source"]
    rows = [
        Row({c: record[c] for c in columns}, _estimate(index, record, summary, boundaries))
        for index, record in enumerate(frame.to_dict("records"))
    ]
    return list(_with_gaps_shown(rows, ["host", "benchmark", *parameters]))


def _estimate(
    index: int, record: Mapping[Any, Any], summary: str, boundaries: Mapping[tuple[str, str], str]
) -> Estimate:
    status, metric, runs, sd = (record[key] for key in ("status", "metric", "n", "sd"))
    # The export gives counts no unit, but these two are shown in thousands and millions.
    unit = record["unit"] or metric * (metric in ("cycles", "ticks"))
    if status != "ok":
        reason = " ".join(record["note"].split()) or "no reason was recorded"
        if len(reason) > _LONGEST_REASON:
            reason = reason[:_LONGEST_REASON] + "…"
        note = Note(status, f"{_STATUS_WORDS.get(status, status)}: {reason}")
        return Estimate(unit=unit, notes=frozenset([note]), text=status)

    modelled = record["source"] == MODELLED
    flags = record["flags"].split() + [MODELLED] * modelled
    notes = frozenset(Note(f, _FLAG_NOTES.get(f, f"A run was flagged {f}.")) for f in flags)
    repeats = sd == 0 and metric not in _NOISY_METRICS
    if repeats or (metric in MEMORY_METRICS and metric != "rss" and math.isnan(sd)):
        return Estimate(record["value"], record["mean"], unit, notes=notes)

    side = 0
    if metric in WINDOW_METRICS and not modelled:
        boundary = boundaries.get((record["host"], record["meter"]))
        meter = ", ".join(filter(None, [record["source"], boundary]))
        basis = f"the mean of {runs} windows ({meter})" if runs > 1 else f"one window ({meter})"
    else:
        chosen = "largest" if metric in MEMORY_METRICS else summary
        basis = f"the {chosen} of {runs} runs" if runs > 1 else "a single run"
        if chosen in ("best", "largest"):
            side = 1 if record["value"] == record["min"] else -1
    return Estimate(
        record["value"],
        record["mean"],
        unit,
        {index: Scatter(sd, runs)},
        record["sd_within"],
        notes,
        frozenset([basis]),
        side=side,
    )


def _with_gaps_shown(rows: list[Row], cell: Sequence[str]) -> Iterator[Row]:
    """Give what failed a row for each figure that its neighbours have.

    A cell that never ran reports neither its operations nor its metrics, so a table of one
    operation's size would leave it out in silence.
    """
    cells = grouped(rows, cell)
    known: dict[tuple[str | None, ...], dict[Values, str]] = {}
    for key, own in cells.items():
        present = {row.at(_WHAT): row.estimate.unit for row in own if row.estimate.present}
        for pattern in chain(*_neighbourhoods(key)):
            known.setdefault(pattern, {}).update(present)
    for key, own in cells.items():
        benchmark = key[1]
        nearest = (
            {what: unit for pattern in patterns for what, unit in known[pattern].items()}
            for patterns in _neighbourhoods(key)
        )
        figures = next(filter(None, nearest), {})
        taken = {row.at(_WHAT) for row in own}
        for (operation,), group in grouped(own, ["operation"]).items():
            if any(row.estimate.present for row in group):
                yield from group
                continue
            nameless = operation in ("", benchmark) and all(operation != f[0] for f in figures)
            if not (nameless and figures):
                yield from group
            first = next((row for row in group if row["metric"] == "time"), group[0])
            for what, unit in figures.items():
                if (nameless or what[0] == operation) and what not in taken:
                    taken.add(what)
                    absent = Estimate(
                        unit=unit, notes=first.estimate.notes, text=first.estimate.text
                    )
                    yield Row({**first.keys, **dict(zip(_WHAT, what, strict=True))}, absent)


def _neighbourhoods(cell: Values) -> list[list[tuple[str | None, ...]]]:
    """Patterns for the cells that differ in one parameter; then the host's; then any host's."""
    host, benchmark = cell[:2]
    one_apart = [(*cell[:index], None, *cell[index + 1 :]) for index in range(2, len(cell))]
    return [one_apart, [(host, benchmark)], [(None, benchmark)]]
