//! How many cases a task has, and how they are scored.

use std::path::Path;
use std::sync::Arc;

use grader_model::tree::{Aggregate, Branch, CaseScoring, PassRule, ReportedScore, Tree};
use grader_model::{Group, Problem};
use regex_lite::Regex;

use crate::error::{ProblemError, Result};
use crate::readers::values::{points, unsupported};
use crate::scan::paths::within;
use crate::scan::text::read_text;
use crate::scan::yaml::{Node, Value};
use crate::settings::points::MAX_POINTS;

const GEN: &str = "gen/GEN";
const MAX_CASES: usize = 100_000;
const MAX_SUBTASKS: usize = 1000;
const DEFAULT_TOTAL: f64 = 100.0;

pub(super) struct Scheme<'a> {
    pub cases: usize,
    rule: Rule<'a>,
}

enum Rule<'a> {
    /// Each case is worth these points.
    Sum(f64),
    Subtasks {
        multiplies: bool,
        subtasks: Vec<(f64, Members<'a>)>,
    },
}

/// The cases of a subtask.
enum Members<'a> {
    /// This many, after those of the subtask before.
    Next(usize),
    /// Those whose names start with a match of a pattern.
    Matching(&'a Node),
    Named(&'a [Node]),
}

impl<'a> Scheme<'a> {
    /// Goes by the score parameters if they are complete, then by gen/GEN, and then by `n_input` alone.
    pub(super) fn read(task: &'a Node, problem: &mut Problem) -> Result<Self> {
        let stated = task
            .get("n_input")
            .map(|it| it.count(MAX_CASES))
            .transpose()?;
        match (task.get("score_type"), task.get("score_type_parameters"), stated) {
(Some(kind), Some(parameters), Some(cases)) => return Ok(Self { cases, rule: Rule::read(kind, parameters)? }),
(None, None, _) => {}
_ => problem.notices.push("ignored the score type, as CMS does unless `score_type`, `score_type_parameters` and `n_input` are all given".into()),
}
        let file = problem.folder.join(GEN);
        problem.settings_files.push(file.clone());
        let (cases, subtasks) = match (file.exists(), stated) {
(true, _) => {
within(&problem.folder, &file)?;
read_gen(&read_text(&file)?.unwrap_or_default(), &file)?
}
(false, Some(cases)) => (cases, Vec::new()),
(false, None) => return Err(task.error("there is no `n_input` and no gen/GEN, so the cases can't be counted; add one of them")),
};
        if let Some(stated) = task.get("n_input").filter(|_| stated != Some(cases)) {
            return Err(stated.is_not(&format!("{cases}, the number of cases in {GEN}")));
        }
        let rule = if subtasks.is_empty() {
            let total = task.get("total_value").map_or(Ok(DEFAULT_TOTAL), points)?;
            Rule::Sum(total / cases.max(1) as f64)
        } else {
            let subtasks = subtasks
                .into_iter()
                .map(|(points, count)| (points, Members::Next(count)));
            Rule::Subtasks {
                multiplies: false,
                subtasks: subtasks.collect(),
            }
        };
        Ok(Self { cases, rule })
    }

    /// Puts the problem's cases into their groups, and gives the scoring.
    pub(super) fn apply(self, problem: &mut Problem) -> Result<Tree> {
        let mut tree = Tree::new(self.cases);
        let mut top = Branch::new("", Aggregate::Sum);
        top.passes = PassRule::Always;
        let mut add = |problem: &mut Problem, mut branch: Branch, members: &[usize], worth| {
            let group = problem.groups.len();
            // CMS shows a contestant the results of public cases, but never their data.
            problem.groups.push(Group {
                hidden: true,
                ..Group::named(&branch.name)
            });
            for &index in members {
                let case = &mut problem.cases[index];
                if *case.group.get_or_insert(group) != group {
                    case.also_in = case.also_in.iter().copied().chain([group]).collect();
                }
                let scoring = CaseScoring::new(worth, ReportedScore::UpToFull);
                branch.items.push(tree.add_case(index, scoring));
            }
            top.items.push(tree.add(branch));
        };
        let (name_of_rest, worth_of_rest) = match self.rule {
            Rule::Sum(worth) => ("cases", worth),
            Rule::Subtasks {
                multiplies,
                subtasks,
            } => {
                // CMS sorts the names as text, so that 1000 comes before 101.
                let mut sorted =
                    Vec::from_iter(problem.cases.iter().map(|it| (it.name.clone(), it.index)));
                sorted.sort();
                let mut unused = &sorted[..];
                for (number, (points, members)) in (1..).zip(subtasks) {
                    let members = members.among(&sorted, &mut unused)?;
                    if members.is_empty() {
                        let why = format!(
                            "has no cases for subtask {number}; give it some, or remove it"
                        );
                        return Err(ProblemError::layout(problem.folder.clone(), why));
                    }
                    let aggregate = if multiplies {
                        Aggregate::TimesProduct(points)
                    } else {
                        Aggregate::TimesMin(points)
                    };
                    add(
                        problem,
                        Branch::new(&format!("subtask{number}"), aggregate),
                        &members,
                        1.0,
                    );
                }
                ("unscored", 0.0)
            }
        };
        let rest = problem.cases.iter().filter(|case| case.group.is_none());
        let rest = Vec::from_iter(rest.map(|case| case.index));
        if !rest.is_empty() {
            add(
                problem,
                Branch::new(name_of_rest, Aggregate::Sum),
                &rest,
                worth_of_rest,
            );
        }
        tree.add(top);
        Ok(tree)
    }
}

impl<'a> Rule<'a> {
    fn read(kind: &Node, parameters: &'a Node) -> Result<Self> {
        let multiplies = match kind.text()? {
            "Sum" => return Ok(Self::Sum(points(parameters)?)),
            "GroupMin" => false,
            "GroupMul" => true,
            other => {
                let what = format!("the score type {other:.60?}");
                return Err(unsupported(kind, &what, "use Sum, GroupMin or GroupMul"));
            }
        };
        let listed = parameters.items()?;
        if listed.len() > MAX_SUBTASKS {
            return Err(parameters.is_not(&format!("a list of at most {MAX_SUBTASKS} subtasks")));
        }
        let subtask = |node: &'a Node| {
            let pair = match &node.value {
                Value::List(pair) => pair.first().zip(pair.get(1)),
                _ => node.get("max_score").zip(node.get("testcases")),
            };
            let (worth, cases) =
                pair.ok_or_else(|| node.is_not("a list of [points, cases] pairs"))?;
            let members = match &cases.value {
                Value::List(names) => Members::Named(names),
                _ if cases.is_number() => Members::Next(cases.count(MAX_CASES)?),
                _ => Members::Matching(cases),
            };
            Ok((points(worth)?, members))
        };
        Ok(Self::Subtasks {
            multiplies,
            subtasks: listed.iter().map(subtask).collect::<Result<_>>()?,
        })
    }
}

/// A case's name and its index.
type Named = (Arc<str>, usize);

impl Members<'_> {
    /// The indices of the subtask's cases. A count takes them from the start of `unused`.
    fn among(&self, sorted: &[Named], unused: &mut &[Named]) -> Result<Vec<usize>> {
        match *self {
            Self::Next(count) => {
                let own;
                (own, *unused) = unused.split_at(count.min(unused.len()));
                Ok(own.iter().map(|&(_, index)| index).collect())
            }
            Self::Matching(node) => {
                let pattern = Regex::new(&format!("^(?:{})", node.text()?)).map_err(|_| {
                    node.is_not("a regular expression with no look-around and no back-reference")
                })?;
                let own = sorted.iter().filter(|(name, _)| pattern.is_match(name));
                Ok(own.map(|&(_, index)| index).collect())
            }
            Self::Named(names) => {
                let mut own = Vec::new();
                for node in names {
                    let name = node.text()?;
                    let found = sorted.binary_search_by(|(other, _)| (**other).cmp(name));
                    let index = sorted
                        [found.map_err(|_| node.is_not("the name of a case, such as \"007\""))?]
                    .1;
                    if own.contains(&index) {
                        return Err(node
                            .error(format!("a subtask lists the case {name} twice; remove one")));
                    }
                    own.push(index);
                }
                Ok(own)
            }
        }
    }
}

/// The number of cases in a GEN file, and the points and the number of cases of each subtask.
fn read_gen(text: &str, file: &Path) -> Result<(usize, Vec<(f64, usize)>)> {
    let (mut cases, mut subtasks) = (0, Vec::<(f64, usize)>::new());
    for (number, line) in (1..).zip(text.lines()) {
        let refuse = |why: &str| Err(ProblemError::on_line(file, Some(number), why));
        let (arguments, comment) = line.split_once('#').unwrap_or((line, ""));
        let (has_arguments, comment) = (!arguments.trim().is_empty(), comment.trim());
        let (is_copy, worth) = (comment.starts_with("COPY:"), comment.strip_prefix("ST:"));
        if has_arguments && (is_copy || worth.is_some()) {
            return refuse("this line has both a case and a command; give each its own line");
        }
        if let Some(worth) = worth {
            let Some(points) = worth
                .trim()
                .parse()
                .ok()
                .filter(|it| (0.0..=MAX_POINTS).contains(it))
            else {
                return refuse("a subtask starts with its points; write them as in `#ST: 20`");
            };
            if cases > 0 && subtasks.is_empty() {
                return refuse(
                    "there are cases before the first subtask; put a line such as `#ST: 0` above them",
                );
            }
            subtasks.push((points, 0));
        } else if has_arguments || is_copy {
            cases += 1;
            subtasks
                .last_mut()
                .into_iter()
                .for_each(|(_, count)| *count += 1);
        }
        if cases > MAX_CASES || subtasks.len() > MAX_SUBTASKS {
            return refuse(&format!(
                "a task may have {MAX_CASES} cases and {MAX_SUBTASKS} subtasks; remove some"
            ));
        }
    }
    Ok((cases, subtasks))
}
