//! Managed runtimes and sanitizers under a memory limit.

use crate::desk::{Run, have};
use crate::programs::{C, accepted_at_every_level, desk_with, java};

/// One program that does what its argument says, so that it is built once.
struct Runtime<'a> {
    language: &'a str,
    file: &'a str,
    source: &'a str,
    /// How the exception that it throws is named.
    exception: &'a str,
}

impl Runtime<'_> {
    fn run(&self, desk: &crate::desk::Desk, mode: &str, memory: &str) -> Run {
        println!("{mode} under {memory} MB");
        let program = format!("{} {mode}", self.file);
        desk.test(&[
            &program,
            "--language",
            self.language,
            "-m",
            memory,
            "-t",
            "30",
        ])
    }

    fn is_judged_fairly(&self, accepted: &[(&str, &str)]) {
        let desk = desk_with(&[(self.file, self.source)]);
        for (mode, memory) in accepted {
            self.run(&desk, mode, memory).is("AC");
        }
        self.run(&desk, "hog", "128").is("MLE");
        let message = self.run(&desk, "throw", "256").is("RE").case(0)["message"].take();
        assert!(
            message.as_str().unwrap().contains(self.exception),
            "{message}"
        );
    }
}

/// Much garbage that outlives the young generation, an array of 160 MB, and deep recursion.
const FITS: [(&str, &str); 3] = [("garbage", "256"), ("array", "256"), ("deep", "256")];

#[test]
fn the_jvm() {
    if have(&["javac"]) {
        let main = r#"switch (args[0]) {
            case "garbage": { var live = new int[2000][]; for (int i = 0; i < 100000; i++) live[i % 2000] = new int[2000]; break; }
            case "small": { var live = new int[200][]; for (int i = 0; i < 100000; i++) live[i % 200] = new int[2000]; break; }
            case "array": java.util.Arrays.fill(new int[40 << 20], 1); break;
            case "deep": Deep.down(1000000); break;
            case "hog": { var all = new int[1000][]; for (int i = 0; i < 1000; i++) all[i] = new int[1 << 18]; break; }
            case "throw": Integer.parseInt("x");
        } System.out.println(42);"#;
        let source = java("class Main", main)
            + "class Deep { static int down(int n) { return n == 0 ? 0 : 1 + down(n - 1); } }";
        Runtime {
            language: "java",
            file: "Main.java",
            source: &source,
            exception: "NumberFormatException",
        }
        .is_judged_fairly(&[&FITS[..], &[("small", "64")]].concat());
    }
}

/// Garbage alone must not fill the heap, or the JIT's memory on top of it gives a false MLE.
#[test]
fn the_jvm_collects_well_short_of_the_limit() {
    if have(&["javac"]) {
        let main = "var live = new int[4000][]; for (int i = 0; i < 100000; i++) live[i % 4000] = new int[2000]; System.out.println(42);";
        let desk = desk_with(&[("Main.java", &java("class Main", main))]);
        let run = desk.test(&["Main.java", "-m", "256", "-t", "30"]);
        let peak = run.is("AC").case(0)["memory_bytes"].as_u64().unwrap();
        assert!(peak < 210 << 20, "{peak}");
    }
}

#[test]
fn node() {
    if have(&["node"]) {
        let source = "const live = [], down = n => n && 1 + down(n - 1);
            ({ garbage() { for (let i = 0; i < 60000; i++) live[i % 4000] = new Array(2000).fill(i) },
               array() { new Int32Array(40 << 20).fill(1) },
               deep() { down(1000000) },
               hog() { for (let i = 0; i < 10000; i++) live.push(new Array(10000).fill(i)) },
               throw() { null.x } })[process.argv[2]]();
            console.log(42)";
        Runtime {
            language: "js",
            file: "sol.js",
            source,
            exception: "TypeError",
        }
        .is_judged_fairly(&FITS);
    }
}

#[test]
fn go() {
    if have(&["go"]) {
        let source = r#"package main
            import "os"
            var live [1000][]byte
            func down(n int) int { if n == 0 { return 0 }; return 1 + down(n-1) }
            func fill(count, slots, size int) {
                for i := 0; i < count; i++ { b := make([]byte, size); for j := 0; j < size; j += 4096 { b[j] = 1 }; live[i%slots] = b }
            }
            func main() {
                switch os.Args[1] {
                case "garbage": fill(800, 140, 1<<20)
                case "array": fill(1, 1, 160<<20)
                case "deep": down(1000000)
                case "hog": fill(1000, 1000, 1<<20)
                case "throw": live[0][0] = 1
                }
                os.Stdout.WriteString("42")
            }"#;
        Runtime {
            language: "go",
            file: "sol.go",
            source,
            exception: "index out of range",
        }
        .is_judged_fairly(&FITS);
    }
}

#[test]
fn cpython_and_pypy() {
    let source = "import sys
sys.setrecursionlimit(10**6)
def down(n): return n and 1 + down(n - 1)
mode, live = sys.argv[1], {}
if mode == 'garbage':
    for i in range(40000): live[i % 4000] = [i] * 2000
if mode == 'array': live = [1] * (20 << 20)
if mode == 'deep': down(100000)
if mode == 'hog': live = [[i] * 100000 for i in range(1000)]
if mode == 'throw': live[0]
print(42)";
    for language in ["python3", "pypy3"] {
        if have(&[language]) {
            Runtime {
                language,
                file: "sol.py",
                source,
                exception: "KeyError",
            }
            .is_judged_fairly(&FITS);
        }
    }
}

#[test]
fn native_code() {
    let source = r#"use std::hint::black_box;
        fn down(n: u32) -> u32 { if n == 0 { 0 } else { black_box(down(black_box(n - 1))) + 1 } }
        fn main() {
            match &*std::env::args().nth(1).unwrap() {
                "deep" => _ = down(5_000_000),
                "hog" => _ = black_box(vec![1u8; 1 << 30]),
                _ => panic!("no marble"),
            }
            println!("42");
        }"#;
    Runtime {
        language: "rust",
        file: "sol.rs",
        source,
        exception: "no marble",
    }
    .is_judged_fairly(&[("deep", "256")]);
    if have(&["g++"]) {
        let source = r#"#include <cstdio>
            #include <vector>
            int down(int n) { volatile int kept = n; return n ? down(n - 1) ^ kept : 0; }
            int main(int, char **args) {
                if (*args[1] == 'd') down(3000000);
                if (*args[1] == 'h') return std::vector<char>(1 << 30, 1).at(*args[1]);
                if (*args[1] == 't') return std::vector<int>().at(1);
                std::puts("42");
            }"#;
        Runtime {
            language: "cpp",
            file: "sol.cpp",
            source,
            exception: "std::out_of_range",
        }
        .is_judged_fairly(&[("deep", "256")]);
    }
}

#[test]
fn address_sanitizer_builds() {
    if have(&["gcc"]) {
        let overflow = "#include <stdlib.h>\nint main(void) { char *p = malloc(1); return p[1]; }";
        let desk = desk_with(&[("sol.c", C), ("overflow.c", overflow)]);
        desk.write(
            "problem.toml",
            "[languages.c]\nbuild = 'gcc -fsanitize=address -o {exe} {sources}'",
        );
        accepted_at_every_level(&desk, &["sol.c", "-m", "256"]);
        desk.test(&["overflow.c", "-m", "256"])
            .is("RE")
            .says("AddressSanitizer: heap-buffer-overflow");
    }
}
