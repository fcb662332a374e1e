//! Steps blocks and cubes of cells under a rule, with the best vector instructions that the CPU has.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod blocks;
mod circuit;
mod cube;
mod fusion;
pub(crate) mod instructions;
mod program;
mod sources;
mod synthesis;
pub(crate) mod vectors;

pub(crate) use blocks::{Kernel, Reach, Scratch, reach};
pub(crate) use cube::CubeKernel;
pub(crate) use instructions::{InstructionSet, with_machine};
pub(crate) use vectors::Machine;

#[cfg(test)]
mod tests;
