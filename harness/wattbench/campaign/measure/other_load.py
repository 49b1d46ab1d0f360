"""Takes the time for which other load had the core out of a paired command's run.

Such load hits one side of a set. On a busy host few sets are free of it, and repeats are no better.
"""

import math
from dataclasses import dataclass, replace

from wattbench.kinds.base import Outcome
from wattbench.kinds.turns import MIN_CLEAN_SHARE
from wattbench.runner.records import Caution, JobResult

_CPU_TOLERANCE = 0.02
_MIN_BUSY_SHARE = 0.9
_TIME_SLICE_NS = 10_000_000
"""The runner may itself wait this long for the core, before it sees that the program has ended."""
_MAX_UNEXPLAINED_SHARE = 0.2
"""In a short run, a whole time slice could hide a sleep that matters."""
_ON_WALL_CLOCK = frozenset(["time", "ticks"])
_STILL_WHILE_WAITING = frozenset(["cpu_time", "cycles", "rss"])
_CAUTION = Caution(
    "wait-removed",
    "Other load had the core during some paired runs, and that wait was taken out of their time. "
    "Such load also empties the caches, so stop it before you publish the times themselves.",
)


@dataclass
class WaitRemover:
    """A wait remover sees the paired runs of one cell, and learns from the undisturbed ones.

    If their time is nearly always their CPU time, so would that of a disturbed run have been.
    Nothing of this is stored. A new session corrects no run until it has learnt enough again.
    """

    runs: int = 0
    undisturbed_runs: int = 0
    busy_runs: int = 0
    """So many of the undisturbed runs had one core from start to end."""
    fastest_s: float = math.inf

    def corrected(self, result: JobResult, outcome: Outcome) -> tuple[JobResult, Outcome]:
        """Give both unchanged, unless the wait is all that is wrong with the run."""
        if not _times_the_whole_process(result, outcome):
            return result, outcome
        wall_ns = result.end_ns - result.start_ns
        cpu_share = result.cpu_s * 1e9 / wall_ns
        seconds = sum(each.value or 0 for each in outcome.samples if each.metric == "time")
        self.runs += 1
        if not result.disturbances:
            self.undisturbed_runs += 1
            self.busy_runs += abs(cpu_share - 1) <= _CPU_TOLERANCE
            self.fastest_s = min(self.fastest_s, seconds)
        # A program that works until a deadline would not have ended any sooner.
        plausible = seconds * cpu_share >= self.fastest_s
        if not (plausible and self._only_computes and _only_waited(result)):
            return result, outcome
        samples = tuple(
            replace(each, value=each.value * cpu_share)
            if each.value and each.metric in _ON_WALL_CLOCK
            else each
            for each in outcome.samples
        )
        result = replace(result, disturbances=(), cautions=(_CAUTION,))
        return result, replace(outcome, samples=samples)

    @property
    def _only_computes(self) -> bool:
        """A wait in nearly every run may be for work that the program has asked of another."""
        least = max(MIN_CLEAN_SHARE * self.runs, _MIN_BUSY_SHARE * self.undisturbed_runs)
        return self.busy_runs >= least


def _only_waited(result: JobResult) -> bool:
    if not result.disturbing_wait_ns or len(result.disturbances) > 1 or result.cautions:
        return False
    cpu_ns = result.cpu_s * 1e9
    unexplained_ns = result.end_ns - result.start_ns - cpu_ns - result.disturbing_wait_ns
    slack_ns = min(_TIME_SLICE_NS + _CPU_TOLERANCE * cpu_ns, _MAX_UNEXPLAINED_SHARE * cpu_ns)
    return -_CPU_TOLERANCE * cpu_ns <= unexplained_ns <= slack_ns


def _times_the_whole_process(result: JobResult, outcome: Outcome) -> bool:
    """What a program has measured by itself holds an unknown part of the wait."""
    spans = [(region.start_ns, region.end_ns) for region in outcome.regions]
    metrics = {each.metric for each in outcome.samples}
    whole = spans == [(result.start_ns, result.end_ns)]
    return whole and metrics <= _ON_WALL_CLOCK | _STILL_WHILE_WAITING
