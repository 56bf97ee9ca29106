//! Which file starts a program, and which others belong to it.

use std::os::unix::fs::symlink;

use crate::desk::have;
use crate::programs::{C, PYTHON, accepted_at_every_level, desk_with};

const PRINTS_N: &str = "int printf(const char *, ...);\nint main(void) { printf(\"%d\", n()); }\n";
const N: &str = "int n(void) { return 42; }\n";
const SILENT: &str = "int main(void) {}";

#[test]
fn an_included_source_is_not_compiled_twice() {
    let main = format!("int n(void);\n{PRINTS_N}");
    let desk = desk_with(&[
        ("p/main.c", &main),
        ("p/a.c", N),
        ("p/b.c", "#include \"a.c\""),
    ]);
    desk.test(&["p"]).is("AC");
}

#[test]
fn a_source_named_like_a_standard_header_is_compiled() {
    if have(&["g++"]) {
        let main = format!("#include <limits>\nint n();\nextern \"C\" {PRINTS_N}");
        desk_with(&[("p/main.cpp", &main), ("p/limits.cpp", N)])
            .test(&["p"])
            .is("AC");
    }
}

#[test]
fn a_library_with_a_self_test_is_linked() {
    let library = format!("{N}#ifdef UNIT_TEST\n{SILENT}\n#endif\n");
    let main = format!("int n(void);\n{PRINTS_N}");
    desk_with(&[("p/marble.c", &main), ("p/n.c", &library)])
        .test(&["p"])
        .is("AC");
}

#[test]
fn leftovers_do_not_break_a_whole_program() {
    let desk = desk_with(&[
        ("p/main.c", &format!("#include \"n.h\"\n{PRINTS_N}")),
        ("p/n.h", N),
        ("p/n.c", N),
        ("p/notes.c", "to do"),
    ]);
    desk.test(&["p"]).is("AC");
    desk.test(&["p/main.c"]).is("AC");
}

#[test]
fn a_header_may_be_a_link() {
    let desk = desk_with(&[
        ("p/main.c", &format!("#include \"n.h\"\n{PRINTS_N}")),
        ("p/lib/v2.h", N),
    ]);
    symlink("lib/v2.h", desk.path("p/n.h")).unwrap();
    accepted_at_every_level(&desk, &["p/main.c"]);
    desk.test(&["p"]).is("AC");
}

#[test]
fn tests_and_tools_are_not_taken_for_the_solution() {
    if !have(&["python3"]) {
        return;
    }
    let guarded = "if __name__ == '__main__': print(0)";
    let folders: [&[_]; 5] = [
        &[
            ("p/marble.py", PYTHON),
            ("p/test_marble.py", "import marble\nprint(0)"),
        ],
        &[("p/marble.py", PYTHON), ("p/gen.py", guarded)],
        &[
            ("p/main.py", PYTHON),
            ("p/draw.py", "import main\nprint(0)"),
        ],
        &[
            ("p/marble.py", "import util\nprint(42)"),
            ("p/util.py", guarded),
        ],
        &[
            ("p/marble.py", PYTHON),
            ("p/venv/pyvenv.cfg", ""),
            ("p/venv/bin/tool.py", guarded),
        ],
    ];
    for files in folders {
        println!("{files:?}");
        desk_with(files).test(&["p"]).is("AC");
    }
}

#[test]
fn doubt_about_the_entry_point_is_an_error_and_no_verdict() {
    let folders: [&[_]; 4] = [
        &[("p/a.c", C), ("p/b.c", SILENT)],
        &[("p/marble.c", C), ("p/old/main.c", SILENT)],
        &[
            ("p/main.c", C),
            ("p/main.py", "input()"),
            ("p/sol.c", SILENT),
        ],
        &[
            ("p/marble.py", "print(2 * int(input()))"),
            ("p/draw.py", "if __name__ == '__main__': input()"),
        ],
    ];
    for files in folders {
        desk_with(files)
            .grader(&["test", "p"])
            .exits(2)
            .says("several programs");
    }
}
