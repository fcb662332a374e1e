//! Cells and notes on their way between Python and the library.

use macrolife::{Error, Options, Pattern, Point};
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PySet};

use crate::convert::{self, Integer, Source, interruptible, raise};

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

/// Reads or makes a pattern, and warns of its notes.
pub fn read(
    py: Python<'_>,
    source: &Source,
    read: impl FnOnce(&Options) -> Result<Pattern, Error> + Send,
) -> PyResult<Pattern> {
    let pattern = interruptible(py, &source.limits, |limits| read(&source.options().limits(limits)))?;
    warn(py, pattern.notes())?;
    Ok(pattern.with_limits(source.limits.clone()))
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
