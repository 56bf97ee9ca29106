//! A case's `checker`: one of DMOJ's own, or a program that is bridged.

use grader_model::{Checker, Comparison, Dialect, LineRule, Mode, Rules, Tolerance};

use super::config::Config;
use super::files::DataFiles;
use super::listing::Entry;
use super::programs;
use crate::error::Result;
use crate::readers::values::{points, unsupported};
use crate::scan::yaml::{Node, Value};

const BUILT_IN: &str = "standard, easy, floats, floatsabs, floatsrel, identical, linecount, linematches, rstripped, sorted, unordered or bridged";
const MAX_PRECISION: usize = 300;

#[derive(Default)]
pub(super) struct Checking {
    pub rules: Rules,
    pub checker: Option<Checker>,
}

pub(super) fn read(config: &Config, files: &DataFiles) -> Result<Checking> {
    let stated = config.get("checker");
    let (name, args) = match stated {
        Some(
            map @ Node {
                value: Value::Map(_),
                ..
            },
        ) => (
            Some(
                map.get("name")
                    .ok_or_else(|| map.is_not("a name, or a map with `name` and `args`"))?,
            ),
            map.get("args"),
        ),
        name => (name, None),
    };
    let args = args.map(Config::new).transpose()?;
    let get = |key: &str| args.as_ref()?.get(key);
    let flag = |key, default| get(key).map_or(Ok(default), Node::flag);
    let node = name.unwrap_or(config.node());

    let mut checking = Checking::default();
    let Rules {
        comparison,
        line_weights,
        ..
    } = &mut checking.rules;
    // The mode says only which flags can apply, since the rule takes its place.
    let (rule, mode) = match name.map_or(Ok("standard"), Node::text)? {
        "standard" => (LineRule::Standard, Mode::Tokens),
        "identical" => {
            comparison.mode = Mode::Exact;
            return Ok(checking);
        }
        "bridged" => {
            let args = args.as_ref().ok_or_else(|| {
                node.error("a bridged checker needs `args`, with its `files`; add them")
            })?;
            checking.checker = Some(programs::bridged_checker(args, files)?);
            return Ok(checking);
        }
        kind @ ("floats" | "floatsabs" | "floatsrel") => {
            set_tolerance(comparison, kind, get("precision"), get("error_mode"))?;
            (LineRule::Floats, Mode::Tokens)
        }
        "easy" => (LineRule::Easy, Mode::Unordered),
        "rstripped" if flag("filter_new_line", false)? => {
            (LineRule::RstrippedFiltered, Mode::Exact)
        }
        "rstripped" => (LineRule::Rstripped, Mode::Exact),
        "unordered" => (LineRule::SortedTokens, Mode::Unordered),
        "sorted" => {
            let choices = [
                ("lines", LineRule::SortedLines),
                ("whitespace", LineRule::SortedTokens),
            ];
            (
                get("split_on").map_or(Ok(LineRule::SortedLines), |it| it.one_of(&choices))?,
                Mode::Unordered,
            )
        }
        "linecount" => {
            *line_weights = Some(Box::default());
            (LineRule::LineCount, Mode::Exact)
        }
        "linematches" => {
            *line_weights = Some(get("point_distribution").map_or(Ok([1.0].into()), distribution)?);
            match flag("filler_lines_required", true)? {
                true => (LineRule::LineMatches, Mode::Exact),
                false => (LineRule::LineMatchesWithoutFiller, Mode::Exact),
            }
        }
        file if file.contains('.') => {
            let what = format!("a checker in Python that runs inside DMOJ ({file:.60})");
            return Err(unsupported(
                node,
                &what,
                "make it a bridged checker, or put a [checker] or [compare] table in a problem.toml beside this file",
            ));
        }
        _ => return Err(node.is_not(BUILT_IN)),
    };
    (comparison.dialect, comparison.mode) = (Dialect::Dmoj(rule), mode);
    Ok(checking)
}

/// Under `linecount`, an output that is partly right earns points and yet fails. So it earns nothing
/// where a failure stops the rest of a batch, or of the problem.
pub(super) fn fit_to_batch(
    rules: &mut Rules,
    entry: &Entry,
    position: usize,
    all: &[Entry],
) -> Result<()> {
    if rules.comparison.dialect != Dialect::Dmoj(LineRule::LineCount) {
        return Ok(());
    }
    let depends_on_it = |other: &Entry| {
        entry
            .batch
            .is_some_and(|it| other.dependencies.contains(&it))
    };
    if position < entry.cases.len() || entry.points == 0.0 {
        rules.line_weights = None;
    } else if all.iter().any(depends_on_it) {
        return Err(unsupported(
            entry.node,
            "`linecount` in a batch that another depends on",
            "use another checker for it",
        ));
    }
    Ok(())
}

fn set_tolerance(
    comparison: &mut Comparison,
    kind: &str,
    precision: Option<&Node>,
    error_mode: Option<&Node>,
) -> Result<()> {
    let digits = precision.map_or(Ok(6), |it| it.count(MAX_PRECISION))?;
    let tolerance = format!("1e-{digits}").parse::<Tolerance>().ok();
    let kinds = [
        ("default", "floats"),
        ("absolute", "floatsabs"),
        ("relative", "floatsrel"),
    ];
    *match error_mode.map_or(Ok(kind), |it| it.one_of(&kinds))? {
        "floatsabs" => &mut comparison.absolute_tolerance,
        "floatsrel" => &mut comparison.relative_tolerance,
        _ => &mut comparison.float_tolerance,
    } = tolerance;
    Ok(())
}

fn distribution(node: &Node) -> Result<Box<[f64]>> {
    let weights: Box<[f64]> = node.items()?.iter().map(points).collect::<Result<_>>()?;
    match weights.iter().any(|&weight| weight > 0.0) {
        true => Ok(weights),
        false => Err(node.is_not("a list of points, some of them above 0")),
    }
}
