"""An unchanged Google Benchmark program.

It is steered through its BENCHMARK_* variables, which pass through wrapper scripts and give way
to the user's own flags.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from wattbench.kinds.base import Outcome, Region, Sample
from wattbench.kinds.failures import UnusableOutput, bad_ending, ended_well, excerpt
from wattbench.kinds.settings import BUILT_IN_METRICS
from wattbench.runner.jobs import Job
from wattbench.runner.records import JobResult
from wattbench.spec.benchmark import Benchmark

Run = dict[str, Any]

_SOURCE = "google-benchmark"
_QUICK_TIME_S = 0.002
_TO_DESCRIPTOR_3 = {"BENCHMARK_OUT": "/dev/fd/3", "BENCHMARK_OUT_FORMAT": "json"}
_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_RATES = {"bytes_per_second": "B/s", "items_per_second": "1/s"}
_NOT_COUNTERS = frozenset(
    {"family_index", "per_family_instance_index", "repetitions", "repetition_index"}
    | {"threads", "iterations", "real_time", "cpu_time"}
)
_WINDOW_FLAGS = ("--benchmark_filter=", "--benchmark_min_time=", "--benchmark_repetitions=")
# These parts of a name mean that the code fixes the length, or that time is not wall time.
_NO_WINDOW = re.compile(r"/(iterations:|min_time:|repeats:|manual_time|threads:(?!1\b))")


class GoogleBenchmark:
    def timing_job(self, job: Job, benchmark: Benchmark, auto_time_s: float, quick: bool) -> Job:
        seconds = min(auto_time_s, _QUICK_TIME_S) if quick else auto_time_s
        # Versions before 1.8 refuse a unit here, and later ones only remark on its absence.
        return replace(job, env={"BENCHMARK_MIN_TIME": str(seconds), **job.env, **_TO_DESCRIPTOR_3})

    def window_job(self, job: Job, benchmark: Benchmark, operation: str, seconds: float) -> Job:
        literal = re.sub(r"[.^$*+?()\[{|\\]", r"\\\g<0>", operation)
        window = {
            "BENCHMARK_FILTER": f"^{literal}$",
            "BENCHMARK_MIN_TIME": str(seconds),
            "BENCHMARK_REPETITIONS": "1",
        }
        return replace(
            job,
            argv=tuple(word for word in job.argv if not word.startswith(_WINDOW_FLAGS)),
            env={**job.env, **window, **_TO_DESCRIPTOR_3},
            # It counts CPU time, and goes on for several times as long if the operation waits.
            timeout_s=job.timeout_s + 60 * seconds,
        )

    def read(self, result: JobResult, benchmark: Benchmark) -> Outcome:
        if not ended_well(result):
            return bad_ending(result)
        try:
            operations, facts = _parse(result.report)
            samples = [sample for each in operations.items() for sample in _samples(*each)]
        except UnusableOutput as error:
            return Outcome("failed", str(error))
        if all(sample.failed for sample in samples):
            return Outcome("failed", f"{samples[0].operation}: {samples[0].note}")
        return Outcome("ok", samples=tuple(samples), facts=facts)

    def read_window(self, result: JobResult, benchmark: Benchmark) -> Outcome:
        if not ended_well(result):
            return bad_ending(result)
        try:
            return _window(_parse(result.report)[0], result)
        except UnusableOutput as error:
            return Outcome("failed", str(error))


def _parse(report: bytes) -> tuple[dict[str, list[Run]], dict[str, str]]:
    """Each operation's repetitions, or else their mean; and the facts."""
    if not report.strip():
        raise UnusableOutput(
            "the program wrote no report: check that it is a Google Benchmark (1.5 or later), "
            "that --benchmark_filter matches something, and that --benchmark_out is not set"
        )
    operations: dict[str, list[Run]] = {}
    try:
        document = json.loads(report.decode(errors="replace"), parse_int=float, strict=False)
        for run in document["benchmarks"]:
            runs = operations.setdefault(_text(run["run_name"]), [])
            if run["run_type"] == "iteration" or (run["aggregate_name"] == "mean" and not runs):
                runs.append(run)
        version = document["context"].get("library_version")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise UnusableOutput(
            f"the report is cut short or is not Google Benchmark's JSON: {excerpt(report[:200])}"
        ) from None
    operations = {name: runs for name, runs in operations.items() if runs}
    if not operations:
        raise UnusableOutput("the program ran no benchmark; check --benchmark_filter")
    return operations, {_SOURCE: _text(version)} if version else {}


def _text(value: object) -> str:
    """JSON can spell half a surrogate pair, which no file or database takes."""
    return str(value).encode(errors="replace").decode()


def _without_figures(name: str, runs: list[Run]) -> Sample | None:
    for run in runs:
        if run.get("error_occurred") or run.get("skipped"):
            reason = run.get("error_message") or run.get("skip_message") or "no reason was given"
            failed = bool(run.get("error_occurred"))
            return Sample(name, "time", "s", None, "", note=_text(reason), failed=failed)
    return None


def _samples(name: str, runs: list[Run]) -> Iterator[Sample]:
    if missing := _without_figures(name, runs):
        yield missing
        return
    repetitions = [str(run.get("repetition_index")) for run in runs]
    if len(set(repetitions)) < len(runs):
        raise UnusableOutput(f"two benchmarks are named {excerpt(name)}; give each its own name")
    for metric, key in (("time", "real_time"), ("cpu_time", "cpu_time")):
        seconds = sum(_seconds(name, run, key) / len(runs) for run in runs)
        yield Sample(name, metric, "s", seconds, _SOURCE)
    for key in runs[0]:
        values = [run[key] for run in runs if isinstance(run.get(key), float)]
        if key not in _NOT_COUNTERS and len(values) == len(runs):
            yield _counter(name, _text(key), sum(values) / len(values))


def _seconds(name: str, run: Run, key: str) -> float:
    value, unit = run.get(key), str(run.get("time_unit"))
    if not isinstance(value, float) or not 0 <= value < 1e18 or unit not in _SECONDS:
        raise UnusableOutput(f"the {key} of {excerpt(name)} is {excerpt(f'{value} {unit}')}")
    if value == 0 and key == "real_time":
        raise UnusableOutput(
            f"{excerpt(name)} took no time; if the compiler removed it, use DoNotOptimize"
        )
    return value * _SECONDS[unit]


def _counter(name: str, key: str, value: float) -> Sample:
    metric = f"counter_{key}" if key in BUILT_IN_METRICS else key
    unit, more = _RATES.get(key, ""), key.endswith("_per_second")
    if math.isfinite(value):
        return Sample(name, metric, unit, value, _SOURCE, more_is_better=more)
    return Sample(name, metric, unit, None, "", note=f"the counter is {value}", failed=True)


def _window(operations: dict[str, list[Run]], result: JobResult) -> Outcome:
    """The program gives no time stamps, but its measured loop is the last thing that it does."""
    (name, runs), *others = operations.items()
    if missing := _without_figures(name, runs):
        return Outcome("failed" if missing.failed else "skipped", missing.note)
    if setting := _NO_WINDOW.search(name):
        return Outcome(
            "skipped",
            f"a benchmark with {setting[1].rstrip(':')} set in its code cannot fill an energy "
            "window; remove the setting, or use wattbench.h",
        )
    if others or len(runs) > 1:
        raise UnusableOutput(
            "the program ran more than one benchmark in an energy window; "
            "give --benchmark_filter as an argument of its own, not inside a shell line"
        )
    count, each_ns = runs[0].get("iterations"), _seconds(name, runs[0], "real_time") * 1e9
    if not isinstance(count, float) or not 1 <= count < 2**63:
        raise UnusableOutput(f"{excerpt(name)} reports {excerpt(count)} iterations")
    start_ns = result.end_ns - round(count * each_ns)
    if not result.start_ns <= start_ns < result.end_ns:
        raise UnusableOutput(f"the time of {excerpt(name)} does not fit in the program's own")
    return Outcome("ok", regions=(Region(name, start_ns, result.end_ns, int(count)),))
