"""Whole campaigns on this machine, through the command line."""

import csv
import io
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.cli import (
    COMMAND,
    ONE_TABLE,
    exported,
    having,
    isolated,
    wattbench,
    write,
    write_lab,
)

TYPED = ["3.10", "010", "no", "1:30", "2026-01-02", "a b; $(touch x) {y}"]
SPEC = f"""
    name: typed
    benchmarks:
      - name: record
        command: [sh, -c, 'echo "$1" >>"$LOG"', sh, "{{n}}"]
        env: {{LOG: "{{log}}"}}
        matrix:
          n: [{", ".join(TYPED[:-1])}, '{TYPED[-1]}']
    vars: {{log: LOG_PATH}}
"""


def run(folder, spec, *options, status=0):
    write(folder / "experiment.yaml", spec.replace("LOG_PATH", str(folder / "log")))
    arguments = ["experiment.yaml", "--lab", "lab.yaml", *options]
    return wattbench("run", *arguments, cwd=folder, status=status)


@pytest.fixture(scope="module")
def typed(tmp_path_factory, workdir):
    folder = tmp_path_factory.mktemp("typed")
    write_lab(folder, local=isolated(folder, local=True, workdir=workdir))
    return folder, run(folder, SPEC + "    measure: {retries: 0}\n", "--out", "out")


@pytest.mark.xdist_group("typed")
class TestAFinishedCampaign:
    def test_each_round_takes_every_cell_as_typed_in_a_new_order(self, typed):
        lines = (typed[0] / "log").read_text().splitlines()
        rounds = [tuple(lines[start : start + 6]) for start in range(0, len(lines), 6)]
        assert [sorted(each) for each in rounds] == [sorted(TYPED)] * 5
        assert len(set(rounds)) > 1

    def test_the_exported_columns_are_the_promised_ones(self, typed):
        header = next(csv.reader(io.StringIO(wattbench("export", typed[0] / "out").stdout)))
        assert " ".join(header).lstrip("\ufeff") == (
            "campaign host benchmark operation param_n metric meter unit value "
            "n min median mean sd sd_within ci_low ci_high source status flags note"
        )

    def test_the_value_is_the_best_of_five_samples(self, typed):
        rows = exported(typed[0] / "out", metric="time")
        samples = exported(typed[0] / "out", "--samples", metric="time")
        assert [row["param_n"] for row in rows] == TYPED
        for row in rows:
            own = having(samples, param_n=row["param_n"])
            assert [sample["run"] for sample in own] == [1, 2, 3, 4, 5]
            assert (row["n"], row["value"]) == (5, min(sample["value"] for sample in own))

    def test_results_go_to_standard_output_and_progress_to_standard_error(self, typed):
        folder, done = typed
        assert "3.10" in done.stdout and "out/report/index.html" in done.stdout
        assert "local: finished" in done.stderr and "\x1b" not in done.stderr
        assert "2026-01-02" in (folder / "out/report/README.md").read_text()

    def test_it_is_never_overwritten(self, typed):
        before = (typed[0] / "out/campaign.db").read_bytes()
        assert "already holds a campaign" in run(typed[0], SPEC, "--out", "out", status=2).stderr
        assert (typed[0] / "out/campaign.db").read_bytes() == before

    def test_it_keeps_nothing_of_the_lab(self, typed):
        assert b"work-shared" not in (typed[0] / "out/campaign.db").read_bytes()

    def test_the_database_alone_is_enough(self, typed, tmp_path):
        shutil.copy(typed[0] / "out/campaign.db", tmp_path)
        assert "local: finished, 30 of 30 jobs" in wattbench("status", tmp_path).stdout
        assert "already finished" in wattbench("resume", tmp_path).stderr
        page = "report/index.html"
        assert (tmp_path / page).read_bytes() == (typed[0] / "out" / page).read_bytes()
        wattbench("compare", typed[0] / "out", tmp_path, "--fail-above", "5%")

    @pytest.mark.parametrize("command", ["status", "export"])
    def test_output_that_finds_no_room_is_one_plain_error(self, typed, command):
        with Path("/dev/full").open("w") as full:
            arguments = [*COMMAND, command, typed[0] / "out"]
            done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
        assert (done.returncode, done.stderr) == (1, "error: No space left on device\n")

    def test_a_later_format_is_refused(self, typed, tmp_path):
        with closing(sqlite3.connect(shutil.copy(typed[0] / "out/campaign.db", tmp_path))) as db:
            db.execute("PRAGMA user_version = 99")
        assert "format 99" in wattbench("export", tmp_path, status=2).stderr


def test_bad_cells_become_rows_and_the_rest_go_on(tmp_path, lab):
    write(tmp_path / "broken/main.c", "int main(void) { return undeclared; }")
    spec = """
        name: bad
        vars: {log: LOG_PATH, nothing: []}
        targets:
          broken: {source: broken, build: cc main.c}
          mute: {source: broken, serves: exit 7}
        benchmarks:
          - {name: good, command: "true"}
          - {name: crash, command: [sh, -c, "kill -SEGV $$"]}
          - {name: refuse, command: [sh, -c, "echo no such curve >&2; exit 3"]}
          - {name: hang, command: [sleep, 100], timeout: 2s,
             before: [sh, -c, "echo hang >>$0", "{log}"]}
          - {name: flood, command: "yes"}
          - {name: garbage, kind: native, command: [sh, -c, "head -c 999 /dev/urandom >&3"]}
          - {name: absent, command: no-such-program}
          - {name: unbuilt, target: broken, command: ./a.out}
          - {name: unserved, target: mute, command: "true"}
          - {name: wordless, command: ["{nothing}"]}
        measure: {runs: 3}
    """
    said = run(tmp_path, f"{spec}    {ONE_TABLE}", "--out", "out", status=1).stderr
    assert "undeclared" in said and "left out" not in said
    assert (tmp_path / "log").read_text() == "hang\n", "a time-out is waited for once"
    rows = {row["benchmark"]: row for row in exported(tmp_path / "out", metric="time")}
    assert rows.pop("good")["status"] == "ok"
    assert all(row["value"] is None and row["note"] for row in rows.values())
    assert rows.pop("hang")["status"] == "timeout"
    assert [row["status"] for row in rows.values()] == ["failed"] * 8
    assert "no such curve" in rows["refuse"]["note"] and "undeclared" in rows["unbuilt"]["note"]
    assert "exit status 7" in rows["unserved"]["note"]
