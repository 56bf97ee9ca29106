//! `--changed`: results that are kept in the cache, and reused while nothing that they depend on changes.
//!
//! If no file of a problem has been touched, its whole report stands. Otherwise the engine goes by the
//! files' contents, case by case, as it does when a class is graded again.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::Engine;
use crate::error::EngineError;
use crate::jobs::judge::{JudgeOptions, NamedProgram};
use crate::scheduler::lock;
use crate::session::open_cache;
use crate::settings::Options;
use crate::store::{
    Journal, KeyedResult, SavedProgram, SavedResults, SavedSearch, Store, StoreError,
};
use grader_build::{Cache, toolchain_key};
use grader_files::{Key, Stamp, TempFolder, is_one_of};
use grader_model::{Report, Verdict};

/// The version of a record. One of another version is ignored, which only costs a rerun.
const SCHEMA: u32 = 1;

pub struct Changed {
    cache: Cache,
    /// Whether earlier results are used. New ones are kept in any case.
    reuses: bool,
    /// Covers this executable, the current folder and the choice of toolchains.
    environment: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    schema: u32,
    untouched: Option<Untouched>,
    /// Each program's results, by its id.
    programs: BTreeMap<String, (SavedProgram, Vec<KeyedResult>)>,
}

/// A report that stands as long as these files are not touched.
#[derive(Serialize, Deserialize)]
struct Untouched {
    options: String,
    files: Vec<(PathBuf, Option<Stamp>)>,
    /// The folders in which a new file could change the report.
    folders: Vec<(PathBuf, Option<Stamp>)>,
    report: Report,
}

impl Changed {
    pub fn open(options: &Options, reuses: bool) -> Result<Self, EngineError> {
        let cache = open_cache(options.no_cache)?;
        cache.drop_old_results();
        let environment = format!("{} {:?}", toolchain_key(), std::env::current_dir().ok());
        Ok(Self {
            cache,
            reuses,
            environment,
        })
    }

    /// Judges one program on the cases that a change bears on.
    pub fn judge(
        &self,
        engine: &Engine,
        program: &NamedProgram,
        options: JudgeOptions,
    ) -> Result<Report, EngineError> {
        let key = record_key(&engine.settings.problem.folder, &program.id);
        let store = MemoryStore::of(self.load(&key));
        let report = engine.judge(program, Some(&store), options)?;
        self.cache.keep_results(&key, &store.into_record(None));
        Ok(report)
    }

    /// Gives a problem's earlier report if it stands. Otherwise `judge` makes one, and names the problem's library folders.
    pub(super) fn judge_problem(
        &self,
        member: &Options,
        live: bool,
        how: JudgeOptions,
        judge: impl FnOnce(Options, Option<&dyn Store>) -> Result<(Report, Vec<PathBuf>), EngineError>,
    ) -> Result<Report, EngineError> {
        // Saved results have neither a passing case's standard error nor the reference's output.
        if live || member.keeps_stderr {
            return Ok(judge(member.clone(), None)?.0);
        }
        let found = member.found.as_ref().expect("a member was found");
        let (key, options) = (
            record_key(&found.path, &found.label),
            self.options_key(member, how),
        );
        let pass_on = |files: &[(PathBuf, _)]| {
            member
                .inputs
                .iter()
                .for_each(|all| lock(all).extend(files.iter().map(|(path, _)| path.clone())))
        };
        let mut record = self.load(&key);
        if let Some(Untouched {
            files, mut report, ..
        }) = record.untouched.take().filter(|it| it.stands(&options))
        {
            pass_on(&files);
            report.cases_kept += take(&mut report.cases_run);
            return Ok(report);
        }
        let (started, inputs, store) = (SystemTime::now(), Arc::default(), MemoryStore::of(record));
        let judged = judge(
            Options {
                inputs: Some(Arc::clone(&inputs)),
                ..member.clone()
            },
            Some(&store),
        );
        let files = stamps(take(&mut *lock(&inputs)));
        pass_on(&files);
        let (report, library) = judged?;
        let above = files
            .iter()
            .filter(|(_, stamp)| stamp.is_some())
            .filter_map(|(path, _)| Some(path.parent()?.to_owned()));
        let below = library
            .iter()
            .chain([&found.path])
            .flat_map(|top| folders_in(top, found.inner()));
        // The folder of a grader.toml holds every problem, and whatever else is added there.
        let folders = stamps(
            above
                .filter(|folder| !found.path.starts_with(folder))
                .chain(below)
                .collect(),
        );
        let is_settled = files
            .iter()
            .chain(&folders)
            .flat_map(|(_, stamp)| stamp)
            .all(|stamp| stamp.is_before(started));
        let is_final = !report.interrupted
            && report
                .submissions
                .iter()
                .all(|each| each.verdict != Verdict::JudgeError);
        let untouched = (is_settled && is_final).then(|| Untouched {
            options,
            files,
            folders,
            report: report.clone(),
        });
        self.cache.keep_results(&key, &store.into_record(untouched));
        Ok(report)
    }

    fn load(&self, key: &blake3::Hash) -> Record {
        let record = self
            .reuses
            .then(|| self.cache.results::<Record>(key))
            .flatten();
        record
            .filter(|record| record.schema == SCHEMA)
            .unwrap_or_default()
    }

    fn options_key(&self, member: &Options, how: JudgeOptions) -> String {
        let bearing = Options {
            jobs: None,
            report_files: Vec::new(),
            inputs: None,
            machine: None,
            ..member.clone()
        };
        Key::default()
            .add(&self.environment)
            .add(format!("{bearing:?} {}", how.fail_fast))
            .finish()
    }
}

fn record_key(problem: &Path, name: &str) -> blake3::Hash {
    Key::default()
        .add(problem.as_os_str().as_encoded_bytes())
        .add(name)
        .hash()
}

fn stamps(paths: BTreeSet<PathBuf>) -> Vec<(PathBuf, Option<Stamp>)> {
    paths
        .into_iter()
        .map(|path| (Stamp::of(&path), path))
        .map(|(stamp, path)| (path, stamp))
        .collect()
}

/// `top` and the folders below it, less tools' own and the `others`.
fn folders_in<'a>(top: &Path, others: &'a [PathBuf]) -> impl Iterator<Item = PathBuf> + use<'a> {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        let is_tools = name.starts_with(b".") || is_one_of(name, "target node_modules __pycache__");
        entry.depth() == 0
            || (entry.file_type().is_dir()
                && !is_tools
                && others.iter().all(|it| it != entry.path()))
    };
    WalkDir::new(top)
        .into_iter()
        .filter_entry(is_own)
        .flatten()
        .map(walkdir::DirEntry::into_path)
}

impl Untouched {
    fn stands(&self, options: &str) -> bool {
        let mut all = self.folders.iter().chain(&self.files);
        self.options == options && all.all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}

type SharedResults = Arc<Mutex<BTreeMap<String, SavedResults>>>;

/// Holds one problem's results while it is judged.
struct MemoryStore {
    programs: SharedResults,
    work: OnceLock<Option<TempFolder>>,
}

impl MemoryStore {
    fn of(record: Record) -> Self {
        let unpack = |(id, (program, cases)): (_, (_, Vec<KeyedResult>))| {
            let cases = cases.into_iter().filter(|case| case.result.is_valid());
            (
                id,
                SavedResults {
                    program,
                    cases: cases.map(|case| (case.key.clone(), case)).collect(),
                },
            )
        };
        let programs = Arc::new(Mutex::new(
            record.programs.into_iter().map(unpack).collect(),
        ));
        Self {
            programs,
            work: OnceLock::new(),
        }
    }

    fn into_record(self, untouched: Option<Untouched>) -> Record {
        let pack = |(id, saved): (_, SavedResults)| {
            (id, (saved.program, saved.cases.into_values().collect()))
        };
        let programs = take(&mut *lock(&self.programs))
            .into_iter()
            .map(pack)
            .collect();
        Record {
            schema: SCHEMA,
            untouched,
            programs,
        }
    }
}

impl Store for MemoryStore {
    fn prepare(&self) -> Result<(), StoreError> {
        Ok(())
    }

    /// If the folder can't be made, writing in it fails with an error that says so.
    fn work_folder(&self) -> PathBuf {
        let made = self.work.get_or_init(|| TempFolder::new().ok());
        made.as_ref()
            .map_or_else(|| "/dev/null".into(), |it| it.folder.clone())
    }

    fn load(&self, id: &str) -> Option<SavedResults> {
        lock(&self.programs).get(id).cloned()
    }

    fn begin(&self, id: &str, saved: &SavedResults) -> Result<Box<dyn Journal>, StoreError> {
        lock(&self.programs).insert(id.into(), saved.clone());
        Ok(Box::new((Arc::clone(&self.programs), id.to_owned())))
    }

    fn load_search(&self, _: &str) -> Option<SavedSearch> {
        None
    }

    fn save_search(&self, _: &str, _: &SavedSearch) -> Result<(), StoreError> {
        unreachable!("only a class is searched for counterexamples")
    }
}

impl Journal for (SharedResults, String) {
    fn append(&self, result: &KeyedResult) -> Result<(), StoreError> {
        if let Some(saved) = lock(&self.0).get_mut(&self.1) {
            saved.cases.insert(result.key.clone(), result.clone());
        }
        Ok(())
    }
}
