//! Zip files that hold a pattern with its rules. They are read in memory, and nothing in them is run.

use std::io::{self, Cursor, Read};
use std::path::Path;

use zip::ZipArchive;

use super::gzip::most_unpacked;
use super::text::sniff;
use crate::error::{Error, Result, excerpt};
use crate::limits::{JobLimits, Lease};
use crate::rule::{MAX_RULE_BYTES, RuleFile};

const MAX_PACKED_BYTES: usize = 256 << 20;
const MAX_ENTRIES: usize = 10_000;
/// The most patterns that a message names.
const MOST_LISTED: usize = 30;
/// An entry with one of these extensions is a pattern. Any other is one only if it starts like one, and is no note.
const PATTERNS: [&str; 11] = ["rle", "mc", "lif", "life", "cells", "mcl", "l", "csv", "json", "pbm", "gz"];
const NOTES_AND_SCRIPTS: [&str; 8] = ["txt", "htm", "html", "md", "lua", "py", "pl", "sh"];

fn damaged(cause: impl ToString) -> Error {
    Error::syntax(format!("the zip archive cannot be read: {}", cause.to_string()))
}

fn is_litter(name: &str) -> bool {
    let file_name = name.rsplit('/').next().unwrap_or_default();
    file_name.is_empty() || file_name.starts_with('.') || name.split('/').any(|part| part == "__MACOSX")
}

fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) struct Archive {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// The entries that may matter, each with its number.
    entries: Vec<(usize, String)>,
    _lease: Lease,
}

impl Archive {
    pub fn new(mut input: impl Read, limits: &JobLimits) -> Result<Self> {
        let mut bytes = Vec::new();
        input.by_ref().take(MAX_PACKED_BYTES.min(limits.budget.cap()) as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_PACKED_BYTES {
            return Err(Error::too_large(format!("the zip archive is over {} MiB; unpack it", MAX_PACKED_BYTES >> 20)));
        }
        let _lease = limits.budget.take("the zip archive", bytes.len())?;
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        if zip.len() > MAX_ENTRIES {
            return Err(Error::too_large(format!("the zip archive has more than {MAX_ENTRIES} entries")));
        }
        let mut entries = Vec::new();
        for number in 0..zip.len() {
            let name =
                String::from_utf8_lossy(zip.by_index_raw(number).map_err(damaged)?.name_raw()).replace('\\', "/");
            entries.extend((!is_litter(&name)).then_some((number, name)));
        }
        Ok(Self { zip, entries, _lease })
    }

    /// Gives an entry's contents to `read`, and then checks them against their size and checksum.
    pub fn read<T>(&mut self, number: usize, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let entry = self.zip.by_index(number).map_err(damaged)?;
        let size = entry.size();
        if size > most_unpacked(entry.compressed_size().min(MAX_PACKED_BYTES as u64)) {
            return Err(Error::too_large(format!("it would unzip to {size} bytes; if it is sound, unpack it first")));
        }
        let mut contents = entry.take(size + 1);
        let outcome = read(&mut contents)?;
        io::copy(&mut contents, &mut io::sink()).map_err(damaged)?;
        if contents.limit() == 0 { Err(damaged("an entry is longer than it says")) } else { Ok(outcome) }
    }

    /// The rule files, at any depth. `path` is the archive's.
    pub fn rules(&mut self, path: &Path) -> Result<Vec<RuleFile>> {
        let mut rules = Vec::new();
        let mut room = MAX_RULE_BYTES;
        let mut entries: Vec<_> =
            self.entries.iter().filter(|(_, name)| RuleFile::is_at(name.as_ref())).cloned().collect();
        // That is also the order in which a folder's `.rule`, `.table` and `.tree` are tried.
        entries.sort_by_key(|(_, name)| extension(name));
        for (number, name) in entries {
            let path = path.join(name.trim_start_matches('/'));
            let mut bytes = Vec::new();
            let read = self.read(number, |contents| {
                room = room
                    .checked_sub(contents.take(room as u64 + 1).read_to_end(&mut bytes)?)
                    .ok_or_else(RuleFile::too_large)?;
                Ok(())
            });
            read.map_err(|error| error.in_file(&path))?;
            rules.push(RuleFile::decode(&path, &bytes)?);
        }
        Ok(rules)
    }

    fn is_pattern(&mut self, number: usize, name: &str, starts_pattern: fn(&[u8]) -> bool) -> bool {
        let extension = extension(name);
        if RuleFile::is_at(name.as_ref())
            || NOTES_AND_SCRIPTS.contains(&&*extension)
            || name.to_lowercase().contains("readme")
        {
            return false;
        }
        if PATTERNS.contains(&&*extension) {
            return true;
        }
        let Ok(entry) = self.zip.by_index(number) else { return false };
        sniff(Box::new(entry)).is_ok_and(|(start, _)| starts_pattern(&start))
    }

    /// The number and name of the entry that is `wanted`, or else of the only pattern.
    pub fn pattern(&mut self, wanted: Option<&Path>, starts_pattern: fn(&[u8]) -> bool) -> Result<(usize, String)> {
        if let Some(entry) = self.entries.iter().find(|(_, name)| Some(Path::new(name)) == wanted) {
            return Ok(entry.clone());
        }
        let mut patterns = self.entries.clone();
        patterns.retain(|(number, name)| self.is_pattern(*number, name, starts_pattern));
        let mut names: Vec<_> = patterns.iter().take(MOST_LISTED).map(|(_, name)| name.as_str()).collect();
        names.extend((patterns.len() > MOST_LISTED).then_some("..."));
        let names = names.join(", ");
        Err(Error::syntax(match (wanted, &patterns[..]) {
            (None, [only]) => return Ok(only.clone()),
            (_, []) => "the zip archive holds no pattern, only rules, notes or scripts, which are never run".into(),
            (Some(wanted), _) => {
                format!("the zip archive has no `{}`; its patterns are {names}", excerpt(&wanted.to_string_lossy()))
            }
            (None, _) => format!("the zip archive holds several patterns; open one as ARCHIVE.zip/NAME: {names}"),
        }))
    }
}
