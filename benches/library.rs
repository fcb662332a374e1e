//! The library calls that `race.py` and `cliffs.py` time. It prints a population and seconds.

use std::time::Instant;

use macrolife::{Algorithm, Error, Int, Limits, Pattern, Rect, Universe};

/// The median of repeated steps, or of copies into a board that exists already.
fn time_board(pattern: &Pattern, step: bool) -> Result<(), Error> {
    let source = pattern.to_board(&pattern.rule().subject(pattern.bounds()))?;
    let (mut board, mut seconds) = (source.clone(), Vec::new());
    for _ in 0..51 {
        let started = Instant::now();
        if step {
            macrolife::game_of_life(&mut board)?
        } else {
            board.clone_from(&source)
        }
        seconds.push(started.elapsed().as_secs_f64());
        std::hint::black_box(&mut board);
    }
    seconds.sort_by(f64::total_cmp);
    println!("{} {}", pattern.population(), seconds[25]);
    Ok(())
}

fn looped_algorithm(task: &str) -> Option<Algorithm> {
    match task.strip_prefix("loop-")? {
        "auto" => Some(Algorithm::Auto),
        "hashlife" => Some(Algorithm::Hashlife),
        "dense" => Some(Algorithm::Dense),
        "stream" => Some(Algorithm::Stream),
        "lattice" => Some(Algorithm::Lattice),
        _ => None,
    }
}

/// The median of 51 edits, each followed by a look at the cell and at a small window, between steps.
fn time_edits(pattern: Pattern) -> Result<(), Error> {
    let mut life = Universe::new(pattern)?;
    let mut seconds = Vec::new();
    for at in 0..51 {
        life.advance(1)?;
        let started = Instant::now();
        life.set((at, at), 1 - life.get((at, at)))?;
        std::hint::black_box(life.to_board(&Rect::new(at, at, 32, 32))?);
        seconds.push(started.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    println!("{} {}", life.population(), seconds[25]);
    Ok(())
}

fn main() -> Result<(), Error> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [task, file, numbers @ ..] = &arguments[..] else { return Ok(()) };
    let numbers = numbers.iter().map(|number| number.parse()).collect::<Result<Vec<Int>, _>>()?;
    let pattern = Pattern::open(file)?;
    if task == "step-board" || task == "copy-board" {
        return time_board(&pattern, task == "step-board");
    }
    if task == "edit" {
        return time_edits(pattern);
    }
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
        (_, [generations, step]) if let Some(algorithm) = looped_algorithm(task) => {
            let mut life = Universe::new(pattern.with_limits(Limits::new().algorithm(algorithm)))?;
            let end = life.generation() + generations;
            while *life.generation() < end {
                life.advance(step)?;
            }
            println!("{} {}", life.population(), started.elapsed().as_secs_f64());
            return Ok(());
        }
        ("translate", [dx, dy]) => pattern.translate((dx, dy))?,
        ("crop", [left, top, width, height]) => pattern.crop(&Rect::new(left, top, width, height))?,
        _ => panic!(
            "expected step-board, copy-board, edit, steps N, loop-ALGORITHM N STEP, translate DX DY, or crop LEFT TOP WIDTH HEIGHT"
        ),
    };
    let seconds = started.elapsed().as_secs_f64();
    println!("{} {seconds}", result.population());
    Ok(())
}
