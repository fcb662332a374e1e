//! The methods of the base class of `Pattern` and `Universe`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use either::for_both;
use macrolife::{Camera, Error, Format, Picture, Rect, Theme, Transform};
use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyType};

use crate::classes::{Cells, Pattern, Universe};
use crate::convert::{self, Integer, Natural, Source, interruptible, raise};
use crate::events::{self, Watch};
use crate::{exchange, picture, results};

/// The largest picture that a notebook shows, in pixels.
const NOTEBOOK_SIZE: (u32, u32) = (640, 400);

fn instance_of(class: &Bound<'_, PyType>, pattern: macrolife::Pattern, source: Source<'_>) -> PyResult<Py<PyAny>> {
    if class.is_subclass_of::<Universe>()? {
        Ok(Py::new(class.py(), Universe::wrap(pattern, source.rules)?)?.into_any())
    } else {
        Ok(Py::new(class.py(), Pattern::wrap(pattern, source.rules))?.into_any())
    }
}

/// The pattern so much later, under the same limits.
fn advanced(pattern: macrolife::Pattern, generations: Integer) -> Result<macrolife::Pattern, Error> {
    Ok(pattern.advanced(generations.0)?.with_limits(pattern.limits().clone()))
}

impl Cells {
    /// Returns the text, and the notes on it.
    fn written(&self, py: Python<'_>, format: Format) -> PyResult<(String, Vec<String>)> {
        let mut text = Vec::new();
        let notes = self.with(py, |cells| {
            let limits = for_both!(cells, cells => cells.limits());
            interruptible(py, limits, |limits| for_both!(cells, cells => cells.write_with(&mut text, format, &limits)))
        })??;
        Ok((String::from_utf8(text)?, notes))
    }
}

#[pymethods]
impl Cells {
    /// Read a file in any supported format, or if there is no such file an apgcode, a line of RLE or a name.
    ///
    /// `rule` overrides the file's, `memory` is a cap in bytes, and `rules` is a folder of rule files.
    /// What the file holds besides the pattern, such as a second one, comes as a UserWarning.
    #[classmethod]
    #[pyo3(signature = (path, *, rule = None, memory = None, threads = None, rules = None))]
    fn open(
        class: &Bound<'_, PyType>,
        path: PathBuf,
        rule: Option<&str>,
        memory: Option<Natural>,
        threads: Option<usize>,
        rules: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let source = Source { rule, rules, limits: convert::limits(memory, threads) };
        let pattern = exchange::read(class.py(), &source, |options| macrolife::Pattern::open_with(path, options))?;
        instance_of(class, pattern, source)
    }

    /// Read text in any supported format, such as a line of RLE or an apgcode, or else one of `Pattern.names()`.
    #[classmethod]
    #[pyo3(signature = (text, *, rule = None, memory = None, threads = None, rules = None))]
    fn parse(
        class: &Bound<'_, PyType>,
        text: &str,
        rule: Option<&str>,
        memory: Option<Natural>,
        threads: Option<usize>,
        rules: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let source = Source { rule, rules, limits: convert::limits(memory, threads) };
        let pattern = exchange::read(class.py(), &source, |options| macrolife::Pattern::parse_with(text, options))?;
        instance_of(class, pattern, source)
    }

    /// Start from a 2D array of cell states, indexed [row, column], with its first cell at (0, 0).
    ///
    /// On a bounded grid it is centred instead.
    #[classmethod]
    #[pyo3(signature = (array, *, rule = None, memory = None, threads = None, rules = None))]
    fn from_array(
        class: &Bound<'_, PyType>,
        array: &Bound<'_, PyAny>,
        rule: Option<&str>,
        memory: Option<Natural>,
        threads: Option<usize>,
        rules: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let source = Source { rule, rules, limits: convert::limits(memory, threads) };
        let states = exchange::states_of(array)?;
        let rows = exchange::rows_of(&states)?;
        let pattern = exchange::read(class.py(), &source, |options| macrolife::Pattern::from_board(&rows, options))?;
        instance_of(class, pattern, source)
    }

    /// Start from live (x, y) cells, from (x, y, state) triples, or from a dict from (x, y) to a state.
    #[classmethod]
    #[pyo3(signature = (cells, *, rule = None, memory = None, threads = None, rules = None))]
    fn from_cells(
        class: &Bound<'_, PyType>,
        cells: &Bound<'_, PyAny>,
        rule: Option<&str>,
        memory: Option<Natural>,
        threads: Option<usize>,
        rules: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let source = Source { rule, rules, limits: convert::limits(memory, threads) };
        let pattern = exchange::from_cells(cells, &source.options())?;
        instance_of(class, pattern, source)
    }

    /// The number of cells that are not dead.
    #[getter]
    fn population(&self, py: Python<'_>) -> PyResult<Integer> {
        self.with(py, |cells| for_both!(cells, cells => Integer(cells.population())))
    }

    /// The number of cells in each state that has any, apart from state 0.
    #[getter]
    fn population_by_state(&self, py: Python<'_>) -> PyResult<BTreeMap<u8, Integer>> {
        let states = self.with(py, |cells| for_both!(cells, cells => cells.population_by_state()))?;
        Ok(states.into_iter().map(|(state, cells)| (state, Integer(cells))).collect())
    }

    /// The current generation.
    #[getter]
    fn generation(&self, py: Python<'_>) -> PyResult<Integer> {
        self.with(py, |cells| for_both!(cells, cells => Integer(cells.generation().clone())))
    }

    /// The rule's canonical name.
    #[getter]
    fn rule(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |cells| for_both!(cells, cells => cells.rule().to_string()))
    }

    /// The name that its file or `with_name` gave it, or None.
    #[getter]
    fn name(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.with(py, |cells| for_both!(cells, cells => cells.name().map(String::from)))
    }

    /// The lines of its comments, with those of the name and the author.
    #[getter]
    fn comments(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |cells| for_both!(cells, cells => cells.comments().map(String::from).collect()))
    }

    /// The box around the cells as (left, top, width, height), or None if there are none.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        results::build(py, &self.with(py, |cells| for_both!(cells, cells => cells.bounds()))?, [])
    }

    /// All of a bounded grid, or else the bounds.
    fn _whole_grid<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        results::build(
            py,
            &self.with(py, |cells| for_both!(cells, cells => cells.rule().whole_grid(cells.bounds())))?,
            [],
        )
    }

    /// Return the state of the cell (x, y): 0 is dead and 1 alive.
    fn get(&self, py: Python<'_>, x: Integer, y: Integer) -> PyResult<u8> {
        self.with(py, |cells| for_both!(cells, cells => cells.get((x.0, y.0))))
    }

    /// Return the set of (x, y) cells that are not dead, within a (left, top, width, height) region if given.
    ///
    /// With `states`, return a dict from each of those to its state, which `from_cells` takes too.
    #[pyo3(signature = (region = None, *, states = false))]
    fn cells<'py>(&self, py: Python<'py>, region: Option<[Integer; 4]>, states: bool) -> PyResult<Bound<'py, PyAny>> {
        self.with(py, |all| {
            let region = region
                .map(convert::rect)
                .or_else(|| for_both!(all, all => all.bounds()))
                .unwrap_or(Rect::new(0, 0, 0, 0));
            let cells = all.map_either(|pattern| pattern.cells_in(&region), |life| life.cells_in(&region));
            if states { exchange::cell_states(py, cells) } else { exchange::cell_set(py, cells) }
        })?
    }

    /// Return a (left, top, width, height) region as a uint8 array indexed [row, column].
    ///
    /// The default is all of a bounded grid, or else the bounds.
    #[pyo3(signature = (region = None))]
    fn to_array<'py>(&self, py: Python<'py>, region: Option<[Integer; 4]>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        let (rows, width) = self.with(py, |cells| {
            let whole = || for_both!(cells, cells => cells.rule().whole_grid(cells.bounds()));
            let region = region.map(convert::rect).or_else(whole).unwrap_or(Rect::new(0, 0, 0, 0));
            (py.detach(|| for_both!(cells, cells => cells.to_board(&region))), region.width)
        })?;
        let rows = rows.map_err(raise)?;
        PyArray1::from_vec(py, rows.concat()).reshape([rows.len(), width.try_into().map_err(raise)?])
    }

    /// Save atomically, in the format that the extension names: .rle, .mc, .cells or .lif, with or without .gz.
    ///
    /// ValueError if the pattern was read from this file, and the file holds more than would be saved.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let format = Format::from_path(&path).map_err(raise)?;
        let notes = self.with(py, |cells| {
            let limits = for_both!(cells, cells => cells.limits());
            interruptible(py, limits, |limits| for_both!(cells, cells => cells.save_with(&path, format, &limits)))
        })??;
        exchange::warn(py, &notes)
    }

    /// Return the text of a file: "rle", "macrocell", "plaintext" or "life106".
    #[pyo3(signature = (format = "rle"))]
    fn to_text(&self, py: Python<'_>, format: &str) -> PyResult<String> {
        let (text, notes) = self.written(py, convert::named(format)?)?;
        exchange::warn(py, &notes).map(|()| text)
    }

    /// Find out what the pattern is, within `time_limit` seconds (5 by default).
    ///
    /// With `period`, check that period instead and reduce it to the least; ValueError if it is wrong.
    #[pyo3(signature = (*, period = None, time_limit = None))]
    fn identify<'py>(
        &self,
        py: Python<'py>,
        period: Option<Integer>,
        time_limit: Option<f64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let verdict = self.analyse(py, time_limit, |pattern| match period {
            Some(period) => pattern.check_period(period.0),
            None => pattern.identify().map(Some),
        })?;
        let verdict = verdict.ok_or_else(|| PyValueError::new_err("the pattern does not repeat with that period"))?;
        results::build(py, &verdict, verdict.emits.iter().chain(&verdict.leaves))
    }

    /// Return the first Occurrence of one event up to generation `to`, or None if it is proved not to happen.
    ///
    /// `changes=region` is a difference from the start, or with `period=P` from the same phase of the first P
    /// generations. `matches=pattern` is that its box, moved to `at=(x, y)`, or else `region`, holds just its cells.
    /// `settles=True` is that the whole pattern is in its cycle. `differs=other` with `region` is a difference between
    /// two runs. A TimeoutError or a MemoryError has `proved_to`.
    #[pyo3(signature = (*, to, time_limit = None, **event))]
    fn when<'py>(
        &self,
        py: Python<'py>,
        to: Integer,
        time_limit: Option<f64>,
        event: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        results::build(py, &self.watch(py, to, time_limit, event)?.next(py)?, [])
    }

    /// Return an iterator over every generation up to `to` at which an event happens. It takes the keywords of `when`.
    #[pyo3(signature = (*, to, time_limit = None, **event))]
    fn watch(
        &self,
        py: Python<'_>,
        to: Integer,
        time_limit: Option<f64>,
        event: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Watch> {
        Watch::new(py, self, &events::from_keywords(py, event)?, to, convert::deadline(time_limit)?)
    }

    /// Count the objects that a copy of the pattern settles into, or that it has after `generations`.
    #[pyo3(signature = (generations = None, *, time_limit = None))]
    fn census<'py>(
        &self,
        py: Python<'py>,
        generations: Option<Integer>,
        time_limit: Option<f64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let census = self.analyse(py, time_limit, |pattern| match generations {
            Some(generations) => {
                advanced(pattern.live_cells()?.with_limits(pattern.limits().clone()), generations)?.census_now()
            }
            None => pattern.census(),
        })?;
        results::build(py, &census, &census.objects)
    }

    /// Save a .png or an .svg, or a .gif of the run, from `generations` later. The pattern or universe is unchanged.
    ///
    /// `size` is (width, height) in pixels, `region` is (left, top, width, height), and `zoom` is the pixels
    /// for a cell's side, such as 8 or 1/64. `theme` is "dark" or "light". `colours` is a list from state 0 on or a dict
    /// by state, of CSS colours or (red, green, blue). `squares` turns hexagons off. A GIF has `frames` that are
    /// `step` generations apart, or with `double` twice as many each time, at `fps`. `camera` is "fixed", "follow"
    /// or "grow". `main_body` leaves escaped spaceships out of the frame. What is left out is chosen to suit
    /// the pattern.
    #[pyo3(signature = (path, **choices))]
    fn render(&self, py: Python<'_>, path: PathBuf, choices: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
        let (picture, generations) = picture::from_keywords(choices)?;
        let notes = self.analyse(py, None, |pattern| {
            picture.check(&path)?;
            advanced(pattern, generations)?.save_picture(&path, &picture, |_, _| {})
        })?;
        exchange::warn(py, &notes)
    }

    /// Return the bytes of a "png", "svg" or "gif" file. It takes the keywords of `render`.
    #[pyo3(signature = (format = "png", **choices))]
    fn to_picture(&self, py: Python<'_>, format: &str, choices: Option<&Bound<'_, PyDict>>) -> PyResult<Vec<u8>> {
        let (format, (picture, generations)) = (convert::named(format)?, picture::from_keywords(choices)?);
        let mut bytes = Vec::new();
        let write = |pattern| advanced(pattern, generations)?.write_picture(&mut bytes, format, &picture, |_, _| {});
        exchange::warn(py, &self.analyse(py, None, write)?)?;
        Ok(bytes)
    }

    /// Return a picture as a uint8 array of shape (height, width, 3). It takes the keywords of `render`.
    #[pyo3(signature = (**choices))]
    fn to_image<'py>(
        &self,
        py: Python<'py>,
        choices: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let (picture, generations) = picture::from_keywords(choices)?;
        let image = self.analyse(py, None, |pattern| advanced(pattern, generations)?.to_image(&picture))?;
        let (width, height) = image.size();
        PyArray1::from_vec(py, image.to_rgb()).reshape([height as usize, width as usize, 3])
    }

    #[pyo3(signature = (dtype = None, copy = None))]
    fn __array__<'py>(
        this: &Bound<'py, Self>,
        dtype: Option<&Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("macrolife._window")?.call_method1("as_array", (this, dtype, copy))
    }

    fn __getitem__<'py>(this: &Bound<'py, Self>, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("macrolife._window")?.call_method1("read", (this, key))
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let (width, height) = NOTEBOOK_SIZE;
        let mut png = Vec::new();
        self.analyse(py, None, |pattern| {
            let subject = pattern.rule().subject(pattern.bounds());
            let camera = Camera::frame(&subject, width, height)?;
            if pattern.rule().unbounded().transforms() != Transform::HEXAGONAL {
                return pattern.render(&camera, Theme::Dark).write_png(&mut png);
            }
            let mut picture = Picture::default();
            picture.size = Some(NOTEBOOK_SIZE);
            pattern.to_image(&picture)?.write_png(&mut png)
        })?;
        Ok(PyBytes::new(py, &png))
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let class = this.get_type().name()?;
        this.get().with(this.py(), |cells| {
            let (rule, generation) = for_both!(cells, cells => (cells.rule(), cells.generation()));
            let population = for_both!(cells, cells => cells.population());
            format!("<{class} {rule}, generation {generation}, population {population}>")
        })
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let (text, _) = this.get().written(this.py(), Format::Macrocell)?;
        Ok((this.get_type().getattr("parse")?, (text,)))
    }
}
