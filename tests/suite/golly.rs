//! Differential tests against Golly's `bgolly`. They are skipped where it is absent, except in CI.

use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use macrolife::{ErrorKind, Options, Pattern, Rule};

use crate::advanced;
use crate::naive::{Automaton, Grid};

const GOLLY: &str = "/usr/share/golly";

fn installed() -> bool {
    let found = Command::new("bgolly").output().is_ok() && Path::new(GOLLY).exists();
    assert!(found || std::env::var_os("CI").is_none(), "CI needs Debian's golly package");
    if !found {
        eprintln!("skipped: bgolly is not installed");
    }
    found
}

fn at_origin(pattern: Pattern) -> Pattern {
    let pattern = pattern.with_rule(pattern.rule().unbounded()).unwrap();
    pattern.bounds().map_or(pattern.clone(), |bounds| pattern.translate((-bounds.left, -bounds.top)).unwrap())
}

/// Checks that Golly takes the file to the same cells as we do. QuickLife, which alone runs B0 and
/// asymmetric rules the right way up, writes no position, so there only the shape is compared.
fn compare(file: &Path, ours: &Pattern, generations: u32) {
    let name = ours.rule().to_string();
    let b0 = advanced(&Pattern::default().with_rule(ours.rule().clone()).unwrap(), 1)
        .to_board(&macrolife::Rect::new(0, 0, 1, 1))
        .unwrap()
        == [[1]];
    let quick = b0 || (name.starts_with("MAP") && ours.rule().states() == 2);
    let algorithm = match () {
        () if ours.notes().iter().any(|note| note.contains("marks")) => "RuleLoader",
        () if ours.rule().states() > 2 => "Generations",
        () if quick => "QuickLife",
        () => "HashLife",
    };
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join(if quick { "out.rle" } else { "out.mc" });
    let mut command = Command::new("bgolly");
    command.args([
        "-q",
        "-q",
        "-s",
        &format!("{GOLLY}/Rules/"),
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
    let place = |pattern: Pattern| if quick { at_origin(pattern) } else { pattern };
    assert_eq!(place(advanced(ours, generations)), place(theirs), "{file:?} under {name}");
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn gollys_collection() {
    if !installed() {
        return;
    }
    let mut compared = 0;
    for file in files(&Path::new(GOLLY).join("Patterns"))
        .into_iter()
        .filter(|file| !file.extension().is_some_and(|end| end == "zip" || end == "lua"))
    {
        match Pattern::open(&file) {
            Ok(pattern) => compare(&file, &pattern, 37),
            Err(error) if error.kind() == ErrorKind::Rule || error.to_string().contains("state 6") => continue,
            Err(error) => panic!("{error}"),
        }
        compared += 1;
    }
    assert!(compared > 150, "{compared}");
}

/// The period is in the file's name and comments.
#[test]
fn a_counters_long_period_is_confirmed() {
    if installed() {
        let counter = Pattern::open(format!("{GOLLY}/Patterns/Life/Oscillators/p103079214841.rle")).unwrap();
        assert_eq!(counter.check_period(103_079_214_841u64).unwrap().unwrap().period, Some(103_079_214_841u64.into()));
    }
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
#[test]
fn soups_under_random_rules_and_grids() {
    if !installed() {
        return;
    }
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
