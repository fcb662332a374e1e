//! Population and bounding box over time.

use std::collections::BTreeMap;

use super::universe::Universe;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::number::Int;

/// Which generations a series samples, besides its first and last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spacing {
    /// One in every so many.
    Every(Int),
    /// Four for each doubling of the time since the start: 1 to 8, then 10, 12, 14, 16, 20, and so on.
    Log,
}

/// A pattern's size at one generation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Sample {
    /// The generation.
    pub generation: Int,
    /// The number of cells that are not dead.
    pub population: Int,
    /// The box around them, if there are any.
    pub bounds: Option<Rect>,
    /// If that was asked for, the number of cells in each state that has any, apart from state 0.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub states: Option<BTreeMap<u8, Int>>,
}

impl Universe {
    /// Advances to generation `to` as the samples are taken. The series ends after an error.
    ///
    /// ```
    /// use macrolife::{Spacing, Universe};
    ///
    /// let mut life = Universe::open("patterns/gosper-glider-gun.rle")?;
    /// for (sample, gliders) in life.series(90, Spacing::Every(30.into()))?.zip(0..) {
    ///     assert_eq!(sample?.population, 36 + 5 * gliders);
    /// }
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn series<T: Into<Int>>(
        &mut self,
        to: T,
        spacing: Spacing,
    ) -> Result<impl Iterator<Item = Result<Sample>> + use<'_, T>> {
        self.series_with(to, spacing, None, false)
    }

    /// Like [`series`](Self::series), for just the cells within a region, or with the population of each state.
    pub fn series_with<T: Into<Int>>(
        &mut self,
        to: T,
        spacing: Spacing,
        region: Option<Rect>,
        by_state: bool,
    ) -> Result<impl Iterator<Item = Result<Sample>> + use<'_, T>> {
        let start = self.generation().clone();
        let to = to.into();
        if to < start {
            return Err(Error::invalid(format!("cannot go back to generation {to} from {start}")));
        }
        if matches!(&spacing, Spacing::Every(every) if *every <= 0) {
            return Err(Error::invalid("the generations between samples must be positive"));
        }
        self.engine.announce(to.clone());
        let mut next = Some(start.clone());
        Ok(std::iter::from_fn(move || {
            let generation = next.take()?;
            if let Err(error) = self.advance_to(&generation) {
                return Some(Err(error));
            }
            let step = match &spacing {
                Spacing::Every(every) => every.clone(),
                Spacing::Log => Int::power_of_two((&generation - &start).bits().saturating_sub(3)),
            };
            next = (generation < to).then(|| (&generation + step).min(to.clone()));
            Some(self.sample(region.as_ref(), by_state))
        }))
    }

    fn sample(&self, region: Option<&Rect>, by_state: bool) -> Result<Sample> {
        let (population, bounds, states) = match region.map(|region| self.crop(region)).transpose()? {
            Some(part) => (part.population(), part.bounds(), by_state.then(|| part.population_by_state())),
            None => (self.population(), self.bounds(), by_state.then(|| self.population_by_state())),
        };
        Ok(Sample { generation: self.generation().clone(), population, bounds, states })
    }
}
