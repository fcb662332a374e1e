//! `render`: still pictures and text. Animations are in `animate`.

use std::io::BufWriter;
use std::path::PathBuf;

use clap::Args;
use macrolife::{Int, OutputFile, Pattern, Rect, Universe};

use crate::animate::Animation;
use crate::args::{self, Settings, is_standard};
use crate::console::{self, Exit, Outcome};
use crate::framing::Framing;
use crate::signals;

/// The largest pattern that is printed as text, on a side.
const TEXT_SIDE: u32 = 500;

#[derive(Args)]
pub struct Render {
    /// The pattern
    file: PathBuf,
    /// Advance by N generations first
    #[arg(short, long, value_name = "N", default_value = "0", value_parser = args::count)]
    generations: Int,
    /// A .png or .gif file, or `-` to print a small pattern as text
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    framing: Framing,
    #[command(flatten)]
    animation: Animation,
    #[command(flatten)]
    settings: Settings,
}

fn print_text(pattern: &Pattern, region: Option<Rect>) -> Outcome {
    let area = region.unwrap_or_else(|| pattern.rule().subject(pattern.bounds()));
    if area.width > TEXT_SIDE || area.height > TEXT_SIDE {
        return Err(Exit::failure(format!(
            "text is for up to {TEXT_SIDE} cells on a side; choose a --region, or write a .png"
        )));
    }
    let mut rows = vec![vec!['.'; (&area.width).try_into()?]; (&area.height).try_into()?];
    for (cell, state) in pattern.cells_in(&area) {
        let symbol = if state == 1 { 'O' } else { char::from_digit(state.into(), 36).unwrap_or('+') };
        rows[usize::try_from(cell.y - &area.top)?][usize::try_from(cell.x - &area.left)?] = symbol;
    }
    console::print(rows.into_iter().map(String::from_iter).collect::<Vec<_>>().join("\n"))
}

impl Render {
    pub fn run(self) -> Outcome {
        let is = |extension: &str| self.output.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
        if !is("gif") && self.animation.is_requested() {
            return Err(Exit::usage("an animation needs a file that ends in .gif"));
        }
        if !is_standard(&self.output) {
            if !is("gif") && !is("png") {
                return Err(Exit::failure(format!(
                    "{}: the extension must be .png or .gif",
                    console::shown(&self.output)
                )));
            }
            OutputFile::check(&self.output)?;
        }
        let mut pattern = self.settings.load(&self.file)?;
        if self.generations > 0 {
            let target = pattern.generation() + &self.generations;
            let mut life = Universe::new(pattern)?;
            crate::run::advance(&mut life, &target, self.settings.deadline(), None)?;
            pattern = life.into_pattern()?;
        }
        if is_standard(&self.output) {
            return print_text(&pattern, self.framing.region);
        }
        let options = pattern.options().clone().cancel_token(signals::cancel_token());
        let mut file = BufWriter::new(OutputFile::create(&self.output)?);
        if is("gif") {
            self.animation.write(pattern.with_options(options), &self.framing, &mut file)?;
        } else {
            let camera = self.framing.camera(&pattern.rule().subject(pattern.bounds()), (1200, 900))?;
            pattern.render(&camera, self.framing.theme.into()).write_png(&mut file)?;
        }
        Ok(file.into_inner().map_err(std::io::IntoInnerError::into_error)?.commit()?)
    }
}
