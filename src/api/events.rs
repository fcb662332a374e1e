//! The generations at which something happens.

use std::fmt;

use super::limits::Limits;
use super::pattern::Pattern;
use super::universe::{Progress, Universe};
use crate::analysis::events::region::RegionWatch;
use crate::analysis::events::settling::{SURE_PERIOD, Settling};
use crate::analysis::events::standard::Question;
use crate::analysis::period::search::PeriodSearch;
use crate::cells::Parity;
use crate::engine::{Engine, Observer, Settings};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::tree::Snapshot;

/// Something that may happen to a pattern. Every state counts, the marks of a History rule too, and under B0 the true
/// states are meant. On a bounded grid, only the part of a region that lies on the grid is looked at.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A region differs from the same phase of its first `period` generations, however briefly.
    Changes {
        /// The cells to watch.
        region: Rect,
        /// With 1, any difference from the start counts.
        period: Int,
    },
    /// A region holds exactly some cells.
    Matches {
        /// The cells to watch.
        region: Rect,
        /// What they must be. All of these lie within the region.
        cells: Pattern,
    },
    /// The whole pattern is in its cycle, in place or moving. On a bounded grid only a return to the same place counts.
    ///
    /// No run can rule out every period. That there is no such event means that no cycle has come round by the last
    /// generation, and that none with a period up to [`SURE_PERIOD`](Self::SURE_PERIOD) has begun.
    Settles,
    /// A region differs between two runs at the same generation. It is watched from the later of their starts.
    Differs {
        /// The cells to watch.
        region: Rect,
        /// The other run's start. Its rule may be another, with as many states and the same background.
        other: Pattern,
    },
}

impl Event {
    /// The longest period that [`Settles`](Self::Settles) finds even if it has not come round by the last generation.
    pub const SURE_PERIOD: u32 = SURE_PERIOD;

    /// The region differs from how it starts.
    pub fn changes(region: Rect) -> Self {
        Self::Changes { region, period: 1.into() }
    }

    /// A region holds exactly these cells. They are first moved so that the top left corner of their box is `at`, if that
    /// is given. Without a `region`, it is that box.
    pub fn matches(cells: &Pattern, at: Option<Point>, region: Option<Rect>) -> Result<Self> {
        let plain = cells.with_rule(cells.rule().unbounded())?;
        let cells = at.map_or(Ok(plain.clone()), |at| plain.at_origin()?.translate(at))?;
        let region = region.or_else(|| cells.bounds());
        let region =
            region.ok_or_else(|| Error::invalid("an empty pattern has no box; name the region that must be empty"))?;
        Ok(Self::Matches { region, cells })
    }
}

/// When an [`Event`] happens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence {
    /// The generation.
    pub generation: Int,
    /// For a pattern that settles, the least period of its cycle.
    pub period: Option<Int>,
    /// How far it moves in that period.
    pub displacement: Option<Point>,
}

enum State {
    Region(Box<RegionWatch>),
    /// With what has been found, once the search has ended.
    Settles {
        settings: Settings,
        proved_to: Int,
        latest: Snapshot,
        is_done: bool,
    },
}

/// A run that tells each generation at which an [`Event`] happens. [`Pattern::watch`] makes one.
///
/// As an iterator it ends when there is proved to be no further event. After an error, such as a deadline, it can go on.
pub struct Watch {
    start: Pattern,
    last: Int,
    state: State,
    /// The generation of the last event that was told.
    told: Option<Int>,
}

/// The part of a region that lies on the pattern's grid.
fn on_grid(region: &Rect, pattern: &Pattern) -> Result<Rect> {
    if region.is_empty() {
        return Err(Error::invalid("a region's width and height must be positive"));
    }
    let part = pattern.rule().part_on_grid(region);
    if part.is_empty() {
        Err(Error::invalid(format!("the region lies off the grid of {}", pattern.rule())))
    } else {
        Ok(part)
    }
}

fn advanced_to(cells: &Snapshot, generation: &Int, settings: &Settings) -> Result<Snapshot> {
    if generation <= cells.generation() {
        return Ok(cells.clone());
    }
    let mut engine = Engine::new(cells.clone(), settings.clone())?;
    engine.advance_to(generation, &mut |_, _| {})?;
    engine.into_snapshot()
}

impl Watch {
    fn new(pattern: &Pattern, event: &Event, last: Int, settings: Settings) -> Result<Self> {
        let rule = pattern.rule();
        let first = match event {
            Event::Differs { other, .. } => pattern.generation().max(other.generation()),
            _ => pattern.generation(),
        };
        if last < *first {
            return Err(Error::invalid(format!("cannot go back to generation {last} from {first}")));
        }
        let (region, question) = match event {
            Event::Settles => {
                let state =
                    State::Settles { settings, proved_to: first - 1, latest: pattern.snapshot.clone(), is_done: false };
                return Ok(Self { start: pattern.clone(), last, state, told: None });
            }
            Event::Changes { period, .. } if *period <= 0 => return Err(Error::invalid("a period must be positive")),
            Event::Changes { region, period } => {
                (on_grid(region, pattern)?, Question::Changes { period: period.clone() })
            }
            Event::Matches { region, cells } => {
                let region = on_grid(region, pattern)?;
                if cells.bounds().is_some_and(|bounds| bounds.intersection(&region) != bounds) {
                    return Err(Error::invalid("the cells to match must lie within the region, and on the grid"));
                }
                (region, Question::Matches(cells.snapshot.with_rule(rule.unbounded(), &settings.limits)?))
            }
            Event::Differs { region, other } => {
                let theirs = other.rule();
                let is_alike = |parity: &Parity| rule.background(*parity) == theirs.background(*parity);
                if rule.states() != theirs.states() || !Parity::BOTH.iter().all(is_alike) {
                    return Err(Error::invalid(format!(
                        "the states of {rule} and {theirs} cannot be compared; put the patterns under one rule, with --rule or with_rule"
                    )));
                }
                let region = on_grid(region, pattern)?.union(&on_grid(region, other)?);
                (region, Question::Differs(advanced_to(&other.snapshot, first, &settings)?))
            }
        };
        let cells = advanced_to(&pattern.snapshot, first, &settings)?;
        let watch = RegionWatch::new(&cells, &[region], question, last.clone(), &settings)?;
        Ok(Self { start: pattern.derived(cells), last, state: State::Region(watch.into()), told: None })
    }

    /// The next event, or `None` if there is proved to be no more. It reports progress several times a second.
    pub fn next_with(&mut self, mut progress: impl FnMut(Progress<'_>)) -> Result<Option<Occurrence>> {
        let observe: Observer<'_> = &mut |generation, bytes| progress(Progress { generation, memory: bytes as u64 });
        let occurrence = match &mut self.state {
            State::Region(watch) => {
                watch.next(observe)?.map(|generation| Occurrence { generation, period: None, displacement: None })
            }
            State::Settles { is_done: true, .. } => None,
            State::Settles { settings, proved_to, latest, is_done } => {
                let mut search = PeriodSearch::new(&self.start.snapshot, settings)?;
                let cycle = Settling { search: &mut search, last: &self.last, proved_to }.cycle(observe);
                *latest = search.milestones.before(proved_to).clone();
                let occurrence = cycle?.map(|cycle| Occurrence {
                    generation: self.start.generation() + cycle.start,
                    period: Some(cycle.period),
                    displacement: Some(cycle.displacement),
                });
                if let Some(occurrence) = &occurrence {
                    *latest = search.state_at(&occurrence.generation)?;
                }
                *proved_to = occurrence.as_ref().map_or(&self.last, |found| &found.generation).clone();
                *is_done = true;
                occurrence
            }
        };
        if let Some(occurrence) = &occurrence {
            self.told = Some(occurrence.generation.clone());
        }
        Ok(occurrence)
    }

    /// The generation up to which every event has been told, unless the first has not been looked at yet. Until the
    /// search for [`Event::Settles`] has ended, that holds only for periods up to [`Event::SURE_PERIOD`].
    pub fn proved_to(&self) -> Option<Int> {
        let proved_to = match &self.state {
            State::Region(watch) => watch.proved_to(),
            State::Settles { proved_to, .. } => proved_to.clone(),
        };
        (proved_to >= *self.start.generation()).then_some(proved_to)
    }

    /// The whole pattern at the last event that was told. It may take a part of the run again.
    pub fn cells_at_event(&mut self) -> Result<Pattern> {
        let generation = self.told.as_ref().ok_or_else(|| Error::invalid("no event has been found"))?;
        let cells = match &mut self.state {
            State::Region(watch) => watch.cells_at(generation, &mut |_, _| {})?,
            State::Settles { latest, .. } => latest.clone(),
        };
        Ok(self.start.derived(cells))
    }

    /// The latest cells that are at hand and have no untold event before them. It takes no further run, so they can be
    /// saved after a stop.
    pub fn latest_cells(&self) -> Result<Pattern> {
        Ok(self.start.derived(match &self.state {
            State::Region(watch) => watch.latest_cells()?,
            State::Settles { latest, .. } => latest.clone(),
        }))
    }

    /// Changes the limits, for instance to go on after a deadline.
    pub fn set_limits(&mut self, limits: &Limits) {
        match &mut self.state {
            State::Region(watch) => watch.change_limits(|settings| limits.apply_to(settings)),
            State::Settles { settings, .. } => limits.apply_to(settings),
        }
    }
}

impl Iterator for Watch {
    type Item = Result<Occurrence>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_with(|_| {}).transpose()
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").field("last", &self.last).field("proved_to", &self.proved_to()).finish_non_exhaustive()
    }
}

impl Pattern {
    /// The first time that an event happens, up to and with generation `to`. `None` is proved too.
    ///
    /// ```
    /// use macrolife::{Event, Pattern, Rect};
    ///
    /// let gun = Pattern::open("patterns/gosper-glider-gun.rle")?;
    /// let arrival = gun.when(&Event::changes(Rect::new(10_000, 9980, 30, 30)), 1_000_000)?;
    /// assert_eq!(arrival.unwrap().generation, 39_930);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn when(&self, event: &Event, to: impl Into<Int>) -> Result<Option<Occurrence>> {
        self.watch(event, to)?.next().transpose()
    }

    /// Every time that an event happens, up to and with generation `to`.
    pub fn watch(&self, event: &Event, to: impl Into<Int>) -> Result<Watch> {
        Watch::new(self, event, to.into(), self.limits.settings())
    }
}

impl Universe {
    /// Advances to the first time that an event happens, or to generation `to` if it does not. After an error the
    /// universe is at some generation before which the event has not happened.
    ///
    /// The run starts without the universe's caches, so for many events of one kind [`Pattern::watch`] is faster.
    ///
    /// ```
    /// use macrolife::{Event, Universe};
    ///
    /// let mut life = Universe::open("diehard")?;
    /// life.advance_until(&Event::Settles, 1000)?;
    /// assert_eq!((life.generation(), life.population()), (&130.into(), 0.into()));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn advance_until(&mut self, event: &Event, to: impl Into<Int>) -> Result<Option<Occurrence>> {
        let to = to.into();
        self.engine.drop_caches();
        let mut watch = Watch::new(&self.to_pattern()?, event, to.clone(), self.engine.settings.clone())?;
        let occurrence = watch.next_with(|_| {});
        let cells = if matches!(occurrence, Ok(Some(_))) { watch.cells_at_event() } else { watch.latest_cells() };
        drop(watch);
        self.engine.date_comments();
        self.engine.restart(&cells?.snapshot)?;
        if matches!(occurrence, Ok(None)) {
            self.advance_to(to)?;
        }
        occurrence
    }
}
