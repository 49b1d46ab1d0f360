"""Pinning, the host's state, cooling and tuning, on fake sysfs trees and a fake vcgencmd."""

import os
import shutil
import signal
import subprocess
import time
from dataclasses import replace
from itertools import pairwise

import pytest
from pydantic import ValidationError

from tests.support.cli import wait_until
from tests.support.runner import alive, parent_of, script, sh
from wattbench.runner.jobs import Job
from wattbench.runner.noise_settings import NoiseSettings
from wattbench.runner.records import HostState
from wattbench.transports.base import HostError

CORES = sorted(os.sched_getaffinity(0))
CPU = "devices/system/cpu"
SHOW_CORES = Job(0, ("grep", "Cpus_allowed_list", "/proc/self/status"), keep_output=True)
ANY_LOAD = {"disturbed_above": "100%"}


def cores_of(result):
    return NoiseSettings(pin=result.stdout.split()[1].decode()).pin


@pytest.mark.parametrize(
    ("typed", "pin"),
    [("Fast", "fast"), ("off", "none"), ("03", "3"), ("4-6, 1", "1,4,5,6"), (["2", "0"], "0,2")],
)
def test_pin_as_people_type_it(typed, pin):
    assert NoiseSettings(pin=typed).pin == pin


@pytest.mark.parametrize("typed", ["", "big", "3-1", "-1", "0-5000", "1.5", []])
def test_a_wrong_pin_is_refused(typed):
    with pytest.raises(ValidationError, match="expected fast, none, or cores"):
        NoiseSettings(pin=typed)


@pytest.mark.parametrize("sign", [None, "cpu_capacity", "cpufreq/cpuinfo_max_freq"])
def test_jobs_run_on_the_last_of_the_fastest_cores(make, sysfs, sign):
    for core in CORES if sign else ():
        sysfs(f"{CPU}/cpu{core}/{sign}", 1024 if core == CORES[0] else 446)
    chatty = sh("for i in 1 2 3 4 5 6; do echo; sleep 0.01; done")
    first, _, later = make(pin="fast").run(SHOW_CORES, chatty, SHOW_CORES)
    assert cores_of(first) == cores_of(later) == str(CORES[0 if sign else -1])


def test_jobs_can_have_several_cores_or_all_but_none_that_is_missing(make):
    every = ",".join(map(str, CORES))
    for pin in every, "none":
        controller = make(pin=pin)
        assert cores_of(*controller.run(SHOW_CORES)) == every
        controller.runner.stop()
    with pytest.raises(HostError, match=r"cannot pin to cores \d+,1023.*noise.pin"):
        make(pin=f"{CORES[0]},1023").attach()


def test_each_job_gets_its_own_number_of_cores(make):
    controller = make(pin=CORES[0])
    counts = [None, "all", 1, len(CORES), None]
    *results, too_many = controller.run(
        *(replace(SHOW_CORES, cores=count) for count in [*counts, len(CORES) + 1])
    )
    expected = [CORES[:1], CORES, CORES[:1], CORES, CORES[:1]]
    assert [list(controller.link.cores(count)) for count in counts] == expected
    assert [cores_of(result) for result in results] == [NoiseSettings(pin=e).pin for e in expected]
    assert f"this host has {len(CORES)}; lower `cores`" in too_many.problem


def test_a_stepped_date_changes_nothing_and_a_suspend_disturbs(make, plain, compiled):
    preload = compiled("moved_clocks.c", "-shared", "-fPIC", "-ldl")
    results = make(("env", f"LD_PRELOAD={preload}", plain), **ANY_LOAD).run(
        sh("echo 7200 >date"), sh("echo -7200 >date"), sh("echo 3600 >slept"), sh("true")
    )
    assert [len(result.disturbances) for result in results] == [0, 0, 1, 0]
    assert "the host was suspended for 3600.0 s" in results[2].disturbances[0]
    assert all(0 < result.end_ns - result.start_ns < 60e9 for result in results)


def test_load_on_the_job_s_core_disturbs_it_but_not_one_that_sleeps(make):
    spin = "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"
    with subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True) as load:
        try:
            os.sched_setaffinity(load.pid, {CORES[0]})
            controller = make(pin=CORES[0], disturbed_above="25%")
            (busy,) = controller.run(sh(spin))
            (asleep,) = controller.run(Job(0, ("sleep", "0.5")))
        finally:
            load.kill()
    assert "other load kept the run off its core for" in busy.disturbances[0]
    assert 0.25 < busy.disturbing_wait_ns / (busy.end_ns - busy.start_ns) < 1
    assert (asleep.disturbances, asleep.disturbing_wait_ns) == ((), 0)


@pytest.fixture
def pi(tmp_path, sysfs):
    sysfs("flags", "0x0")
    sysfs("class/hwmon/hwmon1/name", "rpi_volt")
    sysfs("class/hwmon/hwmon1/in0_lcrit_alarm", 0)
    sysfs(f"{CPU}/cpu{CORES[-1]}/cpufreq/scaling_cur_freq", 1400000)
    answers = """case "$*" in
    get_throttled) echo "throttled=$(cat "$WATTBENCH_SYSFS/flags")";;
    "measure_clock arm") echo "frequency(48)=600062000";;
    measure_temp) echo "temp=61.5'C";;
    esac"""
    script(tmp_path / "bin/vcgencmd", answers)


def change(path, value, then="sleep 1"):
    return sh(f'echo {value} >"$WATTBENCH_SYSFS/{path}"; {then}')


def test_a_pi_s_state_and_flags(make, pi):
    controller = make(**ANY_LOAD)
    alarm = "class/hwmon/hwmon1/in0_lcrit_alarm"
    dipped, since, alarmed, limited = controller.run(
        change("flags", "0x50000"),
        sh("true"),
        change(alarm, 1, f'sleep 1.5; echo 0 >"$WATTBENCH_SYSFS/{alarm}"'),
        change("flags", "0xd0008"),
    )
    assert dipped.disturbances[0].startswith(
        "under-voltage (throttle flags 0x5) at 61.5 °C and 600 MHz; use a stronger power supply"
    )
    assert since.disturbances == ()
    assert "under-voltage (throttle flags 0x1)" in alarmed.disturbances[0]
    assert "the soft temperature limit (throttle flags 0x8)" in limited.disturbances[0]
    states = controller.of(HostState)
    assert states[-1].values.items() >= {"throttled": 0xD0008, "clock_hz": 600062000}.items()
    assert all(b.time_ns - a.time_ns >= 1e9 for a, b in pairwise(states))
    for result in controller.results:
        assert not any(result.start_ns < state.time_ns < result.end_ns for state in states)


def test_a_late_voltage_alarm_is_blamed_on_the_job_before_it_and_not_on_the_next(make, pi, sysfs):
    # The kernel raises the alarm up to 2 s after a dip, and holds it for 2 s.
    alarm = "class/hwmon/hwmon1/in0_lcrit_alarm"
    sysfs("flags", "0x50000")
    controller = make(**ANY_LOAD)
    controller.send(sh("touch dipped", alone=True), sh("true"))
    controller.link.proceed()
    wait_until((controller.folder / "dipped").exists)
    time.sleep(0.5)
    sysfs(alarm, 1)
    controller.wait()
    controller.link.proceed()
    time.sleep(0.5)
    sysfs(alarm, 0)
    while not controller.wait().drained:
        pass
    hit, later = controller.results
    assert hit.disturbances[0].startswith("under-voltage") and later.disturbances == ()
    assert "the board reported under-voltage" in controller.notices


def test_a_pi_whose_firmware_cannot_be_asked_says_so(controller, pi, tmp_path):
    script(tmp_path / "bin/vcgencmd", "echo VCHI initialization failed; exit 255")
    controller.run(sh("true"))
    assert "usermod -aG video" in controller.notices
    assert "throttled" not in controller.of(HostState)[0].values


def test_a_desktop_s_state_and_throttling(make, sysfs):
    count = f"{CPU}/cpu{CORES[-1]}/thermal_throttle/core_throttle_count"
    sysfs(count, 40)
    sysfs(f"{CPU}/cpu{CORES[-1]}/cpufreq/scaling_cur_freq", 3400000)
    for zone, (kind, temperature) in enumerate([("acpitz", 27800), ("x86_pkg_temp", 52000)]):
        sysfs(f"class/thermal/thermal_zone{zone}/type", kind)
        sysfs(f"class/thermal/thermal_zone{zone}/temp", temperature)
    calm, hot = make(**ANY_LOAD).run(sh("true"), change(count, 43))
    assert calm.disturbances == ()
    assert "throttled for heat 3 times at 52.0 °C and 3400 MHz" in hot.disturbances[0]


def test_a_hot_board_rests_until_it_is_cool(controller, sysfs):
    sysfs("class/thermal/thermal_zone0/type", "cpu-thermal")
    sysfs("class/thermal/thermal_zone0/temp", 81000)
    controller.send(sh("true"))
    controller.wait()
    assert controller.notices == "waiting for the processor to cool from 81.0 °C to 70.0 °C"
    sysfs("class/thermal/thermal_zone0/temp", 72000)
    controller.wait()
    assert controller.results == []
    sysfs("class/thermal/thermal_zone0/temp", 69000)
    controller.run()
    assert len(controller.results) == 1


def test_a_board_that_will_not_cool_is_waited_for_once(make, sysfs):
    sysfs("class/hwmon/hwmon0/name", "k10temp")
    sysfs("class/hwmon/hwmon0/temp1_input", 66000)
    controller = make(hot="60C", cool_for="0.5s")
    controller.run(sh("true"), sh("true"))
    assert controller.notices.count("waiting") == 1
    assert "still at 66.0 °C after 0.5 s of rest" in controller.notices


@pytest.fixture
def knobs(sysfs):
    found = {
        "cpufreq/policy0/scaling_governor": "ondemand",
        "cpufreq/policy4/scaling_governor": "powersave",
        "cpufreq/policy6/scaling_governor": "performance",
        "intel_pstate/no_turbo": "0",
        "cpufreq/boost": "1",
    }
    files = [sysfs(f"{CPU}/{path}", value) for path, value in found.items()]
    return lambda: [file.read_text().strip() for file in files]


@pytest.mark.parametrize("end", ["done", "stop", "crash", "no folder", "both", "both, resumed"])
def test_tune_puts_back_what_it_found(make, knobs, end):
    found, controller = knobs(), make(tune=True)
    controller.attach()
    assert knobs() == ["performance"] * 3 + ["1", "0"]
    runner = controller.link.pid
    if end == "no folder":
        shutil.rmtree(controller.folder)
    if end.startswith("both"):
        os.kill(runner, signal.SIGSTOP)
        os.kill(parent_of(runner), signal.SIGKILL)
    if end.startswith(("both", "crash")):
        os.kill(runner, signal.SIGKILL)
        wait_until(lambda: not alive(runner))
    if end in ("stop", "both"):
        controller.runner.stop()
    if end == "both, resumed":
        controller.attach()
    controller.close()
    wait_until(lambda: knobs() == found, seconds=30)


def test_nothing_is_tuned_unasked_or_while_another_campaign_measures(make, knobs):
    found = knobs()
    make().run(sh("true"))
    assert not make(tune=True).attach().ready
    assert knobs() == found


@pytest.mark.parametrize("sudo_works", [False, True])
def test_tune_falls_back_on_sudo_or_says_what_it_needs(
    make, sysfs, tool, sanitized, tmp_path, sudo_works
):
    governor = sysfs(f"{CPU}/cpufreq/policy0/scaling_governor", "ondemand")
    governor.chmod(0o444)
    granted = '[ "$1" = -n ] && chmod u+w "$3" && "$2" "$3" && chmod u-w "$3"'
    script(tmp_path / "bin/sudo", granted if sudo_works else "exit 1")
    unprivileged = () if os.getuid() else (tool("setpriv"), "--bounding-set=-dac_override")
    controller = make((*unprivileged, sanitized), tune=True)
    controller.attach()
    assert governor.read_text() == ("performance\n" if sudo_works else "ondemand\n")
    assert ("could not write performance to" in controller.notices) != sudo_works
    controller.runner.stop()
    assert governor.read_text() == "ondemand\n"
