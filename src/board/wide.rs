//! One generation of a board under Larger than Life.

use super::cell::Cell;
use super::packing::set_states;
use super::rows::Rows;
use crate::cells::Parity;
use crate::kernel::{ByteScratch, Cellwise, Patch, SLACK, Target};
use crate::platform::threads::Pool;

/// Steps the board in `rows`, a band at a time in each of the pool's threads. It takes two bytes for each cell.
pub(super) fn step<T: Cell>(kernel: &Cellwise, rows: &mut impl Rows<T>, width: usize, wraps: bool, pool: &Pool) {
    let (radius, height) = (kernel.radius(), rows.count());
    // The cell that each place along an axis of the bordered board shows. A small torus is seen many times over.
    let sources = |size: usize| {
        let places = (0..size + 2 * radius).map(move |place| place as isize - radius as isize);
        places.map(move |at| (wraps || (0..size as isize).contains(&at)).then(|| at.rem_euclid(size as isize) as usize))
    };
    let borders: Vec<_> = sources(width).enumerate().filter(|&(x, _)| x < radius || x >= radius + width).collect();
    let stride = width + 2 * radius;
    let mut cells = vec![0; stride * (height + 2 * radius) + SLACK];
    for (bordered, y) in cells.chunks_exact_mut(stride).zip(sources(height)) {
        let Some(y) = y else { continue };
        for (state, cell) in bordered[radius..].iter_mut().zip(rows.source(y)) {
            *state = cell.state();
        }
        for &(x, source) in &borders {
            bordered[x] = source.map_or(0, |source| bordered[radius + source]);
        }
    }

    // A band has an even number of rows, so each starts at an even cell.
    let band = kernel.good_side();
    let share = height.div_ceil(pool.threads()).next_multiple_of(band);
    let mut next = vec![0; width * height];
    pool.map((0..).step_by(share).zip(next.chunks_mut(share * width)).collect(), |(top, next): (usize, &mut [u8])| {
        let mut scratch = ByteScratch::default();
        for (top, next) in (top..).step_by(band).zip(next.chunks_mut(band * width)) {
            let patch =
                Patch { cells: &cells[top * stride..], stride, width, height: next.len() / width, starts_odd: false };
            kernel.step_patch(patch, Parity::Even, Target { cells: next, stride: width }, &mut scratch.sums);
        }
    });
    for (row, states) in rows.targets(0..height).zip(next.chunks_exact(width)) {
        set_states(row, states);
    }
}
