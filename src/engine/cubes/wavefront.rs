//! A step as a sparse grid of cubes of one level, so that several threads can solve them.
//!
//! The cube at (x, y, t) needs only those at (x - 1, y, t), (x, y - 1, t) and (x, y, t - 1). So all
//! cubes with equal x + y + t, a *wave*, are independent. This makes no more new cubes than the plain
//! recursion, but it looks up every occupied place, and makes no memos above its level.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::recursion::{Job, Task, Worker};
use super::sharing::Tally;
use crate::cells::Position;
use crate::engine::costs;
use crate::engine::length::Length;
use crate::engine::meter::Unwind;
use crate::limits::Work;
use crate::platform::threads::map_reduce;
use crate::store::Roots;
use crate::store::faces::{Cube, Face, OpenFaces};

/// A place's memo is fetched this many places ahead.
const PLACES_AHEAD: usize = 12;
/// Tasks differ widely, so a wave is cut into this many runs of them for each thread.
const CHUNKS_PER_THREAD: usize = 16;
/// What each place of a wave may take in all the lists, while they double.
const BYTES_PER_PLACE: usize = 256;

/// Steps from one position to the next.
const EAST: u64 = 1;
const SOUTH: u64 = 1 << 32;

#[derive(Clone, Copy)]
struct Place {
    /// x times [`EAST`] plus y times [`SOUTH`].
    position: u64,
    faces: Cube,
}

impl Place {
    /// A place with just one of its faces.
    fn with_side(position: u64, side: usize, face: Face) -> Self {
        let mut faces = [Face::EMPTY; 3];
        faces[side] = face;
        Self { position, faces }
    }

    fn x_plus_y(&self) -> u64 {
        self.position % SOUTH + self.position / SOUTH
    }
}

/// Adds a place to a list in order of position, whose last may be the same place with other faces.
#[inline(always)]
fn append(places: &mut Vec<Place>, place: Place) {
    match places.last_mut() {
        Some(last) if last.position == place.position => {
            for (face, other) in last.faces.iter_mut().zip(place.faces) {
                *face = other.max(*face);
            }
        }
        _ => places.push(place),
    }
}

/// Makes one list in order of position out of two.
fn merge(mut first: &[Place], mut second: &[Place], merged: &mut Vec<Place>) {
    merged.clear();
    while let ([one, ..], [other, ..]) = (first, second) {
        let takes_first = one.position <= other.position;
        append(merged, if takes_first { *one } else { *other });
        first = &first[usize::from(takes_first)..];
        second = &second[usize::from(!takes_first)..];
    }
    for &place in first.iter().chain(second) {
        append(merged, place);
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Progress {
    Running,
    Finished,
    /// The plain recursion would be faster, or the lists would take too much memory.
    NotWorthIt,
}

pub(super) struct Wavefront {
    level: u32,
    /// The length of the grid in time.
    layers: u64,
    /// The x + y + t of the current wave.
    wave: u64,
    /// The tops that no wave has reached yet, the first at the end.
    waiting: Vec<Place>,
    /// The current wave, in order of position, with what comes out of each cube that is known.
    places: Vec<Place>,
    /// The distinct cubes of the wave that are not known, and each place that waits for one.
    tasks: Vec<Task>,
    unknown: Vec<(usize, usize)>,
    /// The bottoms that have come out of the last layer.
    finished: Vec<Place>,
    spare_lists: [Vec<Place>; 2],
    most_places: usize,
    pub progress: Progress,
    pub tally: Tally,
}

impl Roots<Face> for Wavefront {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Face)) {
        let places = self.waiting.iter_mut().chain(&mut self.places).chain(&mut self.finished);
        for face in places.flat_map(|place| &mut place.faces) {
            visit(face);
        }
        for task in &mut self.tasks {
            task.visit_roots(visit);
        }
    }
}

/// One thread's worker, on cache lines of its own.
#[repr(align(128))]
struct WorkerSlot<'a>(Mutex<Worker<'a>>);

impl<'a> WorkerSlot<'a> {
    fn worker(&self) -> MutexGuard<'_, Worker<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Wavefront {
    /// The most places that the lists can hold in this many bytes.
    pub fn places_within(bytes: usize) -> usize {
        bytes / BYTES_PER_PLACE
    }

    /// `tops` are faces of this level, at positions from 0 up. The length is a whole number of their sides.
    pub fn new(tops: impl Iterator<Item = (Position, Face)>, level: u32, length: Length, most_places: usize) -> Self {
        let place = |((x, y), top): (Position, Face)| Place::with_side(x as u64 * EAST + y as u64 * SOUTH, 0, top);
        let mut waiting: Vec<_> = tops.map(place).collect();
        waiting.sort_unstable_by_key(|place| std::cmp::Reverse((place.x_plus_y(), place.position)));
        Self {
            level,
            layers: u64::from(length.multiple) << (length.exponent - level),
            wave: 0,
            waiting,
            places: Vec::new(),
            tasks: Vec::new(),
            unknown: Vec::new(),
            finished: Vec::new(),
            spare_lists: Default::default(),
            most_places,
            progress: Progress::Running,
            tally: Tally::default(),
        }
    }

    /// The bottom faces once it has finished, moved back by the shear of a rule of this radius.
    pub fn bottoms(&self, radius: u32) -> impl Iterator<Item = (Position, Face)> {
        let back = i64::from(radius) * self.layers as i64;
        let position =
            move |place: &Place| ((place.position % SOUTH) as i64 - back, (place.position / SOUTH) as i64 - back);
        self.finished.iter().map(move |place| (position(place), place.faces[0]))
    }

    /// Goes on until it stops or the job halts. It must be called within a pool of this many threads.
    pub fn run(
        &mut self,
        job: &Job<'_>,
        faces: OpenFaces<'_>,
        threads: usize,
        look_ahead: &(dyn Fn() + Sync),
    ) -> Result<(), Unwind> {
        let slots: Vec<_> =
            (0..threads).map(|_| WorkerSlot(Worker::new(job, faces.writer(), look_ahead).into())).collect();
        let mut distinct = HashMap::default();
        loop {
            self.solve_tasks(job, &slots)?;
            self.start_next_wave();
            if self.places.is_empty() {
                self.progress = Progress::Finished;
                return Ok(());
            }
            if self.places.len() + self.finished.len() > self.most_places || self.tally.is_loss() {
                self.progress = Progress::NotWorthIt;
                return Ok(());
            }
            self.look_up(faces, &mut distinct);
            let work = costs::PLACE * self.places.len() as Work;
            self.tally.elapsed += work;
            slots[0].worker().count_overhead(work)?;
        }
    }

    /// Passes the faces that came out of this wave to their next places.
    fn start_next_wave(&mut self) {
        let [level_or_east, south] = &mut self.spare_lists;
        level_or_east.clear();
        south.clear();
        for place in &self.places {
            let sides = [(0, place.position), (1, place.position + EAST), (2, place.position + SOUTH)];
            let is_last_layer = self.wave - place.x_plus_y() + 1 == self.layers;
            for (side, position) in sides {
                if place.faces[side] == Face::EMPTY {
                    continue;
                }
                let next = Place::with_side(position, side, place.faces[side]);
                match side {
                    0 if is_last_layer => self.finished.push(next),
                    2 => south.push(next),
                    _ => append(level_or_east, next),
                }
            }
        }
        merge(level_or_east, south, &mut self.places);

        self.wave += 1;
        let Some(first) = self.waiting.last() else { return };
        if self.places.is_empty() {
            self.wave = first.x_plus_y();
        }
        south.clear();
        while let Some(top) = self.waiting.pop_if(|top| top.x_plus_y() == self.wave) {
            south.push(top);
        }
        if !south.is_empty() {
            merge(&self.places, south, level_or_east);
            std::mem::swap(&mut self.places, level_or_east);
        }
    }

    /// Replaces the cubes that are known by their results, and makes tasks of the others.
    fn look_up(&mut self, faces: OpenFaces<'_>, distinct: &mut HashMap<Cube, usize>) {
        distinct.clear();
        for place in self.places.iter().take(PLACES_AHEAD) {
            faces.prefetch_cube(place.faces);
        }
        for at in 0..self.places.len() {
            if let Some(ahead) = self.places.get(at + PLACES_AHEAD) {
                faces.prefetch_cube(ahead.faces);
            }
            let cube = &mut self.places[at].faces;
            if let Some(result) = faces.recall_cube(*cube) {
                *cube = result;
                continue;
            }
            let task = *distinct.entry(*cube).or_insert(self.tasks.len());
            if task == self.tasks.len() {
                self.tasks.push(Task::new(*cube, self.level, Length::power_of_two(self.level)));
            }
            self.unknown.push((at, task));
        }
    }

    fn solve_tasks(&mut self, job: &Job<'_>, slots: &[WorkerSlot<'_>]) -> Result<(), Unwind> {
        if self.tasks.is_empty() {
            return Ok(());
        }
        let shared = self.tasks.len() > 1;
        let solve = |tasks: &mut [Task]| {
            let mut worker = slots[rayon_core::current_thread_index().unwrap_or(0) % slots.len()].worker();
            worker.faces.shared = shared;
            let unwind = tasks.iter_mut().try_for_each(|task| worker.work_on(task)).err();
            unwind.inspect(|_| job.watch.halt())
        };
        let unwind = if shared {
            let chunk = self.tasks.len().div_ceil(CHUNKS_PER_THREAD * slots.len());
            let mut chunks: Vec<_> = self.tasks.chunks_mut(chunk).collect();
            map_reduce(&mut chunks, &|tasks| solve(tasks), &|first, second| first.into_iter().chain(second).min())
        } else {
            solve(&mut self.tasks)
        };
        self.tally.count_wave(self.tasks.len(), slots.iter().map(|slot| slot.worker().take_work()));
        if let Some(unwind) = unwind {
            return Err(unwind);
        }
        for (at, task) in self.unknown.drain(..) {
            self.places[at].faces = self.tasks[task].faces;
        }
        self.tasks.clear();
        Ok(())
    }
}
