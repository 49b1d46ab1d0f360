"""The shipped ibs report made again (target: 20 s), beside seaborn saving as many plain figures."""

import sys
import tempfile
from pathlib import Path

from benchmarks.campaigns import WATTBENCH, seconds

CAMPAIGN = Path(__file__).parents[1] / "reports" / "ibs"
ROUNDS = 2


def write_plain_figures(out: Path, count: int) -> None:
    import seaborn

    import wattbench

    chosen = "metric == 'time' and bits != '' and benchmark == 'signatures'"
    times = wattbench.load(CAMPAIGN).samples.query(chosen)
    for index in range(count):
        grid = seaborn.relplot(
            times, x="bits", y="value", hue="scheme", col="operation", kind="line", errorbar="sd"
        )
        for suffix in ("png", "svg", "pdf"):
            grid.figure.savefig(out / f"{index}.{suffix}")


def main() -> None:
    figures = len(list(CAMPAIGN.glob("report/figures/*.png")))
    with tempfile.TemporaryDirectory() as out:
        plain = f"from {__spec__.name} import *; write_plain_figures(Path({out!r}), {figures})"
        report = [WATTBENCH, "report", str(CAMPAIGN), "--out", f"{out}/report"]
        pairs = [(seconds(*report), seconds(sys.executable, "-c", plain)) for _ in range(ROUNDS)]
    ours, peer = (min(times) for times in zip(*pairs, strict=True))
    print(
        f"the ibs report: {ours:.1f} s, {ours / peer:.2f} × {figures} plain figures' {peer:.1f} s"
    )


if __name__ == "__main__":
    main()
