//! The store in which the histories of one region are kept.

use crate::error::Result;
use crate::geometry::Rect;
use crate::limits::JobLimits;
use crate::number::Int;
use crate::store::{Id, Keep, Roots, Store};
use crate::tree::{Combine, Extent, Tree};

/// The store is collected when it has this many bytes, and has grown by this factor since it last was.
const LEAST_BYTES_TO_COLLECT: usize = 1 << 27;
const GROWTH_BEFORE_COLLECTING: usize = 4;

pub(crate) struct Histories {
    pub store: Store,
    /// The box around the region.
    pub region: Rect,
    /// The cells of the region. All histories are of a tree of its level, and are empty outside it.
    pub mask: Tree,
    /// The last name that was given out.
    serial: u32,
    bytes_in_use: usize,
}

impl Histories {
    /// For histories of some rectangles over up to this many generations. The store takes all of the limits' budget for its own.
    pub fn new(areas: &[Rect], generations: &Int, planes: usize, limits: &JobLimits) -> Result<Self> {
        let mut store = Store::obeying(planes, limits);
        let region = areas.iter().cloned().reduce(|all, area| all.union(&area)).unwrap_or(Rect::EMPTY);
        let mut mask = Tree::EMPTY;
        for area in areas {
            let cells = store.rectangle(area, 1)?;
            mask = store.combine(Combine::Union, mask, cells)?;
        }
        // While a history is wider than it is long, it is padded and cropped like any tree.
        let mask = store.pad(mask, generations.bits() + 1)?;
        Ok(Self { store, region, mask, serial: 0, bytes_in_use: 0 })
    }

    pub fn extent(&self, exponent: u32) -> Extent {
        Extent { level: self.mask.level, exponent }
    }

    /// A name for memos that no others have.
    pub fn new_name(&mut self) -> Id {
        self.serial += 1;
        Id::value(self.serial)
    }

    /// The mask for the middle square of this level.
    pub fn mask_at(&mut self, level: u32) -> Result<Id> {
        Ok(self.store.middle(self.mask, level)?.root)
    }

    /// The history of the middle square of this level, as one of the usual level. It is at most a quarter as long as wide.
    pub fn resized(&mut self, history: Id, level: u32) -> Result<Id> {
        Ok(self.store.middle(Tree { root: history, level }, self.mask.level)?.root)
    }

    /// The cells of a tree in this store that lie within the region, as a history of one generation.
    pub fn frame(&mut self, tree: Tree) -> Result<Id> {
        let square = self.store.middle(tree, self.mask.level)?.root;
        self.store.combine_histories(Combine::Inside, [square, self.mask.root], self.extent(0))
    }

    /// The same for a tree of another store.
    pub fn import_frame(&mut self, source: &Store, tree: Tree) -> Result<Id> {
        let copy = self.store.import_within(source, tree, &self.region)?;
        self.frame(copy)
    }

    pub fn is_collection_due(&self) -> bool {
        let grown = LEAST_BYTES_TO_COLLECT.max(GROWTH_BEFORE_COLLECTING * self.bytes_in_use);
        self.store.cost() > grown.min(self.bytes_in_use.midpoint(self.store.room()))
    }

    /// Drops all memos, and the histories that `roots` do not hold.
    pub fn collect(&mut self, roots: &mut dyn Roots) {
        self.store.collect(&mut (&mut self.mask, roots), Keep::Roots, 1);
        self.bytes_in_use = self.store.cost();
    }
}
