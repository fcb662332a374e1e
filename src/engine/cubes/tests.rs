//! Every way of stepping on cubes, against a cell-by-cell simulator.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::lanes::Axis;
use super::medium::Medium;
use super::sharing::Grid;
use super::tables::{Step, Tables};
use crate::cells::{LeafPlane, Parity};
use crate::engine::context::Context;
use crate::engine::length::Length;
use crate::engine::pause::Turn;
use crate::engine::policy::{Attempt, Obstacle, Recursion};
use crate::engine::resume::StepError;
use crate::kernel::{CubeKernel, Kernel, Scratch};
use crate::limits::{Budget, JobLimits, Work};
use crate::rule::Rule;
use crate::rule::table::{bit, offsets};
use crate::store::Allowance;
use crate::store::Store;
use crate::tree::{LEAF_LEVEL, Runs, Tree};

type Cells = BTreeMap<(i64, i64), u8>;
/// The state at an offset from a cell.
type Around<'a> = &'a dyn Fn(i64, i64) -> u8;

/// Steps every cell near one that is not dead.
fn naive(start: &Cells, radius: i64, generations: u32, next: impl Fn(Around<'_>) -> u8) -> Cells {
    let extent = start.keys().map(|&(x, y)| x.abs().max(y.abs())).max().unwrap_or(0);
    let half = extent + radius * (i64::from(generations) + 2);
    let side = 2 * half + 1;
    let mut live: Vec<_> = start.iter().map(|(&(x, y), &state)| ((y + half) * side + x + half, state)).collect();
    for _ in 0..generations {
        let mut board = vec![0; (side * side) as usize];
        let mut is_done = vec![false; board.len()];
        for &(at, state) in &live {
            board[at as usize] = state;
        }
        for (centre, _) in std::mem::take(&mut live) {
            for at in (-radius..=radius).flat_map(|dy| (-radius..=radius).map(move |dx| centre + dy * side + dx)) {
                if !std::mem::replace(&mut is_done[at as usize], true) {
                    live.push((at, next(&|dx, dy| board[(at + dy * side + dx) as usize])));
                }
            }
        }
        live.retain(|&(_, state)| state != 0);
    }
    live.into_iter().map(|(at, state)| ((at % side - half, at / side - half), state)).collect()
}

fn next_under(rule: &Rule) -> impl Fn(Around<'_>) -> u8 {
    move |around| {
        let alive = offsets().filter(|&(dx, dy)| around(dx, dy) == 1).map(bit).sum();
        match (around(0, 0), rule.table().unwrap().get(alive)) {
            (0 | 1, true) => 1,
            (0, false) => 0,
            (state, _) => ((u16::from(state) + 1) % rule.states()) as u8,
        }
    }
}

/// A rule of any radius on leaves of any size, with a word for each cell. It has no symmetry.
struct WordKernel {
    level: u32,
    radius: usize,
}

impl WordKernel {
    fn next(&self, around: Around<'_>) -> u8 {
        let reach = self.radius as i64;
        (around(-reach, -reach) & !around(1, 0) & 1) ^ around(reach, -1) ^ (around(0, reach) & !around(0, 0) & 1)
    }

    fn side(&self) -> usize {
        1 << self.level
    }
}

impl CubeKernel for WordKernel {
    fn leaf_level(&self) -> u32 {
        self.level
    }

    fn radius(&self) -> u32 {
        self.radius as u32
    }

    fn face_words(&self) -> [usize; 3] {
        let (side, margin) = (self.side(), 2 * self.radius);
        [side * side, side * side * margin, side * (side + margin) * margin]
    }

    fn scratch(&self) -> Scratch {
        Scratch::default()
    }

    fn cube_work(&self) -> Work {
        1
    }

    fn step_cube(&self, [top, west, north]: [&mut [u32]; 3], _: &mut [u32], _: &mut Scratch) {
        let (side, margin) = (self.side(), 2 * self.radius);
        let wide = side + margin;
        for (west, north) in west.chunks_mut(side * margin).zip(north.chunks_mut(wide * margin)) {
            let mut whole = north.to_vec();
            for (west, row) in west.chunks_mut(margin).zip(top.chunks(side)) {
                whole.extend(west.iter().chain(row));
                west.copy_from_slice(&whole[whole.len() - margin..]);
            }
            north.copy_from_slice(&whole[side * wide..]);
            for (at, cell) in top.iter_mut().enumerate() {
                let centre = ((at / side + self.radius) * wide + at % side + self.radius) as i64;
                *cell = self.next(&|dx, dy| whole[(centre + dy * wide as i64 + dx) as usize] as u8).into();
            }
        }
    }

    fn cut_top(&self, leaf: &[LeafPlane], x: usize, y: usize, top: &mut [u32]) {
        for (at, cell) in top.iter_mut().enumerate() {
            *cell = leaf[0][y + at / self.side()] >> (x + at % self.side()) & 1;
        }
    }

    fn paste_top(&self, top: &[u32], x: usize, y: usize, leaf: &mut [LeafPlane]) {
        for (at, cell) in top.iter().enumerate() {
            leaf[0][y + at / self.side()] |= cell << (x + at % self.side());
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Way {
    grid: Option<Grid>,
    layers: Option<&'static [Axis]>,
}

impl Way {
    fn threads(self) -> usize {
        self.grid.map_or(1, |grid| grid.threads)
    }
}

/// Cells that are stepped on cubes, which keep their memos from step to step.
struct World {
    rule: Rule,
    limits: JobLimits,
    store: Store,
    tree: Tree,
    tables: Tables,
    collections: u32,
}

impl World {
    fn new(rule: &Rule, cells: &Cells, cap: u64) -> Self {
        let limits = JobLimits::new(Budget::new(cap));
        let store = Store::new(rule.shape().planes(), &limits.budget);
        let tables = Tables::new(&limits.budget);
        let mut world = Self { rule: rule.clone(), tables, limits, store, tree: Tree::EMPTY, collections: 0 };
        world.set_cells(cells);
        world
    }

    fn set_cells(&mut self, cells: &Cells) {
        let Self { store, tree, .. } = self;
        *tree = Tree::EMPTY;
        for (&cell, &state) in cells {
            *tree = store.with_room(tree, |store, &tree| store.set_state(tree, &cell.into(), state)).unwrap();
        }
    }

    /// Returns whether the step was taken. One that lacks the room must change nothing.
    fn step(&mut self, cube_kernel: &dyn CubeKernel, generations: u32, way: Way) -> bool {
        // The pools that tests share cannot always be had, and a grid needs one.
        let pool = rayon_core::ThreadPoolBuilder::new().num_threads(way.threads()).build().unwrap();
        pool.install(|| self.step_in_pool(cube_kernel, generations, way))
    }

    fn step_in_pool(&mut self, cube_kernel: &dyn CubeKernel, generations: u32, way: Way) -> bool {
        let length = Length::low_bits_of(&generations.into());
        let context = &mut Context {
            store: &mut self.store,
            kept: &mut [Tree::EMPTY; 0],
            kernel: &Kernel::new(&self.rule),
            shape: &self.rule.shape(),
            limits: &self.limits,
            threads: way.threads(),
            attempt: Attempt {
                length,
                recursion: Recursion::Cubes,
                quota: Work::MAX,
                low_memory: false,
                least_margin: 0,
            },
            give_up_at: Work::MAX,
            turn: Turn { start: 0, end: Work::MAX },
            parity: Parity::Even,
            collections: 0,
            heartbeat: &mut |_| (),
        };
        let mut step = Step::new(&mut self.tables, context, Medium::Cells(cube_kernel), &mut self.tree);
        let padded = if let Some(axes) = way.layers { step.pad_in_layers(axes) } else { step.pad() };
        let stepped = padded.and_then(|()| match (way.grid, way.layers) {
            (None, None) => step.as_slab(),
            (None, Some(axes)) => step.as_layered_slab(axes),
            (Some(grid), axes) => {
                let pipeline = step.as_grid(grid, axes.unwrap_or_default())?;
                assert!(pipeline.is_finished());
                step.export_grid(&pipeline, grid.level)
            }
        });
        self.collections += context.collections;
        assert!(matches!(stepped, Ok(()) | Err(StepError::Blocked(Obstacle::NoRoom, _))), "{stepped:?}");
        stepped.is_ok()
    }

    fn cells(&self) -> Cells {
        let Some(bounds) = self.store.bounds(self.tree) else { return Cells::new() };
        let cells = Runs::new(&self.store, self.tree, &bounds).cells();
        cells.map(|(cell, state)| ((cell.x.try_into().unwrap(), cell.y.try_into().unwrap()), state)).collect()
    }
}

fn soup(random: &mut Rng, states: u16, count: usize, radius: i64) -> Cells {
    let (x, y) = (random.i64(-70..70), random.i64(-70..70));
    let mut cell = || {
        let state = if random.bool() { 1 } else { random.u16(1..states) as u8 };
        ((x + random.i64(-radius..radius), y + random.i64(-radius..radius)), state)
    };
    (0..count).map(|_| cell()).collect()
}

fn random_way(random: &mut Rng, generations: u32) -> Way {
    let highest = generations.trailing_zeros();
    let grid = (highest >= LEAF_LEVEL && random.bool()).then(|| Grid {
        level: random.u32(LEAF_LEVEL..=highest),
        threads: random.choice([2, 3, 16]).unwrap(),
        most_places: usize::MAX,
        patience: Work::MAX,
    });
    Way { grid, layers: None }
}

#[test]
fn random_rules_lengths_threads_and_caps() {
    let names = ["B3/S23", "B36/S23", "B3/S2-i34q", "B2/S34H", "B13/S012V", "345/2/4", "23/3/7", "12/34/40", "/2/256"];
    let mut random = Rng::with_seed(1);
    let (mut steps, mut collections) = (0, 0);
    for round in 0..90 {
        let rule: Rule = names[round % names.len()].parse().unwrap();
        let mut expected = soup(&mut random, rule.states(), 1200, 24);
        let cap = if round % 2 == 0 { random.u64(70..180) * rule.shape().planes() as u64 } else { 1 << 20 };
        let mut world = World::new(&rule, &expected, cap << 10);
        if round % 4 == 1 {
            world.tables.faces.allowance = Allowance::of(random.u64(1..60) << 10);
        }
        for _ in 0..2 {
            let generations = 16 * random.u32(1..=6);
            let way = random_way(&mut random, generations);
            if world.step(&Kernel::new(&rule), generations, way) {
                expected = naive(&expected, 1, generations, next_under(&rule));
                steps += 1;
            }
            assert!(world.cells() == expected, "round {round}: {rule}, {generations}, {way:?}");
        }
        collections += world.collections;
    }
    assert!(steps > 130 && collections > 20, "{steps} steps, {collections} collections");
}

#[test]
fn a_grid_with_many_stages_and_parts_far_apart() {
    let life = Rule::default();
    let mut random = Rng::with_seed(4);
    let parts = [(0, 0), (5000, -300), (-4000, 7000)].map(|corner| (corner, soup(&mut random, 2, 300, 12)));
    let whole = |generations: u32| -> Cells {
        let part = |((left, top), cells): &((i64, i64), Cells)| {
            let (left, top) = (*left, *top);
            let later = naive(cells, 1, generations, next_under(&life));
            later.into_iter().map(move |((x, y), state)| ((left + x, top + y), state))
        };
        parts.iter().flat_map(part).collect()
    };
    let mut world = World::new(&life, &whole(0), 1 << 30);
    let grid = Grid { level: LEAF_LEVEL, threads: 2, most_places: usize::MAX, patience: Work::MAX };
    assert!(world.step(&Kernel::new(&life), 19 << LEAF_LEVEL, Way { grid: Some(grid), layers: None }));
    assert!(world.cells() == whole(19 << LEAF_LEVEL));
}

/// Steps the soups of these seeds in tables that start with a small allowance.
/// Returns how many times that they end with, and the work of each step.
fn growth_and_work(seeds: impl Iterator<Item = u64>) -> (f64, Vec<Work>) {
    const ALLOWANCE: u64 = 2 << 20;

    let life = Rule::default();
    let mut world = World::new(&life, &Cells::new(), 1 << 30);
    world.tables.faces.allowance = Allowance::of(ALLOWANCE);
    let step = |seed| {
        world.set_cells(&soup(&mut Rng::with_seed(seed), 2, 4000, 50));
        let start = world.limits.work();
        assert!(world.step(&Kernel::new(&life), 256, Way { grid: None, layers: None }));
        world.limits.work() - start
    };
    let work = seeds.map(step).collect();
    assert_eq!(world.collections, 0, "the cap was never near");
    (world.tables.faces.leased() as f64 / ALLOWANCE as f64, work)
}

#[test]
fn tables_grow_beyond_their_allowance_only_if_old_work_comes_back() {
    const LAP: usize = 25;

    let (growth, _) = growth_and_work(0..4 * LAP as u64);
    assert!(growth <= 1.0, "{growth}");
    let (growth, work) = growth_and_work((0..LAP as u64).cycle().take(4 * LAP));
    let laps: Vec<Work> = work.chunks(LAP).map(|lap| lap.iter().sum()).collect();
    assert!(growth > 2.0 && laps[3] < laps[0] / 10, "{growth}, {laps:?}");
}

#[test]
fn other_radii_and_sizes_of_leaf() {
    let mut random = Rng::with_seed(2);
    let mut grids = 0;
    for (level, radius) in [(2, 1), (2, 2), (3, 3), (3, 1), (5, 2)] {
        let kernel = WordKernel { level, radius };
        for round in 0..6 {
            let start = soup(&mut random, 2, 40, 20);
            let generations = if round % 2 == 0 { 32 } else { random.u32(1..=64 >> level) << level };
            let way = random_way(&mut random, generations);
            let mut world = World::new(&Rule::default(), &start, 1 << 30);
            assert!(world.step(&kernel, generations, way), "{level}, {radius}, {generations}, {way:?}");
            grids += u32::from(way.grid.is_some());
            let expected = naive(&start, radius as i64, generations, |around| kernel.next(around));
            assert!(!expected.is_empty() && world.cells() == expected, "{level}, {radius}, {generations}, {way:?}");
        }
    }
    assert!(grids > 2, "{grids}");
}

/// Two rows of ships that fly at each other on one axis, this many cells to the side.
fn opposed_streams(random: &mut Rng, axis: Axis, gap: i64) -> Cells {
    const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    const LIGHT_SHIP: [(i64, i64); 9] = [(0, 0), (3, 0), (4, 1), (0, 2), (4, 2), (1, 3), (2, 3), (3, 3), (4, 3)];

    let is_diagonal = matches!(axis, Axis::Falling | Axis::Rising);
    let ship: &[_] = if is_diagonal { &GLIDER } else { &LIGHT_SHIP };
    let offset = (random.i64(-40..40), random.i64(-40..40));
    let mut cells = Cells::new();
    for (sign, side) in [(1, 0), (-1, gap)] {
        for place in 0..4 {
            let back = 12 + 30 * place + random.i64(0..12);
            for &(x, y) in ship {
                let (x, y) = (sign * (x - back), sign * (y - back * i64::from(is_diagonal)) + side);
                let (x, y) = match axis {
                    Axis::Falling | Axis::Across => (x, y),
                    Axis::Rising => (-x, y),
                    Axis::Down => (y, x),
                };
                cells.insert((x + offset.0, y + offset.1), 1);
            }
        }
    }
    cells
}

#[test]
fn ships_in_two_layers_pass_graze_and_collide() {
    let life = Rule::default();
    let mut random = Rng::with_seed(3);
    let mut steps = 0;
    for round in 0..160 {
        let axis = Axis::ALL[round % 4];
        let mut start = opposed_streams(&mut random, axis, round as i64 / 4 - 20);
        let has_several_axes = round % 3 == 0;
        if has_several_axes {
            let (other, gap) = (Axis::ALL[(round + random.usize(1..4)) % 4], random.i64(-20..20));
            start.extend(opposed_streams(&mut random, other, gap));
        }
        let axes = if has_several_axes { &Axis::ALL } else { &Axis::ALL[round % 4..][..1] };
        let mut world = World::new(&life, &start, if round % 5 == 0 { 300 << 10 } else { 1 << 30 });
        let mut expected = start;
        // Later steps start from the layers that the one before has left, unless the cells have been changed.
        for step in 0..4 {
            if step == 3 {
                expected.pop_first();
                world.set_cells(&expected);
            }
            let generations = 16 * random.u32(1..=6);
            let way = Way { layers: Some(axes), ..random_way(&mut random, generations) };
            if world.step(&Kernel::new(&life), generations, way) {
                expected = naive(&expected, 1, generations, next_under(&life));
                steps += 1;
            }
            assert!(world.cells() == expected, "round {round}, step {step}: {way:?}");
        }
    }
    assert!(steps > 560, "{steps}");
}
