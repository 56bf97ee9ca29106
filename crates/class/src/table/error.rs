//! What can be wrong with a roster, an overrides file, review.csv or a gradebook sheet.

use std::io;
use std::path::{Path, PathBuf};

use grader_model::TimeError;
use oj_sandbox::Bytes;

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {kind}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct TableError {
    path: PathBuf,
    line: Option<usize>,
    kind: TableErrorKind,
}

impl TableError {
    pub(super) fn new(path: &Path, line: Option<usize>, kind: TableErrorKind) -> Self {
        let path = path.into();
        Self { path, line, kind }
    }
}

const TRIM: &str = "keep only this class's rows and this assignment's columns";

#[derive(Debug, thiserror::Error)]
pub(crate) enum TableErrorKind {
    #[error("can't be read: {0}; check the path and its permissions")]
    Unreadable(#[from] io::Error),
    #[error("is a workbook or another file that isn't text; save it as CSV")]
    NotText,
    #[error("it has over {0}; {TRIM}")]
    TooLarge(Bytes),
    #[error("it has over {0} {1}; {TRIM}")]
    TooMany(usize, &'static str),
    #[error("it has a line of over {0}; save it as CSV, with one student on each line")]
    LongLine(Bytes),
    #[error("an id, a name or a mark is over {0} bytes long; shorten it")]
    LongValue(usize),
    #[error("a quotation mark is never closed; close or remove it")]
    OpenQuote,
    #[error(
        "there are more cells than headings; put quotation marks around a value that holds {0:?}"
    )]
    ExtraCells(char),
    #[error(
        "the id {0} has lost digits in a spreadsheet; format its column as text and enter it again"
    )]
    RoundedId(String),
    #[error(
        "no heading says who the students are; give it a first row with some of id, name, login and email"
    )]
    NoHeader,

    #[error("it lists nobody; put one student on each row under the header")]
    EmptyRoster,
    #[error("the id {id} is also on line {line}; give each student their own")]
    RepeatedId { id: String, line: usize },

    #[error("its header is not that of an overrides file; make it student,mark,add,reason")]
    NotOverrides,
    #[error("version {0} needs a newer grader; upgrade it")]
    NewerVersion(String),
    #[error("it names no student; give their id from gradebook.csv")]
    NoStudent,
    #[error("there is no reason for {0}; write one, since the student may ask")]
    NoReason(String),
    #[error("it has neither a mark nor points to add; fill in one, or delete the row")]
    NoChange,
    #[error("it has both a mark and points to add; keep one")]
    TwoChanges,
    #[error("the mark {0} has a sign; to change the judged score by that much, put it under add")]
    SignedMark(String),
    #[error("{0} is not a number; write points, such as 7.5")]
    NotANumber(String),
    #[error(
        "{0} may be a fraction or thousands; write it with no separator, or with two or four decimals"
    )]
    AmbiguousNumber(String),
    #[error("{who} already has an override on line {line}; join the two into one row")]
    RepeatedOverride { who: String, line: usize },
    #[error("{0} is not in the class; give their id from gradebook.csv, or add them to the roster")]
    UnknownStudent(String),
    #[error("{who} may be {}; give one of these ids", ids.join(" or "))]
    AmbiguousStudent { who: String, ids: Vec<String> },
    #[error(
        "{who} is in the team {team}, which has one mark; give the team's id to change it for all, \
         or clear their group on the roster to mark them alone"
    )]
    TeamMember { who: String, team: String },

    #[error(
        "its header is not that of review.csv; give it a student column, and any of submitted, due, comment and manual:NAME"
    )]
    NotReview,
    #[error("two columns are both {0}; keep one")]
    RepeatedColumn(String),
    #[error("the column {heading} has no [manual] table in problem.toml; {remedy}")]
    UnknownManualItem { heading: String, remedy: String },
    #[error("{who} already has a row on line {line}; join the two into one")]
    RepeatedRow { who: String, line: usize },
    #[error("under {heading}, {text} {cause}")]
    BadTime {
        heading: String,
        text: String,
        cause: TimeError,
    },
    #[error(
        "under {heading}, {text} is not from 0 to {most}; correct it, or give extra points in overrides.csv"
    )]
    PointsOutOfRange {
        heading: String,
        text: String,
        most: String,
    },
    #[error("the comment is over {0} bytes long; shorten it")]
    LongComment(usize),
    #[error(
        "the comment is {0}, as a spreadsheet took it for a formula; type it again after an apostrophe"
    )]
    LostComment(String),
    #[error(
        "it wasn't saved by report.html, as it has no based_on column; put its rows into review.csv in the output folder"
    )]
    NotFromReport,
    #[error(
        "it was saved from an older report, and would replace newer entries: {entries}. Nothing was changed. {remedy}"
    )]
    NewerEntries { entries: String, remedy: String },
    #[error("it lists no students; export it again with the whole class")]
    EmptySheet,
    #[error(
        "none of the students is on it; export the sheet of this assignment, or give a --roster \
         that links their ids to its names"
    )]
    NobodyOnSheet,
    #[error(
        "no column can take marks; export the sheet again once the assignment exists and is graded in points"
    )]
    NoMarkColumn,
    #[error("no column for marks is called \"{}\"; give --gradebook-column one of \"{}\"", .0, .1.join("\", \""))]
    UnknownColumn(String, Vec<String>),
    #[error("several columns can take the marks; give --gradebook-column one of \"{}\"", .0.join("\", \""))]
    AmbiguousColumn(Vec<String>),
    #[error(
        "\"{0}\" doesn't hold points; have the course system show that column as points (in \
         Blackboard, set its primary display to Score), and export the sheet again"
    )]
    NotPoints(String),
    #[error(
        "the maximum of \"{heading}\" is {text}, which is not a number; write it there as plain digits"
    )]
    BadMaximum { heading: String, text: String },
    #[error(
        "the maximum of \"{heading}\" is {text}, which may be a fraction or thousands; write it \
         there as plain digits, or with two decimals"
    )]
    AmbiguousMaximum { heading: String, text: String },
}
