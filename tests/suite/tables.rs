//! Random rule tables, against an interpreter of their lines.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::cellwise::{Around, Definition};
use crate::naive::Grid;

/// Each with its ring of neighbours and its symmetries.
type Neighbourhood = (&'static str, &'static [(i64, i64)], &'static [&'static str]);

const NEIGHBOURHOODS: [Neighbourhood; 4] = [
    (
        "vonNeumann",
        &[(0, -1), (1, 0), (0, 1), (-1, 0)],
        &["none", "permute", "rotate4", "rotate4reflect", "reflect_horizontal"],
    ),
    (
        "Moore",
        &[(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
        &["none", "permute", "rotate4", "rotate4reflect", "reflect_horizontal", "rotate8", "rotate8reflect"],
    ),
    (
        "hexagonal",
        &[(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
        &["none", "permute", "rotate2", "rotate3", "rotate6", "rotate6reflect"],
    ),
    ("oneDimensional", &[(-1, 0), (1, 0)], &["none", "permute", "reflect"]),
];

struct Table {
    states: u16,
    neighbourhood: Neighbourhood,
    symmetry: &'static str,
    variables: BTreeMap<String, Vec<u8>>,
    /// The cell, its neighbours, and its next state.
    lines: Vec<Vec<String>>,
}

/// Whether the cells can be put in some order in which each is in its set.
fn match_in_some_order(sets: &[Vec<u8>], cells: &mut [u8]) -> bool {
    let Some((set, rest)) = sets.split_first() else { return true };
    (0..cells.len()).any(|at| {
        if !set.contains(&cells[at]) || cells[..at].contains(&cells[at]) {
            return false;
        }
        let mut others = [&cells[..at], &cells[at + 1..]].concat();
        match_in_some_order(rest, &mut others)
    })
}

impl Table {
    fn random(random: &mut Rng, neighbourhood: Neighbourhood, symmetry: &'static str) -> Self {
        let states = random.choice([2, 3, 4, 5, 9, 40, 256]).unwrap();
        // Few of many states are used, or no line would ever match.
        let mut used: Vec<u8> = (0..states.min(4)).map(|state| state as u8).chain([(states - 1) as u8]).collect();
        used.dedup();
        let mut variables = BTreeMap::new();
        for name in ["p", "Q", "r2"] {
            random.shuffle(&mut used);
            variables.insert(name.to_owned(), used[..random.usize(1..=used.len().min(3))].to_vec());
        }
        for place in 0..9 {
            variables.insert(format!("any{place}"), (0..states).map(|state| state as u8).collect());
        }
        let mut table = Self { states, neighbourhood, symmetry, variables, lines: Vec::new() };
        while table.lines.len() < 12 {
            let entry = |place: usize| match random.u8(..10) {
                0..3 => random.choice(&used).unwrap().to_string(),
                3..5 => random.choice(["p", "Q", "r2"]).unwrap().to_owned(),
                _ => format!("any{place}"),
            };
            let mut line: Vec<_> = (0..=neighbourhood.1.len()).map(entry).collect();
            let bound = line.iter().find(|entry| !entry.starts_with("any") && random.bool()).cloned();
            line.push(bound.unwrap_or_else(|| random.choice(&used).unwrap().to_string()));
            table.lines.push(line);
            if table.next(&|_, _| 0) != 0 {
                table.lines.pop();
            }
        }
        table
    }

    fn text(&self) -> String {
        let (states, name, symmetry) = (self.states, self.neighbourhood.0, self.symmetry);
        let mut text = format!("@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{name}\nsymmetries:{symmetry}\n");
        for (name, states) in &self.variables {
            text += &format!("var {name}={{{}}}\n", states.iter().map(u8::to_string).collect::<Vec<_>>().join(","));
        }
        text + &self.lines.iter().map(|line| line.join(",") + "\n").collect::<String>()
    }

    fn ring_matches(&self, sets: &[Vec<u8>], around: Around<'_>) -> bool {
        let ring = self.neighbourhood.1;
        let mut cells: Vec<u8> = ring.iter().map(|&(x, y)| around(x, y)).collect();
        let fits = |cells: &[u8]| sets.iter().zip(cells).all(|(set, cell)| set.contains(cell));
        match self.symmetry {
            "none" => fits(&cells),
            "permute" => {
                let mut choosy = sets.to_vec();
                choosy.retain(|set| set.len() < self.states.into());
                match_in_some_order(&choosy, &mut cells)
            }
            "reflect" | "reflect_horizontal" => {
                fits(&cells) || fits(&ring.iter().map(|&(x, y)| around(-x, y)).collect::<Vec<_>>())
            }
            rotation => {
                let turns: usize = rotation[6..7].parse().unwrap();
                (0..turns).any(|_| {
                    cells.rotate_left(ring.len() / turns);
                    let mirrored: Vec<_> = (0..ring.len()).map(|at| cells[(ring.len() - at) % ring.len()]).collect();
                    fits(&cells) || (rotation.ends_with("reflect") && fits(&mirrored))
                })
            }
        }
    }

    /// The output of a line under the first binding that matches. The last of the `unbound` names counts most.
    fn output(&self, line: &[String], unbound: &[&String], around: Around<'_>) -> Option<u8> {
        if let Some((&name, others)) = unbound.split_last() {
            let with = |state: &u8| -> Vec<_> {
                line.iter().map(|entry| if entry == name { state.to_string() } else { entry.clone() }).collect()
            };
            return self.variables[name].iter().find_map(|state| self.output(&with(state), others, around));
        }
        let set = |entry: &String| self.variables.get(entry).cloned().unwrap_or_else(|| vec![entry.parse().unwrap()]);
        let sets: Vec<_> = line.iter().map(set).collect();
        let matches = sets[0].contains(&around(0, 0)) && self.ring_matches(&sets[1..sets.len() - 1], around);
        matches.then(|| sets[sets.len() - 1][0])
    }

    fn next(&self, around: Around<'_>) -> u8 {
        let output = self.lines.iter().find_map(|line| {
            let is_bound = |name: &&String| line.iter().filter(|entry| entry == name).count() > 1;
            self.output(line, &self.variables.keys().filter(is_bound).collect::<Vec<_>>(), around)
        });
        output.unwrap_or(around(0, 0))
    }
}

#[test]
fn random_tables_match_their_lines() {
    let mut random = Rng::with_seed(1);
    let mut changing = 0;
    for neighbourhood in NEIGHBOURHOODS {
        for (round, &symmetry) in neighbourhood.2.iter().cycle().take(2 * neighbourhood.2.len()).enumerate() {
            let table = Table::random(&mut random, neighbourhood, symmetry);
            let known = std::cell::RefCell::new(foldhash::HashMap::default());
            let next = |around: Around<'_>, _| {
                let cells: [u8; 9] = std::array::from_fn(|at| around(at as i64 % 3 - 1, at as i64 / 3 - 1));
                *known.borrow_mut().entry(cells).or_insert_with(|| table.next(around))
            };
            let name = "Random".into();
            let rule = Definition { name, rule_text: table.text(), states: table.states, radius: 1, next: &next };
            let grid = (round >= neighbourhood.2.len()).then(|| Grid::random(&mut random));
            rule.check_universe(&mut random, grid, &[24, 3, 8]);
            rule.check_board(&mut random);
            changing += u32::from(known.borrow().iter().filter(|(cells, next)| cells[4] != **next).count() > 20);
        }
    }
    assert!(changing > 35, "{changing}");
}
