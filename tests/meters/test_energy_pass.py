"""Whole campaigns with energy, through the real command, runner and emulators."""

import json
import subprocess
import sys
import tracemalloc
from contextlib import closing, suppress

import numpy as np
import pytest

from benchmarks import energy_accuracy, sampling_memory
from tests.support.cli import COMMAND, having, isolated, start, wait_until, wattbench, write_lab
from tests.support.meters import meter
from wattbench.errors import WattbenchError
from wattbench.meters.emulators.rig import Rig
from wattbench.store.database import Database
from wattbench.store.energy_windows import Windows
from wattbench.store.load import load_campaign
from wattbench_analysis.summary import summarise

FAST = {"period": "40ms", "settle": "20ms"}
RUN = ("run", "experiment.yaml", "--lab", "lab.yaml", "--out", "out")
SPIN = [
    "timeout",
    "--preserve-status",
    "0.3",
    "sh",
    "-c",
    "trap 'exit 0' TERM; while :; do :; done",
]


def prepare(folder, meters, benchmarks=None, **energy):
    spec = {
        "name": "trial",
        "benchmarks": benchmarks or [{"name": "spin", "kind": "command", "command": SPIN}],
        "measure": {"runs": 2},
        "energy": {"windows": 2, "window": "0.9s", **energy},
    }
    (folder / "experiment.yaml").write_text(json.dumps(spec))
    write_lab(folder, local=isolated(folder, local=True, **({"meter": meters} if meters else {})))


def rows(folder, **wanted):
    return having(summarise(load_campaign(folder / "out")).to_dict("records"), **wanted)


def row(folder, **wanted):
    (found,) = rows(folder, **wanted)
    return found


def windows(folder):
    with suppress(WattbenchError), Database.open(folder / "out") as database:
        return Windows(database, "local").collected()
    return []


def test_accuracy_through_sshd_with_a_wrong_clock(tmp_path, tool):
    tool("sshd"), tool("cc")
    results = energy_accuracy.measure(tmp_path, {"windows": "2", "window": "1s"}, FAST, 0.5)
    assert len(results) == 3 * 3 * 2
    for result in results:
        assert result.ratio == pytest.approx(1, abs=0.15 if result.kind == "command" else 0.05)
        assert "emulated" in result.flags


def test_sensors_on_the_host_with_a_model_and_a_missing_meter_beside_them(tmp_path):
    sensors = ["hwmon", "rapl", "pi5-pmic", "powermetrics"]
    meters = [{"driver": driver, "emulate": True, **FAST} for driver in sensors]
    meters.append({"driver": "constant", "power": "1702mW"})
    meters.append({"driver": "tc66", "port": str(tmp_path / "unplugged"), **FAST})
    prepare(tmp_path, meters, window="1.5s")
    done = wattbench(*RUN, cwd=tmp_path, status=1)
    assert "unplugged does not exist" in done.stderr

    found = rows(tmp_path)
    for sensor in sensors:
        figures = {r["metric"]: r["value"] for r in having(found, meter=sensor, status="ok")}
        assert figures["power"] == pytest.approx(5, rel=0.2)
        assert figures["energy_net"] / figures["energy"] == pytest.approx(3 / 5, rel=0.2)
        assert figures["energy"] == pytest.approx(
            figures["power"] * figures["window_time"], rel=0.05
        )
    (timed,), (modelled,) = having(found, metric="time"), having(found, meter="constant")
    assert (modelled["source"], modelled["value"]) == ("modelled", 1.702 * timed["value"])
    for failed in having(found, meter="tc66"):
        assert failed["status"] == "failed"
        assert np.isnan(failed["value"])
        assert "does not exist" in failed["note"]

    traces = load_campaign(tmp_path / "out").traces
    assert [trace.meter for trace in traces] == sensors
    for trace in traces:
        load = trace.windows[~trace.windows.idle].iloc[-1]
        inside = trace.readings[trace.readings.time_s.between(load.start_s, load.end_s)]
        assert inside.power_w.median() == pytest.approx(5, rel=0.2)


def test_a_missing_meter_costs_no_timing_and_resume_adds_the_energy(tmp_path):
    port = tmp_path / "port"
    prepare(tmp_path, {"driver": "um25c", "port": str(port), **FAST})
    wattbench(*RUN, cwd=tmp_path, status=1)
    timed = row(tmp_path, metric="time")
    assert (timed["status"], row(tmp_path, metric="energy")["status"]) == ("ok", "failed")
    assert not windows(tmp_path)

    with closing(Rig([meter("um25c", emulate=True, **FAST)], lambda: 4.0)) as rig:
        port.symlink_to(rig.emulators["um25c"].settings.port)
        wattbench("resume", "out", cwd=tmp_path)
    assert row(tmp_path, metric="power")["value"] == pytest.approx(4, rel=0.02)
    assert row(tmp_path, metric="time")["value"] == timed["value"]


def test_a_window_with_a_gap_is_measured_again(tmp_path):
    # Falls silent once, from the moment that the load first starts.
    printer = (
        "import os, random, time\nwhile True:\n"
        f"    if os.path.exists(r'{tmp_path}/load') and not os.path.exists(r'{tmp_path}/done'):\n"
        f"        time.sleep(0.8); os.mkdir(r'{tmp_path}/done')\n"
        "    print(random.gauss(3, 0.01)); time.sleep(0.02)"
    )
    load = ["sh", "-c", f"touch {tmp_path}/load; sleep 0.2"]
    prepare(
        tmp_path,
        {"driver": "command", "command": [sys.executable, "-c", printer], **FAST},
        [{"name": "touch", "kind": "command", "command": load}],
    )
    wattbench(*RUN, "--metrics", "energy", cwd=tmp_path)
    power = row(tmp_path, metric="power")
    assert (power["n"], power["value"]) == (2, pytest.approx(3, rel=0.01))
    assert "superseded" in power["note"]
    samples = load_campaign(tmp_path / "out").samples
    first = samples[samples.metric == "power"].iloc[0]
    assert {"gap", "superseded"} <= set(first["flags"].split())
    assert np.isnan(first["value"])
    assert not rows(tmp_path, metric="time")


def test_a_meter_that_reads_nothing_is_tried_a_bounded_number_of_times(tmp_path):
    zeros = ["sh", "-c", "while echo 0; do sleep 0.02; done"]
    prepare(tmp_path, {"driver": "command", "command": zeros, **FAST}, windows=1, window="0.4s")
    wattbench(*RUN, "--metrics", "energy", cwd=tmp_path, status=1)
    assert sum(window.operation is not None for window in windows(tmp_path)) == 3
    assert row(tmp_path, metric="energy")["status"] == "failed"


def test_a_killed_pass_goes_on_where_it_was(tmp_path):
    prepare(tmp_path, {"driver": "tc66", "emulate": True, **FAST}, windows=3)
    controller = start(*RUN, "--metrics", "energy", cwd=tmp_path)
    wait_until(lambda: len(windows(tmp_path)) >= 4)
    controller.kill()
    controller.wait()
    wattbench("resume", "out", cwd=tmp_path)
    power = row(tmp_path, metric="power")
    assert (power["n"], power["value"]) == (3, pytest.approx(5, rel=0.2))


def test_selection_fallback_and_quick(tmp_path):
    benchmark = {"name": "b", "kind": "command", "command": ["true"], "matrix": {"size": [1, 2]}}
    fallback = {"power": "2W", "description": "from the data sheet"}
    prepare(tmp_path, None, [benchmark], select={"size": 2}, fallback=fallback)
    wattbench(*RUN, "--quick", cwd=tmp_path)
    energy = row(tmp_path, metric="energy")
    assert energy["value"] == 2 * row(tmp_path, metric="time", size="2")["value"]
    assert (energy["size"], energy["source"]) == ("2", "modelled")
    assert "from the data sheet" in energy["note"]


def test_a_benchmark_that_fails_in_a_window_gives_no_energy(tmp_path):
    failing = [{"name": "bad", "kind": "command", "command": ["false"]}]
    prepare(tmp_path, {"driver": "km003c", "emulate": True}, failing)
    wattbench(*RUN, "--metrics", "energy", cwd=tmp_path, status=1)
    assert {found["status"] for found in rows(tmp_path)} == {"failed"}
    assert sum(window.operation is not None for window in windows(tmp_path)) == 1


def test_the_load_is_held_until_a_person_types(tmp_path):
    prepare(tmp_path, {"driver": "manual", **FAST}, windows=1)
    with subprocess.Popen(
        [*COMMAND, *RUN, "--metrics", "energy"],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as controller:
        for line in controller.stderr:
            if "running spin" in line:
                wait_until(lambda: sum(bool(w.operation) for w in windows(tmp_path)) >= 2)
                print("4,5", file=controller.stdin, flush=True)
            elif "type it again" in line:
                print("4500 mW", file=controller.stdin, flush=True)
            elif "idle; type" in line:
                print("1.5", file=controller.stdin, flush=True)
    assert controller.returncode == 0
    figures = {found["metric"]: found["value"] for found in rows(tmp_path, source="manual")}
    assert figures["power"] == 4.5
    assert figures["energy_net"] == pytest.approx(3 * figures["window_time"])


def test_a_log_is_aligned_by_its_times_or_by_the_edges(tmp_path):
    prepare(tmp_path, {"driver": "log", "name": "phone", **FAST}, window="1.5s")
    wattbench(*RUN, "--metrics", "energy", cwd=tmp_path)
    assert "meter import" in row(tmp_path, metric="energy")["note"]
    with Database.open(tmp_path / "out") as database:
        stored = Windows(database, "local")
        loads = [
            stored.on_controller(t.load.boot, t.load.start, t.load.end) for t in stored.trials()
        ]
    times = np.arange(loads[0].start - 5, loads[-1].end + 5, 0.02)
    busy = sum((times >= load.start) & (times < load.end) for load in loads)
    noise = np.random.default_rng(0).normal(0, 0.01, len(times))

    def imported(shift, watts, status=0):
        table = np.column_stack([times + shift, watts + noise])
        np.savetxt(tmp_path / "log.csv", table, "%.4f", ",", header="time_s,power_W", comments="")
        arguments = ("meter", "import", "log.csv", "--into", "out", "--host", "local")
        done = wattbench(*arguments, cwd=tmp_path, status=status)
        return done.stdout + done.stderr, row(tmp_path, metric="power", meter="phone")["value"]

    for shift, watts, how in [(0, 5, "its times"), (1, 6, "edges"), (-times[0], 7, "edges")]:
        said, power = imported(shift, 2 + busy * (watts - 2))
        assert how in said
        assert power == pytest.approx(watts, rel=0.01)
    said, power = imported(-3600, 2, status=2)
    assert "cannot align" in said
    assert power == pytest.approx(7, rel=0.01)


def test_readings_pass_through_to_the_store_and_are_not_kept(tmp_path):
    tracemalloc.start()
    try:
        stored, _ = sampling_memory.sample(tmp_path, 600)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert stored == 60_000
    # Sixty thousand readings, if they were kept, would take 10 MB.
    assert peak < 3e6


def test_watch_and_list():
    lines = wattbench("meter", "watch", "um25c", "--emulate", "--seconds", "0").stdout.split()
    assert (float(lines[2]), lines[3], lines[-1]) == (pytest.approx(2, rel=0.03), "W", "emulated")
    assert (
        "needs 'port'" in wattbench("meter", "watch", "smartpower3", "--port", "", status=2).stderr
    )
    done = wattbench("meter", "list")
    assert done.stdout.startswith("meter: {driver: ") or "emulate: true" in done.stderr
