//! The names of enums. The command, Python, JavaScript and JSON all take them from here.

use crate::error::{Error, ErrorKind, excerpt};

/// Gives an enum `NAMES`, `Display`, `FromStr` and, with that feature, `serde`'s traits. `$what` names it in errors.
/// What follows a `|` is another name that is read.
macro_rules! names {
    ($type:ident, $what:literal, { $($variant:ident => $name:literal $(| $alias:literal)*),* $(,)? }) => {
        impl $type {
            /// What each value displays as, and is parsed from.
            pub const NAMES: &'static [&'static str] = &[$($name),*];
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $name),* })
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::error::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                $(if [$name $(, $alias)*].iter().any(|name| text.trim().eq_ignore_ascii_case(name)) {
                    return Ok(Self::$variant);
                })*
                Err($crate::names::unknown($what, text, Self::NAMES))
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use names;

pub(crate) fn unknown(what: &str, text: &str, names: &[&str]) -> Error {
    Error::invalid(format!("{what} must be one of {}, not `{}`", names.join(", "), excerpt(text)))
}

names!(ErrorKind, "the kind of error", {
    Io => "io",
    Syntax => "syntax",
    Rule => "rule",
    Invalid => "invalid",
    TooLarge => "too_large",
    Memory => "memory",
    Deadline => "deadline",
    Cancelled => "cancelled",
});
