//! `grade --all`: a homework of several problems.

use crate::desk::Desk;
use crate::many::SUM;

const FIVE_IN_C: &str = "#include <stdio.h>\nint main(void) { puts(\"five\"); }\n";

/// q1 is worth 10 points and q2 is worth 100.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write(
        "hw/q1/problem.toml",
        "[groups.sample]\npoints = 0\n[groups.secret]\npoints = 10\n",
    );
    for (stem, input, answer) in [
        ("q1/sample/1", "2 3", "5"),
        ("q1/secret/1", "40 2", "42"),
        ("q2/1", "5", "five"),
    ] {
        desk.write(format!("hw/{stem}.in"), format!("{input}\n"));
        desk.write(format!("hw/{stem}.out"), format!("{answer}\n"));
    }
    for (file, content) in [
        ("ada/hw3_q1.py", SUM),
        ("ada/Q2 (1).c", FIVE_IN_C),
        ("bo/q2/main.py", "print('five')"),
        ("cy/Q1.py", "print(5)"),
        ("cy/q2.c", "oops"),
        ("di/notes.py", ""),
    ] {
        desk.write(format!("class/{file}"), content);
    }
    desk
}

const GRADE: [&str; 5] = ["grade", "class", "--all", "-p", "hw"];

/// Each row as `id verdict mark q1 q2`.
fn marks(desk: &Desk, folder: &str) -> Vec<String> {
    let text = desk.read(format!("{folder}/gradebook.csv"));
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().unwrap().clone();
    let columns = ["id", "verdict", "mark", "problem:q1", "problem:q2"]
        .map(|name| header.iter().position(|it| it == name).unwrap());
    reader
        .records()
        .flatten()
        .map(|row| columns.map(|column| &row[column]).join(" "))
        .collect()
}

#[test]
fn a_homework_has_one_mark_one_page_and_one_report() {
    let desk = desk();
    let grade = || desk.grader(&[&GRADE[..], &["-o", "out"]].concat());
    grade().exits(0);
    assert_eq!(
        marks(&desk, "out"),
        [
            "ada AC 110 10 100",
            "bo PA 100 0 100",
            "cy WA 0 0 0",
            "di NS   "
        ]
    );
    let page = desk.read("out/feedback/bo.txt");
    assert!(
        page.contains("Mark: 100 of 110")
            && page.contains("q1 earns 0: nothing was handed in for it"),
        "{page}"
    );
    let page = desk.read("out/feedback/cy.txt");
    assert!(
        page.contains("== q2: 0 of 100 ==") && page.contains("oops") && !page.contains("40 2"),
        "{page}"
    );
    let json: serde_json::Value = serde_json::from_str(&desk.read("out/report.json")).unwrap();
    assert_eq!(
        (&json["kind"], &json["students"][1]["mark"]),
        (&"suite".into(), &100.0.into())
    );
    assert_eq!(json["reports"][1]["submissions"][2]["verdict"], "CE");

    desk.write("class/cy/q2.c", FIVE_IN_C);
    desk.write("out/overrides.csv", "student,add,reason\nbo,5,effort\n");
    grade().exits(0).says("1 run, 6 kept");
    assert_eq!(
        marks(&desk, "out")[1..3],
        ["bo PA 105 0 100", "cy WA 100 0 100"]
    );
    desk.grader(&[&GRADE[..], &["-o", "out", "--rejudge=ada"]].concat())
        .says("3 run, 4 kept");
}

#[test]
fn a_doubt_leaves_the_mark_open_and_a_broken_problem_grades_no_one() {
    let desk = desk();
    desk.write("class/ada/q2.py", "print(0)");
    let grade = || desk.grader(&[&GRADE[..], &["-o", "out"]].concat());
    grade().exits(3).says("unclear which of Q2 (1).c, q2.py");
    assert_eq!(marks(&desk, "out")[0], "ada JE  10 ");
    desk.write("hw/q2/2.in", "6\n");
    grade().exits(2).says("q2: no answer and no reference");
}

#[test]
fn shards_of_a_homework_merge_into_the_same_gradebook() {
    let desk = desk();
    desk.grader(&[&GRADE[..], &["-o", "whole"]].concat())
        .exits(0);
    for (folder, shard) in [("1", "1/2"), ("2", "2/2")] {
        desk.grader(&[&GRADE[..], &["-o", folder, "--shard", shard]].concat())
            .exits(0);
    }
    desk.grader(&["merge", "1", "2", "-o", "merged"]).exits(0);
    for file in ["gradebook.csv", "feedback/cy.txt"] {
        assert_eq!(
            desk.read(format!("merged/{file}")),
            desk.read(format!("whole/{file}"))
        );
    }
    desk.grader(&[&GRADE[..], &["-o", "merged"]].concat())
        .says("0 run");
    desk.write("hw/q2/problem.toml", "limits.memory = 100");
    desk.grader(&[&GRADE[..], &["-o", "2", "--shard", "2/2"]].concat())
        .exits(0);
    desk.grader(&["merge", "1", "2", "-o", "merged"]).exits(2);
}

#[test]
fn a_part_can_use_the_students_other_files() {
    let desk = Desk::new();
    let print = |what: &str| {
        format!("#include <stdio.h>\nint main(void) {{ printf(\"%d\\n\", {what}); }}\n")
    };
    for (name, text) in [
        ("hw/q1/1.in", ""),
        ("hw/q1/1.out", "1\n"),
        ("hw/q2/1.in", ""),
        ("hw/q2/1.out", "2\n"),
        ("in/c/q1.c", &format!("#include \"u.h\"\n{}", print("U"))),
        ("in/c/u.h", "#define U 1\n"),
        ("in/c/q2.c", &format!("int two(void);\n{}", print("two()"))),
        ("in/c/q2_lib.c", "int two(void) { return 2; }\n"),
        (
            "in/folders/q1/main.c",
            &format!("#include \"../u.h\"\n{}", print("U")),
        ),
        ("in/folders/u.h", "#define U 1\n"),
        ("in/folders/q2/main.c", &print("2")),
        ("in/python/q1.py", "from u import U\nprint(U)\n"),
        ("in/python/u.py", "U = 1\n"),
        ("in/python/main.py", "print('a menu')\n"),
        ("in/python/q2.py", "print(open('q2.txt').read())\n"),
        ("in/python/q2.txt", "2"),
    ] {
        desk.write(name, text);
    }
    desk.grader(&["grade", "in", "-p", "hw", "--all", "-o", "out"])
        .exits(0)
        .says("3 students (3 AC)");
}
