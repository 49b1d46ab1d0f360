// The same three operations for wattbench.h and, with -DPEER, for Google Benchmark.
#include <cstdint>

static uint64_t state = 3;

// Each step waits for the last, so the time hardly depends on where the code is placed.
template <int Steps>
static inline void operation() {
    uint64_t value = state;
    for (int i = 0; i < Steps; i++)
        value = value * value + 1;
    state = value;
    __asm__ volatile("" : : "r"(&state) : "memory");
}

#ifdef PEER
#include <benchmark/benchmark.h>

template <int Steps>
static void repeat(benchmark::State &loop) {
    for (auto _ : loop)
        operation<Steps>();
}
BENCHMARK(repeat<8>)->Name("10 ns");
BENCHMARK(repeat<800>)->Name("1 us");
BENCHMARK(repeat<800000>)->Name("1 ms");
BENCHMARK_MAIN();
#else
#include <wattbench.h>

template <int Steps>
static void repeat(const char *name) {
#ifdef LAMBDA
    wb_time(name, [] { operation<Steps>(); });
#else
    WB_TIME(name) { operation<Steps>(); }
#endif
}

int main() {
    repeat<8>("10 ns");
    repeat<800>("1 us");
    repeat<800000>("1 ms");
    return wb_finish();
}
#endif
