"""CPU time of a report of 15 tables and 10 figures, beside seaborn saving 10 plain figures."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET_SECONDS = 12


def write_study(out: Path) -> None:
    from tests.support.report import FILES, study, study_spec
    from wattbench_analysis.report import write_report

    spec = study_spec()
    tables = [t.model_copy(update={"name": f"again-{t.name}"}) for t in spec.tables[1:5]]
    figure = spec.figures[0].model_copy(update={"name": "again"})
    larger = {"tables": (*spec.tables, *tables), "figures": (*spec.figures, figure)}
    write_report([study()], spec.model_copy(update=larger), FILES, out)


def write_plain_figures(out: Path) -> None:
    import seaborn

    from tests.support.report import study

    times = study().samples.query("metric == 'time' and bits != '' and operation != ''")
    for index in range(10):
        grid = seaborn.relplot(
            times, x="bits", y="value", hue="scheme", col="operation", kind="line", errorbar="sd"
        )
        for suffix in ("png", "svg", "pdf"):
            grid.figure.savefig(out / f"{index}.{suffix}")


def cpu_seconds(function: str) -> float:
    """In a process of its own, so that imports count."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as out:
        code = f"from benchmarks.report_speed import *; {function}(Path(sys.argv[1]))"
        subprocess.run([sys.executable, "-c", code, out], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    pairs = [(cpu_seconds("write_study"), cpu_seconds("write_plain_figures")) for _ in range(2)]
    ours, peer = (min(times) for times in zip(*pairs, strict=True))
    print(f"report: {ours:.1f} s CPU (target {TARGET_SECONDS} s)")
    print(f"10 plain seaborn figures: {peer:.1f} s CPU; ratio {ours / peer:.2f}")


if __name__ == "__main__":
    main()
