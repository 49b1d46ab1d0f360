"""Launch to first job (target 1 s), and `--help`, `check` and `status` (target 0.5 s)."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.campaigns import ONE_TABLE, WATTBENCH, run, seconds
from wattbench.paths import EXPERIMENTS

ROUNDS = 7
EXAMPLE = EXPERIMENTS.parent / "examples/hashes"


def main() -> None:
    target = {"source": str(EXAMPLE / "bench"), "build": "cc -O2 -o digest digest.c -lcrypto"}
    spec = {
        "targets": {"digest": target},
        "benchmarks": [{"name": "x", "target": "digest", "command": ["./digest", "sha256", "64"]}],
        "report": ONE_TABLE,
    }
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as name:
        hosts = {"local": {"local": True, "workdir": f"{name}/work"}}
        folder = run(Path(name), spec, hosts).folder
        commands = {
            "python -c pass": [sys.executable, "-c", "pass"],
            "--help": [WATTBENCH, "--help"],
            "check hashes": [WATTBENCH, "check", str(EXAMPLE)],
            "check ibs": [WATTBENCH, "check", "ibs", "--lab", str(folder / "lab.yaml")],
            "status": [WATTBENCH, "status", str(folder)],
        }
        for _ in range(ROUNDS):
            for label, command in commands.items():
                times.setdefault(label, []).append(seconds(*command))
            ran = run(Path(name), spec, hosts)
            first_job = (ran.job_starts_ns()[0] - ran.launched_ns) / 1e9
            times.setdefault("launch to first job", []).append(first_job)
    for label, each in times.items():
        print(f"{label:20} {median(each):.2f} s")


if __name__ == "__main__":
    main()
