"""64 loopback hosts against one, each with 20 s of sleeping jobs. Target: 1.5 ×, under 500 MB."""

import tempfile
from pathlib import Path
from typing import Any

from benchmarks.campaigns import run
from tests.support.sshd import SshLab

HOSTS = 64


def sleeping(seconds: float, runs: int) -> dict[str, Any]:
    benchmark = {"name": "sleep", "command": ["sleep", str(seconds)]}
    return {"benchmarks": [benchmark], "measure": {"runs": runs}}


def main() -> None:
    with tempfile.TemporaryDirectory() as name, SshLab(Path(name, "ssh")) as lab:
        scratch = Path(name)
        aliases = [lab.server(f"board{number}").alias for number in range(HOSTS)]

        def hosts(servers: list[str]) -> dict[str, Any]:
            shared = {"ssh_config": str(lab.config), "workdir": f"{name}/work"}
            return {
                f"host{number}": {"ssh": alias, "machine": f"{scratch.name} {number}", **shared}
                for number, alias in enumerate(servers)
            }

        labs = {
            "one host": hosts(aliases[:1]),
            f"{HOSTS} hosts, an sshd each": hosts(aliases),
            f"{HOSTS} hosts, one sshd": hosts(aliases[:1] * HOSTS),
        }
        run(scratch, sleeping(0, 1), labs["one host"])
        alone = 0.0
        for label, settings in labs.items():
            ran = run(scratch, sleeping(2, 10), settings)
            alone = alone or ran.total_s
            print(
                f"{label:24} measured in {ran.measured_s:.1f} s, {ran.total_s:.1f} s with the "
                f"report: {ran.total_s / alone:.2f} ×, {ran.peak_mb:.0f} MB"
            )


if __name__ == "__main__":
    main()
