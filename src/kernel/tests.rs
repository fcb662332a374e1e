//! Every kernel that this CPU can run, against a cell-by-cell simulator.

use super::*;
use crate::cells::{Block, encode, planes_for};
use crate::rule::Rule;
use crate::rule::table::{Table, bit, offsets};

fn naive(cells: &[Vec<u8>], table: Table, states: u16) -> Vec<Vec<u8>> {
    let alive = |x: i64, y: i64| cells.get(y as usize).and_then(|row| row.get(x as usize)) == Some(&1);
    let next = |x: usize, y: usize| {
        let around = offsets().filter(|(dx, dy)| alive(x as i64 + dx, y as i64 + dy)).map(bit).sum();
        match (cells[y][x], table.get(around)) {
            (0 | 1, true) => 1,
            (0, false) => 0,
            (state, _) => ((u16::from(state) + 1) % states) as u8,
        }
    };
    (0..cells.len()).map(|y| (0..cells.len()).map(|x| next(x, y)).collect()).collect()
}

fn blocks(cells: &[Vec<u8>], left: usize, top: usize, planes: usize) -> Vec<Block> {
    let row =
        |plane: usize, y: usize| (0..64).map(|x| u64::from(encode(cells[top + y][left + x]) >> plane & 1) << x).sum();
    (0..planes).map(|plane| Block::from_rows(|y| row(plane, y))).collect()
}

/// What comes out of a cube whose faces are made of these cells. The recursion's tests hold the
/// CPU's best kernel to a naive simulator, so here it is enough that all agree.
fn cube(kernel: &Kernel, cells: &[Vec<u8>]) -> [Vec<u32>; 3] {
    let words = cells.iter().map(|row| row.iter().fold(0, |word, &state| word << 1 | u32::from(state == 1)));
    let mut faces = kernel.face_words().map(|count| words.clone().cycle().skip(count).take(count).collect::<Vec<_>>());
    kernel.step_cube(faces.each_mut().map(Vec::as_mut_slice), &mut [], &mut kernel.scratch());
    faces
}

#[test]
fn kernels_equal_a_naive_simulator() {
    let mut random = fastrand::Rng::with_seed(1);
    let named = ["B3/S23", "B36/S23", "B3/S2-i34q", "B/S", "B012345678/S012345678", "B2/S34H", "B13/S012V", "B8/S0"];
    let mut tables = named.map(|name| name.parse::<Rule>().unwrap().table().unwrap()).to_vec();
    for _ in 0..4 {
        let bits: Vec<bool> = (0..512).map(|_| random.bool()).collect();
        tables.push(Table::from_fn(|cells| bits[cells]));
    }
    for (index, table) in tables.into_iter().enumerate() {
        for states in [2, [3, 4, 5, 18, 255, 256][index % 6]] {
            let mut state = || if random.u8(..4) == 0 { random.u16(..states) as u8 } else { random.u8(..2) };
            let cells: Vec<Vec<u8>> = (0..192).map(|_| (0..192).map(|_| state()).collect()).collect();
            let history: Vec<_> =
                std::iter::successors(Some(cells), |cells| Some(naive(cells, table, states))).take(6).collect();
            let planes = planes_for(states);
            let start: Vec<_> = (0..9).map(|i| blocks(&history[0], i % 3 * 64, i / 3 * 64, planes)).collect();
            let portable = Kernel::from_tables([table; 2], states);
            let mut reference = portable.clone();
            reference.instructions = InstructionSet::Integers;
            for level in InstructionSet::all().chain([InstructionSet::Integers]) {
                let mut kernel = portable.clone();
                kernel.instructions = level;
                let mut scratch = kernel.scratch();
                let mut next = vec![Block::EMPTY; planes];
                kernel.step_block(
                    &std::array::from_fn(|i| &start[i][0]),
                    &start[4],
                    crate::cells::Parity::Even,
                    &mut next,
                    &mut scratch,
                );
                assert!(next == blocks(&history[1], 64, 64, planes), "table {index}, {states} states, {level:?}");

                assert!(cube(&kernel, &history[0]) == cube(&reference, &history[0]), "table {index}, {level:?}");

                scratch.square().copy_from_slice(&start[4]);
                let square = kernel.advance_square(5, crate::cells::Parity::Even, &mut scratch);
                for (got, expected) in square.iter().zip(blocks(&history[5], 64, 64, planes)) {
                    assert_eq!(got.window(5, 27), expected.window(5, 27), "table {index}, {states} states, {level:?}");
                }
            }
        }
    }
}
