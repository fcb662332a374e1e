//! How patterns are read and made.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::limits::Limits;
use crate::engine::Algorithm;
use crate::error::{Error, Result};
use crate::format::{Input, RuleOptions, WantedRule};
use crate::limits::{CancelToken, JobLimits};
use crate::platform::clock::Instant;
use crate::rule::{Origin, Rule, RuleFile};

/// How to read or make a pattern: under which rule, where rule files are, and the [`Limits`] to start with.
///
/// The pattern keeps only those limits. The rest is used once, and affects nothing that is done later.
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
    pub(super) limits: Limits,
    pub(super) rules: RuleOptions,
}

impl Options {
    /// The defaults: a file's own rule or else Life, and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets all the limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Short for [`limits`](Self::limits) with [`Limits::memory`].
    pub fn memory(self, bytes: u64) -> Self {
        Self { limits: self.limits.memory(bytes), ..self }
    }

    /// Short for [`limits`](Self::limits) with [`Limits::threads`].
    pub fn threads(self, threads: usize) -> Self {
        Self { limits: self.limits.threads(threads), ..self }
    }

    /// Short for [`limits`](Self::limits) with [`Limits::algorithm`].
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { limits: self.limits.algorithm(algorithm), ..self }
    }

    /// Short for [`limits`](Self::limits) with [`Limits::deadline`].
    pub fn deadline(self, deadline: impl Into<Option<Instant>>) -> Self {
        Self { limits: self.limits.deadline(deadline), ..self }
    }

    /// Short for [`limits`](Self::limits) with [`Limits::cancel_token`].
    pub fn cancel_token(self, token: impl Into<Option<CancelToken>>) -> Self {
        Self { limits: self.limits.cancel_token(token), ..self }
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

    /// The limits that patterns are made under.
    pub(super) fn job_limits(&self) -> JobLimits {
        self.limits.for_job()
    }

    pub(super) fn input(&self) -> Input {
        Input { rules: self.rules.clone(), limits: self.job_limits() }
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
