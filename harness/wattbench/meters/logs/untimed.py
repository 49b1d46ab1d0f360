"""For formats that have readings but no times."""

from collections.abc import Sequence

import numpy as np

from wattbench.meters.driver import Boundary
from wattbench.meters.logs.log import Log
from wattbench.meters.logs.options import LogOptions
from wattbench.meters.logs.series import Rows, every, to_log


def untimed_log(
    name: str, readings: Sequence[tuple[int, float]], boundary: Boundary, options: LogOptions
) -> Log:
    """`readings` are line numbers and watts."""
    lines, watts = np.array(readings, dtype=float).reshape(-1, 2).T
    times = every(options.interval, len(watts)) if options.interval else None
    rows = Rows(name, lines.astype(int), times, watts, boundary=boundary)
    if times is None and len(watts) > 1:
        rows.warnings.append(
            f"the {len(watts)} readings have no times, so there is no energy; "
            "give the seconds between them with --interval"
        )
    return to_log(rows, options.max_gap)
