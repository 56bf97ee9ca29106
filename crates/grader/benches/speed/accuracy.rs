//! Whether verdicts and figures can be trusted.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::bench::{Bench, LEVELS, SPIN};

const RUNS: usize = 200;
const LIMIT_MS: usize = 200;

/// Touches as many megabytes as its input says.
const TOUCH: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(void) {
    long mb; if (scanf("%ld", &mb) != 1) return 1;
    volatile char *memory = malloc(mb << 20);
    for (long i = 0; i < mb << 20; i += 4096) memory[i] = 1;
    puts("ok");
}"#;

pub(crate) fn steady_verdicts(bench: &Bench) {
    println!("\n{RUNS} runs under a limit of {LIMIT_MS} ms, while every core is busy");
    let program = bench.compile("spin", SPIN, &[]);
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| while !std::hint::black_box(done.load(Ordering::Relaxed)) {});
        }
        let measure = scope.spawn(|| {
            for percent in [70, 130] {
                let folder = format!("use{percent}");
                bench.cases(&folder, RUNS, |_| {
                    (format!("{}\n", LIMIT_MS * percent / 100), "ok\n".into())
                });
                let mut verdicts = BTreeMap::<String, usize>::new();
                for case in bench.results(&format!("{program} -p {folder} -t {LIMIT_MS}ms")) {
                    *verdicts
                        .entry(case["verdict"].as_str().unwrap().into())
                        .or_default() += 1;
                }
                println!("  {percent:>3}% of the limit: {verdicts:?}");
            }
        });
        let measured = measure.join();
        done.store(true, Ordering::Relaxed);
        measured.unwrap();
    });
}

pub(crate) fn reported_memory(bench: &Bench) {
    println!("\nReported memory against GNU time, from a grader that holds 100,000 more cases");
    let sizes = [0, 10, 100, 400];
    bench.cases("touch/sizes", sizes.len(), |index| {
        (format!("{}\n", sizes[index]), "ok\n".into())
    });
    // The first of these fails, and the rest only make the grader large.
    bench.cases("touch/skipped", 100_000, |_| ("0\n".into(), "no\n".into()));
    for (linking, flags) in [("dynamic", &[][..]), ("static", &["-static"])] {
        let program = bench.compile(linking, TOUCH, flags);
        let reports = LEVELS.map(|level| {
            bench.results(&format!("{program} -p touch --fail-fast --sandbox {level}"))
        });
        for (index, size) in sizes.iter().enumerate() {
            let time =
                bench.peak_kb(&program, Some(&format!("touch/sizes/{index}.in"))) as f64 / 1024.0;
            let ours = reports
                .each_ref()
                .map(|cases| cases[index]["memory_bytes"].as_f64().unwrap() / f64::from(1 << 20));
            println!(
                "  {linking:<7} touching {size:>3} MB: time {time:>5.1} MB, {} {:>5.1} MB, {} {:>5.1} MB",
                LEVELS[0], ours[0], LEVELS[1], ours[1]
            );
        }
    }
}
