//! Draws the viewer: half blocks while a cell is at least that large, and Braille dots beyond.

use macrolife::{Image, Int};
use ratatui::Frame;
use ratatui::buffer::Cell;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Color, Modifier, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::app::{App, Prompt};
use crate::report::brief;

const KEYS: [(&str, &str); 14] = [
    ("space", "run or pause; stop a long step"),
    ("n, enter", "one step"),
    ("b, backspace", "one step back"),
    ("] [", "double or halve the step"),
    ("g", "go to a generation"),
    ("arrows, drag", "pan"),
    ("h j k l", "pan a little"),
    ("+ -, wheel", "zoom"),
    ("f", "fit the pattern, and keep it in view"),
    ("t", "toggle the cell in the middle"),
    ("click", "toggle that cell"),
    ("s", "save"),
    ("?", "this help"),
    ("q, ctrl-c", "quit"),
];

/// The bit of each dot in a Braille character, by row and column.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

fn colour([red, green, blue]: [u8; 3]) -> Color {
    Color::Rgb(red, green, blue)
}

/// Paints the character whose top left dot is (x, y).
fn paint(cell: &mut Cell, image: &Image, (x, y): (u32, u32), half_blocks: bool) {
    let dots = (0..8).map(|dot| (dot % 2, dot / 2));
    if half_blocks {
        // Cells go in the foreground, so that they show without colour too.
        let (upper, lower) = (image.pixel(x, y), image.pixel(x, y + 2));
        match (image.is_occupied(x, y), image.is_occupied(x, y + 2)) {
            (true, true) if upper == lower => cell.set_char('█').set_fg(colour(upper)).set_bg(colour(upper)),
            (false, true) => cell.set_char('▄').set_fg(colour(lower)).set_bg(colour(upper)),
            (false, false) if upper == lower => cell.set_char(' ').set_bg(colour(upper)),
            _ => cell.set_char('▀').set_fg(colour(upper)).set_bg(colour(lower)),
        };
        return;
    }
    // Whatever differs from the background of the picture is a dot, a grid's outline included.
    let background = image.pixel(u32::MAX, u32::MAX);
    let contrast =
        |pixel: [u8; 3]| (0..3).map(|channel| u32::from(pixel[channel].abs_diff(background[channel]))).sum::<u32>();
    let lit: Vec<_> = dots
        .map(|(dx, dy)| (DOTS[dy as usize][dx as usize], image.pixel(x + dx, y + dy)))
        .filter(|dot| contrast(dot.1) > 96)
        .collect();
    let symbol = char::from_u32(0x2800 + lit.iter().map(|dot| dot.0).sum::<u32>()).filter(|_| !lit.is_empty());
    let strongest = lit.iter().map(|dot| dot.1).max_by_key(|&pixel| contrast(pixel)).unwrap_or(background);
    cell.set_char(symbol.unwrap_or(' ')).set_fg(colour(strongest)).set_bg(colour(background));
}

fn status(app: &App) -> String {
    if let Some((prompt, text)) = &app.prompt {
        return format!(" {}: {text}_", if *prompt == Prompt::Save { "save as" } else { "go to generation" });
    }
    if let Some(message) = &app.message {
        return format!(" {message}");
    }
    let power =
        |exponent: u32| if exponent < 17 { brief(&(Int::from(1) << exponent)) } else { format!("2^{exponent}") };
    let scale =
        if app.zoom >= 0 { format!("{}:1", 1 << app.zoom) } else { format!("1:{}", power(app.zoom.unsigned_abs())) };
    let state = if app.running { "running" } else { ["paused", "working"][usize::from(app.engine.pending > 0)] };
    let (generation, population, step) =
        (brief(app.pattern.generation()), brief(&app.population), power(app.step_exponent));
    format!(" gen {generation}  pop {population}  step {step}  scale {scale}  {}  {state}  ? help", app.pattern.rule())
}

pub fn draw(app: &mut App, frame: &mut Frame<'_>) {
    app.resize(frame.area().as_size());
    let [field, bar] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
    let image = app.pattern.render(&app.camera, app.theme);
    for position in field.positions() {
        let cell = &mut frame.buffer_mut()[position];
        paint(cell, &image, (2 * u32::from(position.x), 4 * u32::from(position.y)), app.zoom > 0);
        if app.cursor && (position.x, position.y) == app.middle() {
            cell.set_char('+').set_fg(Color::Red);
        }
    }
    frame.render_widget(Paragraph::new(status(app)).add_modifier(Modifier::REVERSED), bar);
    if app.help {
        let keys = KEYS.map(|(key, action)| Line::from(vec![format!("{key:14}").bold(), action.into()]));
        let title = format!(" {} ", app.pattern.name().unwrap_or("macrolife"));
        let area = field.centered(Constraint::Length(56), Constraint::Length(KEYS.len() as u16 + 2));
        frame.render_widget(Clear, area);
        frame.render_widget(
            Paragraph::new(keys.to_vec()).block(Block::bordered().title(title).padding(Padding::horizontal(2))),
            area,
        );
    }
}
