//! A borrowed look at a tree, and the queries that patterns and universes share through it.

use super::About;
use crate::number::Int;
use crate::tree::{Store, Tree};

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub store: &'a Store,
    pub tree: Tree,
    pub about: &'a About,
    pub generation: &'a Int,
}

/// Adds the methods that read cells to a type that has `fn view(&self) -> View<'_>`.
macro_rules! queries {
    ($owner:ty) => {
        impl $owner {
            /// The smallest rectangle around the cells that are not dead, if there are any.
            pub fn bounds(&self) -> Option<$crate::Rect> {
                let view = self.view();
                view.store.bounds(view.tree)
            }

            /// The state of a cell: 0 is dead and 1 alive.
            pub fn get(&self, cell: impl Into<$crate::Point>) -> u8 {
                let view = self.view();
                view.store.state(view.tree, &cell.into())
            }

            /// The cells that are not dead, with their states, in reading order.
            pub fn cells(&self) -> impl Iterator<Item = ($crate::Point, u8)> + use<'_> {
                self.cells_in(&self.bounds().unwrap_or($crate::Rect::new(0, 0, 0, 0)))
            }

            /// The cells of a rectangle that are not dead, with their states, in reading order.
            pub fn cells_in<'a>(&'a self, area: &$crate::Rect) -> impl Iterator<Item = ($crate::Point, u8)> + use<'a> {
                let view = self.view();
                view.store.cells(view.tree, area)
            }

            /// The true states of a rectangle's cells, as rows. Under B0 that takes the background
            /// into account, unlike the other queries.
            pub fn to_board(&self, window: &$crate::Rect) -> Result<Vec<Vec<u8>>, $crate::Error> {
                $crate::board::read_window(self.view(), window, self.options().memory_cap())
            }

            /// Saves to a file, atomically, in the format that its extension names; `.gz` compresses.
            /// Returns a note on each thing that the format could not hold.
            pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<Vec<String>, $crate::Error> {
                self.save_as(&path, $crate::Format::from_path(&path)?)
            }

            /// Like [`save`](Self::save), in this format whatever the extension.
            pub fn save_as(
                &self,
                path: impl AsRef<std::path::Path>,
                format: $crate::Format,
            ) -> Result<Vec<String>, $crate::Error> {
                $crate::format::save(self.view(), path.as_ref(), format)
            }

            /// Writes to a stream. Returns a note on each thing that the format could not hold.
            pub fn write(
                &self,
                mut output: impl std::io::Write,
                format: $crate::Format,
            ) -> Result<Vec<String>, $crate::Error> {
                $crate::format::write(self.view(), format, &mut output)
            }
        }
    };
}
pub(crate) use queries;
