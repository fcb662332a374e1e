//! Catagolue's names for rules. Those of Larger than Life and HROT are read here, such as `r5b34t45s34t58` and `g4r2b000060s0001c0`.

use nom::branch::alt;
use nom::character::complete::{char, digit1, hex_digit1, u32 as number};
use nom::combinator::{all_consuming, opt};
use nom::sequence::{preceded, separated_pair};
use nom::{IResult, Parser};

use super::range::RangeRule;

/// The counts whose bits are set in a hexadecimal number. Its lowest bit is for one neighbour.
fn counts(digits: &str) -> Vec<String> {
    let nibbles = digits.chars().rev().filter_map(|digit| digit.to_digit(16));
    let bits = nibbles.flat_map(|nibble| (0..4).map(move |bit| nibble >> bit & 1 == 1));
    (1..).zip(bits).filter(|&(_, is_set)| is_set).map(|(count, _): (u32, _)| count.to_string()).collect()
}

/// Two ranges of counts. Those for survival take in the cell itself, as with Golly's `M1`.
fn ranges(input: &str) -> IResult<&str, String> {
    let range = |letter| preceded(char(letter), separated_pair(number, char('t'), number));
    let (input, ((least_birth, most_birth), (least, most))) = (range('b'), range('s')).parse(input)?;
    Ok((input, format!("m1,s{least}..{most},b{least_birth}..{most_birth}")))
}

/// Two sets of counts that leave out the cell itself, and `z` for survival with no neighbour.
fn sets(input: &str) -> IResult<&str, String> {
    let set = |letter| preceded(char(letter), hex_digit1);
    let (input, (birth, survival, zero)) = (set('b'), set('s'), opt(char('z'))).parse(input)?;
    let survival: Vec<_> = zero.map(|_| "0".to_owned()).into_iter().chain(counts(survival)).collect();
    Ok((input, format!("s{},b{}", survival.join(","), counts(birth).join(","))))
}

/// The same rule in Golly's notation, if this lower-case text is such a name.
pub(super) fn in_gollys_notation(text: &str) -> Option<String> {
    let name = (opt(preceded(char('g'), digit1)), preceded(char('r'), digit1), alt((ranges, sets)));
    let (_, (states, range, counts)) = all_consuming(name).parse(text).ok()?;
    Some(format!("r{range},c{},{counts}", states.unwrap_or("2")))
}

/// The name that a rule with one range of counts for birth and one for survival would have, if it counts the whole square.
pub(super) fn name_of_ranges(rule: &RangeRule, states: u16) -> Option<String> {
    let [[birth], [survival]] = rule.outcomes.each_ref().map(|outcomes| &outcomes.counts[..]) else { return None };
    let generations = if states == 2 { String::new() } else { format!("g{states}") };
    let [birth, survival] = [birth, survival].map(|counts| format!("{}t{}", counts.start(), counts.end()));
    Some(format!("{generations}r{}b{birth}s{survival}", rule.radius))
}
