//! Notes on saved files that are right, but that Golly refuses or misreads.

use crate::format::kind::Format;
use crate::geometry::Rect;
use crate::rule::{Origin, Rule};

pub(crate) fn note_on_macrocell(rule: &Rule) -> Option<String> {
    let family = if rule.is_larger_than_life() {
        "Larger than Life"
    } else if rule.background_flips() {
        "B0 without S8"
    } else {
        return None;
    };
    Some(format!("Golly opens no macrocell file under {family}; it reads RLE"))
}

/// For the formats that spell out every cell.
pub(crate) fn note_on_cells(rule: &Rule, bounds: &Rect, format: Format) -> Option<String> {
    if format == Format::Plaintext {
        return (*rule != Rule::default())
            .then(|| format!("Golly will run this file as Life, not {rule}; it reads RLE"));
    }
    let numbers = [&bounds.left, &bounds.top, &bounds.right(), &bounds.bottom(), &bounds.width, &bounds.height];
    let fits = numbers.into_iter().all(|number| i32::try_from(number).is_ok());
    if fits {
        return None;
    }
    let remedy = if note_on_macrocell(rule).is_none() { "; it reads macrocell (.mc)" } else { "" };
    Some(format!("Golly silently misreads runs and positions past 2^31, which this file has{remedy}"))
}

pub(crate) fn note_on_compressed_rle(rule: &Rule) -> Option<String> {
    let has_text = matches!(rule.origin(), Origin::File(_));
    has_text.then(|| format!("Golly ignores a rule's text in a .gz file, and will need {}.rule", rule.unbounded()))
}
