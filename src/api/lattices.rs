//! Lattices of small unit cells, against a cell-by-cell simulator and against ordinary Hashlife. Only a look inside the
//! engine shows that they were run as lattices.

use std::time::Duration;

use fastrand::Rng;
use foldhash::{HashMap, HashSet};

use super::{Limits, Options, Pattern, Universe};
use crate::cells::Position;
use crate::engine::Algorithm;
use crate::geometry::{Rect, Transform};
use crate::limits::CancelToken;
use crate::number::Int;

const BLOCK: [Position; 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];
/// It flies south-east, and so crosses a unit cell in four times the pitch.
const GLIDER: [Position; 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
const GLIDER_PITCH: i64 = 64;
const GLIDER_TICK: u64 = 4 * GLIDER_PITCH as u64;

const WIRE_PITCH: i64 = 32;
/// The length of the wire in each unit cell. It is two and a half cubes.
const WIRE_TICK: u64 = 80;

fn corners(columns: i64, rows: i64, pitch: i64) -> impl Iterator<Item = Position> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (column * pitch, row * pitch)))
}

/// Each unit cell has a block, and most have a glider. So many in a hundred have one that flies another way instead.
fn gliders(side: i64, percent_crossing: u8, random: &mut Rng) -> Vec<Position> {
    let mut cells = Vec::new();
    for (left, top) in corners(side, side, GLIDER_PITCH) {
        cells.extend(BLOCK.map(|(x, y)| (left + 50 + x, top + 14 + y)));
        if random.u8(..100) < percent_crossing {
            let (east, south) = (random.i64(12..30), random.i64(28..44));
            let direction = random.choice([(-1, 1), (1, -1), (-1, -1)]).unwrap();
            cells.extend(GLIDER.map(|(x, y)| (left + east + x * direction.0, top + south + y * direction.1)));
        } else if random.u8(..5) > 0 {
            cells.extend(GLIDER.map(|(x, y)| (left + 12 + x, top + 14 + y)));
        }
    }
    cells
}

fn life(cells: &[Position], rule: &str) -> Pattern {
    Pattern::from_cells_with(cells.iter().map(|&cell| (cell, 1)), &Options::new().rule_name(rule)).unwrap()
}

/// Each unit cell has a copy of a path, of which the `wire` says what is there. Some have an electron on it.
fn wire_world(
    size: (i64, i64),
    path: &[Position],
    mut wire: impl FnMut(Position) -> bool,
    random: &mut Rng,
) -> Pattern {
    let mut cells = Vec::new();
    for (left, top) in corners(size.0, size.1, WIRE_PITCH) {
        let has_electron = random.u8(..3) > 0;
        for (along, &(x, y)) in path.iter().enumerate().filter(|&(_, &cell)| wire(cell)) {
            let state = match along {
                4 if has_electron => 2,
                5 if has_electron => 1,
                _ => 3,
            };
            cells.push(((left + x, top + y), state));
        }
    }
    Pattern::from_cells_with(cells, &Options::new().rules("patterns").rule_name("WireWorld")).unwrap()
}

/// Rows of winding wire, along which each electron moves one unit cell to the east in a tick.
fn shift_registers(size: (i64, i64), random: &mut Rng) -> Pattern {
    let mut path: Vec<_> = (0..10).map(|x| (x, 2)).collect();
    path.extend((3..28).map(|y| (10, y)).chain([(11, 28), (12, 28)]));
    path.extend((3..28).rev().map(|y| (13, y)).chain((14..WIRE_PITCH).map(|x| (x, 2))));
    assert_eq!(path.len() as u64, WIRE_TICK);
    wire_world(size, &path, |_| true, random)
}

/// Takes the electrons off the wires from one column on.
fn calm_from(column: i64, life: &mut Universe) {
    let electrons: Vec<_> = life.cells().filter(|(cell, state)| cell.x >= column && *state != 3).collect();
    for (cell, _) in electrons {
        life.set(cell, 3).unwrap();
    }
}

fn naive_life(cells: &[Position], generations: u64) -> HashSet<Position> {
    let mut cells: HashSet<_> = cells.iter().copied().collect();
    for _ in 0..generations {
        let mut counts = HashMap::<Position, u8>::default();
        for (x, y) in &cells {
            for (east, south) in corners(3, 3, 1).filter(|&place| place != (1, 1)) {
                *counts.entry((x + east - 1, y + south - 1)).or_default() += 1;
            }
        }
        let lives = |&(cell, count): &(Position, u8)| count == 3 || (count == 2 && cells.contains(&cell));
        cells = counts.into_iter().filter(lives).map(|(cell, _)| cell).collect();
    }
    cells
}

fn universe(pattern: &Pattern, limits: Limits) -> Universe {
    Universe::new(pattern.clone().with_limits(limits)).unwrap()
}

fn as_lattice() -> Limits {
    Limits::new().algorithm(Algorithm::Lattice)
}

fn by_hashlife(pattern: &Pattern, generations: impl Into<Int>) -> Pattern {
    pattern.clone().with_limits(Limits::new().algorithm(Algorithm::Hashlife)).advanced(generations).unwrap()
}

/// The share of the generations so far that were stepped as a lattice.
fn share_as_lattice(life: &Universe, start: &Pattern) -> f64 {
    life.engine.generations_as_lattice() / (life.generation() - start.generation()).to_f64()
}

/// Holds a run to ordinary Hashlife, and returns the share of it that was stepped as a lattice.
fn check(pattern: &Pattern, generations: u64, limits: Limits) -> f64 {
    let mut life = universe(pattern, limits);
    life.advance(generations).unwrap();
    assert_eq!(life.to_pattern().unwrap(), by_hashlife(pattern, generations));
    share_as_lattice(&life, pattern)
}

#[test]
fn gliders_that_collide_agree_with_the_naive_simulator_at_any_offset_and_generation() {
    let mut random = Rng::with_seed(1);
    let mut lattices = 0;
    for round in 0..24 {
        let cells = gliders(6, [0, 5, 15][round % 3], &mut random);
        let generations = random.u64(5 * GLIDER_TICK..10 * GLIDER_TICK);
        let far = if round % 4 == 0 { Int::power_of_two(70) } else { Int::ZERO };
        let offset = (&far + random.i64(-300..300), -far + random.i64(-300..300));
        let moved = |cells: Pattern| cells.translate(offset.clone()).unwrap();
        let mut life = universe(&moved(life(&cells, "Life")), as_lattice().threads(1 + round % 2));
        life.advance(generations).unwrap();
        let expected = moved(Pattern::from_cells(naive_life(&cells, generations)).unwrap());
        assert!(life.to_pattern().unwrap().xor(&expected).unwrap().is_empty(), "round {round}");
        lattices += u32::from(life.engine.generations_as_lattice() > 0.0);
    }
    assert!(lattices >= 16, "{lattices}");
}

#[test]
fn every_kind_of_kernel_runs_a_lattice() {
    let mut random = Rng::with_seed(2);
    for rule in ["Life", "B36/S23", "LifeHistory", "LifeSuper"] {
        let pattern = life(&gliders(10, 0, &mut random), rule).translate((5, -77)).unwrap();
        let share = check(&pattern, 40 * GLIDER_TICK + 33, as_lattice());
        assert!(share > 0.8, "{rule}: {share}");
    }
    for transform in Transform::ALL {
        let pattern = shift_registers((50, 8), &mut random).transform(transform).unwrap();
        let share = check(&pattern, 40 * WIRE_TICK + 7, as_lattice());
        assert!(share > 0.8, "{transform}: {share}");
    }
}

#[test]
fn damage_to_one_cell_changes_only_the_time() {
    let mut random = Rng::with_seed(3);
    let mut shares = Vec::new();
    for round in 0..120 {
        let (pattern, tick, states) = match round % 2 {
            0 => (life(&gliders(7, 0, &mut random), "Life"), GLIDER_TICK, 2),
            _ => (shift_registers((30, 6), &mut random), WIRE_TICK, 4),
        };
        let mut life = universe(&pattern, as_lattice().threads(1 + round / 2 % 2));
        life.advance(random.u64(8 * tick..10 * tick)).unwrap();
        let (beside, _) = random.choice(life.cells().collect::<Vec<_>>()).unwrap();
        let cell = (beside.x + random.i64(-1..=1), beside.y + random.i64(-1..=1));
        let state = (life.get(cell.clone()) + random.u8(1..states)) % states;
        life.set(cell, state).unwrap();

        let damaged = life.to_pattern().unwrap();
        let before = life.engine.generations_as_lattice();
        let generations = random.u64(16 * tick..24 * tick);
        life.advance(generations).unwrap();
        assert_eq!(life.to_pattern().unwrap(), by_hashlife(&damaged, generations), "round {round}");
        shares.push((life.engine.generations_as_lattice() - before) / generations as f64);
    }
    // Some damage is just another state, and some fails the check.
    assert!(shares.iter().any(|&share| share > 0.7) && shares.iter().any(|&share| share < 0.3), "{shares:?}");
}

#[test]
fn a_lattice_runs_up_to_the_tick_that_it_cannot_prove() {
    let mut random = Rng::with_seed(4);
    // After 100 unit cells a wire goes straight on. Electrons get there in 70 ticks, and then outrun them.
    let registers = shift_registers((100, 6), &mut random);
    let mut life = universe(&registers, as_lattice());
    calm_from(30 * WIRE_PITCH, &mut life);
    life.set_board((100 * WIRE_PITCH, 2), &[[3u8; 10 * WIRE_PITCH as usize]]).unwrap();
    let pattern = life.to_pattern().unwrap();
    life.advance(76 * WIRE_TICK).unwrap();
    assert_eq!(life.to_pattern().unwrap(), by_hashlife(&pattern, 76 * WIRE_TICK));
    let ticks = life.engine.generations_as_lattice() / WIRE_TICK as f64;
    assert!((64.0..76.0).contains(&ticks), "{ticks}");
}

#[test]
fn unit_cells_that_look_alike_alone_may_answer_a_neighbour_differently() {
    // A ring lies partly in the next unit cell, where it is sometimes broken.
    let mut ring: Vec<_> = (21..39).map(|x| (x, 2)).chain((3..25).map(|y| (39, y))).collect();
    ring.extend((21..39).rev().map(|x| (x, 25)).chain((3..25).rev().map(|y| (20, y))));
    let mut breaks = Rng::with_seed(5);
    let rings = wire_world((12, 12), &ring, |cell| cell != (39, 12) || breaks.u8(..8) > 0, &mut Rng::with_seed(6));
    let pattern = rings.crop(&Rect::new(WIRE_PITCH, 0, 11 * WIRE_PITCH, 12 * WIRE_PITCH)).unwrap();
    assert_eq!(check(&pattern, 64 * WIRE_TICK, as_lattice()), 1.0);
}

#[test]
fn a_lattice_is_found_between_its_ticks_and_beside_other_things() {
    let mut random = Rng::with_seed(7);
    let registers = shift_registers((300, 5), &mut random).translate((0, 1)).unwrap();
    let label = registers.crop(&Rect::new(0, 0, 3, 9)).unwrap().translate((-45, -50)).unwrap();
    for pattern in [by_hashlife(&registers, 37), registers.union(&label).unwrap()] {
        let share = check(&pattern, 256 * WIRE_TICK, as_lattice());
        assert!(share > 0.9, "{share}");
    }
}

#[test]
fn slices_stops_and_tight_caps_change_nothing() {
    let pattern = life(&gliders(24, 1, &mut Rng::with_seed(8)), "Life").translate((11, 3)).unwrap();
    let generations = 64 * GLIDER_TICK + 5;
    let expected = by_hashlife(&pattern, generations);
    for memory in [2 << 20, 4 << 20, 16 << 20, 1 << 30] {
        let limits = as_lattice().memory(memory).threads(2);
        let mut life = universe(&pattern, limits.clone());
        let stop = CancelToken::new();
        life.set_limits(limits.clone().cancel_token(stop.clone()));
        life.advance_with(generations, |progress| {
            assert!(progress.memory <= memory);
            if *progress.generation > 0 {
                stop.cancel();
            }
        })
        .unwrap_err();
        assert_eq!(life.to_pattern().unwrap(), by_hashlife(&pattern, life.generation()));
        life.set_limits(limits);
        while !life.advance_towards(generations, Duration::ZERO).unwrap() {}
        assert_eq!(life.to_pattern().unwrap(), expected, "{memory}");
        assert!(memory < 16 << 20 || life.engine.generations_as_lattice() > 0.0, "{memory}");
    }
}

#[test]
fn threads_share_the_cubes_of_a_large_lattice() {
    let pattern = shift_registers((600, 24), &mut Rng::with_seed(9));
    assert!(check(&pattern, 1024 * WIRE_TICK, as_lattice().threads(2)) > 0.9);
}

#[cfg(feature = "analysis")]
#[test]
fn a_watched_region_has_the_same_events() {
    use super::Event;
    use crate::engine::{Histories, Recorder, Recording};

    // The electrons start in the west, and reach the region after many ticks in which only its own clock runs.
    let mut random = Rng::with_seed(10);
    let mut life = universe(&shift_registers((120, 5), &mut random).translate((7, -20)).unwrap(), Limits::new());
    calm_from(7 + 40 * WIRE_PITCH, &mut life);
    life.set_board((7 + 100 * WIRE_PITCH + 20, 0), &[[0u8, 2, 1, 3, 0], [3, 0, 0, 0, 3], [0, 3, 3, 3, 0]]).unwrap();
    let pattern = life.to_pattern().unwrap();
    let region = Rect::new(100 * WIRE_PITCH, -30, 50, 40);
    let last = 150 * WIRE_TICK + 3;
    let cells = by_hashlife(&pattern, 5).crop(&region).unwrap();
    for event in
        [Event::Changes { region: region.clone(), period: 8.into() }, Event::Matches { region: region.clone(), cells }]
    {
        let [found, expected] = [Algorithm::Lattice, Algorithm::Hashlife].map(|algorithm| {
            let watch = pattern.clone().with_limits(Limits::new().algorithm(algorithm)).watch(&event, last).unwrap();
            watch.map(|found| found.unwrap().generation).collect::<Vec<_>>()
        });
        assert!(found == expected && !found.is_empty(), "{event:?}");
    }

    let mut life = universe(&pattern, as_lattice());
    let histories = &mut Histories::new(&[region], &last.into(), 3, &life.engine.settings.limits).unwrap();
    let recorder = &mut Recorder { histories, recording: &mut Recording::new(Int::ZERO) };
    while *life.generation() < last {
        life.engine.advance_recorded(&last.into(), recorder, &mut |_, _| ()).unwrap();
    }
    let share = share_as_lattice(&life, &pattern);
    assert!((0.3..0.8).contains(&share), "{share}");
}
