//! JavaScript bindings. They convert values; the logic is all in `macrolife`.

mod convert;
mod pattern;
mod results;
mod universe;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");
