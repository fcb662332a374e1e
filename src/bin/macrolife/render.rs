//! `render`: pictures, animations and text.

use std::path::PathBuf;

use clap::Args;
use macrolife::{Format, Int, Pattern, Picture, Rect, Universe};

use crate::advance::advance;
use crate::args::{self, Settings, is_standard};
use crate::console::{self, Exit, Outcome};
use crate::picture::PictureArgs;
use crate::rescue::{save_elsewhere, with_whereabouts};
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
    /// A .png, .gif or .svg file, or `-` to print a small pattern as text
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    settings: Settings,
}

fn print_text(pattern: &Pattern, area: Rect) -> Outcome {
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
        let picture = self.picture.for_output(&self.output)?;
        if !is_standard(&self.output) {
            picture.check(&self.output)?;
        }
        let mut pattern = self.settings.load(&self.file)?;
        if self.generations > 0 {
            pattern = self.advanced(pattern)?;
        }
        match self.draw(&pattern, picture) {
            Err(failure) if self.generations > 0 && failure.message.is_some() && !is_standard(&self.output) => {
                let kept = save_elsewhere(&|path| pattern.save_as(path, Format::Macrocell), &self.output, "");
                Err(with_whereabouts(failure, kept))
            }
            drawn => drawn,
        }
    }

    /// A run that stops on the way is saved under a new name.
    fn advanced(&self, pattern: Pattern) -> Outcome<Pattern> {
        let start = pattern.generation().clone();
        let limits = pattern.limits().clone().cancel_token(signals::cancel_token());
        let mut life = Universe::new(pattern.with_limits(limits))?;
        match advance(&mut life, &(&start + &self.generations), self.settings.deadline(), None) {
            Ok(()) => Ok(self.settings.limited(life.into_pattern()?)),
            Err(error) if *life.generation() == start => Err(error.into()),
            Err(error) => {
                let stop = Exit::from(error).context(format_args!("stopped at generation {}", life.generation()));
                let kept = save_elsewhere(&|path| life.save_as(path, Format::Macrocell), &self.output, ".unfinished");
                Err(with_whereabouts(stop, kept))
            }
        }
    }

    fn draw(&self, pattern: &Pattern, picture: Picture) -> Outcome {
        if is_standard(&self.output) {
            let cells = if picture.main_body { pattern.main_body()? } else { pattern.bounds() };
            let cells = cells.unwrap_or(Rect::new(0, 0, 1, 1));
            let subject = pattern.rule().whole_grid(Some(cells.clone()));
            return print_text(pattern, picture.region.or(subject).unwrap_or(cells));
        }
        let limits = pattern.limits().clone().cancel_token(signals::cancel_token());
        let mut bar = None;
        let saved = pattern.clone().with_limits(limits).save_picture(&self.output, &picture, |done, total| {
            bar.get_or_insert_with(|| console::progress_bar(total.into(), "animating, {percent}%"))
                .set_position(done.into());
        });
        drop(bar);
        Ok(saved.map(console::notes)?)
    }
}
