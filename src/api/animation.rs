//! Animations. The run is made twice: once to plan the camera, and once to stream the frames.

use std::io::Write;
use std::time::Duration;

use super::pattern::Pattern;
use super::universe::Universe;
use crate::analysis::fate::laps::{Core, Laps, laps};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::render::{Camera, GifWriter, Motion, Picture};

const DEFAULT_FRAMES: u32 = 100;
const LARGEST_DEFAULT_SIZE: (u32, u32) = (640, 480);
/// The most frames that are taken by default to close a loop.
const LONGEST_LOOP: u32 = 1000;
/// The main body is looked for in about this many frames, as that takes a census.
const BODY_SAMPLES: u32 = 8;
/// Around a gun's, a puffer's or a rake's core there is room for its output: one part in so many of its size, and at
/// least so many cells.
const OUTPUT_PARTS: u32 = 4;
const LEAST_OUTPUT_ROOM: u32 = 6;
/// Its output is given up to 2 to this power periods to fill the picture.
const LONGEST_WARM_UP: u32 = 12;

/// How far a pattern has come at its steady speed, across and down: whole cells, and a part of one.
fn travelled(laps: &Laps, generations: &Int) -> [(Int, f64); 2] {
    let period = &laps.period;
    [&laps.displacement.x, &laps.displacement.y].map(|each_period| {
        let distance = each_period * generations;
        let rest = (&distance % period + period) % period;
        ((distance - &rest) / period, rest.to_f64() / period.to_f64())
    })
}

fn shifted(area: &Rect, by: &Point, times: &Int) -> Rect {
    Rect::new(&area.left + &by.x * times, &area.top + &by.y * times, &area.width, &area.height)
}

/// A gun, a puffer or a rake some whole periods on, when all that the camera will see repeats, and what it is on then.
fn warmed_up(pattern: &Pattern, picture: &Picture, laps: &Laps, core: &Core) -> Result<(Pattern, Rect)> {
    let by = &laps.displacement;
    let room = ((&core.area.width).max(&core.area.height) / OUTPUT_PARTS).max(LEAST_OUTPUT_ROOM.into());
    let mut stage = core.area.union(&shifted(&core.area, by, &(-1).into())).grown(&room);
    let mut life = Universe::new(pattern.clone())?;
    life.advance(&core.laps * &laps.period)?;
    for doubling in 0..LONGEST_WARM_UP {
        let camera = picture.camera(&stage, LARGEST_DEFAULT_SIZE, &mut Vec::new())?;
        let seen = if picture.squares { camera.covered() } else { camera.for_squares().covered() };
        let seen = seen.union(&shifted(&seen, by, &1.into()));
        let start = life.to_pattern()?.under_limits_of(pattern);
        life.advance(&laps.period)?;
        if start.crop(&seen)?.translate(by.clone())? == life.to_pattern()?.crop(&shifted(&seen, by, &1.into()))? {
            return Ok((start, stage));
        }
        let wait = Int::power_of_two(doubling);
        life.advance((&wait - 1) * &laps.period)?;
        stage = shifted(&stage, by, &wait);
    }
    Ok((life.into_pattern()?.under_limits_of(pattern), stage))
}

fn frames_in_loop(laps: &Laps, step: &Int) -> Option<u32> {
    (1..=LONGEST_LOOP).find(|&frames| step * frames % &laps.period == 0)
}

/// The number of frames, which makes whole periods unless the user has chosen otherwise.
fn frame_count(picture: &Picture, laps: Option<&Laps>, loops: bool, step: &Int, notes: &mut Vec<String>) -> u32 {
    let lap = laps.filter(|_| !picture.double).and_then(|laps| frames_in_loop(laps, step));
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
    pattern: Pattern,
    picture: &'a Picture,
    step: Int,
    frames: u32,
    motion: Motion,
    /// The laps of a pattern that is followed at its steady speed.
    followed: Option<Laps>,
    /// The part of a gun, a puffer or a rake that is shown in a loop, as it lies in the first frame.
    stage: Option<Rect>,
}

impl<'a> Animation<'a> {
    pub fn new(pattern: &Pattern, picture: &'a Picture, notes: &mut Vec<String>) -> Result<Self> {
        let step = picture.step.clone().unwrap_or(1.into());
        let laps = laps(&pattern.live_cells()?.snapshot, pattern.limits().settings())?;
        let is_left_to_us = picture.frames.is_none() && picture.motion.is_none() && picture.region.is_none();
        let mut first = pattern.clone();
        let mut stage = None;
        if let Some(laps @ Laps { core: Some(core), .. }) = &laps
            && (is_left_to_us || picture.main_body)
            && !picture.double
            && frames_in_loop(laps, &step).is_some()
        {
            let (later, area) = warmed_up(pattern, picture, laps, core)?;
            first = later;
            stage = Some(area);
        }
        let loops = stage.is_some() || laps.as_ref().is_some_and(|laps| laps.core.is_none());
        let frames = frame_count(picture, laps.as_ref(), loops, &step, notes);
        let steady = laps.filter(|_| loops);
        let motion = picture.motion.unwrap_or(match &steady {
            _ if picture.region.is_some() => Motion::Fixed,
            Some(laps) if laps.displacement != Point::default() => Motion::Follow,
            None if picture.double && !picture.main_body => Motion::Grow,
            _ => Motion::Fixed,
        });
        let followed = steady.filter(|_| motion == Motion::Follow);
        Ok(Self { pattern: first, picture, step, frames, motion, followed, stage })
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
        Some(travelled(self.followed.as_ref()?, &(life.generation() - self.pattern.generation())))
    }

    /// What each frame must show. For a pattern that is followed steadily, that is moved back to the start.
    fn subjects(&self, frames: u32, mut progress: impl FnMut(u32)) -> Result<Vec<Rect>> {
        if let Some(stage) = &self.stage {
            return Ok(vec![stage.clone(); self.frames as usize]);
        }
        let mut subjects: Vec<Rect> = Vec::new();
        self.play(frames, |frame, life| {
            let bounds = if !self.picture.main_body || self.followed.is_some() {
                life.bounds()
            } else if (frames - 1 - frame).is_multiple_of(frames.div_ceil(BODY_SAMPLES)) || frame == 0 {
                life.to_pattern()?.under_limits_of(&self.pattern).main_body()?
            } else {
                None
            };
            let mut cells = self.pattern.subject(bounds.or(subjects.last().cloned()));
            if let Some([(dx, _), (dy, _)]) = self.travelled(life) {
                cells = Rect::new(cells.left - dx, cells.top - dy, cells.width, cells.height).grown(&1.into());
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

        let _pixels = self.pattern.lease_picture(&base, self.picture.style(), self.motion == Motion::Grow)?;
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
                    Camera::frame(&self.picture.room_for(&seen), width, height)?.resized(width, height)
                }
            };
            let image = life.render_in(&camera, self.picture.style());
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
