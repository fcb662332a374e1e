//! The instruction sets that the kernels are compiled for, and the choice among them.

#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, Level, Sse2};

#[cfg(target_arch = "x86_64")]
use super::avx512::Avx512;

/// One that this CPU has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// The versions between this and AVX2 add nothing that the circuits use.
    #[cfg(target_arch = "x86_64")]
    Sse2(Sse2),
    /// NEON, WebAssembly's vectors or plain integers.
    #[cfg(not(target_arch = "x86_64"))]
    Portable(fearless_simd::Level),
    #[cfg(test)]
    Integers,
}

impl InstructionSet {
    /// The best first.
    #[cfg(target_arch = "x86_64")]
    pub fn all() -> impl Iterator<Item = Self> {
        let level = Level::new();
        let sets =
            [Avx512::detect().map(Self::Avx512), level.as_avx2().map(Self::Avx2), level.as_sse2().map(Self::Sse2)];
        sets.into_iter().flatten()
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Portable(fearless_simd::Level::new()))
    }

    pub fn best() -> Self {
        Self::all().next().expect("every CPU has its baseline")
    }
}

/// Evaluates the body, compiled for an [`InstructionSet`], with a name for its `SimdBackend`.
/// Only what is inlined into the body is compiled so.
macro_rules! with_backend {
    ($set:expr, $backend:ident => $body:expr) => {
        match $set {
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::instructions::InstructionSet::Avx512($backend) => $backend.vectorize(
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::instructions::InstructionSet::Avx2(simd) => with_backend!(@portable simd, $backend => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::instructions::InstructionSet::Sse2(simd) => with_backend!(@portable simd, $backend => $body),
            #[cfg(not(target_arch = "x86_64"))]
            $crate::kernel::instructions::InstructionSet::Portable(level) => fearless_simd::dispatch!(level, simd => {
                let $backend = $crate::kernel::vectors::Portable(simd);
                $body
            }),
            #[cfg(test)]
            $crate::kernel::instructions::InstructionSet::Integers => {
                let simd = fearless_simd::Fallback::new();
                with_backend!(@portable simd, $backend => $body)
            }
        }
    };
    (@portable $simd:ident, $backend:ident => $body:expr) => {{
        let $backend = $crate::kernel::vectors::Portable($simd);
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $body,
        )
    }};
}
pub(crate) use with_backend;
