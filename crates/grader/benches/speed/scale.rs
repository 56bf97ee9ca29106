//! More cases, and more cores.

use crate::bench::{Bench, SUM, expect, median_times, row, subject, timed};

/// A fixed amount of work, so that its time shows what else takes the core.
const WORK: &str = r#"#include <stdio.h>
int main(void) {
    unsigned long x = 1;
    for (long i = 0; i < 100000000; i++) x = x * 6364136223846793005 + (x >> 29);
    puts(x ? "ok" : "zero");
}"#;

pub(crate) fn many_cases(bench: &Bench) {
    println!("\nMany tiny cases, two jobs");
    let program = bench.compile("sum", SUM, &["-static"]);
    let counts = [10_000, 100_000];
    let args = |count| format!("{program} -j 2 -p n{count} --json report.json");
    counts
        .iter()
        .for_each(|&count| bench.sums(&format!("n{count}"), count));
    expect(&mut bench.command("sync"), 0);
    let run = |count| {
        subject(format!("{count} cases"), move || {
            expect(&mut bench.test(&args(count)), 0)
        })
    };
    let subjects = counts.map(run);
    let times = median_times(3, &subjects);
    let each = [0, 1].map(|index| times[index] / counts[index] as u32);
    let peaks = counts.map(|count| bench.peak_kb(&format!("grader test {}", args(count)), None));
    for index in [0, 1] {
        let (ratio, peak) = (
            each[index].div_duration_f64(each[0]),
            peaks[index] as f64 / 1024.0,
        );
        row(
            &subjects[index].0,
            times[index],
            &format!("{ratio:.2}x the time a case, {peak:.1} MB"),
        );
    }
    println!(
        "  {} bytes for each further case",
        (peaks[1] - peaks[0]) * 1024 / (counts[1] - counts[0]) as u64
    );
}

pub(crate) fn two_cores(bench: &Bench) {
    println!("\n20 CPU-bound cases");
    let program = &bench.compile("work", WORK, &[]);
    bench.cases("busy", 20, |_| (String::new(), "ok\n".into()));
    let run = |jobs| {
        subject(format!("--jobs {jobs}"), move || {
            expect(&mut bench.test(&format!("{program} -p busy -j {jobs}")), 0)
        })
    };
    let subjects = [1, 2].map(run);
    let times = median_times(5, &subjects);
    for ((name, _), time) in subjects.iter().zip(&times) {
        row(
            name,
            *time,
            &format!("{:.2}x as fast", times[0].div_duration_f64(*time)),
        );
    }
}

pub(crate) fn repository(bench: &Bench) {
    const PROBLEMS: usize = 500;
    println!("\n{PROBLEMS} problems, each with a C solution and 5 cases, two jobs");
    bench.write("repo/grader.toml", "library = ['lib']");
    bench.write("repo/lib/zero.h", "#define ZERO 0\n");
    let solve = |index: usize, edit: usize| {
        bench.write(
            &format!("repo/p{index}/sol.c"),
            format!("#include \"zero.h\"\n{SUM}\nint edit = {edit}, problem = {index};"),
        )
    };
    for index in 0..PROBLEMS {
        bench.sums(&format!("repo/p{index}/test"), 5);
        solve(index, 0);
    }
    let run = |flags: &str| expect(&mut bench.test(&format!("--all -p repo -j 2{flags}")), 0);
    let first = timed(|| run(""));
    row("first run", first, "");
    let edits = std::cell::Cell::new(0);
    let subjects = [
        subject("again, with the builds cached", || run("")),
        subject("--changed, nothing changed", || run(" --changed")),
        subject("--changed, one solution edited", || {
            edits.set(edits.get() + 1);
            solve(7, edits.get());
            run(" --changed");
        }),
    ];
    for ((name, _), time) in subjects.iter().zip(median_times(3, &subjects)) {
        row(name, time, &format!("{:.4}x", time.div_duration_f64(first)));
    }
}
