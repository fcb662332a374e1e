//! Patterns from standard input. A thread reads them, so that a program that is slow to print holds up no signal or save.

use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use macrolife::{Error, Options, Pattern, Rule, Search};

use super::monitor::Monitor;
use crate::console::{Exit, Outcome};
use crate::signals;

/// So many patterns may wait to be counted.
const QUEUE_LENGTH: usize = 64;
/// Those that come within this time are counted together.
const GATHERING_TIME: Duration = Duration::from_millis(100);

pub struct Piped {
    first: Option<Pattern>,
    rest: Receiver<Result<Pattern, Error>>,
}

fn in_input(error: Error) -> Exit {
    Exit::from(error).context("standard input")
}

impl Piped {
    /// Waits for the first pattern, up to the deadline.
    pub fn open(options: Options, deadline: Option<Instant>) -> Outcome<Self> {
        let (sender, rest) = sync_channel(QUEUE_LENGTH);
        std::thread::Builder::new().spawn(move || match Pattern::read_each(std::io::stdin().lock(), &options) {
            Ok(mut patterns) => patterns.try_for_each(|pattern| sender.send(pattern)),
            Err(error) => sender.send(Err(error)),
        })?;
        let patience = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        match rest.recv_timeout(patience) {
            Ok(first) => Ok(Self { first: Some(first.map_err(in_input)?), rest }),
            Err(RecvTimeoutError::Timeout) => Ok(Self { first: None, rest }),
            Err(RecvTimeoutError::Disconnected) => Err(Exit::failure("standard input has no RLE and no apgcode")),
        }
    }

    /// That of the first pattern.
    pub fn rule(&self) -> Option<Rule> {
        self.first.as_ref().map(|pattern| pattern.rule().clone())
    }

    /// Counts them all, or as many as come before an error.
    pub fn count(mut self, search: &mut Search, monitor: &mut Monitor<'_>) -> Result<(), Error> {
        let before = search.soups();
        let mut end = None;
        while end.is_none() {
            signals::poll();
            let until = Instant::now() + GATHERING_TIME;
            let gathered = std::iter::from_fn(|| {
                match self.rest.recv_timeout(until.checked_duration_since(Instant::now())?) {
                    Ok(Ok(pattern)) => return Some(pattern),
                    Ok(Err(error)) => end = Some(Err(error)),
                    Err(RecvTimeoutError::Disconnected) => end = Some(Ok(())),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                None
            });
            let counted = search.count(self.first.take().into_iter().chain(gathered));
            monitor.update(search, search.soups() - before);
            counted?;
        }
        end.unwrap_or(Ok(()))
    }
}
