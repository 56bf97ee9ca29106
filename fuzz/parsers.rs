//! Feeds libFuzzer's inputs to the target that `FUZZ_TARGET` names. `fuzz/run` starts it.

#![no_main]

use std::sync::LazyLock;

use oj_grader::fuzzing::{TARGETS, Target};

const MARBLE: Target = ("marble", marble_escape::fuzzing::target);

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let mut targets = TARGETS.iter().chain([&MARBLE]);
    let found = targets.find(|(name, _)| *name == wanted);
    found.expect("FUZZ_TARGET names a folder of fuzz/seeds").1
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
