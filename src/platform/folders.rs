//! The folders that hold rule files.

use std::env;
use std::path::{Path, PathBuf};

/// The folders in an environment variable that lists them as `PATH` does.
pub(crate) fn listed_in(variable: &str) -> Vec<PathBuf> {
    let Some(list) = env::var_os(variable) else { return Vec::new() };
    env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

/// Where Golly keeps a user's rules, and then where it is installed with its own.
pub(crate) fn of_gollys_rules() -> Vec<PathBuf> {
    let under = |variable: &str, path: &str| Some(Path::new(&env::var_os(variable)?).join(path));
    let folders = if cfg!(windows) {
        vec![under("APPDATA", "Golly/Rules")]
    } else if cfg!(target_os = "macos") {
        vec![under("HOME", "Library/Application Support/Golly/Rules")]
    } else {
        vec![
            under("HOME", ".golly/Rules"),
            under("XDG_DATA_HOME", "golly/Rules").or(under("HOME", ".local/share/golly/Rules")),
            Some("/usr/local/share/golly/Rules".into()),
            Some("/usr/share/golly/Rules".into()),
        ]
    };
    folders.into_iter().flatten().collect()
}

/// The file in a folder that has this name but for letter case, if there is just one.
pub(crate) fn in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut alike = folder.read_dir().ok()?.flatten().filter(|entry| entry.file_name().eq_ignore_ascii_case(name));
    alike.next().filter(|_| alike.next().is_none()).map(|entry| entry.path())
}
