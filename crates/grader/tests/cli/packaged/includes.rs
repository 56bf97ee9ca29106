use super::{CURRENT, DOUBLE, LEGACY, package, test};
use crate::desk::{Desk, have};

const PYTHON_DRIVER: &str = "from solution import twice\nprint(twice(int(input())))\n";
const PYTHON_PART: &str = "def twice(n): return n * 2\n";

/// A file and a folder both pass with the driver, and a broken one is CE.
fn drives(tool: &str, (driver_name, driver): (&str, &str), (name, part): (&str, &str)) {
    if !have(&[tool]) {
        return;
    }
    let desk = package(LEGACY);
    desk.write(format!("pkg/include/{driver_name}"), driver);
    desk.write(format!("mine/{name}"), part);
    test(&desk, &format!("mine/{name}")).is("AC");
    test(&desk, "mine").is("AC");
    desk.write(format!("mine/{name}"), "( broken");
    test(&desk, "mine").is("CE");
}

#[test]
fn a_driver_starts_c_and_cpp() {
    let driver = "#include <stdio.h>\nint twice(int);\n\
                  int main() { int n; scanf(\"%d\", &n); printf(\"%d\", twice(n)); }";
    let part = "int twice(int n) { return n * 2; }\n#ifndef ONLINE_JUDGE\nint main() {}\n#endif\n";
    drives("gcc", ("c/grader.c", driver), ("a.c", part));
    drives("g++", ("cpp/grader.cpp", driver), ("a.cpp", part));
}

#[test]
fn a_driver_starts_java() {
    let driver = "public class Main { public static void main(String[] a) {\n\
                  System.out.println(Solution.twice(new java.util.Scanner(System.in).nextInt())); } }";
    let part = "public class Solution { static int twice(int n) { return n * 2; }\n\
                public static void main(String[] a) {} }";
    drives("javac", ("java/Main.java", driver), ("a.java", part));
}

#[test]
fn a_driver_starts_python() {
    drives(
        "python3",
        ("python3/main.py", PYTHON_DRIVER),
        ("solution.py", PYTHON_PART),
    );
}

#[test]
fn a_driver_starts_rust() {
    let driver = "mod solution;\nfn main() { let line = std::io::stdin().lines().next().unwrap();\n\
                  println!(\"{}\", solution::twice(line.unwrap().parse().unwrap())); }";
    let part = "pub fn twice(n: i32) -> i32 { n * 2 }";
    drives("rustc", ("rust/main.rs", driver), ("solution.rs", part));
}

#[test]
fn a_solution_cannot_go_round_the_driver() {
    let desk = package(LEGACY);
    desk.write(
        "pkg/include/c/grader.c",
        "int twice(int);\nint main() { twice(1); }",
    );
    desk.write(
        "mine/main.c",
        "#include <stdio.h>\nint main() { puts(\"42\"); }",
    );
    desk.write("mine/Makefile", "main: main.c\n\tcc main.c -o main\n");
    test(&desk, "mine").is("CE");

    desk.write("pkg/include/python3/main.py", "print(0)");
    desk.write("main.py", DOUBLE);
    test(&desk, "main.py")
        .is("WA")
        .says("replace the program's own main.py");
    test(&desk, "python3 main.py")
        .exits(2)
        .says("name the source file");
}

#[test]
fn the_default_folder_serves_languages_without_their_own() {
    let source = "print(int(input()) * int(open('factor.txt').read()))";
    let with_default = |settings| {
        let desk = package(settings);
        desk.write("pkg/include/default/factor.txt", "{{factor}}");
        desk.write("sol.py", source);
        desk
    };
    test(&with_default(LEGACY), "sol.py").is("RE");
    let desk = with_default(CURRENT);
    test(&desk, "sol.py").is("AC");
    desk.write("pkg/include/python3/other.txt", "");
    test(&desk, "sol.py").is("RE");
}

fn with_python_driver() -> Desk {
    let desk = package(LEGACY);
    desk.write("pkg/include/python3/main.py", PYTHON_DRIVER);
    desk.write("pkg/submissions/accepted/solution.py", PYTHON_PART);
    desk
}

#[test]
fn the_reference_is_driven_and_the_validator_is_not() {
    let desk = with_python_driver();
    desk.write("pkg/input_validators/check.py", "input()\nexit(42)");
    desk.grader(&["verify", "-p", "pkg"]).exits(0);
    desk.write("solution.py", "def twice(n): return min(n * 2, 4)");
    let stress = [
        "stress",
        "solution.py",
        "-p",
        "pkg",
        "--generator",
        "echo",
        "--json",
        "-",
    ];
    let finding = desk.grader(&stress).exits(1).json()["finding"].take();
    assert_eq!(
        (&finding["input"], &finding["expected"]),
        (&"3\n".into(), &"6\n".into())
    );
}

#[test]
fn a_class_is_graded_again_when_the_driver_changes() {
    let desk = with_python_driver();
    desk.write("class/ann/solution.py", PYTHON_PART);
    desk.write("class/bob/solution.py", "def twice(n): return n");
    let verdicts = || {
        let run = desk.grader(&["grade", "class", "-p", "pkg", "-o", "out", "--json", "-"]);
        let report = run.exits(0).json();
        [0, 1].map(|index| report["submissions"][index]["verdict"].clone())
    };
    assert_eq!(verdicts(), ["AC", "WA"]);
    desk.write(
        "pkg/include/python3/main.py",
        PYTHON_DRIVER.replace("()))", "()) * 2)"),
    );
    assert_eq!(verdicts(), ["WA", "AC"]);
}

#[test]
fn a_variants_files_are_included_where_it_stands_for_the_language() {
    if !have(&["python3"]) {
        return;
    }
    for (languages, verdict) in [("python3numpy", "AC"), ("[python3, python3numpy]", "WA")] {
        let desk = package(&format!("{CURRENT}languages: {languages}"));
        desk.write("pkg/include/python3numpy/main.py", PYTHON_DRIVER);
        desk.write("mine/solution.py", PYTHON_PART);
        test(&desk, "mine").is(verdict);
    }
}
