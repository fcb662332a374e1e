//! The file that a long run is resumed from.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::options::Options;
use super::pattern::Pattern;
use super::universe::Universe;
use crate::error::{Error, Result};
use crate::format::{self, Format, Job, Output};
use crate::number::Int;
use crate::platform::lock::FileLock;
use crate::rule::Origin;

/// The source of a run that started from its own checkpoint. Those cells are gone after the first save.
const ITSELF: &str = "itself";
/// So much of a digest is kept. It tells jobs apart, and need not withstand a forger.
const DIGEST_BYTES: usize = 8;

/// Where a run ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// This many generations after its start.
    After(Int),
    /// At this generation.
    At(Int),
}

impl Goal {
    /// The last generation of a run that starts at `first`.
    pub fn generation(&self, first: &Int) -> Int {
        match self {
            Self::After(generations) => first + generations,
            Self::At(generation) => generation.clone(),
        }
    }
}

fn short(digest: &[u8]) -> String {
    digest[..DIGEST_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A generation may have more digits than Golly reads on a line.
fn digest_of_generation(generation: &Int) -> String {
    short(&Sha256::digest(generation.to_string()))
}

fn digest_of_pattern(pattern: &Pattern) -> String {
    let mut hasher = Sha256::new_with_prefix(format!("{}\n", pattern.rule()));
    if let Origin::File(lines) = pattern.rule().origin() {
        hasher.update(lines.join("\n"));
    }
    pattern.snapshot.store.describe(pattern.snapshot.tree, |bytes| hasher.update(bytes));
    short(&hasher.finalize())
}

/// A macrocell file that belongs to one job: a pattern with its rule and generation, and a [`Goal`]. A program that
/// is started again with the same job goes on from the last save.
///
/// ```
/// use macrolife::{Checkpoint, FileLock, Goal, Pattern, Universe};
///
/// let folder = tempfile::tempdir()?;
/// let open = || {
///     let lock = FileLock::take(folder.path().join("acorn.mc"))?;
///     Checkpoint::open(lock, Pattern::open("acorn")?, &Goal::After(5206.into()))
/// };
/// let (checkpoint, pattern) = open()?;
/// let mut life = Universe::new(pattern)?;
/// life.advance(1000)?;
/// checkpoint.save(&life)?;
/// drop(checkpoint);
///
/// let (checkpoint, pattern) = open()?;
/// assert!(checkpoint.is_resumed() && *pattern.generation() == 1000 && *checkpoint.last_generation() == 5206);
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Debug)]
pub struct Checkpoint {
    lock: FileLock,
    job: Job,
    last_generation: Int,
    is_resumed: bool,
}

impl Checkpoint {
    /// Returns the checkpoint at the lock's path, and the pattern to go on from: the one in the file, or `start` if
    /// there is no file yet. It fails, and leaves the file alone, if that holds anything but this job.
    ///
    /// `start` may have been read from that very file, whichever release or program saved it. [`Goal::After`] then
    /// counts from the file's generation, unless the file is of a run from itself, as long, that was not [finished](Self::finish).
    pub fn open(lock: FileLock, start: Pattern, goal: &Goal) -> Result<(Self, Pattern)> {
        let earlier = if lock.has_contents() { Job::of_file(lock.path(), &start.limits.for_job())? } else { None };
        if start.is_from(lock.path()) {
            start.check_overwrite(lock.path(), Format::Macrocell)?;
            return Ok((Self::in_place(lock, earlier, start.generation(), goal), start));
        }
        let checkpoint = Self::new(lock, digest_of_pattern(&start), start.generation(), goal);
        if !checkpoint.lock.has_contents() {
            return Ok((checkpoint, start));
        }
        checkpoint.check_job(earlier.as_ref())?;
        let options = Options::new().rule(start.rule().clone()).limits(start.limits.clone());
        drop(start);
        let saved = Pattern::open_with(checkpoint.path(), &options)?;
        saved.check_overwrite(checkpoint.path(), Format::Macrocell)?;
        Ok((Self { is_resumed: true, ..checkpoint }, saved))
    }

    fn new(lock: FileLock, source: String, first: &Int, goal: &Goal) -> Self {
        let last_generation = goal.generation(first);
        let job = Job { first_generation: first.clone(), source, goal: digest_of_generation(&last_generation) };
        Self { lock, job, last_generation, is_resumed: false }
    }

    /// For a run from the checkpoint itself, which is at this generation.
    fn in_place(lock: FileLock, earlier: Option<Job>, generation: &Int, goal: &Goal) -> Self {
        if let Some(job) = earlier {
            let last_generation = goal.generation(&job.first_generation);
            let is_same_command = matches!(goal, Goal::At(_)) || job.source == ITSELF;
            if is_same_command && job.goal == digest_of_generation(&last_generation) {
                return Self { lock, job, last_generation, is_resumed: true };
            }
        }
        Self::new(lock, ITSELF.into(), generation, goal)
    }

    fn check_job(&self, earlier: Option<&Job>) -> Result<()> {
        let cause = match earlier {
            Some(job) if *job == self.job => return Ok(()),
            None => "the file exists, and is no checkpoint that names its job",
            Some(job) if job.source == self.job.source && job.first_generation == self.job.first_generation => {
                "the checkpoint is of a job that ends at another generation"
            }
            Some(_) => "the checkpoint is of a job that started from another pattern or rule",
        };
        let remedy = "name another file or delete this one; to go on from a checkpoint, run it as the pattern";
        Err(Error::invalid(cause).remedy(remedy).in_file(self.path()))
    }

    /// Where it is saved.
    pub fn path(&self) -> &Path {
        self.lock.path()
    }

    /// The generation at which the job ends.
    pub fn last_generation(&self) -> &Int {
        &self.last_generation
    }

    /// Whether the file was of this job already.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    /// Replaces the file, atomically, with the universe as it is now. No deadline or cancellation stops that.
    pub fn save(&self, life: &Universe) -> Result<()> {
        self.save_with_job(life, Some(&self.job))
    }

    /// Says that the result, which has been saved here, is delivered. If the run was from the checkpoint itself, the
    /// next such run is then a new job.
    pub fn finish(&self, life: &Universe) -> Result<()> {
        if self.job.source == ITSELF { self.save_with_job(life, None) } else { Ok(()) }
    }

    fn save_with_job(&self, life: &Universe, job: Option<&Job>) -> Result<()> {
        let limits = life.limits().without_stops().for_job();
        let output = Output { job, ..Output::new(Format::Macrocell, &limits) };
        format::save(life.engine.window(None)?.view(), self.path(), output).map(drop)
    }
}
