//! `series`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use macrolife::{Int, OutputFile, Rect, Sample, Spacing, Universe};

use crate::args::{self, Settings};
use crate::console::{self, Exit, Outcome};
use crate::json;
use crate::plot::Plot;
use crate::signals;

#[derive(Args)]
#[command(group(ArgGroup::new("spacing").required(true)))]
pub struct Series {
    /// The pattern
    file: PathBuf,
    /// The last generation
    #[arg(long, value_name = "N", value_parser = args::integer, allow_hyphen_values = true)]
    to: Int,
    /// Sample every N generations
    #[arg(long, value_name = "N", group = "spacing", value_parser = args::positive)]
    every: Option<Int>,
    /// Sample four times for each doubling of the generation
    #[arg(long, group = "spacing")]
    log: bool,
    /// Count only the cells within this rectangle
    #[arg(long, value_name = "LEFT,TOP,WIDTH,HEIGHT", value_parser = args::rect, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// Also count the cells in each state
    #[arg(long)]
    by_state: bool,
    /// Print JSON Lines instead of CSV
    #[arg(long)]
    json: bool,
    /// Also draw the series
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Series {
    /// `states` are those that have a column.
    fn print(&self, sample: &Sample, states: &[u8]) -> Outcome {
        if self.json {
            return json::print(sample);
        }
        let Sample { generation, population, bounds, .. } = sample;
        let mut line = match bounds {
            Some(bounds) => {
                format!("{generation},{population},{},{},{},{}", bounds.left, bounds.top, bounds.width, bounds.height)
            }
            None => format!("{generation},{population},,,,"),
        };
        for state in states {
            let cells = sample.states.as_ref().and_then(|counts| counts.get(state));
            line += &format!(",{}", cells.cloned().unwrap_or_default());
        }
        console::print(line)
    }

    pub fn run(self) -> Outcome {
        if let Some(path) = &self.plot {
            if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
                return Err(Exit::usage("--plot needs a file that ends in .svg"));
            }
            OutputFile::check(path)?;
        }
        let pattern = self.settings.load(&self.file)?;
        let title = pattern
            .name()
            .map_or_else(|| console::shown(self.file.file_name().unwrap_or_default().as_ref()), str::to_owned);
        let mut plot = Plot::new(title, self.log);
        let limits = pattern.limits().clone().cancel_token(self.plot.as_ref().map(|_| signals::cancel_token()));
        let states: Vec<_> =
            (1..=u8::MAX).filter(|&state| self.by_state && u16::from(state) < pattern.rule().states()).collect();
        let mut life = Universe::new(pattern.with_limits(limits))?;
        let spacing = self.every.clone().map_or(Spacing::Log, Spacing::Every);
        let mut samples = life.series_with(&self.to, spacing, self.region.clone(), self.by_state)?;

        // With a plot to finish, a closed pipe is no reason to stop.
        let printed = |outcome: Outcome| {
            outcome.or_else(|exit| if exit.code == 0 && self.plot.is_some() { Ok(()) } else { Err(exit) })
        };
        if !self.json {
            let columns: Vec<_> = states.iter().map(|state| format!(",state_{state}")).collect();
            printed(console::print(format_args!("generation,population,left,top,width,height{}", columns.concat())))?;
        }
        let sampled = samples.try_for_each(|sample| {
            let sample = sample?;
            plot.add(&sample);
            printed(self.print(&sample, &states))
        });
        let Some(path) = self.plot.as_ref().filter(|_| !plot.is_empty()) else { return sampled };
        let plotted = save(&plot, path);
        match (&sampled, plotted) {
            (Ok(()), plotted) => return plotted,
            (Err(_), Ok(())) => console::notes([format_args!("{} shows the series so far", console::shown(path))]),
            (Err(_), Err(exit)) => console::warn(exit.message.unwrap_or_default()),
        }
        sampled
    }
}

fn save(plot: &Plot, path: &Path) -> Outcome {
    let svg = plot.svg().map_err(Exit::failure)?;
    let mut file = OutputFile::create(path)?;
    file.write_all(svg.as_bytes())?;
    Ok(file.commit()?)
}
