//! What a search keeps besides its objects: records, growth and finds. And searches of patterns that are piped in.

use std::collections::BTreeMap;

use macrolife::{GrowthClass, Int, Novelty, ObjectCount, Options, Pattern, RecordSoup, Search};
use serde_json::{Value, json};

use crate::cli::piped;
use crate::naive::{self, Cells, collected};
use crate::processes::run_in;
use crate::search::{json, search};
use crate::{advanced, beside, named, read, table};

/// As Catagolue lists them.
const BLOCK_LAYING: &str = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac";
const GLIDER_PRODUCING: &str = "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326";

fn of_patterns(patterns: impl IntoIterator<Item = Pattern>) -> Search {
    let mut search = Search::of_patterns(&Options::new()).unwrap();
    search.count(patterns).unwrap();
    search
}

fn by_code(objects: Vec<ObjectCount>) -> BTreeMap<String, Int> {
    objects.into_iter().map(|object| (object.code().unwrap(), object.count)).collect()
}

fn figures(records: &[RecordSoup]) -> Vec<(String, u64, u64)> {
    records.iter().map(|record| (record.seed.clone(), record.lifespan, record.final_population)).collect()
}

#[test]
fn the_commonest_objects_have_catagolues_shares() {
    const BATCHES: u64 = 20;
    const SOUPS: u64 = 1000;
    let percentages = |batch: u64| -> BTreeMap<_, _> {
        let counts = by_code(search("C1", batch * SOUPS..(batch + 1) * SOUPS, &Options::new()).objects().unwrap());
        let all: f64 = counts.values().map(Int::to_f64).sum();
        counts.into_iter().map(|(code, count)| (code, 100.0 * count.to_f64() / all)).collect()
    };
    let batches: Vec<_> = (0..BATCHES).map(percentages).collect();
    // The rest are too rare in so few soups.
    for row in &table("catagolue_top30.tsv")[..20] {
        let shares: Vec<_> = batches.iter().map(|batch| batch.get(&row["apgcode"]).copied().unwrap_or(0.0)).collect();
        let mean = shares.iter().sum::<f64>() / BATCHES as f64;
        let variance = shares.iter().map(|share| (share - mean).powi(2)).sum::<f64>() / (BATCHES - 1) as f64;
        let deviation = (mean - row["percent"].parse::<f64>().unwrap()) / (variance / BATCHES as f64).sqrt();
        assert!(deviation.abs() < 4.0, "{row:?}: {mean}");
    }
}

#[test]
fn records_have_the_published_figures() {
    let rows: Vec<_> = table("known_objects.tsv").into_iter().filter(|row| row["kind"] == "methuselah").collect();
    assert!(rows.len() >= 4);
    for row in rows {
        let records = of_patterns([crate::known(row["file"].trim_end_matches(".rle"))]).records();
        let expected = ("pattern_0".into(), row["lifespan"].parse().unwrap(), row["final_population"].parse().unwrap());
        assert_eq!(records.longest_to_die.len(), usize::from(expected.2 == 0));
        assert_eq!(figures(&records.longest_lived), [expected], "{}", row["name"]);
    }
}

#[test]
fn records_are_the_best_of_all_the_soups() {
    for (rule, symmetry) in [("B3/S23", "C1"), ("B3/S23", "D8_1"), ("23/3/3", "C1"), ("B01245/S0125", "C1")] {
        let search = search(symmetry, 0..150, &Options::new().rule_name(rule).threads(2));
        let ending = |number| {
            let seed = format!("k_test{number}");
            let soup = search.soup(&seed).unwrap();
            let lifespan = soup.census().unwrap().generation;
            let population = advanced(&soup, lifespan.clone()).population();
            (seed, u64::try_from(lifespan).unwrap(), u64::try_from(population).unwrap())
        };
        let all: Vec<_> = (0..150).map(ending).collect();
        let best = |figure: fn(u64, u64) -> Option<u64>| {
            let mut best: Vec<_> = all.iter().filter(|soup| figure(soup.1, soup.2).is_some()).cloned().collect();
            best.sort_by_key(|soup| std::cmp::Reverse(figure(soup.1, soup.2)));
            best.truncate(10);
            best
        };
        let records = search.records();
        assert_eq!(figures(&records.longest_lived), best(|lifespan, _| Some(lifespan)), "{rule}");
        assert_eq!(figures(&records.most_populous), best(|_, cells| (cells > 0).then_some(cells)), "{rule}");
        assert_eq!(
            figures(&records.longest_to_die),
            best(|lifespan, cells| (cells == 0).then_some(lifespan)),
            "{rule}"
        );
    }
}

#[test]
fn the_longest_to_die_does_so_then_in_the_naive_simulator() {
    let search = search("C1", 0..300, &Options::new());
    let life = naive::Automaton::life();
    let longest = &search.records().longest_to_die[0];
    let start: Cells = collected(search.soup(&longest.seed).unwrap().cells());
    let last = life.advance(&start, 0..longest.lifespan - 1);
    assert!(!last.is_empty() && life.step(&last, 0).is_empty());
}

#[test]
fn what_grows_is_named_and_its_ash_counted_without_its_trail() {
    let far_loaf = |pattern: &Pattern| beside(pattern, &named("loaf"), (-900, 40));
    for (name, code) in
        [("block-laying switch engine", BLOCK_LAYING), ("glider-producing switch engine", GLIDER_PRODUCING)]
    {
        let engine = named(name);
        let search = of_patterns([engine.clone()]);
        let [growth] = &search.growth()[..] else { panic!("{name}") };
        assert_eq!((&*growth.apgcode, growth.name, growth.count, growth.is_estimate), (code, Some(name), 1, false));
        assert!(search.unsettled()[0].is_ash_counted && search.records().longest_lived.is_empty());
        assert!(search.finds().iter().any(|find| (find.novelty, find.name) == (Novelty::Growth, Some(name))));

        let mut ash = by_code(search.objects().unwrap());
        assert_eq!(by_code(of_patterns([advanced(&engine, 7001)]).objects().unwrap()), ash, "{name}");
        *ash.entry("xs7_2596".into()).or_default() += 1;
        assert_eq!(by_code(of_patterns([far_loaf(&engine)]).objects().unwrap()), ash, "{name}");
        assert_eq!(json(&Search::read(json(&search).as_bytes(), &Options::new()).unwrap()), json(&search));
    }
    let gun_and_beacon = beside(&advanced(&named("Gosper glider gun"), 300), &named("beacon"), (0, -20));
    let gun = of_patterns([far_loaf(&gun_and_beacon)]);
    assert_eq!(by_code(gun.objects().unwrap()), [("xs7_2596".into(), 1.into()), ("xp2_318c".into(), 1.into())].into());
    // Worked out from the populations that Golly gives for the gun alone.
    assert_eq!(gun.growth()[0].apgcode, "yl30_1_5_74055a5f5e513fd2e62fb8d6117d3f03");
}

#[test]
fn what_is_given_up_is_classed_as_an_estimate() {
    for (rule, cells, class) in [
        ("B36/S23", "2b3o$bo2bo$o3bo$o2bo$3o!", GrowthClass::Replicator),
        ("B2/S", "2o$o2bo$3bo$2obo!", GrowthClass::Explosive),
    ] {
        let options = Options::new().rule_name(rule);
        let mut search = Search::of_patterns(&options).unwrap();
        search.count([Pattern::parse_with(cells, &options).unwrap()]).unwrap();
        let soup = &search.unsettled()[0];
        assert_eq!((soup.estimate, soup.grows_for_ever, soup.is_ash_counted), (Some(class), false, false), "{rule}");
        assert!(search.growth()[0].is_estimate && search.objects().unwrap().is_empty());
    }
}

#[test]
fn ships_that_outrun_a_long_lived_soup_do_not_get_it_given_up() {
    let bomber = read("x = 10, y = 6, rule = B36/S23\nb3o$o$o8bo$o8bo$9bo!");
    let fleet = beside(&beside(&named("HWSS"), &named("HWSS"), (0, 15)), &named("HWSS"), (9, 30));
    let acorn_and_fleet = beside(&named("acorn"), &fleet, (0, 400));
    for pattern in [bomber, acorn_and_fleet] {
        let mut search = Search::of_patterns(&Options::new().rule(pattern.rule().clone())).unwrap();
        search.count([pattern.clone()]).unwrap();
        assert_eq!(by_code(search.objects().unwrap()), by_code(pattern.census().unwrap().objects));
    }
}

#[test]
fn finds_are_first_sightings_with_their_addresses() {
    let common = std::iter::repeat_n(named("block"), 1000);
    let patterns = ["blinker", "toad", "LWSS", "pulsar", "LWSS"].map(named).into_iter().chain(common);
    let search = of_patterns(patterns.chain(["beacon", "tub", "pond", "toad"].map(named)));
    let finds: Vec<_> = search.finds().into_iter().map(|find| (find.novelty, find.name.unwrap(), find.soup)).collect();
    let expected = [
        (Novelty::NewPeriod, "blinker", 0),
        (Novelty::Spaceship, "LWSS", 2),
        (Novelty::NewPeriod, "pulsar", 3),
        (Novelty::Rare, "beacon", 1005),
        (Novelty::Rare, "pond", 1007),
    ];
    assert_eq!(finds, expected);
    assert_eq!(search.finds()[0].soup_address, None);

    for (rule, symmetry, name) in
        [("HighLife", "D2_+1", "b36s23"), ("23/3/3", "C1", "g3b3s23"), ("B2/S34H", "C6", "b2s34h")]
    {
        let mut search = Search::new("k a/", symmetry.parse().unwrap(), &Options::new().rule_name(rule)).unwrap();
        search.run(0..300, |_| {}).unwrap();
        let find = &search.finds()[0];
        let site = "https://catagolue.hatsya.com";
        assert_eq!(find.address, Some(format!("{site}/object/{}/{name}", find.apgcode)));
        assert_eq!(find.soup_address, Some(format!("{site}/hashsoup/{symmetry}/k%20a%2F{}/{name}", find.soup)));
    }
}

#[test]
fn given_patterns_are_kept_where_they_are_named_and_always_merge() {
    let soups: Vec<_> =
        (0..200).map(|number| search("C1", 0..0, &Options::new()).soup(&format!("k_test{number}"))).collect();
    let soups: Vec<_> = soups.into_iter().map(Result::unwrap).collect();
    let whole = of_patterns(soups.clone());
    assert_eq!(by_code(whole.objects().unwrap()), by_code(search("C1", 0..200, &Options::new()).objects().unwrap()));
    let mut merged = of_patterns(soups[..77].to_vec());
    merged.merge(&Search::read(json(&of_patterns(soups[77..].to_vec())).as_bytes(), &Options::new()).unwrap()).unwrap();
    assert_eq!(json(&merged), json(&whole));
    let longest = &whole.records().longest_lived[0].seed;
    let number: usize = longest.strip_prefix("pattern_").unwrap().parse().unwrap();
    assert_eq!(whole.soup(longest).unwrap(), crate::at_origin(&soups[number]));

    assert!(merged.run(500..501, |_| {}).unwrap_err().to_string().contains("no soups from seeds"));
    assert!(merged.merge(&search("C1", 900..901, &Options::new())).unwrap_err().to_string().contains("given patterns"));
    let error = merged.count([named("block"), read("x = 0, y = 0, rule = B36/S23\no!"), named("block")]).unwrap_err();
    assert!(error.to_string().starts_with("pattern_201: its rule is B36/S23"), "{error}");
    assert_eq!(merged.soups(), 201);
}

#[test]
fn a_stream_is_read_as_programs_print_it() {
    let clean = "x = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\nx = 2, y = 2\n2o$2o!\n3o!\nxs6_696\n";
    let chatty = "Searching, x = 5 so far...\n..o.\n#C Found one!\nX=3,Y=3,Rule=b3/s23\nbo$2bo$\n#C Wait!\n3o! Done!\n\n  \
                  x = 2, y = 2, rule = Life 2o$2o! 3o!\nSearch complete!\nxs6_696 (beehive)";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = ["bo$2bo$3o!", "2o$2o!", "3o!", "xs6_696"].map(read);
    let each = |bytes: &[u8]| Pattern::read_each(bytes, &Options::new()).unwrap().collect::<Result<Vec<_>, _>>();
    for text in [clean, chatty, &clean.replace('\n', "\r\n"), &clean.replace('\n', "\r"), &format!("\u{feff}{clean}")] {
        assert_eq!(each(text.as_bytes()).unwrap(), expected, "{text}");
    }
    assert_eq!(each(&utf16).unwrap(), expected);
    for (bad, line) in
        [("3o!\nhello\nx = 3, y = 3\nbo$\n2?o$3o!", 5), ("3o!\nx = 3, y = 3\nbo$2b\nx = 1, y = 1\no!", 3)]
    {
        assert_eq!(each(bad.as_bytes()).unwrap_err().line(), Some(line), "{bad}");
    }
}

#[test]
fn the_command_counts_what_is_piped_in_and_tells_its_finds() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("t.json");
    let pipe = |arguments: &str, input: &str| {
        let output = piped(&format!("search --stdin --json {arguments}"), input.as_bytes());
        let totals = serde_json::from_slice(&output.stdout).unwrap_or(Value::Null);
        (output.status.code().unwrap(), totals, String::from_utf8(output.stderr).unwrap())
    };
    let glider = "x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n";
    let (code, totals, news) = pipe(&format!("-o {}", file.display()), glider);
    assert_eq!((code, &totals["rule"], &totals["soup_layout"]), (0, &json!("B36/S23"), &json!("given")));
    assert_eq!(
        news,
        "spaceship: xq4_153 in pattern_0 (bo$2bo$3o!), https://catagolue.hatsya.com/object/xq4_153/b36s23\n"
    );

    assert_eq!(pipe(&format!("-o {}", file.display()), glider).0, 1);
    let (code, totals, news) = pipe(&format!("--merge {0} -o {0}", file.display()), glider);
    assert_eq!((code, &totals["objects"][0]["count"], &*news), (0, &json!("2"), ""));

    let (code, totals, message) = pipe("", "2o$2o!\nx = 3, y = 3\nbo$2bo$3?!\n3o!");
    assert_eq!((code, &totals["soups"], &totals["stopped"]), (1, &json!("1"), &json!("error")));
    assert!(message.contains("after 1 pattern") && message.contains("line 3"), "{message}");
    assert!(pipe("", "Nothing found.\n").2.contains("no RLE"));
}

#[test]
fn a_sheet_has_a_picture_and_a_caption_for_each_object() {
    let folder = tempfile::tempdir().unwrap();
    let (code, stdout, _) = run_in(&folder, "search --soups 100 --seed '<k&>' --sheet all.svg --json");
    let objects = serde_json::from_str::<Value>(&stdout).unwrap()["objects"].as_array().unwrap().clone();
    let sheet = std::fs::read_to_string(folder.path().join("all.svg")).unwrap();
    assert_eq!((code, sheet.matches("<svg").count()), (0, 1 + objects.len()));
    assert!(
        sheet.contains(">block</text>")
            && sheet.contains(&format!(">{}</text>", objects[0]["count"].as_str().unwrap()))
    );
    assert!(sheet.contains("&lt;k&amp;&gt;0") && !sheet.contains("<k"));
    assert_eq!(run_in(&folder, "search --soups 1 --seed k --sheet all.png").0, 2);
}
