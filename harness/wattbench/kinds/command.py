"""Any program, timed from start to exit."""

from dataclasses import replace

from wattbench.kinds.base import Outcome, Region, Sample
from wattbench.kinds.failures import UnusableOutput, bad_ending, ended_well
from wattbench.kinds.figures import take_figures
from wattbench.runner.jobs import Job
from wattbench.runner.records import JobResult
from wattbench.spec.benchmark import Benchmark


class Command:
    def timing_job(self, job: Job, benchmark: Benchmark, auto_time_s: float, quick: bool) -> Job:
        return replace(job, keep_output=bool(benchmark.figures))

    def window_job(self, job: Job, benchmark: Benchmark, operation: str, seconds: float) -> Job:
        return replace(job, window_s=seconds)

    def read(self, result: JobResult, benchmark: Benchmark) -> Outcome:
        if not ended_well(result):
            return bad_ending(result)
        try:
            printed = take_figures(benchmark.figures, result.stdout)
        except UnusableOutput as error:
            return Outcome("failed", str(error))
        name = benchmark.name
        samples = [
            Sample(name, "time", "s", (result.end_ns - result.start_ns) / 1e9, "monotonic"),
            Sample(name, "cpu_time", "s", result.cpu_s, "rusage"),
            Sample(
                name, "cycles", "", result.cycles, result.cycles_source, note=result.cycles_note
            ),
            Sample(name, "rss", "B", result.rss_bytes, "rusage"),
        ]
        if result.ticks is not None:
            samples.append(Sample(name, "ticks", "", result.ticks, result.ticks_source))
        for metric, figure in benchmark.figures.items():
            more = figure.better == "more"
            samples.append(
                Sample(name, metric, figure.unit, printed[metric], "output", more_is_better=more)
            )
        return Outcome("ok", samples=tuple(samples), regions=(_region(result, name),))

    def read_window(self, result: JobResult, benchmark: Benchmark) -> Outcome:
        if not ended_well(result):
            return bad_ending(result)
        return Outcome("ok", regions=(_region(result, benchmark.name),))


def _region(result: JobResult, operation: str) -> Region:
    return Region(operation, result.start_ns, result.end_ns, result.starts)
