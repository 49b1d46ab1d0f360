"""A spool's bytes, turned into records."""

import re
from collections.abc import Callable
from dataclasses import replace
from struct import Struct
from typing import get_args

from wattbench.runner.disturbances import (
    UNDER_VOLTAGE,
    UNKNOWN,
    Observed,
    cautions,
    describe,
    describe_pi_flags,
    disturbing_wait_ns,
)
from wattbench.runner.noise_settings import NoiseSettings
from wattbench.runner.records import (
    Cursor,
    Ending,
    HostState,
    JobResult,
    Notice,
    ProbeReading,
    Record,
    ReferenceTiming,
)
from wattbench.runner.wire import DamagedFrame, Splitter, unpack

_ENDINGS: tuple[Ending, ...] = get_args(Ending)
_STATE_DIVISORS = {
    "temperature_c": 1000,
    "clock_hz": 1,
    "load": 1000,
    "throttled": 1,
    "undervoltage": 1,
    "throttle_count": 1,
    "core": 1,
}
_RESULT = Struct("<16q")
_STATE = Struct(f"<{1 + len(_STATE_DIVISORS)}q")
_REFERENCE = Struct("<2q")
_ONE_NUMBER = Struct("<q")
# A Pi's voltage alarm rises up to 2 s after a dip, and the runner reads it once a second.
_ALARM_DELAY_NS = 3_100_000_000
_QUOTED_CHARACTERS = 400
_ESCAPES = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f]")


class SpoolReader:
    """A spool reader decodes records from a cursor on, and moves it past whole records only."""

    def __init__(self, start: Cursor, noise: NoiseSettings) -> None:
        self.cursor = start
        self._start, self._noise = start, noise
        self._splitter = Splitter()

    def feed(self, data: bytes) -> list[Record]:
        records: list[Record] = []
        job = self.cursor.job
        for body in self._splitter.feed(data):
            kind = body[:1]
            if kind == b"R":
                result = _result(body, self._noise)
                job += 1
                if result.job != job:
                    raise DamagedFrame(f"the result of job {result.job} stands where {job} was due")
                records.append(result)
            elif kind in _DECODERS:
                records.append(_DECODERS[kind](body))
        offset = self._start.offset + self._splitter.whole_bytes
        self.cursor = Cursor(self._start.spool, offset, job)
        return _blame_late_alarms(records)


def _blame_late_alarms(records: list[Record]) -> list[Record]:
    """Mark the jobs that ended shortly before a voltage alarm, since the dip may have hit them."""
    alarm: HostState | None = None
    for index, record in reversed(list(enumerate(records))):
        if isinstance(record, HostState) and record.values.get("undervoltage"):
            alarm = record
        elif (
            alarm
            and isinstance(record, JobResult)
            and record.boot == alarm.boot
            and alarm.time_ns - record.end_ns < _ALARM_DELAY_NS
            and not any(each.startswith("under-voltage") for each in record.disturbances)
        ):
            message = describe_pi_flags(UNDER_VOLTAGE, ", reported just after the run")
            records[index] = replace(record, disturbances=(*record.disturbances, message))
    return records


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def with_last_words(problem: bytes, stderr: bytes) -> str:
    plain = _ESCAPES.sub(" ", _text(stderr))
    said = " ".join(plain.split())
    if len(said) > _QUOTED_CHARACTERS:
        said = "…" + said[-_QUOTED_CHARACTERS:]
    return f"{_text(problem)}; it said: {said}" if said else _text(problem)


def _result(body: bytes, noise: NoiseSettings) -> JobResult:
    numbers, strings = unpack(body, _RESULT)
    job, ending, status, start, end, starts, cpu_ns, rss, cycles, ticks = numbers[:10]
    boot, problem, cycles_source, cycles_note, ticks_source, stdout, stderr, report = strings[:8]
    findings = dict(zip(map(_text, strings[8::2]), map(_text, strings[9::2]), strict=True))
    seen = Observed._make((*numbers[10:], int(findings.get("suspended", 0))))
    return JobResult(
        job=job,
        boot=boot.decode(),
        ending=_ENDINGS[ending],
        status=status,
        problem=with_last_words(problem, stderr) if problem else "",
        start_ns=start,
        end_ns=end,
        starts=starts,
        cpu_s=cpu_ns / 1e9,
        rss_bytes=rss,
        cycles=cycles or None,
        cycles_source=cycles_source.decode(),
        cycles_note=cycles_note.decode(),
        ticks=ticks or None,
        ticks_source=ticks_source.decode(),
        stdout=stdout,
        stderr=stderr,
        report=report,
        disturbances=describe(seen, end - start, noise),
        disturbing_wait_ns=disturbing_wait_ns(seen, end - start, noise),
        cautions=cautions(findings),
        host_fault=findings.get("host-fault", ""),
        paired_set=int(findings["paired-set"]) if "paired-set" in findings else None,
        wrote_in_folder="wrote-in-folder" in findings,
        has_outputs="outputs" in findings,
        missing_output=findings.get("missing-output", ""),
    )


def _state(body: bytes) -> HostState:
    (time_ns, *numbers), (boot,) = unpack(body, _STATE)
    named = zip(_STATE_DIVISORS.items(), numbers, strict=True)
    values = {name: number / divisor for (name, divisor), number in named if number != UNKNOWN}
    return HostState(boot.decode(), time_ns, values)


def _reference(body: bytes) -> ReferenceTiming:
    (time_ns, duration_ns), (boot,) = unpack(body, _REFERENCE)
    return ReferenceTiming(boot.decode(), time_ns, duration_ns)


def _reading(body: bytes) -> ProbeReading:
    (time_ns,), (boot, name, *pairs) = unpack(body, _ONE_NUMBER)
    errors = pairs[1::2]
    texts = (None if error else _text(text) for text, error in zip(pairs[::2], errors, strict=True))
    error = _text(b"; ".join(filter(None, errors)))
    return ProbeReading(_text(name), boot.decode(), time_ns, tuple(texts), error)


def _notice(body: bytes) -> Notice:
    (warning,), (message,) = unpack(body, _ONE_NUMBER)
    return Notice(_text(message), bool(warning))


_DECODERS: dict[bytes, Callable[[bytes], Record]] = {
    b"S": _state,
    b"K": _reference,
    b"P": _reading,
    b"N": _notice,
}
