//! What a pattern is.
//!
//! Two searches take turns by counts of work, so the verdict does not depend on the clock. A limit
//! can only keep it from being reached.

use std::time::Duration;

use super::lists::all_listed;
use super::period::{Cycle, PeriodSearch};
use super::settle::{Fate, Settling};
use super::study::{Counted, Study};
use crate::engine::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Point;
use crate::limits::{MILLISECOND, Work};
use crate::number::{Int, gcd};
use crate::platform::clock;
use crate::tree::Snapshot;

/// How long to look when there is no deadline.
const DEFAULT_TIME: Duration = Duration::from_secs(5);
/// How much to spend on whether a pattern is a gun of a given period, when there is no deadline.
const DEFAULT_WORK: Work = 5000 * MILLISECOND;
/// So much is done however late it is, so that common patterns are decided on a machine of any speed:
/// under the default time, and under a caller's own deadline.
const GRACE_BY_DEFAULT: Work = 500 * MILLISECOND;
const GRACE_UNDER_DEADLINE: Work = 10 * MILLISECOND;
/// Periods up to this are tried one by one, before anything else.
const SHORT_PERIODS: u64 = 512;
/// The first search by leaps notes this many generations. It leaps once for every [`STEPS_PER_LEAP`].
const FIRST_STRIDE: u64 = 128;
const STEPS_PER_LEAP: u64 = 8;
/// Watching the pattern settle decides more patterns, so it gets this many times the work of leaping.
const WATCHING_SHARE: Work = 3;
/// A proof cannot be paused, so it waits for a turn of at least one part in this many of its work.
const PROOF_PARTS: Work = 3;
/// Objects larger than this on a side, or with a longer period, get no apgcode.
const MAX_CODED_SIDE: u32 = 256;
const MAX_CODED_PERIOD: i64 = 1 << 16;

pub(crate) enum Verdict {
    Empty,
    Periodic { period: Int, displacement: Point, apgcode: Option<String>, name: Option<&'static str> },
    Gun { period: Int, emits: Vec<Counted> },
    Methuselah { lifespan: Int, population: Int },
    Undecided { searched: Int, cause: Error },
}

/// Whether an error only says that time, memory or some size ran out.
fn is_limit(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Deadline | ErrorKind::Memory | ErrorKind::TooLarge)
}

struct Inquiry<'a> {
    pattern: &'a Snapshot,
    study: &'a Study,
    search: PeriodSearch<'a>,
    /// Absent where the rule has no [objects](Study::has_objects), and once it has run out of room.
    settling: Option<Settling<'a>>,
    /// Why it was given up, if more memory would have helped.
    lack_of_memory: Option<Error>,
    watched: i64,
}

impl<'a> Inquiry<'a> {
    fn verdict(pattern: &'a Snapshot, study: &'a Study) -> Result<Verdict> {
        let search = PeriodSearch::new(pattern, &study.settings)?;
        let mut inquiry = Self { pattern, study, search, settling: None, lack_of_memory: None, watched: 0 };
        match inquiry.pursue() {
            Err(error) if is_limit(&error) => {
                let searched = inquiry.search.searched.max(inquiry.watched.into());
                Ok(Verdict::Undecided { searched, cause: inquiry.lack_of_memory.unwrap_or(error) })
            }
            verdict => verdict,
        }
    }

    /// Takes turns at watching and at leaping, each round longer than the last.
    fn pursue(&mut self) -> Result<Verdict> {
        let limits = self.study.limits();
        let mut turn_started = limits.work();
        if let Some(cycle) = self.search.step_by_step(SHORT_PERIODS)? {
            return self.verdict_on_cycle(cycle);
        }
        if self.study.has_objects() {
            self.settling = self.unless_out_of_room(Settling::new(self.study, self.pattern))?;
        }
        let mut stride = FIRST_STRIDE;
        loop {
            if let Some(fate) = self.watch(WATCHING_SHARE * (limits.work() - turn_started))? {
                return self.verdict_on_fate(fate);
            }
            turn_started = limits.work();
            if let Some(cycle) = self.search.leap(stride, stride / STEPS_PER_LEAP)? {
                return self.verdict_on_cycle(cycle);
            }
            stride *= 2;
        }
    }

    /// Notes that watching has run out of room, which need not end the search for a period.
    fn unless_out_of_room<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if matches!(error.kind(), ErrorKind::Memory | ErrorKind::TooLarge) => {
                self.settling = None;
                self.lack_of_memory = (error.kind() == ErrorKind::Memory).then_some(error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    fn watch(&mut self, work: Work) -> Result<Option<Fate>> {
        let limits = self.study.limits();
        let turn_ends = limits.work() + work;
        while limits.work() < turn_ends
            && let Some(settling) = &mut self.settling
            && settling.work_of_next_proof() <= PROOF_PARTS * work
        {
            let stepped = settling.step();
            self.watched = settling.age();
            if let Some(fate) = self.unless_out_of_room(stepped)?.flatten() {
                return Ok(Some(fate));
            }
        }
        Ok(None)
    }

    fn methuselah(&self, age: Int, population: Int) -> Verdict {
        Verdict::Methuselah { lifespan: age + self.pattern.generation(), population }
    }

    fn verdict_on_cycle(&mut self, cycle: Cycle) -> Result<Verdict> {
        if cycle.start == 0 {
            return periodic(self.pattern, cycle, &self.study.settings);
        }
        let population = self.search.state_after(&cycle.start)?.population();
        Ok(self.methuselah(cycle.start, population))
    }

    fn verdict_on_fate(&mut self, fate: Fate) -> Result<Verdict> {
        let (lifespan, population, objects) = match fate {
            Fate::Settled { lifespan, population, objects } => (lifespan, population, objects),
            Fate::Gun(gun) => {
                let emits = self.study.report(self.study.tally(&gun.ships))?;
                return Ok(Verdict::Gun { period: gun.period.into(), emits });
            }
        };
        if lifespan > 0 || !objects.iter().all(|object| object.track().keeps_pace_with(&objects[0].track())) {
            return Ok(self.methuselah(lifespan.into(), population.into()));
        }
        let mut common = Int::from(1);
        for period in objects.iter().map(|object| object.orbit.period() as u64) {
            common = &common * (period / gcd(period, common.modulo(period)));
        }
        let cycle = self.search.reduce(&common)?;
        self.verdict_on_cycle(cycle.ok_or_else(|| Error::too_large("the objects' common period was not confirmed"))?)
    }
}

/// Adds the apgcode and the name to a cycle that starts at once. That work is bounded, so no deadline cuts it short.
fn periodic(pattern: &Snapshot, cycle: Cycle, settings: &Settings) -> Result<Verdict> {
    let Cycle { period, displacement, .. } = cycle;
    let study = Study::new(pattern.rule(), &Settings { limits: settings.limits.untimed(), ..settings.clone() });
    let is_small =
        pattern.bounds().is_some_and(|bounds| bounds.width <= MAX_CODED_SIDE && bounds.height <= MAX_CODED_SIDE);
    let mut apgcode = None;
    if is_small && period <= MAX_CODED_PERIOD && study.has_objects() {
        let odd = pattern.generation().bit(0);
        let object = match study.object(&all_listed(pattern)?, odd, period.clamped(0, MAX_CODED_PERIOD)) {
            Err(error) if error.kind() == ErrorKind::Memory => None,
            object => object?,
        };
        apgcode = object.and_then(|object| object.orbit.species(&study.shape).apgcode.clone());
    }
    let name = study.name(apgcode.as_deref());
    Ok(Verdict::Periodic { period, displacement, apgcode, name })
}

pub(crate) fn identify(pattern: &Snapshot, mut settings: Settings) -> Result<Verdict> {
    if pattern.tree.is_empty() {
        return Ok(Verdict::Empty);
    }
    let grace = if settings.limits.deadline.is_some() { GRACE_UNDER_DEADLINE } else { GRACE_BY_DEFAULT };
    settings.limits = settings.limits.with_grace(grace);
    settings.limits.deadline.get_or_insert_with(|| clock::deadline_in(DEFAULT_TIME));
    Inquiry::verdict(pattern, &Study::new(pattern.rule(), &settings))
}

/// The verdict, with the least period, if the pattern repeats after `period` generations or is a gun
/// that does. `None` is proved too: where a limit leaves the question open, that is an error.
pub(crate) fn check_period(pattern: &Snapshot, period: &Int, mut settings: Settings) -> Result<Option<Verdict>> {
    if *period <= 0 {
        return Err(Error::invalid("a period must be positive"));
    }
    if pattern.tree.is_empty() {
        return Ok(Some(Verdict::Empty));
    }
    let cycle = PeriodSearch::new(pattern, &settings)?.reduce(period)?;
    if let Some(cycle) = cycle {
        return periodic(pattern, cycle, &settings).map(Some);
    }
    if pattern.rule().is_bounded() {
        return Ok(None);
    }
    if settings.limits.deadline.is_none() {
        settings.limits = settings.limits.with_quota(DEFAULT_WORK);
    }
    let verdict = Inquiry::verdict(pattern, &Study::new(pattern.rule(), &settings))?;
    match verdict {
        Verdict::Gun { period: ref least, .. } if period % least == 0 => Ok(Some(verdict)),
        Verdict::Undecided { cause, .. } => {
            Err(cause.context("it is no oscillator or spaceship of that period, but may be a gun"))
        }
        _ => Ok(None),
    }
}
