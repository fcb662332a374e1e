//! Standard output, standard error and the exit code.

use std::error::Error as _;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use macrolife::{Error, ErrorKind};

use crate::signals;

pub const BAD_INPUT: u8 = 1;
const USAGE: u8 = 2;
pub const LIMIT: u8 = 3;
pub const DIFFERENT: u8 = 4;
const INTERRUPTED: u8 = 130;

/// An early end, with what is still to be said about it.
#[derive(Debug)]
pub struct Exit {
    pub code: u8,
    pub message: Option<String>,
}

pub type Outcome<T = ()> = Result<T, Exit>;

impl Exit {
    pub fn failure(message: impl Display) -> Self {
        Self { code: BAD_INPUT, message: Some(message.to_string()) }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { code: USAGE, message: Some(message.to_string()) }
    }

    pub fn interrupted() -> Self {
        Self { code: signals::received().unwrap_or(INTERRUPTED), message: Some("interrupted".into()) }
    }

    /// Puts what was being done in front of the cause.
    pub fn context(self, context: impl Display) -> Self {
        Self { message: self.message.map(|cause| format!("{context}: {cause}")), ..self }
    }

    pub fn silent(code: u8) -> Self {
        Self { code, message: None }
    }
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Cancelled => Self::interrupted(),
            ErrorKind::Deadline | ErrorKind::Memory => Self { code: LIMIT, ..Self::failure(error) },
            _ => Self::failure(error),
        }
    }
}

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Self {
        Error::from(error).into()
    }
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    let exit = outcome.err().unwrap_or_else(|| Exit::silent(signals::received().unwrap_or(0)));
    if let Some(message) = exit.message {
        say(format_args!("error: {message}"));
    }
    signals::die_if_stopped(exit.code);
    exit.code.into()
}

/// What a failure to write to standard output means. A reader that has had enough ends the command quietly.
pub fn output_failure(error: impl Into<Error>) -> Exit {
    let error = error.into();
    let cause = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    match cause.map(io::Error::kind) {
        Some(io::ErrorKind::BrokenPipe) => Exit::silent(0),
        Some(_) => Exit::from(error).context("standard output"),
        None => error.into(),
    }
}

pub fn to_stdout<T>(write: impl FnOnce(&mut dyn Write) -> Result<T, Error>) -> Outcome<T> {
    let mut stdout = io::stdout().lock();
    write(&mut stdout).and_then(|value| Ok(stdout.flush().map(|()| value)?)).map_err(output_failure)
}

pub fn print(text: impl Display) -> Outcome {
    to_stdout(|stdout| Ok(writeln!(stdout, "{text}")?))
}

/// Writes to standard error, where there is nobody to tell about a failure.
pub fn say(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn warn(text: impl Display) {
    say(format_args!("warning: {text}"));
}

pub fn notes<T: Display>(notes: impl IntoIterator<Item = T>) {
    for note in notes {
        say(format_args!("note: {note}"));
    }
}

/// A path as text that cannot act on a terminal.
pub fn shown(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}

/// A bar on standard error, if that is a terminal. It clears itself when dropped.
pub fn progress_bar(length: u64, text: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{bar:12}} {{elapsed_precise}} {text}"))
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(length).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}
