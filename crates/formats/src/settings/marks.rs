//! The `[late]` and `[manual.NAME]` tables.

use std::collections::HashSet;
use std::fmt::Display;
use std::str::FromStr;

use grader_model::{
    LatePolicy, ManualItem, MarkingRules, Penalty, Period, TrustedTimes, parse_deadline,
};
use serde::Deserialize;
use toml::Value;

use super::ProblemToml;
use crate::error::Result;

const MOST_MANUAL_ITEMS: usize = 100;
const LONGEST_NAME: usize = 60;

/// Each value may be text, or TOML's own number or date.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [late] table")]
pub(super) struct LateSettings {
    due: Option<Value>,
    penalty: Option<Value>,
    per: Option<Value>,
    grace: Option<Value>,
    cutoff: Option<Value>,
    trust: Option<TrustedTimes>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [manual.NAME] table with `points`")]
pub(super) struct ManualSettings {
    points: f64,
}

impl ProblemToml {
    pub(super) fn marking_rules(&self) -> Result<MarkingRules> {
        if self.manual.len() > MOST_MANUAL_ITEMS {
            return Err(self.error(format!(
                "there are over {MOST_MANUAL_ITEMS} [manual] tables; join some"
            )));
        }
        let (mut manual, mut taken) = (Vec::new(), HashSet::new());
        for (name, &ManualSettings { points }) in &self.manual {
            let item = ManualItem {
                name: name.clone(),
                points,
            };
            let fault = if item.key().is_empty()
                || name.len() > LONGEST_NAME
                || name.contains(char::is_control)
            {
                format!("needs a name of 1 to {LONGEST_NAME} bytes on one line; rename it")
            } else if !taken.insert(item.key()) {
                "differs from another only in case or punctuation; rename one".into()
            } else if !(points > 0.0 && points <= 1e6) {
                "needs `points` above 0 and up to 1,000,000".into()
            } else {
                manual.push(item);
                continue;
            };
            return Err(self.error(format!("[manual.{name}] {fault}")));
        }
        let late = self.late.as_ref().map(LateSettings::policy).transpose();
        Ok(MarkingRules {
            late: late.map_err(|why| self.error(why))?,
            manual,
        })
    }
}

impl LateSettings {
    fn policy(&self) -> Result<LatePolicy, String> {
        let due = self.due.as_ref().map(text);
        let due = due.ok_or(
            "[late] has no deadline; add one, as in due = \"2026-03-01 23:59 Europe/Berlin\"",
        )?;
        let (penalty, per) = (parsed("penalty", &self.penalty)?, parsed("per", &self.per)?);
        if per.is_some_and(Period::is_zero) {
            return Err("late.per is no time at all; remove it to take the penalty once".into());
        }
        if per.is_some() && penalty.is_none() {
            return Err("[late] has `per` and no penalty; add one, as in penalty = \"10%\"".into());
        }
        Ok(LatePolicy {
            due: parse_deadline(&due).map_err(|why| format!("late.due, `{due}`, {why}"))?,
            penalty: penalty.unwrap_or(Penalty::Points(0.0)),
            per,
            grace: parsed("grace", &self.grace)?,
            cutoff: parsed("cutoff", &self.cutoff)?,
            trust: self.trust,
        })
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Datetime(time) => time.to_string(),
        other => other.to_string(),
    }
}

fn parsed<T: FromStr<Err: Display>>(key: &str, value: &Option<Value>) -> Result<Option<T>, String> {
    let parsed = value.as_ref().map(|value| text(value).parse()).transpose();
    parsed.map_err(|why| format!("in late.{key}, {why}"))
}
