//! The totals of a search as JSON, from which they can be read back whole.

use std::cell::RefCell;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::soup::Soups;
use super::totals::{Found, Totals};
use crate::analysis::{Kind, Species, UnsettledFate};
use crate::error::{Error, Result, excerpt};
use crate::format;
use crate::limits::JobLimits;
use crate::number::Int;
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

/// A soup that has no census.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unsettled {
    /// What [`Pattern::hashsoup`](crate::Pattern::hashsoup) takes to make it.
    pub seed: String,
    /// A gun, a puffer, a rake, or undecided.
    pub kind: Kind,
    /// The period of one that is not undecided.
    #[serde(default, with = "optional_count")]
    pub period: Option<u64>,
    /// Whether that is proved. It is also true of several puffers that move apart, whose kind is undecided.
    /// A soup for which it is false was given up.
    #[serde(default)]
    pub grows_for_ever: bool,
}

impl Unsettled {
    pub(crate) fn new(seed: String, &UnsettledFate { kind, period, grows_for_ever }: &UnsettledFate) -> Self {
        Self { seed, kind, period, grows_for_ever }
    }
}

/// It is written as every [`Int`] is, in a string. A number is read too.
#[derive(Clone, Copy)]
pub(super) struct Count(pub u64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Int::from(self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map(Self).map_err(|_| de::Error::custom(format!("`{}` is no count", excerpt(&text))))
    }
}

mod optional_count {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::search::record::Count;

    pub fn serialize<S: Serializer>(count: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
        count.map(Count).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
        Ok(Option::<Count>::deserialize(deserializer)?.map(|count| count.0))
    }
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

/// Totals of format version 2 have none, and are of mirrored soups.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum SoupLayout {
    Catagolue,
    Mirrored,
}

/// The keys of an `ObjectCount`. Unlike that, it is made without building the object's tree.
#[derive(Serialize, Deserialize)]
pub(super) struct ObjectRecord {
    pub apgcode: Option<String>,
    #[serde(skip_deserializing)]
    name: Option<&'static str>,
    pub count: Count,
    pub samples: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rle: Option<String>,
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
struct Record<'a, Objects, UnsettledSoups> {
    seed: &'a str,
    symmetry: String,
    rule: String,
    soups: Count,
    ranges: Vec<SoupRange>,
    next: Count,
    objects: Objects,
    unsettled: UnsettledSoups,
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
        Ok::<_, Error>(ObjectRecord {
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
    let unsettled = totals.unsettled.iter().map(|(&number, fate)| Some(Unsettled::new(soups.seed(number), fate)));
    let record = Record {
        seed: &soups.prefix,
        symmetry: soups.symmetry.to_string(),
        rule: soups.rule.to_string(),
        soups: Count(totals.soups()),
        ranges: totals.ranges().iter().map(SoupRange::new).collect(),
        next: Count(totals.next()),
        objects: Streamed(RefCell::new(objects)),
        unsettled: Streamed(RefCell::new(unsettled)),
        soup_layout: if soups.is_mirrored { SoupLayout::Mirrored } else { SoupLayout::Catagolue },
        rule_text: match soups.rule.origin() {
            Origin::File(lines) if !soups.is_mirrored => Some(lines.join("\n")),
            _ => None,
        },
        unfinished: remarks.unfinished.as_ref().map(SoupRange::new),
        stopped: remarks.stopped.as_deref(),
    };
    let mut output = BufWriter::new(output);
    let written = serde_json::to_writer(&mut output, &record);
    written.map_err(|error| failure.unwrap_or_else(|| io::Error::from(error).into()))?;
    Ok(output.flush()?)
}
