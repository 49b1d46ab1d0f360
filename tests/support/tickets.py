"""A campaign in which each run draws a numbered ticket, so that every sample can be traced."""

import os
from pathlib import Path

from tests.support.cli import ONE_TABLE, exported, having, start, wait_until, wattbench, write

DRAW = """
    echo "$PPID $$" >>"$1/tickets"
    echo "ticket $(wc -l <"$1/tickets")"
    while [ -e "$1/hold" ]; do sleep 0.05; done
    sleep "$2"
"""


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Tickets:
    def __init__(self, folder, runs, seconds):
        self.folder, self.runs, self.out = folder, runs, folder / "out"
        self.source = write(folder / "source/draw.sh", DRAW)
        spec = f"""
            name: tickets
            targets: {{draw: {{source: source}}}}
            benchmarks:
              - name: draw
                target: draw
                command: [sh, draw.sh, {folder}, {seconds}]
                matrix: {{cell: [a, b]}}
                figures: {{ticket: {{pattern: 'ticket (\\d+)'}}}}
            measure: {{runs: {runs}}}
            {ONE_TABLE}
        """
        self.spec = write(folder / "x.yaml", spec)
        self.hold = folder / "hold"
        (folder / "tickets").touch()

    @property
    def run_arguments(self):
        return ["run", self.spec, "--lab", self.folder / "lab.yaml", "--out", self.out]

    def start(self):
        arguments = ["resume", self.out] if (self.out / "campaign.db").exists() else None
        return start(*(arguments or self.run_arguments), cwd=self.folder)

    def resume(self, *options, status=0):
        return wattbench("resume", self.out, *options, status=status)

    def drawn(self):
        """The runner's and the job's process id, for each run that has begun."""
        lines = (self.folder / "tickets").read_text().splitlines()
        return [tuple(map(int, line.split())) for line in lines]

    def wait_for(self, count):
        wait_until(lambda: len(self.drawn()) >= count)

    def spool(self):
        """Of the runner that is working now."""
        arguments = Path(f"/proc/{self.drawn()[-1][0]}/cmdline").read_text().split("\0")
        return Path(arguments[arguments.index("attach") + 1], "runner.spool")

    def signal_runner(self, number):
        runner = self.drawn()[-1][0]
        try:
            if os.fsencode(self.folder) not in Path(f"/proc/{runner}/cmdline").read_bytes():
                return False
            os.kill(runner, number)
        except (FileNotFoundError, ProcessLookupError):
            return False
        wait_until(lambda: not alive(runner))
        return True

    def assert_every_sample_once(self, cut_short=0):
        """Only the runs that were cut short may have been made twice."""
        samples = exported(self.out, "--samples", metric="ticket")
        for cell in "ab":
            runs = [row["run"] for row in having(samples, cell=cell, status="ok", flags="")]
            assert runs == list(range(1, self.runs + 1))
        assert len({row["value"] for row in samples}) == len(samples) == 2 * self.runs
        assert len(self.drawn()) <= 2 * self.runs + cut_short
