//! Marks the metacells that decide a watched region's history, so that a step fails if any of them changes.
//!
//! What happens in a metacell during a tick follows from its neighbourhood. So while the neighbourhoods of a region's
//! metacells stay as they are, each tick has the same history there as the first.

use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Memoised, Store};
use crate::tree::{QUADRANTS, Tree};

/// Each step visits every pin. And a region that is larger seldom stays as it is.
const MOST_PINS: i64 = 1 << 12;

/// What stands in a tree for a metacell that must not change.
pub(super) fn pinned(store: &mut Store, metacell: Id) -> Result<Id> {
    store.join([metacell, EMPTY, EMPTY, Memoised::Pinned.tag()])
}

/// The reverse, if it is pinned.
pub(super) fn under_pin(store: &Store, square: Id) -> Option<Id> {
    if square.is_leaf() {
        return None;
    }
    let [metacell, .., tag] = store.children(square);
    (tag == Memoised::Pinned.tag()).then_some(metacell)
}

/// Some metacells, counted from the centre of their tree.
pub(super) struct Pins(Rect);

impl Pins {
    /// Those within one metacell of this level from a region, unless they are too many. The region is counted in cells,
    /// from the centre of the tree too.
    pub fn around(region: &Rect, level: u32) -> Option<Self> {
        let (left, top) = (&region.left >> level, &region.top >> level);
        let (right, bottom) = ((region.right() - 1) >> level, (region.bottom() - 1) >> level);
        let area = Rect::new(&left, &top, right - &left + 1, bottom - &top + 1).grown(&1.into());
        (&area.width * &area.height <= MOST_PINS).then_some(Self(area))
    }

    pub fn put_in(&self, store: &mut Store, metacells: Tree) -> Result<Tree> {
        self.replace(store, metacells, &pinned)
    }

    pub fn take_out(&self, store: &mut Store, metacells: Tree) -> Result<Tree> {
        self.replace(store, metacells, &|store, square| Ok(under_pin(store, square).expect("a step keeps its pins")))
    }

    fn replace(&self, store: &mut Store, metacells: Tree, new: Replacement<'_>) -> Result<Tree> {
        let Self(area) = self;
        let reach = [&area.left, &area.top, &area.right(), &area.bottom()].map(Int::bits);
        let Tree { root, level } = store.pad(metacells, reach.into_iter().fold(0, u32::max) + 1)?;
        let corner = -Int::power_of_two(level - 1);
        let root = self.replace_in(store, root, level, Point { x: corner.clone(), y: corner }, new)?;
        Ok(Tree { root, level })
    }

    fn replace_in(&self, store: &mut Store, square: Id, level: u32, corner: Point, new: Replacement<'_>) -> Result<Id> {
        let side = Int::power_of_two(level);
        if self.0.intersection(&Rect::new(&corner.x, &corner.y, &side, &side)).is_empty() {
            return Ok(square);
        }
        if level == 0 {
            return new(store, square);
        }
        let half = side >> 1;
        let mut children = store.children(square);
        for (child, (east, south)) in children.iter_mut().zip(QUADRANTS) {
            let corner = Point { x: &corner.x + &half * east, y: &corner.y + &half * south };
            *child = deeper(level, || self.replace_in(store, *child, level - 1, corner, new))?;
        }
        store.join(children)
    }
}

type Replacement<'a> = &'a dyn Fn(&mut Store, Id) -> Result<Id>;
