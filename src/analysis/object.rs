//! Small periodic objects, as lists of cells: their orbits, their futures, and their names.

use std::collections::BTreeMap;
use std::rc::Rc;

use ahash::AHashMap;

use super::{ObjectCount, names};
use crate::engine::{Cell, Sandbox};
use crate::error::{Error, Result};
use crate::format::apgcode;
use crate::geometry::{Point, Transform};
use crate::kernel::Kernel;
use crate::number::Int;
use crate::options::Options;
use crate::pattern::Pattern;
use crate::rule::Rule;

pub(super) type Position = (i64, i64);

/// Roughly what one cell costs while a pattern is being separated.
const CELL_BYTES: usize = 1024;

/// The columns and rows, ends included, that something stays within.
pub(super) type Extent = [(f64, f64); 2];

pub(super) fn extent(points: impl IntoIterator<Item = (f64, f64)>) -> Extent {
    let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
    points.into_iter().fold([(f64::INFINITY, f64::NEG_INFINITY); 2], |[xs, ys], (x, y)| [widen(xs, x), widen(ys, y)])
}

pub(super) fn moved(cells: &[Cell], (dx, dy): Position) -> impl Iterator<Item = Cell> + use<'_> {
    cells.iter().map(move |&((x, y), state)| ((x + dx, y + dy), state))
}

/// The corner of the cells' bounding box, and the cells, sorted, with that corner at (0, 0).
pub(super) fn normalised(cells: &[Cell]) -> (Position, Vec<Cell>) {
    let least = |axis: fn(&Cell) -> i64| cells.iter().map(axis).min().unwrap_or(0);
    let (left, top) = (least(|cell| cell.0.0), least(|cell| cell.0.1));
    let mut cells: Vec<_> = moved(cells, (-left, -top)).collect();
    cells.sort_unstable();
    ((left, top), cells)
}

/// A pattern's cells, counted from `corner`.
pub(super) fn listed(cells: impl Iterator<Item = (Point, u8)>, corner: &Point) -> Result<Vec<Cell>> {
    let near = |offset: Int| {
        offset
            .small()
            .filter(|offset| offset.abs() < 1 << 40)
            .ok_or_else(|| Error::too_large("the cells lie too far apart"))
    };
    cells.map(|(cell, state)| Ok(((near(cell.x - &corner.x)?, near(cell.y - &corner.y)?), state))).collect()
}

/// Everything that an object does when it is alone.
pub(super) struct Orbit {
    /// The cells at each generation of one period.
    pub phases: Vec<Vec<Cell>>,
    pub displacement: Position,
    /// Where the cells are at every generation, after undoing a steady motion.
    extent: Extent,
    /// The same for all phases and orientations of one object.
    species: std::cell::OnceCell<Species>,
}

/// An object's apgcode, if its rule has them, and the cells that stand for it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Species(pub Option<String>, Rc<[Cell]>);

impl Orbit {
    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    pub fn velocity(&self) -> [f64; 2] {
        [self.displacement.0, self.displacement.1].map(|distance| distance as f64 / self.period() as f64)
    }
}

/// An orbit that is in its first phase, at `origin`, at time 0.
#[derive(Clone)]
pub(super) struct Object {
    pub orbit: Rc<Orbit>,
    pub origin: Position,
}

impl Object {
    /// The cells at any time, past or future, if nothing disturbs the object.
    pub fn cells_at(&self, time: i64) -> impl Iterator<Item = Cell> {
        let (laps, (dx, dy)) = (time.div_euclid(self.orbit.period()), self.orbit.displacement);
        moved(self.phase_at(time), (self.origin.0 + laps * dx, self.origin.1 + laps * dy))
    }

    pub fn phase_at(&self, time: i64) -> &[Cell] {
        &self.orbit.phases[time.rem_euclid(self.orbit.period()) as usize]
    }

    pub fn moves(&self) -> bool {
        self.orbit.displacement != (0, 0)
    }

    /// The extent that moves with the object, as it stands at time 0.
    pub fn extent(&self) -> Extent {
        let [(left, right), (top, bottom)] = self.orbit.extent;
        let (x, y) = (self.origin.0 as f64, self.origin.1 as f64);
        [(left + x, right + x), (top + y, bottom + y)]
    }
}

/// All the objects' cells at one time, sorted.
pub(super) fn cells_at(objects: &[Object], time: i64) -> Vec<Cell> {
    let mut cells: Vec<_> = objects.iter().flat_map(|object| object.cells_at(time)).collect();
    cells.sort_unstable();
    cells
}

/// Whether an extent that moves at `velocity` ever, from time 0 on, comes near enough to a fixed
/// one for a cell to see both.
pub(super) fn ever_near(moving: Extent, velocity: [f64; 2], fixed: Extent) -> bool {
    // The fraction covers rounding: whole cells interact at a distance of 2, and not at 3.
    const NEAR: f64 = 2.01;
    let (mut from, mut until) = (0f64, f64::INFINITY);
    for axis in 0..2 {
        let (low, high) = (fixed[axis].0 - moving[axis].1 - NEAR, fixed[axis].1 - moving[axis].0 + NEAR);
        if velocity[axis] != 0.0 {
            let times = (low / velocity[axis], high / velocity[axis]);
            (from, until) = (from.max(times.0.min(times.1)), until.min(times.0.max(times.1)));
        } else if low > 0.0 || high < 0.0 {
            return false;
        }
    }
    from <= until
}

/// For some cells and a parity: their orbit, or the longest period that they are known to lack.
type Orbits = AHashMap<(Vec<Cell>, bool), Result<Rc<Orbit>, i64>>;

/// The rule and limits that a pattern is studied under.
pub(super) struct Lab {
    pub rule: Rule,
    pub options: Options,
    kernel: Kernel,
    symmetries: Vec<Transform>,
    orbits: std::cell::RefCell<Orbits>,
}

impl Lab {
    pub fn new(rule: &Rule, options: &Options) -> Self {
        let symmetries = Transform::ALL
            .into_iter()
            .filter(|&transform| rule.is_life() || rule.table.is_invariant(transform))
            .collect();
        Self {
            rule: rule.clone(),
            options: options.clone(),
            kernel: Kernel::new(rule),
            symmetries,
            orbits: Default::default(),
        }
    }

    /// The most cells that may be held as lists.
    pub fn cell_limit(&self) -> u64 {
        (self.options.memory_cap() / 2 / CELL_BYTES).min(1 << 22) as u64
    }

    pub fn sandbox(&self, cells: &[Cell], odd: bool) -> Result<Sandbox<'_>> {
        Sandbox::new(&self.kernel, cells, odd, self.options.memory_cap() / 4)
    }

    /// The object that these cells are, if they repeat within `longest` generations.
    pub fn object(&self, cells: &[Cell], odd: bool, longest: i64) -> Result<Option<Object>> {
        let (origin, start) = normalised(cells);
        let key = (start, odd && self.rule.alternates());
        let mut orbits = self.orbits.borrow_mut();
        let orbit = match orbits.get(&key) {
            Some(Ok(orbit)) => Some(Rc::clone(orbit)),
            Some(&Err(tried)) if tried >= longest => None,
            _ => {
                let orbit = self.orbit(&key.0, odd, longest)?.map(Rc::new);
                if orbits.len() as u64 > self.cell_limit() / 16 {
                    orbits.clear();
                }
                if cells.len() <= 256 {
                    orbits.insert(key, orbit.clone().ok_or(longest));
                }
                orbit
            }
        };
        Ok(orbit.filter(|orbit| orbit.period() <= longest).map(|orbit| Object { orbit, origin }))
    }

    fn orbit(&self, start: &[Cell], odd: bool, longest: i64) -> Result<Option<Orbit>> {
        let mut sandbox = self.sandbox(start, odd)?;
        let mut total = 0;
        for period in 1..=longest {
            self.options.check()?;
            sandbox.step()?;
            total += sandbox.population();
            if sandbox.population() == 0 || total > 8 * self.cell_limit() {
                break;
            }
            let comparable =
                sandbox.population() == start.len() as u64 && (sandbox.odd == odd || !self.rule.alternates());
            let Some((displacement, _)) = comparable.then(|| normalised(&sandbox.cells())).filter(|now| now.1 == start)
            else {
                continue;
            };
            let mut sandbox = self.sandbox(start, odd)?;
            let phases = (0..period).map(|_| Ok((sandbox.cells(), sandbox.step()?).0)).collect::<Result<_>>()?;
            let mut orbit = Orbit { phases, displacement, extent: Extent::default(), species: Default::default() };
            let [vx, vy] = orbit.velocity();
            let cells = (0..)
                .zip(&orbit.phases)
                .flat_map(|(time, cells)| cells.iter().map(move |cell| (f64::from(time), cell.0)));
            orbit.extent = extent(cells.map(|(time, (x, y))| (x as f64 - vx * time, y as f64 - vy * time)));
            return Ok(Some(orbit));
        }
        Ok(None)
    }

    /// The least of all phases and orientations: for an apgcode, the shortest and then the first.
    pub fn species(&self, orbit: &Orbit) -> Species {
        let canonical = || {
            let turned = |cells: &Vec<Cell>, transform: Transform| {
                normalised(
                    &cells.iter().map(|&(position, state)| (transform.apply(position), state)).collect::<Vec<_>>(),
                )
                .1
            };
            let forms = orbit
                .phases
                .iter()
                .flat_map(|cells| self.symmetries.iter().map(move |&transform| turned(cells, transform)));
            let coded = forms.map(|cells| {
                let positions: Vec<_> = cells.iter().map(|cell| cell.0).collect();
                let code = (self.rule.states() == 2).then(|| apgcode::encode(&positions));
                (code.as_ref().map_or(cells.len(), String::len), code, cells)
            });
            let (_, code, cells) = coded.min().expect("an orbit has a phase");
            let prefix = match orbit.period() {
                period if orbit.displacement != (0, 0) => format!("xq{period}"),
                1 => format!("xs{}", cells.len()),
                period => format!("xp{period}"),
            };
            Species(code.map(|code| format!("{prefix}_{code}")), cells.into())
        };
        orbit.species.get_or_init(canonical).clone()
    }

    pub fn name(&self, apgcode: Option<&str>) -> Option<&'static str> {
        apgcode.filter(|_| self.rule.is_life()).and_then(names::of_object)
    }

    pub fn tally<'o>(&self, objects: impl IntoIterator<Item = &'o Object>) -> Tally {
        let mut tally = Tally::new();
        objects.into_iter().for_each(|object| *tally.entry(self.species(&object.orbit)).or_default() += 1);
        tally
    }

    /// The commonest first.
    pub fn report(&self, tally: Tally) -> Result<Vec<ObjectCount>> {
        let count = |(Species(apgcode, cells), count): (Species, Int)| {
            let pattern = Pattern::build(Point::default(), &Options::new().rule(self.rule.clone()), |builder, _| {
                cells.iter().try_for_each(|&(position, state)| builder.cell(&position.into(), state))
            })?;
            Ok(ObjectCount { name: self.name(apgcode.as_deref()), apgcode, pattern, count })
        };
        let mut counts = tally.into_iter().map(count).collect::<Result<Vec<_>>>()?;
        counts.sort_by(|a, b| b.count.cmp(&a.count));
        Ok(counts)
    }
}

pub(super) type Tally = BTreeMap<Species, Int>;
