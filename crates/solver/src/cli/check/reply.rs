//! Reads an output of problem 15644 from any bytes, in bounded memory.

use std::io::{self, BufRead};

use crate::Direction;

/// Far beyond any right output. Reading stops at a longer word.
const LONGEST_WORD: usize = 4096;
/// The most characters of a word that a message shows.
const QUOTED: usize = 20;

/// An output that has the right form, whether or not it is true.
pub(super) enum Reply {
    Impossible,
    Route { count: i64, tilts: Vec<Direction> },
}

impl Reply {
    /// The outer error is a failure to read; the inner one is a fault in the form.
    pub(super) fn read(source: impl BufRead) -> io::Result<Result<Self, String>> {
        Ok(Self::parse(&first_words(source)?))
    }

    fn parse(words: &[String]) -> Result<Self, String> {
        let (first, rest) = words
            .split_first()
            .ok_or("expected the number of tilts, but there is nothing")?;
        let count = (first.parse::<i64>().ok())
            .filter(|&count| count.to_string() == *first && (count == -1 || count > 0))
            .ok_or_else(|| format!("expected the number of tilts or -1, got {}", quote(first)))?;
        match (count, rest) {
            (-1, []) => Ok(Self::Impossible),
            (-1, [extra, ..]) => Err(format!("expected nothing after -1, got {}", quote(extra))),
            (_, []) => Err(format!(
                "expected the tilts after the count {count}, but there is nothing"
            )),
            (_, [letters, extras @ ..]) => {
                let tilts = directions(letters)?;
                match extras {
                    [] => Ok(Self::Route { count, tilts }),
                    [extra, ..] if (tilts.len() as i64) < count && directions(extra).is_ok() => {
                        Err("the tilts must be one word, with no spaces or line ends in it".into())
                    }
                    [extra, ..] => Err(format!(
                        "expected nothing after the tilts, got {}",
                        quote(extra)
                    )),
                }
            }
        }
    }
}

fn directions(letters: &str) -> Result<Vec<Direction>, String> {
    let direction = |(index, letter): (usize, char)| {
        (Direction::ALL.into_iter())
            .find(|direction| direction.letter() == letter)
            .ok_or_else(|| {
                let (number, letter) = (index + 1, quote(&letter.to_string()));
                format!("tilt {number} is {letter}, but each must be L, R, U or D")
            })
    };
    let tilts: Vec<_> = letters
        .chars()
        .enumerate()
        .map(direction)
        .collect::<Result<_, _>>()?;
    if tilts.len() > LONGEST_WORD {
        return Err(format!("there are over {LONGEST_WORD} tilts"));
    }
    Ok(tilts)
}

/// Up to three words, which is one more than an output may have.
fn first_words(mut source: impl BufRead) -> io::Result<Vec<String>> {
    let mark = "\u{feff}".as_bytes();
    if source.fill_buf()?.starts_with(mark) {
        source.consume(mark.len());
    }
    let (mut words, mut word) = (Vec::new(), Vec::new());
    for byte in source.bytes().chain([Ok(b'\n')]) {
        match byte? {
            b' ' | b'\t' | b'\r' | b'\n' if word.is_empty() => {}
            b' ' | b'\t' | b'\r' | b'\n' => words.push(std::mem::take(&mut word)),
            byte => word.push(byte),
        }
        if word.len() > LONGEST_WORD {
            words.push(word);
            break;
        }
        if words.len() == 3 {
            break;
        }
    }
    Ok((words.iter())
        .map(|word| String::from_utf8_lossy(word).into_owned())
        .collect())
}

/// Short, and with nothing in it that a terminal would act on.
fn quote(word: &str) -> String {
    let shown: String = word.chars().take(QUOTED).collect();
    let more = if shown.len() < word.len() { "..." } else { "" };
    format!("{shown:?}{more}")
}
