//! Reads the reports of AddressSanitizer and UndefinedBehaviorSanitizer.

use oj_sandbox::Captured;

use crate::pattern::regex;

/// The lines of a report that are shown.
const EXCERPT_LINES: usize = 10;
/// Of those, the most that go to what the program itself wrote last.
const OWN_LINES: usize = 4;

pub(super) struct SanitizerReport {
    /// What went wrong, such as "heap-buffer-overflow".
    pub kind: String,
    /// The report, from its first line on.
    pub text: String,
    /// What was written before the report.
    before: String,
}

impl SanitizerReport {
    pub(super) fn find(stderr: &Captured) -> Option<Self> {
        [stderr.tail(), stderr.head()]
            .into_iter()
            .find_map(|part| Self::find_in(&String::from_utf8_lossy(part)))
    }

    fn find_in(text: &str) -> Option<Self> {
        let address = regex!(r"(?m)^==\d+== ?ERROR: \w+Sanitizer:? ((?:attempting )?[\w-]+)");
        let undefined = regex!(r"(?m)^.*:\d+:\d+: runtime error: (.*)");
        let found = address
            .captures(text)
            .or_else(|| undefined.captures_iter(text).last())?;
        let (before, report) = text.split_at(found.get(0)?.start());
        let kind = match &found[1] {
            "ABRT" => reason_for_abort(before).unwrap_or_else(|| "abort".into()),
            kind => kind.into(),
        };
        Some(Self {
            kind,
            text: report.into(),
            before: before.into(),
        })
    }
}

/// What the C or C++ library printed as it gave up.
fn reason_for_abort(text: &str) -> Option<String> {
    let reason = regex!(
        r"(?ms)^Error: (.*?)\.?\n\n|(Assertion [`'][^\n]*' failed)|throwing an instance of '([^\n]*)'"
    );
    let words = super::last_capture(reason, text)?.split_whitespace();
    Some(Vec::from_iter(words).join(" "))
}

/// The program's last lines and the start of a sanitizer's report, less the frames in system libraries.
/// The end of a long report says nothing of where the fault is.
pub fn sanitizer_excerpt(stderr: &Captured) -> Option<Vec<u8>> {
    let report = SanitizerReport::find(stderr)?;
    let is_noise = regex!(
        r"^\s*$|^\s*#\d+ (?:.* )?\(?(?:/usr/|/lib|\.\./|<null>|(?:assert|csu|nptl|stdlib)/\w+\.c:)|^\s*#\d+ .*\+0x\w+\)"
    );
    let lines = report.text.lines().filter(|line| !is_noise.is_match(line));
    let lines =
        lines.take_while(|line| !line.starts_with("SUMMARY") && !line.contains("can not provide"));
    let starts_report = regex!(r"^(?:/usr/|={20}|\w+Sanitizer:)");
    let own = Vec::from_iter(
        report
            .before
            .lines()
            .take_while(|line| !starts_report.is_match(line)),
    );
    let own = &own[own.len().saturating_sub(OWN_LINES)..];
    // Addresses and process ids would make every run's feedback differ.
    let varying = regex!(r"==\d+==| at pc .*| \(pc .*|(0x)[0-9a-f]{6,}");
    let steady = lines.map(|line| varying.replace_all(line, "$1").replace("0x", "0x…"));
    let all = own.iter().map(|&line| line.to_owned()).chain(steady);
    Some(String::from_iter(all.take(EXCERPT_LINES).map(|line| line + "\n")).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abort_is_explained_by_what_came_before_it() {
        let text = "Error: attempt to subscript container with out-of-bounds index 5, but \ncontainer only holds 3 elements.\n\nObjects involved\n==7==ERROR: AddressSanitizer: ABRT on unknown address\n";
        let kind = SanitizerReport::find_in(text).unwrap().kind;
        assert_eq!(
            kind,
            "attempt to subscript container with out-of-bounds index 5, but container only holds 3 elements"
        );
    }

    #[test]
    fn the_excerpt_keeps_the_line_of_a_long_report() {
        let mut stderr = Captured::default();
        stderr.push(b"debug\n==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010 at pc 0x4 bp 0x7\n");
        stderr.push(b"    #0 0x7f1234567890 in memcpy ../../src/libsanitizer/a.inc:9\n    #1 0x55d123456789 in main sol.c:12\n");
        stderr.push(&b"  shadow bytes\n".repeat(2000));
        let excerpt = String::from_utf8(sanitizer_excerpt(&stderr).unwrap()).unwrap();
        assert!(excerpt.starts_with("debug\nERROR: AddressSanitizer: heap-use-after-free on address 0x…\n    #1 0x… in main sol.c:12\n"), "{excerpt}");
    }
}
