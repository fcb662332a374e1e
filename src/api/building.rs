//! New patterns from old ones: later, labelled, or from the present cells of a universe.

use super::comparison::Comparison;
use super::pattern::Pattern;
use super::universe::Universe;
#[cfg(feature = "analysis")]
use super::{
    census::Census, events::Event, events::Occurrence, identity::Identity, matches::MatchList, matches::Matches,
};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect, Transform};
use crate::number::Int;
use crate::rule::Rule;

impl Pattern {
    /// The pattern this many generations later. For several steps, a [`Universe`] is faster, as it keeps its caches.
    ///
    /// ```
    /// let glider: macrolife::Pattern = "bo$2bo$3o!".parse()?;
    /// assert_eq!(glider.advanced(400)?, glider.translate((100, 100))?);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn advanced(&self, generations: impl Into<Int>) -> Result<Self> {
        let generations = generations.into();
        if generations == 0 {
            return Ok(self.derived(self.snapshot.clone()));
        }
        let mut life = Universe::new(self.clone())?;
        life.advance(generations)?;
        life.into_pattern()
    }

    /// Whether the other has each of this pattern's cells, in the same state. The two must be able to [combine](Self::union).
    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        Ok(self.difference(other)?.is_empty())
    }

    /// Just the cells that are in this state, which they keep.
    pub fn only_state(&self, state: u8) -> Result<Self> {
        self.rule().check_state(state)?;
        if state == 0 {
            return Err(Error::invalid("state 0 is that of empty space, and cannot be selected"));
        }
        self.map_states(|other| if other == state { state } else { 0 })
    }

    /// The same cells in other states, which the rule must have. Empty space stays empty.
    ///
    /// ```
    /// let wire = macrolife::Pattern::open("patterns/wireworld-clock.rle")?;
    /// let cells = wire.map_states(|_| 1)?.with_rule("B3/S23".parse()?)?;
    /// assert_eq!(cells.population(), wire.population());
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn map_states(&self, new_state: impl Fn(u8) -> u8) -> Result<Self> {
        for state in self.snapshot.store.states(self.snapshot.tree) {
            self.rule().check_state(new_state(state))?;
        }
        let cells = self.snapshot.with_metadata(self.snapshot.metadata.for_other_cells());
        Ok(self.derived(cells.map(&self.limits.for_job(), |store, tree| store.map_states(tree, new_state))?))
    }

    /// The same pattern with this [name](Self::name), or with none if it is empty.
    pub fn with_name(&self, name: &str) -> Self {
        self.derived(self.snapshot.with_metadata(self.snapshot.metadata.with_name(name)))
    }

    /// The same pattern with these [comments](Self::comments). Each may have several lines. The name stays.
    pub fn with_comments<T: AsRef<str>>(&self, comments: impl IntoIterator<Item = T>) -> Self {
        self.derived(self.snapshot.with_metadata(self.snapshot.metadata.with_comments(comments)))
    }
}

/// Gives a universe those methods of a pattern, by way of a copy of its cells.
macro_rules! as_on_pattern {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("[`Pattern::", stringify!($name), "`] of the present cells.")]
        pub fn $name(&self, $($argument: $type),*) -> Result<$result> {
            self.to_pattern()?.with_limits(self.limits().clone()).$name($($argument),*)
        }
    )*};
}

/// These leave the universe as it is. All but `crop` copy its cells, so for several of them call
/// [`to_pattern`](Self::to_pattern) once.
impl Universe {
    /// The cells within a rectangle. The cost does not depend on the cells outside it.
    pub fn crop(&self, area: &Rect) -> Result<Pattern> {
        let cells = self.engine.window(Some(area))?.view().crop(area, &self.limits().for_job())?;
        Ok(Pattern::new(cells, &self.limits().without_stops()))
    }

    as_on_pattern! {
        translate(offset: impl Into<Point>) -> Pattern;
        transform(transform: Transform) -> Pattern;
        at_origin() -> Pattern;
        only_state(state: u8) -> Pattern;
        live_cells() -> Pattern;
        with_rule(rule: Rule) -> Pattern;
        compare(other: &Pattern, listed: usize) -> Comparison;
        is_subset(other: &Pattern) -> bool;
    }

    #[cfg(feature = "analysis")]
    as_on_pattern! {
        find(needle: &Pattern) -> Pattern;
        find_any(needle: &Pattern, any_orientation: bool, any_phase: bool, listed: usize) -> Matches;
        find_all(needle: &Pattern, any_orientation: bool, any_phase: bool) -> MatchList;
        replace(needle: &Pattern, replacement: &Pattern, any_orientation: bool, any_phase: bool) -> Pattern;
        rewind(generations: impl Into<Int>) -> Pattern;
        canonical(any_phase: bool) -> Pattern;
        main_body() -> Option<Rect>;
        identify() -> Identity;
        census() -> Census;
        census_now() -> Census;
        when(event: &Event, to: impl Into<Int>) -> Option<Occurrence>;
    }
}
