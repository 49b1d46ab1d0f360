//! The work of work.c under tango-bench. The variable UNITS says how many units one call does.
//! With CPU_TIME in its environment, it reads the thread's CPU time and not the wall clock.
use std::ffi::{c_char, CString};
use tango_bench::{benchmark_fn, metrics::CpuTime, tango_benchmarks, IntoBenchmarks};

extern "C" {
    fn prepare(name: *const c_char) -> extern "C" fn();
}

fn benchmarks() -> impl IntoBenchmarks {
    let units: u32 = env!("UNITS").parse().unwrap();
    ["hash", "power", "sort", "memory", "rare"].map(|name| {
        benchmark_fn(name, move |bencher| {
            let text = CString::new(name).unwrap();
            let unit = unsafe { prepare(text.as_ptr()) };
            let call = move || (0..units).for_each(|_| unit());
            match std::env::var_os("CPU_TIME") {
                Some(_) => bencher.metric::<CpuTime>().iter(call),
                None => bencher.iter(call),
            }
        })
    })
}

tango_benchmarks!(benchmarks());
