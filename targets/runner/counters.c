#include "runner.h"

#include <wattbench/cycles.h>

static struct wbi_cycles counter = {.perf = -1};

/* Opened as if the runner were a child: it never execs, so it is not counted, but each child
 * inherits the event, starts it at its exec, and adds its count to the runner's at its end. */
void counters_open(void) {
    wbi_cycles_close(&counter);
    wbi_cycles_open(&counter, getpid());
}

void counters_start(void) { wbi_cycles_start(&counter); }

bool counters_need_polling(void) { return counter.arm11; }

void counters_poll(void) { wbi_cycles_poll(&counter); }

struct cycles counters_stop(void) {
    uint64_t count = wbi_cycles_stop(&counter);
    return (struct cycles){count, count ? counter.source : NULL, count ? NULL : counter.missing};
}
