"""The change in each row between two campaigns, and whether it is more than noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wattbench_analysis.statistics import CONFIDENCE, Floats, t_quantile, welch

Mask = NDArray[np.bool_]

_FALSE_ALARMS = 0.05
"""For the whole comparison, shared out among its rows."""
_DRIFT_SHARE = 0.15
"""The part of the threshold put down to drift between campaigns, which their runs cannot show."""
_EXACT_METRICS = ("stack", "heap", "size")


@dataclass(frozen=True)
class Change:
    """New less old: of the runs' logarithms or, where a run is not above 0, of their values."""

    logarithmic: Mask
    size: Floats
    error: Floats
    degrees: Floats
    old_mean: Floats

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Change":
        """From metric and, with _old and _new, unit, n, min, mean, sd, log_mean and log_sd."""
        logarithmic = ((rows["min_old"] > 0) & (rows["min_new"] > 0)).to_numpy()

        def scaled(name: str) -> Floats:
            return np.where(logarithmic, rows[f"log_{name}"], rows[name]).astype(float)

        error, degrees = welch(scaled("sd_old"), rows["n_old"], scaled("sd_new"), rows["n_new"])
        exact = rows["metric"].isin(_EXACT_METRICS).to_numpy() & np.isnan(error)
        size = scaled("mean_new") - scaled("mean_old")
        return cls(
            logarithmic,
            np.where(rows["unit_old"] == rows["unit_new"], size, np.nan),
            np.where(exact, 0, error),
            np.where(exact, 1, degrees),
            rows["mean_old"].to_numpy(dtype=float),
        )

    def ratios(self) -> tuple[Floats, ...]:
        reach = self._reach((1 + CONFIDENCE) / 2)
        changes = (self.size, self.size - reach, self.size + reach)
        return tuple(np.where(self.logarithmic, np.exp(change), np.nan) for change in changes)

    def beyond_noise(self, direction: Floats, tests: int, percent: float = 0) -> Mask:
        """Whether it is surely over so many per cent, upwards (1) or downwards (-1)."""
        least = direction * self.size - self._reach(1 - _FALSE_ALARMS / tests)
        return least > self._of_percent(percent)

    def exceeds(self, direction: Floats, percent: float) -> Mask:
        # The small term keeps a change of exactly the threshold from passing it by rounding.
        return direction * self.size > self._of_percent(percent) * (1 + 1e-9)

    def is_regression(self, direction: Floats, tests: int, percent: float) -> Mask:
        sure = self.beyond_noise(direction, tests, percent * _DRIFT_SHARE)
        return self.exceeds(direction, percent) & sure

    def _reach(self, probability: float) -> Floats:
        return t_quantile(probability, self.degrees) * self.error

    def _of_percent(self, percent: float) -> Floats:
        share = percent / 100
        return np.where(self.logarithmic, np.log1p(share), share * np.abs(self.old_mean))
