//! Searches of soups, against one census for each.

use std::collections::BTreeMap;

use macrolife::{CancelToken, ErrorKind, Int, Kind, ObjectCount, Options, Pattern, Rule, Search, Symmetry, Transform};

use crate::{advanced, at_origin, int, read, table};

pub fn search(symmetry: &str, soups: std::ops::Range<u64>, options: &Options) -> Search {
    let mut search = Search::new("k_test", symmetry.parse().unwrap(), options).unwrap();
    search.run(soups, |_| {}).unwrap();
    search
}

pub fn json(search: &Search) -> String {
    search.to_json().unwrap()
}

#[test]
fn a_soup_is_the_hash_of_its_seed() {
    // The SHA-256 of "abc" starts with ba78 16bf, and ends with 15ad (FIPS 180-2).
    let soup = Pattern::hashsoup("abc", Symmetry::default(), &Options::new()).unwrap();
    let row = |y: i64| (0..16).fold(0, |bits, x| bits << 1 | u16::from(soup.get((23 - x, 8 + y))));
    assert_eq!([row(0), row(1), row(15)], [0xba78, 0x16bf, 0x15ad]);

    for row in table("hashsoups.tsv") {
        let symmetry = row["symmetry"].parse().unwrap();
        let ours = Pattern::hashsoup(&row["seed"], symmetry, &Options::new())
            .or_else(|_| Pattern::hashsoup(&row["seed"], symmetry, &Options::new().rule_name("B2/S34H")))
            .and_then(|soup| soup.with_rule(Rule::default()))
            .unwrap();
        let lifelibs = read(&row["cells"]).translate((int(&row["left"]), int(&row["top"]))).unwrap();
        assert_eq!(ours, lifelibs, "{} {}", row["symmetry"], row["seed"]);
    }
    let on_torus = Pattern::hashsoup("abc", Symmetry::default(), &Options::new().rule_name("Life:T16,16")).unwrap();
    assert_eq!(on_torus, soup.translate((-16, -16)).unwrap());
}

#[test]
fn hexagonal_soups_have_just_their_symmetries() {
    let options = Options::new().rule_name("B2/S34H");
    for (name, order, mirror) in [
        ("C3_1", 3, None),
        ("C6", 6, None),
        ("D2_xo", 2, Some(Transform::Transpose)),
        ("D6_1", 6, Some(Transform::AntiTranspose)),
        ("D6_1o", 6, Some(Transform::Transpose)),
        ("D12", 12, Some(Transform::FlipX)),
    ] {
        let soup = at_origin(&Pattern::hashsoup("k_test0", name.parse().unwrap(), &options).unwrap());
        let kept = Transform::HEXAGONAL.into_iter().filter(|&turn| at_origin(&soup.transform(turn).unwrap()) == soup);
        let kept: Vec<_> = kept.collect();
        assert!(kept.len() == order && mirror.is_none_or(|mirror| kept.contains(&mirror)), "{name}: {kept:?}");
        assert_eq!(Search::new("k", name.parse().unwrap(), &Options::new()).is_ok(), order == 2, "{name}");
    }
}

#[test]
fn apgcodes_under_generations_are_lifelibs() {
    for row in table("generations_apgcodes.tsv") {
        let options = Options::new().rule_name(&row["rule"]);
        let object = Pattern::parse_with(&format!("x = 0, y = 0\n{}", row["cells"]), &options).unwrap();
        assert_eq!(object.identify().unwrap().apgcode.as_ref(), Some(&row["apgcode"]), "{row:?}");
        for code in [row["apgcode"].clone(), format!("  {}\r\n", row["apgcode"].to_uppercase())] {
            let decoded = Pattern::parse_with(&code, &options).unwrap();
            assert_eq!(decoded.canonical(true).unwrap(), object.canonical(true).unwrap(), "{row:?}");
        }
    }
    for (code, rule, cause) in [
        ("xq1_11_66_22", "B3/S23", "name its rule"),
        ("xq1_11_66_22", "/2/3", "in no state"),
        ("xq1_11_77_22", "345/2/4", "in no state"),
        ("xq1_11_66_2y", "345/2/4", "inside a gap"),
    ] {
        let message = Pattern::parse_with(code, &Options::new().rule_name(rule)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn objects_come_apart_under_larger_than_life() {
    // Under Bosco's rule, a square of 6x6 cells is still. Two that are 6 apart have neighbours in common.
    let square = read("x = 6, y = 6, rule = R5,C0,M1,S34..58,B34..45,NM\n6o$6o$6o$6o$6o$6o!");
    let three = crate::beside(&crate::beside(&square, &square, (11, 11)), &square, (500, 0));
    assert_eq!(advanced(&three, 1), three);
    for census in [three.census().unwrap(), three.census_now().unwrap()] {
        let [object] = &census.objects[..] else { panic!("{census:?}") };
        assert_eq!((object.apgcode.as_deref(), &object.count), (Some("xs36_vvvvvvz111111"), &3.into()));
    }
    let triangles = Options::new().rule_name("R2,C2,S5-7,B6,NL");
    assert!(Search::new("k", Symmetry::default(), &triangles).unwrap_err().to_string().contains("triangles"));
}

#[test]
fn a_table_that_holds_life_has_lifes_totals_and_records() {
    // Its state 2 never arises, but keeps it from being run as Life.
    let text = "@RULE Held\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:permute\nvar a={0,1}\nvar b=a\nvar c=a\n\
                var d=a\nvar e=a\nvar f=a\nvar g=a\nvar h=a\na,1,1,1,0,0,0,0,0,1\n1,1,1,0,0,0,0,0,0,1\n1,a,b,c,d,e,f,g,h,0\n";
    let options = Options::new().rule_file("Held.rule", text.as_bytes()).unwrap().rule_name("Held");
    let (held, life) = (search("C1", 0..40, &options), search("C1", 0..40, &Options::new()));
    let totals = |search: &Search| -> BTreeMap<_, _> {
        let under_life = |object: &ObjectCount| object.pattern.with_rule(Rule::default()).unwrap().identify().unwrap();
        let objects = search.objects().unwrap().into_iter();
        objects.map(|object| (under_life(&object).apgcode, (object.count, object.samples))).collect()
    };
    assert_eq!((totals(&held), held.objects().unwrap().len()), (totals(&life), life.objects().unwrap().len()));
    assert_eq!(held.records(), life.records());
    assert!(held.finds().iter().any(|find| find.apgcode == "xq4" && find.address.is_none()));
    assert_eq!(json(&Search::read(json(&held).as_bytes(), &Options::new()).unwrap()), json(&held));
}

#[test]
fn a_table_that_prefers_a_direction_tells_orientations_apart() {
    // A lone cell of state 1 has a neighbour of state 2 to its west or south, and only the former dies and comes back.
    let text = "@RULE Sided\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:none\n2,0,1,0,0,3\n3,0,1,0,0,2\n";
    let options = Options::new().rule_file("Sided.rule", text.as_bytes()).unwrap();
    let pattern = Pattern::parse_with("x = 0, y = 0, rule = Sided\nBA8.A8.AB$10.B!", &options).unwrap();
    let counts: Vec<_> = pattern.census().unwrap().objects.into_iter().map(|object| object.count).collect();
    assert_eq!(counts, [2, 1]);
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
        ("B2/S34H", "D12", 50),
        ("R2,C0,M1,S7..11,B8..9,NM", "C1", 30),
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
    assert!(soup.is_ash_counted && soup.apgcodes.len() == 2 && !search_of_one.objects().unwrap().is_empty());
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
        (text.replace("\"lifespan\":\"", "\"lifespan\":\"-"), "is no count"),
        (text.replace("\"C1\"", "\"C3\""), "`C3`"),
        (text.replace("\"5\"", &"[".repeat(100_000)), "line 1"),
    ] {
        let message = read(bad.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let on_torus = Options::new().rule_name("B3/S23:T20,20");
    assert!(Search::new("k", Symmetry::default(), &on_torus).unwrap_err().to_string().contains("unbounded"));
}
