//! The characters that people draw cells with.

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Symbol {
    pub character: char,
    pub is_alive: bool,
}

impl Symbol {
    #[inline]
    pub fn of(character: char) -> Option<Self> {
        match character {
            '.' | '-' | '_' | '·' | '□' | '○' | '░' => Some(Self { character, is_alive: false }),
            'O' | 'o' | '*' | 'X' | 'x' | '#' | '@' | '+' | '■' | '●' | '█' => {
                Some(Self { character, is_alive: true })
            }
            _ => None,
        }
    }

    /// The symbol that `text` starts with.
    #[inline]
    pub fn first(text: &[u8]) -> Option<Self> {
        match *text.first()? {
            ascii @ ..0x80 => Self::of(ascii.into()),
            _ => Self::of(text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()?),
        }
    }

    /// The one character that stands for those that files mix freely.
    pub fn family(self) -> char {
        match self.character {
            'o' | '*' => 'O',
            'x' => 'X',
            other => other,
        }
    }
}

/// One picture's symbols for a dead and a live cell. The first of each that is met is the one.
#[derive(Default)]
pub(crate) struct Alphabet {
    symbols: [Option<Symbol>; 2],
}

impl Alphabet {
    /// The symbols of Life 1.05.
    pub fn dots_and_stars() -> Self {
        Self { symbols: [Symbol::of('.'), Symbol::of('*')] }
    }

    pub fn has_dead_symbol(&self) -> bool {
        self.symbols[0].is_some()
    }

    #[inline]
    pub fn admit(&mut self, symbol: Symbol) -> Result<()> {
        let known = *self.symbols[usize::from(symbol.is_alive)].get_or_insert(symbol);
        if known.family() == symbol.family() {
            return Ok(());
        }
        let meaning = if symbol.is_alive { "alive" } else { "dead" };
        Err(Error::syntax(format!(
            "unexpected character `{}` in a row of cells: it could be {meaning} like `{}`, or stand for another \
             state; draw with `.` and `O`",
            symbol.character, known.character
        )))
    }
}
