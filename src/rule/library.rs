//! Finds the rule that a name stands for: built in, in text that came with a pattern, or in a folder.

use std::path::PathBuf;
use std::str::FromStr;

use super::definition::Rule;
use super::file::{EXTENSIONS, MAX_RULE_BYTES, RuleFile};
use super::grid::Grid;
use super::notation::{Failure, Reading, refusal};
use crate::error::{Error, Result, excerpt, printable};
use crate::platform::{HAS_SYSTEM, files, folders};

/// The environment variable that lists folders of rule files, as `PATH` does those of programs.
const VARIABLE: &str = "MACROLIFE_RULES";

/// Where rule files are looked for, before the environment's folders and Golly's.
#[derive(Clone, Default)]
pub(crate) struct Library {
    /// Those that came with a pattern or from the caller. They come first.
    pub files: Vec<RuleFile>,
    pub folders: Vec<PathBuf>,
}

/// Splits a rule into a name and the text of a grid. As in Golly, the name cannot lead into another folder.
fn split(text: &str) -> (String, String) {
    let (name, grid) = text.split_once(':').unwrap_or((text, ""));
    (printable(name.trim()).replace(['/', '\\'], "_"), grid.split_whitespace().collect())
}

/// The files that came with a pattern, and the folders to look in.
struct Lookup<'a> {
    files: &'a [RuleFile],
    folders: Vec<PathBuf>,
    /// Whether a file whose name differs in case is worth going through all those of a folder.
    lists_folders: bool,
}

impl Lookup<'_> {
    /// The files of this name, the most binding first. Those that differ in case come after all that do not.
    fn candidates(&self, name: &str) -> impl Iterator<Item = Result<RuleFile>> {
        [true, false].into_iter().flat_map(move |is_exact| {
            let given = self.files.iter().filter(move |file| file.is_named(name) && (file.name == name) == is_exact);
            let places = self.folders.iter().flat_map(|folder| EXTENSIONS.map(|extension| (folder, extension)));
            let paths =
                places.filter(move |_| is_exact || self.lists_folders).filter_map(move |(folder, extension)| {
                    let file_name = format!("{name}.{extension}");
                    let path =
                        if is_exact { folder.join(file_name) } else { folders::in_any_case(folder, &file_name)? };
                    path.is_file().then_some(path)
                });
            let read = |path: PathBuf| RuleFile::decode(&path, &files::start_of(&path, MAX_RULE_BYTES + 1)?);
            given.cloned().map(Ok).chain(paths.map(read))
        })
    }

    /// The colours that `A-B` shares with other rules, in `A-shared.rule`.
    fn shared_style(&self, name: &str) -> Option<RuleFile> {
        let (family, _) = name.rsplit_once('-')?;
        self.candidates(&format!("{family}-shared")).flatten().find(RuleFile::has_colours)
    }

    /// The file with a rule's transitions, and any with its colours. One with no transitions only gives its colours
    /// to a later one.
    fn files(&self, name: &str) -> Result<Option<(RuleFile, Option<RuleFile>)>> {
        let mut style = None;
        for file in self.candidates(name) {
            let file = file?;
            if style.is_none() && file.has_colours() {
                style = Some(file.clone());
            }
            if file.has_transitions() {
                return Ok(Some((file, style.or_else(|| self.shared_style(name)))));
            }
        }
        Ok(None)
    }

    fn not_found(&self, name: &str) -> String {
        if self.candidates(name).next().is_some() {
            return format!("{}.rule has no @TABLE or @TREE section", excerpt(name));
        }
        if !HAS_SYSTEM {
            return format!("it is not a known name, and no {}.rule came with it", excerpt(name));
        }
        let folders: Vec<_> = self.folders.iter().map(|folder| folder.to_string_lossy()).collect();
        format!(
            "it is not a known name, and there is no {}.rule in any of {}; name its folder with --rules or {VARIABLE}",
            excerpt(name),
            folders.join(", ")
        )
    }
}

impl Library {
    /// For a common name, fewer places count: Golly's own files are those same rules, and Life is built into it.
    fn search(&self, common: Option<&Rule>) -> Lookup<'_> {
        let mut folders = Vec::new();
        if common.is_none_or(|rule| rule.unbounded() != Rule::default()) {
            folders = [self.folders.clone(), folders::listed_in(VARIABLE)].concat();
        }
        if common.is_none() {
            folders.extend(folders::of_gollys_rules());
        }
        Lookup { files: &self.files, folders, lists_folders: common.is_none() }
    }

    pub fn read(&self, text: &str) -> Result<Reading> {
        let built_in = match Reading::built_in(text) {
            Ok(reading) if !reading.is_name => return Ok(reading),
            other => other,
        };
        let search = self.search(built_in.as_ref().ok().map(|common| &common.base));
        let (name, grid) = split(text);
        let found = match search.files(&name)? {
            Some((file, style)) => {
                let rule = file.compile(style.as_ref())?;
                Some(rule.on(Grid::parse(&grid).map_err(|cause| refusal(text, &cause))?))
            }
            None => None,
        };
        match (found, built_in) {
            (Some(rule), Ok(common)) if rule == common.base => Ok(common),
            (Some(rule), _) => Ok(Reading::of_file(rule)),
            (None, Ok(common)) => Ok(common),
            (None, Err(Failure::Malformed(cause))) => Err(refusal(text, &cause)),
            (None, Err(Failure::Unknown(Some(cause)))) => Err(refusal(text, cause)),
            (None, Err(Failure::Unknown(None))) => Err(refusal(text, &search.not_found(&name))),
        }
    }

    /// The lines of the rule file that the text stands for, which are none if there is no such file. A notation never
    /// stands for a file, and gives `None`.
    pub fn file_text(&self, text: &str) -> Result<Option<Vec<String>>> {
        let common = match Reading::built_in(text) {
            Ok(reading) if !reading.is_name => return Ok(None),
            other => other.ok().map(|common| common.base),
        };
        let files = self.search(common.as_ref()).files(&split(text).0)?;
        Ok(Some(files.map(|(file, style)| file.text(style.as_ref())).unwrap_or_default()))
    }

    /// A rule that has every state and the grid of this text, under which cells can be read until its file turns up.
    pub fn stand_in(text: &str) -> Rule {
        Rule::of_table(Default::default(), 256).on(Grid::parse(&split(text).1).unwrap_or_default())
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// A rule file is looked for in the folders that `MACROLIFE_RULES` lists, and then in Golly's.
    fn from_str(text: &str) -> Result<Self> {
        Ok(Library::default().read(text)?.rule())
    }
}
