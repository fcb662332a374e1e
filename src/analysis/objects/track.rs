//! Boxes that move steadily, and whether they ever meet. All the arithmetic is exact.

use crate::cells::{LiveCell, Position};

/// The longest period of a track that moves. With positions of 40 bits, products then fit in 128.
pub(crate) const LONGEST_MOVING_PERIOD: i64 = 1 << 20;

/// A box, ends included, as it stands at time 0. Its edges are counted in parts of a cell, so that
/// it moves by a whole number of parts in each generation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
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

impl Track {
    /// The smallest box around each phase of one period in turn that moves by `displacement` in that time.
    pub fn around(phases: &[impl AsRef<[LiveCell]>], displacement: Position) -> Self {
        let mut track = Self::empty(displacement, phases.len() as i64);
        for (time, cells) in (0..).zip(phases) {
            for cell in cells.as_ref() {
                track.include(cell, time);
            }
        }
        track
    }

    /// The box around some cells that moves by `displacement` in `period` generations.
    pub fn moving(cells: &[LiveCell], displacement: Position, period: i64) -> Self {
        let mut track = Self::empty(displacement, period);
        for cell in cells {
            track.include(cell, 0);
        }
        track
    }

    fn empty((dx, dy): Position, period: i64) -> Self {
        let parts = if (dx, dy) == (0, 0) { 1 } else { period.into() };
        Self { parts, velocity: [dx.into(), dy.into()], low: [i128::MAX; 2], high: [i128::MIN; 2] }
    }

    fn include(&mut self, cell: &LiveCell, time: i128) {
        for (axis, position) in [cell.x, cell.y].into_iter().enumerate() {
            let at_start = i128::from(position) * self.parts - self.velocity[axis] * time;
            self.low[axis] = self.low[axis].min(at_start);
            self.high[axis] = self.high[axis].max(at_start);
        }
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

    /// The first and the last cell on each axis that the box touches at time 0.
    pub fn extent(&self) -> [[i128; 2]; 2] {
        let rounded_up = |edge: i128| -(-edge).div_euclid(self.parts);
        [0, 1].map(|axis| [self.low[axis].div_euclid(self.parts), rounded_up(self.high[axis])])
    }

    /// Whether the box lies within this range of cells on both axes, at time 0.
    pub fn is_within(&self, cells: std::ops::Range<i64>) -> bool {
        let [start, end] = [cells.start, cells.end].map(|edge| i128::from(edge) * self.parts);
        (0..2).all(|axis| self.low[axis] >= start && self.high[axis] < end)
    }

    /// Whether the two are ever within `near` cells of each other on both axes, from time 0 on.
    pub fn ever_near(&self, other: &Self, near: i64) -> bool {
        // All is counted in common parts of a cell.
        let near = i128::from(near) * self.parts * other.parts;
        let mut starts = [Time { numerator: 0, denominator: 1 }; 3];
        let mut ends = [None; 2];
        for axis in 0..2 {
            // The least and the greatest move of this box that leaves the two near each other.
            let least = other.low[axis] * self.parts - self.high[axis] * other.parts - near;
            let greatest = other.high[axis] * self.parts - self.low[axis] * other.parts + near;
            let speed = self.velocity[axis] * other.parts - other.velocity[axis] * self.parts;
            let [first, last] = if speed < 0 { [-greatest, -least] } else { [least, greatest] };
            if speed != 0 && last >= 0 {
                starts[axis] = Time { numerator: first, denominator: speed.abs() };
                ends[axis] = Some(Time { numerator: last, denominator: speed.abs() });
            } else if first > 0 || last < 0 {
                return false;
            }
        }
        !ends.iter().flatten().any(|&end| starts.iter().any(|start| start.is_after(end)))
    }
}

/// Where the copies of a box may be that a source sends out from time 0 on. At any time they lie on a line from the
/// first copy to the source.
pub(crate) struct Stream {
    extent: [[i128; 2]; 2],
    /// The first copy's and the source's, each with the parts of a cell that it is counted in.
    velocities: [([i128; 2], i128); 2],
}

impl Stream {
    /// Only the velocity of the source counts. A box that is its own source stays alone.
    pub fn new(first: &Track, source: &Track) -> Self {
        Self { extent: first.extent(), velocities: [first, source].map(|track| (track.velocity, track.parts)) }
    }

    /// False only if the two are never within `near` cells of each other on both axes.
    pub fn may_meet(&self, other: &Self, near: i64) -> bool {
        let near = i128::from(near);
        let gaps = [0, 1].map(|axis| {
            let ([our_low, our_high], [their_low, their_high]) = (self.extent[axis], other.extent[axis]);
            [their_low - our_high - near, their_high - our_low + near]
        });
        let drifts: [[i128; 2]; 4] = std::array::from_fn(|pair| {
            let ((ours, our_parts), (theirs, their_parts)) = (self.velocities[pair / 2], other.velocities[pair % 2]);
            [0, 1].map(|axis| ours[axis] * their_parts - theirs[axis] * our_parts)
        });
        // The drifts span a cone, and the gaps a box. Both are convex, so they are apart if a line along a side of
        // one parts them.
        let is_parted_along = |normal: [i128; 2]| {
            let along = |vector: [i128; 2]| normal[0] * vector[0] + normal[1] * vector[1];
            let least_gap = [0, 1].map(|axis| gaps[axis][usize::from(normal[axis] <= 0)]);
            along(least_gap) > 0 && drifts.iter().all(|&drift| along(drift) <= 0)
        };
        let normals = [[1, 0], [0, 1]].into_iter().chain(drifts.map(|[x, y]| [y, -x]));
        !normals.flat_map(|[x, y]| [[x, y], [-x, -y]]).any(is_parted_along)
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
    fn meetings_of_tracks_and_streams_equal_those_of_sampled_paths() {
        let mut random = fastrand::Rng::with_seed(1);
        // Relative speeds are at most 2, so every first contact falls on a half generation.
        let times = || (0..100).map(|halves| f64::from(halves) / 2.0);
        let are_near = |a: [f64; 2], b: [f64; 2]| (0..2).all(|axis| (a[axis] - b[axis]).abs() <= 2.0);
        for _ in 0..500 {
            let (a, path_of_a) = random_dot(&mut random);
            let (b, path_of_b) = random_dot(&mut random);
            assert_eq!(a.ever_near(&b, 2), times().any(|time| are_near(path_of_a(time), path_of_b(time))));
            assert_eq!(Stream::new(&a, &a).may_meet(&Stream::new(&b, &b), 2), a.ever_near(&b, 2));

            // A source that stands still leaves a copy wherever the first has been.
            let still = Track::empty((0, 0), 1);
            let is_hit = |time: f64| times().any(|age| age <= time && are_near(path_of_a(age), path_of_b(time)));
            assert_eq!(Stream::new(&a, &still).may_meet(&Stream::new(&b, &b), 2), times().any(is_hit), "{a:?} {b:?}");
        }
    }
}
