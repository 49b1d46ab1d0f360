from dataclasses import replace

import pytest

import wattbench
from tests.support import programs
from tests.support.cli import isolated
from wattbench.campaign.measure.other_load import WaitRemover
from wattbench.kinds.command import CommandKind
from wattbench.runner import spool

PLAIN = CommandKind(name="c")
MS = 10**6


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
    result, outcome = last_of([run(50), run(60, 30, seen_late_ms)])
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
        pytest.param([run(50), run(30, 20)], id="it works until a deadline"),
        pytest.param([run(50), run(60, 30, also=["throttled"])], id="it was also throttled"),
        pytest.param([run(50, also=["throttled"]), run(60, 30)], id="no run was clean"),
    ],
)
def test_a_run_stays_as_it_was_if_the_wait_may_not_be_all(runs):
    assert last_of(runs) == (runs[-1], PLAIN.read(runs[-1]))


def test_a_run_with_a_metric_of_its_own_stays_disturbed():
    kind = CommandKind(name="c", metrics={"rate": {"pattern": r"(\d+)"}})
    runs = [replace(each, stdout=b"7") for each in (run(50), run(60, 30))]
    assert kind.read(runs[-1]).status == "ok"
    assert last_of(runs, kind) == (runs[-1], kind.read(runs[-1]))


@pytest.mark.parametrize(
    ("measure", "flags", "last_s"),
    [({"pair": "v"}, "wait-removed", 0.06), ({"retries": 0}, "disturbed", 0.09)],
)
def test_only_a_paired_campaign_takes_the_wait_out(
    tmp_path, workdir, monkeypatch, measure, flags, last_s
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
    cells = {"name": "c", "command": ["true", "{v}"], "matrix": {"v": ["a", "b"]}}
    spec = {"name": "x", "benchmarks": [cells], "measure": {"runs": 3, **measure}}
    lab = {"hosts": {"local": isolated(tmp_path, local=True, workdir=workdir, noise={})}}
    results = wattbench.run(spec, lab, tmp_path / "out", report=False)
    times = results.samples.query("metric == 'time'")
    assert times["value"].tolist() == pytest.approx([0.05, 0.05, last_s] * 2)
    assert times["flags"].tolist() == ["", "", flags] * 2
