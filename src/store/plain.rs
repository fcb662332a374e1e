//! The types that are read and written as plain words.
//!
//! `bytemuck` can derive these traits, but only at the cost of five more crates for every user.

#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};

use super::faces::Face;
use super::id::Id;
use crate::cells::Block;

// SAFETY: an id is a transparent `u32`, and any value is one.
unsafe impl Zeroable for Id {}
// SAFETY: as above.
unsafe impl Pod for Id {}

// SAFETY: a face is a transparent `u32`, and any value is one.
unsafe impl Zeroable for Face {}
// SAFETY: as above.
unsafe impl Pod for Face {}

const _: () = assert!(size_of::<Block>() == size_of::<[u64; 64]>());
// SAFETY: a block is an array of words with the layout of C, and the assertion shows that it has no padding.
unsafe impl Zeroable for Block {}
// SAFETY: as above.
unsafe impl Pod for Block {}
