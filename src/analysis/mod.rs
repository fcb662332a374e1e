//! Questions about a pattern's behaviour: its period, its fate, its objects and its growth.

mod census;
mod footprint;
mod gun;
mod identify;
mod names;
mod object;
mod period;
mod separate;
mod series;
mod settle;

pub use census::Census;
pub use identify::{Identity, Kind};
pub use series::{Sample, Spacing};

use crate::number::Int;
use crate::pattern::Pattern;

/// How many there are of one periodic object, in any phase and orientation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectCount {
    /// The object's apgcode, under a two-state rule.
    pub apgcode: Option<String>,
    /// Its common name in Life.
    pub name: Option<&'static str>,
    /// One of them.
    pub pattern: Pattern,
    /// The number of them.
    pub count: Int,
}
