//! What a pattern is.
//!
//! Two searches take turns by counts of work, so the verdict does not depend on the clock. A limit
//! can only keep it from being reached.

use std::time::Duration;

use super::growth::Emission;
use super::settle::{FateWatcher, ProvedFate};
use super::verdict::{Fate, Finding, Verdict};
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::object::Object;
use crate::analysis::period::search::{Cycle, PeriodSearch};
use crate::analysis::period::trend::Trend;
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
/// From this stride on, a pattern may well stay undecided, and its growth is sampled with one part in so many of the
/// work of leaping.
const SAMPLING_STRIDE: u64 = 512;
const SAMPLING_PARTS: Work = 2;
/// What is spent on sampling a pattern that is proved to be of no kind.
const LAST_SAMPLING: Work = 100 * MILLISECOND;

/// Whether an error only says that time, memory or some size ran out.
fn is_limit(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Deadline | ErrorKind::Memory | ErrorKind::TooLarge)
}

struct Identifier<'a> {
    pattern: &'a Snapshot,
    context: &'a AnalysisContext,
    search: PeriodSearch<'a>,
    /// Absent where the rule has no [objects](AnalysisContext::has_objects), and once it has run out of room.
    watcher: Option<FateWatcher<'a>>,
    /// Why it was given up, if more memory would have helped.
    lack_of_memory: Option<Error>,
    watched: i64,
    trend: Trend,
}

impl<'a> Identifier<'a> {
    fn finding(pattern: &'a Snapshot, context: &'a AnalysisContext) -> Result<Finding> {
        let search = PeriodSearch::new(pattern, &context.settings)?;
        let trend = Trend::default();
        let mut identifier = Self { pattern, context, search, watcher: None, lack_of_memory: None, watched: 0, trend };
        match identifier.pursue() {
            Err(error) if is_limit(&error) => {
                let cause = identifier.lack_of_memory.take().unwrap_or(error);
                Ok(identifier.undecided(Some(cause)))
            }
            finding => finding,
        }
    }

    /// Takes turns at watching and at leaping, each round longer than the last.
    fn pursue(&mut self) -> Result<Finding> {
        let limits = self.context.limits();
        let mut turn_started = limits.work();
        if let Some(cycle) = self.search.step_by_step(SHORT_PERIODS)? {
            return self.finding_on_cycle(cycle);
        }
        if self.context.has_objects() {
            self.watcher = self.unless_out_of_room(FateWatcher::new(self.context, self.pattern))?;
        }
        let mut stride = FIRST_STRIDE;
        loop {
            let turn = limits.work() - turn_started;
            if let Some(proved) = self.watch(WATCHING_SHARE * turn)? {
                return self.finding_on_fate(proved);
            }
            if stride >= SAMPLING_STRIDE || turn >= LAST_SAMPLING {
                self.search.sample(&mut self.trend, turn / SAMPLING_PARTS)?;
            }
            turn_started = limits.work();
            if let Some(cycle) = self.search.leap(stride, stride / STEPS_PER_LEAP)? {
                return self.finding_on_cycle(cycle);
            }
            stride *= 2;
        }
    }

    /// Notes that watching has run out of room, which need not end the search for a period.
    fn unless_out_of_room<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if matches!(error.kind(), ErrorKind::Memory | ErrorKind::TooLarge) => {
                self.watcher = None;
                self.lack_of_memory = (error.kind() == ErrorKind::Memory).then_some(error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    fn watch(&mut self, work: Work) -> Result<Option<ProvedFate>> {
        let limits = self.context.limits();
        let turn_ends = limits.work() + work;
        while limits.work() < turn_ends
            && let Some(watcher) = &mut self.watcher
            && watcher.work_of_next_proof() <= PROOF_PARTS * work
        {
            let stepped = watcher.step();
            self.watched = watcher.age();
            if let Some(proved) = self.unless_out_of_room(stepped)?.flatten() {
                return Ok(Some(proved));
            }
        }
        Ok(None)
    }

    fn methuselah(&self, age: Int, population: Int, fate: Fate) -> Finding {
        let fate = if population == 0 { Fate::DiesOut } else { fate };
        Finding::Methuselah { lifespan: age + self.pattern.generation(), population, fate }
    }

    fn undecided(&self, cause: Option<Error>) -> Finding {
        let searched = self.search.searched.clone().max(self.watched.into());
        Finding::Undecided { searched, cause, estimate: self.trend.estimate(self.pattern.generation()) }
    }

    fn finding_on_cycle(&mut self, cycle: Cycle) -> Result<Finding> {
        if cycle.start == 0 {
            return Ok(Finding::Periodic(cycle));
        }
        let state = self.search.state_after(&cycle.start)?;
        let fate = if cycle.displacement != Point::default() {
            Fate::Spaceship
        } else if self.search.is_still(&state)? {
            Fate::StillLife
        } else {
            Fate::Oscillator
        };
        Ok(self.methuselah(cycle.start, state.population(), fate))
    }

    fn finding_on_fate(&mut self, proved: ProvedFate) -> Result<Finding> {
        let (lifespan, population, objects) = match proved {
            ProvedFate::Settled { lifespan, population, objects } => (lifespan, population, objects),
            ProvedFate::Grows(Emission { mut emitters, age }) => {
                if emitters.len() == 1 {
                    return Ok(Finding::Emitter { emitter: emitters.remove(0), age });
                }
                self.search.sample(&mut self.trend, LAST_SAMPLING)?;
                return Ok(self.undecided(None));
            }
        };
        let fate = fate_of(&objects);
        if lifespan > 0 || fate == Fate::Scatters {
            return Ok(self.methuselah(lifespan.into(), population.into(), fate));
        }
        let mut common = Int::from(1);
        for period in objects.iter().map(|object| object.orbit.period() as u64) {
            common = &common * (period / gcd(period, common.modulo(period)));
        }
        let cycle = self.search.reduce(&common)?;
        self.finding_on_cycle(cycle.ok_or_else(|| Error::too_large("the objects' common period was not confirmed"))?)
    }
}

fn fate_of(objects: &[Object]) -> Fate {
    if !objects.iter().all(|object| object.track().keeps_pace_with(&objects[0].track())) {
        Fate::Scatters
    } else if objects.iter().any(Object::moves) {
        Fate::Spaceship
    } else if objects.iter().any(|object| object.orbit.period() > 1) {
        Fate::Oscillator
    } else {
        Fate::StillLife
    }
}

/// Looks until the deadline, or for the default time.
pub(crate) fn find_behaviour(pattern: &Snapshot, mut settings: Settings) -> Result<Finding> {
    if pattern.tree.is_empty() {
        return Ok(Finding::Empty);
    }
    let grace = if settings.limits.deadline.is_some() { GRACE_UNDER_DEADLINE } else { GRACE_BY_DEFAULT };
    settings.limits = settings.limits.with_grace(grace);
    settings.limits.deadline.get_or_insert_with(|| clock::deadline_in(DEFAULT_TIME));
    Identifier::finding(pattern, &AnalysisContext::new(pattern.rule(), &settings))
}

pub(crate) fn identify(pattern: &Snapshot, settings: Settings) -> Result<Verdict> {
    Verdict::new(find_behaviour(pattern, settings.clone())?, pattern, &settings)
}

/// The verdict, with the least period, if the pattern repeats after `period` generations or is a gun, a puffer or a
/// rake that does. `None` is proved too: where a limit leaves the question open, that is an error.
pub(crate) fn check_period(pattern: &Snapshot, period: &Int, mut settings: Settings) -> Result<Option<Verdict>> {
    if *period <= 0 {
        return Err(Error::invalid("a period must be positive"));
    }
    if pattern.tree.is_empty() {
        return Verdict::new(Finding::Empty, pattern, &settings).map(Some);
    }
    let cycle = PeriodSearch::new(pattern, &settings)?.reduce(period)?;
    if let Some(cycle) = cycle {
        return Verdict::new(Finding::Periodic(cycle), pattern, &settings).map(Some);
    }
    if pattern.rule().is_bounded() {
        return Ok(None);
    }
    if settings.limits.deadline.is_none() {
        settings.limits = settings.limits.with_quota(DEFAULT_WORK);
    }
    let finding = Identifier::finding(pattern, &AnalysisContext::new(pattern.rule(), &settings))?;
    match finding {
        Finding::Emitter { ref emitter, .. } if period % emitter.lap.period == 0 => {
            Verdict::new(finding, pattern, &settings).map(Some)
        }
        Finding::Undecided { cause: Some(cause), .. } => {
            Err(cause.context("it is no oscillator or spaceship of that period, but may be a gun, a puffer or a rake"))
        }
        _ => Ok(None),
    }
}
