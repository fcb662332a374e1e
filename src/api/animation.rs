//! Animations. The run is made twice: once to plan the camera, and once to stream the frames.

use std::io::Write;
use std::time::Duration;

use super::identity::Kind;
use super::pattern::Pattern;
use super::universe::Universe;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::platform::clock;
use crate::render::{Camera, GifWriter, Motion, Picture};

const DEFAULT_FRAMES: u32 = 100;
const LARGEST_DEFAULT_SIZE: (u32, u32) = (640, 480);
/// The most frames that are taken by default to close a loop.
const LONGEST_LOOP: u32 = 1000;
/// A period only improves the defaults, so the search for one is brief.
const SEARCH_TIME: Duration = Duration::from_millis(300);

struct Cycle {
    period: Int,
    displacement: Point,
    /// A gun's frames make whole periods, but it does not come back to the first.
    loops: bool,
}

impl Cycle {
    fn of(pattern: &Pattern) -> Result<Option<Self>> {
        let brief = pattern.options().clone().deadline(clock::deadline_in(SEARCH_TIME));
        let verdict = pattern.clone().with_options(brief).identify()?;
        let (displacement, loops) = (verdict.displacement.unwrap_or_default(), verdict.kind != Kind::Gun);
        Ok(verdict.period.map(|period| Self { period, displacement, loops }))
    }

    /// How far the pattern has come at its steady speed, across and down: whole cells, and a part of one.
    fn travelled(&self, generations: &Int) -> [(Int, f64); 2] {
        let period = &self.period;
        [&self.displacement.x, &self.displacement.y].map(|each_period| {
            let distance = each_period * generations;
            let rest = (&distance % period + period) % period;
            ((distance - &rest) / period, rest.to_f64() / period.to_f64())
        })
    }
}

/// The number of frames, which makes whole periods unless the user has chosen otherwise.
fn frame_count(picture: &Picture, cycle: Option<&Cycle>, step: &Int, notes: &mut Vec<String>) -> u32 {
    let cycle = cycle.filter(|_| !picture.double);
    let lap = cycle.and_then(|cycle| (1..=LONGEST_LOOP).find(|&frames| step * frames % &cycle.period == 0));
    let loops = cycle.is_some_and(|cycle| cycle.loops);
    match (picture.frames, lap) {
        (Some(frames), Some(lap)) if loops && frames % lap != 0 => {
            notes.push(format!("it loops smoothly with a multiple of {lap} frames"));
            frames
        }
        (Some(frames), _) => frames,
        (None, Some(lap)) if loops => lap,
        (None, lap) => DEFAULT_FRAMES.next_multiple_of(lap.unwrap_or(1)),
    }
}

pub(super) struct Animation<'a> {
    pattern: &'a Pattern,
    picture: &'a Picture,
    step: Int,
    frames: u32,
    motion: Motion,
    /// The cycle of a pattern that is followed at its steady speed.
    followed: Option<Cycle>,
}

impl<'a> Animation<'a> {
    pub fn new(pattern: &'a Pattern, picture: &'a Picture, notes: &mut Vec<String>) -> Result<Self> {
        let step = picture.step.clone().unwrap_or(1.into());
        let cycle = Cycle::of(pattern)?;
        let frames = frame_count(picture, cycle.as_ref(), &step, notes);
        let steady = cycle.filter(|cycle| cycle.loops);
        let motion = picture.motion.unwrap_or(match &steady {
            _ if picture.region.is_some() => Motion::Fixed,
            Some(cycle) if cycle.displacement != Point::default() => Motion::Follow,
            None if picture.double => Motion::Grow,
            _ => Motion::Fixed,
        });
        Ok(Self { pattern, picture, step, frames, motion, followed: steady.filter(|_| motion == Motion::Follow) })
    }

    /// Calls `visit` with each frame's number and the universe at that frame.
    fn play(&self, frames: u32, mut visit: impl FnMut(u32, &Universe) -> Result<()>) -> Result<()> {
        let mut life = Universe::new(self.pattern.clone())?;
        let mut step = self.step.clone();
        for frame in 0..frames {
            if frame > 0 {
                life.advance(&step)?;
                step = step << u32::from(self.picture.double);
            }
            visit(frame, &life)?;
        }
        Ok(())
    }

    fn travelled(&self, life: &Universe) -> Option<[(Int, f64); 2]> {
        Some(self.followed.as_ref()?.travelled(&(life.generation() - self.pattern.generation())))
    }

    /// What each frame must show. For a pattern that is followed steadily, that is moved back to the start.
    fn subjects(&self, frames: u32, mut progress: impl FnMut(u32)) -> Result<Vec<Rect>> {
        let mut subjects: Vec<Rect> = Vec::new();
        self.play(frames, |frame, life| {
            let mut cells = self.pattern.subject(life.bounds().or(subjects.last().cloned()));
            if let Some([(dx, _), (dy, _)]) = self.travelled(life) {
                cells = Rect::new(cells.left - dx - 1, cells.top - dy - 1, cells.width + 2, cells.height + 2);
            }
            subjects.push(cells);
            progress(frame + 1);
            Ok(())
        })?;
        Ok(subjects)
    }

    /// `progress` is told the frames done and the frames in all, over both runs.
    pub fn write(&self, output: impl Write, notes: &mut Vec<String>, progress: &mut dyn FnMut(u32, u32)) -> Result<()> {
        let planned = if self.picture.region.is_some() { 1 } else { self.frames };
        let total = planned + self.frames;
        let subjects = self.subjects(planned, |done| progress(done, total))?;
        let whole = subjects.iter().fold(subjects[0].clone(), |whole, cells| whole.union(cells));
        let framed =
            if self.motion == Motion::Follow && self.followed.is_none() { &largest(&subjects) } else { &whole };
        let base = self.picture.camera(framed, LARGEST_DEFAULT_SIZE, notes)?;

        let (mut output, mut gif) = (Some(output), None);
        let mut seen = subjects[0].clone();
        self.play(self.frames, |frame, life| {
            let camera = match (self.motion, self.travelled(life)) {
                (_, Some(distance)) => moved(&base, &whole, distance),
                (Motion::Fixed, _) => base.clone(),
                (Motion::Follow, _) => base.clone().centred_on(&subjects[frame as usize]),
                (Motion::Grow, _) => {
                    seen = seen.union(&subjects[frame as usize]);
                    let (width, height) = base.size();
                    Camera::frame(&seen, width, height)?.resized(width, height)
                }
            };
            let image = life.render(&camera, self.picture.theme);
            if let Some(output) = output.take() {
                gif = Some(GifWriter::new(output, &image, Duration::from_secs(1) / self.picture.fps)?);
            } else if let Some(gif) = &mut gif {
                gif.add(&image)?;
            }
            progress(planned + frame + 1, total);
            Ok(())
        })?;
        gif.map(GifWriter::finish).transpose().map(drop)
    }
}

/// A rectangle as wide as the widest and as high as the highest.
fn largest(subjects: &[Rect]) -> Rect {
    let sizes = subjects.iter().map(|cells| Rect::new(0, 0, &cells.width, &cells.height));
    sizes.fold(Rect::new(0, 0, 1, 1), |largest, size| largest.union(&size))
}

/// The camera on `start`, moved by whole cells and then by pixels.
fn moved(camera: &Camera, start: &Rect, [(dx, rest_x), (dy, rest_y)]: [(Int, f64); 2]) -> Camera {
    let pixels = |cells: f64, zoom: f64| (cells * zoom.exp2()).round() as i32;
    let (across, down) = camera.zoom();
    let here = Rect::new(&start.left + dx, &start.top + dy, &start.width, &start.height);
    camera.clone().centred_on(&here).panned(pixels(rest_x, across), pixels(rest_y, down))
}
