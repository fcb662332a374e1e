//! Small periodic objects, as lists of cells: their orbits, their futures, and their canonical forms.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::lists::{built, turned};
use super::track::Track;
use crate::cells::{LiveCell, Parity, Position};
use crate::error::Result;
use crate::format::{apgcode, lexicon};
use crate::geometry::{Matrix, Point};
use crate::limits::{JobLimits, Lease};
use crate::rule::{Rule, Shape};
use crate::tree::Snapshot;

/// Everything that an object does when it is alone.
pub(crate) struct Orbit {
    /// The cells at each generation of one period.
    phases: Vec<Vec<LiveCell>>,
    pub displacement: Position,
    /// The population of its largest phase.
    pub most_cells: usize,
    first_parity: Parity,
    /// The turns and reflections that make the same object of it.
    pub(super) orientations: Vec<Matrix>,
    track: Track,
    species: OnceCell<Species>,
    /// The objects that this one comes apart into, once they are known.
    pub parts: OnceCell<Vec<Species>>,
    pub lease: Lease,
}

/// What is the same for all phases and orientations of one object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Species {
    /// Under rules whose states above 1 only decay.
    Apgcode(Arc<str>),
    /// The prefix is what an apgcode would start with.
    Cells { prefix: Arc<str>, cells: Arc<[LiveCell]> },
}

impl Species {
    pub fn apgcode(&self) -> Option<&str> {
        if let Self::Apgcode(code) = self { Some(code) } else { None }
    }

    /// Such as `xs4`, `xp2` or `xq4`: its kind, and the population of a still life or the period of anything else.
    pub fn prefix(&self) -> &str {
        match self {
            Self::Apgcode(code) => code.split('_').next().unwrap_or_default(),
            Self::Cells { prefix, .. } => prefix,
        }
    }

    /// Its common name in Life.
    pub fn name(&self, shape: &Shape) -> Option<&'static str> {
        lexicon::name_of_code(self.apgcode().filter(|_| shape.is_life)?)
    }

    /// The length of its code or its list of cells.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Apgcode(code) => code.len(),
            Self::Cells { cells, .. } => size_of_val(&cells[..]),
        }
    }

    /// One of them, at generation 0.
    pub fn built(&self, rule: &Rule, limits: &JobLimits) -> Result<Snapshot> {
        match self {
            Self::Apgcode(code) => Snapshot::build(rule, Point::default(), limits, |builder| {
                apgcode::decode(code, rule.states(), |x, y, state| builder.word(x, y, 1, state))
            }),
            Self::Cells { cells, .. } => built(cells, Point::default(), rule, limits),
        }
    }
}

impl Orbit {
    pub fn new(phases: Vec<Vec<LiveCell>>, displacement: Position, first_parity: Parity, lease: Lease) -> Self {
        let track = Track::around(&phases, displacement);
        let most_cells = phases.iter().map(Vec::len).max().unwrap_or(0);
        let (species, parts) = (OnceCell::new(), OnceCell::new());
        Self { track, phases, displacement, most_cells, first_parity, orientations: Vec::new(), species, parts, lease }
    }

    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    pub fn species(&self, shape: &Shape) -> &Species {
        self.species.get_or_init(|| self.least_form(shape))
    }

    /// The least of all phases and orientations: for an apgcode, the shortest and then the first.
    fn least_form(&self, shape: &Shape) -> Species {
        // A form stands for the object at generation 0, so where the background flips only even phases count.
        let first_even = usize::from(self.first_parity == Parity::Odd && shape.period == 2);
        let forms = self.phases[first_even..].iter().step_by(shape.period as usize).flat_map(|phase| {
            self.orientations.iter().map(|&matrix| {
                let cells = turned(phase, matrix);
                let code = shape.only_decays.then(|| apgcode::encode(&cells, shape.states));
                (code.as_ref().map_or(cells.len(), String::len), code, cells)
            })
        });
        let (_, code, cells) = forms.min().expect("an orbit has a phase");
        let prefix = match self.period() {
            period if self.track.moves() => format!("xq{period}"),
            1 => format!("xs{}", cells.len()),
            period => format!("xp{period}"),
        };
        match code {
            Some(code) => Species::Apgcode(format!("{prefix}_{code}").into()),
            None => Species::Cells { prefix: prefix.into(), cells: cells.into() },
        }
    }
}

/// An orbit that was in its first phase, at `origin`, `age` generations before time 0.
#[derive(Clone)]
pub(crate) struct Object {
    pub orbit: Rc<Orbit>,
    origin: Position,
    age: i64,
}

impl Object {
    pub fn new(orbit: Rc<Orbit>, origin: Position) -> Self {
        Self { orbit, origin, age: 0 }
    }

    /// The same object, with its time 0 this many generations later.
    pub fn after(&self, generations: i64) -> Self {
        Self { age: self.age + generations, ..self.clone() }
    }

    pub fn moved(self, (dx, dy): Position) -> Self {
        Self { origin: (self.origin.0 + dx, self.origin.1 + dy), ..self }
    }

    /// The cells at any time, past or future, if nothing disturbs the object.
    pub fn cells_at(&self, time: i64) -> impl Iterator<Item = LiveCell> {
        let laps = (self.age + time).div_euclid(self.orbit.period());
        let (dx, dy) = self.orbit.displacement;
        self.phase_at(time).iter().map(move |cell| cell.moved(self.origin).moved((laps * dx, laps * dy)))
    }

    pub fn phase_at(&self, time: i64) -> &[LiveCell] {
        &self.orbit.phases[(self.age + time).rem_euclid(self.orbit.period()) as usize]
    }

    pub fn moves(&self) -> bool {
        self.orbit.track.moves()
    }

    #[inline]
    pub fn track(&self) -> Track {
        self.orbit.track.moved(self.origin).after(self.age)
    }
}

/// All the objects' cells at one time, sorted.
pub(crate) fn cells_at(objects: &[Object], time: i64) -> Vec<LiveCell> {
    let mut cells: Vec<_> = objects.iter().flat_map(|object| object.cells_at(time)).collect();
    cells.sort_unstable();
    cells
}
