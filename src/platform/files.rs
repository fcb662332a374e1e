//! Paths, and reading files.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Whether the path is a device, a pipe or an open descriptor, none of which can be replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    let descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|prefix| path.starts_with(prefix));
    descriptor || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path that a chain of symbolic links ends at, whether or not that exists.
pub(super) fn behind_links(path: &Path) -> PathBuf {
    /// Linux follows no more.
    const MOST_LINKS: usize = 40;

    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&target) else { break };
        target = folder_of(&target).join(next);
    }
    target
}

/// Reads a file with `read`, and names the file in any error.
pub(crate) fn read_with<T>(path: &Path, read: impl FnOnce(File) -> Result<T>) -> Result<T> {
    File::open(path).map_err(Error::from).and_then(read).map_err(|error| error.in_file(path))
}

/// At most the first `length` bytes of a file.
pub(crate) fn start_of(path: &Path, length: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read_with(path, |file| Ok(file.take(length as u64).read_to_end(&mut bytes)?))?;
    Ok(bytes)
}
