//! Reading, saving and drawing cells, which patterns and universes do alike.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use super::limits::Limits;
use super::pattern::Pattern;
use super::universe::Universe;
use crate::board;
use crate::error::Result;
use crate::format::{self, Format, Output};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::render::{self, Camera, Image, Style, Theme, Weights};
use crate::tree::{Runs, Window};

/// Something that has cells.
trait Source {
    /// At least the cells within `area`, or all of them.
    fn window(&self, area: Option<&Rect>) -> Result<Window<'_>>;

    /// For questions that cannot fail. Like a `Vec`, they give up if the system refuses memory.
    fn sure_window(&self, area: &Rect) -> Window<'_> {
        self.window(Some(area)).expect("the system has memory for a copy of the tiles")
    }
}

impl Source for Pattern {
    fn window(&self, _: Option<&Rect>) -> Result<Window<'_>> {
        Ok(self.snapshot.window())
    }
}

impl Source for Universe {
    fn window(&self, area: Option<&Rect>) -> Result<Window<'_>> {
        self.engine.window(area)
    }
}

fn cells_in<'a>(source: &'a dyn Source, area: &Rect) -> impl Iterator<Item = (Point, u8)> + use<'a> {
    let Window { store, tree, .. } = source.sure_window(area);
    Runs::new(store, tree, area).cells()
}

fn to_board(source: &dyn Source, area: &Rect, limits: &Limits) -> Result<Vec<Vec<u8>>> {
    board::write_rows(source.window(Some(area))?.view(), area, limits.budget().cap())
}

fn render(source: &dyn Source, camera: &Camera, style: Style<'_>) -> Image {
    if style.has_hexagons {
        return render(source, &camera.for_squares(), Style { has_hexagons: false, ..style }).as_hexagons(camera);
    }
    render::render(source.sure_window(&camera.covered()).view(), camera, style, &mut Weights::default())
}

impl Pattern {
    /// The smallest rectangle around the cells that are not dead, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.snapshot.bounds()
    }

    /// The number of cells in each state that has any, apart from state 0.
    ///
    /// ```
    /// let wire = macrolife::Pattern::open("patterns/wireworld-clock.rle")?;
    /// assert_eq!(wire.population_by_state()[&1], 1);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn population_by_state(&self) -> BTreeMap<u8, Int> {
        self.snapshot.store.populations(self.snapshot.tree)
    }

    /// The state of a cell: 0 is dead and 1 alive.
    pub fn get(&self, cell: impl Into<Point>) -> u8 {
        self.snapshot.store.state(self.snapshot.tree, &cell.into())
    }

    /// The cells that are not dead, with their states, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (Point, u8)> + use<'_> {
        self.cells_in(&self.bounds().unwrap_or(Rect::EMPTY))
    }

    /// The cells of a rectangle that are not dead, with their states, in reading order.
    pub fn cells_in<'a>(&'a self, area: &Rect) -> impl Iterator<Item = (Point, u8)> + use<'a> {
        cells_in(self, area)
    }

    /// The true states of a rectangle's cells, as rows. Under B0 that takes the background
    /// into account, unlike the other queries.
    pub fn to_board(&self, window: &Rect) -> Result<Vec<Vec<u8>>> {
        to_board(self, window, self.limits())
    }

    /// Saves to a file, atomically, in the format that its extension names; `.gz` compresses.
    /// Returns a note on each thing that the format could not hold, or that Golly will not read.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        self.save_as(&path, Format::from_path(&path)?)
    }

    /// Like [`save`](Self::save), in this format whatever the extension.
    pub fn save_as(&self, path: impl AsRef<Path>, format: Format) -> Result<Vec<String>> {
        self.save_with(path, format, &self.limits().without_stops())
    }

    /// Like [`save_as`](Self::save_as), but stops at the deadline or the cancellation of these limits, and then leaves
    /// any previous file as it was. A file of a megabyte or so is always finished.
    pub fn save_with(&self, path: impl AsRef<Path>, format: Format, limits: &Limits) -> Result<Vec<String>> {
        format::save(self.window(None)?.view(), path.as_ref(), Output::new(format, &limits.for_job()))
    }

    /// Whether the pattern, or one that it was made from by a run or an edit, was read from this file.
    pub fn is_from(&self, path: impl AsRef<Path>) -> bool {
        self.snapshot.metadata.source.as_ref().is_some_and(|source| source.is_at(path.as_ref()))
    }

    /// Fails if the pattern [is from](Self::is_from) this file, and saving it there would lose something that the file
    /// holds, such as a second pattern or a timeline. Every save checks that; this does so before a long run.
    pub fn check_overwrite(&self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        format::check_overwrite(self.window(None)?.view(), path.as_ref(), format)
    }

    /// Writes to a stream, and returns notes as [`save`](Self::save) does.
    pub fn write(&self, output: impl Write, format: Format) -> Result<Vec<String>> {
        self.write_with(output, format, &self.limits().without_stops())
    }

    /// Like [`write`](Self::write), but stops as [`save_with`](Self::save_with) does.
    pub fn write_with(&self, mut output: impl Write, format: Format, limits: &Limits) -> Result<Vec<String>> {
        format::write(self.window(None)?.view(), Output::new(format, &limits.for_job()), &mut output)
    }

    /// Draws what the camera sees: crisp cells when zoomed in, and their density when zoomed out.
    ///
    /// ```
    /// use macrolife::{Camera, Pattern, Rect, Theme};
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let image = glider.render(&Camera::fit(&Rect::new(0, 0, 3, 3), 30, 30)?, Theme::Dark);
    /// assert!(image.is_occupied(15, 5) && !image.is_occupied(5, 5));
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn render(&self, camera: &Camera, theme: Theme) -> Image {
        self.render_in(camera, theme.into())
    }

    pub(super) fn render_in(&self, camera: &Camera, style: Style<'_>) -> Image {
        render(self, camera, style)
    }
}

impl Universe {
    /// The smallest rectangle around the cells that are not dead, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.engine.bounds()
    }

    /// The number of cells in each state that has any, apart from state 0.
    pub fn population_by_state(&self) -> BTreeMap<u8, Int> {
        let Window { store, tree, .. } = self.sure_window(&self.bounds().unwrap_or(Rect::EMPTY));
        store.populations(tree)
    }

    /// The state of a cell: 0 is dead and 1 alive.
    pub fn get(&self, cell: impl Into<Point>) -> u8 {
        self.engine.get(&cell.into())
    }

    /// The cells that are not dead, with their states, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = (Point, u8)> + use<'_> {
        self.cells_in(&self.bounds().unwrap_or(Rect::EMPTY))
    }

    /// The cells of a rectangle that are not dead, with their states, in reading order.
    pub fn cells_in<'a>(&'a self, area: &Rect) -> impl Iterator<Item = (Point, u8)> + use<'a> {
        cells_in(self, area)
    }

    /// The true states of a rectangle's cells, as rows. Under B0 that takes the background
    /// into account, unlike the other queries.
    pub fn to_board(&self, window: &Rect) -> Result<Vec<Vec<u8>>> {
        to_board(self, window, self.limits())
    }

    /// Saves to a file, atomically, in the format that its extension names; `.gz` compresses.
    /// Returns a note on each thing that the format could not hold, or that Golly will not read.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        self.save_as(&path, Format::from_path(&path)?)
    }

    /// Like [`save`](Self::save), in this format whatever the extension.
    pub fn save_as(&self, path: impl AsRef<Path>, format: Format) -> Result<Vec<String>> {
        self.save_with(path, format, &self.limits().without_stops())
    }

    /// Like [`save_as`](Self::save_as), but stops at the deadline or the cancellation of these limits, and then leaves
    /// any previous file as it was. A file of a megabyte or so is always finished.
    pub fn save_with(&self, path: impl AsRef<Path>, format: Format, limits: &Limits) -> Result<Vec<String>> {
        format::save(self.window(None)?.view(), path.as_ref(), Output::new(format, &limits.for_job()))
    }

    /// Writes to a stream, and returns notes as [`save`](Self::save) does.
    pub fn write(&self, output: impl Write, format: Format) -> Result<Vec<String>> {
        self.write_with(output, format, &self.limits().without_stops())
    }

    /// Like [`write`](Self::write), but stops as [`save_with`](Self::save_with) does.
    pub fn write_with(&self, mut output: impl Write, format: Format, limits: &Limits) -> Result<Vec<String>> {
        format::write(self.window(None)?.view(), Output::new(format, &limits.for_job()), &mut output)
    }

    /// Draws what the camera sees, as [`Pattern::render`] does.
    pub fn render(&self, camera: &Camera, theme: Theme) -> Image {
        self.render_in(camera, theme.into())
    }

    pub(super) fn render_in(&self, camera: &Camera, style: Style<'_>) -> Image {
        render(self, camera, style)
    }
}
