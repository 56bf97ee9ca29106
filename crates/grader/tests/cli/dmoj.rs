//! DMOJ problems, with real generators, checkers, interactors and graders.

use crate::desk::{Desk, Run, contained_levels};

fn judge(desk: &Desk, yaml: &str, program: &str, source: &str) -> Run {
    desk.write("p/init.yml", yaml);
    desk.write(program, source);
    desk.test(&[program, "-p", "p"])
}

#[track_caller]
fn assert_score(run: &Run, score: f64) {
    assert_eq!(run.submission()["score"], score, "{}", run.text());
}

#[test]
fn a_generator_gives_the_input_and_an_answer_of_any_length() {
    let desk = Desk::new();
    desk.write(
        "p/gen.py",
        "import sys\nn = int(sys.argv[1])\nprint(n)\nprint(*range(n), file=sys.stderr)",
    );
    let yaml = "generator: gen.py\ntest_cases: [{generator_args: [3], points: 1}, {generator_args: [20000], points: 2}]";
    assert_score(
        &judge(&desk, yaml, "a.py", "print(*range(int(input())))"),
        3.0,
    );
    assert_score(
        &judge(
            &desk,
            yaml,
            "a.py",
            "print(*range(min(19999, int(input()))))",
        ),
        1.0,
    );
    let broken = judge(&desk, &yaml.replace("[3]", "[x]"), "a.py", "");
    broken
        .is("JE")
        .says("case `1` can't be made")
        .says("ValueError");
}

#[test]
fn a_bridged_checker_gets_its_flags_its_files_and_its_arguments() {
    let desk = Desk::new();
    desk.write("p/part.c", "int most(void) { return MOST; }");
    desk.write(
        "p/check.c",
        r#"#include <stdio.h>
int most(void);
int main(int argc, char **argv) {
    int n; fscanf(fopen(argv[2], "r"), "%d", &n);
    fprintf(stderr, "partial %d/%d\n", n, most());
    return 7;
}"#,
    );
    let args = "{files: [check.c, part.c], lang: C, type: coci, flags: [-DMOST=4], args_format_string: '\"a b\" {output_file}'}";
    let yaml = format!("checker: {{name: bridged, args: {args}}}\ntest_cases: [{{points: 8}}]");
    assert_score(&judge(&desk, &yaml, "a.py", "print(3)"), 6.0);
    judge(&desk, &yaml, "a.py", "print(5)").is("JE");
}

#[test]
fn neither_side_of_an_unbuffered_interaction_has_to_flush() {
    let desk = Desk::new();
    desk.write("p/answer", "8");
    desk.write(
        "p/talk.c",
        r#"#include <stdio.h>
int main(int argc, char **argv) {
    int want, got = 0; fscanf(fopen(argv[2], "r"), "%d", &want);
    puts("4"); scanf("%d", &got); puts("0");
    return got != want;
}"#,
    );
    let yaml = "unbuffered: true\ninteractive: {files: talk.c}\ntest_cases: [{out: answer}]";
    let source = "#include <stdio.h>\nint main(void) { int n; while (scanf(\"%d\", &n) == 1 && n) printf(\"%d\\n\", 2 * n); }";
    judge(&desk, yaml, "a.c", source).is("AC");
    judge(&desk, yaml, "a.py", "print(input())").is("WA");
}

#[test]
fn a_signature_grader_is_built_in_the_submissions_language() {
    let desk = Desk::new();
    desk.write("p/answer", "6");
    desk.write(
        "p/api.h",
        "struct pair { int a, b; };\nint area(struct pair);",
    );
    desk.write("p/entry.c", "#include <stdio.h>\n#include \"api.h\"\nint main(void) { struct pair p = {2, 3}; printf(\"%d\", area(p)); }");
    let yaml = "signature_grader: {entry: entry.c, header: api.h}\ntest_cases: [{out: answer}]";
    let source = "int area(struct pair p) { return p.a * p.b; }\nint main(void) { return 1; }";
    judge(&desk, yaml, "a.c", source).is("AC");
    judge(&desk, yaml, "b.cpp", source).is("AC");
    judge(&desk, yaml, "c.py", "print(6)")
        .is("CE")
        .says("allows only c, cpp");

    desk.write(
        "p/entry.c",
        "#include \"api.h\"\nint area(struct pair p) { return p.a * p.b; }",
    );
    let source =
        "#include <stdio.h>\nint main(void) { struct pair p = {2, 3}; printf(\"%d\", area(p)); }";
    judge(
        &desk,
        &yaml.replace("api.h", "api.h, allow_main: true"),
        "b.cpp",
        source,
    )
    .is("AC");
}

#[test]
fn linecount_pays_for_right_lines_even_before_a_crash() {
    let desk = Desk::new();
    desk.write("p/answer", "1\n2\n3\n4\n");
    let yaml = "checker: linecount\ntest_cases: [{out: answer, points: 8}]";
    assert_score(
        judge(&desk, yaml, "a.py", "print(1, 0, 3, 4, sep='\\n')").is("PA"),
        6.0,
    );
    assert_score(judge(&desk, yaml, "a.py", "print(1)\n1 / 0").is("RE"), 2.0);
}

#[test]
fn links_lead_to_the_standard_streams_and_the_cases_stay_hidden() {
    let desk = Desk::new();
    let case = desk.write("p/1.txt", "5\n");
    let yaml = "symlinks: {in.txt: /dev/stdin, out.txt: /dev/stdout}\ntest_cases: [{in: 1.txt, out: 1.txt}]";
    judge(
        &desk,
        yaml,
        "p/a.py",
        "open('out.txt', 'w').write(open('in.txt').read())",
    )
    .is("AC");
    desk.write("p/b.py", format!("print(open({case:?}).read())"));
    for level in contained_levels() {
        desk.test(&["p/a.py", "-p", "p", "--sandbox", level])
            .is("AC");
        desk.test(&["p/b.py", "-p", "p", "--sandbox", level])
            .is("RE");
    }
}

#[test]
fn expect_writes_nothing_where_a_case_has_no_answer_file() {
    let desk = Desk::new();
    let input = desk.write("p/1.txt", "5\n");
    desk.write("p/init.yml", "test_cases: [{in: 1.txt}]");
    desk.grader(&["expect", "--update", "-p", "p", "--reference", "echo 6"])
        .exits(2)
        .says("can't be written");
    assert_eq!(std::fs::read(input).unwrap(), b"5\n");
}
