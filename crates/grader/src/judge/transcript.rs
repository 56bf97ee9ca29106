//! Both ends of what a program and the interactor said to each other.

use oj_sandbox::{Captured, Speaker};

const FROM_INTERACTOR: u8 = b'<';
const FROM_PROGRAM: u8 = b'>';
/// No screen shows more of a line, and one long line mustn't crowd out the others.
const LONGEST_LINE: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    /// Each line starts with its speaker's mark.
    text: Captured,
    lines: usize,
    /// Who is in the middle of a line, and its length so far.
    open: Option<(Speaker, usize)>,
}

pub(crate) type Line<'a> = (Speaker, &'a [u8]);

impl Transcript {
    pub(super) fn push(&mut self, speaker: Speaker, bytes: &[u8]) {
        let mut marked = Vec::new();
        if self.open.take_if(|(other, _)| *other != speaker).is_some() {
            marked.push(b'\n');
        }
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            let (_, length) = self.open.get_or_insert_with(|| {
                self.lines += 1;
                marked.push(match speaker {
                    Speaker::Leader => FROM_INTERACTOR,
                    Speaker::Follower => FROM_PROGRAM,
                });
                (speaker, 0)
            });
            let words = part.strip_suffix(b"\n").unwrap_or(part);
            let kept = &words[..words.len().min(LONGEST_LINE - *length)];
            marked.extend(kept);
            *length += kept.len();
            if words.len() < part.len() {
                marked.push(b'\n');
                self.open = None;
            }
        }
        self.text.push(&marked);
    }

    /// At most so many lines from the start, the number left out, and so many from the end.
    /// Together they must be under 30 lines, which always fit in what is kept.
    pub(crate) fn ends(&self, first: usize, last: usize) -> (Vec<Line<'_>>, usize, Vec<Line<'_>>) {
        let first = first.min(self.lines);
        let last = last.min(self.lines - first);
        let mut end: Vec<_> = lines(self.text.tail()).rev().take(last).collect();
        end.reverse();
        (
            lines(self.text.head()).take(first).collect(),
            self.lines - first - last,
            end,
        )
    }
}

fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = Line<'_>> {
    text.split(|&byte| byte == b'\n')
        .filter_map(|line| match line.split_first()? {
            (&FROM_INTERACTOR, words) => Some((Speaker::Leader, words)),
            (_, words) => Some((Speaker::Follower, words)),
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use Speaker::*;

    #[test]
    fn both_ends_survive_a_flood_and_a_long_line() {
        let mut transcript = Transcript::default();
        transcript.push(Leader, b"1");
        transcript.push(Leader, b"0\nguess: ");
        transcript.push(Follower, &b"5\n".repeat(100_000));
        transcript.push(Follower, &[b'x'; 100_000]);
        transcript.push(Leader, b"\n");
        let (start, left_out, end) = transcript.ends(3, 2);
        assert_eq!(
            start,
            [(Leader, &b"10"[..]), (Leader, b"guess: "), (Follower, b"5")]
        );
        assert_eq!(left_out, 99_999);
        assert_eq!(end, [(Follower, &[b'x'; LONGEST_LINE][..]), (Leader, b"")]);
    }
}
