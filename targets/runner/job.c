#include "runner.h"

struct result {
    struct outcome outcome;
    int64_t starts;
    struct cycles cycles;
    struct observed seen;
};

static struct capture captures[STREAMS];
static struct buffer timed_out_groups;

static bool group_timed_out(int64_t group) {
    for (size_t at = 0; group && at < timed_out_groups.size; at += sizeof group)
        if (!memcmp(timed_out_groups.data + at, &group, sizeof group))
            return true;
    return false;
}

int64_t job_longest_ns(const struct job *job) {
    int commands = !!job->argv[0] + !!job->before[0] + !!job->after[0];
    return job->window_ns + commands * job->timeout_ns;
}

static void idle(const struct job *job, struct outcome *outcome) {
    outcome->start_ns = now_ns();
    int64_t end = outcome->start_ns + job->window_ns;
    while (!stop_asked && !window_end_asked && now_ns() < end)
        events_wait(NULL, 0, end);
    outcome->end_ns = now_ns();
}

static void add_earlier_starts(struct outcome *last, const struct outcome *earlier) {
    last->start_ns = earlier->start_ns;
    last->start_ticks = earlier->start_ticks;
    last->cpu_ns += earlier->cpu_ns;
    last->waited_ns += earlier->waited_ns;
    last->undervolted |= earlier->undervolted;
    if (last->rss_bytes < earlier->rss_bytes)
        last->rss_bytes = earlier->rss_bytes;
}

static void repeat(const struct job *job, struct result *result) {
    struct outcome *all = &result->outcome;
    counters_start();
    process_run(job, PROGRAM, captures, all);
    for (result->starts = 1; !all->problem[0] && !stop_asked && !window_end_asked &&
                             all->end_ns - all->start_ns < job->window_ns;
         result->starts++) {
        struct outcome earlier = *all;
        for (int i = OUT; i <= REPORT; i++)
            capture_forget(&captures[i]);
        counters_poll();
        process_run(job, PROGRAM, captures, all);
        add_earlier_starts(all, &earlier);
    }
    result->cycles = counters_stop();
}

/* The program's own failure says more than a hook's after it. */
static bool run_hook(const struct job *job, enum role role, struct outcome *outcome) {
    /* Without the program's streams, whose flood would end the hook too. */
    struct capture own[STREAMS] = {[HOOKS] = captures[HOOKS]};
    struct outcome hook;
    capture_forget(&own[HOOKS]);
    process_run(job, role, own, &hook);
    captures[HOOKS] = own[HOOKS];
    if (hook.problem[0] && !outcome->problem[0]) {
        outcome->ending = HOOK_FAILED;
        outcome->status = hook.status;
        snprintf(outcome->problem, sizeof outcome->problem, "its `%s` command %.480s",
                 role == BEFORE ? "before" : "after", hook.problem);
    }
    return !hook.problem[0];
}

static void put_output(struct buffer *record, const struct job *job,
                       const struct outcome *outcome) {
    const struct capture *out = &captures[OUT], *report = &captures[REPORT];
    bool failed = outcome->problem[0];
    struct bytes none = {0}, printed = failed ? capture_tail(out) : none;
    struct bytes errors = capture_tail(&captures[outcome->ending == HOOK_FAILED ? HOOKS : ERRORS]);
    if (job->keep_output && !capture_flooded(out))
        printed = (struct bytes){out->kept.data, out->kept.size};
    put_bytes(record, printed.data, printed.size);
    put_bytes(record, errors.data, failed || job->keep_output || report->total ? errors.size : 0);
    put_bytes(record, report->kept.data, capture_flooded(report) ? 0 : report->kept.size);
}

static void record_result(const struct job *job, const struct result *result) {
    static struct buffer record;
    const struct outcome *outcome = &result->outcome;
    bool ticked = outcome->start_ticks && outcome->end_ticks > outcome->start_ticks;
    const int64_t numbers[] = {job->id,
                               outcome->ending,
                               outcome->status,
                               outcome->start_ns,
                               outcome->end_ns,
                               result->starts,
                               outcome->cpu_ns,
                               outcome->rss_bytes,
                               (int64_t)result->cycles.count,
                               ticked ? (int64_t)(outcome->end_ticks - outcome->start_ticks) : 0,
                               outcome->waited_ns,
                               result->seen.pi_flags,
                               result->seen.throttle_events,
                               result->seen.millidegrees,
                               result->seen.clock_hz,
                               result->seen.reconnected};
    frame_begin(&record, 'R');
    for (size_t i = 0; i < COUNT(numbers); i++)
        put_number(&record, numbers[i]);
    put_text(&record, boot_id());
    put_text(&record, outcome->problem);
    put_text(&record, result->cycles.source);
    put_text(&record, result->cycles.missing);
    put_text(&record, ticked ? ticks_source : NULL);
    put_output(&record, job, outcome);
    spool_add(&record);
}

static void measure(const struct job *job, struct result *result) {
    unsigned arrivals = link_arrivals;
    /* What the hook has left running is not the program. */
    if (job->before[0])
        counters_open();
    if (job->argv[0])
        repeat(job, result);
    else
        idle(job, &result->outcome);
    result->seen.reconnected = job->alone && arrivals != link_arrivals;
    result->seen.pi_flags = result->outcome.undervolted ? PI_UNDER_VOLTAGE : 0;
    noise_after_job(&result->seen);
}

void job_run(const struct job *job) {
    struct result result = {0};
    window_end_asked = false;
    capture_open(&captures[OUT], job->keep_output);
    capture_open(&captures[ERRORS], false);
    capture_open(&captures[REPORT], true);
    if (job->before[0] || job->after[0])
        capture_open(&captures[HOOKS], false);
    if (group_timed_out(job->group)) {
        result.outcome =
            (struct outcome){.ending = TIMEOUT, .problem = "runs after a time-out are left out"};
    } else if (!job->before[0] || run_hook(job, BEFORE, &result.outcome)) {
        if (!stop_asked)
            measure(job, &result);
        if (job->after[0] && !stop_asked)
            run_hook(job, AFTER, &result.outcome);
        if (job->group && result.outcome.ending == TIMEOUT)
            buffer_add(&timed_out_groups, &job->group, sizeof job->group);
    }
    if (shared->before_group)
        kill(-shared->before_group, SIGKILL);
    shared->before_group = 0;
    strays_kill_children();
    if (!stop_asked)
        record_result(job, &result);
    for (int i = 0; i < STREAMS; i++)
        capture_close(&captures[i]);
}
