"""From a host's clock to the controller's."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

# Beyond this the clocks did not drift: one of them stopped or was set.
_MOST_DRIFT = 0.05
# Assumed where there is a ping on one side only. Crystals are ten times better.
_UNMEASURED_DRIFT = 1e-3


class Ping(NamedTuple):
    """Both clocks at one moment, in seconds. The error is half the round trip."""

    host: float
    controller: float
    error: float

    @property
    def offset(self) -> float:
        return self.controller - self.host


class Span(NamedTuple):
    """A stretch of time on the clock of the readings."""

    start: float
    end: float
    error: float = 0.0
    """How far out either end may be."""

    @property
    def seconds(self) -> float:
        return self.end - self.start


def drift_between(first: Ping, last: Ping) -> tuple[float, float]:
    """The seconds that the controller gains in one of the host's, and the most that this errs."""
    apart = last.host - first.host
    return (last.offset - first.offset) / apart, (first.error + last.error) / apart


def to_controller(pings: Sequence[Ping], start: float, end: float) -> Span:
    """Place a stretch of the host's time by the nearest pings, which are sorted and of one boot."""
    earlier = pings[max(bisect_right(pings, start, key=_host_time) - 1, 0)]
    later = pings[min(bisect_left(pings, end, key=_host_time), len(pings) - 1)]
    if earlier.host <= start < end <= later.host:
        drift, drift_error = drift_between(earlier, later)
        if abs(drift) <= _MOST_DRIFT + drift_error:
            middle = (start + end) / 2
            offset = earlier.offset + drift * (middle - earlier.host)
            error = max(earlier.error, later.error)
            # A drift that the pings cannot tell from none would only add their noise to the length.
            stretch = drift * (end - start) / 2
            if abs(drift) <= drift_error:
                stretch, error = 0.0, error + abs(stretch)
            return Span(start + offset - stretch, end + offset + stretch, error)
        return Span(
            start + earlier.offset, end + earlier.offset, abs(later.offset - earlier.offset)
        )
    nearest = min(earlier, later, key=lambda ping: abs(ping.host - start))
    reach = max(abs(nearest.host - start), abs(nearest.host - end))
    error = nearest.error + _UNMEASURED_DRIFT * reach
    return Span(start + nearest.offset, end + nearest.offset, error)


def _host_time(ping: Ping) -> float:
    return ping.host
