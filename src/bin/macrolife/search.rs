//! `search`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use macrolife::{Error, Int, Kind, OutputFile, Symmetry, Unsettled};
use serde_json::{Map, Value};

use crate::args::{self, Settings, is_standard};
use crate::console::{self, Exit, Outcome, shown};
use crate::report::{Report, grouped, object_lines, reason_for_stop};
use crate::signals;

/// Where there is no terminal for a bar, a line of progress is written at this interval.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// The soups that do not settle are all in the JSON, and so many of them in the text.
const MOST_UNSETTLED_LINES: usize = 20;

fn soup_number(text: &str) -> Result<u64, String> {
    u64::try_from(args::count(text)?).map_err(|_| "it must be below 2^64".into())
}

#[derive(Args)]
#[command(after_help = "Soup I has the seed PREFIX followed by I, as on Catagolue. `soup --hash SEED` makes it again.")]
pub struct Search {
    /// How many soups to count
    #[arg(long, value_name = "N", value_parser = soup_number, required_unless_present = "merge")]
    soups: Option<u64>,
    /// What each soup's seed starts with
    #[arg(long, value_name = "PREFIX", required_unless_present = "merge", allow_hyphen_values = true)]
    seed: Option<String>,
    /// Catagolue's name for the symmetry of the soups, such as C2_4, D4_+1 or D8_1 [default: C1]
    #[arg(long, value_name = "NAME")]
    symmetry: Option<Symmetry>,
    /// The number of the first soup [default: 0, or the next after those that are merged]
    #[arg(long, value_name = "I", value_parser = soup_number, requires = "soups")]
    start: Option<u64>,
    /// Add the totals that earlier searches wrote as JSON, and take their seed, symmetry and rule
    #[arg(long, value_name = "FILE", num_args = 1..)]
    merge: Vec<PathBuf>,
    /// Also save the totals as JSON, even after a stop
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

fn rate(soups: u64, started: Instant) -> Int {
    Int::from(soups) * 1_000_000 / started.elapsed().as_micros().max(1)
}

fn unsettled_line(soup: &Unsettled) -> String {
    let seed = soup.seed.escape_debug();
    match (soup.kind, soup.period) {
        (Kind::Undecided, _) if soup.grows_for_ever => format!("{seed}: grows for ever"),
        (kind, Some(period)) => format!("{seed}: {kind} of period {period}"),
        _ => format!("{seed}: given up"),
    }
}

fn readable(search: &macrolife::Search) -> Outcome<Report> {
    let mut report = Report::default();
    report.text("seed", Some(search.seed().escape_debug())).text("symmetry", Some(search.symmetry()));
    report.text("rule", Some(search.rule()));
    report.lines("layout", search.is_mirrored().then(|| "an earlier release's: not the soups of `soup --hash`".into()));
    let ranges: Vec<_> = search.ranges().iter().map(|range| format!("{} to {}", range.start, range.end - 1)).collect();
    report.lines("soups", [format!("{} ({})", grouped(&search.soups().into()), ranges.join(", "))]);
    report.lines("objects", object_lines(&search.objects()?));
    let unsettled = search.unsettled();
    let rest = unsettled.len().saturating_sub(MOST_UNSETTLED_LINES);
    let more = (rest > 0).then(|| format!("and {} more, which --json lists", grouped(&rest.into())));
    report.lines("unsettled", unsettled.iter().take(MOST_UNSETTLED_LINES).map(unsettled_line).chain(more));
    Ok(report)
}

fn totals_json(search: &macrolife::Search, stop: Option<&Error>) -> Outcome<String> {
    let mut json: Map<String, Value> = serde_json::from_str(&search.to_json()?).map_err(Exit::failure)?;
    json.extend(stop.map(|error| ("stopped".into(), reason_for_stop(error).into())));
    Ok(Value::Object(json).to_string())
}

fn save(json: &str, path: &Path) -> Result<(), Error> {
    let mut file = OutputFile::create(path)?;
    writeln!(file, "{json}")?;
    file.commit()
}

impl Search {
    fn read(&self, path: &Path) -> Result<macrolife::Search, Error> {
        if is_standard(path) {
            return macrolife::Search::read(std::io::stdin().lock(), &self.settings.options());
        }
        macrolife::Search::read(File::open(path)?, &self.settings.options())
    }

    /// The totals to start from. What the flags leave open is taken from the first file.
    fn merged(&self) -> Outcome<macrolife::Search> {
        let in_file = |path: &Path, error: Error| Exit::failure(format!("{}: {error}", shown(path)));
        let earlier = self.merge.iter().map(|path| self.read(path).map_err(|error| in_file(path, error)));
        let earlier = earlier.collect::<Outcome<Vec<_>>>()?;
        let first = earlier.first();
        let seed = self.seed.as_deref().or(first.map(macrolife::Search::seed)).unwrap_or_default();
        let symmetry = self.symmetry.or(first.map(macrolife::Search::symmetry)).unwrap_or_default();
        let rule = self.settings.rule()?.or(first.map(|first| first.rule().clone())).unwrap_or_default();
        let is_as_first =
            |first: &&macrolife::Search| (first.seed(), first.symmetry(), first.rule()) == (seed, symmetry, &rule);
        let (mut search, taken) = match first.filter(is_as_first) {
            Some(first) => (first.clone(), 1),
            None => (macrolife::Search::new(seed, symmetry, &self.settings.options().rule(rule))?, 0),
        };
        for (path, totals) in self.merge.iter().zip(&earlier).skip(taken) {
            search.merge(totals).map_err(|error| in_file(path, error))?;
        }
        Ok(search)
    }

    /// Returns how many soups were done, and what stopped the rest.
    fn count(search: &mut macrolife::Search, start: u64, soups: u64) -> (u64, Result<(), Error>) {
        search.set_options(search.options().clone().cancel_token(signals::cancel_token()));
        let bar = console::progress_bar(soups, "{wide_msg}");
        let started = Instant::now();
        let mut last_logged = started;
        let mut done = 0;
        let outcome = search.run(start..start + soups, |so_far| {
            signals::poll();
            done = so_far;
            let [done, soups, rate] = [done.into(), soups.into(), rate(done, started)].map(|number| grouped(&number));
            let message = format!("{done} of {soups} soups, {rate} per second");
            if bar.is_hidden() && last_logged.elapsed() >= LOG_INTERVAL {
                console::say(&message);
                last_logged = Instant::now();
            }
            bar.set_position(so_far);
            bar.set_message(message);
        });
        (done, outcome)
    }

    pub fn run(self) -> Outcome {
        let output = self.output.as_deref().filter(|path| !is_standard(path));
        output.map_or(Ok(()), OutputFile::check)?;
        let mut search = self.merged()?;
        let soups = self.soups.unwrap_or(0);
        let start = self.start.unwrap_or(search.next_soup());
        if start.checked_add(soups).is_none() {
            return Err(Exit::usage("the numbers of the soups must stay below 2^64"));
        }
        let started = Instant::now();
        let (done, outcome) = Self::count(&mut search, start, soups);
        let rate = (soups > 0).then(|| rate(done, started));
        let stop = match outcome {
            Err(error) if reason_for_stop(&error) == "error" && done == 0 => return Err(error.into()),
            outcome => outcome.err(),
        };

        let prints_json = self.json || self.output.as_deref().is_some_and(is_standard);
        let json = (prints_json || output.is_some()).then(|| totals_json(&search, stop.as_ref())).transpose()?;
        let saved = output.zip(json.as_deref()).map_or(Ok(()), |(path, json)| save(json, path));
        // Totals that could not be saved are printed whole.
        let printed = if let Some(json) = json.filter(|_| prints_json || saved.is_err()) {
            console::print(json)
        } else {
            readable(&search)?
                .lines("rate", rate.map(|rate| format!("{} soups per second", grouped(&rate))))
                .print(false)
        };
        saved?;
        let Some(error) = stop else { return printed };
        let exit = Exit::from(error);
        let (next, left) = (start + done, soups - done);
        let how = match output {
            Some(path) => format!("--merge {0} -o {0}", shown(path)),
            None => "the same seed, and add the totals with --merge".to_owned(),
        };
        let cause = exit.message.unwrap_or_default();
        console::say(format_args!(
            "stopped at soup {next}: {cause}; resume with --start {next} --soups {left} and {how}"
        ));
        Err(Exit::silent(exit.code))
    }
}
