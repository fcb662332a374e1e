//! Bytes as text.

use std::io::Read;

use crate::error::Result;

/// The input without its byte-order mark, and in UTF-8 if that mark was UTF-16's. Other bytes pass unchanged.
#[cfg(feature = "utf-16")]
pub(crate) fn as_utf8(input: impl Read) -> Result<impl Read> {
    Ok(encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))
}

#[cfg(not(feature = "utf-16"))]
pub(crate) fn as_utf8(mut input: impl Read) -> Result<impl Read> {
    const MARK: &[u8] = "\u{feff}".as_bytes();
    let mut start = Vec::new();
    input.by_ref().take(MARK.len() as u64).read_to_end(&mut start)?;
    match &start[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err(crate::error::Error::missing_feature("UTF-16", "utf-16")),
        MARK => start.clear(),
        _ => {}
    }
    Ok(std::io::Cursor::new(start).chain(input))
}
