//! YAML as a tree of text with line numbers, so that no reader depends on the parser.
//!
//! A scalar keeps its spelling, since `1E-6` and `007` may be a program's arguments.

use std::fmt;
use std::path::Path;
use std::rc::Rc;

use grader_model::some_of;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{NonFiniteFloatPolicy, Spanned};

use crate::error::{ProblemError, Result, nearest};
use crate::scan::text::read_text;

const MAX_DEPTH: usize = 24;
const MAX_NODES: usize = 100_000;
const MAX_ALIASES: usize = 1000;
/// Keys are bounded because every item of a list has a copy of its key.
const LONGEST_KEY: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Value,
    /// The key that the value is under, which is empty for a whole file.
    pub key: String,
    file: Rc<Path>,
    line: Option<usize>,
    /// Whether a scalar was written as a number or a truth value, with no quotes.
    is_typed: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    /// The entries are in the file's order, and each has its key.
    Map(Vec<Node>),
}

impl Node {
    /// Reads a YAML file. One that doesn't exist counts as empty.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(&read_text(path)?.unwrap_or_default(), path)
    }

    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self> {
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! {
                max_depth: MAX_DEPTH,
                max_nodes: MAX_NODES,
                max_aliases: MAX_ALIASES,
                max_total_scalar_bytes: 8 << 20,
                enforce_alias_anchor_ratio: false,
            },
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_NODES },
            non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
            with_snippet: false,
        };
        let raw = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
            let line = error.location().map(|place| place.line() as usize);
            ProblemError::on_line(path, line, explain(&error))
        })?;
        Ok(Self::new(raw, String::new(), None, text, &path.into()))
    }

    /// A setting from a file that isn't YAML, so that it is checked in the same words.
    pub(crate) fn scalar(key: &str, text: &str, file: &Path, line: usize) -> Self {
        Self {
            value: Value::Text(text.to_owned()),
            key: key.to_owned(),
            file: file.into(),
            line: Some(line),
            is_typed: false,
        }
    }

    fn new(raw: RawNode, key: String, line: Option<usize>, source: &str, file: &Rc<Path>) -> Self {
        let line_of = |raw: &RawNode| Some(raw.referenced.line() as usize).filter(|&n| n > 0);
        let is_typed = matches!(raw.value, Raw::Typed(_));
        let value = match raw.value {
            Raw::Null => Value::Null,
            Raw::Text(text) => Value::Text(text),
            Raw::Typed(_) => Value::Text(spelling(&raw, source)),
            Raw::List(items) => Value::List(Vec::from_iter(items.into_iter().map(|item| {
                let line = line_of(&item);
                Self::new(item, key.clone(), line, source, file)
            }))),
            Raw::Map(entries) => {
                Value::Map(Vec::from_iter(entries.into_iter().map(|(key, value)| {
                    Self::new(value, spelling(&key, source), line_of(&key), source, file)
                })))
            }
        };
        Self {
            value,
            key,
            file: file.clone(),
            line,
            is_typed,
        }
    }

    pub(crate) fn error(&self, message: impl fmt::Display) -> ProblemError {
        ProblemError::on_line(&self.file, self.line, message)
    }

    /// The error for a wrong value. `wanted` completes "must be ...".
    pub(crate) fn is_not(&self, wanted: &str) -> ProblemError {
        let subject = match self.key.as_str() {
            "" => "this file".to_owned(),
            key => format!("`{}`", key.escape_debug()),
        };
        self.error(match &self.value {
            Value::Text(text) => format!("{subject} must be {wanted}, not {text:.60?}"),
            _ => format!("{subject} must be {wanted}"),
        })
    }

    /// The error for a key that is in none of the `known` lists of space-separated keys.
    pub(crate) fn unknown_key(&self, known: &[&str]) -> ProblemError {
        let known = known.iter().flat_map(|list| list.split_whitespace());
        let advice = match nearest(&self.key, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "remove it if it has no bearing on verdicts or scores".to_owned(),
        };
        let key = self.key.escape_debug();
        self.error(format!("unknown key `{key}`; {advice}"))
    }

    /// The entries of a map. A key with no value counts as absent.
    pub(crate) fn entries(&self) -> Result<impl Iterator<Item = &Self>> {
        let entries = match &self.value {
            Value::Map(entries) => &entries[..],
            Value::Null => &[],
            _ => return Err(self.is_not("a map of `key: value` lines")),
        };
        let has_value = |entry: &&Self| !matches!(entry.value, Value::Null);
        Ok(entries.iter().filter(has_value))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entries().ok()?.find(|entry| entry.key == key)
    }

    /// Whether a map has `key`, even with no value.
    pub(crate) fn has(&self, key: &str) -> bool {
        matches!(&self.value, Value::Map(entries) if entries.iter().any(|entry| entry.key == key))
    }

    pub(crate) fn items(&self) -> Result<&[Self]> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.is_not("a list")),
        }
    }

    /// The value as a whole number from 0 to `most`.
    pub(crate) fn count(&self, most: usize) -> Result<usize> {
        let count = self.text().ok().and_then(|text| text.trim().parse().ok());
        (count.filter(|&count| count <= most))
            .ok_or_else(|| self.is_not(&format!("a whole number from 0 to {most}")))
    }

    pub(crate) fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.is_not("a single value")),
        }
    }

    /// The items of a list, or the words of a text.
    pub(crate) fn words(&self) -> Result<Vec<String>> {
        match &self.value {
            Value::Null => Ok(Vec::new()),
            Value::Text(text) => Ok(text.split_whitespace().map(str::to_owned).collect()),
            Value::List(items) => items.iter().map(|item| Ok(item.text()?.into())).collect(),
            Value::Map(_) => Err(self.is_not("a list of words")),
        }
    }

    /// Tells `5` from `"5"`.
    pub(crate) fn is_number(&self) -> bool {
        self.is_typed && self.number().is_ok()
    }

    /// The value as a finite number.
    pub(crate) fn number(&self) -> Result<f64> {
        let parse = |text: &str| text.trim().replace('_', "").parse::<f64>().ok();
        let number = self.text().ok().and_then(parse);
        (number.filter(|number| number.is_finite())).ok_or_else(|| self.is_not("a number"))
    }

    pub(crate) fn flag(&self) -> Result<bool> {
        match self.text().map(str::to_ascii_lowercase).as_deref() {
            Ok("true" | "yes" | "on") => Ok(true),
            Ok("false" | "no" | "off") => Ok(false),
            _ => Err(self.is_not("true or false")),
        }
    }

    pub(crate) fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text().unwrap_or_default();
        let chosen = choices.iter().find(|(name, _)| *name == text);
        chosen.map(|&(_, choice)| choice).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|(name, _)| name));
            self.is_not(&format!("one of {}", some_of(&names)))
        })
    }
}

fn explain(error: &serde_saphyr::Error) -> String {
    let text = error.to_string();
    let cause = text.lines().next().unwrap_or_default();
    let cause = cause.split(" at line ").next().unwrap_or(cause);
    if cause.contains("budget") || cause.contains("limit exceeded") {
        return format!(
            "this is too much YAML for a settings file; keep it to {MAX_DEPTH} levels, \
             {MAX_ALIASES} aliases, and {MAX_NODES} values once those are expanded"
        );
    }
    // The rest of the parser's message is advice for programmers.
    let cause = cause.split([';', ',']).next().unwrap_or(cause);
    format!("this is not valid YAML: {cause}; mend that line")
}

fn spelling(raw: &RawNode, source: &str) -> String {
    let span = raw.defined.span();
    let written = || {
        let start = span.byte_offset()? as usize;
        source.get(start..start + span.byte_len()? as usize)
    };
    match &raw.value {
        Raw::Text(text) => text.clone(),
        Raw::Typed(value) => written().unwrap_or(value).to_owned(),
        _ => written().unwrap_or_default().to_owned(),
    }
}

type RawNode = Spanned<Raw>;

enum Raw {
    Null,
    Text(String),
    /// A number or a truth value, as Rust would print it.
    Typed(String),
    List(Vec<RawNode>),
    Map(Vec<(RawNode, RawNode)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! typed {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E>(self, value: $kind) -> Result<Raw, E> {
            Ok(Raw::Typed(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    typed!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);
    typed!(visit_i128: i128, visit_u128: u128);

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Null)
    }

    fn visit_none<E>(self) -> Result<Raw, E> {
        Ok(Raw::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Raw, E> {
        Ok(Raw::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Raw, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        let entries: Vec<(RawNode, _)> = entries.collect::<Result<_, _>>()?;
        let length = |key: &RawNode| match &key.value {
            Raw::Text(text) => text.len(),
            _ => key.defined.span().byte_len().unwrap_or(0) as usize,
        };
        if entries.iter().any(|(key, _)| length(key) > LONGEST_KEY) {
            let message = format!("a key is over {LONGEST_KEY} bytes");
            return Err(A::Error::custom(message));
        }
        Ok(Raw::Map(entries))
    }
}
