//! The sum that leads to a mark, in the words that feedback, the upload sheet and the report share.

use grader_model::points::{earned, out_of, worth};
use grader_model::{
    Change, LatePolicy, Lateness, ProblemSummary, Submission, escape_control, show_date_time,
};

/// One sentence for each step. There is none if the mark is simply the judged score.
pub fn explain_mark(problem: &ProblemSummary, submission: &Submission) -> Vec<String> {
    let mut steps = Vec::new();
    if let Some(review) = submission
        .review
        .as_ref()
        .filter(|_| submission.is_scored())
    {
        for (item, points) in problem.marking.manual.iter().zip(&review.manual) {
            let name = escape_control(&item.name);
            steps.push(match points {
                Some(points) => format!(
                    "Your teacher gave {} for {name}.",
                    out_of(*points, item.points)
                ),
                None => format!(
                    "Your teacher has yet to give up to {} for {name}.",
                    worth(item.points)
                ),
            });
        }
        steps.extend(
            problem
                .marking
                .late
                .iter()
                .filter_map(|policy| late_step(policy, submission)),
        );
    }
    // Points added to no mark have changed nothing.
    if let (Some(adjustment), Some(_)) = (&submission.adjustment, submission.mark()) {
        let change = match adjustment.change {
            Change::Set(_) => "set the mark".into(),
            Change::Add(change @ 0.0..) => format!("added {change}"),
            Change::Add(change) => format!("took off {}", -change),
        };
        steps.push(format!(
            "Your teacher {change}: {}",
            escape_control(&adjustment.reason)
        ));
    }
    if let Some(score) = submission.points().filter(|_| !steps.is_empty()) {
        let most = submission.score.max_points;
        let shown = if problem.marking.manual.is_empty() {
            earned(score, most)
        } else {
            out_of(score, most)
        };
        steps.insert(0, format!("The cases earned {shown}."));
    }
    steps
}

fn late_step(policy: &LatePolicy, submission: &Submission) -> Option<String> {
    let rule = match (submission.lateness()?, policy.per) {
        (Lateness::OnTime, _) => return None,
        (Lateness::Unknown, _) => {
            return Some("Your teacher has yet to settle whether lateness costs points.".into());
        }
        (Lateness::PastCutoff, _) => {
            format!("work that is over {} late earns nothing", policy.cutoff?)
        }
        (Lateness::Late { periods, penalty }, Some(per)) => {
            format!("{periods} × {penalty}, once for each started period of {per}")
        }
        (Lateness::Late { penalty, .. }, None) => format!("the penalty is {penalty}"),
    };
    Some(match submission.late_penalty() {
        Some(points) => format!("Lateness took off {}: {rule}.", worth(points)),
        None => format!("The work was late: {rule}."),
    })
}

/// When the work came and was due, and who says so.
pub fn hand_in_time(problem: &ProblemSummary, submission: &Submission) -> Option<String> {
    let (policy, review) = (problem.marking.late.as_ref()?, submission.review.as_ref()?);
    let (time, source) = review.submitted.as_ref()?;
    let due = match &review.extension {
        Some((due, _)) => format!("{} by extension", show_date_time(due)),
        None => show_date_time(&policy.due),
    };
    Some(format!(
        "Handed in {} (from {source}), due {due}, in {}.",
        show_date_time(time),
        policy.zone_name()
    ))
}
