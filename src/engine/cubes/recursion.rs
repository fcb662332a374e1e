//! The recursion on cubes, in any [medium](Medium).
//!
//! A cube of level k is 2^k by 2^k cells by 2^k generations. Its top face is a quadtree over `[y][x]`,
//! its west face over `[t][y]` and its north face over `[t][x]`. It is solved by passing the quadrants
//! of those faces through its eight parts. A cube that the end of the step cuts short is a *slab*.
//! It lacks the parts, and its side faces lack the children, that would start after that.
//!
//! When the recursion halts, it saves its frames as it unwinds. They are all that a collection must
//! keep for it to go on where it was.

use super::medium::Medium;
use super::places::EMPTY;
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::meter::{Meter, Unwind, Watch};
use crate::kernel::{CubeKernel, Scratch};
use crate::limits::{MILLISECOND, Work};
use crate::platform::stack::{deeper, is_running_out};
use crate::store::faces::{Cube, Face, FaceWriter, Leaf, Operation};
use crate::store::{Full, Roots};

/// A thread passes its work to its meter, and looks at the tables' growth, after this much.
const WORK_BETWEEN_LOOKS: Work = MILLISECOND / 20;

/// What the threads of a step share.
pub(in crate::engine) struct Job<'a> {
    pub medium: Medium<'a>,
    pub watch: Watch<'a>,
    /// How often the faces have been renumbered.
    pub renumberings: u64,
}

/// The children of a cube's faces, as far as the parts that are done have taken them.
type Quadrants = [[Face; 4]; 3];

/// One of the eight cubes within a cube. Each coordinate is 0 or 1.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Part {
    pub x: usize,
    pub y: usize,
    pub t: usize,
}

impl Part {
    /// Each part follows those that it needs, and where possible not directly, so that their
    /// results have time to be fetched.
    #[inline(always)]
    fn in_turn(turn: usize) -> Self {
        let bits = [0b000, 0b001, 0b010, 0b100, 0b011, 0b101, 0b110, 0b111][turn];
        Self { x: bits & 1, y: bits >> 1 & 1, t: bits >> 2 }
    }

    /// Whether it takes in faces that the other, or a part after that, gives out.
    pub fn depends_on(self, other: Self) -> bool {
        self.x >= other.x && self.y >= other.y && self.t >= other.t
    }

    /// The faces that go into it.
    #[inline(always)]
    pub fn take(self, [top, west, north]: &Quadrants) -> Cube {
        let Self { x, y, t } = self;
        [top[2 * y + x], west[2 * t + y], north[2 * t + x]]
    }

    /// Replaces those by the faces that came out.
    #[inline(always)]
    pub fn put(self, [top, west, north]: &mut Quadrants, result: Cube) {
        let Self { x, y, t } = self;
        [top[2 * y + x], west[2 * t + y], north[2 * t + x]] = result;
    }
}

/// The parts of a cube or a slab of this level, in turn, with their lengths.
pub(in crate::engine) fn parts_of(level: u32, length: Length) -> impl Iterator<Item = (Part, Length)> {
    let halves = if length.span() == level {
        [Some(Length::power_of_two(level - 1)), Some(length.within(level - 1))]
    } else {
        [Some(length), None]
    };
    (0..ALL_PARTS).map(Part::in_turn).filter_map(move |part| Some((part, halves[part.t]?)))
}

/// A cube that was being solved when the recursion halted.
struct Frame {
    quadrants: Quadrants,
    /// [`ALL_PARTS`] if only the joins are left.
    parts_done: usize,
}

const ALL_PARTS: usize = 8;

/// A cube or a slab to solve, and how far that has got.
pub(super) struct Task {
    /// What goes in, or once it is solved, what comes out.
    pub faces: Cube,
    level: u32,
    length: Length,
    /// The unfinished cubes, the innermost first.
    frames: Vec<Frame>,
    is_solved: bool,
}

impl Task {
    /// The length is a whole number of leaves, and at most the side.
    pub fn new(faces: Cube, level: u32, length: Length) -> Self {
        Self { faces, level, length, frames: Vec::new(), is_solved: false }
    }

    /// Whether both are unsolved, and have the same answer.
    pub fn is_like(&self, other: &Self) -> bool {
        let question = |task: &Self| (task.faces, task.level, task.length, task.is_solved);
        question(self) == question(other)
    }
}

impl Roots<Face> for Task {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Face)) {
        for face in self.frames.iter_mut().flat_map(|frame| frame.quadrants.as_flattened_mut()).chain(&mut self.faces) {
            visit(face);
        }
    }
}

/// One thread's part in a job.
pub(in crate::engine) struct Worker<'a> {
    job: &'a Job<'a>,
    pub faces: FaceWriter<'a>,
    meter: Meter,
    /// The work that the meter has not been told yet.
    unmetered: Work,
    /// The work that [`take_work`](Self::take_work) has told of.
    taken: Work,
    /// Called now and then.
    look_ahead: &'a (dyn Fn() + Sync),
    pub leaf_level: u32,
    leaf_work: Work,
    indexed_lookup_work: Work,
    leaves: [Leaf; 3],
    scratch: Scratch,
    /// Those of the current task that have been saved and not yet taken up again.
    frames: Vec<Frame>,
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.meter.add(self.unmetered);
        self.meter.report(&self.job.watch);
    }
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job<'a>, faces: FaceWriter<'a>, look_ahead: &'a (dyn Fn() + Sync)) -> Self {
        let words = job.medium.face_words();
        Self {
            job,
            indexed_lookup_work: costs::indexed_lookup(faces.bytes_in_use()),
            faces,
            meter: Meter::default(),
            unmetered: 0,
            taken: 0,
            look_ahead,
            leaf_level: job.medium.leaf_level(),
            leaf_work: costs::LEAF_CUBE + job.medium.cube_work(),
            leaves: std::array::from_fn(|side| Leaf::new(side, words[side])),
            scratch: job.medium.scratch(),
            frames: Vec::new(),
        }
    }

    /// The work that this thread has done since it was last asked.
    pub fn take_work(&mut self) -> Work {
        let so_far = self.meter.total + self.unmetered;
        so_far - std::mem::replace(&mut self.taken, so_far)
    }

    #[inline(always)]
    pub fn count(&mut self, work: Work) -> Result<(), Unwind> {
        self.unmetered += work;
        if self.unmetered < WORK_BETWEEN_LOOKS { Ok(()) } else { self.look_around() }
    }

    /// Counts work, but leaves it to a later count to see whether the job must halt.
    pub fn count_without_halting(&mut self, work: Work) {
        self.unmetered += work;
    }

    /// Counts work that is not on new cubes.
    pub fn count_overhead(&mut self, work: Work) -> Result<(), Unwind> {
        let counted = self.count(work);
        self.take_work();
        counted
    }

    #[cold]
    fn look_around(&mut self) -> Result<(), Unwind> {
        (self.look_ahead)();
        self.meter.count(&self.job.watch, std::mem::take(&mut self.unmetered))
    }

    /// Goes on with a task until it is solved or the job halts.
    pub(super) fn work_on(&mut self, task: &mut Task) -> Result<(), Unwind> {
        if task.is_solved {
            return Ok(());
        }
        self.frames = std::mem::take(&mut task.frames);
        let outcome = self.resume(task.faces, task.level, task.length);
        task.frames = std::mem::take(&mut self.frames);
        task.faces = outcome?;
        task.is_solved = true;
        Ok(())
    }

    /// Solves a cube or a slab. If the job halts, only its memos are left.
    pub fn solve_afresh(&mut self, cube: Cube, level: u32, length: Length) -> Result<Cube, Unwind> {
        self.resume(cube, level, length).inspect_err(|_| self.frames.clear())
    }

    /// Solves any cube or slab, from its frame if one is saved.
    fn resume(&mut self, cube: Cube, level: u32, length: Length) -> Result<Cube, Unwind> {
        let is_slab = length.exponent < level;
        let slab = Operation::Slab(length.code());
        let slab_key = [cube[0], cube[1], cube[2], Face::EMPTY];
        let Frame { mut quadrants, parts_done } = match self.frames.pop() {
            Some(frame) => frame,
            None if !is_slab || cube == EMPTY => return self.solve(cube, level),
            None => match self.faces.recall(slab, slab_key) {
                Some(result) => return Ok(result),
                None => Frame { quadrants: self.split(cube)?, parts_done: 0 },
            },
        };
        for (turn, (part, length)) in parts_of(level, length).enumerate().skip(parts_done) {
            match deeper(level, || self.resume(part.take(&quadrants), level - 1, length)) {
                Ok(result) => part.put(&mut quadrants, result),
                Err(unwind) => return Err(self.save(&quadrants, turn, unwind)),
            }
        }
        self.finish(&quadrants, |faces, result| {
            if is_slab { faces.record(slab, slab_key, result) } else { faces.record_cube(cube, result) }
        })
    }

    /// Solves a cube that has no saved frame.
    #[inline(always)]
    fn solve(&mut self, cube: Cube, level: u32) -> Result<Cube, Unwind> {
        if cube == EMPTY {
            return Ok(cube);
        }
        let result = match self.faces.recall_cube(cube) {
            Some(result) => result,
            None => self.solve_new(cube[0], cube[1], cube[2], level)?,
        };
        for face in result {
            self.faces.prefetch(face);
        }
        Ok(result)
    }

    /// The faces are passed apart, so that they are in registers.
    #[inline(never)]
    fn solve_new(&mut self, top: Face, west: Face, north: Face, level: u32) -> Result<Cube, Unwind> {
        let cube = [top, west, north];
        if level == self.leaf_level {
            return self.step_leaf(cube);
        }
        if is_running_out(level) {
            return deeper(level, || self.solve_new(top, west, north, level));
        }
        let mut quadrants = self.split(cube)?;
        // Unrolled, so that each quadrant has a fixed place and each branch a history of its own.
        macro_rules! pass {
            ($($turn:literal)*) => {$(
                let part = Part::in_turn($turn);
                match self.solve(part.take(&quadrants), level - 1) {
                    Ok(result) => part.put(&mut quadrants, result),
                    Err(unwind) => return Err(self.save(&quadrants, $turn, unwind)),
                }
            )*};
        }
        // A part's lookup is started as soon as the parts that it depends on are done.
        macro_rules! fetch {
            ($($turn:literal)*) => {$(
                self.faces.prefetch_overflow(Part::in_turn($turn).take(&quadrants));
            )*};
        }
        fetch!(0);
        pass!(0);
        fetch!(1 2 3);
        pass!(1 2);
        fetch!(4);
        pass!(3);
        fetch!(5 6);
        pass!(4 5 6);
        fetch!(7);
        pass!(7);
        self.finish(
            &quadrants,
            #[inline(always)]
            |faces, result| faces.record_cube(cube, result),
        )
    }

    #[inline(always)]
    pub fn split(&mut self, [top, west, north]: Cube) -> Result<Quadrants, Unwind> {
        let quadrants = [self.faces.children(top), self.faces.children(west), self.faces.children(north)];
        for &face in quadrants.as_flattened() {
            self.faces.prefetch(face);
        }
        let indexed_lookups = std::mem::take(&mut self.faces.indexed_lookups);
        self.count(costs::CUBE + self.indexed_lookup_work * indexed_lookups)?;
        Ok(quadrants)
    }

    /// Joins the quadrants that have passed through all the parts.
    #[inline(always)]
    fn finish(
        &mut self,
        quadrants: &Quadrants,
        record: impl FnOnce(&mut FaceWriter<'a>, Cube) -> Result<(), Full>,
    ) -> Result<Cube, Unwind> {
        if let Ok(result) = self.faces.join_all(quadrants)
            && record(&mut self.faces, result).is_ok()
        {
            return Ok(result);
        }
        Err(self.save(quadrants, ALL_PARTS, Unwind::Full))
    }

    #[cold]
    fn save(&mut self, quadrants: &Quadrants, parts_done: usize, unwind: Unwind) -> Unwind {
        self.frames.push(Frame { quadrants: *quadrants, parts_done });
        unwind
    }

    /// The cells of a cube of leaves.
    #[inline(always)]
    pub fn read_leaves(&mut self, cube: Cube) -> [&mut [u32]; 3] {
        for (face, leaf) in cube.into_iter().zip(&mut self.leaves) {
            self.faces.read_leaf(face, leaf);
        }
        let [top, west, north] = &mut self.leaves;
        [top.cells(), west.cells(), north.cells()]
    }

    /// The cube with the cells of two cubes of leaves, whose words are bit planes.
    pub fn union_of_leaves(&mut self, [first, second]: [Cube; 2]) -> Result<Cube, Full> {
        let others = self.read_leaves(second).map(|cells| cells.to_vec());
        for (cells, others) in self.read_leaves(first).into_iter().zip(others) {
            for (word, other) in cells.iter_mut().zip(others) {
                *word |= other;
            }
        }
        self.faces.leaves(&mut self.leaves)
    }

    /// The cells of a cube of leaves in each of its generations, as top faces that lie end to end.
    pub fn tops_of_leaf(&mut self, kernel: &dyn CubeKernel, cube: Cube) -> Result<Vec<u32>, Unwind> {
        self.count(self.leaf_work)?;
        self.read_leaves(cube);
        let [top, west, north] = &mut self.leaves;
        let mut tops = vec![0; top.cells().len() << self.leaf_level];
        kernel.step_cube([top.cells(), west.cells(), north.cells()], &mut tops, &mut self.scratch);
        Ok(tops)
    }

    #[inline(never)]
    fn step_leaf(&mut self, cube: Cube) -> Result<Cube, Unwind> {
        for face in cube {
            self.faces.prefetch_leaf(face);
        }
        self.count(self.leaf_work)?;
        self.read_leaves(cube);
        let [top, west, north] = &mut self.leaves;
        let faces = [top.cells(), west.cells(), north.cells()];
        match self.job.medium {
            Medium::Cells(kernel) => kernel.step_cube(faces, &mut [], &mut self.scratch),
            Medium::Metacells(kernel) => kernel.step_cube(faces, &self.job.watch)?,
        }
        let result = self.faces.leaves(&mut self.leaves)?;
        self.faces.record_cube(cube, result)?;
        Ok(result)
    }
}
