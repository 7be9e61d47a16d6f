//! The content of a buffer, as a short recipe: what is not zero, and what changes with
//! each frame. A buffer of a gigabyte is as cheap to plan and to compare as a small one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Mat4;

use super::{Frame, Grid, Input};
use crate::layout::{Kind, Layout, Shape};

/// The recipe for a buffer's bytes. Whatever no piece covers is zero.
#[derive(Clone, Debug, Default)]
pub struct BufferRecipe {
    pub size: u64,
    /// They are applied in order, so a later one may overwrite an earlier one.
    pub(super) pieces: Vec<Piece>,
    /// How many elements the user has given to the outermost array of each member. The
    /// key `None` is for a variable that is an array itself.
    pub(super) given_elements: BTreeMap<Option<u32>, u64>,
}

/// What is written at one offset of a buffer.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub offset: u64,
    pub content: Content,
    /// It is false for a field that the pass declares and never uses.
    pub is_read: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    Bytes(Vec<u8>),
    /// A value that is computed for each frame.
    Live {
        input: Input,
        field: NumberField,
    },
    /// Copies of the element at the piece's offset follow that element.
    Repeat {
        stride: u64,
        copies: u64,
    },
    Models(Models),
}

/// A matrix for each of some instances of the grid. The first is at the piece's offset.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Models {
    pub stride: u64,
    pub instances: Range<u32>,
    pub grid: Grid,
    pub matrix: ModelMatrix,
    pub field: NumberField,
}

/// A matrix that includes an instance's place in the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ModelMatrix {
    /// The camera's matrix that it is multiplied with, as in `mvp`. A plain `model` has none.
    pub camera: Option<Input>,
    pub is_inverse: bool,
}

/// The type of a field that is a scalar, a vector or a matrix.
#[derive(Clone, Debug)]
pub(super) struct NumberField(pub Arc<Layout>);

/// Two recipes are equal if they give the same bytes, whether or not a pass reads those.
impl PartialEq for BufferRecipe {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && same_effect(self.pieces.iter(), other.pieces.iter())
    }
}

/// Two fields are equal if they take the same bytes, wherever they are declared.
impl PartialEq for NumberField {
    fn eq(&self, other: &Self) -> bool {
        self.0.shape == other.0.shape
    }
}

fn same_effect<'a>(
    ours: impl Iterator<Item = &'a Piece>,
    theirs: impl Iterator<Item = &'a Piece>,
) -> bool {
    let effect = |piece: &'a Piece| (piece.offset, &piece.content);
    ours.map(effect).eq(theirs.map(effect))
}

impl BufferRecipe {
    pub fn from_bytes(bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self {
            size: bytes.len() as u64,
            pieces: vec![Piece {
                offset: 0,
                content: Content::Bytes(bytes),
                is_read: true,
            }],
            given_elements: BTreeMap::new(),
        })
    }

    /// How many elements the user has given to the array in this member of the variable.
    pub(super) fn given_length(&self, member: Option<u32>) -> u64 {
        let of_member = self.given_elements.get(&member);
        let of_variable = self.given_elements.get(&None);
        of_member.or(of_variable).copied().unwrap_or(0)
    }

    pub fn is_zero(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Whether the two differ only in fields that the pass does not read.
    pub fn reads_the_same_as(&self, other: &Self) -> bool {
        self.size == other.size && same_effect(self.read_pieces(), other.read_pieces())
    }

    /// The live values in the fields that the pass reads.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.read_pieces().filter_map(|piece| match &piece.content {
            Content::Live { input, .. } => Some(*input),
            Content::Models(models) => models.matrix.camera,
            Content::Bytes(_) | Content::Repeat { .. } => None,
        })
    }

    fn read_pieces(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| piece.is_read)
    }

    /// The bytes for a pass that draws on `target_size` pixels. wgpu copies whole words,
    /// so their number is rounded up to a multiple of four.
    pub fn bytes(&self, frame: &Frame, target_size: [u32; 2]) -> Vec<u8> {
        let mut buffer = vec![0; self.size.next_multiple_of(4) as usize];
        for piece in &self.pieces {
            let rest = &mut buffer[piece.offset as usize..];
            match &piece.content {
                Content::Bytes(bytes) => write_at_start(rest, bytes),
                Content::Live { input, field } => {
                    write_at_start(rest, &field.encode(&frame.value_of(*input, target_size)));
                }
                Content::Repeat { stride, copies } => {
                    let stride = *stride as usize;
                    for copy in 1..=*copies as usize {
                        rest.copy_within(..stride, copy * stride);
                    }
                }
                Content::Models(models) => models.write(rest, frame),
            }
        }
        buffer
    }
}

fn write_at_start(buffer: &mut [u8], bytes: &[u8]) {
    buffer[..bytes.len()].copy_from_slice(bytes);
}

impl Models {
    fn write(&self, buffer: &mut [u8], frame: &Frame) {
        let camera = match self.matrix.camera {
            Some(input) => frame.matrix_of(input),
            None => Mat4::IDENTITY,
        };
        for (position, instance) in self.instances.clone().enumerate() {
            let shift = self.grid.offset(instance);
            // The inverse of a product has its factors reversed.
            let product = if self.matrix.is_inverse {
                Mat4::from_translation(-shift) * camera
            } else {
                camera * Mat4::from_translation(shift)
            };
            let bytes = self.field.encode(&product.to_cols_array().map(f64::from));
            write_at_start(&mut buffer[position * self.stride as usize..], &bytes);
        }
    }
}

impl NumberField {
    fn encode(&self, numbers: &[f64]) -> Vec<u8> {
        encode(&self.0, &cut_to_fit(&self.0, numbers))
    }
}

/// Cuts a value of four components, or of four by four, down to those that a type has.
pub(super) fn cut_to_fit(layout: &Layout, numbers: &[f64]) -> Vec<f64> {
    let at = |index: u64| numbers.get(index as usize).copied().unwrap_or(0.0);
    match layout.shape {
        Shape::Matrix { columns, rows, .. } => {
            let column = |column: u64| (0..rows).map(move |row| at(column * 4 + row));
            (0..columns).flat_map(column).collect()
        }
        Shape::Vector { lanes, .. } => (0..lanes).map(at).collect(),
        _ => vec![at(0)],
    }
}

/// The bytes of a scalar, a vector or a matrix, from one number for each component.
pub(super) fn encode(layout: &Layout, numbers: &[f64]) -> Vec<u8> {
    let mut bytes = vec![0; layout.size as usize];
    let Some((scalar, offsets)) = layout.lanes() else {
        return bytes;
    };
    for (offset, number) in offsets.into_iter().zip(numbers) {
        let bits: u64 = match (scalar.kind, scalar.bytes) {
            (Kind::Float, 2) => half::f16::from_f64(*number).to_bits().into(),
            (Kind::Float, 4) => (*number as f32).to_bits().into(),
            (Kind::Float, _) => number.to_bits(),
            (Kind::Signed, _) => (*number as i64).cast_unsigned(),
            (Kind::Unsigned | Kind::Bool, _) => *number as u64,
        };
        let component = &bits.to_le_bytes()[..scalar.bytes as usize];
        write_at_start(&mut bytes[offset as usize..], component);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::Scalar;

    #[test]
    fn a_small_matrix_takes_the_upper_left_of_a_large_one() {
        let numbers: Vec<f64> = (0..16).map(f64::from).collect();
        let layout = Layout::matrix(Scalar::F32, 2, 3);
        assert_eq!(
            cut_to_fit(&layout, &numbers),
            [0.0, 1.0, 2.0, 4.0, 5.0, 6.0]
        );
    }

    #[test]
    fn the_columns_of_a_matrix_with_three_rows_are_padded() {
        let bytes = encode(&Layout::matrix(Scalar::F32, 2, 3), &[1.0; 6]);
        let floats: [f32; 8] = bytemuck::pod_read_unaligned(&bytes);
        assert_eq!(floats, [1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 0.0]);
    }
}
