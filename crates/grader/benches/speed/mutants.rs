//! What `verify --mutants` adds to compiling its mutants.

use std::process::Command;

use crate::bench::{Bench, GRADER, compare_with_first, expect, subject};

const MUTANTS: usize = 100;
const CASES: usize = 100;

const SETTINGS: &str = r##"reference = "maze.c"
[input]
format = "H W K\nS_1\n...\nS_H"
constraints = [
    "2 <= H, W <= 60", "0 <= K <= 3", "S_i in [.#SG]", "|S_i| = W", 'count(S, "S") = 1', 'count(S, "G") = 1',
]
"##;

/// The shortest way through a maze that breaks at most K walls, and the number of such ways.
const REFERENCE: &str = r#"#include <stdio.h>

#define MOST 64
static const int DR[4] = {-1, 1, 0, 0};
static const int DC[4] = {0, 0, -1, 1};

struct state { int row, column, broken; };

static char maze[MOST][MOST];
static int distance[MOST][MOST][5];
static long long ways[MOST][MOST][5];
static struct state queue[MOST * MOST * 5];

int main(void) {
    int height, width, allowed, head = 0, tail = 0;
    int goal_row = 0, goal_column = 0;
    scanf("%d %d %d", &height, &width, &allowed);
    for (int row = 0; row < height; row++) {
        scanf("%s", maze[row]);
        for (int column = 0; column < width; column++) {
            if (maze[row][column] == 'S') {
                queue[tail++] = (struct state){row, column, 0};
                distance[row][column][0] = 1;
                ways[row][column][0] = 1;
            } else if (maze[row][column] == 'G') {
                goal_row = row;
                goal_column = column;
            }
        }
    }
    while (head < tail) {
        struct state at = queue[head++];
        int steps = distance[at.row][at.column][at.broken];
        for (int way = 0; way < 4; way++) {
            int row = at.row + DR[way], column = at.column + DC[way];
            if (row < 0 || row >= height || column < 0 || column >= width) continue;
            int broken = at.broken + (maze[row][column] == '#');
            if (broken > allowed) continue;
            if (distance[row][column][broken] == 0) {
                distance[row][column][broken] = steps + 1;
                queue[tail++] = (struct state){row, column, broken};
            }
            if (distance[row][column][broken] == steps + 1) {
                ways[row][column][broken] += ways[at.row][at.column][at.broken];
                ways[row][column][broken] %= 1000000007;
            }
        }
    }
    int best = -1;
    long long count = 0;
    for (int broken = 0; broken <= allowed; broken++) {
        int steps = distance[goal_row][goal_column][broken] - 1;
        if (steps < 0 || (best >= 0 && steps > best)) continue;
        if (steps != best) count = 0;
        best = steps;
        count += ways[goal_row][goal_column][broken];
    }
    printf("%d %lld\n", best, count % 1000000007);
    return 0;
}
"#;

pub(crate) fn maze(bench: &Bench) {
    let lines = REFERENCE.lines().count();
    println!(
        "\n{MUTANTS} mutants of a C solution of {lines} lines on {CASES} cases, two jobs, nothing cached"
    );
    bench.write("problem.toml", SETTINGS);
    bench.write("maze.c", REFERENCE);
    expect(
        bench
            .command(GRADER)
            .args(["generate", "--count", &CASES.to_string()]),
        0,
    );
    let verify = |more: &str| {
        let args = format!("verify --mutants --max-mutants {MUTANTS} -j 2 --json - {more}");
        let output = bench
            .command(GRADER)
            .args(args.split_whitespace())
            .output()
            .unwrap();
        let json: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let count = |name: &str| json["mutants"][name].as_u64().unwrap() as usize;
        assert_eq!(count("total") + count("not_compiled"), MUTANTS);
        (count("killed"), count("total"))
    };
    let (killed, total) = verify("");
    println!("the cases kill {killed} of {total}; the time includes the search for the survivors");
    compare_with_first(
        3,
        &[
            subject(format!("floor: cc -O2, {MUTANTS} times"), || floor(bench)),
            subject("grader verify --mutants", || _ = verify("--no-cache")),
        ],
    );
}

fn floor(bench: &Bench) {
    let half = |name: &str| {
        for _ in 0..MUTANTS / 2 {
            let mut compiler = Command::new("cc");
            expect(
                compiler
                    .args(["-O2", "-w", "-o"])
                    .args([bench.path(name), bench.path("maze.c")]),
                0,
            );
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| half("one"));
        half("other");
    });
}
