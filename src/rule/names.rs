//! Rules and families known by name. Text arrives in lower case, without spaces.

const NAMED: [(&[&str], &str); 23] = [
    (&["life", "conway", "conwayslife", "conwaylife", "gameoflife", "conwaysgameoflife"], "b3/s23"),
    (&["highlife"], "b36/s23"),
    (&["seeds"], "b2/s"),
    (&["dayandnight", "day&night", "daynight"], "b3678/s34678"),
    (&["lifewithoutdeath"], "b3/s012345678"),
    (&["34life"], "b34/s34"),
    (&["antilife"], "b0123478/s01234678"),
    (&["diamoeba"], "b35678/s5678"),
    (&["longlife"], "b345/s5"),
    (&["persianrug"], "b234/s"),
    (&["replicator"], "b1357/s1357"),
    (&["fredkin"], "b1357/s02468"),
    (&["morley", "move"], "b368/s245"),
    (&["plowworld"], "b378/s012345678"),
    (&["2x2"], "b36/s125"),
    (&["maze"], "b3/s12345"),
    (&["mazectric"], "b3/s1234"),
    (&["drylife"], "b37/s23"),
    (&["pedestrianlife"], "b38/s23"),
    (&["tlife"], "b3/s2-i34q"),
    (&["justfriends"], "b2-a/s12"),
    (&["briansbrain"], "/2/3"),
    (&["starwars"], "345/2/4"),
];

/// What may stand between the words of a name.
const PUNCTUATION: [char; 4] = ['-', '_', '\'', '\u{2019}'];

/// The birth and survival notation for a common name.
pub(super) fn notation(text: &str) -> Option<&'static str> {
    // At either end, punctuation makes another name: `Conway--` is not Life.
    if text.starts_with(PUNCTUATION) || text.ends_with(PUNCTUATION) {
        return None;
    }
    let name = text.replace(PUNCTUATION, "");
    NAMED.iter().find(|(names, _)| names.contains(&name.as_str())).map(|named| named.1)
}

/// Whether the text is counts with LifeViewer's suffix for a triangular neighbourhood.
pub(super) fn is_triangular(text: &str) -> bool {
    let counts = ["l", "le", "lv", "li", "lo"].into_iter().find_map(|suffix| text.strip_suffix(suffix));
    let is_count = |symbol: char| symbol.is_ascii_digit() || "xyzbs/".contains(symbol);
    counts.is_some_and(|counts| counts.contains(|symbol: char| symbol.is_ascii_digit()) && counts.chars().all(is_count))
}

/// Why text that fits no supported notation is refused, unless it is just a name.
pub(super) fn refusal(text: &str) -> Option<&'static str> {
    let numbered =
        |letter: char| text.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if (numbered('m') && text.contains(',')) || text.starts_with("ms,d") {
        Some("Margolus rules are not supported, except as the rule trees that Golly makes of them")
    } else if text.contains('|') {
        Some("alternating rules are not supported")
    } else if text.starts_with("2pca4") {
        Some("partitioned rules are not supported")
    } else if text.starts_with("3d") && text.contains('/') {
        Some("three-dimensional rules are not supported")
    } else if numbered('b') || numbered('s') || text.contains('/') {
        Some("expected birth and survival counts, as in B3/S23")
    } else {
        None
    }
}
