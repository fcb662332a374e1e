//! `Pattern`.

use js_sys::{BigInt, Function};
use macrolife::{Event, Rule};
use wasm_bindgen::prelude::*;
use web_time::Instant;

use crate::convert::{self, Area, Failure, Integer, Options, Result, big, int};
use crate::results;

/// Cells that never change, with a rule and a generation. `free` gives their memory back at once.
#[wasm_bindgen]
pub struct Pattern(pub(crate) macrolife::Pattern);

impl Pattern {
    fn within(&self, milliseconds: Option<f64>) -> Result<macrolife::Pattern> {
        let limit = milliseconds.map(convert::duration).transpose()?;
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        Ok(self.0.clone().with_limits(self.0.limits().clone().deadline(deadline)))
    }
}

#[wasm_bindgen]
impl Pattern {
    /// No cells.
    #[wasm_bindgen(constructor)]
    pub fn new(options: Option<Options>) -> Result<Self> {
        Ok(Self(macrolife::Pattern::from_board::<u8, [u8; 0]>(&[], &convert::options(options)?)?))
    }

    /// Reads the bytes of a file in any supported format.
    pub fn read(bytes: &[u8], options: Option<Options>) -> Result<Self> {
        Ok(Self(macrolife::Pattern::read(bytes, &convert::options(options)?)?))
    }

    /// The names of the patterns in a zip file. Any other file has none.
    #[wasm_bindgen(js_name = namesInArchive)]
    pub fn names_in_archive(bytes: &[u8]) -> Result<Vec<String>> {
        Ok(macrolife::Pattern::names_in_archive(bytes, &macrolife::Options::new())?)
    }

    /// Reads one of those.
    #[wasm_bindgen(js_name = readInArchive)]
    pub fn read_in_archive(bytes: &[u8], name: &str, options: Option<Options>) -> Result<Self> {
        Ok(Self(macrolife::Pattern::read_in_archive(bytes, name, &convert::options(options)?)?))
    }

    /// One of the `names`, in any letter case.
    pub fn named(name: &str, options: Option<Options>) -> Result<Self> {
        Ok(Self(macrolife::Pattern::open_with(name, &convert::options(options)?)?))
    }

    /// Names and synonyms from Stephen Silver's Life Lexicon, under the CC BY-SA 3.0 licence.
    pub fn names() -> Vec<String> {
        macrolife::Pattern::names().map(String::from).collect()
    }

    /// A few of the `names` that are like this one, the closest first.
    #[wasm_bindgen(js_name = namesLike)]
    pub fn names_like(name: &str) -> Vec<String> {
        macrolife::Pattern::names_like(name).into_iter().map(String::from).collect()
    }

    /// A random rectangle. A seed gives the same soup as in the command and the library.
    pub fn soup(
        #[wasm_bindgen(unchecked_param_type = "Rect")] area: &Area,
        density: f64,
        seed: &Integer,
        options: Option<Options>,
    ) -> Result<Self> {
        let no_seed = |_| Failure::invalid(format!("a seed is a whole number from 0 to {}", u64::MAX));
        let (area, seed) = (convert::rect(area)?, int(seed)?.try_into().map_err(no_seed)?);
        Ok(Self(macrolife::Pattern::soup(&area, density, seed, &convert::options(options)?)?))
    }

    /// Another handle on the same cells, which is freed by itself.
    #[wasm_bindgen(js_name = clone)]
    pub fn handle(&self) -> Self {
        Self(self.0.clone())
    }

    #[wasm_bindgen(getter)]
    pub fn generation(&self) -> BigInt {
        big(self.0.generation())
    }

    #[wasm_bindgen(getter)]
    pub fn population(&self) -> BigInt {
        big(&self.0.population())
    }

    #[wasm_bindgen(getter)]
    pub fn rule(&self) -> String {
        self.0.rule().to_string()
    }

    /// The number of states under the rule.
    #[wasm_bindgen(getter)]
    pub fn states(&self) -> u16 {
        self.0.rule().states()
    }

    /// The box around the cells, if there are any.
    #[wasm_bindgen(getter, unchecked_return_type = "Rect | undefined")]
    pub fn bounds(&self) -> JsValue {
        results::build(&self.0.bounds(), [])
    }

    /// The name that its file gave it.
    #[wasm_bindgen(getter)]
    pub fn name(&self) -> Option<String> {
        self.0.name().map(String::from)
    }

    #[wasm_bindgen(getter)]
    pub fn comments(&self) -> Vec<String> {
        self.0.comments().map(String::from).collect()
    }

    /// What a user should know about how the file was read.
    #[wasm_bindgen(getter)]
    pub fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }

    /// The same cells under another rule. From a History or Super rule to its base, they are the live cells.
    #[wasm_bindgen(js_name = withRule)]
    pub fn with_rule(&self, rule: &str, options: Option<Options>) -> Result<Self> {
        Ok(Self(self.0.with_rule(Rule::parse_with(rule, &convert::options(options)?)?)?))
    }

    pub fn crop(&self, #[wasm_bindgen(unchecked_param_type = "Rect")] area: &Area) -> Result<Self> {
        Ok(Self(self.0.crop(&convert::rect(area)?)?))
    }

    pub fn translate(&self, right: &Integer, down: &Integer) -> Result<Self> {
        Ok(Self(self.0.translate((int(right)?, int(down)?))?))
    }

    /// Turned or flipped about the cell (0, 0), by a name of `macrolife transform`, such as `rotate90` or `flip_x`.
    pub fn transform(&self, name: &str) -> Result<Self> {
        Ok(Self(self.0.transform(name.parse()?)?))
    }

    /// The cells of either. Where both have one, this pattern's state wins.
    pub fn union(&self, other: &Self) -> Result<Self> {
        Ok(Self(self.0.union(&other.0)?))
    }

    /// The same cells, each in the state that stands at its own in the list. A state beyond the list stays.
    #[wasm_bindgen(js_name = mapStates)]
    pub fn map_states(&self, states: &[u8]) -> Result<Self> {
        Ok(Self(self.0.map_states(|state| states.get(usize::from(state)).copied().unwrap_or(state))?))
    }

    /// The same cells with no name and no comments.
    #[wasm_bindgen(js_name = withoutComments)]
    pub fn without_comments(&self) -> Self {
        Self(self.0.with_name("").with_comments::<&str>([]))
    }

    #[wasm_bindgen(unchecked_return_type = "Written")]
    pub fn write(
        &self,
        #[wasm_bindgen(unchecked_param_type = "'rle' | 'macrocell' | 'plaintext' | 'life106'")] format: &str,
    ) -> Result<JsValue> {
        results::written(|output| self.0.write(output, format.parse()?))
    }

    /// Finds out what the pattern is, or says `undecided` after this time, or five seconds.
    #[wasm_bindgen(unchecked_return_type = "Identity")]
    pub fn identify(&self, milliseconds: Option<f64>) -> Result<JsValue> {
        Ok(results::identity(self.within(milliseconds)?.identify()?))
    }

    /// The first generation up to `to` at which an area differs from how it is now, or without an area at which the
    /// whole pattern is in its cycle. `onProgress` hears how far the run is.
    #[wasm_bindgen(unchecked_return_type = "Occurrence | undefined")]
    pub fn when(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Rect | undefined")] changing: Option<Area>,
        to: &Integer,
        #[wasm_bindgen(js_name = onProgress, unchecked_param_type = "(generation: bigint) => void")]
        on_progress: &Function,
    ) -> Result<JsValue> {
        let event = changing.as_ref().map(convert::rect).transpose()?.map_or(Event::Settles, Event::changes);
        // An exception must not unwind through the engine, so it is dropped.
        let report =
            |progress: macrolife::Progress<'_>| drop(on_progress.call1(&JsValue::UNDEFINED, &big(progress.generation)));
        Ok(self.0.watch(&event, int(to)?)?.next_with(report)?.map_or(JsValue::UNDEFINED, results::occurrence))
    }

    /// Counts the objects that the pattern leaves when it has settled.
    #[wasm_bindgen(unchecked_return_type = "Census")]
    pub fn census(&self, milliseconds: Option<f64>) -> Result<JsValue> {
        Ok(results::census(self.within(milliseconds)?.census()?))
    }

    /// Counts the objects that it has now, settled or not.
    #[wasm_bindgen(js_name = censusNow, unchecked_return_type = "Census")]
    pub fn census_now(&self) -> Result<JsValue> {
        Ok(results::census(self.0.census_now()?))
    }
}
