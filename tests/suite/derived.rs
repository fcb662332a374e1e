//! What a result keeps of the limits and options that it was made under.

use std::time::{Duration, Instant};

use macrolife::{CancelToken, ErrorKind, Limits, Options, Pattern, Rect, Search, Symmetry, Universe};

use crate::{known, named};

fn failure_of_run(pattern: &Pattern, generations: u64) -> Option<ErrorKind> {
    Universe::new(pattern.clone()).and_then(|mut life| life.advance(generations)).err().map(|error| error.kind())
}

#[test]
fn a_stop_binds_only_the_value_that_it_was_given_to() {
    let token = CancelToken::new();
    let gun = known("gosper-glider-gun").with_limits(Limits::new().cancel_token(token.clone()));
    let late = known("glider").with_limits(Limits::new().deadline(Instant::now()));
    let results = [
        gun.translate((1, 1)).unwrap(),
        gun.crop(&Rect::new(0, 0, 20, 20)).unwrap(),
        gun.union(&named("block")).unwrap(),
        gun.find(&named("block")).unwrap(),
        gun.identify().unwrap().emits.remove(0).pattern,
        Universe::new(gun.clone()).unwrap().into_pattern().unwrap(),
        Universe::new(late.clone()).unwrap().to_pattern().unwrap(),
    ];
    token.cancel();
    assert_eq!(failure_of_run(&gun, 100), Some(ErrorKind::Cancelled));
    assert_eq!(failure_of_run(&late, 100), Some(ErrorKind::Deadline));
    assert_eq!(results.map(|result| failure_of_run(&result, 100)), [None; 7]);
}

#[test]
fn every_result_keeps_the_cap() {
    let deadline = Instant::now() + Duration::from_secs(3600);
    let options = Options::new().memory(8 << 20).deadline(deadline);
    let open = |name| Pattern::open_with(name, &options).unwrap();
    let mut search = Search::new("k", Symmetry::default(), &options).unwrap();
    search.run(0..2, |_| {}).unwrap();
    let large = Pattern::soup(&Rect::new(0, 0, 9000, 9000), 0.5, 1, &Options::new()).unwrap();
    for result in [
        open("block").translate((1, 1)).unwrap(),
        open("r-pentomino").census().unwrap().objects.remove(0).pattern,
        open("gosper glider gun").identify().unwrap().emits.remove(0).pattern,
        search.objects().unwrap().remove(0).pattern,
    ] {
        assert_eq!(result.union(&large).unwrap_err().kind(), ErrorKind::Memory);
    }
}
