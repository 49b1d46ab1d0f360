"""What a kind of benchmark does: shape a job, and read its result."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from wattbench.runner.jobs import Job
from wattbench.runner.records import JobResult
from wattbench.spec.benchmark import Benchmark

Status = Literal["ok", "failed", "timeout", "skipped"]


@dataclass(frozen=True)
class Sample:
    """One figure for one operation; with no value, a metric that is missing, and why."""

    operation: str
    metric: str
    unit: str
    value: float | None
    source: str
    iteration: int = 0
    """Counts from 1 where operations were timed singly."""
    more_is_better: bool = False
    note: str = ""
    failed: bool = False
    """The value is missing through an error, not a skip. The run's other operations stand."""


@dataclass(frozen=True)
class Region:
    """An operation repeated `count` times between two readings of the host's clock."""

    operation: str
    start_ns: int
    end_ns: int
    count: int


@dataclass(frozen=True)
class Outcome:
    """One run of one cell. Unless its status is `ok` it has a note and no samples."""

    status: Status
    note: str = ""
    samples: tuple[Sample, ...] = ()
    regions: tuple[Region, ...] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


class Kind(Protocol):
    def timing_job(self, job: Job, benchmark: Benchmark, auto_time_s: float, quick: bool) -> Job:
        """Turn the benchmark's plain command into one timed run."""

    def window_job(self, job: Job, benchmark: Benchmark, operation: str, seconds: float) -> Job:
        """Turn it into an energy window: one operation, repeated for at least `seconds`."""

    def read(self, result: JobResult, benchmark: Benchmark) -> Outcome:
        """A timed run's outcome. Never raises, whatever the program did."""

    def read_window(self, result: JobResult, benchmark: Benchmark) -> Outcome:
        """A window's outcome: if `ok`, exactly one region and no samples. Never raises."""
