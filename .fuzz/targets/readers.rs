//! Any bytes give a pattern or an error, and a pattern survives being written and read.

#![no_main]

use macrolife::{Format, Options, Pattern};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options::new().memory(64 << 20);
    let Ok(pattern) = Pattern::read(bytes, &options) else { return };
    let small = pattern.population() < 10_000;
    for format in [Format::Macrocell, Format::Rle].into_iter().take(1 + usize::from(small)) {
        let mut text = Vec::new();
        if pattern.write(&mut text, format).is_ok() {
            let again = Pattern::read(&text[..], &Options::new()).unwrap();
            assert_eq!((&again, again.rule(), again.generation()), (&pattern, pattern.rule(), pattern.generation()));
        }
    }
});
