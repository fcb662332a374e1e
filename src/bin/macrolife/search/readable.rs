//! The totals and the finds of a search as text.

use macrolife::{Find, GrowthCount, Kind, Novelty, RecordSoup, Search, Unsettled};

use crate::console::Outcome;
use crate::report::{Report, grouped, named_code, object_line};

/// The JSON has all the soups that do not settle, and ten of each record. The text has so many.
const MOST_UNSETTLED_LINES: usize = 20;
const RECORD_LINES: usize = 3;

/// A seed, and the cells of a pattern that was piped in.
fn soup(search: &Search, seed: &str) -> String {
    let cells = search.given_rle(seed).map(|rle| format!(" ({rle})"));
    format!("{}{}", seed.escape_debug(), cells.unwrap_or_default())
}

pub fn find_line(search: &Search, find: &Find) -> String {
    let novelty = match find.novelty {
        Novelty::NewPeriod => "new period".into(),
        Novelty::Rare => "rare object".into(),
        other => other.to_string(),
    };
    let address = find.address.as_ref().map(|address| format!(", {address}")).unwrap_or_default();
    format!("{novelty}: {} in {}{address}", named_code(find.name, &find.apgcode), soup(search, &find.seed))
}

fn unsettled_line(soup: &Unsettled) -> String {
    let seed = soup.seed.escape_debug();
    match (soup.kind, soup.period, soup.estimate) {
        (Kind::Undecided, ..) if soup.grows_for_ever => format!("{seed}: grows for ever"),
        (kind, Some(period), _) => format!("{seed}: {kind} of period {period}"),
        (.., Some(class)) => format!("{seed}: given up, and seems {class}"),
        _ => format!("{seed}: given up"),
    }
}

fn growth_lines(growth: Vec<GrowthCount>) -> impl Iterator<Item = Outcome<String>> {
    let width = growth.first().map_or(0, |commonest| grouped(&commonest.count.into()).len());
    growth.into_iter().map(move |GrowthCount { apgcode, name, count, samples, is_estimate, .. }| {
        let (count, caveat) = (grouped(&count.into()), if is_estimate { " (an estimate)" } else { "" });
        Ok(format!("{count:>width$} {}{caveat}, first in {}", named_code(name, &apgcode), samples[0].escape_debug()))
    })
}

fn record_lines(search: &Search, records: Vec<RecordSoup>) -> impl Iterator<Item = Outcome<String>> {
    records.into_iter().take(RECORD_LINES).map(|RecordSoup { seed, lifespan, final_population, .. }| {
        let [lifespan, cells] = [lifespan, final_population].map(|figure| grouped(&figure.into()));
        Ok(format!("{}: {cells} cells after {lifespan} generations", soup(search, &seed)))
    })
}

pub fn readable(search: &Search) -> Report<'_> {
    let mut report = Report::default();
    if !search.is_of_patterns() {
        report.text("seed", Some(search.seed().escape_debug())).text("symmetry", Some(search.symmetry()));
    }
    report.text("rule", Some(search.rule()));
    report.text("layout", search.is_mirrored().then_some("an earlier release's: not the soups of `soup --hash`"));
    let ranges: Vec<_> = search.ranges().iter().map(|range| format!("{} to {}", range.start, range.end - 1)).collect();
    report.text("soups", Some(format!("{} ({})", grouped(&search.soups().into()), ranges.join(", "))));
    let mut highest = None;
    let objects = search.each_object().map(move |object| {
        let object = object?;
        object_line(&object, highest.get_or_insert_with(|| object.count.clone()))
    });
    report.lines("objects", objects).lines("growth", growth_lines(search.growth()));
    let unsettled = search.each_unsettled();
    let rest = unsettled.len().saturating_sub(MOST_UNSETTLED_LINES);
    let more = (rest > 0).then(|| format!("and {} more, which --json lists", grouped(&rest.into())));
    let listed = unsettled.take(MOST_UNSETTLED_LINES).map(|soup| unsettled_line(&soup));
    report.lines("unsettled", listed.chain(more).map(Ok));

    let records = search.records();
    let is_partial = records.soups < search.soups();
    let caveat = || format!("of {} of the soups; an earlier release counted the rest", grouped(&records.soups.into()));
    report.text("records", is_partial.then(caveat));
    report.lines("longest lived", record_lines(search, records.longest_lived));
    report.lines("most populous", record_lines(search, records.most_populous));
    report.lines("longest to die", record_lines(search, records.longest_to_die));
    report
}
