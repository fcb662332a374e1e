//! What a pattern may be wrapped in: a zip file, gzip, an encoding of text, and a forum's or Markdown's code block.

pub(super) mod gzip;
pub(super) mod magic;
pub(super) mod markup;
pub(super) mod text;
#[cfg(feature = "zip")]
pub(super) mod zip;
