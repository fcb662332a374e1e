//! What a file's first bytes say, before they are taken for text.

use nom::Parser;
use nom::bytes::complete::{tag, take_till};
use nom::character::complete::{char, digit1, multispace1};
use nom::combinator::recognize;
use nom::multi::many1_count;

use crate::error::{Error, Result};

/// The bytes that are looked at. They hold a Netpbm header with its comments.
pub(crate) const LENGTH: u64 = 4096;

pub(crate) fn is_zip(start: &[u8]) -> bool {
    matches!(start, [b'P', b'K', 3 | 5, 4 | 6, ..])
}

/// Refuses the kinds of file that people mistake for ones that can be read.
pub(crate) fn check(start: &[u8]) -> Result<()> {
    let cause = match start {
        _ if is_zip(start) => "this is a zip archive within another archive; unpack it first",
        [b'B', b'Z', b'h', _, b'1', b'A', ..]
        | [0xfd, b'7', b'z', ..]
        | [b'7', b'z', 0xbc, ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..] => "this is compressed, but not with gzip; unpack it first",
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => "this is a binary NumPy array; save it with numpy.savetxt instead",
        [0x89, b'P', b'N', b'G', ..] | [b'G', b'I', b'F', b'8', _, b'a', ..] | [0xff, 0xd8, 0xff, ..] => OTHER_IMAGE,
        _ if ["P2", "P3", "P5", "P6"].iter().any(|kind| is_bitmap(start, kind)) => OTHER_IMAGE,
        _ => return Ok(()),
    };
    Err(Error::syntax(cause))
}

const OTHER_IMAGE: &str = "format not recognised: this is an image, and only black and white PBM images are read";

/// Whether a Netpbm image of this kind starts here. The size tells it from a title such as "P4 oscillator".
pub(crate) fn is_bitmap(start: &[u8], kind: &str) -> bool {
    let comment = || recognize((char('#'), take_till(|byte| byte == b'\n' || byte == b'\r')));
    let gap = || many1_count(multispace1.or(comment()));
    (tag::<_, _, ()>(kind), gap(), digit1, gap(), digit1, multispace1).parse(start).is_ok()
}
