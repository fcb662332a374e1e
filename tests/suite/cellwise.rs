//! Rules that are no table of live neighbours, against simulators that follow their definitions cell by cell.

use fastrand::Rng;
use macrolife::{Algorithm, BoardStepper, Edges, Options, Pattern, Rect, Rule, Universe};

use crate::naive::{Cells, Grid, collected, rle};

/// The state at an offset from a cell.
pub type Around<'a> = &'a dyn Fn(i64, i64) -> u8;

pub struct Definition<'a> {
    /// Without a grid.
    pub name: String,
    /// What follows the cells in a file.
    pub rule_text: String,
    pub states: u16,
    pub radius: i64,
    /// The next true state of a cell, which is also told whether its x + y is odd.
    pub next: &'a dyn Fn(Around<'_>, bool) -> u8,
}

impl Definition<'_> {
    fn background(&self, generation: u64) -> u8 {
        let after = |state: u8| (self.next)(&|_, _| state, false);
        u8::from(after(0) == 1 && (after(1) == 1 || generation % 2 == 1))
    }

    /// Steps the cells that differ from the background.
    fn step(&self, cells: &Cells, grid: Option<Grid>, generation: u64) -> Cells {
        let span = |size: i64, axis: fn(&(i64, i64)) -> i64, margin: i64| match size {
            0 => {
                cells.keys().map(axis).min().unwrap_or(0) - margin
                    ..cells.keys().map(axis).max().unwrap_or(0) + margin + 1
            }
            size => -(size / 2) - (margin - self.radius)..size - size / 2 + (margin - self.radius),
        };
        let (width, height) = grid.map_or((0, 0), |grid| grid.size);
        let (columns, rows) =
            (span(width, |cell| cell.0, 2 * self.radius), span(height, |cell| cell.1, 2 * self.radius));
        let background = self.background(generation);
        let state = |cell| {
            grid.map_or(Some(cell), |grid| grid.source(cell)).and_then(|cell| cells.get(&cell)).unwrap_or(&0)
                ^ background
        };
        let board: Vec<Vec<u8>> = rows.clone().map(|y| columns.clone().map(|x| state((x, y))).collect()).collect();
        let mut next = Cells::new();
        let background = self.background(generation + 1);
        for y in span(height, |cell| cell.1, self.radius) {
            for x in span(width, |cell| cell.0, self.radius) {
                let around =
                    |dx: i64, dy: i64| board[(y + dy - rows.start) as usize][(x + dx - columns.start) as usize];
                let state = (self.next)(&around, (x + width / 2 + y + height / 2) % 2 != 0) ^ background;
                next.extend((state != 0).then_some(((x, y), state)));
            }
        }
        next
    }

    fn soup(&self, random: &mut Rng, grid: Option<Grid>, radius: i64) -> Cells {
        let (left, top) = if grid.is_some() { (-radius, -radius) } else { (random.i64(-90..90), random.i64(-90..90)) };
        let square = (0..2 * radius).flat_map(|y| (0..2 * radius).map(move |x| (left + x, top + y)));
        let mut state = || if random.bool() { random.u16(..self.states) as u8 } else { random.u8(..2) };
        let cells = square.filter(|&cell| grid.is_none_or(|grid| grid.holds(cell))).map(|cell| (cell, state()));
        cells.filter(|cell| cell.1 != 0).collect()
    }

    fn pattern(&self, cells: &Cells, grid: Option<Grid>, options: Options) -> Pattern {
        let text =
            rle(cells, &format!("{}{}", self.name, grid.map(Grid::suffix).unwrap_or_default())) + &self.rule_text;
        Pattern::read(text.as_bytes(), &options).unwrap_or_else(|error| panic!("{error}\n{text}"))
    }

    /// Runs a soup in every way, with an edit on the way, and returns whether any cells were left.
    pub fn check_universe(&self, random: &mut Rng, grid: Option<Grid>, legs: &[u64]) -> bool {
        let mut history = vec![self.soup(random, grid, 6 + 2 * self.radius)];
        let mut generation = 0;
        for &leg in legs {
            let mut cells = history[history.len() - 1].clone();
            cells.insert((0, 0), 1);
            history.push((generation..generation + leg).fold(cells, |cells, at| self.step(&cells, grid, at)));
            generation += leg;
        }
        for algorithm in [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense] {
            let options = Options::new().algorithm(algorithm).threads(random.usize(1..4));
            let mut life = Universe::new(self.pattern(&history[0], grid, options)).unwrap();
            for (&leg, expected) in legs.iter().zip(&history[1..]) {
                life.set((0, 0), 1).unwrap();
                life.advance(leg).unwrap();
                let place = format!("{} at {}, {algorithm:?}\n{}", life.rule(), life.generation(), self.rule_text);
                assert!(collected(life.cells()) == *expected, "{place}");
                for (state, count) in life.population_by_state() {
                    assert_eq!(count, expected.values().filter(|&&other| other == state).count(), "{place}");
                }
            }
        }
        !history[legs.len()].is_empty()
    }

    /// Steps an array of true states.
    pub fn check_board(&self, random: &mut Rng) {
        let rule: Rule = self.pattern(&Cells::new(), None, Options::new()).rule().clone();
        let (width, height, wraps) = (random.i64(1..140), random.i64(1..80), random.bool());
        let start: Vec<u8> =
            (0..width * height).map(|_| random.u16(..self.states.min(4)) as u8 & random.u8(1..4)).collect();
        let start: Vec<u8> = start.into_iter().map(|state| state.min((self.states - 1) as u8)).collect();
        let state = |x: i64, y: i64| {
            let exists = wraps || ((0..width).contains(&x) && (0..height).contains(&y));
            if exists { start[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize] } else { 0 }
        };
        let next = |(x, y): (i64, i64)| (self.next)(&|dx, dy| state(x + dx, y + dy), (x + y) % 2 == 1);
        let expected: Vec<u8> = (0..width * height).map(|at| next((at % width, at / width))).collect();
        let mut board = start.clone();
        let stepper = BoardStepper::new(&rule, if wraps { Edges::Wrap } else { Edges::Dead }).unwrap();
        stepper.step(&mut board, width as usize).unwrap();
        assert!(board == expected, "{rule}, {width}x{height}, {wraps}\n{}", self.rule_text);
    }
}

const MOORE: [(i64, i64); 8] = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

#[test]
fn history_under_any_base_rule() {
    let mut random = Rng::with_seed(1);
    let bases = [("B3/S23", ""), ("B36/S23", ""), ("B2/S34", "H"), ("B2/S013", "V"), ("B34/S", ""), ("B/S1", "H")];
    for round in 0..24 {
        let (counts, suffix) = bases[round % bases.len()];
        let (birth, survival) = counts.split_once('/').unwrap();
        let is_beside = |&&(x, y): &&(i64, i64)| match suffix {
            "H" => x * y >= 0,
            "V" => x * y == 0,
            _ => true,
        };
        let next = |around: Around<'_>, _| {
            let neighbours = || MOORE.iter().filter(is_beside).map(|&(x, y)| around(x, y));
            let count = char::from(b'0' + neighbours().map(|state| state % 2).sum::<u8>());
            let survives = survival.contains(count) && neighbours().all(|state| state != 6);
            match around(0, 0) {
                0 | 2 if birth.contains(count) => 1,
                4 if birth.contains(count) => 3,
                1 if !survives => 2,
                3 | 5 if !survives => 4,
                state => state,
            }
        };
        let name = format!("{counts}{suffix}History");
        let history = Definition { name, rule_text: String::new(), states: 7, radius: 1, next: &next };
        let grid = (round % 4 == 3).then(|| Grid::random(&mut random));
        assert!(history.check_universe(&mut random, grid, &[48, 3, 16]));
        history.check_board(&mut random);
    }
}

type Weights = Box<dyn Fn(i64, i64) -> i64>;
/// Whether a neighbourhood of some range holds an offset.
type Holds = fn(i64, i64, i64) -> bool;

/// A random neighbourhood: the text after `N`, its reach, and the weight at an offset.
fn neighbourhood(random: &mut Rng, range: i64) -> (String, i64, Weights) {
    let side = 2 * range + 1;
    let shapes: [(&str, Holds); 9] = [
        ("M", |_, _, _| true),
        ("N", |x, y, r| x.abs() + y.abs() <= r),
        ("C", |x, y, r| x * x + y * y <= r * r + r),
        ("*", |x, y, _| x * y == 0 || x.abs() == y.abs()),
        ("#", |x, y, _| x.abs() == 1 || y.abs() == 1),
        ("B", |x, y, _| (x + y) % 2 != 0),
        ("H", |x, y, r| (x - y).abs() <= r),
        ("3", |x, y, _| (x == 0 && y < 0) || (y == 0 && x < 0) || (x == y && x > 0)),
        ("L", |x, y, r| y.abs() <= r && x.abs() + y.abs() <= 2 * r + i64::from(y < 0)),
    ];
    match shapes.get(random.usize(..12)) {
        Some(&(letter, holds)) => {
            let weight = move |x, y| i64::from(holds(x, y, range) && (x, y) != (0, 0));
            (letter.into(), if letter == "L" { 2 * range } else { range }, Box::new(weight))
        }
        None if random.bool() => {
            ("G".into(), range, Box::new(move |x, y| (range + 1 - x.abs()) * (range + 1 - y.abs())))
        }
        None => {
            let weights: Vec<i64> = (0..side * side).map(|_| random.i64(-40..128)).collect();
            let digits =
                weights.iter().map(|&weight| format!("{:02x}", weight.abs() + if weight < 0 { 128 } else { 0 }));
            let text = format!("W{}", digits.collect::<String>());
            (text, range, Box::new(move |x, y| weights[((y + range) * side + x + range) as usize]))
        }
    }
}

#[test]
fn larger_than_life_with_any_neighbourhood() {
    let mut random = Rng::with_seed(2);
    let mut lively = 0;
    for round in 0..70 {
        let range = if round % 10 == 9 { random.i64(9..18) } else { random.i64(1..6) };
        let (letters, radius, weight) = neighbourhood(&mut random, range);
        let offsets = (-radius..=radius).flat_map(|y| (-radius..=radius).map(move |x| (x, y)));
        let weights: Vec<_> = offsets.map(|(x, y)| (x, y, weight(x, y))).filter(|entry| entry.2 != 0).collect();
        let most: i64 = weights.iter().map(|entry| entry.2.max(0)).sum();
        let states = random.choice([2, 2, 2, 3, 9, 256]).unwrap();
        let has_b0 = states == 2 && round % 3 == 0;
        let [birth, survival] = [(); 2].map(|()| {
            let low = random.i64(most / 8..=most / 3).max(1);
            [low..=random.i64(low..=low + most / 4), if has_b0 && random.bool() { most..=most } else { low..=low }]
        });
        let next = |around: Around<'_>, is_odd: bool| {
            let flip = if is_odd && letters == "L" { -1 } else { 1 };
            let count = weights.iter().map(|&(x, y, weight)| if around(x, flip * y) == 1 { weight } else { 0 }).sum();
            match around(0, 0) {
                0 => u8::from((has_b0 && count == 0) || birth.iter().any(|counts| counts.contains(&count))),
                1 if survival.iter().any(|counts| counts.contains(&count)) => 1,
                state => ((u16::from(state) + 1) % states) as u8,
            }
        };
        let [births, survivals] = [&birth, &survival]
            .map(|list| list.clone().map(|counts| format!("{}-{}", counts.start(), counts.end())).join(","));
        let name = format!("R{range},C{states},S{survivals},B{}{births},N{letters}", if has_b0 { "0," } else { "" });
        let rule = Definition { name, rule_text: String::new(), states, radius, next: &next };
        let mut side = || random.choice([2 * radius, 2 * radius + 7, 64, 96, 131]).unwrap().max(2 * radius);
        let grid =
            Grid { kind: if round % 4 == 1 { 'P' } else { 'T' }, size: (side(), side()), on_width: true, shift: 0 };
        let legs: &[u64] = if radius > 5 { &[1, 2] } else { &[8, 1, 3] };
        lively += u32::from(rule.check_universe(&mut random, (round % 2 == 1).then_some(grid), legs));
        rule.check_board(&mut random);
    }
    assert!(lively > 45, "{lively}");
}

/// A range that no square can hold, and triangles, have only the search for laps to take them far.
#[test]
fn ships_of_any_range_go_any_distance() {
    // A cell is born where there is one to the west by the whole range, and none survives.
    for (range, suffix, step) in [(2, "", 2), (20, "", 20), (20, ":T77,50", 20), (2, "L", 2)] {
        let side = 2 * range + 1;
        let weights: String = (0..side * side).map(|at| if at == range * side { '1' } else { '0' }).collect();
        let ship: Pattern = format!("x = 2, y = 1, rule = R{range},C2,S1,B1,NW{weights}{suffix}\n2o!").parse().unwrap();
        let left = ship.bounds().unwrap().left;
        let distance = macrolife::Int::from(10u128.pow(30)) * step;
        let later = crate::advanced(&ship, 10u128.pow(30));
        let left = if suffix.starts_with(':') { (left + distance + 38) % 77 - 38 } else { left + distance };
        assert_eq!(later.bounds(), Some(Rect::new(left, 0, 2, 1)), "{range}{suffix}");
        if !suffix.starts_with(':') {
            let verdict = crate::unhurried(&ship).identify().unwrap();
            assert_eq!((verdict.period, verdict.displacement), (Some(1.into()), Some((step, 0).into())));
        }
    }
}
