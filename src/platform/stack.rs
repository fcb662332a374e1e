//! Recursion over trees that are too deep for one stack.

/// The stack is checked once in this many levels.
const LEVELS_PER_CHECK: u32 = 16;
/// More than that many levels of any recursion take. Unoptimised frames are several times as large.
const RED_ZONE: usize = if cfg!(unoptimised) { 1 << 20 } else { 256 << 10 };
const NEW_STACK: usize = 8 * RED_ZONE;

/// Runs one level of a recursion over a tree, on a fresh stack if this one is running out.
#[inline(always)]
pub(crate) fn deeper<T>(level: u32, recurse: impl FnOnce() -> T) -> T {
    if level.is_multiple_of(LEVELS_PER_CHECK) { stacker::maybe_grow(RED_ZONE, NEW_STACK, recurse) } else { recurse() }
}

/// Whether [`deeper`] would take a fresh stack. A hot recursion that asks first keeps its frames small.
#[inline(always)]
pub(crate) fn is_running_out(level: u32) -> bool {
    level.is_multiple_of(LEVELS_PER_CHECK) && stacker::remaining_stack().is_some_and(|left| left < RED_ZONE)
}
