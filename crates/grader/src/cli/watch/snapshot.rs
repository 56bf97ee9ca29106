//! The state of every file that a verdict depends on.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use grader_build::{Languages, ProgramSpec};
use grader_engine::Options;
use grader_files::{Stamp, from_current_folder};
use grader_formats::{LoadOptions, find_problems, load_problem};
use grader_model::{Problem, SETTINGS_FILE};
use walkdir::{DirEntry, WalkDir};

/// A program may lie in a folder as large as a home.
const MOST_ENTRIES: usize = 5000;
const TOOL_FOLDERS: [&str; 3] = ["__pycache__", "node_modules", "submissions"];

#[derive(Default, PartialEq)]
pub(super) struct Snapshot {
    files: BTreeMap<PathBuf, Stamp>,
    /// Why the problem or the program can't be found.
    errors: Vec<String>,
    /// The problem's archive and folder. Unpacking it for each look would be too slow.
    zip: Option<(PathBuf, PathBuf)>,
}

impl Snapshot {
    /// An empty `program` stands for every problem's solutions.
    pub(super) fn take(program: &OsStr, options: &Options, earlier: Option<&Self>) -> Self {
        let mut snapshot = match program.is_empty() {
            true => Self::of_repository(options),
            false => Self::of_problem(program, options, earlier),
        };
        snapshot.add_inputs(options, None);
        snapshot
    }

    /// Adds the files that runs have turned out to depend on. One that is new here and has changed since
    /// a run `started` is left out, so that it is seen to differ.
    pub(super) fn add_inputs(&mut self, options: &Options, started: Option<SystemTime>) {
        for path in options
            .inputs
            .iter()
            .flat_map(|inputs| inputs.lock().expect("no worker panics").clone())
        {
            let stamp = Stamp::of(&path)
                .filter(|stamp| !path.is_dir() && started.is_none_or(|time| stamp.is_before(time)));
            if let Some(stamp) = stamp {
                self.files.entry(path).or_insert(stamp);
            }
        }
        // Our own output may go to a file among the program's.
        let (stdout, stderr) = (io::stdout(), io::stderr());
        let streams = [stdout.as_fd(), stderr.as_fd()]
            .map(|stream| rustix::fs::fstat(stream).ok().map(|file| file.st_ino));
        let reports = &options.report_files;
        self.files
            .retain(|path, stamp| !reports.contains(path) && !streams.contains(&Some(stamp.inode)));
    }

    /// The sources and cases of every problem, with those that no run has read yet.
    fn of_repository(options: &Options) -> Self {
        let (mut snapshot, languages) = (Self::default(), Languages::built_in());
        match find_problems(&options.problem) {
            Ok((_, problems)) => {
                for found in problems {
                    snapshot.add(
                        found
                            .sources
                            .iter()
                            .filter(|file| languages.is_source(file))
                            .cloned(),
                    );
                    match load_problem(&found.options(&LoadOptions::default())) {
                        Ok(problem) if problem.zipped.is_none() => snapshot.add_cases(&problem),
                        Ok(_) => snapshot.add([found.path]),
                        Err(error) => snapshot.errors.push(error.to_string()),
                    }
                }
            }
            Err(error) => snapshot.errors.push(error.to_string()),
        }
        snapshot
    }

    fn of_problem(program: &OsStr, options: &Options, earlier: Option<&Self>) -> Self {
        let mut snapshot = Self::default();
        let mut languages = Languages::built_in();
        let here = PathBuf::from(".");
        let mut programs = vec![(
            program.to_owned(),
            here.clone(),
            options.language.as_deref(),
        )];
        let overrides = &options.problem.overrides;
        let given = [
            &options.reference,
            &overrides.checker,
            &overrides.interactor,
        ]
        .into_iter()
        .flatten();
        programs.extend(given.map(|text| (text.clone(), here.clone(), None)));

        snapshot.zip = earlier.and_then(|earlier| earlier.zip.clone());
        if snapshot.zip.is_none() {
            match load_problem(&options.problem) {
                Ok(problem) => {
                    snapshot.add_cases(&problem);
                    programs.retain(|(text, ..)| {
                        let outputs = ProgramSpec::of_outputs(text.as_ref(), &problem, &languages);
                        snapshot.add(
                            outputs
                                .iter()
                                .flat_map(ProgramSpec::outputs)
                                .flat_map(files_under),
                        );
                        outputs.is_none()
                    });
                    languages = languages
                        .customise(&problem.languages, &problem.folder)
                        .unwrap_or_else(|_| Languages::built_in());
                    let referees = problem.all_checkers().map(|referee| &referee.program);
                    let generators = problem.case_generators.iter().map(|it| &it.program);
                    let own = problem.reference.iter().chain(referees).chain(generators);
                    // A zip's own programs are unpacked afresh each time, and the zip itself is watched.
                    let own = if problem.zipped.is_none() {
                        Vec::from_iter(own)
                    } else {
                        Vec::new()
                    };
                    for program in own {
                        match ProgramSpec::own(program, &problem, &languages) {
                            Ok(spec) => snapshot.add_program(&spec, &languages),
                            Err(error) => snapshot.errors.push(error.to_string()),
                        }
                    }
                }
                Err(error) => snapshot.errors.push(error.to_string()),
            }
        }
        if let Some((zip, folder)) = snapshot.zip.clone() {
            snapshot.add([zip, folder.join(SETTINGS_FILE)]);
        }
        for (text, base, language) in programs {
            match ProgramSpec::parse(&text, &base, language, &languages) {
                Ok(spec) => snapshot.add_program(&spec, &languages),
                Err(error) => snapshot.errors.push(error.to_string()),
            }
        }
        snapshot
    }

    fn add_cases(&mut self, problem: &Problem) {
        if let Some(zip) = &problem.zipped {
            self.zip = Some((zip.clone(), zip.parent().unwrap_or(zip).to_owned()));
            return;
        }
        let paths = problem.cases.iter().flat_map(|case| case.paths());
        let is_copy = |path: &&Path| {
            problem
                .copies
                .iter()
                .any(|it| path.starts_with(&it.temporary.folder))
        };
        let files = paths
            .filter(|path| !is_copy(path))
            .map(|path| problem.root.join(path));
        self.add(files.chain([problem.folder.join(SETTINGS_FILE)]));
        self.add(problem.settings_files.iter().cloned());
        self.add(
            problem
                .library
                .iter()
                .flat_map(|folder| files_under(folder)),
        );
        let includes = problem.package.iter().flat_map(|package| &package.includes);
        let given = problem
            .cases
            .iter()
            .flat_map(|case| case.input.files.paths().chain(case.expected.files.paths()))
            .map(|files| problem.root.join(files));
        self.add(
            includes
                .cloned()
                .chain(given)
                .flat_map(|folder| files_under(&folder)),
        );
    }

    /// Adds all that a program names, and the code beside it, which it may include or import.
    fn add_program(&mut self, spec: &ProgramSpec, languages: &Languages) {
        for path in spec.named_paths() {
            self.add(files_under(&path));
        }
        let is_code = |path: &PathBuf| languages.is_code(path);
        self.add(files_under(spec.own_folder()).into_iter().filter(is_code));
    }

    fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.files.extend(
            paths
                .into_iter()
                .filter_map(|path| Stamp::of(&path).map(|stamp| (path, stamp))),
        );
    }

    /// Says in a few words what has changed.
    pub(super) fn change_from(&self, earlier: &Self) -> String {
        let differs = |path: &&PathBuf| self.files.get(*path) != earlier.files.get(*path);
        let changed = self.files.keys().chain(earlier.files.keys()).find(differs);
        // Without a problem or a program, all of its files seem to have gone.
        match changed {
            Some(path) if self.errors == earlier.errors => {
                format!("{} changed", from_current_folder(path).display())
            }
            _ => "files changed".into(),
        }
    }
}

/// The files in a folder, or those nearest its top if there are very many. It leaves out what editors and builds write.
fn files_under(top: &Path) -> Vec<PathBuf> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_made = name.starts_with(['.', '#'])
            || name.ends_with('~')
            || TOOL_FOLDERS.contains(&&*name)
            || (entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists());
        entry.depth() == 0 || !is_made
    };
    let files_first = |entry: &DirEntry| (entry.file_type().is_dir(), entry.file_name().to_owned());
    let entries = WalkDir::new(top)
        .sort_by_key(files_first)
        .into_iter()
        .filter_entry(is_wanted);
    let entries = entries.flatten().take(MOST_ENTRIES);
    entries
        .filter(|entry| !entry.file_type().is_dir())
        .map(DirEntry::into_path)
        .collect()
}
