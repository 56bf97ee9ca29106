use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{EXAMPLES, describe, input, try_describe};

#[test]
fn every_spelling_of_a_bound_means_the_same() {
    let bounds = [
        "2*10^5",
        "2×10^5",
        "2 x 10^5",
        "2·10⁵",
        r"2 \times 10^{5}",
        "2\times10^5",
        "2e5",
        "200,000",
        "200 000",
        r"200\,000",
        "200{,}000",
        "2*10**5",
    ];
    for (bound, sign) in bounds
        .into_iter()
        .zip(["<=", "≤", r"\leq", r"\le", "≦", "⩽"].into_iter().cycle())
    {
        let description = describe("N", &format!("1 {sign} N {sign} {bound}"));
        assert_eq!(description.validate(b"200000"), Ok(()), "{bound}");
        assert!(description.validate(b"200001").is_err(), "{bound}");
    }
}

#[test]
fn every_spelling_of_a_list_means_the_same() {
    let rows = [
        "A_1 A_2 ... A_N",
        "A[1] ... A[N]",
        "A_{1} … A_{N}",
        r"A _ 1 \ldots A _ N",
        "A1 A2 .. AN",
        "A₁ A₂ ⋯ A_N",
        "A_1, A_2, ..., A_N",
        "A_0 ... A_{N-1}",
        "A_1...A_N",
    ];
    let columns =
        ["...", ":", "⋮", r"\vdots", ". / . / ."].map(|dots| format!("A_1 / {dots} / A_N"));
    let lists = rows
        .map(|list| (list.to_owned(), "3 / 1 2 3"))
        .into_iter()
        .chain(columns.map(|list| (list, "3 / 1 / 2 / 3")));
    for (list, valid) in lists {
        let description = describe(&format!("N / {list}"), "1 <= N <= 5, 1 <= A[i] <= 3");
        assert_eq!(description.validate(&input(valid)), Ok(()), "{list}");
        assert!(
            description
                .validate(&input(&valid.replace('2', "4")))
                .is_err(),
            "{list}"
        );
    }
}

#[test]
fn a_mistake_is_pointed_at_and_explained() {
    for (format, constraints, place, words) in [
        (
            "N / A_1 ... A_N",
            "1 <= N <= 5",
            "A_1 ... A_N",
            "A_i has no bounds; add a constraint such as `1 <= A_i <= 100`",
        ),
        ("N K", "1 <= N <= 5 ; 1 <= K", "K", "K has no upper bound"),
        ("S", "S in [a-z]", "S", "the length of S has no bounds"),
        (
            "N",
            "1 <= n <= 5",
            "n <= 5",
            "`n` is not in the format, whose variables are N",
        ),
        ("N", "1 <= N <=", "", "expected a number or a variable"),
        (
            "N",
            "5 <= N <= 3",
            "5 <= N <= 3",
            "no input can meet this constraint",
        ),
        (
            "N M",
            "1 <= N <= M <= 5 ; N >= 7",
            "N >= 7",
            "no input can meet both this constraint and `1 <= N <= M <= 5`",
        ),
        (
            "A_1 ... A_N / N",
            "1 <= N <= 5",
            "N",
            "`N` is not read before this list",
        ),
        (
            "N / A_1 ...",
            "1 <= N <= 5",
            "...",
            "the same variables must stand before and after",
        ),
        (
            "N / A_1 ... A_N",
            "1 <= N, A_i <= 5 ; A_i < A_j",
            "A_j",
            "every element with every other",
        ),
        (
            "N / A_1 ... A_N",
            "2 <= N, A_i <= 5 ; A_1 < ... < A_{N-1}",
            "A_1 < ... < A_{N-1}",
            "from the first element of the list to its last",
        ),
        (
            "N",
            "1 <= N <= 5 ; N is not a square",
            "not a square",
            "isn't understood from here on",
        ),
        (
            "N",
            "1 <= N <= 10^100",
            "1 <= N <= 10^100",
            "over 36 digits",
        ),
        (
            "N a b",
            "1 <= N <= 9 ; 1 <= a <= N, b <= N",
            ", b <= N",
            "write each constraint by itself",
        ),
        (
            "T / case_1 / ... / case_T",
            "1 <= T <= 5",
            "case_1",
            "the lines that this stands for are missing",
        ),
    ] {
        let error = try_describe(format, constraints).unwrap_err();
        assert!(error.message.contains(words), "{error}");
        assert_eq!(
            String::from_iter(error.line.chars().skip(error.column)),
            place,
            "{error}"
        );
    }
    let error = try_describe("N", "1 ≤ N ≤ M").unwrap_err().to_string();
    assert!(error.ends_with("\n    1 ≤ N ≤ M\n            ^"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_description_is_refused_or_usable(
        example in 0..EXAMPLES.len(),
        edits in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index)>(), 1..3),
    ) {
        let (format, constraints, valid, _) = EXAMPLES[example];
        let text = format!("{format}\n--\n{}\n--\n{valid}", constraints.replace(" ; ", "\n")).replace(" / ", "\n");
        let mut words = Vec::from_iter(text.split_inclusive([' ', '\n']));
        for (to, from) in edits {
            let to = to.index(words.len());
            words[to] = words[from.index(words.len())];
        }
        crate::fuzzing::check(words.concat().as_bytes());
    }
}
