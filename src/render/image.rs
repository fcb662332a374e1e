//! Pictures and their colours.

use std::collections::BTreeMap;

use crate::names::names;
use crate::rule::{Colours, Rgb, Rule};

/// From this many pixels for a cell's side, cells are parted by grid lines.
pub(super) const GRID_FROM: i64 = 6;

/// What a pixel shows, as its place in a palette.
pub(super) mod ink {
    use std::ops::RangeInclusive;

    pub const BACKGROUND: u8 = 0;
    pub const GRID_LINE: u8 = 1;
    pub const OUTSIDE: u8 = 2;
    pub const OUTLINE: u8 = 3;
    pub const ALIVE: u8 = 4;
    /// From sparse to dense.
    pub const DENSITY: RangeInclusive<u8> = 5..=127;
    /// From the first dying state to the last.
    pub const DYING: RangeInclusive<u8> = 128..=255;

    /// Under a rule with colours of its own, the inks from [`ALIVE`] on are its states, as far as they go.
    pub const OWN_STATES: usize = 256 - ALIVE as usize;

    /// The ink at a fraction of the way along a ramp.
    pub fn along(ramp: RangeInclusive<u8>, fraction: f32) -> u8 {
        ramp.start() + (f32::from(ramp.end() - ramp.start()) * fraction.clamp(0.0, 1.0)).round() as u8
    }
}

/// A set of colours. A rule that has colours of its own is drawn in those.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on a deep blue-black.
    #[default]
    Dark,
    /// Dark cells on white.
    Light,
}

names!(Theme, "the theme", {
    Dark => "dark",
    Light => "light",
});

impl Theme {
    /// The red, green and blue in which each of a rule's states is drawn, from state 0 on.
    pub fn colours(self, rule: &Rule) -> Vec<[u8; 3]> {
        let Scheme { palette, inks } = Style::from(self).scheme(rule);
        inks[..usize::from(rule.states())].iter().map(|&ink| palette[usize::from(ink)]).collect()
    }

    fn palette(self) -> [[u8; 3]; 256] {
        let (plain, density, dying): ([u32; 5], &[u32], &[u32]) = match self {
            Self::Dark => (
                [0x0d1220, 0x192033, 0x05070d, 0x66739a, 0xeaf6ff],
                &[0x4a6fe0, 0x2fb0d8, 0x5fe0b0, 0xf2e98a, 0xffffff],
                &[0xffb454, 0xf0567a, 0x7a45b8],
            ),
            Self::Light => (
                [0xffffff, 0xe8ebf1, 0xeceef3, 0x7b8499, 0x16213e],
                &[0x4fb3bf, 0x2b7fc4, 0x3f46a8, 0x3a1668, 0x0c0a1e],
                &[0xd6336c, 0xf58a3c, 0xf7d488],
            ),
        };
        let rgb = |colour: u32| [16, 8, 0].map(|shift| (colour >> shift) as u8);
        let blend = |stops: &[u32], ramp: std::ops::RangeInclusive<u8>, ink: u8| {
            let place = f32::from(ink - ramp.start()) / f32::from(ramp.end() - ramp.start()) * (stops.len() - 1) as f32;
            let (from, to) = (rgb(stops[place.floor() as usize]), rgb(stops[place.ceil() as usize]));
            [0, 1, 2].map(|channel| {
                (f32::from(from[channel]) * (1.0 - place.fract()) + f32::from(to[channel]) * place.fract()).round()
                    as u8
            })
        };
        std::array::from_fn(|index| match index as u8 {
            ..=ink::ALIVE => rgb(plain[index]),
            ink if ink::DENSITY.contains(&ink) => blend(density, ink::DENSITY, ink),
            ink => blend(dying, ink::DYING, ink),
        })
    }
}

/// White, or a tint if some state would not show on that. Rules' colours are mostly chosen for a dark background.
fn light_background(states: &[Rgb]) -> Rgb {
    /// White, slate, sky and sand.
    const CHOICES: [Rgb; 4] = [[0xff; 3], [0xb4, 0xbc, 0xcc], [0x90, 0xc4, 0xf4], [0xe8, 0xc8, 0x80]];
    /// Colours that are this far apart in some channel are told apart at a glance.
    const CLEAR_DIFFERENCE: u8 = 64;

    let shortfall = |background: &Rgb| {
        let difference = |state: &Rgb| (0..3).map(|channel| state[channel].abs_diff(background[channel])).max();
        CLEAR_DIFFERENCE.saturating_sub(states.iter().filter_map(difference).min().unwrap_or(u8::MAX))
    };
    CHOICES.into_iter().min_by_key(shortfall).unwrap_or(CHOICES[0])
}

/// The colours of a picture under some rule, and the ink of each state.
pub(super) struct Scheme {
    pub palette: [Rgb; 256],
    pub inks: [u8; 256],
}

impl Scheme {
    /// For a rule whose states decay.
    fn of_theme(theme: Theme, states: u16) -> Self {
        let dying_states = f32::from(states.max(4) - 3);
        let inks = std::array::from_fn(|state| match state {
            0 => ink::BACKGROUND,
            1 => ink::ALIVE,
            _ => ink::along(ink::DYING, (state - 2) as f32 / dying_states),
        });
        Self { palette: theme.palette(), inks }
    }

    /// The theme only matters where the rule leaves the background open.
    fn of_rule(theme: Theme, colours: &Colours) -> Self {
        const GOLLYS_BACKGROUND: Rgb = [48; 3];
        /// How far the other inks lie from the background towards grey.
        const TOWARDS_GREY: [(u8, f32); 3] = [(ink::GRID_LINE, 0.15), (ink::OUTSIDE, 0.3), (ink::OUTLINE, 1.0)];

        let by_theme = if theme == Theme::Dark { GOLLYS_BACKGROUND } else { light_background(&colours.states) };
        let background = colours.background.unwrap_or(by_theme);
        let mut scheme = Self { palette: [background; 256], inks: [ink::BACKGROUND; 256] };
        for (ink, share) in TOWARDS_GREY {
            scheme.palette[usize::from(ink)] =
                background.map(|level| (f32::from(level) * (1.0 - share) + 128.0 * share) as u8);
        }
        let own = &colours.states[..colours.states.len().min(ink::OWN_STATES)];
        scheme.palette[usize::from(ink::ALIVE)..][..own.len()].copy_from_slice(own);
        for (ink, colour) in scheme.inks[1..].iter_mut().zip(&colours.states) {
            let distance =
                |other: &Rgb| (0..3).map(|channel| u32::from(colour[channel].abs_diff(other[channel]))).sum::<u32>();
            *ink = ink::ALIVE + (0..own.len()).min_by_key(|&nearest| distance(&own[nearest])).unwrap_or(0) as u8;
        }
        scheme
    }
}

/// How cells are drawn.
#[derive(Clone, Copy)]
pub(crate) struct Style<'a> {
    pub theme: Theme,
    /// The user's own colours for some states.
    pub colours: &'a BTreeMap<u8, Rgb>,
    pub has_hexagons: bool,
}

impl From<Theme> for Style<'_> {
    fn from(theme: Theme) -> Self {
        static NONE: BTreeMap<u8, Rgb> = BTreeMap::new();
        Self { theme, colours: &NONE, has_hexagons: false }
    }
}

impl Style<'_> {
    /// Whether a pixel with many cells shows a common state, in place of their density.
    pub(super) fn shows_states(self, rule: &Rule) -> bool {
        rule.colours().is_some() || !self.colours.is_empty()
    }

    pub(super) fn scheme(self, rule: &Rule) -> Scheme {
        let usual = match rule.colours() {
            Some(own) => Scheme::of_rule(self.theme, own),
            None => Scheme::of_theme(self.theme, rule.states()),
        };
        if self.colours.is_empty() {
            return usual;
        }
        let colour = |state: u16| {
            let by_default = usual.palette[usize::from(usual.inks[usize::from(state)])];
            self.colours.get(&(state as u8)).copied().unwrap_or(by_default)
        };
        let colours = Colours { background: Some(colour(0)), states: (1..rule.states()).map(colour).collect() };
        Scheme::of_rule(self.theme, &colours)
    }
}

/// The pixels of a picture.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) inks: Vec<u8>,
    pub(super) palette: [[u8; 3]; 256],
}

impl Image {
    /// The width and height in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    pub(super) fn ink(&self, x: u32, y: u32) -> u8 {
        if x < self.width && y < self.height {
            self.inks[y as usize * self.width as usize + x as usize]
        } else {
            ink::BACKGROUND
        }
    }

    /// A pixel's red, green and blue. Outside the picture it is the background.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.palette[usize::from(self.ink(x, y))]
    }

    /// Whether a pixel shows cells that are not dead.
    pub fn is_occupied(&self, x: u32, y: u32) -> bool {
        self.ink(x, y) >= ink::ALIVE
    }

    /// All the pixels in reading order, three bytes each.
    pub fn to_rgb(&self) -> Vec<u8> {
        self.inks.iter().flat_map(|&ink| self.palette[usize::from(ink)]).collect()
    }

    /// The same with a fourth byte that is opaque, into a buffer of just that size.
    pub(crate) fn fill_rgba(&self, rgba: &mut [u8]) {
        let palette = self.palette.map(|[red, green, blue]| [red, green, blue, u8::MAX]);
        for (pixel, &ink) in rgba.as_chunks_mut().0.iter_mut().zip(&self.inks) {
            *pixel = palette[usize::from(ink)];
        }
    }

    /// Puts only the pixels that show cells into such a buffer, each halfway between its own colour and the tint.
    pub(crate) fn lay_over(&self, rgba: &mut [u8], tint: Rgb) {
        for (pixel, &ink) in rgba.as_chunks_mut().0.iter_mut().zip(&self.inks) {
            if ink >= ink::ALIVE {
                let own = self.palette[usize::from(ink)];
                let [red, green, blue] = [0, 1, 2].map(|channel| own[channel].midpoint(tint[channel]));
                *pixel = [red, green, blue, u8::MAX];
            }
        }
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Image").field("width", &self.width).field("height", &self.height).finish_non_exhaustive()
    }
}
