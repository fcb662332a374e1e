//! The rotations and reflections that make sense under a rule: those of its neighbourhood, and of its grid.

use super::definition::{Behaviour, Rule};
use super::table::{bit, offsets};
use crate::cells::Position;
use crate::error::{Error, Result};
use crate::geometry::{Matrix, Point, Transform};

/// How much each cell around the centre counts.
struct Stencil {
    radius: i64,
    /// A square of side 2 × radius + 1, in reading order.
    weights: Vec<i32>,
}

impl Stencil {
    fn of(rule: &Rule) -> Self {
        let cells = match &rule.behaviour {
            Behaviour::Bits(table) => table.inputs(),
            Behaviour::History { neighbours, .. } => *neighbours,
            Behaviour::Diagram(diagram) => diagram.inputs_that_matter(rule.states()),
            Behaviour::Range(range) => return Self { radius: range.radius.into(), weights: range.weights() },
        };
        Self { radius: 1, weights: offsets().map(|offset| i32::from(cells & bit(offset) != 0)).collect() }
    }

    fn weight(&self, (x, y): Position) -> i32 {
        if x.abs().max(y.abs()) > self.radius {
            return 0;
        }
        self.weights[((y + self.radius) * (2 * self.radius + 1) + x + self.radius) as usize]
    }

    fn is_invariant(&self, matrix: Matrix) -> bool {
        let span = || -self.radius..=self.radius;
        span().all(|y| span().all(|x| self.weight((x, y)) == self.weight(matrix.apply((x, y)))))
    }

    fn is_hexagonal(&self) -> bool {
        self.is_invariant(Transform::Rotate120.matrix()) && !self.is_invariant(Transform::FlipX.matrix())
    }
}

/// A rotation or reflection of a rule's whole grid.
pub(crate) struct Turn {
    pub transform: Transform,
    pub matrix: Matrix,
    /// The move that then puts the cells back on a bounded grid.
    pub offset: Point,
    /// The rule on its grid as that lies afterwards.
    pub rule: Rule,
}

impl Rule {
    /// The rotations and reflections that [`Pattern::transform`](crate::Pattern::transform) allows under this rule.
    /// They keep the shape of its neighbourhood, and leave a bounded grid one that a rule can name.
    ///
    /// ```
    /// use macrolife::{Rule, Transform};
    ///
    /// assert_eq!("B2/S34H".parse::<Rule>()?.transforms(), Transform::HEXAGONAL);
    /// assert_eq!("W30".parse::<Rule>()?.transforms(), [Transform::Identity, Transform::FlipX]);
    /// # Ok::<(), macrolife::Error>(())
    /// ```
    pub fn transforms(&self) -> Vec<Transform> {
        self.turns().iter().map(|turn| turn.transform).collect()
    }

    /// Whether the cells are hexagons, which do not touch to the north-east and south-west.
    pub fn is_hexagonal(&self) -> bool {
        Stencil::of(self).is_hexagonal()
    }

    pub(crate) fn turns(&self) -> Vec<Turn> {
        let stencil = Stencil::of(self);
        let candidates = if stencil.is_hexagonal() {
            Transform::HEXAGONAL.map(|transform| (transform, transform.hexagonal_matrix())).to_vec()
        } else {
            Transform::ALL.map(|transform| (transform, transform.matrix())).to_vec()
        };
        let of_neighbourhood = candidates.into_iter().filter(|&(_, matrix)| stencil.is_invariant(matrix));
        of_neighbourhood.filter_map(|(transform, matrix)| self.turn_of_grid(transform, matrix)).collect()
    }

    fn turn_of_grid(&self, transform: Transform, matrix: Matrix) -> Option<Turn> {
        let Some(grid) = self.grid else {
            return Some(Turn { transform, matrix, offset: Point::default(), rule: self.clone() });
        };
        let (grid, offset) = grid.turned(matrix.as_square_turn()?)?;
        // Triangles must land on triangles that point the same way.
        self.shape().allows_move(&offset).then(|| Turn { transform, matrix, offset, rule: self.clone().on(Some(grid)) })
    }

    pub(crate) fn turn(&self, transform: Transform) -> Result<Turn> {
        self.turns().into_iter().find(|turn| turn.transform == transform).ok_or_else(|| {
            let part = if self.unbounded().transforms().contains(&transform) { "grid" } else { "neighbourhood" };
            let names: Vec<_> = self.transforms().iter().map(Transform::to_string).collect();
            Error::invalid(format!("the {part} of {self} has no {transform}; it has {}", names.join(", ")))
        })
    }

    /// Whether cells run alike before and after this map. Where the rule is more than a table of live neighbours, only
    /// its neighbourhood is looked at.
    pub(crate) fn is_symmetric(&self, matrix: Matrix) -> bool {
        let base = self.base();
        if base.table().is_some() {
            base.shape().symmetries.contains(&matrix)
        } else {
            Stencil::of(self).is_invariant(matrix)
        }
    }
}
