//! Boxes that move steadily, and whether they ever meet. All the arithmetic is exact.

use crate::cells::{LiveCell, Position};

/// The longest period of a track that moves. With positions of 40 bits, products then fit in 128.
pub(super) const LONGEST_MOVING_PERIOD: i64 = 1 << 20;

/// A box, ends included, as it stands at time 0. Its edges are counted in parts of a cell, so that
/// it moves by a whole number of parts in each generation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    /// The parts in a cell.
    parts: i128,
    velocity: [i128; 2],
    low: [i128; 2],
    high: [i128; 2],
}

/// A time as a fraction with a positive denominator.
#[derive(Clone, Copy)]
struct Time {
    numerator: i128,
    denominator: i128,
}

impl Time {
    fn is_after(self, other: Self) -> bool {
        self.numerator * other.denominator > other.numerator * self.denominator
    }
}

/// How one track stands towards another, in common parts of a cell.
struct Approach {
    /// On each axis, the least and the greatest move of the first that leaves the two near each other.
    moves: [[i128; 2]; 2],
    velocities: [[i128; 2]; 2],
}

impl Track {
    /// The smallest box around each phase of one period in turn that moves by `displacement` in that time.
    pub fn around(phases: &[Vec<LiveCell>], (dx, dy): Position) -> Self {
        let parts = if (dx, dy) == (0, 0) { 1 } else { phases.len() as i128 };
        let mut track = Self { parts, velocity: [dx.into(), dy.into()], ..Self::fixed([]) };
        for (time, cells) in (0..).zip(phases) {
            for cell in cells {
                track.include(cell, time);
            }
        }
        track
    }

    /// The box around some cells, standing still. Without cells it is near nothing.
    pub fn fixed<'a>(cells: impl IntoIterator<Item = &'a LiveCell>) -> Self {
        let mut track = Self { parts: 1, velocity: [0; 2], low: [i64::MAX.into(); 2], high: [i64::MIN.into(); 2] };
        for cell in cells {
            track.include(cell, 0);
        }
        track
    }

    fn include(&mut self, cell: &LiveCell, time: i128) {
        for (axis, position) in [cell.x, cell.y].into_iter().enumerate() {
            let at_start = i128::from(position) * self.parts - self.velocity[axis] * time;
            self.low[axis] = self.low[axis].min(at_start);
            self.high[axis] = self.high[axis].max(at_start);
        }
    }

    /// The box around two that stand still.
    pub fn union(self, other: Self) -> Self {
        debug_assert!(!self.moves() && !other.moves());
        let low = [0, 1].map(|axis| self.low[axis].min(other.low[axis]));
        let high = [0, 1].map(|axis| self.high[axis].max(other.high[axis]));
        Self { low, high, ..self }
    }

    fn displaced(self, by: [i128; 2]) -> Self {
        let low = [0, 1].map(|axis| self.low[axis] + by[axis]);
        let high = [0, 1].map(|axis| self.high[axis] + by[axis]);
        Self { low, high, ..self }
    }

    pub fn moved(self, (dx, dy): Position) -> Self {
        self.displaced([dx, dy].map(|cells| i128::from(cells) * self.parts))
    }

    /// The track whose time 0 is this many generations later.
    pub fn after(self, generations: i64) -> Self {
        self.displaced(self.velocity.map(|parts| parts * i128::from(generations)))
    }

    pub fn moves(&self) -> bool {
        self.velocity != [0; 2]
    }

    pub fn keeps_pace_with(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.velocity[axis] * other.parts == other.velocity[axis] * self.parts)
    }

    /// The first and the last column at time 0, rounded down.
    pub fn columns(&self) -> [i128; 2] {
        [self.low[0], self.high[0]].map(|edge| edge.div_euclid(self.parts))
    }

    /// Whether the box lies within this range of cells on both axes, at time 0.
    pub fn is_within(&self, cells: std::ops::Range<i64>) -> bool {
        let [start, end] = [cells.start, cells.end].map(|edge| i128::from(edge) * self.parts);
        (0..2).all(|axis| self.low[axis] >= start && self.high[axis] < end)
    }

    fn approach(&self, other: &Self, near: i64) -> Approach {
        let near = i128::from(near) * self.parts * other.parts;
        let moves = [0, 1].map(|axis| {
            let least = other.low[axis] * self.parts - self.high[axis] * other.parts - near;
            let greatest = other.high[axis] * self.parts - self.low[axis] * other.parts + near;
            [least, greatest]
        });
        let ours = self.velocity.map(|speed| speed * other.parts);
        let theirs = other.velocity.map(|speed| speed * self.parts);
        Approach { moves, velocities: [ours, theirs] }
    }

    /// Whether the two are ever within `near` cells of each other on both axes, from time 0 on.
    pub fn ever_near(&self, other: &Self, near: i64) -> bool {
        let Approach { moves, velocities: [ours, theirs] } = self.approach(other, near);
        let mut starts = [Time { numerator: 0, denominator: 1 }; 3];
        let mut ends = [None; 2];
        for (axis, [least, greatest]) in moves.into_iter().enumerate() {
            let speed = ours[axis] - theirs[axis];
            let [first, last] = if speed < 0 { [-greatest, -least] } else { [least, greatest] };
            if speed != 0 {
                starts[axis] = Time { numerator: first, denominator: speed.abs() };
                ends[axis] = Some(Time { numerator: last, denominator: speed.abs() });
            } else if least > 0 || greatest < 0 {
                return false;
            }
        }
        !ends.iter().flatten().any(|&end| starts.iter().any(|start| start.is_after(end)))
    }

    /// Whether tracks with different velocities come within `near` cells at any two times from 0 on.
    pub fn crosses(&self, other: &Self, near: i64) -> bool {
        let Approach { moves, velocities: [ours, theirs] } = self.approach(other, near);
        // The paths are convex, so they are apart if some line parts them; it runs along a side of one.
        let is_parted_along = |normal: [i128; 2]| {
            let along = |vector: [i128; 2]| normal[0] * vector[0] + normal[1] * vector[1];
            let gap = [0, 1].map(|axis| moves[axis][usize::from(normal[axis] <= 0)]);
            along(ours) <= 0 && along(theirs) >= 0 && along(gap) > 0
        };
        let across = |[x, y]: [i128; 2]| [y, -x];
        let normals = [[1, 0], [0, 1], across(self.velocity), across(other.velocity)];
        !self.keeps_pace_with(other) && !normals.into_iter().flat_map(|[x, y]| [[x, y], [-x, -y]]).any(is_parted_along)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One cell that moves by whole cells, and its position at any time.
    fn random_dot(random: &mut fastrand::Rng) -> (Track, impl Fn(f64) -> [f64; 2] + use<>) {
        let [x, y] = [(); 2].map(|()| random.i64(-8..=8));
        let [dx, dy] = [(); 2].map(|()| random.i64(-1..=1));
        let track = Track::around(&[vec![LiveCell { x, y, state: 1 }]], (dx, dy));
        (track, move |time: f64| [x as f64 + dx as f64 * time, y as f64 + dy as f64 * time])
    }

    #[test]
    fn meetings_and_crossings_equal_those_of_sampled_paths() {
        let mut random = fastrand::Rng::with_seed(1);
        // Relative speeds are at most 2, so every first contact falls on a half generation.
        let times = || (0..100).map(|halves| f64::from(halves) / 2.0);
        let are_near = |a: [f64; 2], b: [f64; 2]| (0..2).all(|axis| (a[axis] - b[axis]).abs() <= 2.0);
        for _ in 0..500 {
            let (a, path_of_a) = random_dot(&mut random);
            let (b, path_of_b) = random_dot(&mut random);
            assert_eq!(a.ever_near(&b, 2), times().any(|time| are_near(path_of_a(time), path_of_b(time))));
            let cross = times().any(|ours| times().any(|theirs| are_near(path_of_a(ours), path_of_b(theirs))));
            assert_eq!(a.crosses(&b, 2), cross && !a.keeps_pace_with(&b), "{a:?} {b:?}");
        }
    }
}
