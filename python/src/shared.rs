//! What `Pattern` and `Universe` have in common.

use macrolife::{Camera, Error, Image, Options, Pattern, Point, Rect, Rule, Universe};
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PySet};

use crate::convert::{self, Integer, interruptible, raise};

pub fn warn(py: Python<'_>, notes: &[String]) -> PyResult<()> {
    notes.iter().try_for_each(|note| {
        py.import("warnings")?.call_method1("warn", (note, py.get_type::<PyUserWarning>())).map(drop)
    })
}

/// A cell as (x, y), which is alive, or as (x, y, state).
fn cell_of(item: &Bound<'_, PyAny>) -> PyResult<(Point, u8)> {
    if item.len()? == 3 {
        let [x, y, state] = item.extract()?;
        return Ok((convert::point([x, y]), convert::state(state)?));
    }
    Ok((convert::point(item.extract()?), 1))
}

pub fn from_cells(cells: &Bound<'_, PyAny>, options: &Options) -> PyResult<Pattern> {
    let states = cells.cast::<PyMapping>().ok();
    let mut listed = Vec::new();
    for item in cells.try_iter()? {
        let item = item?;
        listed.push(match states {
            Some(states) => (convert::point(item.extract()?), convert::state(states.get_item(item)?.extract()?)?),
            None => cell_of(&item)?,
        });
    }
    cells.py().detach(|| Pattern::from_cells_with(listed, options)).map_err(raise)
}

pub fn states_of<'py>(array: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArray2<'py, u8>> {
    array.py().import("macrolife._board")?.call_method1("states_of", (array,))?.extract()
}

pub fn rows_of<'a>(states: &'a PyReadonlyArray2<'_, u8>) -> PyResult<Vec<&'a [u8]>> {
    Ok(states.as_slice()?.chunks(states.as_array().ncols().max(1)).collect())
}

/// Reads a pattern, and warns of its notes.
pub fn read(
    py: Python<'_>,
    options: &Options,
    read: impl FnOnce(Options) -> Result<Pattern, Error> + Send,
) -> PyResult<Pattern> {
    let pattern = interruptible(py, options, read)?;
    warn(py, pattern.notes())?;
    Ok(pattern.with_options(options.clone()))
}

pub fn from_array(array: &Bound<'_, PyAny>, options: &Options) -> PyResult<Pattern> {
    let states = states_of(array)?;
    let rows = rows_of(&states)?;
    read(array.py(), options, |options| Pattern::from_board(&rows, &options))
}

pub fn cell_states<'py>(py: Python<'py>, cells: impl Iterator<Item = (Point, u8)>) -> PyResult<Bound<'py, PyAny>> {
    let states = PyDict::new(py);
    for (cell, state) in cells {
        py.check_signals()?;
        states.set_item((Integer(cell.x), Integer(cell.y)), state)?;
    }
    Ok(states.into_any())
}

pub fn cell_set<'py>(py: Python<'py>, cells: impl Iterator<Item = (Point, u8)>) -> PyResult<Bound<'py, PyAny>> {
    let set = PySet::empty(py)?;
    for (cell, _) in cells {
        py.check_signals()?;
        set.add((Integer(cell.x), Integer(cell.y)))?;
    }
    Ok(set.into_any())
}

pub fn advanced(pattern: Pattern, generations: Integer) -> Result<Pattern, Error> {
    if generations.0 == 0 {
        return Ok(pattern);
    }
    let mut life = Universe::new(pattern)?;
    life.advance(generations.0)?;
    life.into_pattern()
}

/// A PNG of the whole pattern.
pub fn picture(area: Option<Rect>, rule: &Rule, render: impl FnOnce(&Camera) -> Image) -> Result<Vec<u8>, Error> {
    let mut png = Vec::new();
    render(&Camera::frame(&rule.subject(area), 640, 400)?).write_png(&mut png)?;
    Ok(png)
}

/// Gives a class that wraps a pattern or a universe the methods of both, and then its own. The
/// class has `wrap` to make one of a pattern, `read` to borrow what it wraps, and `pattern` for a copy of that.
macro_rules! methods {
    ($class:ident { $($own:tt)* }) => {
        #[pymethods]
        impl $class {
            /// Read a file in any supported format, or one of `Pattern.names()` if there is no such file.
            ///
            /// `rule` overrides the file's, `memory` is a cap in bytes, and `rules` is a folder of rule files.
            /// What the file holds besides the pattern, such as a second one, comes as a UserWarning.
            #[classmethod]
            #[pyo3(signature = (path, *, rule = None, memory = None, threads = None, rules = None))]
            fn open(class: &Bound<'_, PyType>, path: PathBuf, rule: Option<&str>, memory: Option<u64>, threads: Option<usize>, rules: Option<PathBuf>) -> PyResult<Self> {
                let options = convert::options(convert::Rules { rule, rules }, memory, threads);
                Self::wrap(shared::read(class.py(), &options, |options| macrolife::Pattern::open_with(path, &options))?)
            }

            /// Read text in any supported format, such as a line of RLE or an apgcode.
            #[classmethod]
            #[pyo3(signature = (text, *, rule = None, memory = None, threads = None, rules = None))]
            fn parse(class: &Bound<'_, PyType>, text: &str, rule: Option<&str>, memory: Option<u64>, threads: Option<usize>, rules: Option<PathBuf>) -> PyResult<Self> {
                let options = convert::options(convert::Rules { rule, rules }, memory, threads);
                Self::wrap(shared::read(class.py(), &options, |options| macrolife::Pattern::read(text.as_bytes(), &options))?)
            }

            /// Start from a 2D array of cell states, indexed [row, column], with its first cell at (0, 0).
            ///
            /// On a bounded grid it is centred instead.
            #[staticmethod]
            #[pyo3(signature = (array, *, rule = None, memory = None, threads = None, rules = None))]
            fn from_array(array: &Bound<'_, PyAny>, rule: Option<&str>, memory: Option<u64>, threads: Option<usize>, rules: Option<PathBuf>) -> PyResult<Self> {
                Self::wrap(shared::from_array(array, &convert::options(convert::Rules { rule, rules }, memory, threads))?)
            }

            /// Start from live (x, y) cells, from (x, y, state) triples, or from a dict from (x, y) to a state.
            #[staticmethod]
            #[pyo3(signature = (cells, *, rule = None, memory = None, threads = None, rules = None))]
            fn from_cells(cells: &Bound<'_, PyAny>, rule: Option<&str>, memory: Option<u64>, threads: Option<usize>, rules: Option<PathBuf>) -> PyResult<Self> {
                Self::wrap(shared::from_cells(cells, &convert::options(convert::Rules { rule, rules }, memory, threads))?)
            }

            /// The number of cells that are not dead.
            #[getter]
            fn population(&self, py: Python<'_>) -> PyResult<Integer> {
                Ok(Integer(self.read(py)?.population()))
            }

            /// The number of cells in each state that has any, apart from state 0.
            #[getter]
            fn population_by_state(&self, py: Python<'_>) -> PyResult<std::collections::BTreeMap<u8, Integer>> {
                Ok(self.read(py)?.population_by_state().into_iter().map(|(state, cells)| (state, Integer(cells))).collect())
            }

            /// The current generation.
            #[getter]
            fn generation(&self, py: Python<'_>) -> PyResult<Integer> {
                Ok(Integer(self.read(py)?.generation().clone()))
            }

            /// The rule's canonical name.
            #[getter]
            fn rule(&self, py: Python<'_>) -> PyResult<String> {
                Ok(self.read(py)?.rule().to_string())
            }

            /// The box around the cells as (left, top, width, height), or None if there are none.
            #[getter]
            fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
                results::bounds(py, self.read(py)?.bounds())
            }

            /// All of a bounded grid, or else the bounds.
            fn _whole_grid<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
                let cells = &*self.read(py)?;
                results::bounds(py, cells.rule().whole_grid(cells.bounds()))
            }

            /// Return the state of the cell (x, y): 0 is dead and 1 alive.
            fn get(&self, py: Python<'_>, x: Integer, y: Integer) -> PyResult<u8> {
                Ok(self.read(py)?.get((x.0, y.0)))
            }

            /// Return the set of (x, y) cells that are not dead, within a (left, top, width, height) region if given.
            ///
            /// With `states`, return a dict from each of those to its state, which `from_cells` takes too.
            #[pyo3(signature = (region = None, *, states = false))]
            fn cells<'py>(&self, py: Python<'py>, region: Option<[Integer; 4]>, states: bool) -> PyResult<Bound<'py, PyAny>> {
                let all = &*self.read(py)?;
                let region = region.map(convert::rect).or_else(|| all.bounds()).unwrap_or(Rect::new(0, 0, 0, 0));
                let cells = all.cells_in(&region);
                if states { shared::cell_states(py, cells) } else { shared::cell_set(py, cells) }
            }

            /// Return a (left, top, width, height) region as a uint8 array indexed [row, column].
            ///
            /// The default is all of a bounded grid, or else the bounds.
            #[pyo3(signature = (region = None))]
            fn to_array<'py>(&self, py: Python<'py>, region: Option<[Integer; 4]>) -> PyResult<Bound<'py, PyArray2<u8>>> {
                let cells = &*self.read(py)?;
                let default = || cells.rule().whole_grid(cells.bounds());
                let region = region.map(convert::rect).or_else(default).unwrap_or(Rect::new(0, 0, 0, 0));
                let rows = py.detach(|| cells.to_board(&region)).map_err(raise)?;
                numpy::PyArray1::from_vec(py, rows.concat()).reshape([rows.len(), region.width.try_into().map_err(raise)?])
            }

            /// Save atomically, in the format that the extension names: .rle, .mc, .cells or .lif, with or without .gz.
            ///
            /// ValueError if the pattern was read from this file, and the file holds more than would be saved.
            fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
                let notes = {
                    let cells = &*self.read(py)?;
                    interruptible(py, cells.options(), |options| cells.save_with(&path, macrolife::Format::from_path(&path)?, &options))?
                };
                shared::warn(py, &notes)
            }

            /// Return the text of a file: "rle", "macrocell", "plaintext" or "life106".
            #[pyo3(signature = (format = "rle"))]
            fn to_text(&self, py: Python<'_>, format: &str) -> PyResult<String> {
                let mut text = Vec::new();
                let notes = {
                    let cells = &*self.read(py)?;
                    interruptible(py, cells.options(), |options| cells.write_with(&mut text, format.parse()?, &options))?
                };
                shared::warn(py, &notes)?;
                Ok(String::from_utf8(text)?)
            }

            /// Find out what the pattern is, within `time_limit` seconds (5 by default).
            ///
            /// With `period`, check that period instead and reduce it to the least; ValueError if it is wrong.
            #[pyo3(signature = (*, period = None, time_limit = None))]
            fn identify<'py>(&self, py: Python<'py>, period: Option<Integer>, time_limit: Option<f64>) -> PyResult<Bound<'py, PyAny>> {
                let pattern = self.pattern(py)?;
                let options = pattern.options().clone().deadline(convert::deadline(time_limit)?);
                let verdict = interruptible(py, &options, |options| {
                    let pattern = pattern.with_options(options);
                    period.map_or_else(|| pattern.identify().map(Some), |period| pattern.check_period(period.0))
                })?;
                let verdict = verdict.ok_or_else(|| pyo3::exceptions::PyValueError::new_err("the pattern does not repeat with that period"))?;
                results::identity(py, verdict)
            }

            /// Count the objects that a copy of the pattern settles into, or that it has after `generations`.
            #[pyo3(signature = (generations = None, *, time_limit = None))]
            fn census<'py>(&self, py: Python<'py>, generations: Option<Integer>, time_limit: Option<f64>) -> PyResult<Bound<'py, PyAny>> {
                let pattern = self.pattern(py)?;
                let options = pattern.options().clone().deadline(convert::deadline(time_limit)?);
                let census = interruptible(py, &options, |options| {
                    let pattern = pattern.with_options(options);
                    let Some(generations) = generations else { return pattern.census() };
                    shared::advanced(pattern.live_cells()?, generations)?.census_now()
                })?;
                results::make(py, "Census", (Integer(census.generation), results::objects(py, census.objects)?, Integer(census.unidentified_cells)))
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
                let mut picture = macrolife::Picture::default();
                picture.size = size.map(|size| size.map(convert::count).into());
                picture.region = region.map(convert::rect);
                picture.main_body = main_body;
                picture.zoom = zoom.map(f64::log2);
                picture.theme = convert::theme(theme)?;
                picture.frames = frames.map(convert::count);
                picture.step = step.map(|step| step.0);
                picture.double = double;
                picture.motion = camera.map(convert::motion).transpose()?;
                picture.fps = convert::count(fps);
                let pattern = self.pattern(py)?;
                let notes = interruptible(py, &pattern.options().clone(), |options| {
                    picture.check(&path)?;
                    shared::advanced(pattern.with_options(options), generations)?.save_picture(&path, &picture, |_, _| {})
                })?;
                shared::warn(py, &notes)
            }

            #[pyo3(signature = (dtype = None, copy = None))]
            fn __array__<'py>(this: &Bound<'py, Self>, dtype: Option<&Bound<'py, PyAny>>, copy: Option<bool>) -> PyResult<Bound<'py, PyAny>> {
                this.py().import("macrolife._window")?.call_method1("as_array", (this, dtype, copy))
            }

            fn __getitem__<'py>(this: &Bound<'py, Self>, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
                this.py().import("macrolife._window")?.call_method1("read", (this, key))
            }

            fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyBytes>> {
                let cells = &*self.read(py)?;
                let png = py.detach(|| shared::picture(cells.bounds(), cells.rule(), |camera| cells.render(camera, macrolife::Theme::Dark)));
                Ok(pyo3::types::PyBytes::new(py, &png.map_err(raise)?))
            }

            fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
                let cells = self.read(py)?;
                Ok(format!("<{} {}, generation {}, population {}>", stringify!($class), cells.rule(), cells.generation(), cells.population()))
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
                let mut text = Vec::new();
                let cells = &*self.read(py)?;
                py.detach(|| cells.write(&mut text, macrolife::Format::Macrocell)).map_err(raise)?;
                Ok((py.get_type::<Self>().getattr("parse")?, (String::from_utf8(text)?,)))
            }

            $($own)*
        }
    };
}
pub(crate) use methods;
