//! Containment must not get in an honest program's way.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::desk::{Desk, have};
use crate::programs::{accepted_at_every_level, desk_with, every_level, script, shell, test_with};

const NEEDS_HEADER: [(&str, &str); 2] = [
    (
        "sol.c",
        "#include <stdio.h>\n#include \"n.h\"\nint main(void) { puts(N); }",
    ),
    ("n.h", "#define N \"42\""),
];

#[test]
fn python_commands_and_wrappers() {
    if have(&["python3"]) {
        let source = "import tempfile, threading, helper
with tempfile.NamedTemporaryFile() as file:
    threading.Thread(target=print, args=[helper.N * int(open('factor.dat').read())]).start()";
        let desk = desk_with(&[
            ("sol.py", source),
            ("helper.py", "N = 21"),
            ("factor.dat", "2"),
        ]);
        script(
            &desk,
            "run.sh",
            "cd \"$(dirname \"$0\")\" && exec python3 sol.py",
        );
        for program in [
            "python3 sol.py",
            "sol.py",
            "./run.sh",
            "sh run.sh",
            "sh -c 'python3 sol.py | cat'",
        ] {
            accepted_at_every_level(&desk, &[program]);
        }
    }
}

#[test]
fn a_binary_with_a_library_beside_it() {
    let desk = desk_with(&[
        ("p/n.c", "int n(void) { return 42; }"),
        (
            "p/main.c",
            "#include <stdio.h>\nint n(void);\nint main(void) { printf(\"%d\", n()); }",
        ),
    ]);
    shell(
        &desk,
        "cd p && cc -shared -fPIC -o libn.so n.c && cc -o sol main.c -L. -ln",
    );
    accepted_at_every_level(&desk, &["p/sol"]);
}

#[test]
fn threads_and_files_in_the_working_folder() {
    let source = r#"#include <pthread.h>
        #include <stdio.h>
        void *work(void *file) { fputc('x', file); return 0; }
        int main(void) {
            FILE *file = fopen("notes", "w+");
            pthread_t threads[42];
            for (int i = 0; i < 42; i++) pthread_create(threads + i, 0, work, file);
            for (int i = 0; i < 42; i++) pthread_join(threads[i], 0);
            fprintf(fopen("/dev/stdout", "w"), "%ld", ftell(file));
        }"#;
    accepted_at_every_level(&desk_with(&[("sol.c", source)]), &["sol.c"]);
}

#[test]
fn tmpfile_in_c() {
    let source = "#include <stdio.h>\nint main(void) { FILE *f = tmpfile(); if (f && fputc(1, f) == 1 && !fflush(f)) puts(\"42\"); }";
    accepted_at_every_level(&desk_with(&[("sol.c", source)]), &["sol.c"]);
}

#[test]
fn a_solution_among_its_cases() {
    let desk = Desk::new();
    for (name, content) in NEEDS_HEADER
        .into_iter()
        .chain([("1.in", ""), ("1.out", "42")])
    {
        desk.write(name, content);
    }
    accepted_at_every_level(&desk, &["sol.c"]);
    accepted_at_every_level(&desk, &["."]);
}

#[test]
fn a_solution_directly_in_the_home_folder_or_a_shared_one() {
    let desk = desk_with(&NEEDS_HEADER);
    for level in every_level() {
        test_with(&desk, &["sol.c", "--sandbox", level], |command| {
            command.env("HOME", desk.path(""))
        })
        .is("AC");
    }
    std::fs::set_permissions(desk.path(""), std::fs::Permissions::from_mode(0o1777)).unwrap();
    accepted_at_every_level(&desk, &["sol.c"]);
    if have(&["python3"]) {
        desk.write("sol.py", "import helper");
        desk.write("helper.py", "print(42)");
        accepted_at_every_level(&desk, &["sol.py"]);
        accepted_at_every_level(&desk, &["python3 sol.py"]);
    }
}

#[test]
fn a_folder_reached_through_a_link() {
    let desk = desk_with(&[]);
    for (name, content) in NEEDS_HEADER {
        desk.write(format!("../elsewhere/{name}"), content);
    }
    script(&desk, "../elsewhere/run.sh", "echo 42");
    symlink("../elsewhere", desk.path("link")).unwrap();
    for program in ["link", "link/sol.c", "link/run.sh", "sh link/run.sh"] {
        accepted_at_every_level(&desk, &[program]);
    }
}
