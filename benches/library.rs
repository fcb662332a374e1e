//! The library calls that `race.py` times against the peers. It prints a population and seconds.

use std::time::Instant;

use macrolife::{Error, Int, Pattern, Rect, Universe};

fn main() -> Result<(), Error> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [task, file, numbers @ ..] = &arguments[..] else { return Ok(()) };
    let numbers = numbers.iter().map(|number| number.parse()).collect::<Result<Vec<Int>, _>>()?;
    let pattern = Pattern::open(file)?;
    let started = Instant::now();
    let result = match (task.as_str(), &numbers[..]) {
        ("steps", [generations]) => {
            let mut life = Universe::new(pattern)?;
            while life.generation() < generations {
                life.advance(1)?;
                std::hint::black_box(life.population());
            }
            life.into_pattern()?
        }
        ("translate", [dx, dy]) => pattern.translate((dx, dy))?,
        ("crop", [left, top, width, height]) => pattern.crop(&Rect::new(left, top, width, height))?,
        _ => panic!("expected steps N, translate DX DY, or crop LEFT TOP WIDTH HEIGHT"),
    };
    let seconds = started.elapsed().as_secs_f64();
    println!("{} {seconds}", result.population());
    Ok(())
}
