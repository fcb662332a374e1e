//! `Pattern`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use macrolife::Rect;
use pyo3::basic::CompareOp;
use pyo3::prelude::*;

use crate::classes::Pattern;
use crate::convert::{self, Natural, Source, raise};
use crate::exchange;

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
        width: Natural,
        height: Natural,
        seed: u64,
        density: f64,
        rule: Option<&str>,
        memory: Option<Natural>,
        threads: Option<usize>,
        rules: Option<PathBuf>,
    ) -> PyResult<Py<Self>> {
        let source = Source { rule, rules, limits: convert::limits(memory, threads) };
        let area = Rect::new(0, 0, width.0, height.0);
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

    fn __richcmp__(&self, py: Python<'_>, other: &Self, operator: CompareOp) -> PyResult<bool> {
        let is_subset = |part: &Self, whole: &Self| py.detach(|| part.0.is_subset(&whole.0)).map_err(raise);
        Ok(match operator {
            CompareOp::Eq => self.0 == other.0,
            CompareOp::Ne => self.0 != other.0,
            CompareOp::Le => is_subset(self, other)?,
            CompareOp::Ge => is_subset(other, self)?,
            CompareOp::Lt => self.0 != other.0 && is_subset(self, other)?,
            CompareOp::Gt => self.0 != other.0 && is_subset(other, self)?,
        })
    }

    fn __hash__(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.0)
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }
}
