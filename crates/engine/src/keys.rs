//! What a saved result depends on. A change to any of it, and to nothing else, means a rerun.
//!
//! Keys are stored, so what goes into them, and how, must never change.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use grader_build::{ProgramSpec, paths_named_by};
use grader_files::{GRADING_STATE, Key, digest_tree};
use grader_model::{
    Answer, Case, CaseKind, Check, Content, ExpectedExit, FileSet, Limits, NamedFiles, Package,
    Problem, ProgramSource, Rules, Step, SubmissionRules, UnitSuite, UnitTest,
};
use oj_sandbox::{Bytes, Level};
use walkdir::{DirEntry, WalkDir};

use crate::run::{Context, RunError, Runnable, Text};
use crate::session::Session;

/// Files that a language's commands name count up to this size in all.
const MOST_HASHED: u64 = 64 << 20;

/// The settings that bear on cases, worked out once for the class.
pub(crate) struct CaseKeys<'a> {
    context: &'a Context<'a>,
    problem: &'a Problem,
    /// The key of the checkers and the interactor. It is absent if outputs are compared.
    checkers: Option<String>,
}

impl<'a> CaseKeys<'a> {
    pub(crate) fn new(session: &'a Session<'a>) -> Self {
        let (context, problem) = (&session.context, session.problem);
        let mut key = Key::default();
        for checker in &context.checkers {
            key.add(checker.role.to_string())
                .add(checker.settings.protocol.name())
                .add([checker.settings.scale as u8])
                .add(of_tools([&checker.spec]));
            add_each(&mut key, "argument", checker.settings.args.iter().flatten());
            add_each(
                &mut key,
                "unbuffered",
                checker.settings.is_unbuffered.then_some(""),
            );
            if let ProgramSource::Packaged(packaged) = &checker.settings.program.source {
                add_each(&mut key, "flag", &packaged.compiler_flags);
                add_digests(&mut key, packaged.other_files.clone());
            }
            let program = &checker.runnable.program;
            add_digests(&mut key, program.dependencies());
            if let Some(language) = &program.language {
                key.add_optional(ProgramKeys::portable(session).1.get(&language.name));
            }
        }
        key.add(problem.passes.to_string());
        if let Some(package) = &problem.package {
            add_pairs(&mut key, &package.constants);
        }
        Self {
            context,
            problem,
            checkers: (!context.checkers.is_empty()).then(|| key.finish()),
        }
    }

    /// How a program is run, and how its output is taken and judged.
    fn of_rules(&self, rules: &Rules, args: &[String]) -> Key {
        let NamedFiles { input, output } = &self.problem.files;
        let mut key = Key::default();
        for part in rules.comparison.key_parts() {
            key.add(part);
        }
        key.add_optional(input.as_ref())
            .add_optional(output.as_ref());
        // What most problems lack adds nothing.
        add_each(&mut key, "referees", &self.checkers);
        add_each(&mut key, "referee_args", &rules.checker_args);
        add_each(&mut key, "program_args", args);
        add_each(
            &mut key,
            "line weights",
            rules.line_weights.as_ref().map(|it| format!("{it:?}")),
        );
        key
    }

    /// A key goes by content, as programs get it, so a case that is renamed or saved with CRLF keeps its results.
    pub(crate) fn of(&self, case: &Case) -> Result<String, RunError> {
        let (context, problem) = (self.context, self.problem);
        let (input, expected) = (&case.input, &case.expected);
        let digest = |content: &Content| Text::of(content).digest(context);
        let mut key = self.of_rules(problem.rules(case), &input.args);
        add_file_set(&mut key, context, &input.files)?;
        key.add(digest(&input.stdin)?.as_bytes());
        match &expected.stdout {
            Answer::Stored(content) => _ = key.add(digest(content)?.as_bytes()),
            Answer::Missing(_) if self.checkers.is_some() => {}
            Answer::Missing(_) => {
                let path = problem.new_answer_path(case);
                return Err(context.unreadable(&path, std::io::ErrorKind::NotFound.into()));
            }
            Answer::Ignored => _ = key.add("any output"),
        }
        // Most cases have only standard input and output, and for them the rest adds nothing.
        add_each(&mut key, "shell", input.shell.as_deref());
        if let Some(content) = &expected.stderr {
            key.add("stderr").add(digest(content)?.as_bytes());
        }
        match expected.exit {
            ExpectedExit::Success | ExpectedExit::Code(0) => {}
            ExpectedExit::Code(code) => _ = key.add("exit").add(code.to_string()),
            ExpectedExit::AnyCode => _ = key.add("any exit code"),
            ExpectedExit::Suffices(code) => _ = key.add("exit suffices").add(code.to_string()),
            ExpectedExit::Any => _ = key.add("any exit"),
        }
        for other in &expected.alternatives {
            key.add("alternative")
                .add(digest(&other.answer)?.as_bytes());
            add_each(&mut key, "compare", other.comparison.key_parts());
        }
        if !expected.files.is_empty() {
            add_file_set(key.add("files"), context, &expected.files)?;
        }
        // Saved results are held by key, so cases that differ only in their limits need keys that differ.
        add_each(&mut key, "time", problem.rules(case).time.map(micros));
        add_each(&mut key, "memory", problem.rules(case).memory.map(bytes));
        // An output that is handed in is found by its case's name.
        add_each(
            &mut key,
            "name",
            problem
                .submission_rules
                .is_output_only
                .then_some(&*case.name),
        );
        match &case.kind {
            CaseKind::Run => {}
            CaseKind::Typed => _ = key.add("typed"),
            CaseKind::Dialogue(steps) => {
                add_each(&mut key, "dialogue", steps.iter().flat_map(Step::parts));
            }
            CaseKind::Command => _ = key.add("unbuilt"),
            CaseKind::UnitTest(test) => add_unit_test(&mut key, test),
            CaseKind::Check(check) => self.add_check(&mut key, check)?,
        }
        Ok(key.finish())
    }

    fn add_check(&self, key: &mut Key, check: &Check) -> Result<(), RunError> {
        match check {
            Check::Names {
                forbid,
                uses,
                has_program,
            } => {
                key.add("names").add([u8::from(*has_program)]);
                add_each(key, "forbid", forbid);
                add_each(key, "uses", uses.iter().map(|any| any.join("|")));
            }
            Check::Memory { cases } => {
                key.add("memory");
                add_each(key, "usual time", self.problem.limits.time.map(micros));
                for case in self.problem.cases_for_memory_check(cases) {
                    // The result names a case unless it is hidden.
                    key.add_optional((!self.problem.is_hidden(case)).then_some(&*case.name));
                    let mut case = case.clone();
                    if self.problem.interactor.is_none() || !case.has_answer() {
                        case.expected.stdout = Answer::Ignored;
                    }
                    key.add(self.of(&case)?);
                }
            }
            Check::Command => _ = key.add("command check"),
        }
        Ok(())
    }
}

/// A key that is the same for cases that give a program the same things.
pub(crate) fn of_input(context: &Context, case: &Case) -> Result<String, RunError> {
    let (input, mut key) = (&case.input, Key::default());
    key.add(Text::of(&input.stdin).digest(context)?.as_bytes());
    add_each(&mut key, "argument", &input.args);
    add_each(&mut key, "shell", input.shell.as_deref());
    add_file_set(&mut key, context, &input.files)?;
    Ok(key.finish())
}

fn add_file_set(key: &mut Key, context: &Context, files: &FileSet) -> Result<(), RunError> {
    match files {
        FileSet::None => {}
        FileSet::Folder(folder) => add_digests(key, [context.problem.root.join(folder)]),
        FileSet::Listed(files) => {
            for (name, content) in files.iter() {
                let text = Text::of(content);
                let digest = grader_files::digest(text.open_raw(context)?);
                let digest = digest.map_err(|cause| text.unreadable(context, cause))?;
                key.add(name.as_os_str().as_encoded_bytes())
                    .add(digest.as_bytes());
            }
        }
    }
    Ok(())
}

/// The problem's own programs, each by its arguments and the files that it names.
pub(crate) fn of_tools<'a>(tools: impl IntoIterator<Item = &'a ProgramSpec>) -> String {
    let mut key = Key::default();
    for tool in tools {
        key.add(tool.args().join(" ".as_ref()).as_encoded_bytes());
        add_files(&mut key, tool.named_paths());
    }
    key.finish()
}

/// The files of each of these programs that has several. It is empty if each is one file.
pub(crate) fn of_helpers<'a>(tools: impl Iterator<Item = &'a Runnable>) -> String {
    let files = tools.map(|tool| tool.program.dependencies());
    let files = files.filter(|files| files.len() > 1).flatten();
    files.filter_map(|file| digest_tree(&file).ok()).collect()
}

/// The key of a search for a counterexample.
pub(crate) fn of_search(
    program: &str,
    tools: &str,
    session: &Session,
    limits: Limits,
    budget: Duration,
) -> String {
    let (problem, cases) = (session.problem, CaseKeys::new(session));
    let mut key = cases.of_rules(problem.common_rules(), &problem.default_args);
    key.add(program)
        .add(tools)
        .add_optional(limits.output.map(|limit| limit.0));
    key.add(micros(limits.time))
        .add(bytes(limits.memory))
        .add(micros(budget))
        .finish()
}

/// The settings that bear on programs, worked out once for the class.
pub(crate) struct ProgramKeys {
    /// What bears on every program, but for the problem's `library` folders.
    base: Key,
    shared: Key,
    /// A key for each language that problem.toml changes, by the language's own name.
    by_language: BTreeMap<String, String>,
    /// For each kind of project, the keys of the languages whose commands replace its own.
    by_project: BTreeMap<String, String>,
}

impl ProgramKeys {
    pub(crate) fn new(session: &Session) -> Self {
        let (settings, level) = (session.settings, session.context.level);
        let language = settings.options.language.as_deref();
        Self::at(level, session, language, &settings.allow_read)
    }

    /// The keys that are the same on every machine: one for what bears on everyone, and one for each language.
    pub(crate) fn portable(session: &Session) -> (String, BTreeMap<String, String>) {
        let keys = Self::at(Level::Off, session, None, &[]);
        (keys.shared.finish(), keys.by_language)
    }

    fn at(level: Level, session: &Session, language: Option<&str>, allowed: &[PathBuf]) -> Self {
        let (problem, languages) = (session.problem, session.context.languages);
        let mut shared = Key::default();
        shared.add(level.name()).add_optional(language);
        for path in allowed {
            shared.add(path.as_os_str().as_encoded_bytes());
        }
        add_files(&mut shared, allowed.into());
        if let Some(package) = &problem.package {
            add_includes(&mut shared, package);
        }
        if let Some(suite) = &problem.unit {
            add_unit_suite(&mut shared, suite);
        }
        let rules = &problem.submission_rules;
        let codes = rules.languages.as_ref().map(|codes| {
            let all = codes.iter().chain(problem.languages.keys());
            Vec::from_iter(all.map(String::as_str)).join(" ")
        });
        let build = &rules.build_limits;
        add_each(&mut shared, "languages", codes);
        add_each(&mut shared, "code_limit", rules.code_limit.map(bytes));
        add_each(&mut shared, "compilation_time", build.time.map(micros));
        add_each(&mut shared, "compilation_memory", build.memory.map(bytes));
        add_submission_rules(&mut shared, rules);
        let mut by_language = BTreeMap::new();
        for (name, settings) in &problem.languages {
            // A claim on extensions can change which language anyone's files are in.
            if let Some(extensions) = &settings.extensions {
                shared.add(name).add(extensions.join(" "));
            }
            let mut key = Key::default();
            for (role, command) in [("build", &settings.build), ("run", &settings.run)] {
                if let Some(command) = command {
                    // A command may name files, such as a driver that every submission is compiled with.
                    let files = paths_named_by(command, &problem.folder);
                    add_files(key.add(role).add(command), files);
                }
            }
            add_pairs(&mut key, settings.env.iter().flatten());
            add_each(&mut key, "build_time", settings.build_time.map(micros));
            add_each(&mut key, "build_memory", settings.build_memory.map(bytes));
            // Time and memory alone change no program: each case records its own limits.
            if !key.is_empty()
                && let Ok(language) = languages.named(name)
            {
                add_digests(&mut key, session.builder.files_behind_commands(language));
                by_language.insert(language.name.clone(), key.finish());
            }
        }
        // A teacher's commands take the place of a student's own Makefile, so such a project depends on them too.
        let mut by_project = BTreeMap::<_, String>::new();
        for project in languages.iter() {
            for language in languages.iter().filter(|own| own.replaces_project(project)) {
                let keys = by_project.entry(project.name.clone()).or_default();
                keys.extend(by_language.get(&language.name).cloned());
            }
        }
        let base = shared.clone();
        // A class is keyed before it is built, so any of the library's files may be the ones that it uses.
        if session.settings.job.is_class() {
            add_digests(&mut shared, problem.library.iter().cloned());
        }
        Self {
            base,
            shared,
            by_language,
            by_project,
        }
    }

    /// The key of a language's commands, if problem.toml changes them.
    pub(crate) fn of_language(&self, name: &str) -> Option<&str> {
        self.by_language.get(name).map(String::as_str)
    }

    /// The key of a program that has been built, which covers just the files that it uses.
    pub(crate) fn of_built(&self, runnable: &Runnable) -> String {
        let others = runnable
            .other_builds
            .iter()
            .map(|(_, build)| build.as_ref());
        let mut key = self.base.clone();
        for build in others.chain([Ok(runnable)]) {
            key.add(build.map_or_else(|why| why.reason().into(), |it| it.program.key()));
        }
        key.finish()
    }

    pub(crate) fn of(&self, files: &BTreeMap<PathBuf, Vec<u8>>, language: Option<&str>) -> String {
        let mut key = self.shared.clone();
        key.add_optional(language.and_then(|name| self.by_language.get(name)));
        if let Some(replacing) = language.and_then(|name| self.by_project.get(name)) {
            key.add(replacing);
        }
        for (path, content) in files {
            key.add(path.as_os_str().as_encoded_bytes()).add(content);
        }
        key.finish()
    }
}

/// The test's files are part of the program's key, since they are built with it.
fn add_unit_test(key: &mut Key, test: &UnitTest) {
    key.add("unit test")
        .add(&test.id)
        .add([u8::from(test.build.has_hidden)]);
    key.add_optional(test.file.map(|index| index.to_string()))
        .add_optional(test.weight.map(|points| points.to_string()))
        .add_optional(test.failure_message.as_ref());
}

fn add_unit_suite(key: &mut Key, suite: &UnitSuite) {
    key.add(suite.framework.name())
        .add_optional(suite.report.as_ref());
    add_each(key, "flag", &suite.flags);
    add_each(
        key,
        "submitted",
        suite
            .submitted
            .iter()
            .map(|it| it.as_os_str().as_encoded_bytes()),
    );
    let hidden = suite.tests.iter().filter(|test| test.build.has_hidden);
    add_each(key, "hidden", hidden.map(|test| &test.id));
    for file in &suite.files {
        key.add(file.name.as_os_str().as_encoded_bytes())
            .add(&file.content);
        key.add(file.visible.as_deref().unwrap_or_default())
            .add([file.visible.is_some(), file.is_default].map(u8::from));
    }
}

/// What a package copies over every submission. Adds nothing if there is none.
fn add_includes(key: &mut Key, package: &Package) {
    let Some(root) = &package.includes else {
        return;
    };
    let walk = WalkDir::new(root).follow_links(true);
    for entry in walk.sort_by_file_name().into_iter().flatten() {
        if let (true, Ok(name)) = (entry.file_type().is_file(), entry.path().strip_prefix(root)) {
            key.add(name.as_os_str().as_encoded_bytes());
            add_files(key, vec![entry.into_path()]);
        }
    }
    add_pairs(key, &package.constants);
}

/// What problem.toml adds to every submission and asks of it. Adds nothing if it does neither.
fn add_submission_rules(key: &mut Key, rules: &SubmissionRules) {
    let name = |path: &PathBuf| path.as_os_str().as_encoded_bytes().to_vec();
    add_each(key, "language", &rules.language);
    add_each(key, "entry", rules.entry.iter().map(name));
    add_each(key, "require", rules.require.iter().map(name));
    add_each(key, "compiler flag", &rules.compiler_flags);
    add_each(key, "forced header", &rules.forced_header);
    add_each(key, "module name", &rules.module_name);
    let switches = [
        ("output only", rules.is_output_only),
        ("unbuffered", rules.is_unbuffered),
        ("pipe names", rules.takes_pipe_names),
    ];
    add_each(
        key,
        "switch",
        switches
            .iter()
            .filter(|(_, is_on)| *is_on)
            .map(|(name, _)| name),
    );
    for (link, device) in &rules.device_links {
        key.add("link").add(link).add(name(device));
    }
    for file in &rules.include {
        add_each(key, "include", [&file.name, &file.short_name].map(name));
        add_each(key, "purpose", file.purpose.map(|it| format!("{it:?}")));
        add_digests(key, [file.path.clone()]);
    }
}

/// Adds `name` before each of the parts, so that a setting that isn't in use adds nothing.
fn add_each(key: &mut Key, name: &str, parts: impl IntoIterator<Item: AsRef<[u8]>>) {
    for part in parts {
        key.add(name).add(part);
    }
}

fn add_pairs<'a>(key: &mut Key, pairs: impl IntoIterator<Item = (&'a String, &'a String)>) {
    for (name, value) in pairs {
        key.add(name).add(value);
    }
}

fn add_digests(key: &mut Key, paths: impl IntoIterator<Item = PathBuf>) {
    for path in paths {
        key.add_optional(digest_tree(&path).ok());
    }
}

fn micros(time: Duration) -> String {
    time.as_micros().to_string()
}

fn bytes(size: Bytes) -> String {
    size.0.to_string()
}

fn add_files(key: &mut Key, roots: Vec<PathBuf>) {
    let is_input = |entry: &DirEntry| !entry.path().join(GRADING_STATE).is_dir();
    let mut budget = MOST_HASHED;
    for root in roots {
        let walk = WalkDir::new(root).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(is_input).flatten() {
            let file = entry.path().metadata().ok().filter(|file| file.is_file());
            if let Some(left) = file.and_then(|file| budget.checked_sub(file.len())) {
                budget = left;
                key.add(std::fs::read(entry.path()).unwrap_or_default());
            }
        }
    }
}

/// The contents of these files and folders, wherever they lie.
pub(crate) fn of_files(roots: &[PathBuf]) -> String {
    let mut key = Key::default();
    add_files(&mut key, roots.into());
    key.finish()
}
