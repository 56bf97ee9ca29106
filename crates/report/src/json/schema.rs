//! Derives the published schemas from the types that are written, and keeps docs/ current.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use grader_engine::{CheckStatus, Topic};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::ReportJson;
use super::stress::StressJson;
use super::verify::VerifyJson;

/// Gives the schema of a type from another crate. Readers must allow new values, so an enum's are only examples.
macro_rules! described {
    ($name:ident, $title:literal, $schema:tt) => {
        pub(super) struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                $title.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

described!(VerdictJson, "Verdict", {
    "description": "Such as AC, WA, PA, TLE, MLE, OLE, RE, CE, JE, SKIP or NS. Only AC is a pass.",
    "type": "string",
});
described!(SeedJson, "Seed", {
    "description": "Below 2^31, so that it fits an `int` in any language.",
    "type": "integer",
    "minimum": 0,
});
described!(TopicJson, "Topic", {
    "type": "string",
    "examples": [
        Topic::InputsValid, Topic::InputsDistinct, Topic::Validators, Topic::AnswersCurrent,
        Topic::ReferenceRepeatable, Topic::Points, Topic::Solutions, Topic::Coverage, Topic::TimeLimit,
        Topic::Mutants,
    ],
});
described!(StandingJson, "Standing", {
    "description": "Where several apply, the greatest counts.",
    "type": "string",
    "examples": [
        CheckStatus::Passed, CheckStatus::Skipped, CheckStatus::Warning, CheckStatus::Failed,
        CheckStatus::JudgeError, CheckStatus::BadFile,
    ],
});

/// Strict validators refuse formats that the standard lacks, such as `uint64`.
fn drop_number_formats(schema: &mut Schema) {
    schema.remove("format");
}

fn derived<T: JsonSchema>(title: &str) -> Schema {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with_transform(RecursiveTransform(drop_number_formats));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    schema
}

fn assert_published(name: &str, schema: &Schema) {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    // Our types' names end in Json only to tell them from the judge's.
    let text = serde_json::to_string_pretty(schema)
        .unwrap()
        .replace("Json\"", "\"")
        + "\n";
    if std::env::var_os("GRADER_TEST_UPDATE").is_some() {
        fs::write(docs.join(name), &text).unwrap();
    }
    assert!(
        fs::read_to_string(docs.join(name)).is_ok_and(|published| published == text),
        "docs/{name} is out of date; run `GRADER_TEST_UPDATE=1 cargo test -p oj-grader-report schema`, \
         and check that fields are only added"
    );
}

#[test]
fn the_published_schema_of_the_report_is_current() {
    // `verify` writes the most fields, and the other commands leave its own out.
    let mut schema = derived::<VerifyJson>("grader report");
    let common = derived::<ReportJson>("").remove("required").unwrap();
    schema.insert("required".into(), common);
    assert_published("report.schema.json", &schema);
}

#[test]
fn the_published_schema_of_stress_is_current() {
    assert_published(
        "stress.schema.json",
        &derived::<StressJson>("grader stress"),
    );
}

#[test]
fn the_published_schema_of_a_suite_is_current() {
    assert_published(
        "suite.schema.json",
        &derived::<super::suite::SuiteJson<()>>("grader suite"),
    );
}

#[test]
fn the_published_schema_of_similarity_is_current() {
    assert_published(
        "similarity.schema.json",
        &derived::<super::similarity::SimilarityJson>("grader similarity"),
    );
}
