"""The text that Apple's powermetrics prints: a block for each interval, with its mean power."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import numpy as np

from wattbench.errors import InputError
from wattbench.meters.drivers.powermetrics import Blocks
from wattbench.meters.logs.clock import dated
from wattbench.meters.logs.log import Log
from wattbench.meters.logs.options import LogOptions
from wattbench.meters.logs.series import Rows, to_log
from wattbench.meters.logs.text import LogText

NAME = "powermetrics"
TAKES = ()

_HEADING = re.compile(r"\*\*\* Sampled system activity \((.*?)\)")
_CLOCKS_AGREE = 2.0


def recognises(head: list[str]) -> bool:
    return any(map(_HEADING.match, head))


def read(text: LogText, options: LogOptions) -> Log:
    blocks = Blocks()
    found: list[list[float]] = []
    for number, line in enumerate(text.lines(), 1):
        reading = blocks.decode(0, line)
        if heading := _HEADING.match(line):
            found.append([number, _stamp(heading[1]), blocks.elapsed, math.nan])
        elif reading and found:
            found[-1][-1] = reading.value
    lines, stamps, elapsed, watts = np.array(found).T
    if np.isnan(watts).all():
        raise InputError(
            "powermetrics gave no power; run it with --samplers cpu_power, on a real Mac"
        )
    ends = dated(np.cumsum(elapsed), stamps)
    # A row of no energy marks where the first interval began.
    times, joules = np.insert(ends, 0, ends[0] - elapsed[0]), np.insert(watts * elapsed, 0, 0)
    rows = Rows(NAME, np.insert(lines, 0, 1).astype(int), times, joules, "joules", boundary="chip")
    # The stamps leave the summed intervals if the Mac slept or two logs were joined.
    rows.absolute = bool((np.abs(ends - stamps) < _CLOCKS_AGREE).all())
    log = to_log(rows, math.inf)
    return replace(log, samples=log.samples - 1)


def _stamp(text: str) -> float:
    with suppress(ValueError):
        return datetime.strptime(text, "%a %b %d %H:%M:%S %Y %z").timestamp()
    return math.nan
