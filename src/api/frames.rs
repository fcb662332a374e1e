//! Drawing a universe again and again, as a viewer does.

use std::sync::{Mutex, PoisonError};

use super::universe::Universe;
use crate::error::{Error, Result};
use crate::render::{self, Camera, Image, Theme, Weights};
use crate::tree::Holder;

/// How [`Universe::draw_with`] draws.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    theme: Theme,
    has_hexagons: bool,
    tint: Option<[u8; 3]>,
}

impl Look {
    /// Squares in this theme.
    pub fn new(theme: Theme) -> Self {
        Self { theme, ..Self::default() }
    }

    /// Whether cells are hexagons, each row half a cell to the left of the one above it. The camera's centre is still a
    /// place among the cells, and its zoom is the distance between neighbours.
    pub fn hexagons(self, has_hexagons: bool) -> Self {
        Self { has_hexagons, ..self }
    }

    /// Lays the cells over what the buffer holds, and leaves its other pixels alone. Their colours are mixed half and
    /// half with this red, green and blue.
    pub fn overlay(self, tint: [u8; 3]) -> Self {
        Self { tint: Some(tint), ..self }
    }
}

impl Universe {
    /// Like [`render`](Self::render), into a buffer with red, green, blue and alpha for each of the camera's pixels, in
    /// reading order.
    ///
    /// It is for drawing again and again. From then on the universe remembers how full its squares are, in four bytes for
    /// each. So a picture costs its pixels and a look at what is new since the last, and the
    /// [`population`](Self::population) costs only that look. While a pattern is being stepped as dense tiles, the
    /// cost also follows those in view.
    ///
    /// ```
    /// use macrolife::{Camera, Rect, Theme, Universe};
    ///
    /// let mut life: Universe = "bo!".parse()?;
    /// let mut rgba = [0; 8];
    /// life.draw(&Camera::fit(&Rect::new(0, 0, 2, 1), 2, 1)?, Theme::Light, &mut rgba)?;
    /// assert!(rgba[..4] == [255; 4] && rgba[4] < 128);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn draw(&mut self, camera: &Camera, theme: Theme, rgba: &mut [u8]) -> Result<()> {
        self.draw_with(camera, Look::new(theme), rgba)
    }

    /// Like [`draw`](Self::draw), as hexagons or over another picture.
    pub fn draw_with(&mut self, camera: &Camera, look: Look, rgba: &mut [u8]) -> Result<()> {
        let (width, height) = camera.size();
        let bytes = 4 * width as usize * height as usize;
        if rgba.len() != bytes {
            return Err(Error::invalid(format!("{width}x{height} pixels take {bytes} bytes, not {}", rgba.len())));
        }
        let squares = if look.has_hexagons { camera.for_squares() } else { camera.clone() };
        let mut image = self.squares(&squares, look.theme)?;
        if look.has_hexagons {
            image = image.as_hexagons(camera);
        }
        match look.tint {
            Some(tint) => image.lay_over(rgba, tint),
            None => image.fill_rgba(rgba),
        }
        Ok(())
    }

    fn squares(&mut self, camera: &Camera, theme: Theme) -> Result<Image> {
        let kept = self.weights.get_or_insert_with(Mutex::default).get_mut().unwrap_or_else(PoisonError::into_inner);
        let area = camera.covered();
        if camera.is_zoomed_out()
            && let Some(tiles) = self.engine.loose_tiles(&area)
        {
            return Ok(render::render_tiles(&tiles, &self.engine.metadata().rule, camera, theme.into()));
        }
        let window = self.engine.window(Some(&area))?;
        let weights = if matches!(window.store, Holder::Borrowed(_)) { kept } else { &mut Weights::default() };
        Ok(render::render(window.view(), camera, theme.into(), weights))
    }
}
