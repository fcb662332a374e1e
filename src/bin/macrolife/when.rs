//! `when`: the generations at which something happens.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use macrolife::{Error, Event, Format, Int, Occurrence, Pattern, Point, Rect, Watch};
use serde::Serialize;

use crate::advance::Display;
use crate::args::{self, Settings, Target, is_standard};
use crate::console::{self, Exit, Outcome, shown};
use crate::report::{Report, grouped, reason_for_stop};
use crate::rescue::{save_elsewhere, with_whereabouts};
use crate::{json, signals};

#[derive(Args)]
#[command(group(ArgGroup::new("event").required(true)))]
#[command(
    after_help = "An answer of `none` is proved, and exits with 0. For --settles it means that no cycle has come round \
    by then. A limit exits with 3, and says how far the answer is proved."
)]
pub struct When {
    /// The pattern
    file: PathBuf,
    /// The last generation to look at
    #[arg(long, value_name = "N", value_parser = args::integer, allow_hyphen_values = true)]
    to: Int,
    /// When this region first differs from how it starts, however briefly
    #[arg(long, value_name = "LEFT,TOP,WIDTH,HEIGHT", group = "event", value_parser = args::rect, allow_hyphen_values = true)]
    changes: Option<Rect>,
    /// With --changes: when it differs from the same phase of its first N generations
    #[arg(long, value_name = "N", conflicts_with_all = ["matches", "settles", "differs"], value_parser = args::positive)]
    period: Option<Int>,
    /// When the box around this pattern, or --region, first holds exactly its cells
    #[arg(long, value_name = "PATTERN", group = "event")]
    matches: Option<PathBuf>,
    /// With --matches: where the top left corner of the pattern's box goes [default: where its file has it]
    #[arg(long, value_name = "X,Y", conflicts_with_all = ["changes", "settles", "differs"], value_parser = args::point, allow_hyphen_values = true)]
    at: Option<Point>,
    /// When the whole pattern is first in its cycle, in place or moving
    #[arg(long, group = "event")]
    settles: bool,
    /// When --region first differs between this pattern's run and the other's
    #[arg(long, value_name = "OTHER", group = "event", requires = "region")]
    differs: Option<PathBuf>,
    /// The cells that --differs or --matches looks at
    #[arg(long, value_name = "LEFT,TOP,WIDTH,HEIGHT", conflicts_with_all = ["changes", "settles"], value_parser = args::rect, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Print every such generation, one on each line
    #[arg(long, conflicts_with_all = ["settles", "output"])]
    all: bool,
    /// Save the cells at the event: .rle, .mc, .cells or .lif, with or without .gz, or `-` for standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write: rle, macrocell, plaintext or life106 [default for `-`: rle]
    #[arg(long, requires = "output")]
    format: Option<Format>,
    /// Print one JSON object, or with --all one for each generation
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

/// What is printed if there is no event.
#[derive(Serialize)]
#[serde(untagged)]
enum NoEvent {
    Proved { generation: (), proved_to: Int },
    Stopped { stopped: &'static str, proved_to: Option<Int> },
}

impl When {
    fn load(&self) -> Outcome<(Vec<Pattern>, Event)> {
        let files: Vec<_> = [&self.file].into_iter().chain(&self.matches).chain(&self.differs).collect();
        let inputs = self.settings.load_all(&files)?;
        let event = match (self.changes.clone(), inputs.get(1), self.region.clone()) {
            (Some(region), ..) => Event::Changes { region, period: self.period.clone().unwrap_or(1.into()) },
            (_, Some(other), Some(region)) if self.differs.is_some() => Event::Differs { region, other: other.clone() },
            (_, Some(cells), region) => Event::matches(cells, self.at.clone(), region)?,
            (None, None, _) => Event::Settles,
        };
        Ok((inputs, event))
    }

    pub fn run(self) -> Outcome {
        let target =
            self.output.as_deref().map(|path| Target::new(path, self.format, Format::Rle, self.json)).transpose()?;
        let (inputs, event) = self.load()?;
        if let Some(target) = &target {
            target.check_states(inputs[0].rule())?;
            target.check_against(&inputs)?;
        }
        let pattern = inputs[0].clone().with_limits(self.settings.limits().cancel_token(signals::cancel_token()));
        let mut watch = pattern.watch(&event, &self.to)?;
        let mut display = Display::new(pattern.generation(), &self.to);
        let found = loop {
            match watch.next_with(|progress| display.show(progress)) {
                Ok(Some(occurrence)) if self.all => display.suspend(|| self.log(&occurrence))?,
                found => break found,
            }
        };
        drop(display);
        match found {
            Ok(Some(occurrence)) => {
                let printed = self.print(&occurrence, &mut report(&occurrence));
                target.map_or(Ok(()), |target| self.save(&mut watch, &inputs, &target)).and(printed)
            }
            Ok(None) if self.all => Ok(()),
            Ok(None) => {
                console::notes(
                    target.map(|target| format!("there is no event, so nothing is written to {}", shown(target.path))),
                );
                let mut report = Report::default();
                report.text("generation", Some("none")).number("proved to", Some(&self.to));
                self.print(&NoEvent::Proved { generation: (), proved_to: self.to.clone() }, &mut report)
            }
            Err(error) => self.stop(error, &watch, pattern.generation()),
        }
    }

    fn log(&self, occurrence: &Occurrence) -> Outcome {
        if self.json { json::print(occurrence) } else { console::print(&occurrence.generation) }
    }

    fn print(&self, value: &impl Serialize, report: &mut Report<'_>) -> Outcome {
        if self.json {
            return json::print(value);
        }
        if self.all || self.output.as_deref().is_some_and(is_standard) {
            report.say();
            return Ok(());
        }
        report.print()
    }

    fn save(&self, watch: &mut Watch, inputs: &[Pattern], target: &Target<'_>) -> Outcome {
        let cells = self.settings.limited(watch.cells_at_event()?);
        match target.check_comments(inputs, &cells).and_then(|()| target.write(&cells)) {
            Err(failure) if failure.message.is_some() => {
                Err(with_whereabouts(failure, rescue(&cells, target.path, "")))
            }
            written => written,
        }
    }

    fn stop(&self, error: Error, watch: &Watch, start: &Int) -> Outcome {
        let (stopped, proved_to) = (reason_for_stop(&error), watch.proved_to());
        let claim = match &proved_to {
            None => "nothing is proved yet".into(),
            Some(last) if self.settles => {
                format!("no cycle with a period up to {} has begun by generation {last}", Event::SURE_PERIOD)
            }
            Some(last) => format!("there is no {}event up to generation {last}", if self.all { "other " } else { "" }),
        };
        let exit = Exit::from(error);
        console::say(format_args!("stopped: {}; {claim}", exit.message.unwrap_or_default()));
        let saved = self.save_unfinished(watch, start);
        let mut report = Report::default();
        report.text("stopped", Some(stopped)).text("proved to", proved_to.as_ref().map(grouped));
        // A closed pipe must not hide why the run stopped.
        let _ = self.print(&NoEvent::Stopped { stopped, proved_to }, &mut report);
        saved.and(Err(Exit::silent(exit.code)))
    }

    fn save_unfinished(&self, watch: &Watch, start: &Int) -> Outcome {
        let Some(meant) = &self.output else { return Ok(()) };
        let cells = watch.latest_cells()?;
        if cells.generation() > start {
            let path = rescue(&cells, meant, ".unfinished")?;
            console::say(format_args!("saved generation {} as {}", cells.generation(), shown(&path)));
        }
        Ok(())
    }
}

fn rescue(cells: &Pattern, meant: &Path, label: &str) -> Outcome<PathBuf> {
    save_elsewhere(&|path| cells.save_as(path, Format::Macrocell), meant, label)
}

fn report<'a>(Occurrence { generation, period, displacement, .. }: &Occurrence) -> Report<'a> {
    let by = displacement.as_ref();
    let mut report = Report::default();
    report.number("generation", Some(generation)).number("period", period.as_ref());
    report.number("dx", by.map(|by| &by.x)).number("dy", by.map(|by| &by.y));
    report
}
