//! Zip files that hold a pattern with its rules. They are read in memory, and nothing in them is run.

use std::io::{self, Read};
use std::path::Path;

use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use super::gzip::most_unpacked;
use super::text::sniff;
use crate::error::{Error, ErrorKind, Result, excerpt};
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

#[derive(Clone)]
pub(crate) struct Entry {
    pub name: String,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    is_encrypted: bool,
}

pub(crate) struct Archive {
    zip: ZipSliceArchive<Vec<u8>>,
    /// Those that may matter.
    entries: Vec<Entry>,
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
        let zip = ZipArchive::from_slice(bytes).map_err(damaged)?;
        let mut entries = Vec::new();
        for record in zip.entries() {
            let record = record.map_err(damaged)?;
            entries.push(Entry {
                name: String::from_utf8_lossy(record.file_path().as_ref()).replace('\\', "/"),
                place: record.wayfinder(),
                method: record.compression_method(),
                is_encrypted: record.flags().is_encrypted(),
            });
            if entries.len() > MAX_ENTRIES {
                return Err(Error::too_large(format!("the zip archive has more than {MAX_ENTRIES} entries")));
            }
        }
        if zip.entries_hint() != entries.len() as u64 {
            return Err(damaged("its list of entries is not whole"));
        }
        entries.retain(|entry| !is_litter(&entry.name));
        Ok(Self { zip, entries, _lease })
    }

    /// It fails at its end unless the size and the checksum are right.
    fn contents(&self, entry: &Entry) -> Result<Box<dyn Read + '_>> {
        let packed = self.zip.get_entry(entry.place).map_err(damaged)?;
        let size = entry.place.uncompressed_size_hint();
        if size > most_unpacked(packed.data().len() as u64) {
            return Err(Error::too_large(format!("it would unzip to {size} bytes; if it is sound, unpack it first")));
        }
        let unpacked: Box<dyn Read> = match entry.method {
            _ if entry.is_encrypted => return Err(damaged("it needs a password; unpack it first")),
            CompressionMethod::STORE => Box::new(packed.data()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(packed.data())),
            other => return Err(damaged(format!("it is compressed with {other}; unpack it first"))),
        };
        Ok(Box::new(packed.verifying_reader(unpacked.take(size + 1))))
    }

    /// Gives an entry's contents to `read`, and then checks them against their size and checksum.
    pub fn read<T>(&self, entry: &Entry, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let mut contents = self.contents(entry)?;
        let outcome = read(&mut contents).map_err(|error| match error.kind() {
            ErrorKind::Io => damaged(error),
            _ => error,
        })?;
        io::copy(&mut contents, &mut io::sink()).map_err(damaged)?;
        Ok(outcome)
    }

    /// The rule files, at any depth. `path` is the archive's.
    pub fn rules(&self, path: &Path) -> Result<Vec<RuleFile>> {
        let mut rules = Vec::new();
        let mut room = MAX_RULE_BYTES;
        // A rule's `.rule`, `.table` and `.tree` are tried in that order, as in a folder.
        let of_kind = |kind: &'static str| self.entries.iter().filter(move |entry| extension(&entry.name) == kind);
        for entry in ["rule", "table", "tree"].into_iter().flat_map(of_kind) {
            let path = path.join(entry.name.trim_start_matches('/'));
            let mut bytes = Vec::new();
            let read = self.read(entry, |contents| {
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

    fn is_pattern(&self, entry: &Entry, starts_pattern: fn(&[u8]) -> bool) -> bool {
        let (name, extension) = (&entry.name, extension(&entry.name));
        if RuleFile::is_at(name.as_ref())
            || NOTES_AND_SCRIPTS.contains(&&*extension)
            || name.to_lowercase().contains("readme")
        {
            return false;
        }
        if PATTERNS.contains(&&*extension) {
            return true;
        }
        self.contents(entry).and_then(sniff).is_ok_and(|(start, _)| starts_pattern(&start))
    }

    pub fn patterns(&self, starts_pattern: fn(&[u8]) -> bool) -> Vec<&Entry> {
        self.entries.iter().filter(|entry| self.is_pattern(entry, starts_pattern)).collect()
    }

    /// The entry that is `wanted`, or else of the only pattern.
    pub fn pattern(&self, wanted: Option<&Path>, starts_pattern: fn(&[u8]) -> bool) -> Result<&Entry> {
        if let Some(entry) = self.entries.iter().find(|entry| Some(Path::new(&entry.name)) == wanted) {
            return Ok(entry);
        }
        let patterns = self.patterns(starts_pattern);
        let mut names: Vec<_> = patterns.iter().take(MOST_LISTED).map(|entry| entry.name.as_str()).collect();
        names.extend((patterns.len() > MOST_LISTED).then_some("..."));
        let names = names.join(", ");
        Err(Error::syntax(match (wanted, &patterns[..]) {
            (None, [only]) => return Ok(only),
            (_, []) => "the zip archive holds no pattern, only rules, notes or scripts, which are never run".into(),
            (Some(wanted), _) => {
                format!("the zip archive has no `{}`; its patterns are {names}", excerpt(&wanted.to_string_lossy()))
            }
            (None, _) => format!("the zip archive holds several patterns; open one as ARCHIVE.zip/NAME: {names}"),
        }))
    }
}
