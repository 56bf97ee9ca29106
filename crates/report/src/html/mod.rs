//! The teacher's report: one offline file, which draws itself from the class's data.
//!
//! No text of a student's is ever markup. It travels as JSON, the scripts in `page/` put it in text
//! nodes, and the content security policy allows nothing but our own script and style.

mod data;
mod findings;
mod similarity;
mod sources;
#[cfg(test)]
mod tests;
mod texts;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use grader_model::{Report, Similarity};
use regex_lite::Regex;
use serde::Serialize;
use sha2::{Digest, Sha256};

use self::similarity::SimilarityData;

const BODY: &str = include_str!("page/body.html");
const STYLE: &str = concat!(
    include_str!("page/theme.css"),
    include_str!("page/overview.css"),
    include_str!("page/matrix.css"),
    include_str!("page/student.css"),
    include_str!("page/similar.css"),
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
    include_str!("page/similar.js"),
    include_str!("page/main.js"),
];

/// The page of `grader similar` is the report's section on similarity by itself.
const SIMILARITY_BODY: &str = concat!("<main>\n", include_str!("page/similar.html"), "</main>\n");
const SIMILARITY_MODULES: &[&str] = &[
    include_str!("page/elements.js"),
    include_str!("page/address.js"),
    include_str!("page/highlight.js"),
    include_str!("page/source.js"),
    include_str!("page/similar.js"),
    "drawSimilar();\nfollowAddress();\n",
];

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let body = BODY.replace(
        "</main>",
        concat!(include_str!("page/similar.html"), "</main>"),
    );
    let mut data = data_block("data", &data::ClassData::of(report))?;
    if let Some(found) = &report.similarity {
        data += &data_block("similarity", &SimilarityData::of(found))?;
    }
    write_page("Class report", &body, &data, MODULES, out)
}

pub fn write_similarity(found: &Similarity, out: &mut dyn Write) -> io::Result<()> {
    let data = data_block("similarity", &SimilarityData::of(found))?;
    write_page(
        "Similar submissions",
        SIMILARITY_BODY,
        &data,
        SIMILARITY_MODULES,
        out,
    )
}

fn data_block(id: &str, data: &impl Serialize) -> io::Result<String> {
    // Only `<` can end a script element or start a comment in one, and JSON has it only in strings.
    let json = serde_json::to_string(data)?.replace('<', r"\u003c");
    Ok(format!(
        "<script id=\"{id}\" type=\"application/json\">{json}</script>\n"
    ))
}

fn write_page(
    title: &str,
    body: &str,
    data: &str,
    modules: &[&str],
    out: &mut dyn Write,
) -> io::Result<()> {
    // A page on its own has nowhere to import from, so the modules become one.
    let import = Regex::new(r"(?m)^import [^;]*;\n").expect("the pattern is valid");
    let script = Vec::from_iter(modules.iter().map(|text| import.replace_all(text, ""))).join("\n");
    writeln!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src {}; style-src {}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{STYLE}</style>
</head>
<body>
{body}{data}<script type="module">{script}</script>
</body>
</html>"#,
        csp_hash(&script),
        csp_hash(STYLE),
    )
}

/// What a content security policy calls this very script or style.
fn csp_hash(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}
