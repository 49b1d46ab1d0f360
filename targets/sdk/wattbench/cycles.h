/* Core cycles of this process or of a child: from perf events, or from a Pi 1's own counter. */
#ifndef WATTBENCH_CYCLES_H
#define WATTBENCH_CYCLES_H

#include "clock.h"
#include "registers.h"

#include <errno.h>
#include <sys/types.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>
#if __has_include(<linux/perf_event.h>)
#include <linux/perf_event.h>
#define WBI_PERF 1
#endif
#endif

/* The Pi 1's counter has 32 bits. Even overclocked to 1.2 GHz it takes this long to go round. */
#define WBI_ARM11_LAP_NS UINT64_C(3500000000)

struct wbi_perf_reading {
    uint64_t count, enabled_ns, running_ns;
};

struct wbi_cycles {
    const char *source;  /* "perf", "perf-user" (kernel work left out), "arm11", or NULL */
    const char *missing; /* why there is no count, and the cure */
    int perf;            /* a descriptor, or -1 */
    int arm11;
    struct wbi_perf_reading first;
    uint32_t last_register;
    uint64_t last_ns, total;
};

static inline void wbi_perf_open(struct wbi_cycles *cycles, pid_t child) {
#ifdef WBI_PERF
    struct perf_event_attr event;
    memset(&event, 0, sizeof event);
    event.size = sizeof event;
    event.type = PERF_TYPE_HARDWARE;
    event.config = PERF_COUNT_HW_CPU_CYCLES;
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    event.pinned = 1;
    event.inherit = 1;
    event.disabled = child != 0;
    event.enable_on_exec = child != 0;
    long opened = syscall(SYS_perf_event_open, &event, child, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (opened < 0 && (errno == EACCES || errno == EPERM)) {
        event.exclude_kernel = 1;
        event.exclude_hv = 1;
        opened = syscall(SYS_perf_event_open, &event, child, -1, -1, PERF_FLAG_FD_CLOEXEC);
    }
    cycles->perf = (int)opened;
    if (opened >= 0)
        cycles->source = event.exclude_kernel ? "perf-user" : "perf";
    else if (errno == EACCES || errno == EPERM)
        cycles->missing = "perf events are forbidden: run `sudo sysctl "
                          "kernel.perf_event_paranoid=2`, or allow them in the container";
    else if (errno == ENOSYS)
        cycles->missing = "this kernel or emulator has no perf events: run on one that has";
    else
        cycles->missing = "the kernel offers no cycle counter: in a virtual machine, turn on its "
                          "PMU; on a Pi 1 or Zero, load a module that opens the counter to "
                          "programs; on a later Pi, update the kernel";
#else
    (void)child;
    cycles->missing = "cycles need Linux and, when building, its headers (linux/perf_event.h)";
#endif
}

/* Count this process (child = 0), or a child from its next exec on, with what either starts. */
static inline void wbi_cycles_open(struct wbi_cycles *cycles, pid_t child) {
    memset(cycles, 0, sizeof *cycles);
    cycles->perf = -1;
    /* First, because a Pi 1's kernel may open a perf event that then counts wrongly. */
    cycles->arm11 = wbi_arm11_readable();
    if (cycles->arm11)
        cycles->source = "arm11";
    else
        wbi_perf_open(cycles, child);
}

static inline void wbi_cycles_close(struct wbi_cycles *cycles) {
    if (cycles->perf >= 0)
        close(cycles->perf);
    cycles->perf = -1;
}

static inline void wbi_perf_read(struct wbi_cycles *cycles, struct wbi_perf_reading *reading) {
    /* A pinned event that found no free counter reads as end-of-file. */
    if (read(cycles->perf, reading, sizeof *reading) != (ssize_t)sizeof *reading)
        cycles->missing = "the cycle counter is taken: stop other profilers, or run `sudo sysctl "
                          "kernel.nmi_watchdog=0`";
}

static inline void wbi_arm11_add(struct wbi_cycles *cycles, uint32_t now_register, uint64_t now) {
    if (now - cycles->last_ns >= WBI_ARM11_LAP_NS)
        cycles->missing = "the 32-bit cycle counter may have gone round unseen in a step of over "
                          "3.5 s: time a shorter operation";
    cycles->total += (uint32_t)(now_register - cycles->last_register);
    cycles->last_register = now_register;
    cycles->last_ns = now;
}

static inline void wbi_cycles_start(struct wbi_cycles *cycles) {
    if (!cycles->source)
        return;
    cycles->missing = NULL;
    cycles->total = 0;
    if (cycles->arm11) {
        cycles->last_ns = wbi_now_ns();
        cycles->last_register = wbi_arm11_cycles();
    } else {
        wbi_perf_read(cycles, &cycles->first);
    }
}

/* Between start and stop, call this more often than WBI_ARM11_LAP_NS. */
static inline void wbi_cycles_poll(struct wbi_cycles *cycles) {
    if (cycles->arm11) {
        uint32_t now_register = wbi_arm11_cycles();
        wbi_arm11_add(cycles, now_register, wbi_now_ns());
    }
}

/* The cycles since the start; or 0, and `missing` says why. */
static inline uint64_t wbi_cycles_stop(struct wbi_cycles *cycles) {
    wbi_cycles_poll(cycles);
    if (cycles->perf >= 0) {
        struct wbi_perf_reading first = cycles->first, last = first;
        wbi_perf_read(cycles, &last);
        cycles->total = last.count - first.count;
        if (last.enabled_ns - first.enabled_ns != last.running_ns - first.running_ns)
            cycles->missing = "cycles were counted for only part of the time: stop other "
                              "profilers, and on a hybrid processor pin to a performance core";
    }
    if (!cycles->missing && !cycles->total)
        cycles->missing = "the cycle counter read zero: on a hybrid processor pin to a "
                          "performance core; in a virtual machine, turn on its PMU";
    return cycles->missing ? 0 : cycles->total;
}

#endif
