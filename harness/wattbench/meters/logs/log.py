"""A log, once read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wattbench.meters.driver import Boundary
from wattbench_analysis.energy.readings import Floats, Readings


@dataclass(frozen=True)
class Log:
    format: str
    """The format, and what was taken from it."""
    samples: int
    readings: Readings
    """Points or means, with a NaN at each gap. The times are NaN if the log has none."""
    absolute: bool = False
    """Whether the times are Unix time."""
    warnings: tuple[str, ...] = ()
    boundary: Boundary = "board input"
    name: str = "log"
    """The meter's name in a campaign's rows."""

    @property
    def timed(self) -> bool:
        return len(self.readings) > 1 and not np.isnan(self.readings.times[0])

    @cached_property
    def period(self) -> float:
        """The usual seconds between readings."""
        return usual_step(np.diff(self.readings.times))

    def figures(self) -> dict[str, float | None]:
        """Gaps count towards neither the duration nor the energy."""
        values = self.readings.values
        mean_of_samples = float(values.mean(where=~np.isnan(values)))
        duration = energy = None
        mean = mean_of_samples if self.samples == 1 else None
        if self.timed:
            joules = self.readings.step_joules()
            known = ~np.isnan(joules)
            duration = float(np.diff(self.readings.times).sum(where=known))
            energy = float(joules.sum(where=known))
            mean = energy / duration
        return {
            "samples": self.samples,
            "duration_s": duration,
            "mean_power_w": mean,
            "mean_of_samples_w": mean_of_samples,
            "energy_j": energy,
        }


def usual_step(steps: Floats) -> float:
    """The lower median of the forward steps; 0 if there is none."""
    # An even spread of a long log's steps tells as much as all of them.
    forward = steps[steps > 0]
    forward = forward[:: len(forward) // 100_000 | 1]
    return float(np.quantile(forward, 0.5, method="lower")) if len(forward) else 0.0
