//! The tables of problem.toml that a problem keeps as they were written.

use std::collections::BTreeMap;
use std::time::Duration;

use oj_sandbox::Bytes;
use serde::Deserialize;

use crate::units::{deserialize_size, deserialize_time};

/// The limits that a problem sets. The judge has defaults for the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [limits] table")]
pub struct LimitSettings {
    #[serde(deserialize_with = "deserialize_time")]
    pub time: Option<Duration>,
    #[serde(deserialize_with = "deserialize_size")]
    pub memory: Option<Bytes>,
    #[serde(deserialize_with = "deserialize_size")]
    pub output: Option<Bytes>,
}

impl LimitSettings {
    /// These limits, with the unset ones taken from `defaults`.
    pub fn or(self, defaults: Self) -> Self {
        Self {
            time: self.time.or(defaults.time),
            memory: self.memory.or(defaults.memory),
            output: self.output.or(defaults.output),
        }
    }
}

/// Files that a program uses in place of standard input and output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [files] table")]
pub struct NamedFiles {
    pub input: Option<String>,
    pub output: Option<String>,
}

/// A problem's changes to a language, or a language of its own.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [languages.NAME] table")]
pub struct LanguageSettings {
    pub extensions: Option<Vec<String>>,
    pub build: Option<String>,
    pub run: Option<String>,
    #[serde(deserialize_with = "deserialize_time")]
    pub time: Option<Duration>,
    #[serde(deserialize_with = "deserialize_size")]
    pub memory: Option<Bytes>,
    pub env: Option<BTreeMap<String, String>>,
    #[serde(deserialize_with = "deserialize_time")]
    pub build_time: Option<Duration>,
    #[serde(deserialize_with = "deserialize_size")]
    pub build_memory: Option<Bytes>,
}

pub const SETTINGS_FILE: &str = "problem.toml";

/// The file that holds defaults for the problems below its folder.
pub const DEFAULTS_FILE: &str = "grader.toml";
