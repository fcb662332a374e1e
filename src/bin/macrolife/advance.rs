//! Advancing under a progress bar, with pauses for checkpoints.

use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar};
use macrolife::{Checkpoint, Error, ErrorKind, Int, Progress, Universe};

use crate::checkpoints::Schedule;
use crate::report::brief;
use crate::{console, signals};

const BAR_LENGTH: u64 = 1000;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

struct Display<'a> {
    bar: ProgressBar,
    start: Int,
    target: &'a Int,
    started: Instant,
    last_shown: Instant,
}

impl Display<'_> {
    fn show(&mut self, progress: Progress<'_>) {
        if self.bar.is_hidden() || self.last_shown.elapsed() < REDRAW_INTERVAL {
            return;
        }
        self.last_shown = Instant::now();
        let done = progress.generation - &self.start;
        let rate = &done * 1000 / self.started.elapsed().as_millis().max(1);
        let position = done * BAR_LENGTH / (self.target - &self.start).max(1.into());
        self.bar.set_position(u64::try_from(position).unwrap_or(0));
        let (generation, memory) = (brief(progress.generation), HumanBytes(progress.memory));
        self.bar.set_message(format!("generation {generation}, {} per second, {memory}", brief(&rate)));
    }
}

pub fn advance(
    life: &mut Universe,
    target: &Int,
    deadline: Option<Instant>,
    mut checkpoints: Option<(&Checkpoint, Schedule)>,
) -> Result<(), Error> {
    let limits = life.limits().clone();
    let bar = console::progress_bar(BAR_LENGTH, "{wide_msg}");
    let started = Instant::now();
    let mut display = Display { bar, start: life.generation().clone(), target, started, last_shown: started };
    loop {
        let pause = checkpoints.as_ref().and_then(|(_, schedule)| schedule.next());
        life.set_limits(limits.clone().deadline(pause.into_iter().chain(deadline).min()));
        let outcome = life.advance_with(target - life.generation(), |progress| {
            signals::poll();
            display.show(progress);
        });
        life.set_limits(limits.clone());
        let is_pause = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Deadline)
            && deadline.is_none_or(|end| Instant::now() < end);
        match &mut checkpoints {
            Some((checkpoint, schedule)) if is_pause => {
                let saved = checkpoint.save(life);
                display.bar.suspend(|| schedule.record(format_args!("generation {}", life.generation()), saved));
            }
            _ => return outcome,
        }
    }
}
