//! Reads an input's text into values, and writes values as text.

use std::fmt::Write;
use std::iter::Peekable;
use std::str::Lines;

use crate::instance::{Instance, Value};
use crate::layout::{Indices, Item, Kind, Layout, REAL_DECIMALS, VarId, Variable};
use crate::ratio::HUGE;
use crate::validate::{Invalid, excerpt};

/// Told the line of each value that is read.
pub(crate) type OnValue<'a> = &'a mut dyn FnMut(VarId, Indices, usize);

struct Reader<'a, 't> {
    instance: Instance<'a>,
    lines: Peekable<Lines<'t>>,
    line: usize,
    /// What is left of the current line, once something has been read from it.
    rest: Option<&'t str>,
    /// Empty lists and strings take no text, so their number needs a bound of its own.
    iterations_left: usize,
    on_value: OnValue<'t>,
}

/// Lines must be as the format has them. Blanks, and empty lines at the end, may differ.
pub(crate) fn read<'a: 't, 't>(
    layout: &'a Layout,
    text: &'t str,
    on_value: OnValue<'t>,
) -> Result<Instance<'a>, Invalid> {
    let mut reader = Reader {
        instance: Instance::new(layout),
        lines: text.lines().peekable(),
        line: 0,
        rest: None,
        iterations_left: text.len() * 4 + 1000,
        on_value,
    };
    reader.items(&layout.items, Indices::default())?;
    for (extra, line) in reader.lines.zip(reader.line + 1..) {
        if !extra.trim().is_empty() {
            let message = format!("`{}` follows the end of the format", excerpt(extra.trim()));
            return Err(Invalid { line, message });
        }
    }
    Ok(reader.instance)
}

impl<'t> Reader<'_, 't> {
    fn invalid(&self, message: String) -> Invalid {
        Invalid {
            line: self.line.max(1),
            message,
        }
    }

    fn items(&mut self, items: &[Item], at: Indices) -> Result<(), Invalid> {
        items.iter().try_for_each(|item| self.item(item, at))
    }

    fn item(&mut self, item: &Item, at: Indices) -> Result<(), Invalid> {
        let layout = self.instance.layout;
        match item {
            Item::Field(var) => self.field(*var, at).map(drop),
            Item::Literal(literal) => match self.word(|rest| rest.find([' ', '\t'])) {
                word if word == literal => Ok(()),
                word => {
                    Err(self.invalid(format!("expected `{literal}`, found `{}`", excerpt(word))))
                }
            },
            Item::Line(items) => {
                self.items(items, at)?;
                self.end_line()
            }
            Item::Choice(var, alternatives) => {
                let word = self.field(*var, at)?;
                let Some((_, items)) = alternatives.iter().find(|(tag, _)| tag == word) else {
                    let tags =
                        Vec::from_iter(alternatives.iter().map(|(tag, _)| &**tag)).join(", ");
                    let (name, word) = (&layout.variables[*var].name, excerpt(word));
                    return Err(self.invalid(format!(
                        "{name} starts with `{word}`, and must start with one of {tags}"
                    )));
                };
                self.items(items, at)
            }
            Item::Repeat(id) => {
                let repeated = &layout.loops[*id];
                let name = &layout.variables[repeated.variables.start].name;
                let unknown = || self.invalid(format!("the length of {name} can't be worked out"));
                let (first, count) = self.instance.extent(*id, at).ok_or_else(unknown)?;
                for index in first..first + count as i64 {
                    if self.iterations_left == 0 {
                        return Err(self.invalid(format!("the input ends within {name}")));
                    }
                    self.iterations_left -= 1;
                    if repeated.is_joined
                        && index > first
                        && self.rest.is_some_and(|rest| rest.starts_with([' ', '\t']))
                    {
                        return Err(self.invalid(format!(
                            "the format has no blanks between the values of {name}"
                        )));
                    }
                    self.instance.open_iteration(*id, at.with(index));
                    self.items(&repeated.body, at.with(index))?;
                }
                Ok(())
            }
        }
    }

    /// Takes text from the current line, up to where `end` says. It is empty if none is left.
    fn word(&mut self, end: impl Fn(&str) -> Option<usize>) -> &'t str {
        let rest = self.rest.unwrap_or_else(|| {
            self.line += 1;
            self.lines.next().unwrap_or_default().trim_end()
        });
        let rest = rest.trim_start();
        let (word, rest) = rest.split_at(end(rest).unwrap_or(rest.len()));
        self.rest = Some(rest);
        word
    }

    fn end_line(&mut self) -> Result<(), Invalid> {
        match self.rest.take().map(str::trim) {
            // The line of an empty list may be left out.
            None => {
                self.line +=
                    usize::from(self.lines.next_if(|line| line.trim().is_empty()).is_some())
            }
            Some("") => {}
            Some(extra) => {
                return Err(self.invalid(format!(
                    "`{}` follows the last value that the format has on this line",
                    excerpt(extra)
                )));
            }
        }
        Ok(())
    }

    fn field(&mut self, var: VarId, at: Indices) -> Result<&'t str, Invalid> {
        let layout = self.instance.layout;
        let variable = &layout.variables[var];
        let is_at_end = self.rest.is_none() && self.lines.peek().is_none();
        let word = match &variable.kind {
            _ if layout.is_joined(var) => self.word(|rest| rest.chars().next().map(char::len_utf8)),
            Kind::Text { alphabet, .. } if alphabet.contains(&b' ') => self.word(|_| None),
            _ => self.word(|rest| rest.find([' ', '\t'])),
        };
        let name = || variable.name_at(&at);
        let value = match &variable.kind {
            Kind::Text { .. } => Value::Text(word.into()),
            _ if is_at_end => return Err(self.invalid(format!("the input ends before {}", name()))),
            _ if word.is_empty() => {
                return Err(self.invalid(format!("the line ends before {}", name())));
            }
            Kind::Word(_) => Value::Text(word.into()),
            _ => Value::Number(number(variable, word).map_err(|wanted| {
                self.invalid(format!(
                    "{} is `{}`, which is not {wanted}",
                    name(),
                    excerpt(word)
                ))
            })?),
        };
        *self.instance.slot(var, at) = value;
        (self.on_value)(var, at, self.line);
        Ok(word)
    }
}

/// A number as it is stored, or else what was wanted.
fn number(variable: &Variable, word: &str) -> Result<i128, String> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let (whole, fraction) = match digits.split_once('.') {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (digits, None),
    };
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit());
    let is_plain = is_digits(whole) && fraction.is_none_or(is_digits);
    let decimals = fraction.map_or(0, str::len);
    let stored = match variable.kind {
        Kind::Real { .. } if !is_plain => return Err("a decimal number".into()),
        Kind::Real {
            decimals: allowed,
            is_exact,
        } => {
            let allowed = allowed.unwrap_or(REAL_DECIMALS) as usize;
            if decimals > allowed || (is_exact && decimals != allowed) {
                let bound = if is_exact { "exactly" } else { "at most" };
                return Err(format!("a number with {bound} {allowed} decimals"));
            }
            let width = REAL_DECIMALS as usize;
            format!("{whole}{:0<width$}", fraction.unwrap_or_default()).parse::<i128>()
        }
        _ if !is_plain || fraction.is_some() => return Err("an integer".into()),
        _ => whole.parse(),
    };
    let stored = stored
        .ok()
        .filter(|&stored| stored < HUGE)
        .ok_or("within any bound")?;
    let is_negative = digits.len() < word.len();
    if (whole.len() > 1 && whole.starts_with('0')) || (is_negative && stored == 0) {
        return Err("written plainly, with no extra zero or sign".into());
    }
    Ok(if is_negative { -stored } else { stored })
}

pub(crate) fn write(instance: &Instance) -> Vec<u8> {
    let mut text = String::new();
    write_items(
        instance,
        &instance.layout.items,
        Indices::default(),
        &mut text,
    );
    text.into_bytes()
}

fn write_items(instance: &Instance, items: &[Item], at: Indices, text: &mut String) {
    let layout = instance.layout;
    let separate = |text: &mut String| {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push(' ');
        }
    };
    for item in items {
        match item {
            Item::Literal(literal) => {
                separate(text);
                text.push_str(literal);
            }
            Item::Line(items) => {
                write_items(instance, items, at, text);
                text.push('\n');
            }
            Item::Repeat(id) => {
                let repeated = &layout.loops[*id];
                if repeated.is_joined {
                    separate(text);
                }
                instance.each(&repeated.path, at, |at| {
                    write_items(instance, &repeated.body, at, text)
                });
            }
            Item::Field(var) | Item::Choice(var, _) => {
                if !layout.is_joined(*var) {
                    separate(text);
                }
                write_value(&layout.variables[*var], instance.get(*var, at), text);
                if let Item::Choice(_, alternatives) = item {
                    write_items(instance, chosen(instance, *var, alternatives, at), at, text);
                }
            }
        }
    }
}

/// The alternative that the value of `var` selects.
pub(crate) fn chosen<'a>(
    instance: &Instance,
    var: VarId,
    alternatives: &'a [(String, Vec<Item>)],
    at: Indices,
) -> &'a [Item] {
    let mut word = String::new();
    write_value(
        &instance.layout.variables[var],
        instance.get(var, at),
        &mut word,
    );
    let found = alternatives.iter().find(|(tag, _)| *tag == word);
    found.map_or(&[], |(_, items)| items)
}

fn write_value(variable: &Variable, value: Option<&Value>, text: &mut String) {
    match (value, &variable.kind) {
        (Some(Value::Text(own)), _) => text.push_str(own),
        (Some(Value::Number(stored)), Kind::Real { decimals, is_exact }) => {
            let (width, magnitude) = (REAL_DECIMALS as usize, stored.unsigned_abs());
            let digits = format!("{magnitude:0>0$}", width + 1);
            let (whole, fraction) = digits.split_at(digits.len() - width);
            let fraction = match decimals.filter(|_| *is_exact) {
                Some(decimals) => &fraction[..decimals as usize],
                None => fraction.trim_end_matches('0'),
            };
            let sign = if *stored < 0 { "-" } else { "" };
            let point = if fraction.is_empty() { "" } else { "." };
            _ = write!(text, "{sign}{whole}{point}{fraction}");
        }
        (Some(Value::Number(number)), _) => _ = write!(text, "{number}"),
        _ => {}
    }
}
