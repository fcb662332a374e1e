//! Pictures and their colours.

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

    /// The ink at a fraction of the way along a ramp.
    pub fn along(ramp: RangeInclusive<u8>, fraction: f32) -> u8 {
        ramp.start() + (f32::from(ramp.end() - ramp.start()) * fraction.clamp(0.0, 1.0)).round() as u8
    }
}

/// A set of colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on a deep blue-black.
    #[default]
    Dark,
    /// Dark cells on white.
    Light,
}

impl Theme {
    pub(super) fn palette(self) -> [[u8; 3]; 256] {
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

    fn ink(&self, x: u32, y: u32) -> u8 {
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
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Image").field("width", &self.width).field("height", &self.height).finish_non_exhaustive()
    }
}
