//! `run`: advances a pattern, and sees to it that no stop or failed save loses the work.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{ArgGroup, Args};
use indicatif::HumanBytes;
use macrolife::{Error, ErrorKind, Format, Int, OutputFile, Universe};

use crate::args::{self, Settings, Target, is_standard};
use crate::console::{self, Exit, Outcome, shown};
use crate::report::{Report, brief};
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

/// Advances to `target` under a progress bar. With `checkpoints`, it pauses to save on an interval.
pub fn advance(
    life: &mut Universe,
    target: &Int,
    deadline: Option<Instant>,
    checkpoints: Option<(&Path, Duration)>,
) -> Result<(), Error> {
    let (start, started, options) = (life.generation().clone(), Instant::now(), life.options().clone());
    let bar = console::progress_bar(1000, "{wide_msg}");
    let (hidden, mut last_shown) = (bar.is_hidden(), started);
    let mut show = |progress: macrolife::Progress<'_>| {
        if hidden || last_shown.elapsed() < Duration::from_millis(100) {
            return;
        }
        last_shown = Instant::now();
        let done = progress.generation - &start;
        let rate = &done * 1000 / started.elapsed().as_millis().max(1);
        bar.set_position(u64::try_from(done * 1000 / (target - &start).max(1.into())).unwrap_or(0));
        bar.set_message(format!(
            "generation {}, {} per second, {}",
            brief(progress.generation),
            brief(&rate),
            HumanBytes(progress.memory)
        ));
    };
    loop {
        let pause = checkpoints.and_then(|(_, every)| Instant::now().checked_add(every.max(Duration::from_millis(10))));
        life.set_options(options.clone().deadline(pause.into_iter().chain(deadline).min()));
        let outcome = life.advance_with(target - life.generation(), &mut show);
        life.set_options(options.clone());
        match (outcome, checkpoints) {
            (Err(error), Some((path, _)))
                if error.kind() == ErrorKind::Deadline && deadline.is_none_or(|end| Instant::now() < end) =>
            {
                life.save_as(path, Format::Macrocell)?;
            }
            (outcome, _) => return outcome,
        }
    }
}

/// Saves macrocell beside `path`, under a name that does not exist yet.
fn save_beside(life: &Universe, path: &Path, label: &str) -> Outcome<PathBuf> {
    let is_file =
        !is_standard(path) && path.metadata().map_or(true, |found| found.is_file()) && !path.starts_with("/dev");
    let mut stem = if is_file { path.to_owned() } else { PathBuf::from("macrolife") };
    while stem
        .extension()
        .is_some_and(|extension| extension == "gz" || extension.to_string_lossy().parse::<Format>().is_ok())
    {
        stem.set_extension("");
    }
    let numbered = (1..).map(|number| {
        let mut name = OsString::from(&stem);
        name.push(if number == 1 { format!("{label}.mc") } else { format!("{label}-{number}.mc") });
        PathBuf::from(name)
    });
    let free = numbered.into_iter().find(|name| name != path && name.symlink_metadata().is_err()).unwrap_or_default();
    life.save_as(&free, Format::Macrocell)?;
    Ok(free)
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
        let start = pattern.generation().clone();
        let goal = self.to.clone().unwrap_or_else(|| &start + self.generations.clone().unwrap_or_default());
        let options = pattern.options().clone().cancel_token(signals::cancel_token());
        let mut life = Universe::new(pattern.with_options(options))?;

        let checkpoints = self.checkpoint.as_deref().map(|path| (path, self.checkpoint_every));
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
        let mut report = Report::summary(life.generation(), &life.population(), life.rule(), life.bounds().as_ref());
        if stopped.is_some() {
            report.text("stopped", stopped);
        }
        if self.output.as_deref().is_some_and(is_standard) {
            console::say(report);
            return Ok(());
        }
        report.print(self.json)
    }

    fn finish(&self, life: &Universe, target: Option<Target<'_>>) -> Outcome {
        let checkpointed = self.checkpoint.as_ref().map(|path| life.save_as(path, Format::Macrocell)).transpose();
        let saved = target.map_or(Ok(()), |Target { path, format }| {
            let mut too_large = false;
            let mut note_kind = |error: &Error| too_large = error.kind() == ErrorKind::TooLarge;
            let written = if is_standard(path) {
                console::to_stdout(|stdout| life.write(stdout, format).inspect_err(&mut note_kind))
            } else {
                life.save_as(path, format).inspect_err(note_kind).map_err(Exit::from)
            };
            match written {
                Err(Exit { message: Some(message), .. }) if too_large => {
                    let beside = save_beside(life, path, "")?;
                    Err(Exit::failure(format!("{message}; the result is saved as {} instead", shown(&beside))))
                }
                written => written.map(console::notes),
            }
        });
        let printed = self.summary(life, None);
        saved.and(checkpointed.map_err(Exit::from)).and(printed)
    }

    fn stop(&self, life: &Universe, error: Error) -> Outcome {
        let reason = match error.kind() {
            ErrorKind::Cancelled => "signal",
            ErrorKind::Deadline => "time_limit",
            ErrorKind::Memory => "memory_limit",
            _ => "error",
        };
        let exit = Exit::from(error);
        console::say(format_args!("stopped at generation {}: {}", life.generation(), exit.message.unwrap_or_default()));
        let mut saved = self.checkpoint.clone().map(|path| Ok(life.save_as(&path, Format::Macrocell).map(|_| path)?));
        let failed = saved.take_if(|saved| saved.is_err()).and_then(Result::<_, Exit>::err);
        let saved = saved.or_else(|| self.output.as_deref().map(|path| save_beside(life, path, ".unfinished")));
        if let Some(Ok(path)) = &saved {
            console::say(format_args!("saved that generation as {}; resume it with `run --to`", shown(path)));
        }
        // A closed pipe must not hide why the run stopped.
        let _ = self.summary(life, Some(reason));
        Err(failed.or(saved.and_then(Result::err)).unwrap_or(Exit::silent(exit.code)))
    }
}
