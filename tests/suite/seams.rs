//! Finding and replacing across the joined edges of a grid.

use std::collections::BTreeSet;

use fastrand::Rng;
use macrolife::{Options, Pattern, Rect};

use crate::naive::{Automaton, Cells, Grid, collected};
use crate::{advanced, known, read};

fn on_torus(cells: &str) -> Pattern {
    read(&format!("#CXRLE Pos=-5,0\nx = 10, y = 2, rule = B3/S23:T10,10\n{cells}"))
}

#[test]
fn a_block_is_found_across_a_seam_and_not_within_a_larger_object() {
    let (block, split, joined) = (known("block"), on_torus("o8bo$o8bo!"), on_torus("2o7bo$2o7bo!"));
    assert_eq!(split.find_any(&block, false, false, 9).unwrap().places, [Rect::new(4, 0, 2, 2)]);
    assert_eq!(split.replace(&block, &read("3o!"), false, false).unwrap(), on_torus("2o7bo!"));
    assert!(joined.find(&block).unwrap().is_empty());
    assert_eq!(joined.replace(&block, &Pattern::default(), false, false).unwrap(), joined);
    assert_eq!(on_torus("7b2o$7b2o!").replace(&block, &read("4o!"), false, false).unwrap(), on_torus("o6b3o!"));
}

#[test]
fn a_replacement_that_wraps_onto_itself_leaves_one_of_its_states() {
    for (rule, replacement, expected) in [("/2/4", ".B9.C", 2), ("LifeHistory", ".B9.C", 3)] {
        let cell = read(&format!("#CXRLE Pos=4,0\nx = 1, y = 1, rule = {rule}:T10,10\nA!"));
        let replacement = read(&format!("x = 0, y = 0, rule = {rule}\n{replacement}!"));
        let replaced = cell.replace(&read("o!"), &replacement, false, false).unwrap();
        assert_eq!(collected(replaced.cells()), [((-5, 0), expected)].into(), "{rule}");
    }
}

#[test]
fn what_is_seen_from_two_sides_counts_once() {
    assert_eq!(on_torus("10o!").find(&read("10o!")).unwrap().population(), 1);
    assert_eq!(on_torus("2bo4bo!").find(&read("o4bo!")).unwrap().population(), 1);
    let in_corner = read("#CXRLE Pos=-5,-5\nx = 1, y = 1, rule = B3/S23:S10\no!");
    assert!(in_corner.find(&known("block")).unwrap().is_empty());
}

#[test]
fn a_glider_is_found_wherever_it_flies() {
    for grid in
        ["T12,9", "T12+3,9", "T12,9-2", "T0,9", "K12*,9", "K12*+1,9", "K12,9*", "C40,31", "S40", "T2000000000,7"]
    {
        let mut glider = known("glider").translate((-3, 1)).unwrap();
        if ["C40,31", "S40"].contains(&grid) {
            glider = glider.translate((-7, 0)).unwrap();
        }
        glider = glider.with_rule(format!("B3/S23:{grid}").parse().unwrap()).unwrap();
        for generation in 0..120 {
            assert_eq!(glider.find_any(&known("glider"), true, true, 0).unwrap().count, 1, "{grid} {generation}");
            assert_eq!(glider.replace(&known("glider"), &known("glider"), true, true).unwrap(), glider);
            glider = advanced(&glider, 1);
        }
    }
}

/// The groups of cells that touch each other, by the naive simulator's edges.
fn islands(cells: &Cells, grid: Grid) -> Vec<BTreeSet<(i64, i64)>> {
    let mut left: BTreeSet<_> = cells.keys().copied().collect();
    let mut islands = Vec::new();
    while let Some(first) = left.pop_first() {
        let (mut island, mut pending) = (BTreeSet::from([first]), vec![first]);
        while let Some((x, y)) = pending.pop() {
            let around = (0..9).filter_map(|at| grid.source((x + at % 3 - 1, y + at / 3 - 1)));
            let joined: Vec<_> = around.filter(|cell| left.remove(cell)).collect();
            island.extend(&joined);
            pending.extend(joined);
        }
        islands.push(island);
    }
    islands
}

#[test]
fn the_smallest_islands_are_found_on_every_kind_of_grid() {
    let mut random = Rng::with_seed(1);
    for _ in 0..150 {
        let grid = Grid::random(&mut random);
        if [grid.size.0, grid.size.1].iter().any(|side| (1..7).contains(side)) {
            continue;
        }
        let mut rule = Automaton::life();
        rule.grid = Some(grid);
        let mut cells = rule.soup(&mut random, 66);
        cells.retain(|_, _| random.u8(..4) == 0);
        let pattern = rule.pattern(&cells, &Options::new());
        let islands = islands(&cells, grid);
        let count = |needle: &str| pattern.find_any(&read(needle), true, false, 0).unwrap().count;
        let of_size = |size: usize| islands.iter().filter(move |island| island.len() == size);
        assert_eq!(count("o!"), of_size(1).count(), "{grid:?}");

        let nothing = Pattern::default();
        let rest = pattern.replace(&read("2o!"), &nothing, true, false).unwrap();
        let rest = rest.replace(&read("o$bo!"), &nothing, true, false).unwrap();
        cells.retain(|cell, _| !of_size(2).any(|pair| pair.contains(cell)));
        assert!(collected(rest.cells()) == cells, "{grid:?}");
    }
}
