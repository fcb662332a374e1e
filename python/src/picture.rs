//! The keywords that say what a picture shows.

use macrolife::Picture;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};

use crate::convert::{self, Integer, raise};

/// From a dict of states or a list from state 0 on. A colour is text as in CSS, or red, green and blue.
fn set_colours(picture: &mut Picture, colours: &Bound<'_, PyAny>) -> PyResult<()> {
    if colours.is_instance_of::<PyString>() {
        return Err(PyTypeError::new_err("colours must be a list from state 0 on, or a dict by state"));
    }
    let pairs = match colours.cast::<PyMapping>() {
        Ok(by_state) => by_state.items()?.into_any(),
        Err(_) => colours.py().import("builtins")?.call_method1("enumerate", (colours,))?,
    };
    for pair in pairs.try_iter()? {
        let (state, colour): (Integer, Bound<'_, PyAny>) = pair?.extract()?;
        let state = convert::state(state)?;
        match colour.cast::<PyString>() {
            Ok(text) => picture.set_colour(state, text.to_str()?).map_err(raise)?,
            Err(_) => drop(picture.colours.insert(state, colour.extract()?)),
        }
    }
    Ok(())
}

/// The picture, and the generations to run first. A keyword that is None keeps its default.
pub fn from_keywords(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<(Picture, Integer)> {
    let (mut picture, mut generations) = (Picture::default(), Integer(0.into()));
    for (key, value) in keywords.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        match key.extract::<&str>()? {
            "generations" => generations = value.extract()?,
            "size" => picture.size = Some(value.extract::<[Integer; 2]>()?.map(convert::count).into()),
            "region" => picture.region = Some(convert::rect(value.extract()?)),
            "main_body" => picture.main_body = value.extract()?,
            "zoom" => picture.zoom = Some(value.extract::<f64>()?.log2()),
            "theme" => picture.theme = convert::named(value.extract()?)?,
            "colours" | "colors" => set_colours(&mut picture, &value)?,
            "squares" => picture.squares = value.extract()?,
            "frames" => picture.frames = Some(convert::count(value.extract()?)),
            "step" => picture.step = Some(value.extract::<Integer>()?.0),
            "double" => picture.double = value.extract()?,
            "camera" => picture.motion = Some(convert::named(value.extract()?)?),
            "fps" => picture.fps = convert::count(value.extract()?),
            other => return Err(PyTypeError::new_err(format!("a picture has no keyword '{other}'"))),
        }
    }
    Ok((picture, generations))
}
