"""The ibs study's RSA and ECDSA times against those of `openssl speed`. Target: ±10 %."""

import os
import subprocess
import tempfile
from pathlib import Path

TARGETS = Path(__file__).parents[1] / "targets"
ROUNDS = 10
OPERATIONS = ("sign", "verify")
CELLS = {
    "rsa1024": ("scheme=rsa", "bits=1024"),
    "rsa2048": ("scheme=rsa", "bits=2048"),
    "rsa3072": ("scheme=rsa", "bits=3072"),
    "ecdsap256": ("scheme=ecdsa", "curve=p256"),
    "ecdsap384": ("scheme=ecdsa", "curve=p384"),
}


def build(folder: str) -> None:
    settings = ["BACKEND=openssl", "SCHEMES=rsa ecdsa", f"OUT={folder}"]
    env = {**os.environ, "CPATH": str(TARGETS / "sdk")}
    subprocess.run(["make", "-s", "-C", str(TARGETS / "crypto"), *settings], env=env, check=True)


def ours(folder: str, cell: tuple[str, str]) -> list[float]:
    """Seconds to sign and to verify, each over one second as in `theirs`."""
    command = [
        "sh",
        "-c",
        'exec "$0" "$@" 3>&1',
        f"{folder}/bench",
        *cell,
        "operations=sign,verify",
    ]
    env = {"WATTBENCH_PROTOCOL": "1", "WATTBENCH_AUTO_NS": str(10**9), "WATTBENCH_CACHE": folder}
    output = subprocess.check_output(command, env={**os.environ, **env}, text=True)
    regions = [line.split("\t")[2:5] for line in output.splitlines() if line.startswith("region")]
    return [(int(end) - int(start)) / int(calls) / 1e9 for calls, start, end in regions]


def theirs(algorithm: str) -> list[float]:
    command = ["openssl", "speed", "-elapsed", "-mr", "-seconds", "1", algorithm]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    summary = next(line for line in output.splitlines() if line.startswith(("+F2:", "+F4:")))
    return [1 / float(rate) for rate in summary.split(":")[3:5]]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        build(folder)
        for algorithm, cell in CELLS.items():
            rounds = [(ours(folder, cell), theirs(algorithm)) for _ in range(ROUNDS)]
            for index, operation in enumerate(OPERATIONS):
                own, peer = (min(pair[side][index] for pair in rounds) for side in (0, 1))
                print(f"{algorithm} {operation}: {own / peer:.3f} × {peer * 1e6:,.1f} µs")


if __name__ == "__main__":
    main()
