//! Reads CMS tasks in the Italian layout.

mod programs;
mod subtasks;

use std::path::{Path, PathBuf};

use grader_files::is_one_of;
use grader_model::{Case, Dialect, KnownSolutions, Mode, NamedFiles, Package, Problem};

use super::new_cases::NewCases;
use super::package::{Format, PackageContents, ReadOptions};
use super::values::{seconds, size, unsupported};
use crate::error::{ProblemError, Result};
use crate::scan::markers::{CMS_FILE, cms_settings};
use crate::scan::paths::{private_entries, within};
use crate::scan::yaml::Node;
use crate::settings::check_named_files;

const NAME: &str = "CMS";
const PROGRAM_FOLDERS: &str = "sol check cor gen";
const PRIVATE_DATA: &str = "input output bin testo statement task.yaml problem.toml";
const MAX_DECIMALS: usize = 15;

pub(super) struct Cms;

impl Format for Cms {
    fn names(&self) -> &'static [&'static str] {
        &[NAME]
    }

    fn recognises(&self, folder: &Path) -> bool {
        cms_settings(folder).is_some()
    }

    fn read(&self, options: &ReadOptions) -> Result<PackageContents> {
        let root = &options.location.root;
        let file = cms_settings(root).unwrap_or_else(|| root.join(CMS_FILE));
        within(file.parent().unwrap_or(root), &file)?;
        let task = Node::read(&file)?;
        task.entries().map(drop)?;
        refuse_unsupported(&task)?;

        let name = first_of(&task, ["name", "nome_breve"]).map_or(Ok(options.name), Node::text)?;
        let title = first_of(&task, ["title", "nome"]).map_or(Ok(name), Node::text)?;
        let mut problem = Problem::blank(title.into(), root.clone());
        let scheme = subtasks::Scheme::read(&task, &mut problem)?;
        add_cases(&mut problem, scheme.cases)?;
        let tree = scheme.apply(&mut problem)?;
        let decimals = task
            .get("score_precision")
            .map_or(Ok(0), |it| it.count(MAX_DECIMALS))?;
        problem.weights.decimals = Some(decimals as u8);

        let is_output_only = task.get("output_only").map_or(Ok(false), Node::flag)?;
        problem.submission_rules.is_output_only = is_output_only;
        programs::add_to(&mut problem, &task, name)?;
        if !is_output_only {
            add_limits(&mut problem, &task, options)?;
            if problem.interactor.is_none() && !options.has_own_interactor {
                problem.files = named_files(&task)?;
            }
        }
        let is_private =
            |name: &[u8]| is_one_of(name, PROGRAM_FOLDERS) || is_one_of(name, PRIVATE_DATA);
        problem.private.extend(private_entries(root, is_private)?);
        problem.private.retain(|path| !root.starts_with(path));
        problem.settings_files.push(file);
        problem.package = Some(Package {
            format: NAME,
            may_be_python2: true,
            ..Package::default()
        });
        Ok(PackageContents {
            problem,
            tree: Some(tree),
            unscored_group: None,
            cases_folder: "",
            layout: "its cases are input/input0.txt and so on, as many as `n_input` or gen/GEN says",
        })
    }

    fn known_solutions(&self, problem: &Problem) -> Result<KnownSolutions> {
        Ok(programs::known_solutions(problem))
    }

    fn holds_programs(&self, problem: &Problem, private: &Path) -> bool {
        let real = |name| problem.folder.join(name).canonicalize();
        PROGRAM_FOLDERS
            .split(' ')
            .flat_map(real)
            .any(|folder| folder == private)
    }

    fn new_cases(&self, _: &Problem, _: Option<&Path>) -> Result<NewCases> {
        Err(ProblemError::AddingToPackage(
            "a CMS task, whose cases are those that gen/GEN or `n_input` counts; add them there",
        ))
    }

    fn has_bare_cases(&self) -> bool {
        true
    }
}

/// The value under a key's English name, or else under its Italian one.
fn first_of<'a>(task: &'a Node, keys: [&str; 2]) -> Option<&'a Node> {
    keys.into_iter().find_map(|key| task.get(key))
}

fn refuse_unsupported(task: &Node) -> Result<()> {
    for key in ["output_only_testcases", "output_optional_testcases"] {
        if let Some(node) = task.get(key).filter(|node| !matches!(node.text(), Ok(""))) {
            let what = format!("a task that takes both a program and outputs (`{key}`)");
            return Err(unsupported(
                node,
                &what,
                "remove the key to judge programs on every case, or set `output_only`",
            ));
        }
    }
    match task.get("num_processes") {
        Some(node) if node.number()? != 1.0 => Err(unsupported(
            node,
            "a communication task with several processes (`num_processes`)",
            "judge this task on CMS",
        )),
        _ => Ok(()),
    }
}

/// Adds the cases, under the names that CMS gives them.
fn add_cases(problem: &mut Problem, count: usize) -> Result<()> {
    let root = problem.folder.clone();
    for index in 0..count {
        let [input, answer] =
            ["input", "output"].map(|side| PathBuf::from(format!("{side}/{side}{index}.txt")));
        if !root.join(&input).is_file() {
            let cause = format!(
                "is missing, and the task has {count} cases; generate them with cmsMake or task-maker"
            );
            return Err(ProblemError::layout(root.join(input), cause));
        }
        let has_answer = root.join(&answer).symlink_metadata().is_ok();
        for file in [&input, &answer]
            .into_iter()
            .take(1 + usize::from(has_answer))
        {
            problem.private.push(within(&root, &root.join(file))?);
        }
        let case = Case::new(&format!("{index:03}"), &input, &answer, has_answer);
        problem.cases.push(Case { index, ..case });
    }
    problem.rules[0].comparison.dialect = Dialect::Cms;
    problem.rules[0].comparison.mode = Mode::Tokens;
    Ok(())
}

fn add_limits(problem: &mut Problem, task: &Node, options: &ReadOptions) -> Result<()> {
    let limits = &mut problem.limits;
    limits.time = first_of(task, ["time_limit", "timeout"])
        .map(seconds)
        .transpose()?;
    limits.memory = first_of(task, ["memory_limit", "memlimit"])
        .map(|it| size(it, "MB"))
        .transpose()?;
    for (is_missing, key) in [
        (limits.time.is_none(), "time_limit"),
        (limits.memory.is_none(), "memory_limit"),
    ] {
        if is_missing && !options.has_own_limits {
            problem.notices.push(format!(
                "the task has no `{key}`, so the default applies, where CMS would set no limit"
            ));
        }
    }
    Ok(())
}

/// A task uses files unless it gives them empty names.
fn named_files(task: &Node) -> Result<NamedFiles> {
    let name = |key, default: &'static str| {
        let absent = if task.has(key) { "" } else { default };
        let name = task.get(key).map_or(Ok(absent), Node::text)?;
        Ok::<_, ProblemError>((!name.is_empty()).then(|| name.to_owned()))
    };
    let files = NamedFiles {
        input: name("infile", "input.txt")?,
        output: name("outfile", "output.txt")?,
    };
    check_named_files(&files, "in `infile` and `outfile`").map_err(|why| task.error(why))?;
    Ok(files)
}
