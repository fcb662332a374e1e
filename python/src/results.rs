//! Makes the classes of `macrolife._results`.

use macrolife::{Identity, Matches, ObjectCount, Rect};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::convert::Integer;
use crate::pattern::Pattern;

fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("macrolife._results")?.getattr(name)
}

pub fn make<'py>(
    py: Python<'py>,
    name: &str,
    fields: impl IntoPyObject<'py, Target = PyTuple, Output = Bound<'py, PyTuple>, Error = PyErr>,
) -> PyResult<Bound<'py, PyAny>> {
    class(py, name)?.call1(fields.into_pyobject(py)?)
}

pub fn bounds(py: Python<'_>, bounds: Option<Rect>) -> PyResult<Option<Bound<'_, PyAny>>> {
    let Some(Rect { left, top, width, height }) = bounds else { return Ok(None) };
    make(py, "Rect", (Integer(left), Integer(top), Integer(width), Integer(height))).map(Some)
}

pub fn objects(py: Python<'_>, objects: Vec<ObjectCount>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    let convert = |object: ObjectCount| {
        let samples = PyTuple::new(py, object.samples)?;
        make(py, "ObjectCount", (object.apgcode, object.name, Integer(object.count), Pattern(object.pattern), samples))
    };
    objects.into_iter().map(convert).collect()
}

pub fn matches(py: Python<'_>, found: Matches) -> PyResult<Vec<Bound<'_, PyAny>>> {
    let mut matches = Vec::new();
    for ((place, orientation), phase) in found.places.into_iter().zip(found.orientations).zip(found.phases) {
        matches.push(make(py, "Match", (bounds(py, Some(place))?, orientation.to_string(), phase))?);
    }
    Ok(matches)
}

pub fn identity(py: Python<'_>, verdict: Identity) -> PyResult<Bound<'_, PyAny>> {
    let fields = PyDict::new(py);
    fields.set_item("kind", verdict.kind.to_string())?;
    fields.set_item("speed", verdict.speed())?;
    fields.set_item("period", verdict.period.map(Integer))?;
    let (dx, dy) = verdict.displacement.map(|by| (Integer(by.x), Integer(by.y))).unzip();
    fields.set_item("dx", dx)?;
    fields.set_item("dy", dy)?;
    fields.set_item("apgcode", verdict.apgcode)?;
    fields.set_item("name", verdict.name)?;
    fields.set_item("emits", objects(py, verdict.emits)?)?;
    fields.set_item("leaves", objects(py, verdict.leaves)?)?;
    fields.set_item("lifespan", verdict.lifespan.map(Integer))?;
    fields.set_item("final_population", verdict.final_population.map(Integer))?;
    fields.set_item("fate", verdict.fate.map(|fate| fate.to_string()))?;
    fields.set_item("searched", verdict.searched.map(Integer))?;
    if let Some(seen) = verdict.estimate {
        let estimate = (seen.growth.to_string(), Integer(seen.generation), Integer(seen.population));
        fields.set_item("estimate", make(py, "Estimate", estimate)?)?;
    }
    if let Some(figures) = verdict.figures {
        fields.set_item("min_population", Integer(figures.min_population))?;
        fields.set_item("max_population", Integer(figures.max_population))?;
        fields.set_item("heat", figures.heat)?;
        fields.set_item("volatility", figures.volatility)?;
        fields.set_item("mod", Integer(figures.modulus))?;
        fields.set_item("bounding_box", (Integer(figures.size.x), Integer(figures.size.y)))?;
        fields.set_item("symmetry", figures.symmetry.to_string())?;
    }
    class(py, "Identity")?.call((), Some(&fields))
}
