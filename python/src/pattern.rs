//! `Pattern`.

use std::path::PathBuf;

use macrolife::{Error, Rect};
use numpy::{PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::convert::{self, Integer, interruptible, raise};
use crate::{results, shared};

/// Cells that never change, with a rule and a generation.
///
/// Patterns are equal if their cells are, and serve as keys. Those under one rule combine with |, &, - and ^.
#[pyclass(module = "macrolife", frozen, eq, hash, mapping)]
#[derive(PartialEq, Hash)]
pub struct Pattern(pub macrolife::Pattern);

impl Pattern {
    fn wrap(pattern: macrolife::Pattern) -> PyResult<Self> {
        Ok(Self(pattern))
    }

    fn read(&self, _: Python<'_>) -> PyResult<&macrolife::Pattern> {
        Ok(&self.0)
    }

    fn pattern(&self, _: Python<'_>) -> PyResult<macrolife::Pattern> {
        Ok(self.0.clone())
    }

    fn derive(
        &self,
        py: Python<'_>,
        make: impl FnOnce(macrolife::Pattern) -> Result<macrolife::Pattern, Error> + Send,
    ) -> PyResult<Self> {
        interruptible(py, self.0.options(), |options| make(self.0.clone().with_options(options))).map(Self)
    }
}

shared::methods!(Pattern {
    #[new]
    fn new() -> Self {
        Self(macrolife::Pattern::default())
    }

    /// Return a random rectangle with its first cell at (0, 0). A seed always gives the same soup.
    #[staticmethod]
    #[pyo3(signature = (width, height, *, seed = 0, density = 0.5, rule = None, memory = None, threads = None, rules = None))]
    #[allow(clippy::too_many_arguments, reason = "these are keyword arguments")]
    fn soup(py: Python<'_>, width: u64, height: u64, seed: u64, density: f64, rule: Option<&str>, memory: Option<u64>, threads: Option<usize>, rules: Option<PathBuf>) -> PyResult<Self> {
        let area = Rect::new(0, 0, width, height);
        interruptible(py, &convert::options(convert::Rules { rule, rules }, memory, threads), |options| macrolife::Pattern::soup(&area, density, seed, &options)).map(Self)
    }

    /// Return the soup that Catagolue makes of a seed, such as one of a search's samples.
    #[staticmethod]
    #[pyo3(signature = (seed, *, symmetry = "C1", rule = None))]
    fn hashsoup(seed: &str, symmetry: &str, rule: Option<&str>) -> PyResult<Self> {
        let options = convert::options(convert::Rules { rule, ..Default::default() }, None, None);
        macrolife::Pattern::hashsoup(seed, symmetry.parse().map_err(raise)?, &options).map(Self).map_err(raise)
    }

    /// Return the names that `open` knows. They and their cells are from Stephen Silver's Life Lexicon.
    #[staticmethod]
    fn names() -> Vec<&'static str> {
        macrolife::Pattern::names().collect()
    }

    /// Return the same cells under another rule. From a History or Super rule to its base, they are the live cells.
    fn with_rule(&self, py: Python<'_>, rule: &str) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.with_rule(macrolife::Rule::parse_with(rule, pattern.options())?))
    }

    /// Return the cells moved right by `dx` and down by `dy`.
    fn translate(&self, py: Python<'_>, dx: Integer, dy: Integer) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.translate((dx.0, dy.0)))
    }

    /// Return the cells turned about (0, 0): "identity", "rotate90" (clockwise), "rotate180", "rotate270",
    /// "flip_x", "flip_y", "transpose" or "anti_transpose". A bounded grid turns about its middle.
    ///
    /// A hexagonal rule has "rotate60", "rotate120", "rotate240", "rotate300", "flip30" and "flip120" in place of the
    /// quarter turns. ValueError for a turn that the rule's neighbourhood or grid lacks.
    fn transform(&self, py: Python<'_>, name: &str) -> PyResult<Self> {
        let transform = convert::transform(name)?;
        self.derive(py, |pattern| pattern.transform(transform))
    }

    /// Return the cells within a (left, top, width, height) region.
    fn crop(&self, py: Python<'_>, region: [Integer; 4]) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.crop(&convert::rect(region)))
    }

    /// Return a pattern with a cell at the top left corner of each occurrence of `needle`.
    #[pyo3(signature = (needle, *, any_orientation = false, any_phase = false))]
    fn find(&self, py: Python<'_>, needle: &Self, any_orientation: bool, any_phase: bool) -> PyResult<Self> {
        self.derive(py, |pattern| Ok(pattern.find_any(&needle.0, any_orientation, any_phase, 0)?.corners))
    }

    /// Return the first `limit` occurrences of `needle` in reading order, each with its orientation and phase.
    #[pyo3(signature = (needle, *, any_orientation = false, any_phase = false, limit = 1000))]
    fn matches<'py>(&self, py: Python<'py>, needle: &Self, any_orientation: bool, any_phase: bool, limit: usize) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let find = |options| self.0.clone().with_options(options).find_any(&needle.0, any_orientation, any_phase, limit);
        results::matches(py, interruptible(py, self.0.options(), find)?)
    }

    /// Return the pattern with `replacement` for each occurrence of `needle`, run, turned and moved as that is.
    #[pyo3(signature = (needle, replacement, *, any_orientation = false, any_phase = false))]
    fn replace(&self, py: Python<'_>, needle: &Self, replacement: &Self, any_orientation: bool, any_phase: bool) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.replace(&needle.0, &replacement.0, any_orientation, any_phase))
    }

    /// Return a periodic pattern, or a salvo of spaceships, this many generations earlier.
    fn rewind(&self, py: Python<'_>, generations: Integer) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.rewind(generations.0))
    }

    /// Return the pattern with each cell in its bounds replaced by a tile, `pitch` = (x, y) apart.
    ///
    /// `pad` adds a border of so many `off` tiles.
    #[pyo3(signature = (on, off = None, *, pitch = None, pad = Integer(0.into())))]
    fn metafy(&self, py: Python<'_>, on: &Self, off: Option<&Self>, pitch: Option<[Integer; 2]>, pad: Integer) -> PyResult<Self> {
        let off = off.map(|off| off.0.clone()).unwrap_or_default();
        self.derive(py, |pattern| pattern.metafy_padded(&on.0, &off, pitch.map(convert::point), pad.0))
    }

    fn __or__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.union(&other.0))
    }

    fn __and__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.intersection(&other.0))
    }

    fn __sub__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.difference(&other.0))
    }

    fn __xor__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.derive(py, |pattern| pattern.xor(&other.0))
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }
});
