//! What the generator and the shrinker know of the rules: for each variable, the bounds and the
//! checks that depend only on what is read before it.

mod attach;
mod eliminate;
mod lists;

pub(crate) use lists::{BoundedSum, Pairs, Plan};

use crate::expr::{Expr, Op};
use crate::instance::Instance;
use crate::layout::{Indices, Item, Kind, Layout, LoopId, VarId};
use crate::ratio::{HUGE, Ratio};
use crate::rule::{Demand, Rule};

#[derive(Debug)]
pub(crate) struct Hints {
    pub variables: Vec<VariableHints>,
    pub loops: Vec<LoopHints>,
    pub sums: Vec<BoundedSum>,
    /// The widest range of any size, or of any value if nothing is a size.
    pub widest: u64,
}

#[derive(Debug, Default)]
pub(crate) struct VariableHints {
    /// The lower and the upper bounds on a number, or on a string's length.
    pub bounds: [Vec<Bound>; 2],
    /// If there are any, the number is one of these.
    pub choices: Vec<Expr>,
    /// What the bounds don't express.
    pub checks: Vec<Check>,
    pub letter_checks: Vec<Check>,
    /// An estimate of the least and the greatest value in any input.
    pub range: [Option<Ratio>; 2],
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Value,
    /// It decides how long the input is.
    Size,
    /// It counts tests, or other blocks that have sizes of their own.
    OuterSize,
}

#[derive(Debug, Default)]
pub(crate) struct LoopHints {
    pub plan: Option<Plan>,
    /// The rules of distinct tuples and disjoint lists, each with the last variable that it reads.
    pub distinct: Vec<(usize, VarId)>,
    /// What can be checked only once the loop has ended.
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bound {
    pub limit: Check,
    pub is_strict: bool,
}

/// An expression that counts where the guards hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Check {
    pub guards: Vec<Expr>,
    pub expr: Expr,
    /// It counts in every iteration of those of these loops that lie deeper than its variable.
    pub path: Vec<LoopId>,
    pub source: usize,
}

/// Why the constraints don't describe any input.
pub(crate) enum Gap {
    Unbounded {
        var: VarId,
        has_lower: bool,
        has_upper: bool,
    },
    /// The constraints at these positions contradict each other.
    Contradiction(usize, usize),
}

/// The values that the bounds leave, in steps of the variable.
pub(crate) struct Interval {
    pub low: Option<i128>,
    pub high: Option<i128>,
    /// The constraint that last narrowed it.
    pub source: usize,
}

struct Builder<'a> {
    layout: &'a Layout,
    hints: Hints,
    /// The rules that follow from the stated ones. Each is attached once.
    derived: Vec<(Vec<Expr>, Expr)>,
}

impl Hints {
    pub(crate) fn new(layout: &Layout, rules: &[Rule]) -> Result<Self, Gap> {
        let hints = Self {
            variables: layout
                .variables
                .iter()
                .map(|_| VariableHints::default())
                .collect(),
            loops: layout.loops.iter().map(|_| LoopHints::default()).collect(),
            sums: Vec::new(),
            widest: 0,
        };
        let mut builder = Builder {
            layout,
            hints,
            derived: Vec::new(),
        };
        builder.add_tags();
        builder.bound_digits();
        builder.plan_lists(rules);
        for rule in rules {
            if let Demand::Test { guards, test } = &rule.demand
                && !builder.is_met_by_sorting(test)
            {
                if guards.is_empty() && test.constant() == Some(Ratio::ZERO) {
                    return Err(Gap::Contradiction(rule.source, rule.source));
                }
                builder.attach(Check {
                    guards: guards.clone(),
                    expr: test.clone(),
                    path: rule.path.clone(),
                    source: rule.source,
                });
            }
        }
        // What a list implies for its length depends on its values' bounds, and adds bounds in turn.
        builder.eliminate()?;
        builder.estimate_ranges();
        builder.bound_lengths(rules);
        builder.eliminate()?;
        builder.estimate_ranges();
        builder.require_bounds()?;
        builder.assign_roles();
        Ok(builder.hints)
    }

    pub(crate) fn interval(&self, instance: &Instance, var: VarId, at: Indices) -> Interval {
        let steps = Ratio::whole(instance.layout.variables[var].steps_per_one());
        let mut interval = Interval {
            low: None,
            high: None,
            source: 0,
        };
        for (bounds, is_upper) in self.variables[var].bounds.iter().zip([false, true]) {
            for Bound { limit, is_strict } in bounds {
                instance.each(&limit.path, at, |at| {
                    let value = instance
                        .all_hold(&limit.guards, at)
                        .then(|| instance.number(&limit.expr, at));
                    let Some(value) = value.flatten().map(|value| value * steps) else {
                        return;
                    };
                    let (end, value) = match (is_upper, is_strict) {
                        (false, false) => (&mut interval.low, value.ceil()),
                        (false, true) => (&mut interval.low, value.floor() + 1),
                        (true, false) => (&mut interval.high, value.floor()),
                        (true, true) => (&mut interval.high, value.ceil() - 1),
                    };
                    if end.is_none_or(|end| if is_upper { value < end } else { value > end }) {
                        (*end, interval.source) = (Some(value), limit.source);
                    }
                });
            }
        }
        // A real is stored in finer units, which must fit too.
        let most = HUGE / instance.layout.variables[var].step() - 1;
        interval.low = interval.low.map(|low| low.max(-most));
        interval.high = interval.high.map(|high| high.min(most));
        interval
    }
}

impl Check {
    pub(crate) fn fails(&self, instance: &Instance, at: Indices) -> bool {
        let check = &mut |at| {
            if instance.breaks(&self.guards, &self.expr, at) {
                Err(())
            } else {
                Ok(())
            }
        };
        instance.try_each(&self.path, at, check).is_err()
    }
}

impl Builder<'_> {
    /// The first word of a query is one of those that the format lists.
    fn add_tags(&mut self) {
        for item in self.layout.loops.iter().flat_map(|each| &each.body) {
            if let Item::Line(items) = item
                && let [Item::Choice(var, alternatives)] = &items[..]
                && self.layout.variables[*var].is_number()
            {
                let tags = alternatives.iter().filter_map(|(tag, _)| tag.parse().ok());
                self.hints.variables[*var].choices = tags.map(Expr::whole).collect();
            }
        }
    }

    /// Numbers with no blanks between them are single digits.
    fn bound_digits(&mut self) {
        let layout = self.layout;
        for (var, variable) in layout.variables.iter().enumerate() {
            if variable.is_number() && layout.is_joined(var) {
                for sides in [
                    [Expr::whole(0), layout.current(var)],
                    [layout.current(var), Expr::whole(9)],
                ] {
                    self.attach(Check {
                        guards: Vec::new(),
                        expr: Op::AtMost.of(sides),
                        path: variable.path.clone(),
                        source: 0,
                    });
                }
            }
        }
    }

    fn require_bounds(&self) -> Result<(), Gap> {
        for (var, hints) in self.hints.variables.iter().enumerate() {
            let kind = &self.layout.variables[var].kind;
            let is_settled = |bound: &Bound| {
                bound
                    .limit
                    .expr
                    .variables()
                    .iter()
                    .all(|&other| other < var)
            };
            let [has_lower, has_upper] = hints
                .bounds
                .each_ref()
                .map(|all| all.iter().any(is_settled));
            let is_bounded = match kind {
                Kind::Word(_) => true,
                Kind::Text { .. } => has_upper,
                _ => (has_lower && has_upper) || !hints.choices.is_empty(),
            };
            if !is_bounded {
                return Err(Gap::Unbounded {
                    var,
                    has_lower,
                    has_upper,
                });
            }
        }
        Ok(())
    }

    fn assign_roles(&mut self) {
        let (layout, variables) = (self.layout, &mut self.hints.variables);
        let width = |hints: &VariableHints| match hints.range {
            [low, Some(high)] => (high - low.unwrap_or(Ratio::ZERO))
                .floor()
                .clamp(0, u64::MAX.into()) as u64,
            _ => 0,
        };
        for each in layout.loops.iter().rev() {
            let has_sizes = |var: VarId| {
                variables[var].role != Role::Value && layout.variables[var].is_number()
            };
            let role = if each.variables.clone().any(has_sizes) {
                Role::OuterSize
            } else {
                Role::Size
            };
            for var in each.last.variables() {
                if variables[var].role != Role::OuterSize {
                    variables[var].role = role;
                }
            }
        }
        let sizes = variables.iter().filter(|hints| hints.role != Role::Value);
        let widest_size = sizes.map(width).max().filter(|&widest| widest > 0);
        let mut widest =
            widest_size.unwrap_or_else(|| variables.iter().map(width).max().unwrap_or(0));
        // What bounds a size or a list's values is a size too, like a graph's vertices, unless it is far larger.
        for var in (0..variables.len()).rev() {
            let is_exact = |bound: &&Bound| variables[var].bounds[0].contains(bound);
            let bounds = variables[var].bounds[1].iter().filter(|_| {
                variables[var].role != Role::Value || !layout.variables[var].path.is_empty()
            });
            let others = bounds.flat_map(|bound| {
                bound
                    .limit
                    .expr
                    .variables()
                    .into_iter()
                    .map(move |other| (other, is_exact(&bound)))
            });
            for (other, is_exact) in Vec::from_iter(others) {
                let is_of_size = variables[var].role != Role::Value;
                let is_outside =
                    layout.variables[other].path.len() < layout.variables[var].path.len();
                let fits = (is_of_size && is_exact)
                    || ((is_of_size || is_outside) && width(&variables[other]) / 10 <= widest);
                if variables[other].role == Role::Value && fits {
                    variables[other].role = Role::Size;
                    widest = widest.max(width(&variables[other]));
                }
            }
        }
        self.hints.widest = widest;
    }
}
