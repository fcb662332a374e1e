//! Keeps two processes from working on one file.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::files::{behind_links, folder_of, is_stream};
use super::output::in_folder;
use crate::error::{Error, Result};

/// The sole right to replace a file, among the processes that ask for it. It ends when it is dropped, or however the
/// process ends.
///
/// Each save puts a new file under the name, so the system's lock is on `.NAME.lock` beside it. Devices and pipes are
/// not locked, nor is anything on a file system that has no locks.
#[derive(Debug)]
pub struct FileLock {
    path: PathBuf,
    /// The file that is locked, and its path.
    held: Option<(File, PathBuf)>,
}

/// Whether the path still leads to this file, which an earlier holder may have removed.
#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;

    let inode = file.metadata()?.ino();
    Ok(fs::metadata(path).is_ok_and(|found| found.ino() == inode))
}

#[cfg(not(unix))]
fn is_at(_: &File, path: &Path) -> io::Result<bool> {
    path.try_exists()
}

fn lock_beside(target: &Path) -> Result<(File, PathBuf)> {
    let mut name = OsString::from(".");
    name.extend([target.file_name().unwrap_or_default(), ".lock".as_ref()]);
    let folder = folder_of(target);
    let path = std::path::absolute(folder.join(name))?;
    loop {
        let file = File::options().append(true).create(true).open(&path).map_err(|error| in_folder(error, folder))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another process is working on this file").into());
        }
        if is_at(&file, &path)? {
            return Ok((file, path));
        }
    }
}

impl FileLock {
    /// Fails at once if another has the lock. The file need not exist.
    pub fn take(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let held = (!is_stream(path)).then(|| lock_beside(&behind_links(path))).transpose();
        Ok(Self { path: path.into(), held: held.map_err(|error: Error| error.in_file(path))? })
    }

    /// The path that the lock was taken for.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether that is a device or a pipe, to which each save adds.
    pub fn is_stream(&self) -> bool {
        self.held.is_none()
    }

    /// Whether that is a file with anything in it.
    pub fn has_contents(&self) -> bool {
        !self.is_stream() && fs::metadata(&self.path).is_ok_and(|found| found.len() > 0)
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        if let Some((file, path)) = &self.held
            && is_at(file, path).unwrap_or(false)
        {
            // One that stays does no harm.
            let _ = fs::remove_file(path);
        }
    }
}
