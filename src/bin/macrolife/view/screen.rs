//! The terminal as a grid of characters, of which only the changes are sent.
//!
//! `ratatui` does this too, but the viewer needs little of it, and its crates lengthen every build.

use std::io::{self, Write};

use crossterm::style::{Attribute, Color, Colors, Print, SetAttribute, SetColors};
use crossterm::{cursor, event, execute, queue, terminal};

/// Columns and rows.
pub type Size = (u16, u16);

#[derive(Clone, Copy, PartialEq)]
pub struct Glyph {
    pub symbol: char,
    pub colours: Colors,
}

/// Text whose characters may be of any width. It covers the glyphs of this many columns.
#[derive(PartialEq)]
pub struct Label {
    pub column: u16,
    pub row: u16,
    pub width: u16,
    pub text: String,
    pub is_reversed: bool,
}

#[derive(Default)]
pub struct Frame {
    pub rows: Vec<Vec<Glyph>>,
    pub labels: Vec<Label>,
}

impl Frame {
    fn is_covered(&self, column: u16, row: u16) -> bool {
        self.labels.iter().any(|label| label.row == row && (label.column..label.column + label.width).contains(&column))
    }

    fn visible(&self, column: u16, row: u16) -> Option<&Glyph> {
        self.rows.get(usize::from(row))?.get(usize::from(column)).filter(|_| !self.is_covered(column, row))
    }

    /// Writes what turns the `shown` frame into this one.
    pub fn write_over(&self, shown: &Self, output: &mut impl Write) -> io::Result<()> {
        let mut colours = None;
        for (row, glyphs) in (0..).zip(&self.rows) {
            let mut next_column = None;
            for (column, glyph) in (0..).zip(glyphs) {
                if self.is_covered(column, row) || shown.visible(column, row) == Some(glyph) {
                    continue;
                }
                if next_column.replace(column + 1) != Some(column) {
                    queue!(output, cursor::MoveTo(column, row))?;
                }
                if colours.replace(glyph.colours) != Some(glyph.colours) {
                    queue!(output, SetColors(glyph.colours))?;
                }
                queue!(output, Print(glyph.symbol))?;
            }
        }
        queue!(output, SetColors(Colors::new(Color::Reset, Color::Reset)))?;
        for label in self.labels.iter().filter(|label| !shown.labels.contains(label)) {
            let style = if label.is_reversed { Attribute::Reverse } else { Attribute::Reset };
            let text = format!("{:1$.1$}", label.text, label.width.into());
            queue!(
                output,
                cursor::MoveTo(label.column, label.row),
                SetAttribute(style),
                Print(text),
                SetAttribute(Attribute::Reset)
            )?;
        }
        Ok(())
    }
}

/// It puts the terminal back when it is dropped.
#[derive(Default)]
pub struct Screen {
    size: Size,
    shown: Frame,
}

fn restore() {
    let _ = execute!(
        io::stdout(),
        event::DisableMouseCapture,
        cursor::Show,
        terminal::EnableLineWrap,
        terminal::LeaveAlternateScreen
    );
    let _ = terminal::disable_raw_mode();
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        // A panic's message would otherwise vanish with the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        let screen = Self::default();
        terminal::enable_raw_mode()?;
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide,
            event::EnableMouseCapture
        )?;
        Ok(screen)
    }

    pub fn show(&mut self, draw: impl FnOnce(Size) -> Frame) -> io::Result<()> {
        let size = terminal::size()?;
        if std::mem::replace(&mut self.size, size) != size {
            self.shown = Frame::default();
        }
        let frame = draw(size);
        let mut bytes = Vec::new();
        frame.write_over(&self.shown, &mut bytes)?;
        self.shown = frame;
        io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}
