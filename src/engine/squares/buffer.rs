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

    /// An item for each of the `N` layers of `len` squares.
    #[inline(always)]
    pub fn layered<const N: usize>(&mut self, len: usize) -> &mut [[T; N]] {
        self.items(len * N).as_chunks_mut().0
    }

    /// The same for `K` parts of each square.
    #[inline(always)]
    pub fn parts<const N: usize, const K: usize>(&mut self, len: usize) -> &mut [[[T; N]; K]] {
        self.layered(len * K).as_chunks_mut().0
    }
}
