//! The files of a search: what it starts from, and how it finds its place again when the same command is rerun.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use macrolife::{Error, FileLock, Options, OutputFile, Remarks, Rule, Search, Symmetry};

use crate::args::{is_same_file, is_standard};
use crate::console::{self, Exit, Outcome, shown};

/// What the command line asks for.
pub struct Request<'a> {
    pub seed: Option<&'a str>,
    pub symmetry: Option<Symmetry>,
    /// Whether patterns come from standard input.
    pub is_piped: bool,
    pub rule: Option<Rule>,
    /// It holds where neither a flag nor any totals name one.
    pub rule_of_patterns: Option<Rule>,
    pub start: Option<u64>,
    pub soups: u64,
    pub merge: &'a [PathBuf],
    pub options: Options,
}

/// The totals to add to, and the soups that the command is for. Those that an earlier try has counted are left out of
/// `missing`.
pub struct Plan {
    pub search: Search,
    pub wanted: Range<u64>,
    pub missing: Vec<Range<u64>>,
}

pub fn save(search: &Search, remarks: &Remarks, path: &Path) -> Result<(), Error> {
    let mut file = OutputFile::create(path)?;
    write(search, remarks, &mut file)?;
    file.commit()
}

pub fn write(search: &Search, remarks: &Remarks, mut output: impl std::io::Write) -> Result<(), Error> {
    search.write_json(&mut output, remarks)?;
    Ok(writeln!(output)?)
}

fn in_file(path: &Path, error: Error) -> Exit {
    Exit::from(error).context(shown(path))
}

impl Plan {
    /// Counting fails if any of the soups is counted already.
    fn new(search: Search, wanted: Range<u64>) -> Self {
        Self { search, missing: vec![wanted.clone()], wanted }
    }

    fn resumed(search: Search, wanted: Range<u64>, output: &Path) -> Self {
        let plan = Self { missing: search.missing(&wanted), search, wanted };
        if plan.counted() > 0 {
            let (counted, soups) = (plan.counted(), plan.wanted.end - plan.wanted.start);
            console::notes([format_args!("resuming from {}, which has {counted} of the {soups} soups", shown(output))]);
        }
        plan
    }

    /// How many of the wanted soups an earlier try has counted.
    pub fn counted(&self) -> u64 {
        let missing: u64 = self.missing.iter().map(|soups| soups.end - soups.start).sum();
        self.wanted.end - self.wanted.start - missing
    }
}

impl Request<'_> {
    fn read(&self, path: &Path) -> Outcome<(Search, Remarks)> {
        let read = || {
            if is_standard(path) {
                return Search::read_with_remarks(std::io::stdin().lock(), &self.options);
            }
            Search::read_with_remarks(File::open(path)?, &self.options)
        };
        read().map_err(|error| in_file(path, error))
    }

    /// The totals of the first file, which settles what the flags leave open.
    fn start_from(&self, first: Option<(&Path, Search)>) -> Outcome<Search> {
        let totals = first.as_ref().map(|(_, totals)| totals);
        let seed = self.seed.or(totals.map(Search::seed)).unwrap_or_default().to_owned();
        let symmetry = self.symmetry.or(totals.map(Search::symmetry)).unwrap_or_default();
        let rule = self.rule.as_ref().or(totals.map(Search::rule)).or(self.rule_of_patterns.as_ref());
        let rule = rule.cloned().unwrap_or_default();
        let is_as_asked = |totals: &Search| {
            (totals.seed(), totals.symmetry(), totals.rule()) == (&seed, symmetry, &rule)
                && (totals.is_of_patterns() || !self.is_piped)
        };
        let first = match first {
            Some((_, totals)) if is_as_asked(&totals) => return Ok(totals),
            other => other,
        };
        let options = self.options.clone().rule(rule);
        let mut search =
            if self.is_piped { Search::of_patterns(&options) } else { Search::new(&seed, symmetry, &options) }?;
        if let Some((path, totals)) = first {
            search.merge(&totals).map_err(|error| in_file(path, error))?;
        }
        Ok(search)
    }

    fn wanted(&self, search: &Search) -> Outcome<Range<u64>> {
        let start = self.start.unwrap_or(search.next_soup());
        let end = start.checked_add(self.soups);
        Ok(start..end.ok_or_else(|| Exit::usage("the numbers of the soups must stay below 2^64"))?)
    }

    /// The files are read one at a time, as each may take half of the memory.
    fn merged(&self) -> Outcome<Search> {
        let first = self.merge.first().map(|path| self.read(path).map(|(totals, _)| (path.as_path(), totals)));
        let mut search = self.start_from(first.transpose()?)?;
        for path in self.merge.iter().skip(1) {
            search.merge(&self.read(path)?.0).map_err(|error| in_file(path, error))?;
        }
        Ok(search)
    }

    /// For an output that is among the files to merge. An earlier try may have added the others to it, and some soups.
    fn plan_in_place(&self, output: &Path) -> Outcome<Plan> {
        let (totals, remarks) = self.read(output)?;
        let mut search = self.start_from(Some((output, totals)))?;
        for path in self.merge.iter().filter(|path| !is_same_file(path, output)) {
            let (totals, _) = self.read(path)?;
            if search.includes(&totals) {
                console::notes([format_args!("{} has the soups of {} already", shown(output), shown(path))]);
            } else {
                search.merge(&totals).map_err(|error| in_file(path, error))?;
            }
        }
        let is_same_job =
            |soups: &Range<u64>| self.start.is_none() && soups.end.checked_sub(soups.start) == Some(self.soups);
        let wanted = remarks.unfinished.filter(is_same_job).map_or_else(|| self.wanted(&search), Ok)?;
        Ok(Plan::resumed(search, wanted, output))
    }

    /// Fails if the output holds anything that the finished search would not.
    pub fn plan(&self, output: Option<&FileLock>) -> Outcome<Plan> {
        let output = output.filter(|lock| lock.has_contents()).map(FileLock::path);
        if let Some(output) = output.filter(|output| self.merge.iter().any(|path| is_same_file(path, output))) {
            return self.plan_in_place(output);
        }
        let search = self.merged()?;
        let wanted = self.wanted(&search)?;
        let Some(output) = output else { return Ok(Plan::new(search, wanted)) };
        let (kept, _) = self.read(output).map_err(|exit| exit.context("the output exists, and is left alone"))?;
        let is_new = wanted.is_empty() || search.missing(&wanted) == [wanted.clone()];
        if !is_new || search.includes(&kept) {
            return Ok(Plan::new(search, wanted));
        }
        let mut further = kept.ranges().iter().flat_map(|soups| search.missing(soups));
        if kept.includes(&search) && further.all(|soups| wanted.start <= soups.start && soups.end <= wanted.end) {
            return Ok(Plan::resumed(kept, wanted, output));
        }
        Err(Exit::failure(format!(
            "{}: the file has the totals of another search, {} soups with seed `{}`, symmetry {} and rule {}; name \
             another file, or add to this one with --merge",
            shown(output),
            kept.soups(),
            kept.seed().escape_debug(),
            kept.symmetry(),
            kept.rule()
        )))
    }
}
