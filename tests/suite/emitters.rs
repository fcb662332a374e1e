//! Guns, puffers, rakes and breeders.

use std::time::{Duration, Instant};

use macrolife::{ErrorKind, Growth, Identity, Int, Kind, Limits, Pattern, Transform};

use crate::naive::{Automaton, collected};
use crate::{advanced, beside, int, named, unhurried};

/// Kinds, periods, distances and products, as the Life Lexicon and LifeWiki give them.
const PUBLISHED: [(&str, Kind, u32, u32, &str); 8] = [
    ("blinker puffer 1", Kind::Puffer, 8, 4, "1 blinker"),
    ("puffer 1", Kind::Puffer, 128, 64, "4 blinker, 1 bookends"),
    ("block-laying switch engine", Kind::Puffer, 288, 24, "8 block"),
    ("pufferfish", Kind::Puffer, 12, 6, "2 block"),
    ("space rake", Kind::Rake, 20, 10, "1 glider"),
    ("backrake 1", Kind::Rake, 8, 4, "1 glider"),
    ("Gosper glider gun", Kind::Gun, 30, 0, "1 glider"),
    ("p44 MWSS gun", Kind::Gun, 44, 0, "1 MWSS"),
];

fn products(verdict: &Identity) -> String {
    let all = verdict.emits.iter().chain(&verdict.leaves);
    all.map(|object| format!("{} {}", object.count, object.name.unwrap())).collect::<Vec<_>>().join(", ")
}

fn briefly(pattern: Pattern) -> Identity {
    pattern.with_limits(Limits::new().deadline(Instant::now() + Duration::from_millis(400))).identify().unwrap()
}

#[test]
fn emitters_have_their_published_figures_at_any_age_and_in_any_orientation() {
    for (name, kind, period, distance, made) in PUBLISHED {
        for (age, transform) in [(0, Transform::Identity), (1, Transform::Rotate90), (333, Transform::FlipX)] {
            let verdict = unhurried(&advanced(&named(name), age).transform(transform).unwrap()).identify().unwrap();
            let moved = verdict.displacement.as_ref().map_or(Int::from(0), |by| by.x.abs().max(by.y.abs()));
            assert_eq!(
                (verdict.name, verdict.kind, verdict.period.clone(), moved, &*products(&verdict)),
                (Some(name), kind, Some(period.into()), distance.into(), made),
                "{name} at {age}"
            );
        }
    }
}

#[test]
fn a_lap_moves_the_front_as_the_naive_simulator_does() {
    for name in ["blinker puffer 1", "space rake", "pufferfish"] {
        let verdict = unhurried(&named(name)).identify().unwrap();
        let period = u64::try_from(verdict.period.unwrap()).unwrap();
        let by = verdict.displacement.unwrap();
        let early = Automaton::life().advance(&collected(named(name).cells()), 0..10 * period);
        let late = Automaton::life().advance(&early, 0..period);
        let (dx, dy) = (i64::try_from(by.x).unwrap(), i64::try_from(by.y).unwrap());
        let along = |&(x, y): &(i64, i64)| x * dx.signum() + y * dy.signum();
        let front = early.keys().map(along).max().unwrap();
        assert_eq!(late.keys().map(along).max().unwrap(), front + (dx + dy).abs(), "{name}");
        assert!(
            early.keys().filter(|cell| along(cell) > front - 30).all(|(x, y)| late.contains_key(&(x + dx, y + dy)))
        );
    }
}

#[test]
fn a_period_is_checked_and_a_census_refused() {
    let puffer = named("puffer 1");
    assert_eq!(puffer.check_period(int("128e9")).unwrap().unwrap().period, Some(128.into()));
    assert!(puffer.check_period(64).unwrap().is_none());
    for (name, cause) in [("puffer 1", "is a puffer"), ("space rake", "is a rake"), ("Noah's ark", "never settles")] {
        let error = named(name).census().unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.to_string().contains(cause), "{name}: {error}");
    }
}

#[test]
fn a_puffer_that_will_hit_something_has_no_kind() {
    // It flies to the left.
    let puffer = named("blinker puffer 1");
    assert_eq!(briefly(beside(&puffer, &named("block"), (-100_000_000, 4))).kind, Kind::Undecided);
    assert_eq!(
        unhurried(&beside(&puffer, &named("block"), (-100_000_000, 400))).identify().unwrap().kind,
        Kind::Puffer
    );

    // A glider from far away flies into the trail.
    let glider = named("glider");
    assert_eq!(briefly(beside(&puffer, &glider, (1_000_000, 10_000_000))).kind, Kind::Undecided);
    assert_eq!(unhurried(&beside(&puffer, &glider, (10_000_000, 1_000_000))).identify().unwrap().kind, Kind::Puffer);
}

#[test]
fn puffers_that_fly_apart_are_of_no_one_kind() {
    let puffer = named("blinker puffer 1");
    let pair = beside(&puffer, &puffer.transform(Transform::FlipX).unwrap(), (100, 0));
    let verdict = unhurried(&pair).identify().unwrap();
    assert_eq!((verdict.kind, verdict.estimate.unwrap().growth), (Kind::Undecided, Growth::Linear));
    assert!(pair.census().unwrap_err().to_string().contains("grows for ever"));
}

#[test]
fn a_spacefiller_is_only_estimated() {
    let verdict = named("Max").identify().unwrap();
    assert_eq!((verdict.kind, verdict.name, verdict.period), (Kind::Undecided, Some("Max"), None));
    assert_eq!(verdict.estimate.unwrap().growth, Growth::Quadratic);
}
