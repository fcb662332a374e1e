//! The Hashlife recursion, on batches of squares.
//!
//! The result of a square of level k is its centre, of level k - 1, after 2^(k-2) generations, or
//! after the job's step if that is less. Working on a batch at each stage lets the cache misses of
//! many lookups overlap, which is where the time goes.
//!
//! A square is `N` layers whose union it is: one, or two for glider streams. Its result is kept in
//! a *slot*: the square's own node for one layer at its full step, and otherwise a memo.
//!
//! Nothing here makes room in the store. When it is full, or work must stop, the recursion unwinds
//! with [`Halt`]; the results found so far stay, so running it again is cheap.

use std::sync::atomic::{AtomicBool, Ordering::*};
use std::time::Instant;

use super::parallel::Crew;
use super::stream;
use crate::kernel::{Kernel, Scratch};
use crate::options::Options;
use crate::tree::{Cursors, EMPTY, Full, Id, LEAF_LEVEL, Memoised, Store, UNSOLVED, VALUE, Writer, deeper};

/// The level that the kernel steps.
pub(super) const BASE_LEVEL: u32 = LEAF_LEVEL + 1;
/// How many squares go through the stages together.
pub(super) const CHUNK: usize = 128;
/// The result of a slot that is on some thread's list. It is only a hint.
const CLAIMED: Id = UNSOLVED - 1;
/// The work of stepping a base square, in units of one larger square.
const BASE_WORK: u64 = 4;
const WORK_BETWEEN_CHECKS: u64 = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Halt {
    Full,
    /// A limit was reached, or another thread halted.
    Interrupted,
}

impl From<Full> for Halt {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

/// 2^`exponent` generations. Only a single generation may start from an `odd` one.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub exponent: u32,
    pub odd: bool,
}

/// What all threads share during one attempt at a step.
pub(super) struct Job<'a> {
    pub store: &'a Store,
    pub kernel: &'a Kernel,
    pub options: &'a Options,
    pub step: Step,
    pub chunk: usize,
    pub pause_at: Instant,
    pub crew: Option<&'a Crew>,
    pub halted: AtomicBool,
}

impl Job<'_> {
    fn is_full_step(&self, level: u32) -> bool {
        level - 2 <= self.step.exponent
    }

    fn slot_is_square<const N: usize>(&self, level: u32) -> bool {
        N == 1 && self.is_full_step(level)
    }

    fn slot_key<const N: usize>(&self, level: u32, square: [Id; N]) -> [Id; 4] {
        let step = VALUE | self.step.exponent.min(level - 2) << 1 | u32::from(self.step.odd);
        match square[..] {
            [EMPTY] | [EMPTY, EMPTY] => [EMPTY; 4],
            [a, b] => [a, b, step, Memoised::LayeredStep as Id],
            _ => [square[0], EMPTY, step, Memoised::Step as Id],
        }
    }

    /// The layers that lead a memo's key.
    #[inline(always)]
    fn layers<const N: usize>(&self, memo: Id) -> [Id; N] {
        let key = self.store.children(memo);
        std::array::from_fn(|layer| key[layer])
    }
}

/// The buffers of one chunk. They only grow.
#[derive(Default)]
struct Frame {
    slots: Vec<Id>,
    squares: Vec<Id>,
    keys: Vec<Id>,
    joined: Vec<Id>,
    parts: Vec<Id>,
    stages: [Stage; 2],
}

/// The buffers of one call of [`Worker::solve`].
#[derive(Default)]
struct Stage {
    keys: Vec<Id>,
    slots: Vec<Id>,
    unsolved: Vec<Id>,
    results: Vec<Id>,
}

/// The start of a buffer, as `len` items that are each some ids.
#[inline(always)]
fn view<T: bytemuck::Pod>(buffer: &mut Vec<Id>, len: usize) -> &mut [T] {
    let words = len * size_of::<T>() / size_of::<Id>();
    if buffer.len() < words {
        buffer.resize(words, EMPTY);
    }
    bytemuck::cast_slice_mut(&mut buffer[..words])
}

/// The ids behind [`view`] for `len` groups of `K` squares of `N` layers.
#[inline(always)]
fn groups<const N: usize, const K: usize>(buffer: &mut Vec<Id>, len: usize) -> &mut [[[Id; N]; K]] {
    view::<Id>(buffer, len * K * N).as_chunks_mut().0.as_chunks_mut().0
}

/// Like [`groups`], with a key for each layer.
#[inline(always)]
fn key_groups<const N: usize, const K: usize>(buffer: &mut Vec<Id>, len: usize) -> &mut [[[[Id; 4]; N]; K]] {
    view::<[Id; 4]>(buffer, len * K * N).as_chunks_mut().0.as_chunks_mut().0
}

/// One thread's state.
pub(super) struct Worker {
    cursors: Cursors,
    pub scratch: Scratch,
    #[allow(clippy::vec_box, reason = "a frame moves in and out for every chunk")]
    frames: Vec<Box<Frame>>,
    /// The slots that unwinding passed, for the collector to keep.
    pub in_flight: Vec<Id>,
    pub work: u64,
    next_check: u64,
    /// The recent work for each square of a level, its descendants included.
    pub costs: [u32; 64],
}

impl Worker {
    pub fn new(kernel: &Kernel) -> Self {
        let (frames, in_flight) = (Vec::new(), Vec::new());
        Self {
            cursors: Cursors::default(),
            scratch: kernel.scratch(),
            frames,
            in_flight,
            work: 0,
            next_check: 0,
            costs: [1; 64],
        }
    }

    #[inline(always)]
    pub fn writer<'a>(&'a mut self, job: &Job<'a>) -> Writer<'a> {
        job.store.writer(&mut self.cursors, job.crew.is_some())
    }

    pub fn result<const N: usize>(&mut self, job: &Job<'_>, level: u32, square: [Id; N]) -> Result<[Id; N], Halt> {
        Ok(self.solve(job, level, &[square], &mut Stage::default())?[0])
    }

    /// The results of some squares, which need not be distinct.
    #[inline(always)]
    fn solve<'s, const N: usize>(
        &mut self,
        job: &Job<'_>,
        level: u32,
        squares: &[[Id; N]],
        stage: &'s mut Stage,
    ) -> Result<&'s [[Id; N]], Halt> {
        let store = job.store;
        let slots: &[Id] = if job.slot_is_square::<N>(level) {
            squares.as_flattened()
        } else {
            let (keys, slots) = (view(&mut stage.keys, squares.len()), view(&mut stage.slots, squares.len()));
            keys.iter_mut().zip(squares).for_each(|(key, &square)| *key = job.slot_key(level, square));
            self.writer(job).nodes(keys, slots)?;
            slots
        };
        store.note_reuse(slots);

        let results = view::<Id>(&mut stage.results, slots.len() * N);
        let unsolved = view::<Id>(&mut stage.unsolved, slots.len());
        // At first, take only the slots that nobody has claimed; claiming them drops duplicates.
        // Another thread's slots come second, and are solved again rather than waited for.
        let mut count = 0;
        let mut all = 0;
        for (result, &slot) in results.iter_mut().zip(slots) {
            *result = store.result(slot).load(Acquire);
            all = all.max(*result);
            if *result == UNSOLVED {
                store.result(slot).store(CLAIMED, Relaxed);
                unsolved[count] = slot;
                count += 1;
            }
        }
        while all >= CLAIMED {
            if let Err(halt) = self.solve_slots::<N>(job, level, &unsolved[..count]) {
                for &slot in &unsolved[..count] {
                    if store.result(slot).load(Relaxed) == CLAIMED {
                        store.result(slot).store(UNSOLVED, Relaxed);
                    }
                }
                self.in_flight.extend(slots);
                return Err(halt);
            }
            all = 0;
            for (result, &slot) in results.iter_mut().zip(slots) {
                *result = store.result(slot).load(Acquire);
                all = all.max(*result);
            }
            if all >= CLAIMED {
                let mut left: Vec<Id> =
                    slots.iter().zip(&*results).filter(|pair| *pair.1 >= CLAIMED).map(|pair| *pair.0).collect();
                left.sort_unstable();
                left.dedup();
                count = left.len();
                unsolved[..count].copy_from_slice(&left);
            }
        }
        if N > 1 {
            for at in (0..slots.len()).rev() {
                let layers = job.layers::<N>(results[at]);
                results[at * N..][..N].copy_from_slice(&layers);
            }
        }
        Ok(results.as_chunks().0)
    }

    /// Finds and records the results of distinct slots, sharing the work if it is worth it.
    fn solve_slots<const N: usize>(&mut self, job: &Job<'_>, level: u32, mut slots: &[Id]) -> Result<(), Halt> {
        while !slots.is_empty() {
            let cost = level.min(63) as usize;
            if let Some(crew) = job.crew.filter(|crew| crew.wants(slots.len(), self.costs[cost])) {
                let halves = slots.split_at(slots.len() / 2);
                return crew
                    .fork(self, job, [halves.0, halves.1], |worker, slots| worker.solve_slots::<N>(job, level, slots));
            }
            let (chunk, rest) = slots.split_at(slots.len().min(job.chunk));
            let before = self.work;
            self.count_work(job, chunk.len() as u64 * if level == BASE_LEVEL { BASE_WORK } else { 1 })?;
            let mut frame = self.frames.pop().unwrap_or_default();
            let solved = deeper(level, || self.solve_chunk::<N>(job, level, chunk, &mut frame));
            self.frames.push(frame);
            solved?;
            if job.crew.is_some() {
                let each = ((self.work - before) as f32 / chunk.len() as f32) as u32;
                self.costs[cost] = (self.costs[cost] - self.costs[cost] / 4).saturating_add(each / 4);
            }
            slots = rest;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn count_work(&mut self, job: &Job<'_>, work: u64) -> Result<(), Halt> {
        self.work += work;
        if self.work >= self.next_check {
            self.next_check = self.work + WORK_BETWEEN_CHECKS;
            if job.options.check().is_err() || Instant::now() >= job.pause_at {
                return Err(Halt::Interrupted);
            }
        }
        if job.halted.load(Relaxed) { Err(Halt::Interrupted) } else { Ok(()) }
    }

    fn solve_chunk<const N: usize>(
        &mut self,
        job: &Job<'_>,
        level: u32,
        chunk: &[Id],
        frame: &mut Frame,
    ) -> Result<(), Halt> {
        let store = job.store;
        frame.slots.clear();
        frame.slots.extend(chunk.iter().filter(|&&slot| store.result(slot).load(Relaxed) >= CLAIMED));
        if N > 1 {
            self.solve_independent(job, level, frame)?;
        }
        let len = frame.slots.len();
        let squares = groups::<N, 1>(&mut frame.squares, len).as_flattened_mut();
        for (square, &slot) in squares.iter_mut().zip(&frame.slots) {
            *square = if job.slot_is_square::<N>(level) { [slot; N] } else { job.layers(slot) };
            for child in square.iter().flat_map(|&layer| store.children(layer)) {
                if level == BASE_LEVEL { store.prefetch_leaf(child) } else { store.prefetch_node(child) }
            }
        }
        if level == BASE_LEVEL {
            self.step_base_squares::<N>(job, len, frame)?;
        } else {
            self.step_squares::<N>(job, level, len, frame)?;
        }
        Ok(self.record::<N>(job, &frame.slots, &mut frame.joined, &mut frame.keys)?)
    }

    /// Leaves the results of `frame.squares` in `frame.joined`.
    #[inline(always)]
    fn step_squares<const N: usize>(
        &mut self,
        job: &Job<'_>,
        level: u32,
        len: usize,
        frame: &mut Frame,
    ) -> Result<(), Halt> {
        let store = job.store;
        let squares = groups::<N, 1>(&mut frame.squares, len).as_flattened();
        let [first_stage, second_stage] = &mut frame.stages;

        // First stage: nine overlapping squares, advanced by half the step, or not at all.
        let full_step = job.is_full_step(level);
        let nine = groups::<N, 9>(&mut frame.parts, len);
        let halfway = if full_step {
            let keys = key_groups::<N, 5>(&mut frame.keys, len);
            for (keys, square) in keys.iter_mut().zip(squares) {
                for layer in 0..N {
                    let [_, n, _, w, c, e, _, s, _] = overlapping(store, square[layer]);
                    [keys[0][layer], keys[1][layer], keys[2][layer], keys[3][layer], keys[4][layer]] = [n, w, c, e, s];
                }
            }
            let five = groups::<N, 5>(&mut frame.joined, len);
            self.writer(job).nodes(keys.as_flattened().as_flattened(), five.as_flattened_mut().as_flattened_mut())?;
            for ((nine, &[n, w, c, e, s]), square) in nine.iter_mut().zip(&*five).zip(squares) {
                let corners = square.map(|layer| store.children(layer));
                let corner = |quadrant: usize| std::array::from_fn(|layer| corners[layer][quadrant]);
                *nine = [corner(0), n, corner(1), w, c, e, corner(2), s, corner(3)];
            }
            self.solve(job, level - 1, nine.as_flattened(), first_stage)?
        } else {
            let keys = key_groups::<N, 9>(&mut frame.keys, len);
            for (keys, square) in keys.iter_mut().zip(squares) {
                for layer in 0..N {
                    keys.iter_mut().zip(overlapping(store, square[layer])).for_each(|(key, part)| key[layer] = part);
                }
            }
            self.centres(
                job,
                level - 1,
                keys.as_flattened_mut().as_flattened_mut(),
                nine.as_flattened_mut().as_flattened_mut(),
                &mut first_stage.keys,
            )?;
            nine.as_flattened()
        };

        // Second stage: four squares of those nine, advanced by the rest of the step.
        let keys = key_groups::<N, 4>(&mut frame.keys, len);
        for (keys, nine) in keys.iter_mut().zip(halfway.as_chunks::<9>().0) {
            *keys = [0, 1, 3, 4].map(|at| std::array::from_fn(|layer| [0, 1, 3, 4].map(|part| nine[at + part][layer])));
        }
        let four = groups::<N, 4>(&mut frame.joined, len).as_flattened_mut();
        let finished = match self.writer(job).nodes(keys.as_flattened().as_flattened(), four.as_flattened_mut()) {
            Ok(()) => self.solve(job, level - 1, four, second_stage),
            Err(Full) => Err(Halt::Full),
        };
        let joined = finished.and_then(|finished| {
            let keys = key_groups::<N, 1>(&mut frame.keys, len).as_flattened_mut();
            for (keys, four) in keys.iter_mut().zip(finished.as_chunks::<4>().0) {
                *keys = std::array::from_fn(|layer| four.map(|quadrant| quadrant[layer]));
            }
            Ok(self.writer(job).nodes(keys.as_flattened(), view(&mut frame.joined, len * N))?)
        });
        if joined.is_err() && full_step {
            self.in_flight.extend(&if N == 1 { &frame.parts } else { &first_stage.slots }[..len * 9]);
        }
        joined
    }

    /// The centres of squares of this level, given their keys.
    fn centres(
        &mut self,
        job: &Job<'_>,
        level: u32,
        keys: &mut [[Id; 4]],
        centres: &mut [Id],
        words: &mut Vec<Id>,
    ) -> Result<(), Full> {
        let store = job.store;
        if level > BASE_LEVEL {
            keys.as_flattened().iter().for_each(|&child| store.prefetch_node(child));
            keys.iter_mut().for_each(|key| *key = store.centre(*key));
            return self.writer(job).nodes(keys, centres);
        }
        let planes = view::<[u32; 32]>(words, keys.len() * store.planes());
        for (leaf, &key) in planes.chunks_exact_mut(store.planes()).zip(&*keys) {
            leaf.iter_mut().enumerate().for_each(|(plane, rows)| *rows = store.block(key, plane).window(16, 16));
        }
        self.writer(job).leaves(planes.as_flattened(), centres)
    }

    /// Leaves the results of `frame.squares`, which are made of leaves, in `frame.joined`.
    fn step_base_squares<const N: usize>(&mut self, job: &Job<'_>, len: usize, frame: &mut Frame) -> Result<(), Full> {
        let store = job.store;
        let generations = 1 << job.step.exponent.min(BASE_LEVEL - 2);
        let leaves = view::<[u32; 32]>(&mut frame.keys, len * N * store.planes());
        for (leaf, square) in leaves.chunks_exact_mut(N * store.planes()).zip(frame.squares.chunks_exact(N)) {
            if let &[forward, backward] = square {
                leaf.copy_from_slice(&stream::step_and_split(job, [forward, backward], generations, &mut self.scratch));
                continue;
            }
            let quadrants = store.children(square[0]).map(|leaf| store.rows(leaf));
            let planes = job.kernel.advance_square(quadrants, generations, job.step.odd, &mut self.scratch);
            leaf.iter_mut().zip(planes).for_each(|(rows, plane)| *rows = plane.window(16, 16));
        }
        self.writer(job).leaves(leaves.as_flattened(), view(&mut frame.joined, len * N))
    }

    /// Solves the slots whose two layers cannot interact, a layer at a time, and drops them.
    fn solve_independent(&mut self, job: &Job<'_>, level: u32, frame: &mut Frame) -> Result<(), Halt> {
        let (mut apart, mut entangled) = (Vec::new(), 0);
        frame.squares.clear();
        for at in 0..frame.slots.len() {
            let slot = frame.slots[at];
            if stream::are_independent(self, job, level, job.layers(slot))? {
                apart.push(slot);
                frame.squares.extend(job.layers::<2>(slot));
            } else {
                frame.slots[entangled] = slot;
                entangled += 1;
            }
        }
        frame.slots.truncate(entangled);
        let results = self.solve::<1>(job, level, frame.squares.as_chunks().0, &mut frame.stages[0])?;
        view(&mut frame.joined, results.len()).copy_from_slice(results.as_flattened());
        Ok(self.record::<2>(job, &apart, &mut frame.joined, &mut frame.keys)?)
    }

    /// Stores each slot's result, the layers of which are in `results`.
    #[inline(always)]
    fn record<const N: usize>(
        &mut self,
        job: &Job<'_>,
        slots: &[Id],
        results: &mut [Id],
        keys: &mut Vec<Id>,
    ) -> Result<(), Full> {
        if N > 1 {
            let keys = view(keys, slots.len());
            keys.iter_mut()
                .zip(results.chunks(N))
                .for_each(|(key, layers)| *key = [layers[0], layers[1], EMPTY, Memoised::Layers as Id]);
            self.writer(job).nodes(keys, &mut results[..slots.len()])?;
        }
        slots.iter().zip(results).for_each(|(&slot, &mut result)| job.store.result(slot).store(result, Release));
        Ok(())
    }
}

/// The keys of the nine squares of half a node's side that tile it with overlaps, in reading order.
#[inline(always)]
pub(super) fn overlapping(store: &Store, node: Id) -> [[Id; 4]; 9] {
    let [nw, ne, sw, se] = store.children(node);
    let [a, b, c, d] = [store.children(nw), store.children(ne), store.children(sw), store.children(se)];
    [
        a,
        [a[1], b[0], a[3], b[2]],
        b,
        [a[2], a[3], c[0], c[1]],
        [a[3], b[2], c[1], d[0]],
        [b[2], b[3], d[0], d[1]],
        c,
        [c[1], d[0], c[3], d[2]],
        d,
    ]
}
