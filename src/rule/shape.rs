//! All that the engine and the analyses may know of a rule. How cells change is the kernel's secret.

use crate::cells::{Parity, planes_for};
use crate::geometry::{Matrix, Point};
use crate::number::Int;

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub states: u16,
    /// How far a cell's influence travels in one generation, along either axis.
    pub radius: u32,
    /// The stored cells are stepped in the same way once in this many generations: 1 or 2.
    pub period: u32,
    /// How many planes, from plane 0 up, a cell's neighbours can see.
    pub visible_planes: usize,
    /// The rotations and reflections that are known to commute with stepping.
    pub symmetries: Vec<Matrix>,
    /// Whether the states above 1, if there are any, do nothing but decay as in Generations.
    pub only_decays: bool,
    /// Whether cells evolve as in B3/S23, whose ships and names are known.
    pub is_life: bool,
    /// Whether cells whose x + y is odd are stepped in another way, as triangles are.
    pub is_checkered: bool,
}

impl Shape {
    pub fn planes(&self) -> usize {
        planes_for(self.states)
    }

    /// Whether a generation is stepped in the second way, under a rule that has two.
    pub fn is_odd(&self, generation: &Int) -> bool {
        self.period == 2 && generation.bit(0)
    }

    /// The parity of a generation, as far as the rule tells them apart.
    pub fn parity(&self, generation: &Int) -> Parity {
        if self.is_odd(generation) { Parity::Odd } else { Parity::Even }
    }

    /// Whether cells go on in the same way after they have been moved by this much.
    pub fn allows_move(&self, by: &Point) -> bool {
        !self.is_checkered || by.x.bit(0) == by.y.bit(0)
    }

    /// The greatest distance, along either axis, between two cells that one cell sees.
    pub fn interaction(&self) -> i64 {
        2 * i64::from(self.radius)
    }

    /// The exponent of a power of two that covers how far influence travels in 2^`exponent` generations.
    pub fn spread(&self, exponent: u32) -> u32 {
        exponent + self.radius.next_power_of_two().ilog2()
    }

    /// The exponent of the longest step in which nothing crosses this many free cells, if there is one.
    pub fn longest_step_within(&self, margin: i64) -> Option<u32> {
        (margin / i64::from(self.radius)).checked_ilog2()
    }
}
