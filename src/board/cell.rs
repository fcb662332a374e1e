//! The types that a board's cells may have.

/// A type that can be a board's cell: `bool`, any primitive integer, `f32` or `f64`.
pub trait Cell: Sealed {}

pub trait Sealed: Copy + Default + std::fmt::Debug + PartialOrd + Send + Sync + 'static {
    /// Whether all of these are states up to `highest`.
    fn all_within(cells: &[Self], highest: u8) -> bool;
    /// The state of a cell that has been checked.
    fn state(self) -> u8;
    fn from_state(state: u8) -> Self;
    /// The highest state that the type can hold.
    const HIGHEST: u8;
}

macro_rules! integers {
    ($($integer:ty: $unsigned:ty),*) => {$(
        impl Cell for $integer {}

        impl Sealed for $integer {
            const HIGHEST: u8 = if <$integer>::MAX as u128 >= 255 { 255 } else { 127 };

            #[inline(always)]
            fn all_within(cells: &[Self], highest: u8) -> bool {
                cells.iter().fold(0, |most, &cell| (cell as $unsigned).max(most)) <= highest.min(Self::HIGHEST).into()
            }

            #[inline(always)]
            fn state(self) -> u8 {
                self as u8
            }

            #[inline(always)]
            fn from_state(state: u8) -> Self {
                state as Self
            }
        }
    )*};
}
integers!(u8: u8, u16: u16, u32: u32, u64: u64, u128: u128, usize: usize, i8: u8, i16: u16, i32: u32, i64: u64, i128: u128, isize: usize);

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Cell for $float {}

        impl Sealed for $float {
            const HIGHEST: u8 = u8::MAX;

            #[inline(always)]
            fn all_within(cells: &[Self], highest: u8) -> bool {
                let is_state = |cell: Self| (Self::from(cell.state()) == cell) & (cell.state() <= highest);
                cells.iter().fold(true, |all, &cell| all & is_state(cell))
            }

            /// The sum has the whole number in its lowest bits. Unlike a cast, this is vectorised.
            #[inline(always)]
            fn state(self) -> u8 {
                (self + 1.0 / Self::EPSILON).to_bits() as u8
            }

            #[inline(always)]
            fn from_state(state: u8) -> Self {
                state.into()
            }
        }
    )*};
}
floats!(f32, f64);

impl Cell for bool {}

impl Sealed for bool {
    const HIGHEST: u8 = 1;

    fn all_within(_: &[Self], _: u8) -> bool {
        true
    }

    #[inline(always)]
    fn state(self) -> u8 {
        self.into()
    }

    #[inline(always)]
    fn from_state(state: u8) -> Self {
        state != 0
    }
}
