/* Jobs inherit their cores from the runner, which is the cheapest way to start them there. */
#include "runner.h"

int watched_core = -1, core_count = 1;

#ifdef __linux__
#include <sched.h>

static cpu_set_t for_jobs, others;
static enum { ANYWHERE, WITH_JOBS, ASIDE } place;

static int fastest(const cpu_set_t *allowed) {
    int best = 0;
    int64_t best_capacity = UNKNOWN, best_clock = UNKNOWN;
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, allowed))
            continue;
        int64_t capacity = read_number(sysfs("devices/system/cpu/cpu%d/cpu_capacity", core));
        int64_t clock =
            read_number(sysfs("devices/system/cpu/cpu%d/cpufreq/cpuinfo_max_freq", core));
        /* Of equals the last, because interrupts favour the first. */
        if (capacity > best_capacity || (capacity == best_capacity && clock >= best_clock)) {
            best = core;
            best_capacity = capacity;
            best_clock = clock;
        }
    }
    return best;
}

static void choose_listed(void) {
    cpu_set_t granted;
    for (const char *item = options.pin; item; item = strchr(item, ',')) {
        item += *item == ',';
        CPU_SET(atoi(item), &for_jobs);
    }
    if (sched_setaffinity(0, sizeof for_jobs, &for_jobs) ||
        sched_getaffinity(0, sizeof granted, &granted) || !CPU_EQUAL(&granted, &for_jobs))
        fail("cannot pin to cores %s: the host has %ld, numbered from 0, and this login may not "
             "have them all; change noise.pin",
             options.pin, sysconf(_SC_NPROCESSORS_ONLN));
}

void cores_choose(void) {
    if (sched_getaffinity(0, sizeof others, &others))
        fail("cannot learn the host's cores: %s", strerror(errno));
    if (!strcmp(options.pin, "none"))
        for_jobs = others;
    else if (!strcmp(options.pin, "fast"))
        CPU_SET(fastest(&others), &for_jobs);
    else
        choose_listed();
    core_count = CPU_COUNT(&for_jobs);
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, &for_jobs)) {
            watched_core = core;
            CPU_CLR(core, &others);
        }
    }
}

void cores_join_jobs(void) {
    if (place != WITH_JOBS && sched_setaffinity(0, sizeof for_jobs, &for_jobs))
        fail("cannot pin to core %d: %s; change noise.pin", watched_core, strerror(errno));
    place = WITH_JOBS;
}

void cores_step_aside(void) {
    if (place != ASIDE && CPU_COUNT(&others))
        sched_setaffinity(0, sizeof others, &others);
    place = ASIDE;
}

#else

void cores_choose(void) {
    core_count = (int)sysconf(_SC_NPROCESSORS_ONLN);
    if (strcmp(options.pin, "none") && strcmp(options.pin, "fast"))
        notice(true, "jobs are not pinned to cores %s, which needs Linux; remove noise.pin",
               options.pin);
}

void cores_join_jobs(void) {}

void cores_step_aside(void) {}

#endif
