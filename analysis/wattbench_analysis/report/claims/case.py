"""One comparison that a claim implies, and its verdict."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from wattbench_analysis.declarations import Claim
from wattbench_analysis.report.data.estimate import Estimate, Note
from wattbench_analysis.report.digits import plain
from wattbench_analysis.statistics import FEWEST_RUNS
from wattbench_analysis.units import amount, fitting

Verdict = Literal["holds", "fails", "cannot be told"]
UNTOLD: Verdict = "cannot be told"
METHOD = (
    "Judged on the means of runs; in brackets is the 95 % interval. A case holds if its whole "
    "interval passes the test, and fails if none of it does."
)


@dataclass(frozen=True)
class Case:
    verdict: Verdict
    figure: str
    """With its interval; or why there is none."""
    notes: frozenset[Note] = frozenset()
    value: float = math.nan


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return "fails" if "fails" in found else "holds" if found == {"holds"} else UNTOLD


def untold(why: str, estimate: Estimate | None = None) -> Case:
    return Case(UNTOLD, why, estimate.notes if estimate else frozenset())


def interval(estimate: Estimate, is_ratio: bool = False) -> tuple[float, float]:
    mean, margin = estimate.mean, estimate.margin
    if is_ratio and mean > 0 and not margin > mean:
        # Taken on the logarithm, so that a ratio and its inverse get the same verdict.
        return mean * math.exp(-margin / mean), mean * math.exp(margin / mean)
    return mean - margin, mean + margin


def shown(value: float, unit: str) -> str:
    if unit == "%":
        return f"{plain(value * 100, 3)} %"
    name, size = fitting(unit, [value])
    return f"{plain(value / size, 3)} {'' if name == 'count' else name}".strip()


def judge_range(estimate: Estimate, least: float, most: float, is_ratio: bool = False) -> Case:
    """Holds if the whole interval is in the range, and fails if none of it is."""
    if not estimate.present:
        return untold(estimate.text or "no figure", estimate)
    low, high = interval(estimate, is_ratio)
    # Exact figures that sit on a limit must not be decided by binary rounding.
    slack = 1e-12 * abs(estimate.mean)
    verdict = UNTOLD
    if least - slack <= low and high <= most + slack:
        verdict = "holds"
    elif high < least or low > most:
        verdict = "fails"
    if math.isnan(low):
        spread = f"no interval from fewer than {FEWEST_RUNS} runs"
    elif low == high:
        spread = "exact"
    else:
        spread = f"{shown(low, estimate.unit)} to {shown(high, estimate.unit)}"
    figure = f"{shown(estimate.mean, estimate.unit)} ({spread})"
    return Case(verdict, figure, estimate.notes, estimate.mean)


def judge_expected(estimate: Estimate, claim: Claim) -> Case:
    expected, unit = amount(claim.expect or "")
    tolerance, tolerance_unit = amount(claim.tolerance)
    if estimate.present and {unit, tolerance_unit} - {"", "%", estimate.unit}:
        return untold(f"the figure's unit is '{estimate.unit}', unlike the claim's", estimate)
    room = tolerance * abs(expected) if tolerance_unit == "%" else tolerance
    return judge_range(estimate, expected - room, expected + room, claim.kind == "ratio")
