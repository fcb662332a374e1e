//! Makes the plain objects that `types.d.ts` declares, from the library's `serde` types.

use std::io::{self, Write};

use heck::ToLowerCamelCase;
use js_sys::{Array, BigInt, Object, Reflect, Uint8Array};
use macrolife::{Census, Error, Identity, ObjectCount, Occurrence, Rule};
use serde::Serialize;
use serde_content::{Data, Number, Serializer, Struct, Value};
use wasm_bindgen::prelude::*;

use crate::convert::{Result, big};

/// Text is held twice while it is handed over, beside the engine, in 4 GiB of addresses.
const MOST_WRITTEN_BYTES: usize = 256 << 20;

/// The keys of an identity that JavaScript has under `figures`, beside the width and height of its `boundingBox`.
const FIGURES: [&str; 6] = ["minPopulation", "maxPopulation", "heat", "volatility", "mod", "symmetry"];

/// A member that is undefined is left out.
fn set(object: &Object, key: &str, value: JsValue) {
    if !value.is_undefined() {
        Reflect::set(object, &key.into(), &value).expect_throw("a new object takes properties");
    }
}

fn take(object: &Object, key: &str) -> JsValue {
    let value = Reflect::get(object, &key.into()).unwrap_or_default();
    Reflect::delete_property(object, &key.into()).expect_throw("a new object gives up properties");
    value
}

fn object<const N: usize>(members: [(&str, JsValue); N]) -> JsValue {
    let object = Object::new();
    for (key, value) in members {
        set(&object, key, value);
    }
    object.into()
}

/// A result with its keys in camel case, and its integers as bigints. `objects` are those within it, in order.
/// JavaScript's also have their populations, which the schema lacks.
pub fn build<'a>(result: &impl Serialize, objects: impl IntoIterator<Item = &'a ObjectCount>) -> JsValue {
    convert(Serializer::new().serialize(result).expect_throw("a result can be serialised"), &mut objects.into_iter())
}

fn convert(value: Value<'_>, objects: &mut dyn Iterator<Item = &ObjectCount>) -> JsValue {
    match value {
        Value::Option(Some(value)) => convert(*value, objects),
        Value::Bool(truth) => truth.into(),
        Value::Number(Number::F64(number)) => number.into(),
        Value::String(text) => text.as_ref().into(),
        Value::Seq(items) => items.into_iter().map(|item| convert(item, objects)).collect::<Array>().into(),
        Value::Struct(value) => match *value {
            Struct { name, data: Data::NewType { value: Value::String(digits) } } if name == "Int" => {
                digits.parse::<BigInt>().expect_throw("an integer is serialised as its digits").into()
            }
            Struct { name, data: Data::Struct { fields } } => {
                let object = Object::new();
                for (key, value) in fields {
                    set(&object, &key.to_lower_camel_case(), convert(value, objects));
                }
                if name == "ObjectCount"
                    && let Some(counted) = objects.next()
                {
                    set(&object, "population", big(&counted.pattern.population()).into());
                }
                object.into()
            }
            _ => JsValue::UNDEFINED,
        },
        _ => JsValue::UNDEFINED,
    }
}

pub fn census(census: Census) -> JsValue {
    build(&census, &census.objects)
}

pub fn identity(verdict: Identity) -> JsValue {
    let identity: Object = build(&verdict, verdict.emits.iter().chain(&verdict.leaves)).into();
    for list in ["emits", "leaves"] {
        let objects = take(&identity, list);
        set(&identity, list, if objects.is_undefined() { Array::new().into() } else { objects });
    }
    if verdict.figures.is_some() {
        let figures: Object = take(&identity, "boundingBox").into();
        for key in FIGURES {
            set(&figures, key, take(&identity, key));
        }
        set(&identity, "figures", figures.into());
    }
    identity.into()
}

pub fn occurrence(Occurrence { generation, period, .. }: Occurrence) -> JsValue {
    object([("generation", big(&generation).into()), ("period", period.as_ref().map(big).into())])
}

pub fn rule_file(rule: &Rule) -> JsValue {
    let Some((name, text)) = rule.to_file() else { return JsValue::UNDEFINED };
    object([("name", name.into()), ("bytes", Uint8Array::from(text.as_bytes()).into())])
}

/// Bytes that fail to grow, rather than end the module.
pub struct Output(Vec<u8>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MOST_WRITTEN_BYTES || self.0.try_reserve(bytes.len()).is_err() {
            let most = MOST_WRITTEN_BYTES >> 20;
            return Err(io::Error::other(format!("the text does not fit in memory, where it may take {most} MiB")));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn written(write: impl FnOnce(&mut Output) -> std::result::Result<Vec<String>, Error>) -> Result<JsValue> {
    let mut output = Output(Vec::new());
    let notes: Array = write(&mut output)?.into_iter().map(JsValue::from).collect();
    Ok(object([("bytes", Uint8Array::from(&output.0[..]).into()), ("notes", notes.into())]))
}
