//! Python bindings. They convert values and release the GIL; the logic is all in `macrolife`.

#![forbid(unsafe_code)]

mod board;
mod cells;
mod classes;
mod convert;
mod derived;
mod events;
mod exchange;
mod guarded;
mod pattern;
mod picture;
mod results;
mod search;
mod universe;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::board::{Stepper, rule_text, step_cells, step_lists};
    #[pymodule_export]
    use crate::classes::{Cells, Pattern, Universe};
    #[pymodule_export]
    use crate::convert::whole_number;
    #[pymodule_export]
    use crate::events::Watch;
    #[pymodule_export]
    use crate::search::Search;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
