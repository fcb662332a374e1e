//! Files that are replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::files::{behind_links, folder_of, is_stream};
use crate::error::{Error, Result};

/// A file that appears under its name only when it is [committed](Self::commit).
///
/// The bytes go to a temporary file beside it, which is synced and renamed, so a crash or a full
/// disk leaves the previous file whole. A symbolic link is followed. Permissions are kept, and so are the owner and
/// the group as far as the user may give a file to them. Devices and pipes are written directly.
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    /// The path to replace, unless the file is written directly.
    target: Option<PathBuf>,
    /// The temporary file's name, unless it has none yet.
    temporary: Option<TempPath>,
    name: PathBuf,
}

/// Calls `make` with a free name for a temporary file in a folder.
fn make_temporary<T>(folder: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".macrolife-").suffix(".tmp").make_in(folder, make)
}

/// The error for a file that is not at fault itself, as its folder takes no new ones.
pub(super) fn in_folder(error: io::Error, folder: &Path) -> Error {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    Error::from(error).context(&format!("no file can be made in the folder {}", folder.display()))
}

/// Files without a name, which vanish however the process ends.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    const DESCRIPTORS: &str = "/proc/self/fd";
    /// That of any new file, before the umask.
    const MODE: Mode = Mode::from_raw_mode(0o666);

    /// Not every file system has them.
    pub fn create(folder: &Path) -> Option<File> {
        let file = open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, MODE).ok()?;
        Path::new(DESCRIPTORS).exists().then(|| file.into())
    }

    pub fn give_name(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, format!("{DESCRIPTORS}/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn give_name(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

fn copy_access(previous: &fs::Metadata, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, while anybody may choose among their own groups.
        let _ = fchown(file, None, Some(previous.gid()));
        let _ = fchown(file, Some(previous.uid()), None);
    }
    file.set_permissions(previous.permissions())
}

impl OutputFile {
    /// Starts a file.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref()).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Fails if a file could not be written here, and changes nothing.
    pub fn check(path: impl AsRef<Path>) -> Result<()> {
        if is_stream(path.as_ref()) { Ok(()) } else { Self::create(path).map(drop) }
    }

    fn open(path: &Path) -> Result<Self> {
        if is_stream(path) {
            let file = File::options().append(true).open(path)?;
            return Ok(Self { file, target: None, temporary: None, name: path.into() });
        }
        let target = behind_links(path);
        let folder = folder_of(&target);
        // Its `.` can be reached only if it is a folder that the user may enter.
        fs::metadata(folder.join(".")).map_err(|error| in_folder(error, folder))?;
        let previous = match fs::metadata(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        if previous.as_ref().is_some_and(fs::Metadata::is_dir)
            || path.to_string_lossy().ends_with(std::path::is_separator)
        {
            return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
        }
        if previous.is_some() {
            // Renaming would succeed even over a file that is protected from writing.
            File::options().write(true).open(&target)?;
        }
        let (file, temporary) = match unnamed::create(folder) {
            Some(file) => (file, None),
            None => {
                let made = make_temporary(folder, |name| File::create_new(name));
                let (file, name) = made.map_err(|error| in_folder(error, folder))?.into_parts();
                (file, Some(name))
            }
        };
        if let Some(previous) = previous {
            copy_access(&previous, &file)?;
        }
        Ok(Self { file, target: Some(target), temporary, name: path.into() })
    }

    /// Puts the file in place.
    pub fn commit(self) -> Result<()> {
        let Self { file, target: Some(target), temporary, name } = self else { return Ok(()) };
        let folder = folder_of(&target);
        let replace = || -> Result<()> {
            file.sync_all()?;
            let temporary = match temporary {
                Some(temporary) => temporary,
                None => make_temporary(folder, |name| unnamed::give_name(&file, name))
                    .map_err(|error| in_folder(error, folder))?
                    .into_temp_path(),
            };
            temporary.persist(&target).map_err(|failure| in_folder(failure.error, folder))
        };
        replace().map_err(|error| error.in_file(&name))?;
        // Not every system can sync a folder, and the file is in place either way.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// The same kind of error, which names the file.
    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), Error::from(error).in_file(&self.name))
    }
}

impl Write for OutputFile {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.file.write(buffer).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
