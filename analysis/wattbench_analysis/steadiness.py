"""How steady a host was, and what size of difference its runs can resolve.

Steadiness comes from the runner's reference kernel, whose work never changes. The resolution comes
from real runs, because a short kernel does not show how a program differs from process to process.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from wattbench_analysis.campaign import Campaign
from wattbench_analysis.flags import has_flag
from wattbench_analysis.statistics import CONFIDENCE, MIN_RUNS, Floats, t_quantile
from wattbench_analysis.summary import RowsAndRuns, row_numbers

Word = Literal["steady", "fairly steady", "unsteady", "not measured"]

_FULL_SPEED_QUANTILE = 0.05
_SLOW = 1.1
"""A timing is slow if it takes this many times as long as at full speed."""
_MAX_SLOW_SHARE: Mapping[Word, float] = {"steady": 0.05, "fairly steady": 0.2, "unsteady": 1}
_POWER = 0.9
_MIN_DIFFERENCE = 1.05
"""Two campaigns' reference kernels differ if one takes this many times as long as the other."""
_MAX_HOSTS_NAMED = 3


@dataclass(frozen=True)
class Steadiness:
    """This says how steady one host was, in a word and in whole sentences."""

    word: Word
    text: str


def describe_steadiness(campaign: Campaign, summary: RowsAndRuns) -> dict[str, Steadiness]:
    """For every host that has rows."""
    rows = summary.rows
    timed = rows.index[rows["metric"] == "time"]
    runs = summary.runs[summary.runs["row"].isin(timed) & (summary.runs["value"] > 0)]
    # Operations that follow each other in one program share a set, but do not take turns.
    cells = row_numbers(rows, ["benchmark", *campaign.parameters])[runs["row"].to_numpy()]
    in_set = runs.assign(cell=cells).groupby("set")["cell"].transform("nunique")
    runs = runs.assign(set=runs["set"].where(in_set > 1, ""))
    by_host = dict(list(runs.groupby(rows["host"].to_numpy()[runs["row"].to_numpy()])))
    found = {}
    for host in rows["host"].unique():
        own = by_host.get(host, runs[:0])
        hit = has_flag(own["flags"], "disturbed") | has_flag(own["flags"], "wait-removed")
        disturbed = float(hit.mean()) if len(own) else 0.0
        steadiness = judge_steadiness(campaign.reference_seconds.get(host, ()), disturbed)
        text = f"{steadiness.text} {describe_resolution(*_resolutions(own))}"
        found[host] = Steadiness(steadiness.word, text.strip())
    return found


def judge_steadiness(reference_seconds: Sequence[float], disturbed: float = 0.0) -> Steadiness:
    """`disturbed` is the share of runs that were hit. The kernel is too short to meet most hits."""
    if len(reference_seconds) < MIN_RUNS:
        why = (
            "the campaign was too short"
            if len(reference_seconds)
            else "it has no reference timings"
        )
        return Steadiness("not measured", f"The host's steadiness is not known, because {why}.")
    slowdowns = np.asarray(reference_seconds) / np.quantile(
        reference_seconds, _FULL_SPEED_QUANTILE, method="lower"
    )
    slow = slowdowns[slowdowns > _SLOW]
    share = max(len(slow) / len(slowdowns), disturbed)
    word = next(word for word, limit in _MAX_SLOW_SHARE.items() if share <= limit)
    if len(slow):
        seen = (
            f"ran slowly in {len(slow):,} of {len(slowdowns):,} timings, "
            f"and then took about {np.median(slow):.1f} times as long"
        )
    else:
        seen = f"kept within {_percent(slowdowns.max() - 1)} in all {len(slowdowns):,} timings"
    hit = f", and {_percent(disturbed)} of the runs were disturbed" if disturbed else ""
    return Steadiness(word, f"The host was {word}: a fixed piece of work {seen}{hit}.")


def resolution(log_sd: Floats | float, runs: Floats | int, paired: bool) -> Floats:
    """The relative difference that a 95 % interval finds 9 times in 10.

    `log_sd` is the spread of the logarithms of one side's runs, or of paired runs' ratios.
    """
    sides = 1 if paired else 2
    degrees = sides * (np.asarray(runs) - 1)
    errors = t_quantile((1 + CONFIDENCE) / 2, degrees) + t_quantile(_POWER, degrees)
    return np.asarray(np.expm1(errors * log_sd * np.sqrt(sides / np.asarray(runs))))


def describe_resolution(alone: float, paired: float, subject: str = "These runs") -> str:
    """NaN stands for what is not known."""
    ways = [
        f"about {_percent(size)} {way}"
        for size, way in ((paired, "between paired times"), (alone, "between times taken apart"))
        if math.isfinite(size)
    ]
    return f"{subject} can show a difference of {', and of '.join(ways)}." if ways else ""


def reference_warnings(old: Campaign, new: Campaign) -> list[str]:
    """Warn of each host that had another speed in the new campaign than in the old one."""
    before, after = old.reference_seconds, new.reference_seconds
    names = [(host, host) for host in after if host in before]
    if len(before) == len(after) == 1:
        names = [(*before, *after)]  # type: ignore[list-item]
    changes = [
        f"{_percent(abs(ratio - 1))} {'more' if ratio > 1 else 'less'} time on {name}"
        for old_name, name in names
        if (ratio := _change_of_speed(before[old_name], after[name]))
    ]
    if not changes:
        return []
    if len(changes) > _MAX_HOSTS_NAMED:
        changes[_MAX_HOSTS_NAMED:] = [f"another time on {len(changes) - _MAX_HOSTS_NAMED} more"]
    return [
        f"The reference kernel, whose work never changes, took {', '.join(changes)} in the new "
        "campaign than in the old one. So a difference in time may come from the host or its "
        "compiler, and not from your program. Measure both sides in one campaign with "
        "`measure.pair`, and compare them with `--baseline`."
    ]


def _change_of_speed(old: Sequence[float], new: Sequence[float]) -> float | None:
    """The ratio of typical timings, unless it is small or could be the chance of few timings."""
    if min(len(old), len(new)) < MIN_RUNS:
        return None
    # An interrupt can make one short timing very long, so the slowest tenth is cut down.
    before, after = (
        np.log(np.minimum(side, np.quantile(side, 0.9, method="lower"))) for side in (old, new)
    )
    change = after.mean() - before.mean()
    error = math.sqrt(before.var(ddof=1) / len(before) + after.var(ddof=1) / len(after))
    return math.exp(change) if abs(change) > max(math.log(_MIN_DIFFERENCE), 2 * error) else None


def _resolutions(runs: pd.DataFrame) -> tuple[float, float]:
    """For a typical row of these runs, alone and paired."""
    runs = runs.assign(log=np.log(runs["value"].astype(float)))
    alone = runs.groupby("row")["log"].agg(["std", "count"])
    together = runs[runs["set"] != ""]
    first = together.groupby("set", observed=True)[["row", "log"]].transform("first")
    ratios = (together["log"] - first["log"])[together["row"] != first["row"]]
    paired = ratios.groupby([together["row"], first["row"]]).agg(["std", "count"])
    return _typical(alone, paired=False), _typical(paired, paired=True)


def _typical(spreads: pd.DataFrame, paired: bool) -> float:
    spreads = spreads[spreads["count"] >= MIN_RUNS]
    if spreads.empty:
        return math.nan
    sizes = resolution(spreads["std"].to_numpy(), spreads["count"].to_numpy(), paired)
    return float(np.median(sizes))


def _percent(share: float) -> str:
    return f"{float(f'{max(share * 100, 0.01):.2g}'):,.10g} %"
