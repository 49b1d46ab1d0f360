"""The flags that a sample can carry, and the footnote that explains each.

Frames hold a sample's flags in the exported form, as words with spaces between them. Only the
functions here put such a text together or take it apart.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

_EXPLANATIONS = {
    "quick": "From a quick run: too few and too short runs to publish.",
    "emulated": "Emulated: not a measurement of real hardware.",
    "disturbed": "Disturbed: the host was not quiet during a run.",
    "wait-removed": "Other load had the core during a run, and that wait was taken out.",
    "incomplete": "Incomplete: the campaign stopped before all runs were made.",
    "modelled": "Modelled from a stated power (E = P × T), not measured.",
    "left-running": (
        "The program left a process running when it ended, and that process's work is not counted."
    ),
    "shared-core": (
        "Several threads or processes of the program competed for one core. "
        "The benchmark's `cores` gives it more."
    ),
    "gap": "A window was left out, because readings were missing from it.",
    "stale": "A window was left out, because the meter only repeated an old reading.",
    "impossible": "A window was left out, because the meter gave an impossible reading.",
    "clock": "A window was left out, because it could not be placed on the meter's clock.",
    "host-fault": "A fault of the host, such as a full disk, ended a run.",
    "input-changed": "A run changed an input file, so later runs may have done different work.",
}


def explain(flag: str) -> str:
    return _EXPLANATIONS.get(flag, f"A run was flagged {flag}.")


def join(flags: Iterable[str]) -> str:
    """Each flag once, in the order given. An item may be empty, or hold several flags."""
    return " ".join(dict.fromkeys(word for text in flags for word in text.split()))


def has_flag(flags: "pd.Series[str]", flag: str) -> NDArray[np.bool_]:
    return flags.isin([text for text in flags.unique() if flag in text.split()]).to_numpy()


def add_flag(
    flags: "pd.Series[str]", flag: str, where: ArrayLike | None = None, *, first: bool = False
) -> "pd.Series[str]":
    """The column with `flag` added to every row, or to those that `where` marks."""
    chosen = np.full(len(flags), True) if where is None else np.asarray(where, dtype=bool)
    if not chosen.any():
        return flags
    added = {text: join([flag, text] if first else [text, flag]) for text in flags.unique()}
    return flags.astype(str).mask(chosen, flags.map(added).astype(str))
