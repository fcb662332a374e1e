//! The cells, in whichever form they have. Questions and edits cost what they touch in any of them.

use super::dense::Tiles;
use super::policy::Form;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::kernel::Kernel;
use crate::number::Int;
use crate::store::{Id, Roots, Store};
use crate::tree::{Holder, Snapshot, Tree};

/// Tiles replace an area square by square, and a tree by its levels. So an area of more cells than this for each tile
/// is left to a tree, which is 64 times what a tile holds.
const REPLACED_CELLS_PER_TILE: u64 = 1 << 18;

/// Trees are trimmed, and lie in the engine's store.
pub(super) enum Field {
    Tree(Tree),
    Tiles(Box<Tiles>),
}

impl Field {
    pub fn form(&self) -> Form {
        match self {
            Self::Tree(_) => Form::Tree,
            Self::Tiles(_) => Form::Tiles,
        }
    }

    /// The cells as one tree, unless they are in tiles.
    pub fn tree(&self) -> Option<Tree> {
        match self {
            &Self::Tree(tree) => Some(tree),
            Self::Tiles(_) => None,
        }
    }

    pub fn tiles(&self) -> Option<&Tiles> {
        match self {
            Self::Tree(_) => None,
            Self::Tiles(tiles) => Some(tiles),
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            &Self::Tree(tree) => tree.is_empty(),
            Self::Tiles(tiles) => tiles.is_empty(),
        }
    }

    pub fn get(&self, store: &Store, cell: &Point) -> u8 {
        match self {
            &Self::Tree(tree) => store.state(tree, cell),
            Self::Tiles(tiles) => tiles.state(cell),
        }
    }

    pub fn population(&self, store: &Store, kernel: &Kernel) -> Int {
        match self {
            &Self::Tree(tree) => store.population(tree),
            Self::Tiles(tiles) => tiles.population(kernel).into(),
        }
    }

    pub fn bounds(&self, store: &Store) -> Option<Rect> {
        match self {
            &Self::Tree(tree) => store.bounds(tree),
            Self::Tiles(tiles) => tiles.bounds(),
        }
    }

    /// A tree of at least the cells within `area`, or of all of them. Tiles keep room for such a copy.
    pub fn window<'a>(&self, store: &'a Store, area: Option<&Rect>) -> Result<(Holder<'a>, Tree)> {
        match self {
            &Self::Tree(tree) => Ok((Holder::Borrowed(store), tree)),
            Self::Tiles(tiles) => {
                let mut made = Box::new(Store::new(store.planes(), &tiles.budget_for_copy()));
                let tree = tiles.to_tree(&mut made, area)?;
                Ok((Holder::Made(made), tree))
            }
        }
    }

    /// Builds all the cells in another store.
    pub fn export(&self, store: &Store, target: &mut Store) -> Result<Tree> {
        match self {
            &Self::Tree(tree) => target.import(store, tree),
            Self::Tiles(tiles) => tiles.to_tree(target, None),
        }
    }

    /// The cells as a tree in the engine's store, which is built if they are in tiles. A collection
    /// spares what is `kept`.
    pub fn copy_as_tree(&self, store: &mut Store, mut kept: &mut dyn Roots) -> Result<Tree> {
        match self {
            &Self::Tree(tree) => Ok(tree),
            Self::Tiles(tiles) => store.with_room(&mut kept, |store, _| tiles.to_tree(store, None)),
        }
    }

    /// Changes the form to a plain tree, and returns that. On failure the form is as it was.
    pub fn make_tree(&mut self, store: &mut Store, kept: &mut dyn Roots) -> Result<Tree> {
        if let Self::Tiles(tiles) = self {
            tiles.lend_room();
        }
        let tree = self.copy_as_tree(store, kept);
        if let Self::Tiles(tiles) = self {
            tiles.take_room_back();
        }
        let tree = tree?;
        *self = Self::Tree(tree);
        Ok(tree)
    }

    /// Replaces the cells with a function of them. On failure they are as they were.
    pub fn change(
        &mut self,
        store: &mut Store,
        kept: &mut dyn Roots,
        change: impl Fn(&mut Store, Tree) -> Result<Tree>,
    ) -> Result<()> {
        let mut tree = self.make_tree(store, kept)?;
        let changed = store.with_room(&mut (&mut tree, kept), |store, (tree, _)| change(store, **tree));
        // A collection renumbers the old tree, whether or not the change then succeeds.
        *self = Self::Tree(*changed.as_ref().unwrap_or(&tree));
        changed.map(drop)
    }

    /// Sets the state of a cell. Tiles that have no place or no room for it give way to a tree.
    pub fn set(&mut self, store: &mut Store, kept: &mut dyn Roots, cell: &Point, state: u8) -> Result<()> {
        if let Self::Tiles(tiles) = self
            && tiles.set(cell, state).is_ok()
        {
            return Ok(());
        }
        self.change(store, kept, |store, tree| store.set_state(tree, cell, state))
    }

    /// Like [`set`](Self::set), for all the cells of a rectangle. Those of `patch` lie within it.
    pub fn replace(&mut self, store: &mut Store, kept: &mut dyn Roots, area: &Rect, patch: &Snapshot) -> Result<()> {
        if let Self::Tiles(tiles) = self
            && &area.width * &area.height <= (tiles.count() + 1) as u64 * REPLACED_CELLS_PER_TILE
            && tiles.replace(area, patch).is_ok()
        {
            return Ok(());
        }
        self.change(store, kept, |store, tree| {
            let patch = store.import(&patch.store, patch.tree)?;
            store.replace_within(tree, area, patch)
        })
    }
}

impl Roots for Field {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        match self {
            Self::Tree(tree) => tree.visit_roots(visit),
            Self::Tiles(_) => {}
        }
    }
}
