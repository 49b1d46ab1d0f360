/* The state is read between jobs only, and at most once a second. */
#include "runner.h"

#define COOLER_MILLIDEGREES 5000
#define PI_LIVE_FLAGS 0xF
#define PI_HISTORY_SHIFT 16

static struct state latest;

static void refresh(void) {
    if (!latest.time_ns || now_ns() - latest.time_ns >= SECOND)
        latest = state_sample();
}

bool noise_cool(int64_t deadline) {
    static int64_t cooling_since;
    static bool gave_up;
    for (refresh(); !stop_asked; refresh()) {
        int64_t now = now_ns(), cool = options.hot_millidegrees - COOLER_MILLIDEGREES;
        double degrees = (double)latest.millidegrees / 1000;
        if (latest.millidegrees <= cool) {
            cooling_since = 0;
            gave_up = false;
        } else if (!cooling_since && !gave_up && latest.millidegrees >= options.hot_millidegrees) {
            cooling_since = now;
            notice(false, "waiting for the processor to cool from %.1f °C to %.1f °C", degrees,
                   (double)cool / 1000);
        } else if (cooling_since && now - cooling_since >= options.cool_ns) {
            cooling_since = 0;
            gave_up = true;
            notice(true,
                   "the processor was still at %.1f °C after %g s of rest, and was measured "
                   "hot; improve its cooling, or raise noise.hot or noise.cool_for",
                   degrees, (double)options.cool_ns / 1e9);
        }
        if (!cooling_since || now >= deadline)
            break;
        int64_t next_sample = latest.time_ns + SECOND;
        events_sleep((next_sample < deadline ? next_sample : deadline) - now);
    }
    return !cooling_since;
}

void noise_compare(const struct state *before, const struct state *after, struct observed *seen) {
    if (before->pi_flags != UNKNOWN && after->pi_flags != UNKNOWN) {
        /* Of the history, only what is new says anything of this job. */
        int64_t new_history = (after->pi_flags & ~before->pi_flags) >> PI_HISTORY_SHIFT;
        seen->pi_flags |= (before->pi_flags | after->pi_flags | new_history) & PI_LIVE_FLAGS;
    }
    if (before->undervoltage > 0 || after->undervoltage > 0)
        seen->pi_flags |= PI_UNDER_VOLTAGE;
    if (before->throttle_count >= 0 && after->throttle_count > before->throttle_count)
        seen->throttle_events = after->throttle_count - before->throttle_count;
    seen->millidegrees = after->millidegrees;
    seen->clock_hz = after->clock_hz;
}

void noise_after_job(struct observed *seen) {
    struct state before = latest;
    refresh();
    noise_compare(&before, &latest, seen);
}

/* By hand, because the pages of printf and strtol would count in the next job's peak memory. */
int64_t noise_queued_ns(pid_t pid) {
    char path[] = "/proc/////////////schedstat", text[128];
    int64_t queued = 0;
    for (char *digit = path + 16; pid; pid /= 10)
        *digit-- = (char)('0' + pid % 10);
    read_text(path, text, sizeof text);
    const char *second = strchr(text, ' ');
    while (second && *++second >= '0' && *second <= '9')
        queued = queued * 10 + (*second - '0');
    return queued;
}
