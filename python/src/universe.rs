//! `Universe`.

use std::path::PathBuf;
use std::sync::RwLockReadGuard;
use std::time::Instant;

use macrolife::{CancelToken, Goal, Rect, Spacing};
use numpy::{PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::convert::{self, Integer, SIGNAL_INTERVAL, interruptible, raise};
use crate::guarded::Guarded;
use crate::pattern::Pattern;
use crate::{results, shared};

/// A pattern that evolves. After any exception it is valid, at the generation that it reports.
///
/// It equals a universe or a pattern that has the same cells, rule and background. Threads may share it: while one
/// changes it, the others wait.
#[pyclass(module = "macrolife", frozen, mapping)]
pub struct Universe(Guarded<macrolife::Universe>);

#[derive(FromPyObject)]
enum Cells<'py> {
    Universe(PyRef<'py, Universe>),
    Pattern(PyRef<'py, Pattern>),
}

impl Universe {
    fn wrap(pattern: macrolife::Pattern) -> PyResult<Self> {
        Ok(Self(Guarded::new(macrolife::Universe::new(pattern).map_err(raise)?)))
    }

    fn read(&self, py: Python<'_>) -> PyResult<RwLockReadGuard<'_, macrolife::Universe>> {
        self.0.read(py)
    }

    fn pattern(&self, py: Python<'_>) -> PyResult<macrolife::Pattern> {
        let life = &*self.read(py)?;
        py.detach(|| life.to_pattern()).map_err(raise)
    }

    fn reach(&self, py: Python<'_>, goal: Goal, time_limit: Option<f64>) -> PyResult<()> {
        let deadline = convert::deadline(time_limit)?;
        let life = &mut *self.0.change(py)?;
        let generations = goal.generation(life.generation()) - life.generation();
        // The progress callback looks for Ctrl-C, which spares a short call the cost of a thread.
        let (options, token) = (life.options().clone(), CancelToken::new());
        life.set_options(options.clone().deadline(deadline).cancel_token(token.clone()));
        let (mut signalled, mut looked) = (Ok(()), Instant::now());
        let outcome = py.detach(|| {
            life.advance_with(generations, |_| {
                if signalled.is_ok() && looked.elapsed() > SIGNAL_INTERVAL {
                    signalled = Python::attach(|py| py.check_signals()).inspect_err(|_| token.cancel());
                    looked = Instant::now();
                }
            })
        });
        life.set_options(options);
        signalled.and(outcome.map_err(raise))
    }
}

shared::methods!(Universe {
    #[new]
    #[pyo3(signature = (pattern = None))]
    fn new(pattern: Option<&Pattern>) -> PyResult<Self> {
        Self::wrap(pattern.map(|pattern| pattern.0.clone()).unwrap_or_default())
    }

    /// Advance by exactly this many generations. TimeoutError after `time_limit` seconds.
    #[pyo3(signature = (generations = Integer(1.into()), *, time_limit = None))]
    fn advance(&self, py: Python<'_>, generations: Integer, time_limit: Option<f64>) -> PyResult<()> {
        self.reach(py, Goal::After(generations.0), time_limit)
    }

    /// Advance to this generation, which must not have passed.
    #[pyo3(signature = (generation, *, time_limit = None))]
    fn advance_to(&self, py: Python<'_>, generation: Integer, time_limit: Option<f64>) -> PyResult<()> {
        self.reach(py, Goal::At(generation.0), time_limit)
    }

    /// Set the state of the cell (x, y).
    #[pyo3(signature = (x, y, state = 1))]
    fn set(&self, py: Python<'_>, x: Integer, y: Integer, state: u8) -> PyResult<()> {
        self.0.change(py)?.set((x.0, y.0), state).map_err(raise)
    }

    /// Replace a rectangle of cells with a 2D array of states, its first cell at (x, y).
    #[pyo3(signature = (array, x = Integer(0.into()), y = Integer(0.into())))]
    fn set_array(&self, py: Python<'_>, array: &Bound<'_, PyAny>, x: Integer, y: Integer) -> PyResult<()> {
        // The array may be made from this very universe, which is therefore borrowed only afterwards.
        let states = shared::states_of(array)?;
        let rows = shared::rows_of(&states)?;
        let life = &mut *self.0.change(py)?;
        py.detach(|| life.set_board((x.0, y.0), &rows)).map_err(raise)
    }

    fn __setitem__(this: &Bound<'_, Self>, key: &Bound<'_, PyAny>, states: &Bound<'_, PyAny>) -> PyResult<()> {
        this.py().import("macrolife._window")?.call_method1("write", (this, key, states)).map(drop)
    }

    fn __eq__(&self, py: Python<'_>, other: Cells<'_>) -> PyResult<bool> {
        let other = match other {
            Cells::Universe(life) => life.pattern(py)?,
            Cells::Pattern(pattern) => pattern.0.clone(),
        };
        let own = self.pattern(py)?;
        Ok(py.detach(|| own.compare(&other, 0)).map_err(raise)?.is_same())
    }

    /// Return a copy of the current cells.
    fn to_pattern(&self, py: Python<'_>) -> PyResult<Pattern> {
        self.pattern(py).map(Pattern)
    }

    /// Advance to generation `to`, and return a Sample for `every` so many generations, or with `log`
    /// four for each doubling.
    #[pyo3(signature = (to, *, every = None, log = false))]
    fn series<'py>(&self, py: Python<'py>, to: Integer, every: Option<Integer>, log: bool) -> PyResult<Vec<Bound<'py, PyAny>>> {
        if every.is_some() == log {
            return Err(PyValueError::new_err("give either every=N or log=True"));
        }
        let life = &mut *self.0.change(py)?;
        let options = life.options().clone();
        let samples = interruptible(py, &options, |options| {
            life.set_options(options);
            life.series(to.0, every.map_or(Spacing::Log, |every| Spacing::Every(every.0)))?.collect::<Result<Vec<_>, _>>()
        });
        life.set_options(options);
        let convert = |sample: macrolife::Sample| {
            results::make(py, "Sample", (Integer(sample.generation), Integer(sample.population), results::bounds(py, sample.bounds)?))
        };
        samples?.into_iter().map(convert).collect()
    }
});
