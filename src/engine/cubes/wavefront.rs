//! Sweeps through a sparse grid of cubes of one level, from the north-west.
//!
//! The cube at (x, y, t) needs only those at (x - 1, y, t), (x, y - 1, t) and (x, y, t - 1). So all
//! cubes with equal x + y + t, a *wave*, are independent. This makes no more new cubes than the plain
//! recursion, but it looks up every occupied place, and makes no memos above its level.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::layers::{Layered, Layering};
use super::places::{EMPTY, Place, append, merge};
use super::recursion::{Task, Worker};
use crate::engine::length::Length;
use crate::engine::meter::Unwind;
use crate::limits::Work;
use crate::store::Roots;
use crate::store::faces::{Cube, Face, OpenFaces};

/// A place's memo is fetched this many places ahead.
const PLACES_AHEAD: usize = 12;

/// A face that goes into the top of a wavefront's part of the grid, or comes out of its bottom.
#[derive(Clone, Copy)]
pub(super) struct Passing {
    pub place: Place,
    /// The longest chain of work that led to it.
    pub span: Work,
}

/// Such faces in the order of their [turns](Place::turn).
#[derive(Default)]
pub(super) struct Batch {
    pub faces: VecDeque<Passing>,
    /// No face on an earlier diagonal than this is still to come.
    pub complete_before: u64,
}

impl Batch {
    /// The last of a step.
    pub fn last(faces: VecDeque<Passing>) -> Self {
        Self { faces, complete_before: u64::MAX }
    }

    /// Takes over the faces of a later batch.
    pub fn extend(&mut self, later: &mut Self) {
        if self.faces.is_empty() {
            std::mem::swap(&mut self.faces, &mut later.faces);
        }
        self.faces.append(&mut later.faces);
        self.complete_before = later.complete_before;
    }
}

impl Roots<Face> for Batch {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Face)) {
        for passing in &mut self.faces {
            passing.place.layers.as_flattened_mut().visit_roots(visit);
        }
    }
}

/// A cube of a wave that no memo has answered.
pub(super) enum Problem {
    OneLayer(Task),
    TwoLayers { layers: [Cube; 2], level: u32, is_solved: bool },
}

impl Problem {
    /// Goes on until it is solved or the job halts.
    pub fn work_on(&mut self, worker: &mut Worker<'_>, layering: Layering<'_>) -> Result<(), Unwind> {
        match self {
            Self::OneLayer(task) => worker.work_on(task),
            Self::TwoLayers { is_solved: true, .. } => Ok(()),
            Self::TwoLayers { layers, level, is_solved } => {
                *layers = Layered::new(worker, layering).solve(*layers, *level, Length::power_of_two(*level))?;
                *is_solved = true;
                Ok(())
            }
        }
    }
}

/// The layer that holds a place's faces, unless both have some.
#[inline(always)]
fn only_layer([first, second]: &[Cube; 2]) -> Option<usize> {
    if *second == EMPTY { Some(0) } else { (*first == EMPTY).then_some(1) }
}

#[derive(Default)]
pub(super) struct Wavefront {
    level: u32,
    /// The length of its part of the grid in time, in cubes.
    depth: u64,
    /// The x + y + t of the current wave.
    wave: u64,
    /// The tops that no wave has reached yet.
    pub tops: Batch,
    /// The current wave, in order of position, with what comes out of each cube that is known.
    places: Vec<Place>,
    /// The distinct cubes of the wave that are not known, and each place that waits for one.
    pub problems: Vec<Problem>,
    waiting: Vec<(usize, usize)>,
    distinct: HashMap<[Cube; 2], usize>,
    pub bottoms: Batch,
    has_had_bottoms: bool,
    /// The longest chain of work that led to the current wave.
    pub span: Work,
    spare_lists: [Vec<Place>; 2],
}

impl Roots<Face> for Wavefront {
    fn visit_roots(&mut self, visit: &mut dyn FnMut(&mut Face)) {
        self.tops.visit_roots(visit);
        self.bottoms.visit_roots(visit);
        for place in &mut self.places {
            place.layers.as_flattened_mut().visit_roots(visit);
        }
        for problem in &mut self.problems {
            match problem {
                Problem::OneLayer(task) => task.visit_roots(visit),
                Problem::TwoLayers { layers, .. } => layers.as_flattened_mut().visit_roots(visit),
            }
        }
    }
}

impl Wavefront {
    pub fn new(level: u32, depth: u64) -> Self {
        Self { level, depth, ..Self::default() }
    }

    /// The places in all its lists.
    pub fn size(&self) -> usize {
        self.tops.faces.len() + self.places.len() + self.bottoms.faces.len()
    }

    pub fn is_finished(&self) -> bool {
        self.bottoms.complete_before == u64::MAX
    }

    /// Until it has, the next wavefront has nothing to do.
    pub fn has_reached_bottom(&self) -> bool {
        self.has_had_bottoms || self.is_finished()
    }

    /// Adds its tops to the next wave and looks its places up. Returns their number, or `None` if it needs more tops.
    pub fn start_wave(&mut self, faces: OpenFaces<'_>) -> Option<usize> {
        if self.places.is_empty() {
            self.wave = self.tops.faces.front().map_or(self.tops.complete_before, |top| top.place.diagonal());
            self.bottoms.complete_before = self.wave;
        }
        if self.wave >= self.tops.complete_before {
            return None;
        }
        let [tops, merged] = &mut self.spare_lists;
        tops.clear();
        while let Some(top) = self.tops.faces.pop_front_if(|top| top.place.diagonal() == self.wave) {
            self.span = self.span.max(top.span);
            append(tops, top.place);
            if let Some(ahead) = self.tops.faces.get(PLACES_AHEAD) {
                faces.prefetch_cube(ahead.place.layers[0]);
            }
        }
        if !tops.is_empty() {
            merge(&self.places, tops, merged);
            std::mem::swap(&mut self.places, merged);
        }
        self.look_up(faces);
        Some(self.places.len())
    }

    /// Replaces the cubes that are known by their results, and makes problems of the others.
    fn look_up(&mut self, faces: OpenFaces<'_>) {
        for place in self.places.iter().take(PLACES_AHEAD) {
            faces.prefetch_cube(place.layers[0]);
        }
        for at in 0..self.places.len() {
            if let Some(ahead) = self.places.get(at + PLACES_AHEAD) {
                faces.prefetch_cube(ahead.layers[0]);
            }
            let layers = &mut self.places[at].layers;
            let only_layer = only_layer(layers);
            if let Some(layer) = only_layer
                && let Some(result) = faces.recall_cube(layers[layer])
            {
                layers[layer] = result;
                continue;
            }
            let problem = *self.distinct.entry(*layers).or_insert(self.problems.len());
            if problem == self.problems.len() {
                let level = self.level;
                self.problems.push(match only_layer {
                    Some(layer) => Problem::OneLayer(Task::new(layers[layer], level, Length::power_of_two(level))),
                    None => Problem::TwoLayers { layers: *layers, level, is_solved: false },
                });
            }
            self.waiting.push((at, problem));
        }
        self.distinct.clear();
    }

    /// Passes the faces that came out of the wave to their next places. Its problems must be solved.
    pub fn finish_wave(&mut self) {
        for (at, problem) in self.waiting.drain(..) {
            let layers = &mut self.places[at].layers;
            match &self.problems[problem] {
                Problem::OneLayer(task) => layers[usize::from(layers[0] == EMPTY)] = task.faces,
                Problem::TwoLayers { layers: solved, .. } => *layers = *solved,
            }
        }
        self.problems.clear();

        let [later_or_east, south] = &mut self.spare_lists;
        later_or_east.clear();
        south.clear();
        for place in &self.places {
            match place.beyond(0) {
                Some(bottom) if self.wave - place.diagonal() + 1 == self.depth => {
                    self.bottoms.faces.push_back(Passing { place: bottom, span: self.span });
                    self.has_had_bottoms = true;
                }
                Some(later) => append(later_or_east, later),
                None => {}
            }
            if let Some(east) = place.beyond(1) {
                append(later_or_east, east);
            }
            south.extend(place.beyond(2));
        }
        merge(later_or_east, south, &mut self.places);
        self.wave += 1;
        self.bottoms.complete_before = self.bottoms.complete_before.max((self.wave + 1).saturating_sub(self.depth));
    }
}
