//! A board as a table: CSV and its kin, what `numpy.savetxt` and `print` write, and rows of bare digits.

use super::fields::{Field, Fields};
use super::rows::Rows;
use crate::error::{Error, Result, excerpt};
use crate::format::container::markup::block_lines;
use crate::format::container::text::decode;
use crate::format::read::lines::{self, SEPARATORS, Value, is_comment};
use crate::format::read::plaintext;
use crate::format::read::reader::{Cells, Reader};
use crate::format::read::symbols::Alphabet;
use crate::format::read::title::SAMPLED_LINES;

/// With fewer, the labels 0, 1 of the columns could be cells under any rule.
const FEWEST_LABELS: usize = 3;
/// No rule has so many states, so this many fields decide whether a line is one of labels.
const DECISIVE_LABELS: usize = 300;

/// How a table is written, going by its first lines.
#[derive(Clone, Copy)]
struct Dialect {
    delimiter: u8,
    /// Each row is one run of digits.
    is_packed: bool,
    /// Dead cells are left empty, as in a spreadsheet.
    is_sparse: bool,
    /// Cells are symbols, so `#` is one.
    is_drawn: bool,
}

impl Dialect {
    fn of(ahead: &[u8]) -> Self {
        let is_row = |line: &&[u8]| !line.is_empty() && !is_comment(line);
        let lines: Vec<_> = block_lines(ahead).take(SAMPLED_LINES).filter(is_row).collect();
        let first = lines.first().copied().unwrap_or_default();
        let has = |byte: &u8| lines.iter().any(|line| line.contains(byte));
        let is_packed = first.len() > 1 && lines::fields(first).eq([first]) && !first.contains(&b'.') && !has(&b',');
        let has_tabs = has(&b'\t') || (ahead.contains(&b'\t') && !has(&b' ') && !is_packed);
        let separator = SEPARATORS.into_iter().find(|separator| first.contains(separator));
        let delimiter = match separator.or(SEPARATORS.into_iter().find(has)) {
            // Between tabs, a comma is a decimal one.
            None | Some(b',') if has_tabs && (separator.is_none() || first.contains(&b'\t')) => b'\t',
            separator => separator.unwrap_or(b' '),
        };
        let mut values = lines.iter().flat_map(|line| lines::fields(line)).filter_map(Value::of).peekable();
        let is_drawn = matches!(values.peek(), Some(Value::Symbol(_)));
        let has_dead = values.any(|value| match value {
            Value::Number(number) => number == 0.0,
            Value::Symbol(symbol) => !symbol.is_alive,
        });
        Self { delimiter, is_packed, is_sparse: delimiter != b' ' && !is_packed && !has_dead, is_drawn }
    }
}

struct Table {
    dialect: Dialect,
    rows: Rows,
    alphabet: Alphabet,
    states: u16,
    /// Whether each row starts with its own label.
    has_index: bool,
    /// The column at which the cells of the first row start.
    first_column: Option<u64>,
    line: Line,
}

/// The line that is being read. Its fields lose their brackets, are looked at for labels, and then become cells.
#[derive(Default)]
struct Line {
    number: u64,
    /// Whether a field with anything in it has been seen.
    is_open: bool,
    /// The last such field, which may end in brackets, and the number of empty ones after it.
    held: Vec<u8>,
    empty_after: u64,
    /// The first fields, while they may be labels.
    head: Vec<Vec<u8>>,
    has_labels: Option<bool>,
    /// The fields that have been looked at as cells, and how many empty ones at their end are still to be judged.
    columns: u64,
    waiting: u64,
}

/// Whether the first column has no label and the others have, which is how pandas and R write an index.
fn labels_index(heading: &[u8], delimiter: u8) -> bool {
    let mut labels = heading.split(|&byte| byte == delimiter).map(|label| lines::fields(label).next().is_some());
    labels.next() == Some(false) && heading.contains(&delimiter) && labels.all(|is_labelled| is_labelled)
}

impl Table {
    fn number(&mut self, field: &[u8]) -> Result<f64> {
        match Value::of(field) {
            Some(Value::Number(number)) => Ok(number),
            Some(Value::Symbol(symbol)) => self.alphabet.admit(symbol).map(|()| f64::from(symbol.is_alive)),
            None if field.is_empty() && self.dialect.is_sparse => Ok(0.0),
            None if field.is_empty() => Err(Error::syntax("a cell is empty, where other dead cells are written out")),
            None => Err(Error::syntax(format!("`{}` is not a cell: expected a number", excerpt(&decode(field))))),
        }
    }

    /// Whether the numbers are the labels 0, 1, 2 or 1, 2, 3 and so on, of the columns.
    fn are_labels(&self, fields: &[Vec<u8>]) -> Result<bool> {
        let labels = fields.strip_prefix(&[Vec::new()]).unwrap_or(fields);
        let counts_from =
            |start: usize| labels.iter().zip(start..).all(|(label, at)| *label == at.to_string().as_bytes());
        let Some(start) = [0, 1].into_iter().find(|&start| labels.len() >= FEWEST_LABELS && counts_from(start)) else {
            return Ok(false);
        };
        if start + labels.len() <= self.states.into() && labels.len() == fields.len() {
            return Err(Error::syntax("this line could be the labels of the columns, or a row of states; write RLE"));
        }
        Ok(true)
    }

    /// Takes a field without the brackets that source code puts around a row.
    fn read_field(&mut self, field: &Field<'_>) -> Result<()> {
        let mut bytes = field.bytes.trim_ascii();
        if field.goes_on && !self.dialect.is_packed {
            return Err(Error::syntax(format!("`{}` is too long for a cell", excerpt(&decode(bytes)))));
        }
        // To the parser, quotes that come after a blank are part of the field.
        bytes = bytes.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(bytes);
        if !bytes.is_empty() && !std::mem::replace(&mut self.line.is_open, true) {
            while let [b'[' | b'{' | b' ', rest @ ..] = bytes {
                bytes = rest;
            }
        }
        if bytes.is_empty() {
            self.line.empty_after += u64::from(self.dialect.delimiter != b' ');
            return Ok(());
        }
        self.release_held(false)?;
        self.line.held.extend(bytes);
        Ok(())
    }

    fn release_held(&mut self, is_last: bool) -> Result<()> {
        let mut held = std::mem::take(&mut self.line.held);
        let mut bytes = &held[..];
        while is_last && let [rest @ .., b']' | b'}' | b' '] = bytes {
            bytes = rest;
        }
        if !bytes.is_empty() || (!held.is_empty() && self.dialect.delimiter != b' ') {
            self.read_label_or_cell(bytes)?;
        }
        held.clear();
        self.line.held = held;
        (0..std::mem::take(&mut self.line.empty_after)).try_for_each(|_| self.read_label_or_cell(b""))
    }

    fn read_label_or_cell(&mut self, field: &[u8]) -> Result<()> {
        match self.line.has_labels {
            Some(true) => Ok(()),
            None if self.rows.is_empty() => {
                self.line.head.push(field.into());
                if self.line.head.len() == DECISIVE_LABELS { self.judge_head() } else { Ok(()) }
            }
            _ => self.read_cell(field),
        }
    }

    fn judge_head(&mut self) -> Result<()> {
        let head = std::mem::take(&mut self.line.head);
        let has_labels = self.are_labels(&head)?;
        self.line.has_labels = Some(has_labels);
        if has_labels {
            self.has_index = head[0].is_empty();
            return Ok(());
        }
        head.iter().try_for_each(|field| self.read_cell(field))
    }

    /// An error's column is that of the table.
    fn push(&mut self, cell: &[u8]) -> Result<()> {
        let column = self.first_column.unwrap_or(0) + self.rows.column() as u64 + 1;
        let number = self.number(cell).map_err(|error| error.at(self.line.number, column))?;
        self.rows.push(number)
    }

    /// Empty fields wait, as they are no cells around a row whose dead cells are written out, or on a line of one.
    fn read_cell(&mut self, field: &[u8]) -> Result<()> {
        self.line.columns += 1;
        if self.has_index && self.line.columns == 1 {
            return Ok(());
        }
        let is_first = self.rows.column() == 0;
        if field.is_empty() && (!self.dialect.is_sparse || (is_first && self.line.waiting == 0)) {
            self.line.waiting += 1;
            return Ok(());
        }
        let mut waiting = std::mem::take(&mut self.line.waiting);
        if is_first {
            let skipped = if self.dialect.is_sparse { 0 } else { std::mem::take(&mut waiting) };
            let first = u64::from(self.has_index) + skipped;
            if *self.first_column.get_or_insert(first) != first {
                return Err(Error::syntax("this row or the first starts with an empty cell, so they do not line up"));
            }
        }
        if self.dialect.is_packed {
            return field.chunks(1).try_for_each(|digit| self.push(digit));
        }
        (0..waiting).try_for_each(|_| self.push(b""))?;
        self.push(field)
    }

    /// Returns whether the line was a row.
    fn end_line(&mut self) -> Result<bool> {
        self.release_held(true)?;
        if !self.line.head.is_empty() {
            self.judge_head()?;
        }
        self.line = Line::default();
        if self.rows.column() == 0 {
            return Ok(false);
        }
        while self.dialect.is_sparse && self.rows.width().is_some_and(|width| width > self.rows.column()) {
            self.rows.push(0.0)?;
        }
        self.rows.end_row().map(|()| true)
    }
}

/// `heading` is the line of prose above the table.
pub(crate) fn read(reader: &mut Reader<'_>, heading: &[u8]) -> Result<Cells> {
    plaintext::read_comments(reader)?;
    let dialect = Dialect::of(reader.text.ahead()?);
    let mut table = Table {
        dialect,
        rows: Rows::new(reader, !dialect.is_packed && !dialect.is_drawn && !dialect.is_sparse),
        alphabet: Alphabet::default(),
        states: reader.metadata.rule.states(),
        has_index: labels_index(heading, dialect.delimiter),
        first_column: None,
        line: Line::default(),
    };
    let first_line = reader.text.place().0;
    let mut fields = Fields::new(&mut reader.text, dialect.delimiter, dialect.is_drawn);
    let mut last_row = None;
    let mut gap = None;
    while let Some(field) = fields.next()? {
        let line = field.line;
        table.line.number = line;
        table.read_field(&field).map_err(|error| error.at(line, 1))?;
        if field.ends_row && table.end_line().map_err(|error| error.at(line, 1))? {
            gap = gap.or(last_row.map(|last| last + 1).filter(|&next| next != line));
            last_row = Some(line);
        }
    }
    if dialect.is_drawn && dialect.delimiter == b' ' && !table.alphabet.has_dead_symbol() {
        let cause = "the spaces could be dead cells, or only part the live ones; write dead cells as `.`";
        return Err(Error::syntax(cause).at(first_line, 1));
    }
    if let Some(line) = gap {
        reader.note(format!("line {line} has no cells and was skipped; the rows around it were read as one board"));
    }
    table.rows.finish(reader).map_err(|error| error.at(first_line, 1))
}
