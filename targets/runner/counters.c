#include "runner.h"

#include <wattbench/cycles.h>

static struct wbi_cycles counter = {.perf = -1};

/* Linux swaps the events of a parent and a child that inherited all of them, when one follows the
 * other on a core, and the child's exec would then start the runner's own. An event that is not
 * inherited, and never started, keeps the two apart. */
static void keep_events_apart(void) {
#ifdef WBI_PERF
    static long kept = -1;
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_HARDWARE,
                                    .config = PERF_COUNT_HW_CPU_CYCLES,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    if (kept < 0 && counter.perf >= 0)
        kept = syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
#endif
}

/* Opened as if the runner were a child: it never execs, so it is not counted, but each child
 * inherits the event, starts it at its exec, and adds its count to the runner's at its end. */
void counters_open(void) {
    wbi_cycles_close(&counter);
    wbi_cycles_open(&counter, getpid());
    keep_events_apart();
}

void counters_start(void) { wbi_cycles_start(&counter); }

bool counters_need_polling(void) { return counter.arm11; }

void counters_poll(void) { wbi_cycles_poll(&counter); }

struct cycles counters_stop(void) {
    uint64_t count = wbi_cycles_stop(&counter);
    return (struct cycles){count, count ? counter.source : NULL, count ? NULL : counter.missing};
}
