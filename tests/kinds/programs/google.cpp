#include <benchmark/benchmark.h>

#include <cmath>

static void work(benchmark::State &state) {
    for (auto _ : state)
        for (int i = 0; i < 100; i++)
            benchmark::DoNotOptimize(i);
    state.SetComplexityN(state.range(0));
}
BENCHMARK(work)->Arg(1)->Arg(16)->Complexity();
BENCHMARK(work)->Name("odd<a*, (b+[c])>{$}|.")->Arg(1);
BENCHMARK(work)->Name("threaded")->Arg(1)->Threads(2);

static void exact(benchmark::State &state) {
    for (auto _ : state)
        state.SetIterationTime(0.25);
    state.SetBytesProcessed(state.iterations() * 100);
    state.counters["misses"] = 3;
    state.counters["energy"] = 7;
    state.counters["ratio"] = NAN;
}
BENCHMARK(exact)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(exact)->Name("repeated")->UseManualTime()->Repetitions(3);
BENCHMARK(exact)->Name("aggregated")->UseManualTime()->Repetitions(3)->ReportAggregatesOnly();

static void broken(benchmark::State &state) { state.SkipWithError("no \"device\""); }
BENCHMARK(broken);

BENCHMARK_MAIN();
