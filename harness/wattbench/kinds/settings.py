"""The parts of a spec that belong to the kinds."""

from typing import Literal

from wattbench_analysis.section import Section

KindName = Literal["command", "native", "google-benchmark"]


class Figure(Section):
    pattern: str | None = None
