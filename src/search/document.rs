//! JSON as a tree, in which every quantity is a decimal string.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use json_event_parser::{JsonEvent, JsonParseError, ReaderJsonParser, WriterJsonSerializer};

use crate::error::{Error, Result, excerpt};

/// Deeper than a search's totals go, and shallow enough to recurse over.
const DEEPEST: usize = 16;

pub(super) enum Json {
    Null,
    Flag(bool),
    Text(String),
    List(Vec<Self>),
    Object(Vec<(String, Self)>),
}

impl Json {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn text_or_null(text: Option<impl ToString>) -> Self {
        text.map_or(Self::Null, Self::text)
    }

    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// Numbers are read as text.
    pub fn read(input: impl Read) -> Result<Self> {
        let mut parser = ReaderJsonParser::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(input));
        let mut open: Vec<(String, Self)> = vec![(String::new(), Self::List(Vec::new()))];
        let mut key = String::new();
        while let Some(event) = parser.parse_next() {
            let value = match event.map_err(explain)? {
                JsonEvent::ObjectKey(name) => {
                    key = name.into_owned();
                    continue;
                }
                JsonEvent::StartArray | JsonEvent::StartObject if open.len() > DEEPEST => {
                    return Err(Error::syntax("the JSON is nested too deeply"));
                }
                JsonEvent::StartArray => {
                    open.push((std::mem::take(&mut key), Self::List(Vec::new())));
                    continue;
                }
                JsonEvent::StartObject => {
                    open.push((std::mem::take(&mut key), Self::Object(Vec::new())));
                    continue;
                }
                JsonEvent::EndArray | JsonEvent::EndObject => {
                    let (name, value) = open.pop().expect("the parser matches brackets");
                    key = name;
                    value
                }
                JsonEvent::String(text) | JsonEvent::Number(text) => Self::text(text),
                JsonEvent::Boolean(flag) => Self::Flag(flag),
                JsonEvent::Null => Self::Null,
            };
            match open.last_mut() {
                Some((_, Self::Object(members))) => members.push((std::mem::take(&mut key), value)),
                Some((_, Self::List(items))) => items.push(value),
                _ => unreachable!("only lists and objects are open"),
            }
        }
        match open.pop() {
            Some((_, Self::List(mut documents))) => Ok(documents.pop().unwrap_or(Self::Null)),
            _ => Ok(Self::Null),
        }
    }

    pub fn write(&self) -> Result<String> {
        let mut serializer = WriterJsonSerializer::new(Vec::new());
        self.serialize(&mut serializer)?;
        Ok(String::from_utf8_lossy(&serializer.finish()?).into_owned())
    }

    fn serialize(&self, output: &mut WriterJsonSerializer<Vec<u8>>) -> std::io::Result<()> {
        match self {
            Self::Null => output.serialize_event(JsonEvent::Null),
            Self::Flag(flag) => output.serialize_event(JsonEvent::Boolean(*flag)),
            Self::Text(text) => output.serialize_event(JsonEvent::String(text.into())),
            Self::List(items) => {
                output.serialize_event(JsonEvent::StartArray)?;
                for item in items {
                    item.serialize(output)?;
                }
                output.serialize_event(JsonEvent::EndArray)
            }
            Self::Object(members) => {
                output.serialize_event(JsonEvent::StartObject)?;
                for (key, value) in members {
                    output.serialize_event(JsonEvent::ObjectKey(key.into()))?;
                    value.serialize(output)?;
                }
                output.serialize_event(JsonEvent::EndObject)
            }
        }
    }

    /// Null if there is no such member.
    pub fn get(&self, key: &str) -> &Self {
        let Self::Object(members) = self else { return &Self::Null };
        members.iter().find(|(name, _)| name == key).map_or(&Self::Null, |(_, value)| value)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn text_at(&self, key: &str) -> Result<&str> {
        self.get(key).as_text().ok_or_else(|| Error::syntax(format!("`{key}` is missing, or is no string")))
    }

    pub fn count_at(&self, key: &str) -> Result<u64> {
        let text = self.text_at(key)?;
        text.parse().map_err(|_| Error::syntax(format!("`{key}` is `{}`, which is no count", excerpt(text))))
    }

    /// Calls `read` with each item of a list, and names the item in any error.
    pub fn each_at(&self, key: &str, mut read: impl FnMut(&Self) -> Result<()>) -> Result<()> {
        let Self::List(items) = self.get(key) else {
            return Err(Error::syntax(format!("`{key}` is missing, or is no list")));
        };
        for (number, item) in (1..).zip(items) {
            read(item).map_err(|error| error.context(&format!("item {number} of `{key}`")))?;
        }
        Ok(())
    }
}

fn explain(error: JsonParseError) -> Error {
    match error {
        JsonParseError::Io(error) => error.into(),
        JsonParseError::Syntax(error) => {
            let place = error.location().start;
            Error::syntax(format!("this is not the JSON of a search: {}", error.message()))
                .at(place.line + 1, place.column + 1)
        }
    }
}
