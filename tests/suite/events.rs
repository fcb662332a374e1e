//! Events against the naive simulator, in every way of stepping, and against published figures.

use std::time::Instant;

use fastrand::Rng;
use macrolife::{Algorithm, ErrorKind, Event, Int, Limits, Options, Pattern, Point, Rect, Universe};

use crate::naive::{Automaton, Cells, Grid, collected, moved};
use crate::{advanced, beside, int, known, named, read};

/// Left, top, width and height.
type Area = [i64; 4];

fn rect([left, top, width, height]: Area) -> Rect {
    Rect::new(left, top, width, height)
}

fn within(cells: &Cells, [left, top, width, height]: Area) -> Cells {
    let holds = |&(x, y): &(i64, i64)| (left..left + width).contains(&x) && (top..top + height).contains(&y);
    cells.iter().filter(|(cell, _)| holds(cell)).map(|(&cell, &state)| (cell, state)).collect()
}

fn run(rule: &Automaton, start: &Cells, last: u64) -> Vec<Cells> {
    let mut states = vec![start.clone()];
    for generation in 0..last {
        states.push(rule.step(&states[generation as usize], generation));
    }
    states
}

/// The true state of each of an area's cells that lie on the grid, in each generation.
fn true_frames(rule: &Automaton, states: &[Cells], [left, top, width, height]: Area) -> Vec<Vec<u8>> {
    let places = (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y)));
    let places: Vec<_> = places.filter(|&place| rule.grid.is_none_or(|grid| grid.holds(place))).collect();
    let frame = |(generation, cells): (usize, &Cells)| {
        let background = u8::from(rule.table[0] && (rule.table[511] || generation % 2 == 1));
        places.iter().map(|place| cells.get(place).unwrap_or(&0) ^ background).collect()
    };
    states.iter().enumerate().map(frame).collect()
}

fn all(pattern: &Pattern, event: &Event, to: impl Into<Int>) -> Vec<usize> {
    pattern.watch(event, to).unwrap().map(|found| found.unwrap().generation.try_into().unwrap()).collect()
}

fn first(pattern: &Pattern, event: &Event, to: impl Into<Int>) -> Option<Int> {
    pattern.when(event, to).unwrap().map(|found| found.generation)
}

/// Holds each event of a region to the generations that the naive simulator gives.
fn check_region(rule: &Automaton, start: &Cells, area: Area, last: u64, random: &mut Rng) {
    let mut other = start.clone();
    other.remove(random.choice(start.keys()).unwrap_or(&(0, 0)));
    let states = run(rule, start, last);
    let (frames, others) = (true_frames(rule, &states, area), true_frames(rule, &run(rule, &other, last), area));
    if frames[0].is_empty() {
        return;
    }
    let (region, period, sought) = (rect(area), random.usize(2..40), 2 * random.usize(..frames.len() / 2));
    let cells = rule.pattern(&within(&states[sought], area), &Options::new());
    let other = rule.pattern(&other, &Options::new());
    let cases: [(Event, &dyn Fn(usize) -> bool); 4] = [
        (Event::changes(region.clone()), &|time| frames[time] != frames[0]),
        (Event::Changes { region: region.clone(), period: period.into() }, &|time| {
            frames[time] != frames[time % period]
        }),
        (Event::Matches { region: region.clone(), cells }, &|time| frames[time] == frames[sought]),
        (Event::Differs { region, other }, &|time| frames[time] != others[time]),
    ];
    let is_life = rule.states == 2 && rule.table == Automaton::life().table;
    let algorithms = [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense, Algorithm::Stream];
    for (event, happens) in &cases {
        let expected: Vec<_> = (0..frames.len()).filter(|&time| happens(time)).collect();
        for &algorithm in &algorithms[..3 + usize::from(is_life)] {
            let options = Options::new().algorithm(algorithm).threads(random.usize(1..3));
            let pattern = rule.pattern(start, &options);
            assert_eq!(all(&pattern, event, last), expected, "{} {algorithm} {area:?} {event:?}", rule.name());
            let mut life = Universe::new(pattern).unwrap();
            life.advance_until(event, last).unwrap();
            let stop = expected.first().copied().unwrap_or(last as usize);
            assert!(*life.generation() == stop && collected(life.cells()) == states[stop]);
        }
    }
}

fn random_area(random: &mut Rng, reach: i64) -> Area {
    let most = random.choice([3, 12, 80]).unwrap();
    [random.i64(-reach..reach), random.i64(-reach..reach), random.i64(1..most), random.i64(1..most)]
}

#[test]
fn regions_under_random_rules_and_grids() {
    let mut random = Rng::with_seed(1);
    for round in 0..60 {
        let mut rule = Automaton::random(&mut random);
        rule.grid = (round % 2 == 0).then(|| Grid::random(&mut random));
        let start = rule.soup(&mut random, 5);
        check_region(&rule, &start, random_area(&mut random, 12), random.u64(20..50), &mut random);
    }
}

#[test]
fn regions_in_long_steps() {
    let mut random = Rng::with_seed(2);
    let rules = [
        Automaton::life(),
        Automaton::totalistic(&[3, 6], &[2, 3], "", 2),
        Automaton::totalistic(&[3], &[2, 3, 4], "", 4),
        // B0 without S8, so the background flips in each generation.
        Automaton::totalistic(&[0, 1, 2, 4, 5, 6, 7, 8], &[0, 1, 4, 5, 6, 7], "", 2),
    ];
    for round in 0..15 {
        let rule = &rules[if round < 6 { 0 } else { round % 3 }];
        let (dx, dy) = (random.i64(-200..200), random.i64(-200..200));
        let [left, top, width, height] = random_area(&mut random, 16);
        let start = moved(&rule.soup(&mut random, 6), (dx, dy));
        check_region(rule, &start, [left + dx, top + dy, width, height], random.u64(300..700), &mut random);
    }
    let mut strobing = rules[3].clone();
    strobing.grid = Some(Grid { kind: 'T', size: (16, 32), on_width: true, shift: 0 });
    check_region(&strobing, &strobing.soup(&mut random, 4), [-3, -3, 5, 4], 600, &mut random);
}

#[test]
fn regions_on_small_grids_whose_laps_are_skipped() {
    let mut random = Rng::with_seed(3);
    for round in 0..30 {
        let mut rule = Automaton::life();
        let mut grid = Grid::random(&mut random);
        let side = |size: i64, side: i64| if size == 0 { 0 } else { side };
        let (width, height) = (random.i64(8..12), random.i64(8..12));
        grid.size = (side(grid.size.0, width), side(grid.size.1, if grid.kind == 'S' { width } else { height }));
        rule.grid = Some(grid);
        let start = if round % 3 == 0 { rule.soup(&mut random, 4) } else { collected(known("glider").cells()) };
        let [left, top, width, height] = random_area(&mut random, 4);
        let far = |size: i64| if size == 0 { -250 } else { 0 };
        check_region(
            &rule,
            &start,
            [left + far(grid.size.0), top + far(grid.size.1), width, height],
            1500,
            &mut random,
        );
    }
}

#[test]
fn a_region_among_opposing_streams() {
    let mut random = Rng::with_seed(4);
    let back = known("glider");
    let forth = back.transform(macrolife::Transform::Rotate180).unwrap();
    for gap in [3, 9, 30] {
        let streams = (0..8).fold(Pattern::default(), |all, ship| {
            beside(&beside(&all, &forth, (-20 * ship, -20 * ship)), &back, (23 * ship + 30 + gap, 23 * ship + 30))
        });
        check_region(&Automaton::life(), &collected(streams.cells()), [10, 8, 40, 9], 768, &mut random);
    }
}

/// The naive simulator has none of these rules, but single steps under them are held to others elsewhere.
#[test]
fn regions_under_tables_marks_and_long_ranges() {
    let soup = |rule: &str| Pattern::soup(&Rect::new(-9, -9, 18, 18), 0.5, 7, &Options::new().rule_name(rule)).unwrap();
    let clock = known("wireworld-clock");
    for pattern in
        [clock, soup("LifeHistory"), soup("LifeSuper"), soup("r5b34t45s34t58"), soup("R2,C3,S6-9,B7-8:T32,32")]
    {
        let region = Rect::new(3, -2, 9, 5);
        let mut life = Universe::new(pattern.clone()).unwrap();
        let mut frames = Vec::new();
        for _ in 0..=1024 {
            frames.push(life.to_board(&region).unwrap());
            life.advance(1).unwrap();
        }
        let expected: Vec<_> = (0..frames.len()).filter(|&time| frames[time] != frames[time % 5]).collect();
        assert!(!expected.is_empty(), "{}", pattern.rule());
        for algorithm in [Algorithm::Auto, Algorithm::Hashlife, Algorithm::Dense] {
            let forced = pattern.clone().with_limits(Limits::new().algorithm(algorithm));
            let event = Event::Changes { region: region.clone(), period: 5.into() };
            assert_eq!(all(&forced, &event, 1024), expected, "{} {algorithm}", pattern.rule());
        }
    }
}

#[test]
fn busy_tiles_pass_a_quiet_region_and_miss_nothing_that_comes_by() {
    let soup = Pattern::soup(&Rect::new(2000, 0, 1200, 1200), 0.4, 1, &Options::new()).unwrap();
    let glider = read("bo$2bo$3o!");
    let event = Event::changes(Rect::new(100, 100, 4, 4));
    let rule = Automaton::life();
    let frames = true_frames(&rule, &run(&rule, &collected(glider.cells()), 500), [100, 100, 4, 4]);
    let expected: Vec<_> = (0..=500).filter(|&time| frames[time] != frames[0]).collect();
    let both = beside(&soup, &glider, (0, 0)).with_limits(Limits::new().algorithm(Algorithm::Dense));
    assert_eq!(all(&both, &event, 500), expected);
}

#[test]
fn a_signal_is_found_at_any_distance_and_under_a_tight_cap() {
    let gun = known("gosper-glider-gun");
    let arrival = |cells: &Int| Event::changes(Rect::new(cells + 10_000, cells + 9980, 30, 30));
    for pattern in [gun.clone(), gun.clone().with_limits(Limits::new().memory(2 << 20))] {
        assert_eq!(first(&pattern, &arrival(&int("0")), 39_929), None);
        for further in [int("0"), int("1e12"), int("1e30")] {
            assert_eq!(first(&pattern, &arrival(&further), int("1e40")), Some(further * 4 + 39_930));
        }
    }
    let core = |period: i32| Event::Changes { region: Rect::new(0, 0, 36, 9), period: period.into() };
    assert_eq!(first(&gun, &core(30), int("1e18")), None);
    assert_eq!(first(&gun, &core(29), int("1e18")), Some(29.into()));
    let on_torus = known("glider").with_rule("B3/S23:T1000,1000".parse().unwrap()).unwrap();
    assert_eq!(first(&on_torus, &Event::changes(Rect::new(-400, 400, 9, 9)), int("1e18")), None);
    let returns = on_torus.watch(&Event::matches(&on_torus, None, None).unwrap(), int("1e18")).unwrap();
    let laps: Vec<_> = returns.take(50).map(|found| found.unwrap().generation).collect();
    assert_eq!(laps, (0..50).map(|lap| Int::from(4000 * lap)).collect::<Vec<_>>());
}

#[test]
fn a_watch_goes_on_after_a_stop_and_after_going_back() {
    let late = Limits::new().deadline(Instant::now());
    let blinker = known("blinker");
    let mut watch = blinker.watch(&Event::changes(blinker.bounds().unwrap()), 1000).unwrap();
    for generation in (1..1000).step_by(2) {
        assert_eq!(watch.next().unwrap().unwrap().generation, generation);
        watch.set_limits(&late);
        assert_eq!(watch.next().unwrap().unwrap_err().kind(), ErrorKind::Deadline);
        assert_eq!(watch.proved_to(), Some(generation.into()));
        watch.set_limits(&Limits::new());
        assert_eq!(watch.cells_at_event().unwrap(), advanced(&blinker, 1));
    }
    assert!(watch.next().is_none());
}

#[test]
fn questions_that_make_no_sense_name_the_cause() {
    let (glider, region) = (known("glider"), Rect::new(0, 0, 2, 2));
    let small = glider.with_rule("B3/S23:T8,8".parse().unwrap()).unwrap();
    for (pattern, event, to, cause) in [
        (&glider, Event::Settles, -1, "go back"),
        (&glider, Event::changes(Rect::new(0, 0, 0, 2)), 9, "positive"),
        (&small, Event::changes(Rect::new(9, 0, 2, 2)), 9, "off the grid"),
        (&glider, Event::Matches { region: region.clone(), cells: glider.clone() }, 9, "within the region"),
        (&glider, Event::Differs { region, other: known("wireworld-clock") }, 9, "cannot be compared"),
    ] {
        let message = pattern.when(&event, to).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

/// The start, the period and the displacement of the first repeat among some generations.
fn first_repeat(rule: &Automaton, states: &[Cells]) -> Option<(usize, usize, (i64, i64))> {
    let mut seen = std::collections::HashMap::new();
    states.iter().enumerate().find_map(|(time, cells)| {
        let (x, y) = cells.keys().next().copied().filter(|_| rule.grid.is_none()).unwrap_or((0, 0));
        let is_odd = rule.table[0] && !rule.table[511] && time % 2 == 1;
        let (earlier, (old_x, old_y)) = seen.insert((moved(cells, (-x, -y)), is_odd), (time, (x, y)))?;
        Some((earlier, time - earlier, (x - old_x, y - old_y)))
    })
}

#[test]
fn settling_agrees_with_the_first_repeat() {
    let mut random = Rng::with_seed(5);
    let mut outcomes = [0; 2];
    for round in 0..120 {
        let mut rule = if round % 2 == 0 { Automaton::life() } else { Automaton::random(&mut random) };
        if round % 2 == 1 || round % 8 == 0 {
            let kind = random.choice(['P', 'T', 'K', 'S']).unwrap();
            rule.grid = Some(Grid { kind, size: (6, 6), on_width: true, shift: 0 });
        }
        let start = rule.soup(&mut random, 2);
        let (last, states) = (random.usize(..200), run(&rule, &start, 270));
        let found = rule.pattern(&start, &Options::new()).when(&Event::Settles, last).unwrap();
        let found = found.map(|found| (found.generation, found.period.unwrap(), found.displacement.unwrap()));
        outcomes[usize::from(found.is_some())] += 1;
        match first_repeat(&rule, &states).filter(|&(start, ..)| start <= last) {
            Some((start, period, by)) if found.is_some() || period <= 64 || start + period <= last => {
                assert_eq!(found, Some((start.into(), period.into(), Point::from(by))), "{}", rule.name());
            }
            Some(_) => {}
            None => assert!(found.is_none_or(|(start, period, _)| start + period > 270), "{}", rule.name()),
        }
    }
    assert!(outcomes[0] > 10 && outcomes[1] > 50, "{outcomes:?}");
}

#[test]
fn what_grows_or_scatters_never_settles_and_machines_halt_when_they_are_known_to() {
    for name in ["Gosper glider gun", "R-pentomino", "puffer 1"] {
        assert_eq!(first(&named(name), &Event::Settles, int("1e15")), None, "{name}");
    }
    assert_eq!(first(&named("diehard"), &Event::Settles, 129), None);
    assert_eq!(first(&named("diehard"), &Event::Settles, 130), Some(130.into()));
    // Marxen and Buntrock's machine takes 47,176,870 steps.
    assert_eq!(first(&known("busy-beaver"), &Event::Settles, 1_000_000), None);
    assert_eq!(first(&known("busy-beaver"), &Event::Settles, int("1e12")), Some(47_176_870.into()));
}
