//! One power-of-two step of a tree: pads it, runs the recursion, and makes room when that unwinds.

use std::time::{Duration, Instant};

use super::hashlife::{BASE_LEVEL, CHUNK, Halt, Job, Step, Worker};
use super::parallel::{Threads, within};
use crate::error::{ErrorKind, Result};
use crate::kernel::Kernel;
use crate::options::Options;
use crate::tree::{Id, Keep, Store, Tree};

/// A step stays on the calling thread until it has run this long.
const ALONE: Duration = Duration::from_micros(500);
/// A step that goes through this many collections is taken to be thrashing.
const MOST_COLLECTIONS: u32 = 32;

/// The trees that must survive a collection: the pattern, then its two layers if it has them.
pub(super) type Roots = [Tree; 3];

/// What a step needs from the engine.
pub(super) struct Context<'a> {
    pub store: &'a mut Store,
    pub roots: &'a mut Roots,
    pub kernel: &'a Kernel,
    pub options: &'a Options,
    pub threads: &'a mut Threads,
    /// Called now and then, with the bytes in use.
    pub heartbeat: &'a mut dyn FnMut(usize),
}

/// Collects, renumbering `roots` and `more`. Returns whether the nodes in flight were kept.
pub(super) fn collect(store: &mut Store, roots: &mut [Tree], more: &mut [Id], keep: Keep<'_>) -> Result<bool> {
    let mut ids: Vec<Id> = roots.iter().map(|tree| tree.root).chain(more.iter().copied()).collect();
    let outcome = store.collect(&mut ids, keep);
    roots.iter_mut().map(|tree| &mut tree.root).chain(more).zip(ids).for_each(|(old, new)| *old = new);
    outcome
}

/// Runs `build`, collecting and trying again if memory runs out.
pub(super) fn with_room<T>(
    store: &mut Store,
    roots: &mut [Tree],
    build: impl Fn(&mut Store, &[Tree]) -> Result<T>,
) -> Result<T> {
    for keep in [Keep::Results(&[]), Keep::Roots] {
        match build(store, roots) {
            Err(error) if error.kind() == ErrorKind::Memory => collect(store, roots, &mut [], keep)?,
            built => return built,
        };
    }
    build(store, roots)
}

/// The same cells, in a square whose result after 2^`exponent` generations holds all of them.
pub(super) fn padded<const N: usize>(store: &mut Store, layers: [Tree; N], exponent: u32) -> Result<([Id; N], u32)> {
    let level = layers.iter().map(|layer| layer.level).fold(exponent + 1, u32::max).max(BASE_LEVEL) + 2;
    let mut square = layers.map(|layer| layer.root);
    for (root, layer) in square.iter_mut().zip(layers) {
        *root = store.pad(layer, level)?.root;
    }
    Ok((square, level))
}

pub(super) struct Jumper {
    worker: Worker,
    /// Whether the last step was long enough to share.
    long: bool,
    /// How many collections the last step took.
    pub collections: u32,
}

impl Jumper {
    pub fn new(kernel: &Kernel) -> Self {
        Self { worker: Worker::new(kernel), long: false, collections: 0 }
    }

    /// Whether no step has been tried yet.
    pub fn is_fresh(&self) -> bool {
        self.worker.work == 0
    }

    /// The result of a square, or `None` if a step this long does not fit in memory, or is still
    /// unfinished at `give_up`. With `frugal`, as little as possible is in flight at once.
    pub fn result<const N: usize>(
        &mut self,
        context: &mut Context<'_>,
        (mut square, level): ([Id; N], u32),
        step: Step,
        frugal: bool,
        give_up: Option<Instant>,
    ) -> Result<Option<[Tree; N]>> {
        let Context { store, roots, kernel, options, threads, heartbeat } = context;
        let started = Instant::now();
        self.collections = 0;
        loop {
            let alone = !self.long && started.elapsed() < ALONE;
            let crew = if alone || frugal { None } else { threads.crew(options.thread_count()) };
            let pause_at = if alone { started + ALONE } else { Instant::now() + Duration::from_millis(200) };
            let pause_at = give_up.map_or(pause_at, |moment| moment.min(pause_at));
            // Buffers grow with the chunk, and must stay a small part of the cap on any number of threads.
            let chunk = if frugal { 1 } else { ((store.budget >> 18) / options.thread_count()).clamp(8, CHUNK) };
            let job = Job { store, kernel, options, step, chunk, pause_at, crew, halted: false.into() };
            self.worker.in_flight.clear();
            let halt = match within(crew, || self.worker.result(&job, level, square)) {
                Ok(result) => {
                    self.long = started.elapsed() > ALONE;
                    return Ok(Some(result.map(|root| Tree { root, level: level - 1 })));
                }
                Err(halt) => halt,
            };
            crew.inspect(|crew| crew.take_in_flight(&mut self.worker.in_flight));
            options.check()?;
            heartbeat(store.bytes());
            if give_up.is_some_and(|moment| Instant::now() >= moment) {
                return Ok(None);
            }
            if halt == Halt::Full && !within(crew, || store.grow())? {
                self.collections += 1;
                // Unwinding lists the innermost slots first; the outermost took the most work.
                self.worker.in_flight.reverse();
                let keep = Keep::Results(&self.worker.in_flight);
                let kept = within(crew, || collect(store, &mut roots[..], &mut square, keep))?;
                if !kept || self.collections > MOST_COLLECTIONS {
                    return Ok(None);
                }
            }
        }
    }
}
