//! The length of one step of a tree.

use crate::number::Int;

/// The multiple has at most this many bits, so that a length fits in the key of a memo.
const MULTIPLE_BITS: u32 = 10;

/// An odd `multiple` of 2^`exponent` generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Length {
    pub multiple: u32,
    pub exponent: u32,
}

impl Length {
    pub fn power_of_two(exponent: u32) -> Self {
        Self { multiple: 1, exponent }
    }

    /// The lowest bits of a positive number.
    pub fn low_bits_of(number: &Int) -> Self {
        let exponent = number.trailing_zeros();
        Self { multiple: (number >> exponent).modulo(1 << MULTIPLE_BITS) as u32, exponent }
    }

    /// The step that leaves a multiple of 2^`exponent` of this length to go, or else one of that many.
    pub fn within(self, exponent: u32) -> Self {
        match exponent.checked_sub(self.exponent) {
            None | Some(0) => Self::power_of_two(exponent),
            Some(bits) => Self { multiple: self.multiple % (1 << bits.min(MULTIPLE_BITS)), ..self },
        }
    }

    /// Just the lowest bit.
    pub fn lowest_bit(self) -> Self {
        Self::power_of_two(self.exponent)
    }

    /// The exponent of the least power of two that is no shorter.
    pub fn span(self) -> u32 {
        self.exponent + self.multiple.next_power_of_two().ilog2()
    }

    pub fn to_int(self) -> Int {
        Int::power_of_two(self.exponent) * self.multiple
    }

    /// As far as a floating-point number can tell.
    pub fn to_f64(self) -> f64 {
        (f64::from(self.multiple) * f64::from(self.exponent).exp2()).min(f64::MAX)
    }

    /// A number below 2^26 that no other length has.
    #[inline(always)]
    pub fn code(self) -> u32 {
        self.exponent << MULTIPLE_BITS | self.multiple
    }
}
