//! The arguments that subcommands share, and reading and writing patterns by them.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use macrolife::{Algorithm, Error, Format, Int, Limits, Options, OutputFile, Pattern, Point, Rect, Rule};

use crate::console::{self, Exit, Outcome, shown};
use crate::signals;
use crate::summary::Summary;

pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// The path with its folder and any links resolved, as far as it exists.
fn resolved(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    absolute.canonicalize().ok().or_else(|| Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?)))
}

pub fn is_same_file(first: &Path, second: &Path) -> bool {
    resolved(first).is_some_and(|first| Some(first) == resolved(second))
}

pub fn count(text: &str) -> Result<Int, String> {
    Some(integer(text)?).filter(|count| *count >= 0).ok_or_else(|| "it must not be negative".into())
}

pub fn positive(text: &str) -> Result<Int, String> {
    Some(integer(text)?).filter(|count| *count > 0).ok_or_else(|| "it must be positive".into())
}

pub fn integer(text: &str) -> Result<Int, String> {
    text.parse().map_err(|error: macrolife::Error| error.to_string())
}

fn integers<const N: usize>(text: &str, separators: &[char], form: &str) -> Result<[Int; N], String> {
    text.split(separators)
        .map(integer)
        .collect::<Result<Vec<_>, _>>()?
        .try_into()
        .map_err(|_| format!("expected {form}"))
}

pub fn point(text: &str) -> Result<Point, String> {
    integers(text, &[','], "X,Y").map(|[x, y]| Point { x, y })
}

/// `WxH`, or one number for a square.
pub fn size(text: &str) -> Result<Point, String> {
    let [x, y] = integers(text, &['x', 'X', ','], "WIDTHxHEIGHT")
        .or_else(|error| integer(text).map(|side| [side.clone(), side]).map_err(|_| error))?;
    if x > 0 && y > 0 { Ok(Point { x, y }) } else { Err("both sides must be positive".into()) }
}

pub fn rect(text: &str) -> Result<Rect, String> {
    let [left, top, width, height] = integers(text, &[','], "LEFT,TOP,WIDTH,HEIGHT")?;
    if width > 0 && height > 0 {
        Ok(Rect { left, top, width, height })
    } else {
        Err("the width and height must be positive".into())
    }
}

/// `90s`, `10m`, `1h30m`, or a number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    if let Some(seconds) = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
        return Ok(seconds);
    }
    let is_too_long = |unit: &&str| ["M", "month", "months", "y", "yr", "yrs", "year", "years"].contains(unit);
    if let Some(unit) = text.split(|symbol: char| !symbol.is_alphabetic()).find(is_too_long) {
        let meaning = if unit.starts_with('y') { "years" } else { "months" };
        return Err(format!("`{unit}` stands for {meaning}, which are not taken; use s, m (minutes), h or d"));
    }
    humantime::parse_duration(text).map_err(|error| error.to_string())
}

fn folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or_else(|| "it is not a folder".into())
}

/// A parser for one of the library's enums, which also tells the help and the shell its names.
pub fn named<T: FromStr<Err = Error> + Clone + Send + Sync + 'static>(
    names: &'static [&str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

#[derive(Args)]
#[command(next_help_heading = "Rule and limits")]
pub struct Settings {
    /// Use this rule, whatever the file says: B36/S23, HighLife, 345/2/4, B3/S23:T100,80, WireWorld
    #[arg(long)]
    rule: Option<String>,
    /// Look for rule files here first; then beside the pattern, in $MACROLIFE_RULES and in Golly's folders
    #[arg(long, value_name = "DIR", value_parser = folder)]
    rules: Vec<PathBuf>,
    /// A hard cap on memory, such as 512MiB or 8G [default: half of what there is]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    memory: Option<u64>,
    /// Stop after this long, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Force one way of stepping; the cells are the same
    #[arg(long, value_name = "NAME", default_value_t, value_parser = named::<Algorithm>(Algorithm::NAMES))]
    algorithm: Algorithm,
    #[arg(skip = Instant::now())]
    started: Instant,
}

impl Settings {
    pub fn deadline(&self) -> Option<Instant> {
        self.started.checked_add(self.time_limit?)
    }

    /// The items of a long listing, up to a signal or the time limit.
    pub fn in_time<T, I: Iterator<Item = T>>(&self, items: I) -> impl Iterator<Item = Outcome<T>> + use<T, I> {
        /// So many take a moment, so a short listing is finished whatever the time.
        const ITEMS_PER_CHECK: usize = 1024;

        let deadline = self.deadline();
        items.enumerate().map(move |(number, item)| {
            let is_checked = (number + 1).is_multiple_of(ITEMS_PER_CHECK);
            if is_checked && signals::received().is_some() {
                return Err(Exit::interrupted());
            }
            if is_checked && deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Exit { code: console::LIMIT, ..Exit::failure("the time limit was reached") });
            }
            Ok(item)
        })
    }

    pub fn rule(&self) -> Outcome<Option<Rule>> {
        Ok(self.rule.as_ref().map(|rule| Rule::parse_with(rule, &self.options())).transpose()?)
    }

    pub fn limits(&self) -> Limits {
        let limits =
            Limits::new().deadline(self.deadline()).threads(self.threads.unwrap_or(0).into()).algorithm(self.algorithm);
        self.memory.into_iter().fold(limits, Limits::memory)
    }

    /// A pattern that was made from another, under the time limit again.
    pub fn limited(&self, pattern: Pattern) -> Pattern {
        pattern.with_limits(self.limits())
    }

    pub fn options(&self) -> Options {
        let options = self.rules.iter().fold(Options::new().limits(self.limits()), Options::rules);
        self.rule.iter().fold(options, Options::rule_name)
    }

    /// Reads a file, standard input, or a pattern that stands in place of a file's name.
    pub fn load(&self, file: &Path) -> Outcome<Pattern> {
        load(file, &self.options())
    }

    /// From now on a signal does not end the process, but stops the work under these options.
    pub fn cancellable_options(&self) -> Options {
        let options = self.options().cancel_token(signals::token());
        signals::defer();
        options
    }

    /// Reads several patterns, which share the memory.
    pub fn load_all(&self, files: &[&PathBuf]) -> Outcome<Vec<Pattern>> {
        if files.iter().filter(|file| is_standard(file)).count() > 1 {
            return Err(Exit::usage("only one pattern can come from standard input"));
        }
        let options = self.options();
        let each = self
            .memory
            .map_or_else(|| options.clone(), |bytes| options.clone().memory(bytes / files.len().max(1) as u64));
        let explain_share = |mut exit: Exit| {
            if let (Some(message), Some(_), console::LIMIT) = (&mut exit.message, self.memory, exit.code)
                && files.len() > 1
            {
                *message += &format!(" (the {} files share the limits, and --memory is split evenly)", files.len());
            }
            exit
        };
        files.iter().map(|file| Ok(self.limited(load(file, &each).map_err(explain_share)?))).collect()
    }
}

pub fn load(file: &Path, options: &Options) -> Outcome<Pattern> {
    let pattern = if is_standard(file) {
        Pattern::read_from(std::io::stdin().lock(), "/dev/stdin", options)?
    } else {
        Pattern::open_with(file, options)?
    };
    console::notes(pattern.notes());
    Ok(pattern)
}

/// Where a pattern goes. It has been checked, so that no work is done for nothing.
pub struct Target<'a> {
    pub path: &'a Path,
    pub format: Format,
}

impl<'a> Target<'a> {
    /// `standard` is the format for standard output where none is named.
    pub fn new(path: &'a Path, format: Option<Format>, standard: Format, json: bool) -> Outcome<Self> {
        if !is_standard(path) {
            let format = format.map_or_else(|| Format::from_path(path), Ok)?;
            OutputFile::check(path)?;
            return Ok(Self { path, format });
        }
        if json {
            return Err(Exit::usage("--json and the pattern cannot both go to standard output; name a file with -o"));
        }
        Ok(Self { path, format: format.unwrap_or(standard) })
    }

    /// Fails if the format could not hold what a run under this rule may give.
    pub fn check_states(&self, rule: &Rule) -> Outcome {
        if self.format.states() < rule.states() {
            return Err(Exit::failure(format!(
                "{} cannot hold the states of {rule}; use RLE or macrocell",
                self.format
            )));
        }
        Ok(())
    }

    /// Fails if this is the file of one of the inputs, and holds more than that pattern.
    pub fn check_against(&self, inputs: &[Pattern]) -> Outcome {
        Ok(inputs.iter().try_for_each(|input| input.check_overwrite(self.path, self.format))?)
    }

    /// Fails if this is the file of one of the inputs, and the result lacks some of its comments.
    pub fn check_comments(&self, inputs: &[Pattern], result: &Pattern) -> Outcome {
        let kept: HashSet<_> = result.comments().collect();
        let mut comments = inputs.iter().filter(|input| input.is_from(self.path)).flat_map(Pattern::comments);
        if comments.all(|comment| kept.contains(comment)) { Ok(()) } else { Err(self.refusal("its comments")) }
    }

    pub fn refusal(&self, lost: &str) -> Exit {
        let path = shown(self.path);
        Exit::failure(format!("{path}: saving over a file that was read would lose {lost}; save under another name"))
    }

    /// Stops at a signal or the time limit, and then leaves any previous file as it was.
    pub fn write(&self, pattern: &Pattern) -> Outcome {
        if is_standard(self.path) {
            let write = |stdout: &mut dyn Write| pattern.write_with(stdout, self.format, pattern.limits());
            return console::to_stdout(write).map(console::notes);
        }
        let limits = pattern.limits().clone().cancel_token(signals::cancel_token());
        let saved = pattern.save_with(self.path, self.format, &limits);
        signals::stop_deferring();
        Ok(saved.map(console::notes)?)
    }
}

/// The output of a subcommand that makes a pattern, and can be piped into the next.
#[derive(Args)]
pub struct Product {
    /// Where to write the result; the extension names the format
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// The format to write: rle, macrocell, plaintext or life106 [default for `-`: macrocell]
    #[arg(long)]
    format: Option<Format>,
    /// Print the result's summary as JSON; needs -o
    #[arg(long)]
    json: bool,
}

impl Product {
    /// Reads the files, and writes what `make` makes of their patterns.
    pub fn deliver(
        &self,
        settings: &Settings,
        files: &[&PathBuf],
        make: impl FnOnce(&[Pattern]) -> Result<Pattern, Error>,
    ) -> Outcome {
        let target = Target::new(&self.output, self.format, Format::Macrocell, self.json)?;
        let inputs = settings.load_all(files)?;
        target.check_against(&inputs)?;
        let mut pattern = make(&inputs)?;
        // A combination has no name, but a file that is changed in place keeps its own.
        if let Some(name) = inputs.iter().find(|input| input.is_from(target.path)).and_then(Pattern::name) {
            pattern = pattern.with_name(pattern.name().unwrap_or(name));
        }
        let pattern = settings.limited(pattern);
        target.check_comments(&inputs, &pattern)?;
        target.write(&pattern)?;
        if is_standard(&self.output) { Ok(()) } else { Summary::of_pattern(&pattern).print(self.json) }
    }
}
