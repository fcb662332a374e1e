//! The viewer's engine thread. It answers every order with a copy of the pattern.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};

use macrolife::{CancelToken, Error, ErrorKind, Format, Int, Limits, Pattern, Point, Universe};

use crate::console::shown;
use crate::signals;

/// How many recent generations are kept, to make stepping back quick.
const RECENT: usize = 4;

pub enum Order {
    Advance(Int),
    Back(Int),
    GoTo(Int),
    Toggle(Point),
    Save(PathBuf),
}

pub struct Answer {
    pub pattern: Pattern,
    pub population: Int,
    /// What to tell the user, and whether it is a failure.
    pub message: Option<(String, bool)>,
}

struct Timeline {
    life: Universe,
    /// The pattern as it was loaded, and then as it was after each edited generation.
    edits: Vec<Pattern>,
    recent: VecDeque<Pattern>,
}

impl Timeline {
    /// Goes to any generation since the start. Going back before an edit undoes it.
    fn go_to(&mut self, generation: Int) -> Result<(), Error> {
        let generation = generation.max(self.edits[0].generation().clone());
        if generation < *self.life.generation() {
            self.edits.retain(|pattern| *pattern.generation() <= generation);
            self.recent.retain(|pattern| *pattern.generation() <= generation);
            let latest = self.recent.back().or(self.edits.last()).cloned().unwrap_or_default();
            self.life = Universe::new(latest.with_limits(self.life.limits().clone()))?;
        }
        self.life.advance_to(generation)
    }

    fn obey(&mut self, order: Order) -> Result<Option<String>, Error> {
        match order {
            Order::Advance(step) => self.life.advance(step)?,
            Order::Back(step) => self.go_to(self.life.generation() - step)?,
            Order::GoTo(generation) => self.go_to(generation)?,
            Order::Toggle(cell) => {
                self.life.set(cell.clone(), u8::from(self.life.get(cell) == 0))?;
                self.recent.clear();
                self.edits.retain(|pattern| pattern.generation() < self.life.generation());
                self.edits.push(self.life.to_pattern()?);
            }
            Order::Save(path) => {
                // Quitting waits for a save, so only a signal stops one.
                let limits = Limits::new().cancel_token(signals::token());
                let notes = self.life.save_with(&path, Format::from_path(&path)?, &limits)?;
                return Ok(Some(
                    [format!("saved {}", shown(&path))].into_iter().chain(notes).collect::<Vec<_>>().join("; "),
                ));
            }
        }
        Ok(None)
    }

    fn answer(&mut self, order: Order) -> Answer {
        let outcome = self.obey(order);
        let copied = self.life.to_pattern().inspect(|pattern| {
            self.recent.drain(..self.recent.len().saturating_sub(RECENT - 1));
            self.recent.push_back(pattern.clone());
        });
        let message = match copied.and(outcome) {
            Err(error) if error.kind() == ErrorKind::Cancelled => None,
            Err(error) => Some((error.to_string(), true)),
            Ok(message) => message.map(|message| (message, false)),
        };
        let pattern = self.recent.back().or(self.edits.last()).cloned().unwrap_or_default();
        Answer { population: pattern.population(), pattern, message }
    }
}

pub struct Engine {
    orders: Option<Sender<(Order, CancelToken)>>,
    answers: Receiver<Answer>,
    thread: Option<std::thread::JoinHandle<()>>,
    token: CancelToken,
    /// Orders that have not been answered.
    pub pending: usize,
}

impl Engine {
    pub fn start(pattern: Pattern) -> Result<Self, Error> {
        let ((orders, inbox), (outbox, answers)) = (channel::<(Order, CancelToken)>(), channel());
        let mut timeline =
            Timeline { life: Universe::new(pattern.clone())?, edits: vec![pattern], recent: VecDeque::new() };
        let thread = std::thread::Builder::new().spawn(move || {
            for (order, token) in inbox {
                timeline.life.set_limits(timeline.life.limits().clone().cancel_token(token));
                let _ = outbox.send(timeline.answer(order));
            }
        })?;
        Ok(Self { orders: Some(orders), answers, thread: Some(thread), token: CancelToken::new(), pending: 0 })
    }

    pub fn order(&mut self, order: Order) {
        self.pending +=
            usize::from(self.orders.as_ref().is_some_and(|orders| orders.send((order, self.token.clone())).is_ok()));
    }

    /// Stops the stepping that has been ordered so far.
    pub fn interrupt(&mut self) {
        std::mem::take(&mut self.token).cancel();
    }

    pub fn answer(&mut self) -> Option<Answer> {
        self.answers.try_recv().ok().inspect(|_| self.pending -= 1)
    }
}

impl Drop for Engine {
    /// Waits for the thread, so that a save that has been ordered is finished.
    fn drop(&mut self) {
        self.interrupt();
        self.orders = None;
        let _ = self.thread.take().map(std::thread::JoinHandle::join);
    }
}
