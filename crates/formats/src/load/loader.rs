//! Goes from a path to the reader that can read it, through folders of problems and zips.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use grader_files::is_one_of;
use grader_model::{Case, Problem};
use tracing::debug;

use super::Loader;
use super::choice::Choice;
use crate::archive::{self, ZIP_LIMITS};
use crate::error::{ProblemError, Result, ignored};
use crate::readers::package::Format;
use crate::readers::plain::{self, Discovery, ProblemHeader};
use crate::readers::{self, course, package, unsupported};
use crate::scan::kinds::{SUBMISSIONS, is_case_folder, is_junk, is_zip, split_extension};
use crate::scan::listing::{Listing, Location, sorted_names};
use crate::scan::locate::{default_folders, holds_problem_file, locate, name_of};
use crate::scan::names::readable;
use crate::scan::paths::outermost;
use crate::settings::ProblemToml;
use crate::unit::UnitTests;

/// A problem as its reader left it, and the problem.toml that is still to be applied.
type Loaded = (Problem, ProblemToml);

impl Loader<'_> {
    /// Finds the problem when no path is given.
    pub(super) fn search(&self, current: &Path) -> Result<Loaded> {
        for folder in default_folders(current) {
            // Unit tests in `tests` must not hide the cases in a later folder.
            let loader = Loader {
                finds_unit_tests: self.finds_unit_tests && folder == current,
                program: self.program.clone(),
                ..*self
            };
            let result = loader.load_path(&folder);
            let has_no_cases = match &result {
                Ok((problem, _)) => problem.cases.is_empty() && problem.folder.starts_with(&folder),
                // The current folder has led to one of its problems, which the error names.
                Err(ProblemError::NoCases { path, .. }) if folder == current => path == current,
                Err(error) => error.is_lack_of_cases(),
            };
            if !has_no_cases || holds_problem_file(&folder) {
                if self.options.replaces_answers && folder != current {
                    self.refuse_other_answers(current, &folder)?;
                }
                return result;
            }
            debug!(?folder, "found no cases");
        }
        // The current folder may lie inside a problem, among its solutions for example.
        match current.ancestors().find(|above| holds_problem_file(above)) {
            Some(folder) => self.load_path(folder),
            None if self.options.allow_no_cases => self.load_path(current),
            None => Err(ProblemError::NoDefault(current.to_owned())),
        }
    }

    /// Refuses to replace the answers in `chosen`, a folder such as `tests`, if the program lies in
    /// another folder that has answers of its own.
    fn refuse_other_answers(&self, current: &Path, chosen: &Path) -> Result<()> {
        let has_answers = |top: &&Path| {
            let loaded = self.load_path(top);
            loaded.is_ok_and(|(own, _)| own.cases.iter().any(Case::has_answer))
        };
        let folders = self.program.iter().flat_map(|path| path.ancestors());
        let mut tops =
            folders.filter(|top| top.parent() == Some(current) && *top != chosen && top.is_dir());
        match tops.find(has_answers) {
            Some(own) => Err(ProblemError::PossiblySeveralProblems {
                path: current.to_owned(),
                problems: sorted_names([own, chosen].iter().filter_map(|top| top.file_name())),
            }),
            None => Ok(()),
        }
    }

    /// Loads a problem's folder, a folder or an input inside it, a problem.toml or a zip.
    pub(super) fn load_path(&self, path: &Path) -> Result<Loaded> {
        let mut location = locate(path)?;
        location.skipped.clone_from(&self.options.skipped);
        self.load(&location, None)
    }

    /// Loads a location. `outside` is the header of the folder around the zip that it came from.
    fn load(&self, location: &Location, outside: Option<ProblemHeader>) -> Result<Loaded> {
        debug!(root = ?location.root, scope = ?location.scope, "looking for cases");
        let format = (!location.shallow).then(|| readers::format_at(&location.root));
        let is_read = |format: &&dyn Format| !(self.options.bare_cases && format.has_bare_cases());
        let format = format.flatten().filter(is_read);
        let header = self.header(location, outside, format.is_some())?;
        let Some(format) = format else {
            return self.load_plain(location, header);
        };
        if header.unpacked.is_none() && !format.reads_zips() && is_zip(name_of(&location.scope)) {
            return self.load_zip(&location.target(), header, Discovery::default());
        }
        let allow_no_cases = self.options.allow_no_cases;
        let ProblemHeader { name, settings, .. } = header;
        let problem = package::read(format, location, &name, &settings, allow_no_cases)?;
        Ok((problem, settings))
    }

    /// Reads the location's problem.toml. A zip that has no problem file uses the one `outside`.
    fn header(
        &self,
        location: &Location,
        outside: Option<ProblemHeader>,
        is_package: bool,
    ) -> Result<ProblemHeader> {
        let has_problem_file = !location.shallow && holds_problem_file(&location.root);
        Ok(match outside {
            Some(outside) if !has_problem_file => outside,
            _ => ProblemHeader {
                folder: location.root.clone(),
                has_problem_file,
                settings: ProblemToml::read(&location.root, is_package)?,
                unpacked: outside.as_ref().and_then(|it| it.unpacked.clone()),
                name: outside.map_or_else(|| folder_title(&location.root), |outside| outside.name),
                allow_empty_groups: self.options.allow_no_cases
                    || !location.scope.as_os_str().is_empty(),
            },
        })
    }

    /// Loads a folder that is no package.
    fn load_plain(&self, location: &Location, mut header: ProblemHeader) -> Result<Loaded> {
        let listing = Listing::read(location)?;
        let (settings, bare_cases) = (&header.settings, self.options.bare_cases);
        if !bare_cases
            && let Some(suite) = course::read(&course::Folder {
                location,
                settings,
                allow_no_cases: self.options.allow_no_cases,
            })?
        {
            return Ok((plain::read(&header, suite, location)?, header.settings));
        }
        // A format that isn't read explains a failure to pair its files, so it is reported first.
        let check_format = || self.check_format(&listing, location, &header);
        let is_unpacked = header.unpacked.is_some();
        let (files, is_problem) = (
            self.options.overrides.files_over(&settings.files),
            header.has_problem_file,
        );
        let discovered = match &settings.cases {
            Some(patterns) => patterns.discover(&listing, location),
            None => plain::discover(&listing, location, &files, settings, is_problem, bare_cases),
        };
        let mut found = match discovered {
            Ok(found) => found,
            Err(error) => return check_format().and(Err(error)),
        };

        if settings.unit.is_some() || (self.finds_unit_tests && !settings.lists_cases()) {
            let reported = self.options.reported_tests.as_deref();
            UnitTests::add_to(&mut found, location, settings, reported)?;
        }
        let has_unit_tests = found.unit.as_ref().is_some_and(|it| it.lie_in(location));
        let lists_cases =
            has_unit_tests || (settings.lists_cases() && location.scope.as_os_str().is_empty());
        let choice = match &self.options.part {
            Some(part) => part.keep_in(&mut found, &location.root),
            None if lists_cases || (settings.cases.is_some() && found.has_cases_in(location)) => {
                Choice::Whole
            }
            None => self.choose(location, &listing, &mut found, is_problem)?,
        };
        if let Choice::Folder(real, notice) = choice {
            let inner = Location {
                // Two empty problems may link to each other.
                skipped: [&location.skipped[..], std::slice::from_ref(&location.root)].concat(),
                ..Location::whole(real)
            };
            let (mut problem, settings) = self.load(&inner, is_unpacked.then_some(header))?;
            // The other problems' cases stay hidden from the program.
            problem.private = outermost([problem.private, found.private].concat());
            problem.notices.extend(notice);
            return Ok((problem, settings));
        }

        found.notices.extend(check_format()?);
        found.notices.extend(plain::unread_settings(&listing));
        let mut zips = Vec::new();
        if !is_unpacked && (!has_unit_tests || settings.unit.is_some()) {
            zips = zips_of_cases(&listing, location);
        }
        if !is_unpacked && !is_problem {
            (found.notices).extend(plain::misnamed_settings_above(&location.root));
        }
        let has_cases = found.has_cases_in(location);
        let may_be_empty = self.options.allow_no_cases && !is_unpacked;
        match &zips[..] {
            [] if has_cases || lists_cases || (may_be_empty && location.target().is_dir()) => {}
            [] => return Err(lack_of_cases(&listing, location)),
            _ if has_cases => {
                let why = "a zip is opened only if no other cases are found, or if -p names it";
                found.notices.extend(ignored(&sorted_names(zips), why));
            }
            [zip] => {
                header.allow_empty_groups &= may_be_empty || !found.cases.is_empty();
                return self.load_zip(&location.root.join(zip), header, found);
            }
            _ => {
                let (path, zips) = (location.target(), sorted_names(zips));
                return Err(ProblemError::SeveralZips { path, zips });
            }
        }
        let mut problem = plain::read(&header, found, location)?;
        if let Choice::Named(name) = choice {
            (problem.case_prefix, problem.name) = (format!("{name}_"), name);
        }
        Ok((problem, header.settings))
    }

    /// Refuses a format that isn't read, unless its bare cases are wanted. Returns the notice then.
    fn check_format(
        &self,
        listing: &Listing,
        location: &Location,
        header: &ProblemHeader,
    ) -> Result<Option<String>> {
        let unpacked = header.unpacked.as_deref();
        let above = || unsupported::find_above(&location.root, unpacked.unwrap_or(Path::new("/")));
        let Some(marker) = unsupported::find_in(listing, location, &self.program).or_else(above)
        else {
            return Ok(None);
        };
        debug!(?marker, "recognised a format that isn't read");
        if !self.options.bare_cases && !header.settings.path.exists() {
            return Err(ProblemError::UnsupportedFormat(marker));
        }
        let in_zip = unpacked.and_then(|top| marker.path.strip_prefix(top).ok());
        let shown = in_zip.unwrap_or_else(|| grader_files::from_current_folder(&marker.path));
        let (shown, format, ignored) = (shown.display(), marker.format, marker.ignored);
        Ok(Some(format!(
            "judged the bare cases: {shown} belongs to {format}, whose {ignored} are not read"
        )))
    }

    /// Unpacks and loads a zip. `beside` is what was found in the folder around it.
    fn load_zip(&self, zip: &Path, mut header: ProblemHeader, beside: Discovery) -> Result<Loaded> {
        debug!(?zip, "unpacking the cases");
        let refused = |cause| ProblemError::Zip(zip.to_owned(), cause);
        let real = fs::canonicalize(zip).map_err(ProblemError::unreadable(zip))?;
        let unpacked = archive::unpack(zip, ZIP_LIMITS).map_err(refused)?;
        let top = archive::problem_folder(&unpacked).map_err(|error| refused(error.into()))?;
        let stem = split_extension(name_of(zip)).0;
        if !header.has_problem_file && !is_case_folder(stem) {
            header.name = readable(stem);
        }
        let has_settings = header.settings.path.exists();
        header.unpacked = Some(unpacked.folder.clone());
        let loaded = self.load(&Location::whole(top), Some(header));
        let (mut problem, settings) = loaded.map_err(|error| error.in_zip(zip, &unpacked))?;
        let converted = problem.copies.iter().map(|it| it.temporary.folder.clone());
        let copies = converted.chain([real.clone(), unpacked.folder.clone()]);
        problem.private = outermost(beside.private.into_iter().chain(copies).collect());
        problem.notices.extend(beside.notices);
        if has_settings && problem.package.is_some() {
            problem.notices.push(format!(
                "ignored the problem.toml outside {}: for a package, it must lie beside the \
                 package's own files",
                readable(name_of(zip))
            ));
        }
        problem.zipped = Some(real);
        problem.unpacked = Some(unpacked);
        Ok((problem, settings))
    }
}

/// Names a problem after its folder, or after the one above if that is a folder such as `tests`.
pub(super) fn folder_title(folder: &Path) -> String {
    let mut names = folder.ancestors().map(name_of);
    let name = names.find(|name| !name.is_empty() && !is_case_folder(name));
    readable(name.unwrap_or(b"problem"))
}

/// The zip that was asked for, or those that lie where cases would and seem to hold some.
fn zips_of_cases(listing: &Listing, location: &Location) -> Vec<PathBuf> {
    let mut zips = Vec::new();
    for (folder, entry) in listing.entries() {
        let name = entry.name.as_bytes();
        if !entry.is_file() || !is_zip(name) {
            continue;
        }
        let path = folder.path.join(&entry.name);
        let is_near = folder.path == location.scope
            || (folder.path.parent() == Some(&location.scope) && is_case_folder(folder.name()));
        if path == location.scope
            || (is_near
                && !location.skipped.contains(&folder.real.join(&entry.name))
                && !is_one_of(split_extension(name).0, SUBMISSIONS)
                && archive::may_hold_cases(&location.root.join(&path)))
        {
            zips.push(path);
        }
    }
    zips
}

fn lack_of_cases(listing: &Listing, location: &Location) -> ProblemError {
    let path = location.target();
    if !path.is_dir() {
        return ProblemError::NotAnInput(path);
    }
    let files = listing.entries();
    let files = files.filter(|(at, it)| location.covers(&at.path) && !is_junk(it.name.as_bytes()));
    let seen = sorted_names(files.map(|(folder, entry)| folder.path.join(&entry.name)));
    ProblemError::NoCases { path, seen }
}
