//! Histories: the cells of a square in each of 2^n generations, hash-consed over space and time.
//!
//! A history that is wider than it is long has four children, its quadrants. Any other has two, its earlier and its
//! later half. So one of a single generation is an ordinary square, equal histories have equal ids, and set
//! operations treat a history as a square whose level is its [depth](Extent::depth).

use super::algebra::Combine;
use super::quadtree::LEAF_LEVEL;
use crate::error::Result;
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Memoised, Store};

/// A square of side 2^`level`, for 2^`exponent` generations.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub level: u32,
    pub exponent: u32,
}

impl Extent {
    /// That of a *set of moments*: a history of one leaf, which is empty at all other moments.
    pub fn of_moments(exponent: u32) -> Self {
        Self { level: LEAF_LEVEL, exponent }
    }

    fn depth(self) -> u32 {
        self.level + self.exponent
    }

    fn has_quadrants(self) -> bool {
        self.level > self.exponent.max(LEAF_LEVEL)
    }

    fn quadrant(self) -> Self {
        Self { level: self.level - 1, ..self }
    }

    pub fn half(self) -> Self {
        Self { exponent: self.exponent - 1, ..self }
    }

    fn key(self, [first, second]: [Id; 2], operation: Memoised) -> [Id; 4] {
        [first, second, Id::value(self.exponent), operation.tag()]
    }
}

impl Store {
    fn zip_quadrants(
        &mut self,
        [first, second]: [Id; 2],
        extent: Extent,
        mut zip: impl FnMut(&mut Self, [Id; 2], Extent) -> Result<Id>,
    ) -> Result<Id> {
        let mut quadrants = self.children(first);
        for (quadrant, other) in quadrants.iter_mut().zip(self.children(second)) {
            *quadrant = deeper(extent.depth(), || zip(self, [*quadrant, other], extent.quadrant()))?;
        }
        self.join(quadrants)
    }

    /// The history of this extent that has these two halves.
    pub fn concatenate(&mut self, halves: [Id; 2], extent: Extent) -> Result<Id> {
        if !extent.has_quadrants() || halves == [EMPTY; 2] {
            return self.join([halves[0], halves[1], EMPTY, EMPTY]);
        }
        self.memoised(extent.key(halves, Memoised::Concatenation), |store| {
            store.zip_quadrants(halves, extent, Self::concatenate)
        })
    }

    /// The earlier or the later half of a history.
    pub fn half(&mut self, history: Id, extent: Extent, is_later: bool) -> Result<Id> {
        if !extent.has_quadrants() || history == EMPTY {
            return Ok(self.children(history)[usize::from(is_later)]);
        }
        self.memoised(extent.key([history, Id::value(is_later.into())], Memoised::Half), |store| {
            store.zip_quadrants([history, EMPTY], extent, |store, [part, _], extent| store.half(part, extent, is_later))
        })
    }

    /// The history of a leaf, from its cells in each of 2^n generations.
    pub fn history_of_leaves(&mut self, mut frames: Vec<Id>) -> Result<Id> {
        while frames.len() > 1 {
            frames = frames.chunks(2).map(|pair| self.join([pair[0], pair[1], EMPTY, EMPTY])).collect::<Result<_>>()?;
        }
        Ok(frames[0])
    }

    /// The history of a square that never changes.
    pub fn held(&mut self, square: Id, extent: Extent) -> Result<Id> {
        let double = |history, exponent| self.concatenate([history; 2], Extent { exponent, ..extent });
        (1..=extent.exponent).try_fold(square, double)
    }

    /// The history that starts `offset` generations, modulo their length, into two that follow each other.
    /// The store remembers the results under `name`, which must stand for that offset alone.
    pub fn shifted(&mut self, pair: [Id; 2], extent: Extent, offset: &Int, name: Id) -> Result<Id> {
        if pair == [EMPTY; 2] || offset.trailing_zeros() >= extent.exponent {
            return Ok(pair[0]);
        }
        let both = self.join([pair[0], pair[1], EMPTY, EMPTY])?;
        self.memoised(extent.key([both, name], Memoised::Shift), |store| {
            let shift = |store: &mut Self, pair, extent| store.shifted(pair, extent, offset, name);
            if extent.has_quadrants() {
                return store.zip_quadrants(pair, extent, shift);
            }
            let ([first, second, ..], [third, fourth, ..]) = (store.children(pair[0]), store.children(pair[1]));
            let [before, middle, after] =
                if offset.bit(extent.exponent - 1) { [second, third, fourth] } else { [first, second, third] };
            let earlier = deeper(extent.depth(), || shift(store, [before, middle], extent.half()))?;
            let later = deeper(extent.depth(), || shift(store, [middle, after], extent.half()))?;
            store.concatenate([earlier, later], extent)
        })
    }

    pub fn combine_histories(&mut self, operation: Combine, [first, second]: [Id; 2], extent: Extent) -> Result<Id> {
        self.combine_squares(operation, first, second, extent.depth())
    }

    /// The set of all 2^`exponent` moments.
    pub fn all_moments(&mut self, exponent: u32) -> Result<Id> {
        let moment = self.make_leaf(|_, _| [1; 32])?;
        self.held(moment, Extent::of_moments(exponent))
    }

    /// The set of the moments at which a history has any cell.
    pub fn moments(&mut self, history: Id, extent: Extent) -> Result<Id> {
        if history == EMPTY {
            return Ok(EMPTY);
        }
        if extent.depth() == LEAF_LEVEL {
            return self.all_moments(0);
        }
        self.memoised(extent.key([history, EMPTY], Memoised::Moments), |store| {
            let part = if extent.has_quadrants() { extent.quadrant() } else { extent.half() };
            let mut sets = store.children(history);
            for set in &mut sets {
                *set = deeper(extent.depth(), || store.moments(*set, part))?;
            }
            if !extent.has_quadrants() {
                return store.join(sets);
            }
            let unite =
                |all, set| store.combine_histories(Combine::Union, [all, set], Extent::of_moments(part.exponent));
            sets.into_iter().try_fold(EMPTY, unite)
        })
    }

    /// The first moment of a set that is not before `earliest`, which is within its length.
    pub fn first_moment(&self, mut set: Id, exponent: u32, earliest: &Int) -> Option<Int> {
        // The last later half that the way down to `earliest` passes is the next thing after it.
        let mut next = None;
        for exponent in (0..exponent).rev() {
            let [earlier, later, ..] = self.children(set);
            if !earliest.bit(exponent) && later != EMPTY {
                next = Some((later, exponent));
            }
            set = if earliest.bit(exponent) { later } else { earlier };
        }
        if set != EMPTY {
            return Some(earliest.clone());
        }
        let (mut set, exponent) = next?;
        let mut moment = ((earliest >> exponent) + 1) << exponent;
        for exponent in (0..exponent).rev() {
            let [earlier, later, ..] = self.children(set);
            if earlier == EMPTY {
                moment += Int::power_of_two(exponent);
            }
            set = if earlier == EMPTY { later } else { earlier };
        }
        Some(moment)
    }
}
