//! Working space that is reused without being cleared.

/// It only grows, and its contents are whatever was last written.
pub(super) struct Buffer<T>(Vec<T>);

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Default> Buffer<T> {
    /// The first `len` items.
    #[inline(always)]
    pub fn items(&mut self, len: usize) -> &mut [T] {
        if self.0.len() < len {
            self.grow(len);
        }
        &mut self.0[..len]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.0.resize(len, T::default());
    }

    /// `N` items for each of `len` squares.
    #[inline(always)]
    pub fn groups<const N: usize>(&mut self, len: usize) -> &mut [[T; N]] {
        self.items(len * N).as_chunks_mut().0
    }
}
