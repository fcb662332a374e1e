//! Integers without a fixed width.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Rem, Shl, Shr, Sub, SubAssign};
use std::str::FromStr;

use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, RemEuclid};

use crate::error::{Error, Result, excerpt};

/// The most decimal digits that a number in text may have.
pub(crate) const MAX_DIGITS: usize = 10_000;

/// A signed integer of any size: a generation, a coordinate or a population.
///
/// Arithmetic and comparisons mix freely with the primitive integers. Division rounds towards
/// zero and panics on a zero divisor, as it does for them. Text is parsed exactly:
///
/// ```
/// use macrolife::Int;
///
/// for text in ["1000000000", "1_000_000_000", "1e9", "10^9"] {
///     assert_eq!(text.parse::<Int>()?, 1_000_000_000);
/// }
/// assert_eq!("2^100".parse::<Int>()?, Int::from(1) << 100);
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Int(IBig);

impl Int {
    pub(crate) const ZERO: Self = Self(IBig::ZERO);

    pub(crate) fn power_of_two(exponent: u32) -> Self {
        Self(IBig::ONE << exponent as usize)
    }

    /// From two's complement, the least significant byte first.
    pub fn from_le_bytes(bytes: &[u8]) -> Self {
        Self(IBig::from_le_bytes(bytes))
    }

    /// The reverse of [`from_le_bytes`](Self::from_le_bytes).
    pub fn to_le_bytes(&self) -> Vec<u8> {
        self.0.to_le_bytes().into()
    }

    /// The nearest floating-point number, or an infinity.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    /// The base-2 logarithm of the magnitude, which is finite for every integer but 0.
    pub fn log2(&self) -> f64 {
        let dropped = self.bits().saturating_sub(64);
        (self.abs() >> dropped).to_f64().log2() + f64::from(dropped)
    }

    /// The magnitude.
    pub fn abs(&self) -> Self {
        Self((&self.0).abs())
    }

    /// `floor(value * 2^exponent)`, for a finite value.
    pub(crate) fn scaled(value: f64, exponent: u32) -> Self {
        (Self::from((value * f64::from(1u32 << 31)).floor() as i128) << exponent) >> 31
    }

    /// How many bits the magnitude has.
    pub(crate) fn bits(&self) -> u32 {
        self.0.bit_len() as u32
    }

    /// A bit of the two's complement form.
    pub(crate) fn bit(&self, index: u32) -> bool {
        self.0.bit(index as usize)
    }

    /// `u32::MAX` for zero.
    pub(crate) fn trailing_zeros(&self) -> u32 {
        self.0.trailing_zeros().map_or(u32::MAX, |zeros| zeros as u32)
    }

    /// The non-negative remainder.
    pub(crate) fn modulo(&self, modulus: u64) -> u64 {
        u64::try_from((&self.0).rem_euclid(IBig::from(modulus))).expect("a remainder is below its modulus")
    }

    /// Whether the decimal form is short enough to be read back.
    pub(crate) fn is_writable(&self) -> bool {
        self.bits() < 3 * MAX_DIGITS as u32 || self.0.to_string().trim_start_matches('-').len() <= MAX_DIGITS
    }

    pub(crate) fn gcd(&self, other: &Self) -> Self {
        Self(dashu_int::ops::Gcd::gcd(&self.0, &other.0).into())
    }

    pub(crate) fn small(&self) -> Option<i64> {
        i64::try_from(&self.0).ok()
    }

    /// The value, pulled into `low..=high`.
    pub(crate) fn clamped(&self, low: i64, high: i64) -> i64 {
        self.small().unwrap_or(if *self < 0 { low } else { high }).clamp(low, high)
    }
}

impl FromStr for Int {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed =
            || Error::syntax(format!("`{}` is not a whole number such as 1000, 1e9 or 2^30", excerpt(text)));
        let too_long = || Error::too_large(format!("`{}` has more than {MAX_DIGITS} digits", excerpt(text)));
        let digits = |part: &str| {
            let plain = part.replace('_', "");
            if plain.len() > MAX_DIGITS {
                return Err(too_long());
            }
            if part.starts_with('_') || !plain.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(malformed());
            }
            plain.parse::<IBig>().map(Self).map_err(|_| malformed())
        };
        let power = |base: Self, exponent: Self| {
            if base <= 1 {
                return Ok(if exponent == 0 { Self::from(1) } else { base });
            }
            if exponent.to_f64() * base.log2() * 2f64.log10() >= MAX_DIGITS as f64 {
                return Err(too_long());
            }
            Ok(Self(base.0.pow(exponent.to_f64() as usize)))
        };

        let signed = text.trim();
        let unsigned = signed.strip_prefix(['-', '+']).unwrap_or(signed);
        let magnitude = if let Some((base, exponent)) = unsigned.split_once('^') {
            power(digits(base)?, digits(exponent)?)?
        } else if let Some((mantissa, exponent)) = unsigned.split_once(['e', 'E']) {
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let fraction = fraction.replace('_', "");
            let fraction = fraction.trim_end_matches('0');
            let exponent = digits(exponent.strip_prefix('+').unwrap_or(exponent))? - fraction.len();
            if exponent < 0 {
                return Err(malformed());
            }
            digits(&format!("{whole}{fraction}"))? * power(10.into(), exponent)?
        } else {
            digits(unsigned)?
        };
        if !magnitude.is_writable() {
            return Err(too_long());
        }
        Ok(if signed.starts_with('-') { -magnitude } else { magnitude })
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// Its decimal digits, within a newtype named `Int`. JSON shows that as a string, which no reader rounds.
#[cfg(feature = "serde")]
impl serde::Serialize for Int {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct("Int", &self.to_string())
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// A whole number such as `1e6`. Beyond 2^53 it must be a short decimal such as `1e30`, and is then taken as it was written.
impl TryFrom<f64> for Int {
    type Error = Error;

    fn try_from(number: f64) -> Result<Self> {
        /// A result of arithmetic hardly ever has so few significant digits.
        const WRITTEN_DIGITS: usize = 9;

        let shortest = format!("{number:e}");
        let digits = shortest.split('e').next().unwrap_or_default().matches(char::is_numeric).count();
        if number.fract() != 0.0 {
            Err(Error::invalid(format!("{number} is not a whole number")))
        } else if number.abs() > f64::from(f64::MANTISSA_DIGITS).exp2() && digits > WRITTEN_DIGITS {
            Err(Error::invalid(format!("{shortest} may have been rounded; give it as an integer")))
        } else {
            shortest.parse()
        }
    }
}

impl From<&Int> for Int {
    fn from(value: &Int) -> Self {
        value.clone()
    }
}

macro_rules! primitives {
    ($($primitive:ty)*) => {$(
        impl From<$primitive> for Int {
            fn from(value: $primitive) -> Self {
                Self(value.into())
            }
        }

        impl TryFrom<&Int> for $primitive {
            type Error = Error;

            fn try_from(value: &Int) -> Result<Self> {
                Self::try_from(&value.0).map_err(|_| {
                    let value = excerpt(&value.to_string());
                    Error::too_large(format!("{value} is not from {} to {}", <$primitive>::MIN, <$primitive>::MAX))
                })
            }
        }

        impl TryFrom<Int> for $primitive {
            type Error = Error;

            fn try_from(value: Int) -> Result<Self> {
                Self::try_from(&value)
            }
        }

        impl PartialEq<$primitive> for Int {
            fn eq(&self, other: &$primitive) -> bool {
                self.0 == IBig::from(*other)
            }
        }

        impl PartialOrd<$primitive> for Int {
            fn partial_cmp(&self, other: &$primitive) -> Option<Ordering> {
                Some(self.0.cmp(&IBig::from(*other)))
            }
        }
    )*};
}
primitives!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Implements an operator for owned and borrowed left operands.
macro_rules! operators {
    ($($left:ty),*) => {$(
        operators!(@binary $left: Add add, Sub sub, Mul mul, Div div, Rem rem);
        operators!(@shift $left: Shl shl, Shr shr);

        impl Neg for $left {
            type Output = Int;

            fn neg(self) -> Int {
                Int(-&self.0)
            }
        }
    )*};
    (@binary $left:ty: $($operator:ident $method:ident),*) => {$(
        impl<T: Into<Int>> $operator<T> for $left {
            type Output = Int;

            fn $method(self, other: T) -> Int {
                Int((&self.0).$method(other.into().0))
            }
        }
    )*};
    (@shift $left:ty: $($operator:ident $method:ident),*) => {$(
        impl $operator<u32> for $left {
            type Output = Int;

            fn $method(self, bits: u32) -> Int {
                Int((&self.0).$method(bits as usize))
            }
        }
    )*};
}
operators!(Int, &Int);

impl<T: Into<Int>> AddAssign<T> for Int {
    fn add_assign(&mut self, other: T) {
        self.0 += other.into().0;
    }
}

impl<T: Into<Int>> SubAssign<T> for Int {
    fn sub_assign(&mut self, other: T) {
        self.0 -= other.into().0;
    }
}

pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Saturates at `u64::MAX`.
pub(crate) fn lcm(a: u64, b: u64) -> u64 {
    (a / gcd(a, b)).saturating_mul(b)
}
