//! Reads a pattern from a file, a stream or a zip archive, under the rule that goes with it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::reader::{Cells, Reader};
use super::rule_choice::{ChosenRule, RuleChoice, RuleOptions};
use super::{start, trailer};
use crate::cells::planes_for;
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::format::container::magic;
use crate::format::container::text::{Text, sniff};
#[cfg(feature = "zip")]
use crate::format::container::zip::Archive;
use crate::format::kind::Format;
use crate::format::lexicon::{self, Entry};
use crate::limits::JobLimits;
use crate::platform::{HAS_SYSTEM, files};
use crate::rule::RuleFile;
use crate::store::Store;
use crate::tree::{Snapshot, SourceFile};

/// How to read a pattern.
pub(crate) struct Input {
    pub rules: RuleOptions,
    pub limits: JobLimits,
}

/// Splits `ARCHIVE.zip/NAME` in two.
fn within_archive(path: &Path) -> Option<(&Path, &Path)> {
    let is_archive = |path: &&Path| files::has_extension(path, "zip") && path.is_file();
    let archive = path.ancestors().skip(1).find(is_archive)?;
    Some((archive, path.strip_prefix(archive).ok()?))
}

/// Whether what is given as a path is rather an apgcode or a line of RLE.
fn is_pattern(text: &str) -> bool {
    let is_code = ["xs", "xp", "xq", "yl", "zz", "ov"].iter().any(|prefix| text.starts_with(prefix))
        && text.contains('_')
        && !text.contains(['.', '/']);
    let names_file = text.rsplit_once('.').is_some_and(|(_, end)| {
        end.parse::<Format>().is_ok() || ["gz", "txt", "mcl", "csv", "json", "pbm", "zip"].contains(&end)
    });
    (is_code || text.contains(['$', '!'])) && !names_file
}

impl Input {
    /// Rule files are also looked for beside the file. Where there is no file, the path may be a pattern's name,
    /// an apgcode or a line of RLE.
    pub fn open(self, path: &Path) -> Result<Snapshot> {
        if !path.exists() || path.is_dir() {
            if let Some(entry) = path.to_str().and_then(lexicon::find) {
                return self.read_entry(entry);
            }
            if let Some(text) = path.to_str().filter(|text| is_pattern(text) && within_archive(path).is_none()) {
                return self.read(&mut text.as_bytes());
            }
            let is_bare = path.parent() == Some(Path::new(""));
            let stem = path.file_stem().filter(|_| is_bare).and_then(|stem| stem.to_str());
            if let Some(suggestion) = stem.and_then(lexicon::suggestion) {
                return self.open_file(path).map_err(|error| error.remedy(&suggestion));
            }
        }
        self.open_file(path)
    }

    /// Text in any format, or else a pattern's name.
    pub fn parse(self, text: &str) -> Result<Snapshot> {
        let read = self.read_from(&mut text.as_bytes(), Path::new(""), None);
        let is_unread = read.as_ref().map_or(true, |pattern| pattern.tree.is_empty());
        match Some(text).filter(|text| is_unread && !text.trim().contains('\n')).and_then(lexicon::find) {
            Some(entry) => self.read_entry(entry),
            None => read,
        }
    }

    pub fn read_entry(self, entry: &Entry) -> Result<Snapshot> {
        self.read(&mut entry.to_rle().as_bytes())
    }

    fn open_file(mut self, path: &Path) -> Result<Snapshot> {
        if !HAS_SYSTEM {
            return Err(Error::invalid(format!("no pattern is named `{}`", excerpt(&path.to_string_lossy()))));
        }
        let (path, entry) = within_archive(path).map_or((path, None), |(archive, entry)| (archive, Some(entry)));
        self.rules.folders.push(files::folder_of(path).into());
        files::read_with(path, |mut file| self.read_from(&mut file, path, entry))
    }

    /// Reads any format.
    pub fn read(self, input: &mut dyn Read) -> Result<Snapshot> {
        self.read_from(input, Path::new(""), None)
    }

    /// `path` is the file that the bytes are from, and `entry` the pattern to take if that is a zip archive.
    pub fn read_from(&self, input: &mut dyn Read, path: &Path, entry: Option<&Path>) -> Result<Snapshot> {
        let (start, mut input) = sniff(Box::new(input))?;
        let resolved = path.canonicalize().ok().filter(|resolved| resolved.is_file());
        if !magic::is_zip(&start) && entry.is_none() {
            return self.read_text(&mut input, Vec::new(), resolved, None);
        }
        self.read_archive(&mut input, path, entry, resolved)
    }

    /// The names of the patterns in a zip archive. Anything else has none.
    #[cfg(feature = "zip")]
    pub fn names_in_archive(&self, input: &mut dyn Read) -> Result<Vec<String>> {
        let (start, input) = sniff(Box::new(input))?;
        if !magic::is_zip(&start) {
            return Ok(Vec::new());
        }
        let archive = Archive::new(input, &self.limits)?;
        Ok(archive.patterns(super::signature::starts_file).into_iter().map(|entry| entry.name.clone()).collect())
    }

    #[cfg(not(feature = "zip"))]
    fn read_archive(&self, _: &mut dyn Read, _: &Path, _: Option<&Path>, _: Option<PathBuf>) -> Result<Snapshot> {
        Err(Error::missing_feature("a zip archive", "zip"))
    }

    #[cfg(feature = "zip")]
    fn read_archive(
        &self,
        input: &mut dyn Read,
        path: &Path,
        entry: Option<&Path>,
        resolved: Option<PathBuf>,
    ) -> Result<Snapshot> {
        let archive = Archive::new(input, &self.limits)?;
        let entry = archive.pattern(entry, super::signature::starts_file)?;
        let rules = archive.rules(path)?;
        let pattern =
            archive.read(entry, |contents| self.read_text(contents, rules, resolved, Some("the zip archive")));
        pattern.map_err(|error| error.in_file(&path.join(entry.name.trim_start_matches('/'))))
    }

    /// `path` is that of the file which holds the text, and `unread` what else that holds.
    fn read_text(
        &self,
        input: &mut dyn Read,
        rule_files: Vec<RuleFile>,
        path: Option<PathBuf>,
        unread: Option<&'static str>,
    ) -> Result<Snapshot> {
        let text = Text::new(Box::new(input), &self.limits)?;
        let mut reader = Reader::new(text, RuleChoice::new(self.rules.clone(), rule_files), &self.limits);
        let cells = match start::read(&mut reader) {
            Ok(cells) => cells,
            Err(error) if matches!(error.kind(), ErrorKind::Syntax | ErrorKind::Rule | ErrorKind::TooLarge) => {
                let (line, column) = reader.text.place();
                // A rule that cannot be used came first, unless its text is still to come.
                let has_rule_ahead = trailer::has_rule_text(reader.text.ahead().unwrap_or_default());
                return Err(reader.choice.into_failure().filter(|_| !has_rule_ahead).unwrap_or(error.at(line, column)));
            }
            Err(error) => return Err(error),
        };
        trailer::read(&mut reader, cells.1.is_empty())?;
        reader.text.finish()?;
        let unread = unread.or(reader.unread);
        let Reader { choice, mut metadata, is_board, .. } = reader;
        let chosen = choice.decide()?;
        if chosen.rule.states() < metadata.rule.states() && !chosen.drops_marks {
            // A board that was read under a stand-in has not been checked.
            chosen.rule.check_state(cells.0.highest_state(cells.1))?;
        }
        let (store, tree) = self.fitted(cells, &chosen)?;
        if chosen.drops_marks {
            metadata.notes.push(format!("{} has no marks, so only the live cells were read", chosen.rule));
        }
        let unread = unread
            .or(chosen.drops_marks.then_some("its marks"))
            .or(chosen.drops_rule_text.then_some("part of its rule's text"));
        let has_generation = metadata.generation != 0;
        metadata.source =
            path.map(|path| Arc::new(SourceFile { path, unread, has_position: !is_board, has_generation }));
        metadata.rule = chosen.rule;
        Snapshot::new(store, tree, metadata)
    }

    /// The cells, in a store with the planes of the rule that they turned out to have.
    fn fitted(&self, (store, tree): Cells, chosen: &ChosenRule) -> Result<Cells> {
        let planes = planes_for(chosen.rule.states());
        if store.planes() == planes && !chosen.drops_marks {
            return Ok((store, tree));
        }
        let mut fitted = Store::obeying(planes, &self.limits);
        let tree = if chosen.drops_marks { fitted.import_live(&store, tree) } else { fitted.import(&store, tree) };
        tree.map(|tree| (fitted, tree))
    }
}
