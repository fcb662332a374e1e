//! Finds the generations at which a region is, or is not, what it is held against.
//!
//! The engine records the region's history a step at a time. The difference between that and the standard's is another
//! history, whose moments with cells are the answer. Where the two are the same, that takes one comparison of ids.

use super::standard::{Question, Run, Standard, set_aside};
use crate::analysis::period::milestones::Milestones;
use crate::engine::{Engine, Histories, Loop, Observer, Settings};
use crate::error::{ErrorKind, Result};
use crate::geometry::Rect;
use crate::limits::Lease;
use crate::number::Int;
use crate::store::{EMPTY, Id};
use crate::tree::{Combine, Extent, Snapshot};

/// The histories get one part in this many of the budget.
const HISTORY_PARTS: usize = 8;

/// The moments of the events among 2^`exponent` generations.
struct Found {
    start: Int,
    exponent: u32,
    moments: Id,
}

pub(crate) struct RegionWatch {
    run: Run,
    milestones: Milestones,
    standard: Standard,
    /// Whether an event is that the region is like the standard, and not that it differs.
    seeks_likeness: bool,
    /// Under B0 without S8, the whole region at the generations at which its background is not the standard's.
    inversion: Option<Loop>,
    histories: Histories,
    _room: Lease,
    start: Int,
    last: Int,
    /// All the events before this generation have been told.
    next: Int,
    found: Option<Found>,
    /// The exponent of the longest history that has had room to be compared.
    longest: u32,
}

impl RegionWatch {
    /// Watches from the pattern's generation up to and with the `last`. The region is some rectangles on its grid.
    pub fn new(
        pattern: &Snapshot,
        region: &[Rect],
        question: Question,
        last: Int,
        settings: &Settings,
    ) -> Result<Self> {
        let (start, shape, budget) = (pattern.generation().clone(), pattern.rule().shape(), &settings.limits.budget);
        let mut limits = settings.limits.clone();
        let room;
        (limits.budget, room) = set_aside(budget, "the region's history", budget.leasable() / HISTORY_PARTS)?;
        let mut histories = Histories::new(region, &(&last - &start + 1), shape.planes(), &limits)?;
        let seeks_likeness = matches!(question, Question::Matches(_));
        let [plain, inverted] = [EMPTY, histories.mask.root];
        let (standard, inversion) = match question {
            Question::Changes { period } => {
                let is_odd = shape.is_odd(&period);
                let inversion = is_odd.then(|| Loop::of_frames(&[plain, inverted], &period, &start, &mut histories));
                (Standard::FirstLap { period }, inversion)
            }
            Question::Occupied => (Standard::Laps(Loop::of_frames(&[plain], &1.into(), &start, &mut histories)), None),
            Question::Matches(cells) => {
                let frame = histories.import_frame(&cells.store, cells.tree)?;
                let turns =
                    if cells.background() == pattern.background() { [plain, inverted] } else { [inverted, plain] };
                let mut repeated = |frames: &[Id]| Loop::of_frames(frames, &1.into(), &start, &mut histories);
                (Standard::Laps(repeated(&[frame])), pattern.rule().background_flips().then(|| repeated(&turns)))
            }
            Question::Differs(other) => {
                let mut settings = settings.clone();
                let room;
                let half_of_rest = (budget.leasable() - budget.leasable() / HISTORY_PARTS) / 2;
                (settings.limits.budget, room) = set_aside(budget, "the other pattern", half_of_rest)?;
                (Standard::Run(Run::new(Engine::new(other, settings)?).into(), room), None)
            }
        };
        Ok(Self {
            run: Run::new(Engine::new(pattern.clone(), settings.clone())?),
            milestones: Milestones::new(pattern.clone(), 1),
            standard,
            seeks_likeness,
            inversion,
            histories,
            _room: room,
            next: start.clone(),
            start,
            last,
            found: None,
            longest: u32::MAX,
        })
    }

    /// Exchanges its engine for one with warm caches, which is anywhere on the same run.
    pub fn swap_engine(&mut self, engine: &mut Engine) {
        std::mem::swap(&mut self.run.engine, engine);
    }

    /// Changes the deadline and the cancellation.
    pub fn change_limits(&mut self, change: impl Fn(&mut Settings)) {
        change(&mut self.run.engine.settings);
        self.histories.store.obey(&self.run.engine.settings.limits);
        if let Standard::Run(other, _) = &mut self.standard {
            change(&mut other.engine.settings);
        }
    }

    /// The generation up to which all events have been told. It is one before the start until that has been looked at.
    pub fn proved_to(&self) -> Int {
        &self.next - 1
    }

    /// The next event, or `None` if there is no more. After an error it can be asked again.
    pub fn next(&mut self, observe: Observer<'_>) -> Result<Option<Int>> {
        while self.next <= self.last {
            self.run.engine.settings.limits.check()?;
            let Some(Found { start, exponent, moments }) = &self.found else {
                self.look_further(observe)?;
                continue;
            };
            let end = start + Int::power_of_two(*exponent);
            let event = self.histories.store.first_moment(*moments, *exponent, &(&self.next - start));
            let event = event.map(|moment| start + moment);
            self.next = event.as_ref().map_or(end.clone(), |event| event + 1);
            self.found.take_if(|_| self.next == end);
            if event.is_some() {
                return Ok(event);
            }
        }
        Ok(None)
    }

    /// The cells at a generation that has been passed. It is quick for the last event.
    pub fn cells_at(&mut self, generation: &Int, observe: Observer<'_>) -> Result<Snapshot> {
        self.milestones.go_to(&mut self.run.engine, generation, observe)?;
        self.run.engine.snapshot(&self.run.engine.settings.limits.budget)
    }

    /// The latest cells that are at hand and before which no event is untold.
    pub fn latest_cells(&self) -> Result<Snapshot> {
        let engine = &self.run.engine;
        if *engine.generation() <= self.next {
            return engine.snapshot(&engine.settings.limits.budget);
        }
        Ok(self.milestones.before(&self.next).clone())
    }

    fn collect(&mut self) {
        self.histories.collect(&mut (&mut self.run.recording.tape, (&mut self.standard, &mut self.inversion)));
    }

    /// Records some more of a run, or compares what has been recorded.
    fn look_further(&mut self, observe: Observer<'_>) -> Result<()> {
        if self.histories.is_collection_due() {
            self.collect();
        }
        let mut end = self.run.recording.tape.end().clone();
        if end == self.next {
            return self.record(observe);
        }
        match &mut self.standard {
            Standard::FirstLap { period } if &self.start + &*period > self.next => {
                self.next = end.min(&self.start + &*period);
                return self.run.recording.tape.compact(&mut self.histories);
            }
            Standard::FirstLap { period } => {
                let (lap, start) = (self.run.recording.tape.clone(), self.start.clone());
                self.standard = Standard::Laps(Loop::new(lap, start, period.clone(), &mut self.histories));
            }
            Standard::Run(other, _) if *other.recording.tape.end() == self.next => {
                other.recording.forget_before(&self.next, &mut self.histories)?;
                return other.record(&mut self.histories, &self.last, observe);
            }
            Standard::Run(other, _) => end = end.min(other.recording.tape.end().clone()),
            Standard::Laps(_) => {}
        }
        let exponent =
            self.run.recording.tape.longest_at(&self.next).min((end - &self.next).bits() - 1).min(self.longest);
        match self.moments(exponent) {
            Ok(moments) => self.found = Some(Found { start: self.next.clone(), exponent, moments }),
            Err(error) if error.kind() == ErrorKind::Memory && self.longest > 0 => {
                self.longest = exponent.saturating_sub(1);
                self.collect();
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn record(&mut self, observe: Observer<'_>) -> Result<()> {
        if *self.run.engine.generation() != self.next {
            self.milestones.go_to(&mut self.run.engine, &self.next, observe)?;
        }
        self.milestones.note(&self.run.engine);
        if !matches!(self.standard, Standard::FirstLap { .. }) {
            self.run.recording.forget_before(&self.next, &mut self.histories)?;
        }
        self.run.record(&mut self.histories, &self.last, observe)
    }

    /// The moments of the events among the next 2^`exponent` generations.
    fn moments(&mut self, exponent: u32) -> Result<Id> {
        let Self { histories, next, .. } = self;
        let extent = histories.extent(exponent);
        let history = self.run.recording.tape.read(histories, next, exponent)?;
        let mut standard = match &self.standard {
            Standard::Laps(laps) => laps.read(histories, next, exponent)?,
            Standard::Run(other, _) => other.recording.tape.read(histories, next, exponent)?,
            Standard::FirstLap { .. } => history,
        };
        if let Some(inversion) = &self.inversion {
            let inversion = inversion.read(histories, next, exponent)?;
            standard = histories.store.combine_histories(Combine::Xor, [standard, inversion], extent)?;
        }
        let store = &mut histories.store;
        let difference = store.combine_histories(Combine::Xor, [history, standard], extent)?;
        let differing = store.moments(difference, extent)?;
        if !self.seeks_likeness {
            return Ok(differing);
        }
        let all = store.all_moments(exponent)?;
        store.combine_histories(Combine::Outside, [all, differing], Extent::of_moments(exponent))
    }
}
