//! Hensel's letters for the arrangements of live neighbours, and Callahan's for those on the hexagonal grid.

use super::table::{HEXAGONAL, MOORE, bit, count, transformed};
use crate::geometry::Transform;

/// One arrangement for each letter, for 1 to 4 neighbours. Above 4, a letter names the complement.
const ARRANGEMENTS: [&[(char, usize)]; 5] = [
    &[],
    &[('c', 0o100), ('e', 0o200)],
    &[('a', 0o300), ('c', 0o101), ('e', 0o210), ('i', 0o202), ('k', 0o201), ('n', 0o104)],
    &[
        ('a', 0o310),
        ('c', 0o105),
        ('e', 0o212),
        ('i', 0o700),
        ('j', 0o340),
        ('k', 0o214),
        ('n', 0o301),
        ('q', 0o304),
        ('r', 0o302),
        ('y', 0o205),
    ],
    &[
        ('a', 0o311),
        ('c', 0o505),
        ('e', 0o252),
        ('i', 0o303),
        ('j', 0o342),
        ('k', 0o341),
        ('n', 0o701),
        ('q', 0o314),
        ('r', 0o312),
        ('t', 0o702),
        ('w', 0o344),
        ('y', 0o305),
        ('z', 0o306),
    ],
];

/// The letters for a neighbour count, in order, each with one of its arrangements.
pub(super) fn letters(neighbours: usize) -> impl Iterator<Item = (char, usize)> {
    let complement = if neighbours > 4 { MOORE } else { 0 };
    ARRANGEMENTS[neighbours.min(8 - neighbours)].iter().map(move |&(letter, cells)| (letter, cells ^ complement))
}

/// The letter of an arrangement of neighbours. Counts 0 and 8 have none.
pub(super) fn letter(cells: usize) -> Option<char> {
    let images = Transform::ALL.map(|transform| transformed(cells, transform));
    letters(count(cells)).find(|(_, example)| images.contains(example)).map(|(letter, _)| letter)
}

/// The letter of an arrangement of 2 to 4 hexagonal neighbours: ortho, meta or para.
pub(super) fn hexagonal_letter(cells: usize) -> Option<char> {
    const RING: [(i64, i64); 6] = [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)];

    // A letter for four names the complement of two.
    let cells = if count(cells & HEXAGONAL) == 4 { !cells } else { cells };
    let is_alive = |place: usize| cells & bit(RING[place % 6]) != 0;
    let pairs = |apart: usize| (0..6).filter(|&place| is_alive(place) && is_alive(place + apart)).count();
    match (count(cells & HEXAGONAL), pairs(1), pairs(2)) {
        (2, 1, _) | (3, 2, _) => Some('o'),
        (2, 0, 1) | (3, 1, _) => Some('m'),
        (2 | 3, 0, _) => Some('p'),
        _ => None,
    }
}
