//! The one error type.

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or stream could not be read or written.
    Io,
    /// Text is not a valid pattern or number.
    Syntax,
    /// A rule is malformed or belongs to an unsupported family.
    Rule,
    /// An argument does not suit the operation, such as a ragged board.
    Invalid,
    /// A documented size limit was passed, or a pattern is too large for a format.
    TooLarge,
    /// The work does not fit in the memory cap.
    Memory,
    /// The deadline passed.
    Deadline,
    /// The [`CancelToken`](crate::CancelToken) was triggered.
    Cancelled,
}

/// A failure, with its cause and, where there is one, its place in a file.
///
/// The message holds no control characters, so it is safe to print.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<PathBuf>,
    place: Option<(u64, u64)>,
    source: Option<std::io::Error>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        let message = printable(message.as_ref());
        Self(Box::new(Details { kind, message, file: None, place: None, source: None }))
    }

    pub(crate) fn syntax(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Syntax, message)
    }

    pub(crate) fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn too_large(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    /// For a file that this build cannot read. `what` is a singular noun phrase.
    #[cfg(not(feature = "full"))]
    pub(crate) fn missing_feature(what: &str, feature: &str) -> Self {
        Self::invalid(format!("this is {what}, for which macrolife needs its `{feature}` feature"))
    }

    /// `what` is a singular noun phrase, such as "the pattern".
    pub(crate) fn memory(what: &str, cap: usize) -> Self {
        let cap = ByteSize(cap);
        let remedy = if cfg!(target_family = "wasm") {
            "the macrolife command can use all of a computer's memory"
        } else {
            "raise the cap with --memory, or with the memory option in Rust or Python"
        };
        Self::new(ErrorKind::Memory, format!("{what} does not fit in the {cap} of memory allowed; {remedy}"))
    }

    /// Like [`memory`](Self::memory), where the system's limit on addresses has set the cap.
    pub(crate) fn addresses(what: &str, cap: usize, limit: usize) -> Self {
        let (cap, limit) = (ByteSize(cap), ByteSize(limit));
        let cause =
            format!("the system limits this process's address space to {limit}; raise that with ulimit -v or -d");
        Self::new(ErrorKind::Memory, format!("{what} does not fit in the {cap} of memory that can be had: {cause}"))
    }

    /// The same failure under another kind.
    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Puts what was being done in front of the cause.
    pub(crate) fn context(mut self, context: &str) -> Self {
        self.0.message = format!("{}: {}", printable(context), self.0.message);
        self
    }

    /// Puts what may help after the cause.
    pub(crate) fn remedy(mut self, remedy: &str) -> Self {
        self.0.message = format!("{}; {remedy}", self.0.message);
        self
    }

    /// Adds a place, unless the error has a more exact one.
    pub(crate) fn at(mut self, line: u64, column: u64) -> Self {
        self.0.place.get_or_insert((line, column));
        self
    }

    /// For an error in a piece of text that starts on this line of a longer one.
    pub(crate) fn starting_on(mut self, first_line: u64) -> Self {
        let (line, column) = self.0.place.unwrap_or((1, 1));
        self.0.place = Some((first_line + line - 1, column));
        self
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.file.get_or_insert_with(|| path.into());
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the file and the place in it.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file at fault, as it was named.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The line of the input at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.place.map(|place| place.0)
    }

    /// The column of the input at fault, counted from 1.
    pub fn column(&self) -> Option<u64> {
        self.0.place.map(|place| place.1)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{}: ", printable(&file.to_string_lossy()))?;
        }
        if let Some((line, column)) = self.0.place {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|source| source as _)
    }
}

impl From<std::io::Error> for Error {
    /// Also recovers an `Error` that passed through a reader or writer.
    fn from(error: std::io::Error) -> Self {
        error.downcast::<Self>().unwrap_or_else(|error| {
            let mut wrapped = Self::new(ErrorKind::Io, error.to_string());
            wrapped.0.source = Some(error);
            wrapped
        })
    }
}

/// A number of bytes, shown in the largest binary unit that it fills.
struct ByteSize(usize);

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (unit, bits) in [("GiB", 30), ("MiB", 20), ("KiB", 10)] {
            if self.0 >> bits != 0 {
                let tenths = (10.0 * self.0 as f64 / f64::from(1 << bits)).round();
                return write!(f, "{} {unit}", tenths / 10.0);
            }
        }
        write!(f, "{} bytes", self.0)
    }
}

/// Replaces whatever could act as a terminal command or a line break.
pub(crate) fn printable(text: &str) -> String {
    let safe = |c: char| match c {
        '\t' => ' ',
        '\u{2028}' | '\u{2029}' => ' ',
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(safe).collect()
}

/// The start of a user's text, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(48) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
