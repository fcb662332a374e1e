//! Boards on bounded grids: where they are put, and how they are drawn and turned.

use fastrand::Rng;
use macrolife::{Format, Options, Pattern, Rect, Transform};

use crate::advanced;

fn under(rule: &str) -> Options {
    Options::new().rule(rule.parse().unwrap())
}

fn whole_board(pattern: &Pattern) -> Vec<Vec<u8>> {
    pattern.to_board(&pattern.rule().whole_grid(pattern.bounds()).unwrap()).unwrap()
}

fn random_board(random: &mut Rng, width: usize, height: usize) -> Vec<Vec<u8>> {
    (0..height).map(|_| (0..width).map(|_| random.u8(..2)).collect()).collect()
}

#[test]
fn a_board_as_large_as_its_grid_fills_it() {
    let options = under("B3/S23:P4,3");
    let board = [[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1]];
    assert_eq!(whole_board(&Pattern::from_board(&board, &options).unwrap()), board);
    for text in ["O...\n....\n...O", "1000\n0000\n0001", "[[1,0,0,0],[0,0,0,0],[0,0,0,1]]"] {
        assert_eq!(whole_board(&Pattern::read(text.as_bytes(), &options).unwrap()), board);
    }
    let corner = [[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]];
    assert_eq!(whole_board(&Pattern::read(&b"1,0,0,0\n0,0,0,0\n0,0,0,0"[..], &options).unwrap()), corner);
    assert_eq!(whole_board(&Pattern::read(&b",,,\n,,,\n,,,1"[..], &options).unwrap())[2], [0, 0, 0, 1]);
    assert_eq!(whole_board(&Pattern::from_board(&corner, &options).unwrap()), corner);
}

#[test]
fn a_boards_place_does_not_depend_on_its_cells() {
    let options = under("B3/S23:T10,10");
    for last in [0, 1] {
        let mut board = [[0; 10]; 10];
        (board[0][0], board[9][9]) = (1, last);
        let picture = board.map(|row| row.map(|cell| [".", "O"][cell]).concat()).join("\n");
        let from_text = Pattern::read(picture.as_bytes(), &options).unwrap();
        assert_eq!([Pattern::from_board(&board, &options).unwrap().get((-5, -5)), from_text.get((-5, -5))], [1, 1]);
    }
    assert_eq!(Pattern::from_board(&[[1, 1, 1]], &options).unwrap().bounds(), Some(Rect::new(-1, 0, 3, 1)));
}

#[test]
fn plaintext_draws_the_whole_grid() {
    let options = under("B3/S23:T5,4");
    let blinker = Pattern::read(&b"x = 3, y = 1\n3o!"[..], &options).unwrap();
    let mut text = Vec::new();
    blinker.write(&mut text, Format::Plaintext).unwrap();
    assert_eq!(String::from_utf8_lossy(&text), "!Rule: B3/S23:T5,4\n.....\n.....\n.OOO.\n.....\n");
    assert_eq!(Pattern::read(&text[..], &Options::new()).unwrap(), blinker);
}

#[test]
fn a_grid_turns_as_an_array_does() {
    let mut random = Rng::with_seed(1);
    for (width, height) in [(6, 6), (5, 5), (6, 3), (4, 8)] {
        let mut board = random_board(&mut random, width, height);
        board[0][0] = 1;
        board[height - 1][0] = 1;
        let options = under(&format!("B3/S23:P{width},{height}"));
        let pattern = Pattern::from_board(&board, &options).unwrap();
        let clockwise: Vec<Vec<u8>> = (0..width).map(|x| board.iter().rev().map(|row| row[x]).collect()).collect();
        let turned = pattern.transform(Transform::Rotate90).unwrap();
        assert_eq!(whole_board(&turned), clockwise);
    }
    let cell = Pattern::from_cells([(1, 0)]).unwrap().with_rule("B3/S23:T6,6".parse().unwrap()).unwrap();
    assert_eq!(cell.transform(Transform::FlipX).unwrap().bounds(), Some(Rect::new(-2, 0, 1, 1)));
}

#[test]
fn turning_a_whole_grid_commutes_with_running_it() {
    let mut random = Rng::with_seed(2);
    let grids = ["P8,5", "T8,5", "T8+3,5", "T8,5-1", "K8*,5", "K8,5*", "C8,5", "T8,0"].map(|grid| (grid, 8));
    for (grid, turns) in grids.into_iter().chain([("S8", 4), ("K8*+1,5", 4), ("K8,6*+1", 4)]) {
        let pattern = Pattern::from_board(&random_board(&mut random, 8, 5), &under(&format!("B3/S23:{grid}"))).unwrap();
        let allowed = pattern.rule().transforms();
        assert_eq!(allowed.len(), turns, "{grid}");
        for transform in Transform::ALL {
            if !allowed.contains(&transform) {
                assert!(pattern.transform(transform).unwrap_err().to_string().contains("the grid of"));
                continue;
            }
            let turned_first = advanced(&pattern.transform(transform).unwrap(), 5);
            assert_eq!(turned_first, advanced(&pattern, 5).transform(transform).unwrap(), "{grid} {transform:?}");
        }
    }
}

/// The corners are Golly 3.3's.
#[test]
fn mcell_is_centred_on_its_board_and_on_nothing_else() {
    let corner = |header: &str, options: &Options| {
        let text = format!("#MCell 4.20\n{header}\n#L .A$..AA$3A$A\n");
        let bounds = Pattern::read(text.as_bytes(), options).unwrap().bounds().unwrap();
        [bounds.left, bounds.top]
    };
    assert_eq!(corner("#BOARD 21x20\n#WRAP 1", &Options::new()), [-1, -2]);
    assert_eq!(corner("#BOARD 20x21", &Options::new()), [-2, -1]);
    assert_eq!(corner("#GOLLY B3/S23:T20,21", &Options::new()), [0, 0]);
    assert_eq!(corner("#BOARD 20x21", &under("B3/S23")), [-2, -1]);
    assert_eq!(corner("#GAME Life", &under("B3/S23:P20,20")), [0, 0]);
}
