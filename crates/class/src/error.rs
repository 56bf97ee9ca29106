//! Why a class can't be graded or merged. Each message names the file, the cause and the remedy.

use std::path::PathBuf;

use crate::download::DownloadError;
use crate::output_folder::FolderError;
use crate::shard::MergeError;
use crate::table::TableError;

#[derive(Debug, thiserror::Error)]
pub enum ClassError {
    #[error(transparent)]
    Download(#[from] DownloadError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Folder(#[from] FolderError),
    #[error("{} {holds}; name another folder with -o", folder.display())]
    FolderInUse { folder: PathBuf, holds: String },
    #[error(transparent)]
    Merge(#[from] MergeError),
    #[error("{} holds the submissions; name another folder for the results with -o", .0.display())]
    OutputIsSubmissions(PathBuf),
    #[error("{} is among the copies that grading into {} replaces; copy it elsewhere first, or name another folder with -o", .0.display(), .1.display())]
    SubmissionsInOutput(PathBuf, PathBuf),
    #[error("{} lies among the problem's own files; name another folder with -o", .0.display())]
    OutputInProblem(PathBuf),
    #[error(
        "--gradebook needs marks for the whole problem; grade without --filter, and give -p the problem's own folder"
    )]
    PartialMarksForSheet,
    #[error("{} and {} have different [{table}] tables, but it counts once for the whole homework; keep one, in a grader.toml above them", parts[0], parts[1])]
    PartsDisagree { table: String, parts: [String; 2] },
    #[error(
        "--rejudge names {unknown}, who has no submission; use an id from gradebook.csv, such as {example}"
    )]
    UnknownStudent { unknown: String, example: String },
}
