//! The crate through its public interface, on descriptions in the styles that statements have.

mod drafts;
mod generation;
mod notation;
mod shrinking;
mod validation;

use crate::Description;

/// Lines of the format are parted by ` / `, and constraints by ` ; `.
fn try_describe(format: &str, constraints: &str) -> Result<Description, crate::NotationError> {
    Description::new(
        &format.replace(" / ", "\n"),
        &Vec::from_iter(constraints.split(" ; ").map(String::from)),
    )
}

#[track_caller]
fn describe(format: &str, constraints: &str) -> Description {
    try_describe(format, constraints).unwrap_or_else(|error| panic!("{error}"))
}

fn input(lines: &str) -> Vec<u8> {
    format!("{}\n", lines.replace(" / ", "\n")).into()
}

/// Each has a format, constraints, a valid input, and invalid ones.
const EXAMPLES: &[(&str, &str, &str, &[&str])] = &[
    (
        "N M / A_1 A_2 ... A_N / u_1 v_1 / ... / u_M v_M",
        "2 <= N <= 2*10^5 ; 0 <= M <= N ; -10^9 <= A_i <= 10^9 ; 1 <= u_i < v_i <= N",
        "2 1 / -5 7 / 1 2",
        &["2 1 / -5 7 / 2 2", "2 1 / -5 / 1 2", "2 0 / 1 1 / 1 2"],
    ),
    (
        "N L R",
        "1 ≤ L ≤ R ≤ N ≤ 200,000",
        "200000 3 3",
        &["200001 3 3", "5 4 3", "5 0 3", "5 01 3"],
    ),
    (
        "n / a1 a2 … an",
        "1 <= n <= 2e5 ; |ai| <= 10⁹",
        "2 / -1000000000 4",
        &["1 / 1000000001"],
    ),
    (
        "H W / A[1][1] ... A[1][W] / : / A[H][1] ... A[H][W]",
        "1 <= H, W <= 1000 ; HW <= 1000 ; A[i][j] in {0, 1}",
        "1 2 / 0 1",
        &["1 2 / 0 2", "2 1 / 0 1"],
    ),
    (
        r"$H$ $W$ / $c_{1,1}c_{1,2}\ldots c_{1,W}$ / $\vdots$ / $c_{H,1}c_{H,2}\ldots c_{H,W}$",
        r#"$2\leq H,W \leq 30$ ; $c_{i,j}$ is one of `.`, `#`, and `S`. ; count(c, "S") = 1"#,
        "2 2 / .# / S.",
        &["2 2 / .# / ..", "2 2 / . # / S .", "2 2 / .x / S."],
    ),
    (
        "H W / S_1 / ⋮ / S_H",
        r#"2 <= H, W <= 50 ; S_i in [.#SG] ; |S_i| = W ; count(S, "S") = 1 ; count(S, "G") = 1"#,
        "2 2 / S# / .G",
        &["2 2 / S# / GG", "2 2 / S#. / .G"],
    ),
    (
        "T / case_1 / ... / case_T / Each case is: / N / A_1 ... A_N",
        "1 <= T <= 10^4 ; 1 <= N ; 1 <= A_i <= N ; The sum of N over all test cases does not exceed 20000.",
        "2 / 1 / 1 / 2 / 2 1",
        &["2 / 1 / 1 / 2 / 3 1", "2 / 1 / 1"],
    ),
    (
        "t / t test cases follow: / n m / s",
        "1 <= t <= 100 ; 1 <= n, m <= 100 ; sum(n * m) <= 500 ; s is a string of length n consisting of lowercase English letters",
        "1 / 2 100 / ab",
        &["2 / 3 100 / abc / 3 100 / abc", "1 / 2 1 / aB"],
    ),
    (
        "N / u_1 v_1 / ... / u_N-1 v_N-1",
        "1 <= N <= 10^5 ; tree(u, v)",
        "3 / 1 2 / 3 2",
        &["3 / 1 2 / 2 1", "3 / 1 2 / 3 4"],
    ),
    (
        "N M / u_1 v_1 w_1 / ... / u_M v_M w_M",
        r"1 <= N <= 300 ; 0 \le M \le \min(10^4, \frac{N(N-1)}{2}) ; 1 <= u_i < v_i <= N ; 1 <= w_i <= 9 ; The graph is simple and connected.",
        "3 2 / 1 2 1 / 1 3 1",
        &["4 3 / 1 2 1 / 1 3 1 / 2 3 1", "3 3 / 1 2 1 / 1 2 2 / 1 3 1"],
    ),
    (
        "N M / a_1 b_1 / ... / a_M b_M",
        r"2 <= N <= 50 ; 0 <= M <= 5000 ; 1 <= a_i, b_i <= N ; a_i != b_i ; If i \neq j, then (a_i,b_i) \neq (a_j,b_j).",
        "2 2 / 1 2 / 2 1",
        &["2 2 / 1 2 / 1 2", "2 1 / 2 2"],
    ),
    (
        "N / P_1 ... P_N / Q_1 ... Q_N",
        "1 <= N <= 10^5 ; permutation(P) ; (Q_1, ..., Q_N) is a permutation of (0, 1, ..., N-1)",
        "2 / 2 1 / 0 1",
        &["2 / 2 2 / 0 1", "2 / 2 1 / 1 2"],
    ),
    (
        "N / A_1 ... A_N / B_1 ... B_N",
        "1 <= N <= 1000 ; 1 <= A_i, B_i <= 500 ; distinct(A) ; sorted(B)",
        "2 / 2 1 / 3 3",
        &["2 / 2 2 / 3 3", "2 / 2 1 / 4 3"],
    ),
    (
        "M / B_1 ... B_M / X",
        "1 <= M <= 100 ; 1 <= B_1 < B_2 < ... < B_M < X <= 1000",
        "2 / 1 5 / 6",
        &["2 / 1 5 / 5", "2 / 5 5 / 6"],
    ),
    (
        "N M / L_1 R_1 / ... / L_M R_M",
        "2 <= N <= 10^9 ; 1 <= M <= 1000 ; 1 <= L_1 < R_1 < L_2 < ... < R_M <= N",
        "9 2 / 1 2 / 3 9",
        &["9 2 / 1 3 / 3 9"],
    ),
    (
        "N / x_1 y_1 / ... / x_N y_N",
        "1 <= N <= 100 ; -1.5 <= x_i <= 1.5 ; 0 < y_i < 1 ; y_i is a real number with exactly 2 decimal places",
        "1 / -0.25 0.10",
        &["1 / 1.51 0.10", "1 / 0 0.1", "1 / 0 1.00"],
    ),
    (
        "N Q / query_1 / ... / query_Q / Each query is one of: / 1 k x / 2 k",
        "1 <= N, Q <= 1000 ; 1 <= k <= N for all queries ; For each query of the first kind, 0 <= x <= 9. ; There is at least one query of the second kind.",
        "2 2 / 1 2 9 / 2 1",
        &["2 1 / 1 2 9", "2 1 / 2 1 1", "2 1 / 3 1"],
    ),
    (
        r#"Q / op_1 / ... / op_Q / "push" x / "pop""#,
        "1 <= Q <= 100 ; x in [1, 5]",
        "2 / push 5 / pop",
        &["1 / top", "1 / push 6"],
    ),
    (
        "N / K_1 a_{1,1} ... a_{1,K_1} / ... / K_N a_{N,1} ... a_{N,K_N}",
        r"1 <= N <= 1000 ; 0 <= K_i <= N ; \sum_{i=1}^N K_i \le 3000 ; 1 <= a_{i,1} < ... < a_{i,K_i} <= N",
        "2 / 0 / 2 1 2",
        &["2 / 0 / 2 2 1", "2 / 1 / 2 1 2"],
    ),
    (
        "N / D_{1,2} D_{1,3} ... D_{1,N} / D_{2,3} ... D_{2,N} / ... / D_{N-1,N}",
        "2 <= N <= 16 ; 1 <= D_{i,j} <= 9",
        "3 / 1 2 / 3",
        &["3 / 1 2 / 3 4"],
    ),
    (
        "N / A_{1,1} ... A_{1,N} / ... / A_{N,1} ... A_{N,N}",
        "1 <= N <= 50 ; 0 <= A_ij <= 9 ; A_{i,j} = A_{j,i} ; A_{i,i} = 0",
        "2 / 0 4 / 4 0",
        &["2 / 0 4 / 5 0", "2 / 1 4 / 4 0"],
    ),
    (
        "N / p_2 ... p_N",
        "1 <= N <= 1000 ; 1 <= p_i < i",
        "3 / 1 2",
        &["3 / 2 1"],
    ),
    (
        "N S / A_1 ... A_N",
        "1 <= N <= 100 ; 1 <= S <= 10^6 ; 1 <= A_i <= 10^4 ; A_1 + ... + A_N = S",
        "2 5 / 2 3",
        &["2 5 / 2 2"],
    ),
    (
        "P Q R S",
        "1 <= P <= Q < R <= S <= 100 ; Q - P = S - R",
        "1 2 3 4",
        &["1 2 3 5"],
    ),
    (
        "N P",
        "N is an odd number between 1 and 99, inclusive. ; 10^8 <= P <= 10^9 ; P is a prime.",
        "3 998244353",
        &["4 998244353", "3 998244351"],
    ),
    (
        "N / S_1 / ... / S_N",
        r#"1 <= N <= 1000 ; S_i in [a-c] ; 1 <= |S_i| ; sum(|S_i|) <= 5000 ; distinct(S) ; sorted(S)"#,
        "2 / a / ab",
        &["2 / b / ab", "2 / a / a"],
    ),
    (
        "S / t",
        r#"S consists of digits ; 1 <= len(S) <= 1000 ; S_1 != "0" ; S_i != S_{i+1} ; t = "Yes" or t = "No""#,
        "101 / No",
        &["01 / No", "110 / No", "1 / no"],
    ),
    (
        "s_x s_y / x_1 y_1 x_2 y_2",
        "0 <= s_x, s_y, x_i, y_i <= 9 ; x_1 < x_2 ; (s_x, s_y) != (0, 0)",
        "0 1 / 1 5 2 5",
        &["0 0 / 1 5 2 5", "0 1 / 2 5 2 5"],
    ),
    (
        "Q / t_1 x_1 / ... / t_Q x_Q",
        "1 <= Q <= 99 ; t_i in {1, 2} ; 1 <= x_i <= 100 ; if t_i = 2 then x_i <= 3",
        "2 / 1 50 / 2 3",
        &["1 / 2 4"],
    ),
    (
        "S",
        "S in [()] ; 2 <= |S| <= 1000 ; balanced(S)",
        "(())()",
        &["())(", "(()"],
    ),
    (
        "N M / A_1 ... A_N / B_1 ... B_M",
        "1 <= N, M <= 50 ; 1 <= A_i, B_j <= 100 ; distinct(A) ; disjoint(A, B)",
        "2 2 / 1 2 / 3 3",
        &["2 1 / 1 2 / 2"],
    ),
    (
        "N / x_1 y_1 / ... / x_N y_N",
        "1 <= N <= 9 ; 0 <= x_i, y_i <= 2 (1 <= i <= N) ; For i != j, (x_i, y_i) != (x_j, y_j)",
        "2 / 0 1 / 1 0",
        &["2 / 0 1 / 0 1"],
    ),
    (
        "N / d_1d_2...d_N",
        "1 <= N <= 20 ; -99 <= d_i <= 99",
        "3 / 907",
        &["3 / 9 0 7"],
    ),
    (
        "S K",
        "S in [ab] ; 0 <= |S| <= 3 ; 1 <= K <= 3",
        "ab 2",
        &["2"],
    ),
];
