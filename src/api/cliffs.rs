//! The policy against each forced algorithm, on real patterns. It goes by counted work, which on one thread is the
//! same in every run, so a failure is never noise.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Limits, Pattern, Universe};
use crate::engine::Algorithm;
use crate::error::ErrorKind;
use crate::limits::{MILLISECOND, Work};

const COLLECTION: &str = "/usr/share/golly/Patterns/Life";
/// One pattern in this many is tried.
const SAMPLED: usize = 3;
const GENERATIONS: [u32; 3] = [1000, 30_000, 1_000_000];
/// A job may take this many times the work of the best forced algorithm, and this much more.
const MOST_FACTOR: Work = 2;
const GRACE: Work = 50 * MILLISECOND;
/// A longer job is stopped, and judged by that much.
const LONGEST_JOB: Work = 400 * MILLISECOND;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().expect("Debian's golly package has it").map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// The work of a job, unless that is more than the quota.
fn work_within(quota: Work, pattern: &Pattern, generations: u32, algorithm: Algorithm) -> Option<Work> {
    let mut life = Universe::new(pattern.clone()).unwrap();
    life.set_limits(Limits::new().threads(1).memory(1 << 30).algorithm(algorithm));
    let limits = life.engine.settings.limits.with_quota(quota);
    life.engine.settings.limits = limits.clone();
    match life.advance(generations) {
        Ok(()) => Some(limits.work()).filter(|&work| work <= quota),
        Err(error) if error.kind() == ErrorKind::Deadline => None,
        Err(error) => panic!("{error}"),
    }
}

/// How the job is a cliff, if it is.
fn cliff(file: &Path, generations: u32) -> Option<String> {
    let pattern = Pattern::open(file).unwrap();
    let chosen = work_within(LONGEST_JOB, &pattern, generations, Algorithm::Auto).unwrap_or(LONGEST_JOB);
    let far_better = chosen.checked_sub(GRACE)? / MOST_FACTOR;
    [Algorithm::Hashlife, Algorithm::Dense].into_iter().find_map(|algorithm| {
        let forced = work_within(far_better, &pattern, generations, algorithm)?;
        Some(format!("{} to {generations}: {chosen} or more, against {forced} for {algorithm}", file.display()))
    })
}

#[test]
#[ignore = "needs Golly's patterns; `.ci/run` runs it"]
fn no_job_takes_more_than_twice_the_work_of_the_best_algorithm() {
    let mut files = files_in(Path::new(COLLECTION));
    files.retain(|file| !file.extension().is_some_and(|end| end == "zip" || end == "lua"));
    files.sort();
    let sample = files.iter().step_by(SAMPLED);
    let jobs: Vec<_> = sample.flat_map(|file| GENERATIONS.map(|generations| (file, generations))).collect();
    assert!(jobs.len() > 100);
    let cliffs: Vec<_> = jobs.par_iter().filter_map(|&(file, generations)| cliff(file, generations)).collect();
    assert!(cliffs.is_empty(), "{cliffs:#?}");
}
