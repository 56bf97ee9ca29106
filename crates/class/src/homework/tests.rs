use std::collections::BTreeMap;
use std::path::PathBuf;

use grader_build::Languages;
use grader_engine::Source;
use grader_model::{NotRun, Problem};

use super::split::{PartNames, Split};

/// What is judged for q1 and for q2. A file is given as `NAME` or `NAME=CONTENT`, and q2 may ask for `entry`.
fn split(files: &str, wrapper: &str, entry: Option<&str>) -> [String; 2] {
    let mut problems = ["q1", "q2"].map(|name| Problem::blank(name.into(), name.into()));
    problems[1].submission_rules.entry = entry.map(Into::into);
    let languages = Languages::built_in();
    let parts = problems.map(|problem| PartNames::of(&problem.name, &problem, &languages));
    let file = |text: &str| {
        let (name, content) = text.split_once('=').unwrap_or((text, ""));
        (name.into(), content.into())
    };
    let list = |files: BTreeMap<PathBuf, Vec<u8>>| {
        Vec::from_iter(files.keys().map(|it| it.display().to_string())).join(",")
    };
    [0, 1].map(|part| {
        match Split::new(
            &parts,
            &languages,
            files.split(',').map(file).collect(),
            wrapper.as_ref(),
        )
        .source(part)
        {
            Source::FileAmong(file, files) => format!("{} in {}", file.display(), list(files)),
            Source::Files(files) => list(files),
            Source::Missing(NotRun::JudgeError(_)) => "doubt".into(),
            Source::Missing(why) => why.reason().into(),
            _ => unreachable!(),
        }
    })
}

#[test]
fn each_problem_gets_its_own_file_or_folder() {
    const NONE: &str = "nothing was handed in for it";
    for (files, expected) in [
        (
            "Q1.py,hw3_q2.py,data.txt",
            ["Q1.py in Q1.py,data.txt", "hw3_q2.py in data.txt,hw3_q2.py"],
        ),
        (
            "q1.py,q1_old.py=x,q2 (1).py,q2.py",
            ["q1.py in q1.py", "q2 (1).py in q2 (1).py"],
        ),
        (
            "q1.py,q2.py=import q1",
            ["q1.py in q1.py", "q2.py in q1.py,q2.py"],
        ),
        (
            "Q1/main.c,Q1/list.h,hw/q2/src/Main.java",
            ["list.h,main.c", "src/Main.java"],
        ),
        (
            "q1.py=import util,util.py,q2.pdf",
            [
                "q1.py in q1.py,q2.pdf,util.py",
                "q2.pdf is no source in a known language",
            ],
        ),
        (
            "q1.py=import q1_lib,q1_lib.py,hw_q2.py,test_q2.py=import hw_q2",
            ["q1.py in q1.py,q1_lib.py", "hw_q2.py in hw_q2.py"],
        ),
        (
            "q1.c=int main(){},q1_lib.c=int f;,q2.c=int g;,q2_main.c=int main(){}",
            ["q1.c in q1.c,q1_lib.c", "q2_main.c in q2.c,q2_main.c"],
        ),
        (
            "q1/main.c=#include \"../u.h\",u.h,q2/main.c",
            ["q1 in q1/main.c,u.h", "main.c"],
        ),
        (
            "q1.py,second.py",
            [
                "q1.py in q1.py,second.py",
                "second.py is the work on none of the problems (q1, q2), going by the name",
            ],
        ),
    ] {
        assert_eq!(split(files, "", None), expected, "{files}");
    }
    assert_eq!(split("main.py", "hw3/q2", None), [NONE, "main.py"]);
    assert_eq!(
        split("q1.py,Stats (1).py", "", Some("stats.py")),
        ["q1.py in q1.py", "stats.py"]
    );
    assert_eq!(split("q1/main.py", "", Some("main.py"))[0], "main.py");
}

#[test]
fn a_doubt_is_never_settled_by_a_guess() {
    for files in [
        "q2.py=a,q2 (1).py=b",
        "q2.py=a,q2.cpp=b",
        "q1_q2.py",
        "q2.py,q2/main.py",
        "q1/q1.py,q1/q2.py",
        "q2_a.py=a,q2_b.py=b",
        "q2.py=a,q2-1.py=b",
        "q2.py=a,q2_final.py=b",
        "main.py=import q2_helper,q2_helper.py",
    ] {
        assert_eq!(split(files, "", None)[1], "doubt", "{files}");
    }
}
