use super::*;

const ORIGINAL: &str = "\
def gcd(a, b):
    while b != 0:
        a, b = b, a % b
    return a

def totals(rows):
    best = 0
    for row in rows:
        if sum(row) > best and len(row) % 2 == 1:
            best = sum(row) - gcd(row[0], row[-1])
    return best * 3 + 1
";
const DISGUISED: &str = "\
import math
# All my own work.
def solve(table):
    \"\"\"Finds it.\"\"\"
    top = 0
    for r in table:
        if (sum(r) > top and
                len(r) % 2 == 1):
            top = sum(r) - euclid(r[0], r[-1])

    return top*3+1
def euclid(x, y):
    while y != 0: x, y = y, x % y
    return x
";
const OTHER: &str = "\
def main():
    seen = {}
    for word in input().split():
        seen[word] = seen.get(word, 0) + 1
    print(max(sorted(seen), key=lambda it: seen[it]))
";

/// A function that no other `seed` gives.
fn own_work(seed: usize) -> String {
    String::from_iter(
        (0..12).map(|line| format!("v = v * {} + {}\n", seed * 100 + line, seed * 1000 + line)),
    )
}

fn files(text: &str) -> Files {
    Files::from([("a.py".into(), text.into())])
}

fn compare(texts: &[impl AsRef<str>], starter: &str, current: usize) -> Similarity {
    let starter = Starter::of(&[files(starter)]);
    let entry = |(place, text): (usize, &str)| Entry {
        id: place.to_string(),
        name: None,
        code: Code::of(&files(text)).without(&starter),
    };
    compare_entries(
        texts
            .iter()
            .map(AsRef::as_ref)
            .enumerate()
            .map(entry)
            .collect(),
        current.min(texts.len()),
        None,
    )
}

fn of_pair(found: &Similarity, programs: [usize; 2]) -> f64 {
    found
        .pairs
        .iter()
        .find(|pair| pair.programs == programs)
        .map_or(0.0, |pair| pair.similarity)
}

#[test]
fn names_layout_comments_and_the_order_of_functions_change_nothing() {
    let found = compare(&[OTHER, ORIGINAL, &DISGUISED.replace('\n', "\r\n")], "", 3);
    assert_eq!(
        (found.pairs[0].programs, found.pairs[0].similarity),
        ([1, 2], 1.0)
    );
    assert!(of_pair(&found, [0, 1]) < 0.1 && found.programs[0].files.is_empty());
    let regions = found
        .shown_pairs()
        .flat_map(|(_, regions)| regions)
        .map(|sides| sides.clone().map(|it| it.lines));
    assert_eq!(
        Vec::from_iter(regions),
        [[1..=4, 12..=14], [6..=11, 3..=11]]
    );
}

#[test]
fn starter_code_counts_for_nothing() {
    let class = [1, 2, 2].map(|seed| format!("{ORIGINAL}{}", own_work(seed)));
    assert!(of_pair(&compare(&class[..2], "", 2), [0, 1]) > 0.4);
    let found = compare(&class, DISGUISED, 3);
    assert!(of_pair(&found, [0, 1]) < 0.02);
    assert_eq!(of_pair(&found, [1, 2]), 1.0);
    assert_eq!(
        found.pairs[0].regions.as_ref().unwrap()[0][0].lines,
        12..=23
    );
}

#[test]
fn what_most_of_the_class_has_counts_for_nothing() {
    let mut class =
        Vec::from_iter([1, 2, 3, 4, 5, 5].map(|seed| format!("{ORIGINAL}{}", own_work(seed))));
    class.extend([ORIGINAL, DISGUISED, OTHER].map(String::from));
    let found = compare(&class, "", usize::MAX);
    assert_eq!(
        Vec::from_iter(
            found
                .pairs
                .iter()
                .map(|pair| (pair.programs, pair.similarity))
        ),
        [([4, 5], 1.0)]
    );
}

#[test]
fn one_solution_that_most_of_the_class_copied_is_a_cluster_that_hides_no_other_pair() {
    let mut class = vec![ORIGINAL.to_owned(); 30];
    class.extend((1..9).map(own_work).chain([own_work(8) + OTHER]));
    let found = compare(&class, "", usize::MAX);
    assert_eq!(found.clusters, [Vec::from_iter(0..30)]);
    assert_eq!(found.shown_pairs().last().unwrap().0.programs, [37, 38]);
}

#[test]
fn two_earlier_submissions_are_no_pair() {
    let found = compare(&[ORIGINAL, DISGUISED, ORIGINAL], "", 1);
    assert_eq!(
        Vec::from_iter(found.pairs.iter().map(|pair| pair.programs)),
        [[0, 1], [0, 2]]
    );
}

#[test]
fn what_cannot_be_compared_is_named() {
    let large = "x = 1\n".repeat(LARGEST_CODE);
    let entry = |id: &str, files| Entry {
        id: id.into(),
        name: None,
        code: Code::of(&files),
    };
    let mut with_library = files(ORIGINAL);
    with_library.insert("library.py".into(), large.into());
    let entries = vec![
        entry("ruby", Files::from([("a.rb".into(), "puts 1".into())])),
        entry("large", with_library),
        entry("copy", files(DISGUISED)),
    ];
    let found = compare_entries(entries, 3, None);
    assert!(
        found.notices[0].ends_with("language: ruby") && found.notices[1].ends_with("code): large"),
        "{:?}",
        found.notices
    );
    assert_eq!(of_pair(&found, [1, 2]), 1.0);
}

#[test]
fn near_copies_that_are_most_of_the_class_are_named() {
    let class = Vec::from_iter(
        (1..6)
            .map(|number| format!("{ORIGINAL}print({number})\n"))
            .chain((6..9).map(own_work)),
    );
    let notices = compare(&class, "", usize::MAX).notices;
    assert!(notices[0].ends_with("read: 0, 1, 2, 3, 4"), "{notices:?}");
}
