//! Results as JSON on standard output. Their keys are those of the library's `serde` types.

use std::cell::{Cell, RefCell};
use std::io::{self, BufWriter, Write};

use serde::ser::{Error as _, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::console::{self, Exit, Outcome};

/// Prints one value on a line.
pub fn print(value: &impl Serialize) -> Outcome {
    console::to_stdout(|stdout| {
        let mut output = BufWriter::new(stdout);
        serde_json::to_writer(&mut output, value).map_err(io::Error::from)?;
        writeln!(output)?;
        Ok(output.flush()?)
    })
}

/// A list that is made as it is printed, so that it may be of any length.
pub struct Listing<I> {
    items: RefCell<I>,
    failure: Cell<Option<Exit>>,
}

impl<I> Listing<I> {
    pub fn new(items: I) -> Self {
        Self { items: items.into(), failure: None.into() }
    }

    /// Prints a value that holds this list. If an item fails, that is the outcome.
    pub fn print_within(&self, value: &impl Serialize) -> Outcome {
        print(value).map_err(|exit| self.failure.take().unwrap_or(exit))
    }
}

impl<T: Serialize, I: Iterator<Item = Outcome<T>>> Serialize for Listing<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for item in &mut *self.items.borrow_mut() {
            let item = item.map_err(|exit| {
                self.failure.set(Some(exit));
                S::Error::custom("the list was stopped")
            });
            list.serialize_element(&item?)?;
        }
        list.end()
    }
}
