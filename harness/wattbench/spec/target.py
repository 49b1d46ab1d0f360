"""A target: sources, and how a host turns them into programs."""

from wattbench.spec.values import Key
from wattbench_analysis.section import Section


class Target(Section):
    source: str
    """A folder, relative to the experiment file."""
    build: str | None = None
    """A shell line, run in the host's copy of the sources."""
    each: Key | None = None
    """A var that holds a list: the target is built once for each item that a cell needs."""
    serves: str | None = None
    """A shell line that reads cells and answers `yes` or `no REASON` for each, before a build."""

    def templates(self) -> dict[tuple[str | int, ...], str]:
        """Every text that may hold placeholders, by its path in this section."""
        lines = {"build": self.build, "serves": self.serves}
        return {(key,): line for key, line in lines.items() if line}
