//! The totals of a search as JSON, from which they can be read back whole.

use std::cell::RefCell;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer, ser};

use super::count::Count;
use super::finds::{Find, finds};
use super::records::Records;
use super::soup::{SoupLayout, Soups};
use super::totals::{Found, Totals};
use super::unsettled::{GrowthCount, Unsettled, growth};
use crate::analysis::Species;
use crate::error::{Error, Result};
use crate::format;
use crate::limits::JobLimits;
use crate::rule::Origin;

/// Why a search has not counted all that it was asked to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remarks {
    /// What stopped it.
    pub stopped: Option<String>,
    /// The soups that it was asked for, if it has not counted them all.
    pub unfinished: Option<Range<u64>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SoupRange {
    start: Count,
    end: Count,
}

impl SoupRange {
    fn new(soups: &Range<u64>) -> Self {
        Self { start: Count(soups.start), end: Count(soups.end) }
    }

    pub fn numbers(self) -> Range<u64> {
        self.start.0..self.end.0
    }
}

/// The keys of an `ObjectCount`. Unlike that, it is made without building the object's tree.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedObject {
    pub apgcode: Option<String>,
    #[serde(skip_deserializing)]
    name: Option<&'static str>,
    pub count: Count,
    pub samples: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rle: Option<String>,
}

/// A soup that was given.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedPattern {
    pub seed: String,
    pub rle: String,
}

/// A list that is made as it is written. An item that is `None` ends the text unfinished.
struct Streamed<I>(RefCell<I>);

impl<T: Serialize, I: Iterator<Item = Option<T>>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for item in &mut *self.0.borrow_mut() {
            list.serialize_element(&item.ok_or_else(|| ser::Error::custom("an item could not be made"))?)?;
        }
        list.end()
    }
}

#[derive(Serialize)]
struct Saved<'a, Objects, UnsettledSoups> {
    seed: &'a str,
    symmetry: String,
    rule: String,
    soups: Count,
    ranges: Vec<SoupRange>,
    next: Count,
    objects: Objects,
    unsettled: UnsettledSoups,
    growth: Vec<GrowthCount>,
    records: Records,
    finds: Vec<Find>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patterns: Option<Vec<SavedPattern>>,
    soup_layout: SoupLayout,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unfinished: Option<SoupRange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<&'a str>,
}

pub(crate) fn write(
    soups: &Soups,
    totals: &Totals,
    remarks: &Remarks,
    limits: &JobLimits,
    output: impl Write,
) -> Result<()> {
    let rule = soups.rule.base();
    let shape = rule.shape();
    let describe = |(species, found): (&Species, &Found)| {
        let rle = || format::rle_line(species.built(&rule, limits)?.window().view(), limits);
        Ok::<_, Error>(SavedObject {
            apgcode: species.apgcode().map(String::from),
            name: species.name(&shape),
            count: Count(found.count),
            samples: found.samples.iter().map(|&number| soups.seed(number)).collect(),
            rle: species.apgcode().is_none().then(rle).transpose()?,
        })
    };
    let mut failure = None;
    let objects =
        totals.commonest_first().into_iter().map(|object| describe(object).map_err(|error| failure = Some(error)).ok());
    let unsettled = totals.unsettled().iter().map(|(&number, fate)| Some(Unsettled::new(soups.seed(number), fate)));
    let patterns =
        totals.patterns.iter().map(|(&number, rle)| SavedPattern { seed: soups.seed(number), rle: rle.clone() });
    let saved = Saved {
        seed: &soups.prefix,
        symmetry: soups.symmetry.to_string(),
        rule: soups.rule.to_string(),
        soups: Count(totals.soups()),
        ranges: totals.ranges().iter().map(SoupRange::new).collect(),
        next: Count(totals.next()),
        objects: Streamed(RefCell::new(objects)),
        unsettled: Streamed(RefCell::new(unsettled)),
        growth: growth(soups, totals),
        records: totals.leaders.described(|number| soups.seed(number)),
        finds: finds(soups, totals),
        patterns: (soups.layout == SoupLayout::Given).then(|| patterns.collect()),
        soup_layout: soups.layout,
        rule_text: match soups.rule.origin() {
            Origin::File(lines) if !soups.is_mirrored() => Some(lines.join("\n")),
            _ => None,
        },
        unfinished: remarks.unfinished.as_ref().map(SoupRange::new),
        stopped: remarks.stopped.as_deref(),
    };
    let mut output = BufWriter::new(output);
    let written = serde_json::to_writer(&mut output, &saved);
    written.map_err(|error| failure.unwrap_or_else(|| io::Error::from(error).into()))?;
    Ok(output.flush()?)
}
