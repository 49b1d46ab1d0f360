"""Run the real command in a scratch folder, and read what it measured."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

WATTBENCH = str(Path(sys.executable).with_name("wattbench"))
ONE_TABLE = {"tables": [{"name": "times", "where": {"metric": "time"}}]}


@dataclass(frozen=True)
class Ran:
    folder: Path
    launched_ns: int
    measured_s: float
    """From the launch until the last host had finished."""
    total_s: float
    measuring_peak_mb: float
    """The controller's peak memory until the last host had finished."""
    peak_mb: float
    """The same, with the report."""

    def job_starts_ns(self) -> list[int]:
        with closing(sqlite3.connect(self.folder / "campaign.db")) as database:
            return [start for (start,) in database.execute("SELECT start_ns FROM jobs ORDER BY id")]


def run(scratch: Path, spec: dict[str, Any] | str, hosts: dict[str, Any], *options: str) -> Ran:
    """`spec` is an experiment, or a shipped study's name."""
    folder = Path(mkdtemp(dir=scratch))
    (folder / "lab.yaml").write_text(json.dumps({"hosts": hosts}))
    if isinstance(spec, dict):
        (folder / "x.yaml").write_text(json.dumps({"name": "x", "report": ONE_TABLE, **spec}))
    name = spec if isinstance(spec, str) else "x.yaml"
    command = [WATTBENCH, "run", name, "--lab", "lab.yaml", "--out", ".", *options]
    launched = finished = time.monotonic_ns()
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as controller:
        assert controller.stderr
        said, measuring_peak = [], 0.0
        for line in controller.stderr:
            said.append(line)
            if line.endswith(": finished\n"):
                finished, measuring_peak = time.monotonic_ns(), _peak_mb(controller.pid)
        _, status, usage = os.wait4(controller.pid, 0)
    if status:
        raise SystemExit("".join(said))
    measured, total = ((end - launched) / 1e9 for end in (finished, time.monotonic_ns()))
    return Ran(folder, launched, measured, total, measuring_peak, usage.ru_maxrss / 1024)


def seconds(*command: str | Path) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def _peak_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
