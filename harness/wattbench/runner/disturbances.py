"""What the runner saw around a job, as warnings: the number, and what to try."""

from typing import NamedTuple

from wattbench.runner.settings import NoiseSettings

UNKNOWN = -(2**63)
UNDER_VOLTAGE, CAPPED, THROTTLED, SOFT_LIMIT = 1, 2, 4, 8
# Less than this is the kernel's housekeeping, which a repeat would meet as well.
_LEAST_WAIT_NS = 2_000_000


class Observed(NamedTuple):
    waited_ns: int
    pi_flags: int
    throttle_events: int
    millidegrees: int
    clock_hz: int
    reconnected: int


def describe(seen: Observed, wall_ns: int, noise: NoiseSettings) -> tuple[str, ...]:
    found = []
    if seen.waited_ns > max(_LEAST_WAIT_NS, noise.disturbed_above * wall_ns):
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
