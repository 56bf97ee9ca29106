//! Programs, problems and observations that the tests of verdicts share.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::desk::{Desk, Run, contained_levels, skip};

/// Every program ends by itself within 30 seconds, whatever the sandbox does.
const PRELUDE: &str = r#"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
/* Spins until this process has used `ms` of CPU time, however busy the machine is. */
static void burn(long ms) {
    struct timespec t;
    do {
        for (volatile int i = 0; i < 20000; i++);
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
    } while (t.tv_sec * 1000 + t.tv_nsec / 1000000 < ms);
}
static void touch(volatile char *memory, long mb) {
    for (long i = 0; i < mb << 20; i += 4096) memory[i] = 1;
}
static int number(void) { int n = 0; scanf("%d", &n); return n; }
"#;

/// Every level that works here, `off` included.
pub(crate) fn levels() -> &'static [&'static str] {
    static LEVELS: LazyLock<Vec<&str>> =
        LazyLock::new(|| [contained_levels(), vec!["off"]].concat());
    &LEVELS
}

/// Compiles `./prog` from the body of its `main`, after any other `definitions`.
pub(crate) fn c_program(desk: &Desk, definitions: &str, body: &str) {
    named_c_program(desk, "prog", definitions, body);
}

pub(crate) fn named_c_program(desk: &Desk, name: &str, definitions: &str, body: &str) {
    let main = format!("int main(int argc, char **argv) {{ alarm(30); {body} return 0; }}");
    desk.compile(name, &format!("{PRELUDE}{definitions}\n{main}"));
}

pub(crate) fn script(desk: &Desk, name: &str, body: &str) {
    let path = desk.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Cases whose input and answer are both their name, so `cat` solves them.
pub(crate) fn echo_cases(names: &[&str]) -> Desk {
    let desk = Desk::new();
    for name in names {
        desk.case(name, format!("{name}\n"), format!("{name}\n"));
    }
    desk
}

pub(crate) fn zip(desk: &Desk, name: &str, entries: &[(&str, &str)]) {
    let mut zip = zip::ZipWriter::new(fs::File::create(desk.path(name)).unwrap());
    for (name, content) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

/// One field of every case, joined by spaces.
#[track_caller]
pub(crate) fn column(run: &Run, field: &str) -> String {
    let submission = run.submission();
    let cases = submission["cases"].as_array().unwrap().iter();
    let cells = cases.map(|case| {
        case[field]
            .as_str()
            .map_or_else(|| case[field].to_string(), Into::into)
    });
    cells.collect::<Vec<_>>().join(" ")
}

pub(crate) fn read(desk: &Desk, name: &str) -> String {
    fs::read_to_string(desk.path(name)).unwrap()
}

/// The names in a folder, sorted.
pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().display().to_string())
        .collect();
    names.sort();
    names
}

/// A word that only this desk's programs have on their command line.
pub(crate) fn tag(desk: &Desk) -> String {
    format!("tag-{}", desk.root.file_name().unwrap().display())
}

pub(crate) fn can_list_processes() -> bool {
    let can = Path::new("/proc/self/cmdline").exists();
    if !can {
        skip("there is no /proc");
    }
    can
}

/// How many processes have this desk's tag as an argument of its own.
pub(crate) fn tagged_processes(desk: &Desk) -> usize {
    let tag = tag(desk);
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes
        .filter_map(|process| fs::read(process.path().join("cmdline")).ok())
        .filter(|line| {
            line.split(|&byte| byte == 0)
                .any(|word| word == tag.as_bytes())
        })
        .count()
}

/// Gives up before a test's program would end by itself.
#[track_caller]
pub(crate) fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(20),
            "gave up waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}
