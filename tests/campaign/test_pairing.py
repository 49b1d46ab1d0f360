import itertools
import json
import signal
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
import pytest

import wattbench
from tests.support.cli import having, isolated, start, wait_until, write, write_lab
from tests.support.cli import wattbench as command
from wattbench.store.load import load_campaign
from wattbench_analysis.campaign import PAIRED_SET
from wattbench_analysis.summary import summarise

TARGET = {
    "source": str(Path(__file__).with_name("programs")),
    "build": "cc -O2 -pthread -o turns turns.c",
}
ONE_TABLE = {"tables": [{"name": "times", "where": {"metric": "time"}}]}


@pytest.fixture(autouse=True)
def _needs_a_compiler(tool):
    tool("cc")


def native(matrix, *words, **keys):
    command = ["./turns", *(words or ["{us}"])]
    return {
        "name": "n",
        "target": "t",
        "kind": "native",
        "command": command,
        "matrix": matrix,
    } | keys


def spec_of(*benchmarks, report=ONE_TABLE, **measure):
    measure = {"runs": 3, "auto_time": "40ms", "retries": 0} | measure
    keys = {"targets": {"t": TARGET}, "benchmarks": benchmarks, "measure": measure}
    return {"name": "x", "report": report, **keys}


def run(tmp_path, lab, *benchmarks, **keys):
    return wattbench.run(spec_of(*benchmarks, **keys), lab, tmp_path / "out", report=False)


def sets(results, *columns):
    """What was measured together, as a sorted list for each paired set."""
    times = results.samples.query("metric == 'time' and status == 'ok'")
    members = times[list(columns)].agg(" ".join, axis=1)
    return sorted(members.groupby(times[PAIRED_SET]).agg(sorted))


def jobs(folder, columns="cell, detail, run", where="1"):
    with closing(sqlite3.connect(folder / "campaign.db")) as database:
        query = f"SELECT {columns} FROM jobs WHERE pass = 'timing' AND {where} ORDER BY id"
        return database.execute(query).fetchall()


def test_native_cells_take_turns_and_each_keeps_its_own_results(tmp_path, lab):
    log = tmp_path / "calls"
    benchmark = native({"us": [50, 100, 200]}, "{us}", "none", str(log), memory=True)
    results = run(tmp_path, lab, benchmark, pair="us")
    expected = [[f"{name} {us}" for us in (100, 200, 50)] for name in ("long", "short")]
    assert sets(results, "operation", "us") == sorted(expected * 3)
    switches = sum(1 for _ in itertools.groupby(log.read_text().split()))
    assert switches > 100, "without turns, the nine runs would follow each other"

    rows = results.rows.to_dict("records")
    for us in (50, 100, 200):
        (long,) = having(rows, us=str(us), operation="long", metric="time")
        assert (long["n"], long["value"]) == (3, pytest.approx(3e-6 * us, rel=0.25))
        assert len(having(rows, us=str(us), metric="stack", n=3)) == 2
    sizes = results.samples.query("metric == 'size' and us == '50'")
    assert sorted(sizes["value"]) == [7] * 3 + [9] * 3
    compared = wattbench.compare(results.folder, baseline={"us": 100}, metrics="time").rows
    assert compared["paired"].all()
    assert compared["ratio"].tolist() == pytest.approx([0.5, 0.5, 2, 2], rel=0.2)


def test_a_crash_or_a_hang_costs_the_partners_nothing(tmp_path, lab):
    benchmark = native({"habit": ["a", "crash", "hang", "b"]}, "50", "{habit}", timeout="2s")
    results = run(tmp_path, lab, benchmark, pair="habit")
    rows = results.rows.query("metric == 'time' and operation == 'short'")
    assert rows[["habit", "status", "n"]].to_numpy().tolist() == [
        ["a", "ok", 3], ["crash", "failed", 0], ["hang", "timeout", 0], ["b", "ok", 3]
    ]  # fmt: skip
    assert "signal 11" in rows["note"].iloc[1]


def test_programs_that_cannot_be_alive_together_run_back_to_back(tmp_path, lab):
    benchmark = native({"habit": ["a", "write", "thread", "b"]}, "50", "{habit}")
    results = run(tmp_path, lab, benchmark, pair="habit")
    assert sorted(jobs(results.folder, "cell, detail", "run = 1")) == [
        (0, "long"), (0, "short"), (1, ""), (2, ""), (3, "long"), (3, "short")
    ]  # fmt: skip
    assert [len(members) for members in sets(results, "habit")] == [8] * 3


def test_a_program_that_is_slow_on_emptied_caches_runs_back_to_back(tmp_path, lab):
    results = run(
        tmp_path, lab, native({"habit": ["a", "cold", "b"]}, "50", "{habit}"), pair="habit"
    )
    assert (1, "") in jobs(results.folder, "cell, detail")
    assert (
        "n habit=cold" in results.facts.set_index("key").at["cells that cannot take turns", "value"]
    )


def test_single_timings_give_the_same_rows_when_they_are_loaded_run_by_run(tmp_path, lab):
    results = run(tmp_path, lab, native({"us": [50]}, single=True, iterations=50))
    brief = load_campaign(results.folder, by_run=True)
    assert len(brief.samples) < len(results.samples) / 10
    pd.testing.assert_frame_equal(summarise(brief), results.rows)


def test_commands_run_in_balanced_order_and_only_with_their_own_group(tmp_path, lab):
    benchmark = {"name": "c", "command": ["true"], "matrix": {"v": list("abc"), "k": [1, 2]}}
    results = run(tmp_path, lab, benchmark, pair="v", runs=6)
    assert sets(results, "k", "v") == [[f"{k} {v}" for v in "abc"] for k in "12" for _ in range(6)]
    places = {}
    for cell, place in jobs(results.folder, "cell, id - paired_set"):
        places.setdefault(cell, []).append(place)
    assert {sum(own) for own in places.values()} == {6}


def test_operations_of_one_program_pair(tmp_path, lab):
    results = run(tmp_path, lab, native({"us": [50]}), pair="operation")
    assert sets(results, "operation") == [["long", "short"]] * 3


def test_claims_pair_across_benchmarks_and_settle_only_what_is_open(tmp_path, lab):
    def claim(of, to, **keys):
        return {"says": "s", "where": {"metric": "time"}, "of": of, "to": to} | keys

    claims = [
        claim({"operation": "short", "us": 50}, {"operation": "c", "us": ""}, kind="less"),
        # No number of runs can show that a ratio is exactly 1.
        claim(
            {"operation": "long", "us": 50},
            {"operation": "long", "us": 50.0001},
            kind="ratio",
            expect=1,
            tolerance=1e-9,
        ),
    ]
    slow = {"name": "c", "command": ["sleep", "0.05"]}
    keys = {"report": {"claims": claims}, "pair": "claims", "settle": "1.5s", "runs": 4}
    results = run(tmp_path, lab, native({"us": [50, 50.0001]}), slow, **keys)
    together = {tuple(members) for members in sets(results, "operation", "us")}
    assert together == {("c ", "short 50"), ("long 50", "long 50.0001"), ("short 50.0001",)}
    times = results.rows.query("metric == 'time'").set_index(["operation", "us"])["n"]
    assert times["c", ""] == times["short", "50"] == 4
    assert times["long", "50"] == times["long", "50.0001"] > 4


def test_an_interruption_leaves_every_run_exactly_once_and_in_turns(tmp_path):
    lab = write_lab(tmp_path, local=isolated(tmp_path, local=True))
    spec = spec_of(native({"us": [50, 100]}), pair="us", runs=12, auto_time="60ms")
    write(tmp_path / "x.yaml", json.dumps(spec))
    controller = start("run", "x.yaml", "--lab", lab, "--out", "out", "--no-report", cwd=tmp_path)

    def begun():
        with suppress(sqlite3.Error):
            return (tmp_path / "out/campaign.db").exists() and jobs(
                tmp_path / "out", where="status NOT NULL"
            )

    wait_until(begun)
    controller.send_signal(signal.SIGINT)
    controller.wait()
    # The jobs must now be made again, after the results that wait on the host have been stored.
    for job_list in tmp_path.glob("work-local/runs/*/runner.jobs"):
        job_list.unlink()
    command("resume", "out", "--no-report", cwd=tmp_path)
    done = jobs(tmp_path / "out", where="status = 'ok'")
    assert sorted(done) == sorted(itertools.product((0, 1), ("long", "short"), range(1, 13)))
    spans = jobs(tmp_path / "out", "start_ns, end_ns")
    overlaps = sum(later[0] < earlier[1] for earlier, later in itertools.pairwise(spans))
    assert overlaps >= 23, "only the set that was interrupted may have been split"


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        ({"pair": "uss"}, "did you mean 'us'"),
        ({"pair": "claims"}, "no claims to pair by"),
        ({"settle": "1s"}, "nothing to settle"),
    ],
)
def test_a_slip_is_refused(tmp_path, lab, measure, message):
    with pytest.raises(wattbench.WattbenchError, match=message):
        run(tmp_path, lab, native({"us": [50]}), **measure)
