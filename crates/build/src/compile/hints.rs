//! Likely causes of a compile error that the compiler's message doesn't make plain.

use grader_files::is_one_of;
use grader_model::Hint;
use oj_sandbox::Level;

use crate::Language;
use crate::language::Assembly;
use crate::package::UNUSED_MAIN;
use crate::pattern::regex;
use crate::sources::SourceSet;

const WINDOWS_HEADERS: &str = "conio.h dos.h pch.h stdafx.h tchar.h windows.h";

/// The most characters of a warning that a hint shows.
const LONGEST_WARNING: usize = 200;

/// The warning of gcc or clang that is likeliest to explain a failed run, among those about the
/// solution's own code.
pub(super) fn warning(log: &str, sources: &SourceSet) -> Option<String> {
    let mut warnings = Vec::new();
    let mut is_called = true;
    for line in log.lines() {
        if line.contains(": In ") || line.contains(": At ") {
            is_called = !line.contains(UNUSED_MAIN);
        }
        if let Some(found) =
            regex!(r"^([^:]+):(\d+):\d+: warning: (.*?)(?: \[-W(.*)\])?$").captures(line)
            && is_called
            && sources.is_solutions_own(found[1].as_ref())
            && let kind = found.get(4).map_or("", |kind| kind.as_str())
            && !regex!("unused|deprecated|write-strings|pragma|implicit-int").is_match(kind)
        {
            warnings.push((
                kind != "return-type",
                format!("{}:{}: {}", &found[1], &found[2], &found[3]),
            ));
        }
    }
    let (_, warning) = warnings.into_iter().min_by_key(|(is_minor, _)| *is_minor)?;
    Some(warning.chars().take(LONGEST_WARNING).collect())
}

/// Each warning about the solution's own code, on a line of its own.
pub(super) fn all_warnings(log: &str, sources: &SourceSet) -> Option<String> {
    let found = regex!(r"(?m)^([^:\n]+):\d+:\d+: warning: .*").captures_iter(log);
    let own = found.filter(|found| sources.is_solutions_own(found[1].as_ref()));
    let lines = Vec::from_iter(own.map(|found| found[0].replacen(" warning:", "", 1)));
    (!lines.is_empty()).then(|| lines.join("\n"))
}

pub(super) fn for_log(log: &str, language: &Language, level: Level) -> Option<Hint> {
    if language.assembly == Assembly::Cargo {
        if regex!("workspace root|failed to load manifest|failed to read `").is_match(log) {
            return Some(Hint::new(
                "a package has its neighbours only if their workspace lists it under `members`; build it yourself and name the executable",
            ));
        }
        if log.contains("offline") {
            return Some(Hint::new(
                "builds have no network; run `cargo fetch` in the package first",
            ));
        }
    }
    if regex!(r"testlib\.h(: No such file|' file not found)").is_match(log) {
        return Some(Hint::new(
            "grader doesn't come with testlib.h; put it beside the source that includes it, or in files/ in a Polygon package",
        ));
    }
    if let Some(missing) =
        regex!(r"error: '?([\w/+.]+)(?:: No such file|' file not found)").captures(log)
    {
        let header = &missing[1];
        if language.name == "c" && (header == "bits/stdc++.h" || !header.contains('.')) {
            return Some(Hint::new(
                "this is C++, but it is compiled as C unless its name ends in .cpp",
            ));
        }
        if is_one_of(header, WINDOWS_HEADERS) {
            return Some(Hint::new(format!(
                "{header} exists only on Windows, so the program must do without it"
            )));
        }
    }
    let lacks_a_file = regex!("No such file|Permission denied|file not found").is_match(log);
    (lacks_a_file && level != Level::Off).then(|| {
        Hint::with_remedy(
            "the compiler sees only the program's own files",
            "name a shared folder under `library` in grader.toml, or open it with --allow-read PATH",
        )
    })
}
