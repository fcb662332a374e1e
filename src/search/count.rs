//! Counts in JSON.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::excerpt;
use crate::number::Int;

/// It is written as every [`Int`] is, in a string. A number is read too.
#[derive(Clone, Copy)]
pub(super) struct Count(pub u64);

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Int::from(self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map(Self).map_err(|_| de::Error::custom(format!("`{}` is no count", excerpt(&text))))
    }
}

pub(super) mod as_optional_count {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::search::count::Count;

    pub fn serialize<S: Serializer>(count: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
        count.map(Count).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
        Ok(Option::<Count>::deserialize(deserializer)?.map(|count| count.0))
    }
}

pub(super) mod as_count {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::search::count::Count;

    pub fn serialize<S: Serializer>(count: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        Count(*count).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        Ok(Count::deserialize(deserializer)?.0)
    }
}
