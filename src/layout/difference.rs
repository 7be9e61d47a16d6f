//! How a WGSL struct and a Rust struct differ, as data.

use std::sync::Arc;

use super::{Field, Layout};

/// The first thing that differs, in the innermost pair of structs that has it.
#[derive(Clone, Debug)]
pub struct Difference {
    pub cause: Cause,
    pub wgsl: Arc<Layout>,
    pub rust: Arc<Layout>,
    /// The first byte that differs, from the start of those two structs.
    pub byte: u64,
}

/// The kind of a difference, with the fields at fault.
#[derive(Clone, Debug)]
pub enum Cause {
    OnlyInWgsl(Field),
    OnlyInRust(Field),
    /// The fields have different names, where the names must be the same.
    Renamed {
        wgsl: Field,
        rust: Field,
    },
    /// Rust has the WGSL fields `first` and `second` in the other order.
    Swapped {
        first: Field,
        second: Field,
        /// The partner of `first`.
        rust: Field,
    },
    /// The fields lie at different offsets.
    Moved {
        wgsl: Field,
        rust: Field,
    },
    /// The bytes of one field mean something else as the type of the other.
    Retyped {
        wgsl: Field,
        rust: Field,
    },
    /// The shader has a field where Rust has padding. Padding is known only by its name,
    /// so this is no error.
    Unset {
        wgsl: Field,
        rust: Field,
    },
    /// A signed integer meets an unsigned one, and they agree for small values. Or a
    /// float meets single bytes, which may be the bytes of a float.
    Reinterpreted {
        wgsl: Field,
        rust: Field,
    },
    /// Two arrays differ in length.
    Length {
        wgsl: Field,
        rust: Field,
        /// WGSL's length, and then Rust's.
        lengths: [u64; 2],
    },
    /// The elements of two arrays, or the columns of a matrix, differ in stride.
    Stride {
        wgsl: Field,
        rust: Field,
        /// WGSL's stride, and then Rust's.
        strides: [u64; 2],
    },
    /// The structs differ in size.
    Size {
        /// They are the elements of an array, so their size is also a stride.
        in_array: bool,
    },
}

impl Difference {
    /// Whether the program may well be right, so that this is only a warning.
    pub(super) fn is_harmless(&self) -> bool {
        matches!(
            self.cause,
            Cause::Reinterpreted { .. } | Cause::Unset { .. }
        )
    }

    /// The fields at fault, in WGSL and in Rust.
    pub(super) fn fields(&self) -> (Option<&Field>, Option<&Field>) {
        match &self.cause {
            Cause::OnlyInWgsl(wgsl) => (Some(wgsl), None),
            Cause::OnlyInRust(rust) => (None, Some(rust)),
            Cause::Swapped { first, rust, .. } => (Some(first), Some(rust)),
            Cause::Renamed { wgsl, rust }
            | Cause::Unset { wgsl, rust }
            | Cause::Moved { wgsl, rust }
            | Cause::Retyped { wgsl, rust }
            | Cause::Reinterpreted { wgsl, rust }
            | Cause::Length { wgsl, rust, .. }
            | Cause::Stride { wgsl, rust, .. } => (Some(wgsl), Some(rust)),
            Cause::Size { .. } => (None, None),
        }
    }
}
