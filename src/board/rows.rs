//! The ways in which the rows of boards lie in memory.

use std::ops::Range;

/// The rows of some boards, which all have the same, positive width.
pub(super) trait Rows<T: 'static> {
    fn count(&self) -> usize;

    fn sources(&mut self, rows: Range<usize>) -> impl Iterator<Item = &[T]>;

    /// Where the next generation of the rows goes. That may be the rows themselves.
    fn targets(&mut self, rows: Range<usize>) -> impl Iterator<Item = &mut [T]>;

    fn source(&mut self, y: usize) -> &[T] {
        self.sources(y..y + 1).next().expect("the row exists")
    }
}

impl<T: 'static, R: AsMut<[T]>> Rows<T> for &mut [R] {
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn sources(&mut self, rows: Range<usize>) -> impl Iterator<Item = &[T]> {
        self[rows].iter_mut().map(|row| &*row.as_mut())
    }

    #[inline(always)]
    fn targets(&mut self, rows: Range<usize>) -> impl Iterator<Item = &mut [T]> {
        self[rows].iter_mut().map(R::as_mut)
    }
}

/// Rows that lie end to end.
pub(super) struct Flat<'a, T> {
    /// `None` to step in place.
    pub source: Option<&'a [T]>,
    pub target: &'a mut [T],
    pub width: usize,
}

impl<T> Flat<'_, T> {
    /// Parts of this many rows, and then the rest.
    pub fn parts(&mut self, rows: usize) -> impl Iterator<Item = Flat<'_, T>> {
        let (width, length) = (self.width, rows * self.width);
        let mut sources = self.source.map(|source| source.chunks(length));
        self.target.chunks_mut(length).map(move |target| {
            let source = sources.as_mut().and_then(Iterator::next);
            Flat { source, target, width }
        })
    }
}

impl<T: 'static> Rows<T> for Flat<'_, T> {
    fn count(&self) -> usize {
        self.target.len() / self.width
    }

    #[inline(always)]
    fn sources(&mut self, rows: Range<usize>) -> impl Iterator<Item = &[T]> {
        self.source.unwrap_or(self.target)[rows.start * self.width..rows.end * self.width].chunks_exact(self.width)
    }

    #[inline(always)]
    fn targets(&mut self, rows: Range<usize>) -> impl Iterator<Item = &mut [T]> {
        self.target[rows.start * self.width..rows.end * self.width].chunks_exact_mut(self.width)
    }
}
