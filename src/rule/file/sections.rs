//! The sections of a rule file, and the rule that they make.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::line::Line;
use super::{table, tree};
use crate::error::{Error, Result, printable};
use crate::platform::encoding::as_utf8;
use crate::platform::files::has_extension;
use crate::rule::colours::Colours;
use crate::rule::definition::{Behaviour, Label, Origin, Rule};

/// In the order in which they are tried.
pub(in crate::rule) const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];
/// The most text in a rule file, or in all those that come with a pattern. The largest of Golly's has 90 KB.
pub(crate) const MAX_RULE_BYTES: usize = 32 << 20;
/// The most lines of a section. Each costs more than its text.
const MAX_LINES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Table,
    Tree,
    Colours,
}

impl Kind {
    fn heading(self) -> &'static str {
        match self {
            Self::Table => "@TABLE",
            Self::Tree => "@TREE",
            Self::Colours => "@COLORS",
        }
    }

    fn of_heading(word: &str) -> Option<Self> {
        let word = word.to_ascii_uppercase().replace("COLOURS", "COLORS");
        [Self::Table, Self::Tree, Self::Colours].into_iter().find(|kind| kind.heading() == word)
    }
}

#[derive(Clone)]
struct Section {
    kind: Kind,
    heading: Line,
    lines: Vec<Line>,
}

/// The sections of a rule file that count: the first table or tree, and the first colours.
#[derive(Clone)]
pub(crate) struct RuleFile {
    pub(in crate::rule) name: String,
    /// `None` for text within a pattern's file.
    path: Option<PathBuf>,
    transitions: Option<Section>,
    colours: Option<Section>,
    /// The section that further lines belong to, if it counts.
    open: Option<Kind>,
}

impl fmt::Debug for RuleFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuleFile").field("name", &self.name).finish_non_exhaustive()
    }
}

impl RuleFile {
    fn new(name: &str, path: Option<&Path>) -> Self {
        let name = printable(name.trim());
        Self { name, path: path.map(Path::to_owned), transitions: None, colours: None, open: None }
    }

    /// An empty rule file, if this line within a pattern's file starts one.
    pub fn started_by(line: &str) -> Option<Self> {
        let (word, name) = line.trim().split_once(char::is_whitespace)?;
        word.eq_ignore_ascii_case("@RULE").then(|| Self::new(name, None))
    }

    /// Whether a file has the extension of a rule file.
    pub fn is_at(path: &Path) -> bool {
        EXTENSIONS.iter().any(|extension| has_extension(path, extension))
    }

    /// A file goes by its own name, whatever its `@RULE` line says.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_RULE_BYTES {
            return Err(Self::too_large().at(1, 1).in_file(path));
        }
        let mut file = Self::new(&path.file_stem().unwrap_or_default().to_string_lossy(), Some(path));
        // The older kinds of file are one bare section, which their extension names.
        file.add_line(1, &format!("@{}", path.extension().unwrap_or_default().to_string_lossy()))?;
        let mut text = Vec::new();
        as_utf8(bytes).map_err(|error| error.in_file(path))?.read_to_end(&mut text)?;
        let text = String::from_utf8_lossy(&text).replace("\r\n", "\n");
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            file.add_line(number, line).map_err(|error| error.in_file(path))?;
        }
        Ok(file)
    }

    pub fn too_large() -> Error {
        Error::too_large(format!("there are more than {} MiB of rule text", MAX_RULE_BYTES >> 20))
    }

    fn section(&mut self, kind: Kind) -> &mut Option<Section> {
        if kind == Kind::Colours { &mut self.colours } else { &mut self.transitions }
    }

    pub fn add_line(&mut self, number: u64, line: &str) -> Result<()> {
        let content = line.split('#').next().unwrap_or_default();
        let line = Line { number, text: printable(&content.split_whitespace().collect::<Vec<_>>().join(" ")) };
        if line.text.starts_with('@') {
            let kind = line.text.split(' ').next().and_then(Kind::of_heading);
            self.open = kind.filter(|&kind| self.section(kind).is_none());
            if let Some(kind) = self.open {
                *self.section(kind) = Some(Section { kind, heading: line, lines: Vec::new() });
            }
        } else if let Some(section) = self.open.and_then(|kind| self.section(kind).as_mut())
            && !line.text.is_empty()
        {
            if section.lines.len() == MAX_LINES {
                return Err(Error::too_large(format!("the section has more than {MAX_LINES} lines")).at(number, 1));
            }
            section.lines.push(line);
        }
        Ok(())
    }

    pub(in crate::rule) fn is_named(&self, name: &str) -> bool {
        self.name.replace(['/', '\\'], "_").eq_ignore_ascii_case(name)
    }

    pub(in crate::rule) fn has_transitions(&self) -> bool {
        self.transitions.is_some()
    }

    pub(in crate::rule) fn has_colours(&self) -> bool {
        self.colours.is_some()
    }

    /// The lines that count, with the colours of `style`.
    pub(in crate::rule) fn text(&self, style: Option<&Self>) -> Vec<String> {
        let mut text = vec![format!("@RULE {}", self.name)];
        for section in self.transitions.iter().chain(style.and_then(|style| style.colours.as_ref())) {
            text.push(section.kind.heading().into());
            text.extend(section.lines.iter().map(|line| line.text.clone()));
        }
        text
    }

    /// The rule, in the colours of `style`. The file must have transitions.
    pub(in crate::rule) fn compile(&self, style: Option<&Self>) -> Result<Rule> {
        let Section { kind, heading, lines } = self.transitions.as_ref().expect("the file has transitions");
        let compiled =
            if *kind == Kind::Table { table::compile(heading, lines) } else { tree::compile(heading, lines) };
        let (diagram, states) = compiled.map_err(|error| {
            let error = error.at(heading.number, 1);
            if let Some(path) = &self.path { error.in_file(path) } else { error }
        })?;

        let colours = style.and_then(|style| style.colours.as_ref());
        let colour_lines = colours.into_iter().flat_map(|section| &section.lines).map(|line| line.text.as_str());
        let colours = Some(Colours::parse(colour_lines, states));
        let label = Label { name: self.name.clone(), colours, origin: Origin::File(self.text(style)) };
        let behaviour = diagram.as_table(states).map_or_else(|| Behaviour::Diagram(Arc::new(diagram)), Behaviour::Bits);
        Ok(Rule::labelled(behaviour, states, label))
    }
}
