//! Measures the grader beside its baselines and peers, interleaved in one run.
//!
//! `cargo bench -p oj-grader` runs every section, and `cargo bench -p oj-grader -- tiny large` some.
//! It needs `cc`, `cmp`, `xargs` and GNU time. `oj` is measured if it is on PATH.
//! GRADER_BENCH_STUDENTS sets the size of the classes in the sections for languages.

mod accuracy;
mod bench;
mod class;
mod languages;
mod large;
mod mutants;
mod overhead;
mod page;
mod python;
mod scale;
mod similarity;
mod stress;

use bench::Bench;

type Section = (&'static str, fn(&Bench));

const SECTIONS: &[Section] = &[
    ("tiny", overhead::tiny_cases),
    ("one", overhead::one_case),
    ("fixtures", overhead::fixtures),
    ("large", large::outputs),
    ("many", scale::many_cases),
    ("cores", scale::two_cores),
    ("repository", scale::repository),
    ("class", class::grading),
    ("page", page::opening),
    ("similar", similarity::large_class),
    ("ir-plag", similarity::ir_plag),
    ("python", python::class),
    ("numpy", python::numpy),
    ("cpp", languages::cpp),
    ("java", languages::java),
    ("go", languages::go),
    ("stress", stress::throughput),
    ("python-stress", python::stress),
    ("mutants", mutants::maze),
    ("steady", accuracy::steady_verdicts),
    ("memory", accuracy::reported_memory),
];

fn main() {
    let asked: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let names: Vec<_> = SECTIONS.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = asked.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!(
            "there is no section `{unknown}`; choose from {}",
            names.join(", ")
        );
        std::process::exit(2);
    }
    for &(name, section) in SECTIONS {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            section(&Bench::new());
        }
    }
}
