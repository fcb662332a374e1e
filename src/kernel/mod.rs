//! Steps blocks and cubes of cells under a rule, with the best vector instructions that the CPU has.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod awake;
mod blocks;
mod bytes;
pub(crate) mod cell_cube;
mod cellwise;
mod circuit;
mod count;
mod cube;
mod cubes_by_rule;
mod fusion;
mod history;
mod history_cube;
pub(crate) mod instructions;
mod program;
mod small_cube;
mod small_tiles;
mod sources;
mod synthesis;
pub(crate) mod vectors;
mod walk;

pub(crate) use awake::{AwakeTiles, SMALL_SIDE};
pub(crate) use blocks::{Kernel, Reach, Scratch, reach, reach_of_block};
pub(crate) use bytes::{Patch, SLACK, Target, pack_plane, pack_tile, unpack_states};
pub(crate) use cellwise::{ByteScratch, Cellwise};
pub(crate) use cube::CubeKernel;
pub(crate) use instructions::{InstructionSet, with_backend};
pub(crate) use small_tiles::LONGEST_ROUND;
pub(crate) use vectors::SimdBackend;

#[cfg(test)]
mod tests;
