//! JSON as a tree, in which every quantity is a decimal string.

use std::io::{Read, Write};

use json_event_parser::{JsonEvent, JsonParseError, ReaderJsonParser, WriterJsonSerializer};

use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::limits::JobLimits;

/// Deeper than a search's totals go, and shallow enough to recurse over.
const DEEPEST: usize = 16;
/// The list that holds the document, its object, and a list in that.
const DEPTH_OF_ITEMS: usize = 3;
/// A key or a value in the tree, apart from its text.
const EVENT_BYTES: usize = 80;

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

    /// Numbers are read as text. Each item of a list in the outermost object is offered to `take`, with what has been
    /// read of that object and the list's key. Those that it takes are left out, so that they are never all in memory.
    pub fn read(
        input: impl Read,
        limits: &JobLimits,
        mut take: impl FnMut(&Self, &str, &Self) -> Result<bool>,
    ) -> Result<Self> {
        let mut lease = limits.budget.half().lease("the JSON");
        let mut bytes_before_item = 0;
        let mut parser = ReaderJsonParser::new(crate::platform::encoding::as_utf8(input)?);
        let mut open: Vec<(String, Self)> = vec![(String::new(), Self::List(Vec::new()))];
        let mut key = String::new();
        while let Some(event) = parser.parse_next() {
            let event = event.map_err(explain)?;
            if open.len() == DEPTH_OF_ITEMS {
                limits.check()?;
                bytes_before_item = lease.bytes();
            }
            let text_bytes = match &event {
                JsonEvent::ObjectKey(text) | JsonEvent::String(text) | JsonEvent::Number(text) => text.len(),
                _ => 0,
            };
            lease.resize(lease.bytes() + EVENT_BYTES + text_bytes)?;
            let value = match event {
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
            if let [_, (_, outermost), (list, Self::List(_))] = &open[..]
                && take(outermost, list, &value)?
            {
                lease.set(bytes_before_item);
                continue;
            }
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

    fn serialize(&self, output: &mut WriterJsonSerializer<impl Write>) -> std::io::Result<()> {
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
            read(item).map_err(|error| in_item(error, number, key))?;
        }
        Ok(())
    }
}

pub(super) fn in_item(error: Error, number: u64, list: &str) -> Error {
    if error.kind() == ErrorKind::Memory { error } else { error.context(&format!("item {number} of `{list}`")) }
}

/// Writes an object a member at a time.
pub(super) struct ObjectWriter<W: Write>(WriterJsonSerializer<W>);

impl<W: Write> ObjectWriter<W> {
    pub fn new(output: W) -> Result<Self> {
        let mut serializer = WriterJsonSerializer::new(output);
        serializer.serialize_event(JsonEvent::StartObject)?;
        Ok(Self(serializer))
    }

    pub fn member(&mut self, key: &str, value: Json) -> Result<()> {
        self.0.serialize_event(JsonEvent::ObjectKey(key.into()))?;
        Ok(value.serialize(&mut self.0)?)
    }

    pub fn list(&mut self, key: &str, items: impl Iterator<Item = Result<Json>>) -> Result<()> {
        self.0.serialize_event(JsonEvent::ObjectKey(key.into()))?;
        self.0.serialize_event(JsonEvent::StartArray)?;
        for item in items {
            item?.serialize(&mut self.0)?;
        }
        Ok(self.0.serialize_event(JsonEvent::EndArray)?)
    }

    pub fn finish(mut self) -> Result<()> {
        self.0.serialize_event(JsonEvent::EndObject)?;
        Ok(self.0.finish()?.flush()?)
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
