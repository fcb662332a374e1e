//! `Pattern`.

use std::path::PathBuf;

use macrolife::{Error, Rect, Rule};
use pyo3::prelude::*;

use crate::classes::Pattern;
use crate::convert::{self, Integer, Source, interruptible, raise};
use crate::{exchange, results};

type This<'py> = Bound<'py, Pattern>;

/// What `make` makes of the pattern, unless Ctrl-C stops it.
fn derive<'py>(
    this: &This<'py>,
    make: impl FnOnce(macrolife::Pattern) -> Result<macrolife::Pattern, Error> + Send,
) -> PyResult<This<'py>> {
    let pattern = &this.get().0;
    let made = interruptible(this.py(), pattern.limits(), |limits| make(pattern.clone().with_limits(limits)))?;
    Bound::new(this.py(), Pattern::wrap(made, this.as_super().get().rules.clone()))
}

#[pymethods]
impl Pattern {
    #[new]
    fn new() -> PyClassInitializer<Self> {
        Self::wrap(macrolife::Pattern::default(), None)
    }

    /// Return a random rectangle with its first cell at (0, 0). A seed always gives the same soup.
    #[staticmethod]
    #[pyo3(signature = (width, height, *, seed = 0, density = 0.5, rule = None, memory = None, threads = None, rules = None))]
    #[allow(clippy::too_many_arguments, reason = "these are keyword arguments")]
    fn soup(
        py: Python<'_>,
        width: u64,
        height: u64,
        seed: u64,
        density: f64,
        rule: Option<&str>,
        memory: Option<u64>,
        threads: Option<usize>,
        rules: Option<PathBuf>,
    ) -> PyResult<Py<Self>> {
        let source = Source { rule, rules, limits: convert::limits(memory, threads) };
        let area = Rect::new(0, 0, width, height);
        let soup = exchange::read(py, &source, |options| macrolife::Pattern::soup(&area, density, seed, options))?;
        Py::new(py, Self::wrap(soup, source.rules))
    }

    /// Return the soup that Catagolue makes of a seed, such as one of a search's samples.
    #[staticmethod]
    #[pyo3(signature = (seed, *, symmetry = "C1", rule = None))]
    fn hashsoup(py: Python<'_>, seed: &str, symmetry: &str, rule: Option<&str>) -> PyResult<Py<Self>> {
        let options = Source { rule, ..Source::default() }.options();
        let soup = macrolife::Pattern::hashsoup(seed, convert::named(symmetry)?, &options).map_err(raise)?;
        Py::new(py, Self::wrap(soup, None))
    }

    /// Return the names that `open` knows. They and their cells are from Stephen Silver's Life Lexicon.
    #[staticmethod]
    fn names() -> Vec<&'static str> {
        macrolife::Pattern::names().collect()
    }

    /// Return the same cells under another rule. From a History or Super rule to its base, they are the live cells.
    fn with_rule<'py>(this: &This<'py>, rule: &str) -> PyResult<This<'py>> {
        let options = Source { rules: this.as_super().get().rules.clone(), ..Source::default() }.options();
        derive(this, |pattern| pattern.with_rule(Rule::parse_with(rule, &options)?))
    }

    /// Return the cells moved right by `dx` and down by `dy`.
    fn translate<'py>(this: &This<'py>, dx: Integer, dy: Integer) -> PyResult<This<'py>> {
        derive(this, |pattern| pattern.translate((dx.0, dy.0)))
    }

    /// Return the cells turned about (0, 0): "identity", "rotate90" (clockwise), "rotate180", "rotate270",
    /// "flip_x", "flip_y", "transpose" or "anti_transpose". A bounded grid turns about its middle.
    ///
    /// A hexagonal rule has "rotate60", "rotate120", "rotate240", "rotate300", "flip30" and "flip120" in place of the
    /// quarter turns. ValueError for a turn that the rule's neighbourhood or grid lacks.
    fn transform<'py>(this: &This<'py>, name: &str) -> PyResult<This<'py>> {
        let transform = convert::named(name)?;
        derive(this, |pattern| pattern.transform(transform))
    }

    /// Return the cells within a (left, top, width, height) region.
    fn crop<'py>(this: &This<'py>, region: [Integer; 4]) -> PyResult<This<'py>> {
        derive(this, |pattern| pattern.crop(&convert::rect(region)))
    }

    /// Return a pattern with a cell at the top left corner of each occurrence of `needle`.
    #[pyo3(signature = (needle, *, any_orientation = false, any_phase = false))]
    fn find<'py>(this: &This<'py>, needle: &Self, any_orientation: bool, any_phase: bool) -> PyResult<This<'py>> {
        derive(this, |pattern| Ok(pattern.find_any(&needle.0, any_orientation, any_phase, 0)?.corners))
    }

    /// Return the first `limit` occurrences of `needle` in reading order, each with its orientation and phase.
    #[pyo3(signature = (needle, *, any_orientation = false, any_phase = false, limit = 1000))]
    fn matches<'py>(
        &self,
        py: Python<'py>,
        needle: &Self,
        any_orientation: bool,
        any_phase: bool,
        limit: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let matches = interruptible(py, self.0.limits(), |limits| {
            let found = self.0.clone().with_limits(limits).find_any(&needle.0, any_orientation, any_phase, limit)?;
            Ok(found.iter().collect::<Vec<_>>())
        })?;
        results::build(py, &matches, [])
    }

    /// Return the pattern with `replacement` for each occurrence of `needle`, run, turned and moved as that is.
    #[pyo3(signature = (needle, replacement, *, any_orientation = false, any_phase = false))]
    fn replace<'py>(
        this: &This<'py>,
        needle: &Self,
        replacement: &Self,
        any_orientation: bool,
        any_phase: bool,
    ) -> PyResult<This<'py>> {
        derive(this, |pattern| pattern.replace(&needle.0, &replacement.0, any_orientation, any_phase))
    }

    /// Return a periodic pattern, or a salvo of spaceships, this many generations earlier.
    fn rewind<'py>(this: &This<'py>, generations: Integer) -> PyResult<This<'py>> {
        derive(this, |pattern| pattern.rewind(generations.0))
    }

    /// Return the pattern with each cell in its bounds replaced by a tile, `pitch` = (x, y) apart.
    ///
    /// `pad` adds a border of so many `off` tiles.
    #[pyo3(signature = (on, off = None, *, pitch = None, pad = Integer(0.into())))]
    fn metafy<'py>(
        this: &This<'py>,
        on: &Self,
        off: Option<&Self>,
        pitch: Option<[Integer; 2]>,
        pad: Integer,
    ) -> PyResult<This<'py>> {
        let off = off.map(|off| off.0.clone()).unwrap_or_default();
        derive(this, |pattern| pattern.metafy_padded(&on.0, &off, pitch.map(convert::point), pad.0))
    }

    fn __or__<'py>(this: &This<'py>, other: &Self) -> PyResult<This<'py>> {
        derive(this, |pattern| pattern.union(&other.0))
    }

    fn __and__<'py>(this: &This<'py>, other: &Self) -> PyResult<This<'py>> {
        derive(this, |pattern| pattern.intersection(&other.0))
    }

    fn __sub__<'py>(this: &This<'py>, other: &Self) -> PyResult<This<'py>> {
        derive(this, |pattern| pattern.difference(&other.0))
    }

    fn __xor__<'py>(this: &This<'py>, other: &Self) -> PyResult<This<'py>> {
        derive(this, |pattern| pattern.xor(&other.0))
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }
}
