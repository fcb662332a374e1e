//! Proves that a pattern is a gun.
//!
//! The core is the pattern less the ships that have left it. It is a gun of period p if, after p
//! generations, it is itself again plus some ships. That is followed on exact cells until the first
//! ships are clear of everything that the core does, and for as long again, and their paths must
//! not cross each other's. Each later period then repeats what has been seen.

use super::object::{Extent, Lab, Object, cells_at, ever_near, extent};
use super::separate::separate;
use super::settle::common_period;
use crate::engine::Cell;
use crate::error::Result;
use crate::number::lcm;

/// The most periods that new ships may take to get clear.
const MAX_LAPS: i64 = 256;

pub(super) struct Gun {
    pub period: i64,
    /// In each period.
    pub ships: Vec<Object>,
}

fn extent_of<'c>(cells: impl IntoIterator<Item = &'c Cell>) -> Extent {
    extent(cells.into_iter().map(|&((x, y), _)| (x as f64, y as f64)))
}

fn union(a: Extent, b: Extent) -> Extent {
    [0, 1].map(|axis| (a[axis].0.min(b[axis].0), a[axis].1.max(b[axis].1)))
}

/// A ship's extent after this many generations.
fn flown(ship: &Object, time: i64) -> Extent {
    let (extent, velocity) = (ship.extent(), ship.orbit.velocity());
    [0, 1].map(|axis| (extent[axis].0 + velocity[axis] * time as f64, extent[axis].1 + velocity[axis] * time as f64))
}

/// Whether the paths of two ships with different velocities, from these extents on, come near each
/// other at any two times.
fn paths_cross((a, u): (Extent, [f64; 2]), (b, v): (Extent, [f64; 2])) -> bool {
    // The paths are convex, so they are apart if some line parts them; it runs along a side of one.
    let normals = [[1.0, 0.0], [0.0, 1.0], [u[1], -u[0]], [v[1], -v[0]]]
        .into_iter()
        .flat_map(|[x, y]: [f64; 2]| [[x, y], [-x, -y]]);
    let parts = |normal: [f64; 2]| {
        let along = |velocity: [f64; 2]| normal[0] * velocity[0] + normal[1] * velocity[1];
        let gap =
            |axis: usize| if normal[axis] > 0.0 { b[axis].0 - a[axis].1 - 2.01 } else { b[axis].1 - a[axis].0 + 2.01 };
        along(u) <= 1e-12 && along(v) >= -1e-12 && normal[0] * gap(0) + normal[1] * gap(1) > 0.0
    };
    u != v && !normals.into_iter().any(parts)
}

/// `hint` is a period over which the population grows steadily.
pub(super) fn prove_gun(lab: &Lab, cells: &[Cell], odd: bool, hint: i64) -> Result<Option<Gun>> {
    let window = 2 * hint.max(16);
    let separation = separate(lab, cells, odd, window)?;
    let (ships, fixed): (Vec<_>, Vec<_>) = separation.objects.into_iter().partition(Object::moves);
    let body = fixed.iter().map(Object::extent).fold(extent_of(separation.others.iter().flatten()), union);
    let (gone, near): (Vec<_>, Vec<_>) =
        ships.into_iter().partition(|ship| !ever_near(ship.extent(), ship.orbit.velocity(), body));
    let mut core = [cells_at(&fixed, 0), cells_at(&near, 0), separation.others.concat()].concat();
    core.sort_unstable();

    let mut sandbox = lab.sandbox(&core, odd)?;
    let mut reach = extent_of(&core);
    for period in 1..=4 * lcm(hint as u64, 2) as i64 {
        lab.options.check()?;
        sandbox.step()?;
        let now = sandbox.cells();
        reach = union(reach, extent_of(&now));
        let comparable = now.len() > core.len() && (sandbox.odd == odd || !lab.rule.alternates());
        if !comparable || !core.iter().all(|cell| now.binary_search(cell).is_ok()) {
            continue;
        }
        let new: Vec<_> = now.into_iter().filter(|cell| core.binary_search(cell).is_err()).collect();
        let emitted = separate(lab, &new, odd, window)?;
        if emitted.complete && emitted.objects.iter().all(Object::moves) {
            let trial = Trial { lab, core: &core, gone: &gone, ships: &emitted.objects, period, odd, lead: window };
            return Ok(trial.holds(reach)?.then_some(Gun { period, ships: emitted.objects }));
        }
    }
    Ok(None)
}

struct Trial<'a> {
    lab: &'a Lab,
    core: &'a [Cell],
    gone: &'a [Object],
    /// Their clock reads `-lead` when they have just been emitted.
    ships: &'a [Object],
    lead: i64,
    period: i64,
    odd: bool,
}

impl Trial<'_> {
    /// The ships that were emitted this many periods ago.
    fn generation(&self, laps: i64) -> impl Iterator<Item = Cell> {
        self.ships.iter().flat_map(move |ship| ship.cells_at(laps * self.period - self.lead))
    }

    fn holds(&self, reach: Extent) -> Result<bool> {
        let paths = |laps: i64| {
            let new =
                self.ships.iter().map(move |ship| (flown(ship, laps * self.period - self.lead), ship.orbit.velocity()));
            new.chain(self.gone.iter().map(move |ship| (flown(ship, laps * self.period), ship.orbit.velocity())))
        };
        let clear = |&laps: &i64| {
            let leaving = paths(laps).all(|(extent, velocity)| !ever_near(extent, velocity, reach));
            leaving && paths(laps).take(self.ships.len()).all(|new| paths(laps).all(|other| !paths_cross(new, other)))
        };
        let Some(clear) = (0..=MAX_LAPS.ilog2()).map(|power| 1 << power).find(clear) else { return Ok(false) };

        let laps = 2 * clear + 4;
        let mut sandbox = self.lab.sandbox(&[self.core, &cells_at(self.gone, 0)].concat(), self.odd)?;
        let mut flying = Vec::new();
        for lap in 1..=laps {
            (0..self.period).try_for_each(|_| self.lab.options.check().and_then(|()| sandbox.step()))?;
            flying =
                (0..lap).flat_map(|age| self.generation(age)).chain(cells_at(self.gone, lap * self.period)).collect();
            let mut expected = [self.core, &flying].concat();
            expected.sort_unstable();
            if sandbox.cells() != expected {
                return Ok(false);
            }
        }
        // The ships that are clear must also be free of each other for good.
        let mut far = flying.split_off((0..clear).map(|age| self.generation(age).count()).sum());
        far.sort_unstable();
        let free = separate(self.lab, &far, self.odd, self.lead)?;
        Ok(free.complete && common_period(self.lab, &free.objects)?.is_some_and(|common| common <= self.lead as u64))
    }
}
