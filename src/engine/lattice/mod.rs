//! Runs a lattice of unit cells, such as Life built in Life, as an automaton of its own.
//!
//! The plane is cut into squares of one level, the *metacells*, and time into *ticks* of one period. A metacell's state
//! is its cells. Its next state is learnt by running it for a tick with its eight neighbours, alone in empty space.
//!
//! That is exact if the runs agree wherever they meet. A *seam* is the two rows of cells along an edge between two
//! metacells, or the four cells around a corner. Suppose that every seam has the same history in the runs of all the
//! metacells that touch it, and put the centres of the runs side by side. Each cell then has, in every generation, just
//! the neighbours that it had in its own metacell's run. So the whole obeys the rule, and is the true evolution.
//!
//! Two neighbourhoods that meet at an edge have six metacells in common, and those at a corner have four. A transition is
//! accepted only if each of its seams has the history that was first seen between those same metacells. So any
//! accepted transitions agree, wherever they meet, and a step that finishes needs no further check.
//!
//! The pitch, the period and the places of the cuts are guesses. A wrong one costs only time. Between steps the cells
//! are a tree in the store, so all that is here is a cache.

mod automaton;
mod cut;
mod guess;
mod learner;
mod patch;
mod pins;
mod runs;
mod scale;
mod seams;
mod search;
mod step;
mod tables;

pub(super) use step::Lattice;
pub(super) use tables::Watched;

#[cfg(test)]
mod tests;
