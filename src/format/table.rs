//! A board as a table: CSV and its kin, what `numpy.savetxt` and `print` write, and rows of bare digits.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Trim};

use super::plaintext;
use super::reader::{Cells, Reader};
use super::rows::Rows;
use super::signs::{SEPARATORS, Value, block_lines, is_hash_row, is_signature, loose_fields, starts_like_comment};
use super::survey::SURVEYED_LINES;
use super::symbols::Alphabet;
use super::text::{Text, decode, is_end};
use crate::error::{Error, Result, excerpt};

/// With fewer, the labels 0, 1 of the columns could be cells under any rule.
const FEWEST_LABELS: usize = 3;

/// Whether the line heads a list of coordinates.
pub(super) fn is_coordinate_heading(line: &[u8]) -> bool {
    loose_fields(&line.to_ascii_lowercase()).eq([b"x", b"y"])
}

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
        let is_row = |line: &&[u8]| !line.is_empty() && (!starts_like_comment(line) || is_hash_row(line));
        let lines: Vec<_> = block_lines(ahead).take(SURVEYED_LINES).filter(is_row).collect();
        let first = lines.first().copied().unwrap_or_default();
        let has = |byte: &u8| lines.iter().any(|line| line.contains(byte));
        let is_packed = first.len() > 1 && loose_fields(first).eq([first]) && !first.contains(&b'.') && !has(&b',');
        let has_tabs = has(&b'\t') || (ahead.contains(&b'\t') && !has(&b' ') && !is_packed);
        let separator = SEPARATORS.into_iter().find(|separator| first.contains(separator));
        let delimiter = match separator.or(SEPARATORS.into_iter().find(has)) {
            // Between tabs, a comma is a decimal one.
            None | Some(b',') if has_tabs && (separator.is_none() || first.contains(&b'\t')) => b'\t',
            separator => separator.unwrap_or(b' '),
        };
        let mut values = lines.iter().flat_map(|line| loose_fields(line)).filter_map(Value::of).peekable();
        let is_drawn = matches!(values.peek(), Some(Value::Symbol(_)));
        let has_dead = values.any(|value| match value {
            Value::Number(number) => number == 0.0,
            Value::Symbol(symbol) => !symbol.is_alive,
        });
        Self { delimiter, is_packed, is_sparse: delimiter != b' ' && !is_packed && !has_dead, is_drawn }
    }
}

/// Hands the text to the parser no more than a line at a time, without comments, up to the table's end.
struct Lines<'r, 'a> {
    text: &'r mut Text<'a>,
    is_drawn: bool,
    /// The number of the line that was handed over last.
    line: u64,
    is_mid_line: bool,
}

impl Lines<'_, '_> {
    fn next_piece(&mut self, buffer: &mut [u8]) -> Result<usize> {
        while !self.is_mid_line {
            let line = self.text.line()?.trim_ascii();
            if is_signature(line) {
                return Ok(0);
            }
            self.line += 1;
            self.is_mid_line = self.is_drawn || !starts_like_comment(line);
            if !self.is_mid_line {
                self.text.skip_line()?;
            }
        }
        let ahead = self.text.ahead()?;
        let mut length = 0;
        while length < buffer.len() && self.is_mid_line && !is_end(&ahead[length..]) {
            buffer[length] = ahead[length];
            self.is_mid_line = ahead[length] != b'\n';
            length += 1;
        }
        self.text.consume(length);
        Ok(length)
    }
}

impl Read for Lines<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.next_piece(buffer).map_err(io::Error::other)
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
    first_column: Option<usize>,
    numbers: Vec<f64>,
}

/// The fields without the brackets that source code puts around a row.
fn unbracketed<'r>(record: &'r ByteRecord) -> Vec<&'r [u8]> {
    // To the parser, quotes that come after a blank are part of the field.
    let unquoted =
        |field: &'r [u8]| field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field);
    let mut fields: Vec<_> = record.iter().map(unquoted).collect();
    if let Some(first) = fields.iter_mut().find(|field| !field.is_empty()) {
        while let [b'[' | b'{' | b' ', rest @ ..] = first {
            *first = rest;
        }
    }
    if let Some(last) = fields.iter_mut().rfind(|field| !field.is_empty()) {
        while let [rest @ .., b']' | b'}' | b' '] = last {
            *last = rest;
        }
    }
    fields
}

/// Whether the first column has no label and the others have, which is how pandas and R write an index.
fn labels_index(heading: &[u8], delimiter: u8) -> bool {
    let mut labels = heading.split(|&byte| byte == delimiter).map(|label| loose_fields(label).next().is_some());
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
    fn are_labels(&self, fields: &[&[u8]]) -> Result<bool> {
        let labels = fields.strip_prefix(&[&[][..]]).unwrap_or(fields);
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

    /// Returns whether the line was a row. An error's column is that of the table.
    fn read_row(&mut self, record: &ByteRecord, line: u64) -> Result<bool> {
        let mut fields = unbracketed(record);
        if self.dialect.delimiter == b' ' {
            fields.retain(|field| !field.is_empty());
        }
        if self.rows.is_empty() && self.are_labels(&fields)? {
            self.has_index = fields[0].is_empty();
            return Ok(false);
        }
        let mut first = usize::from(self.has_index).min(fields.len());
        if !self.dialect.is_sparse {
            first += fields[first..].iter().take_while(|field| field.is_empty()).count();
            fields.truncate(fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1));
        }
        let mut fields = fields.split_off(first.min(fields.len()));
        if self.dialect.is_packed {
            fields = fields.into_iter().flat_map(|digits| digits.chunks(1)).collect();
        }
        if fields.is_empty() || fields == [b""] {
            return Ok(false);
        }
        if *self.first_column.get_or_insert(first) != first {
            return Err(Error::syntax("this row or the first starts with an empty cell, so they do not line up"));
        }
        self.numbers.clear();
        for (column, field) in (first as u64 + 1..).zip(fields) {
            let number = self.number(field).map_err(|error| error.at(line, column))?;
            self.numbers.push(number);
        }
        if let Some(width) = self.rows.width().filter(|&width| self.dialect.is_sparse && width > self.numbers.len()) {
            self.numbers.resize(width, 0.0);
        }
        self.rows.push(&self.numbers).map(|()| true)
    }
}

/// `heading` is the line of prose above the table.
pub(super) fn read(reader: &mut Reader<'_>, heading: &[u8]) -> Result<Cells> {
    plaintext::read_comments(reader)?;
    let dialect = Dialect::of(reader.text.ahead()?);
    let mut table = Table {
        dialect,
        rows: Rows::new(reader, !dialect.is_packed && !dialect.is_drawn && !dialect.is_sparse),
        alphabet: Alphabet::default(),
        states: reader.metadata.rule.states(),
        has_index: labels_index(heading, dialect.delimiter),
        first_column: None,
        numbers: Vec::new(),
    };
    let first_line = reader.text.place().0;
    let lines = Lines { text: &mut reader.text, is_drawn: dialect.is_drawn, line: first_line - 1, is_mid_line: false };
    let mut parser = ReaderBuilder::new()
        .delimiter(dialect.delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(lines);
    let mut record = ByteRecord::new();
    let mut last_row = None;
    let mut gap = None;
    while parser.read_byte_record(&mut record).map_err(explained)? {
        let line = parser.get_ref().line;
        if table.read_row(&record, line).map_err(|error| error.at(line, 1))? {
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

fn explained(error: csv::Error) -> Error {
    let cause = error.to_string();
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        _ => Error::syntax(cause),
    }
}
