//! `run`: advances a pattern, and sees to it that no stop or failed save loses the work.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};
use macrolife::{Checkpoint, Error, ErrorKind, FileLock, Format, Goal, Int, Limits, OutputFile, Pattern, Universe};

use crate::advance::advance;
use crate::args::{self, Settings, Target, is_same_file, is_standard};
use crate::checkpoints::Schedule;
use crate::console::{self, Exit, Outcome, shown};
use crate::report::reason_for_stop;
use crate::rescue::{save_elsewhere, with_whereabouts};
use crate::signals;
use crate::summary::Summary;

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
    /// Save as macrocell at intervals, on any early stop, and at the end; the same command resumes from it
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// The interval between checkpoints
    #[arg(long, value_name = "TIME", default_value = "10m", requires = "checkpoint", value_parser = args::duration)]
    checkpoint_every: Duration,
    #[command(flatten)]
    settings: Settings,
}

impl Run {
    /// Reads the pattern, and locks the checkpoint.
    fn load(&self) -> Outcome<(Pattern, Option<FileLock>)> {
        let Some(path) = &self.checkpoint else { return Ok((self.settings.load(&self.file)?, None)) };
        if is_standard(path) || self.output.as_deref().is_some_and(|output| is_same_file(output, path)) {
            return Err(Exit::usage("--checkpoint needs a file of its own"));
        }
        OutputFile::check(path)?;
        // A file may be the checkpoint, which another process must not replace once it is read. A stream may keep us
        // waiting, and until then a signal should end the process.
        let streamed = (!self.file.is_file()).then(|| self.settings.load(&self.file)).transpose()?;
        let options = self.settings.cancellable_options();
        let lock = FileLock::take(path)?;
        Ok((streamed.map_or_else(|| args::load(&self.file, &options), Ok)?, Some(lock)))
    }

    pub fn run(self) -> Outcome {
        let target =
            self.output.as_deref().map(|path| Target::new(path, self.format, Format::Rle, self.json)).transpose()?;
        let (pattern, lock) = self.load()?;
        if let Some(target) = &target {
            target.check_states(pattern.rule())?;
            target.check_against(std::slice::from_ref(&pattern))?;
        }
        let limits = pattern.limits().clone().cancel_token(signals::cancel_token());
        let pattern = pattern.with_limits(limits);
        let goal = self.to.clone().map_or_else(|| Goal::After(self.generations.clone().unwrap_or_default()), Goal::At);
        let (last, checkpoint, pattern) = match lock {
            Some(lock) => {
                let (checkpoint, pattern) = Checkpoint::open(lock, pattern, &goal)?;
                (checkpoint.last_generation().clone(), Some(checkpoint), pattern)
            }
            None => (goal.generation(pattern.generation()), None, pattern),
        };
        let start = pattern.generation().clone();
        if let Some(checkpoint) = checkpoint.as_ref().filter(|checkpoint| checkpoint.is_resumed()) {
            console::notes([format_args!("resuming from {} at generation {start}", shown(checkpoint.path()))]);
        }

        let mut life = Universe::new(pattern)?;
        let checkpoints = checkpoint.as_ref().map(|checkpoint| (checkpoint, Schedule::new(self.checkpoint_every)));
        let advanced = advance(&mut life, &last, self.settings.deadline(), checkpoints);
        let ended = EndedRun { life: &life, checkpoint: checkpoint.as_ref(), target, json: self.json };
        match advanced {
            Ok(()) => ended.finish(),
            Err(error)
                if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::TooLarge) && *life.generation() == start =>
            {
                Err(error.into())
            }
            Err(error) => ended.stop(error),
        }
    }
}

/// A run that has taken its last step.
struct EndedRun<'a> {
    life: &'a Universe,
    checkpoint: Option<&'a Checkpoint>,
    target: Option<Target<'a>>,
    json: bool,
}

impl EndedRun<'_> {
    fn summary(&self, stopped: Option<&'static str>) -> Outcome {
        let summary = Summary::of_run(self.life, stopped);
        if self.target.as_ref().is_some_and(|target| is_standard(target.path)) {
            summary.report().say();
            return Ok(());
        }
        summary.print(self.json)
    }

    /// Saves the checkpoint, if one is kept, and returns its path.
    fn save_checkpoint(&self) -> Outcome<Option<&Path>> {
        let Some(checkpoint) = self.checkpoint else { return Ok(None) };
        checkpoint.save(self.life)?;
        Ok(Some(checkpoint.path()))
    }

    fn rescue(&self, meant: &Path, label: &str) -> Outcome<PathBuf> {
        save_elsewhere(&|path| self.life.save_as(path, Format::Macrocell), meant, label)
    }

    /// Macrocell is what would be saved after a stop, so nothing stops it. Returns why another format was stopped.
    fn write(&self, &Target { path, format }: &Target<'_>) -> (Outcome, Option<&'static str>) {
        let limits = if format == Format::Macrocell { &Limits::new() } else { self.life.limits() };
        let mut reason = None;
        let note_stop = |error: &Error| reason = Some(reason_for_stop(error)).filter(|&reason| reason != "error");
        let written = if is_standard(path) {
            console::to_stdout(|stdout| self.life.write_with(stdout, format, limits).inspect_err(note_stop))
        } else {
            self.life.save_with(path, format, limits).inspect_err(note_stop).map_err(Exit::from)
        };
        (written.map(console::notes), reason)
    }

    fn finish(&self) -> Outcome {
        let checkpoint = self.save_checkpoint();
        let (written, stopped) = self.target.as_ref().map_or((Ok(()), None), |target| self.write(target));
        let saved = match (written, checkpoint, &self.target, self.checkpoint) {
            (Err(failure), Ok(Some(path)), ..) if stopped.is_some() => Err(with_whereabouts(failure, Ok(path.into()))),
            (Err(failure), checkpoint, Some(target), _) if failure.message.is_some() => {
                // A checkpoint holds the same, if there is no room for another copy.
                let kept = self.rescue(target.path, "");
                Err(with_whereabouts(
                    failure,
                    kept.or_else(|exit| checkpoint.ok().flatten().map(Path::to_owned).ok_or(exit)),
                ))
            }
            (_, Err(failure), None, Some(checkpoint)) => {
                Err(with_whereabouts(failure, self.rescue(checkpoint.path(), "")))
            }
            (written, Ok(_), _, Some(checkpoint)) => checkpoint.finish(self.life).map_err(Exit::from).and(written),
            (written, checkpoint, ..) => checkpoint.and(written),
        };
        let printed = self.summary(stopped);
        saved.and(printed)
    }

    /// Saves a run that has stopped early: as its checkpoint, or under a new name.
    fn save_unfinished(&self) -> Outcome {
        let checkpoint = self.save_checkpoint();
        let meant = self.target.as_ref().map(|target| target.path).or(self.checkpoint.map(Checkpoint::path));
        let (saved, how) = match (&checkpoint, meant) {
            (Ok(Some(path)), _) => (path.to_path_buf(), "the same command resumes it"),
            (_, Some(meant)) => match self.rescue(meant, ".unfinished") {
                Err(_) if checkpoint.is_err() => return checkpoint.map(drop),
                saved => (saved?, "resume it with `run --to`"),
            },
            (_, None) => return Ok(()),
        };
        console::say(format_args!("saved that generation as {}; {how}", shown(&saved)));
        checkpoint.map(drop)
    }

    fn stop(&self, error: Error) -> Outcome {
        let reason = reason_for_stop(&error);
        let Exit { code, message } = error.into();
        console::say(format_args!("stopped at generation {}: {}", self.life.generation(), message.unwrap_or_default()));
        let saved = self.save_unfinished();
        // A closed pipe must not hide why the run stopped.
        let _ = self.summary(Some(reason));
        saved.and(Err(Exit::silent(code)))
    }
}
