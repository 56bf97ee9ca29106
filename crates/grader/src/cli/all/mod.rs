//! `--all` for `test`, `expect` and `verify`: one progress display, one summary and one file of each report.

mod expect;
mod test;
mod verify;

use std::collections::BTreeMap;
use std::io::Write;

pub(super) use expect::expect;
use grader_engine::{EngineError, Options, Suite, containment};
use grader_model::{Report, some_of};
use grader_report::baseline::Changes;
use grader_report::{json, junit, terminal};
use oj_sandbox::Level;
pub(super) use test::{TestOptions, test};
pub(super) use verify::verify;

use super::destination::{Destinations, Reports, is_earlier_report};
use super::interrupt;
use super::screen::{self, Screen};
use super::status::Status;

/// On a terminal, more problems than this get a line only if there is something to say.
const LISTED_IN_FULL: usize = 25;
/// The columns that a solution's name usually adds to its problem's.
const FILE_NAME_WIDTH: usize = 10;
const WIDEST_NAME: usize = 48;

/// Where the results of many problems go.
pub(super) struct Output<'a> {
    reports: &'a Reports,
    screen: &'a Screen,
    is_verbose: bool,
    destinations: Destinations,
}

/// Finds the problems, and warns if nothing will contain their programs.
pub(super) fn find(options: Options) -> Result<Suite, EngineError> {
    let asked = options.sandbox;
    let suite = Suite::find(options, interrupt::requested)?;
    if suite.sandbox == Level::Off && asked.is_none() {
        screen::warning(containment::NO_SANDBOX);
    }
    Ok(suite)
}

impl<'a> Output<'a> {
    pub(super) fn new(reports: &'a Reports, screen: &'a Screen, is_verbose: bool) -> Self {
        Self {
            reports,
            screen,
            is_verbose,
            destinations: Destinations::default(),
        }
    }

    /// Finds the problems, opens the reports and prints the header.
    fn start(&self, options: Options) -> anyhow::Result<Suite> {
        let suite = find(options)?;
        self.reports
            .check(|path| path.starts_with(&suite.root) && !is_earlier_report(path))?;
        self.destinations.open(self.reports)?;
        self.destinations.clear();
        self.screen.line(&terminal::suite::header(&suite));
        self.screen.counting(suite.count());
        Ok(suite)
    }

    /// Does `work` for each problem, and gives the results in order. `report_of` finds a result's report,
    /// and `lines` says what to print for it, given whether to list what needs no attention.
    fn run<T: Send>(
        &self,
        suite: &Suite,
        work: impl Fn(usize) -> T + Sync,
        report_of: fn(&T) -> &Report,
        mut lines: impl FnMut(&T, bool) -> String + Send,
    ) -> Vec<T> {
        let lists_all =
            self.is_verbose || !self.screen.is_terminal() || suite.count() <= LISTED_IN_FULL;
        let (mut results, mut is_blank) = (Vec::new(), true);
        let (counted, width) = (
            |index| {
                let result = work(index);
                self.screen.advance();
                result
            },
            name_width(suite),
        );
        suite.for_each(counted, |_, result| {
            let report = report_of(&result);
            let text = terminal::suite::broken_line(report, width)
                .unwrap_or_else(|| lines(&result, lists_all));
            is_blank &= text.is_empty();
            self.screen.print(&text);
            results.push(result);
        });
        self.screen.clear_progress();
        if !is_blank {
            self.screen.line("");
        }
        // Problems that share their settings or their habits have the same notices.
        let mut notices = BTreeMap::<&String, Vec<&str>>::new();
        for report in results.iter().map(report_of) {
            report.notices.iter().for_each(|notice| {
                notices
                    .entry(notice)
                    .or_default()
                    .push(report.problem.label())
            });
        }
        for (notice, labels) in notices {
            screen::notice(&format!("{}: {notice}", some_of(&labels)));
        }
        results
    }

    fn write(
        &self,
        suite: &Suite,
        reports: &[Report],
        changes: Option<&Changes>,
    ) -> anyhow::Result<()> {
        let json =
            |out: &mut dyn Write| json::suite::write(reports, interrupt::requested(), changes, out);
        self.destinations
            .write_as(&json, &|out| junit::write_all(&name(suite), reports, out))
    }
}

/// The name of the folder that holds the problems.
pub(super) fn name(suite: &Suite) -> String {
    suite
        .root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

fn name_width(suite: &Suite) -> usize {
    let widest = (0..suite.count())
        .map(|index| suite.problem(index).label.len())
        .max();
    (widest.unwrap_or(0) + FILE_NAME_WIDTH).min(WIDEST_NAME)
}

/// The report and the status of a problem that `error` kept from being judged.
fn broken(suite: &Suite, index: usize, error: &EngineError) -> (Report, Status) {
    (suite.broken(index, error), error.responsibility().into())
}
