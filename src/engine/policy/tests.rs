//! The policy against made-up patterns, whose work is a formula.

use super::*;
use crate::limits::MILLISECOND;

const TILE_WORK: Work = 100;
const GRAIN: RuleCosts = RuleCosts { tile_work: TILE_WORK, square_exponent: 4, cube_exponent: 4, favours_cubes: false };
const TILES: usize = 1000;
/// The work of a generation in tiles.
const PACE: f64 = (TILE_WORK * TILES as Work) as f64;

struct World {
    policy: Policy,
    form: Form,
    work: f64,
    generation: f64,
    /// The generations that the tree has run.
    on_tree: f64,
    /// The tree takes this many times as long as tiles, until it has run for [`warm_up`](Self::warm_up).
    cold_factor: f64,
    warm_up: f64,
    cells_per_tile: f64,
}

fn request(algorithm: Algorithm, generations: f64) -> Request {
    Request {
        algorithm,
        generations,
        announced: None,
        queries: 0,
        room_for_tiles: 1e9,
        may_layer: true,
        may_share: false,
        is_watched: false,
    }
}

fn facts(form: Form, remaining: u64) -> Facts {
    let longest_step = Length::low_bits_of(&remaining.into());
    Facts {
        form,
        remaining: remaining as f64,
        longest_step,
        nodes: 100,
        may_cube: true,
        may_be_lattice: false,
        ticks: None,
        survey: None,
        opposed_share: None,
    }
}

impl World {
    fn repeating_after(warm_up: f64) -> Self {
        let policy = Policy::new(GRAIN);
        Self {
            policy,
            form: Form::Tree,
            work: 0.0,
            generation: 0.0,
            on_tree: 0.0,
            cold_factor: 4.0,
            warm_up,
            cells_per_tile: 50.0,
        }
    }

    fn chaos() -> Self {
        Self::repeating_after(f64::INFINITY)
    }

    fn survey(&self) -> Survey {
        let tiles = TILES as f64;
        let awake_share = 1.0 / WOKEN_PER_CHANGED_TILE;
        let tiling =
            Tiling { tiles, distinct: tiles, awake_share, cells_per_tile: self.cells_per_tile, edge_work: 0.0 };
        Survey { work: 50_000, tiling: Some(tiling) }
    }

    /// Returns the outcome, its generations and its work.
    fn carry_out(&mut self, plan: Plan, remaining: u64) -> (Outcome, u64, Work) {
        match plan {
            Plan::Step(attempt) => {
                let generations = attempt.length.to_f64();
                let cold = (self.warm_up - self.on_tree).clamp(0.0, generations);
                let needed = (self.cold_factor * PACE * cold + PACE) as Work;
                let work = needed.min(attempt.quota);
                let (obstacle, done) =
                    if work == needed { (None, generations) } else { (Some(Obstacle::OverQuota), 0.0) };
                self.on_tree += done;
                (Outcome::Step { attempt, obstacle, work, collections: 0 }, done as u64, work)
            }
            Plan::Tiles(slice) => {
                let generations = (slice.quota / PACE as Work).min(slice.generations).min(remaining);
                let work = generations * PACE as Work;
                let tiles = if slice.sampled { 8 * generations } else { 0 };
                let sample = Sample { tiles, new: if self.generation < self.warm_up { tiles } else { 0 } };
                (Outcome::Tiles { generations, work, stepping: work, tiles: TILES, sample }, generations, work)
            }
        }
    }

    fn advance(&mut self, algorithm: Algorithm, mut remaining: u64) {
        self.policy.begin(request(algorithm, remaining as f64));
        while remaining > 0 {
            let mut facts = facts(self.form, remaining);
            if self.form != Form::Tiles && self.policy.wants_survey(facts.remaining) {
                facts.survey = Some(self.survey());
            }
            let plan = self.policy.plan(&facts).unwrap();
            let (outcome, generations, work) = self.carry_out(plan, remaining);
            self.policy.record(&outcome);
            self.form = plan.form();
            self.work += work as f64;
            self.generation += generations as f64;
            remaining -= generations;
        }
    }
}

#[test]
fn no_job_takes_more_than_twice_the_better_form() {
    for warm_up in [10.0, 300.0, 1000.0, 5000.0, f64::INFINITY] {
        for (requests, generations) in [(1, 100), (1, 3000), (1, 10_000), (1, 777_777), (30, 1000), (3000, 100)] {
            let [auto, tree, tiles] = [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense].map(|algorithm| {
                let mut world = World::repeating_after(warm_up);
                for _ in 0..requests {
                    world.advance(algorithm, generations);
                }
                world.work
            });
            let allowed = 2.0 * tree.min(tiles) + (50 * MILLISECOND) as f64;
            assert!(auto <= allowed, "{warm_up}, {requests} x {generations}: {auto} against {tree} and {tiles}");
        }
    }
}

#[test]
fn long_chaos_loses_little_to_trials() {
    let mut world = World::chaos();
    world.advance(Algorithm::Auto, 1_000_000);
    assert!(world.work < 1.1 * PACE * 1e6);
}

#[test]
fn a_tree_that_is_only_a_little_slower_than_tiles_is_left_too() {
    let mut world = World { cold_factor: 1.2, ..World::chaos() };
    world.advance(Algorithm::Auto, 1_000_000);
    assert!(world.work < 1.1 * PACE * 1e6, "{}", world.work);
}

#[test]
fn a_tree_that_is_far_ahead_outlasts_a_step_that_is_cut_short() {
    let mut world = World::repeating_after(0.0);
    world.advance(Algorithm::Auto, 1 << 20);
    world.policy.begin(request(Algorithm::Auto, 1e12));
    for obstacle in [None, None, None, None, Some(Obstacle::Interrupted), None] {
        let attempt = next_attempt(&mut world.policy, &facts(Form::Tree, 1 << 40));
        world.policy.record(&Outcome::Step { attempt, obstacle, work: LONG_STEP, collections: 0 });
    }
    assert_eq!(world.policy.form, Form::Tree);
}

#[test]
fn a_young_soup_goes_straight_to_tiles() {
    let mut world = World { cells_per_tile: 2000.0, ..World::chaos() };
    world.advance(Algorithm::Auto, 4096);
    assert_eq!(world.on_tree, 0.0);
}

/// The forms that are planned, each of which is refused in turn, until the policy gives up.
fn plans_under_refusal(algorithm: Algorithm, refusals: &[Obstacle]) -> Vec<Form> {
    let mut policy = Policy::new(GRAIN);
    policy.begin(request(algorithm, 1024.0));
    let mut forms = Vec::new();
    for &obstacle in refusals {
        let form = policy.plan(&facts(Form::Tree, 1024)).unwrap().form();
        policy.record(&Outcome::Refused { form, obstacle, work: 0 });
        forms.push(form);
    }
    assert_eq!(policy.plan(&facts(Form::Tree, 1024)), None);
    forms
}

#[test]
fn a_refusal_leads_to_the_other_form_before_it_becomes_an_error() {
    use Form::{Tiles, Tree};
    use Obstacle::*;

    assert_eq!(plans_under_refusal(Algorithm::Auto, &[NoRoom, NoRoom]), [Tree, Tiles]);
    assert_eq!(plans_under_refusal(Algorithm::Dense, &[TooFarApart, NoRoom]), [Tiles, Tree]);
    assert_eq!(plans_under_refusal(Algorithm::Hashlife, &[NearEdge, NoRoom, AtEdge]), [Tree, Tiles, Tree]);
    assert_eq!(plans_under_refusal(Algorithm::Dense, &[NoRoom]), [Tiles]);
    assert_eq!(plans_under_refusal(Algorithm::Hashlife, &[NoRoom]), [Tree]);
}

fn next_attempt(policy: &mut Policy, facts: &Facts) -> Attempt {
    match policy.plan(facts) {
        Some(Plan::Step(attempt)) => attempt,
        other => panic!("{other:?}"),
    }
}

#[test]
fn steps_double_while_they_are_quick_and_shrink_until_they_fit() {
    let mut policy = Policy::new(GRAIN);
    policy.begin(request(Algorithm::Hashlife, 1e12));
    let mut step = |obstacle: Option<Obstacle>, work: Work| {
        let attempt = next_attempt(&mut policy, &facts(Form::Tree, 1 << 40));
        policy.record(&Outcome::Step { attempt, obstacle, work, collections: 0 });
        (attempt.length.exponent, attempt.low_memory)
    };
    assert_eq!([1, 1, LONG_STEP, 1].map(|work| step(None, work).0), [6, 7, 8, 8]);
    let retreat = [(); 11].map(|()| step(Some(Obstacle::NoRoom), 1));
    assert_eq!(retreat.map(|(exponent, _)| exponent), [9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0]);
    assert_eq!(retreat.iter().position(|&(_, low_memory)| low_memory), Some(10));
}

/// Which steps are in layers, if a plain one takes 100 ms, and the others what `layered_work` says for their number.
fn layered_steps(opposed_share: f64, layered_work: impl Fn(usize) -> Work) -> Vec<usize> {
    let mut policy = Policy::new(GRAIN);
    policy.begin(request(Algorithm::Auto, 1e12));
    let is_layered = |&step: &usize| {
        let mut facts = Facts { longest_step: Length::power_of_two(FIRST_EXPONENT), ..facts(Form::Tree, 1 << 40) };
        facts.opposed_share = policy.wants_opposed_share(facts.remaining).then_some(opposed_share);
        let attempt = next_attempt(&mut policy, &facts);
        let work = if attempt.recursion == Recursion::Layers { layered_work(step) } else { 100 * MILLISECOND };
        policy.record(&Outcome::Step { attempt, obstacle: None, work, collections: 0 });
        attempt.recursion == Recursion::Layers
    };
    (0..1000).filter(is_layered).collect()
}

#[test]
fn layers_are_tried_on_opposed_streams_and_stay_only_if_they_are_faster() {
    assert_eq!(layered_steps(0.1, |_| MILLISECOND).len(), 0);
    assert_eq!(layered_steps(0.9, |_| MILLISECOND).len(), 999);
    let slow = layered_steps(0.9, |_| 200 * MILLISECOND);
    assert!(slow[..2] == [1, 2] && slow[2] > 10 && slow.len() < 100, "{slow:?}");
}

#[test]
fn layers_that_have_gained_outlast_one_slow_step() {
    let layered = layered_steps(0.9, |step| if step == 500 { 2000 * MILLISECOND } else { 10 * MILLISECOND });
    assert!(layered.len() > 990, "{}", layered.len());
}

#[test]
fn a_large_tree_tries_one_long_step_and_then_doubles_from_short_ones() {
    let mut policy = Policy::new(GRAIN);
    policy.begin(request(Algorithm::Hashlife, 1e6));
    let large = Facts { nodes: BOLD_NODES.start, ..facts(Form::Tree, 1 << 20) };
    let attempt = next_attempt(&mut policy, &large);
    assert_eq!(attempt.length, Length::power_of_two(BOLD_EXPONENT));
    policy.record(&Outcome::Step { attempt, obstacle: Some(Obstacle::OverQuota), work: attempt.quota, collections: 0 });
    assert_eq!(next_attempt(&mut policy, &large).length, Length::power_of_two(FIRST_EXPONENT));
}

#[test]
fn a_recursion_that_won_its_trial_and_then_slows_down_is_soon_tried_again() {
    let mut policy = Policy::new(GRAIN);
    policy.begin(request(Algorithm::Hashlife, 1e12));
    let facts = Facts { longest_step: Length::power_of_two(FIRST_EXPONENT), ..facts(Form::Tree, 1 << 40) };
    let mut recursion = Recursion::Cubes;
    for step in 0..100 {
        let attempt = next_attempt(&mut policy, &facts);
        recursion = attempt.recursion;
        let on_cubes = if step < 40 { 1 } else { 20 };
        let work = MILLISECOND * if recursion == Recursion::Cubes { on_cubes } else { 15 };
        policy.record(&Outcome::Step { attempt, obstacle: None, work, collections: 2 });
    }
    assert_eq!(recursion, Recursion::Squares);
}

#[test]
fn under_a_tight_cap_the_faster_recursion_does_most_steps() {
    for faster in [Recursion::Cubes, Recursion::Squares] {
        let mut policy = Policy::new(GRAIN);
        policy.begin(request(Algorithm::Hashlife, 1e12));
        let mut by_faster = 0;
        for _ in 0..1000 {
            let attempt = next_attempt(&mut policy, &facts(Form::Tree, 1 << 40));
            by_faster += u32::from(attempt.recursion == faster);
            let work = if attempt.recursion == faster { MILLISECOND } else { 2 * MILLISECOND };
            policy.record(&Outcome::Step { attempt, obstacle: None, work, collections: 2 });
        }
        assert!(by_faster > 950, "{faster:?}: {by_faster}");
    }
}

/// A lattice whose work is a formula too.
struct Machine {
    metacells: f64,
    /// The work of a tick in ordinary steps, which are free after so many ticks.
    ordinary_pace: f64,
    repeats_after: u64,
    /// What is left to learn before the lattice takes a step, after which its steps are nearly free.
    to_learn: f64,
    /// The tick that the lattice cannot prove.
    damaged_at: u64,
}

impl Machine {
    const PERIOD: u64 = 1024;

    fn large() -> Self {
        Self { metacells: 1e6, ordinary_pace: 5e5, repeats_after: u64::MAX, to_learn: 1.5e9, damaged_at: u64::MAX }
    }

    fn ticks(&self, generation: u64, last: u64) -> Ticks {
        let until_next = generation.next_multiple_of(Self::PERIOD) - generation;
        let whole = (last - generation).saturating_sub(until_next) / Self::PERIOD;
        let step = |length: u64| (length > 0).then(|| Length::low_bits_of(&length.into()));
        Ticks {
            period: Self::PERIOD,
            metacells: self.metacells,
            step_to_next: step(until_next),
            remaining: whole as f64,
            longest_step: step(whole / 4 * 4),
        }
    }

    /// Returns the work in all, and the generations in ordinary steps.
    fn run(&mut self, algorithm: Algorithm, ticks: u64) -> (f64, u64) {
        let last = ticks * Self::PERIOD;
        let mut policy = Policy::new(GRAIN);
        policy.begin(request(algorithm, last as f64));
        let (mut generation, mut total, mut ordinary, mut is_found) = (0, 0.0, 0, false);
        while generation < last {
            let ticks = is_found.then(|| self.ticks(generation, last));
            let facts = Facts { may_be_lattice: true, ticks, ..facts(Form::Tree, last - generation) };
            let Some(Plan::Step(attempt)) = policy.plan(&facts) else { panic!("nothing is known of tiles") };
            let end = generation + attempt.generations().to_f64() as u64;
            let (first_tick, last_tick) = (generation / Self::PERIOD, end / Self::PERIOD);
            let mut obstacle = None;
            let mut work = 1e5;
            match attempt.recursion {
                Recursion::LatticeSearch => is_found = true,
                Recursion::Lattice { .. } => {
                    let learnt = self.to_learn.min(attempt.quota as f64);
                    self.to_learn -= learnt;
                    work += learnt;
                    if self.to_learn > 0.0 {
                        obstacle = Some(Obstacle::OverQuota);
                    } else if (first_tick..last_tick).contains(&self.damaged_at) {
                        obstacle = Some(Obstacle::Unproved);
                    }
                }
                _ => {
                    let novel = end.min(self.repeats_after.saturating_mul(Self::PERIOD)).saturating_sub(generation);
                    work += self.ordinary_pace * novel as f64 / Self::PERIOD as f64;
                    ordinary += end - generation;
                }
            }
            policy.record(&Outcome::Step { attempt, obstacle, work: work as Work, collections: 0 });
            total += work;
            generation = if obstacle.is_none() { end } else { generation };
        }
        (total, ordinary)
    }
}

#[test]
fn a_large_lattice_takes_over_early_unless_hashlife_is_forced() {
    let (work, _) = Machine::large().run(Algorithm::Auto, 1 << 20);
    assert!(work < 4e9, "{work}");
    assert_eq!(Machine::large().run(Algorithm::Hashlife, 1 << 20).1, Machine::PERIOD << 20);
}

#[test]
fn a_small_lattice_that_soon_repeats_loses_less_than_a_fifth() {
    for repeats_after in [100, 300, 1000, 3000, 10_000] {
        let small = || Machine { metacells: 1e4, ordinary_pace: 3e6, repeats_after, to_learn: 4e9, ..Machine::large() };
        let [auto, tree] = [Algorithm::Auto, Algorithm::Hashlife].map(|algorithm| small().run(algorithm, 1 << 30).0);
        assert!(auto < 1.2 * tree, "{repeats_after}: {auto} against {tree}");
    }
}

#[test]
fn ordinary_steps_take_over_only_around_a_tick_that_cannot_be_proved() {
    let (_, whole) = Machine::large().run(Algorithm::Auto, 1 << 20);
    let (_, damaged) = Machine { damaged_at: 777_777, ..Machine::large() }.run(Algorithm::Auto, 1 << 20);
    let ticks = (damaged - whole) / Machine::PERIOD;
    assert!((4..10_000).contains(&ticks), "{ticks}");
}
