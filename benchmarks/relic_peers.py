"""The GMP back end against the librelic-sys crate in one campaign (target: at most 0.6), and
vBNN-IBS on the RELIC back end against RELIC's own cp_vbnn (target: at most 1.1).

`python -m benchmarks.relic_peers PREFIX CURVE` makes only the second comparison, on that RELIC.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CRYPTO = ROOT / "targets" / "crypto"
KEPT = ROOT / ".build"
ENVIRONMENT = {"WATTBENCH_RELIC_CRATE": str(KEPT / "relic-crate"), **os.environ}
CURVE = "bls12-381"
OPERATIONS = {"primitives": "pairing", "bls": "verify"}
EXPERIMENT = {
    "name": "relic-peers",
    "targets": {
        backend: {
            "source": str(CRYPTO),
            "build": f"make BACKEND={backend} SCHEMES='bls primitives'",
        }
        for backend in ("gmp", "relic")
    },
    "benchmarks": [
        {
            "name": "peers",
            "target": "{backend}",
            "kind": "native",
            "command": ["./bench", "scheme={scheme}", f"curve={CURVE}", "operations={chosen}"],
            "matrix": {"backend": ["gmp", "relic"]},
            "cases": [{"scheme": key, "chosen": value} for key, value in OPERATIONS.items()],
        }
    ],
    "report": {"tables": [{"name": "times", "where": {"metric": "time"}}]},
}
LAB = {"hosts": {"local": {"local": True, "workdir": str(KEPT / "relic-peers")}}}


def output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=cwd, env=ENVIRONMENT, text=True)


def gmp_against_the_crate(folder: Path) -> None:
    (folder / "experiment.yaml").write_text(json.dumps(EXPERIMENT))
    (folder / "lab.yaml").write_text(json.dumps(LAB))
    wattbench = (sys.executable, "-m", "wattbench")
    output(*wattbench, "run", "experiment.yaml", "--lab", "lab.yaml", "--out", "out", cwd=folder)
    rows = json.loads(output(*wattbench, "export", "out", "--format", "json", cwd=folder))
    times = {(r["backend"], r["operation"]): r["value"] for r in rows if r["metric"] == "time"}
    for scheme, operation in OPERATIONS.items():
        ours, peer = times["gmp", operation], times["relic", operation]
        print(f"gmp {scheme} {operation}: {ours / peer:.3f} × the crate's {peer * 1e6:,.0f} µs")


def vbnn_against_cp_vbnn(folder: Path, prefix: str = "", curve: str = CURVE) -> None:
    source = Path(__file__).resolve().with_suffix(".cpp")
    settings = ["BACKEND=relic", f"RELIC={prefix}", f"OUT={folder}", f"MAIN={source}"]
    output("make", "-s", "-C", CRYPTO, *settings, "program")
    for line in output(folder / source.stem, curve).splitlines():
        operation, ours, peer = line.split()
        ratio = float(ours) / float(peer)
        print(f"vbnn-ibs {operation}: {ratio:.3f} × cp_vbnn's {float(peer) / 1e3:,.0f} µs")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        vbnn_against_cp_vbnn(Path(folder), *sys.argv[1:])
        if not sys.argv[1:]:
            gmp_against_the_crate(Path(folder))


if __name__ == "__main__":
    main()
