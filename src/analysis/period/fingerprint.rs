//! A hash of a pattern that does not change when the pattern is moved.

use crate::cells::set_bits;
use crate::limits::{JobLimits, Work};
use crate::platform::stack::deeper;
use crate::store::{EMPTY, Id, Store};
use crate::tree::{Memo, View};

/// The largest prime below 2^32, and two arbitrary numbers modulo it: X and Y.
const MODULUS: u64 = 4_294_967_291;
const BASES: [u64; 2] = [0x9e37_79b1, 0x85eb_ca6b];
/// The work for the bounds, for each level, and for each distinct leaf with its share of the nodes.
const FIXED_WORK: Work = 3000;
const LEVEL_WORK: Work = 400;
const LEAF_WORK: Work = 500;

#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint {
    /// The sum over the cells of X^x * Y^y.
    sum: u32,
    /// These are modulo [`MODULUS`].
    population: u32,
    width: u32,
    height: u32,
}

fn times(a: u64, b: u64) -> u64 {
    a * b % MODULUS
}

/// For an exponent below 2^32.
fn power(base: u64, exponent: u64) -> u64 {
    let mut value = 1;
    for bit in (0..32).rev() {
        value = times(value, value);
        if exponent >> bit & 1 == 1 {
            value = times(value, base);
        }
    }
    value
}

struct TreeHasher<'a> {
    store: &'a Store,
    /// X and Y to the power 2^level, for each level.
    sides: Vec<[u64; 2]>,
    /// X to the power of each column of a leaf.
    columns: [u64; 32],
    sums: Memo<u32>,
    leaves: Work,
}

impl TreeHasher<'_> {
    fn sum(&mut self, id: Id, level: u32) -> u64 {
        if id == EMPTY {
            return 0;
        }
        if let Some(known) = self.sums.get(id) {
            return known.into();
        }
        let total = if id.is_leaf() {
            self.leaves += 1;
            let row = |cells: u32| set_bits(cells.into()).map(|x| self.columns[x]).sum::<u64>();
            let rows = self.store.leaf(id).as_flattened().iter().rev();
            rows.fold(0, |below, &cells| (times(below, BASES[1]) + row(cells)) % MODULUS)
        } else {
            let [nw, ne, sw, se] = self.store.children(id).map(|child| deeper(level, || self.sum(child, level - 1)));
            let [x, y] = self.sides[level as usize - 1];
            (nw + times(ne, x) + times((sw + times(se, x)) % MODULUS, y)) % MODULUS
        };
        self.sums.insert(id, total as u32).into()
    }
}

/// Positions count from the corner of the bounding box, unless the grid is bounded.
pub(crate) fn fingerprint(view: View<'_>, limits: &JobLimits) -> Fingerprint {
    let View { store, tree, .. } = view;
    let Some(bounds) = store.bounds(tree) else { return Fingerprint::default() };
    let squared = |powers: &[u64; 2]| Some(powers.map(|power| times(power, power)));
    let sides = std::iter::successors(Some(BASES), squared).take(tree.level as usize).collect();
    let mut columns = [1; 32];
    for x in 1..32 {
        columns[x] = times(columns[x - 1], BASES[0]);
    }
    let mut hasher = TreeHasher { store, sides, columns, sums: Memo::new(store), leaves: 0 };
    let mut sum = hasher.sum(tree.root, tree.level);
    limits.count(FIXED_WORK + LEVEL_WORK * Work::from(tree.level) + LEAF_WORK * hasher.leaves);

    let mut corner = tree.corner();
    if !view.metadata.rule.is_bounded() {
        corner.x -= &bounds.left;
        corner.y -= &bounds.top;
    }
    for (base, offset) in BASES.into_iter().zip([corner.x, corner.y]) {
        sum = times(sum, power(base, offset.modulo(MODULUS - 1)));
    }
    let [population, width, height] =
        [store.population(tree), bounds.width, bounds.height].map(|number| number.modulo(MODULUS) as u32);
    Fingerprint { sum: sum as u32, population, width, height }
}
