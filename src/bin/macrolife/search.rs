//! `search`.

use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use clap::Args;
use macrolife::{Error, FileLock, Int, Kind, OutputFile, Remarks, Symmetry, Unsettled};

use crate::args::{self, Settings, is_standard};
use crate::checkpoints::Schedule;
use crate::console::{self, Exit, Outcome, shown};
use crate::report::{Report, grouped, object_line, reason_for_stop};
use crate::signals;
use crate::totals::{self, Plan, Request};

/// Where there is no terminal for a bar, a line of progress is written at this interval.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// The soups that do not settle are all in the JSON, and so many of them in the text.
const MOST_UNSETTLED_LINES: usize = 20;

fn soup_number(text: &str) -> Result<u64, String> {
    u64::try_from(args::count(text)?).map_err(|_| "it must be below 2^64".into())
}

#[derive(Args)]
#[command(after_help = "Soup I has the seed PREFIX followed by I, as on Catagolue. `soup --hash SEED` makes it again.")]
pub struct SearchArgs {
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
    /// Also save the totals as JSON: at intervals, on any early stop, and at the end; the same command resumes from it
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The interval between saves
    #[arg(long, value_name = "TIME", default_value = "10m", requires = "output", value_parser = args::duration)]
    checkpoint_every: Duration,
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

fn readable(search: &macrolife::Search) -> Report<'_> {
    let mut report = Report::default();
    report.text("seed", Some(search.seed().escape_debug())).text("symmetry", Some(search.symmetry()));
    report.text("rule", Some(search.rule()));
    report.text("layout", search.is_mirrored().then_some("an earlier release's: not the soups of `soup --hash`"));
    let ranges: Vec<_> = search.ranges().iter().map(|range| format!("{} to {}", range.start, range.end - 1)).collect();
    report.text("soups", Some(format!("{} ({})", grouped(&search.soups().into()), ranges.join(", "))));
    let mut highest = None;
    let objects = search.each_object().map(move |object| {
        let object = object?;
        object_line(&object, highest.get_or_insert_with(|| object.count.clone()))
    });
    report.lines("objects", objects);
    let unsettled = search.each_unsettled();
    let rest = unsettled.len().saturating_sub(MOST_UNSETTLED_LINES);
    let more = (rest > 0).then(|| format!("and {} more, which --json lists", grouped(&rest.into())));
    report
        .lines("unsettled", unsettled.take(MOST_UNSETTLED_LINES).map(|soup| unsettled_line(&soup)).chain(more).map(Ok));
    report
}

/// How far the counting came.
struct Progress {
    search: macrolife::Search,
    /// The soups that this process has done, and the first that it has not.
    done: u64,
    next: u64,
    stop: Option<Error>,
}

impl SearchArgs {
    fn count(&self, plan: Plan, output: Option<&FileLock>) -> Progress {
        let (earlier, Plan { mut search, wanted, missing }) = (plan.counted(), plan);
        search.set_limits(search.limits().clone().cancel_token(signals::cancel_token()));
        let search = RwLock::new(search);
        let mut remarks = Remarks::default();
        remarks.unfinished = Some(wanted.clone());
        let mut schedule = Schedule::new(self.checkpoint_every);
        let soups = wanted.end - wanted.start;
        let bar = console::progress_bar(soups, "{wide_msg}");
        let started = Instant::now();
        let mut last_logged = started;
        let (mut done, mut next) = (0, wanted.start);
        let outcome = missing.into_iter().try_for_each(|range| {
            let before = done;
            macrolife::Search::run_shared(&search, range.clone(), |so_far| {
                signals::poll();
                (done, next) = (before + so_far, range.start + so_far);
                let numbers = [(earlier + done).into(), soups.into(), rate(done, started)];
                let [counted, soups, rate] = numbers.map(|number| grouped(&number));
                let message = format!("{counted} of {soups} soups, {rate} per second");
                if bar.is_hidden() && last_logged.elapsed() >= LOG_INTERVAL {
                    console::say(&message);
                    last_logged = Instant::now();
                }
                bar.set_position(earlier + done);
                bar.set_message(message);
                if let Some(output) = output.filter(|output| done > 0 && schedule.is_due() && !output.is_stream()) {
                    let saved =
                        totals::save(&search.read().unwrap_or_else(PoisonError::into_inner), &remarks, output.path());
                    bar.suspend(|| schedule.record(format_args!("soup {next}"), saved));
                }
            })
        });
        Progress {
            search: search.into_inner().unwrap_or_else(PoisonError::into_inner),
            done,
            next,
            stop: outcome.err(),
        }
    }

    pub fn run(self) -> Outcome {
        let path = self.output.as_deref().filter(|path| !is_standard(path));
        path.map_or(Ok(()), OutputFile::check)?;
        let options = if path.is_some() { self.settings.cancellable_options() } else { self.settings.options() };
        let output = path.map(FileLock::take).transpose()?;
        let request = Request {
            seed: self.seed.as_deref(),
            symmetry: self.symmetry,
            rule: self.settings.rule()?,
            start: self.start,
            soups: self.soups.unwrap_or(0),
            merge: &self.merge,
            options,
        };
        let plan = request.plan(output.as_ref())?;
        let wanted = plan.wanted.clone();
        let started = Instant::now();
        let Progress { search, done, next, stop } = self.count(plan, output.as_ref());
        let rate = (done > 0).then(|| rate(done, started));
        let stop = match stop {
            Some(error) if reason_for_stop(&error) == "error" && done == 0 => return Err(error.into()),
            stop => stop,
        };

        let mut remarks = Remarks::default();
        remarks.stopped = stop.as_ref().map(|error| reason_for_stop(error).into());
        remarks.unfinished = stop.as_ref().map(|_| wanted.clone());
        let saved = output.as_ref().map_or(Ok(()), |output| totals::save(&search, &remarks, output.path()));
        let saved_as = output.map(|output| shown(output.path()));
        // Totals that could not be saved are printed whole.
        let printed = if self.json || self.output.as_deref().is_some_and(is_standard) || saved.is_err() {
            console::to_stdout(|stdout| totals::write(&search, &remarks, stdout))
        } else {
            readable(&search).text("rate", rate.map(|rate| format!("{} soups per second", grouped(&rate)))).print()
        };
        saved?;
        let Some(error) = stop else { return printed };
        let Exit { code, message } = error.into();
        let how = match saved_as {
            Some(path) => format!("the same command resumes from {path}"),
            None => format!(
                "resume with --start {next} --soups {} and the same seed, and add the totals with --merge",
                wanted.end - next
            ),
        };
        console::say(format_args!("stopped at soup {next}: {}; {how}", message.unwrap_or_default()));
        Err(Exit::silent(code))
    }
}
