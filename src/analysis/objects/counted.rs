//! The objects of a census, as they are handed out.

use std::sync::Arc;

use super::object::Species;
use crate::cells::planes_for;
use crate::error::Result;
use crate::limits::{Budget, JobLimits};
use crate::number::Int;
use crate::rule::Rule;
use crate::store::Store;
use crate::tree::{Metadata, Snapshot};

/// An object in a list, with its options and its samples, apart from its cells and its code.
const LISTED_OBJECT_BYTES: usize = 1024;

/// How many there are of one periodic object.
pub(crate) struct CountedObject {
    pub apgcode: Option<String>,
    pub name: Option<&'static str>,
    pub cells: Snapshot,
    pub count: Int,
}

impl CountedObject {
    /// The cells of all lie in one store, since even the least store is far larger than an object.
    pub fn all(counts: impl Iterator<Item = (Species, Int)>, rule: &Rule, limits: &JobLimits) -> Result<Vec<Self>> {
        let mut store = Store::obeying(planes_for(rule.states()), limits);
        let mut lease = limits.budget.lease("the list of objects");
        let mut listed = Vec::new();
        for (species, count) in counts {
            lease.resize(lease.bytes() + LISTED_OBJECT_BYTES + species.bytes())?;
            let alone = species.built(rule, limits)?;
            listed.push((store.import(&alone.store, alone.tree)?, species, count));
        }
        store.move_to(&Budget::unlimited());
        let (store, metadata, shape) = (Arc::new(store), Arc::new(Metadata::of_rule(rule.clone())), rule.shape());
        let counted = listed.into_iter().map(|(tree, species, count)| Self {
            apgcode: species.apgcode().map(String::from),
            name: species.name(&shape),
            cells: Snapshot { store: Arc::clone(&store), tree, metadata: Arc::clone(&metadata) },
            count,
        });
        Ok(counted.collect())
    }
}
