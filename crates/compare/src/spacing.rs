//! Evens out the space in a stream, for the dialects that compare the tokens of each line.

use std::io::{self, Read};

use grader_model::scan::is_space;
use grader_model::{Comparison, Dialect, LineRule, Mode};

const CHUNK: usize = 1 << 16;

/// A text with one space between the tokens of a line, and none around them.
pub(crate) struct EvenlySpaced<R> {
    source: R,
    /// Whether blank lines are dropped, and CR ends a line.
    drops_blank_lines: bool,
    is_in_line: bool,
    owes_space: bool,
    ready: io::Cursor<Vec<u8>>,
}

/// The rules under which evenly spaced texts are compared, if the dialect calls for those.
pub(crate) fn rules_after_spacing(rules: Comparison) -> Option<Comparison> {
    matches!(
        rules.dialect,
        Dialect::Cms | Dialect::Dmoj(LineRule::Standard)
    )
    .then_some(Comparison {
        dialect: Dialect::Native,
        mode: Mode::Lines,
        ..rules
    })
}

impl<R: Read> EvenlySpaced<R> {
    pub(crate) fn new(dialect: Dialect, source: R) -> Self {
        Self {
            source,
            drops_blank_lines: dialect != Dialect::Cms,
            is_in_line: false,
            owes_space: false,
            ready: io::Cursor::default(),
        }
    }

    /// Converts the source's next chunk. Returns false at its end.
    fn refill(&mut self) -> io::Result<bool> {
        let mut chunk = Vec::with_capacity(CHUNK);
        (&mut self.source)
            .take(CHUNK as u64)
            .read_to_end(&mut chunk)?;
        self.ready.set_position(0);
        let ready = self.ready.get_mut();
        ready.clear();
        for &byte in &chunk {
            if !is_space(byte) {
                if self.owes_space {
                    ready.push(b' ');
                }
                ready.push(byte);
                (self.is_in_line, self.owes_space) = (true, false);
            } else if byte == b'\n' || (byte == b'\r' && self.drops_blank_lines) {
                if self.is_in_line || !self.drops_blank_lines {
                    ready.push(b'\n');
                }
                (self.is_in_line, self.owes_space) = (false, false);
            } else {
                self.owes_space = self.is_in_line;
            }
        }
        Ok(!chunk.is_empty())
    }
}

impl<R: Read> Read for EvenlySpaced<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.ready.read(buffer)?;
            if count > 0 || buffer.is_empty() || !self.refill()? {
                return Ok(count);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_matter_and_the_space_within_them_does_not() {
        let long = format!("1{}2\n", " ".repeat(3 * CHUNK));
        for (output, by_cms, by_dmoj) in [
            ("1 2\n3\n", true, true),
            (" 1\t\x0b 2 \r\n\x0c3 \n \n\n", true, true),
            (&format!("{long}3"), true, true),
            ("1 2 3\n", false, false),
            ("12\n3\n", false, false),
            ("1 2\n", false, false),
            ("1 2\n3\n4", false, false),
            ("\n1 2\n\n3\n", false, true),
            ("1 2\r3", false, true),
            ("1\r2\n3", true, false),
        ] {
            let accepts = |dialect| {
                let rules = Comparison {
                    dialect,
                    ..Comparison::default()
                };
                crate::matches(rules, b"1 2\n3\n", output.as_bytes())
            };
            assert_eq!(accepts(Dialect::Cms), by_cms, "{output:.20?}");
            assert_eq!(
                accepts(Dialect::Dmoj(LineRule::Standard)),
                by_dmoj,
                "{output:.20?}"
            );
        }
    }
}
