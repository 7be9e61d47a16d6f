//! The one tree that says where a type's bytes lie, for WGSL and Rust alike.

use std::sync::Arc;

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Float,
    Signed,
    Unsigned,
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub kind: Kind,
    pub bytes: u64,
}

impl Scalar {
    pub const F32: Self = Self {
        kind: Kind::Float,
        bytes: 4,
    };

    /// By its name in Rust, which is also its name in WGSL.
    pub fn named(name: &str) -> Option<Self> {
        if name == "bool" {
            return Some(Self {
                kind: Kind::Bool,
                bytes: 1,
            });
        }
        let (letter, bits) = name.split_at_checked(1)?;
        let kind = [
            ("f", Kind::Float),
            ("i", Kind::Signed),
            ("u", Kind::Unsigned),
        ]
        .iter()
        .find(|k| k.0 == letter)?
        .1;
        let bits: u64 = bits
            .parse()
            .ok()
            .filter(|bits| [8, 16, 32, 64, 128].contains(bits))?;
        Some(Self {
            kind,
            bytes: bits / 8,
        })
    }
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            Kind::Float => write!(f, "f{}", self.bytes * 8),
            Kind::Signed => write!(f, "i{}", self.bytes * 8),
            Kind::Unsigned => write!(f, "u{}", self.bytes * 8),
            Kind::Bool => f.write_str("bool"),
        }
    }
}

/// The rules by which a Rust type becomes bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Rules {
    /// `#[derive(ShaderType)]`, which follows WGSL
    Encase,
    /// `#[repr(C)]`, cast to bytes
    #[value(name = "bytemuck")]
    ReprC,
}

impl std::fmt::Display for Rules {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Encase => "encase",
            Self::ReprC => "repr(C)",
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The type as its own language spells it.
    pub name: String,
    /// With one element for an array of no fixed length.
    pub size: u64,
    pub align: u64,
    pub shape: Shape,
    /// A struct's name where it is declared.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        lanes: u64,
    },
    Matrix {
        scalar: Scalar,
        columns: u64,
        rows: u64,
        stride: u64,
    },
    Array {
        element: Arc<Layout>,
        stride: u64,
        length: Option<u64>,
    },
    Struct(Vec<Field>),
    /// Only the size is known.
    Opaque,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: u64,
    pub layout: Arc<Layout>,
    /// The field's name where it is declared.
    pub span: Option<Span>,
    pub reading: Reading,
    /// Of a vector, which lanes are known to be read.
    pub lanes_read: [bool; 4],
    pub attributes: FieldAttributes,
}

/// Whether any shader reads a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reading {
    /// No code at hand reads it, but other code may.
    #[default]
    Unknown,
    Read,
    Unread,
}

/// What the attributes of a field say about its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldAttributes {
    /// encase's `size`.
    pub size: Option<u64>,
    /// encase's `align`.
    pub align: Option<u64>,
    /// The number in Bevy's `#[uniform(n)]`.
    pub binding: Option<u64>,
    /// It has `@size` or `@align`.
    pub is_placed_in_wgsl: bool,
}

impl Field {
    pub fn new(
        name: impl Into<String>,
        offset: u64,
        layout: Arc<Layout>,
        span: Option<Span>,
    ) -> Self {
        Self {
            name: name.into(),
            offset,
            layout,
            span,
            reading: Reading::Unknown,
            lanes_read: [false; 4],
            attributes: Default::default(),
        }
    }

    pub fn end(&self) -> u64 {
        self.offset.saturating_add(self.layout.size)
    }

    /// A field that is read is not padding, whatever it is called.
    pub fn is_padding(&self) -> bool {
        self.reading != Reading::Read && is_padding(&self.name)
    }

    /// Whether its name could also be that of data, as `padding_left` could and `_pad` or `padding2` could not.
    pub fn may_be_data(&self) -> bool {
        let words = super::words(&self.name)
            .into_iter()
            .filter(|word| word.starts_with(char::is_alphabetic));
        !is_padding(&self.name) || (!self.name.starts_with('_') && words.count() > 1)
    }
}

/// Whether a field's name says that nothing reads it.
pub fn is_padding(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<_> = name
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let pads = [
        "pad", "pads", "padding", "unused", "reserve", "reserved", "dummy", "filler", "spacer",
    ];
    let hidden = name.starts_with('_');
    let is_pad = |word: &&str| pads.contains(word);
    (hidden
        && (words
            .iter()
            .any(|word| word.starts_with("pad") || *word == "align")
            || words.concat().len() <= 1))
        || words.first().is_some_and(is_pad)
        || (words.last().is_some_and(is_pad) && (hidden || !name.ends_with("padding")))
}

impl Layout {
    pub fn new(name: impl Into<String>, size: u64, align: u64, shape: Shape) -> Self {
        Self {
            name: name.into(),
            size,
            align,
            shape,
            span: None,
        }
    }

    pub fn scalar(scalar: Scalar) -> Self {
        Self::new(
            scalar.to_string(),
            scalar.bytes,
            scalar.bytes,
            Shape::Scalar(scalar),
        )
    }

    /// By WGSL's rules, under which three lanes align as four.
    pub fn vector(scalar: Scalar, lanes: u64) -> Self {
        let align = scalar.bytes * lanes.next_power_of_two();
        Self::new(
            format!("vec{lanes}<{scalar}>"),
            scalar.bytes * lanes,
            align,
            Shape::Vector { scalar, lanes },
        )
    }

    /// By WGSL's rules, under which each column aligns as a vector.
    pub fn matrix(scalar: Scalar, columns: u64, rows: u64) -> Self {
        let stride = Self::vector(scalar, rows).align;
        let shape = Shape::Matrix {
            scalar,
            columns,
            rows,
            stride,
        };
        Self::new(
            format!("mat{columns}x{rows}<{scalar}>"),
            stride * columns,
            stride,
            shape,
        )
    }

    pub fn array(name: impl Into<String>, element: Arc<Layout>, length: Option<u64>) -> Self {
        let stride = round_up(element.size, element.align);
        Self::new(
            name,
            stride.saturating_mul(length.unwrap_or(1)),
            element.align,
            Shape::Array {
                element,
                stride,
                length,
            },
        )
    }

    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Struct(fields) => fields,
            _ => &[],
        }
    }

    /// The index of the last field that starts at or before `byte`.
    pub fn field_index_at(&self, byte: u64) -> Option<usize> {
        self.fields()
            .partition_point(|field| field.offset <= byte)
            .checked_sub(1)
    }

    /// The element inside all of a type's arrays, or else the type itself.
    pub fn innermost(self: &Arc<Self>) -> &Arc<Self> {
        if let Shape::Array { element, .. } = &self.shape {
            element.innermost()
        } else {
            self
        }
    }

    /// The parts of an array, or the columns of a matrix: one of them, their stride and their number.
    pub fn elements(&self) -> Option<(Arc<Layout>, u64, Option<u64>)> {
        match &self.shape {
            Shape::Array {
                element,
                stride,
                length,
            } => Some((element.clone(), *stride, *length)),
            Shape::Matrix {
                scalar,
                columns,
                rows,
                stride,
            } => Some((
                Arc::new(Self::vector(*scalar, *rows)),
                *stride,
                Some(*columns),
            )),
            _ => None,
        }
    }

    /// The array of no fixed length that ends this type: its offset and its stride.
    pub fn open_tail(&self) -> Option<(u64, u64)> {
        match &self.shape {
            Shape::Array {
                stride,
                length: None,
                ..
            } => Some((0, *stride)),
            Shape::Struct(fields) => {
                let last = fields.last()?;
                last.layout
                    .open_tail()
                    .map(|(offset, stride)| (last.offset + offset, stride))
            }
            _ => None,
        }
    }

    /// The length of the type as an array, or of the longest array among its fields.
    pub fn longest_array(&self) -> Option<u64> {
        match &self.shape {
            Shape::Array { length, .. } => *length,
            _ => self
                .fields()
                .iter()
                .filter_map(|field| field.layout.longest_array())
                .max(),
        }
    }

    /// The scalars of a scalar, vector or matrix: their type, and their offsets column by column.
    pub fn lanes(&self) -> Option<(Scalar, Vec<u64>)> {
        let (scalar, columns, rows, stride) = match self.shape {
            Shape::Scalar(scalar) => (scalar, 1, 1, 0),
            Shape::Vector { scalar, lanes } => (scalar, 1, lanes, 0),
            Shape::Matrix {
                scalar,
                columns,
                rows,
                stride,
            } => (scalar, columns, rows, stride),
            _ => return None,
        };
        Some((
            scalar,
            (0..columns * rows)
                .map(|i| i / rows * stride + i % rows * scalar.bytes)
                .collect(),
        ))
    }

    /// Whether the bytes mean the same in both, whatever the types are called and wherever they stand.
    pub fn same_bytes(&self, other: &Self) -> bool {
        self.size == other.size
            && match (&self.shape, &other.shape) {
                (Shape::Struct(ours), Shape::Struct(theirs)) => {
                    let same = |(a, b): (&Field, &Field)| {
                        a.name == b.name && a.offset == b.offset && a.layout.same_bytes(&b.layout)
                    };
                    ours.len() == theirs.len() && ours.iter().zip(theirs).all(same)
                }
                (
                    Shape::Array {
                        element: a,
                        length: m,
                        ..
                    },
                    Shape::Array {
                        element: b,
                        length: n,
                        ..
                    },
                ) => m == n && a.same_bytes(b),
                (ours, theirs) => ours == theirs,
            }
    }
}

pub fn round_up(value: u64, align: u64) -> u64 {
    value
        .checked_next_multiple_of(align.max(1))
        .unwrap_or(u64::MAX)
}
