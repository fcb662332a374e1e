//! The faces of cubes, hash-consed, and the memos that lead from three faces to three.
//!
//! Ids rise with age, so the largest id in a key is its youngest face. A face's row has places for
//! the first two memos, and the first two parents, in whose keys it is the youngest. Only later
//! ones go through an index. A place that is free proves that the key is new, without a probe.
//!
//! As in the store, all that can change is reached atomically, and nothing is renumbered while a
//! [`FaceWriter`] exists.

mod arena;
mod claims;
mod collect;
mod fingerprints;
mod layout;
mod tables;
mod writer;

pub(crate) use collect::Spare;
pub(crate) use layout::{Cube, Face, Leaf, Operation};
pub(crate) use tables::Faces;
pub(crate) use writer::{FaceWriter, OpenFaces, key_of};
