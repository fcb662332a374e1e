//! A region's history over any number of generations, in the pieces in which it came.

use std::collections::VecDeque;

use super::histories::Histories;
use crate::error::Result;
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Memoised, Roots};

/// A tape of more pieces than this is worth making into few.
const MOST_PIECES: usize = 1024;

#[derive(Clone)]
enum Content {
    /// One history, of 2^`exponent` generations.
    Step {
        history: Id,
        exponent: u32,
    },
    /// The same frame in every generation.
    Still(Id),
    Laps(Loop),
}

#[derive(Clone)]
struct Piece {
    start: Int,
    end: Int,
    content: Content,
}

#[derive(Clone)]
pub(crate) struct Tape {
    pieces: VecDeque<Piece>,
    /// The generation after the last.
    end: Int,
}

/// Some generations of a tape, again and again.
#[derive(Clone)]
pub(crate) struct Loop {
    lap: Tape,
    start: Int,
    period: Int,
    name: Id,
}

impl Roots for Tape {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        for piece in &mut self.pieces {
            match &mut piece.content {
                Content::Step { history, .. } | Content::Still(history) => visit(history),
                Content::Laps(laps) => laps.visit_roots(visit),
            }
        }
    }
}

impl Roots for Loop {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        self.lap.visit_roots(visit);
    }
}

impl Tape {
    pub fn new(start: Int) -> Self {
        Self { pieces: VecDeque::new(), end: start }
    }

    pub fn end(&self) -> &Int {
        &self.end
    }

    fn push(&mut self, generations: Int, content: Content) {
        let end = &self.end + generations;
        self.pieces.push_back(Piece { start: std::mem::replace(&mut self.end, end.clone()), end, content });
    }

    pub fn add_step(&mut self, history: Id, exponent: u32) {
        self.push(Int::power_of_two(exponent), Content::Step { history, exponent });
    }

    pub fn add_still(&mut self, frame: Id, generations: impl Into<Int>) {
        let generations = generations.into();
        match self.pieces.back_mut() {
            _ if generations == 0 => {}
            Some(Piece { end, content: Content::Still(last), .. }) if *last == frame => {
                self.end += generations;
                end.clone_from(&self.end);
            }
            _ => self.push(generations, Content::Still(frame)),
        }
    }

    pub fn add_laps(&mut self, laps: Loop, generations: Int) {
        if generations > 0 {
            self.push(generations, Content::Laps(laps));
        }
    }

    pub fn forget_before(&mut self, generation: &Int) {
        while self.pieces.pop_front_if(|piece| piece.end <= *generation).is_some() {}
    }

    /// Makes few pieces of many.
    pub fn compact(&mut self, histories: &mut Histories) -> Result<()> {
        if self.pieces.len() <= MOST_PIECES {
            return Ok(());
        }
        let mut compact = Self::new(self.pieces[0].start.clone());
        while compact.end < self.end {
            let exponent = (&self.end - &compact.end).bits() - 1;
            compact.add_step(self.read(histories, &compact.end, exponent)?, exponent);
        }
        *self = compact;
        Ok(())
    }

    fn piece_at(&self, generation: &Int) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.end <= *generation)]
    }

    /// The exponent of the longest history from this generation on that is cheap to read.
    pub fn longest_at(&self, generation: &Int) -> u32 {
        let piece = self.piece_at(generation);
        let fitting = (&piece.end - generation).bits() - 1;
        match piece.content {
            Content::Step { .. } => fitting.min((generation - &piece.start).trailing_zeros()),
            Content::Still(_) => fitting,
            // The stretches double, so that the first event in a lap is found at the cost of that lap.
            Content::Laps(_) => fitting.min((generation - &piece.start).bits()),
        }
    }

    /// The history of 2^`exponent` generations from `start` on, all of which are on the tape.
    pub fn read(&self, histories: &mut Histories, start: &Int, exponent: u32) -> Result<Id> {
        let piece = self.piece_at(start);
        if start + Int::power_of_two(exponent) > piece.end {
            return in_halves(histories, start, exponent, |histories, start| self.read(histories, start, exponent - 1));
        }
        match &piece.content {
            &Content::Still(frame) => histories.store.held(frame, histories.extent(exponent)),
            Content::Laps(laps) => laps.read(histories, start, exponent),
            &Content::Step { history, exponent: whole } => {
                let offset = start - &piece.start;
                let mut aligned = |offset: &Int| {
                    let half = |part, exponent: u32| {
                        histories.store.half(part, histories.extent(exponent + 1), offset.bit(exponent))
                    };
                    (exponent..whole).rev().try_fold(history, half)
                };
                let first = aligned(&offset)?;
                if offset.trailing_zeros() >= exponent {
                    return Ok(first);
                }
                let second = aligned(&(&offset + Int::power_of_two(exponent)))?;
                let name = histories.new_name();
                histories.store.shifted([first, second], histories.extent(exponent), &offset, name)
            }
        }
    }
}

/// A history from its two halves, which `read` gives for their starts.
fn in_halves(
    histories: &mut Histories,
    start: &Int,
    exponent: u32,
    read: impl Fn(&mut Histories, &Int) -> Result<Id>,
) -> Result<Id> {
    let earlier = deeper(exponent, || read(histories, start))?;
    let later = deeper(exponent, || read(histories, &(start + Int::power_of_two(exponent - 1))))?;
    histories.store.concatenate([earlier, later], histories.extent(exponent))
}

impl Loop {
    /// The tape holds `period` generations from `start` on.
    pub fn new(lap: Tape, start: Int, period: Int, histories: &mut Histories) -> Self {
        Self { lap, start, period, name: histories.new_name() }
    }

    /// From `start` on, it shows each of these frames for so many generations, in turn.
    pub fn of_frames(frames: &[Id], each: &Int, start: &Int, histories: &mut Histories) -> Self {
        let mut lap = Tape::new(start.clone());
        for &frame in frames {
            lap.add_still(frame, each);
        }
        Self::new(lap, start.clone(), each * frames.len(), histories)
    }

    /// The history of 2^`exponent` generations from any start that is not before its own.
    pub fn read(&self, histories: &mut Histories, start: &Int, exponent: u32) -> Result<Id> {
        let phase = (start - &self.start) % &self.period;
        let start = &self.start + &phase;
        if &phase + Int::power_of_two(exponent) <= self.period {
            return self.lap.read(histories, &start, exponent);
        }
        let mut question = Id::value(exponent);
        for byte in phase.to_le_bytes() {
            question = histories.store.join([question, Id::value(byte.into()), EMPTY, EMPTY])?;
        }
        let memo = histories.store.join([question, self.name, EMPTY, Memoised::Laps.tag()])?;
        if let Some(known) = histories.store.result(memo) {
            return Ok(known);
        }
        let read = |histories: &mut Histories, start: &Int| self.read(histories, start, exponent - 1);
        let history = in_halves(histories, &start, exponent, read)?;
        histories.store.set_result(memo, history);
        Ok(history)
    }
}
