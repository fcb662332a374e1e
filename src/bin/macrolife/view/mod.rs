//! `view`: the terminal viewer. The screen never waits for the engine, which has its own thread.

mod app;
mod draw;
mod engine;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal, stdout};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use clap::Args;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event};
use ratatui::crossterm::execute;

use crate::args::Settings;
use crate::console::{Exit, Outcome};
use crate::picture::ThemeName;
use crate::signals;
use app::App;

/// The longest wait for a key before the engine's news is looked at.
const TICK: Duration = Duration::from_millis(8);

#[derive(Args)]
#[command(after_help = "Press ? in the viewer for its keys.")]
pub struct View {
    /// The pattern
    file: PathBuf,
    /// The colours
    #[arg(long, default_value = "dark")]
    theme: ThemeName,
    #[command(flatten)]
    settings: Settings,
}

/// Puts the terminal back, however the viewer ends.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        let _ = execute!(stdout(), DisableMouseCapture, ratatui::crossterm::cursor::Show);
        let _ = ratatui::try_restore();
    }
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
        let _restore = Restore;
        // `Restore` shows the cursor. Dropping this would too, but panics if the terminal has closed.
        let mut terminal = ManuallyDrop::new(ratatui::try_init()?);
        execute!(stdout(), EnableMouseCapture)?;
        let mut app = App::new(pattern, self.theme.into(), terminal.size()?)?;
        let events = events()?;
        let mut changed = true;
        while !app.quit && signals::received().is_none() {
            changed |= app.tick();
            if std::mem::take(&mut changed) {
                terminal.draw(|frame| draw::draw(&mut app, frame))?;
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
