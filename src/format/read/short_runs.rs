//! The fast way through RLE: runs of states 0 and 1, with counts of up to two digits.
//!
//! Nearly all of a large file is these. No branch here depends on the cells, and the compiler
//! vectorises the reading of the text.

use crate::cells::set_bits;
use crate::kernel::{InstructionSet, SimdBackend, with_backend};

/// The bytes that are read at once.
const CHUNK: usize = 64;
/// A count's digits lie before its letter.
const MOST_DIGITS: usize = 2;
/// Every run writes this many cells, and the next one overwrites those that are too many.
const LONGEST_LIVE_RUN: usize = 16;
const LONGEST_RUNS: [[u8; LONGEST_LIVE_RUN]; 2] = [[0; LONGEST_LIVE_RUN], [1; LONGEST_LIVE_RUN]];
/// The cells that are gathered before they are packed.
const ROOM: usize = 1 << 12;
/// The most cells in a chunk: runs such as `99b`.
const CHUNK_CELLS: usize = CHUNK.div_ceil(MOST_DIGITS + 1) * 99;

/// What each byte of a chunk stands for.
struct Chunk {
    /// The length of the run that ends there, if any does.
    lengths: [u8; CHUNK],
    states: [u8; CHUNK],
    /// A bit for each byte at which a run ends.
    runs: u64,
    /// The bytes that make whole short runs.
    taken: usize,
}

impl Chunk {
    #[inline(always)]
    fn read(backend: impl SimdBackend, text: &[u8]) -> Self {
        let mut window = [0; MOST_DIGITS + CHUNK];
        match text.first_chunk::<CHUNK>() {
            Some(whole) => window[MOST_DIGITS..].copy_from_slice(whole),
            None => window[MOST_DIGITS..][..text.len()].copy_from_slice(text),
        }
        let [mut lengths, mut states, mut stops] = [[0; CHUNK]; 3];
        for at in 0..CHUNK {
            let (tens, ones, byte) = (window[at].wrapping_sub(b'0'), window[at + 1].wrapping_sub(b'0'), window[at + 2]);
            let (has_count, has_tens) = (ones < 10, (ones < 10) & (tens < 10));
            let count = if has_count { ones } else { 1 } + if has_tens { tens } else { 0 } * 10;
            let is_live = (byte == b'o') | (byte == b'A');
            let is_dead = (byte == b'b') | (byte == b'.');
            let is_run = (count != 0) & (is_dead | is_live & (count <= LONGEST_LIVE_RUN as u8));
            let is_break = !has_count & ((byte == b'\n') | (byte == b'\r'));
            lengths[at] = if is_run { count } else { 0 };
            states[at] = is_live.into();
            stops[at] = u8::from(!(is_run | is_break | byte.is_ascii_digit() & !has_tens));
        }
        let stop = backend.pack(&stops).trailing_zeros() as usize;
        let unfinished = text[..stop].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let runs = backend.pack(&lengths) & !u64::MAX.unbounded_shl(stop as u32);
        Self { lengths, states, runs, taken: stop - unfinished }
    }
}

/// Reads a stretch of one row at a time.
pub(crate) struct ShortRuns {
    instructions: InstructionSet,
    /// A byte for each cell. They are all zero between stretches.
    cells: Box<[u8; ROOM + LONGEST_LIVE_RUN]>,
    words: [u64; ROOM / 64],
}

/// What some runs came to.
pub(crate) struct Stretch<'a> {
    pub bytes: usize,
    /// The cell after the last.
    pub end: usize,
    pub words: &'a [u64],
}

impl ShortRuns {
    pub fn new() -> Self {
        let cells = Box::new([0; ROOM + LONGEST_LIVE_RUN]);
        Self { instructions: InstructionSet::best(), cells, words: [0; ROOM / 64] }
    }

    /// A quick look, which spares other runs the cost of a chunk.
    pub fn may_start(text: &[u8]) -> bool {
        let letter = text.iter().take(MOST_DIGITS + 1).find(|byte| !byte.is_ascii_digit());
        matches!(letter, Some(b'b' | b'o' | b'.' | b'A'))
    }

    /// Takes runs from the start of `text`, and puts them from cell `first` on, which is in the first word.
    pub fn read(&mut self, text: &[u8], first: usize) -> Stretch<'_> {
        let (bytes, end) = with_backend!(self.instructions, backend => {
            let (bytes, end) = self.spell_out(backend, text, first);
            for (word, cells) in self.words[..end.div_ceil(64)].iter_mut().zip(self.cells.as_chunks_mut().0) {
                *word = backend.pack(cells);
                *cells = [0; 64];
            }
            (bytes, end)
        });
        Stretch { bytes, end, words: &self.words[..end.div_ceil(64)] }
    }

    /// Returns the bytes taken, and the cell after the last.
    #[inline(always)]
    fn spell_out(&mut self, backend: impl SimdBackend, text: &[u8], first: usize) -> (usize, usize) {
        let cells = &mut *self.cells;
        let (mut taken, mut end) = (0, first);
        while end + CHUNK_CELLS < ROOM {
            let chunk = Chunk::read(backend, &text[taken..]);
            for at in set_bits(chunk.runs) {
                let run = &LONGEST_RUNS[usize::from(chunk.states[at] & 1)];
                cells[end % ROOM..][..LONGEST_LIVE_RUN].copy_from_slice(run);
                end += usize::from(chunk.lengths[at]);
            }
            taken += chunk.taken;
            if chunk.taken < CHUNK - MOST_DIGITS {
                break;
            }
        }
        cells[end..][..LONGEST_LIVE_RUN].fill(0);
        (taken, end)
    }
}
