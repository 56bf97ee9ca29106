//! Bridged checkers and interactors, generators, and signature graders.

use std::path::PathBuf;
use std::time::Duration;

use grader_model::{
    CaseGenerator, Checker, IncludedFile, LimitSettings, PackagedProgram, Problem, ProblemProgram,
    ProgramSource, Protocol, Scale,
};

use super::config::{Config, one_or_more, texts};
use super::files::DataFiles;
use crate::error::Result;
use crate::readers::package::ReadOptions;
use crate::readers::values::{seconds, size, unsupported};
use crate::scan::kinds::is_source_extension;
use crate::scan::words::split_words;
use crate::scan::yaml::{Node, Value};

/// What DMOJ gives checkers and generators by default.
const HELPER_TIME: Duration = Duration::from_secs(20);
/// The name of a signature grader's entry, which no submitted file is likely to have.
const ENTRY: &str = "signature_entry";

/// Adds the signature grader, or else the interactor.
pub(super) fn add_to(
    problem: &mut Problem,
    config: &Config,
    files: &mut DataFiles,
    options: &ReadOptions,
) -> Result<()> {
    problem.submission_rules.is_unbuffered = config.flag("unbuffered", false)?;
    if let Some(grader) = config.read("signature_grader", Config::new)? {
        add_signature_grader(problem, &grader, files)?;
    } else if let Some(stated) = config
        .read("interactive", Config::new)?
        .filter(|_| !options.has_own_interactor)
    {
        let mut interactor = bridged(&stated, files)?;
        if !interactor.protocol.can_interact() {
            return Err(stated
                .node()
                .error("the type peg has no interactors; use default, testlib or coci"));
        }
        interactor.limits.time = stated
            .read("preprocessing_time", seconds)?
            .map(|it| it.max(HELPER_TIME));
        interactor.is_unbuffered = stated.flag("unbuffered", true)?;
        problem.interactor = Some(interactor);
    }
    Ok(())
}

pub(super) fn bridged_checker(args: &Config, files: &DataFiles) -> Result<Checker> {
    let mut checker = bridged(args, files)?;
    checker.limits = limits(args)?;
    Ok(checker)
}

/// A generator with no runs yet, and the arguments for a case that has none.
pub(super) fn generator(stated: &Node, files: &DataFiles) -> Result<(CaseGenerator, Vec<String>)> {
    let mut limits = LimitSettings {
        time: Some(HELPER_TIME),
        ..LimitSettings::default()
    };
    let (program, args) = if let Value::Map(_) = stated.value {
        let own = Config::new(stated)?;
        limits = self::limits(&own)?;
        let sources = needed(&own, "source")?;
        (
            program(sources, Some(&own), "language", files)?,
            own.read("args", texts)?.unwrap_or_default(),
        )
    } else {
        (program(stated, None, "", files)?, Vec::new())
    };
    Ok((
        CaseGenerator {
            program,
            limits,
            runs: Vec::new(),
        },
        args,
    ))
}

/// The entry is compiled as the submission is, in C or in C++.
fn add_signature_grader(
    problem: &mut Problem,
    grader: &Config,
    files: &mut DataFiles,
) -> Result<()> {
    let (entry, header) = (needed(grader, "entry")?, needed(grader, "header")?);
    let (entry, header_name) = (
        files.find(entry.text()?, entry)?,
        header.text()?.trim_start_matches("./"),
    );
    let rules = &mut problem.submission_rules;
    rules.include.push(IncludedFile::new(
        files.find(header_name, header)?,
        header_name.into(),
    ));
    for language in ["c", "cpp"] {
        rules.include.push(IncludedFile::new(
            entry.clone(),
            format!("{ENTRY}.{language}").into(),
        ));
        rules
            .languages
            .get_or_insert_default()
            .push(language.into());
    }
    rules.entry = (!grader.flag("allow_main", false)?).then(|| ENTRY.into());
    rules.forced_header = Some(header_name.into());
    rules.compiler_flags = vec!["-DSIGNATURE_GRADER".into()];
    Ok(())
}

fn bridged(config: &Config, files: &DataFiles) -> Result<Checker> {
    let types = [
        ("default", Protocol::Dmoj),
        ("testlib", Protocol::Testlib),
        ("coci", Protocol::Coci),
        ("peg", Protocol::Peg),
    ];
    let protocol = config
        .read("type", |it| it.one_of(&types))?
        .unwrap_or(Protocol::Dmoj);
    let program = program(needed(config, "files")?, Some(config), "lang", files)?;
    let mut checker = Checker::new(program, protocol, Scale::Raw);
    checker.args = config
        .read("args_format_string", arguments)?
        .filter(|it| !it.is_empty());
    checker.limits.memory = limits(config)?.memory;
    Ok(checker)
}

fn arguments(node: &Node) -> Result<Vec<String>> {
    let text = node.text()?;
    let rest = Checker::PLACEHOLDERS
        .iter()
        .fold(text.to_owned(), |rest, it| rest.replace(it, ""));
    if rest.contains(['{', '}']) {
        let remedy = format!("use only {}", Checker::PLACEHOLDERS.join(", "));
        return Err(unsupported(
            node,
            "this use of braces in `args_format_string`",
            &remedy,
        ));
    }
    split_words(text).ok_or_else(|| node.is_not("arguments whose quotes are all closed"))
}

fn limits(config: &Config) -> Result<LimitSettings> {
    Ok(LimitSettings {
        time: config.read("time_limit", seconds)?.or(Some(HELPER_TIME)),
        memory: config.read("memory_limit", |it| size(it, "KB"))?,
        output: None,
    })
}

fn needed<'a>(config: &Config<'a>, key: &str) -> Result<&'a Node> {
    let node = config.node();
    config
        .get(key)
        .ok_or_else(|| node.error(format!("`{}` has no `{key}`; add it", node.key)))
}

/// The program in the files that `sources` names. `settings` may hold its flags, and its language under `language_key`.
fn program(
    sources: &Node,
    settings: Option<&Config>,
    language_key: &str,
    files: &DataFiles,
) -> Result<ProblemProgram> {
    let mut paths = one_or_more(sources)
        .iter()
        .map(|it| files.in_folder(it))
        .collect::<Result<Vec<_>>>()?;
    if paths.is_empty() {
        return Err(sources.is_not("one file or more"));
    }
    let is_source = |path: &PathBuf| {
        is_source_extension(path.extension().unwrap_or_default().as_encoded_bytes())
    };
    let path = paths.remove(paths.iter().position(is_source).unwrap_or(0));
    let get = |key| settings?.get(key);
    let language = get(language_key).map(Node::text).transpose()?;
    Ok(ProblemProgram {
        origin: format!("`{}` in init.yml", sources.key),
        source: ProgramSource::Packaged(PackagedProgram {
            path,
            other_files: paths,
            language: language.and_then(language_code),
            compiler_flags: get("flags").map(texts).transpose()?.unwrap_or_default(),
            entry_point: None,
        }),
    })
}

/// What packages call one of DMOJ's languages, if a file's extension doesn't say enough.
fn language_code(name: &str) -> Option<String> {
    Some(match name.to_ascii_uppercase().as_str() {
        "CPP03" => "cpp.g++11".into(),
        name if name.starts_with("CPP") => format!("cpp.g++{}", &name[3..]),
        "PY2" | "PYPY" => "python2".into(),
        "PY3" | "PYPY3" => "python3".into(),
        _ => return None,
    })
}
