//! Counting the objects in a pattern.

use super::limits::Limits;
use super::pattern::Pattern;
use crate::analysis::CountedObject;
use crate::analysis::census::whole::{self, ObjectCensus};
use crate::error::Result;
use crate::format;
use crate::number::Int;

/// How many there are of one periodic object, in any phase and orientation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectCount {
    /// The object's apgcode, unless the rule is a table of three or more states.
    pub apgcode: Option<String>,
    /// Its common name in Life.
    pub name: Option<&'static str>,
    /// One of them.
    pub pattern: Pattern,
    /// The number of them.
    pub count: Int,
    /// In a `Search`, the seeds of the first ten soups that left it.
    pub samples: Vec<String>,
}

impl ObjectCount {
    pub(super) fn new(CountedObject { apgcode, name, cells, count }: CountedObject, limits: &Limits) -> Self {
        Self { apgcode, name, pattern: Pattern::new(cells, &limits.without_stops()), count, samples: Vec::new() }
    }

    pub(super) fn all(objects: Vec<CountedObject>, limits: &Limits) -> Vec<Self> {
        objects.into_iter().map(|object| Self::new(object, limits)).collect()
    }

    /// Its apgcode, or under a rule that has none, its cells as one line of RLE.
    pub fn code(&self) -> Result<String> {
        match &self.apgcode {
            Some(apgcode) => Ok(apgcode.clone()),
            None => format::rle_line(self.pattern.snapshot.window().view(), &self.pattern.limits.for_job()),
        }
    }
}

/// The objects that a pattern consists of.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Census {
    /// The commonest first.
    pub objects: Vec<ObjectCount>,
    /// The generation that was counted.
    pub generation: Int,
    /// The number of cells that belong to no periodic object. It is 0 once a pattern has settled.
    pub unidentified_cells: Int,
}

impl Census {
    fn new(ObjectCensus { generation, objects, unidentified_cells }: ObjectCensus, limits: &Limits) -> Self {
        Self { generation, objects: ObjectCount::all(objects, limits), unidentified_cells }
    }
}

impl Pattern {
    /// Runs the pattern until it settles, and counts the objects that it leaves, escaping
    /// spaceships included. It fails for a gun, a puffer or anything else that goes on growing, and on a bounded
    /// grid or one of triangles. Under History or Super it counts the [live cells](Self::live_cells).
    ///
    /// ```
    /// let census = macrolife::Pattern::open("patterns/r-pentomino.rle")?.census()?;
    /// assert_eq!((census.objects[0].name, &census.objects[0].count), (Some("block"), &8.into()));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn census(&self) -> Result<Census> {
        whole::census(&self.live_cells()?.snapshot, &self.limits.settings())
            .map(|census| Census::new(census, &self.limits))
    }

    /// Counts the objects that the pattern has now, settled or not. Time follows the distinct parts
    /// of the tree. Above 50,000 cells, it finds objects up to about 125 cells across, and periods from 65 to 256
    /// only if little else is left unidentified.
    pub fn census_now(&self) -> Result<Census> {
        whole::census_now(&self.live_cells()?.snapshot, &self.limits.settings())
            .map(|census| Census::new(census, &self.limits))
    }
}
