//! The totals of a search. They do not depend on how its soups were shared out.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::analysis::{Species, Unrest};
use crate::error::{Error, Result};

/// Each object keeps the numbers of the first so many soups that left it.
pub(super) const SAMPLES: usize = 10;

#[derive(Clone, Default)]
pub(crate) struct Found {
    pub count: u64,
    /// In rising order.
    pub samples: Vec<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct Haul {
    /// The soups that are counted, in rising order. No two ranges touch, and none is empty.
    ranges: Vec<Range<u64>>,
    pub objects: BTreeMap<Species, Found>,
    pub unsettled: BTreeMap<u64, Unrest>,
}

impl Haul {
    pub fn ranges(&self) -> &[Range<u64>] {
        &self.ranges
    }

    pub fn soups(&self) -> u64 {
        self.ranges.iter().map(|range| range.end - range.start).sum()
    }

    pub fn next(&self) -> u64 {
        self.ranges.last().map_or(0, |range| range.end)
    }

    /// Counts one object of a soup that comes after all the others.
    pub fn count(&mut self, species: &Species, soup: u64) {
        let found = match self.objects.get_mut(species) {
            Some(found) => found,
            None => self.objects.entry(species.clone()).or_default(),
        };
        found.count += 1;
        if found.samples.len() < SAMPLES && found.samples.last() != Some(&soup) {
            found.samples.push(soup);
        }
    }

    /// Fails if any of these soups is counted already.
    pub fn check_new(&self, soups: &Range<u64>) -> Result<()> {
        let shared = |range: &Range<u64>| range.start.max(soups.start)..range.end.min(soups.end);
        match self.ranges.iter().map(shared).find(|shared| !shared.is_empty()) {
            Some(Range { start, end }) => {
                Err(Error::invalid(format!("the soups from {start} to {} would be counted twice", end - 1)))
            }
            None => Ok(()),
        }
    }

    /// Notes that these [new](Self::check_new) soups are counted.
    pub fn cover(&mut self, mut soups: Range<u64>) {
        if soups.is_empty() {
            return;
        }
        let Range { start, end } = soups;
        for touching in self.ranges.extract_if(.., |range| range.end == start || range.start == end) {
            soups = soups.start.min(touching.start)..soups.end.max(touching.end);
        }
        self.ranges.insert(self.ranges.partition_point(|range| range.start < soups.start), soups);
    }

    /// On failure nothing is changed.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        for range in &other.ranges {
            self.check_new(range)?;
        }
        let own_count = |species| self.objects.get(species).map_or(0, |found| found.count);
        if other.objects.iter().any(|(species, found)| found.count.checked_add(own_count(species)).is_none()) {
            return Err(Error::too_large("an object's count does not fit in 64 bits"));
        }
        for range in &other.ranges {
            self.cover(range.clone());
        }
        for (species, theirs) in &other.objects {
            let ours = self.objects.entry(species.clone()).or_default();
            ours.count += theirs.count;
            ours.samples.extend(&theirs.samples);
            ours.samples.sort_unstable();
            ours.samples.truncate(SAMPLES);
        }
        self.unsettled.extend(&other.unsettled);
        Ok(())
    }
}
