//! Pairs the files of an output-only submission with the cases.
//!
//! A file goes by its label: its name less an extension such as `.out`, a word such as `output`
//! before it, and leading zeros. So `output_007.txt`, `output7.txt` and `7.out` all have the label `7`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Problem;

const EXTENSIONS: [&str; 7] = [".txt", ".output", ".out", ".answer", ".ans", ".sol", ".a"];
const PREFIXES: [&str; 4] = ["output", "out", "answer", "ans"];

/// Which files are whose outputs, by their indices.
#[derive(Debug, Default)]
pub struct PairedOutputs {
    /// The files that fit each case best, by its name. A case with none is left out.
    pub of_case: BTreeMap<Arc<str>, Vec<usize>>,
    /// The files that fit no case, or several equally well.
    pub unpaired: Vec<usize>,
}

impl Problem {
    /// Pairs files with cases by their labels. Where several cases have one label, folders decide.
    pub fn pair_outputs(&self, files: &[PathBuf]) -> PairedOutputs {
        let mut by_label = HashMap::<String, Vec<&Arc<str>>>::new();
        for case in self.all_cases() {
            let of_answer = case.expected.stdout.path().map(label);
            let own = label(Path::new(&*case.name));
            for label in of_answer.filter(|it| *it != own).into_iter().chain([own]) {
                by_label.entry(label).or_default().push(&case.name);
            }
        }
        let (mut paired, mut best_fits) = (PairedOutputs::default(), HashMap::new());
        for (index, file) in files.iter().enumerate() {
            let cases = by_label.get(&label(file)).into_iter().flatten();
            let mut fits = Vec::from_iter(cases.map(|&case| (shared_folders(file, case), case)));
            fits.sort();
            let (fit, case) = match fits[..] {
                [.., (next, _), best] if next < best.0 => best,
                [only] => only,
                _ => {
                    paired.unpaired.push(index);
                    continue;
                }
            };
            let (best, own) = (
                best_fits.entry(case).or_insert(fit),
                paired.of_case.entry(case.clone()).or_default(),
            );
            if fit > *best {
                *best = fit;
                paired.unpaired.append(own);
            }
            match fit == *best {
                true => own.push(index),
                false => paired.unpaired.push(index),
            }
        }
        paired
    }
}

fn label(path: &Path) -> String {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let stem = EXTENSIONS
        .iter()
        .fold(&*name, |rest, it| rest.strip_suffix(it).unwrap_or(rest));
    let after_prefix = PREFIXES.iter().find_map(|it| stem.strip_prefix(it));
    let is_whole_word = |rest: &&str| !rest.starts_with(char::is_alphabetic);
    let label = after_prefix
        .filter(is_whole_word)
        .unwrap_or(stem)
        .trim_start_matches(['_', '-', '.']);
    label
        .parse::<u64>()
        .map_or_else(|_| label.into(), |number| number.to_string())
}

/// How many of the folders that hold `file` are named as those in a case's name, from the innermost.
fn shared_folders(file: &Path, case: &str) -> usize {
    let pairs = file.iter().rev().zip(case.rsplit('/')).skip(1);
    pairs
        .take_while(|(own, other)| own.eq_ignore_ascii_case(other))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Case;

    #[test]
    fn a_file_goes_to_the_one_case_that_it_fits_best() {
        let mut problem = Problem::blank("p".into(), "/p".into());
        for name in ["000", "007", "sample/1", "secret/1", "outer"] {
            problem
                .cases
                .push(Case::listed(name, Path::new("problem.toml")));
        }
        let files = "w/Output_000.txt 7.out.txt input_007.txt 1.out secret/01.ans outer.out er.out 7.in old/0.out";
        let paired = problem.pair_outputs(&Vec::from_iter(files.split(' ').map(PathBuf::from)));
        let found = format!("{:?}", paired.of_case);
        assert_eq!(
            found,
            r#"{"000": [0, 8], "007": [1], "outer": [5], "secret/1": [4]}"#
        );
        assert_eq!(paired.unpaired, [2, 3, 6, 7]);
    }
}
