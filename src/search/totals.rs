//! The totals of a search. They do not depend on how its soups were shared out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::records::Leaders;
use crate::analysis::{Species, UnsettledFate};
use crate::error::{Error, Result};
use crate::limits::Budget;

/// Each object keeps the numbers of the first so many soups that left it.
pub(super) const SAMPLES: usize = 10;
/// An object in the totals with its samples, apart from its code or cells, and a soup that does not settle,
/// each of its codes, and a soup that was given, apart from its text.
const OBJECT_BYTES: usize = 240;
const UNSETTLED_BYTES: usize = 120;
const CODE_BYTES: usize = 96;
const PATTERN_BYTES: usize = 80;

/// Fails if totals of this size take more than half of the cap. The rest is for the soups, or for totals to merge.
pub(super) fn check_room(bytes: usize, budget: &Budget) -> Result<()> {
    if bytes <= budget.leasable() / 2 {
        return Ok(());
    }
    Err(budget.lease("the list of what the soups leave").exhausted())
}

#[derive(Clone, Default)]
pub(crate) struct Found {
    pub count: u64,
    /// In rising order.
    pub samples: Vec<u64>,
}

impl Found {
    /// Counts one in a soup that comes after all the others, or is the last of them.
    pub fn count_one(&mut self, soup: u64) {
        self.count += 1;
        if self.samples.len() < SAMPLES && self.samples.last() != Some(&soup) {
            self.samples.push(soup);
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.count += other.count;
        self.samples.extend(&other.samples);
        self.samples.sort_unstable();
        self.samples.truncate(SAMPLES);
        self.samples.shrink_to(SAMPLES);
    }
}

#[derive(Clone, Default)]
pub(crate) struct Totals {
    /// The soups that are counted, in rising order. No two ranges touch, and none is empty.
    ranges: Vec<Range<u64>>,
    objects: BTreeMap<Species, Found>,
    unsettled: BTreeMap<u64, UnsettledFate>,
    /// What those two take.
    bytes: usize,
    pub leaders: Leaders,
    /// Where the soups were given and not hashed, the RLE of each that is named in any of the above.
    pub patterns: BTreeMap<u64, String>,
}

impl Totals {
    pub fn ranges(&self) -> &[Range<u64>] {
        &self.ranges
    }

    pub fn soups(&self) -> u64 {
        self.ranges.iter().map(|range| range.end - range.start).sum()
    }

    pub fn next(&self) -> u64 {
        self.ranges.last().map_or(0, |range| range.end)
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.patterns.values().map(|rle| PATTERN_BYTES + rle.len()).sum::<usize>()
    }

    /// How many of the soups that are counted come before this one.
    pub fn soups_before(&self, soup: u64) -> u64 {
        self.ranges.iter().map(|range| soup.clamp(range.start, range.end) - range.start).sum()
    }

    pub fn unsettled(&self) -> &BTreeMap<u64, UnsettledFate> {
        &self.unsettled
    }

    pub fn add_unsettled(&mut self, soup: u64, fate: UnsettledFate) {
        self.bytes += UNSETTLED_BYTES + CODE_BYTES * fate.apgcodes.len();
        self.unsettled.insert(soup, fate);
    }

    /// The soups whose seeds are listed anywhere.
    pub fn named_soups(&self) -> BTreeSet<u64> {
        let samples = self.objects.values().flat_map(|found| &found.samples);
        samples.chain(self.unsettled.keys()).copied().chain(self.leaders.entries().map(|(soup, _)| soup)).collect()
    }

    /// Lists an object as another species.
    pub fn rename(&mut self, old: &Species, new: &Species) {
        if let Some(found) = self.objects.remove(old) {
            self.bytes -= OBJECT_BYTES + old.bytes();
            self.entry(new).add(&found);
        }
    }

    /// The same totals, with all the soups' numbers raised.
    pub fn renumbered(&self, by: u64) -> Result<Self> {
        if self.next().checked_add(by).is_none() {
            return Err(Error::too_large("the numbers of the soups must stay below 2^64"));
        }
        let raised = |Found { count, samples }: &Found| Found {
            count: *count,
            samples: samples.iter().map(|soup| soup + by).collect(),
        };
        let mut leaders = Leaders::default();
        leaders.soups = self.leaders.soups;
        for (soup, ending) in self.leaders.entries() {
            leaders.enter(soup + by, ending);
        }
        Ok(Self {
            ranges: self.ranges.iter().map(|range| range.start + by..range.end + by).collect(),
            objects: self.objects.iter().map(|(species, found)| (species.clone(), raised(found))).collect(),
            unsettled: self.unsettled.iter().map(|(soup, fate)| (soup + by, fate.clone())).collect(),
            bytes: self.bytes,
            leaders,
            patterns: self.patterns.iter().map(|(soup, rle)| (soup + by, rle.clone())).collect(),
        })
    }

    pub fn objects(&self) -> &BTreeMap<Species, Found> {
        &self.objects
    }

    pub fn commonest_first(&self) -> Vec<(&Species, &Found)> {
        let mut objects: Vec<_> = self.objects.iter().collect();
        objects.sort_by_key(|(_, found)| Reverse(found.count));
        objects
    }

    /// What has been found of an object, which is listed from now on.
    pub fn entry(&mut self, species: &Species) -> &mut Found {
        self.objects.entry(species.clone()).or_insert_with(|| {
            self.bytes += OBJECT_BYTES + species.bytes();
            Found::default()
        })
    }

    /// Those of these soups that are not counted, in rising order.
    pub fn missing(&self, soups: &Range<u64>) -> Vec<Range<u64>> {
        let starts = std::iter::once(0).chain(self.ranges.iter().map(|range| range.end));
        let ends = self.ranges.iter().map(|range| range.start).chain([u64::MAX]);
        let gaps = starts.zip(ends).map(|(start, end)| start.max(soups.start)..end.min(soups.end));
        gaps.filter(|gap| !gap.is_empty()).collect()
    }

    /// Counts one object of a soup that comes after all the others.
    pub fn count(&mut self, species: &Species, soup: u64) {
        let found = match self.objects.get_mut(species) {
            Some(found) => found,
            None => self.entry(species),
        };
        found.count_one(soup);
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
    pub fn merge(&mut self, other: &Self, budget: &Budget) -> Result<()> {
        for range in &other.ranges {
            self.check_new(range)?;
        }
        let own_count = |species| self.objects.get(species).map_or(0, |found| found.count);
        if other.objects.iter().any(|(species, found)| found.count.checked_add(own_count(species)).is_none()) {
            return Err(Error::too_large("an object's count does not fit in 64 bits"));
        }
        let known = other.objects.keys().filter(|species| self.objects.contains_key(species));
        let shared_bytes: usize = known.map(|species| OBJECT_BYTES + species.bytes()).sum();
        check_room(self.bytes() + other.bytes() - shared_bytes, budget)?;
        for range in &other.ranges {
            self.cover(range.clone());
        }
        for (species, theirs) in &other.objects {
            self.entry(species).add(theirs);
        }
        for (&soup, fate) in &other.unsettled {
            self.add_unsettled(soup, fate.clone());
        }
        self.leaders.soups += other.leaders.soups;
        for (soup, ending) in other.leaders.entries() {
            self.leaders.enter(soup, ending);
        }
        if !other.patterns.is_empty() {
            self.patterns.extend(other.patterns.clone());
            let named = self.named_soups();
            self.patterns.retain(|soup, _| named.contains(soup));
        }
        Ok(())
    }
}
