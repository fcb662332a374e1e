//! The Hashlife recursion, on batches of squares.
//!
//! The result of a square is its centre, of half the side, after as many generations as leave that
//! known, or after the job's step if that is less. Working on a batch at each stage lets the cache
//! misses of many lookups overlap, which is where the time goes.
//!
//! A result is kept in a *slot*: the square's own node at its full step, and otherwise a memo.
//!
//! Nothing here makes room in the store. When it is full, or work must stop, the recursion unwinds.

use super::buffer::Buffer;
use super::helpers::{Helpers, may_offer_task};
use super::job::{BASE_LEVEL, Job, overlapping};
use crate::cells::{Block, LeafPlane};
use crate::engine::costs;
use crate::engine::meter::{Meter, Unwind};
use crate::kernel::{Kernel, Scratch};
use crate::limits::{MILLISECOND, Work};
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Full, Id, OpenStore, Writer};

/// The least work that pays for waking another thread.
const TASK_WORK: Work = MILLISECOND / 2;
/// Levels from here up share one estimate of their work.
const ESTIMATED_LEVELS: usize = 64;
/// Each batch moves its level's estimate this part of the way.
const ESTIMATE_PARTS: Work = 4;

/// The buffers of one batch.
#[derive(Default)]
struct Frame {
    slots: Vec<Id>,
    squares: Buffer<Id>,
    /// The nine parts of each square.
    parts: Buffer<Id>,
    /// The keys to intern, the leaves to intern, and the ids that either gave.
    keys: Buffer<[Id; 4]>,
    leaves: Buffer<LeafPlane>,
    interned: Buffer<Id>,
    stages: [Stage; 2],
}

/// The buffers of one call of [`Worker::solve`].
#[derive(Default)]
struct Stage {
    keys: Buffer<[Id; 4]>,
    memos: Buffer<Id>,
    unsolved: Buffer<Id>,
    results: Buffer<Id>,
}

/// What one thread keeps from job to job.
pub(super) struct Workspace {
    scratch: Scratch,
    #[expect(clippy::vec_box, reason = "a frame moves in and out for every batch")]
    frames: Vec<Box<Frame>>,
    /// The slots that unwinding passed, the innermost first, for the collector to keep.
    pub in_flight: Vec<Id>,
    /// The recent work for each square of a level, its descendants included.
    estimates: [Work; ESTIMATED_LEVELS],
}

impl Workspace {
    pub fn new(kernel: &Kernel) -> Self {
        let estimates = [costs::SQUARE; ESTIMATED_LEVELS];
        Self { scratch: kernel.scratch(), frames: Vec::new(), in_flight: Vec::new(), estimates }
    }
}

/// A moment within a square's full step.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    Start,
    Halfway,
}

/// One thread's part in a job.
pub(super) struct Worker<'a> {
    job: &'a Job<'a>,
    store: Writer<'a>,
    space: &'a mut Workspace,
    /// Set if other threads may take part.
    helpers: Option<&'a Helpers<Workspace>>,
    meter: Meter,
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.meter.report(&self.job.watch);
    }
}

/// Whether a result is still to be found, by this thread or another.
#[inline(always)]
fn is_pending(result: Id) -> bool {
    result >= Id::CLAIMED
}

impl<'a> Worker<'a> {
    pub fn new(
        job: &'a Job<'a>,
        store: Writer<'a>,
        space: &'a mut Workspace,
        helpers: Option<&'a Helpers<Workspace>>,
    ) -> Self {
        Self { job, store, space, helpers, meter: Meter::default() }
    }

    pub fn result(mut self, level: u32, square: Id) -> Result<Id, Unwind> {
        Ok(self.solve(level, &[square], &mut Stage::default())?[0])
    }

    pub fn count(&mut self, work: Work) -> Result<(), Unwind> {
        self.meter.count(&self.job.watch, work)
    }

    /// The four squares of half the side whose centres are the quadrants of a square's centre.
    pub fn around_quadrants(&mut self, level: u32, square: Id, moment: Moment) -> Result<[Id; 4], Unwind> {
        let Frame { keys, leaves, interned, stages: [stage, _], .. } = &mut Frame::default();
        let mut nine = [[EMPTY; 9]];
        match moment {
            Moment::Start => self.centres_of_parts(level - 1, &[square], &mut nine[0], keys, leaves)?,
            Moment::Halfway => {
                self.overlapping_parts(&[square], &mut nine, keys, interned)?;
                let results = self.solve(level - 1, &nine[0], stage)?;
                nine[0].copy_from_slice(results);
            }
        }
        let mut four = [EMPTY; 4];
        self.store.nodes(&in_fours(&nine[0]), &mut four)?;
        Ok(four)
    }

    /// Copies each plane of a square that is made of leaves.
    #[inline(always)]
    pub fn read_base_square(&self, square: Id, planes: &mut [Block]) {
        read_base_square(&self.store, square, planes);
    }

    /// The results of some squares, which need not be distinct.
    #[inline(always)]
    fn solve<'s>(&mut self, level: u32, squares: &[Id], stage: &'s mut Stage) -> Result<&'s [Id], Unwind> {
        let store = *self.store;
        let slots: &[Id] = if self.job.is_full_step(level) {
            squares
        } else {
            let keys = stage.keys.items(squares.len());
            for (key, &square) in keys.iter_mut().zip(squares) {
                *key = self.job.memo_key(square);
            }
            let memos = stage.memos.items(squares.len());
            self.store.nodes(keys, memos)?;
            memos
        };
        store.note_reuse(slots);

        // At first, take only the slots that nobody has claimed; claiming them drops duplicates.
        let results = stage.results.items(slots.len());
        let unsolved = stage.unsolved.items(slots.len());
        let mut claimed = 0;
        let mut highest = EMPTY;
        for (result, &slot) in results.iter_mut().zip(slots) {
            *result = store.result(slot);
            highest = highest.max(*result);
            if *result == Id::UNSOLVED {
                store.set_result(slot, Id::CLAIMED);
                unsolved[claimed] = slot;
                claimed += 1;
            }
        }
        while is_pending(highest) {
            if let Err(unwind) = self.solve_slots(level, &unsolved[..claimed]) {
                self.abandon(&unsolved[..claimed], slots);
                return Err(unwind);
            }
            highest = EMPTY;
            for (result, &slot) in results.iter_mut().zip(slots) {
                *result = store.result(slot);
                highest = highest.max(*result);
            }
            if is_pending(highest) {
                // Another thread's slots are solved again rather than waited for.
                claimed = list_pending(slots, results, unsolved);
            }
        }
        Ok(results)
    }

    #[cold]
    fn abandon(&mut self, claimed: &[Id], slots: &[Id]) {
        for &slot in claimed {
            if self.store.result(slot) == Id::CLAIMED {
                self.store.set_result(slot, Id::UNSOLVED);
            }
        }
        self.space.in_flight.extend(slots);
    }

    /// Finds and records the results of distinct slots, sharing the work if it is worth it.
    fn solve_slots(&mut self, level: u32, mut slots: &[Id]) -> Result<(), Unwind> {
        let estimated = (level as usize).min(ESTIMATED_LEVELS - 1);
        let own_work = self.job.work_at(level);
        while !slots.is_empty() {
            if let Some(helpers) = self.helpers
                && slots.len() >= 2
                && slots.len() as Work * self.space.estimates[estimated] >= TASK_WORK
                && may_offer_task()
            {
                return self.fork(helpers, level, slots);
            }
            let (batch, rest) = slots.split_at(slots.len().min(self.job.batch));
            let work_before = self.meter.total;
            self.meter.count(&self.job.watch, costs::BATCH + batch.len() as Work * own_work)?;
            let mut frame = self.space.frames.pop().unwrap_or_default();
            let solved = deeper(level, || self.solve_batch(level, batch, &mut frame));
            self.space.frames.push(frame);
            solved?;
            if self.helpers.is_some() {
                let each = ((self.meter.total - work_before) as f32 / batch.len() as f32) as Work;
                let estimate = &mut self.space.estimates[estimated];
                *estimate = *estimate - *estimate / ESTIMATE_PARTS + each / ESTIMATE_PARTS;
            }
            slots = rest;
        }
        Ok(())
    }

    /// Solves half of the slots, and offers the other half to an idle thread.
    #[inline(never)]
    fn fork(&mut self, helpers: &'a Helpers<Workspace>, level: u32, slots: &[Id]) -> Result<(), Unwind> {
        let (first, second) = slots.split_at(slots.len() / 2);
        let job = self.job;
        let store = *self.store;
        let estimates = self.space.estimates;
        let solve =
            |worker: &mut Worker<'_>, slots: &[Id]| worker.solve_slots(level, slots).inspect_err(|_| job.watch.halt());
        let help = |space: &mut Workspace| {
            space.estimates = estimates;
            let mut helper = Worker::new(job, store.another_writer(), space, Some(helpers));
            (solve(&mut helper, second), helper.meter.total)
        };
        let (ours, stolen) = rayon_core::join_context(
            |_| solve(self, first),
            |context| context.migrated().then(|| helpers.with(|| Workspace::new(job.kernel), help)),
        );
        let Some((theirs, their_work)) = stolen else {
            ours?;
            return solve(self, second);
        };
        self.meter.total += their_work;
        if theirs == Err(Unwind::Full) { theirs } else { ours.and(theirs) }
    }

    fn solve_batch(&mut self, level: u32, batch: &[Id], frame: &mut Frame) -> Result<(), Unwind> {
        let store = *self.store;
        frame.slots.clear();
        frame.slots.extend(batch.iter().filter(|&&slot| is_pending(store.result(slot))));
        let len = frame.slots.len();
        for (square, &slot) in frame.squares.items(len).iter_mut().zip(&frame.slots) {
            *square = if self.job.is_full_step(level) { slot } else { store.children(slot)[0] };
            for child in store.children(*square) {
                if level == BASE_LEVEL { store.prefetch_leaf(child) } else { store.prefetch_node(child) }
            }
        }
        if level == BASE_LEVEL {
            self.step_base_squares(len, frame)?;
        } else {
            self.step_squares(level, len, frame)?;
        }
        for (&slot, &result) in frame.slots.iter().zip(&*frame.interned.items(len)) {
            store.set_result(slot, result);
        }
        Ok(())
    }

    /// Leaves the results of `frame.squares` in `frame.interned`.
    #[inline(always)]
    fn step_squares(&mut self, level: u32, len: usize, frame: &mut Frame) -> Result<(), Unwind> {
        let Frame { squares, parts, keys, leaves, interned, stages: [first_stage, second_stage], .. } = frame;
        let squares = squares.items(len);
        let nine = parts.groups::<9>(len);

        // Nine overlapping squares advance by half of a full step. A shorter step just takes their centres.
        let is_full_step = self.job.is_full_step(level);
        let halfway = if is_full_step {
            self.overlapping_parts(squares, nine, keys, interned)?;
            self.solve(level - 1, nine.as_flattened(), first_stage)?
        } else {
            self.centres_of_parts(level - 1, squares, nine.as_flattened_mut(), keys, leaves)?;
            nine.as_flattened()
        };

        let finished = self.finish_step(level - 1, halfway.as_chunks().0, keys, interned, second_stage);
        if finished.is_err() && is_full_step {
            self.space.in_flight.extend_from_slice(parts.items(len * 9));
        }
        finished
    }

    /// The nine overlapping parts of each square. Its corners exist already.
    #[inline(always)]
    fn overlapping_parts(
        &mut self,
        squares: &[Id],
        nine: &mut [[Id; 9]],
        keys: &mut Buffer<[Id; 4]>,
        interned: &mut Buffer<Id>,
    ) -> Result<(), Full> {
        let store = *self.store;
        let keys = keys.groups::<5>(squares.len());
        for (keys, &square) in keys.iter_mut().zip(squares) {
            let [_, north, _, west, middle, east, _, south, _] = overlapping(&store, square);
            *keys = [north, west, middle, east, south];
        }
        let five = interned.groups::<5>(squares.len());
        self.store.nodes(keys.as_flattened(), five.as_flattened_mut())?;
        for ((nine, &[north, west, middle, east, south]), &square) in nine.iter_mut().zip(&*five).zip(squares) {
            let [nw, ne, sw, se] = store.children(square);
            *nine = [nw, north, ne, west, middle, east, sw, south, se];
        }
        Ok(())
    }

    /// The centres of the nine overlapping parts of each square. The parts are of this level.
    fn centres_of_parts(
        &mut self,
        level: u32,
        squares: &[Id],
        centres: &mut [Id],
        keys: &mut Buffer<[Id; 4]>,
        leaves: &mut Buffer<LeafPlane>,
    ) -> Result<(), Full> {
        let store = *self.store;
        let keys = keys.groups::<9>(squares.len());
        for (keys, &square) in keys.iter_mut().zip(squares) {
            *keys = overlapping(&store, square);
        }
        let keys = keys.as_flattened_mut();
        if level > BASE_LEVEL {
            for &child in keys.as_flattened() {
                store.prefetch_node(child);
            }
            for key in keys.iter_mut() {
                *key = store.centre(*key);
            }
            return self.store.nodes(keys, centres);
        }
        let planes = leaves.items(keys.len() * store.planes());
        for (leaf, &key) in planes.chunks_exact_mut(store.planes()).zip(&*keys) {
            for (plane, rows) in leaf.iter_mut().enumerate() {
                *rows = store.block(key, plane).centre();
            }
        }
        self.store.leaves(planes, centres)
    }

    /// Joins each nine squares into four of this level, advances those, and joins their results.
    #[inline(always)]
    fn finish_step(
        &mut self,
        level: u32,
        halfway: &[[Id; 9]],
        keys: &mut Buffer<[Id; 4]>,
        interned: &mut Buffer<Id>,
        stage: &mut Stage,
    ) -> Result<(), Unwind> {
        let len = halfway.len();
        let keys = keys.groups::<4>(len);
        for (keys, nine) in keys.iter_mut().zip(halfway) {
            *keys = in_fours(nine);
        }
        let four = interned.items(4 * len);
        self.store.nodes(keys.as_flattened(), four)?;
        let finished = self.solve(level, four, stage)?;
        Ok(self.store.nodes(finished.as_chunks().0, interned.items(len))?)
    }

    /// Leaves the results of `frame.squares`, which are made of leaves, in `frame.interned`.
    fn step_base_squares(&mut self, len: usize, frame: &mut Frame) -> Result<(), Full> {
        let store = *self.store;
        let Job { kernel, parity, base_generations, .. } = *self.job;
        let scratch = &mut self.space.scratch;
        let planes = frame.leaves.items(len * store.planes());
        for (result, &square) in planes.chunks_exact_mut(store.planes()).zip(&*frame.squares.items(len)) {
            read_base_square(&store, square, scratch.square());
            for (rows, block) in result.iter_mut().zip(kernel.advance_square(base_generations, parity, scratch)) {
                *rows = block.centre();
            }
        }
        self.store.leaves(planes, frame.interned.items(len))
    }
}

/// The keys of the four overlapping squares that three by three make.
#[inline(always)]
fn in_fours(nine: &[Id; 9]) -> [[Id; 4]; 4] {
    let key = |first: usize| [nine[first], nine[first + 1], nine[first + 3], nine[first + 4]];
    [key(0), key(1), key(3), key(4)]
}

#[inline(always)]
fn read_base_square(store: &OpenStore<'_>, square: Id, planes: &mut [Block]) {
    let leaves = store.children(square);
    for (plane, block) in planes.iter_mut().enumerate() {
        *block = store.block(leaves, plane);
    }
}

/// Lists the distinct slots whose results are pending, and returns their number.
#[cold]
fn list_pending(slots: &[Id], results: &[Id], list: &mut [Id]) -> usize {
    let pairs = slots.iter().zip(results);
    let mut pending: Vec<Id> = pairs.filter(|&(_, &result)| is_pending(result)).map(|(&slot, _)| slot).collect();
    pending.sort_unstable();
    pending.dedup();
    list[..pending.len()].copy_from_slice(&pending);
    pending.len()
}
