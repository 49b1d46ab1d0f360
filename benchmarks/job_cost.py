"""What a job costs in a whole campaign, beside `hyperfine -N`, and as the campaign grows.

Targets: a gap between starts of at most 1.1 × hyperfine's, here and over SSH; and at 100,000 jobs
at most 1.2 × the cost at 10,000, with flat memory.
"""

import shutil
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.campaigns import Ran, run, seconds
from tests.support.sshd import SshLab

PROGRAM = shutil.which("true") or "/bin/true"
STARTS = 10_000
ROUNDS = 5


def campaign(scratch: Path, host: dict[str, Any], jobs: int) -> Ran:
    spec = {
        "benchmarks": [{"name": "trivial", "command": PROGRAM}],
        "measure": {"runs": jobs, "retries": 0},
    }
    return run(scratch, spec, {"host": {**host, "workdir": str(scratch / "work")}})


def mean_gap(ran: Ran) -> float:
    """The breaks in which results are collected and stored count."""
    starts = ran.job_starts_ns()
    return (starts[-1] - starts[0]) / (len(starts) - 1) / 1e9


def hyperfine_gap() -> float:
    def took(runs: int) -> float:
        return seconds("hyperfine", "-N", "--style=none", f"--runs={runs}", PROGRAM)

    return (took(STARTS + 2) - took(2)) / STARTS


def main() -> None:
    with tempfile.TemporaryDirectory() as name, SshLab(Path(name, "ssh")) as lab:
        scratch, local = Path(name), {"local": True}
        remote = {"ssh": lab.server("board").alias, "ssh_config": str(lab.config)}
        hosts: dict[str, dict[str, Any]] = {"local": local, "SSH": remote}
        rounds = [
            [hyperfine_gap(), *(mean_gap(campaign(scratch, at, STARTS)) for at in hosts.values())]
            for _ in range(ROUNDS)
        ]
        for column, label in enumerate(["hyperfine -N", *hosts]):
            gap = median(each[column] for each in rounds)
            ratio = median(each[column] / each[0] for each in rounds)
            print(f"gap between starts, {label:12} {gap * 1e6:5.0f} µs  {ratio:.2f} ×")
        for jobs in (STARTS, 10 * STARTS, STARTS):
            ran = campaign(scratch, local, jobs)
            print(
                f"{jobs:7,} jobs: {mean_gap(ran) * 1e6:.0f} µs a job, "
                f"{ran.measured_s / jobs * 1e6:.0f} µs with the launch; "
                f"{ran.measuring_peak_mb:.0f} MB while measuring, {ran.peak_mb:.0f} MB to report"
            )


if __name__ == "__main__":
    main()
