//! Rules as data. Every notation and rule file is read into one of four [behaviours](Behaviour).

mod catagolue;
mod colours;
mod counts;
mod definition;
mod diagram;
mod file;
mod grid;
mod hensel;
mod library;
mod map;
mod marks;
mod names;
mod neighbourhood;
mod notation;
mod range;
mod range_text;
mod shape;
pub(crate) mod table;
mod turns;
mod von_neumann;

pub(crate) use colours::{Colours, Rgb};
pub use definition::Rule;
pub(crate) use definition::{Behaviour, Origin};
pub(crate) use diagram::{Classes, Diagram};
pub(crate) use file::{MAX_RULE_BYTES, RuleFile};
pub(crate) use grid::{Grid, Lap, Topology};
pub(crate) use library::Library;
pub(crate) use marks::{WALL, as_alive, as_dead};
pub(crate) use notation::Reading;
pub(crate) use range::{Edge, Outcomes, RangeRule};
pub(crate) use shape::Shape;
pub(crate) use turns::Turn;
