//! The one loop by which work is tried again after room has been made for it.

use crate::error::{ErrorKind, Result};

/// Runs `attempt` until it succeeds. After each failure, `make_room` grows a table or frees something, or else gives up
/// with the error to report.
#[inline(always)]
pub(crate) fn retry_with_room<State: ?Sized, T, Failure, Fatal>(
    state: &mut State,
    mut attempt: impl FnMut(&mut State) -> Result<T, Failure>,
    mut make_room: impl FnMut(&mut State, Failure) -> Result<(), Fatal>,
) -> Result<T, Fatal> {
    loop {
        match attempt(state) {
            Ok(done) => return Ok(done),
            Err(failure) => make_room(state, failure)?,
        }
    }
}

/// The same for work that fails with an `Error`. Each time that memory runs out, the next of the `remedies` is applied,
/// which says whether it has freed anything.
pub(crate) fn retry_with_remedies<State: ?Sized, T, Remedy>(
    state: &mut State,
    attempt: impl FnMut(&mut State) -> Result<T>,
    remedies: impl IntoIterator<Item = Remedy>,
    mut apply: impl FnMut(&mut State, Remedy) -> bool,
) -> Result<T> {
    let mut remedies = remedies.into_iter();
    retry_with_room(state, attempt, |state, error| {
        let has_helped =
            error.kind() == ErrorKind::Memory && remedies.next().is_some_and(|remedy| apply(state, remedy));
        if has_helped { Ok(()) } else { Err(error) }
    })
}
