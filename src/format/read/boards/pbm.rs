//! A board as a PBM image, plain or binary. Black is alive, as in Golly.

use std::io;

use netpbm::codecs::pnm::PnmDecoder;
use netpbm::{ImageDecoder, ImageError};

use super::rows::Rows;
use crate::error::{Error, Result};
use crate::format::read::reader::{Cells, Reader};

const BLACK: u8 = 0;
/// The decoder holds an image's bytes, its pixels and a copy of them.
const BYTES_PER_PIXEL: u64 = 3;
/// An image with more black than this was probably drawn with white for alive.
const SUSPICIOUS_BLACK_SHARE: f64 = 0.75;

fn explained(error: ImageError) -> Error {
    match error {
        ImageError::IoError(error) if error.kind() != io::ErrorKind::UnexpectedEof => error.into(),
        ImageError::IoError(_) => Error::syntax("the PBM image ends early"),
        error => Error::syntax(format!("the PBM image is damaged: {error}")),
    }
}

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let mut rows = Rows::new(reader, false);
    let mut lease = reader.budget().lease("the image");
    let decoder = PnmDecoder::new(&mut reader.text).map_err(explained)?;
    let (width, count) = (decoder.dimensions().0 as usize, decoder.total_bytes());
    if count == 0 {
        return Err(Error::syntax("the PBM image has no pixels"));
    }
    lease.resize(count.saturating_mul(BYTES_PER_PIXEL).try_into().unwrap_or(usize::MAX))?;
    let mut pixels = vec![BLACK; count as usize];
    decoder.read_image(&mut pixels).map_err(explained)?;
    for row in pixels.chunks(width) {
        row.iter().try_for_each(|&pixel| rows.push(f64::from(pixel == BLACK)))?;
        rows.end_row()?;
    }
    if pixels.iter().filter(|&&pixel| pixel == BLACK).count() as f64 > SUSPICIOUS_BLACK_SHARE * count as f64 {
        reader.note("most of the image is black, which was read as alive; if white is alive, invert it".into());
    }
    if matches!(reader.text.next_item()?, Some(b'0' | b'1')) {
        return Err(Error::syntax("the PBM image has more pixels than its header says"));
    }
    rows.finish(reader)
}
