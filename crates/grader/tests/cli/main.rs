//! End-to-end tests: the real `grader` executable, on real programs and real folders.

mod desk;

mod bundled;

// Containment.
#[cfg(target_os = "linux")]
mod containment;

// Sources and builds.

// Verdicts, reports and answers.
