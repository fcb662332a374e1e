//! A model of what more cores than the machine has would gain on the marathons. `docs/performance.md` has the method.

use std::path::Path;

use super::{Limits, Pattern, Universe};
use crate::engine::Algorithm;
use crate::limits::Work;

const THREADS: [usize; 3] = [2, 8, 32];

/// The time that a job would take with a core for each thread, in counted work, and its final population.
fn modelled(pattern: &Pattern, generations: u64, algorithm: Algorithm, threads: usize) -> (Work, String) {
    let mut life = Universe::new(pattern.clone()).unwrap();
    life.set_limits(Limits::new().algorithm(algorithm).threads(threads));
    let limits = life.engine.settings.limits.clone();
    life.advance(generations).unwrap();
    (limits.work() - life.engine.overlapped_work(), life.population().to_string())
}

#[test]
#[ignore = "takes minutes, and needs the folder of the large workloads in $WORKLOADS"]
fn the_marathons_end_alike_on_any_number_of_threads() {
    let folder = std::env::var_os("WORKLOADS").expect("$WORKLOADS names the folder");
    let list = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/workloads.tsv")).unwrap();
    for line in list.lines() {
        let [file, suites, power, population] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        let algorithm = match suites {
            "marathons" => Algorithm::Auto,
            "marathons lattice" => Algorithm::Hashlife,
            _ => continue,
        };
        let generations = 1 << power.trim_start_matches("2^").parse::<u32>().unwrap();
        let pattern = Pattern::open(Path::new(&folder).join(file)).unwrap();
        let (alone, _) = modelled(&pattern, generations, algorithm, 1);
        let gains = THREADS.map(|threads| {
            let (time, found) = modelled(&pattern, generations, algorithm, threads);
            assert_eq!(found, population, "{file} on {threads} threads");
            format!("{:.1}x", alone as f64 / time as f64)
        });
        println!("| {file} | {} |", gains.join(" | "));
    }
}
