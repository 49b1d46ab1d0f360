"""wattbench. From Python, `wattbench.load(DIR)` gives a campaign's frames, tables and figures."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wattbench.notebook import Results

__all__ = ["load"]


def load(directory: str | PathLike[str], *more: str | PathLike[str]) -> "Results":
    """One campaign, or several as one: where two hold a row, the later wins."""
    # Imported here so that the command line starts without pandas.
    from wattbench.notebook import Results

    return Results([directory, *more])
