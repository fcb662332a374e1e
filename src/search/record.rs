//! The totals of a search as JSON, from which they can be read back whole.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::document::Json;
use super::haul::{Found, Haul, SAMPLES};
use super::run::run;
use super::soup::Soups;
use crate::analysis::lists::all_listed;
use crate::analysis::{Counted, Kind, Species, Unrest};
use crate::engine::Settings;
use crate::error::{Error, Result, excerpt};
use crate::format::{self, Format, Input, RuleOptions, WantedRule};
use crate::limits::Limits;
use crate::rule::{Origin, Rule, RuleFile};

/// The value of the key `soup_layout`. Totals of format version 2 lack that key.
const CATAGOLUE: &str = "catagolue";
const MIRRORED: &str = "mirrored";

/// An object's cells as one line of RLE.
fn rle_line(object: &Counted) -> Result<String> {
    let mut text = Vec::new();
    format::write(object.cells.window().view(), Format::Rle, &mut text)?;
    let text = String::from_utf8_lossy(&text);
    let cells: String = text.lines().filter(|line| !line.starts_with(['#', 'x'])).collect();
    Ok(cells.split_inclusive('!').next().unwrap_or_default().to_owned())
}

/// `objects` are those of the haul, each with its samples.
pub(crate) fn write(soups: &Soups, haul: &Haul, objects: &[(Counted, Vec<String>)]) -> Result<String> {
    let mut counts = Vec::new();
    for (object, samples) in objects {
        let mut members = vec![
            ("apgcode", Json::text_or_null(object.apgcode.as_ref())),
            ("name", Json::text_or_null(object.name)),
            ("count", Json::text(&object.count)),
            ("samples", Json::List(samples.iter().map(Json::text).collect())),
        ];
        if object.apgcode.is_none() {
            members.push(("rle", Json::Text(rle_line(object)?)));
        }
        counts.push(Json::object(members));
    }
    let ranges = haul.ranges().iter();
    let ranges = ranges.map(|range| Json::object([("start", Json::text(range.start)), ("end", Json::text(range.end))]));
    let unsettled = haul.unsettled.iter().map(|(&number, unrest)| {
        Json::object([
            ("seed", Json::Text(soups.seed(number))),
            ("kind", Json::text(unrest.kind)),
            ("period", Json::text_or_null(unrest.period)),
            ("grows_for_ever", Json::Flag(unrest.grows_for_ever)),
        ])
    });
    let mut record = vec![
        ("seed", Json::text(&soups.prefix)),
        ("symmetry", Json::text(soups.symmetry)),
        ("rule", Json::text(&soups.rule)),
        ("soups", Json::text(haul.soups())),
        ("ranges", Json::List(ranges.collect())),
        ("next", Json::text(haul.next())),
        ("objects", Json::List(counts)),
        ("unsettled", Json::List(unsettled.collect())),
        ("soup_layout", Json::text(if soups.is_mirrored { MIRRORED } else { CATAGOLUE })),
    ];
    if let Origin::File(lines) = soups.rule.origin()
        && !soups.is_mirrored
    {
        record.push(("rule_text", Json::Text(lines.join("\n"))));
    }
    Json::object(record).write()
}

struct Reader<'a> {
    soups: Soups,
    haul: Haul,
    limits: &'a Limits,
}

impl Reader<'_> {
    fn range(&mut self, range: &Json) -> Result<()> {
        let soups = range.count_at("start")?..range.count_at("end")?;
        self.haul.check_new(&soups)?;
        self.haul.cover(soups);
        Ok(())
    }

    fn number_of(&self, seed: &Json) -> Result<u64> {
        let seed = seed.as_text().unwrap_or_default();
        let is_counted = |number: &u64| self.haul.ranges().iter().any(|range| range.contains(number));
        let number = self.soups.number_of(seed).filter(is_counted);
        number.ok_or_else(|| Error::syntax(format!("`{}` is not the seed of one of the soups", excerpt(seed))))
    }

    fn object(&mut self, object: &Json) -> Result<()> {
        let apgcode = object.get("apgcode").as_text();
        let text = match apgcode {
            Some(code) => code.to_owned(),
            None => format!("x = 0, y = 0\n{}", object.text_at("rle").map_err(|error| error.context("no `apgcode`"))?),
        };
        let rules = RuleOptions { wanted: Some(WantedRule::Given(self.soups.rule.base())), ..RuleOptions::default() };
        let cells = Input { rules, limits: self.limits.clone() }.read(&mut text.as_bytes())?;
        let species = Species { apgcode: apgcode.map(String::from), cells: all_listed(&cells)?.into() };
        let mut found = Found { count: object.count_at("count")?, samples: Vec::new() };
        object.each_at("samples", |seed| self.number_of(seed).map(|number| found.samples.push(number)))?;
        found.samples.sort_unstable();
        match self.haul.objects.insert(species, found) {
            Some(_) => Err(Error::syntax("the object is listed twice")),
            None => Ok(()),
        }
    }

    fn unsettled(&mut self, soup: &Json) -> Result<()> {
        let name = soup.text_at("kind")?;
        let kinds = [Kind::Gun, Kind::Puffer, Kind::Rake, Kind::Undecided];
        let kind = kinds.into_iter().find(|kind| kind.to_string() == name);
        let unrest = Unrest {
            kind: kind.ok_or_else(|| Error::syntax(format!("`{}` is no kind of unsettled soup", excerpt(name))))?,
            period: soup.get("period").as_text().map(|_| soup.count_at("period")).transpose()?,
            grows_for_ever: matches!(soup.get("grows_for_ever"), Json::Flag(true)),
        };
        self.haul.unsettled.insert(self.number_of(soup.get("seed"))?, unrest);
        Ok(())
    }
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
fn check_rule_file(soups: &Soups, haul: &Haul, settings: &Settings) -> Result<()> {
    let Some(first) = haul.ranges().first() else { return Ok(()) };
    let numbers = first.start..first.end.min(first.start.saturating_add(SAMPLES as u64));
    let mut recounted = Haul::default();
    run(soups, numbers.clone(), &mut recounted, settings, &mut |_| {})?;
    let leavings = |haul: &Haul| -> Vec<_> {
        let samples =
            haul.objects.iter().flat_map(|(species, found)| found.samples.iter().map(move |&soup| (species, soup)));
        samples.filter(|(_, soup)| numbers.contains(soup)).map(|(species, soup)| (species.clone(), soup)).collect()
    };
    if leavings(haul) == leavings(&recounted) {
        return Ok(());
    }
    Err(Error::invalid(format!("the totals were made under another rule than the {}.rule that was found", soups.rule)))
}

pub(crate) fn read(input: impl Read, rules: &RuleOptions, settings: &Settings) -> Result<(Soups, Haul)> {
    let record = Json::read(input)?;
    let prefix = record.text_at("seed").map_err(|error| error.context("this is not the JSON of a search"))?;
    let symmetry = record.text_at("symmetry")?.parse()?;
    let mut soups = Soups::new(prefix, symmetry, rule_of(&record, rules.clone())?)?;
    soups.is_mirrored = match record.get("soup_layout").as_text() {
        Some(CATAGOLUE) => false,
        Some(MIRRORED) | None => soups.mirror_matters(),
        Some(other) => return Err(Error::syntax(format!("`{}` is no layout of soups", excerpt(other)))),
    };
    let mut reader = Reader { soups, haul: Haul::default(), limits: &settings.limits };
    record.each_at("ranges", |range| reader.range(range))?;
    record.each_at("objects", |object| reader.object(object))?;
    record.each_at("unsettled", |soup| reader.unsettled(soup))?;
    let Reader { soups, haul, .. } = reader;
    let lacks_text = matches!(soups.rule.origin(), Origin::File(_)) && record.get("rule_text").as_text().is_none();
    if lacks_text && !soups.is_mirrored {
        check_rule_file(&soups, &haul, settings)?;
    }
    Ok((soups, haul))
}
