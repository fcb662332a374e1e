//! Criterion benchmarks of the kernels, the engine, the parser and the board step.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use macrolife::{Algorithm, Format, Options, Pattern, Rect, Universe, game_of_life};

fn soup(side: u32, options: &Options) -> Pattern {
    Pattern::soup(&Rect::new(0, 0, side, side), 0.5, 1, options).unwrap()
}

fn bench_advance(bencher: &mut criterion::Bencher<'_>, pattern: &Pattern, generations: u64) {
    let start = || Universe::new(pattern.clone()).unwrap();
    bencher.iter_batched_ref(start, |life| life.advance(generations).unwrap(), BatchSize::LargeInput);
}

/// A young soup keeps every tile awake, so the dense stepper spends its time in the kernel.
fn kernel(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernel");
    group.throughput(Throughput::Elements(512 * 512 * 200));
    for rule in ["B3/S23", "B36/S23", "B3/S2-i34q", "345/2/4"] {
        let pattern = soup(512, &Options::new().rule(rule.parse().unwrap()).algorithm(Algorithm::Dense).threads(1));
        group.bench_function(rule, |bencher| bench_advance(bencher, &pattern, 200));
    }
}

fn engine(criterion: &mut Criterion) {
    let options = Options::new().algorithm(Algorithm::Hashlife).threads(1);
    for name in ["gosper-glider-gun", "acorn", "lidka"] {
        let pattern = Pattern::open_with(format!("patterns/{name}.rle"), &options).unwrap();
        criterion.bench_function(&format!("engine/{name}"), |bencher| bench_advance(bencher, &pattern, 1_000_000_000));
    }
}

fn parser(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parser");
    for format in [Format::Rle, Format::Macrocell] {
        let mut text = Vec::new();
        soup(2048, &Options::new()).write(&mut text, format).unwrap();
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(format.to_string(), |bencher| {
            bencher.iter(|| Pattern::read(&text[..], &Options::new()).unwrap())
        });
    }
}

fn board(criterion: &mut Criterion) {
    let mut board = soup(4096, &Options::new()).to_board(&Rect::new(0, 0, 4096, 4096)).unwrap();
    let mut copy = board.clone();
    criterion.bench_function("board/copy", |bencher| bencher.iter(|| black_box(&mut copy).clone_from(&board)));
    criterion
        .bench_function("board/game_of_life", |bencher| bencher.iter(|| game_of_life(black_box(&mut board)).unwrap()));
}

criterion_group!(benches, kernel, engine, parser, board);
criterion_main!(benches);
