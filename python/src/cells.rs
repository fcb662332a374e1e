//! The methods of the base class of `Pattern` and `Universe`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use either::{Either, for_both};
use macrolife::{Camera, Error, Format, Picture, Rect, Theme};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::classes::{Cells, Pattern, Universe};
use crate::convert::{self, Integer, Source, interruptible, raise};
use crate::{exchange, results};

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
    if generations.0 == 0 {
        return Ok(pattern);
    }
    let limits = pattern.limits().clone();
    let mut life = macrolife::Universe::new(pattern)?;
    life.advance(generations.0)?;
    Ok(life.into_pattern()?.with_limits(limits))
}

impl Cells {
    /// Runs `ask` on the pattern or the universe.
    fn with<T>(
        &self,
        py: Python<'_>,
        ask: impl FnOnce(Either<&macrolife::Pattern, &macrolife::Universe>) -> T,
    ) -> PyResult<T> {
        let cells = self.read(py)?;
        Ok(ask(cells.as_ref().map_either(|pattern| *pattern, |life| &**life)))
    }

    /// Runs `work` on a copy of the cells, which Ctrl-C and the time limit stop.
    fn analyse<T: Send>(
        &self,
        py: Python<'_>,
        time_limit: Option<f64>,
        work: impl FnOnce(macrolife::Pattern) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let pattern = self.copy(py)?;
        let limits = pattern.limits().clone().deadline(convert::deadline(time_limit)?);
        interruptible(py, &limits, |limits| work(pattern.with_limits(limits)))
    }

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
    /// Read a file in any supported format, or one of `Pattern.names()` if there is no such file.
    ///
    /// `rule` overrides the file's, `memory` is a cap in bytes, and `rules` is a folder of rule files.
    /// What the file holds besides the pattern, such as a second one, comes as a UserWarning.
    #[classmethod]
    #[pyo3(signature = (path, *, rule = None, memory = None, threads = None, rules = None))]
    fn open(
        class: &Bound<'_, PyType>,
        path: PathBuf,
        rule: Option<&str>,
        memory: Option<u64>,
        threads: Option<usize>,
        rules: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let source = Source { rule, rules, limits: convert::limits(memory, threads) };
        let pattern = exchange::read(class.py(), &source, |options| macrolife::Pattern::open_with(path, options))?;
        instance_of(class, pattern, source)
    }

    /// Read text in any supported format, such as a line of RLE or an apgcode.
    #[classmethod]
    #[pyo3(signature = (text, *, rule = None, memory = None, threads = None, rules = None))]
    fn parse(
        class: &Bound<'_, PyType>,
        text: &str,
        rule: Option<&str>,
        memory: Option<u64>,
        threads: Option<usize>,
        rules: Option<PathBuf>,
    ) -> PyResult<Py<PyAny>> {
        let source = Source { rule, rules, limits: convert::limits(memory, threads) };
        let pattern =
            exchange::read(class.py(), &source, |options| macrolife::Pattern::read(text.as_bytes(), options))?;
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
        memory: Option<u64>,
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
        memory: Option<u64>,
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

    /// Save a .png, or a .gif of the run, from `generations` later. The pattern or universe is unchanged.
    ///
    /// `size` is (width, height) in pixels, `region` is (left, top, width, height), and `zoom` is the pixels
    /// for a cell's side, such as 8 or 1/64. `theme` is "dark" or "light". A GIF has `frames` that are
    /// `step` generations apart, or with `double` twice as many each time. `camera` is "fixed", "follow"
    /// or "grow". `main_body` leaves escaped spaceships out of the frame. What is left out is chosen to suit
    /// the pattern.
    #[pyo3(signature = (
        path, *, generations = Integer(0.into()), size = None, region = None, zoom = None, theme = "dark",
        frames = None, step = None, double = false, camera = None, fps = Integer(15.into()), main_body = false
    ))]
    #[allow(clippy::too_many_arguments, reason = "these are keyword arguments")]
    fn render(
        &self,
        py: Python<'_>,
        path: PathBuf,
        generations: Integer,
        size: Option<[Integer; 2]>,
        region: Option<[Integer; 4]>,
        zoom: Option<f64>,
        theme: &str,
        frames: Option<Integer>,
        step: Option<Integer>,
        double: bool,
        camera: Option<&str>,
        fps: Integer,
        main_body: bool,
    ) -> PyResult<()> {
        let mut picture = Picture::default();
        picture.size = size.map(|size| size.map(convert::count).into());
        picture.region = region.map(convert::rect);
        picture.main_body = main_body;
        picture.zoom = zoom.map(f64::log2);
        picture.theme = convert::named(theme)?;
        picture.frames = frames.map(convert::count);
        picture.step = step.map(|step| step.0);
        picture.double = double;
        picture.motion = camera.map(convert::named).transpose()?;
        picture.fps = convert::count(fps);
        let notes = self.analyse(py, None, |pattern| {
            picture.check(&path)?;
            advanced(pattern, generations)?.save_picture(&path, &picture, |_, _| {})
        })?;
        exchange::warn(py, &notes)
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
        let drawn = self.with(py, |cells| {
            py.detach(|| {
                let subject = for_both!(cells, cells => cells.rule().subject(cells.bounds()));
                let camera = Camera::frame(&subject, width, height)?;
                for_both!(cells, cells => cells.render(&camera, Theme::Dark)).write_png(&mut png)
            })
        })?;
        drawn.map(|()| PyBytes::new(py, &png)).map_err(raise)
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
