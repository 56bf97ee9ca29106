//! The kinds of value that the YAML of several formats has.

use std::time::Duration;

use grader_model::{parse_size, parse_time};
use oj_sandbox::Bytes;

use crate::error::{ProblemError, Result};
use crate::scan::yaml::Node;
use crate::settings::points::MAX_POINTS;

pub(super) fn points(node: &Node) -> Result<f64> {
    let points = node
        .number()
        .ok()
        .filter(|it| (0.0..=MAX_POINTS).contains(it));
    points.ok_or_else(|| node.is_not(&format!("a number of points from 0 to {MAX_POINTS}")))
}

pub(super) fn seconds(node: &Node) -> Result<Duration> {
    let time = node
        .number()
        .ok()
        .and_then(|number| parse_time(&number.to_string()).ok());
    time.ok_or_else(|| node.is_not("a number of seconds from 0.001 to 86400"))
}

/// A size that is written as a bare number of `unit`, such as `MB`.
pub(super) fn size(node: &Node, unit: &str) -> Result<Bytes> {
    let size = node
        .number()
        .ok()
        .and_then(|number| parse_size(&format!("{number}{unit}")).ok());
    size.ok_or_else(|| node.is_not(&format!("a number of {unit}, above 0 and up to 1024 GB")))
}

/// The error for a feature that would change a verdict or a mark if it were ignored.
pub(super) fn unsupported(node: &Node, what: &str, remedy: &str) -> ProblemError {
    node.error(format!(
        "{what} is not supported, and verdicts or marks would be wrong without it; {remedy}"
    ))
}
