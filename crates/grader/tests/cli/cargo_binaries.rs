//! One binary of a Cargo package as a program, in cargo-compete's layout.

use crate::desk::Desk;

#[test]
fn each_binary_is_built_with_the_packages_dependencies_which_are_compiled_once() {
    let desk = Desk::new();
    // The grader itself depends on this crate, so Cargo has it at hand.
    let manifest = "[package]\nname = 'abc'\nversion = '0.1.0'\nedition = '2021'\n[dependencies]\nstrsim = '0.11'\n[[bin]]\nname = 'abc-a'\npath = 'src/bin/a.rs'\n";
    desk.write("Cargo.toml", manifest);
    desk.write("src/lib.rs", "pub const ONE: usize = 1;\n");
    let source = |sum: &str| {
        format!("fn main() {{ println!(\"{{}}\", strsim::levenshtein(\"\", \"four\") {sum}); }}\n")
    };
    desk.write("src/bin/a.rs", source("+ abc::ONE"));
    desk.write("src/bin/b.rs", source("+ \"oops\""));
    for name in ["a", "b"] {
        let suite = "type: Batch\ntimelimit: 3s\nmatch: Lines\ncases:\n  - name: sample1\n    in: ''\n    out: |\n      5\n";
        desk.write(format!("testcases/{name}.yml"), suite);
    }
    let run = desk.test(&["src/bin/a.rs"]);
    assert_eq!(run.is("AC").submission()["limits"]["cpu_ms"], 3000.0);
    desk.test(&["--all"])
        .exits(1)
        .says("1 of 2 programs passed (1 CE)")
        .says("cannot add `&str`");

    desk.write("src/bin/b.rs", source("+ 1"));
    let run = desk.test(&["--all", "--changed", "-v"]);
    run.exits(0).says("1 run, 1 kept");
    assert_eq!(
        run.stderr.matches("building command").count(),
        1,
        "{}",
        run.stderr
    );
    if run.json()["reports"][0]["sandbox"]["level"] == "namespaces" {
        run.says("the warm build stands");
    }
    desk.write("src/lib.rs", "pub const ONE: usize = 2;\n");
    desk.test(&["src/bin/a.rs"]).is("WA");
    desk.grader(&[
        "expect",
        "-p",
        "testcases/a.yml",
        "--update",
        "--reference",
        "src/bin/a.rs",
    ])
    .exits(2);
    assert!(desk.read("testcases/a.yml").ends_with("      5\n"));
}
