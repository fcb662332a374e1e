//! One step of an array.

use fastrand::Rng;
use macrolife::{BoardStepper, Edges, Options, Pattern, Rect, Universe, game_of_life, step_cells};

use crate::naive::Automaton;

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
    random.choice([1, 2, 5, 63, 64, 65, 128, 150]).unwrap()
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

#[test]
fn every_family_and_edge_equals_the_naive_simulator() {
    let mut random = Rng::with_seed(2);
    for _ in 0..150 {
        let (rule, wrap) = (Automaton::random(&mut random), random.bool());
        let (width, height) = (side(&mut random) as i64, side(&mut random) as i64);
        let mut board: Vec<u16> = (0..width * height)
            .map(|_| if random.bool() { random.u16(..2) } else { random.u16(..rule.states) })
            .collect();
        let alive = |x: i64, y: i64| {
            (wrap || ((0..width).contains(&x) && (0..height).contains(&y)))
                && board[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize] == 1
        };
        let around = |at: i64| {
            (0..9).fold(0, |bits, n| bits << 1 | usize::from(alive(at % width + n % 3 - 1, at / width + n / 3 - 1)))
        };
        let expected: Vec<u16> =
            (0..).zip(&board).map(|(at, &state)| rule.next(state as u8, around(at)).into()).collect();
        let stepper =
            BoardStepper::new(&rule.name().parse().unwrap(), if wrap { Edges::Wrap } else { Edges::Dead }).unwrap();
        stepper.step(&mut board, width as usize).unwrap();
        assert!(board == expected, "{} on {width}x{height}, wrap {wrap}", rule.name());
    }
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
