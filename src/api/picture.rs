//! A pattern as a picture or an animation, in a file or in memory.

use std::io::{BufWriter, IntoInnerError, Write};
use std::path::Path;

use super::animation::Animation;
use super::pattern::Pattern;
use crate::error::Result;
use crate::format::Limited;
use crate::platform::output::OutputFile;
use crate::render::{Camera, Image, Picture, PictureFormat, write_svg};

const LARGEST_DEFAULT_SIZE: (u32, u32) = (1200, 900);

/// These need the `image` feature.
impl Pattern {
    /// Saves a `.png` or an `.svg` of the pattern or a `.gif` of its run, atomically, and returns notes for the user.
    /// An animation tells `progress` the parts done and the parts in all.
    ///
    /// ```
    /// use macrolife::{Pattern, Picture};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let mut picture = Picture::default();
    /// picture.frames = Some(6);
    /// let notes = "bo$2bo$3o!".parse::<Pattern>()?.save_picture(folder.path().join("a.gif"), &picture, |_, _| {})?;
    /// assert_eq!(notes, ["it loops smoothly with a multiple of 4 frames"]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn save_picture(
        &self,
        path: impl AsRef<Path>,
        picture: &Picture,
        progress: impl FnMut(u32, u32),
    ) -> Result<Vec<String>> {
        let path = path.as_ref();
        picture.check(path)?;
        let mut file = BufWriter::new(OutputFile::create(path)?);
        let notes = self.write_picture(&mut file, PictureFormat::from_path(path)?, picture, progress)?;
        file.into_inner().map_err(IntoInnerError::into_error)?.commit()?;
        Ok(notes)
    }

    /// Like [`save_picture`](Self::save_picture), to a stream.
    pub fn write_picture(
        &self,
        mut output: impl Write,
        format: PictureFormat,
        picture: &Picture,
        mut progress: impl FnMut(u32, u32),
    ) -> Result<Vec<String>> {
        let picture = &picture.under(self.rule(), format)?;
        let mut notes = Vec::new();
        match format {
            PictureFormat::Gif => {
                Animation::new(self, picture, &mut notes)?.write(output, &mut notes, &mut progress)?
            }
            PictureFormat::Png => {
                let image = self.still(picture, &mut notes)?;
                image.write_png(Limited::new(&mut output, &self.limits.for_job()))?;
            }
            PictureFormat::Svg => {
                let camera = self.camera(picture, &mut notes)?;
                write_svg(self.snapshot.window().view(), &camera, picture.style(), &mut output)?;
            }
        }
        Ok(notes)
    }

    /// The pixels that a PNG of the pattern would have.
    ///
    /// ```
    /// let mut picture = macrolife::Picture::default();
    /// picture.set_colour(1, "red")?;
    /// let image = "o!".parse::<macrolife::Pattern>()?.to_image(&picture)?;
    /// assert_eq!(image.pixel(image.size().0 / 2, image.size().1 / 2), [255, 0, 0]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn to_image(&self, picture: &Picture) -> Result<Image> {
        self.still(&picture.under(self.rule(), PictureFormat::Png)?, &mut Vec::new())
    }

    fn camera(&self, picture: &Picture, notes: &mut Vec<String>) -> Result<Camera> {
        let cells = if picture.main_body { self.main_body()? } else { self.bounds() };
        picture.camera(&self.subject(cells), LARGEST_DEFAULT_SIZE, notes)
    }

    fn still(&self, picture: &Picture, notes: &mut Vec<String>) -> Result<Image> {
        let camera = self.camera(picture, notes)?;
        let _pixels = self.lease_picture(&camera, picture.style(), false)?;
        Ok(self.render_in(&camera, picture.style()))
    }
}
