from dataclasses import replace

import pytest

import wattbench
from tests.support import programs
from tests.support.cli import isolated
from wattbench.campaign.measure.other_load import WaitRemover
from wattbench.kinds.command import CommandKind
from wattbench.kinds.native import NativeKind
from wattbench.runner import spool
from wattbench.runner.records import Caution
from wattbench.store.load import load_campaign
from wattbench_analysis.steadiness import describe_steadiness
from wattbench_analysis.summary import summarise_with_runs

PLAIN = CommandKind(name="c")
MS = 10**6
SHARED = Caution("shared-core", "Two threads had one core.")


def run(cpu_ms, waited_ms=0, slept_ms=0, also=(), **fields):
    wall_ms = cpu_ms + waited_ms + slept_ms
    return programs.result(
        start_ns=0,
        end_ns=wall_ms * MS,
        cpu_s=cpu_ms / 1000,
        cycles=cpu_ms * 3 * MS,
        ticks=wall_ms * 2 * MS,
        disturbing_wait_ns=waited_ms * MS,
        disturbances=(*(["other load"] if waited_ms else []), *also),
        **fields,
    )


def last_of(runs, kind=PLAIN):
    remover = WaitRemover()
    return [remover.corrected(each, kind.read(each)) for each in runs][-1]


@pytest.mark.parametrize("seen_late_ms", [0, 4])
def test_the_wait_leaves_the_clocks_that_ran_on_and_the_run_is_flagged(seen_late_ms):
    result, outcome = last_of([run(50), run(70), run(60, 30, seen_late_ms)])
    values = {each.metric: each.value for each in outcome.samples}
    expected = {"time": 0.06, "ticks": 120 * MS, "cpu_time": 0.06, "cycles": 180 * MS, "rss": 0}
    assert values == pytest.approx(expected)
    assert result.disturbances == ()
    assert [each.flag for each in result.cautions] == ["wait-removed"]


@pytest.mark.parametrize(
    "runs",
    [
        pytest.param([run(50), run(60)], id="no wait"),
        pytest.param([run(60, 30)], id="no clean run yet"),
        pytest.param([run(50), *[run(60, 30)] * 4], id="a wait in nearly every run"),
        pytest.param([run(50), run(60, 30, slept_ms=20)], id="it also slept"),
        pytest.param([run(40, slept_ms=10), run(60, 30)], id="it sleeps in its clean runs"),
        pytest.param([run(50), run(50, slept_ms=5), run(60, 30)], id="it sleeps now and then"),
        pytest.param([run(50), run(60, 30, slept_ms=-20)], id="it had a second core"),
        pytest.param([run(50, slept_ms=-20), run(60, 30)], id="its clean runs have two cores"),
        pytest.param([run(50, slept_ms=2), run(60, 30)], id="its clean runs sleep a little"),
        pytest.param([*[run(50)] * 8, run(50, 0, 5), run(60, 30)], id="one in nine sleeps"),
        pytest.param([run(5), run(6, 3, slept_ms=2)], id="a short run also slept"),
        pytest.param([run(50), run(60, 30, cautions=[SHARED])], id="it competed with itself"),
        pytest.param([run(50), run(30, 20)], id="it works until a deadline"),
        pytest.param([run(50), run(60, 30, also=["throttled"])], id="it was also throttled"),
        pytest.param([run(50, also=["throttled"]), run(60, 30)], id="no run was clean"),
    ],
)
def test_a_run_stays_as_it_was_if_the_wait_may_not_be_all(runs):
    assert last_of(runs) == (runs[-1], PLAIN.read(runs[-1]))


@pytest.mark.parametrize(
    "kind", [CommandKind(name="c", metrics={"rate": {"pattern": r"(\d+)"}}), NativeKind(name="n")]
)
def test_a_run_that_measures_something_by_itself_stays_disturbed(kind):
    report = "wattbench\t1\nbegin\top\nregion\top\t1\t0\t{}\t0\nend\t\n"
    runs = [
        replace(each, stdout=b"7", report=report.format(each.end_ns - MS).encode())
        for each in (run(50), run(60, 30))
    ]
    assert kind.read(runs[-1]).status == "ok"
    assert last_of(runs, kind) == (runs[-1], kind.read(runs[-1]))


@pytest.mark.parametrize(
    ("pair", "keys", "flags", "last_s"),
    [
        pytest.param("v", {}, "wait-removed", 0.06, id="paired"),
        pytest.param([], {}, "disturbed", 0.09, id="not paired"),
        pytest.param("operation", {}, "disturbed", 0.09, id="with no partner"),
        pytest.param("v", {"before": ["true"]}, "disturbed", 0.09, id="with a helper"),
    ],
)
def test_a_campaign_takes_the_wait_out_only_for_paired_commands_that_work_alone(
    tmp_path, workdir, monkeypatch, pair, keys, flags, last_s
):
    real = spool.unpack

    # Other tests keep this machine busy, so the clocks of a host with passing load are made up.
    def unpack(body, layout):
        numbers, strings = real(body, layout)
        if layout is spool._RESULT:
            numbers, waited = list(numbers), 30 * MS * (numbers[0] > 4)
            numbers[6], numbers[10] = 60 * MS if waited else 50 * MS, waited
            numbers[4] = numbers[3] + numbers[6] + waited
        return numbers, strings

    monkeypatch.setattr(spool, "unpack", unpack)
    cells = {"name": "c", "command": ["true", "{v}"], "matrix": {"v": ["a", "b"]}, **keys}
    spec = {"name": "x", "benchmarks": [cells], "measure": {"runs": 3, "retries": 0, "pair": pair}}
    lab = {"hosts": {"local": isolated(tmp_path, local=True, workdir=workdir, noise={})}}
    results = wattbench.run(spec, lab, tmp_path / "out", report=False)
    times = results.samples.query("metric == 'time'")
    assert times["value"].tolist() == pytest.approx([0.05, 0.05, last_s] * 2)
    assert times["flags"].tolist() == ["", "", flags] * 2
    campaign = load_campaign(results.folder)
    steadiness = describe_steadiness(campaign, summarise_with_runs(campaign))["local"]
    assert "33 % of the runs were disturbed" in steadiness.text
