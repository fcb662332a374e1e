//! Steps of arrays, lists and sets. `macrolife/_board.py` brings arrays into a plain layout first.

use std::collections::HashSet;

use macrolife::{BoardStepper, Cell, Edges, Rule};
use numpy::{Element, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyList};

use crate::convert::raise;

/// The cells to step between looks for Ctrl-C. Less than the smaller amount keeps the GIL.
const SLICE: u64 = 1 << 26;
const BRIEF: u64 = 1 << 14;

fn advance<T: Cell + Element>(
    array: &Bound<'_, PyArray2<T>>,
    stepper: &BoardStepper,
    mut generations: u64,
) -> PyResult<()> {
    let (py, width) = (array.py(), array.shape()[1]);
    let mut borrowed = array.try_readwrite()?;
    let cells = borrowed.as_slice_mut()?;
    // Even the smallest board costs one block of 64x64 cells.
    let size = (cells.len() as u64).max(4096);
    loop {
        let now = generations.min((SLICE / size).max(1));
        let mut step = || stepper.advance(cells, width, now);
        if size * now < BRIEF { step() } else { py.detach(step) }.map_err(raise)?;
        generations -= now;
        if generations == 0 || cells.is_empty() {
            return Ok(());
        }
        py.check_signals()?;
    }
}

/// Advances a C-contiguous array of native integers in place.
#[pyfunction]
#[pyo3(signature = (array, generations = 1, rule = None, edges = "dead"))]
pub fn step_array(array: &Bound<'_, PyAny>, generations: u64, rule: Option<&str>, edges: &str) -> PyResult<()> {
    let edges = match edges {
        "dead" => Edges::Dead,
        "wrap" => Edges::Wrap,
        _ => return Err(PyValueError::new_err(format!("edges must be 'dead' or 'wrap', not {edges:?}"))),
    };
    let rule: Rule = rule.map(str::parse).transpose().map_err(raise)?.unwrap_or_default();
    let stepper = BoardStepper::new(&rule, edges).map_err(raise)?;
    macro_rules! each_type {
        ($($cell:ty),*) => {$(
            if let Ok(array) = array.cast::<PyArray2<$cell>>() {
                return advance(array, &stepper, generations);
            }
        )*};
    }
    each_type!(u8, i64, i32, i8, u16, i16, u32, u64);
    Err(PyTypeError::new_err("expected a two-dimensional array of integers"))
}

/// Advances a list of lists in place. Cells that were `bool` stay so.
#[pyfunction]
pub fn step_lists(board: &Bound<'_, PyList>) -> PyResult<()> {
    let (mut rows, mut before, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for (y, row) in board.iter().enumerate() {
        let row = row.cast_into::<PyList>().map_err(|_| PyTypeError::new_err(format!("row {y} is not a list")))?;
        if !seen.insert(row.as_ptr()) {
            return Err(PyValueError::new_err(format!(
                "row {y} is the same list as an earlier row, so they cannot differ"
            )));
        }
        let cell = |(x, cell): (usize, Bound<'_, PyAny>)| {
            let value = cell.extract::<i64>().or_else(|_| cell.extract::<bool>().map(i64::from));
            value.map_err(|_| {
                PyValueError::new_err(format!("row {y}, column {x} holds {cell:?}, but a cell must be 0 or 1"))
            })
        };
        before.push(row.iter().enumerate().map(cell).collect::<PyResult<Vec<_>>>()?);
        rows.push(row);
    }
    let mut after = before.clone();
    macrolife::game_of_life(&mut after).map_err(raise)?;
    for (row, (before, after)) in rows.iter().zip(before.iter().zip(after)) {
        for (x, cell) in after.into_iter().enumerate().filter(|&(x, cell)| cell != before[x]) {
            if row.get_item(x)?.is_instance_of::<PyBool>() {
                row.set_item(x, cell == 1)?
            } else {
                row.set_item(x, cell)?
            }
        }
    }
    Ok(())
}

/// Return the live (x, y) cells one generation of Life after these, on the infinite board.
#[pyfunction]
pub fn step_cells<'py>(cells: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = cells.py();
    let mut life = macrolife::Universe::new(crate::shared::from_cells(cells, None, None, None)?).map_err(raise)?;
    py.detach(|| life.advance(1)).map_err(raise)?;
    crate::shared::cell_set(py, life.cells())
}
