//! Any text gives a rule or an error, and a rule's canonical name is read as that rule.

#![no_main]

use macrolife::Rule;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(rule) = text.parse::<Rule>() {
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
});
