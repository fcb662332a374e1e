//! Two patterns at once: whether their cells mean the same, and combining them if they do.

use super::algebra::Combine;
use super::metadata::Metadata;
use super::snapshot::Snapshot;
use crate::cells::Parity;
use crate::error::{Error, Result};
use crate::limits::JobLimits;
use crate::rule::Rule;

impl Snapshot {
    /// What a pattern is that was made from nothing: no cells, and no choice of a rule.
    fn is_blank(&self) -> bool {
        self.tree.is_empty() && *self.rule() == Rule::default()
    }

    /// The true state of empty space.
    pub fn background(&self) -> u8 {
        self.rule().base().background(Parity::of(self.generation()))
    }

    /// The rule under which the cells of both mean what they do now. Of a rule with marks and its base, it is the
    /// one with marks.
    pub fn common_rule(&self, other: &Self) -> Result<Rule> {
        let (ours, theirs) = (self.rule(), other.rule());
        let rule = if ours == theirs || other.is_blank() {
            ours
        } else if self.is_blank() {
            theirs
        } else if ours.base() == theirs.base() {
            if theirs.states() > ours.states() { theirs } else { ours }
        } else {
            return Err(Error::invalid(format!(
                "the patterns have different rules, {ours} and {theirs}; put them under one, with --rule or with_rule"
            )));
        };
        if rule.background_flips() && !other.is_blank() && self.generation().bit(0) != other.generation().bit(0) {
            return Err(Error::invalid(format!(
                "the patterns have opposite backgrounds: under {rule}, empty space is alive at odd generations, and \
                 they are at generations {} and {}",
                self.generation(),
                other.generation()
            )));
        }
        Ok(rule.clone())
    }

    /// The result has this pattern's metadata but for the name, and the [common rule](Self::common_rule).
    pub fn combine(&self, operation: Combine, other: &Self, limits: &JobLimits) -> Result<Self> {
        let rule = self.common_rule(other)?;
        let operation = operation.under(&rule);
        let metadata = Metadata { rule, ..self.metadata.for_other_cells().with_name("") };
        Self::derive([self, other], metadata, limits, |store, [a, b]| store.combine(operation, a, b))
    }
}
