/* The stack peak of a call: paint the free stack, make the call, see how much paint is gone. */
#ifndef WATTBENCH_STACK_H
#define WATTBENCH_STACK_H

#include <stddef.h>
#include <stdint.h>

#define WBI_STACK_WORDS ((1u << 20) / sizeof(uint32_t))
#define WBI_STACK_PAINT 0xA5C35A3Cu

#if defined(__SANITIZE_ADDRESS__)
#define WBI_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WBI_ASAN 1
#endif
#endif

/* Gives the lowest address painted. */
static __attribute__((noinline, unused)) uintptr_t wbi_stack_paint(void) {
    volatile uint32_t area[WBI_STACK_WORDS];
    uintptr_t bottom = (uintptr_t)area;
    for (size_t i = 0; i < WBI_STACK_WORDS; i++)
        area[i] = WBI_STACK_PAINT;
    __asm__ volatile("" : "+r"(bottom)); /* compilers return null for a local's address */
    return bottom;
}

/* The lowest address written since. Inlined, so that looking wipes off no paint. */
static inline __attribute__((always_inline)) uintptr_t wbi_stack_reached(uintptr_t bottom) {
    const volatile uint32_t *word = (const volatile uint32_t *)bottom;
    const volatile uint32_t *end = word + WBI_STACK_WORDS;
    while (word < end && *word == WBI_STACK_PAINT)
        word++;
    return (uintptr_t)word;
}

#endif
