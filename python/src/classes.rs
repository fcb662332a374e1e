//! What `Pattern`, `Universe` and their base class hold. Each one's methods are in a file of their own.

use std::path::PathBuf;
use std::sync::RwLockReadGuard;

use either::Either;
use pyo3::prelude::*;

use crate::convert::raise;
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
/// Patterns are equal if their cells are, and serve as keys. Those under one rule combine with |, &, - and ^.
#[pyclass(module = "macrolife", extends = Cells, frozen, eq, hash, mapping)]
#[derive(PartialEq, Hash)]
pub struct Pattern(pub macrolife::Pattern);

/// A pattern that evolves. After any exception it is valid, at the generation that it reports.
///
/// It equals a universe or a pattern that has the same cells, rule and background. Threads may share it: while one
/// changes it, the others wait.
#[pyclass(module = "macrolife", extends = Cells, frozen, mapping)]
pub struct Universe;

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
