//! Steps of arrays, lists and sets. `macrolife/_board.py` brings arrays into a plain layout first.

use std::collections::HashSet;
use std::path::PathBuf;

use macrolife::{BoardStepper, Cell, Error, Options, Rule};
use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyList};

use crate::convert::{self, Source, raise};
use crate::exchange;

/// The cells to step between looks for Ctrl-C. Less than the smaller amount keeps the GIL.
const SLICE: usize = 1 << 26;
const BRIEF: usize = 1 << 14;
/// Even the smallest board costs one block of 64x64 cells.
const LEAST_CELLS: usize = 4096;

/// Calls `step` with the generations done and the generations to do next, and looks for Ctrl-C in between.
/// It is called at least once, so that the cells are always checked.
fn in_slices(
    py: Python<'_>,
    cells: usize,
    generations: u64,
    mut step: impl FnMut(u64, u64) -> Result<(), Error> + Send,
) -> PyResult<()> {
    let cost = cells.max(LEAST_CELLS);
    let mut done = 0;
    loop {
        let now = (generations - done).min((SLICE / cost).max(1) as u64);
        if cost * (now as usize) < BRIEF { step(done, now) } else { py.detach(|| step(done, now)) }.map_err(raise)?;
        done += now;
        if done == generations || cells == 0 {
            return Ok(());
        }
        py.check_signals()?;
    }
}

/// The width and height of the boards in an array.
fn board_size<T: Element>(array: &Bound<'_, PyArrayDyn<T>>) -> PyResult<(usize, usize)> {
    match *array.shape() {
        [.., height, width] => Ok((width, height)),
        _ => Err(PyValueError::new_err("a board has 2 dimensions")),
    }
}

fn advance<T: Cell + Element>(
    stepper: &BoardStepper,
    array: &Bound<'_, PyArrayDyn<T>>,
    generations: u64,
) -> PyResult<()> {
    let (width, height) = board_size(array)?;
    let mut borrowed = array.try_readwrite()?;
    let cells = borrowed.as_slice_mut()?;
    in_slices(array.py(), cells.len(), generations, |_, now| stepper.advance_stack(cells, width, height, now))
}

fn step_into<T: Cell + Element>(
    stepper: &BoardStepper,
    array: &Bound<'_, PyArrayDyn<T>>,
    next: &Bound<'_, PyAny>,
) -> PyResult<()> {
    let (width, height) = board_size(array)?;
    let (source, mut target) = (array.try_readonly()?, next.cast::<PyArrayDyn<T>>()?.try_readwrite()?);
    let (cells, next) = (source.as_slice()?, target.as_slice_mut()?);
    in_slices(array.py(), cells.len(), 1, |_, _| stepper.step_into(cells, next, width, height))
}

fn trajectory<T: Cell + Element>(stepper: &BoardStepper, array: &Bound<'_, PyArrayDyn<T>>) -> PyResult<()> {
    let (width, height) = board_size(array)?;
    let generations = array.shape()[0].saturating_sub(1);
    let length: usize = array.shape()[1..].iter().product();
    let mut borrowed = array.try_readwrite()?;
    let frames = borrowed.as_slice_mut()?;
    in_slices(array.py(), length, generations as u64, |done, now| {
        let part = &mut frames[done as usize * length..(done + now + 1) as usize * length];
        stepper.trajectory(part, length, width, height)
    })
}

/// Evaluates `$call` with `$array` as an array of whichever type of cell it has.
macro_rules! for_its_type {
    ($array:ident => $call:expr) => {
        for_its_type!($array => $call; u8, i64, f64, f32, i32, i8, u16, i16, u32, u64)
    };
    ($array:ident => $call:expr; $($cell:ty),*) => {{
        $(if let Ok($array) = $array.cast::<PyArrayDyn<$cell>>() {
            return $call;
        })*
        Err(PyTypeError::new_err("expected an array of integers or floats"))
    }};
}

/// Steps C-contiguous arrays of native numbers, whose last two axes are the rows and columns of a board.
#[pyclass(module = "macrolife._native", frozen)]
pub struct Stepper(BoardStepper);

#[pymethods]
impl Stepper {
    #[new]
    #[pyo3(signature = (rule, edges, rules = None))]
    fn new(rule: Option<&str>, edges: &str, rules: Option<PathBuf>) -> PyResult<Self> {
        let edges = convert::named(edges)?;
        let options = Source { rules, ..Source::default() }.options();
        let rule = rule.map(|rule| Rule::parse_with(rule, &options)).transpose().map_err(raise)?.unwrap_or_default();
        BoardStepper::new(&rule, edges).map(Self).map_err(raise)
    }

    /// Advance the boards in place.
    fn advance(&self, array: &Bound<'_, PyAny>, generations: u64) -> PyResult<()> {
        for_its_type!(array => advance(&self.0, array, generations))
    }

    /// Write the next generation to an array of the same shape and dtype.
    fn step_into(&self, array: &Bound<'_, PyAny>, next: &Bound<'_, PyAny>) -> PyResult<()> {
        for_its_type!(array => step_into(&self.0, array, next))
    }

    /// Make each frame after the first the generation after the one before it.
    fn trajectory(&self, frames: &Bound<'_, PyAny>) -> PyResult<()> {
        for_its_type!(frames => trajectory(&self.0, frames))
    }
}

/// Return the table or tree that a rule's name stands for at present, or None for a notation, which has no file.
#[pyfunction]
pub fn rule_text(rule: &str, rules: Option<PathBuf>) -> PyResult<Option<String>> {
    Rule::file_text(rule, &Source { rules, ..Source::default() }.options()).map_err(raise)
}

/// The value of a cell in a list, if it is a whole number.
fn whole_number(cell: &Bound<'_, PyAny>) -> Option<i64> {
    let from_float =
        || [0, 1].into_iter().find(|&state| cell.extract::<f64>().is_ok_and(|value| value == state as f64));
    cell.extract::<i64>().or_else(|_| cell.extract::<bool>().map(i64::from)).ok().or_else(from_float)
}

/// Advances a list of lists in place. Cells that were `bool` or `float` stay so.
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
            whole_number(&cell).ok_or_else(|| {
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
            let old = row.get_item(x)?;
            if old.is_instance_of::<PyBool>() {
                row.set_item(x, cell == 1)?
            } else if old.is_instance_of::<PyFloat>() {
                row.set_item(x, cell as f64)?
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
    let mut life = macrolife::Universe::new(exchange::from_cells(cells, &Options::new())?).map_err(raise)?;
    py.detach(|| life.advance(1)).map_err(raise)?;
    exchange::cell_set(py, life.cells())
}
