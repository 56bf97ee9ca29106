//! `grader stress`: find a small input on which a program is wrong.

mod summary;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use grader_engine::{Engine, Event, Finding, Job, SeedRange, StressInput, StressOptions};
use grader_model::{Seed, counted, parse_time, show_limit};
use grader_report::terminal;

use super::destination::{Destinations, Reports};
use super::interrupt;
use super::options::{
    ProblemOptions, ProgramOptions, RunOptions, ToolOptions, engine_options, hiding, parse_count,
};
use super::screen::Screen;
use super::status::Status;

pub(super) const EXAMPLES: &str = "\
Examples:
  grader stress sol.cpp
  grader stress sol.cpp --reference slow.py --generator gen.py --validator check.py
  grader stress sol.cpp --runs 5000 --save
  grader stress sol.cpp --slowest
  grader stress sol.cpp --from secret/large/7";

const DURATION: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(mut_args(hiding(&["filter"])))]
pub(super) struct Args {
    #[command(flatten)]
    program: ProgramOptions,
    /// Try at most this many seeds
    #[arg(long, value_name = "N", value_parser = parse_count::<{ u32::MAX }>, allow_negative_numbers = true)]
    runs: Option<NonZeroU32>,
    /// Look this long for a failure [default: 10s, unless --runs is given]
    #[arg(long, value_name = "TIME", value_parser = parse_time, allow_negative_numbers = true)]
    duration: Option<Duration>,
    /// The first seed; the others count up from it
    #[arg(long, value_name = "N", default_value_t, allow_negative_numbers = true)]
    seed: Seed,
    /// Spend at most this long on making a failure smaller
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = parse_time, allow_negative_numbers = true)]
    shrink_time: Duration,
    /// Shrink this case or input file, and generate nothing
    #[arg(long, value_name = "CASE", conflicts_with_all = ["runs", "duration", "seed"])]
    from: Option<String>,
    /// Look for the input that takes longest, and show how the time grows with size
    #[arg(long, conflicts_with_all = ["from", "shrink_time"])]
    slowest: bool,
    /// Add the finding to the cases, with the reference's answer
    #[arg(long)]
    save: bool,
    /// The folder to save in, from the cases' root [default: the cases' only folder, or else regression]
    #[arg(long, value_name = "FOLDER", requires = "save")]
    into: Option<PathBuf>,
    /// Write the result as JSON; `-` is standard output, which then carries nothing else
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    tools: ToolOptions,
    #[command(flatten)]
    problem: ProblemOptions,
    #[command(flatten)]
    pub run: RunOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    args.program.refuse_stray_words("stress")?;
    let reports = Reports::new(&[&args.json]);
    let (screen, destinations) = (Screen::new(reports.takes_stdout()), Destinations::default());
    let seeds = SeedRange {
        first: args.seed,
        runs: args.runs,
        duration: args.duration.or(args.runs.is_none().then_some(DURATION)),
    };
    let input = OnceLock::<StressInput>::new();
    let on_event = |event: Event| match event {
        Event::Started(setup) => {
            destinations.clear();
            let scope = input
                .get()
                .map_or_else(|| describe(seeds), |input| format!("from {}", input.name));
            screen.line(&terminal::stress::header(
                &args.program.text.to_string_lossy(),
                &scope,
                setup,
                screen.width(),
            ));
            match input.get() {
                Some(_) => screen.waiting("shrinking".into()),
                None => screen.spin_counting("runs"),
            }
        }
        Event::SmallestFailure(Finding { result, input, .. }) => screen.set_remark(format!(
            "· {}, down to {} · Ctrl-C keeps it",
            result.verdict,
            counted(input.len(), "byte")
        )),
        other => screen.show_event(&other),
    };
    let options = args.tools.add_to(engine_options(&args.problem, &args.run));
    let options = reports.add_to(args.program.add_to(options));
    let job = Job::Stress {
        has_input: args.from.is_some(),
    };
    let engine = Engine::new(options, job, &on_event, interrupt::requested)?;
    let program = engine.settings().program(&args.program.text)?;
    let mut own_files = program.named_paths();
    if let Some(pattern) = &args.from {
        let found = StressInput::find(engine.settings(), pattern)?;
        own_files.extend(input.get_or_init(|| found).path.canonicalize());
    }
    reports.check_against(engine.settings(), &own_files)?;
    destinations.open(&reports)?;

    let report = engine.stress(&StressOptions {
        program: &program,
        input: input.get(),
        seeds,
        shrink_time: args.shrink_time,
        slowest: args.slowest,
        save: args.save,
        into: args.into.as_deref(),
    })?;
    let from = input.get().map(|input| &*input.name);
    let status = summary::Summary {
        args,
        from,
        report: &report,
        screen: &screen,
    }
    .print();
    for destination in destinations.iter() {
        destination.write_with(|out| grader_report::json::stress::write(&report, out))?;
    }
    report.saved.transpose()?;
    Ok(status)
}

fn describe(seeds: SeedRange) -> String {
    let runs = seeds.runs.map(|runs| counted(runs.get() as usize, "run"));
    let bounds = Vec::from_iter(runs.into_iter().chain(seeds.duration.map(show_limit)));
    format!("from seed {} for {}", seeds.first, bounds.join(" or "))
}
