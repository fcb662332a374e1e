//! `Universe`.

use js_sys::BigInt;
use wasm_bindgen::prelude::*;

use crate::convert::{self, Area, Failure, Integer, Result, big, int};
use crate::pattern::Pattern;
use crate::results;

/// Reads an integer as the methods of this module do.
#[wasm_bindgen]
pub fn integer(value: &Integer) -> Result<BigInt> {
    Ok(big(&int(value)?))
}

/// A pattern that evolves. After a `Failure` it is valid, at the generation that it reports. `free` gives its memory
/// back at once.
#[wasm_bindgen]
pub struct Universe(macrolife::Universe);

#[wasm_bindgen]
impl Universe {
    /// Starts from a copy of a pattern, under its options.
    #[wasm_bindgen(constructor)]
    pub fn new(pattern: &Pattern) -> Result<Self> {
        Ok(Self(macrolife::Universe::new(pattern.0.clone())?))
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

    /// The file of a rule that was read from one, which may have come within a pattern.
    #[wasm_bindgen(getter, js_name = ruleFile, unchecked_return_type = "RuleFile | undefined")]
    pub fn rule_file(&self) -> JsValue {
        results::rule_file(self.0.rule())
    }

    /// The number of states under the rule.
    #[wasm_bindgen(getter)]
    pub fn states(&self) -> u16 {
        self.0.rule().states()
    }

    /// Whether the rule's cells are hexagons.
    #[wasm_bindgen(getter, js_name = isHexagonal)]
    pub fn is_hexagonal(&self) -> bool {
        self.0.rule().is_hexagonal()
    }

    /// Whether it is a History or Super rule, under which the odd states are alive and the even ones dead.
    #[wasm_bindgen(getter, js_name = hasMarks)]
    pub fn has_marks(&self) -> bool {
        self.0.rule().has_marks()
    }

    /// Whether empty space is alive at odd generations only, as under B0 without S8.
    #[wasm_bindgen(getter, js_name = backgroundFlips)]
    pub fn background_flips(&self) -> bool {
        self.0.rule().background_flips()
    }

    /// The colour of each state from 0 on, as `#rrggbb`.
    pub fn colours(
        &self,
        #[wasm_bindgen(unchecked_param_type = "'dark' | 'light'")] theme: String,
    ) -> Result<Vec<String>> {
        let colours = convert::theme(Some(theme))?.colours(self.0.rule());
        Ok(colours.into_iter().map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}")).collect())
    }

    /// The part of an area that lies on the grid. If none does, a side is not positive.
    #[wasm_bindgen(js_name = partOnGrid, unchecked_return_type = "Rect")]
    pub fn part_on_grid(&self, #[wasm_bindgen(unchecked_param_type = "Rect")] area: &Area) -> Result<JsValue> {
        Ok(results::build(&self.0.rule().part_on_grid(&convert::rect(area)?), []))
    }

    /// The box around the cells, if there are any.
    #[wasm_bindgen(getter, unchecked_return_type = "Rect | undefined")]
    pub fn bounds(&self) -> JsValue {
        results::build(&self.0.bounds(), [])
    }

    /// What a picture should show: the cells, with a bounded grid that is not much larger.
    #[wasm_bindgen(getter, unchecked_return_type = "Rect")]
    pub fn subject(&self) -> JsValue {
        results::build(&self.0.rule().subject(self.0.bounds()), [])
    }

    /// The state of a cell: 0 is dead and 1 alive.
    pub fn get(&self, x: &Integer, y: &Integer) -> Result<u8> {
        Ok(self.0.get((int(x)?, int(y)?)))
    }

    pub fn set(&mut self, x: &Integer, y: &Integer, state: &Integer) -> Result<()> {
        let state = u8::try_from(int(state)?).map_err(|_| Failure::invalid("a state must be from 0 to 255"))?;
        Ok(self.0.set((int(x)?, int(y)?), state)?)
    }

    /// The cells within a rectangle. The cost does not depend on those outside it.
    pub fn crop(&self, #[wasm_bindgen(unchecked_param_type = "Rect")] area: &Area) -> Result<Pattern> {
        Ok(Pattern(self.0.crop(&convert::rect(area)?)?))
    }

    /// Replaces a rectangle of cells with those that a pattern has in it. That needs this rule, on any grid.
    pub fn paste(&mut self, #[wasm_bindgen(unchecked_param_type = "Rect")] area: &Area, cells: &Pattern) -> Result<()> {
        Ok(self.0.paste(&convert::rect(area)?, &cells.0)?)
    }

    /// A pattern's cells under this universe's rule on the unbounded plane, where they can be moved, turned and pasted.
    pub fn adopt(&self, cells: &Pattern) -> Result<Pattern> {
        Ok(Pattern(cells.0.with_rule(self.0.rule().unbounded())?))
    }

    /// Goes to a pattern, and keeps the caches if it has the same rule.
    pub fn restart(&mut self, pattern: &Pattern) -> Result<()> {
        Ok(self.0.restart(&pattern.0)?)
    }

    /// Advances to this generation, which must not have passed.
    #[wasm_bindgen(js_name = advanceTo)]
    pub fn advance_to(&mut self, generation: &Integer) -> Result<()> {
        Ok(self.0.advance_to(int(generation)?)?)
    }

    /// The same, but stops after about this much work, and says whether it got there. The next call goes on from
    /// where it stopped. Work is counted as a native core would take it, which is about half of the time here.
    #[wasm_bindgen(js_name = advanceTowards)]
    pub fn advance_towards(&mut self, generation: &Integer, milliseconds: f64) -> Result<bool> {
        Ok(self.0.advance_towards(int(generation)?, convert::duration(milliseconds)?)?)
    }

    /// Fills the pixels of a viewport, four bytes each, as an `ImageData` holds them.
    pub fn draw(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Viewport")] viewport: &Area,
        rgba: &mut [u8],
    ) -> Result<()> {
        let (camera, look) = convert::camera(viewport)?;
        Ok(self.0.draw_with(&camera, look, rgba)?)
    }

    /// A copy of the current cells.
    #[wasm_bindgen(js_name = toPattern)]
    pub fn to_pattern(&self) -> Result<Pattern> {
        Ok(Pattern(self.0.to_pattern()?))
    }
}
