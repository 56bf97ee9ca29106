//! What `fuzz/run` feeds: every parser of ours, with what must hold of its results.
//!
//! A target takes any bytes, and panics on a fault. Checks that need a module's private items are
//! in that module's own `fuzzing`.

mod checks;
mod classes;
mod many;
mod olympiads;
mod problems;
mod scratch;
mod texts;
mod unit_tests;

/// By the name of its folder of seeds.
pub type Target = (&'static str, fn(&[u8]));

/// This crate's fuzz targets.
pub const TARGETS: &[Target] = &[
    ("baselines", many::baseline),
    ("cases", problems::cases),
    ("checks", checks::code_or_log),
    ("cms", olympiads::cms),
    ("compare", texts::comparison),
    ("dmoj", olympiads::dmoj),
    ("download", classes::download),
    ("encodings", texts::encodings),
    ("listen", many::sent_problem),
    ("input", grader_input::fuzzing::check),
    ("packages", problems::package),
    ("repositories", many::repository),
    ("results", unit_tests::results),
    ("reviews", classes::review),
    ("settings", problems::settings),
    ("shards", classes::shard),
    ("sheets", classes::sheet),
    ("shrink", grader_engine::fuzzing::check),
    ("sources", texts::source),
    ("suites", problems::suite),
    ("unit", unit_tests::folder),
    ("vpl", problems::vpl),
    ("words", texts::words),
];

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::TARGETS;

    #[test]
    fn every_target_takes_its_seeds_whole_and_damaged() {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds");
        for (name, target) in TARGETS {
            let files = Vec::from_iter(fs::read_dir(seeds.join(name)).unwrap());
            assert!(!files.is_empty(), "{name} has no seeds");
            for file in files {
                let seed = fs::read(file.unwrap().path()).unwrap();
                target(&seed);
                for cut in (0..seed.len()).step_by(seed.len() / 8 + 1) {
                    target(&seed[..cut]);
                    target(&[&seed[..cut], &seed[cut + 1..]].concat());
                }
            }
        }
    }
}
