//! Saving a pattern as a PNG or an animated GIF.

use std::io::{BufWriter, IntoInnerError};
use std::path::Path;

use super::animation::Animation;
use super::pattern::Pattern;
use crate::error::Result;
use crate::format::Limited;
use crate::platform::files::has_extension;
use crate::platform::output::OutputFile;
use crate::render::Picture;

const LARGEST_DEFAULT_SIZE: (u32, u32) = (1200, 900);

impl Pattern {
    /// Saves a `.png` of the pattern or a `.gif` of its run, atomically, and returns notes for the user.
    /// An animation tells `progress` the parts done and the parts in all. Needs the `image` feature.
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
        mut progress: impl FnMut(u32, u32),
    ) -> Result<Vec<String>> {
        let path = path.as_ref();
        picture.check(path)?;
        let mut notes = Vec::new();
        let mut file = BufWriter::new(OutputFile::create(path)?);
        if has_extension(path, "gif") {
            Animation::new(self, picture, &mut notes)?.write(&mut file, &mut notes, &mut progress)?;
        } else {
            let cells = if picture.main_body { self.main_body()? } else { self.bounds() };
            let camera = picture.camera(&self.subject(cells), LARGEST_DEFAULT_SIZE, &mut notes)?;
            let _pixels = self.lease_picture(&camera, false)?;
            self.render(&camera, picture.theme).write_png(Limited::new(&mut file, &self.limits.for_job()))?;
        }
        file.into_inner().map_err(IntoInnerError::into_error)?.commit()?;
        Ok(notes)
    }
}
