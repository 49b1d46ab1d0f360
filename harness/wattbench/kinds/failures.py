"""How the kinds say that a run gave no figures."""

from wattbench.kinds.base import Outcome
from wattbench.runner.records import JobResult

_EXCERPT = 80


class UnusableOutput(ValueError):
    """What a program printed cannot be trusted; the message says why."""


def excerpt(text: object) -> str:
    """The start of a program's own words, quoted and on one line."""
    whole = str(text)
    return repr(whole[:_EXCERPT] + "…" * (len(whole) > _EXCERPT))


def ended_well(result: JobResult) -> bool:
    return result.ending == "exited" and result.status == 0


def bad_ending(result: JobResult, context: str = "") -> Outcome:
    note = f"{context}: {result.problem}" if context else result.problem
    return Outcome("timeout" if result.ending == "timeout" else "failed", note)
