//! `@TABLE`: lines of transitions, with variables and symmetries.

use foldhash::HashMap;

use super::cases::{Cases, SetId};
use super::line::Line;
use crate::cells::Position;
use crate::error::{Result, excerpt};
use crate::rule::diagram::Diagram;

/// With no more states than this, a line may be one digit for each entry.
const MOST_STATES_IN_DIGITS: u16 = 10;

struct Neighbourhood {
    name: &'static str,
    /// The cell, and then the ring of its neighbours.
    inputs: &'static [Position],
    /// Besides `none` and `permute`.
    symmetries: &'static [&'static str],
}

const NEIGHBOURHOODS: [Neighbourhood; 4] = [
    Neighbourhood {
        name: "vonNeumann",
        inputs: &[(0, 0), (0, -1), (1, 0), (0, 1), (-1, 0)],
        symmetries: &["rotate4", "rotate4reflect", "reflect_horizontal"],
    },
    Neighbourhood {
        name: "Moore",
        inputs: &[(0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
        symmetries: &["rotate4", "rotate4reflect", "reflect_horizontal", "rotate8", "rotate8reflect"],
    },
    Neighbourhood {
        name: "hexagonal",
        inputs: &[(0, 0), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
        symmetries: &["rotate2", "rotate3", "rotate6", "rotate6reflect"],
    },
    Neighbourhood { name: "oneDimensional", inputs: &[(0, 0), (-1, 0), (1, 0)], symmetries: &["reflect"] },
];

impl Neighbourhood {
    fn named(line: &Line, name: &str) -> Result<&'static Self> {
        let found = NEIGHBOURHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(&name.replace(' ', "")));
        found.ok_or_else(|| {
            let known = NEIGHBOURHOODS.map(|known| known.name).join(", ");
            line.error(format!("the {} neighbourhood is not supported; a table can have {known}", excerpt(name)))
        })
    }

    /// The orders in which a line's inputs may be taken. `None` stands for all.
    fn orders(&self, line: &Line, symmetry: &str) -> Result<Option<Vec<Vec<usize>>>> {
        let symmetry = symmetry.to_lowercase();
        if symmetry == "permute" {
            return Ok(None);
        }
        if symmetry != "none" && !self.symmetries.contains(&symmetry.as_str()) {
            let (name, known) = (self.name, self.symmetries.join(", "));
            return Err(line.error(format!("{name} has no {}; it has none, permute, {known}", excerpt(&symmetry))));
        }
        let ring = self.inputs.len() - 1;
        let turns = symmetry.chars().find_map(|symbol| symbol.to_digit(10)).unwrap_or(1) as usize;
        let order =
            |place: &dyn Fn(usize) -> usize| [0].into_iter().chain((0..ring).map(|at| 1 + place(at) % ring)).collect();
        let mut orders: Vec<Vec<usize>> = Vec::new();
        for turn in (0..ring).step_by(ring / turns) {
            orders.push(order(&|at| turn + at));
            if symmetry.contains("reflect") {
                // A ring starts due north, which a mirror keeps, except for that of just west and east.
                orders.push(order(&|at| turn + ring - at + usize::from(ring == 2)));
            }
        }
        Ok(Some(orders))
    }
}

/// The key and value of a line such as `n_states:4`.
fn descriptor(line: &Line) -> Option<(String, &str)> {
    let (key, value) = line.text.split_once(':')?;
    let key = key.trim().to_lowercase().replace("bour", "bor");
    ["n_states", "neighborhood", "symmetries"].contains(&key.as_str()).then(|| (key, value.trim()))
}

/// The value of a descriptor, which may be repeated but not changed.
fn described<'a>(heading: &Line, lines: &'a [Line], key: &str) -> Result<(&'a Line, &'a str)> {
    let mut found = lines.iter().filter_map(|line| Some((line, descriptor(line).filter(|pair| pair.0 == key)?.1)));
    let first = found.next().ok_or_else(|| heading.error(format!("the table has no `{key}:` line")))?;
    match found.find(|(_, value)| !value.eq_ignore_ascii_case(first.1)) {
        Some((line, _)) => Err(line.error(format!("`{key}:` differs from that on line {}", first.0.number))),
        None => Ok(first),
    }
}

fn words<'a>(text: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    text.split(separators).filter(|word| !word.is_empty())
}

struct Compiler<'a> {
    states: u16,
    inputs: usize,
    orders: Option<Vec<Vec<usize>>>,
    /// The states of each, in the order listed.
    variables: HashMap<&'a str, Vec<u8>>,
    cases: Cases,
    /// Whether an earlier line has said what becomes of empty space.
    has_background: bool,
}

impl<'a> Compiler<'a> {
    /// The states that a variable or a numeral stands for.
    fn values(&self, line: &Line, word: &str) -> Result<Vec<u8>> {
        match (self.variables.get(word), word.parse()) {
            (Some(states), _) => Ok(states.clone()),
            (None, Ok(state)) => Ok(vec![line.state(state, self.states)?]),
            (None, Err(_)) if word.contains(['{', '}']) => {
                Err(line.error("a set cannot stand in a transition; give it a name with `var` first"))
            }
            (None, Err(_)) => {
                Err(line.error(format!("`{}` is not defined: it is no state or variable", excerpt(word))))
            }
        }
    }

    fn define(&mut self, line: &Line, text: &'a str) -> Result<()> {
        let mut words = words(text, &[' ', ',', '=', '{', '}']);
        let name = words.next();
        let mut states = Vec::new();
        for word in words {
            for state in self.values(line, word)? {
                if !states.contains(&state) {
                    states.push(state);
                }
            }
        }
        let name = name.filter(|_| !states.is_empty());
        self.variables.insert(name.ok_or_else(|| line.error("expected a variable such as `var a={0,1}`"))?, states);
        Ok(())
    }

    /// The inputs and the output of a transition.
    fn entries(&self, line: &'a Line) -> Result<Vec<&'a str>> {
        let needed = self.inputs + 1;
        let mut entries: Vec<_> = words(&line.text, &[' ', ',']).collect();
        let may_be_digits = self.variables.is_empty() && self.states <= MOST_STATES_IN_DIGITS;
        if may_be_digits && !line.text.contains(',') && (entries.len() < needed || entries[0].len() > 1) {
            entries = line.text.matches(|symbol| symbol != ' ').collect();
        }
        if entries.len() < needed {
            return Err(line.error(format!("the transition has {} entries, where {needed} are needed", entries.len())));
        }
        entries.truncate(needed);
        Ok(entries)
    }

    fn add_transition(&mut self, line: &'a Line) -> Result<()> {
        let entries = self.entries(line)?;
        let values = entries.iter().map(|word| self.values(line, word)).collect::<Result<Vec<_>>>()?;
        let output = self.inputs;
        let first_use = |entry: usize| entries.iter().position(|&other| other == entries[entry]).unwrap_or(entry);
        if values[output].len() > 1 && first_use(output) == output {
            return Err(line.error(format!("the output `{}` is not among the inputs", excerpt(entries[output]))));
        }
        // The first use of each variable that is used again. The name that sorts first changes fastest.
        let mut bound: Vec<_> = (0..=output).filter(|&entry| first_use(entry) != entry).map(first_use).collect();
        bound.sort_by_key(|&entry| entries[entry]);
        bound.dedup();
        let binding_of: Vec<_> =
            (0..=output).map(|entry| bound.iter().position(|&first| first == first_use(entry))).collect();
        let free_sets: Vec<SetId> = values.iter().map(|states| self.cases.set(states)).collect();

        let bindings = bound.iter().fold(1, |count: usize, &entry| count.saturating_mul(values[entry].len()));
        self.cases.reserve(bindings.saturating_mul(self.orders.as_ref().map_or(1, Vec::len)))?;
        for mut binding in 0..bindings {
            let mut chosen = Vec::new();
            for &entry in &bound {
                chosen.push(values[entry][binding % values[entry].len()]);
                binding /= values[entry].len();
            }
            let set = |entry: usize| binding_of[entry].map_or(free_sets[entry], |at| Cases::only(chosen[at]));
            let inputs: Vec<_> = (0..output).map(set).collect();
            self.add_case(line, &inputs, binding_of[output].map_or(values[output][0], |at| chosen[at]))?;
        }
        Ok(())
    }

    fn add_case(&mut self, line: &Line, inputs: &[SetId], output: u8) -> Result<()> {
        if !self.has_background && inputs.iter().all(|&set| self.cases.holds_zero(set)) {
            self.has_background = true;
            if output != 0 {
                return Err(line.live_background());
            }
        }
        if self.orders.is_none() {
            self.cases.add(inputs.to_vec(), output);
        }
        for order in self.orders.iter().flatten() {
            self.cases.add(order.iter().map(|&entry| inputs[entry]).collect(), output);
        }
        Ok(())
    }
}

/// The diagram and the number of states.
pub(super) fn compile(heading: &Line, lines: &[Line]) -> Result<(Diagram, u16)> {
    let states = described(heading, lines, "n_states").and_then(|(line, value)| line.states(value))?;
    let (line, name) = described(heading, lines, "neighborhood")?;
    let neighbourhood = Neighbourhood::named(line, name)?;
    let (line, symmetry) = described(heading, lines, "symmetries")?;
    let orders = neighbourhood.orders(line, symmetry)?;
    let mut compiler = Compiler {
        states,
        inputs: neighbourhood.inputs.len(),
        cases: Cases::new(states, orders.is_none()),
        orders,
        variables: HashMap::default(),
        has_background: false,
    };
    for line in lines.iter().filter(|line| descriptor(line).is_none()) {
        match line.text.split_once(' ') {
            Some((word, rest)) if word.eq_ignore_ascii_case("var") => compiler.define(line, rest)?,
            _ => compiler.add_transition(line).map_err(|error| error.at(line.number, 1))?,
        }
    }
    Ok((compiler.cases.diagram(neighbourhood.inputs)?, states))
}
