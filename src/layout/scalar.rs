//! Single numbers, which have the same names in WGSL and in Rust.

use std::fmt;

/// How the bits of a scalar are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Float,
    Signed,
    Unsigned,
    Bool,
}

/// A type such as `f32` or `u8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub kind: Kind,
    pub bytes: u64,
}

impl Scalar {
    pub const F16: Self = Self::new(Kind::Float, 2);
    pub const F32: Self = Self::new(Kind::Float, 4);
    pub const U8: Self = Self::new(Kind::Unsigned, 1);
    pub const U16: Self = Self::new(Kind::Unsigned, 2);
    pub const U32: Self = Self::new(Kind::Unsigned, 4);

    const fn new(kind: Kind, bytes: u64) -> Self {
        Self { kind, bytes }
    }

    /// The scalar that has this name in Rust.
    pub fn named(name: &str) -> Option<Self> {
        if name == "bool" {
            return Some(Self::new(Kind::Bool, 1));
        }
        let (letter, bits) = name.split_at_checked(1)?;
        let kind = match letter {
            "f" => Kind::Float,
            "i" => Kind::Signed,
            "u" => Kind::Unsigned,
            _ => return None,
        };
        match bits.parse() {
            Ok(bits @ (8 | 16 | 32 | 64 | 128)) => Some(Self::new(kind, bits / 8)),
            _ => None,
        }
    }

    pub(super) fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = self.bytes * 8;
        match self.kind {
            Kind::Float => write!(f, "f{bits}"),
            Kind::Signed => write!(f, "i{bits}"),
            Kind::Unsigned => write!(f, "u{bits}"),
            Kind::Bool => f.write_str("bool"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scalar_prints_as_the_name_that_it_was_made_from() {
        for name in ["f16", "f32", "i64", "u8", "u128", "bool"] {
            assert_eq!(Scalar::named(name).unwrap().to_string(), name);
        }
    }

    #[test]
    fn a_name_without_a_known_width_is_no_scalar() {
        for name in ["usize", "u24", "f", "", "é32"] {
            assert_eq!(Scalar::named(name), None, "{name}");
        }
    }
}
