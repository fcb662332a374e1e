//! Moving, cropping and combining patterns.

use std::ops::{BitAnd, BitOr, BitXor, Sub};

use super::Pattern;
use crate::error::Result;
use crate::geometry::{Point, Rect, Transform};
use crate::tree::Combine;

/// The result keeps the rule, generation, comments and options of `self`. An operation fails if it
/// runs into those options' limits, or would leave cells off a bounded grid.
impl Pattern {
    /// Every cell moved by `offset`.
    pub fn translate(&self, offset: impl Into<Point>) -> Result<Self> {
        self.derive(&[], |store, trees| store.translate(trees[0], &offset.into()))
    }

    /// Rotated or reflected about the cell (0, 0).
    pub fn transform(&self, transform: Transform) -> Result<Self> {
        self.derive(&[], |store, trees| store.transform(trees[0], transform))
    }

    /// The cells within a rectangle, left where they are.
    pub fn crop(&self, area: &Rect) -> Result<Self> {
        self.derive(&[], |store, trees| store.crop(trees[0], area))
    }

    /// The cells of either, also written `&a | &b`. Where both have a cell, this one's state wins.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Union, other)
    }

    /// The cells of this pattern where the other has one too, also written `&a & &b`.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Intersection, other)
    }

    /// The cells of this pattern where the other has none, also written `&a - &b`.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Difference, other)
    }

    /// The cells of either where the other has none, also written `&a ^ &b`.
    pub fn xor(&self, other: &Self) -> Result<Self> {
        self.combine(Combine::Xor, other)
    }

    fn combine(&self, operation: Combine, other: &Self) -> Result<Self> {
        self.derive(&[other], |store, trees| store.combine(operation, trees[0], trees[1]))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $named:ident),*) => {$(
        impl $operator for &Pattern {
            type Output = Result<Pattern>;

            fn $method(self, other: Self) -> Self::Output {
                self.$named(other)
            }
        }
    )*};
}
operators!(BitOr bitor union, BitAnd bitand intersection, Sub sub difference, BitXor bitxor xor);
