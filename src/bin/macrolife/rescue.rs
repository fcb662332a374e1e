//! Finds somewhere to keep a result that cannot go where it was meant to.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use macrolife::{Error, Format};

use crate::args::is_standard;
use crate::console::{Exit, Outcome, shown};

/// Saves the result as macrocell at a path.
pub type Save<'a> = &'a dyn Fn(&Path) -> Result<Vec<String>, Error>;

/// The path without the extensions of formats, or a stand-in for a stream.
fn stem(path: &Path) -> PathBuf {
    let is_file =
        !is_standard(path) && path.metadata().map_or(true, |found| found.is_file()) && !path.starts_with("/dev");
    let mut stem = if is_file { path.to_owned() } else { PathBuf::from("macrolife") };
    let is_format = |extension: &str| ["gz", "png", "gif"].contains(&extension) || extension.parse::<Format>().is_ok();
    while stem.extension().is_some_and(|extension| is_format(&extension.to_string_lossy())) {
        stem.set_extension("");
    }
    stem
}

/// A name that does not exist yet, and is not the one that was `meant`.
fn free_name(stem: &Path, label: &str, meant: &Path) -> PathBuf {
    let mut names = (1..).map(|number| {
        let mut name = OsString::from(stem);
        name.push(if number == 1 { format!("{label}.mc") } else { format!("{label}-{number}.mc") });
        PathBuf::from(name)
    });
    names.find(|name| name != meant && name.symlink_metadata().is_err()).unwrap_or_default()
}

/// Saves under a new name beside `meant`, or else in the current, the temporary or the home folder.
pub fn save_elsewhere(save: Save<'_>, meant: &Path, label: &str) -> Outcome<PathBuf> {
    let stem = stem(meant);
    let save_at = |stem: &Path| {
        let path = free_name(stem, label, meant);
        save(&path).map(|_| path)
    };
    let first_error = match save_at(&stem) {
        Ok(path) => return Ok(path),
        Err(error) => error,
    };
    let name = stem.file_name().unwrap_or("macrolife".as_ref());
    let save_in = |folder: &Path| save_at(&folder.join(name)).ok();
    // Others can write to the temporary folder, so the file gets a folder of its own there.
    let save_in_temporary = || {
        let folder = tempfile::Builder::new().prefix("macrolife-").tempdir().ok()?;
        let path = save_in(folder.path())?;
        let _ = folder.keep();
        Some(path)
    };
    let saved = std::env::current_dir().ok().and_then(|folder| save_in(&folder));
    let saved = saved.or_else(save_in_temporary).or_else(|| save_in(&std::env::home_dir()?));
    saved.ok_or_else(|| Exit::failure(format!("{first_error}; the current, temporary and home folders failed too")))
}

/// Adds where the result is to the message of a write that failed or was stopped.
pub fn with_whereabouts(failure: Exit, kept: Outcome<PathBuf>) -> Exit {
    let cause = failure.message.unwrap_or_default();
    match kept {
        Ok(path) => {
            let message = format!("{cause}; the result is saved as {} instead", shown(&path));
            Exit { code: failure.code, message: Some(message) }
        }
        Err(exit) => Exit::failure(format!(
            "{cause}; the result could not be saved elsewhere: {}",
            exit.message.unwrap_or_default()
        )),
    }
}
