//! The tree that says where a type's bytes lie, for WGSL and Rust alike.
//!
//! The constructors follow "Alignment and Size" in the WGSL specification.

use std::fmt;
use std::sync::Arc;

use super::names::{is_padding, words};
use super::scalar::Scalar;
use crate::source::Span;

/// The rules by which a Rust type becomes bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    /// `#[derive(ShaderType)]`, which follows WGSL.
    Encase,
    /// `#[repr(C)]`, cast to bytes.
    ReprC,
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Encase => "encase",
            Self::ReprC => "repr(C)",
        })
    }
}

/// A measured type. All sizes, alignments, offsets and strides are in bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The type as its own language spells it.
    pub name: String,
    /// A runtime-sized array counts as having one element.
    pub size: u64,
    pub align: u64,
    pub shape: Shape,
    /// A struct's name where it is declared.
    pub span: Option<Span>,
}

/// What a type is made of.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar(Scalar),
    Vector {
        scalar: Scalar,
        /// The number of components.
        lanes: u64,
    },
    Matrix {
        scalar: Scalar,
        columns: u64,
        rows: u64,
        /// The distance from one column to the next.
        stride: u64,
    },
    Array {
        element: Arc<Layout>,
        stride: u64,
        /// `None` for a runtime-sized array.
        length: Option<u64>,
    },
    /// The fields are in the order of their offsets.
    Struct(Vec<Field>),
    /// Only the size is known.
    Opaque,
}

/// A field of a Rust struct, or a member of a WGSL struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: u64,
    pub layout: Arc<Layout>,
    /// The field's name where it is declared.
    pub span: Option<Span>,
    pub reading: Reading,
    /// For a vector, the lanes that a shader is known to read.
    pub lanes_read: [bool; 4],
    pub attributes: FieldAttributes,
}

/// Whether any shader reads a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reading {
    /// No code at hand reads the field, but other code may.
    #[default]
    Unknown,
    Read,
    Unread,
}

/// What the attributes of a field say about its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldAttributes {
    /// The number in encase's `#[shader(size(n))]`.
    pub size: Option<u64>,
    /// The number in encase's `#[shader(align(n))]`.
    pub align: Option<u64>,
    /// The number in Bevy's `#[uniform(n)]`.
    pub binding: Option<u64>,
    /// The field has WGSL's `@size` or `@align`.
    pub is_placed_in_wgsl: bool,
}

impl Field {
    /// A field with no attributes, of which it is not known whether a shader reads it.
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
            attributes: FieldAttributes::default(),
        }
    }

    /// The offset of the first byte after the field's data.
    pub fn end(&self) -> u64 {
        self.offset.saturating_add(self.layout.size)
    }

    /// A field is padding if its name says so, unless a shader reads it.
    pub fn is_padding(&self) -> bool {
        self.reading != Reading::Read && is_padding(&self.name)
    }

    /// Whether the name could be that of data. `padding_left` could, although it is also
    /// a name for padding. `_pad` and `padding2` could not.
    pub fn may_be_data(&self) -> bool {
        if !is_padding(&self.name) {
            return true;
        }
        let word_count = words(&self.name)
            .iter()
            .filter(|word| word.starts_with(char::is_alphabetic))
            .count();
        !self.name.starts_with('_') && word_count > 1
    }
}

/// The elements of an array, or the columns of a matrix.
pub struct Elements {
    pub layout: Arc<Layout>,
    pub stride: u64,
    /// It is `None` for a runtime-sized array.
    pub length: Option<u64>,
    pub are_columns: bool,
}

/// An *open tail* is a runtime-sized array at the end of a type. The bytes before it are
/// called the *head* of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenTail {
    pub offset: u64,
    pub stride: u64,
}

impl Layout {
    /// A type that has no place in a source file.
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
        let name = scalar.to_string();
        Self::new(name, scalar.bytes, scalar.bytes, Shape::Scalar(scalar))
    }

    /// A vector by WGSL's rules, under which three lanes align as four do.
    pub fn vector(scalar: Scalar, lanes: u64) -> Self {
        let name = format!("vec{lanes}<{scalar}>");
        let size = scalar.bytes * lanes;
        let align = scalar.bytes * lanes.next_power_of_two();
        Self::new(name, size, align, Shape::Vector { scalar, lanes })
    }

    /// A matrix by WGSL's rules, under which each column aligns as a vector does.
    pub fn matrix(scalar: Scalar, columns: u64, rows: u64) -> Self {
        let name = format!("mat{columns}x{rows}<{scalar}>");
        let stride = Self::vector(scalar, rows).align;
        let shape = Shape::Matrix {
            scalar,
            columns,
            rows,
            stride,
        };
        Self::new(name, stride * columns, stride, shape)
    }

    /// An array in which each element is aligned. With no `length`, it is runtime-sized.
    pub fn array(name: impl Into<String>, element: Arc<Layout>, length: Option<u64>) -> Self {
        let align = element.align;
        let stride = round_up(element.size, align);
        let size = stride.saturating_mul(length.unwrap_or(1));
        let shape = Shape::Array {
            element,
            stride,
            length,
        };
        Self::new(name, size, align, shape)
    }

    /// A struct in which each field moves to the first offset that its type allows.
    pub(super) fn structure(name: &str, mut fields: Vec<Field>) -> Self {
        let mut end = 0;
        let mut align = 1;
        for field in &mut fields {
            field.offset = round_up(end, field.layout.align);
            end = field.end();
            align = align.max(field.layout.align);
        }
        Self::new(name, round_up(end, align), align, Shape::Struct(fields))
    }

    /// The fields of a struct. Any other type has none.
    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Struct(fields) => fields,
            _ => &[],
        }
    }

    /// Whether this is a struct, and not an empty one.
    pub fn has_fields(&self) -> bool {
        !self.fields().is_empty()
    }

    pub fn is_array(&self) -> bool {
        matches!(self.shape, Shape::Array { .. })
    }

    pub(super) fn is_runtime_sized_array(&self) -> bool {
        matches!(self.shape, Shape::Array { length: None, .. })
    }

    pub(super) fn is_vector(&self) -> bool {
        matches!(self.shape, Shape::Vector { .. })
    }

    pub(super) fn is_matrix(&self) -> bool {
        matches!(self.shape, Shape::Matrix { .. })
    }

    /// The index of the last field that starts at or before `byte`.
    pub(super) fn field_index_at(&self, byte: u64) -> Option<usize> {
        self.fields()
            .partition_point(|field| field.offset <= byte)
            .checked_sub(1)
    }

    /// The last field that starts at or before `byte`. It may have ended by then.
    pub(super) fn field_at(&self, byte: u64) -> Option<&Field> {
        Some(&self.fields()[self.field_index_at(byte)?])
    }

    /// The element inside all of a type's arrays, or else the type itself.
    pub fn innermost(self: &Arc<Self>) -> &Arc<Self> {
        match &self.shape {
            Shape::Array { element, .. } => element.innermost(),
            _ => self,
        }
    }

    /// The elements of an array or the columns of a matrix.
    pub fn elements(&self) -> Option<Elements> {
        match self.shape {
            Shape::Array {
                ref element,
                stride,
                length,
            } => Some(Elements {
                layout: element.clone(),
                stride,
                length,
                are_columns: false,
            }),
            Shape::Matrix {
                scalar,
                columns,
                rows,
                stride,
            } => {
                let column = Arc::new(Self::vector(scalar, rows));
                Some(Elements {
                    layout: column,
                    stride,
                    length: Some(columns),
                    are_columns: true,
                })
            }
            _ => None,
        }
    }

    /// The runtime-sized array that the type is, or ends in.
    pub fn open_tail(&self) -> Option<OpenTail> {
        match &self.shape {
            Shape::Array { stride, length, .. } if length.is_none() => Some(OpenTail {
                offset: 0,
                stride: *stride,
            }),
            Shape::Struct(fields) => {
                let last = fields.last()?;
                let inner = last.layout.open_tail()?;
                Some(OpenTail {
                    offset: last.offset + inner.offset,
                    ..inner
                })
            }
            _ => None,
        }
    }

    /// Whether the type is a runtime-sized array, or ends in one.
    pub fn has_open_tail(&self) -> bool {
        self.open_tail().is_some()
    }

    /// The length of the type as an array, or of the longest array among its fields.
    pub fn longest_array(&self) -> Option<u64> {
        if let Shape::Array { length, .. } = self.shape {
            return length;
        }
        self.fields()
            .iter()
            .filter_map(|field| field.layout.longest_array())
            .max()
    }

    /// The type of the numbers in a scalar, a vector or a matrix.
    pub fn lane_type(&self) -> Option<Scalar> {
        match self.shape {
            Shape::Scalar(scalar) | Shape::Vector { scalar, .. } | Shape::Matrix { scalar, .. } => {
                Some(scalar)
            }
            _ => None,
        }
    }

    /// The *lanes* are the numbers in a scalar, a vector or a matrix. This gives their
    /// type, and their offsets column by column.
    pub fn lanes(&self) -> Option<(Scalar, Vec<u64>)> {
        let scalar = self.lane_type()?;
        let (columns, rows, stride) = match self.shape {
            Shape::Matrix {
                columns,
                rows,
                stride,
                ..
            } => (columns, rows, stride),
            Shape::Vector { lanes, .. } => (1, lanes, 0),
            _ => (1, 1, 0),
        };
        let mut offsets = Vec::with_capacity((columns * rows) as usize);
        for column in 0..columns {
            for row in 0..rows {
                offsets.push(column * stride + row * scalar.bytes);
            }
        }
        Some((scalar, offsets))
    }

    /// Whether the bytes mean the same in both types, whatever the types are called and
    /// wherever they are declared. The names of fields do count.
    pub fn same_bytes(&self, other: &Self) -> bool {
        if self.size != other.size {
            return false;
        }
        match (&self.shape, &other.shape) {
            (Shape::Struct(fields), Shape::Struct(other_fields)) => {
                let same_field = |(a, b): (&Field, &Field)| {
                    a.name == b.name && a.offset == b.offset && a.layout.same_bytes(&b.layout)
                };
                fields.len() == other_fields.len()
                    && fields.iter().zip(other_fields).all(same_field)
            }
            (
                Shape::Array {
                    element, length, ..
                },
                Shape::Array {
                    element: other_element,
                    length: other_length,
                    ..
                },
            ) => length == other_length && element.same_bytes(other_element),
            (shape, other_shape) => shape == other_shape,
        }
    }
}

/// The specification's `roundUp`. It saturates, since users can write any size.
pub fn round_up(value: u64, align: u64) -> u64 {
    value
        .checked_next_multiple_of(align.max(1))
        .unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::testing::{read, structure, ty};

    fn offsets(layout: &Layout) -> Vec<u64> {
        layout.fields().iter().map(|field| field.offset).collect()
    }

    #[test]
    fn a_vec3_takes_12_bytes_and_aligns_to_16() {
        let vector = ty("vec3f");
        assert_eq!((vector.size, vector.align), (12, 16));
    }

    #[test]
    fn a_scalar_fits_into_the_gap_after_a_vec3() {
        assert_eq!(offsets(&structure("a: vec3f, b: f32")), [0, 12]);
    }

    #[test]
    fn a_struct_is_rounded_up_to_its_strictest_field() {
        let layout = structure("a: f32, b: vec3f");
        assert_eq!(offsets(&layout), [0, 16]);
        assert_eq!((layout.size, layout.align), (32, 16));
    }

    #[test]
    fn each_column_of_a_matrix_aligns_as_a_vector() {
        let (_, offsets) = ty("mat2x3f").lanes().unwrap();
        assert_eq!(offsets, [0, 4, 8, 16, 20, 24]);
    }

    #[test]
    fn an_array_rounds_each_element_up() {
        assert_eq!(ty("[vec3f; 2]").size, 32);
    }

    #[test]
    fn a_huge_array_saturates() {
        assert_eq!(ty("[vec4f; 9223372036854775807]").size, u64::MAX);
    }

    #[test]
    fn the_open_tail_is_measured_from_the_start_of_the_struct() {
        assert_eq!(
            structure("n: u32, all: [vec2f]").open_tail(),
            Some(OpenTail {
                offset: 8,
                stride: 8
            })
        );
        assert_eq!(structure("n: u32, all: [vec2f; 1]").open_tail(), None);
    }

    #[test]
    fn same_bytes_ignores_the_names_of_types_but_not_of_fields() {
        let original = structure("a: f32");
        let renamed = Layout {
            name: "Other".into(),
            ..(*original).clone()
        };
        assert!(original.same_bytes(&renamed));
        assert!(!original.same_bytes(&structure("b: f32")));
    }

    #[test]
    fn a_field_that_is_read_is_not_padding() {
        let layout = structure("padding: f32");
        assert!(layout.fields()[0].is_padding());
        assert!(!read(&layout, "padding").fields()[0].is_padding());
    }

    #[test]
    fn only_a_padding_name_with_another_word_may_be_data() {
        let layout = structure("padding_left: f32, _pad_left: f32, padding_2: f32");
        let may_be_data: Vec<_> = layout.fields().iter().map(Field::may_be_data).collect();
        assert_eq!(may_be_data, [true, false, false]);
    }
}
