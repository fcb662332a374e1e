//! The keywords that name an event, and the iterator over its generations.

use std::time::Instant;

use macrolife::{Event, Limits};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::classes::{Cells, Copied};
use crate::convert::{self, Integer, interruptible, raise};
use crate::guarded::Guarded;

const EVENTS: [&str; 4] = ["changes", "matches", "settles", "differs"];

/// The keywords that have not been used yet.
struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    fn take<T: FromPyObjectOwned<'py>>(&self, key: &str) -> PyResult<Option<T>> {
        self.0.call_method1("pop", (key, self.0.py().None()))?.extract::<Option<T>>().map_err(Into::into)
    }
}

pub fn from_keywords(py: Python<'_>, keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Event> {
    let keywords = Keywords(keywords.map_or_else(|| Ok(PyDict::new(py)), PyDictMethods::copy)?);
    let region = |key| Ok::<_, PyErr>(keywords.take(key)?.map(convert::rect));
    let settles = keywords.take("settles")?.unwrap_or(false);
    let event = match (region("changes")?, keywords.take("matches")?, settles, keywords.take("differs")?) {
        (Some(region), None, false, None) => {
            Event::Changes { region, period: keywords.take::<Integer>("period")?.map_or(1.into(), |period| period.0) }
        }
        (None, Some(Copied(cells)), false, None) => {
            Event::matches(&cells, keywords.take("at")?.map(convert::point), region("region")?).map_err(raise)?
        }
        (None, None, true, None) => Event::Settles,
        (None, None, false, Some(Copied(other))) => Event::Differs {
            region: region("region")?.ok_or_else(|| PyValueError::new_err("differs needs a region"))?,
            other,
        },
        _ => return Err(PyValueError::new_err(format!("name just one event: {}", EVENTS.join(", ")))),
    };
    match keywords.0.iter().find(|(_, value)| !value.is_none()) {
        Some((key, _)) => Err(PyTypeError::new_err(format!("this event has no keyword '{key}'"))),
        None => Ok(event),
    }
}

/// The generations at which an event happens, found as they are asked for.
#[pyclass(module = "macrolife", frozen)]
pub struct Watch {
    watch: Guarded<macrolife::Watch>,
    limits: Limits,
}

impl Watch {
    pub fn new(py: Python<'_>, cells: &Cells, event: &Event, to: Integer, deadline: Option<Instant>) -> PyResult<Self> {
        let pattern = cells.copy(py)?;
        let limits = pattern.limits().clone().deadline(deadline);
        let watch = interruptible(py, &limits, |limits| pattern.with_limits(limits).watch(event, to.0))?;
        Ok(Self { watch: Guarded::new(watch), limits })
    }

    /// An exception says how far there is no further event.
    pub fn next(&self, py: Python<'_>) -> PyResult<Option<macrolife::Occurrence>> {
        let watch = &mut *self.watch.change(py)?;
        let found = interruptible(py, &self.limits, |limits| {
            watch.set_limits(&limits);
            watch.next().transpose()
        });
        if let Err(error) = &found {
            error.value(py).setattr("proved_to", watch.proved_to().map(Integer))?;
        }
        found
    }
}

#[pymethods]
impl Watch {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Integer>> {
        Ok(self.next(py)?.map(|occurrence| Integer(occurrence.generation)))
    }

    /// The generation up to which every event has been told, or None before the first has been looked at.
    #[getter]
    fn proved_to(&self, py: Python<'_>) -> PyResult<Option<Integer>> {
        Ok(self.watch.read(py)?.proved_to().map(Integer))
    }
}
