//! Builds the classes of `macrolife._results` from the library's `serde` types.

use macrolife::ObjectCount;
use num_bigint::BigInt;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde::Serialize;
use serde_content::{Data, Number, Serializer, Struct, Value};

use crate::classes::Pattern;

fn internal(cause: impl std::fmt::Debug) -> PyErr {
    PyRuntimeError::new_err(format!("a result has no form in Python: {cause:?}"))
}

/// `objects` are those within the result, in order. Python's also have their patterns, which the schema lacks.
pub fn build<'py, 'a>(
    py: Python<'py>,
    result: &impl Serialize,
    objects: impl IntoIterator<Item = &'a ObjectCount>,
) -> PyResult<Bound<'py, PyAny>> {
    convert(py, Serializer::new().serialize(result).map_err(internal)?, &mut objects.into_iter())
}

fn convert<'py>(
    py: Python<'py>,
    value: Value<'_>,
    objects: &mut dyn Iterator<Item = &ObjectCount>,
) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Option(None) => Ok(py.None().into_bound(py)),
        Value::Option(Some(value)) => convert(py, *value, objects),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Number(Number::F64(number)) => number.into_bound_py_any(py),
        Value::Number(Number::U8(number)) => number.into_bound_py_any(py),
        Value::Map(pairs) => {
            let dict = PyDict::new(py);
            for (key, value) in pairs {
                dict.set_item(convert(py, key, objects)?, convert(py, value, objects)?)?;
            }
            Ok(dict.into_any())
        }
        Value::String(text) => text.into_bound_py_any(py),
        Value::Seq(items) => {
            let items = items.into_iter().map(|item| convert(py, item, objects)).collect::<PyResult<Vec<_>>>()?;
            Ok(PyList::new(py, items)?.into_any())
        }
        Value::Struct(value) => match *value {
            Struct { name, data: Data::NewType { value: Value::String(digits) } } if name == "Int" => {
                digits.parse::<BigInt>().map_err(internal)?.into_bound_py_any(py)
            }
            Struct { name, data: Data::Struct { fields } } => {
                let keywords = PyDict::new(py);
                for (key, value) in fields {
                    keywords.set_item(key, convert(py, value, objects)?)?;
                }
                if name == "ObjectCount"
                    && let Some(object) = objects.next()
                {
                    keywords.set_item("pattern", Py::new(py, Pattern::wrap(object.pattern.clone(), None))?)?;
                }
                py.import("macrolife._results")?.call_method1("build", (name, keywords))
            }
            other => Err(internal(other)),
        },
        other => Err(internal(other)),
    }
}
