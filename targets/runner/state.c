#include "runner.h"

static char thermometer[PATH_SIZE], voltage_alarm[PATH_SIZE];
static bool has_firmware;

/* The number after the = in what a Pi's firmware answers, times `scale`. */
static int64_t ask_firmware(char *question, char *subject, double scale) {
    char *argv[] = {"vcgencmd", question, subject, NULL};
    char answer[128], *end;
    char *equals = run_helper(argv, answer, sizeof answer) ? strchr(answer, '=') : NULL;
    if (!equals || !strncmp(answer, "error", 5))
        return UNKNOWN;
    double number = strtod(equals + 1, &end) * scale;
    return end > equals + 1 && number > -1e15 && number < 1e15 ? (int64_t)number : UNKNOWN;
}

static void find_thermometer(void) {
    static const char *const zones[] = {"cpu", "x86_pkg", "soc", "bcm2835"};
    static const char *const chips[] = {"coretemp", "k10temp"};
    for (size_t i = 0; i < COUNT(zones); i++)
        if (sysfs_find(thermometer, "thermal/thermal_zone", "type", zones[i], "temp"))
            return;
    for (size_t i = 0; i < COUNT(chips); i++)
        if (sysfs_find(thermometer, "hwmon/hwmon", "name", chips[i], "temp1_input"))
            return;
}

void state_open(void) {
    find_thermometer();
    sysfs_find(voltage_alarm, "hwmon/hwmon", "name", "rpi_volt", "in0_lcrit_alarm");
    has_firmware = ask_firmware("get_throttled", NULL, 1) != UNKNOWN;
    if (!has_firmware && state_has_voltage_alarm())
        notice(true, "vcgencmd gives no answer, so throttling on this Pi goes unseen; install it, "
                     "and run `sudo usermod -aG video $USER` there");
}

bool state_has_voltage_alarm(void) { return voltage_alarm[0]; }

bool state_voltage_alarm(void) { return voltage_alarm[0] && read_number(voltage_alarm) > 0; }

static int64_t read_clock_hz(void) {
    /* On a Pi, cpufreq does not know when the firmware throttles. */
    if (has_firmware)
        return ask_firmware("measure_clock", "arm", 1);
    int64_t khz =
        read_number(sysfs("devices/system/cpu/cpu%d/cpufreq/scaling_cur_freq", watched_core));
    return khz == UNKNOWN ? UNKNOWN : khz * 1000;
}

struct state state_sample(void) {
    static struct buffer record;
    double load;
    struct state state = {.time_ns = now_ns()};
    state.clock_hz = read_clock_hz();
    state.pi_flags = has_firmware ? ask_firmware("get_throttled", NULL, 1) : UNKNOWN;
    state.millidegrees = read_number(thermometer);
    if (state.millidegrees == UNKNOWN && has_firmware)
        state.millidegrees = ask_firmware("measure_temp", NULL, 1000);
    state.load_thousandths = getloadavg(&load, 1) == 1 ? (int64_t)(load * 1000) : UNKNOWN;
    state.undervoltage = read_number(voltage_alarm);
    state.throttle_count = read_number(
        sysfs("devices/system/cpu/cpu%d/thermal_throttle/core_throttle_count", watched_core));

    frame_begin(&record, 'S');
    put_number(&record, state.time_ns);
    put_number(&record, state.millidegrees);
    put_number(&record, state.clock_hz);
    put_number(&record, state.load_thousandths);
    put_number(&record, state.pi_flags);
    put_number(&record, state.undervoltage);
    put_number(&record, state.throttle_count);
    put_number(&record, watched_core < 0 ? UNKNOWN : watched_core);
    put_text(&record, boot_id());
    spool_add(&record);
    return state;
}
