//! All that is known about a pattern apart from its cells.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::printable;
use crate::number::Int;
use crate::rule::Rule;

/// A comment with a figure and one of these words may be about cells that a run or an edit then changes.
const WORDS_OF_MEASURE: [&str; 8] = ["generation", "gen", "population", "pop", "cells", "box", "bbox", "size"];
/// The line that is added below such comments, up to its number.
const DATING_LINE: &str = "The comments above describe the pattern as it was at generation ";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Name,
    Author,
    Other,
}

/// One line, free of control characters.
#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub subject: Subject,
    pub text: String,
}

impl Comment {
    fn may_go_out_of_date(&self) -> bool {
        let is_measure = |word: &str| WORDS_OF_MEASURE.iter().any(|measure| word.eq_ignore_ascii_case(measure));
        self.subject == Subject::Other
            && self.text.contains(|symbol: char| symbol.is_ascii_digit())
            && self.text.split(|symbol: char| !symbol.is_alphabetic()).any(is_measure)
    }
}

/// The file that a pattern was read from, and what would be lost by saving over it.
#[derive(Debug)]
pub(crate) struct SourceFile {
    /// With all links resolved.
    pub path: PathBuf,
    /// The first thing in the file that is no part of the pattern.
    pub unread: Option<&'static str>,
    pub has_position: bool,
    pub has_generation: bool,
}

impl SourceFile {
    pub fn is_at(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|resolved| resolved == self.path)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Metadata {
    pub rule: Rule,
    pub generation: Int,
    pub comments: Vec<Comment>,
    pub notes: Vec<String>,
    pub source: Option<Arc<SourceFile>>,
}

impl Metadata {
    pub fn of_rule(rule: Rule) -> Self {
        Self { rule, ..Self::default() }
    }

    pub fn name(&self) -> Option<&str> {
        Some(&self.comments.iter().find(|comment| comment.subject == Subject::Name)?.text)
    }

    /// An empty name is none.
    pub fn with_name(&self, name: &str) -> Self {
        let mut metadata = self.clone();
        metadata.comments.retain(|comment| comment.subject != Subject::Name);
        let text = printable(name.trim());
        if !text.is_empty() {
            metadata.comments.insert(0, Comment { subject: Subject::Name, text });
        }
        metadata
    }

    /// The name stays, and a line that gave the author still does.
    pub fn with_comments<T: AsRef<str>>(&self, texts: impl IntoIterator<Item = T>) -> Self {
        let mut comments: Vec<_> =
            self.comments.iter().filter(|comment| comment.subject == Subject::Name).cloned().collect();
        for text in texts {
            for text in text.as_ref().lines().map(|line| printable(line.trim_end())) {
                match self.comments.iter().find(|known| known.text == text).map(|known| known.subject) {
                    Some(Subject::Name) => {}
                    subject => comments.push(Comment { subject: subject.unwrap_or(Subject::Other), text }),
                }
            }
        }
        Self { comments, ..self.clone() }
    }

    /// The same, for when cells have been born or have died. Comments that may no longer hold get a line below them
    /// that says which generation they describe.
    pub fn for_other_cells(&self) -> Self {
        let mut metadata = self.clone();
        let mut undated = self.comments.iter().rev().take_while(|comment| !comment.text.starts_with(DATING_LINE));
        if undated.any(Comment::may_go_out_of_date) {
            let text = format!("{DATING_LINE}{}.", self.generation);
            metadata.comments.push(Comment { subject: Subject::Other, text });
        }
        metadata
    }
}
