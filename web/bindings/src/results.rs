//! Makes the plain objects that `types.d.ts` declares.

use std::io::{self, Write};

use js_sys::{Array, Object, Reflect, Uint8Array};
use macrolife::{Census, Error, Estimate, Figures, Identity, Int, ObjectCount, Rect, Rule};
use wasm_bindgen::prelude::*;

use crate::convert::{Result, big};

/// Text is held twice while it is handed over, beside the engine, in 4 GiB of addresses.
const MOST_WRITTEN_BYTES: usize = 256 << 20;

/// Members that are undefined are left out.
fn object<const N: usize>(members: [(&str, JsValue); N]) -> JsValue {
    let object = Object::new();
    for (key, value) in members.iter().filter(|(_, value)| !value.is_undefined()) {
        Reflect::set(&object, &(*key).into(), value).expect_throw("a new object takes properties");
    }
    object.into()
}

fn number<'a>(number: impl Into<Option<&'a Int>>) -> JsValue {
    number.into().map(big).into()
}

pub fn rect(area: Option<Rect>) -> JsValue {
    let Some(Rect { left, top, width, height }) = area else { return JsValue::UNDEFINED };
    object([("left", number(&left)), ("top", number(&top)), ("width", number(&width)), ("height", number(&height))])
}

pub fn rule_file(rule: &Rule) -> JsValue {
    let Some((name, text)) = rule.to_file() else { return JsValue::UNDEFINED };
    object([("name", name.into()), ("bytes", Uint8Array::from(text.as_bytes()).into())])
}

fn objects(counts: Vec<ObjectCount>) -> JsValue {
    let convert = |found: ObjectCount| {
        object([
            ("apgcode", found.apgcode.into()),
            ("name", found.name.into()),
            ("count", number(&found.count)),
            ("population", number(&found.pattern.population())),
        ])
    };
    counts.into_iter().map(convert).collect::<Array>().into()
}

pub fn census(census: Census) -> JsValue {
    object([
        ("generation", number(&census.generation)),
        ("objects", objects(census.objects)),
        ("unidentifiedCells", number(&census.unidentified_cells)),
    ])
}

fn estimate(seen: Estimate) -> JsValue {
    object([
        ("growth", seen.growth.to_string().into()),
        ("generation", number(&seen.generation)),
        ("population", number(&seen.population)),
    ])
}

fn figures(figures: Figures) -> JsValue {
    object([
        ("minPopulation", number(&figures.min_population)),
        ("maxPopulation", number(&figures.max_population)),
        ("heat", figures.heat.into()),
        ("volatility", figures.volatility.into()),
        ("mod", number(&figures.modulus)),
        ("width", number(&figures.size.x)),
        ("height", number(&figures.size.y)),
        ("symmetry", figures.symmetry.to_string().into()),
    ])
}

pub fn identity(verdict: Identity) -> JsValue {
    object([
        ("kind", verdict.kind.to_string().into()),
        ("speed", verdict.speed().into()),
        ("name", verdict.name.into()),
        ("apgcode", verdict.apgcode.into()),
        ("period", number(&verdict.period)),
        ("dx", number(verdict.displacement.as_ref().map(|by| &by.x))),
        ("dy", number(verdict.displacement.as_ref().map(|by| &by.y))),
        ("emits", objects(verdict.emits)),
        ("leaves", objects(verdict.leaves)),
        ("lifespan", number(&verdict.lifespan)),
        ("finalPopulation", number(&verdict.final_population)),
        ("fate", verdict.fate.map(|fate| fate.to_string()).into()),
        ("searched", number(&verdict.searched)),
        ("estimate", verdict.estimate.map(estimate).into()),
        ("figures", verdict.figures.map(figures).into()),
    ])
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
