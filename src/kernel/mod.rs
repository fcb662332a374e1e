//! Steps blocks and cubes of cells under a rule, with the best vector instructions that the CPU has.

mod blocks;
pub(crate) mod bytes;
mod circuit;
mod cube;
mod synthesis;

pub(crate) use blocks::{Kernel, Reach, Scratch, reach};
pub(crate) use cube::CubeKernel;

#[cfg(test)]
mod tests;
