//! A cell-by-cell simulator and random rules for it. It shares no code with the library.

use std::collections::{BTreeMap, HashMap};

use base64::Engine;
use fastrand::Rng;
use macrolife::{Options, Pattern, Point};

pub type Cells = BTreeMap<(i64, i64), u8>;

/// A grid as its suffix spells it. Sizes of 0 are unbounded.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub kind: char,
    pub size: (i64, i64),
    /// Whether the twist, and the shift, are written on the width rather than the height.
    pub on_width: bool,
    pub shift: i64,
}

impl Grid {
    pub fn random(random: &mut Rng) -> Self {
        let kind = random.choice(['P', 'T', 'T', 'T', 'K', 'K', 'C', 'S']).unwrap();
        let mut side = || random.choice([2, 3, 7, 12, 16, 31, 32, 63, 64, 65, 96, 128, 130]).unwrap();
        let mut size = (side(), side());
        let mut shift = if "TK".contains(kind) && random.bool() { random.i64(-5..=5) } else { 0 };
        match kind {
            'S' => size.1 = size.0,
            'P' | 'T' if random.u8(..4) == 0 => {
                (size, shift) = (if random.bool() { (0, size.1) } else { (size.0, 0) }, 0)
            }
            _ => {}
        }
        Self { kind, size, on_width: random.bool(), shift }
    }

    pub fn suffix(self) -> String {
        let (w, h) = self.size;
        let marks = format!(
            "{}{}",
            if self.kind == 'K' { "*" } else { "" },
            if self.shift == 0 { String::new() } else { format!("{:+}", self.shift) }
        );
        match self.kind {
            'S' => format!(":S{w}"),
            kind if self.on_width => format!(":{kind}{w}{marks},{h}"),
            kind => format!(":{kind}{w},{h}{marks}"),
        }
    }

    pub fn holds(self, (x, y): (i64, i64)) -> bool {
        let within = |at: i64, size: i64| size == 0 || (-(size / 2)..size - size / 2).contains(&at);
        within(x, self.size.0) && within(y, self.size.1)
    }

    /// The cell that a position stands for: one step outside, or any on a plane or a plain torus.
    pub fn source(self, (x, y): (i64, i64)) -> Option<(i64, i64)> {
        let (w, h) = self.size;
        let (i, j) = (x + w / 2, y + h / 2);
        let beyond = |at: i64, size: i64| if size == 0 { 0 } else { i64::from(at >= size) - i64::from(at < 0) };
        let wrap = |at: i64, size: i64| if size == 0 { at } else { at.rem_euclid(size) };
        let twist = |at: i64, size: i64| size - 1 - at - i64::from(size % 2 == 0 && self.shift % size != 0);
        let (i, j) = match (self.kind, beyond(i, w), beyond(j, h)) {
            (_, 0, 0) => (i, j),
            ('P', ..) => return None,
            ('T', _, down) if self.on_width => (i + down * self.shift, j),
            ('T', across, _) => (i, j + across * self.shift),
            ('K', _, down) if self.on_width => (if down == 0 { i } else { twist(i, w) }, j),
            ('K', across, _) => (i, if across == 0 { j } else { twist(j, h) }),
            ('C', 0, _) => (w - 1 - i, j),
            ('C', _, 0) => (i, h - 1 - j),
            ('S', 0, down) => (if down < 0 { 0 } else { w - 1 }, i),
            ('S', across, 0) => (j, if across < 0 { 0 } else { w - 1 }),
            _ => (i.clamp(0, w - 1), j.clamp(0, h - 1)),
        };
        Some((wrap(i, w) - w / 2, wrap(j, h) - h / 2))
    }
}

#[derive(Clone)]
pub struct Automaton {
    /// Indexed by NW N NE W C E SW S SE, highest bit first.
    pub table: Vec<bool>,
    pub states: u16,
    pub grid: Option<Grid>,
    name: String,
}

impl Automaton {
    pub fn totalistic(birth: &[u32], survival: &[u32], neighbourhood: &str, states: u16) -> Self {
        let mask: usize = [0b111_101_111, 0b110_101_011, 0b010_101_010]
            [["", "H", "V"].iter().position(|&n| n == neighbourhood).unwrap()];
        let table = (0..512)
            .map(|cells: usize| if cells & 16 == 0 { birth } else { survival }.contains(&(cells & mask).count_ones()))
            .collect();
        let [birth, survival] = [birth, survival].map(|counts| counts.iter().map(u32::to_string).collect::<String>());
        let name = if states == 2 {
            format!("B{birth}/S{survival}{neighbourhood}")
        } else {
            format!("{survival}/{birth}/{states}{neighbourhood}")
        };
        Self { table, states, grid: None, name }
    }

    pub fn life() -> Self {
        Self::totalistic(&[3], &[2, 3], "", 2)
    }

    /// Life, another totalistic rule or a MAP; with or without B0 or Generations.
    pub fn random(random: &mut Rng) -> Self {
        let states = random.choice([2, 2, 2, 2, 3, 4, 7, 40, 256]).unwrap();
        let b0 = states == 2 && random.u8(..3) == 0;
        match random.u8(..5) {
            0 => Self::life(),
            1 => {
                let table: Vec<bool> =
                    (0..512).map(|cells| if cells == 0 { b0 } else { random.u8(..3) == 0 }).collect();
                let bytes: Vec<u8> =
                    table.chunks(8).map(|bits| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit))).collect();
                let data = base64::engine::general_purpose::STANDARD_NO_PAD.encode(bytes);
                Self {
                    table,
                    states,
                    grid: None,
                    name: if states == 2 { format!("MAP{data}") } else { format!("MAP{data}/{states}") },
                }
            }
            _ => {
                let (neighbourhood, most) = random.choice([("", 8), ("", 8), ("H", 6), ("V", 4)]).unwrap();
                let birth: Vec<_> = (0..=most)
                    .filter(|&count| if count == 0 { b0 } else { random.u8(..5) < count.min(2) as u8 })
                    .collect();
                Self::totalistic(
                    &birth,
                    &(0..=most).filter(|_| random.bool()).collect::<Vec<_>>(),
                    neighbourhood,
                    states,
                )
            }
        }
    }

    pub fn name(&self) -> String {
        self.name.clone() + &self.grid.map(Grid::suffix).unwrap_or_default()
    }

    /// Random cells around the origin, within the grid.
    pub fn soup(&self, random: &mut Rng, radius: i64) -> Cells {
        let square = (-radius..radius).flat_map(|y| (-radius..radius).map(move |x| (x, y)));
        let mut state = || if random.u8(..4) == 0 { random.u16(..self.states) as u8 } else { random.u8(..2) };
        square
            .filter(|&cell| self.grid.is_none_or(|grid| grid.holds(cell)))
            .map(|cell| (cell, state()))
            .filter(|cell| cell.1 != 0)
            .collect()
    }

    /// The next state of a cell whose true state and neighbourhood these are.
    pub fn next(&self, state: u8, neighbourhood: usize) -> u8 {
        match (state, self.table[neighbourhood]) {
            (0 | 1, true) => 1,
            (0, false) => 0,
            _ => ((u16::from(state) + 1) % self.states) as u8,
        }
    }

    /// Steps the cells that differ from the background.
    pub fn step(&self, cells: &Cells, generation: u64) -> Cells {
        let background = |generation: u64| u8::from(self.table[0] && (self.table[511] || generation % 2 == 1));
        let lookup: HashMap<_, _, foldhash::fast::RandomState> =
            cells.iter().map(|(&cell, &state)| (cell, state)).collect();
        let around = |(x, y): (i64, i64)| (0..9).map(move |at| (x + at % 3 - 1, y + at / 3 - 1));
        let mut candidates: Vec<_> = cells.keys().copied().flat_map(around).collect();
        if let Some(grid) = self.grid {
            let ends = |size: i64| [-(size / 2), size - size / 2 - 1].into_iter().filter(move |_| size != 0);
            let along = |size: i64, axis: fn(&(i64, i64)) -> i64| match size {
                0 => candidates.iter().map(axis).min().unwrap_or(0)..candidates.iter().map(axis).max().unwrap_or(0) + 1,
                size => -(size / 2)..size - size / 2,
            };
            let (columns, rows) = (along(grid.size.0, |cell| cell.0), along(grid.size.1, |cell| cell.1));
            candidates.extend(ends(grid.size.0).flat_map(|x| rows.clone().map(move |y| (x, y))));
            candidates.extend(ends(grid.size.1).flat_map(|y| columns.clone().map(move |x| (x, y))));
            candidates.retain(|&cell| grid.holds(cell));
        }
        candidates.sort_unstable();
        candidates.dedup();
        let state = |cell| {
            self.grid.map_or(Some(cell), |grid| grid.source(cell)).and_then(|cell| lookup.get(&cell)).unwrap_or(&0)
                ^ background(generation)
        };
        let next = |cell| {
            self.next(state(cell), around(cell).fold(0, |bits, cell| bits << 1 | usize::from(state(cell) == 1)))
                ^ background(generation + 1)
        };
        candidates.into_iter().map(|cell| (cell, next(cell))).filter(|cell| cell.1 != 0).collect()
    }

    pub fn advance(&self, cells: &Cells, generations: std::ops::Range<u64>) -> Cells {
        generations.fold(cells.clone(), |cells, generation| self.step(&cells, generation))
    }

    pub fn rle(&self, cells: &Cells) -> String {
        rle(cells, &self.name())
    }

    pub fn pattern(&self, cells: &Cells, options: &Options) -> Pattern {
        Pattern::read(self.rle(cells).as_bytes(), options).unwrap_or_else(|error| panic!("{}: {error}", self.name()))
    }
}

/// The cells as RLE, with no runs merged.
pub fn rle(cells: &Cells, rule: &str) -> String {
    let (left, top) =
        (cells.keys().map(|cell| cell.0).min().unwrap_or(0), cells.keys().map(|cell| cell.1).min().unwrap_or(0));
    let rows: BTreeMap<_, _> = cells.iter().map(|(&(x, y), &state)| ((y, x), state)).collect();
    let (mut body, mut at) = (String::new(), (left, top));
    for ((y, x), state) in rows {
        if y > at.1 {
            (body, at) = (format!("{body}{}$\n", y - at.1), (left, y));
        }
        if x > at.0 {
            body += &format!("{}.", x - at.0);
        }
        body.extend((state > 24).then(|| char::from(b'p' + (state - 25) / 24)));
        body.push(char::from(b'A' + (state - 1) % 24));
        at.0 = x + 1;
    }
    format!("#CXRLE Pos={left},{top}\nx = 0, y = 0, rule = {rule}\n{body}!\n")
}

pub fn collected(cells: impl Iterator<Item = (Point, u8)>) -> Cells {
    cells.map(|(cell, state)| ((cell.x.try_into().unwrap(), cell.y.try_into().unwrap()), state)).collect()
}

pub fn moved(cells: &Cells, (dx, dy): (i64, i64)) -> Cells {
    cells.iter().map(|(&(x, y), &state)| ((x + dx, y + dy), state)).collect()
}
