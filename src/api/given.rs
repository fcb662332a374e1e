//! Searches whose soups are the caller's own patterns.

use std::io::{BufReader, Read};

use super::options::Options;
use super::pattern::Pattern;
use super::search::Search;
use crate::analysis::MOST_SOUP_CELLS;
use crate::analysis::objects::lists::{all_listed, built};
use crate::cells::LiveCell;
use crate::error::{Error, Result};
use crate::format::{self, PatternStream};
use crate::geometry::Point;
use crate::platform::encoding::as_utf8;
use crate::search::{Job, SoupLayout, Soups, Totals};

/// Patterns are counted when so many have come, or so many cells.
const PATTERNS_AT_ONCE: usize = 1 << 14;
const CELLS_AT_ONCE: usize = 1 << 16;

impl Pattern {
    /// Reads pattern after pattern from the output of a search program, each as soon as it is whole. They are RLE, with
    /// or without a header, or apgcodes at the starts of lines. All other text is passed over. An error is the last item.
    ///
    /// ```
    /// use macrolife::{Options, Pattern};
    ///
    /// let output = "depth 12\nx = 3, y = 1\n3o!\nFound one more!\nxq4_153\n";
    /// let patterns = Pattern::read_each(output.as_bytes(), &Options::new())?.collect::<Result<Vec<_>, _>>()?;
    /// assert_eq!(patterns.iter().map(Pattern::population).collect::<Vec<_>>(), [3, 5]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn read_each<R: Read>(input: R, options: &Options) -> Result<impl Iterator<Item = Result<Self>> + use<R>> {
        let mut stream = Some(PatternStream::new(BufReader::new(as_utf8(input)?), options.input()));
        let limits = options.limits.clone();
        Ok(std::iter::from_fn(move || {
            let next = stream.as_mut()?.next_pattern().transpose()?;
            stream.take_if(|_| next.is_err());
            Some(next.map(|snapshot| Self::new(snapshot, &limits)))
        }))
    }
}

impl Search {
    /// A search that takes [patterns](Self::count) in place of hashed soups, under the options' rule. They are numbered as
    /// they come, and their seeds are `pattern_0` and so on. The totals keep the cells of each that they name.
    ///
    /// ```
    /// use macrolife::{Options, Pattern, Search};
    ///
    /// let mut search = Search::of_patterns(&Options::new())?;
    /// search.count([Pattern::open("diehard")?, Pattern::open("R-pentomino")?])?;
    /// let longest = &search.records().longest_lived[0];
    /// assert_eq!((longest.lifespan, search.soup(&longest.seed)?.population()), (1103, 5.into()));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn of_patterns(options: &Options) -> Result<Self> {
        let soups = Soups::given(options.rules.rule()?)?;
        Ok(Self { options: options.clone().rule(soups.rule.clone()), soups, totals: Totals::default() })
    }

    /// Whether it is [such a search](Self::of_patterns).
    pub fn is_of_patterns(&self) -> bool {
        self.soups.layout == SoupLayout::Given
    }

    /// In such a search, the pattern of a seed that the totals name, as one line of RLE.
    pub fn given_rle(&self, seed: &str) -> Option<&str> {
        self.totals.patterns.get(&Soups::number_of(self.seed(), seed)?).map(String::as_str)
    }

    /// Counts these patterns as further soups. They have the search's rule, and at most 131,072 cells. After any error,
    /// the totals hold the patterns from the first on, as many as [`soups`](Self::soups) has risen by.
    pub fn count(&mut self, patterns: impl IntoIterator<Item = Pattern>) -> Result<()> {
        if !self.is_of_patterns() {
            return Err(Error::invalid(format!("a search of {} takes no other patterns", self.soups)));
        }
        let (mut waiting, mut waiting_cells) = (Vec::new(), 0);
        for pattern in patterns {
            let cells = match self.cells_of(&pattern) {
                Ok(cells) => cells,
                Err(error) => {
                    self.count_cells(&waiting)?;
                    return Err(error.context(&self.soups.seed(self.next_soup())));
                }
            };
            waiting_cells += cells.len();
            waiting.push(cells);
            if waiting.len() >= PATTERNS_AT_ONCE || waiting_cells >= CELLS_AT_ONCE {
                self.count_cells(&std::mem::take(&mut waiting))?;
                waiting_cells = 0;
            }
        }
        self.count_cells(&waiting)
    }

    fn cells_of(&self, pattern: &Pattern) -> Result<Vec<LiveCell>> {
        let live = pattern.live_cells()?;
        if *live.rule() != self.rule().base() {
            let cause = format!("its rule is {}, and the search's is {}", pattern.rule(), self.rule());
            return Err(Error::invalid(cause).remedy("name one rule for all the patterns"));
        }
        if live.population() > MOST_SOUP_CELLS {
            return Err(Error::too_large(format!("a soup may have at most {MOST_SOUP_CELLS} cells")));
        }
        if live.rule().shape().is_odd(live.generation()) {
            return Err(Error::invalid(format!("under {} a soup must be at an even generation", live.rule())));
        }
        all_listed(&live.snapshot)
    }

    fn count_cells(&mut self, soups: &[Vec<LiveCell>]) -> Result<()> {
        let (rule, settings, first) = (self.rule().base(), self.limits().settings(), self.next_soup());
        settings.limits.check()?;
        let soup = |number: u64| &soups[(number - first) as usize];
        let job = Job { rule: &rule, soup: &|number, cells| cells.extend(soup(number)), settings: &settings };
        let outcome = job.run(first..first + soups.len() as u64, &mut |batch| self.add(batch), &mut |_| {});
        let (named, limits) = (self.totals.named_soups(), self.limits().without_stops().for_job());
        self.totals.patterns.retain(|number, _| named.contains(number));
        for &number in named.range(first..) {
            let pattern = built(soup(number), Point::default(), &rule, &limits)?;
            self.totals.patterns.insert(number, format::rle_line(pattern.window().view(), &limits)?);
        }
        outcome
    }
}
