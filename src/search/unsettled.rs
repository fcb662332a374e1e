//! The soups of a search that do not settle, and the totals of what grows in them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::count::{as_count, as_optional_count};
use super::soup::Soups;
use super::totals::{Found, Totals};
use crate::analysis::fate::linear_code::name_of_linear_code;
use crate::analysis::{GrowthClass, Kind, UnsettledFate};

/// A soup that does not settle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unsettled {
    /// What [`Search::soup`](crate::Search::soup) takes to make it.
    pub seed: String,
    /// A gun, a puffer, a rake, or undecided.
    pub kind: Kind,
    /// The period of one that is not undecided.
    #[serde(default, with = "as_optional_count")]
    pub period: Option<u64>,
    /// Whether that is proved. It is also true of several puffers that move apart, whose kind is undecided.
    /// A soup for which it is false was given up.
    #[serde(default)]
    pub grows_for_ever: bool,
    /// Catagolue's `yl` code for each gun, puffer or rake.
    #[serde(default)]
    pub apgcodes: Vec<String>,
    /// How a soup that was given up seemed to grow, if it did. This alone is not proved.
    #[serde(default)]
    pub estimate: Option<GrowthClass>,
    /// Whether what it leaves, apart from the output of what grows, is among the search's objects. That is so if it
    /// grows for ever, unless it comes from totals of format version 2.
    #[serde(default)]
    pub is_ash_counted: bool,
}

impl Unsettled {
    pub(crate) fn new(seed: String, fate: &UnsettledFate) -> Self {
        let UnsettledFate { kind, period, grows_for_ever, apgcodes, estimate, is_ash_counted } = fate.clone();
        Self { seed, kind, period, grows_for_ever, apgcodes, estimate, is_ash_counted }
    }

    pub(super) fn into_fate(self) -> UnsettledFate {
        let Self { kind, period, grows_for_ever, apgcodes, estimate, is_ash_counted, .. } = self;
        UnsettledFate { kind, period, grows_for_ever, apgcodes, estimate, is_ash_counted }
    }
}

/// How many there are of one thing that grows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GrowthCount {
    /// Catagolue's `yl` code for a gun, a puffer or a rake, or its `zz` class for soups that were given up.
    pub apgcode: String,
    /// Its common name in Life.
    pub name: Option<&'static str>,
    /// The number of them.
    #[serde(with = "as_count")]
    pub count: u64,
    /// The seeds of the first ten soups that have it.
    pub samples: Vec<String>,
    /// Whether it is a `zz` class, which is not proved.
    pub is_estimate: bool,
}

/// The code of each thing that grows, and whether that is an estimate, with what has been found of it.
pub(super) fn growth_by_code(totals: &Totals) -> BTreeMap<(String, bool), Found> {
    let mut growth = BTreeMap::<_, Found>::new();
    for (&soup, fate) in totals.unsettled() {
        let proved = fate.apgcodes.iter().map(|code| (code.clone(), false));
        for code in proved.chain(fate.estimate.map(|class| (class.to_string(), true))) {
            growth.entry(code).or_default().count_one(soup);
        }
    }
    growth
}

pub(super) fn name_of_growth(soups: &Soups, apgcode: &str) -> Option<&'static str> {
    name_of_linear_code(apgcode).filter(|_| soups.rule.base().shape().is_life)
}

/// The commonest first.
pub(crate) fn growth(soups: &Soups, totals: &Totals) -> Vec<GrowthCount> {
    let describe = |((apgcode, is_estimate), found): ((String, bool), Found)| GrowthCount {
        name: name_of_growth(soups, &apgcode),
        apgcode,
        count: found.count,
        samples: found.samples.iter().map(|&number| soups.seed(number)).collect(),
        is_estimate,
    };
    let mut counts: Vec<_> = growth_by_code(totals).into_iter().map(describe).collect();
    counts.sort_by_key(|growth| Reverse(growth.count));
    counts
}
