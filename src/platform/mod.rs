//! What depends on the operating system: the clock, memory, threads, the stack and files.

pub(crate) mod clock;
pub(crate) mod encoding;
pub(crate) mod files;
pub(crate) mod folders;
pub(crate) mod lock;
pub(crate) mod memory;
pub(crate) mod output;
pub(crate) mod stack;
pub(crate) mod threads;

/// WebAssembly has no files, threads or mappings of memory.
pub(crate) const HAS_SYSTEM: bool = !cfg!(target_family = "wasm");
