//! End-to-end tests: the real `grader` executable, on real programs and real folders.

mod desk;

mod bundled;

// Containment.

// Sources and builds.

// Verdicts, reports and answers.
