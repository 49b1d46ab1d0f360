/* Preloaded, it sets a host's clocks OFFSET_S ahead and makes them gain DRIFT_PPM. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
    static int (*real)(clockid_t, struct timespec *);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    struct timespec up;
    if (real(clock, time) != 0 || real(CLOCK_MONOTONIC, &up) != 0)
        return -1;
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME || clock == CLOCK_BOOTTIME) {
        int64_t gained_ns = (int64_t)((up.tv_sec * 1e9 + up.tv_nsec) * (DRIFT_PPM / 1e6));
        int64_t ns = time->tv_nsec + gained_ns;
        time->tv_sec += OFFSET_S + ns / 1000000000;
        time->tv_nsec = ns % 1000000000;
    }
    return 0;
}
