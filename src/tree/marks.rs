//! The live cells under the marks of a History or Super rule.

use super::algebra::Combine;
use super::metadata::Metadata;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::limits::JobLimits;
use crate::rule::{WALL, as_alive, as_dead};

impl Snapshot {
    /// The live cells under the base rule, unless there is a wall: no other mark affects them. Otherwise, and under a
    /// rule without marks, it is the same pattern.
    pub fn live_cells(&self, limits: &JobLimits) -> Result<Self> {
        if !self.rule().has_marks() || self.store.states(self.tree).any(|state| state == WALL) {
            return Ok(self.clone());
        }
        self.with_rule(self.rule().base(), limits)
    }

    /// The live cells in state 1 and the walls, under the same History or Super rule.
    pub fn without_harmless_marks(&self, limits: &JobLimits) -> Result<Self> {
        self.map(limits, |store, tree| store.map_states(tree, |state| if state == WALL { WALL } else { state % 2 }))
    }

    /// These live cells under the rule of `marked`, whose marks stay where they are.
    pub fn under_marks_of(&self, marked: &Self, limits: &JobLimits) -> Result<Self> {
        let metadata = Metadata { rule: marked.rule().clone(), ..Metadata::clone(&self.metadata) };
        Self::derive([self, marked], metadata, limits, |store, [live, marks]| {
            let on_live = store.combine(Combine::Inside, marks, live)?;
            let on_live = store.map_states(on_live, as_alive)?;
            let on_dead = store.combine(Combine::Outside, marks, live)?;
            let on_dead = store.map_states(on_dead, as_dead)?;
            let marks = store.combine(Combine::Union, on_live, on_dead)?;
            store.combine(Combine::Union, marks, live)
        })
    }
}
