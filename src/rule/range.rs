//! Larger than Life and HROT: a cell lives by a weighted count of the cells in a wide neighbourhood.

use std::ops::RangeInclusive;

use super::neighbourhood::Neighbourhood;
use super::table::{CENTRE, Table, bit};

/// From this offset eastwards, the weights in its row are higher by `rise`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    pub x: i32,
    pub y: i32,
    pub rise: i32,
}

/// The counts at which a cell is next alive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Outcomes {
    /// In order, and with gaps between them.
    pub counts: Vec<RangeInclusive<i32>>,
    /// Whether it is alive at all the other counts instead.
    pub is_inverted: bool,
}

impl Outcomes {
    pub(super) fn new(mut ranges: Vec<RangeInclusive<i32>>) -> Self {
        ranges.retain(|range| !range.is_empty());
        ranges.sort_by_key(|range| *range.start());
        let mut counts: Vec<RangeInclusive<i32>> = Vec::new();
        for range in ranges {
            match counts.last_mut() {
                Some(last) if *range.start() <= last.end() + 1 => *last = *last.start()..=*last.end().max(range.end()),
                _ => counts.push(range),
            }
        }
        Self { counts, is_inverted: false }
    }

    fn lives(&self, count: i32) -> bool {
        self.counts.iter().any(|range| range.contains(&count)) != self.is_inverted
    }

    /// By what a count falls short of `total`.
    fn mirrored(&self, total: i32) -> Self {
        let counts = self.counts.iter().rev().map(|range| total - range.end()..=total - range.start()).collect();
        Self { counts, ..*self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RangeRule {
    pub radius: u32,
    /// How far the box around all the cells can grow in a generation.
    pub growth: u32,
    /// The weights, by where they change.
    pub edges: Vec<Edge>,
    /// Whether the weights are upside down at cells whose x + y is odd.
    pub is_checkered: bool,
    /// What a cell counts for in each state. Without them, only state 1 counts.
    pub state_weights: Option<Vec<u8>>,
    /// For a dead cell, and for a live one.
    pub outcomes: [Outcomes; 2],
    /// How far apart the lowest and the highest count can be.
    pub spread: u32,
    /// The count when every cell is alive.
    total: i32,
}

impl RangeRule {
    pub(super) fn new(neighbourhood: &Neighbourhood, state_weights: Option<Vec<u8>>, outcomes: [Outcomes; 2]) -> Self {
        let Neighbourhood { radius, ref weights, is_checkered, .. } = *neighbourhood;
        let mut edges = Vec::new();
        for (y, row) in (-radius..).zip(weights.chunks(2 * radius as usize + 1)) {
            let mut west = 0;
            for (x, &weight) in (-radius..).zip(row.iter().chain(&[0])) {
                if weight != west {
                    edges.push(Edge { x, y, rise: weight - west });
                }
                west = weight;
            }
        }
        let total = weights.iter().sum::<i32>() * state_weights.as_ref().map_or(1, |weights| weights[1].into());
        let heaviest = state_weights.iter().flatten().max().map_or(1, |&weight| u32::from(weight));
        let spread = weights.iter().map(|weight| weight.unsigned_abs()).sum::<u32>() * heaviest;
        let least_birth = outcomes[0].counts.first().map_or(i32::MAX, |counts| *counts.start());
        let growth = neighbourhood.farthest_holding((least_birth as u32).div_ceil(heaviest.max(1)));
        Self { radius: radius as u32, growth, edges, is_checkered, state_weights, outcomes, spread, total }
    }

    /// The weight of each cell within the radius, in reading order.
    pub(super) fn weights(&self) -> Vec<i32> {
        let radius = self.radius as i32;
        let side = 2 * radius + 1;
        // The weights in a row rise from 0 and fall back to it, so one running sum goes through all the rows.
        let mut weights = vec![0; (side * side + 1) as usize];
        for edge in &self.edges {
            weights[((edge.y + radius) * side + edge.x + radius) as usize] += edge.rise;
        }
        for at in 1..weights.len() {
            weights[at] += weights[at - 1];
        }
        weights.pop();
        weights
    }

    pub(super) fn empty_space_is_born(&self) -> bool {
        self.outcomes[0].lives(0)
    }

    pub(super) fn full_space_survives(&self) -> bool {
        self.outcomes[1].lives(self.total)
    }

    /// The outcomes for cells that are stored as their difference from the background, given that now and next.
    pub fn outcomes_against(&self, [now, next]: [u8; 2]) -> [Outcomes; 2] {
        let [birth, survival] = self.outcomes.clone();
        let outcomes =
            if now == 0 { [birth, survival] } else { [survival.mirrored(self.total), birth.mirrored(self.total)] };
        outcomes.map(|outcomes| Outcomes { is_inverted: next == 1, ..outcomes })
    }

    /// The same rule for the bit kernels, if they can run it.
    pub(super) fn as_table(&self) -> Option<Table> {
        let lives = |cells: usize| {
            let is_alive = |x: i32, y: i32| cells & bit((x.into(), y.into())) != 0;
            let from_edge = |edge: &Edge| edge.rise * (edge.x..=1).filter(|&x| is_alive(x, edge.y)).count() as i32;
            self.outcomes[usize::from(cells & CENTRE != 0)].lives(self.edges.iter().map(from_edge).sum())
        };
        (self.radius == 1 && !self.is_checkered && self.state_weights.is_none()).then(|| Table::from_fn(lives))
    }
}
