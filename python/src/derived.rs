//! The methods by which a pattern or a universe gives a new pattern, and is left as it is.

use either::Either;
use macrolife::{Error, Rule};
use pyo3::prelude::*;

use crate::classes::{Cells, Copied, Pattern};
use crate::convert::{self, Integer, Natural, Source, interruptible, raise};
use crate::results;

impl Cells {
    /// What `make` makes of a copy of the cells, unless Ctrl-C stops it.
    fn derive(
        &self,
        py: Python<'_>,
        make: impl FnOnce(macrolife::Pattern) -> Result<macrolife::Pattern, Error> + Send,
    ) -> PyResult<Py<Pattern>> {
        Py::new(py, Pattern::wrap(self.analyse(py, None, make)?, self.rules.clone()))
    }
}

#[pymethods]
impl Cells {
    /// Return the same cells under another rule. From a History or Super rule to its base, they are the live cells.
    fn with_rule(&self, py: Python<'_>, rule: &str) -> PyResult<Py<Pattern>> {
        let options = Source { rules: self.rules.clone(), ..Source::default() }.options();
        self.derive(py, |pattern| pattern.with_rule(Rule::parse_with(rule, &options)?))
    }

    /// Return the cells moved right by `dx` and down by `dy`.
    fn translate(&self, py: Python<'_>, dx: Integer, dy: Integer) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.translate((dx.0, dy.0)))
    }

    /// Return the cells turned about (0, 0): "identity", "rotate90" (clockwise), "rotate180", "rotate270",
    /// "flip_x", "flip_y", "transpose" or "anti_transpose". A bounded grid turns about its middle. Golly's and
    /// lifelib's names, such as "rcw" and "swap_xy", are taken too.
    ///
    /// A hexagonal rule has "rotate60", "rotate120", "rotate240", "rotate300", "flip30" and "flip120" in place of the
    /// quarter turns. ValueError for a turn that the rule's neighbourhood or grid lacks.
    fn transform(&self, py: Python<'_>, name: &str) -> PyResult<Py<Pattern>> {
        let transform = convert::named(name)?;
        self.derive(py, |pattern| pattern.transform(transform))
    }

    /// Return the cells within a (left, top, width, height) region.
    fn crop(&self, py: Python<'_>, region: [Integer; 4]) -> PyResult<Py<Pattern>> {
        let region = convert::rect(region);
        let cropped = self.with(py, |cells| match cells {
            Either::Left(pattern) => {
                interruptible(py, pattern.limits(), |limits| pattern.clone().with_limits(limits).crop(&region))
            }
            Either::Right(life) => py.detach(|| life.crop(&region)).map_err(raise),
        })??;
        Py::new(py, Pattern::wrap(cropped, self.rules.clone()))
    }

    /// Return a pattern with a cell at the top left corner of each occurrence of `needle`.
    #[pyo3(signature = (needle, *, any_orientation = false, any_phase = false))]
    fn find(&self, py: Python<'_>, needle: Copied, any_orientation: bool, any_phase: bool) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| Ok(pattern.find_any(&needle.0, any_orientation, any_phase, 0)?.corners))
    }

    /// Return the first `limit` occurrences of `needle` in reading order, each with its orientation and phase.
    #[pyo3(signature = (needle, *, any_orientation = false, any_phase = false, limit = Natural(1000)))]
    fn matches<'py>(
        &self,
        py: Python<'py>,
        needle: Copied,
        any_orientation: bool,
        any_phase: bool,
        limit: Natural,
    ) -> PyResult<Bound<'py, PyAny>> {
        let limit = usize::try_from(limit.0).unwrap_or(usize::MAX);
        let found = self.analyse(py, None, |pattern| pattern.find_any(&needle.0, any_orientation, any_phase, limit))?;
        let matches: Vec<_> = found.iter().collect();
        results::build(py, &matches, [])
    }

    /// Return the pattern with `replacement` for each occurrence of `needle`, run, turned and moved as that is.
    #[pyo3(signature = (needle, replacement, *, any_orientation = false, any_phase = false))]
    fn replace(
        &self,
        py: Python<'_>,
        needle: Copied,
        replacement: Copied,
        any_orientation: bool,
        any_phase: bool,
    ) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.replace(&needle.0, &replacement.0, any_orientation, any_phase))
    }

    /// Return a periodic pattern, or a salvo of spaceships, this many generations earlier.
    fn rewind(&self, py: Python<'_>, generations: Integer) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.rewind(generations.0))
    }

    /// Return the pattern with each cell in its bounds replaced by a tile, `pitch` = (x, y) apart.
    ///
    /// `pad` adds a border of so many `off` tiles.
    #[pyo3(signature = (on, off = None, *, pitch = None, pad = Integer(0.into())))]
    fn metafy(
        &self,
        py: Python<'_>,
        on: Copied,
        off: Option<Copied>,
        pitch: Option<[Integer; 2]>,
        pad: Integer,
    ) -> PyResult<Py<Pattern>> {
        let off = off.map(|off| off.0).unwrap_or_default();
        self.derive(py, |pattern| pattern.metafy_padded(&on.0, &off, pitch.map(convert::point), pad.0))
    }

    fn __or__(&self, py: Python<'_>, other: Copied) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.union(&other.0))
    }

    fn __and__(&self, py: Python<'_>, other: Copied) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.intersection(&other.0))
    }

    fn __sub__(&self, py: Python<'_>, other: Copied) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.difference(&other.0))
    }

    fn __xor__(&self, py: Python<'_>, other: Copied) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.xor(&other.0))
    }

    /// Return the cells this many generations later.
    #[pyo3(signature = (generations = Integer(1.into()), *, time_limit = None))]
    fn advanced(&self, py: Python<'_>, generations: Integer, time_limit: Option<f64>) -> PyResult<Py<Pattern>> {
        let later = self.analyse(py, time_limit, |pattern| pattern.advanced(generations.0))?;
        Py::new(py, Pattern::wrap(later, self.rules.clone()))
    }

    /// Return the cells with the top left corner of their bounds at (0, 0).
    fn at_origin(&self, py: Python<'_>) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.at_origin())
    }

    /// Return the one form that stands for the live cells in all places and orientations, and perhaps in all phases.
    ///
    /// With `any_phase`, ValueError unless the pattern has a period of at most 4,096.
    #[pyo3(signature = (*, any_phase = false))]
    fn canonical(&self, py: Python<'_>, any_phase: bool) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| pattern.canonical(any_phase))
    }

    /// Return just the cells that are in this state.
    fn only_state(&self, py: Python<'_>, state: Integer) -> PyResult<Py<Pattern>> {
        let state = convert::state(state)?;
        self.derive(py, |pattern| pattern.only_state(state))
    }

    /// Return the same cells with this name, or with none.
    fn with_name(&self, py: Python<'_>, name: Option<&str>) -> PyResult<Py<Pattern>> {
        self.derive(py, |pattern| Ok(pattern.with_name(name.unwrap_or_default())))
    }

    /// Return the same cells with these comments: a text, or a list of lines. The name stays.
    fn with_comments(&self, py: Python<'_>, comments: &Bound<'_, PyAny>) -> PyResult<Py<Pattern>> {
        let lines = comments.extract::<String>().map(|text| vec![text]).or_else(|_| comments.extract())?;
        self.derive(py, |pattern| Ok(pattern.with_comments(lines)))
    }

    /// Return whether `other` has each of these cells, in the same state. It is also written `self <= other`.
    fn issubset(&self, py: Python<'_>, other: Copied) -> PyResult<bool> {
        self.analyse(py, None, |pattern| pattern.is_subset(&other.0))
    }
}
