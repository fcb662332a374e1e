//! The `macrolife` command. It uses only the library's public API.

mod advance;
mod algebra;
mod args;
mod census;
mod checkpoints;
mod console;
mod convert;
mod diff;
mod find;
mod forecast;
mod heaps;
mod identify;
mod json;
mod picture;
mod plot;
mod render;
mod report;
mod rescue;
mod run;
mod search;
mod series;
mod signals;
mod summary;
mod view;
mod when;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use console::Outcome;

/// A fast, exact Hashlife engine for huge and infinite Game of Life patterns.
///
/// FILE is a pattern in any common format, `-` for standard input, an apgcode, a line of RLE, or a name such as `pulsar`.
/// Numbers are exact and of any size: 1000000000, 1_000_000_000, 1e9, 10^9 or 2^30.
#[derive(Parser)]
#[command(name = "macrolife", version, max_term_width = 100)]
#[command(after_long_help = "Exit codes: 0 success, 1 bad input or I/O, 2 usage, 3 time or memory limit, \
    4 `diff` found a difference, 129 SIGHUP, 130 SIGINT, 143 SIGTERM.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Advance a pattern by any number of generations
    Run(run::Run),
    /// Show a pattern's rule, generation, population and bounding box
    Info(convert::Info),
    /// Write a pattern in another format
    Convert(convert::Convert),
    /// Say what a pattern is: still life, oscillator, spaceship, gun, puffer, rake or methuselah
    Identify(identify::Identify),
    /// Find the generation at which a region changes, matches or differs, or the pattern settles
    When(when::When),
    /// Count the objects that a pattern settles into
    Census(census::Census),
    /// Count the objects that many seeded soups settle into
    Search(search::SearchArgs),
    /// Stream population and bounding box over time, or plot them
    Series(series::Series),
    /// Draw a pattern as a PNG, an SVG, an animated GIF or text
    Render(render::Render),
    /// Watch and edit a pattern in the terminal
    View(view::View),
    /// Rotate, reflect and translate a pattern
    Transform(algebra::Transform),
    /// Keep the cells within a rectangle
    Crop(algebra::Crop),
    /// Take the union, intersection, difference or xor of patterns
    Combine(algebra::Combine),
    /// Find every occurrence of one pattern in another
    Find(find::Find),
    /// Replace every occurrence of one pattern in another
    Replace(find::Replace),
    /// Take spaceships and other periodic objects back in time
    Rewind(algebra::Rewind),
    /// Replace each cell by an on or off tile
    Metafy(algebra::Metafy),
    /// Make a seeded random soup
    Soup(algebra::Soup),
    /// Compare two patterns cell by cell; exit 4 if they differ
    Diff(diff::Diff),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "macrolife", &mut script);
    console::print(String::from_utf8_lossy(&script).trim_end())
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    heaps::share_if_addresses_are_limited();
    signals::install();
    console::exit_code(match command {
        Command::Run(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Convert(command) => command.run(),
        Command::Identify(command) => command.run(),
        Command::When(command) => command.run(),
        Command::Census(command) => command.run(),
        Command::Search(command) => command.run(),
        Command::Series(command) => command.run(),
        Command::Render(command) => command.run(),
        Command::View(command) => command.run(),
        Command::Transform(command) => command.run(),
        Command::Crop(command) => command.run(),
        Command::Combine(command) => command.run(),
        Command::Find(command) => command.run(),
        Command::Replace(command) => command.run(),
        Command::Rewind(command) => command.run(),
        Command::Metafy(command) => command.run(),
        Command::Soup(command) => command.run(),
        Command::Diff(command) => command.run(),
        Command::Completions { shell } => completions(shell),
    })
}
