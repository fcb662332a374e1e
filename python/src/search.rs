//! `Search`.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};
use std::time::Instant;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyRange;

use crate::classes::{Copied, Pattern};
use crate::convert::{self, Integer, Natural, Source, raise, watched};
use crate::guarded::Changer;
use crate::results;

/// The totals of the censuses of numbered soups. A soup's seed is `seed` followed by its number, as on Catagolue.
///
/// The totals are the same on any number of threads, and however the soups are split among searches that are merged.
/// They can be read while `run` adds to them, from `progress` or another thread.
#[pyclass(module = "macrolife", frozen)]
pub struct Search {
    /// It is never held for long, nor by a thread that needs the GIL.
    search: RwLock<macrolife::Search>,
    changer: Changer,
}

/// Patterns are taken from an iterable so many at a time.
const PATTERNS_AT_ONCE: usize = 1024;

fn soup_number(number: Integer) -> PyResult<u64> {
    u64::try_from(number.0).map_err(|_| PyValueError::new_err("the numbers of soups must be from 0 to 2**64 - 1"))
}

impl Search {
    fn wrap(search: macrolife::Search) -> Self {
        Self { search: search.into(), changer: Changer::default() }
    }

    fn read<T: Send>(&self, py: Python<'_>, read: impl FnOnce(&macrolife::Search) -> T + Send) -> T {
        py.detach(|| read(&self.search.read().unwrap_or_else(PoisonError::into_inner)))
    }

    fn set_limits(&self, limits: macrolife::Limits) {
        self.search.write().unwrap_or_else(PoisonError::into_inner).set_limits(limits);
    }

    /// Counts patterns in totals of their own, so that these can be read meanwhile.
    fn count_apart(
        &self,
        py: Python<'_>,
        patterns: Vec<macrolife::Pattern>,
        deadline: Option<Instant>,
    ) -> PyResult<()> {
        let (options, limits) = self.read(py, |search| (search.options().clone(), search.limits().clone()));
        let mut part = macrolife::Search::of_patterns(&options).map_err(raise)?;
        let merge = |part: &macrolife::Search| {
            py.detach(|| self.search.write().unwrap_or_else(PoisonError::into_inner).merge(part))
        };
        // That refuses a search of seeds before any work is done.
        merge(&part).map_err(raise)?;
        let outcome = watched(
            py,
            &limits.deadline(deadline),
            |_| Ok(()),
            |limits| {
                part.set_limits(limits);
                part.count(patterns)
            },
        );
        merge(&part).map_err(raise).and(outcome)
    }

    /// A range as it is, or so many soups after those that are counted.
    fn numbers(&self, soups: &Bound<'_, PyAny>) -> PyResult<Range<u64>> {
        if !soups.is_instance_of::<PyRange>() {
            let (start, count) = (self.read(soups.py(), macrolife::Search::next_soup), soup_number(soups.extract()?)?);
            return Ok(start..soup_number(Integer(macrolife::Int::from(start) + count))?);
        }
        if soups.getattr("step")?.ne(1)? {
            return Err(PyValueError::new_err("a range of soups must have a step of 1"));
        }
        let start = soup_number(soups.getattr("start")?.extract()?)?;
        Ok(start..soup_number(soups.getattr("stop")?.extract()?)?.max(start))
    }
}

#[pymethods]
impl Search {
    #[new]
    #[pyo3(signature = (seed, *, symmetry = "C1", rule = None, memory = None, threads = None))]
    fn new(
        seed: &str,
        symmetry: &str,
        rule: Option<&str>,
        memory: Option<Natural>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let options = Source { rule, rules: None, limits: convert::limits(memory, threads) }.options();
        macrolife::Search::new(seed, convert::named(symmetry)?, &options).map(Self::wrap).map_err(raise)
    }

    /// Return a search that takes patterns, through `count`, in place of hashed soups.
    #[classmethod]
    #[pyo3(signature = (*, rule = None, memory = None, threads = None))]
    fn of_patterns(
        _class: &Bound<'_, pyo3::types::PyType>,
        rule: Option<&str>,
        memory: Option<Natural>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let options = Source { rule, rules: None, limits: convert::limits(memory, threads) }.options();
        macrolife::Search::of_patterns(&options).map(Self::wrap).map_err(raise)
    }

    /// Read what `to_json` or the command `search --json` wrote.
    #[classmethod]
    #[pyo3(signature = (text, *, memory = None, threads = None))]
    fn from_json(
        _class: &Bound<'_, pyo3::types::PyType>,
        text: &str,
        memory: Option<Natural>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let options = macrolife::Options::new().limits(convert::limits(memory, threads));
        macrolife::Search::read(text.as_bytes(), &options).map(Self::wrap).map_err(raise)
    }

    /// Count a range of soups, or so many more. `progress` is called now and then with how many of them are done.
    ///
    /// After Ctrl-C, a TimeoutError or any other exception, the totals hold the soups that `ranges` lists.
    #[pyo3(signature = (soups, *, time_limit = None, progress = None))]
    fn run(&self, soups: &Bound<'_, PyAny>, time_limit: Option<f64>, progress: Option<Py<PyAny>>) -> PyResult<()> {
        let (py, deadline) = (soups.py(), convert::deadline(time_limit)?);
        let turn = self.changer.turn(py)?;
        let numbers = self.numbers(soups)?;
        let limits = self.read(py, |search| search.limits().clone());
        let done = AtomicU64::new(0);
        let report =
            |py: Python<'_>| progress.iter().try_for_each(|tell| tell.call1(py, (done.load(Relaxed),)).map(drop));
        let outcome = watched(py, &limits.clone().deadline(deadline), report, |limits| {
            self.set_limits(limits);
            macrolife::Search::run_shared(&self.search, numbers, |so_far| done.store(so_far, Relaxed))
        });
        py.detach(|| self.set_limits(limits));
        drop(turn);
        outcome.and_then(|()| report(py))
    }

    /// Count these patterns as further soups of a search that `of_patterns` made.
    ///
    /// After any exception, the totals hold the patterns from the first on, as many as `soups` has risen by.
    #[pyo3(signature = (patterns, *, time_limit = None))]
    fn count(&self, patterns: &Bound<'_, PyAny>, time_limit: Option<f64>) -> PyResult<()> {
        let (py, deadline) = (patterns.py(), convert::deadline(time_limit)?);
        let _turn = self.changer.turn(py)?;
        let mut patterns = patterns.try_iter()?;
        loop {
            let mut some = Vec::new();
            let taken = patterns.by_ref().take(PATTERNS_AT_ONCE).try_for_each(|pattern| {
                some.push(pattern?.extract::<Copied>()?.0);
                Ok::<_, PyErr>(())
            });
            let is_last = some.len() < PATTERNS_AT_ONCE;
            self.count_apart(py, some, deadline).and(taken)?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// Add the totals of a search with the same seed, symmetry and rule, and no soup in common.
    fn merge(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        // The two may be one object, which the library then refuses.
        let other = other.read(py, Clone::clone);
        let _turn = self.changer.turn(py)?;
        py.detach(|| self.search.write().unwrap_or_else(PoisonError::into_inner).merge(&other)).map_err(raise)
    }

    /// What the seed of each soup starts with.
    #[getter]
    fn seed(&self, py: Python<'_>) -> String {
        self.read(py, |search| search.seed().into())
    }

    /// Catagolue's name for the symmetry of the soups.
    #[getter]
    fn symmetry(&self, py: Python<'_>) -> String {
        self.read(py, |search| search.symmetry().to_string())
    }

    /// The rule's canonical name.
    #[getter]
    fn rule(&self, py: Python<'_>) -> String {
        self.read(py, |search| search.rule().to_string())
    }

    /// Whether these are an earlier release's totals, of mirror images of today's soups that leave other objects.
    #[getter]
    fn is_mirrored(&self, py: Python<'_>) -> bool {
        self.read(py, macrolife::Search::is_mirrored)
    }

    /// How many soups are counted, with those that do not settle.
    #[getter]
    fn soups(&self, py: Python<'_>) -> u64 {
        self.read(py, macrolife::Search::soups)
    }

    /// The numbers of those soups, in rising order.
    #[getter]
    fn ranges<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.read(py, |search| search.ranges().to_vec())
            .iter()
            .map(|range| py.get_type::<PyRange>().call1((range.start, range.end)))
            .collect()
    }

    /// What the soups leave, the commonest first.
    #[getter]
    fn objects<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let objects = self.read(py, macrolife::Search::objects).map_err(raise)?;
        results::build(py, &objects, &objects)
    }

    /// The soups that grow for ever or were given up. Nothing of the latter is among the objects.
    #[getter]
    fn unsettled<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        results::build(py, &self.read(py, macrolife::Search::unsettled), [])
    }

    /// What grows in the soups that do not settle, the commonest first.
    #[getter]
    fn growth<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        results::build(py, &self.read(py, macrolife::Search::growth), [])
    }

    /// The soups that live longest, leave the most cells, and take longest to die out.
    #[getter]
    fn records<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        results::build(py, &self.read(py, macrolife::Search::records), [])
    }

    /// The first sighting of each spaceship, period, rare object and thing that grows, in the order of their soups.
    #[getter]
    fn finds<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        results::build(py, &self.read(py, macrolife::Search::finds), [])
    }

    /// Return the soup of a seed that the totals name.
    fn soup(&self, py: Python<'_>, seed: &str) -> PyResult<Py<Pattern>> {
        Py::new(py, Pattern::wrap(self.read(py, |search| search.soup(seed)).map_err(raise)?, None))
    }

    /// Return the text of an SVG with a picture, a name and a count for each object.
    fn sheet(&self, py: Python<'_>) -> PyResult<String> {
        let mut text = Vec::new();
        self.read(py, |search| search.write_sheet(&mut text)).map_err(raise)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// Return all of the search, as the command `search --json` prints it.
    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        self.read(py, macrolife::Search::to_json).map_err(raise)
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        format!("<Search {:?}, {}, {}, {} soups>", self.seed(py), self.symmetry(py), self.rule(py), self.soups(py))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(py)?,)))
    }
}
