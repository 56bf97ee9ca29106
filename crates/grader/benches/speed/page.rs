//! Opening the report of a large class in Chromium, against opening an empty page.

use crate::bench::{Bench, GRADER, SUM, compare_with_first, expect, subject};

pub(crate) fn opening(bench: &Bench) {
    println!(
        "\nThe report on 1,000 students by 100 cases, from Chromium's start to the drawn page"
    );
    bench.sums("cases", 100);
    for student in 0..1000 {
        // There are 50 programs, each wrong in its own way on half of the cases.
        let source = SUM.replace("a + b", &format!("a + b + a % 2 * {}", student % 50));
        bench.write(&format!("class/s{student}/main.c"), source);
    }
    expect(
        bench
            .command(GRADER)
            .args(["grade", "class", "-p", "cases", "-o", "out"]),
        0,
    );
    bench.write("empty.html", "");
    let open = |page: &'static str| {
        subject(page, move || {
            let mut chromium = bench.command("chromium");
            chromium.args([
                "--headless",
                "--disable-gpu",
                "--disable-background-networking",
            ]);
            chromium.args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            );
            chromium.arg(format!(
                "--user-data-dir={}",
                bench.path("browser").display()
            ));
            chromium.arg(format!("--screenshot={}", bench.path("page.png").display()));
            expect(chromium.arg(bench.path(page)), 0);
        })
    };
    compare_with_first(5, &[open("empty.html"), open("out/report.html")]);
}
