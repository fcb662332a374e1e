//! Steps of arrays, and arrays as windows on a universe.

use fastrand::Rng;
use macrolife::{Algorithm, BoardStepper, Edges, Options, Pattern, Rect, Universe, game_of_life, step_cells};

use crate::naive::{Automaton, collected};

#[test]
fn boards_of_every_kind() {
    let mut vectors = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
    let mut arrays: [[u8; 3]; 4] = [[1, 1, 0], [1, 0, 1], [1, 0, 1], [0, 0, 1]];
    let mut bools = [vec![true, true], vec![true, false]];
    game_of_life(&mut vectors).and(game_of_life(&mut arrays)).and(game_of_life(&mut bools)).unwrap();
    assert_eq!(vectors, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
    assert_eq!(arrays, [[1, 1, 0], [1, 0, 1], [0, 0, 1], [0, 1, 0]]);
    assert_eq!(bools, [[true; 2]; 2]);
    assert!(game_of_life(&mut Vec::<Vec<i32>>::new()).is_ok() && game_of_life(&mut [[0u8; 0]; 3]).is_ok());
}

#[test]
fn a_bad_board_is_unchanged_and_the_place_is_named() {
    for (board, place) in [
        (vec![vec![1, 1], vec![1]], "row 1 has 1"),
        (vec![vec![1, 1], vec![1, 256]], "row 1, column 1"),
        (vec![vec![1, -1], vec![2, 1]], "row 0, column 1"),
    ] {
        let mut after = board.clone();
        assert!(game_of_life(&mut after).unwrap_err().to_string().contains(place));
        assert_eq!(after, board);
    }
    let brain = BoardStepper::new(&"/2/3".parse().unwrap(), Edges::Dead).unwrap();
    assert!(
        brain.step(&mut [true; 4], 2).is_err()
            && brain.step(&mut [0, 3], 2).is_err()
            && brain.step(&mut [0; 5], 2).is_err()
            && brain.step(&mut [0], 0).is_err()
    );
}

fn side(random: &mut Rng) -> usize {
    random.choice([1, 2, 5, 11, 16, 27, 32, 33, 63, 64, 65, 128, 150]).unwrap()
}

#[test]
fn a_board_step_equals_an_engine_step_cropped() {
    let mut random = Rng::with_seed(1);
    for _ in 0..60 {
        let (width, height) = (side(&mut random), side(&mut random));
        let mut board: Vec<Vec<u8>> = (0..height).map(|_| (0..width).map(|_| random.u8(..2)).collect()).collect();
        let mut life = Universe::from_board(&board).unwrap();
        life.advance(1).and(game_of_life(&mut board)).unwrap();
        assert_eq!(life.to_board(&Rect::new(0, 0, width, height)).unwrap(), board);
    }
}

fn naive_step(rule: &Automaton, board: &[u16], width: i64, wrap: bool) -> Vec<u16> {
    let height = board.len() as i64 / width;
    let alive = |x: i64, y: i64| {
        (wrap || ((0..width).contains(&x) && (0..height).contains(&y)))
            && board[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize] == 1
    };
    let around = |at: i64| {
        (0..9).fold(0, |bits, n| bits << 1 | usize::from(alive(at % width + n % 3 - 1, at / width + n / 3 - 1)))
    };
    (0..).zip(board).map(|(at, &state)| rule.next(state as u8, around(at)).into()).collect()
}

#[test]
fn every_family_and_edge_equals_the_naive_simulator() {
    let mut random = Rng::with_seed(2);
    for _ in 0..150 {
        let (rule, wrap) = (Automaton::random(&mut random), random.bool());
        let (width, height) = (side(&mut random), side(&mut random));
        let length = width * height * random.usize(1..2 + 4000 / (width * height));
        let stack: Vec<u16> =
            (0..length).map(|_| if random.bool() { random.u16(..2) } else { random.u16(..rule.states) }).collect();
        let step = |stack: &[u16]| -> Vec<u16> {
            stack.chunks(width * height).flat_map(|board| naive_step(&rule, board, width as i64, wrap)).collect()
        };
        let once = step(&stack);
        let twice = step(&once);
        let case = format!("{} on {length} cells of {width}x{height}, wrap {wrap}", rule.name());
        let stepper =
            BoardStepper::new(&rule.name().parse().unwrap(), if wrap { Edges::Wrap } else { Edges::Dead }).unwrap();

        let mut board = stack[..width * height].to_vec();
        stepper.step(&mut board, width).unwrap();
        assert!(once.starts_with(&board), "{case}");
        let mut next = vec![999; length];
        stepper.step_into(&stack, &mut next, width, height).unwrap();
        assert!(next == once, "{case}");
        let mut floats: Vec<f32> = stack.iter().map(|&state| state.into()).collect();
        stepper.advance_stack(&mut floats, width, height, 2).unwrap();
        assert!(floats.into_iter().eq(twice.iter().map(|&state| f32::from(state))), "{case}");
        let mut frames = stack.repeat(3);
        stepper.trajectory(&mut frames, length, width, height).unwrap();
        assert!(frames == [stack, once, twice].concat(), "{case}");
    }
}

#[test]
fn boards_that_threads_share_equal_the_naive_simulator() {
    let (rule, mut random) = (Automaton::life(), Rng::with_seed(4));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    for (count, width, height, wrap) in [(1, 1500, 1401, true), (1, 1500, 1401, false), (2001, 33, 32, true)] {
        let stack: Vec<u16> = (0..count * width * height).map(|_| random.u16(..2)).collect();
        let expected: Vec<u16> =
            stack.chunks(width * height).flat_map(|board| naive_step(&rule, board, width as i64, wrap)).collect();
        let stepper = BoardStepper::new(&Default::default(), if wrap { Edges::Wrap } else { Edges::Dead }).unwrap();
        let (mut in_place, mut next) = (stack.clone(), vec![9; stack.len()]);
        pool.install(|| stepper.advance_stack(&mut in_place, width, height, 1)).unwrap();
        stepper.step_into(&stack, &mut next, width, height).unwrap();
        assert!(in_place == expected && next == expected, "{count} of {width}x{height}");

        *in_place.last_mut().unwrap() = 2;
        assert!(stepper.advance_stack(&mut in_place, width, height, 1).is_err());
        if !wrap {
            let mut rows: Vec<_> = stack.chunks(width).map(<[u16]>::to_vec).collect();
            game_of_life(&mut rows).unwrap();
            rows.push(vec![2; width]);
            assert!(game_of_life(&mut rows).unwrap_err().to_string().contains("row 1401, column 0"));
            assert!(rows[..height].concat() == expected);
        }
    }
}

#[test]
fn a_float_that_is_no_state_is_named_with_its_place() {
    let stepper = BoardStepper::new(&Default::default(), Edges::Dead).unwrap();
    for value in [0.5, -1.0, 2.0, 256.0, 1e-300, 1.0 + f64::EPSILON, 1e300, f64::INFINITY, f64::NAN] {
        let mut stack = [-0.0, 1.0, 1.0, 1.0, 1.0, 1.0, value, 1.0];
        let message = stepper.advance_stack(&mut stack, 2, 2, 1).unwrap_err().to_string();
        assert!(message.starts_with(&format!("board 1, row 1, column 0 holds {value:?},")), "{message}");
        assert_eq!(stack[0], 0.0);
    }
}

#[test]
fn a_board_replaces_a_rectangle_in_any_form() {
    let mut random = Rng::with_seed(3);
    for round in 0..60 {
        let rule = Automaton::random(&mut random);
        let options = Options::new().algorithm([Algorithm::Dense, Algorithm::Hashlife][round % 2]);
        let mut cells = rule.soup(&mut random, 30);
        let mut life = Universe::new(rule.pattern(&cells, &options)).unwrap();
        for generation in (0..9).step_by(3) {
            let (left, top) = (random.i64(-90..30), random.i64(-90..30));
            let (width, height) = (random.usize(1..80), random.usize(1..80));
            let background = life.to_board(&Rect::new(1 << 20, 0, 1, 1)).unwrap()[0][0];
            let mut board = vec![vec![background; width]; height];
            let mut placed = Vec::new();
            for (y, row) in (top..).zip(&mut board) {
                for (x, state) in (left..).zip(row) {
                    if round % 3 > 0 {
                        *state = random.u16(..rule.states) as u8;
                    }
                    cells.remove(&(x, y));
                    placed.extend((*state != background).then_some(((x, y), *state ^ background)));
                }
            }
            cells.extend(placed);
            life.set_board((left, top), &board).unwrap();
            assert_eq!(life.to_board(&Rect::new(left, top, width, height)).unwrap(), board);
            life.advance(3).unwrap();
            cells = rule.advance(&cells, generation..generation + 3);
            assert!(collected(life.cells()) == cells, "{} in round {round}", rule.name());
        }
    }
}

#[test]
fn a_board_may_lie_far_from_tiles_but_not_off_a_grid() {
    let options = Options::new().algorithm(Algorithm::Dense);
    let mut life = Universe::new(Pattern::from_board(&[[1, 1, 1]], &options).unwrap()).unwrap();
    life.advance(1).unwrap();
    life.set_board((crate::int("2^90"), 0), &[[true; 2]; 2]).unwrap();
    assert_eq!(life.population(), 7);
    let mut torus: Universe = "x = 3, y = 1, rule = B3/S23:T8,8\n3o!".parse().unwrap();
    assert!(torus.set_board((0, 0), &[[1; 5]]).unwrap_err().to_string().contains("outside"));
    assert_eq!(torus.population(), 3);
}

#[test]
fn a_window_holds_true_states_under_b0() {
    let pattern = Pattern::from_board(&[[1]], &Options::new().rule("B0/S".parse().unwrap())).unwrap();
    assert_eq!(crate::advanced(&pattern, 1).to_board(&Rect::new(-2, 0, 5, 1)).unwrap(), [[1, 0, 0, 0, 1]]);
}

#[test]
fn a_set_of_cells_steps_on_the_infinite_board() {
    let far = i64::MAX - 1;
    assert_eq!(step_cells([(far, -1), (far, 0), (far, 1)]).unwrap(), [(far - 1, 0), (far, 0), (far + 1, 0)].into());
    assert!(step_cells([(i64::MAX, -1), (i64::MAX, 0), (i64::MAX, 1)]).is_err());
}
