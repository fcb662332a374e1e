//! Draws the viewer: half blocks while a cell is at least that large, and Braille dots beyond.

use crossterm::style::{Color, Colors};
use macrolife::{Image, Int};

use super::app::{App, Prompt};
use super::screen::{Frame, Glyph, Label, Size};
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

/// The columns that the list of keys takes, and those of each key in it.
const HELP_WIDTH: u16 = 56;
const KEY_WIDTH: usize = 14;

fn glyph(symbol: char, foreground: [u8; 3], background: [u8; 3]) -> Glyph {
    let colour = |[r, g, b]: [u8; 3]| Color::Rgb { r, g, b };
    Glyph { symbol, colours: Colors::new(colour(foreground), colour(background)) }
}

/// Paints the character whose top left dot is (x, y).
fn paint(image: &Image, (x, y): (u32, u32), half_blocks: bool) -> Glyph {
    let dots = (0..8).map(|dot| (dot % 2, dot / 2));
    if half_blocks {
        // Cells go in the foreground, so that they show without colour too.
        let (upper, lower) = (image.pixel(x, y), image.pixel(x, y + 2));
        return match (image.is_occupied(x, y), image.is_occupied(x, y + 2)) {
            (true, true) if upper == lower => glyph('█', upper, upper),
            (false, true) => glyph('▄', lower, upper),
            (false, false) if upper == lower => glyph(' ', upper, upper),
            _ => glyph('▀', upper, lower),
        };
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
    glyph(symbol.unwrap_or(' '), strongest, background)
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

/// The list of keys in a box, in the middle of the field.
fn help(app: &App, (width, height): Size) -> impl Iterator<Item = Label> {
    let inner = usize::from(HELP_WIDTH) - 2;
    let title = format!(" {} ", app.pattern.name().unwrap_or("macrolife"));
    let keys = KEYS.map(|(key, action)| format!("│{:inner$}│", format!("  {key:KEY_WIDTH$}{action}")));
    let lines = [format!("┌{title:─<inner$.inner$}┐")].into_iter().chain(keys).chain([format!("└{:─<inner$}┘", "")]);
    let top = height.saturating_sub(KEYS.len() as u16 + 2) / 2;
    let column = width.saturating_sub(HELP_WIDTH) / 2;
    (top..height).zip(lines).map(move |(row, text)| Label {
        column,
        row,
        width: HELP_WIDTH.min(width),
        text,
        is_reversed: false,
    })
}

pub fn draw(app: &mut App, (width, height): Size) -> Frame {
    app.resize((width, height));
    let field_height = height.saturating_sub(1);
    let image = app.pattern.render(&app.camera, app.theme);
    let glyph_at = |column: u16, row: u16| {
        let mut glyph = paint(&image, (2 * u32::from(column), 4 * u32::from(row)), app.zoom > 0);
        if app.cursor && (column, row) == app.middle() {
            glyph.symbol = '+';
            glyph.colours.foreground = Some(Color::DarkRed);
        }
        glyph
    };
    let rows = (0..field_height).map(|row| (0..width).map(|column| glyph_at(column, row)).collect()).collect();
    let mut labels = vec![Label { column: 0, row: field_height, width, text: status(app), is_reversed: true }];
    if app.help {
        labels.extend(help(app, (width, field_height)));
    }
    Frame { rows, labels }
}
