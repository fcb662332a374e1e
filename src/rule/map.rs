//! MAP notation: the rule's table in base64.

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};

use super::table::{CENTRE, HEXAGONAL, Spelt, Table, VON_NEUMANN};

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));

/// The neighbourhood bit behind each bit of an index, highest first. Golly orders hexagonal cells in one way for
/// rules of more than two states, and in another for the rest.
const MOORE_ORDER: &[usize] = &[8, 7, 6, 5, 4, 3, 2, 1, 0];
const VON_NEUMANN_ORDER: &[usize] = &[7, 5, 4, 3, 1];
const HEXAGONAL_ORDER: &[usize] = &[8, 7, 5, 4, 3, 1, 0];
const TWO_STATE_HEXAGONAL_ORDER: &[usize] = &[1, 0, 5, 4, 3, 8, 7];

/// Reads the text after `MAP`. `has_marks` is for a History or Super rule.
pub(super) fn parse(text: &str, has_marks: bool) -> Result<Spelt, String> {
    // The data may hold slashes, so only its length tells where a state count starts.
    let split = [86, 22, 6].into_iter().find_map(|length| {
        let (data, rest) = text.split_at_checked(length)?;
        let rest = rest.strip_prefix("==").unwrap_or(rest);
        let states = rest.strip_prefix('/').filter(|digits| (1..=3).contains(&digits.len()));
        (rest.is_empty() || states.is_some()).then_some((data, states))
    });
    let Some((data, states)) = split else {
        return Err(format!(
            "the MAP length is {} characters, but must be 86, 22 or 6",
            text.trim_end_matches('=').len()
        ));
    };
    let bytes = BASE64.decode(data).map_err(|_| "the MAP data is not base64")?;
    let order = match data.len() {
        6 => VON_NEUMANN_ORDER,
        22 if states.is_some() || has_marks => HEXAGONAL_ORDER,
        22 => TWO_STATE_HEXAGONAL_ORDER,
        _ => MOORE_ORDER,
    };
    let table = Table::from_fn(|cells| {
        let index = order.iter().fold(0, |index, bit| index << 1 | cells >> bit & 1);
        bytes[index / 8] >> (7 - index % 8) & 1 == 1
    });
    let neighbours = order.iter().map(|bit| 1 << bit).sum::<usize>() & !CENTRE;
    Ok(Spelt { table, states: states.map(str::to_owned), neighbours })
}

fn encoded(table: &Table, order: &[usize]) -> String {
    let cells_of = |index: usize| order.iter().rev().enumerate().map(|(at, bit)| (index >> at & 1) << bit).sum();
    let byte =
        |start: usize| (start..start + 8).fold(0u8, |byte, index| byte << 1 | u8::from(table.get(cells_of(index))));
    let bytes: Vec<_> = (0..1 << order.len()).step_by(8).map(byte).collect();
    format!("MAP{}", BASE64.encode(bytes))
}

pub(super) fn name(table: &Table, states: u16) -> String {
    let name = encoded(table, MOORE_ORDER);
    if states == 2 { name } else { format!("{name}/{states}") }
}

/// What goes before the suffix of a rule with marks. Its length says which cells are `neighbours`.
pub(super) fn name_for_marks(table: &Table, neighbours: usize) -> String {
    let order = match neighbours {
        HEXAGONAL => HEXAGONAL_ORDER,
        VON_NEUMANN => VON_NEUMANN_ORDER,
        _ => MOORE_ORDER,
    };
    encoded(table, order)
}
