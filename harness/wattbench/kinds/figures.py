"""Numbers taken from what a command prints."""

import json
import math
import re
from collections.abc import Mapping

import jmespath
from jmespath.exceptions import JMESPathError

from wattbench.kinds.failures import UnusableOutput, excerpt
from wattbench.kinds.settings import Figure

_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_NUMBER_BEFORE = re.compile(r"(?:\d[.,']?|\d[eE][-+]?|(?<![\w.])\.|(?<![\w-])-)\Z")
_NUMBER_AFTER = re.compile(r"[.,']?\d|[eE][-+]?\d")


def take_figures(figures: Mapping[str, Figure], output: bytes) -> dict[str, float]:
    text = output.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    values = {}
    for name, figure in figures.items():
        try:
            if figure.pattern is not None:
                values[name] = _by_pattern(figure.pattern, text)
            elif figure.path is not None:
                values[name] = _by_path(figure.path, text)
        except UnusableOutput as error:
            raise UnusableOutput(f"figure '{name}': {error}") from None
    return values


def _by_pattern(pattern: str, text: str) -> float:
    matches = re.finditer(pattern, text, re.MULTILINE)
    first = next(matches, None)
    if first is None:
        found = f"which begins {excerpt(text)}" if text else "which is empty"
        raise UnusableOutput(
            f"the pattern matches nothing in standard output, {found}; "
            "if the number goes to standard error, add 2>&1 in a shell line"
        )
    for other in matches:
        if other[1] != first[1]:
            raise UnusableOutput(
                f"the pattern matches both {excerpt(first[0])} and {excerpt(other[0])}; "
                "make it match one"
            )
    _refuse_part_of_a_number(first, text)
    return _number(first[1] or "")


def _refuse_part_of_a_number(match: re.Match[str], text: str) -> None:
    """`(\\d+) ops` finds 234 in "1,234 ops". What the pattern itself spells out is meant."""
    start, end = match.span(1)
    cut_before = start == match.start() and _NUMBER_BEFORE.search(text, max(start - 4, 0), start)
    cut_after = end == match.end() and _NUMBER_AFTER.match(text, end)
    if cut_before or cut_after:
        raise UnusableOutput(
            f"the pattern takes only {excerpt(match[1])} of "
            f"{excerpt(text[max(start - 12, 0) : end + 12])}; widen its group to the whole "
            "number, or put the separator next to it in the pattern"
        )


def _by_path(path: str, text: str) -> float:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnusableOutput(
            f"standard output is not one JSON value ({error}); it begins {excerpt(text)}"
        ) from None
    try:
        found = jmespath.search(path, document)
    except (JMESPathError, TypeError, ValueError, OverflowError) as error:
        raise UnusableOutput(f"{path} does not fit the output: {excerpt(error)}") from None
    if found is None:
        raise UnusableOutput(f"there is nothing at {path} in {excerpt(text)}")
    # A filter gives a list even when it picks one item.
    return _number(str(found[0] if isinstance(found, list) and len(found) == 1 else found))


def _number(text: str) -> float:
    if _NUMBER.fullmatch(text.strip()) and math.isfinite(float(text.strip())):
        return float(text.strip())
    if re.fullmatch(r"[\d.]+,[\d.,]+", text.strip()):
        raise UnusableOutput(
            f"the comma in {excerpt(text)} could mark decimals or thousands; "
            "try `env: {LC_ALL: C}`"
        )
    raise UnusableOutput(f"{excerpt(text)} is not a finite number")
