//! The viewer's state, and what keys and the mouse do to it.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use macrolife::{Camera, Error, Int, Pattern, Point, Rect, Theme};

use super::engine::{Engine, Order};
use super::screen::Size;

const FRAME_TIME: Duration = Duration::from_millis(33);
/// At most 4 dots for a cell's side, which is two characters across and one down.
const CLOSEST: i32 = 2;
const LONGEST_STEP: u32 = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Prompt {
    GoTo,
    Save,
}

pub struct App {
    pub pattern: Pattern,
    pub population: Int,
    pub theme: Theme,
    /// Its pixels are Braille dots: two across and four down in a character.
    pub camera: Camera,
    pub zoom: i32,
    pub step_exponent: u32,
    pub running: bool,
    /// Whether the camera keeps the whole pattern in view.
    pub fitting: bool,
    /// Whether to mark the cell that `t` toggles.
    pub cursor: bool,
    pub help: bool,
    pub prompt: Option<(Prompt, String)>,
    pub message: Option<String>,
    pub quit: bool,
    pub engine: Engine,
    last_step: Instant,
    /// Where the mouse button was last seen down, and whether it has moved since it was pressed.
    grip: Option<((u16, u16), bool)>,
}

impl App {
    pub fn new(pattern: Pattern, theme: Theme, size: Size) -> Result<Self, Error> {
        let mut app = Self {
            population: pattern.population(),
            engine: Engine::start(pattern.clone())?,
            pattern,
            theme,
            camera: Camera::fit(&Rect::new(0, 0, 1, 1), 1, 1)?,
            zoom: 0,
            step_exponent: 0,
            running: false,
            fitting: false,
            cursor: false,
            help: false,
            prompt: None,
            message: None,
            quit: false,
            last_step: Instant::now(),
            grip: None,
        };
        app.resize(size);
        app.fit();
        Ok(app)
    }

    /// The last line is the status line.
    pub fn resize(&mut self, (width, height): Size) {
        let (width, height) = (2 * u32::from(width), 4 * u32::from(height.saturating_sub(1)));
        if self.camera.size() != (width, height) {
            self.camera = self.camera.clone().resized(width, height);
            if self.fitting { self.fit() } else { self.set_zoom(self.zoom) }
        }
    }

    fn fit(&mut self) {
        let (area, (width, height)) = (self.pattern.rule().subject(self.pattern.bounds()), self.camera.size());
        let zoom = Camera::fit(&area, width.max(5) - 4, height.max(5) - 4).map_or(0.0, |camera| camera.zoom().0);
        self.camera = self.camera.clone().centred_on(&area);
        self.set_zoom(zoom.floor() as i32);
    }

    fn set_zoom(&mut self, zoom: i32) {
        self.camera = self.camera.clone().with_zoom(zoom.min(CLOSEST).into());
        self.zoom = self.camera.zoom().0.round() as i32;
        if self.zoom > 0 {
            // Cells must start on the edges of characters.
            let (width, height) = self.camera.size();
            let corner = self.camera.cell_at(0, 0);
            let half = |pixels: u32| pixels as i32 / 2;
            self.camera =
                self.camera.clone().centred_on(&Rect::new(corner.x, corner.y, 0, 0)).panned(half(width), half(height));
        }
    }

    /// Moves the view by this many characters, which keeps cells on their edges.
    fn pan(&mut self, columns: i32, rows: i32) {
        self.fitting = false;
        self.camera = self.camera.clone().panned(2 * columns, 4 * rows);
    }

    /// Zooms, keeping the cells under a character in place.
    fn zoom_at(&mut self, change: i32, (column, row): (u16, u16)) {
        let (width, height) = self.camera.size();
        let (right, down) = (i32::from(column) - width as i32 / 4, i32::from(row) - height as i32 / 8);
        self.pan(right, down);
        self.set_zoom(self.zoom + change);
        self.pan(-right, -down);
    }

    /// The character in the middle of the view.
    pub fn middle(&self) -> (u16, u16) {
        ((self.camera.size().0 / 4) as u16, (self.camera.size().1 / 8) as u16)
    }

    fn cell_under(&self, (column, row): (u16, u16)) -> Point {
        self.camera.cell_at(2 * u32::from(column), 4 * u32::from(row))
    }

    fn toggle(&mut self, character: (u16, u16)) {
        if self.zoom < CLOSEST {
            self.message = Some("zoom in all the way to edit cells".into());
            return;
        }
        self.pause();
        self.engine.order(Order::Toggle(self.cell_under(character)));
    }

    fn pause(&mut self) {
        if std::mem::take(&mut self.running) {
            self.engine.interrupt();
        }
    }

    fn step(&self) -> Int {
        Int::from(1) << self.step_exponent
    }

    /// Takes the engine's answers and keeps it busy. Returns whether anything changed.
    pub fn tick(&mut self) -> bool {
        let mut changed = false;
        while let Some(answer) = self.engine.answer() {
            self.pattern = answer.pattern;
            self.population = answer.population;
            changed = true;
            if let Some((message, failed)) = answer.message {
                self.message = Some(message);
                self.running &= !failed;
            }
        }
        if changed && self.fitting {
            self.fit();
        }
        if self.running && self.engine.pending == 0 && self.last_step.elapsed() >= FRAME_TIME {
            self.last_step = Instant::now();
            self.engine.order(Order::Advance(self.step()));
        }
        changed
    }

    /// Returns whether the screen needs drawing.
    pub fn handle(&mut self, event: &Event) -> bool {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Mouse(mouse) if mouse.kind != MouseEventKind::Moved => self.point(mouse),
            Event::Resize(..) => {}
            _ => return false,
        }
        true
    }

    fn press(&mut self, key: &KeyEvent) {
        use KeyCode::*;
        self.message = None;
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            self.quit = key.code == Char('c');
            return;
        }
        if let Some(prompt) = self.prompt.take() {
            return self.type_into(prompt, key.code);
        }
        if std::mem::take(&mut self.help) {
            return;
        }
        // The arrows move by an eighth of the view, and h, j, k and l by one cell at the closest zoom.
        let (across, down) = (2 * i32::from(self.middle().0 / 8).max(1), i32::from(self.middle().1 / 4).max(1));
        self.cursor = matches!(key.code, Char('h' | 'j' | 'k' | 'l' | 't'));
        match key.code {
            Char('q') => self.quit = true,
            Char('?') => self.help = true,
            Char(' ') if !self.running && self.engine.pending == 0 => self.running = true,
            Char(' ') | Esc => {
                self.running = false;
                self.engine.interrupt();
            }
            Char('n') | Enter | Char('b') | Backspace => {
                self.pause();
                self.engine.order(if matches!(key.code, Char('n') | Enter) {
                    Order::Advance(self.step())
                } else {
                    Order::Back(self.step())
                });
            }
            Char(']') => self.step_exponent = (self.step_exponent + 1).min(LONGEST_STEP),
            Char('[') => self.step_exponent = self.step_exponent.saturating_sub(1),
            Char('g') => self.prompt = Some((Prompt::GoTo, String::new())),
            Char('s') => self.prompt = Some((Prompt::Save, String::new())),
            Char('+' | '=') => self.zoom_at(1, self.middle()),
            Char('-' | '_') => self.zoom_at(-1, self.middle()),
            Char('f') => {
                self.fitting = true;
                self.fit();
            }
            Char('t') => self.toggle(self.middle()),
            Left => self.pan(-across, 0),
            Right => self.pan(across, 0),
            Up => self.pan(0, -down),
            Down => self.pan(0, down),
            Char('h') => self.pan(-2, 0),
            Char('l') => self.pan(2, 0),
            Char('k') => self.pan(0, -1),
            Char('j') => self.pan(0, 1),
            _ => {}
        }
    }

    fn type_into(&mut self, (prompt, mut text): (Prompt, String), key: KeyCode) {
        match key {
            KeyCode::Esc => return,
            KeyCode::Enter => {
                let order =
                    if prompt == Prompt::Save { Ok(Order::Save(text.into())) } else { text.parse().map(Order::GoTo) };
                self.pause();
                match order {
                    Ok(order) => self.engine.order(order),
                    Err(error) => self.message = Some(error.to_string()),
                }
                return;
            }
            KeyCode::Backspace => drop(text.pop()),
            KeyCode::Char(character) if !character.is_control() => text.push(character),
            _ => {}
        }
        self.prompt = Some((prompt, text));
    }

    fn point(&mut self, mouse: &MouseEvent) {
        let here = (mouse.column, mouse.row);
        match (mouse.kind, self.grip) {
            (MouseEventKind::ScrollUp, _) => self.zoom_at(1, here),
            (MouseEventKind::ScrollDown, _) => self.zoom_at(-1, here),
            (MouseEventKind::Down(MouseButton::Left), _) => self.grip = Some((here, false)),
            (MouseEventKind::Drag(MouseButton::Left), Some(((column, row), _))) => {
                self.pan(i32::from(column) - i32::from(here.0), i32::from(row) - i32::from(here.1));
                self.grip = Some((here, true));
            }
            (MouseEventKind::Up(MouseButton::Left), Some((_, dragged))) => {
                self.grip = None;
                if !dragged && 4 * u32::from(here.1) < self.camera.size().1 {
                    self.toggle(here);
                }
            }
            _ => {}
        }
    }
}
