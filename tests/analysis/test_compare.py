import dataclasses

import numpy as np
import pytest
from scipy import stats

from tests.support.samples import campaign_of, no_figure, runs
from wattbench_analysis.compare import Verdict, compare
from wattbench_analysis.compare_text import describe

STEADY = np.array([1.0, 1.01, 0.99, 1.02, 0.98])
CELLS = 50


def compared(old, new, fail_above=10, **fields):
    return compare(campaign_of(old, **fields), campaign_of(new, id="second", **fields), fail_above)


def test_the_ratio_and_its_interval_are_welchs_on_logarithms():
    new = np.array([1.5, 1.4, 1.7, 1.45])
    (row,) = compared(runs(STEADY), runs(new)).rows.to_dict("records")
    expected = stats.ttest_ind(np.log(new), np.log(STEADY), equal_var=False).confidence_interval()
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(np.exp(expected))
    assert row["ratio"] == pytest.approx(stats.gmean(new) / stats.gmean(STEADY))
    assert row["ratio"] == pytest.approx(row["new"] / row["old"])


@pytest.mark.parametrize(
    ("metric", "old", "new", "verdict"),
    [
        ("time", STEADY, STEADY, Verdict.NO_VERDICT),
        ("time", STEADY, STEADY * 1.3, Verdict.REGRESSION),
        ("time", STEADY, STEADY * 1.08, Verdict.WORSE),
        ("time", STEADY, STEADY * 0.5, Verdict.BETTER),
        ("time", STEADY, [1, 1, 1, 1, 9], Verdict.UNCLEAR),
        ("time", [1, 1.01], [2, 2.01], Verdict.UNCLEAR),
        ("hits", STEADY, STEADY * 1.3, Verdict.BETTER),
        ("hits", STEADY, STEADY * 0.7, Verdict.REGRESSION),
        ("power", STEADY, STEADY * 1.3, Verdict.NO_VERDICT),
        ("energy_net", STEADY - 1, STEADY, Verdict.REGRESSION),
        ("size", [100], [110], Verdict.WORSE),
        ("size", [100], [111], Verdict.REGRESSION),
        ("heap", [0], [64], Verdict.REGRESSION),
        ("heap", [0], [0], Verdict.NO_VERDICT),
    ],
)
def test_verdicts(metric, old, new, verdict):
    result = compared(
        runs(old, metric=metric), runs(new, metric=metric), more_is_better=frozenset({"hits"})
    )
    assert result.rows["verdict"].item() == verdict
    assert result.failed == (verdict == Verdict.REGRESSION)
    assert verdict in describe(result)


def test_without_a_threshold_nothing_fails():
    assert not compared(runs(STEADY), runs(STEADY * 2), None).failed


def test_a_cell_that_newly_fails_fails_the_gate():
    both = runs(STEADY, operation="verify")
    result = compared(both + runs(STEADY), both + no_figure("timeout", "took over 60 s"))
    assert result.failed
    assert "NOW FAILS took over 60 s" in describe(result)
    broken = both + no_figure("failed", "crashed")
    assert not compared(broken, broken).failed


def test_a_gate_with_nothing_to_compare_fails():
    result = compared(runs(STEADY, bytes="1"), runs(STEADY, curve="p256"))
    assert list(result.rows["verdict"]) == [Verdict.ONLY_NEW, Verdict.ONLY_OLD]
    assert result.failed
    assert "No row has a figure in both" in describe(result)


def test_single_hosts_are_paired_and_differing_facts_named():
    old = campaign_of(runs(STEADY, host="a"), facts=[("a", "cc", "gcc"), ("a", "os", "Linux")])
    new = campaign_of(runs(STEADY, host="b"), facts=[("b", "cc", "clang"), ("b", "os", "Linux")])
    result = compare(old, new)
    assert result.rows["ratio"].item() == 1
    assert result.facts.to_numpy().tolist() == [["a -> b", "cc", "gcc", "clang"]]


def test_the_text_has_units_and_no_control_characters():
    samples = runs(STEADY * 2e-5, mode="[red]\x1b[2J")
    text = describe(compared(samples, samples))
    assert "sign mode=[red]\\x1b[2J  time    20 µs  20 µs    1.000" in text


@pytest.mark.parametrize("percent", [-1, float("nan"), float("inf")])
def test_a_senseless_threshold_is_refused(percent):
    with pytest.raises(ValueError, match="--fail-above"):
        compared(runs(STEADY), runs(STEADY), percent)


def simulate(campaigns, *, noise, drift, slow_down, fail_above):
    """The verdicts, campaign by cell. Noise is skewed; every second cell is slowed."""
    random = np.random.default_rng(7)
    template = campaign_of([s for cell in range(CELLS) for s in runs(STEADY, cell=str(cell))])
    slowed = np.repeat(np.tile([slow_down, 1], CELLS // 2), 5)

    def measure(truth):
        values = truth * (1 + noise * random.gamma(2, size=CELLS * 5) / 2**0.5)
        return dataclasses.replace(template, samples=template.samples.assign(value=values))

    results = [compare(measure(1), measure(drift * slowed), fail_above) for _ in range(campaigns)]
    return np.array([result.rows["verdict"] == Verdict.REGRESSION for result in results])


@pytest.mark.parametrize("noise", [0.03, 0.10])
def test_noise_and_drift_seldom_raise_an_alarm(noise):
    alarms = simulate(40, noise=noise, drift=1.02, slow_down=1, fail_above=10)
    assert alarms.any(axis=1).mean() <= 0.05


@pytest.mark.parametrize(("noise", "slow_down", "fail_above"), [(0.03, 1.2, 10), (0.005, 1.05, 2)])
def test_a_real_slow_down_is_found(noise, slow_down, fail_above):
    alarms = simulate(4, noise=noise, drift=1, slow_down=slow_down, fail_above=fail_above)
    assert alarms[:, ::2].mean() >= 0.9
    assert not alarms[:, 1::2].any()
