//! `grader similar`: on a large class, and beside Dolos on the IR-Plag data set.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::bench::{Bench, GRADER, expect, median_times, row, subject};

/// Has Dolos's library compare a folder's files at its default settings, and prints the pairs as we write them.
const DOLOS: &str = "import { Dolos } from '@dodona/dolos-lib'; import { readdirSync } from 'node:fs'; import { parse } from 'node:path';
const folder = process.argv[1], id = (file) => parse(file.path).name;
const report = await new Dolos().analyzePaths(readdirSync(folder).map((name) => `${folder}/${name}`));
console.log(JSON.stringify({ pairs: report.allPairs().map((it) => ({ a: id(it.leftFile), b: id(it.rightFile), similarity: it.similarity })) }));";

/// Java of about 300 lines, whose statements follow from `seed`. `letter` starts its names.
fn program(seed: u64, letter: char) -> String {
    let mut state = seed;
    let mut pick = |count: u64| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 33) % count
    };
    let mut text = String::from("import java.util.*;\n\npublic class Main {\n");
    for method in 0..20 {
        text += &format!(
            "    static int {letter}m{method}(int[] {letter}, int {letter}0, int {letter}1, int {letter}2) {{\n"
        );
        for _ in 0..12 {
            let [a, b, c] = [(); 3].map(|()| format!("{letter}{}", pick(3)));
            let (sign, number) = (["+", "-", "*", "%", "^"][pick(5) as usize], pick(12));
            text += &match pick(5) {
                0 => format!(
                    "        for (int i = {number}; i < {a}; i++) {b} {sign}= {letter}[i];\n"
                ),
                1 => format!("        if ({a} {sign} {b} > {number}) {c} = Math.max({a}, {c});\n"),
                2 => format!("        while ({a} != {number}) {a} = {b} {sign} {letter}[{c}];\n"),
                3 => format!("        System.out.println({a} {sign} {number});\n"),
                _ => format!("        {a} = {b} {sign} {c} {sign} {number};\n"),
            };
        }
        text += &format!("        return {letter}0;\n    }}\n");
    }
    text + "}\n"
}

pub(crate) fn large_class(bench: &Bench) {
    const STUDENTS: u64 = 1000;
    const COPIES: u64 = 20;
    println!("\n{STUDENTS} Java submissions of 300 lines, {COPIES} of which are renamed copies");
    for student in 0..STUDENTS {
        let text = if student < COPIES {
            program(student + COPIES, 'b')
        } else {
            program(student, 'a')
        };
        bench.write(&format!("class/s{student}/Main.java"), text);
    }
    let subjects = [subject("grader similar", || {
        expect(bench.command(GRADER).args(["similar", "class"]), 0)
    })];
    let time = median_times(3, &subjects)[0];
    let peak = bench.peak_kb("grader similar class", None) >> 10;
    let found = read_json(&bench.path("similarity/similarity.json"));
    let [last_copy, best_other] =
        [COPIES - 1, COPIES].map(|place| &found["pairs"][place as usize]["similarity"]);
    row(
        "grader similar",
        time,
        &format!("{peak} MB; pair {COPIES} has {last_copy}, and the next {best_other}"),
    );
}

pub(crate) fn ir_plag(bench: &Bench) {
    println!("\nIR-Plag");
    let [Some(data), Some(dolos)] = ["GRADER_BENCH_IR_PLAG", "GRADER_BENCH_DOLOS"]
        .map(|name| std::env::var_os(name).map(PathBuf::from))
    else {
        println!(
            "  (set GRADER_BENCH_IR_PLAG and GRADER_BENCH_DOLOS, as docs/performance.md says)"
        );
        return;
    };
    let tasks = Vec::from_iter((1..=7).map(|number| format!("case-0{number}")));
    let ids = Vec::from_iter(
        tasks
            .iter()
            .map(|task| flatten(bench, &data.join(task), task)),
    );
    let ours = |task: &String| {
        expect(
            bench
                .command(GRADER)
                .args(["similar", task, "-o", &format!("ours/{task}")]),
            0,
        )
    };
    let theirs = |task: &String| {
        let mut node = bench.command("node");
        let output = node
            .current_dir(&dolos)
            .args(["--input-type=module", "-e", DOLOS])
            .arg(bench.path(task))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        bench.write(&format!("theirs/{task}/similarity.json"), output.stdout);
    };
    let subjects = [
        subject("ours", || tasks.iter().for_each(ours)),
        subject("theirs", || tasks.iter().for_each(theirs)),
    ];
    let times = median_times(3, &subjects);
    for ((folder, _), (name, time)) in subjects
        .iter()
        .zip(["grader", "Dolos"].into_iter().zip(&times))
    {
        let of_task = |(task, ids): (&String, &Vec<String>)| {
            precisions(
                &read_json(&bench.path(&format!("{folder}/{task}/similarity.json"))),
                ids,
            )
        };
        let all = Vec::from_iter(tasks.iter().zip(&ids).map(of_task));
        let [original, pairs] =
            [0, 1].map(|kind| all.iter().map(|both| both[kind]).sum::<f64>() / all.len() as f64);
        row(
            name,
            *time,
            &format!(
                "{:.1}x; average precision {original:.3} against the original, {pairs:.3} over all pairs",
                time.div_duration_f64(times[0])
            ),
        );
    }
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Copies a task's files into one folder, each under an id that starts with its label, and gives the ids.
fn flatten(bench: &Bench, from: &Path, to: &str) -> Vec<String> {
    let files = WalkDir::new(from)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let copy = |(place, file): (usize, PathBuf)| {
        let label = file
            .strip_prefix(from)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .display();
        let id = format!("{label}-x{place}x");
        bench.write(&format!("{to}/{id}.java"), fs::read(&file).unwrap());
        id
    };
    files
        .filter(|path| path.is_file())
        .enumerate()
        .map(copy)
        .collect()
}

/// The average precision of the pairs with the original, and of all pairs. Two that derive from the original are a true pair.
fn precisions(found: &Value, ids: &[String]) -> [f64; 2] {
    let mut scores = HashMap::new();
    for pair in found["pairs"].as_array().unwrap() {
        let [a, b] = ["a", "b"].map(|side| pair[side].as_str().unwrap());
        assert!(ids.iter().any(|id| id == a), "{a} is no submission");
        scores.insert([a.min(b), a.max(b)], pair["similarity"].as_f64().unwrap());
    }
    let pairs = || {
        ids.iter().flat_map(|a| {
            ids.iter()
                .filter(move |&b| a < b)
                .map(move |b| [a.as_str(), b.as_str()])
        })
    };
    let scored = |pair: [&str; 2]| {
        (
            scores.get(&pair).copied().unwrap_or(0.0),
            pair.iter().all(|id| !id.starts_with("non-")),
        )
    };
    let with_original = pairs().filter(|pair| pair.iter().any(|id| id.starts_with("original")));
    [
        average_precision(with_original.map(scored).collect()),
        average_precision(pairs().map(scored).collect()),
    ]
}

/// Pairs with equal scores are found together, so no order among them is favoured.
fn average_precision(mut ranked: Vec<(f64, bool)>) -> f64 {
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut seen, mut hits, mut sum) = (0, 0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.0.total_cmp(&b.0) == Ordering::Equal) {
        let new = tied.iter().filter(|(_, is_true)| *is_true).count();
        (seen, hits) = (seen + tied.len(), hits + new);
        sum += new as f64 * hits as f64 / seen as f64;
    }
    sum / hits as f64
}
