"""How far each timed run lies from the fastest, for the page's strip plots."""

from dataclasses import dataclass

from wattbench_analysis.campaign import Campaign
from wattbench_analysis.report.digits import plain
from wattbench_analysis.summary import run_values

MOST_STRIPS = 300
_MOST_DOTS = 60


@dataclass(frozen=True)
class Strip:
    name: str
    runs: int
    widest: float
    """The slowest run, in per cent above the fastest."""
    dots: list[float]
    """From 0 to 1, on the scale that all strips share."""


@dataclass(frozen=True)
class Spread:
    strips: list[Strip]
    count: int
    scale: str


def spread_of_runs(campaign: Campaign) -> Spread:
    """The strips that spread most, widest first."""
    runs = run_values(campaign)
    runs = runs[(runs["metric"] == "time") & (runs["value"] > 0)]
    columns = ["host", "benchmark", *campaign.parameters, "operation"]
    keys = [runs[column] for column in columns]
    fastest = runs["value"].groupby(keys, observed=True).transform("min")
    above = ((runs["value"] / fastest - 1) * 100).groupby(keys, sort=False, observed=True)
    widest = above.max()[above.size() > 1].sort_values(ascending=False, kind="stable")
    scale = max([*widest.tolist()[:1], 1.0])
    strips = []
    for key in widest.index[:MOST_STRIPS]:
        values = sorted(above.get_group(key).tolist())
        dots = values[:: -(len(values) // _MOST_DOTS + 1)]
        name = ", ".join(
            f"{column}={value}" if column in campaign.parameters else value
            for column, value in zip(columns, key, strict=True)
            if value
        )
        strips.append(Strip(name, len(values), values[-1], [dot / scale for dot in dots]))
    return Spread(strips, len(widest), plain(scale, 3))
