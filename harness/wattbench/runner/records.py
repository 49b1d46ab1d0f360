"""What the runner reports. Times are on the host's monotonic clock."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

Ending = Literal["exited", "signalled", "timeout", "flooded", "not-started", "hook-failed"]


class Caution(NamedTuple):
    """A caution says that a job may not have measured what the user meant. It is not repeated."""

    flag: Literal["left-running", "shared-core", "input-changed", "wait-removed"]
    message: str
    """Whole sentences that name the cure. They are the same for every run of a cell."""


@dataclass(frozen=True)
class JobResult:
    """A job result holds how one job ended, what it used and what it printed."""

    job: int
    boot: str
    """Monotonic times compare only within one boot."""
    ending: Ending
    status: int
    """The exit status, or the signal."""
    problem: str
    """Why the job failed, in words, and the end of its standard error. It is empty if the program
    exited with one of the job's `ok_status` and the hooks succeeded."""
    start_ns: int
    end_ns: int
    starts: int = 1
    """How often the program ran between the two times."""
    cpu_s: float = 0.0
    rss_bytes: int = 0
    cycles: int | None = None
    cycles_source: str = ""
    cycles_note: str = ""
    """Why there are no cycles, and the cure."""
    ticks: int | None = None
    ticks_source: str = ""
    stdout: bytes = b""
    stderr: bytes = b""
    report: bytes = b""
    """What the program wrote to descriptor 3."""
    disturbances: tuple[str, ...] = ()
    """Throttling, under-voltage, other load or a suspend during the job, each with its cure."""
    disturbing_wait_ns: int = 0
    """For how long other load kept the program off its core, if that is one of the disturbances."""
    cautions: tuple[Caution, ...] = ()
    host_fault: str = ""
    """A sentence, if a passing fault of the host spoiled this job. The result must then be
    discarded. The runner has dropped all later jobs, and waits to be given them again."""
    paired_set: int | None = None
    """The jobs that really ran together share this number."""
    wrote_in_folder: bool = False
    has_outputs: bool = False
    """Files of this job wait in the runner's folder."""
    missing_output: str = ""

    def failed(self, problem: str) -> "JobResult":
        """Give this result as a failure whose cause is not the program's own ending."""
        return replace(self, ending="hook-failed", problem=problem)


@dataclass(frozen=True)
class HostState:
    """A host state holds the temperature, clock, load and throttling, as far as they are known."""

    boot: str
    time_ns: int
    values: dict[str, float]
    """Any of temperature_c, clock_hz, load, throttled (a Pi's flags), undervoltage (0 or 1),
    throttle_count (since boot, on Intel) and core (the one that is watched)."""


@dataclass(frozen=True)
class ReferenceTiming:
    """A reference timing says how long a fixed piece of work took between two jobs."""

    boot: str
    time_ns: int
    duration_ns: int


@dataclass(frozen=True)
class ProbeReading:
    """A probe reading holds what one probe gave at one time."""

    probe: str
    boot: str
    time_ns: int
    texts: tuple[str | None, ...]
    """One for each file, or the command's output or line. None where a read failed."""
    error: str = ""


@dataclass(frozen=True)
class Notice:
    """A notice is a message for the user, such as who holds the machine."""

    message: str
    warning: bool
    """Whether it belongs in the report, or is only progress."""


Record = JobResult | HostState | ReferenceTiming | ProbeReading | Notice


@dataclass(frozen=True)
class ClockReading:
    """A clock reading pairs the host's monotonic clock with the controller's."""

    boot: str
    controller_ns: int
    host_ns: int
    error_ns: int
    host_wall_ns: int


@dataclass(frozen=True)
class Cursor:
    """A cursor says how far a host's records have been collected. Store it together with them."""

    spool: str = ""
    offset: int = 0
    job: int = 0
    """The last job whose result was collected."""


@dataclass(frozen=True)
class SyncPoint:
    """A sync point is the runner's pause between two quiet periods, with the records it sent."""

    records: list[Record]
    cursor: Cursor
    ready: bool
    """The runner holds the machine's lock."""
    drained: bool
    """Every job that the host has been given has run, and its result has been delivered."""
