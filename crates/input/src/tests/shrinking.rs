use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{EXAMPLES, describe};
use crate::{Description, Pass};

/// Takes the first smaller edit on which `fails` holds, until there is none.
fn shrink(
    description: &Description,
    mut input: Vec<u8>,
    fails: impl Fn(&[Vec<&str>]) -> bool,
) -> String {
    let fails = |input: &[u8]| {
        fails(&Vec::from_iter(
            str::from_utf8(input)
                .unwrap()
                .lines()
                .map(|line| line.split(' ').collect()),
        ))
    };
    assert!(fails(&input));
    loop {
        let parsed = description.parse(&input).expect("every step is valid");
        let edits = Pass::ALL.into_iter().flat_map(|pass| parsed.edits(pass));
        let mut edited = edits.filter_map(|edit| parsed.apply(edit));
        match edited.find(|new| (new.len(), new) < (input.len(), &input) && fails(new)) {
            Some(smaller) => input = smaller,
            None => {
                return String::from_utf8(input)
                    .unwrap()
                    .trim_end()
                    .replace('\n', " / ");
            }
        }
    }
}

fn largest(description: &Description) -> Vec<u8> {
    description
        .generate(description.recipe_in_suite(5, 6, 8))
        .unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shrinking_keeps_an_input_valid(seed in 9..24_u64, salt in 0..5_usize) {
        for (format, constraints, ..) in EXAMPLES {
            let description = describe(format, constraints);
            let input = description.generate(description.recipe(seed)).unwrap();
            let weight = |text: &str| text.bytes().filter(|c| c.is_ascii_graphic()).map(usize::from).sum::<usize>();
            let own = weight(str::from_utf8(&input).unwrap());
            let shrunk = shrink(&description, input, |rows| weight(&rows.concat().concat()) % (salt + 1) == own % (salt + 1));
            prop_assert_eq!(description.validate(&super::input(&shrunk)), Ok(()));
        }
    }
}

#[test]
fn a_list_keeps_only_the_values_that_matter_and_lowers_them() {
    let description = describe("N / A_1 ... A_N", "1 <= N <= 200 ; -10^9 <= A_i <= 10^9");
    let is_large = |word: &&str| word.parse::<i64>().unwrap() >= 1234;
    assert_eq!(
        shrink(&description, largest(&description), |rows| rows[1]
            .iter()
            .any(is_large)),
        "1 / 1234"
    );
}

#[test]
fn a_tree_stays_a_tree_and_a_permutation_a_permutation() {
    let tree = describe(
        "N / w_1 ... w_N / u_1 v_1 / ... / u_{N-1} v_{N-1}",
        "1 <= N <= 40 ; 0 <= w_i <= 99 ; 1 <= u_i < v_i <= N ; tree(u, v)",
    );
    let has_fork = |rows: &[Vec<&str>]| {
        let ends = rows[2..].concat();
        ends.iter()
            .any(|end| ends.iter().filter(|other| *other == end).count() > 2)
    };
    let shrunk = shrink(&tree, largest(&tree), has_fork);
    assert!(shrunk.starts_with("4 / 0 0 0 0 / "), "{shrunk}");

    let permutation = describe("N / P_1 ... P_N", "1 <= N <= 9 ; permutation(P)");
    let falls_twice =
        |rows: &[Vec<&str>]| rows[1].windows(3).any(|it| it[0] > it[1] && it[1] > it[2]);
    assert_eq!(
        shrink(&permutation, b"7\n2 7 1 6 4 3 5\n".into(), falls_twice),
        "3 / 3 2 1"
    );
}

#[test]
fn tests_rows_columns_and_letters_are_removed() {
    let grids = describe(
        "T / T tests: / H W / S_1 / ... / S_H",
        "1 <= T <= 5 ; 1 <= H, W <= 6 ; S_i in [.#] ; |S_i| = W",
    );
    let input = super::input("2 / 1 1 / # / 3 4 / .#.. / .##. / #..#");
    assert_eq!(
        shrink(&grids, input, |rows| rows
            .concat()
            .iter()
            .any(|row| row.contains("##"))),
        "1 / 1 2 / ##"
    );
    let string = describe("S", "S in [a-z] ; 1 <= |S| <= 50");
    assert_eq!(
        shrink(&string, b"thequickbrownfox\n".into(), |rows| rows[0][0]
            .find('k')
            > Some(0)),
        "ak"
    );
}
