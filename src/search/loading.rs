//! Reads the totals of a search from their JSON. The long lists go into the totals an item at a time.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::records::{RecordSoup, Records};
use super::run::{Job, Standing};
use super::saving::{Remarks, SavedObject, SavedPattern, SoupRange};
use super::soup::{SoupLayout, Soups};
use super::totals::{Found, SAMPLES, Totals, check_room};
use super::unsettled::Unsettled;
use crate::analysis::objects::context::AnalysisContext;
use crate::analysis::objects::lists::all_listed;
use crate::analysis::{Ending, Kind, Species};
use crate::cells::{LiveCell, Parity};
use crate::engine::Settings;
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::format::{Input, RuleOptions, WantedRule, apgcode};
use crate::limits::JobLimits;
use crate::platform::encoding::as_utf8;
use crate::rule::{Origin, Rule, RuleFile};

/// Objects are read before the rule's text, so under one that has every state.
const ANY_STATES: u16 = 256;
/// Text takes up to about this many times its length once it is parsed.
const PARSED_SIZE: usize = 4;
/// No search follows a soup for longer, so none has an object of a longer period.
const LONGEST_PERIOD: i64 = 1 << 18;
const NOT_TOTALS: &str = "this is not the JSON of a search";

/// Stops the parser at the limits. It counts the bytes that have been read but have not yet gone into the totals.
struct Metered<'a, R> {
    input: R,
    held: &'a Cell<usize>,
    limits: &'a JobLimits,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let has_room = check_room(PARSED_SIZE * self.held.get(), &self.limits.budget);
        has_room.and(self.limits.check()).map_err(io::Error::other)?;
        self.input.read(buffer).inspect(|read| self.held.set(self.held.get() + read))
    }
}

enum Item {
    Object(SavedObject),
    Unsettled(Unsettled),
    Pattern(SavedPattern),
}

/// The keys other than the long lists.
#[derive(Default)]
struct Head {
    seed: Option<String>,
    symmetry: Option<String>,
    rule: Option<String>,
    ranges: Option<Vec<SoupRange>>,
    records: Option<Records>,
    soup_layout: Option<SoupLayout>,
    rule_text: Option<String>,
    unfinished: Option<SoupRange>,
    stopped: Option<String>,
    /// Whether those lists were there.
    objects: Option<()>,
    unsettled: Option<()>,
}

fn required<T>(value: Option<T>, key: &str) -> Result<T> {
    value.ok_or_else(|| Error::syntax(format!("{NOT_TOTALS}: `{key}` is missing")))
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic())
}

struct Loader<'a> {
    head: Head,
    totals: Totals,
    /// Items that came before the seed and the ranges, as they do if another program has sorted the keys.
    waiting: Vec<(u64, Item)>,
    held: &'a Cell<usize>,
    input: Input,
    /// The true cause, where the parser has been stopped.
    failure: Option<Error>,
}

impl Loader<'_> {
    fn number_of(&self, seed: &str) -> Result<u64> {
        let is_counted = |number: &u64| self.totals.ranges().iter().any(|range| range.contains(number));
        let number = Soups::number_of(self.head.seed.as_deref().unwrap_or_default(), seed).filter(is_counted);
        number.ok_or_else(|| Error::syntax(format!("`{}` is not the seed of one of the soups", excerpt(seed))))
    }

    fn species(&self, object: &SavedObject) -> Result<Species> {
        if let Some(code) = &object.apgcode {
            return apgcode::decode(code, ANY_STATES, |_, _, _| Ok(()))
                .map(|()| Species::Apgcode(code.as_str().into()));
        }
        let rle = object.rle.as_ref().ok_or_else(|| Error::syntax("it has no `apgcode` and no `rle`"))?;
        let cells = self.input.read_from(&mut format!("x = 0, y = 0\n{rle}").as_bytes(), Path::new(""), None)?;
        let population = usize::try_from(cells.population()).unwrap_or(usize::MAX);
        check_room(population.saturating_mul(size_of::<LiveCell>()), &self.input.limits.budget)?;
        Ok(Species::Cells { prefix: "".into(), cells: all_listed(&cells)?.into() })
    }

    fn add_object(&mut self, object: SavedObject) -> Result<()> {
        let species = self.species(&object)?;
        let mut samples = object.samples.iter().map(|seed| self.number_of(seed)).collect::<Result<Vec<_>>>()?;
        samples.sort_unstable();
        samples.shrink_to_fit();
        if self.totals.objects().contains_key(&species) {
            return Err(Error::syntax("the object is listed twice"));
        }
        *self.totals.entry(&species) = Found { count: object.count.0, samples };
        Ok(())
    }

    fn add_unsettled(&mut self, soup: Unsettled) -> Result<()> {
        if !matches!(soup.kind, Kind::Gun | Kind::Puffer | Kind::Rake | Kind::Undecided) {
            return Err(Error::syntax(format!("`{}` is no kind of unsettled soup", soup.kind)));
        }
        if let Some(code) = soup.apgcodes.iter().find(|code| !code.starts_with("yl") || !is_plain(code)) {
            return Err(Error::syntax(format!("`{}` is no `yl` code", excerpt(code))));
        }
        self.totals.add_unsettled(self.number_of(&soup.seed)?, soup.into_fate());
        Ok(())
    }

    fn add_pattern(&mut self, SavedPattern { seed, rle }: SavedPattern) -> Result<()> {
        if !is_plain(&rle) {
            return Err(Error::syntax(format!("`{}` is not one line of RLE", excerpt(&rle))));
        }
        self.totals.patterns.insert(self.number_of(&seed)?, rle);
        Ok(())
    }

    fn add_records(&mut self, records: Records) -> Result<()> {
        if records.soups > self.totals.soups() {
            return Err(Error::syntax("they are of more soups than are counted"));
        }
        self.totals.leaders.soups = records.soups;
        for RecordSoup { seed, lifespan, final_population } in
            [records.longest_lived, records.most_populous, records.longest_to_die].concat()
        {
            self.totals.leaders.enter(self.number_of(&seed)?, Ending { lifespan, final_population });
        }
        Ok(())
    }

    /// `number` counts the items of its list from 1.
    fn add(&mut self, number: u64, item: Item) -> Result<()> {
        if self.head.seed.is_none() || self.head.ranges.is_none() {
            self.waiting.push((number, item));
            return Ok(());
        }
        let (list, added) = match item {
            Item::Object(object) => ("objects", self.add_object(object)),
            Item::Unsettled(soup) => ("unsettled", self.add_unsettled(soup)),
            Item::Pattern(pattern) => ("patterns", self.add_pattern(pattern)),
        };
        added.map_err(|error| match error.kind() {
            ErrorKind::Memory => error,
            _ => error.context(&format!("item {number} of `{list}`")),
        })?;
        if self.waiting.is_empty() {
            self.held.set(0);
        }
        check_room(self.totals.bytes(), &self.input.limits.budget)
    }

    fn cover(&mut self, ranges: Vec<SoupRange>) -> Result<()> {
        for range in &ranges {
            self.totals.check_new(&range.numbers())?;
            self.totals.cover(range.numbers());
        }
        self.head.ranges = Some(ranges);
        Ok(())
    }

    /// Keeps a failure of our own, and stops the parser with it.
    fn pass_on<E: de::Error>(&mut self, outcome: Result<()>) -> Result<(), E> {
        outcome.map_err(|error| E::custom(self.failure.insert(error)))
    }
}

impl<'de> Visitor<'de> for &mut Loader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a `seed`")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "seed" => self.head.seed = map.next_value()?,
                "symmetry" => self.head.symmetry = map.next_value()?,
                "rule" => self.head.rule = map.next_value()?,
                "records" => self.head.records = map.next_value()?,
                "patterns" => map.next_value_seed(List { loader: self, as_item: Item::Pattern })?,
                "soup_layout" => self.head.soup_layout = map.next_value()?,
                "rule_text" => self.head.rule_text = map.next_value()?,
                "unfinished" => self.head.unfinished = map.next_value()?,
                "stopped" => self.head.stopped = map.next_value()?,
                "ranges" => {
                    let covered = self.cover(map.next_value()?);
                    self.pass_on(covered)?;
                }
                "objects" => {
                    self.head.objects = Some(map.next_value_seed(List { loader: self, as_item: Item::Object })?)
                }
                "unsettled" => {
                    self.head.unsettled = Some(map.next_value_seed(List { loader: self, as_item: Item::Unsettled })?)
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

/// One of the long lists.
struct List<'l, 'a, T> {
    loader: &'l mut Loader<'a>,
    as_item: fn(T) -> Item,
}

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for List<'_, '_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, T: DeserializeOwned> Visitor<'de> for List<'_, '_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<(), S::Error> {
        for number in 1.. {
            let Some(item) = items.next_element()? else { break };
            let added = self.loader.add(number, (self.as_item)(item));
            self.loader.pass_on(added)?;
        }
        Ok(())
    }
}

fn explain(error: serde_json::Error) -> Error {
    if error.is_io() {
        return io::Error::from(error).into();
    }
    let (line, column) = (error.line(), error.column());
    let cause = error.to_string().replace(&format!(" at line {line} column {column}"), "");
    Error::syntax(format!("{NOT_TOTALS}: {cause}")).at(line as u64, column.max(1) as u64)
}

fn load(input: impl Read, limits: &JobLimits) -> Result<(Head, Totals)> {
    let held = &Cell::new(0);
    let rules = RuleOptions {
        wanted: Some(WantedRule::Given(format!("B2/S/{ANY_STATES}").parse()?)),
        ..RuleOptions::default()
    };
    let mut loader = Loader {
        head: Head::default(),
        totals: Totals::default(),
        waiting: Vec::new(),
        held,
        input: Input { rules, limits: limits.clone() },
        failure: None,
    };
    let mut parser =
        serde_json::Deserializer::from_reader(BufReader::new(Metered { input: as_utf8(input)?, held, limits }));
    let parsed = parser.deserialize_map(&mut loader).and_then(|()| parser.end());
    parsed.map_err(|error| loader.failure.take().unwrap_or_else(|| explain(error)))?;
    required(loader.head.seed.as_ref(), "seed")?;
    required(loader.head.ranges.as_ref(), "ranges")?;
    required(loader.head.objects, "objects")?;
    required(loader.head.unsettled, "unsettled")?;
    for (number, item) in std::mem::take(&mut loader.waiting) {
        loader.add(number, item)?;
    }
    if let Some(records) = loader.head.records.take() {
        loader.add_records(records).map_err(|error| error.context("`records`"))?;
    }
    Ok((loader.head, loader.totals))
}

/// The rule that the totals name, from their own text of it if they have one.
fn rule_of(head: &Head, mut rules: RuleOptions) -> Result<Rule> {
    let name = required(head.rule.as_ref(), "rule")?;
    if let Some(text) = &head.rule_text {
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
    let add = &mut |batch: &Totals| recounted.merge(batch, &settings.limits.budget).map(|()| Standing::of(&recounted));
    Job { rule: &soups.rule, soup: &soups.lister(), settings }.run(numbers.clone(), add, &mut |_| {})?;
    // Those totals have nothing of a soup that does not settle.
    let is_compared = |soup: &u64| numbers.contains(soup) && !totals.unsettled().contains_key(soup);
    let leavings = |totals: &Totals| -> Vec<_> {
        let samples =
            totals.objects().iter().flat_map(|(species, found)| found.samples.iter().map(move |&soup| (species, soup)));
        samples.filter(|(_, soup)| is_compared(soup)).map(|(species, soup)| (species.clone(), soup)).collect()
    };
    if leavings(totals) == leavings(&recounted) {
        return Ok(());
    }
    Err(Error::invalid(format!("the totals were made under another rule than the {}.rule that was found", soups.rule)))
}

/// Objects that are saved as their cells are run again, for their period. Those of Generations rules in format version
/// 2 thereby get their apgcodes.
fn identify_objects(totals: &mut Totals, rule: &Rule, settings: &Settings) -> Result<()> {
    let context = AnalysisContext::new(rule, settings);
    for code in totals.objects().keys().filter_map(Species::apgcode) {
        apgcode::decode(code, rule.states(), |_, _, _| Ok(()))?;
    }
    let unnamed: Vec<_> = totals.objects().keys().filter(|species| species.apgcode().is_none()).cloned().collect();
    for species in &unnamed {
        let Species::Cells { cells, .. } = species else { continue };
        cells.iter().try_for_each(|cell| rule.check_state(cell.state))?;
        if let Some(object) = context.object(Parity::Even.with(cells), LONGEST_PERIOD)? {
            totals.rename(species, object.orbit.species(&context.shape));
        }
    }
    Ok(())
}

pub(crate) fn read(input: impl Read, rules: &RuleOptions, settings: &Settings) -> Result<(Soups, Totals, Remarks)> {
    let (head, mut totals) = load(input, &settings.limits)?;
    let symmetry = required(head.symmetry.as_ref(), "symmetry")?.parse()?;
    let mut soups = Soups::new(required(head.seed.as_ref(), "seed")?, symmetry, rule_of(&head, rules.clone())?)?;
    soups.layout = match head.soup_layout {
        Some(SoupLayout::Mirrored) | None if soups.mirror_matters() => SoupLayout::Mirrored,
        Some(SoupLayout::Given) => SoupLayout::Given,
        _ => SoupLayout::Catagolue,
    };
    identify_objects(&mut totals, &soups.rule.base(), settings).map_err(|error| error.context("`objects`"))?;
    let lacks_text = matches!(soups.rule.origin(), Origin::File(_)) && head.rule_text.is_none();
    if lacks_text && soups.layout == SoupLayout::Catagolue {
        check_rule_file(&soups, &totals, settings)?;
    }
    Ok((soups, totals, Remarks { stopped: head.stopped, unfinished: head.unfinished.map(SoupRange::numbers) }))
}
