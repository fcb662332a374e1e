//! MCell (.mcl), for its games of Life, Generations and Larger than Life.

use nom::Parser;
use nom::character::complete::{alpha0, char, one_of, space0, u32 as number};
use nom::combinator::all_consuming;
use nom::sequence::delimited;

use super::reader::{Cells, Reader};
use super::rule_choice::RuleText;
use super::runs::{Body, Dialect};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::format::container::text::{Place, decode};
use crate::geometry::{Point, Rect};
use crate::number::Int;
use crate::rule::Rule;
use crate::tree::Subject;

/// The table of MCell's HistoricalLife, which is LifeHistory.
const HISTORICAL_LIFE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

#[derive(Default)]
struct Header {
    /// A game that is not supported, unless a `#GOLLY` line stands in for it.
    foreign_game: Option<Error>,
    rule: Option<(String, Place)>,
    golly_rule: Option<(String, Place)>,
    board: Option<(u32, u32)>,
    wraps: bool,
}

impl Header {
    fn apply(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        if let Some((rule, _)) = self.rule.as_mut().filter(|rule| rule.0.trim_end_matches(",0") == HISTORICAL_LIFE) {
            *rule = "LifeHistory".into();
            self.foreign_game = None;
        }
        if let Some(error) = self.foreign_game.take()
            && self.golly_rule.is_none()
            && !reader.choice.is_fixed()
        {
            return Err(error);
        }
        let (mut rule, place) = self.golly_rule.take().or(self.rule.take()).unwrap_or(("B3/S23".into(), (1, 1)));
        if let Some((width, height)) = self.board
            && !rule.contains(':')
        {
            rule += &format!(":{}{width},{height}", if self.wraps { 'T' } else { 'P' });
        }
        reader.set_rule_from(&RuleText { text: rule, place });
        Ok(())
    }

    /// How far the cells move. As in Golly, they are centred on a `#BOARD`, and not on a grid that a rule names.
    fn offset(&self, cells: &Rect, rule: &Rule) -> Result<Point> {
        let centred = |size: u32, length: &Int| (-length + size + 1) / 2 - size / 2;
        match (self.board, rule.grid) {
            (Some((width, height)), _) => Ok((centred(width, &cells.width), centred(height, &cells.height)).into()),
            (None, Some(grid)) if grid.margin(cells) < 0 => Err(Error::syntax(format!(
                "with no #BOARD the cells start at (0, 0), and do not fit the grid from there; to centre them, add the \
                 line `#BOARD {}x{}`",
                grid.x.size, grid.y.size
            ))),
            (None, _) => Ok(Point::default()),
        }
    }

    fn set(&mut self, keyword: &str, value: &str, (line, column): Place) -> Result<()> {
        match keyword {
            "GAME" if ["life", "generations", "larger than life"].contains(&value.to_lowercase().as_str()) => {}
            "GAME" => {
                let cause = format!(
                    "the game `{}` is not supported; only Life, Generations and Larger than Life are",
                    excerpt(value)
                );
                self.foreign_game = Some(Error::new(ErrorKind::Rule, cause).at(line, column));
            }
            "RULE" => self.rule = Some((self.rule.take().unwrap_or_default().0 + value, (line, column))),
            "GOLLY" => self.golly_rule = Some((value.into(), (line, column))),
            "BOARD" => {
                let size = all_consuming((number::<_, ()>, space0, one_of("xX"), space0, number)).parse(value);
                let (_, (width, .., height)) =
                    size.map_err(|_| Error::syntax("expected a board size such as 100x80"))?;
                self.board = Some((width, height));
            }
            "WRAP" if value == "0" || value == "1" => self.wraps = value == "1",
            "WRAP" => return Err(Error::syntax("#WRAP must be 0 or 1")),
            _ => {}
        }
        Ok(())
    }
}

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    reader.leave_unread("MCell's settings");
    reader.pass_over_signature()?;
    let (mut header, mut body) = (Header::default(), None);
    while reader.text.next_item()?.is_some_and(|first| first != b'@') {
        let line = reader.text.line()?;
        let Ok((rest, word)) = delimited(char::<_, ()>('#'), alpha0, space0).parse(line) else {
            return Err(reader.text.unexpected("an MCell file, whose lines start with `#`"));
        };
        let is_cells = word.first() == Some(&b'L') && word.iter().all(|letter| (b'A'..=b'X').contains(letter));
        let keyword = if is_cells { "L".into() } else { decode(word).to_uppercase() };
        match keyword.as_str() {
            "L" => {
                if body.is_none() {
                    header.apply(reader)?;
                }
                reader.text.consume(2);
                body.get_or_insert_with(|| Body::new(reader.builder(Point::default()), Dialect::MCell)).read(reader)?;
            }
            "MCELL" if body.is_some() => break,
            "D" | "N" => {
                reader.comment(2, if keyword == "N" { Subject::Name } else { Subject::Other })?;
                continue;
            }
            "GAME" | "RULE" | "GOLLY" | "BOARD" | "WRAP" if body.is_some() => {
                return Err(Error::syntax(format!("#{keyword} must come before the cells")));
            }
            "DIV" if decode(rest).contains("#SYSTEM") && decode(rest).contains("act=1") => {
                return Err(Error::syntax(
                    "MCell's diversities (noise and the like) are switched on, and change the evolution; to run the \
                     cells without them, delete the #DIV lines",
                ));
            }
            _ => {
                let value = decode(rest);
                header.set(&keyword, value.trim(), reader.text.place())?;
            }
        }
        if !reader.text.at_end()? {
            reader.text.skip_line()?;
        }
    }
    let Some(mut body) = body else {
        header.apply(reader)?;
        return reader.builder(Point::default()).finish();
    };
    let extent = body.extent.take();
    let (mut store, tree) = body.finish(reader)?;
    let offset = extent.map(|cells| header.offset(&cells, &reader.metadata.rule)).transpose()?.unwrap_or_default();
    let tree = store.translate(tree, &offset)?;
    Ok((store, tree))
}
