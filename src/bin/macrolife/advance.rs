//! Advancing under a progress bar, with pauses for checkpoints.

use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar};
use macrolife::{Error, ErrorKind, Format, Int, Progress, Universe};

use crate::report::brief;
use crate::{console, signals};

const BAR_LENGTH: u64 = 1000;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// With less between checkpoints, no step would finish.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);

pub struct Checkpoints<'a> {
    path: &'a Path,
    interval: Duration,
    is_failing: bool,
}

impl<'a> Checkpoints<'a> {
    pub fn new(path: &'a Path, interval: Duration) -> Self {
        Self { path, interval: interval.max(SHORTEST_INTERVAL), is_failing: false }
    }

    /// A failure leaves the last good checkpoint, and is no reason to lose the run too.
    fn save(&mut self, life: &Universe) {
        let saved = life.save_as(self.path, Format::Macrocell);
        let generation = life.generation();
        match (&saved, self.is_failing) {
            (Err(error), false) => console::warn(format_args!(
                "the checkpoint at generation {generation} failed: {error}; the run goes on, any earlier checkpoint \
                 is kept, and it is tried again at each interval"
            )),
            (Ok(_), true) => console::notes([format_args!("the checkpoint at generation {generation} was saved")]),
            _ => {}
        }
        self.is_failing = saved.is_err();
    }
}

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
    mut checkpoints: Option<Checkpoints<'_>>,
) -> Result<(), Error> {
    let options = life.options().clone();
    let bar = console::progress_bar(BAR_LENGTH, "{wide_msg}");
    let started = Instant::now();
    let mut display = Display { bar, start: life.generation().clone(), target, started, last_shown: started };
    loop {
        let pause = checkpoints.as_ref().and_then(|checkpoints| Instant::now().checked_add(checkpoints.interval));
        life.set_options(options.clone().deadline(pause.into_iter().chain(deadline).min()));
        let outcome = life.advance_with(target - life.generation(), |progress| {
            signals::poll();
            display.show(progress);
        });
        life.set_options(options.clone());
        let is_pause = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Deadline)
            && deadline.is_none_or(|end| Instant::now() < end);
        match &mut checkpoints {
            Some(checkpoints) if is_pause => display.bar.suspend(|| checkpoints.save(life)),
            _ => return outcome,
        }
    }
}
