//! Finds the comments that state a pattern's generation, population or size, which a run makes false.
//!
//! What a comment says of another time, as in "it settles at generation 1103", stays true.

use crate::number::Int;

const GENERATION: [&str; 2] = ["generation", "gen"];
const POPULATION: [&str; 2] = ["population", "pop"];
const SIZE: [&str; 3] = ["box", "bbox", "size"];
/// The other words that a bare statement may have.
const FILLERS: [&str; 10] = ["current", "bounding", "is", "of", "at", "this", "live", "cells", "x", "by"];

/// The text in lower case, without the commas that group digits.
fn simplified(text: &str) -> String {
    let characters: Vec<char> = text.to_lowercase().chars().collect();
    let is_digit = |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(char::is_ascii_digit);
    let groups_digits = |at: usize| characters[at] == ',' && is_digit(at.checked_sub(1)) && is_digit(Some(at + 1));
    (0..characters.len()).filter(|&at| !groups_digits(at)).map(|at| characters[at]).collect()
}

fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
}

/// Whether a clause is a label and a figure and no more, such as "Population: 36" or "bounding box 3x3".
fn is_bare_statement(words: &[&str]) -> bool {
    let is_label = |word: &&str| GENERATION.contains(word) || POPULATION.contains(word) || SIZE.contains(word);
    let fits = |word: &&str| is_label(word) || is_number(word) || FILLERS.contains(word);
    words.iter().all(fits) && words.iter().any(is_label) && words.iter().any(|word| is_number(word))
}

/// Whether a comment describes the cells as they are at `generation`. The population is asked for only if needed.
pub(super) fn is_dated(comment: &str, generation: &Int, population: &dyn Fn() -> Int) -> bool {
    simplified(comment).split([',', ';', '.', '(', ')']).any(|clause| {
        let mut words: Vec<_> = clause.split(|symbol: char| !symbol.is_alphanumeric()).collect();
        words.retain(|word| !word.is_empty());
        if is_bare_statement(&words) {
            return true;
        }
        words.retain(|word| !["is", "of", "live"].contains(word));
        let figure =
            |word: &str| if word.bytes().all(|byte| byte.is_ascii_digit()) { word.parse::<Int>().ok() } else { None };
        words.windows(2).any(|pair| match *pair {
            [label, number] if GENERATION.contains(&label) => {
                figure(number).is_some_and(|stated| stated == *generation)
            }
            [label, number] if POPULATION.contains(&label) => {
                figure(number).is_some_and(|stated| stated == population())
            }
            [number, "cells"] => figure(number).is_some_and(|stated| stated == population()),
            _ => false,
        })
    })
}
