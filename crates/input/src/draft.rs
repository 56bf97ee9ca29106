//! Guesses a description from inputs, for a person to correct.

use std::collections::BTreeSet;

use crate::Description;

const MOST_PIECES: usize = 8;
/// The most values on a line, or in a row, that get names of their own.
const WIDEST_LINE: usize = 8;
/// How many partial layouts one search may try. On large inputs, a layout that fits counts as many.
const MOST_TRIES: usize = 5000;
const SCALAR_NAMES: [&str; 16] = [
    "N", "M", "K", "Q", "X", "Y", "Z", "P", "R", "L", "U", "V", "W", "H", "I", "J",
];
const LIST_NAMES: [&str; 16] = [
    "A", "B", "C", "D", "E", "F", "G", "a", "b", "c", "d", "e", "f", "g", "p", "q",
];

/// A description that all the inputs fit.
#[derive(Debug, PartialEq)]
pub struct Draft {
    pub format: String,
    pub constraints: Vec<String>,
}

/// The value of the variable in this column, less the second number.
type Count = (usize, usize);

/// Some lines of a format. Each of its variables has a column, in reading order.
#[derive(Clone, Copy)]
enum Piece {
    Scalars(usize),
    List(Count),
    /// Lines of so many values each.
    Rows(Count, usize),
    Matrix(Count, Count),
    /// Lines that each start with their own count.
    Jagged(Count),
}

type Words<'a> = Vec<Vec<&'a str>>;

/// Reads one input by some pieces.
struct Cursor<'a, 't> {
    lines: &'a [Vec<&'t str>],
    /// Each variable's values so far.
    columns: Words<'t>,
}

/// Gives `None` if no layout of lines, lists and tables fits all the inputs.
pub fn draft(inputs: &[&str]) -> Option<Draft> {
    let split = |input| {
        Vec::from_iter(
            str::lines(str::trim_end(input)).map(|line| Vec::from_iter(line.split_whitespace())),
        )
    };
    let mut lines = Vec::from_iter(inputs.iter().copied().map(split));
    lines.sort_by_key(|lines| lines.iter().map(Vec::len).sum::<usize>());
    // A format of few pieces is likelier than a coincidence of many.
    let (pieces, has_tests) = (1..=MOST_PIECES).find_map(|most| {
        [false, true].into_iter().find_map(|has_tests| {
            let (mut pieces, mut tries) = (Vec::new(), MOST_TRIES);
            search(&lines, has_tests, &mut pieces, most, &mut tries).then_some((pieces, has_tests))
        })
    })?;
    let read_whole = |lines| Cursor::whole(lines, &pieces, has_tests);
    let columns = lines
        .iter()
        .map(Vec::as_slice)
        .map(read_whole)
        .collect::<Option<Vec<_>>>()?;
    let variables = name(&pieces)?;
    let mut draft = Draft {
        format: format(&pieces, &variables, has_tests),
        constraints: Vec::new(),
    };
    let mut guesses = Vec::new();
    if has_tests {
        let most = lines
            .iter()
            .filter_map(|lines| lines[0][0].parse().ok())
            .max()?;
        draft
            .constraints
            .push(format!("1 <= T <= {}", rounded(most)));
    }
    for (column, variable) in variables.iter().enumerate() {
        let values = Vec::from_iter(columns.iter().flat_map(|columns| &columns[column]).copied());
        draft.constraints.extend(bounds(variable, &values));
        guesses.extend(relations(&variables, column, &values));
    }
    let fits = |constraints: &[String]| {
        let description = Description::new(&draft.format, constraints);
        description.is_ok_and(|it| {
            inputs
                .iter()
                .all(|input| it.validate(input.as_bytes()).is_ok())
        })
    };
    let mut constraints = fits(&draft.constraints).then(|| draft.constraints.clone())?;
    for alternatives in guesses {
        let with = |guess: &String| [&constraints[..], std::slice::from_ref(guess)].concat();
        let found = alternatives.into_iter().find(|guess| fits(&with(guess)));
        constraints.extend(found);
    }
    Some(Draft {
        constraints,
        ..draft
    })
}

/// Extends `pieces`, which fit the start of every input or of its first test, until they fit all of it.
fn search(
    inputs: &[Words],
    has_tests: bool,
    pieces: &mut Vec<Piece>,
    most: usize,
    tries: &mut usize,
) -> bool {
    let Some(left) = tries.checked_sub(1) else {
        return false;
    };
    *tries = left;
    let start = |lines| Cursor::start(lines, pieces, has_tests);
    let Some(cursors) = inputs
        .iter()
        .map(Vec::as_slice)
        .map(start)
        .collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    if !pieces.is_empty()
        && inputs
            .iter()
            .all(|lines| Cursor::whole(lines, pieces, has_tests).is_some())
    {
        return true;
    }
    let words: usize = cursors
        .iter()
        .flat_map(|cursor| &cursor.columns)
        .map(Vec::len)
        .sum();
    *tries = tries.saturating_sub((words / 10_000).min(MOST_TRIES / 50));
    if pieces.len() == most {
        return false;
    }
    let (mut scalars, mut column) = (Vec::new(), 0);
    for piece in &*pieces {
        if let Piece::Scalars(count) = piece {
            scalars.extend(column..column + count);
        }
        column += piece.columns();
    }
    let counts = Vec::from_iter(
        [0, 1]
            .into_iter()
            .flat_map(|less| scalars.iter().map(move |&column| (column, less))),
    );
    let widths = BTreeSet::from_iter(
        cursors
            .iter()
            .filter_map(|cursor| cursor.lines.first().map(Vec::len)),
    );
    let widths = widths
        .iter()
        .copied()
        .filter(|width| (1..=WIDEST_LINE).contains(width));
    let mut next = Vec::from_iter(counts.iter().map(|&count| Piece::List(count)));
    next.extend(
        counts
            .iter()
            .flat_map(|&count| widths.clone().map(move |width| Piece::Rows(count, width))),
    );
    next.extend(counts.iter().flat_map(|&rows| {
        scalars
            .iter()
            .map(move |&column| Piece::Matrix(rows, (column, 0)))
    }));
    next.extend(
        counts
            .iter()
            .map(|&count| Piece::Jagged(count))
            .chain(widths.map(Piece::Scalars)),
    );
    next.into_iter().any(|piece| {
        pieces.push(piece);
        search(inputs, has_tests, pieces, most, tries) || pieces.pop().is_none()
    })
}

impl Piece {
    fn columns(self) -> usize {
        match self {
            Self::Scalars(count) | Self::Rows(_, count) => count,
            Self::List(_) | Self::Matrix(..) => 1,
            Self::Jagged(_) => 2,
        }
    }
}

impl<'a, 't> Cursor<'a, 't> {
    /// Reads the start of an input, or of its first test.
    fn start(lines: &'a [Vec<&'t str>], pieces: &[Piece], has_tests: bool) -> Option<Self> {
        let columns = vec![Vec::new(); pieces.iter().map(|piece| piece.columns()).sum()];
        let mut cursor = Self {
            lines: lines.get(usize::from(has_tests)..)?,
            columns,
        };
        cursor.read(pieces).map(|()| cursor)
    }

    fn whole(lines: &'a [Vec<&'t str>], pieces: &[Piece], has_tests: bool) -> Option<Words<'t>> {
        let tests: usize = match (has_tests, lines.first().map(Vec::as_slice)) {
            (false, _) => 1,
            (true, Some([count])) => count
                .parse()
                .ok()
                .filter(|count| (1..=lines.len()).contains(count))?,
            _ => return None,
        };
        let mut cursor = Self::start(lines, pieces, has_tests)?;
        (1..tests).try_for_each(|_| cursor.read(pieces))?;
        cursor.lines.is_empty().then_some(cursor.columns)
    }

    fn count(&self, (column, less): Count) -> Option<usize> {
        self.columns[column]
            .last()?
            .parse::<usize>()
            .ok()?
            .checked_sub(less)
    }

    fn line(&mut self, width: Option<usize>) -> Option<&'a [&'t str]> {
        if width == Some(0) && self.lines.first().is_none_or(|line| !line.is_empty()) {
            return Some(&[]);
        }
        let line = self.lines.split_off_first()?;
        width
            .is_none_or(|width| width == line.len())
            .then_some(line)
    }

    fn read(&mut self, pieces: &[Piece]) -> Option<()> {
        let mut column = 0;
        for &piece in pieces {
            let (rows, width) = match piece {
                Piece::Scalars(width) => (1, Some(width)),
                Piece::List(count) => (1, Some(self.count(count)?)),
                Piece::Rows(count, width) => (self.count(count)?, Some(width)),
                Piece::Matrix(rows, width) => (
                    self.count(rows)?,
                    Some(self.count(width).filter(|&it| it > 0)?),
                ),
                Piece::Jagged(count) => (self.count(count)?, None),
            };
            for _ in 0..rows {
                let line = self.line(width)?;
                if width.is_none() && line.first()?.parse() != Ok(line.len() - 1) {
                    return None;
                }
                for (position, word) in line.iter().enumerate() {
                    self.columns[column + position.min(piece.columns() - 1)].push(word);
                }
            }
            column += piece.columns();
        }
        Some(())
    }
}

struct Variable {
    name: &'static str,
    /// The name with its general subscripts, such as `A_i`.
    element: String,
    /// The position of its piece, and whether that is a line of scalars.
    piece: usize,
    is_scalar: bool,
}

fn name(pieces: &[Piece]) -> Option<Vec<Variable>> {
    let (mut scalars, mut lists, mut all) =
        (SCALAR_NAMES.into_iter(), LIST_NAMES.into_iter(), Vec::new());
    for (piece, &own) in pieces.iter().enumerate() {
        for column in 0..own.columns() {
            let (name, subscript) = match (own, column) {
                (Piece::Scalars(_), _) => (scalars.next()?, ""),
                (Piece::Matrix(..), _) | (Piece::Jagged(_), 1) => (lists.next()?, "_{i,j}"),
                _ => (lists.next()?, "_i"),
            };
            all.push(Variable {
                name,
                element: format!("{name}{subscript}"),
                piece,
                is_scalar: subscript.is_empty(),
            });
        }
    }
    Some(all)
}

fn format(pieces: &[Piece], variables: &[Variable], has_tests: bool) -> String {
    let count = |(column, less): Count| {
        format!(
            "{}{}",
            variables[column].name,
            if less == 0 { "" } else { "-1" }
        )
    };
    let braced = |index: &str| {
        if index.len() > 1 {
            format!("{{{index}}}")
        } else {
            index.into()
        }
    };
    let mut text = String::from(if has_tests {
        "T\nT test cases follow:\n"
    } else {
        ""
    });
    for (position, &piece) in pieces.iter().enumerate() {
        let names = Vec::from_iter(
            variables
                .iter()
                .filter(|it| it.piece == position)
                .map(|it| it.name),
        );
        let (a, b) = (names[0], names[names.len() - 1]);
        let line = |row: &str| match piece {
            Piece::Scalars(_) => names.join(" "),
            Piece::List(length) => format!("{a}_1 ... {a}_{}", braced(&count(length))),
            Piece::Rows(..) => {
                Vec::from_iter(names.iter().map(|name| format!("{name}_{}", braced(row)))).join(" ")
            }
            Piece::Matrix(_, width) => {
                format!("{a}_{{{row},1}} ... {a}_{{{row},{}}}", count(width))
            }
            Piece::Jagged(_) => format!(
                "{a}_{0} {b}_{{{row},1}} ... {b}_{{{row},{a}_{0}}}",
                braced(row)
            ),
        };
        text += &(line("1") + "\n");
        if let Piece::Rows(rows, _) | Piece::Matrix(rows, _) | Piece::Jagged(rows) = piece {
            text += &format!("...\n{}\n", line(&count(rows)));
        }
    }
    text
}

fn integers(values: &[&str]) -> Option<Vec<i128>> {
    let plain = |word: &&str| {
        word.parse()
            .ok()
            .filter(|number: &i128| number.to_string() == *word && word.len() < 21)
    };
    values.iter().map(plain).collect()
}

/// The constraints that say what a variable holds, and that cover the values seen.
fn bounds(Variable { name, element, .. }: &Variable, values: &[&str]) -> Vec<String> {
    let between = |subject: &str, least: i128, most: i128| {
        let least = if least < 0 {
            format!("-{}", rounded(-least))
        } else {
            least.min(1).to_string()
        };
        format!("{least} <= {subject} <= {}", rounded(most.max(1)))
    };
    let extremes = |all: &[i128]| {
        (
            all.iter().copied().min().unwrap_or(1),
            all.iter().copied().max().unwrap_or(1),
        )
    };
    if let Some(numbers) = integers(values) {
        let (least, most) = extremes(&numbers);
        return vec![between(element, least, most)];
    }
    let parts = values
        .iter()
        .map(|word| word.split_once('.').unwrap_or((word, "0")));
    let (wholes, fractions): (Vec<_>, Vec<_>) = parts
        .map(|(whole, fraction)| (if whole == "-0" { "-1" } else { whole }, fraction))
        .unzip();
    let is_digits =
        |text: &&str| (1..=18).contains(&text.len()) && text.bytes().all(|c| c.is_ascii_digit());
    if let Some(numbers) = integers(&wholes).filter(|_| fractions.iter().all(is_digits)) {
        let ((least, most), decimals) = (
            extremes(&numbers),
            fractions.iter().map(|it| it.len()).max().unwrap_or(1),
        );
        let least = if least < 0 { least - 1 } else { 0 };
        return vec![
            format!("real({name}, {decimals})"),
            between(element, least, most + 1),
        ];
    }
    let words = BTreeSet::from_iter(values.iter().copied());
    let quoted = |word: &str| {
        if word.contains('`') {
            format!("\"{word}\"")
        } else {
            format!("`{word}`")
        }
    };
    if words.len() <= 6
        && values.len() >= 4 * words.len()
        && words
            .iter()
            .all(|word| word.len() <= 12 && word.chars().all(char::is_alphabetic))
    {
        return vec![format!(
            "{element} in {{{}}}",
            Vec::from_iter(words.into_iter().map(quoted)).join(", ")
        )];
    }
    let mut letters = BTreeSet::from_iter(words.iter().flat_map(|word| word.chars()));
    let mut listed = Vec::new();
    for (class, range) in [
        ("lowercase letters", 'a'..='z'),
        ("uppercase letters", 'A'..='Z'),
        ("digits", '0'..='9'),
    ] {
        if letters.range(range.clone()).count() > 4 {
            letters.retain(|letter| !range.contains(letter));
            listed.push(class.to_owned());
        }
    }
    listed.extend(letters.iter().map(|letter| quoted(&letter.to_string())));
    let longest = words.iter().map(|word| word.len()).max().unwrap_or(1);
    vec![
        format!("{element} consists of {}", listed.join(", ")),
        between(&format!("|{element}|"), 1, longest as i128),
    ]
}

/// Further constraints to try on a variable. Of each list, the first that all inputs meet is kept.
fn relations(variables: &[Variable], column: usize, values: &[&str]) -> Vec<Vec<String>> {
    /// With fewer values than this, a list may well be sorted or distinct by chance.
    const ENOUGH: usize = 12;
    let Variable {
        name,
        element,
        piece,
        is_scalar,
    } = &variables[column];
    let scalars = variables[..column].iter().filter(|other| other.is_scalar);
    if integers(values).is_none() {
        return vec![
            scalars
                .map(|other| format!("|{element}| = {}", other.name))
                .collect(),
        ];
    }
    if values.len() < ENOUGH {
        return Vec::new();
    }
    let mut all = vec![
        scalars
            .map(|other| format!("{element} <= {}", other.name))
            .collect(),
    ];
    if !is_scalar {
        all.push(vec![
            format!("permutation({name})"),
            format!("sorted({name})"),
        ]);
    }
    if let [.., before] = &variables[..column]
        && before.piece == *piece
        && !is_scalar
    {
        all.push(
            ["<", "<="]
                .map(|sign| format!("{} {sign} {element}", before.element))
                .into(),
        );
        if variables
            .iter()
            .filter(|other| other.piece == *piece)
            .position(|other| other.name == *name)
            == Some(1)
        {
            all.push(vec![format!("tree({}, {name})", before.name)]);
        }
    }
    all
}

/// The nearest number at or above `number` that a statement would use, such as `2*10^5`.
fn rounded(number: i128) -> String {
    let power = number.max(1).ilog10();
    let leads = [1, 2, 3, 5, 10].into_iter();
    match (
        leads
            .into_iter()
            .find(|lead| lead * 10_i128.pow(power) >= number)
            .unwrap_or(10),
        power,
    ) {
        (10, 3..) => format!("10^{}", power + 1),
        (lead, _) if power <= 3 => (lead * 10_i128.pow(power)).to_string(),
        (1, _) => format!("10^{power}"),
        (lead, _) => format!("{lead}*10^{power}"),
    }
}
