//! The download, the roster, the overrides and the sheet to fill in.

use anyhow::bail;

use super::Args;
use super::files::OVERRIDES;
use crate::class::{Adjustment, Download, Overrides, Roster, Student};
use crate::cli::session::Session;
use crate::program::Spec;
use crate::report::gradebook::Sheet;

/// All that the teacher hands us, read before any slow work so that a mistake in it costs nothing.
pub(super) struct Papers {
    pub download: Download,
    /// On the roster, with no hand-in.
    pub absent: Vec<Student>,
    /// For each hand-in, and then for each of the absent.
    pub adjustments: Vec<Option<Adjustment>>,
    pub sheet: Option<Sheet>,
    pub notices: Vec<String>,
}

pub(super) fn read(args: &Args, session: &Session) -> anyhow::Result<Papers> {
    let own_overrides = args.output.join(OVERRIDES);
    let overrides = args
        .overrides
        .as_ref()
        .or(Some(&own_overrides).filter(|path| path.exists()));
    let ours = [
        Some(&args.output),
        Some(&session.problem.folder),
        args.roster.as_ref(),
        args.gradebook.as_ref(),
        overrides,
    ];
    let mut skip: Vec<_> = ours
        .into_iter()
        .flatten()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    skip.extend(
        session
            .problem
            .private_paths()
            .iter()
            .cloned()
            .chain(session.stated_programs().iter().flat_map(Spec::named_paths)),
    );
    if let Ok(submissions) = args.submissions.canonicalize() {
        if args
            .output
            .canonicalize()
            .is_ok_and(|output| output == submissions)
        {
            bail!(
                "{} holds the submissions; name another folder for the results with -o",
                args.output.display()
            );
        }
        skip.retain(|path| path.starts_with(&submissions) && *path != submissions);
    }
    let mut download = Download::open(&args.submissions, &session.languages, &skip)?;
    let mut notices = std::mem::take(&mut download.notices);
    if let left_out @ 1.. = session.problem.left_out.len() {
        if args.gradebook.is_some() {
            bail!(
                "--gradebook needs marks for the whole problem; leave out --filter, and give -p the problem's own folder"
            );
        }
        notices.push(format!(
            "these marks are partial: they leave out {left_out} of the problem's cases"
        ));
    }
    let is_filled_in =
        std::fs::read(&own_overrides).is_ok_and(|text| text != Overrides::TEMPLATE.as_bytes());
    if is_filled_in
        && overrides.and_then(|path| path.canonicalize().ok()) != own_overrides.canonicalize().ok()
    {
        notices.push(format!(
            "{} isn't used, since --overrides names another file",
            own_overrides.display()
        ));
    }
    let mut absent = Vec::new();
    if let Some(path) = &args.roster {
        let matching = Roster::read(path)?.match_up(&mut download.hand_ins);
        notices.extend(matching.notices);
        if !matching.unknown.is_empty() {
            notices.push(format!(
                "not on the roster, but graded: {}",
                matching.unknown.join(", ")
            ));
        }
        absent = matching.missing;
    }
    let everyone: Vec<_> = download
        .hand_ins
        .iter()
        .map(|hand_in| &hand_in.student)
        .chain(&absent)
        .cloned()
        .collect();
    let adjustments = match overrides {
        Some(path) => Overrides::read(path)?.resolve(&everyone)?,
        None => vec![None; everyone.len()],
    };
    let sheet = args
        .gradebook
        .as_ref()
        .map(|path| Sheet::read(path, args.gradebook_column.as_deref()))
        .transpose()?;
    Ok(Papers {
        download,
        absent,
        adjustments,
        sheet,
        notices,
    })
}
