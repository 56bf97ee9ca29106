use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{EXAMPLES, describe};
use crate::{Description, Recipe};

fn rows(description: &Description, recipe: Recipe) -> Vec<Vec<i64>> {
    let text = String::from_utf8(description.generate(recipe).unwrap()).unwrap();
    let row = |line: &str| {
        line.split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect()
    };
    text.lines().map(row).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn all_that_is_generated_is_valid(seed in 0..1_u64 << 31) {
        for (format, constraints, ..) in EXAMPLES {
            let description = describe(format, constraints);
            let recipe = Some(description.recipe(seed)).filter(|recipe| description.extent(*recipe) < 100);
            let input = description.generate(recipe.unwrap_or(description.recipe(1)));
            prop_assert_eq!(description.validate(&input.expect(format)), Ok(()), "{}", format);
        }
    }
}

#[test]
fn a_seed_always_gives_the_same_input() {
    let (format, constraints, ..) = EXAMPLES[0];
    let description = describe(format, constraints);
    let text =
        |seed| String::from_utf8(description.generate(description.recipe(seed)).unwrap()).unwrap();
    assert_eq!(
        [text(1), text(10), text(30)],
        [
            "2 0\n0 0\n",
            "5 3\n2 -3 2 -1 2\n1 2\n2 5\n3 4\n",
            "8 5\n-363816544 -773876958 445101167 114163468 -153286947 559127564 -347797719 945998455\n2 7\n7 8\n5 7\n6 7\n6 7\n"
        ]
    );
}

#[test]
fn a_suite_runs_from_the_smallest_input_to_the_largest() {
    let description = describe("N / A_1 ... A_N", "1 <= N <= 5000 ; 1 <= A_i <= 10^9");
    let suite = Vec::from_iter((0..16).map(|place| {
        rows(
            &description,
            description.recipe_in_suite(place as u64, place, 16),
        )
    }));
    assert_eq!(suite[0], [[1], [1]]);
    assert!(suite[3][0][0] <= 12 && (100..5000).contains(&suite[10][0][0]));
    assert!(suite[12..].iter().all(|input| input[0] == [5000]));
    assert!(
        suite[12][1].iter().rev().is_sorted()
            && suite[13][1].is_sorted()
            && !suite[14][1].is_sorted()
    );
    assert_eq!(suite[15][1], [1_000_000_000; 5000]);
}

#[test]
fn the_seeds_of_a_stress_test_start_tiny_and_reach_what_breaks_programs() {
    let description = describe("N / A_1 ... A_N", "1 <= N <= 2000 ; -10^9 <= A_i <= 10^9");
    let lists = Vec::from_iter(
        (1..=128).map(|seed| rows(&description, description.recipe(seed)).remove(1)),
    );
    assert!(
        lists[..8]
            .iter()
            .all(|list| list.len() <= 3 && list.iter().all(|it| it.abs() <= 2))
    );
    let some = |holds: fn(&[i64]) -> bool| lists.iter().any(|list| list.len() > 4 && holds(list));
    assert!(some(|list| list.len() == 2000));
    assert!(
        some(|list| list.contains(&-1_000_000_000)) && some(|list| list.contains(&1_000_000_000))
    );
    assert!(some(|list| list.iter().all(|&it| it == list[0])));
    assert!(
        some(|list| list.is_sorted_by(|a, b| a < b))
            && some(|list| list.is_sorted_by(|a, b| a > b))
    );
    assert!(some(|list| list.iter().sum::<i64>() > 1 << 32));
}

#[test]
fn the_largest_trees_include_a_path_and_a_star() {
    let description = describe(
        "N / u_1 v_1 / ... / u_{N-1} v_{N-1}",
        "1 <= N <= 300 ; tree(u, v)",
    );
    let greatest_degree = |place| {
        let mut degrees = [0; 301];
        let edges = rows(&description, description.recipe_in_suite(1, place, 20));
        edges[1..]
            .iter()
            .flatten()
            .for_each(|&vertex| degrees[vertex as usize] += 1);
        degrees.into_iter().max().unwrap()
    };
    let degrees = BTreeSet::from_iter((15..20).map(greatest_degree));
    assert!(
        degrees.contains(&2) && degrees.contains(&299),
        "{degrees:?}"
    );
    assert_eq!(rows(&description, description.recipe(1)), [[1]]);
}

#[test]
fn a_bound_on_a_sum_is_reached_by_one_test_and_by_many() {
    let description = describe(
        "T / T tests: / N",
        "1 <= T <= 500 ; 1 <= N <= 10^9 ; sum(N) <= 10^9",
    );
    let lists = describe(
        "T / T tests: / N / A_1 ... A_N",
        "1 <= T <= 500 ; 1 <= N <= 2000 ; sum(N) <= 2000 ; 0 <= A_i <= 1",
    );
    let total = |input: &[Vec<i64>], step| {
        input[1..]
            .iter()
            .step_by(step)
            .map(|row| row[0])
            .sum::<i64>()
    };
    assert_eq!(
        total(&rows(&description, description.recipe_in_suite(1, 0, 1)), 1),
        1_000_000_000
    );
    let inputs =
        Vec::from_iter((0..12).map(|seed| rows(&lists, lists.recipe_in_suite(seed, 0, 1))));
    assert!(inputs.iter().all(|input| total(input, 2) == 2000));
    let counts = BTreeSet::from_iter(inputs.iter().map(|input| input[0][0]));
    assert!(counts.contains(&1) && counts.contains(&500), "{counts:?}");
}

#[test]
fn constraints_that_cannot_be_met_end_in_an_error_that_names_one() {
    for (format, constraints, named) in [
        (
            "N / A_1 ... A_N",
            "5 <= N <= 10^5 ; 1 <= A_i <= 9 ; A_i % 2 = 0 ; sum(A) % 2 = 1",
            "sum(A) % 2 = 1",
        ),
        ("P", "24 <= P <= 28 ; prime(P)", "prime(P)"),
        ("N M", "1 <= N, M <= 10^9 ; N*N = 2*M*M", "N*N = 2*M*M"),
        (
            "N / S_1 / ... / S_N",
            "3 <= N <= 10^5 ; S_i in [ab] ; |S_i| = 1 ; distinct(S)",
            "distinct(S)",
        ),
    ] {
        let description = describe(format, constraints);
        let error = description
            .generate(description.recipe(1))
            .unwrap_err()
            .to_string();
        assert!(error.contains(&format!("`{named}`")), "{error}");
    }
    let description = describe("N / A_1 ... A_N", "10^12 <= N <= 10^18 ; 0 <= A_i <= 1");
    assert!(
        description
            .generate(description.recipe(1))
            .unwrap_err()
            .to_string()
            .contains("lower the bounds")
    );
}
