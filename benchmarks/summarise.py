"""Time and memory to summarise a million samples, against a tenth as many and a bare groupby."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from wattbench_analysis.campaign import Campaign
from wattbench_analysis.summary import key_columns, summarise

RUNS = 5
ROUNDS = 3


def make_campaign(count: int, iterations: int) -> Campaign:
    index = np.arange(count)
    samples = pd.DataFrame(
        {
            "campaign": "large",
            "host": "pi",
            "benchmark": "sign",
            "operation": "sign",
            "bytes": (index // (RUNS * iterations)).astype(str),
            "metric": "time",
            "meter": "",
            "unit": "s",
            "run": index // iterations % RUNS + 1,
            "iteration": index % iterations + (iterations > 1),
            "value": np.random.default_rng(1).lognormal(-9, 0.1, count),
            "source": "monotonic",
            "status": "ok",
            "flags": "",
            "note": "",
        }
    )
    nothing = pd.DataFrame()
    return Campaign("large", "large", "2026-01-01", "best", ("bytes",), samples, nothing, nothing)


def bare_groupby(campaign: Campaign) -> object:
    return campaign.samples.groupby(key_columns(campaign))["value"].agg(["min", "median", "std"])


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_bytes(work: Callable[[], object]) -> int:
    """Of Python's and NumPy's allocations; Arrow's own pool is not traced."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    for iterations in (1000, 1):
        tenth, whole = (make_campaign(count, iterations) for count in (100_000, 1_000_000))
        works: list[Callable[[], object]] = [
            partial(summarise, tenth),
            partial(summarise, whole),
            partial(bare_groupby, whole),
        ]
        small, large, peer = np.min([[seconds(w) for w in works] for _ in range(ROUNDS)], axis=0)
        print(
            f"a million samples, {iterations} a run: {large:.2f} s of CPU (target 10 s), "
            f"{large / peer:.1f} × a bare groupby; {large / small:.1f} × the time and "
            f"{peak_bytes(works[1]) / peak_bytes(works[0]):.1f} × the memory of a tenth"
        )


if __name__ == "__main__":
    main()
