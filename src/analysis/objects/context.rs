//! What the analyses of one pattern share: its rule, their limits, and the orbits found so far.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::counted::CountedObject;
use super::lists::{LISTED_CELL_BYTES, corners, normalised, turned};
use super::object::{Object, Orbit, Species};
use super::track::LONGEST_MOVING_PERIOD;
use crate::cells::{LiveCell, Parity, Phase, Position};
use crate::engine::{Engine, Sandbox, Settings};
use crate::error::{Error, Result};
use crate::format::lexicon;
use crate::geometry::Matrix;
use crate::kernel::Kernel;
use crate::limits::{JobLimits, Lease};
use crate::number::Int;
use crate::rule::{Rule, Shape};
use crate::tree::Snapshot;

/// Cells are not followed further once their populations over the generations add up to this.
const MOST_ORBIT_CELLS: usize = 1 << 25;
/// Larger objects seldom recur, so their orbits are not remembered.
const MOST_REMEMBERED_CELLS: usize = 256;
/// The remembered orbits are dropped when they take one part in this many of the budget, or [`MOST_CACHE_BYTES`].
const CACHE_PARTS: usize = 8;
const MOST_CACHE_BYTES: usize = 256 << 20;
/// An entry in a hash table, apart from its list of cells.
const ENTRY_BYTES: usize = 192;

pub(crate) type Tally = BTreeMap<Species, Int>;

enum CachedOrbit {
    Orbit(Rc<Orbit>),
    NoPeriodUpTo(i64),
}

/// Normalised cells.
#[derive(PartialEq, Eq, Hash)]
enum Form {
    /// The rows of cells that are all in state 1. It is made with no sorting.
    Small([u64; 4]),
    Listed(Vec<LiveCell>),
}

impl Form {
    /// The side of a small one.
    const SIDE: i64 = 16;

    /// With the corner that the cells are counted from.
    #[inline]
    fn of(cells: &[LiveCell]) -> (Position, Self) {
        let [(left, top), (right, bottom)] = corners(cells);
        if (right - left).max(bottom - top) >= Self::SIDE || cells.iter().any(|cell| cell.state != 1) {
            return ((left, top), Self::Listed(normalised(cells.to_vec()).1));
        }
        let mut words = [0; 4];
        for cell in cells {
            let bit = ((cell.y - top) * Self::SIDE + cell.x - left) as usize;
            words[bit / u64::BITS as usize] |= 1 << (bit % u64::BITS as usize);
        }
        ((left, top), Self::Small(words))
    }
}

/// What is known of some cells at an even or an odd generation.
struct Cache {
    known: HashMap<(Form, bool), CachedOrbit>,
    /// Covers the keys. Orbits have leases of their own.
    lease: Lease,
    orbit_bytes: usize,
}

impl Cache {
    fn insert(&mut self, key: (Form, bool), known: CachedOrbit) {
        let key_bytes = ENTRY_BYTES + if let Form::Listed(cells) = &key.0 { size_of_val(&cells[..]) } else { 0 };
        if let CachedOrbit::Orbit(orbit) = &known {
            self.orbit_bytes += orbit.lease.bytes();
        }
        let bytes = self.lease.bytes() + key_bytes;
        let most = (self.lease.budget().leasable() / CACHE_PARTS).min(MOST_CACHE_BYTES);
        if bytes + self.orbit_bytes <= most && self.lease.resize(bytes).is_ok() {
            self.known.insert(key, known);
        } else {
            self.known = HashMap::default();
            self.lease.set(0);
            self.orbit_bytes = 0;
        }
    }
}

pub(crate) struct AnalysisContext {
    pub rule: Rule,
    pub shape: Shape,
    pub settings: Settings,
    kernel: Kernel,
    /// The turns and reflections that keep the shape of the rule's neighbourhood.
    turns: OnceCell<Vec<Matrix>>,
    cache: RefCell<Cache>,
}

/// An engine within an analysis. It leaves half of the budget to the rest of that.
pub(crate) fn engine_for(snapshot: &Snapshot, settings: &Settings) -> Result<Engine> {
    let mut settings = settings.clone();
    settings.limits.budget = settings.limits.budget.half();
    Engine::new(snapshot.clone(), settings)
}

impl AnalysisContext {
    pub fn new(rule: &Rule, settings: &Settings) -> Self {
        let lease = settings.limits.budget.lease("the list of objects");
        let cache = Cache { known: HashMap::default(), lease, orbit_bytes: 0 }.into();
        let (kernel, turns) = (Kernel::new(rule), OnceCell::new());
        Self { rule: rule.clone(), shape: rule.shape(), settings: settings.clone(), kernel, turns, cache }
    }

    pub fn limits(&self) -> &JobLimits {
        &self.settings.limits
    }

    /// Whether a pattern can be taken apart into objects. That needs the whole plane, a rule that is the same at
    /// every cell, and no marks, which stay behind a ship for ever.
    pub fn has_objects(&self) -> bool {
        !self.rule.is_bounded() && !self.shape.is_checkered && !self.rule.has_marks()
    }

    pub fn sandbox(&self, phase: Phase<'_>) -> Result<Sandbox<'_>> {
        Sandbox::new(&self.kernel, phase, self.limits())
    }

    /// Whether cells at generations of these parities are stepped in the same way.
    pub fn are_in_step(&self, parity: Parity, other: Parity) -> bool {
        parity == other || self.shape.period == 1
    }

    /// The object that these cells are, if they repeat within `longest` generations.
    pub fn object(&self, Phase { cells, parity }: Phase<'_>, longest: i64) -> Result<Option<Object>> {
        let mut cache = self.cache.borrow_mut();
        let (origin, form) = Form::of(cells);
        let key = (form, !self.are_in_step(parity, Parity::Even));
        let orbit = match cache.known.get(&key) {
            Some(CachedOrbit::Orbit(orbit)) => Some(Rc::clone(orbit)),
            Some(&CachedOrbit::NoPeriodUpTo(tried)) if tried >= longest => None,
            _ => {
                let orbit = self.orbit(parity.with(&normalised(cells.to_vec()).1), longest)?.map(Rc::new);
                if cells.len() <= MOST_REMEMBERED_CELLS {
                    cache.insert(key, orbit.clone().map_or(CachedOrbit::NoPeriodUpTo(longest), CachedOrbit::Orbit));
                }
                orbit
            }
        };
        Ok(orbit.filter(|orbit| orbit.period() <= longest).map(|orbit| Object::new(orbit, origin)))
    }

    /// The objects that an orbit comes apart into, if that is known of it in any orientation. It is at an even generation.
    pub fn known_parts(&self, orbit: &Orbit, cells: &[LiveCell]) -> Option<Vec<Species>> {
        let cache = self.cache.borrow();
        orbit.orientations.iter().find_map(|&matrix| {
            let turned: Vec<_> = cells.iter().map(|cell| cell.at(matrix.apply(cell.position()))).collect();
            match cache.known.get(&(Form::of(&turned).1, false))? {
                CachedOrbit::Orbit(orbit) => orbit.parts.get().cloned(),
                CachedOrbit::NoPeriodUpTo(_) => None,
            }
        })
    }

    fn orbit(&self, start: Phase<'_>, longest: i64) -> Result<Option<Orbit>> {
        let mut sandbox = self.sandbox(start)?;
        let mut all_cells = 0;
        for period in 1..=longest {
            sandbox.step()?;
            let population = sandbox.population() as usize;
            all_cells += population;
            if population == 0 || all_cells > MOST_ORBIT_CELLS {
                break;
            }
            if population == start.cells.len() && self.are_in_step(sandbox.parity, start.parity) {
                let (displacement, cells) = normalised(sandbox.cells()?);
                if cells == start.cells {
                    let lease = self.limits().budget.take("an object's orbit", all_cells * LISTED_CELL_BYTES)?;
                    return self.follow(sandbox, period, displacement, lease).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// Notes the phases of a second period, moved back to where the first was.
    fn follow(&self, mut sandbox: Sandbox<'_>, period: i64, (dx, dy): Position, lease: Lease) -> Result<Orbit> {
        if (dx, dy) != (0, 0) && period > LONGEST_MOVING_PERIOD {
            return Err(Error::too_large("a spaceship's period is too long to follow"));
        }
        let first_parity = sandbox.parity;
        let mut phases = Vec::new();
        for _ in 0..period {
            phases.push(sandbox.cells()?.into_iter().map(|cell| cell.moved((-dx, -dy))).collect());
            sandbox.step()?;
        }
        let orientations = self.orientations(&phases, first_parity)?;
        let mut orbit = Orbit::new(phases, (dx, dy), first_parity, lease);
        orbit.orientations = orientations;
        Ok(orbit)
    }

    /// The turns and reflections after which an orbit goes through the same phases.
    fn orientations(&self, phases: &[Vec<LiveCell>], parity: Parity) -> Result<Vec<Matrix>> {
        if self.rule.table().is_some() {
            return Ok(self.shape.symmetries.clone());
        }
        let turns = self.turns.get_or_init(|| self.rule.turns().iter().map(|turn| turn.matrix).collect());
        let mut kept = Vec::new();
        for &matrix in turns {
            // Counts over a neighbourhood have its symmetries, but a rule table need not.
            if self.shape.only_decays || self.keeps_phases(phases, parity, matrix)? {
                kept.push(matrix);
            }
        }
        Ok(kept)
    }

    fn keeps_phases(&self, phases: &[Vec<LiveCell>], parity: Parity, matrix: Matrix) -> Result<bool> {
        let mut sandbox = self.sandbox(parity.with(&turned(&phases[0], matrix)))?;
        for phase in phases[1..].iter().chain(&phases[..1]) {
            sandbox.step()?;
            if normalised(sandbox.cells()?).1 != turned(phase, matrix) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn name(&self, apgcode: Option<&str>) -> Option<&'static str> {
        if self.shape.is_life { lexicon::name_of_code(apgcode?) } else { None }
    }

    pub fn tally(&self, objects: &[Object]) -> Tally {
        let mut tally = Tally::new();
        for object in objects {
            *tally.entry(object.orbit.species(&self.shape).clone()).or_default() += 1;
        }
        tally
    }

    /// The commonest first.
    pub fn report(&self, tally: Tally) -> Result<Vec<CountedObject>> {
        let mut report = CountedObject::all(tally.into_iter(), &self.rule, &self.limits().untimed())?;
        report.sort_by(|a, b| b.count.cmp(&a.count));
        Ok(report)
    }
}
