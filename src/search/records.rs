//! The soups of a search that live longest, and that leave the most.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::count::as_count;
use crate::analysis::Ending;

/// Each list has this many soups.
const PLACES: usize = 10;

/// A soup that holds a record. Its figures are exact, and are those of [`Pattern::identify`](crate::Pattern::identify).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecordSoup {
    /// What [`Search::soup`](crate::Search::soup) takes to make it.
    pub seed: String,
    /// The first generation from which only periodic objects and escaping spaceships remain.
    #[serde(with = "as_count")]
    pub lifespan: u64,
    /// The population at that generation.
    #[serde(with = "as_count")]
    pub final_population: u64,
}

/// The ten best soups in each of three ways, the best first. Of equal ones, the earlier soup is the better.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Records {
    /// How many soups these are the best of. That leaves out those of totals that were saved with no records.
    #[serde(with = "as_count")]
    pub soups: u64,
    /// By their lifespan.
    pub longest_lived: Vec<RecordSoup>,
    /// By their final population.
    pub most_populous: Vec<RecordSoup>,
    /// By their lifespan, of those that leave nothing.
    pub longest_to_die: Vec<RecordSoup>,
}

/// What a soup counts for in each list, if it belongs there.
fn figures(Ending { lifespan, final_population }: Ending) -> [Option<u64>; 3] {
    let dies = final_population == 0;
    [Some(lifespan), (!dies).then_some(final_population), dies.then_some(lifespan)]
}

/// For each list, the least figure that may earn a place.
#[derive(Clone, Copy, Default)]
pub(crate) struct Thresholds([u64; 3]);

impl Thresholds {
    pub fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| self.0[kind].max(other.0[kind])))
    }

    pub fn are_met_by(self, ending: Ending) -> bool {
        figures(ending).into_iter().zip(self.0).any(|(figure, least)| figure >= Some(least))
    }
}

/// The lists of [`Records`], by the soups' numbers.
#[derive(Clone, Default)]
pub(crate) struct Leaders {
    pub soups: u64,
    lists: [Vec<(u64, Ending)>; 3],
}

impl Leaders {
    pub fn enter(&mut self, soup: u64, ending: Ending) {
        for (kind, list) in self.lists.iter_mut().enumerate() {
            let rank = |&(soup, ending): &(u64, Ending)| (Reverse(figures(ending)[kind]), soup);
            if figures(ending)[kind].is_some()
                && let Err(place) = list.binary_search_by_key(&rank(&(soup, ending)), rank)
            {
                list.insert(place, (soup, ending));
                list.truncate(PLACES);
            }
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (u64, Ending)> {
        self.lists.iter().flatten().copied()
    }

    pub fn thresholds(&self) -> Thresholds {
        let least = |kind: usize| figures(self.lists[kind].get(PLACES - 1)?.1)[kind];
        Thresholds(std::array::from_fn(|kind| least(kind).unwrap_or(0)))
    }

    pub fn described(&self, seed: impl Fn(u64) -> String) -> Records {
        let describe = |&(soup, Ending { lifespan, final_population }): &(u64, Ending)| RecordSoup {
            seed: seed(soup),
            lifespan,
            final_population,
        };
        let [longest_lived, most_populous, longest_to_die] =
            self.lists.each_ref().map(|list| list.iter().map(describe).collect());
        Records { soups: self.soups, longest_lived, most_populous, longest_to_die }
    }
}
