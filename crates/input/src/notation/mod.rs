//! Reads a format and constraints, as they are pasted from a statement.
//!
//! `token` removes the differences between plain text, Unicode and LaTeX. `format` gives the layout.
//! `parser` and `sentence` give each constraint's `Syntax`, `kinds` finds what the variables hold,
//! and `rules` and `resolve` turn the syntax into rules.

mod fold;
mod format;
mod kinds;
mod parser;
mod resolve;
mod rules;
mod sentence;
mod statement;
mod syntax;
mod token;

use std::fmt;

use crate::hints::Gap;
use crate::layout::{Kind, Layout};
use crate::rule::Rule;

const MOST_CONSTRAINTS: usize = 200;
/// The most characters that an error shows on either side of its place.
const CONTEXT: usize = 60;

/// A mistake at one byte of a text.
struct Fault {
    position: usize,
    message: String,
}

type Result<T> = std::result::Result<T, Fault>;

fn fault<T>(position: usize, message: impl Into<String>) -> Result<T> {
    Err(Fault {
        position,
        message: message.into(),
    })
}

/// A mistake in a format or a constraint. It is shown with a caret under its place.
#[derive(Debug)]
pub struct NotationError {
    pub message: String,
    /// The line of the format, or the constraint, that has the mistake.
    pub line: String,
    /// The number of characters on that line before the mistake.
    pub column: usize,
}

pub(crate) fn read(
    format: &str,
    constraints: &[String],
) -> std::result::Result<(Layout, Vec<Rule>), NotationError> {
    let mut draft = format::read(format).map_err(|fault| NotationError::new(format, fault))?;
    let in_constraint =
        |(source, fault): (usize, Fault)| NotationError::new(&constraints[source], fault);
    if constraints.len() > MOST_CONSTRAINTS {
        let message = format!(
            "there are over {MOST_CONSTRAINTS} constraints; join some, as in `1 <= A, B <= 9`"
        );
        return Err(in_constraint((
            MOST_CONSTRAINTS,
            Fault {
                position: 0,
                message,
            },
        )));
    }
    let mut statements = Vec::new();
    for (source, text) in constraints.iter().enumerate() {
        let read = statement::read(text, source, &draft.layout);
        statements.extend(read.map_err(|fault| in_constraint((source, fault)))?);
    }
    kinds::assign(&mut draft, &statements).map_err(in_constraint)?;
    let rules = rules::of(&draft.layout, &statements).map_err(in_constraint)?;
    Ok((draft.layout, rules))
}

impl NotationError {
    fn new(text: &str, Fault { position, message }: Fault) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(position));
        let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let after = after.lines().next().unwrap_or_default();
        Self {
            message,
            line: format!("{before}{after}").trim_end().into(),
            column: before.chars().count(),
        }
    }

    pub(crate) fn of_gap(gap: Gap, layout: &Layout, format: &str, constraints: &[String]) -> Self {
        let (text, position, message) = match gap {
            Gap::Contradiction(source, other) => {
                let message = match source == other {
                    true => "no input can meet this constraint".into(),
                    false => format!(
                        "no input can meet both this constraint and `{}`",
                        constraints[other].trim()
                    ),
                };
                (&*constraints[source], 0, message + "; check the bounds")
            }
            Gap::Unbounded {
                var,
                has_lower,
                has_upper,
            } => {
                let variable = &layout.variables[var];
                let subscript = ["", "_i", "_{i,j}", "_{i,j,k}"][variable.subscripts.min(3)];
                let name = format!("{}{subscript}", variable.name);
                let missing = match (has_lower, has_upper) {
                    (true, _) => "no upper bound",
                    (_, true) => "no lower bound",
                    _ => "no bounds",
                };
                let message = match variable.kind {
                    Kind::Text { .. } => format!(
                        "the length of {name} has {missing}; add a constraint such as `1 <= |{name}| <= 100`"
                    ),
                    _ if has_lower || has_upper => format!(
                        "{name} has {missing}; add a constraint such as `1 <= {name} <= 100`"
                    ),
                    _ => format!(
                        "{name} has {missing}; add a constraint such as `1 <= {name} <= 100`, or for a string `{name} in [a-z]`"
                    ),
                };
                (format, variable.position, message)
            }
        };
        Self::new(text, Fault { position, message })
    }
}

impl fmt::Display for NotationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let skipped = self.column.saturating_sub(CONTEXT);
        let blank = |c: char| if c.is_control() { ' ' } else { c };
        let line = String::from_iter(self.line.chars().skip(skipped).take(2 * CONTEXT).map(blank));
        let indent = " ".repeat(self.column - skipped);
        write!(f, "{}\n    {line}\n    {indent}^", self.message)
    }
}

impl std::error::Error for NotationError {}
