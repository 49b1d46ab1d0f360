"""The time of one call, from a run in which a program took turns with others.

Every call counts, so that a rare expensive call keeps its weight. Three things are taken out: the
time for which other load had the core, the cost of filling the caches again in each turn, and the
head start of a program whose set-up has left its data in the caches.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from wattbench.kinds.base import excerpt

MIN_CLEAN_SHARE = 0.25
"""Other load needs no repeat if this share of the turns or runs is free of it."""
_MAX_CLEAN_LOSS_NS = 20_000
_MIN_TURNS_FOR_COLD_COST = 10
_MEDIAN_MARGIN = 1.0
"""The cold cost is the sample that lies this times √n below the median: 2 standard errors."""
_NOTABLE_COLD_SHARE = 0.1
_EARLY_SHARE, _MAX_EARLY_NS = 0.2, 20_000_000
_EXPENSIVE = 1.25
"""A turn whose calls take this many times as long as usual holds an expensive call."""


class Turn(NamedTuple):
    """This is one turn of a program. Its first two parts made the same number of calls."""

    calls: int
    ns: int
    first_ns: int
    second_ns: int
    """It is 0, as is `first_ns`, in a turn of one long call."""
    lost_ns: int
    """For so long, other load had the core."""


class OwnTime(NamedTuple):
    """This is what one call would have taken if the program had run alone."""

    seconds: float
    share_of_wall_time: float
    share_of_cpu_time: float
    warnings: tuple[str, ...]
    lost_share: float
    """The share of the turns' time that other load took, if too few turns were free of it."""


def own_time(operation: str, turns: Sequence[Turn]) -> OwnTime:
    wall_ns, lost_ns = sum(turn.ns for turn in turns), sum(turn.lost_ns for turn in turns)
    clean = [turn for turn in turns if turn.lost_ns <= _MAX_CLEAN_LOSS_NS]
    cpu_ns = wall_ns - lost_ns
    cold_ns = min(_cold_cost_ns(clean), min(turn.ns - turn.lost_ns for turn in turns) - 1)
    own_ns: float = cpu_ns - cold_ns * len(turns)
    warnings = []
    if own_ns < (1 - _NOTABLE_COLD_SHARE) * cpu_ns:
        warnings.append(
            f"{excerpt(operation)} spent over {_NOTABLE_COLD_SHARE:.0%} of its turns on filling "
            "the caches again. That cost was taken out, but its time may still be too high. To "
            "check it, set `turns: false` for the benchmark."
        )
    # Other load also empties the caches, which only the clean turns are sure to be free of.
    lost_share = lost_ns / wall_ns if len(clean) < MIN_CLEAN_SHARE * len(turns) else 0.0
    own_ns += _head_start_ns(turns)
    seconds = own_ns / sum(turn.calls for turn in turns) / 1e9
    return OwnTime(seconds, own_ns / wall_ns, own_ns / cpu_ns, tuple(warnings), lost_share)


def _cold_cost_ns(turns: Sequence[Turn]) -> int:
    """By how much the first part of a turn is surely slower than the second, as a rule."""
    excesses = sorted(turn.first_ns - turn.second_ns for turn in turns if turn.second_ns)
    if len(excesses) < _MIN_TURNS_FOR_COLD_COST:
        return 0
    below_median = len(excesses) / 2 - _MEDIAN_MARGIN * math.sqrt(len(excesses))
    return max(0, excesses[math.floor(below_median)])


def _head_start_ns(turns: Sequence[Turn]) -> float:
    """How much longer the early turns would have taken at the pace of the later ones."""
    usual_turn_ns = statistics.median(turn.ns - turn.lost_ns for turn in turns)
    early = int(min(_EARLY_SHARE * len(turns), _MAX_EARLY_NS / usual_turn_ns))
    if not early:
        return 0.0
    paces = [(turn.ns - turn.lost_ns) / turn.calls for turn in turns]
    calls = [turn.calls for turn in turns]
    # What an expensive call adds stays in the time, wherever that call falls.
    most = _EXPENSIVE * statistics.median(paces[early:])
    plain = [min(pace, most) for pace in paces]
    later_pace = statistics.fmean(plain[early:], calls[early:])
    return (later_pace - statistics.fmean(plain[:early], calls[:early])) * sum(calls[:early])
