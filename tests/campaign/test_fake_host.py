"""A host whose speed the test decides: the program states its times in the native protocol."""

import os
import statistics
import subprocess

from tests.support.cli import ONE_TABLE, exported, isolated, wattbench, write, write_lab

PROGRAM = r"""
    echo >>"$1"
    started=$(wc -l <"$1")
    printf 'wattbench\t1\nbegin\top\nregion\top\t1\t0\t%d\t0\nend\t\n' $((1000000 + $2 * started)) >&3
"""


def run(folder, matrix, measure):
    write(folder / "program.sh", PROGRAM)
    spec = f"""
        name: fake
        benchmarks:
          - name: fake
            kind: native
            command: [sh, program.sh, {folder / "clock"}, "{{slowing}}"]
            inputs: program.sh
            matrix: {matrix}
        measure: {measure}
        {ONE_TABLE}
    """
    write(folder / "x.yaml", spec)
    wattbench("run", "x.yaml", "--lab", write_lab(folder), "--out", "out", cwd=folder)
    return exported(folder / "out", metric="time")


def test_on_a_host_that_slows_by_a_fifth_two_identical_cells_agree(tmp_path):
    first, second = run(tmp_path, "{twin: [a, b], slowing: 5128}", "{runs: 20}")
    for column in ("value", "median", "mean"):
        assert abs(first[column] / second[column] - 1) < 0.02

    times = sorted(row["value"] for row in exported(tmp_path / "out", "--samples", metric="time"))
    assert 1.19 < times[-1] / times[0] < 1.21
    assert statistics.mean(times[20:]) / statistics.mean(times[:20]) > 1.09, "in turn, they differ"


def test_a_precision_target_adds_runs_only_where_they_are_needed(tmp_path):
    rows = run(tmp_path, "{slowing: [0, 100000]}", "{runs: 3, precision: 1%, max_runs: 8}")
    assert [row["n"] for row in rows] == [3, 8]
    assert "raise measure.max_runs" in (tmp_path / "out/report/index.html").read_text()


def test_a_disturbed_run_is_repeated_a_bounded_number_of_times_and_kept(tmp_path):
    # The rival on its core keeps every attempt waiting.
    busy = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done"
    spec = f"""
        name: noisy
        benchmarks: [{{name: busy, command: [sh, -c, '{busy}']}}]
        measure: {{runs: 1, retries: 2}}
        {ONE_TABLE}
    """
    write(tmp_path / "x.yaml", spec)
    core = min(os.sched_getaffinity(0))
    lab = write_lab(tmp_path, local=isolated(tmp_path, local=True, noise={"pin": str(core)}))
    with subprocess.Popen(["yes"], stdout=subprocess.DEVNULL) as rival:
        try:
            os.sched_setaffinity(rival.pid, [core])
            wattbench("run", "x.yaml", "--lab", lab, "--out", "out", cwd=tmp_path)
        finally:
            rival.kill()
    samples = exported(tmp_path / "out", "--samples", metric="time")
    assert [row["flags"] for row in samples] == ["disturbed superseded"] * 2 + ["disturbed"]
    (row,) = exported(tmp_path / "out", metric="time")
    assert (row["n"], row["value"], row["flags"]) == (1, samples[-1]["value"], "disturbed")
