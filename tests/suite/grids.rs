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
    assert_eq!(whole_board(&Pattern::from_board(&corner, &options.clone().whole_grid(true)).unwrap()), corner);

    // Cells that fit from (0, 0) stay there, as in version 0.1.0.
    for kept in [Pattern::from_board(&corner, &options), Pattern::read(&b"O...\n....\n...."[..], &options)] {
        let kept = kept.unwrap();
        assert!(kept.get((0, 0)) == 1 && kept.notes()[0].contains("overhang"));
    }
}

#[test]
fn plaintext_draws_the_whole_grid_on_request() {
    let options = under("B3/S23:T5,4").whole_grid(true);
    let blinker = Pattern::read(&b"x = 3, y = 1\n3o!"[..], &options).unwrap();
    let mut text = Vec::new();
    blinker.write(&mut text, Format::Plaintext).unwrap();
    assert_eq!(String::from_utf8_lossy(&text), "!\n.....\n.....\n.OOO.\n.....\n");
    assert_eq!(Pattern::read(&text[..], &options).unwrap(), blinker);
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
        assert_eq!(turned.notes().is_empty(), (width, height) == (5, 5));
    }
    let cell = Pattern::from_cells([(1, 0)]).unwrap().with_rule("B3/S23:T6,6".parse().unwrap()).unwrap();
    assert_eq!(cell.transform(Transform::FlipX).unwrap().bounds(), Some(Rect::new(-1, 0, 1, 1)));
    let on_whole_grid = cell.with_options(Options::new().whole_grid(true));
    assert_eq!(on_whole_grid.transform(Transform::FlipX).unwrap().bounds(), Some(Rect::new(-2, 0, 1, 1)));
}

#[test]
fn turning_a_whole_grid_commutes_with_running_it() {
    let mut random = Rng::with_seed(2);
    for grid in ["P8,5", "T8,5", "T8+3,5", "T8,5-1", "K8*,5", "K8,5*", "C8,5", "T8,0"] {
        let options = under(&format!("B3/S23:{grid}")).whole_grid(true);
        let pattern = Pattern::from_board(&random_board(&mut random, 8, 5), &options).unwrap();
        for transform in Transform::ALL {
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
