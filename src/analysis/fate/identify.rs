//! What a pattern is.
//!
//! Two searches take turns by counts of work, so the verdict does not depend on the clock. A limit
//! can only keep it from being reached.

use std::time::Duration;

use super::growth::Emission;
use super::settle::{FateWatcher, ProvedFate};
use super::verdict::{Fate, Finding, Verdict};
use super::youth::younger;
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::object::Object;
use crate::analysis::period::leaps::Leaps;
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
/// The first turn at leaping. Each later one is this share of all before it, so that little is done after the verdict.
const FIRST_TURN: Work = 2 * MILLISECOND;
const TURN_SHARE: f64 = 0.5;
/// Watching the pattern settle decides more patterns, so it gets this many times the work of leaping.
const WATCHING_SHARE: f64 = 3.0;
/// But a pattern of this many cells that has had this much leaping is more likely a great machine, and gets this share.
const LARGE_POPULATION: u32 = 10_000;
const LONG_LEAPING: Work = 500 * MILLISECOND;
const LATE_WATCHING_SHARE: f64 = 0.3;
/// A proof cannot be paused, so it waits until watching has been due one part in this many of its work.
const PROOF_PARTS: Work = 2;
/// After this much leaping, a pattern may well stay undecided. Its growth is then sampled, with one part in so many of
/// the work of each turn.
const FIRST_SAMPLING: Work = 20 * MILLISECOND;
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
        let mut leaps = Leaps::forward(&self.search, self.pattern.clone());
        let is_large = self.pattern.population() >= LARGE_POPULATION;
        let mut leapt = 0;
        loop {
            let turn = FIRST_TURN.max((TURN_SHARE * leapt as f64) as Work);
            if let Some(cycle) = leaps.advance(&mut self.search, turn)? {
                return self.finding_on_cycle(cycle);
            }
            if leapt == 0 && self.context.has_objects() {
                self.watcher = self.unless_out_of_room(FateWatcher::new(self.context, self.pattern))?;
            }
            leapt += turn;
            let is_late = is_large && leapt > LONG_LEAPING;
            let share = if is_late { LATE_WATCHING_SHARE } else { WATCHING_SHARE };
            if let Some(proved) = self.watch((share * turn as f64) as Work, (share * leapt as f64) as Work)? {
                return self.finding_on_fate(proved);
            }
            if leapt >= FIRST_SAMPLING && !is_late {
                self.search.sample(&mut self.trend, turn / SAMPLING_PARTS)?;
            }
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

    /// Takes a turn of this much work, out of so much in all.
    fn watch(&mut self, work: Work, in_all: Work) -> Result<Option<ProvedFate>> {
        let limits = self.context.limits();
        let turn_ends = limits.work() + work;
        while limits.work() < turn_ends
            && let Some(watcher) = &mut self.watcher
            && watcher.work_of_next_proof() <= PROOF_PARTS * in_all
        {
            let stepped = watcher.step();
            self.watched = watcher.age();
            if let Some(proved) = self.unless_out_of_room(stepped)?.flatten() {
                return Ok(Some(proved));
            }
        }
        Ok(None)
    }

    fn methuselah(&self, age: Int, population: Int, fate: Fate, cycle: Option<Cycle>) -> Finding {
        let fate = if population == 0 { Fate::DiesOut } else { fate };
        let cycle = cycle.filter(|_| population > 0);
        Finding::Methuselah { lifespan: age + self.pattern.generation(), population, fate, cycle }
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
        } else if cycle.period == 1 {
            Fate::StillLife
        } else {
            Fate::Oscillator
        };
        Ok(self.methuselah(cycle.start.clone(), state.population(), fate, Some(cycle)))
    }

    fn finding_on_fate(&mut self, proved: ProvedFate) -> Result<Finding> {
        let (lifespan, population, objects) = match proved {
            ProvedFate::Settled { lifespan, population, objects } => (lifespan, population, objects),
            ProvedFate::Grows(Emission { mut emitters, age, .. }) => {
                if emitters.len() == 1 {
                    return Ok(Finding::Emitter { emitter: emitters.remove(0), age });
                }
                self.search.sample(&mut self.trend, LAST_SAMPLING)?;
                return Ok(self.undecided(None));
            }
        };
        let fate = fate_of(&objects);
        if fate == Fate::Scatters || population == 0 {
            return Ok(self.methuselah(lifespan.into(), population.into(), fate, None));
        }
        let mut common = Int::from(self.context.shape.period);
        for period in objects.iter().map(|object| object.orbit.period() as u64) {
            common = &common * (period / gcd(period, common.modulo(period)));
        }
        let settled = self.search.state_after(&lifespan.into())?;
        match self.search.reduce_from(&settled, &common) {
            // The fate is proved without the least period, which may be astronomical.
            Err(error) if is_limit(&error) && lifespan > 0 => {
                Ok(self.methuselah(lifespan.into(), population.into(), fate, None))
            }
            cycle => self.finding_on_cycle(
                cycle?.ok_or_else(|| Error::too_large("the objects' common period was not confirmed"))?,
            ),
        }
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

/// A smaller pattern with the same future, if one is soon found, or else the pattern itself.
fn at_its_youngest(pattern: &Snapshot, settings: &Settings) -> Result<Snapshot> {
    match younger(pattern, settings) {
        Err(error) if is_limit(&error) => Ok(pattern.clone()),
        found => Ok(found?.unwrap_or_else(|| pattern.clone())),
    }
}

pub(crate) fn identify(pattern: &Snapshot, settings: Settings) -> Result<Verdict> {
    let young = at_its_youngest(pattern, &settings)?;
    match find_behaviour(&young, settings.clone())? {
        finding @ Finding::Emitter { .. } => Verdict::new(finding, &young, &settings),
        finding => Verdict::new(finding, pattern, &settings),
    }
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
    let pattern = &at_its_youngest(pattern, &settings)?;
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
