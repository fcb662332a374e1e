//! Files: those that are read, and those that are replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// A file that appears under its name only when it is [committed](Self::commit).
///
/// The bytes go to a temporary file beside it, which is synced and renamed, so a crash or a full
/// disk leaves the previous file whole. A symbolic link is followed and permissions are kept.
/// Devices and pipes are written directly.
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    /// The temporary file and the path that it replaces.
    rename: Option<(TempPath, PathBuf)>,
    name: PathBuf,
}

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

impl OutputFile {
    /// Starts a file.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref()).map_err(|error| Error::from(error).in_file(path.as_ref()))
    }

    /// Fails if a file could not be written here, and changes nothing.
    pub fn check(path: impl AsRef<Path>) -> Result<()> {
        if is_stream(path.as_ref()) { Ok(()) } else { Self::create(path).map(drop) }
    }

    fn open(path: &Path) -> io::Result<Self> {
        if is_stream(path) {
            return Ok(Self { file: File::options().append(true).open(path)?, rename: None, name: path.into() });
        }
        let mut target = path.to_owned();
        for _ in 0..40 {
            let Ok(next) = fs::read_link(&target) else { break };
            target = folder_of(&target).join(next);
        }
        let previous = match fs::metadata(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        if previous.as_ref().is_some_and(fs::Metadata::is_dir)
            || path.to_string_lossy().ends_with(std::path::is_separator)
        {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if previous.is_some() {
            // Renaming would succeed even over a file that is protected from writing.
            File::options().write(true).open(&target)?;
        }
        fs::metadata(folder_of(&target))?;
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".macrolife-")
            .suffix(".tmp")
            .make_in(folder_of(&target), create)?
            .into_parts();
        if let Some(previous) = previous {
            file.set_permissions(previous.permissions())?;
        }
        Ok(Self { file, rename: Some((temporary, target)), name: path.into() })
    }

    /// Puts the file in place.
    pub fn commit(self) -> Result<()> {
        let Some((temporary, target)) = self.rename else { return Ok(()) };
        let renamed = self.file.sync_all().and_then(|()| Ok(temporary.persist(&target)?));
        renamed.map_err(|error| Error::from(error).in_file(&self.name))?;
        // Not every system can sync a folder, and the file is in place either way.
        let _ = File::open(folder_of(&target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.file.write(buffer)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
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
