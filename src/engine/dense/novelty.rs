//! Watches whether the tiles that are awake keep showing cells that they have shown before.
//!
//! Hashlife wins where they do. Looking adds a few per cent to the work of tiles, whereas trying
//! Hashlife on chaos multiplies it.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;

use super::tiles::Tiles;
use crate::engine::policy::Sample;

/// Hashlife's smallest results are this many generations apart, so it too sees only these.
const STRIDE: u64 = 16;
/// The most tiles that one look hashes, roughly.
const SAMPLE: usize = 128;
/// How many hashes are remembered: enough for a full sample with a period of several hundred looks.
const MOST_SLOTS: usize = 1 << 15;
const LEAST_SLOTS: usize = 1 << 8;

#[derive(Default)]
pub(in crate::engine) struct Novelty {
    /// Parts of hashes, each in the slot that the rest of it names.
    seen: Vec<u16>,
    /// How many have been entered since the table last grew.
    entered: usize,
    /// One in 2^`sparseness` tiles is in the sample.
    sparseness: u32,
    /// Since the last look.
    generations: u64,
}

impl Novelty {
    /// To be called after each generation or pass. Adds what it sees to `sample`.
    #[inline]
    pub fn watch(&mut self, tiles: &Tiles, generations: u64, sample: &mut Sample) {
        self.generations += generations;
        if self.generations >= STRIDE {
            self.generations = 0;
            self.look(tiles, sample);
        }
    }

    fn look(&mut self, tiles: &Tiles, sample: &mut Sample) {
        if self.entered >= self.seen.len() / 2 && self.seen.len() < MOST_SLOTS {
            // A slot is named by the low bits of a hash, so copies of the table keep what it knows.
            self.seen = if self.seen.is_empty() { vec![0; LEAST_SLOTS] } else { self.seen.repeat(2) };
            self.entered = 0;
        }
        let hasher = foldhash::quality::FixedState::default();
        let mut sampled = 0;
        for (tile, awake) in tiles.now.awake.iter().enumerate() {
            // Neighbouring numbers are mostly neighbouring tiles, so they are scattered first.
            let scattered = (tile as u32).wrapping_mul(0x9e37_79b1);
            if scattered > u32::MAX >> self.sparseness || !awake.load(Relaxed) {
                continue;
            }
            let hash = hasher.hash_one(bytemuck::cast_slice::<_, u8>(tiles.planes_of(tile)));
            let slot = hash as usize % self.seen.len();
            let tag = (hash >> 48) as u16;
            let is_new = std::mem::replace(&mut self.seen[slot], tag) != tag;
            self.entered += usize::from(is_new);
            sample.new += u64::from(is_new);
            sampled += 1;
        }
        sample.tiles += sampled as u64;
        if sampled > SAMPLE {
            self.sparseness += (sampled / SAMPLE).ilog2().max(1);
        } else if sampled < SAMPLE / 4 {
            self.sparseness = self.sparseness.saturating_sub(1);
        }
    }
}
