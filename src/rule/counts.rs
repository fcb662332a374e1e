//! Birth and survival notation: outer-totalistic and Hensel rules, with or without a state count.

use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{all_consuming, opt};
use nom::multi::many0;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::hensel;
use super::table::{CENTRE, HEXAGONAL, MOORE, Spelt, Table, VON_NEUMANN, count};
use crate::geometry::Transform;

/// A neighbour count and the arrangements that go with it.
struct Term {
    count: usize,
    except: bool,
    letters: Vec<char>,
}

struct Spelling<'a> {
    birth: Vec<Term>,
    survival: Vec<Term>,
    states: Option<&'a str>,
}

fn terms(input: &str) -> IResult<&str, Vec<Term>> {
    let term = (one_of("0123456789"), opt(char('-')), many0(one_of("acefijklmnopqrtuwxyz")));
    many0(term.map(|(digit, minus, letters)| Term {
        count: digit as usize - '0' as usize,
        except: minus.is_some(),
        letters,
    }))
    .parse(input)
}

fn spelling(input: &str) -> IResult<&str, Option<Spelling<'_>>> {
    let list = || (opt(one_of("bs")), terms);
    let (input, leading_states) = opt(preceded(char('g'), digit1)).parse(input)?;
    let (input, ((first_name, first), slash, (second_name, second))) =
        (list(), opt(one_of("/_")), list()).parse(input)?;
    let (input, states) = opt(preceded((one_of("/_"), opt(one_of("cg"))), digit1)).parse(input)?;
    let states = states.or(leading_states);
    let spelling = match (first_name, second_name) {
        (None, None) if slash.is_none() => None,
        (Some('b'), Some('b')) | (Some('s'), Some('s')) => None,
        (Some('b'), _) | (None, Some('s')) => Some(Spelling { birth: first, survival: second, states }),
        _ => Some(Spelling { birth: second, survival: first, states }),
    };
    Ok((input, spelling))
}

/// Reads lower-case text without spaces. `None` means that the text is not in this notation at all.
pub(super) fn parse(text: &str) -> Option<Result<Spelt, String>> {
    // The neighbourhood letter goes last, but is also seen before the state count.
    let suffix = text.rfind(['h', 'v']).filter(|&at| at + 1 == text.len() || text[at + 1..].starts_with('/'));
    let (neighbours, text) = match suffix {
        Some(at) => {
            let neighbours = if text[at..].starts_with('h') { HEXAGONAL } else { VON_NEUMANN };
            (neighbours, format!("{}{}", &text[..at], &text[at + 1..]))
        }
        None => (MOORE, text.to_owned()),
    };
    let spelling = all_consuming(spelling).parse(&text).ok()?.1?;
    if let Err(cause) = spelling.birth.iter().chain(&spelling.survival).try_for_each(|term| check(term, neighbours)) {
        return Some(Err(cause));
    }
    let table = Table::from_fn(|cells| {
        let terms = if cells & CENTRE == 0 { &spelling.birth } else { &spelling.survival };
        let lists = |term: &Term| letter(cells, neighbours).is_some_and(|letter| term.letters.contains(&letter));
        let mut same_count = terms.iter().filter(|term| term.count == count(cells & neighbours));
        same_count.any(|term| term.letters.is_empty() || lists(term) != term.except)
    });
    Some(Ok(Spelt { table, states: spelling.states.map(str::to_owned), neighbours }))
}

fn letter(cells: usize, neighbours: usize) -> Option<char> {
    if neighbours == HEXAGONAL { hensel::hexagonal_letter(cells) } else { hensel::letter(cells & MOORE) }
}

fn check(term: &Term, neighbours: usize) -> Result<(), String> {
    let (number, most) = (term.count, count(neighbours));
    if number > most {
        return Err(format!("the count {number} is more than the {most} neighbours that a cell has"));
    }
    if neighbours == VON_NEUMANN && !term.letters.is_empty() {
        return Err("letters are not supported with the von Neumann neighbourhood".into());
    }
    let is_known = |letter: char| match neighbours {
        HEXAGONAL => (2..=4).contains(&number) && "omp".contains(letter),
        _ => hensel::letters(number).any(|known| known.0 == letter),
    };
    match term.letters.iter().find(|&&letter| !is_known(letter)) {
        Some(letter) => Err(format!("{number}{letter} is not an arrangement of {number} neighbours")),
        None => Ok(()),
    }
}

/// The canonical name, if this notation can express the table.
pub(super) fn name(table: &Table, states: u16) -> Option<String> {
    let totalistic =
        [(MOORE, ""), (HEXAGONAL, "H"), (VON_NEUMANN, "V")].into_iter().find_map(|(neighbours, suffix)| {
            Some((counts(table, 0, neighbours)?, counts(table, CENTRE, neighbours)?, suffix))
        });
    let (birth, survival, suffix) = totalistic.or_else(|| {
        let isotropic = table.is_invariant(Transform::Rotate90) && table.is_invariant(Transform::FlipX);
        isotropic.then(|| (lettered(table, 0), lettered(table, CENTRE), ""))
    })?;
    Some(match states {
        2 => format!("B{birth}/S{survival}{suffix}"),
        _ => format!("{survival}/{birth}/{states}{suffix}"),
    })
}

/// The counts that give a live cell, if nothing but the count matters.
fn counts(table: &Table, centre: usize, neighbours: usize) -> Option<String> {
    let mut lives = [None; 9];
    for cells in (0..512).filter(|cells| cells & CENTRE == centre) {
        if *lives[count(cells & neighbours)].get_or_insert(table.get(cells)) != table.get(cells) {
            return None;
        }
    }
    Some((0..9).filter(|&number| lives[number] == Some(true)).map(|number| number.to_string()).collect())
}

fn lettered(table: &Table, centre: usize) -> String {
    let term = |number: usize| {
        let having = |lives: bool| -> String {
            let letters = hensel::letters(number).filter(|&(_, cells)| table.get(cells | centre) == lives);
            letters.map(|(letter, _)| letter).collect()
        };
        let (kept, dropped) = (having(true), having(false));
        match number {
            0 if !table.get(centre) => String::new(),
            8 if !table.get(centre | MOORE) => String::new(),
            _ if dropped.is_empty() => number.to_string(),
            _ if kept.is_empty() => String::new(),
            _ if dropped.len() + 1 < kept.len() => format!("{number}-{dropped}"),
            _ => format!("{number}{kept}"),
        }
    };
    (0..9).map(term).collect()
}

/// Catagolue's form of the [`name`], as in `b3s23`, `b2s34h` and `g4b2s345`. It has no von Neumann neighbourhood.
pub(super) fn catagolue_name(table: &Table, states: u16) -> Option<String> {
    let name = name(table, 2).filter(|name| !name.ends_with('V'))?.to_lowercase().replace('/', "");
    Some(if states == 2 { name } else { format!("g{states}{name}") })
}
