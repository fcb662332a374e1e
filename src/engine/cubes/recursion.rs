//! The recursion on cubes, for any [kernel](CubeKernel).
//!
//! A cube of level k is 2^k by 2^k cells by 2^k generations. Its top face is a quadtree over `[y][x]`,
//! its west face over `[t][y]` and its north face over `[t][x]`. It is solved by passing the quadrants
//! of those faces through its eight parts. Above the exponent of the step, a cube is a *slab*: it
//! has only the four parts of the first half in time, and its side faces have only two children.
//!
//! The recursion keeps its own stack, so that it can halt, be collected, and go on where it was.

use crate::engine::costs;
use crate::engine::meter::{Halt, Meter, Watch};
use crate::kernel::{CubeKernel, Scratch};
use crate::limits::Work;
use crate::store::Roots;
use crate::store::faces::{Cube, Face, FaceWriter, Leaf, Operation};

/// The parts of a cube, as 4t + 2y + x. Each follows those that it needs, and where possible not
/// directly, so that their results have time to be fetched.
const PARTS_OF_CUBE: &[u8] = &[0, 1, 2, 4, 3, 5, 6, 7];
const PARTS_OF_SLAB: &[u8] = &[0, 1, 2, 3];

/// What the threads of a step share.
pub(super) struct Job<'a> {
    pub kernel: &'a dyn CubeKernel,
    pub watch: Watch<'a>,
    /// The step is 2^this generations, and no shorter than a leaf.
    pub exponent: u32,
}

/// A cube that is being solved.
struct Frame {
    cube: Cube,
    /// The children of its faces, as far as the parts that are done have taken them.
    quadrants: [[Face; 4]; 3],
    parts_left: &'static [u8],
}

/// Which quadrant of each face goes into a part.
#[inline(always)]
fn quadrants_of(part: u8) -> [usize; 3] {
    let part = usize::from(part);
    [part & 3, part >> 1 & 3, part >> 1 & 2 | part & 1]
}

impl Frame {
    #[inline(always)]
    fn next_part(&self) -> Option<Cube> {
        let [top, west, north] = quadrants_of(*self.parts_left.first()?);
        Some([self.quadrants[0][top], self.quadrants[1][west], self.quadrants[2][north]])
    }

    #[inline(always)]
    fn finish_part(&mut self, result: Cube) {
        let Some(&part) = self.parts_left.split_off_first() else { return };
        for (side, quadrant) in quadrants_of(part).into_iter().enumerate() {
            self.quadrants[side][quadrant] = result[side];
        }
    }
}

/// A cube to solve, above the level of leaves, and how far that has got.
pub(super) struct Task {
    /// What goes in, or once it is solved, what comes out.
    pub faces: Cube,
    level: u32,
    /// The cube and its unfinished descendants.
    frames: Vec<Frame>,
    is_solved: bool,
}

impl Task {
    pub fn new(faces: Cube, level: u32) -> Self {
        Self { faces, level, frames: Vec::new(), is_solved: false }
    }
}

impl Roots<Face> for Task {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Face)) {
        let of_frames =
            self.frames.iter_mut().flat_map(|frame| frame.quadrants.iter_mut().flatten().chain(&mut frame.cube));
        for face in of_frames.chain(&mut self.faces) {
            visit(face);
        }
    }
}

/// One thread's part in a job.
pub(super) struct Worker<'a> {
    job: &'a Job<'a>,
    pub faces: FaceWriter<'a>,
    meter: Meter,
    leaf_level: u32,
    leaf_work: Work,
    leaves: [Leaf; 3],
    scratch: Scratch,
    /// Empty between tasks.
    frames: Vec<Frame>,
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.meter.report(&self.job.watch);
    }
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job<'a>, faces: FaceWriter<'a>) -> Self {
        let words = job.kernel.face_words();
        Self {
            job,
            faces,
            meter: Meter::default(),
            leaf_level: job.kernel.leaf_level(),
            leaf_work: costs::LEAF_CUBE + job.kernel.cube_work(),
            leaves: std::array::from_fn(|side| Leaf::new(side, words[side])),
            scratch: job.kernel.scratch(),
            frames: Vec::new(),
        }
    }

    /// The work that this thread has done.
    pub fn work(&self) -> Work {
        self.meter.total
    }

    /// The same, which is then counted from nothing again.
    pub fn take_work(&mut self) -> Work {
        std::mem::take(&mut self.meter.total)
    }

    /// Goes on with a task until it is solved, or the job halts, or this thread's work reaches `until`.
    /// Returns whether it is solved.
    pub fn work_on(&mut self, task: &mut Task, until: Work) -> Result<bool, Halt> {
        if task.is_solved {
            return Ok(true);
        }
        let mut frames = std::mem::take(if task.frames.is_empty() { &mut self.frames } else { &mut task.frames });
        let outcome = self.descend(task, &mut frames, until);
        if let Ok(Some(result)) = outcome {
            task.faces = result;
            task.is_solved = true;
            self.frames = frames;
        } else {
            task.frames = frames;
        }
        outcome.map(|result| result.is_some())
    }

    fn descend(&mut self, task: &Task, frames: &mut Vec<Frame>, until: Work) -> Result<Option<Cube>, Halt> {
        if frames.is_empty() {
            match self.recall(task.faces, task.level) {
                Some(result) => return Ok(Some(result)),
                None => frames.push(self.split(task.faces, task.level)),
            }
        }
        // The level of the innermost frame.
        let mut level = task.level + 1 - frames.len() as u32;
        let mut solved = None;
        while let Some(frame) = frames.last_mut() {
            if let Some(result) = solved.take() {
                frame.finish_part(result);
            }
            if let Some(part) = self.pass_known_parts(frame, level - 1)? {
                level -= 1;
                frames.push(self.split(part, level));
                self.meter.count(&self.job.watch, costs::CUBE)?;
                if self.meter.total >= until {
                    return Ok(None);
                }
            } else {
                let result = self.faces.join_three(&frame.quadrants)?;
                self.record(frame.cube, level, result)?;
                solved = Some(result);
                frames.pop();
                level += 1;
            }
        }
        Ok(solved)
    }

    /// Goes through the parts of a frame, which are of this level, up to one that needs a frame of its own.
    #[inline(always)]
    fn pass_known_parts(&mut self, frame: &mut Frame, level: u32) -> Result<Option<Cube>, Halt> {
        while let Some(part) = frame.next_part() {
            let result = match self.recall(part, level) {
                Some(result) => result,
                None if level == self.leaf_level => self.step_leaf(part)?,
                None => return Ok(Some(part)),
            };
            for face in result {
                self.faces.prefetch(face);
            }
            frame.finish_part(result);
        }
        Ok(None)
    }

    #[inline(always)]
    fn split(&self, cube: Cube, level: u32) -> Frame {
        let quadrants = cube.map(|face| self.faces.children(face));
        for &face in quadrants.as_flattened() {
            self.faces.prefetch(face);
        }
        Frame { cube, quadrants, parts_left: if level > self.job.exponent { PARTS_OF_SLAB } else { PARTS_OF_CUBE } }
    }

    #[inline(always)]
    fn recall(&self, cube: Cube, level: u32) -> Option<Cube> {
        if level <= self.job.exponent || cube == [Face::EMPTY; 3] {
            return self.faces.recall_cube(cube);
        }
        self.recall_slab(cube)
    }

    #[inline(never)]
    fn recall_slab(&self, [top, west, north]: Cube) -> Option<Cube> {
        self.faces.recall(Operation::Slab(self.job.exponent), [top, west, north, Face::EMPTY])
    }

    #[inline(always)]
    fn record(&mut self, cube: Cube, level: u32, result: Cube) -> Result<(), Halt> {
        if level <= self.job.exponent {
            return Ok(self.faces.record_cube(cube, result)?);
        }
        let [top, west, north] = cube;
        Ok(self.faces.record(Operation::Slab(self.job.exponent), [top, west, north, Face::EMPTY], result)?)
    }

    #[inline(never)]
    fn step_leaf(&mut self, cube: Cube) -> Result<Cube, Halt> {
        for face in cube {
            self.faces.prefetch_leaf(face);
        }
        self.meter.count(&self.job.watch, self.leaf_work)?;
        for (face, leaf) in cube.into_iter().zip(&mut self.leaves) {
            self.faces.read_leaf(face, leaf);
        }
        self.job.kernel.step_cube(self.leaves.each_mut().map(Leaf::cells), &mut self.scratch);
        let result = self.faces.leaves(&mut self.leaves)?;
        self.faces.record_cube(cube, result)?;
        Ok(result)
    }
}
