//! init.yml's settings, which a case inherits from its batch and from the top of the file.

use crate::error::Result;
use crate::readers::package::ReadOptions;
use crate::readers::values::unsupported;
use crate::scan::yaml::{Node, Value};

/// A case's wall limit is this many times its time limit, here as on DMOJ by default.
const WALL_TIME_FACTOR: f64 = 3.0;

/// A map and the maps around it, the outermost first.
#[derive(Clone)]
pub(super) struct Config<'a>(Vec<&'a Node>);

impl<'a> Config<'a> {
    pub(super) fn new(map: &'a Node) -> Result<Self> {
        Self(Vec::new()).inside(map)
    }

    pub(super) fn inside(&self, map: &'a Node) -> Result<Self> {
        map.entries().map(drop)?;
        Ok(Self([&self.0[..], &[map]].concat()))
    }

    /// The innermost map, for errors.
    pub(super) fn node(&self) -> &'a Node {
        self.0[self.0.len() - 1]
    }

    /// The innermost value of `key`, in which `-` may stand for `_`. A key with no value hides those around it.
    pub(super) fn get(&self, key: &str) -> Option<&'a Node> {
        let find = |key: &str| self.0.iter().rfind(|map| map.has(key))?.get(key);
        find(key).or_else(|| find(&key.replace('_', "-")))
    }

    pub(super) fn flag(&self, key: &str, default: bool) -> Result<bool> {
        self.get(key).map_or(Ok(default), Node::flag)
    }

    /// Reads the value of `key` with `read`, if there is one.
    pub(super) fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }
}

/// The items of a list, or a single value as a list of one.
pub(super) fn one_or_more(node: &Node) -> &[Node] {
    node.items().unwrap_or(std::slice::from_ref(node))
}

pub(super) fn texts(node: &Node) -> Result<Vec<String>> {
    let text = |item: &Node| match item.text()? {
        text if text.contains('\0') => Err(item.is_not("text with no NUL")),
        text => Ok(text.to_owned()),
    };
    node.items()?.iter().map(text).collect()
}

/// Refuses the keys, at any depth, that would change a verdict or a mark if they were ignored.
pub(super) fn refuse_unsupported(node: &Node, options: &ReadOptions) -> Result<()> {
    let entries = match &node.value {
        Value::List(items) => {
            return items
                .iter()
                .try_for_each(|it| refuse_unsupported(it, options));
        }
        Value::Map(entries) => entries,
        Value::Null | Value::Text(_) => return Ok(()),
    };
    for entry in entries {
        let refuse = |what: &str, remedy| {
            Err(unsupported(
                entry,
                &format!("{what} (`{}`)", entry.key.escape_debug()),
                remedy,
            ))
        };
        let is_banned = |hint: &Node| matches!(hint.text(), Ok("nobigmath"));
        match &*entry.key.replace('-', "_") {
            "custom_judge" if !options.has_own_checking && !options.has_own_interactor => {
                return refuse(
                    "a grader in Python that runs inside DMOJ",
                    "name a [checker] or an [interactor] in its place, in a problem.toml beside this file",
                );
            }
            "wall_time_factor" if entry.number()? != WALL_TIME_FACTOR => {
                return refuse(
                    "another wall limit",
                    "remove the key to accept three times the time limit and a second",
                );
            }
            "hints" if one_or_more(entry).iter().any(is_banned) => {
                return refuse(
                    "nobigmath, the ban on Java's big numbers",
                    "remove that hint to allow them",
                );
            }
            "file_io" | "output_only" => {
                return refuse(
                    "this setting of a judge derived from DMOJ",
                    "remove it, and set [files] or `output_only` in a problem.toml beside this file",
                );
            }
            key if key.ends_with('+') => {
                return refuse("a value computed by Python", "write the value out");
            }
            _ => refuse_unsupported(entry, options)?,
        }
    }
    Ok(())
}
