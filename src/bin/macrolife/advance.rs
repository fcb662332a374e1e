//! Advancing under a progress bar, with pauses for checkpoints.

use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanDuration, ProgressBar};
use macrolife::{Checkpoint, Error, ErrorKind, Int, Progress, Universe};

use crate::checkpoints::Schedule;
use crate::forecast::Forecast;
use crate::report::brief;
use crate::{console, signals};

const BAR_LENGTH: u64 = 1000;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// A progress bar, with the rate and the time left.
pub struct Display<'a> {
    bar: ProgressBar,
    start: Int,
    target: &'a Int,
    started: Instant,
    last_shown: Instant,
    forecast: Forecast,
}

impl<'a> Display<'a> {
    pub fn new(start: &Int, target: &'a Int) -> Self {
        let bar = console::progress_bar(BAR_LENGTH, "{wide_msg}");
        let (started, forecast) = (Instant::now(), Forecast::new(start.clone()));
        Self { bar, start: start.clone(), target, started, last_shown: started, forecast }
    }

    /// Hides the bar while something is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub fn show(&mut self, progress: Progress<'_>) {
        signals::poll();
        if self.bar.is_hidden() {
            return;
        }
        let now = self.started.elapsed();
        self.forecast.note(now, progress.generation);
        if self.last_shown.elapsed() < REDRAW_INTERVAL {
            return;
        }
        self.last_shown = Instant::now();
        let position = (progress.generation - &self.start) * BAR_LENGTH / (self.target - &self.start).max(1.into());
        self.bar.set_position(u64::try_from(position).unwrap_or(0));
        let parts = [
            Some(format!("generation {}", brief(progress.generation))),
            self.forecast.per_second().map(|rate| format!("{}/s", brief(&rate))),
            self.forecast.time_left(now, self.target).map(|left| format!("{:#} left", HumanDuration(left))),
            Some(HumanBytes(progress.memory).to_string()),
        ];
        self.bar.set_message(parts.into_iter().flatten().collect::<Vec<_>>().join(", "));
    }
}

pub fn advance(
    life: &mut Universe,
    target: &Int,
    deadline: Option<Instant>,
    mut checkpoints: Option<(&Checkpoint, Schedule)>,
) -> Result<(), Error> {
    let limits = life.limits().clone();
    let mut display = Display::new(life.generation(), target);
    loop {
        let pause = checkpoints.as_ref().and_then(|(_, schedule)| schedule.next());
        life.set_limits(limits.clone().deadline(pause.into_iter().chain(deadline).min()));
        let outcome = life.advance_with(target - life.generation(), |progress| display.show(progress));
        life.set_limits(limits.clone());
        let is_pause = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Deadline)
            && deadline.is_none_or(|end| Instant::now() < end);
        match &mut checkpoints {
            Some((checkpoint, schedule)) if is_pause => {
                let saved = checkpoint.save(life);
                display.suspend(|| schedule.record(format_args!("generation {}", life.generation()), saved));
            }
            _ => return outcome,
        }
    }
}
