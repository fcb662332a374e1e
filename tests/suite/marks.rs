//! History and Super rules: their marks are kept, and questions are about the live cells under them.

use macrolife::{Format, Kind, Options, Pattern, Rule, Search, Symmetry};

use crate::naive::{Automaton, Cells, collected};
use crate::{advanced, known, read, saved, unhurried};

fn row(rule: &str, cells: &str) -> Pattern {
    read(&format!("x = 0, y = 0, rule = {rule}\n{cells}!"))
}

fn under(rule: &str, pattern: &Pattern) -> Pattern {
    pattern.with_rule(rule.parse().unwrap()).unwrap()
}

fn states(pattern: &Pattern) -> (String, Vec<u8>) {
    (pattern.rule().to_string(), pattern.cells().map(|(_, state)| state).collect())
}

fn live(pattern: &Pattern) -> Cells {
    collected(pattern.cells().filter(|(_, state)| state % 2 == 1).map(|(cell, _)| (cell, 1)))
}

#[test]
fn a_file_is_read_and_saved_under_its_own_rule() {
    for (rule, cells, expected) in
        [("LifeHistory", "ABCDEF", vec![1, 2, 3, 4, 5, 6]), ("B36/S23Super", "GHpA", vec![7, 8, 25])]
    {
        let pattern = row(rule, cells);
        for copy in [read(&saved(&pattern, Format::Rle)), read(&saved(&pattern, Format::Macrocell)), pattern] {
            assert_eq!((states(&copy), copy.notes()), ((rule.into(), expected.clone()), &[][..]));
        }
    }
}

#[test]
fn a_named_rule_is_the_rule() {
    let marked = row("LifeHistory", "ABCDEF");
    let text = saved(&marked, Format::Rle);
    for (rule, expected) in
        [("B3/S23", vec![1, 1, 1]), ("23/3/9", vec![1, 1, 1]), ("B36/S23Super", vec![1, 2, 3, 4, 5, 6])]
    {
        let opened = Pattern::read(text.as_bytes(), &Options::new().rule_name(rule)).unwrap();
        assert_eq!([states(&opened), states(&under(rule, &marked))], [0; 2].map(|_| (rule.into(), expected.clone())));
    }
    let blinker = Pattern::read(&b"3o!"[..], &Options::new().rule_name("LifeHistory")).unwrap();
    assert_eq!(states(&advanced(&blinker, 1)), ("LifeHistory".into(), vec![1, 2, 1, 2, 1]));
    assert!(
        row("LifeSuper", "G").with_rule("LifeHistory".parse().unwrap()).unwrap_err().to_string().contains("state 7")
    );
}

/// The table of `B2o/S2m34H` was packed by a separate script, in the order that Golly 5 reads.
#[test]
fn a_hexagonal_base_is_written_as_a_short_map() {
    let rule: Rule = "B2o/S2m34HHistory".parse().unwrap();
    assert_eq!(rule.to_string(), "MAPFAMgVwhXAP4AP4B+gH4A6AHistory");
    assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
}

#[test]
fn questions_are_about_the_live_cells() {
    for rule in ["LifeHistory", "LifeSuper"] {
        let glider = advanced(&under(rule, &known("glider")), 40);
        let verdict = unhurried(&glider).identify().unwrap();
        assert_eq!((verdict.kind, verdict.name), (Kind::Spaceship, Some("glider")));
        assert_eq!(glider.check_period(8).unwrap().unwrap().period, Some(4.into()));

        // LifeWiki: the R-pentomino leaves eight blocks and six gliders.
        let pentomino = under(rule, &known("r-pentomino"));
        let ash = advanced(&pentomino, 1200);
        for census in [pentomino.census().unwrap(), ash.census_now().unwrap()] {
            assert_eq!((census.objects[0].name, &census.objects[0].count), (Some("block"), &8.into()));
        }
        assert_eq!(ash.find(&known("block")).unwrap().population(), 8);
        assert_eq!(ash.find_any(&known("glider"), true, true, 0).unwrap().count, 6);
    }
    let totals = ["LifeHistory", "Life"].map(|rule| {
        let mut search = Search::new("k", Symmetry::default(), &Options::new().rule_name(rule)).unwrap();
        search.run(0..20, |_| {}).unwrap();
        search.to_json().unwrap()
    });
    assert_eq!(totals[0].replace("LifeHistory", "B3/S23"), totals[1]);
}

#[test]
fn a_wall_is_never_overlooked() {
    let walled = row("LifeHistory", "2AF3.2A$2A4.2A");
    assert_eq!(unhurried(&walled).identify().unwrap().kind, Kind::Methuselah);
    assert!(walled.census().unwrap_err().to_string().contains("state 6"));
    assert_eq!(walled.find(&known("block")).unwrap(), Pattern::from_cells([(6, 0)]).unwrap());
}

#[test]
fn replacing_and_rewinding_leave_the_marks() {
    let labelled = row("LifeHistory", "B2C2.D$BAE");
    assert_eq!(labelled.replace(&known("block"), &read("$3o!"), false, false).unwrap(), row("LifeHistory", "B4.D$B3A"));
    assert_eq!(labelled.find(&row("LifeHistory", "D")).unwrap(), Pattern::from_cells([(5, 0)]).unwrap());
    let turned = row("LifeHistory", ".A$.A$.A").replace(&read("3o!"), &read("3o!"), false, true).unwrap();
    assert_eq!(turned, row("LifeHistory", ".A$.A$.A"));

    assert_eq!(row("LifeHistory", ".D$CAA2.D$.B").rewind(1).unwrap(), row("LifeHistory", ".C$DA3.D$.A"));
    let glider = advanced(&under("LifeHistory", &known("glider")), 40);
    assert_eq!(Automaton::life().advance(&live(&glider.rewind(30).unwrap()), 0..30), live(&glider));
}

#[test]
fn a_live_cell_wins_over_a_dead_mark() {
    let (envelope, block) = (row("LifeHistory", "3B$BDC"), read("b2o$b2o!"));
    assert_eq!(states(&(&envelope | &block).unwrap()), ("LifeHistory".into(), vec![2, 1, 1, 2, 1, 3]));
    assert_eq!(states(&(&block | &envelope).unwrap()), ("LifeHistory".into(), vec![2, 1, 1, 2, 1, 1]));
    assert_eq!((&envelope ^ &block).unwrap(), (&envelope | &block).unwrap());
}
