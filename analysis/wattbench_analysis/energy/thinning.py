"""Few enough readings to draw, from any number, in bounded memory."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from wattbench_analysis.energy.readings import Readings


def thin(
    pieces: Iterable[Readings], first: float, last: float, longest_step: float, most: int = 20_000
) -> pd.DataFrame:
    """time_s from `first` and power_w: means over equal slices of time, and NaN at each gap."""
    width = max(last - first, 1e-9) / most
    counts, seconds, watts = np.zeros((3, most))
    broken = np.zeros(most, dtype=bool)
    previous = first
    for piece in pieces:
        power = piece.watts()
        known = np.isfinite(power)
        times = piece.times[known]
        if not len(times):
            continue
        slices = np.clip((times - first) / width, 0, most - 1).astype(np.intp)
        np.add.at(counts, slices, 1)
        np.add.at(seconds, slices, times - first)
        np.add.at(watts, slices, power[known])
        broken[slices[np.diff(times, prepend=previous) > longest_step]] = True
        previous = times[-1]
    used = counts > 0
    time_s, power_w = seconds[used] / counts[used], watts[used] / counts[used]
    gaps = np.flatnonzero(broken[used])
    return pd.DataFrame(
        {
            "time_s": np.insert(time_s, gaps, time_s[gaps]),
            "power_w": np.insert(power_w, gaps, np.nan),
        }
    )
