//! Numbers, errors and arguments between Rust and JavaScript.

use std::time::Duration;

use js_sys::{BigInt, Number, Reflect};
use macrolife::{Camera, Error, ErrorKind, Int, Look, Rect, Theme};
use wasm_bindgen::prelude::*;

/// A browser has no folder of rules, and this is the table that most files which need one name.
const WIREWORLD: &[u8] = include_bytes!("../../../patterns/WireWorld.rule");

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Integer")]
    pub type Integer;
    #[wasm_bindgen(js_name = String)]
    fn text_of(value: &JsValue) -> String;

    pub type RuleFile;
    #[wasm_bindgen(method, getter)]
    fn name(this: &RuleFile) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &RuleFile) -> Vec<u8>;

    #[wasm_bindgen(typescript_type = "Options")]
    pub type Options;
    #[wasm_bindgen(method, getter)]
    fn rule(this: &Options) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = ruleFiles)]
    fn rule_files(this: &Options) -> Option<Vec<RuleFile>>;
    #[wasm_bindgen(method, getter)]
    fn memory(this: &Options) -> Option<f64>;

    /// A rectangle or a viewport.
    pub type Area;
    #[wasm_bindgen(method, getter)]
    fn left(this: &Area) -> Integer;
    #[wasm_bindgen(method, getter)]
    fn top(this: &Area) -> Integer;
    #[wasm_bindgen(method, getter)]
    fn width(this: &Area) -> Integer;
    #[wasm_bindgen(method, getter)]
    fn height(this: &Area) -> Integer;
    #[wasm_bindgen(method, getter)]
    fn zoom(this: &Area) -> f64;
    #[wasm_bindgen(method, getter)]
    fn theme(this: &Area) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn hexagons(this: &Area) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn tint(this: &Area) -> Option<Vec<u8>>;
}

/// It is thrown as an `Error` with a `kind`.
pub struct Failure {
    kind: ErrorKind,
    message: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Invalid, message: message.into() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { kind: error.kind(), message: error.to_string() }
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        let error = js_sys::Error::new(&failure.message);
        Reflect::set(&error, &"kind".into(), &failure.kind.to_string().into())
            .expect_throw("an error takes new properties");
        error.into()
    }
}

pub fn int(value: &Integer) -> Result<Int> {
    if value.as_f64().is_some() && !Number::is_safe_integer(value) {
        return Err(Failure::invalid(format!("{} is not an exact integer", text_of(value))));
    }
    Ok(text_of(value).parse()?)
}

pub fn big(number: &Int) -> BigInt {
    number.to_string().parse().expect_throw("an integer displays as its digits")
}

pub fn rect(area: &Area) -> Result<Rect> {
    Ok(Rect::new(int(&area.left())?, int(&area.top())?, int(&area.width())?, int(&area.height())?))
}

pub fn camera(viewport: &Area) -> Result<(Camera, Look)> {
    let Rect { left, top, width, height } = rect(viewport)?;
    let camera = Camera::fit(&Rect::new(0, 0, 1, 1), width.try_into()?, height.try_into()?)?;
    let mut look = Look::new(theme(viewport.theme())?).hexagons(viewport.hexagons().unwrap_or(false));
    if let Some(tint) = viewport.tint() {
        look = look.overlay(tint.try_into().map_err(|_| Failure::invalid("a tint is a red, a green and a blue"))?);
    }
    Ok((camera.with_zoom(viewport.zoom()).scrolled_to((left, top)), look))
}

pub fn theme(name: Option<String>) -> Result<Theme> {
    Ok(name.map(|name| name.parse()).transpose()?.unwrap_or_default())
}

pub fn duration(milliseconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(milliseconds / 1000.0).map_err(|error| Failure::invalid(format!("the time: {error}")))
}

pub fn options(given: Option<Options>) -> Result<macrolife::Options> {
    let mut options = macrolife::Options::new().rule_file("WireWorld.rule", WIREWORLD)?;
    let Some(given) = given else { return Ok(options) };
    if let Some(bytes) = given.memory() {
        options = options.memory(bytes as u64);
    }
    for file in given.rule_files().unwrap_or_default() {
        options = options.rule_file(file.name(), &file.bytes())?;
    }
    Ok(given.rule().into_iter().fold(options, macrolife::Options::rule_name))
}
