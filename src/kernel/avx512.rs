//! Vectors of 512 bits and three-input logic, on every CPU that has AVX-512.
//!
//! `fearless_simd` offers them only from Ice Lake on, which leaves out Skylake and Cascade Lake servers.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::cast;
use fearless_simd::{Avx2, Level, SimdInto, u64x4};

use super::vectors::{Portable, SimdBackend, TruthTable, Vectors};

/// `if a { b } else { c }`
const SELECT: TruthTable = 0b1100_1010;

/// Proof that the CPU has AVX-512 F, BW, DQ and VL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(Avx2);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        if has_all { Level::new().as_avx2().map(Self) } else { None }
    }

    /// Runs `work`, compiled for this instruction set as far as it is inlined.
    #[inline(always)]
    pub fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        #[inline]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        #[target_feature(enable = "avx2,bmi1,bmi2,cmpxchg16b,f16c,fma,fxsr,lzcnt,movbe,popcnt,xsave")]
        fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` proves the first line of features, and the `Avx2` within it the second.
        unsafe { with_avx512(work) }
    }
}

/// Only an [`Avx512`] makes one, so it too is proof of the instruction set.
#[derive(Clone, Copy)]
pub(crate) struct Wide(__m512i);

macro_rules! operators {
    ($($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl $operator for Wide {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: `self` proves AVX-512 F.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )*};
}
operators!(BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512, BitXor bitxor _mm512_xor_si512);

impl Not for Wide {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self(cast([u64::MAX; 8]))
    }
}

impl Vectors for Avx512 {
    type Vector = Wide;

    const WORDS: usize = 8;

    #[inline(always)]
    fn splat(self, word: u64) -> Wide {
        Wide(cast([word; 8]))
    }

    #[inline(always)]
    fn load(self, words: &[u64]) -> Wide {
        Wide(cast::<[u64; 8], _>(*words.first_chunk().expect("there is a whole vector")))
    }

    #[inline(always)]
    fn store(self, vector: Wide, words: &mut [u64]) {
        *words.first_chunk_mut::<8>().expect("there is a whole vector") = cast(vector.0);
    }

    #[inline(always)]
    fn logic<const TABLE: TruthTable>(self, a: Wide, b: Wide, c: Wide) -> Wide {
        // SAFETY: `self` proves AVX-512 F.
        Wide(unsafe { _mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0) })
    }
}

impl SimdBackend for Avx512 {
    type Simd = Avx2;
    type Narrow = Narrow;

    #[inline(always)]
    fn simd(self) -> Avx2 {
        self.0
    }

    #[inline(always)]
    fn narrow(self) -> Narrow {
        Narrow(self)
    }

    /// The bit that a rotation brings round is first replaced by the neighbour's.
    #[inline(always)]
    fn beside(self, west: Wide, rows: Wide, east: Wide) -> [Wide; 2] {
        let from_west = self.logic::<SELECT>(self.splat(1 << 63), west, rows);
        let from_east = self.logic::<SELECT>(self.splat(1), east, rows);
        // SAFETY: `self` proves AVX-512 F.
        unsafe { [Wide(_mm512_rol_epi64::<1>(from_west.0)), Wide(_mm512_ror_epi64::<1>(from_east.0))] }
    }

    #[inline(always)]
    fn beside_alone(self, rows: Wide) -> [Wide; 2] {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { [Wide(_mm512_add_epi64(rows.0, rows.0)), Wide(_mm512_srli_epi64::<1>(rows.0))] }
    }

    /// The first vector has rows 0, 16, 32, 48, 8, 24, 40 and 56, and the last has those 7 further down.
    #[inline(always)]
    fn rows_before(self, upper: Wide, last: Wide) -> Wide {
        // SAFETY: `self` proves AVX-512 F.
        Wide(unsafe { _mm512_permutex2var_epi64(last.0, cast([15u64, 4, 5, 6, 0, 1, 2, 3]), upper.0) })
    }

    #[inline(always)]
    fn rows_after(self, first: Wide, lower: Wide) -> Wide {
        // SAFETY: `self` proves AVX-512 F.
        Wide(unsafe { _mm512_permutex2var_epi64(first.0, cast([4u64, 5, 6, 7, 1, 2, 3, 8]), lower.0) })
    }

    #[inline(always)]
    fn pack(self, bytes: &[u8; 64]) -> u64 {
        let bytes = cast(*bytes);
        // SAFETY: `self` proves AVX-512 BW.
        unsafe { _mm512_test_epi8_mask(bytes, bytes) }
    }

    #[inline(always)]
    fn unpack(self, bits: u64) -> [u8; 64] {
        // SAFETY: `self` proves AVX-512 BW.
        cast(unsafe { _mm512_maskz_set1_epi8(bits, 1) })
    }
}

/// Vectors of 256 bits with three-input logic.
#[derive(Clone, Copy)]
pub(crate) struct Narrow(Avx512);

impl Vectors for Narrow {
    type Vector = u64x4<Avx2>;

    const WORDS: usize = 4;

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        Portable(self.0.simd()).splat(word)
    }

    #[inline(always)]
    fn load(self, words: &[u64]) -> Self::Vector {
        Portable(self.0.simd()).load(words)
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector, words: &mut [u64]) {
        Portable(self.0.simd()).store(vector, words);
    }

    #[inline(always)]
    fn logic<const TABLE: TruthTable>(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> Self::Vector {
        // SAFETY: the `Avx512` within `self` proves AVX-512 F and VL.
        unsafe { _mm256_ternarylogic_epi64::<TABLE>(a.into(), b.into(), c.into()) }.simd_into(self.0.simd())
    }
}
