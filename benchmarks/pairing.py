"""How well paired runs tell programs apart, on a quiet machine and beside a busy neighbour.

A trial is one campaign with three cells: 100 units of some work, the same again, and 101 units.
So it gives a known ratio of 1.01, and one of 1 in which any difference is a false alarm. Each
cell gets a third of the time, so a pair's seconds are two thirds of the campaign's.

    python -m benchmarks.pairing [ratios | unlike | own | command | tango]... [--trials 20]
"""

import argparse
import math
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import pandas as pd

import wattbench
from benchmarks.campaigns import seconds
from wattbench.results import Results
from wattbench_analysis.campaign import PAIRED_SET
from wattbench_analysis.ratio import Quantity, ratio

SOURCE = Path(__file__).with_name("pairing_sources")
BUILD = "cc -O2 -o bench bench.c work.c -lcrypto -lgmp"
WORKLOADS = ("hash", "power", "sort", "memory", "rare")
FIRST_RUNS = 16
AUTO_TIME = {"memory": "28ms"}
"""The others get 40 ms. This one needs the difference to set up its memory."""


@dataclass(frozen=True)
class Lab:
    scratch: Path

    def run(self, benchmarks: list[dict[str, Any]], **measure: Any) -> Results:
        spec = {
            "name": "pairing",
            "targets": {"work": {"source": str(SOURCE), "build": BUILD}},
            "benchmarks": [{"target": "work", "kind": "native", **each} for each in benchmarks],
            # A repeat would take more than the stated time.
            "measure": {"retries": 0, "seed": len(list(self.scratch.iterdir())), **measure},
        }
        lab = {"hosts": {"local": {"local": True, "workdir": str(self.scratch / "work")}}}
        return wattbench.run(spec, lab, tempfile.mkdtemp(dir=self.scratch), report=False)


@contextmanager
def neighbours(scratch: Path) -> Iterator[None]:
    """One on each core, so that the measured core has one too."""
    program = scratch / "neighbour"
    subprocess.run(["cc", "-O2", "-o", program, SOURCE / "neighbour.c"], check=True)
    started = [subprocess.Popen([program]) for _ in os.sched_getaffinity(0)]
    try:
        for process, core in zip(started, os.sched_getaffinity(0), strict=True):
            os.sched_setaffinity(process.pid, {core})
        yield
    finally:
        for process in started:
            process.kill()
            process.wait()


def time_of(results: Results, query: str, runs: int = 10**6) -> Quantity:
    own = results.samples.query(f"metric == 'time' and run <= {runs} and {query}")
    return Quantity.of(own["value"], own[PAIRED_SET])


def measuring_s(results: Results, runs: int = 10**6) -> float:
    with closing(sqlite3.connect(results.folder / "campaign.db")) as database:
        query = (
            "SELECT total(length) / 1e9 FROM (SELECT max(end_ns) - min(start_ns) AS length "
            "FROM jobs WHERE pass = 'timing' AND run <= ? GROUP BY paired_set)"
        )
        return float(database.execute(query, [runs]).fetchone()[0])


def settled(results: Results) -> dict[str, Any]:
    """What `compare` gives for each other cell against the one of 100 units."""
    rows = wattbench.compare(results.folder, baseline={"units": "100"}, metrics="time").rows
    return {row["units"]: row for row in rows.to_dict("records")}


class Trial(NamedTuple):
    half_width: float
    first_s: float
    missed: bool
    alarmed: bool
    settled_s: float
    found: bool
    missed_settled: bool
    alarmed_settled: bool


def trial(lab: Lab, work: str) -> Trial:
    sizes = ["100", "0100", "101"]
    cells = {"name": work, "command": ["./bench", work, "{units}"], "matrix": {"units": sizes}}
    auto_time = AUTO_TIME.get(work, "40ms")
    results = lab.run([cells], pair="units", runs=FIRST_RUNS, auto_time=auto_time, settle="4.2s")
    base, same, more = (time_of(results, f"units == '{each}'", FIRST_RUNS) for each in sizes)
    (low, high), (least, most) = (ratio(each, base).interval() for each in (more, same))
    rows, settled_s = settled(results), measuring_s(results) * 2 / 3
    return Trial(
        (high - low) / 2,
        measuring_s(results, FIRST_RUNS) * 2 / 3,
        not low <= 1.01 <= high,
        not least <= 1 <= most,
        settled_s,
        rows["101"]["ratio_low"] > 1 and settled_s <= 5,
        not rows["101"]["ratio_low"] <= 1.01 <= rows["101"]["ratio_high"],
        not rows["0100"]["ratio_low"] <= 1 <= rows["0100"]["ratio_high"],
    )


def ratios(lab: Lab, trials: int) -> None:
    """The widths and the seconds are medians, and the rest are counts."""
    found = pd.DataFrame(
        {"work": work, **trial(lab, work)._asdict()} for _ in range(trials) for work in WORKLOADS
    )
    found["within_1_percent"] = found["half_width"] <= 0.01
    ways = {name: "sum" if kind == "bool" else "median" for name, kind in found.dtypes[1:].items()}
    print(found.groupby("work", sort=False).agg(ways).to_string(float_format="{:.3g}".format))


def unlike(lab: Lab, trials: int) -> None:
    """A/B × B/C against A/C, each from a paired group of its own."""
    pairs = {"ab": ("hash", "power"), "bc": ("power", "sort"), "ac": ("hash", "sort")}
    cells = [
        {"name": name, "command": ["./bench", "{work}", "100"], "matrix": {"work": list(works)}}
        for name, works in pairs.items()
    ]
    errors, misses = [], 0
    for _ in range(trials):
        results = lab.run(cells, pair="work", runs=FIRST_RUNS, auto_time="15ms")
        found = {}
        for name, works in pairs.items():
            own = ratio(
                *(time_of(results, f"benchmark == '{name}' and work == '{w}'") for w in works)
            )
            found[name] = Quantity(own.mean, {name: own.components["sets"]._replace(sets=None)})
        agreement = ratio(ratio(found["ac"], found["ab"]), found["bc"])
        low, high = agreement.interval()
        errors.append(abs(agreement.mean - 1))
        misses += not low <= 1 <= high
    print(f"A/B × B/C is off A/C by {median(errors):.2%}; {misses} of {trials} intervals miss")


def own(lab: Lab, trials: int) -> None:
    """A campaign gives two trials, since it has two paired cells and two that run alone.

    The two that run alone also show how far the best of 25 moves by noise.
    """
    found = []
    for _, work in product(range(0, trials, 2), [*WORKLOADS, "megabyte"]):
        words = ["./bench", work, "{units}"]
        sizes = {"paired": ["100", "0100"], "alone": ["100"], "again": ["100"]}
        cells = [{"name": n, "command": words, "matrix": {"units": sizes[n]}} for n in sizes]
        # A shorter run alone would end before the data of its set-up has left the caches.
        rows = lab.run(cells, pair="units", runs=25, auto_time="100ms").rows
        first, second, alone, again = rows.query("metric == 'time'")["value"]
        found += [(work, first / alone, again / alone), (work, second / again, alone / again)]
    table = pd.DataFrame(found, columns=["work", "paired", "alone"]).set_index("work")
    for name, both in table.groupby("work", sort=False):
        close = (both - 1).abs().le(0.02).sum()
        print(
            f"{name!s:8} paired against alone: median {both['paired'].median():.3f}; within 2 % in "
            f"{close['paired']} of {len(both)}, and alone against alone in {close['alone']}"
        )


def command(lab: Lab, trials: int) -> None:
    program, sdk = lab.scratch / "bench", Path(__file__).parents[1] / "targets/sdk"
    sources = [SOURCE / "bench.c", SOURCE / "work.c"]
    subprocess.run(
        ["cc", "-O2", f"-I{sdk}", "-o", program, *sources, "-lcrypto", "-lgmp"], check=True
    )
    repeats = round(0.05 / min(seconds(program, "power", "100", "500") for _ in range(5)) * 500)
    words = ["./bench", "power", "{units}", str(repeats)]
    cells = {"name": "c", "kind": "command", "command": words, "matrix": {"units": ["100", "105"]}}
    took, sizes, found, misses = [], [], 0, 0
    for _ in range(trials):
        # These are the repeats that a spec gets by default.
        results = lab.run([cells], pair="units", runs=10, settle="25s", retries=2)
        row = settled(results)["105"]
        took.append(measuring_s(results))
        sizes.append(row["ratio"] - 1)
        found += row["ratio_low"] > 1 and took[-1] <= 30
        misses += not row["ratio_low"] <= 1.05 <= row["ratio_high"]
    print(
        f"5 % more in a command: found in {found} of {trials}, as {median(sizes):.1%} after "
        f"{median(took):.1f} s, and {max(took):.1f} s at most; {misses} intervals miss"
    )


def tango(lab: Lab, trials: int) -> None:
    """The crate tango-bench on the same work, with the 5 s that a trial may take.

    It runs its two programs at once, so on one core it must measure their CPU time. It always
    uses all of its time, so it gets a quarter of the trials.
    """
    trials = math.ceil(trials / 4)
    programs = {units: lab.scratch / f"tango-{units}" for units in ("100", "0100", "101")}
    for units, program in programs.items():
        if not program.exists():
            _build_tango(lab.scratch, units, program)
    one_core = ["env", "CPU_TIME=1", "taskset", "-c", str(max(os.sched_getaffinity(0)))]
    ways = {"as it comes": [], "on one core": one_core}
    for work, way in product(WORKLOADS, ways):
        marked = dict.fromkeys(["101", "0100"], 0)
        for _, units in product(range(trials), marked):
            words = [*ways[way], str(programs[units]), "compare", str(programs["100"])]
            # By default it ignores changes below 1 %.
            words += ["--filter", work, "--time", "5", "--noise-threshold", "0.5"]
            line = subprocess.run(words, capture_output=True, text=True).stdout
            change = re.search(r"([-+])[\d.]+%(\*?)", line)
            assert change, line
            marked[units] += bool(change[2]) and (units == "0100" or change[1] == "+")
        found, alarms = marked.values()
        print(f"{work:8} {way}: found 1 % in {found} of {trials}; {alarms} false alarms")


def _build_tango(scratch: Path, units: str, program: Path) -> None:
    crate = shutil.copytree(SOURCE, scratch / "crate", dirs_exist_ok=True)
    subprocess.run(["cc", "-O2", "-fPIC", "-c", "work.c"], cwd=crate, check=True)
    linked = [f"-Clink-arg={each}" for each in (crate / "work.o", "-lcrypto", "-lgmp", "-lc")]
    command = ["cargo", "rustc", "--quiet", "--release", "--", *linked]
    subprocess.run(command, cwd=crate, env=os.environ | {"UNITS": units}, check=True)
    shutil.copy(crate / "target/release/peer", program)


def main() -> None:
    parts = {part.__name__: part for part in (ratios, unlike, own, command, tango)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--trials", type=int, default=20, help="of each workload, quiet and busy")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        lab = Lab(Path(name))
        for part in arguments.parts or parts:
            print(f"-- {part}, quiet", flush=True)
            parts[part](lab, arguments.trials)
            print(f"-- {part}, beside a neighbour", flush=True)
            with neighbours(lab.scratch):
                parts[part](lab, arguments.trials)


if __name__ == "__main__":
    main()
