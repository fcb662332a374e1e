//! `run`: advances a pattern, and sees to it that no stop or failed save loses the work.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};
use macrolife::{Error, ErrorKind, Format, Int, OutputFile, Universe};

use crate::advance::{Checkpoints, advance};
use crate::args::{self, Settings, Target, is_standard};
use crate::console::{self, Exit, Outcome, shown};
use crate::report::{Report, reason_for_stop};
use crate::rescue::{save_elsewhere, with_whereabouts};
use crate::signals;

#[derive(Args)]
#[command(group(ArgGroup::new("distance").required(true)))]
pub struct Run {
    /// The pattern
    file: PathBuf,
    /// Advance by N generations
    #[arg(short, long, value_name = "N", group = "distance", value_parser = args::count, allow_hyphen_values = true)]
    generations: Option<Int>,
    /// Advance to generation N
    #[arg(long, value_name = "N", group = "distance", value_parser = args::integer, allow_hyphen_values = true)]
    to: Option<Int>,
    /// Save the result: .rle, .mc, .cells or .lif, with or without .gz, or `-` for standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write: rle, macrocell, plaintext or life106 [default for `-`: rle]
    #[arg(long, requires = "output")]
    format: Option<Format>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    /// Keep a macrocell file to resume from: at intervals, on any early stop, and at the end
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// The interval between checkpoints
    #[arg(long, value_name = "TIME", default_value = "10m", requires = "checkpoint", value_parser = args::duration)]
    checkpoint_every: Duration,
    #[command(flatten)]
    settings: Settings,
}

/// The path with its folder and any links resolved, as far as it exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    absolute.canonicalize().ok().or_else(|| Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?)))
}

impl Run {
    pub fn run(self) -> Outcome {
        let target =
            self.output.as_deref().map(|path| Target::new(path, self.format, Format::Rle, self.json)).transpose()?;
        if let Some(checkpoint) = &self.checkpoint {
            if is_standard(checkpoint)
                || self.output.as_deref().and_then(resolved).is_some_and(|output| Some(output) == resolved(checkpoint))
            {
                return Err(Exit::usage("--checkpoint needs a file of its own"));
            }
            OutputFile::check(checkpoint)?;
        }
        let pattern = self.settings.load(&self.file)?;
        if let Some(target) = target.as_ref().filter(|target| target.format.states() < pattern.rule().states()) {
            return Err(Exit::failure(format!(
                "{} cannot hold the states of {}; use RLE or macrocell",
                target.format,
                pattern.rule()
            )));
        }
        if let Some(target) = &target {
            target.check_against(std::slice::from_ref(&pattern))?;
        }
        if let Some(checkpoint) = &self.checkpoint {
            pattern.check_overwrite(checkpoint, Format::Macrocell)?;
        }
        let start = pattern.generation().clone();
        let goal = self.to.clone().unwrap_or_else(|| &start + self.generations.clone().unwrap_or_default());
        let options = pattern.options().clone().cancel_token(signals::cancel_token());
        let mut life = Universe::new(pattern.with_options(options))?;

        let checkpoints = self.checkpoint.as_deref().map(|path| Checkpoints::new(path, self.checkpoint_every));
        match advance(&mut life, &goal, self.settings.deadline(), checkpoints) {
            Ok(()) => self.finish(&life, target),
            Err(error)
                if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::TooLarge) && *life.generation() == start =>
            {
                Err(error.into())
            }
            Err(error) => self.stop(&life, error),
        }
    }

    fn summary(&self, life: &Universe, stopped: Option<&str>) -> Outcome {
        let mut report = Report::of_universe(life);
        if stopped.is_some() {
            report.text("stopped", stopped);
        }
        if self.output.as_deref().is_some_and(is_standard) {
            console::say(report);
            return Ok(());
        }
        report.print(self.json)
    }

    /// Saves the checkpoint, if one is kept, and returns its path.
    fn save_checkpoint(&self, life: &Universe) -> Outcome<Option<&Path>> {
        let Some(path) = self.checkpoint.as_deref() else { return Ok(None) };
        life.save_as(path, Format::Macrocell)?;
        Ok(Some(path))
    }

    fn finish(&self, life: &Universe, target: Option<Target<'_>>) -> Outcome {
        let checkpoint = self.save_checkpoint(life);
        let written = match target {
            Some(Target { path, format }) if is_standard(path) => {
                console::to_stdout(|stdout| life.write(stdout, format))
            }
            Some(Target { path, format }) => life.save_as(path, format).map_err(Exit::from),
            None => Ok(Vec::new()),
        };
        let rescue = |meant: &Path| save_elsewhere(&|path| life.save_as(path, Format::Macrocell), meant, "");
        let saved = match (written.map(console::notes), checkpoint, &self.output, &self.checkpoint) {
            (Err(failure), checkpoint, Some(output), _) if failure.message.is_some() => {
                // A checkpoint holds the same, if there is no room for another copy.
                let kept = rescue(output).or_else(|exit| checkpoint.ok().flatten().map(Path::to_owned).ok_or(exit));
                Err(with_whereabouts(failure, kept))
            }
            (_, Err(failure), None, Some(checkpoint)) => Err(with_whereabouts(failure, rescue(checkpoint))),
            (written, checkpoint, ..) => checkpoint.and(written),
        };
        let printed = self.summary(life, None);
        saved.and(printed)
    }

    /// Saves a run that has stopped early: as its checkpoint, or under a new name.
    fn save_unfinished(&self, life: &Universe) -> Outcome {
        let checkpoint = self.save_checkpoint(life);
        let saved = match (&checkpoint, self.output.as_deref().or(self.checkpoint.as_deref())) {
            (Ok(Some(path)), _) => path.to_path_buf(),
            (_, Some(meant)) => {
                let saved = save_elsewhere(&|path| life.save_as(path, Format::Macrocell), meant, ".unfinished");
                match (saved, &checkpoint) {
                    (Err(_), Err(_)) => return checkpoint.map(drop),
                    (saved, _) => saved?,
                }
            }
            (_, None) => return Ok(()),
        };
        console::say(format_args!("saved that generation as {}; resume it with `run --to`", shown(&saved)));
        checkpoint.map(drop)
    }

    fn stop(&self, life: &Universe, error: Error) -> Outcome {
        let reason = reason_for_stop(&error);
        let exit = Exit::from(error);
        console::say(format_args!("stopped at generation {}: {}", life.generation(), exit.message.unwrap_or_default()));
        let saved = self.save_unfinished(life);
        // A closed pipe must not hide why the run stopped.
        let _ = self.summary(life, Some(reason));
        saved.and(Err(Exit::silent(exit.code)))
    }
}
