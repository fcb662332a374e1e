//! Differential tests against Golly's `bgolly`. Where it is absent they show as ignored, and in CI they fail.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "suite/naive.rs"]
mod naive;

use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};
use macrolife::{Algorithm, Limits, Options, Pattern, Rect, Rule, Universe};

use crate::naive::{Automaton, Grid};

const GOLLY: &str = "/usr/share/golly";

fn main() {
    let is_installed = Command::new("bgolly").output().is_ok() && Path::new(GOLLY).exists();
    if !is_installed {
        assert!(std::env::var_os("CI").is_none(), "CI needs Debian's golly package");
        eprintln!("These tests are skipped, as Golly is missing. Debian's package `golly` has it.");
    }
    let tests: [(&str, fn()); 7] = [
        ("gollys_collection", gollys_collection),
        ("gollys_zips", gollys_zips),
        ("golly_opens_what_we_save_with_its_rule", golly_opens_what_we_save_with_its_rule),
        ("a_counters_long_period_is_confirmed", a_counters_long_period_is_confirmed),
        ("unit_life_cells_run_life", unit_life_cells_run_life),
        ("metapixels_run_as_a_lattice_whole_or_damaged", metapixels_run_as_a_lattice_whole_or_damaged),
        ("soups_under_random_rules_and_grids", soups_under_random_rules_and_grids),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
        .with_ignored_flag(!is_installed)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}

fn advanced(pattern: &Pattern, generations: u32) -> Pattern {
    let mut life = Universe::new(pattern.clone()).unwrap();
    life.advance(generations).unwrap();
    life.into_pattern().unwrap()
}

fn at_origin(pattern: Pattern) -> Pattern {
    let pattern = pattern.with_rule(pattern.rule().unbounded()).unwrap();
    pattern.bounds().map_or(pattern.clone(), |bounds| pattern.translate((-bounds.left, -bounds.top)).unwrap())
}

/// Checks that Golly takes the file to the same cells as we do. QuickLife, which alone runs B0 and
/// asymmetric rules the right way up, writes no position, nor does Larger than Life. There only the shape is compared.
fn compare(file: &Path, ours: &Pattern, generations: u32) {
    compare_with_rules(file, ours, generations, Path::new(GOLLY).join("Rules").as_path());
}

fn compare_with_rules(file: &Path, ours: &Pattern, generations: u32, rules: &Path) {
    let name = ours.rule().to_string();
    let b0 = advanced(&Pattern::default().with_rule(ours.rule().clone()).unwrap(), 1)
        .to_board(&macrolife::Rect::new(0, 0, 1, 1))
        .unwrap()
        == [[1]];
    let starts = |prefix: &str| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_numeric));
    let is_counts = name.contains('/') || name.starts_with("MAP");
    let algorithm = match () {
        () if starts("R") => "Larger than Life",
        () if ["JvN", "Nobili", "Hutton"].into_iter().any(starts) => "JvN",
        () if starts("W") && file.extension().is_some_and(|end| end == "mc") => "HashLife",
        () if starts("W") => "QuickLife",
        () if !is_counts || *ours.rule() != ours.rule().base() => "RuleLoader",
        () if ours.rule().states() > 2 => "Generations",
        () if b0 || name.starts_with("MAP") => "QuickLife",
        () => "HashLife",
    };
    let quick = ["QuickLife", "Larger than Life"].contains(&algorithm);
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join(if quick { "out.rle" } else { "out.mc" });
    let mut command = Command::new("bgolly");
    command.args([
        "-q",
        "-q",
        "-s",
        &format!("{}/", rules.display()),
        "-a",
        algorithm,
        "-m",
        &(ours.generation() + generations).to_string(),
        "-o",
    ]);
    let ran = command.arg(&output).arg(file).output().unwrap();
    let theirs = Pattern::open_with(&output, &Options::new().rule(ours.rule().unbounded()));
    let theirs = theirs.unwrap_or_else(|error| {
        panic!("{file:?} {name}: {error}: {}", String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()))
    });
    // Golly drops a position that stands below comments, as one in its zips does.
    let is_placed = !quick && rules.starts_with(GOLLY);
    let place = |pattern: Pattern| if is_placed { pattern } else { at_origin(pattern) };
    assert_eq!(place(advanced(ours, generations)), place(theirs), "{file:?} under {name}");
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn gollys_collection() {
    let mut files = files(&Path::new(GOLLY).join("Patterns"));
    files.retain(|file| !file.extension().is_some_and(|end| end == "zip" || end == "lua"));
    assert!(files.len() > 300);
    for file in files {
        let pattern = Pattern::open(&file).unwrap_or_else(|error| panic!("{error}"));
        // Golly takes long over a wide range.
        compare(&file, &pattern, if pattern.rule().to_string().starts_with("R500") { 2 } else { 37 });
    }
}

/// `bgolly` opens no zip, so it gets the files in it.
fn gollys_zips() {
    let mut compared = 0;
    for archive in
        files(&Path::new(GOLLY).join("Patterns")).into_iter().filter(|file| file.to_string_lossy().ends_with(".zip"))
    {
        let folder = tempfile::tempdir().unwrap();
        zip::ZipArchive::new(std::fs::File::open(&archive).unwrap()).unwrap().extract(folder.path()).unwrap();
        let rules = tempfile::tempdir().unwrap();
        let entries = files(folder.path());
        for file in files(&Path::new(GOLLY).join("Rules")).iter().chain(&entries) {
            if file.extension().is_some_and(|end| end == "rule") {
                std::fs::copy(file, rules.path().join(file.file_name().unwrap())).unwrap();
            }
        }
        let is_pattern =
            |file: &&PathBuf| file.extension().is_none_or(|end| end == "rle" || end == "mc" || end == "gz");
        for file in entries
            .iter()
            .filter(is_pattern)
            .filter(|file| !file.file_name().unwrap().to_string_lossy().starts_with('.'))
            .take(3)
        {
            let pattern = Pattern::open(archive.join(file.strip_prefix(folder.path()).unwrap()));
            compare_with_rules(file, &pattern.unwrap_or_else(|error| panic!("{error}")), 5, rules.path());
            compared += 1;
        }
    }
    assert!(compared > 8, "{compared}");
}

fn golly_opens_what_we_save_with_its_rule() {
    let folder = tempfile::tempdir().unwrap();
    let marked = Pattern::open("tests/data/rule-cases/history-life.rle").unwrap();
    let tree = Pattern::open(format!("{GOLLY}/Patterns/Margolus/CrittersCircle.rle")).unwrap();
    for pattern in [Pattern::open("patterns/wireworld-clock.rle").unwrap(), marked, tree] {
        for name in ["saved.rle", "saved.mc"] {
            pattern.save(folder.path().join(name)).unwrap();
            compare(&folder.path().join(name), &pattern, 30);
        }
    }
}

/// The cells after some generations as a lattice, and whether a step of four ticks or more ended with a tick. No other
/// step does, if the period has an odd factor and the generations have not.
fn as_lattice(pattern: &Pattern, generations: u64, period: u64) -> (Pattern, bool) {
    let mut life = Universe::new(pattern.clone().with_limits(Limits::new().algorithm(Algorithm::Lattice))).unwrap();
    let mut reached = vec![0];
    life.advance_with(generations, |progress| reached.push(progress.generation.try_into().unwrap())).unwrap();
    let is_in_ticks = |step: &[u64]| {
        step[1] > step[0] && step[0].is_multiple_of(period) && (step[1] - step[0]).is_multiple_of(4 * period)
    };
    (life.into_pattern().unwrap(), reached.windows(2).any(is_in_ticks))
}

fn by_hashlife(pattern: &Pattern, generations: u64) -> Pattern {
    pattern.clone().with_limits(Limits::new().algorithm(Algorithm::Hashlife)).advanced(generations).unwrap()
}

/// David Bell's unit cell, at Dave Greene's width of 512. The file holds a live one, which dies when it is alone.
fn unit_life_cells_run_life() {
    const PERIOD: u64 = 5760;
    let live = Pattern::open(format!("{GOLLY}/Patterns/Life/Signal-Circuitry/Unit-Life-Cell-512x512.rle")).unwrap();
    let dead = by_hashlife(&live, PERIOD).crop(&live.bounds().unwrap()).unwrap();
    let rule = Automaton::life();
    let soup = rule.soup(&mut Rng::with_seed(1), 5);
    let lattice =
        rule.pattern(&soup, &Options::new()).metafy_padded(&live, &dead, Some((512, 512).into()), 20).unwrap();

    let (cells, was_lattice) = as_lattice(&lattice, 1 << 17, PERIOD);
    assert!(was_lattice && cells == by_hashlife(&lattice, 1 << 17));
    let (cells, _) = as_lattice(&lattice, 24 * PERIOD, PERIOD);
    let expected = rule.advance(&soup, 0..24);
    for (x, y) in (-25..25).flat_map(|y| (-25..25).map(move |x| (x, y))) {
        let unit_cell = cells.crop(&Rect::new(512 * x, 512 * y, 512, 512)).unwrap();
        let state = if expected.contains_key(&(x, y)) { &live } else { &dead };
        assert_eq!(unit_cell.population(), state.population(), "({x}, {y})");
    }
}

/// Brice Due's OTCA metapixel.
fn metapixels_run_as_a_lattice_whole_or_damaged() {
    const PERIOD: u64 = 35_328;
    let galaxy = Pattern::open(format!("{GOLLY}/Patterns/HashLife/metapixel-galaxy.mc.gz")).unwrap();
    let moved = galaxy.translate((1001, -77)).unwrap();
    let (cells, was_lattice) = as_lattice(&moved, 1 << 21, PERIOD);
    assert!(was_lattice && cells == by_hashlife(&moved, 1 << 21));

    // The wreck spreads, and each further tick costs more than all those before it.
    let metapixel: Vec<_> = galaxy.crop(&Rect::new(0, 1, 2048, 2048)).unwrap().cells().collect();
    let (cell, _) = Rng::with_seed(1).choice(metapixel).unwrap();
    let damaged = galaxy.difference(&Pattern::from_cells([cell]).unwrap()).unwrap();
    assert_eq!(as_lattice(&damaged, 2 * PERIOD, PERIOD).0, by_hashlife(&damaged, 2 * PERIOD));
}

/// The period is in the file's name and comments.
fn a_counters_long_period_is_confirmed() {
    let counter = Pattern::open(format!("{GOLLY}/Patterns/Life/Oscillators/p103079214841.rle")).unwrap();
    assert_eq!(counter.check_period(103_079_214_841u64).unwrap().unwrap().period, Some(103_079_214_841u64.into()));
}

fn hensel(random: &mut Rng) -> Rule {
    let letters = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz"];
    let mut terms = |from: usize| -> String {
        let term = |count: usize| {
            let some: String = letters[count.min(8 - count)].chars().filter(|_| random.bool()).collect();
            if some.is_empty() { some } else { format!("{count}{}{some}", ["", "-"][random.usize(..2)]) }
        };
        (from..8).map(term).collect()
    };
    format!("B{}/S{}", terms(2), terms(1)).parse().unwrap()
}

/// Golly reads what we write, so this checks our writers, names and positions too.
fn soups_under_random_rules_and_grids() {
    let (mut random, folder) = (Rng::with_seed(1), tempfile::tempdir().unwrap());
    for round in 0..240 {
        let mut rule = Automaton::random(&mut random);
        rule.grid = (round % 2 == 0).then(|| Grid::random(&mut random));
        let mut pattern = rule.pattern(&rule.soup(&mut random, 20), &Options::new());
        if round % 6 == 1 && rule.states == 2 {
            pattern = pattern
                .with_rule(hensel(&mut random))
                .unwrap()
                .translate((random.i32(..) / 4, random.i32(..) / 4))
                .unwrap();
        }
        let file = folder.path().join(if rule.table[0] || rule.name().starts_with("MAP") || random.bool() {
            "soup.rle"
        } else {
            "soup.mc"
        });
        pattern.save(&file).unwrap();
        compare(&file, &pattern, random.u32(1..60));
    }
}
