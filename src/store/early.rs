//! Keeps the store within its [allowance](super::allowance) in the course of a step.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::allowance::{Fingerprint, MOST_FULLNESS, NO_FINGERPRINT};
use super::collect::{Keep, Roots};
use super::id::{EMPTY, Id};
use super::tables::Store;
use crate::error::Result;

impl Store {
    /// Whether it is the allowance, and not the cap, that limits the tables.
    pub fn is_held_back(&self) -> bool {
        self.sizing().room < self.room()
    }

    /// Makes room in tables that are held back. It collects, unless more memory would pay.
    pub fn make_room_early(&mut self, roots: &mut dyn Roots, in_flight: &[Id], threads: usize) -> Result<()> {
        let most_nodes = self.room() / self.nodes.row_cost();
        let fingerprints = self.fingerprints();
        let would_pay = self.allowance.history.remakes_much(&fingerprints, most_nodes);
        drop(fingerprints);
        let has_room = !would_pay
            && self.collect(roots, Keep::Results(in_flight), threads)
            && (self.cost() as f64) < MOST_FULLNESS * self.sizing().room as f64;
        if !has_room {
            self.allowance.double();
            self.grow(threads)?;
        }
        Ok(())
    }

    /// Those of the nodes. Where threads have made them, a child may lie in a later row than its parent.
    fn fingerprints(&self) -> Vec<Fingerprint> {
        let hasher = FixedState::default();
        let mut nodes = vec![NO_FINGERPRINT; self.node_count()];
        let leaves: Vec<_> = (0..self.leaf_count()).map(|row| hasher.hash_one(self.leaves.row(row))).collect();
        let mut pending = Vec::new();
        for row in 1..nodes.len() {
            pending.push(Id::node(row));
            while let Some(&node) = pending.last() {
                let children = self.children(node);
                let parts = children.map(|child| match child {
                    _ if child == EMPTY || child.is_value() => Some(child.0.into()),
                    _ if child.is_leaf() => Some(leaves[child.row()]),
                    _ => Some(nodes[child.row()]).filter(|&known| known != NO_FINGERPRINT),
                });
                if let Some(unknown) = parts.iter().position(Option::is_none) {
                    pending.push(children[unknown]);
                    continue;
                }
                if children != [EMPTY; 4] {
                    nodes[node.row()] = hasher.hash_one(parts).max(NO_FINGERPRINT + 1);
                }
                pending.pop();
            }
        }
        nodes
    }
}
