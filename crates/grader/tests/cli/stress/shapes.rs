//! Shrinking on inputs of different shapes, with real programs. The grid is in `marbles`.

use super::{input, stress};
use crate::desk::Desk;

const PRELUDE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
static unsigned long long state;
static int below(int n) { state = state * 6364136223846793005ULL + 1442695040888963407ULL; return (state >> 33) % n; }
/* Reads a number in a range, and the one character that must follow it. */
static int strict(int least, int most, char end) {
    int n = 0, digits = 0, c;
    for (; (c = getchar()) >= '0' && c <= '9' && digits < 9; digits++) n = n * 10 + c - '0';
    if (!digits || c != end || n < least || n > most) exit(1);
    return n;
}
static int next(void) { int n; if (scanf("%d", &n) != 1) abort(); return n; }
"#;

/// The solution is wrong where `SLIP` is 1.
fn shrunk(generator: &str, validator: &str, solution: &str) -> String {
    let desk = Desk::new();
    let compile = |name, slip, body: &str| {
        desk.compile(name, &format!("#define SLIP {slip}\n{PRELUDE} int main(int argc, char **argv) {{ {body} return 0; }}"))
    };
    compile("gen", 0, &format!("state = atoi(argv[1]); {generator}"));
    compile(
        "check",
        0,
        &format!("{validator} if (getchar() != EOF) return 1;"),
    );
    compile("ref", 0, solution);
    compile("sol", 1, solution);
    let tools = [
        "--generator",
        "./gen",
        "--validator",
        "./check",
        "--reference",
        "./ref",
    ];
    input(&stress(
        &desk,
        &[&["./sol", "--runs", "3"], &tools[..]].concat(),
    ))
}

#[test]
fn a_counted_array() {
    let input = shrunk(
        r#"printf("300\n"); for (int i = 0; i < 300; i++) printf("%d%c", 1 + below(500), i < 299 ? ' ' : '\n');"#,
        r"for (int n = strict(1, 300, '\n'); n--;) strict(1, 500, n ? ' ' : '\n');",
        // Counts and sums, but skips a value that it has seen.
        r#"int a = 0, b = 0; static int seen[501];
           for (int n = next(); n--;) { int x = next(); if (SLIP && seen[x]++) continue; b += x; a++; }
           printf("%d %d\n", a, b);"#,
    );
    assert_eq!(input, "2\n1 1\n");
}

#[test]
fn a_connected_graph() {
    let input = shrunk(
        r#"static int has[31][31]; printf("30 40\n");
           for (int i = 0; i < 40;) {
               int v = i < 29 ? i + 2 : 2 + below(29), u = 1 + below(v - 1);
               if (!has[u][v]++) { printf("%d %d\n", u, v); i++; }
           }"#,
        r"static int has[31][31]; int part[31], n = strict(1, 30, ' '), m = strict(0, 40, '\n');
          for (int v = 1; v <= n; v++) part[v] = v;
          while (m--) {
              int u = strict(1, n, ' '), v = strict(1, n, '\n'), old = part[v];
              if (u == v || has[u][v]++ || has[v][u]++) return 1;
              for (int w = 1; w <= n; w++) if (part[w] == old) part[w] = part[u];
          }
          for (int v = 1; v <= n; v++) if (part[v] != part[1]) return 1;",
        // Takes every graph for a tree.
        r#"int n = next(), m = next(); puts(SLIP || m == n - 1 ? "tree" : "cycle");"#,
    );
    let mut lines = input.lines();
    assert_eq!((lines.next(), lines.count()), (Some("3 3"), 3), "{input}");
}

#[test]
fn several_tests_in_one_file() {
    let input = shrunk(
        r#"printf("20\n");
           for (int t = 0; t < 20; t++) {
               int n = 1 + below(9); printf("%d\n", n);
               while (n--) printf("%d%c", 1 + below(99), n ? ' ' : '\n');
           }"#,
        r"for (int t = strict(1, 20, '\n'); t--;)
              for (int n = strict(1, 9, '\n'); n--;) strict(1, 99, n ? ' ' : '\n');",
        // Forgets to reset the maximum between tests.
        r#"int most = 0;
           for (int t = next(); t--; printf("%d\n", most)) {
               if (!SLIP) most = 0;
               for (int n = next(); n--;) { int x = next(); if (x > most) most = x; }
           }"#,
    );
    assert_eq!(input, "2\n1\n2\n1\n1\n");
}
