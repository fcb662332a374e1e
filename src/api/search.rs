//! The census of many seeded soups.

use std::fmt;
use std::io::{Read, Write};
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use super::census::ObjectCount;
use super::limits::Limits;
use super::options::Options;
use super::pattern::Pattern;
use crate::analysis::objects::lists::built;
use crate::analysis::{CountedObject, Species, Symmetry};
use crate::engine::Settings;
use crate::error::{Error, Result, excerpt};
use crate::geometry::Point;
use crate::rule::Rule;
use crate::search::{
    self, Find, Found, GrowthCount, Job, Records, Remarks, SoupLayout, Soups, Standing, Totals, Unsettled,
};
use crate::search::{area_of_soups, check_symmetry, hashsoup};
use crate::tree::corner_of_board;

/// [`Search::each_object`] makes this many at a time.
const OBJECTS_AT_ONCE: usize = 256;

/// The totals of the [censuses](Pattern::census) of numbered soups. They are the same on any number of threads, and
/// however the soups are split among searches that are then [merged](Self::merge).
///
/// A soup's seed is the search's, followed by its number in decimal. The totals may take half of the memory cap.
///
/// ```
/// use macrolife::{Options, Pattern, Search, Symmetry};
///
/// let mut search = Search::new("k_test", Symmetry::default(), &Options::new())?;
/// search.run(0..2000, |_| {})?;
/// let objects = search.objects()?;
/// assert_eq!((objects[0].name, objects[1].name), (Some("block"), Some("blinker")));
///
/// let rarest = objects.last().unwrap();
/// let soup = Pattern::hashsoup(&rarest.samples[0], search.symmetry(), search.options())?;
/// assert!(soup.census()?.objects.iter().any(|object| object.apgcode == rarest.apgcode));
/// # Ok::<(), macrolife::Error>(())
/// ```
#[derive(Clone)]
pub struct Search {
    pub(super) soups: Soups,
    pub(super) totals: Totals,
    pub(super) options: Options,
}

impl Search {
    /// A search that has counted nothing yet, under the options' rule. That must allow a census, and have
    /// the symmetry.
    pub fn new(seed: &str, symmetry: Symmetry, options: &Options) -> Result<Self> {
        let soups = Soups::new(seed, symmetry, options.rules.rule()?)?;
        soups.check_runnable()?;
        Ok(Self { options: options.clone().rule(soups.rule.clone()), soups, totals: Totals::default() })
    }

    /// Reads what [`to_json`](Self::to_json) wrote. The rule is the one that the text names.
    pub fn read(input: impl Read, options: &Options) -> Result<Self> {
        Self::read_with_remarks(input, options).map(|(search, _)| search)
    }

    /// Like [`read`](Self::read), with what was passed to [`write_json`](Self::write_json).
    pub fn read_with_remarks(input: impl Read, options: &Options) -> Result<(Self, Remarks)> {
        let (soups, totals, remarks) = search::read(input, &options.rules, &options.limits.settings())?;
        Ok((Self { options: options.clone().rule(soups.rule.clone()), soups, totals }, remarks))
    }

    /// Counts the soups with these numbers, none of which may be counted already. `progress` is told now and then
    /// how many of them are done.
    ///
    /// After a deadline, a cancellation or any other error, the totals hold the soups from the first on, as many as
    /// `progress` was last told, and no other.
    pub fn run(&mut self, soups: Range<u64>, mut progress: impl FnMut(u64)) -> Result<()> {
        let (series, settings) = self.prepare(&soups)?;
        let job = Job { rule: &series.rule, soup: &series.lister(), settings: &settings };
        job.run(soups, &mut |batch| self.add(batch), &mut progress)
    }

    /// Like [`run`](Self::run), for a search that `progress` or other threads read meanwhile. It is locked only for
    /// the moment that each batch of soups takes to join the totals.
    pub fn run_shared(search: &RwLock<Self>, soups: Range<u64>, mut progress: impl FnMut(u64)) -> Result<()> {
        let (series, settings) = search.read().unwrap_or_else(PoisonError::into_inner).prepare(&soups)?;
        let add = &mut |batch: &Totals| search.write().unwrap_or_else(PoisonError::into_inner).add(batch);
        Job { rule: &series.rule, soup: &series.lister(), settings: &settings }.run(soups, add, &mut progress)
    }

    /// Fails unless these soups can be counted, and returns what it takes to count them.
    fn prepare(&self, soups: &Range<u64>) -> Result<(Soups, Settings)> {
        if !soups.is_empty() {
            self.soups.check_runnable()?;
        }
        self.totals.check_new(soups)?;
        Ok((self.soups.clone(), self.options.limits.settings()))
    }

    /// Adds the totals of a search with the same seed, symmetry and rule. It fails, and changes nothing, if both have
    /// counted some soup. Soups that [were given](Self::of_patterns) are always added, and numbered after these.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.soups.check_same(&other.soups)?;
        if self.is_of_patterns() {
            return self.add(&other.totals.renumbered(self.next_soup())?).map(drop);
        }
        self.add(&other.totals).map(drop)
    }

    pub(super) fn add(&mut self, totals: &Totals) -> Result<Standing> {
        self.totals.merge(totals, &self.options.limits.budget()).map(|()| Standing::of(&self.totals))
    }

    /// Whether this has counted all the soups of another search, with the same seed, symmetry and rule.
    pub fn includes(&self, other: &Self) -> bool {
        let is_counted = |soups| !self.is_of_patterns() && self.missing(soups).is_empty();
        self.soups.check_same(&other.soups).is_ok() && other.ranges().iter().all(is_counted)
    }

    /// Those of these soups that are not counted, in rising order.
    pub fn missing(&self, soups: &Range<u64>) -> Vec<Range<u64>> {
        self.totals.missing(soups)
    }

    /// What the seed of each soup starts with.
    pub fn seed(&self) -> &str {
        &self.soups.prefix
    }

    /// The symmetry of the soups.
    pub fn symmetry(&self) -> Symmetry {
        self.soups.symmetry
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.soups.rule
    }

    /// Whether these are totals that an earlier release saved, of the mirror images of today's soups, under a rule or
    /// a seed for which those leave other objects. They take no more soups, and merge only with their like.
    pub fn is_mirrored(&self) -> bool {
        self.soups.is_mirrored()
    }

    /// How many soups are counted, with those that do not settle.
    pub fn soups(&self) -> u64 {
        self.totals.soups()
    }

    /// The numbers of those soups, in rising order.
    pub fn ranges(&self) -> &[Range<u64>] {
        self.totals.ranges()
    }

    /// The number after the highest of them: where to go on.
    pub fn next_soup(&self) -> u64 {
        self.totals.next()
    }

    fn described(&self, objects: &[(&Species, &Found)]) -> Result<Vec<ObjectCount>> {
        let counts = objects.iter().map(|&(species, found)| (species.clone(), found.count.into()));
        let counted = CountedObject::all(counts, &self.rule().base(), &self.options.limits.without_stops().for_job())?;
        let with_samples = |(counted, &(_, found)): (CountedObject, &(&Species, &Found))| ObjectCount {
            samples: found.samples.iter().map(|&number| self.soups.seed(number)).collect(),
            ..ObjectCount::new(counted, self.limits())
        };
        Ok(counted.into_iter().zip(objects).map(with_samples).collect())
    }

    /// What the soups leave, the commonest first. Of a soup that grows for ever, that is all but the output of what grows.
    pub fn objects(&self) -> Result<Vec<ObjectCount>> {
        self.described(&self.totals.commonest_first())
    }

    /// The same, one at a time, for totals whose list would not fit in the memory cap.
    pub fn each_object(&self) -> impl Iterator<Item = Result<ObjectCount>> {
        let objects = self.totals.commonest_first();
        (0..objects.len()).step_by(OBJECTS_AT_ONCE).flat_map(move |first| {
            match self.described(&objects[first..objects.len().min(first + OBJECTS_AT_ONCE)]) {
                Ok(some) => some.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        })
    }

    /// What grows in the soups that do not settle, the commonest first.
    pub fn growth(&self) -> Vec<GrowthCount> {
        search::growth(&self.soups, &self.totals)
    }

    /// The soups that live longest, leave the most cells, and take longest to die out.
    pub fn records(&self) -> Records {
        self.totals.leaders.described(|number| self.soups.seed(number))
    }

    /// The first sighting of each spaceship, period, rare object and thing that grows, in the order of their soups. To hear of
    /// them as they turn up, call this from the `progress` of [`run_shared`](Self::run_shared).
    pub fn finds(&self) -> Vec<Find> {
        search::finds(&self.soups, &self.totals)
    }

    /// The soup of a seed that the totals name.
    pub fn soup(&self, seed: &str) -> Result<Pattern> {
        match self.soups.layout {
            SoupLayout::Catagolue => Pattern::hashsoup(seed, self.symmetry(), &self.options),
            SoupLayout::Mirrored => Err(self.soups.mirrored()),
            SoupLayout::Given => {
                let unknown = || Error::invalid(format!("the totals name no pattern `{}`", excerpt(seed)));
                let rle = self.given_rle(seed).ok_or_else(unknown)?;
                Pattern::parse_with(&format!("x = 0, y = 0\n{rle}"), &self.options)
            }
        }
    }

    /// The soups that grow for ever or were given up, in order. Nothing of those that were given up is among the objects.
    pub fn unsettled(&self) -> Vec<Unsettled> {
        self.each_unsettled().collect()
    }

    /// The same, one at a time.
    pub fn each_unsettled(&self) -> impl ExactSizeIterator<Item = Unsettled> {
        self.totals.unsettled().iter().map(|(&number, fate)| Unsettled::new(self.soups.seed(number), fate))
    }

    /// All of the search, as the command `search --json` prints it.
    pub fn to_json(&self) -> Result<String> {
        let mut text = Vec::new();
        self.write_json(&mut text, &Remarks::default())?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// Streams the same, with any remarks. No deadline or cancellation stops that.
    pub fn write_json(&self, output: impl Write, remarks: &Remarks) -> Result<()> {
        search::write(&self.soups, &self.totals, remarks, &self.options.limits.without_stops().for_job(), output)
    }

    /// The search's rule and limits, under which [`soup`](Self::soup) makes one of its soups again.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.options.limits
    }

    /// Changes the limits, for instance to go on after a deadline.
    pub fn set_limits(&mut self, limits: Limits) {
        self.options.limits = limits;
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search").field("soups", &self.soups).field("ranges", &self.ranges()).finish_non_exhaustive()
    }
}

impl Pattern {
    /// The soup that Catagolue makes of a seed, under the options' rule, which must have the symmetry. Its cells are
    /// where lifelib's `hashsoup` puts them, or on a bounded grid in the middle. With no symmetry, they are the SHA-256
    /// of the seed as 16x16 cells from (8, 8) on: row by row, each from right to left, the most significant bit first.
    pub fn hashsoup(seed: &str, symmetry: Symmetry, options: &Options) -> Result<Self> {
        let rule = options.rules.rule()?;
        check_symmetry(symmetry, &rule)?;
        let mut origin = Point::default();
        if rule.is_bounded() {
            let area = area_of_soups(symmetry);
            let corner = corner_of_board([area.width.try_into()?, area.height.try_into()?], &rule);
            origin = Point { x: corner.x - area.left, y: corner.y - area.top };
        }
        Ok(Self::new(built(&hashsoup(seed, symmetry), origin, &rule, &options.job_limits())?, &options.limits))
    }
}
