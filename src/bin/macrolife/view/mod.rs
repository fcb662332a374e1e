//! `view`: the terminal viewer. The screen never waits for the engine, which has its own thread.

mod app;
mod draw;
mod engine;
mod screen;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal, stdout};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use clap::Args;
use crossterm::event::{self, Event};
use macrolife::Theme;

use crate::args::Settings;
use crate::console::{Exit, Outcome};
use crate::signals;
use app::App;
use screen::Screen;

/// The longest wait for a key before the engine's news is looked at.
const TICK: Duration = Duration::from_millis(8);

#[derive(Args)]
#[command(after_help = "Press ? in the viewer for its keys.")]
pub struct View {
    /// The pattern
    file: PathBuf,
    /// The colours
    #[arg(long, default_value_t, value_parser = crate::args::named::<Theme>(Theme::NAMES))]
    theme: Theme,
    #[command(flatten)]
    settings: Settings,
}

/// Reads keys on another thread, since a read from a terminal that has closed never returns.
fn events() -> io::Result<Receiver<io::Result<Event>>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || while sender.send(event::read()).is_ok() {})?;
    Ok(receiver)
}

impl View {
    pub fn run(self) -> Outcome {
        if !stdout().is_terminal() {
            return Err(Exit::failure("the viewer needs a terminal; `render` draws to a file or as text"));
        }
        let pattern = self.settings.load(&self.file)?;
        signals::defer();
        let mut screen = Screen::enter()?;
        let mut app = App::new(pattern, self.theme, crossterm::terminal::size()?)?;
        let events = events()?;
        let mut changed = true;
        while !app.quit && signals::received().is_none() {
            changed |= app.tick();
            if std::mem::take(&mut changed) {
                screen.show(|size| draw::draw(&mut app, size))?;
            }
            let mut wait = TICK;
            while !app.quit
                && let Ok(event) = events.recv_timeout(std::mem::take(&mut wait))
            {
                changed |= app.handle(&event?);
            }
        }
        Ok(())
    }
}
