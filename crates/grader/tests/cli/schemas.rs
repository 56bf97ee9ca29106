//! Real reports against the published schemas, by Python's `jsonschema`.

use std::process::Command;

use serde_json::{Value, json};

use crate::desk::{Desk, Run, skip};

const REPORT: &str = include_str!("../../../../docs/report.schema.json");
const STRESS: &str = include_str!("../../../../docs/stress.schema.json");
const TOOLS: &str = r#"
reference = "cat"
generator = "echo"
groups.sample.points = 0
groups.secret = { points = 10, requires = ["sample"] }
"#;

struct Validator {
    python: &'static str,
    desk: Desk,
}

impl Validator {
    fn find() -> Option<Self> {
        // A distribution's package is for its own Python, which may not be the first on PATH.
        let python = ["python3", "/usr/bin/python3"].into_iter().find(|python| {
            let import = Command::new(python)
                .args(["-c", "import jsonschema"])
                .output();
            import.is_ok_and(|output| output.status.success())
        });
        if python.is_none() {
            skip("Python's jsonschema is not installed");
        }
        Some(Self {
            python: python?,
            desk: Desk::new(),
        })
    }

    /// It checks the schema itself too.
    fn check(&self, schema: &str, reports: &[Value]) -> Run {
        let mut command = self.desk.command(self.python);
        command
            .args(["-m", "jsonschema"])
            .arg(self.desk.write("schema", schema));
        for (number, report) in reports.iter().enumerate() {
            command
                .arg("-i")
                .arg(self.desk.write(number.to_string(), report.to_string()));
        }
        Run::of(&mut command)
    }

    /// They fit the schema, and have no field that it leaves out.
    fn accepts_in_full(&self, schema: &str, reports: &[Value]) {
        self.check(schema, reports).exits(0);
        let mut strict = serde_json::from_str(schema).unwrap();
        close(&mut strict);
        self.check(&strict.to_string(), reports).exits(0);
    }
}

fn close(schema: &mut Value) {
    if let Value::Object(fields) = schema {
        fields.values_mut().for_each(close);
        if fields.contains_key("properties") {
            fields.insert("additionalProperties".into(), false.into());
        }
    }
}

fn course() -> Desk {
    let desk = Desk::new();
    desk.write("cases/problem.toml", TOOLS);
    desk.case("sample/1", "a\n", "a\n");
    desk.case("secret/1", "b\n", "b\n");
    desk.write("cases/submissions/wrong_answer/mute.c", "int main(void) {}");
    desk.write("class/mute.c", "int main(void) {}");
    desk.write("class/broken.c", "int main(");
    desk.write("class/essay/essay.pdf", "%PDF-1.4");
    desk
}

fn json_of(desk: &Desk, call: &[&str], code: i32) -> Value {
    desk.grader(&[call, &["--json", "-"]].concat())
        .exits(code)
        .json()
}

#[test]
fn reports_of_every_command_and_outcome_fit() {
    let Some(validator) = Validator::find() else {
        return;
    };
    let desk = course();
    let class = json_of(
        &desk,
        &["grade", "class", "-o", "graded", "--counterexamples"],
        0,
    );
    assert!(class["submissions"][2]["counterexample"].is_object());
    let reports = [
        class,
        json_of(&desk, &["test", "cat", "--float-tolerance", "0.1"], 0),
        json_of(&desk, &["test", "false", "--fail-fast"], 1),
        json_of(&desk, &["test", "class/broken.c"], 1),
        json_of(&desk, &["test", "class/essay"], 2),
        json_of(&desk, &["test", "cat", "--live", "--reference", "false"], 3),
        json_of(&desk, &["verify"], 0),
        json_of(&desk, &["verify", "--validator", "false"], 1),
    ];
    validator.accepts_in_full(REPORT, &reports);
}

#[test]
fn results_of_stress_fit() {
    let Some(validator) = Validator::find() else {
        return;
    };
    let desk = course();
    let binary = json_of(&desk, &["stress", r"printf '\377'", "--save"], 1);
    assert_eq!(binary["finding"]["actual_base64"], "/w==");
    let results = [
        binary,
        json_of(&desk, &["stress", "cat", "--runs", "2"], 0),
        json_of(&desk, &["stress", "true", "--from", "sample/1"], 1),
        json_of(&desk, &["stress", "cat", "--generator", "false"], 3),
    ];
    validator.accepts_in_full(STRESS, &results);
}

#[test]
fn a_later_report_fits_and_a_damaged_one_does_not() {
    let Some(validator) = Validator::find() else {
        return;
    };
    let report = json_of(&course(), &["verify"], 0);
    let with = |place: &str, value: Value| {
        let mut report = report.clone();
        *report.pointer_mut(place).unwrap() = value;
        report
    };
    let mut later = with("/submissions/0/cases/0/verdict", json!("NEW"));
    later["submissions"][0]["cases"][0]["energy"] = json!(1);
    later["checks"][0]["name"] = json!("spelling");
    later["weather"] = json!("fine");
    validator.check(REPORT, &[later]).exits(0);
    for (place, value, complaint) in [
        ("/schema", json!(2), "1 was expected"),
        ("/submissions/0/score", json!("7"), "is not of type"),
        (
            "/submissions/0/cases/0",
            json!({}),
            "'verdict' is a required",
        ),
    ] {
        validator
            .check(REPORT, &[with(place, value)])
            .exits(1)
            .says(complaint);
    }
}
