//! A group's `cases` and limits, and the settings of output-only and optimisation tasks.

use grader_model::Credit;
use oj_sandbox::Bytes;

use super::{Fixture, names, points_failing, points_with};
use crate::LoadOptions;

const NESTED: &str = "
[groups.small]
points = 20
scoring = 'all'
[groups.medium]
points = 30
scoring = 'all'
cases = ['small']
[groups.large]
points = 50
scoring = 'all'
cases = ['medium/']
";

#[test]
fn a_case_counts_in_every_group_that_lists_it_or_its_group() {
    let fixture = Fixture::of("small/1.in medium/1.in large/1.in").toml(NESTED);
    let problem = fixture.load("");
    let failing = ["", "large/1", "medium/1", "small/1"].map(|it| points_failing(&problem, it));
    assert_eq!(failing, [100.0, 50.0, 20.0, 0.0]);
    let options = LoadOptions {
        filter: vec!["medium".into()],
        ..LoadOptions::default()
    };
    assert_eq!(
        names(&fixture.load_here(&options).unwrap()),
        "medium/1 small/1"
    );
}

#[test]
fn a_group_needs_no_folder_and_the_smallest_takes_a_case_that_has_none() {
    let toml = "[groups.all]\npoints = 60\ncases = ['*']\ntime = 5\n[groups.trees]\npoints = 40\nscoring = 'product'\ncases = ['tree-*']\nmemory = 16\nhidden = true";
    let problem = Fixture::of("1.in tree-1.in tree-2.in").toml(toml).load("");
    assert_eq!(points_failing(&problem, "1"), 80.0);
    assert_eq!(
        points_with(&problem, "tree-1 tree-2", Credit::Share(0.5)),
        50.0
    );
    let facts = |case| {
        (
            problem.is_hidden(case),
            problem.rules(case).time.is_some(),
            problem.rules(case).memory,
        )
    };
    assert_eq!(facts(&problem.cases[0]), (false, true, None));
    assert_eq!(
        facts(&problem.cases[1]),
        (true, false, Some(Bytes::mib(16)))
    );
}

#[test]
fn the_nearest_limit_applies() {
    let toml = "[groups.secret]\ntime = 1\nmemory = 8\n[groups.'secret/big']\ntime = 2\n[[case]]\nname = 'secret/big/2'\ntime = 3";
    let problem = Fixture::of("1.in secret/1.in secret/big/1.in secret/big/2.in")
        .toml(toml)
        .load("");
    let limits = problem.cases.iter().map(|case| problem.rules(case));
    let limits = limits.map(|it| {
        (
            it.time.map_or(0, |time| time.as_secs()),
            it.memory.is_some(),
        )
    });
    assert_eq!(
        Vec::from_iter(limits),
        [(0, false), (1, true), (2, true), (3, true)]
    );
}

#[test]
fn settings_that_could_not_take_effect_are_refused() {
    let checker = "[checker]\nprogram = 'c'\nbetter = 'lower'\n";
    for (toml, words) in [
        (
            "[groups.all]\ncases = ['smal']",
            "lists `smal`, which names no case; did you mean `small`?",
        ),
        (
            "[groups.a]\ncases = ['b']\n[groups.b]\ncases = ['a']",
            "group `a` has no cases",
        ),
        (
            "[groups.all]\ncases = ['small']\ntime = 3",
            "group `all` has limits, but",
        ),
        (
            "output_only = true\n[interactor]\nprogram = 'c'\nprotocol = 'testlib'",
            "an interactor must talk",
        ),
        (
            "output_only = true\n[[case]]\nname = 'x'\nexit = 1",
            "case `x` is more than one output",
        ),
        (
            &format!("{checker}protocol = 'oj'"),
            "`better` needs a score",
        ),
        (
            &format!("{checker}protocol = 'cms'\nscale = 'points'"),
            "no `scale`",
        ),
    ] {
        Fixture::of("small/1.in").toml(toml).refuses("", words);
    }
}
