"""A program that times its own operations with wattbench.h."""

from collections.abc import Iterator
from dataclasses import replace

from wattbench.kinds.base import Outcome, Sample
from wattbench.kinds.failures import UnusableOutput, bad_ending, ended_well, excerpt
from wattbench.kinds.native_report import PROTOCOL, Operation, Report, parse_report
from wattbench.runner.jobs import Job
from wattbench.runner.records import JobResult
from wattbench.spec.benchmark import Benchmark

_QUICK_TIME_S = 0.002
_DEFAULT = "default"


class Native:
    def timing_job(self, job: Job, benchmark: Benchmark, auto_time_s: float, quick: bool) -> Job:
        seconds = min(auto_time_s, _QUICK_TIME_S) if quick else auto_time_s
        counts = "\t".join(
            f"{'*' if name == _DEFAULT else name}={0 if count == 'auto' else count}"
            for name, count in benchmark.iterations.items()
        )
        switches = {"BRIEF": quick, "SINGLE": benchmark.single, "MEMORY": benchmark.memory}
        chosen = {name: "1" for name, on in switches.items() if on}
        return _with_settings(job, AUTO_NS=str(round(seconds * 1e9)), ITERATIONS=counts, **chosen)

    def window_job(self, job: Job, benchmark: Benchmark, operation: str, seconds: float) -> Job:
        job = replace(job, timeout_s=job.timeout_s + seconds)
        return _with_settings(job, WINDOW_NS=f"{operation}={round(seconds * 1e9)}")

    def read(self, result: JobResult, benchmark: Benchmark) -> Outcome:
        report = _sound_report(result)
        if isinstance(report, Outcome):
            return report
        operations = report.operations.values()
        for operation in operations:
            if operation.begun and not operation.region:
                return Outcome("failed", f"the report has no time for {excerpt(operation.name)}")
        return Outcome(
            "ok",
            samples=tuple(sample for each in operations for sample in _samples(each)),
            regions=tuple(each.region for each in operations if each.region and not each.skipped),
            facts=report.facts,
            warnings=tuple(doubt for each in operations for doubt in _doubts(each, benchmark)),
        )

    def read_window(self, result: JobResult, benchmark: Benchmark) -> Outcome:
        report = _sound_report(result)
        if isinstance(report, Outcome):
            return report
        regions = tuple(
            each.region for each in report.operations.values() if each.region and not each.skipped
        )
        if len(regions) != 1:
            return Outcome(
                "failed",
                f"the program timed {len(regions)} operations in a window meant for one; "
                "it must name its operations alike in every run",
            )
        return Outcome("ok", regions=regions)


def _with_settings(job: Job, **settings: str) -> Job:
    ours = {f"WATTBENCH_{name}": value for name, value in settings.items()}
    return replace(job, env={**job.env, "WATTBENCH_PROTOCOL": PROTOCOL, **ours})


def _sound_report(result: JobResult) -> Report | Outcome:
    """The report, or the outcome of a run none of whose figures may be used.

    After a crash or one wrong result that is the whole run: operations feed one another, and
    the check that would have exposed an earlier one may never have been reached.
    """
    try:
        report = parse_report(result.report)
    except UnusableOutput as error:
        return Outcome("failed", str(error)) if ended_well(result) else bad_ending(result)
    if report.failures:
        return Outcome("failed", "; ".join(list(dict.fromkeys(report.failures))[:3]))
    if not ended_well(result):
        return bad_ending(result, f"in {excerpt(report.running)}" if report.running else "")
    if not result.report:
        return Outcome(
            "failed",
            "the program wrote no report: a `native` benchmark includes wattbench.h, and a "
            "wrapper round it must pass on descriptor 3 and the environment",
        )
    if not report.finished:
        return Outcome("failed", "the report stops short: end main with `return wb_finish();`")
    if report.skipped:
        return Outcome("skipped", report.skipped)
    if not report.operations:
        return Outcome("failed", "the program timed no operation: put one inside WB_TIME")
    return report


def _samples(operation: Operation) -> Iterator[Sample]:
    name, region = operation.name, operation.region
    if operation.skipped:
        yield Sample(name, "time", "s", None, "", note=operation.skipped)
        return
    if operation.singles_ns:
        for iteration, lap in enumerate(operation.singles_ns, start=1):
            yield Sample(name, "time", "s", lap / 1e9, "monotonic", iteration)
    elif region:
        seconds = (region.end_ns - region.start_ns) / region.count / 1e9
        yield Sample(name, "time", "s", seconds, "monotonic")
    yield from operation.figures.values()


def _doubts(operation: Operation, benchmark: Benchmark) -> Iterator[str]:
    """Numbers are rounded hard, so that every run of a cell gives the same warning."""
    name, region = excerpt(operation.name), operation.region
    if region is None or operation.skipped:
        return
    took_ns = region.end_ns - region.start_ns
    if took_ns < region.count:
        yield (
            f"{name} takes under 1 ns, so the compiler may have removed it; "
            "pass its inputs and its result to wb_keep"
        )
    readings = region.count if operation.singles_ns else 1
    clock_share = readings * operation.clock_cost_ns / took_ns
    exceeded = [percent for percent in (1, 10) if clock_share > percent / 100]
    if exceeded:
        cure = "turn `single` off" if operation.singles_ns else "raise `iterations`"
        yield f"reading the clock is over {exceeded[-1]} % of the time of {name}; {cure}"
    asked = benchmark.iterations.get(operation.name, benchmark.iterations.get(_DEFAULT))
    if operation.singles_ns and isinstance(asked, int) and asked > region.count == 100_000:
        yield (
            f"{name} ran {region.count:,} times, the limit for `single`, and not {asked:,}; "
            "raise `runs` for more samples"
        )
