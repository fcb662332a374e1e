//! Searches of soups, against one census for each.

use std::collections::BTreeMap;

use macrolife::{CancelToken, ErrorKind, Int, Kind, ObjectCount, Options, Pattern, Search, Symmetry};

use crate::{advanced, int, read, table};

fn search(symmetry: &str, soups: std::ops::Range<u64>, options: &Options) -> Search {
    let mut search = Search::new("k_test", symmetry.parse().unwrap(), options).unwrap();
    search.run(soups, |_| {}).unwrap();
    search
}

fn json(search: &Search) -> String {
    search.to_json().unwrap()
}

#[test]
fn a_soup_is_the_hash_of_its_seed() {
    // The SHA-256 of "abc" starts with ba78 16bf, and ends with 15ad (FIPS 180-2).
    let soup = Pattern::hashsoup("abc", Symmetry::default(), &Options::new()).unwrap();
    let row = |y: i64| (0..16).fold(0, |bits, x| bits << 1 | u16::from(soup.get((23 - x, 8 + y))));
    assert_eq!([row(0), row(1), row(15)], [0xba78, 0x16bf, 0x15ad]);

    for row in table("hashsoups.tsv") {
        let ours = Pattern::hashsoup(&row["seed"], row["symmetry"].parse().unwrap(), &Options::new()).unwrap();
        let lifelibs = read(&row["cells"]).translate((int(&row["left"]), int(&row["top"]))).unwrap();
        assert_eq!(ours, lifelibs, "{} {}", row["symmetry"], row["seed"]);
    }
    let on_torus = Pattern::hashsoup("abc", Symmetry::default(), &Options::new().rule_name("Life:T16,16")).unwrap();
    assert_eq!(on_torus, soup.translate((-16, -16)).unwrap());
}

#[test]
fn a_symmetry_that_the_rule_lacks_is_refused() {
    let options = Options::new().rule_name("B2/S34H");
    for name in ["C4_1", "D2_+1", "D4_+4", "D8_1"] {
        let symmetry = name.parse().unwrap();
        for error in [Search::new("k", symmetry, &options).err(), Pattern::hashsoup("k", symmetry, &options).err()] {
            assert_eq!(error.unwrap().to_string(), format!("the rule B2/S34H lacks the symmetry {name}"));
        }
    }
    for name in ["C2_1", "C2_2", "D2_x", "D4_x4", "1x256"] {
        assert!(Search::new("k", name.parse().unwrap(), &options).is_ok(), "{name}");
    }
}

#[test]
fn totals_hold_their_rule_file_and_merge_with_no_other_of_its_name() {
    let life = std::fs::read_to_string("tests/data/released/version-2/rules/Mine.rule").unwrap();
    let high_life = life.replace("1,a,b", "0,1,1,1,1,1,1,0,0,1\n1,a,b");
    let with = |text: &str| Options::new().rule_file("Mine.rule", text.as_bytes()).unwrap().rule_name("Mine");
    let reopened =
        |text: &str, soups| Search::read(json(&search("C1", soups, &with(text))).as_bytes(), &with(&life)).unwrap();
    let mut first = reopened(&life, 0..5);
    assert!(
        first.merge(&reopened(&high_life, 5..9)).unwrap_err().to_string().contains("two different rules named Mine")
    );
    first.merge(&reopened(&life, 5..9)).unwrap();
    assert_eq!(
        json(&Search::read(json(&first).as_bytes(), &Options::new()).unwrap()),
        json(&search("C1", 0..9, &with(&life)))
    );
}

#[test]
fn totals_are_the_sum_of_one_census_for_each_soup() {
    let key = |object: &ObjectCount| {
        object.apgcode.clone().unwrap_or_else(|| format!("{:?}", object.pattern.cells().collect::<Vec<_>>()))
    };
    for (rule, symmetry, soups) in [
        ("B3/S23", "C1", 500),
        ("B3/S23", "D2_x", 100),
        ("B3/S23", "C4_4", 100),
        ("B3/S23", "D8_1", 100),
        ("B3/S23", "1x256", 30),
        ("B36/S23", "C1", 100),
        ("B3/S2-i34q", "C2_1", 100),
        ("B3678/S34678", "D4_+1", 100),
        ("B2/S34H", "C1", 100),
        ("B01245/S0125", "C1", 30),
        ("23/3/3", "C1", 50),
    ] {
        let options = Options::new().rule_name(rule);
        let search = search(symmetry, 0..soups, &options.clone().threads(3));
        assert_eq!(search.unsettled(), [], "{rule} {symmetry}");
        let mut expected: BTreeMap<String, (Int, Vec<String>)> = BTreeMap::new();
        for seed in (0..soups).map(|number| format!("k_test{number}")) {
            for object in Pattern::hashsoup(&seed, search.symmetry(), &options).unwrap().census().unwrap().objects {
                let (count, samples) = expected.entry(key(&object)).or_default();
                *count += &object.count;
                samples.push(seed.clone());
                samples.truncate(10);
            }
        }
        let found = search.objects().unwrap().into_iter().map(|object| (key(&object), (object.count, object.samples)));
        assert_eq!(found.collect::<BTreeMap<_, _>>(), expected, "{rule} {symmetry}");
        assert_eq!(json(&Search::read(json(&search).as_bytes(), &Options::new()).unwrap()), json(&search));
    }
}

#[test]
fn threads_and_merges_change_nothing() {
    let whole = search("C1", 0..3000, &Options::new().threads(1));
    let names: Vec<_> = whole.objects().unwrap().iter().take(3).map(|object| object.name.unwrap()).collect();
    assert_eq!(names, ["block", "blinker", "beehive"]);

    let mut merged = search("C1", 2001..3000, &Options::new().threads(4));
    merged.merge(&search("C1", 0..77, &Options::new())).unwrap();
    assert_eq!(merged.ranges(), [0..77, 2001..3000]);
    merged.run(77..2001, |_| {}).unwrap();
    assert_eq!(json(&merged), json(&whole));

    assert!(merged.merge(&search("C1", 2999..3001, &Options::new())).unwrap_err().to_string().contains("twice"));
    assert!(merged.merge(&search("C2_1", 3000..3001, &Options::new())).unwrap_err().to_string().contains("C2_1"));
    assert_eq!(json(&merged), json(&whole));
}

#[test]
fn a_stop_keeps_the_soups_up_to_one() {
    let token = CancelToken::new();
    let mut stopped = search("C1", 0..0, &Options::new().threads(3).cancel_token(token.clone()));
    let mut done = 0;
    let progress = |so_far| {
        done = so_far;
        if so_far >= 200 {
            token.cancel();
        }
    };
    assert_eq!(stopped.run(10..1_000_000_000, progress).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(stopped.next_soup(), 10 + done);
    assert_eq!(json(&stopped), json(&search("C1", 10..10 + done, &Options::new())));
}

#[test]
fn soups_that_do_not_settle_are_listed_and_passed() {
    let search_of_one = search("D2_+1", 8698..8699, &Options::new());
    let [soup] = &search_of_one.unsettled()[..] else { panic!("it settles") };
    assert_eq!((&*soup.seed, soup.grows_for_ever), ("k_test8698", true));
    assert!(search_of_one.objects().unwrap().is_empty());
    let cells = Pattern::hashsoup(&soup.seed, search_of_one.symmetry(), &Options::new()).unwrap();
    assert!(advanced(&cells, 1 << 24).population() > 1 << 20);
    assert!(cells.census().unwrap_err().to_string().contains("grows for ever"));

    let seeds = search("C1", 0..3, &Options::new().rule_name("B2/S"));
    assert!(seeds.unsettled().iter().map(|soup| (soup.kind, soup.grows_for_ever)).eq([(Kind::Undecided, false); 3]));
    assert_eq!(json(&Search::read(json(&seeds).as_bytes(), &Options::new()).unwrap()), json(&seeds));
}

#[test]
fn saved_totals_are_read_as_people_keep_them_or_refused_with_the_cause() {
    let text = json(&search("C1", 0..5, &Options::new()));
    let read = |bytes: &[u8]| Search::read(bytes, &Options::new()).map(|search| json(&search));
    let pretty = serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(&text).unwrap()).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{text}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for kept in [pretty.as_bytes(), format!("\u{feff}{text}\n\n").as_bytes(), &utf16] {
        assert_eq!(read(kept).unwrap(), text);
    }
    for (bad, cause) in [
        (text[..text.len() / 2].to_owned(), "line 1"),
        (String::new(), "not the JSON of a search"),
        ("[]".to_owned(), "not the JSON of a search"),
        (text.replace("\"end\":\"5\"", "\"end\":\"-5\""), "`-5` is no count"),
        (text.replace("k_test0", "k_test9"), "`k_test9` is not the seed"),
        (text.replace("\"C1\"", "\"C3\""), "`C3`"),
        (text.replace("\"5\"", &"[".repeat(100_000)), "line 1"),
    ] {
        let message = read(bad.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let on_torus = Options::new().rule_name("B3/S23:T20,20");
    assert!(Search::new("k", Symmetry::default(), &on_torus).unwrap_err().to_string().contains("unbounded"));
}
