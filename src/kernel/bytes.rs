//! Converts between a byte for each cell and a bit for each cell, 64 cells at a time.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x32, u8x32};

/// Bit x is set where byte x is not zero.
#[inline(always)]
pub(crate) fn pack<S: Simd>(simd: S, bytes: &[u8; 64]) -> u64 {
    let half = |at: usize| u8x32::from_slice(simd, &bytes[at..at + 32]).simd_eq(0).to_bitmask();
    !(half(0) | half(32) << 32)
}

/// Byte x is bit x.
#[inline(always)]
pub(crate) fn unpack<S: Simd>(simd: S, bits: u64) -> [u8; 64] {
    let mut bytes = [0; 64];
    for at in [0, 32] {
        let set = mask8x32::from_bitmask(simd, bits >> at & u64::from(u32::MAX));
        set.select(u8x32::splat(simd, 1), u8x32::splat(simd, 0)).store_slice(&mut bytes[at..at + 32]);
    }
    bytes
}
