/* Counters read straight from the processor: a fixed-rate timer, and the Pi 1's cycle counter. */
#ifndef WATTBENCH_REGISTERS_H
#define WATTBENCH_REGISTERS_H

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>

#if defined(__arm__) && (!defined(__thumb__) || defined(__thumb2__))
#define WBI_ARM32 1
#endif

/* Call only where wbi_ticks_source() names a timer. */
static inline uint64_t wbi_ticks(void) {
#if defined(__x86_64__) || defined(__i386__)
    uint32_t low, high;
    __asm__ volatile("lfence\n\trdtsc" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
#elif defined(WBI_ARM32)
    uint32_t low, high;
    __asm__ volatile("mrrc p15, 1, %0, %1, c14" : "=r"(low), "=r"(high) : : "memory");
    return (uint64_t)high << 32 | low;
#else
    return 0;
#endif
}

/* Call only where wbi_arm11_readable(). */
static inline uint32_t wbi_arm11_cycles(void) {
    uint32_t cycles = 0;
#ifdef WBI_ARM32
    __asm__ volatile("mrc p15, 0, %0, c15, c12, 1" : "=r"(cycles) : : "memory");
#endif
    return cycles;
}

#ifdef WBI_ARM32
static sigjmp_buf wbi_probe_exit;

static inline void wbi_leave_probe(int signal_number) { siglongjmp(wbi_probe_exit, signal_number); }

/* What `probe` answers, or 0 if it meets an instruction that this process may not run. */
static __attribute__((noinline, unused)) int wbi_guarded(int (*probe)(void)) {
    struct sigaction guard, previous;
    volatile int answer = 0;
    memset(&guard, 0, sizeof guard);
    guard.sa_handler = wbi_leave_probe;
    sigaction(SIGILL, &guard, &previous);
    if (!sigsetjmp(wbi_probe_exit, 1))
        answer = probe();
    sigaction(SIGILL, &previous, NULL);
    return answer;
}

static inline int wbi_probe_ticks(void) { return wbi_ticks() != 0; }

static inline int wbi_probe_arm11(void) {
    const uint32_t enabled = 1, every_64th_cycle = 8;
    uint32_t control, first = wbi_arm11_cycles();
    __asm__ volatile("mrc p15, 0, %0, c15, c12, 0" : "=r"(control));
    return (control & (enabled | every_64th_cycle)) == enabled && wbi_arm11_cycles() != first;
}
#endif

/* The timer's name, or NULL if there is none. May probe: ask once. */
static inline const char *wbi_ticks_source(void) {
#if defined(__x86_64__) || defined(__i386__)
    return "tsc";
#elif defined(__aarch64__)
    return "cntvct_el0";
#elif defined(WBI_ARM32)
    return wbi_guarded(wbi_probe_ticks) ? "cntvct" : NULL;
#else
    return NULL;
#endif
}

static inline int wbi_arm11_readable(void) {
#ifdef WBI_ARM32
    return wbi_guarded(wbi_probe_arm11);
#else
    return 0;
#endif
}

#endif
