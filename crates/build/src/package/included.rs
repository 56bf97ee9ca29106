//! Puts the files of problem.toml's `include` among a solution's own.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use grader_files::{read_source, to_utf8};
use grader_model::{IncludedFile, Purpose, SubmissionRules, names_file};

use super::bundle::FileBundle;
use crate::language::Assembly;
use crate::pattern::regex;
use crate::sources::{entry, imports_package, is_library, leave_package, text_of};
use crate::view::View;
use crate::working_folder::Overlay;
use crate::{BuildError, Builder, Language, ProgramSpec};

/// Larger data is left out of every student's build, and is only there when the program runs.
const LARGEST_BUNDLED: u64 = 1 << 20;
/// What a student's own `main` is renamed to, before a number.
pub(crate) const UNUSED_MAIN: &str = "unusedMain";
/// What replaces a script's bare call of its own `main`.
pub(crate) const GUARDED_MAIN: &str = r#"if __name__ == "__main__": main()"#;

impl Builder<'_> {
    pub(crate) fn included(&self, purpose: Purpose) -> impl Iterator<Item = &IncludedFile> {
        self.problem
            .into_iter()
            .flat_map(move |it| it.included(purpose))
    }

    /// The file that the problem says to start from.
    pub(crate) fn entry(&self, purpose: Purpose) -> Option<&Path> {
        let entry = self.problem?.submission_rules.entry.as_deref();
        entry.filter(|_| purpose == Purpose::Program)
    }

    /// The included sources that `entry` names. Without an extension it may name one in each language.
    pub(crate) fn drivers(&self, purpose: Purpose) -> impl Iterator<Item = &IncludedFile> {
        let entry = self.entry(purpose);
        self.included(purpose).filter(move |file| {
            entry.is_some_and(|entry| names_file(entry, &file.name))
                && self.languages.is_source(&file.name)
        })
    }

    /// The included Makefile or Cargo.toml that builds every solution, with its language.
    pub(super) fn included_project(&self, purpose: Purpose) -> Option<(&IncludedFile, &Language)> {
        let mut at_top = self
            .included(purpose)
            .filter(|it| it.short_name.iter().count() == 1);
        at_top.find_map(|file| Some((file, self.languages.project_of(&file.short_name)?)))
    }

    /// Whether a student's file would be used in place of the included project's, as `makefile` is
    /// in place of `Makefile`.
    pub(crate) fn is_replaced_manifest(&self, name: &Path, purpose: Purpose) -> bool {
        let project = self.included_project(purpose);
        name.iter().count() == 1 && project.is_some_and(|(_, project)| project.is_manifest(name))
    }

    /// Whether an included source has to be the start of any program in `language`.
    pub(super) fn has_driver_for(&self, purpose: Purpose, language: &Language) -> bool {
        let has_one_main = matches!(language.assembly, Assembly::Linked | Assembly::Package);
        let has_main = |file: &IncludedFile| {
            language.owns(&file.name) && entry::has_main(&text_of(&file.path), language)
        };
        match self.entry(purpose) {
            Some(_) => self.drivers(purpose).any(|file| language.owns(&file.name)),
            None => has_one_main && self.included(purpose).any(has_main),
        }
    }

    /// A file's name in a tree that someone else's commands build. The folder of an included
    /// Makefile stands for the top.
    pub(crate) fn name_in_project<'f>(&self, file: &'f IncludedFile, purpose: Purpose) -> &'f Path {
        let top = self
            .included_project(purpose)
            .and_then(|(it, _)| it.name.parent());
        top.and_then(|top| file.name.strip_prefix(top).ok())
            .unwrap_or(&file.name)
    }

    /// Puts the included files in the working folder. If the solution `is_assembled`, it has the
    /// sources among them already.
    pub(crate) fn overlay_included(
        &self,
        spec: &ProgramSpec,
        is_assembled: bool,
        view: &mut View,
        overlay: &mut Overlay,
    ) {
        for file in self.included(spec.purpose).filter(|_| spec.is_solution) {
            let mut names = vec![self.name_in_project(file, spec.purpose)];
            let is_source = self.languages.is_source(&file.name);
            if is_source && is_assembled {
                continue;
            }
            // A second copy of a source would be compiled, or collected as a test, twice.
            if !is_source && !self.is_ambiguous(file, spec.purpose) {
                names.push(&file.short_name);
            }
            view.reveal(&file.path, &self.secrets);
            for name in names {
                match (is_source, is_library(name)) {
                    (true, _) => overlay.copy(name.into(), file.path.clone()),
                    (_, true) => overlay.link(name.into(), file.path.clone()),
                    _ => overlay.add(name.into(), file.path.clone()),
                }
            }
        }
    }

    /// Whether another included file goes by this one's short name.
    fn is_ambiguous(&self, file: &IncludedFile, purpose: Purpose) -> bool {
        let mut others = self
            .included(purpose)
            .filter(|other| other.path != file.path);
        file.name != file.short_name && others.any(|other| other.is_called(&file.short_name))
    }
}

/// What became of the included files in one solution's bundle. Names are relative to its folder.
#[derive(Default)]
pub(super) struct Placed {
    pub names: Vec<PathBuf>,
    /// The included source that `entry` names.
    pub driver: Option<PathBuf>,
    /// The solution's own sources that the included code needs, so that the rest may be left out.
    pub wanted: Vec<PathBuf>,
    /// Where the compiler or the interpreter must look for the files of both.
    pub search_folders: Vec<PathBuf>,
}

impl FileBundle<'_> {
    /// Adds the included files, and takes the solution's own `main` out of a driver's way.
    pub(super) fn add_included(&mut self, spec: &ProgramSpec) -> Result<Placed, BuildError> {
        let (builder, purpose, language) = (self.builder, spec.purpose, self.language.clone());
        let (table, mut placed) = (builder.languages, Placed::default());
        let is_bundled = |file: &&IncludedFile| {
            let is_small = file
                .path
                .metadata()
                .is_ok_and(|it| it.len() <= LARGEST_BUNDLED);
            table.is_code(&file.name) || (is_small && !is_library(&file.name))
        };
        let files = Vec::from_iter(builder.included(purpose).filter(is_bundled));
        let code = files.iter().filter(|file| table.is_code(&file.name));
        let code = Vec::from_iter(code.map(|file| text_of(&file.path))).join("\n");
        let (own, home) = (self.names(), self.source_folder(&code));
        for name in own
            .iter()
            .filter(|name| builder.is_replaced_manifest(name, purpose))
        {
            self.remove(name);
        }

        for file in files {
            let is_ambiguous = builder.is_ambiguous(file, purpose);
            let short_name = if is_ambiguous {
                &file.name
            } else {
                &file.short_name
            };
            let mut names = vec![match language.is_project() {
                true => builder.name_in_project(file, purpose).into(),
                false => home.join(short_name),
            }];
            if !table.is_source(&file.name) {
                names.extend([
                    builder.name_in_project(file, purpose).into(),
                    short_name.clone(),
                ]);
            }
            // The student's copy of a header would be found first by the sources beside it.
            if table.is_code(&file.name) && !table.is_source(&file.name) && !is_ambiguous {
                names.extend(
                    own.iter()
                        .filter(|it| it.file_name() == file.name.file_name())
                        .cloned(),
                );
            }
            if language.owns(&file.name) && builder.drivers(purpose).any(|it| it == file) {
                placed.driver = Some(names[0].clone());
            }
            if language.is_code(&file.name) && names[0].parent() != Some(&home) {
                let folder = names[0].parent().filter(|_| language.is_header(&file.name));
                placed
                    .search_folders
                    .extend([&*home].into_iter().chain(folder).map(Into::into));
            }
            for name in names {
                self.put(&name, read_source(&file.path));
                placed.names.push(name);
            }
        }
        for list in [&mut placed.names, &mut placed.search_folders] {
            list.sort();
            list.dedup();
        }

        let mut sources = own;
        sources.retain(|name| table.is_source(name) && !placed.names.contains(name));
        let (required, start) = (builder.required_files(spec), self.start.clone());
        let words = Vec::from_iter(code.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let is_wanted = |name: &&PathBuf| {
            let stem = name.file_stem().unwrap_or_default().to_string_lossy();
            (stem != "main" && words.contains(&&*stem))
                || start.as_ref() == Some(name)
                || required.iter().any(|it| names_file(it, name))
        };
        placed.wanted = sources.iter().filter(is_wanted).cloned().collect();
        let has_ordinary = sources.iter().any(|name| !entry::is_auxiliary(name));
        sources.retain(|name| {
            !has_ordinary || !entry::is_auxiliary(name) || placed.wanted.contains(name)
        });
        if language.assembly == Assembly::Java && builder.has_driver_for(purpose, &language) {
            let text = |name: &PathBuf| to_utf8(self.content(name)).into_owned();
            let classes = Vec::from_iter(sources.iter().filter(|name| language.owns(name)));
            let before = Vec::from_iter(classes.iter().map(|name| text(name)));
            let mut texts = before.clone();
            leave_package(&mut texts, &code);
            if texts != before {
                (classes.iter().zip(texts)).for_each(|(name, text)| self.put(name, text.into()));
            }
        }
        let mut with_main = Vec::new();
        for name in &sources {
            let own_language = Some(&language).filter(|it| it.owns(name));
            if let Some(language) = own_language.or(table.of_source(name))
                && builder.has_driver_for(purpose, language)
                && let Some(text) =
                    without_main(&to_utf8(self.content(name)), language, with_main.len())
            {
                self.put(name, text.into());
                with_main.push(name);
            }
        }
        if placed.wanted.is_empty() {
            // A source with a `main` is the student's own driver, unless it is all that there is.
            let is_part =
                |name: &&PathBuf| with_main.len() == sources.len() || !with_main.contains(name);
            placed.wanted = sources.iter().filter(is_part).cloned().collect();
        }
        Ok(placed)
    }

    /// Gives the solution's sources the name and the header that the problem's driver counts on.
    pub(super) fn fit_to_driver(&mut self, rules: &SubmissionRules) {
        let mut sources = self.names();
        sources.retain(|name| self.language.owns(name));
        match (
            self.language.assembly,
            &rules.forced_header,
            &rules.module_name,
            &sources[..],
        ) {
            (Assembly::Linked, Some(header), ..) => {
                for name in &sources {
                    let prelude = format!("#include \"{header}\"\n#line 1\n");
                    let text = to_utf8(self.content(name));
                    let text = prelude + text.trim_start_matches('\u{feff}');
                    self.put(name, text.into());
                }
            }
            // A linker and javac find code by what it declares, and not by its file's name.
            (Assembly::Linked | Assembly::Java, ..) => {}
            (_, _, Some(module), [only]) => {
                let extension = self.language.extensions.first().map_or("", String::as_str);
                self.start = Some(only.clone());
                self.rename_start(format!("{module}.{extension}").into());
            }
            _ => {}
        }
    }

    /// The folder that holds all of the solution's sources, such as `src`, unless it is a package
    /// that `code` imports by name.
    fn source_folder(&self, code: &str) -> PathBuf {
        let names = self.names();
        let sources = names
            .iter()
            .filter(|it| self.language.owns(it) && !entry::is_auxiliary(it));
        let sources = Vec::from_iter(sources);
        let is_package = |folder: &Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            names.contains(&folder.join("__init__.py")) || imports_package(code, &name)
        };
        let holds_all = |folder: &&Path| {
            sources.iter().all(|source| source.starts_with(folder))
                && !folder.ancestors().any(is_package)
        };
        let mut folders = sources
            .iter()
            .take(1)
            .flat_map(|first| first.ancestors().skip(1));
        folders.find(holds_all).map(Into::into).unwrap_or_default()
    }
}

/// A source whose `main` no longer starts or clashes with anything, if it has one that would. Every
/// line keeps its number.
pub(crate) fn without_main(text: &str, language: &Language, number: usize) -> Option<String> {
    let changed = match language.assembly {
        Assembly::Java => return None,
        _ if language.is_interpreted() && !language.owns("a.py".as_ref()) => return None,
        _ if language.is_interpreted() => regex!(r"(?m)^main\(\)").replace_all(text, GUARDED_MAIN),
        _ => language
            .entry
            .as_ref()?
            .replace_all(text, |found: &regex_lite::Captures| {
                found[0].replace("main", &format!("{UNUSED_MAIN}{number}"))
            }),
    };
    match changed {
        Cow::Owned(text) => Some(text),
        Cow::Borrowed(_) => None,
    }
}
