//! The totals of a search as JSON, from which they can be read back whole.

use std::io::Read;

use super::document::Json;
use super::haul::{Found, Haul};
use super::soup::Soups;
use crate::analysis::lists::all_listed;
use crate::analysis::{Counted, Kind, Species, Unrest};
use crate::error::{Error, Result, excerpt};
use crate::format::{self, Format, Input, RuleOptions, WantedRule};
use crate::limits::Limits;

/// An object's cells as one line of RLE.
fn rle_line(object: &Counted) -> Result<String> {
    let mut text = Vec::new();
    format::write(object.cells.window().view(), Format::Rle, false, &mut text)?;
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
    let record = Json::object([
        ("seed", Json::text(&soups.prefix)),
        ("symmetry", Json::text(soups.symmetry)),
        ("rule", Json::text(&soups.rule)),
        ("soups", Json::text(haul.soups())),
        ("ranges", Json::List(ranges.collect())),
        ("next", Json::text(haul.next())),
        ("objects", Json::List(counts)),
        ("unsettled", Json::List(unsettled.collect())),
    ]);
    record.write()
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
        let rules = RuleOptions { wanted: Some(WantedRule::Given(self.soups.rule.clone())), ..RuleOptions::default() };
        let cells = Input { rules, whole_grid: false, limits: self.limits.clone() }.read(&mut text.as_bytes())?;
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

pub(crate) fn read(input: impl Read, rules: &RuleOptions, limits: &Limits) -> Result<(Soups, Haul)> {
    let record = Json::read(input)?;
    let prefix = record.text_at("seed").map_err(|error| error.context("this is not the JSON of a search"))?;
    let symmetry = record.text_at("symmetry")?.parse()?;
    let soups = Soups::new(prefix, symmetry, rules.parse(record.text_at("rule")?)?)?;
    let mut reader = Reader { soups, haul: Haul::default(), limits };
    record.each_at("ranges", |range| reader.range(range))?;
    record.each_at("objects", |object| reader.object(object))?;
    record.each_at("unsettled", |soup| reader.unsettled(soup))?;
    Ok((reader.soups, reader.haul))
}
