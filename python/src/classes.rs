//! What `Pattern`, `Universe` and their base class hold. Each one's methods are in a file of their own.

use std::path::PathBuf;
use std::sync::RwLockReadGuard;

use either::Either;
use macrolife::Error;
use pyo3::prelude::*;

use crate::convert::{self, interruptible, raise};
use crate::guarded::Guarded;

/// What patterns and universes have in common.
#[pyclass(module = "macrolife._native", name = "_Cells", subclass, frozen, mapping)]
pub struct Cells {
    held: Either<macrolife::Pattern, Box<Guarded<macrolife::Universe>>>,
    /// The folder of rule files that the cells were read with, in which `with_rule` looks too.
    pub rules: Option<PathBuf>,
}

/// Cells that never change, with a rule and a generation.
///
/// Patterns are equal if their cells are, and serve as keys. Those under one rule combine with |, &, - and ^, and
/// <= tests for a subset.
#[pyclass(module = "macrolife", extends = Cells, frozen, mapping)]
pub struct Pattern(pub macrolife::Pattern);

/// A pattern that evolves. After any exception it is valid, at the generation that it reports.
///
/// It equals a universe or a pattern that has the same cells, rule and background. Threads may share it: while one
/// changes it, the others wait.
#[pyclass(module = "macrolife", extends = Cells, frozen, mapping)]
pub struct Universe;

/// The cells of a pattern or a universe that is passed as an argument.
pub struct Copied(pub macrolife::Pattern);

impl<'py> FromPyObject<'_, 'py> for Copied {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        object.cast::<Cells>()?.get().copy(object.py()).map(Self)
    }
}

impl Cells {
    /// Waits until no other thread is changing a universe.
    pub fn read(
        &self,
        py: Python<'_>,
    ) -> PyResult<Either<&macrolife::Pattern, RwLockReadGuard<'_, macrolife::Universe>>> {
        Ok(match &self.held {
            Either::Left(pattern) => Either::Left(pattern),
            Either::Right(life) => Either::Right(life.read(py)?),
        })
    }

    /// Runs `ask` on the pattern or the universe.
    pub fn with<T>(
        &self,
        py: Python<'_>,
        ask: impl FnOnce(Either<&macrolife::Pattern, &macrolife::Universe>) -> T,
    ) -> PyResult<T> {
        let cells = self.read(py)?;
        Ok(ask(cells.as_ref().map_either(|pattern| *pattern, |life| &**life)))
    }

    /// Runs `work` on a copy of the cells, which Ctrl-C and the time limit stop.
    pub fn analyse<T: Send>(
        &self,
        py: Python<'_>,
        time_limit: Option<f64>,
        work: impl FnOnce(macrolife::Pattern) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let pattern = self.copy(py)?;
        let limits = pattern.limits().clone().deadline(convert::deadline(time_limit)?);
        interruptible(py, &limits, |limits| work(pattern.with_limits(limits)))
    }

    /// The cells as they are now.
    pub fn copy(&self, py: Python<'_>) -> PyResult<macrolife::Pattern> {
        match self.read(py)? {
            Either::Left(pattern) => Ok(pattern.clone()),
            Either::Right(life) => {
                let life = &*life;
                py.detach(|| life.to_pattern()).map_err(raise)
            }
        }
    }
}

impl Pattern {
    pub fn wrap(pattern: macrolife::Pattern, rules: Option<PathBuf>) -> PyClassInitializer<Self> {
        PyClassInitializer::from(Cells { held: Either::Left(pattern.clone()), rules }).add_subclass(Self(pattern))
    }
}

impl Universe {
    pub fn wrap(pattern: macrolife::Pattern, rules: Option<PathBuf>) -> PyResult<PyClassInitializer<Self>> {
        let life = Guarded::new(macrolife::Universe::new(pattern).map_err(raise)?);
        Ok(PyClassInitializer::from(Cells { held: Either::Right(life.into()), rules }).add_subclass(Self))
    }

    pub fn life<'a>(this: &'a Bound<'_, Self>) -> &'a Guarded<macrolife::Universe> {
        this.as_super().get().held.as_ref().right().expect("a universe is made only by `wrap`")
    }
}
