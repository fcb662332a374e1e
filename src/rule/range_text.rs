//! The notations of Larger than Life and HROT: `R5,C0,M1,S34..58,B34..45,NM`, `5,34,45,34,58` and `R2,C2,S5-7,9,B6`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::definition::{Behaviour, Label, Origin, Rule};
use super::grid::Grid;
use super::neighbourhood::{Neighbourhood, digits};
use super::range::{Outcomes, RangeRule};

/// The neighbourhoods that every version of Golly knows, in the notation with `..`.
const CLASSIC_NEIGHBOURHOODS: [&str; 3] = ["m", "n", "c"];

type Counts = Vec<RangeInclusive<i32>>;

struct Fields {
    range: i32,
    states: u16,
    /// Whether the survival counts include the cell itself.
    counts_itself: bool,
    survival: Counts,
    birth: Counts,
    neighbourhood: String,
    state_weights: Option<String>,
}

fn number(text: &str, what: &str) -> Result<i32, String> {
    let number = text.parse().ok().filter(|&number| number >= 0);
    number.ok_or_else(|| format!("{what} is `{}`, but must be a whole number below 2^31", text.to_uppercase()))
}

fn counts(items: &[&str]) -> Result<Counts, String> {
    let range = |item: &&str| {
        let (low, high) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        let range = number(low, "a count")?..=number(high, "a count")?;
        if range.is_empty() { Err(format!("the range of counts {item} is reversed")) } else { Ok(range) }
    };
    items.iter().filter(|item| !item.is_empty()).map(range).collect()
}

impl Fields {
    fn parse(text: &str) -> Result<Self, String> {
        let (text, neighbourhood) = text.split_once(",n").unwrap_or((text, "m"));
        let (neighbourhood, state_weights) = match neighbourhood.split_once(',') {
            // A letter for the cells' shape may stand after either part.
            Some((weights, states)) => {
                let digits = states.strip_suffix(['h', 'l']).unwrap_or(states);
                (format!("{weights}{}", &states[digits.len()..]), Some(digits.into()))
            }
            None => (neighbourhood.into(), None),
        };
        let mut lists = [const { None }; 5];
        let mut current = 0;
        for item in text.split(',') {
            let key = item.chars().next().and_then(|letter| "rcmsb".find(letter));
            if key.is_none() && item.starts_with(char::is_alphabetic) {
                return Err(format!("its part {} is unknown; the parts are R, C, M, S, B and N", item.to_uppercase()));
            }
            current = key.unwrap_or(current);
            if key.is_some() && lists[current].replace(Vec::new()).is_some() {
                return Err(format!("it has {} twice", item[..1].to_uppercase()));
            }
            lists[current].get_or_insert_default().push(&item[usize::from(key.is_some())..]);
        }
        let [Some(range), states, middle, Some(survival), Some(birth)] = lists else {
            return Err("expected a range with survival and birth counts, as in R5,C0,M1,S34..58,B34..45,NM".into());
        };
        let optional = |list: Option<Vec<&str>>, what: &str| list.map_or(Ok(0), |list| number(&list.join(","), what));
        let states = optional(states, "the number of states")?;
        if states > 256 {
            return Err("the number of states must be at most 256".into());
        }
        let middle = optional(middle, "M")?;
        if middle > 1 {
            return Err("M must be 0 or 1".into());
        }
        Ok(Self {
            range: optional(Some(range), "the range")?,
            states: states.max(2) as u16,
            counts_itself: middle == 1,
            survival: counts(&survival)?,
            birth: counts(&birth)?,
            neighbourhood,
            state_weights,
        })
    }

    fn state_weights(&self, neighbourhood: &Neighbourhood) -> Result<Option<Vec<u8>>, String> {
        let Some(text) = &self.state_weights else { return Ok(None) };
        let weights = digits(text)?;
        if !neighbourhood.is_weighted {
            Err("only the neighbourhood W takes weights for the states".into())
        } else if weights.len() != usize::from(self.states) {
            Err(format!("there are {} weights for {} states", weights.len(), self.states))
        } else if weights[0] != 0 {
            Err("state 0 cannot have a weight".into())
        } else {
            Ok(Some(weights.into_iter().map(|weight| weight as u8).collect()))
        }
    }

    fn rule(&self) -> Result<RangeRule, String> {
        let neighbourhood = Neighbourhood::parse(&self.neighbourhood, self.range)?;
        let state_weights = self.state_weights(&neighbourhood)?;
        let itself = i32::from(self.counts_itself && !neighbourhood.is_weighted);
        let heaviest = state_weights.iter().flatten().max().map_or(1, |&weight| i32::from(weight));
        let most = neighbourhood.weights.iter().filter(|&&weight| weight > 0).sum::<i32>() * heaviest + itself;
        if let Some(range) = self.survival.iter().chain(&self.birth).find(|range| *range.end() > most) {
            return Err(format!("the count {} is more than the {most} that the neighbourhood can give", range.end()));
        }
        let birth = self.birth.iter().map(|range| *range.start()..=*range.end().min(&(most - itself)));
        let survival = self.survival.iter().map(|range| (range.start() - itself).max(0)..=range.end() - itself);
        let outcomes = [Outcomes::new(birth.collect()), Outcomes::new(survival.collect())];
        let rule = RangeRule::new(&neighbourhood, state_weights, outcomes);
        if rule.empty_space_is_born() && self.states > 2 {
            return Err("B0 needs a rule of two states".into());
        }
        Ok(rule)
    }

    /// The notation that Golly 3 reads if that can hold the rule, and otherwise HROT. Golly 3 runs B0 in another way.
    fn name(&self, rule: &RangeRule) -> String {
        let Self { range, states, .. } = self;
        let neighbourhood = self.neighbourhood.to_uppercase();
        let is_classic = CLASSIC_NEIGHBOURHOODS.contains(&self.neighbourhood.as_str()) && !rule.empty_space_is_born();
        if is_classic && let ([survival], [birth]) = (&self.survival[..], &self.birth[..]) {
            let [survival, birth] = [survival, birth].map(|range| format!("{}..{}", range.start(), range.end()));
            let states = if *states == 2 { 0 } else { *states };
            return format!(
                "R{range},C{states},M{},S{survival},B{birth},N{neighbourhood}",
                u8::from(self.counts_itself)
            );
        }
        let item = |range: &RangeInclusive<i32>| match (range.start(), range.end()) {
            (low, high) if low == high => low.to_string(),
            (low, high) => format!("{low}-{high}"),
        };
        let [birth, survival] =
            rule.outcomes.each_ref().map(|outcomes| outcomes.counts.iter().map(item).collect::<Vec<_>>().join(","));
        let mut name = format!("R{range},C{states},S{survival},B{birth}");
        if neighbourhood != "M" {
            name += &format!(",N{neighbourhood}");
        }
        if let Some(weights) = &self.state_weights {
            name += &format!(",{}", weights.to_uppercase());
        }
        name
    }
}

/// Reads lower-case text without spaces, and the text of its grid. `None` means that it is in none of these notations.
pub(super) fn parse(text: &str, grid: &str) -> Option<Result<Rule, String>> {
    let starts_with_digit = |text: &str| text.starts_with(|symbol: char| symbol.is_ascii_digit());
    let fields = match text.split(',').collect::<Vec<_>>()[..] {
        [range, least_birth, most_birth, least_survival, most_survival] if starts_with_digit(range) => {
            Fields::parse(&format!("r{range},m1,s{least_survival}-{most_survival},b{least_birth}-{most_birth}"))
        }
        [first, _, ..] if first.strip_prefix('r').is_some_and(starts_with_digit) => Fields::parse(text),
        _ => return None,
    };
    Some(fields.and_then(|fields| {
        let rule = fields.rule()?;
        let grid = Grid::parse_for_radius(grid, rule.radius)?;
        let label = Label { name: fields.name(&rule), colours: None, origin: Origin::BuiltIn };
        let behaviour = rule.as_table().map_or_else(|| Behaviour::Range(Arc::new(rule)), Behaviour::Bits);
        Ok(Rule::labelled(behaviour, fields.states, label).on(grid))
    }))
}
