//! The first line of our macrocell files. It is the one line that no other program carries over when it saves.

use std::fmt;
use std::path::Path;

use crate::error::Result;
use crate::format::container::text::Text;
use crate::limits::JobLimits;
use crate::number::Int;
use crate::platform::files::read_with;

const START: &str = "[M2] (macrolife ";

/// The run that a checkpoint belongs to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Job {
    pub first_generation: Int,
    /// One word each, for the pattern that the run started from and for its last generation.
    pub source: String,
    pub goal: String,
}

impl Job {
    /// The job of a file, if it is a checkpoint that names one.
    pub fn of_file(path: &Path, limits: &JobLimits) -> Result<Option<Self>> {
        read_with(path, |file| Ok(FirstLine::parse(Text::new(Box::new(file), limits)?.line()?).job))
    }

    fn parse(text: &str) -> Option<Self> {
        let ["checkpoint", "of", source, "from", first, "to", goal] = text.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self { first_generation: first.parse().ok()?, source: source.into(), goal: goal.into() })
    }
}

/// `[M2] (macrolife VERSION, checkpoint of SOURCE from GENERATION to GOAL, COUNT nodes)`
#[derive(Default)]
pub(crate) struct FirstLine {
    pub is_ours: bool,
    pub job: Option<Job>,
    /// It shows when a file is cut.
    pub nodes: Option<usize>,
}

impl FirstLine {
    pub fn parse(line: &[u8]) -> Self {
        let items = || str::from_utf8(line).ok()?.trim_end().strip_prefix(START)?.strip_suffix(')');
        let Some(items) = items().map(|items| items.split(", ")) else { return Self::default() };
        let nodes = items.clone().find_map(|item| item.strip_suffix(" nodes")?.parse().ok());
        Self { is_ours: true, job: items.clone().find_map(Job::parse), nodes }
    }
}

impl fmt::Display for FirstLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{START}{}", env!("CARGO_PKG_VERSION"))?;
        if let Some(Job { first_generation, source, goal }) = &self.job {
            write!(f, ", checkpoint of {source} from {first_generation} to {goal}")?;
        }
        if let Some(nodes) = self.nodes {
            write!(f, ", {nodes} nodes")?;
        }
        f.write_str(")")
    }
}

/// Each time that the writer has this many nodes below leaf size to share, it starts afresh. Every release has done so.
pub(crate) const SHARED_SMALL: usize = 50_000;
