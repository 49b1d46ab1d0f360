/* The host's monotonic clock. The runner and the benchmarks share it, so their stamps compare. */
#ifndef WATTBENCH_CLOCK_H
#define WATTBENCH_CLOCK_H

#include <stdint.h>
#include <time.h>

#ifndef CLOCK_MONOTONIC
#error "strict ISO C hides POSIX: include wattbench.h first, or compile with -D_DEFAULT_SOURCE"
#endif

static inline uint64_t wbi_now_ns(void) {
    struct timespec now;
#ifdef __APPLE__
    /* CLOCK_MONOTONIC has microsecond steps there. */
    clock_gettime(CLOCK_UPTIME_RAW, &now);
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#endif
