//! What tables and trees share: lines that know their place, and the number of states.

use crate::error::{Error, ErrorKind, Result, excerpt};

/// A line without its comment and outer spaces. It is not empty.
#[derive(Clone)]
pub(super) struct Line {
    pub number: u64,
    pub text: String,
}

impl Line {
    pub fn error(&self, cause: impl AsRef<str>) -> Error {
        Error::new(ErrorKind::Rule, cause).at(self.number, 1)
    }

    /// Reads the number of states in a line's value.
    pub fn states(&self, value: &str) -> Result<u16> {
        let states = value.parse().ok().filter(|states| (2..=256).contains(states));
        states.ok_or_else(|| self.error(format!("the number of states is `{}`, but must be 2 to 256", excerpt(value))))
    }

    /// Checks a state that stands on this line.
    pub fn state(&self, state: u64, states: u16) -> Result<u8> {
        if state >= states.into() {
            return Err(self.error(format!("state {state} does not exist in a rule of {states} states")));
        }
        Ok(state as u8)
    }

    /// The error for a line under which a dead cell among dead cells is born.
    pub fn live_background(&self) -> Error {
        self.error("this makes empty space come alive, which a rule file cannot do exactly")
    }
}
