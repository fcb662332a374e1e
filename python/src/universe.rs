//! `Universe`.

use std::time::Instant;

use macrolife::{CancelToken, Goal, Spacing};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::classes::{Cells, Pattern, Universe};
use crate::convert::{self, Integer, SIGNAL_INTERVAL, interruptible, raise};
use crate::{events, exchange, results};

type This<'py> = Bound<'py, Universe>;

fn reach(this: &This<'_>, goal: Goal, time_limit: Option<f64>) -> PyResult<()> {
    let py = this.py();
    let deadline = convert::deadline(time_limit)?;
    let life = &mut *Universe::life(this).change(py)?;
    let generations = goal.generation(life.generation()) - life.generation();
    // The progress callback looks for Ctrl-C, which spares a short call the cost of a thread.
    let (limits, token) = (life.limits().clone(), CancelToken::new());
    life.set_limits(limits.clone().deadline(deadline).cancel_token(token.clone()));
    let (mut signalled, mut looked) = (Ok(()), Instant::now());
    let outcome = py.detach(|| {
        life.advance_with(generations, |_| {
            if signalled.is_ok() && looked.elapsed() > SIGNAL_INTERVAL {
                signalled = Python::attach(|py| py.check_signals()).inspect_err(|_| token.cancel());
                looked = Instant::now();
            }
        })
    });
    life.set_limits(limits);
    signalled.and(outcome.map_err(raise))
}

/// Does some long work on the universe, which Ctrl-C and the time limit stop.
fn run<T: Send>(
    this: &This<'_>,
    time_limit: Option<f64>,
    work: impl FnOnce(&mut macrolife::Universe) -> Result<T, macrolife::Error> + Send,
) -> PyResult<T> {
    let deadline = convert::deadline(time_limit)?;
    let life = &mut *Universe::life(this).change(this.py())?;
    let limits = life.limits().clone();
    let outcome = interruptible(this.py(), &limits.clone().deadline(deadline), |limits| {
        life.set_limits(limits);
        work(life)
    });
    life.set_limits(limits);
    outcome
}

#[pymethods]
impl Universe {
    #[new]
    #[pyo3(signature = (pattern = None))]
    fn new(pattern: Option<&Bound<'_, Pattern>>) -> PyResult<PyClassInitializer<Self>> {
        let Some(pattern) = pattern else { return Self::wrap(macrolife::Pattern::default(), None) };
        Self::wrap(pattern.get().0.clone(), pattern.as_super().get().rules.clone())
    }

    /// Advance by exactly this many generations. TimeoutError after `time_limit` seconds.
    #[pyo3(signature = (generations = Integer(1.into()), *, time_limit = None))]
    fn advance(this: &This<'_>, generations: Integer, time_limit: Option<f64>) -> PyResult<()> {
        reach(this, Goal::After(generations.0), time_limit)
    }

    /// Advance to this generation, which must not have passed.
    #[pyo3(signature = (generation, *, time_limit = None))]
    fn advance_to(this: &This<'_>, generation: Integer, time_limit: Option<f64>) -> PyResult<()> {
        reach(this, Goal::At(generation.0), time_limit)
    }

    /// Advance to the first Occurrence of an event and return it, or else to generation `to` and return None.
    ///
    /// It takes the keywords of `when`.
    #[pyo3(signature = (*, to, time_limit = None, **event))]
    fn advance_until<'py>(
        this: &This<'py>,
        to: Integer,
        time_limit: Option<f64>,
        event: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let event = events::from_keywords(this.py(), event)?;
        results::build(this.py(), &run(this, time_limit, |life| life.advance_until(&event, to.0))?, [])
    }

    /// Set the state of the cell (x, y).
    #[pyo3(signature = (x, y, state = 1))]
    fn set(this: &This<'_>, x: Integer, y: Integer, state: u8) -> PyResult<()> {
        Self::life(this).change(this.py())?.set((x.0, y.0), state).map_err(raise)
    }

    /// Replace a rectangle of cells with a 2D array of states, its first cell at (x, y).
    #[pyo3(signature = (array, x = Integer(0.into()), y = Integer(0.into())))]
    fn set_array(this: &This<'_>, array: &Bound<'_, PyAny>, x: Integer, y: Integer) -> PyResult<()> {
        // The array may be made from this very universe, which is therefore borrowed only afterwards.
        let states = exchange::states_of(array)?;
        let rows = exchange::rows_of(&states)?;
        let life = &mut *Self::life(this).change(this.py())?;
        this.py().detach(|| life.set_board((x.0, y.0), &rows)).map_err(raise)
    }

    fn __setitem__(this: &Bound<'_, Self>, key: &Bound<'_, PyAny>, states: &Bound<'_, PyAny>) -> PyResult<()> {
        this.py().import("macrolife._window")?.call_method1("write", (this, key, states)).map(drop)
    }

    fn __eq__(this: &This<'_>, other: &Cells) -> PyResult<bool> {
        let py = this.py();
        let (other, own) = (other.copy(py)?, this.as_super().get().copy(py)?);
        Ok(py.detach(|| own.compare(&other, 0)).map_err(raise)?.is_same())
    }

    /// Return a copy of the current cells.
    fn to_pattern(this: &This<'_>) -> PyResult<Py<Pattern>> {
        let cells = this.as_super().get();
        Py::new(this.py(), Pattern::wrap(cells.copy(this.py())?, cells.rules.clone()))
    }

    /// Advance to generation `to`, and return a Sample for `every` so many generations, or with `log`
    /// four for each doubling. It counts only the cells in `region`, if that is given, and with `by_state` fills `states`.
    #[pyo3(signature = (to, *, every = None, log = false, region = None, by_state = false))]
    fn series<'py>(
        this: &This<'py>,
        to: Integer,
        every: Option<Integer>,
        log: bool,
        region: Option<[Integer; 4]>,
        by_state: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = this.py();
        if every.is_some() == log {
            return Err(PyValueError::new_err("give either every=N or log=True"));
        }
        let (spacing, region) =
            (every.map_or(Spacing::Log, |every| Spacing::Every(every.0)), region.map(convert::rect));
        let samples: Vec<_> = run(this, None, |life| life.series_with(to.0, spacing, region, by_state)?.collect())?;
        results::build(py, &samples, [])
    }
}
