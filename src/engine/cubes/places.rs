//! The places of a sparse grid of cubes, and lists of them in order of position.

use crate::cells::Position;
use crate::store::faces::{Cube, Face};

pub(super) const EMPTY: Cube = [Face::EMPTY; 3];

/// Steps from one position to the next.
const EAST: u64 = 1;
const SOUTH: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// x times [`EAST`] plus y times [`SOUTH`].
    position: u64,
    /// The second is empty, unless the step is in two layers.
    pub layers: [Cube; 2],
}

impl Place {
    /// A place with nothing but a top face in one layer. Its coordinates are from 0 up.
    pub fn with_top((x, y): Position, layer: usize, top: Face) -> Self {
        let mut layers = [EMPTY; 2];
        layers[layer][0] = top;
        Self { position: x as u64 * EAST + y as u64 * SOUTH, layers }
    }

    pub fn position(&self) -> Position {
        ((self.position % SOUTH) as i64, (self.position / SOUTH) as i64)
    }

    /// Its x + y.
    #[inline(always)]
    pub fn diagonal(&self) -> u64 {
        self.position % SOUTH + self.position / SOUTH
    }

    /// The order in which waves reach the places of one moment.
    pub fn turn(&self) -> (u64, u64) {
        (self.diagonal(), self.position)
    }

    /// The place that one side of a solved cube leads to, with just that side, unless it is empty.
    #[inline(always)]
    pub fn beyond(&self, side: usize) -> Option<Self> {
        let faces = [self.layers[0][side], self.layers[1][side]];
        let mut layers = [EMPTY; 2];
        [layers[0][side], layers[1][side]] = faces;
        (faces != [Face::EMPTY; 2]).then_some(Self { position: self.position + [0, EAST, SOUTH][side], layers })
    }
}

/// Adds a place to a list whose last may be the same place with other faces.
#[inline(always)]
pub(super) fn append(places: &mut Vec<Place>, place: Place) {
    match places.last_mut() {
        Some(last) if last.position == place.position => {
            for (face, &other) in last.layers.as_flattened_mut().iter_mut().zip(place.layers.as_flattened()) {
                *face = other.max(*face);
            }
        }
        _ => places.push(place),
    }
}

/// Makes one list out of two.
pub(super) fn merge(mut first: &[Place], mut second: &[Place], merged: &mut Vec<Place>) {
    merged.clear();
    while let ([one, ..], [other, ..]) = (first, second) {
        let takes_first = one.position <= other.position;
        append(merged, if takes_first { *one } else { *other });
        first = &first[usize::from(takes_first)..];
        second = &second[usize::from(!takes_first)..];
    }
    for &place in first.iter().chain(second) {
        append(merged, place);
    }
}
