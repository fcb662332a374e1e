//! `search`.

mod monitor;
mod piped;
mod readable;
mod totals;

use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use clap::Args;
use macrolife::{Error, FileLock, OutputFile, Remarks, Search, Symmetry};

use self::monitor::Monitor;
use self::piped::Piped;
use self::readable::readable;
use self::totals::{Plan, Request};
use crate::args::{self, Settings, is_same_file, is_standard};
use crate::console::{self, Exit, Outcome, shown};
use crate::report::{grouped, reason_for_stop};
use crate::signals;

fn soup_number(text: &str) -> Result<u64, String> {
    u64::try_from(args::count(text)?).map_err(|_| "it must be below 2^64".into())
}

fn svg_path(text: &str) -> Result<PathBuf, String> {
    let is_svg = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    Some(PathBuf::from(text)).filter(is_svg).ok_or_else(|| "a sheet is an SVG, so its name must end in .svg".into())
}

#[derive(Args)]
#[command(after_help = "Soup I has the seed PREFIX followed by I, as on Catagolue. `soup --hash SEED` makes it again.")]
pub struct SearchArgs {
    /// How many soups to count
    #[arg(long, value_name = "N", value_parser = soup_number, required_unless_present_any = ["merge", "stdin"])]
    soups: Option<u64>,
    /// What each soup's seed starts with
    #[arg(long, value_name = "PREFIX", required_unless_present_any = ["merge", "stdin"], allow_hyphen_values = true)]
    seed: Option<String>,
    /// Catagolue's name for the symmetry of the soups, such as C2_4, D4_+1, D8_1 or among hexagons C6 [default: C1]
    #[arg(long, value_name = "NAME")]
    symmetry: Option<Symmetry>,
    /// The number of the first soup [default: 0, or the next after those that are merged]
    #[arg(long, value_name = "I", value_parser = soup_number, requires = "soups")]
    start: Option<u64>,
    /// Count the patterns on standard input in place of soups: RLE or apgcodes, amid any other text
    #[arg(long, conflicts_with_all = ["soups", "seed", "symmetry", "start"])]
    stdin: bool,
    /// Add the totals that earlier searches wrote as JSON, and take their seed, symmetry and rule
    #[arg(long, value_name = "FILE", num_args = 1..)]
    merge: Vec<PathBuf>,
    /// Also save the totals as JSON: at intervals, on any early stop, and at the end; the same command resumes from it
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The interval between saves
    #[arg(long, value_name = "TIME", default_value = "10m", requires = "output", value_parser = args::duration)]
    checkpoint_every: Duration,
    /// Also draw the objects and their counts as an SVG
    #[arg(long, value_name = "OUT.svg", value_parser = svg_path)]
    sheet: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

/// Counts the soups that the plan lacks. Returns the first of them that is still not counted.
fn count_soups(plan: Plan, monitor: &mut Monitor<'_>) -> (Search, u64, Result<(), Error>) {
    let search = RwLock::new(plan.search);
    let mut next = plan.wanted.start;
    let outcome = plan.missing.into_iter().try_for_each(|range| {
        let before = monitor.done;
        Search::run_shared(&search, range.clone(), |so_far| {
            signals::poll();
            next = range.start + so_far;
            monitor.update(&search.read().unwrap_or_else(PoisonError::into_inner), before + so_far);
        })
    });
    (search.into_inner().unwrap_or_else(PoisonError::into_inner), next, outcome)
}

fn save_sheet(search: &Search, path: &Path) -> Result<(), Error> {
    let mut file = OutputFile::create(path)?;
    search.write_sheet(&mut file)?;
    file.commit()
}

impl SearchArgs {
    /// The file for the totals, once all the outputs have been checked.
    fn checked_output(&self) -> Outcome<Option<&Path>> {
        if self.stdin && self.merge.iter().any(|path| is_standard(path)) {
            return Err(Exit::usage("the patterns and the totals to merge cannot both come from standard input"));
        }
        let is_sheet = |path: &PathBuf| self.sheet.as_ref().is_some_and(|sheet| is_same_file(sheet, path));
        if self.merge.iter().chain(&self.output).any(is_sheet) {
            return Err(Exit::usage("the sheet needs a file of its own"));
        }
        let path = self.output.as_deref().filter(|path| !is_standard(path));
        path.into_iter().chain(self.sheet.as_deref()).try_for_each(OutputFile::check)?;
        Ok(path)
    }

    fn plan(&self, piped: Option<&Piped>, output: Option<&FileLock>) -> Outcome<Plan> {
        let request = Request {
            seed: self.seed.as_deref(),
            symmetry: self.symmetry,
            is_piped: self.stdin,
            rule: self.settings.rule()?,
            rule_of_patterns: piped.and_then(Piped::rule),
            start: self.start,
            soups: self.soups.unwrap_or(0),
            merge: &self.merge,
            options: if output.is_some() { self.settings.cancellable_options() } else { self.settings.options() },
        };
        let mut plan = request.plan(output)?;
        plan.search.set_limits(plan.search.limits().clone().cancel_token(signals::cancel_token()));
        Ok(plan)
    }

    /// Saves and prints the totals. Those that could not be saved are printed whole.
    fn deliver(&self, search: &Search, remarks: &Remarks, output: Option<&FileLock>, rate: Option<String>) -> Outcome {
        let saved = output.map_or(Ok(()), |output| totals::save(search, remarks, output.path()));
        let drawn = self.sheet.as_ref().map_or(Ok(()), |path| save_sheet(search, path));
        let printed = if self.json || self.output.as_deref().is_some_and(is_standard) || saved.is_err() {
            console::to_stdout(|stdout| totals::write(search, remarks, stdout))
        } else {
            readable(search).text("rate", rate).print()
        };
        saved.and(drawn)?;
        if remarks.stopped.is_some() { Ok(()) } else { printed }
    }

    pub fn run(self) -> Outcome {
        let output = self.checked_output()?.map(FileLock::take).transpose()?;
        let piped = self.stdin.then(|| Piped::open(self.settings.options(), self.settings.deadline())).transpose()?;
        let mut plan = self.plan(piped.as_ref(), output.as_ref())?;
        let wanted = piped.is_none().then(|| plan.wanted.clone());
        let mut remarks = Remarks::default();
        remarks.unfinished.clone_from(&wanted);
        let mut monitor = Monitor::new(&plan, remarks.clone(), output.as_ref(), self.checkpoint_every);
        let (search, next, outcome) = match piped {
            Some(piped) => {
                let outcome = piped.count(&mut plan.search, &mut monitor);
                (plan.search, monitor.done, outcome)
            }
            None => count_soups(plan, &mut monitor),
        };
        let rate = (monitor.done > 0).then(|| format!("{} soups per second", grouped(&monitor.rate())));
        monitor.tell_news(&search);
        drop(monitor);
        let error = match outcome {
            Ok(()) => return self.deliver(&search, &Remarks::default(), output.as_ref(), rate),
            Err(error) if reason_for_stop(&error) == "error" && rate.is_none() => return Err(error.into()),
            Err(error) => error,
        };

        remarks.stopped = Some(reason_for_stop(&error).into());
        self.deliver(&search, &remarks, output.as_ref(), rate)?;
        let Exit { code, message } = error.into();
        let how = match (wanted, output) {
            (None, _) => "pipe in the rest, and add the totals with --merge".into(),
            (_, Some(output)) => format!("the same command resumes from {}", shown(output.path())),
            (Some(wanted), None) => format!(
                "resume with --start {next} --soups {} and the same seed, and add the totals with --merge",
                wanted.end - next
            ),
        };
        let place = if self.stdin {
            format!("after {next} pattern{}", if next == 1 { "" } else { "s" })
        } else {
            format!("at soup {next}")
        };
        console::say(format_args!("stopped {place}: {}; {how}", message.unwrap_or_default()));
        Err(Exit::silent(code))
    }
}
