//! What a hunter wants to hear of: the first sighting of each thing that is out of the ordinary.
//!
//! Finds follow from the totals, so they too are the same however the soups were shared out.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::count::as_count;
use super::soup::{SoupLayout, Soups};
use super::totals::Totals;
use super::unsettled::{growth_by_code, name_of_growth};
use crate::analysis::Species;
use crate::names::names;

/// Whatever turns up among this many first soups is not rare.
const COMMON_SOUPS: u64 = 1000;
const CATAGOLUE: &str = "https://catagolue.hatsya.com";
/// What must be escaped in one part of an address.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'+');

/// Why a find is worth telling. It displays as its name in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Novelty {
    /// It is a spaceship.
    Spaceship,
    /// It is the first oscillator of its period.
    NewPeriod,
    /// It is in none of the first thousand soups. A still life must also be larger than all before it.
    Rare,
    /// It is a gun, a puffer or a rake, or the first soup of its class that was given up.
    Growth,
}

names!(Novelty, "the novelty", {
    Spaceship => "spaceship",
    NewPeriod => "new_period",
    Rare => "rare",
    Growth => "growth",
});

/// The first sighting of something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Find {
    /// Why it is listed.
    pub novelty: Novelty,
    /// Its apgcode. Under a rule that has none, it is only the code's start, such as `xp3`.
    pub apgcode: String,
    /// Its common name in Life.
    pub name: Option<&'static str>,
    /// What [`Search::soup`](crate::Search::soup) takes to make the soup.
    pub seed: String,
    /// The soup's number.
    #[serde(with = "as_count")]
    pub soup: u64,
    /// Its page at Catagolue, if that has a name for the rule. Nothing is ever sent there.
    pub address: Option<String>,
    /// Where Catagolue gives the soup of this seed, if that is this soup.
    pub soup_address: Option<String>,
}

/// Judges objects in the order in which they first turned up.
#[derive(Default)]
struct Seen {
    periods: BTreeSet<u64>,
    most_cells: u64,
}

impl Seen {
    fn novelty(&mut self, species: &Species, is_late: bool) -> Option<Novelty> {
        let (kind, number) = species.prefix().split_at_checked("xs".len())?;
        let number = number.parse().ok()?;
        match kind {
            "xq" => Some(Novelty::Spaceship),
            "xp" if self.periods.insert(number) => Some(Novelty::NewPeriod),
            "xp" => is_late.then_some(Novelty::Rare),
            _ => {
                let is_largest = number > self.most_cells;
                self.most_cells = self.most_cells.max(number);
                (is_late && is_largest).then_some(Novelty::Rare)
            }
        }
    }
}

/// In the order of their soups.
pub(crate) fn finds(soups: &Soups, totals: &Totals) -> Vec<Find> {
    let rule = soups.rule.base();
    let (shape, rule_name) = (rule.shape(), rule.catagolue_name());
    let has_known_soups = soups.layout == SoupLayout::Catagolue && soups.symmetry.is_as_in_lifelib();
    let find = |novelty, apgcode: &str, name, soup| {
        let seed = soups.seed(soup);
        let escaped = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
        let address = rule_name.as_ref().map(|rule| format!("{CATAGOLUE}/object/{}/{rule}", escaped(apgcode)));
        let soup_address = (rule_name.as_ref().filter(|_| has_known_soups))
            .map(|rule| format!("{CATAGOLUE}/hashsoup/{}/{}/{rule}", soups.symmetry, escaped(&seed)));
        Find { novelty, apgcode: apgcode.into(), name, seed, soup, address, soup_address }
    };

    let firsts = totals.objects().iter().filter_map(|(species, found)| Some((*found.samples.first()?, species)));
    let mut firsts: Vec<_> = firsts.collect();
    firsts.sort_unstable();
    let (mut finds, mut seen) = (Vec::new(), Seen::default());
    for (soup, species) in firsts {
        if let Some(novelty) = seen.novelty(species, totals.soups_before(soup) >= COMMON_SOUPS) {
            finds.push(find(novelty, species.apgcode().unwrap_or(species.prefix()), species.name(&shape), soup));
        }
    }
    for ((apgcode, _), found) in growth_by_code(totals) {
        finds.push(find(Novelty::Growth, &apgcode, name_of_growth(soups, &apgcode), found.samples[0]));
    }
    finds.sort_by_key(|find| find.soup);
    finds
}
