"""Words for what the runner saw around a job: disturbances, and cautions about the program."""

from collections.abc import Mapping
from typing import NamedTuple

from wattbench.runner.noise_settings import NoiseSettings
from wattbench.runner.records import Caution

UNKNOWN = -(2**63)
UNDER_VOLTAGE, CAPPED, THROTTLED, SOFT_LIMIT = 1, 2, 4, 8
# Less than this is the kernel's housekeeping, which a repeat would meet as well.
_MIN_WAIT_NS = 2_000_000


class Observed(NamedTuple):
    """These are the runner's observations of the host during one job."""

    waited_ns: int
    pi_flags: int
    throttle_events: int
    millidegrees: int
    clock_hz: int
    reconnected: int
    suspended_ns: int = 0


def disturbing_wait_ns(seen: Observed, wall_ns: int, noise: NoiseSettings) -> int:
    tolerated_ns = max(_MIN_WAIT_NS, noise.disturbed_above * wall_ns)
    return seen.waited_ns if seen.waited_ns > tolerated_ns else 0


def describe(seen: Observed, wall_ns: int, noise: NoiseSettings) -> tuple[str, ...]:
    found = []
    if disturbing_wait_ns(seen, wall_ns, noise):
        found.append(
            f"other load kept the run off its core for {seen.waited_ns / 1e6:.1f} ms "
            f"({seen.waited_ns / wall_ns:.0%} of its time); stop what else runs on the host, "
            "or choose another core with noise.pin"
        )
    if seen.pi_flags:
        found.append(describe_pi_flags(seen.pi_flags, _conditions(seen)))
    if seen.throttle_events:
        found.append(
            f"the processor throttled for heat {seen.throttle_events} times{_conditions(seen)}; "
            "improve its cooling, lower noise.hot, or turn turbo off with noise.tune"
        )
    if seen.reconnected:
        found.append(
            "the controller had to reconnect during the window, which costs energy; "
            "use a cable, or raise link_timeout"
        )
    if seen.suspended_ns:
        found.append(
            f"the host was suspended for {seen.suspended_ns / 1e9:.1f} s during the run; "
            "turn its automatic sleep off, and keep a laptop's lid open"
        )
    return tuple(found)


def cautions(findings: Mapping[str, str]) -> tuple[Caution, ...]:
    """The messages hold nothing that varies from run to run, so that each is stored once."""
    found = []
    if "left-running" in findings:
        message = (
            "The program ended while a process that it had started was still running. That process "
            "was killed, and its work is not in the results. Make the program wait for it (in a "
            "shell, with `wait`; note that `&>` means `&` in plain sh), or make it one of the "
            "`services`."
        )
        found.append(Caution("left-running", message))
    if count := findings.get("shared-core"):
        cores = "1 core" if count == "1" else f"{count} cores"
        message = (
            f"Several threads or processes of the program competed for the {cores} to which it "
            "was pinned, so its time shows less speed-up than it could. Give the benchmark more "
            "with `cores`, such as `cores: all`."
        )
        found.append(Caution("shared-core", message))
    if name := findings.get("input-changed"):
        message = (
            f"A run changed, replaced or deleted the input {name}, so later runs did not start "
            "from your file. Set `restore_inputs: true` for the benchmark."
        )
        found.append(Caution("input-changed", message))
    if name := findings.get("input-restored"):
        message = (
            f"The program changes the input {name}, and `restore_inputs` put it back between the "
            "starts in an energy window, so the window's time and energy include that copying. "
            "To leave it out, make the program write its output to another file."
        )
        found.append(Caution("input-changed", message))
    return tuple(found)


def describe_pi_flags(flags: int, conditions: str = "") -> str:
    if flags & UNDER_VOLTAGE:
        return (
            f"under-voltage (throttle flags {flags:#x}){conditions}; use a stronger power supply "
            "and a shorter cable, and mind the drop across a USB meter"
        )
    cause = "the soft temperature limit" if flags & SOFT_LIMIT else "heat"
    return (
        f"throttled by {cause} (throttle flags {flags:#x}){conditions}; fit a heat sink or a fan, "
        "or set noise.hot below that temperature"
    )


def _conditions(seen: Observed) -> str:
    known = []
    if seen.millidegrees != UNKNOWN:
        known.append(f"{seen.millidegrees / 1000:.1f} °C")
    if seen.clock_hz != UNKNOWN:
        known.append(f"{seen.clock_hz / 1e6:.0f} MHz")
    return " at " + " and ".join(known) if known else ""
