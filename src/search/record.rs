//! The totals of a search as JSON, from which they can be read back whole.

use std::io::{BufWriter, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::document::{Json, ObjectWriter, in_item};
use super::run::run;
use super::soup::Soups;
use super::totals::{Found, SAMPLES, Totals, check_room};
use crate::analysis::objects::lists::all_listed;
use crate::analysis::{Kind, Species, UnsettledFate};
use crate::cells::LiveCell;
use crate::engine::Settings;
use crate::error::{Error, Result, excerpt};
use crate::format::{self, Format, Input, Output, RuleOptions, WantedRule, apgcode};
use crate::limits::JobLimits;
use crate::rule::{Origin, Rule, RuleFile};

/// The value of the key `soup_layout`. Totals of format version 2 lack that key.
const CATAGOLUE: &str = "catagolue";
const MIRRORED: &str = "mirrored";
/// Objects are read before the rule's text, so under one that has every state.
const ANY_STATES: &str = "B2/S/256";

/// Why a search has not counted all that it was asked to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remarks {
    /// What stopped it.
    pub stopped: Option<String>,
    /// The soups that it was asked for, if it has not counted them all.
    pub unfinished: Option<Range<u64>>,
}

/// An object's cells as one line of RLE.
fn rle_line(species: &Species, rule: &Rule, limits: &JobLimits) -> Result<String> {
    let mut text = Vec::new();
    format::write(species.built(rule, limits)?.window().view(), Output::new(Format::Rle, limits), &mut text)?;
    let text = String::from_utf8_lossy(&text);
    let cells: String = text.lines().filter(|line| !line.starts_with(['#', 'x'])).collect();
    Ok(cells.split_inclusive('!').next().unwrap_or_default().to_owned())
}

fn range_json(range: &Range<u64>) -> Json {
    Json::object([("start", Json::text(range.start)), ("end", Json::text(range.end))])
}

fn range_of(range: &Json) -> Result<Range<u64>> {
    Ok(range.count_at("start")?..range.count_at("end")?)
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
    let objects = totals.commonest_first().into_iter().map(|(species, found)| {
        let mut members = vec![
            ("apgcode", Json::text_or_null(species.apgcode())),
            ("name", Json::text_or_null(species.name(&shape))),
            ("count", Json::text(found.count)),
            ("samples", Json::List(found.samples.iter().map(|&number| Json::Text(soups.seed(number))).collect())),
        ];
        if species.apgcode().is_none() {
            members.push(("rle", Json::Text(rle_line(species, &rule, limits)?)));
        }
        Ok(Json::object(members))
    });
    let unsettled = totals.unsettled.iter().map(|(&number, fate)| {
        Ok(Json::object([
            ("seed", Json::Text(soups.seed(number))),
            ("kind", Json::text(fate.kind)),
            ("period", Json::text_or_null(fate.period)),
            ("grows_for_ever", Json::Flag(fate.grows_for_ever)),
        ]))
    });
    let mut record = ObjectWriter::new(BufWriter::new(output))?;
    record.member("seed", Json::text(&soups.prefix))?;
    record.member("symmetry", Json::text(soups.symmetry))?;
    record.member("rule", Json::text(&soups.rule))?;
    record.member("soups", Json::text(totals.soups()))?;
    record.list("ranges", totals.ranges().iter().map(|range| Ok(range_json(range))))?;
    record.member("next", Json::text(totals.next()))?;
    record.list("objects", objects)?;
    record.list("unsettled", unsettled)?;
    record.member("soup_layout", Json::text(if soups.is_mirrored { MIRRORED } else { CATAGOLUE }))?;
    if let Origin::File(lines) = soups.rule.origin()
        && !soups.is_mirrored
    {
        record.member("rule_text", Json::Text(lines.join("\n")))?;
    }
    if let Some(soups) = &remarks.unfinished {
        record.member("unfinished", range_json(soups))?;
    }
    if let Some(cause) = &remarks.stopped {
        record.member("stopped", Json::text(cause))?;
    }
    record.finish()
}

/// Reads the objects and the unsettled soups.
struct Reader {
    prefix: String,
    totals: Totals,
    input: Input,
}

impl Reader {
    fn new(record: &Json, limits: &JobLimits) -> Result<Self> {
        let prefix = record.text_at("seed").map_err(|error| error.context("this is not the JSON of a search"))?;
        let mut totals = Totals::default();
        record.each_at("ranges", |range| {
            let soups = range_of(range)?;
            totals.check_new(&soups).map(|()| totals.cover(soups))
        })?;
        let rules = RuleOptions { wanted: Some(WantedRule::Given(ANY_STATES.parse()?)), ..RuleOptions::default() };
        Ok(Self { prefix: prefix.into(), totals, input: Input { rules, limits: limits.clone() } })
    }

    fn number_of(&self, seed: &Json) -> Result<u64> {
        let seed = seed.as_text().unwrap_or_default();
        let is_counted = |number: &u64| self.totals.ranges().iter().any(|range| range.contains(number));
        let number = seed.strip_prefix(&self.prefix).and_then(|number| number.parse().ok()).filter(is_counted);
        number.ok_or_else(|| Error::syntax(format!("`{}` is not the seed of one of the soups", excerpt(seed))))
    }

    fn species(&self, object: &Json) -> Result<Species> {
        if let Some(code) = object.get("apgcode").as_text() {
            return apgcode::decode(code, |_, _| Ok(())).map(|()| Species::Apgcode(code.into()));
        }
        let text = format!("x = 0, y = 0\n{}", object.text_at("rle").map_err(|error| error.context("no `apgcode`"))?);
        let cells = self.input.read_from(&mut text.as_bytes(), Path::new(""), None)?;
        let population = usize::try_from(cells.population()).unwrap_or(usize::MAX);
        check_room(population.saturating_mul(size_of::<LiveCell>()), &self.input.limits.budget)?;
        Ok(Species::Cells(all_listed(&cells)?.into()))
    }

    fn object(&mut self, object: &Json) -> Result<()> {
        let species = self.species(object)?;
        let mut found = Found { count: object.count_at("count")?, samples: Vec::new() };
        object.each_at("samples", |seed| self.number_of(seed).map(|number| found.samples.push(number)))?;
        found.samples.sort_unstable();
        found.samples.shrink_to_fit();
        if self.totals.objects().contains_key(&species) {
            return Err(Error::syntax("the object is listed twice"));
        }
        *self.totals.entry(&species) = found;
        check_room(self.totals.bytes(), &self.input.limits.budget)
    }

    fn unsettled(&mut self, soup: &Json) -> Result<()> {
        let name = soup.text_at("kind")?;
        let kinds = [Kind::Gun, Kind::Puffer, Kind::Rake, Kind::Undecided];
        let kind = kinds.into_iter().find(|kind| kind.to_string() == name);
        let fate = UnsettledFate {
            kind: kind.ok_or_else(|| Error::syntax(format!("`{}` is no kind of unsettled soup", excerpt(name))))?,
            period: soup.get("period").as_text().map(|_| soup.count_at("period")).transpose()?,
            grows_for_ever: matches!(soup.get("grows_for_ever"), Json::Flag(true)),
        };
        self.totals.unsettled.insert(self.number_of(soup.get("seed"))?, fate);
        check_room(self.totals.bytes(), &self.input.limits.budget)
    }
}

/// The record without its long lists, and the totals that those make. They are streamed if they come after the seed
/// and the ranges, as they do unless another program has sorted the keys.
fn read_lists(input: impl Read, limits: &JobLimits) -> Result<(Json, Reader)> {
    let mut reader = None;
    let (mut objects, mut unsettled) = (0, 0);
    let record = Json::read(input, limits, |record, list, item| {
        let (count, read): (_, fn(&mut Reader, &Json) -> Result<()>) = match list {
            _ if ["seed", "ranges"].iter().any(|key| matches!(record.get(key), Json::Null)) => return Ok(false),
            "objects" => (&mut objects, Reader::object),
            "unsettled" => (&mut unsettled, Reader::unsettled),
            _ => return Ok(false),
        };
        let reader = match &mut reader {
            Some(reader) => reader,
            none => none.insert(Reader::new(record, limits)?),
        };
        *count += 1;
        read(reader, item).map(|()| true).map_err(|error| in_item(error, *count, list))
    })?;
    let mut reader = reader.map_or_else(|| Reader::new(&record, limits), Ok)?;
    record.each_at("objects", |object| reader.object(object))?;
    record.each_at("unsettled", |soup| reader.unsettled(soup))?;
    Ok((record, reader))
}

/// The rule that the totals name, from their own text of it if they have one.
fn rule_of(record: &Json, mut rules: RuleOptions) -> Result<Rule> {
    let name = record.text_at("rule")?;
    if let Some(text) = record.get("rule_text").as_text() {
        let file_name = format!("{}.rule", name.replace(['/', '\\'], "_"));
        let file = RuleFile::decode(Path::new(&file_name), text.as_bytes())?;
        rules.files.insert(0, Arc::new(file));
    }
    rules.parse(name)
}

/// For totals that name a rule file and lack its text. Their samples say all that the first few soups left, so those
/// are counted again under the file that was found.
fn check_rule_file(soups: &Soups, totals: &Totals, settings: &Settings) -> Result<()> {
    let Some(first) = totals.ranges().first() else { return Ok(()) };
    let numbers = first.start..first.end.min(first.start.saturating_add(SAMPLES as u64));
    let mut recounted = Totals::default();
    let add = &mut |batch: &Totals| recounted.merge(batch, &settings.limits.budget).map(|()| recounted.bytes());
    run(soups, numbers.clone(), add, settings, &mut |_| {})?;
    let leavings = |totals: &Totals| -> Vec<_> {
        let samples =
            totals.objects().iter().flat_map(|(species, found)| found.samples.iter().map(move |&soup| (species, soup)));
        samples.filter(|(_, soup)| numbers.contains(soup)).map(|(species, soup)| (species.clone(), soup)).collect()
    };
    if leavings(totals) == leavings(&recounted) {
        return Ok(());
    }
    Err(Error::invalid(format!("the totals were made under another rule than the {}.rule that was found", soups.rule)))
}

pub(crate) fn read(input: impl Read, rules: &RuleOptions, settings: &Settings) -> Result<(Soups, Totals, Remarks)> {
    let (record, Reader { prefix, totals, .. }) = read_lists(input, &settings.limits)?;
    let symmetry = record.text_at("symmetry")?.parse()?;
    let mut soups = Soups::new(&prefix, symmetry, rule_of(&record, rules.clone())?)?;
    soups.is_mirrored = match record.get("soup_layout").as_text() {
        Some(CATAGOLUE) => false,
        Some(MIRRORED) | None => soups.mirror_matters(),
        Some(other) => return Err(Error::syntax(format!("`{}` is no layout of soups", excerpt(other)))),
    };
    let rule = soups.rule.base();
    for species in totals.objects().keys() {
        if let Species::Cells(cells) = species {
            cells
                .iter()
                .try_for_each(|cell| rule.check_state(cell.state))
                .map_err(|error| error.context("`objects`"))?;
        }
    }
    let lacks_text = matches!(soups.rule.origin(), Origin::File(_)) && record.get("rule_text").as_text().is_none();
    if lacks_text && !soups.is_mirrored {
        check_rule_file(&soups, &totals, settings)?;
    }
    let unfinished = Some(record.get("unfinished")).filter(|soups| !matches!(soups, Json::Null));
    let unfinished = unfinished.map(range_of).transpose().map_err(|error| error.context("`unfinished`"))?;
    Ok((soups, totals, Remarks { stopped: record.get("stopped").as_text().map(String::from), unfinished }))
}
