//! Animations. The run is made twice: once to plan the camera, and once to stream the frames.

use std::io::Write;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use macrolife::{Camera, GifWriter, Int, Kind, Pattern, Point, Rect, Universe};

use crate::args;
use crate::console::{self, Exit, Outcome};
use crate::framing::Framing;

const DEFAULT_FRAMES: u32 = 100;
const DEFAULT_SIZE: (u32, u32) = (640, 480);
/// The most frames that are taken by default to close a loop.
const LONGEST_LOOP: u32 = 1000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Motion {
    /// Stays put, and shows the whole run
    Fixed,
    /// Moves with the pattern
    Follow,
    /// Zooms out as the pattern grows
    Grow,
}

#[derive(Args)]
#[command(next_help_heading = "Animation")]
pub struct Animation {
    /// The number of frames [default: one loop of a periodic pattern, else 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Generations from one frame to the next [default: 1]
    #[arg(long, value_name = "N", value_parser = args::positive)]
    step: Option<Int>,
    /// Double the step after each frame
    #[arg(long)]
    double: bool,
    /// How the camera moves [default: follow for a spaceship, grow with --double, else fixed]
    #[arg(long)]
    camera: Option<Motion>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: u32,
}

/// A pattern's period, and how far it moves in that.
type Cycle = (Int, Point);

/// Looks briefly for a period. A gun counts, so that its frames make whole periods.
fn cycle(pattern: &Pattern) -> Outcome<Option<(Kind, Cycle)>> {
    let brief = pattern.options().clone().deadline(Instant::now() + Duration::from_millis(300));
    let verdict = pattern.clone().with_options(brief).identify()?;
    Ok(verdict.period.map(|period| (verdict.kind, (period, verdict.displacement.unwrap_or_default()))))
}

impl Animation {
    pub fn is_requested(&self) -> bool {
        self.frames.is_some() || self.step.is_some() || self.double || self.camera.is_some()
    }

    /// Calls `visit` with each frame's number and the universe at that frame.
    fn play(
        &self,
        pattern: &Pattern,
        frames: u32,
        what: &str,
        mut visit: impl FnMut(usize, &Universe) -> Outcome,
    ) -> Outcome {
        let (mut life, mut step) = (Universe::new(pattern.clone())?, self.step.clone().unwrap_or(1.into()));
        let bar = console::progress_bar(frames.into(), &format!("{what} frame {{pos}} of {{len}}"));
        for frame in 0..frames {
            if frame > 0 {
                life.advance(&step)?;
                step = step << u32::from(self.double);
            }
            visit(frame as usize, &life)?;
            bar.inc(1);
        }
        Ok(())
    }

    /// The number of frames, which makes whole periods unless the user has chosen otherwise.
    fn frame_count(&self, cycle: Option<&(Kind, Cycle)>, step: &Int) -> u32 {
        let cycle = cycle.filter(|_| !self.double);
        let lap = cycle.and_then(|(_, (period, _))| (1..=LONGEST_LOOP).find(|&frames| step * frames % period == 0));
        let loops = cycle.is_some_and(|cycle| cycle.0 != Kind::Gun);
        match (self.frames, lap) {
            (Some(frames), Some(lap)) if loops && frames % lap != 0 => {
                console::notes([format!("it loops smoothly with a multiple of {lap} frames")])
            }
            (None, Some(lap)) => return if loops { lap } else { DEFAULT_FRAMES.next_multiple_of(lap) },
            _ => {}
        }
        self.frames.unwrap_or(DEFAULT_FRAMES)
    }

    pub fn write(&self, pattern: Pattern, framing: &Framing, output: &mut impl Write) -> Outcome {
        if framing.region.is_some() && self.camera.is_some_and(|motion| motion != Motion::Fixed) {
            return Err(Exit::usage("--region needs the fixed camera"));
        }
        let (step, cycle) = (self.step.clone().unwrap_or(1.into()), cycle(&pattern)?);
        let frames = self.frame_count(cycle.as_ref(), &step);
        let steady = cycle.filter(|cycle| cycle.0 != Kind::Gun).map(|cycle| cycle.1);
        let motion = self.camera.unwrap_or(match &steady {
            _ if framing.region.is_some() => Motion::Fixed,
            Some((_, by)) if *by != Point::default() => Motion::Follow,
            None if self.double => Motion::Grow,
            _ => Motion::Fixed,
        });

        // A periodic pattern is followed at its steady speed, in whole cells and then in pixels.
        let travelled = |life: &Universe| {
            let (period, by) = steady.as_ref().filter(|_| motion == Motion::Follow)?;
            let elapsed = life.generation() - pattern.generation();
            let split = |distance: Int| {
                let rest = (&distance % period + period) % period;
                ((distance - &rest) / period, rest.to_f64() / period.to_f64())
            };
            Some([split(&by.x * &elapsed), split(&by.y * &elapsed)])
        };
        let mut boxes: Vec<Rect> = Vec::new();
        self.play(&pattern, if framing.region.is_some() { 1 } else { frames }, "planning", |_, life| {
            let mut cells = life.rule().subject(life.bounds().or(boxes.last().cloned()));
            if let Some([(dx, _), (dy, _)]) = travelled(life) {
                cells = Rect::new(cells.left - dx - 1, cells.top - dy - 1, cells.width + 2, cells.height + 2);
            }
            boxes.push(cells);
            Ok(())
        })?;
        let whole = boxes.iter().fold(boxes[0].clone(), |whole, cells| whole.union(cells));
        let largest = boxes
            .iter()
            .fold(Rect::new(0, 0, 1, 1), |largest, cells| largest.union(&Rect::new(0, 0, &cells.width, &cells.height)));
        let base = framing
            .camera(if motion == Motion::Follow && steady.is_none() { &largest } else { &whole }, DEFAULT_SIZE)?;

        let (mut output, mut gif, mut seen) = (Some(output), None, boxes[0].clone());
        self.play(&pattern, frames, "drawing", |frame, life| {
            let camera = match (motion, travelled(life)) {
                (_, Some([(dx, rest_x), (dy, rest_y)])) => {
                    let pixels = |cells: f64, zoom: f64| (cells * zoom.exp2()).round() as i32;
                    let here = Rect { left: &whole.left + dx, top: &whole.top + dy, ..whole.clone() };
                    base.clone().centred_on(&here).panned(pixels(rest_x, base.zoom().0), pixels(rest_y, base.zoom().1))
                }
                (Motion::Fixed, _) => base.clone(),
                (Motion::Follow, _) => base.clone().centred_on(&boxes[frame]),
                (Motion::Grow, _) => {
                    seen = seen.union(&boxes[frame]);
                    let (width, height) = base.size();
                    Camera::frame(&seen, width, height)?.resized(width, height)
                }
            };
            let image = life.render(&camera, framing.theme.into());
            if let Some(output) = output.take() {
                gif = Some(GifWriter::new(output, &image, Duration::from_secs(1) / self.fps)?);
            } else if let Some(gif) = &mut gif {
                gif.add(&image)?;
            }
            Ok(())
        })?;
        Ok(gif.map(GifWriter::finish).transpose().map(drop)?)
    }
}
