//! Removes whole tests, and the lines, tokens and characters that nothing counts.

use super::Edits;
use super::outline::Outline;
use super::text::{Line, Text};
use super::windows::windows;

/// How many headers a test of no regular shape may hold.
const HEADERS_IN_A_TEST: usize = 4;

pub(super) fn tests<'a>(text: &'a Text<'a>, outline: &'a Outline) -> Edits<'a> {
    let stated = text
        .lines
        .first()
        .filter(|line| line.tokens.len() == 1)
        .map(|line| &line.tokens[0]);
    let fewer = move |by: usize| {
        let token = stated?;
        Some(token.set_to(token.count()?.checked_sub(by)?))
    };
    let suites = outline
        .suites
        .iter()
        .map(|suite| (suite, suite.tests.len()));
    let regular = windows(suites).map(move |(suite, gone)| {
        let lines = suite.tests[gone.start].start..suite.tests[gone.end - 1].end;
        let count = fewer(gone.len()).filter(|_| suite.is_counted);
        count
            .into_iter()
            .chain([text.without_lines(lines)])
            .collect()
    });

    // Failing a rule for their length, a test runs from one header to a later one.
    let mut borders: Vec<_> = outline
        .headers
        .iter()
        .map(|header| header.line)
        .filter(|&line| line > 0)
        .collect();
    borders.push(text.lines.len());
    borders.dedup();
    let pairs = (0..borders.len())
        .rev()
        .flat_map(|from| (1..=HEADERS_IN_A_TEST).map(move |span| (from, from + span)));
    let irregular = pairs.filter_map(move |(from, to)| {
        Some(vec![
            fewer(1)?,
            text.without_lines(borders[from]..*borders.get(to)?),
        ])
    });
    Box::new(regular.chain(irregular))
}

pub(super) fn lines<'a>(text: &'a Text<'a>, _: &'a Outline) -> Edits<'a> {
    Box::new(windows([((), text.lines.len())]).map(|(_, gone)| vec![text.without_lines(gone)]))
}

pub(super) fn tokens<'a>(text: &'a Text<'a>, _: &'a Outline) -> Edits<'a> {
    let width = |line: &Line| Some(line.tokens.len()).filter(|&width| width > 1);
    Box::new(windows(columns(text, width)).map(|(lines, gone)| {
        lines
            .iter()
            .map(|line| line.without_tokens(gone.clone()))
            .collect()
    }))
}

pub(super) fn letters<'a>(text: &'a Text<'a>, _: &'a Outline) -> Edits<'a> {
    let width = |line: &Line| match &line.tokens[..] {
        [word] => Some(text.letters(word).count()),
        _ => None,
    };
    let grids = columns(text, width)
        .into_iter()
        .filter(|(lines, _)| lines.len() > 1);
    let grids =
        grids.map(|(lines, width)| (lines.iter().map(|line| &line.tokens[0]).collect(), width));
    let words = text
        .tokens()
        .map(|word| (vec![word], text.letters(word).count()));
    let lists = grids.chain(words).filter(|&(_, width)| width > 1);
    Box::new(windows(lists.collect::<Vec<_>>()).map(|(words, gone)| {
        words
            .iter()
            .map(|word| text.without_letters(word, gone.clone()))
            .collect()
    }))
}

/// Each run of lines of one `width`, and then each line alone.
fn columns<'a>(
    text: &'a Text<'a>,
    width: impl Fn(&Line) -> Option<usize>,
) -> Vec<(&'a [Line], usize)> {
    let runs = text
        .lines
        .chunk_by(|a, b| width(a) == width(b))
        .filter(|run| run.len() > 1);
    let lists = runs.chain(text.lines.chunks(1));
    lists
        .filter_map(|lines| Some((lines, width(&lines[0])?)))
        .collect()
}
