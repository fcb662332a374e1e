//! Limits and settings for loading, stepping and analysis.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::{Algorithm, Settings};
use crate::error::{Error, Result};
use crate::format::{Input, RuleOptions, WantedRule};
use crate::limits::{Budget, CancelToken, JobLimits};
use crate::platform::clock::Instant;
use crate::platform::{memory, threads};
use crate::rule::{Origin, Rule, RuleFile};

const MOST_THREADS: usize = 256;

/// Limits and settings. A pattern or universe keeps the options that it was made with, and passes
/// them on to whatever is derived from it.
///
/// ```
/// use macrolife::{Options, Pattern, Universe};
///
/// let options = Options::new().memory(64 << 20).threads(2);
/// let mut life = Universe::new(Pattern::open_with("patterns/acorn.rle", &options)?)?;
/// life.advance(5206)?;
/// assert_eq!(life.population(), 633);
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    memory: Option<u64>,
    threads: usize,
    algorithm: Algorithm,
    deadline: Option<Instant>,
    cancel: Option<CancelToken>,
    pub(super) rules: RuleOptions,
}

impl Options {
    /// The defaults: half of the memory, all cores, no deadline.
    pub fn new() -> Self {
        Self::default()
    }

    /// Caps memory, in bytes. The default is half of what the machine or its cgroup allows.
    /// Memory is taken only as it is needed. Under `ulimit -v`, the cap is lowered to what fits.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Sets the number of threads, up to 256. The default, 0, means one for each core.
    ///
    /// Universes with the same number share one pool. A call from within a rayon pool of no more
    /// threads than this uses that pool.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.min(MOST_THREADS);
        self
    }

    /// Forces a way of stepping.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.algorithm = algorithm;
        self
    }

    /// Makes work fail with [`ErrorKind::Deadline`](crate::ErrorKind::Deadline) from this moment on. Saving
    /// obeys it only through [`save_with`](crate::Pattern::save_with), so that stopped work can be saved.
    ///
    /// On WebAssembly, the `Instant` is that of the `web-time` crate.
    pub fn deadline(mut self, deadline: impl Into<Option<Instant>>) -> Self {
        self.deadline = deadline.into();
        self
    }

    /// Lets `token` stop work, as a [`deadline`](Self::deadline) does.
    pub fn cancel_token(mut self, token: impl Into<Option<CancelToken>>) -> Self {
        self.cancel = token.into();
        self
    }

    /// Reads files under this rule, whatever rule they name.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rules.wanted = Some(WantedRule::Given(rule));
        self
    }

    /// Like [`rule`](Self::rule), for a rule that is looked up when a pattern is read or made. So its file may be
    /// beside the pattern or within it.
    pub fn rule_name(mut self, name: impl Into<String>) -> Self {
        self.rules.wanted = Some(WantedRule::Named(name.into()));
        self
    }

    /// Adds a folder in which rule files are looked for. Such folders come after a pattern's own rules, and before
    /// the pattern's folder, those that `MACROLIFE_RULES` lists, and Golly's.
    pub fn rules(mut self, folder: impl Into<PathBuf>) -> Self {
        self.rules.folders.push(folder.into());
        self
    }

    /// Adds a rule file that is in memory. Its `name` ends in `.rule`, `.table` or `.tree`. It comes after a pattern's
    /// own rules, and before all folders and the files that were added earlier.
    ///
    /// ```
    /// use macrolife::{Options, Rule};
    ///
    /// let options = Options::new().rule_file("Wires.rule", &std::fs::read("patterns/WireWorld.rule")?)?;
    /// assert_eq!(Rule::parse_with("Wires", &options)?.states(), 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rule_file(mut self, name: impl AsRef<Path>, contents: &[u8]) -> Result<Self> {
        let name = name.as_ref();
        if !RuleFile::is_at(name) {
            return Err(Error::invalid("the name of a rule file must end in .rule, .table or .tree").in_file(name));
        }
        self.rules.files.insert(0, Arc::new(RuleFile::decode(name, contents)?));
        Ok(self)
    }

    /// The same, for work that must be finished.
    pub(super) fn unstoppable(&self) -> Self {
        Self { deadline: None, cancel: None, ..self.clone() }
    }

    fn cap(&self) -> u64 {
        let cap = self.memory.unwrap_or_else(memory::default_cap);
        memory::address_limit().map_or(cap, |limit| cap.min(limit.cap))
    }

    fn thread_count(&self) -> usize {
        let threads = if self.threads == 0 { threads::cores() } else { self.threads };
        memory::address_limit().map_or(threads, |limit| threads.min(limit.threads))
    }

    /// A new budget, for one job.
    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.cap())
    }

    /// The limits of a new job.
    pub(super) fn limits(&self) -> JobLimits {
        let mut limits = JobLimits::new(self.budget());
        limits.deadline = self.deadline;
        limits.cancel = self.cancel.clone();
        limits
    }

    pub(super) fn input(&self) -> Input {
        Input { rules: self.rules.clone(), limits: self.limits() }
    }

    /// The settings of a new job.
    pub(super) fn settings(&self) -> Settings {
        Settings { algorithm: self.algorithm, threads: self.thread_count(), limits: self.limits() }
    }

    /// Changes the settings of a job that is under way.
    pub(super) fn apply_to(&self, settings: &mut Settings) {
        settings.algorithm = self.algorithm;
        settings.threads = self.thread_count();
        settings.limits.budget.set_cap(self.cap());
        settings.limits.deadline = self.deadline;
        settings.limits.cancel = self.cancel.clone();
    }
}

impl Rule {
    /// Like [`str::parse`], with the [folders](Options::rules) and [files](Options::rule_file) of these options.
    ///
    /// ```
    /// use macrolife::{Options, Rule};
    ///
    /// let options = Options::new().rules("patterns");
    /// assert_eq!(Rule::parse_with("WireWorld", &options)?.states(), 4);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn parse_with(text: &str, options: &Options) -> Result<Self> {
        options.rules.parse(text)
    }

    /// The name and the text of a `.rule` file for this rule, if it was read from one.
    pub fn to_file(&self) -> Option<(String, String)> {
        let Origin::File(lines) = self.origin() else { return None };
        Some((format!("{}.rule", self.unbounded()), lines.join("\n")))
    }

    /// The table or tree and the colours of the rule file that `text` stands for at present. That is quick to find,
    /// unlike the rule itself, so it tells a cache of rules when a file has changed. It is empty for a name that has
    /// no file, and `None` for a notation, which never has one.
    pub fn file_text(text: &str, options: &Options) -> Result<Option<String>> {
        Ok(options.rules.file_text(text)?.map(|lines| lines.join("\n")))
    }
}
