//! The smallest cubes of an automaton whose faces hold a whole number for each cell, and not bit planes.

use bytemuck::Pod;

/// A cube's side. Hashing saves more than stepping such cells does, so leaves are as small as can pay for their rows.
pub(crate) const LEVEL: u32 = 2;
pub(crate) const SIDE: usize = 1 << LEVEL;
/// A row of a cube with the two cells to its west.
pub(crate) const WIDE: usize = SIDE + 2;

/// The cells of a cube's faces. The sides have a part for each generation.
pub(crate) type Top<Cell> = [[Cell; SIDE]; SIDE];
type West<Cell> = [[[Cell; 2]; SIDE]; SIDE];
type North<Cell> = [[[Cell; WIDE]; 2]; SIDE];

/// One generation of a cube with what lies to its north and west. The neighbourhood from which the cell (x, y) of the
/// next generation is made starts at (x, y) here.
pub(crate) type Surroundings<Cell> = [[Cell; WIDE]; WIDE];

pub(crate) const fn face_words<Cell>() -> [usize; 3] {
    let word = size_of::<u32>();
    [size_of::<Top<Cell>>() / word, size_of::<West<Cell>>() / word, size_of::<North<Cell>>() / word]
}

/// The cells that a face's words hold.
#[inline(always)]
pub(crate) fn cells_of<Cells: Pod>(words: &mut [u32]) -> &mut Cells {
    bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(words))
}

/// Replaces the faces that go in by those that come out. `step` replaces one generation by the next.
#[inline(always)]
pub(crate) fn step_generations<Cell: Pod, Failure>(
    [top, west, north]: [&mut [u32]; 3],
    mut step: impl FnMut(&Surroundings<Cell>, &mut Top<Cell>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let top: &mut Top<Cell> = cells_of(top);
    let west: &mut West<Cell> = cells_of(west);
    let north: &mut North<Cell> = cells_of(north);
    for (west, north) in west.iter_mut().zip(north) {
        let mut whole = [[Cell::zeroed(); WIDE]; WIDE];
        whole[..2].copy_from_slice(north);
        for ((whole, west), row) in whole[2..].iter_mut().zip(west).zip(&*top) {
            whole[..2].copy_from_slice(west);
            whole[2..].copy_from_slice(row);
            west.copy_from_slice(&row[SIDE - 2..]);
        }
        north.copy_from_slice(&whole[SIDE..]);
        step(&whole, top)?;
    }
    Ok(())
}
