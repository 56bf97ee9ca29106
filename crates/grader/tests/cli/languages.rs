//! Every language, as a file and as a folder.

use crate::desk::{Desk, have, skip};
use crate::programs::{C, PYTHON, accepted_at_every_level, desk_with, script, shell, test_with};

/// The first file is the entry point, and needs the others.
fn works_as_file_and_folder(files: &[(&str, &str)]) {
    let desk = desk_with(&[]);
    for (name, content) in files {
        desk.write(format!("내 풀이/{name}"), content);
    }
    accepted_at_every_level(&desk, &[&format!("내 풀이/{}", files[0].0)]);
    desk.test(&["내 풀이"]).is("AC");
}

#[test]
fn c_with_the_maths_library() {
    works_as_file_and_folder(&[
        (
            "구슬 탈출.C",
            r#"#include <stdio.h>
            #include "twice.h"
            int main(void) {
            #ifdef ONLINE_JUDGE
                int n; fscanf(fopen("/dev/stdin", "r"), "%d", &n); printf("%d\n", twice(n));
            #endif
            }"#,
        ),
        ("twice.h", "int twice(int);"),
        (
            "twice.c",
            "#include <math.h>\nint twice(int n) { return lround(exp(log(n) + log(2))); }",
        ),
    ]);
}

#[test]
fn cpp() {
    if have(&["g++"]) {
        works_as_file_and_folder(&[
            (
                "구슬 탈출.Cpp",
                "#include <cstdio>\n#include \"twice.hpp\"\nint main() { std::printf(\"%d\", twice(21 * ONLINE_JUDGE)); }",
            ),
            ("twice.hpp", "int twice(int);"),
            ("twice.cc", "int twice(int n) { return 2 * n; }"),
        ]);
    }
}

#[test]
fn kotlin() {
    if have(&["kotlinc", "java"]) {
        let desk = desk_with(&[
            (
                "sol/main.kt",
                "fun main() = println(twice(readLine()!!.toInt()))",
            ),
            ("sol/twice.kt", "fun twice(n: Int) = 2 * n"),
        ]);
        accepted_at_every_level(&desk, &["sol"]);
        desk.test(&["sol/main.kt"]).is("CE").says("twice");
    }
}

const CSHARP: &str = "class P {\n  static void Main() {\n#if ONLINE_JUDGE\n    System.Console.WriteLine(Twice.Of(int.Parse(System.Console.ReadLine())));\n#endif\n  }\n}\n";
const TWICE_IN_CSHARP: &str =
    "static class Twice { public static int Of(int n) { return 2 * n; } }";

#[test]
fn csharp_on_dotnet() {
    if have(&["dotnet"]) {
        let desk = desk_with(&[
            ("sol/Program.cs", CSHARP),
            ("sol/Twice.cs", TWICE_IN_CSHARP),
            (
                "top.cs",
                "var all = new List<int>();\nConsole.WriteLine(all[3]);\n",
            ),
        ]);
        accepted_at_every_level(&desk, &["sol"]);
        desk.test(&["top.cs", "--debug"])
            .is("RE")
            .says("ArgumentOutOfRangeException")
            .says("top.cs:2: Console");
        desk.test(&["sol/Program.cs"]).is("CE").says("CS0103");
    }
}

#[test]
fn csharp_on_mono_where_there_is_no_dotnet_or_by_a_problems_own_commands() {
    if have(&["mcs", "mono"]) {
        let desk = desk_with(&[
            ("sol/Program.cs", CSHARP),
            ("sol/Twice.cs", TWICE_IN_CSHARP),
        ]);
        let path = std::env::var_os("PATH").unwrap();
        let folders = std::env::split_paths(&path)
            .filter(|it| !it.join("dotnet").exists() || it.join("mcs").exists());
        let mut command = desk.command(crate::desk::GRADER);
        command.env("PATH", std::env::join_paths(folders).unwrap());
        crate::desk::Run::of(command.args(["test", "sol", "--json", "-"])).is("AC");
        let settings = "[languages.cs]\nextensions = ['cs']\nbuild = 'mcs -d:ONLINE_JUDGE -out:{out}/a.exe {sources}'\nrun = 'mono {out}/a.exe'";
        desk.write("problem.toml", settings);
        accepted_at_every_level(&desk, &["sol"]);
    }
}

#[test]
fn rust() {
    works_as_file_and_folder(&[
        (
            "구슬 탈출.RS",
            r#"mod twice; #[cfg(ONLINE_JUDGE)] fn main() { println!("{}", twice::of(21)); }"#,
        ),
        ("twice.rs", "pub fn of(n: i32) -> i32 { 2 * n }"),
    ]);
}

#[test]
fn python_and_pypy() {
    if have(&["python3", "pypy3"]) {
        works_as_file_and_folder(&[
            (
                "구슬 탈출.PY",
                "import os; import twice\nassert os.environ['ONLINE_JUDGE']\nprint(twice.of(int(open('/dev/stdin').read())))",
            ),
            ("twice.py", "def of(n): return 2 * n"),
        ]);
        let source = "import sys\nprint(42 if sys.implementation.name == 'pypy' else 0)";
        let desk = desk_with(&[
            ("p/sol.py", source),
            ("marked.py", &format!("#!/usr/bin/env pypy3\n{source}")),
        ]);
        accepted_at_every_level(&desk, &["p", "--language", "pypy"]);
        desk.test(&["marked.py"]).is("AC");
        desk.test(&["p/sol.py"]).is("WA");
    }
}

#[test]
fn javascript() {
    if have(&["node"]) {
        works_as_file_and_folder(&[
            (
                "구슬 탈출.js",
                "console.log(require('./twice')(require('fs').readFileSync('/dev/stdin')))",
            ),
            ("twice.js", "module.exports = n => 2 * n"),
        ]);
        let module = "import fs from 'fs'; console.log(2 * fs.readFileSync(0))";
        let desk = desk_with(&[
            ("SOL.MJS", module),
            ("m/sol.js", module),
            ("m/package.json", r#"{"type": "module"}"#),
        ]);
        desk.test(&["SOL.MJS"]).is("AC");
        desk.test(&["m"]).is("AC");
    }
}

#[test]
fn go() {
    if have(&["go"]) {
        let desk = desk_with(&[
            (
                "구슬 탈출_test.GO",
                "package main\nimport \"fmt\"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(2 * n) }",
            ),
            ("p/go.mod", "module marble\ngo 1.18"),
            (
                "p/run.go",
                "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(answer()) }",
            ),
            (
                "p/answer.go",
                "package main\nimport \"marble/text\"\nfunc answer() string { return text.Answer }",
            ),
            ("p/run_test.go", "package main_test"),
            ("p/text/text.go", "package text\nconst Answer = \"42\""),
        ]);
        accepted_at_every_level(&desk, &["구슬 탈출_test.GO"]);
        desk.test(&["p"]).is("AC");
    }
}

fn package(dependency: &str, main: &str) -> Desk {
    let manifest = format!(
        "[package]\nname = \"marble\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[dependencies]\n{dependency}"
    );
    desk_with(&[("p/Cargo.toml", &manifest), ("p/src/main.rs", main)])
}

#[test]
fn a_cargo_package_with_a_second_binary() {
    let desk = package("", r#"#[cfg(ONLINE_JUDGE)] fn main() { println!("42"); }"#);
    desk.write("p/src/bin/generate.rs", "fn main() {}");
    accepted_at_every_level(&desk, &["p"]);
    desk.test(&["p/Cargo.toml"]).is("AC");
    assert_eq!(shell(&desk, "ls -A p"), "Cargo.toml\nsrc");
}

/// Building the grader has put itoa in the local registry.
#[test]
fn a_cargo_package_with_a_downloaded_dependency() {
    let desk = package(
        "itoa = \"1\"",
        r#"fn main() { println!("{}", itoa::Buffer::new().format(42)); }"#,
    );
    if shell(
        &desk,
        "ls -d \"${CARGO_HOME:-$HOME/.cargo}\"/registry/src/*/itoa-1* || true",
    )
    .is_empty()
    {
        return skip("itoa is not in Cargo's registry");
    }
    accepted_at_every_level(&desk, &["p"]);
    let elsewhere = desk.root.join("tmp");
    desk.write("p/src/main.rs", "fn main() {}");
    test_with(&desk, &["p"], |command| {
        command.env("CARGO_HOME", elsewhere)
    })
    .is("CE")
    .says("cargo fetch");
}

#[test]
fn a_makefile_never_uses_stale_products() {
    if have(&["make"]) {
        let desk = desk_with(&[
            (
                "p/Makefile",
                "solver: main.c libn.a\r\n\t$(CC) -o $@ $^\r\nlibn.a: answer.c\r\n\t$(CC) -c $< && ar r $@ answer.o\r\n",
            ),
            (
                "p/main.c",
                "#include <stdio.h>\nint n(void);\nint main(void) { printf(\"%d\", n()); }",
            ),
            ("p/answer.c", "int n(void) { return 0; }"),
        ]);
        shell(
            &desk,
            "cd p && cc -c answer.c && ar r libn.a answer.o && cc -o solver main.c libn.a",
        );
        desk.write("p/answer.c", "int n(void) { return 42; }");
        accepted_at_every_level(&desk, &["p"]);
    }
}

#[test]
fn a_makefile_may_make_a_script_or_nothing() {
    if have(&["make", "python3"]) {
        let desk = desk_with(&[
            (
                "p/Makefile",
                "run: run.in\n\trm -f run && cp run.in run && chmod +x run\n",
            ),
            ("p/sol.py", PYTHON),
            ("q/Makefile", "check:\n\tpython3 -m py_compile sol.py\n"),
            ("q/sol.py", PYTHON),
        ]);
        script(
            &desk,
            "p/run.in",
            "exec python3 \"$(dirname \"$0\")/sol.py\"",
        );
        desk.test(&["p"]).is("AC");
        script(&desk, "p/run", "echo stale");
        desk.test(&["p"]).is("AC");
        desk.test(&["q"]).is("AC");
        desk.test(&["q", "--language", "make"])
            .is("CE")
            .says("no executable");
    }
}

#[test]
fn the_language_flag_overrides_detection() {
    let desk = desk_with(&[("sol.txt", C), ("sol.py", C)]);
    desk.grader(&["test", "sol.txt"])
        .exits(2)
        .says("--language");
    desk.test(&["sol.txt", "--language", "C"]).is("AC");
    desk.test(&["sol.py", "--language", "c"]).is("AC");
    desk.grader(&["test", "sol.py", "--language", "pyton"])
        .exits(2)
        .says("did you mean `python`?");
    desk.grader(&["test", "sol.tx"])
        .exits(2)
        .says("did you mean sol.txt?");
}

#[test]
fn a_problems_own_definition_of_kotlin_inherits_no_build() {
    let desk = desk_with(&[
        ("a.kt", "echo 42"),
        (
            "problem.toml",
            "[languages.kotlin]\nextensions = ['kt']\nrun = 'sh {source}'",
        ),
    ]);
    desk.test(&["a.kt"]).is("AC");
}
