//! Problems with named files, and programs that wrongly expect them.

use crate::desk::have;
use crate::programs::{C, accepted_at_every_level, desk_with, java};

const HINT: &str = "seems to open input.txt";
const USES_FILES: &str = r#"#include <stdio.h>
int main(void) {
    int n = 0;
    freopen("input.txt", "r", stdin);
    freopen("output.txt", "w", stdout);
    scanf("%d", &n);
    printf("%d", 2 * n);
}"#;

#[test]
fn named_files_replace_those_left_from_a_run_by_hand() {
    let desk = desk_with(&[
        ("p/sol.c", USES_FILES),
        ("p/input.txt", "1"),
        ("p/output.txt", "42"),
        ("p/stdout.c", C),
    ]);
    desk.write(
        "cases/problem.toml",
        "[files]\ninput = 'input.txt'\noutput = 'output.txt'",
    );
    accepted_at_every_level(&desk, &["p/sol.c"]);
    desk.test(&["p/stdout.c"])
        .is("WA")
        .says("didn't write the file output.txt");
}

#[test]
fn a_program_that_opens_input_txt_is_told_so() {
    let sources = [
        ("cc", "sol.c", USES_FILES),
        (
            "rustc",
            "sol.rs",
            "fn main() { std::fs::read(\"input.txt\").unwrap(); }",
        ),
        (
            "python3",
            "sol.py",
            "if __name__ == '__main__':\n    print(open('input.txt').read())",
        ),
        (
            "node",
            "sol.js",
            "require('fs').readFileSync('./input.txt')",
        ),
        (
            "javac",
            "Sol.java",
            &java("class Sol", "new java.io.FileReader(\"input.txt\");"),
        ),
    ];
    for (tool, name, source) in sources {
        if have(&[tool]) {
            desk_with(&[(name, source)])
                .test(&[name])
                .exits(1)
                .says(HINT);
        }
    }
}

#[test]
fn a_program_that_only_mentions_it_is_not() {
    let sources = [
        (
            "cc",
            "sol.c",
            "#include <stdio.h>\nint main(void) {\n#ifndef ONLINE_JUDGE\nfreopen(\"input.txt\", \"r\", stdin);\n#endif\n}",
        ),
        (
            "cc",
            "sol.c",
            "#include <stdio.h>\nint main(void) {\n  if (fopen(\"input.txt\", \"r\"))\n    freopen(\"input.txt\", \"r\", stdin);\n}",
        ),
        ("python3", "sol.py", "input()  # open('input.txt')"),
        ("python3", "sol.py", "'''\nopen('input.txt')\n'''"),
        (
            "python3",
            "sol.py",
            "try:\n    f = open('input.txt')\nexcept OSError:\n    pass",
        ),
        (
            "node",
            "sol.js",
            "require('fs').readFileSync(process.platform != 'win32'\n  ? '/dev/stdin'\n  : 'input.txt')",
        ),
        (
            "javac",
            "Sol.java",
            &java(
                "class Sol",
                "\n if (System.getProperty(\"ONLINE_JUDGE\") == null) {\n  new java.io.FileReader(\"input.txt\");\n }\n",
            ),
        ),
    ];
    for (tool, name, source) in sources {
        if have(&[tool]) {
            let run = desk_with(&[(name, source)]).test(&[name]);
            assert!(!run.is("WA").text().contains(HINT), "{source}");
        }
    }
}

#[test]
fn an_executable_that_opens_input_txt_is_told_so() {
    let desk = desk_with(&[]);
    desk.compile("sol", USES_FILES);
    desk.test(&["./sol"]).is("WA").says(HINT);
}
