//! Proof that a kit, read as students will read it, has exactly the visible cases.

use std::collections::BTreeMap;
use std::path::Path;

use grader_files::digest_tree;
use grader_model::{Case, CaseKind, Content, FileSet, Problem, Rules, SubmissionRules};

use super::KitError;

/// Fails unless `kit` has the visible cases of `problem` under the same rules, and no others.
pub fn check_kit(problem: &Problem, kit: &Problem) -> Result<(), KitError> {
    // A check is of no use without cases to run, so one may be missing.
    let cases = |of: &Problem, is_wanted: &dyn Fn(&Case) -> bool| {
        BTreeMap::from_iter(
            of.cases
                .iter()
                .filter(|case| is_wanted(case) && !case.is_check())
                .map(|case| (outline(of, case), case.name.clone())),
        )
    };
    let (wanted, got) = (
        cases(problem, &|case| !problem.is_hidden(case)),
        cases(kit, &|_| true),
    );
    let differs = |why| Err(KitError::Differs(why));
    if let Some((_, name)) = wanted
        .iter()
        .find(|(outline, _)| !got.contains_key(*outline))
    {
        return differs(format!("the case {name} would be missing or changed"));
    }
    if let Some((_, name)) = got
        .iter()
        .find(|(outline, _)| !wanted.contains_key(*outline))
    {
        return differs(format!("it would have a further case, {name}"));
    }
    let building = |of: &Problem| {
        let included = Vec::from_iter(
            of.submission_rules
                .include
                .iter()
                .map(|file| file.short_name.clone()),
        );
        (
            included,
            SubmissionRules {
                include: Vec::new(),
                ..of.submission_rules.clone()
            },
            of.files.clone(),
        )
    };
    if problem.protocols() != kit.protocols() {
        return differs("its checker would differ".into());
    }
    match building(problem) == building(kit) {
        true => Ok(()),
        false => differs("programs would be built or run in another way".into()),
    }
}

/// All that a case's verdict depends on, wherever its files lie.
fn outline(problem: &Problem, case: &Case) -> String {
    let digest = |path: &Path| format!("{:?}", digest_tree(&problem.root.join(path)).ok());
    let text = |content: &Content| {
        content
            .path()
            .map_or_else(|| format!("{content:?}"), digest)
    };
    let files = |set: &FileSet| match set {
        FileSet::None => Vec::new(),
        FileSet::Folder(folder) => vec![digest(folder)],
        FileSet::Listed(files) => files
            .iter()
            .map(|(name, content)| format!("{name:?} {}", text(content)))
            .collect(),
    };
    let (input, expected, rules) = (&case.input, &case.expected, problem.rules(case));
    if let CaseKind::UnitTest(test) = &case.kind {
        return test.id.clone();
    }
    let given = (
        &case.kind,
        &input.args,
        &input.shell,
        text(&input.stdin),
        files(&input.files),
    );
    let answers = (
        expected.stdout.stored().map(text),
        &expected.alternatives,
        expected.stderr.as_ref().map(text),
        expected.exit,
        files(&expected.files),
    );
    let rules = Rules {
        has_own_comparison: false,
        validator_args: BTreeMap::new(),
        ..rules.clone()
    };
    format!("{given:?} {answers:?} {rules:?}")
}
