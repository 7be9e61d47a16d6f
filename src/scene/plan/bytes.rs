//! A buffer's content, told in few words: what is not zero, and what changes with each frame.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Mat4;

use super::geometry::Grid;
use super::{Frame, Input};
use crate::layout::{Kind, Layout, Shape};

#[derive(Clone, Debug, Default)]
pub struct Filled {
    pub size: u64,
    pub(super) pieces: Vec<Piece>,
    /// How many elements the user has given the outermost array of each member. None is the variable as a whole.
    pub(super) given_elements: BTreeMap<Option<u32>, u64>,
}

impl PartialEq for Filled {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size
            && self
                .pieces
                .iter()
                .map(Piece::effect)
                .eq(other.pieces.iter().map(Piece::effect))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub offset: u64,
    pub content: Content,
    /// False for a field that the pass declares and never uses.
    pub is_read: bool,
}

impl Piece {
    fn effect(&self) -> (u64, &Content) {
        (self.offset, &self.content)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    Bytes(Vec<u8>),
    Live {
        input: Input,
        slot: Lanes,
    },
    /// Copies of the element at the offset follow it.
    Repeat {
        stride: u64,
        copies: u64,
    },
    /// The `matrix` of each of these instances of the grid, the first at the offset.
    Models {
        stride: u64,
        instances: Range<u32>,
        grid: Grid,
        matrix: ModelMatrix,
        slot: Lanes,
    },
}

/// A matrix that includes an instance's place in the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ModelMatrix {
    /// The camera's matrix that it is multiplied with, as in `mvp`. None for a plain `model`.
    pub camera: Option<Input>,
    pub is_inverse: bool,
}

/// A scalar, vector or matrix. Two are equal if they take the same bytes, wherever they are declared.
#[derive(Clone, Debug)]
pub(super) struct Lanes(pub Arc<Layout>);

impl PartialEq for Lanes {
    fn eq(&self, other: &Self) -> bool {
        self.0.shape == other.0.shape
    }
}

impl Lanes {
    fn encode(&self, numbers: &[f64]) -> Vec<u8> {
        encode(&self.0, &conform(&self.0, numbers))
    }
}

impl Filled {
    pub fn from_bytes(bytes: Vec<u8>) -> Arc<Self> {
        let size = bytes.len() as u64;
        let piece = Piece {
            offset: 0,
            content: Content::Bytes(bytes),
            is_read: true,
        };
        Arc::new(Self {
            size,
            pieces: vec![piece],
            ..Self::default()
        })
    }

    pub fn is_zero(&self) -> bool {
        self.pieces.is_empty()
    }

    fn read_pieces(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| piece.is_read)
    }

    /// Whether they differ only in fields that the pass does not read.
    pub fn reads_the_same_as(&self, other: &Self) -> bool {
        self.size == other.size
            && self
                .read_pieces()
                .map(Piece::effect)
                .eq(other.read_pieces().map(Piece::effect))
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.read_pieces().filter_map(|piece| match piece.content {
            Content::Live { input, .. } => Some(input),
            Content::Models { matrix, .. } => matrix.camera,
            _ => None,
        })
    }

    /// The bytes for a pass that draws on `size` pixels, in whole words.
    pub fn bytes(&self, frame: &Frame, size: [u32; 2]) -> Vec<u8> {
        let mut all = vec![0; self.size.next_multiple_of(4) as usize];
        for piece in &self.pieces {
            let offset = piece.offset as usize;
            let mut put =
                |offset: usize, bytes: &[u8]| all[offset..][..bytes.len()].copy_from_slice(bytes);
            match &piece.content {
                Content::Bytes(bytes) => put(offset, bytes),
                Content::Live { input, slot } => {
                    put(offset, &slot.encode(&input.value(frame, size)))
                }
                Content::Repeat { stride, copies } => {
                    let stride = *stride as usize;
                    for copy in 1..=*copies as usize {
                        all.copy_within(offset..offset + stride, offset + copy * stride);
                    }
                }
                Content::Models {
                    stride,
                    instances,
                    grid,
                    matrix,
                    slot,
                } => {
                    let camera = matrix
                        .camera
                        .map_or(Mat4::IDENTITY, |input| input.matrix(frame, size));
                    for (place, instance) in instances.clone().enumerate() {
                        let shift = grid.offset(instance);
                        // The inverse of a product has its factors reversed.
                        let product = if matrix.is_inverse {
                            Mat4::from_translation(-shift) * camera
                        } else {
                            camera * Mat4::from_translation(shift)
                        };
                        let numbers = product.to_cols_array().map(f64::from);
                        put(offset + place * *stride as usize, &slot.encode(&numbers));
                    }
                }
            }
        }
        all
    }
}

/// Cuts a value of four lanes, or of four by four, down to a type's lanes.
pub(super) fn conform(layout: &Layout, numbers: &[f64]) -> Vec<f64> {
    let at = |index: u64| numbers.get(index as usize).copied().unwrap_or(0.0);
    match layout.shape {
        Shape::Matrix { columns, rows, .. } => (0..columns * rows)
            .map(|i| at(i / rows * 4 + i % rows))
            .collect(),
        Shape::Vector { lanes, .. } => (0..lanes).map(at).collect(),
        _ => vec![at(0)],
    }
}

/// One number for each lane of a scalar, vector or matrix.
pub(super) fn encode(layout: &Layout, numbers: &[f64]) -> Vec<u8> {
    let mut bytes = vec![0; layout.size as usize];
    let Some((scalar, offsets)) = layout.lanes() else {
        return bytes;
    };
    for (offset, number) in offsets.into_iter().zip(numbers) {
        let bits = match (scalar.kind, scalar.bytes) {
            (Kind::Float, 2) => half::f16::from_f64(*number).to_bits().into(),
            (Kind::Float, 4) => (*number as f32).to_bits().into(),
            (Kind::Float, _) => number.to_bits(),
            (Kind::Signed, _) => *number as i64 as u64,
            (Kind::Unsigned | Kind::Bool, _) => *number as u64,
        };
        bytes[offset as usize..][..scalar.bytes as usize]
            .copy_from_slice(&bits.to_le_bytes()[..scalar.bytes as usize]);
    }
    bytes
}
