//! End-to-end tests: the real `grader` executable, on real programs and real folders.

mod desk;
mod kit;
mod similar;

mod bundled;
mod class;
mod class_report;
mod counterexamples;
mod described;
mod feedback;
mod limits;
mod logging;
mod marble_routes;
mod marks;
mod mutants;
mod released;
mod shards;

// Installing.
mod ci_recipes;
mod init;

mod manual;
mod shells;

// Checkers and interactors.
mod checkers;
mod dialogue;
mod interaction;
mod passes;

// Containment.
#[cfg(target_os = "linux")]
mod containment;

// Sources and builds.
mod build_cache;
mod build_failures;
mod checks;
mod custom_languages;
mod doctor;
mod drivers;
mod encodings;
mod entry_points;
mod honest_users;
mod includes;
mod java;
mod known;
mod languages;
mod named_files;
mod packaged;
mod polygon;
mod programs;
mod projects;
mod runtimes;
mod shell_lines;
mod toolchains;
mod warm_builds;

// Many problems, and the solver's daily loop.
mod adding;
mod cargo_binaries;
mod debugging;
mod homework;
mod listening;
mod many;
mod running;

// Unit tests.
mod unit;

// Stress tests, setting and watching.
mod generate;
mod setter;
mod several_problems;
mod stress;
mod verify;
mod warm_python;
mod watch;

// Verdicts, reports and answers.
mod answers;
mod assignments;
mod case_files;
mod cms;
mod comparison;
mod default_validator;
mod dmoj;
mod downloads;
mod expect;
mod fixtures;
mod gradebooks;
mod gradescope;
mod icpc;
mod interruption;
mod measurement;
mod repeating;
mod reports;
mod reruns;
mod schemas;
mod scored_tasks;
mod screen;
mod selection;
mod streams;
mod teachers_mistakes;
mod vpl;
