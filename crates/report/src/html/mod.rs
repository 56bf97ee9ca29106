//! The teacher's report: one offline file, which draws itself from the class's data.
//!
//! No text of a student's is ever markup. It travels as JSON, the scripts in `page/` put it in text
//! nodes, and the content security policy allows nothing but our own script and style.

mod data;
mod findings;
mod sources;
#[cfg(test)]
mod tests;
mod texts;

use std::io::{self, Write};
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use grader_model::Report;
use regex_lite::Regex;
use sha2::{Digest, Sha256};

const BODY: &str = include_str!("page/body.html");
const STYLE: &str = concat!(
    include_str!("page/theme.css"),
    include_str!("page/overview.css"),
    include_str!("page/matrix.css"),
    include_str!("page/student.css"),
    include_str!("page/source.css"),
    include_str!("page/review.css"),
    include_str!("page/print.css"),
);
/// The scripts, each after those that it imports. Once joined, they share one scope.
const MODULES: &[&str] = &[
    include_str!("page/data.js"),
    include_str!("page/elements.js"),
    include_str!("page/address.js"),
    include_str!("page/views.js"),
    include_str!("page/edits.js"),
    include_str!("page/highlight.js"),
    include_str!("page/source.js"),
    include_str!("page/listing.js"),
    include_str!("page/matrix.js"),
    include_str!("page/cursor.js"),
    include_str!("page/case.js"),
    include_str!("page/review.js"),
    include_str!("page/student.js"),
    include_str!("page/saving.js"),
    include_str!("page/patterns.js"),
    include_str!("page/overview.js"),
    include_str!("page/print.js"),
    include_str!("page/main.js"),
];

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let script = &*SCRIPT;
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src {}; style-src {}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Class report</title>
<style>{STYLE}</style>
</head>
<body>
{BODY}<script id="data" type="application/json">"#,
        csp_hash(script),
        csp_hash(STYLE),
    )?;
    // Only `<` can end a script element or start a comment in one, and JSON has it only in strings.
    let json = serde_json::to_string(&data::ClassData::of(report))?;
    out.write_all(json.replace('<', r"\u003c").as_bytes())?;
    writeln!(
        out,
        "</script>\n<script type=\"module\">{script}</script>\n</body>\n</html>"
    )
}

/// The modules as one, since a page on its own has nowhere to import from.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let import = Regex::new(r"(?m)^import [^;]*;\n").expect("the pattern is valid");
    Vec::from_iter(MODULES.iter().map(|text| import.replace_all(text, ""))).join("\n")
});

/// What a content security policy calls this very script or style.
fn csp_hash(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}
