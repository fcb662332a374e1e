//! A series as an SVG chart: population above, the bounding box below.

use std::error::Error;

use macrolife::{Int, Sample};
use plotters::coord::Shift;
use plotters::prelude::*;

/// A longer series is thinned to between half of this and this.
const MOST_POINTS: usize = 8192;
const COLOURS: [RGBColor; 3] = [RGBColor(0x2b, 0x5f, 0xc4), RGBColor(0x1b, 0x9e, 0x77), RGBColor(0xd9, 0x5f, 0x02)];

pub struct Plot {
    title: String,
    log_time: bool,
    /// Generation, population, width and height.
    points: Vec<[Int; 4]>,
    seen: u64,
    stride: u64,
}

/// An axis whose positions are the numbers or, since those may pass the range of a float, their logarithms.
struct Axis {
    log: bool,
    range: std::ops::Range<f64>,
}

impl Axis {
    /// It is logarithmic if asked, or if the numbers span so much that nothing else would show them.
    fn new<'n>(numbers: impl Iterator<Item = &'n Int> + Clone, log_beyond: f64) -> Self {
        let span = |values: &mut dyn Iterator<Item = f64>| {
            values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
        };
        let (low, high) = span(&mut numbers.clone().filter(|number| **number > 0).map(log10));
        let log = high - low > log_beyond || high > 100.0;
        let (low, high) =
            if log { (low.floor(), high) } else { span(&mut numbers.map(|number| number.to_f64().max(-1e100))) };
        Self {
            log,
            range: low..high + ((high - low) / 50.0).max(if high == low { 1.0 + high.abs() / 50.0 } else { 0.0 }),
        }
    }

    fn position(&self, number: &Int) -> Option<f64> {
        if self.log { (*number > 0).then(|| log10(number)) } else { Some(number.to_f64()) }
    }

    fn label(&self, position: f64) -> String {
        match position {
            _ if (position - position.round()).abs() > 1e-6 => String::new(),
            _ if self.log => format!("1e{position:.0}"),
            _ if position.abs() >= 1e7 => format!("{position:.3e}"),
            _ => format!("{position:.0}"),
        }
    }
}

fn log10(number: &Int) -> f64 {
    number.log2() * 2f64.log10()
}

impl Plot {
    pub fn new(title: String, log_time: bool) -> Self {
        let title = title.chars().filter(|c| !matches!(c, '\u{fffe}' | '\u{ffff}')).take(70).collect();
        Self { title, log_time, points: Vec::new(), seen: 0, stride: 1 }
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    pub fn add(&mut self, sample: &Sample) {
        // The latest sample is always held, until the next one takes its place.
        if self.seen > 0 && !(self.seen - 1).is_multiple_of(self.stride) {
            self.points.pop();
        }
        if self.points.len() == MOST_POINTS {
            self.points = self.points.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
        let (width, height) =
            sample.bounds.as_ref().map(|bounds| (bounds.width.clone(), bounds.height.clone())).unwrap_or_default();
        self.points.push([sample.generation.clone(), sample.population.clone(), width, height]);
        self.seen += 1;
    }

    fn panel(
        &self,
        area: &DrawingArea<SVGBackend<'_>, Shift>,
        what: &str,
        columns: &[(usize, &str)],
    ) -> Result<(), Box<dyn Error>> {
        let time =
            Axis::new(self.points.iter().map(|point| &point[0]), if self.log_time { 1.0 } else { f64::INFINITY });
        let values = self.points.iter().flat_map(|point| columns.iter().map(|column| &point[column.0]));
        let size = Axis::new(values, if time.log { 2.0 } else { f64::INFINITY });
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .margin_right(30)
            .x_label_area_size(42)
            .y_label_area_size(84)
            .build_cartesian_2d(time.range.clone(), size.range.clone())?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("generation")
            .y_desc(what)
            .label_style(("sans-serif", 15))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1));
        mesh.x_label_formatter(&|&position| time.label(position))
            .y_label_formatter(&|&position| size.label(position))
            .draw()?;
        for &(column, name) in columns {
            let style = COLOURS[column - 1].stroke_width(2);
            let line =
                self.points.iter().filter_map(|point| time.position(&point[0]).zip(size.position(&point[column])));
            chart
                .draw_series(LineSeries::new(line, style))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        if columns.len() > 1 {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .label_font(("sans-serif", 15))
                .background_style(WHITE)
                .draw()?;
        }
        Ok(())
    }

    pub fn svg(&self) -> Result<String, Box<dyn Error>> {
        let mut svg = String::new();
        {
            let page = SVGBackend::with_string(&mut svg, (900, 700)).into_drawing_area();
            page.fill(&WHITE)?;
            let (upper, lower) =
                page.margin(10, 0, 0, 0).titled(&self.title, ("sans-serif", 22))?.split_vertically(370);
            self.panel(&upper, "population", &[(1, "population")])?;
            self.panel(&lower, "bounding box", &[(2, "width"), (3, "height")])?;
            page.present()?;
        }
        Ok(svg)
    }
}
