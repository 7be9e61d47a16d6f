//! A buffer's content, told in few words: what is not zero, and what changes with each frame.

use std::sync::Arc;

use super::{Frame, Input};
use crate::layout::{Kind, Layout, Shape};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filled {
    pub size: u64,
    pub(super) pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Bytes {
        offset: u64,
        bytes: Vec<u8>,
    },
    /// `is_read` is false for a field that the shader declares and never uses.
    Live {
        offset: u64,
        input: Input,
        layout: Arc<Layout>,
        is_read: bool,
    },
    /// Copies of the element at `offset` follow it.
    Repeat {
        offset: u64,
        stride: u64,
        copies: u64,
    },
}

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bytes { offset: a, bytes: x }, Self::Bytes { offset: b, bytes: y }) => (a, x) == (b, y),
            (Self::Live { offset: a, input: x, layout: p, .. }, Self::Live { offset: b, input: y, layout: q, .. }) => {
                (a, x, &p.shape) == (b, y, &q.shape)
            }
            (Self::Repeat { offset: a, stride: x, copies: p }, Self::Repeat { offset: b, stride: y, copies: q }) => {
                (a, x, p) == (b, y, q)
            }
            _ => false,
        }
    }
}

impl Filled {
    pub fn from_bytes(bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { size: bytes.len() as u64, pieces: vec![Piece::Bytes { offset: 0, bytes }] })
    }

    pub fn is_zero(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Live { input, is_read: true, .. } = piece { Some(*input) } else { None })
    }

    /// The bytes for a pass that draws on `size` pixels, in whole words.
    pub fn bytes(&self, frame: &Frame, size: [u32; 2]) -> Vec<u8> {
        let mut all = vec![0; self.size.next_multiple_of(4) as usize];
        for piece in &self.pieces {
            let mut put = |offset: &u64, bytes: &[u8]| all[*offset as usize..][..bytes.len()].copy_from_slice(bytes);
            match piece {
                Piece::Bytes { offset, bytes } => put(offset, bytes),
                Piece::Live { offset, input, layout, .. } => {
                    put(offset, &encode(layout, &conform(layout, &input.value(frame, size))))
                }
                Piece::Repeat { offset, stride, copies } => {
                    let (offset, stride) = (*offset as usize, *stride as usize);
                    (1..=*copies as usize)
                        .for_each(|copy| all.copy_within(offset..offset + stride, offset + copy * stride));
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
        Shape::Matrix { columns, rows, .. } => (0..columns * rows).map(|i| at(i / rows * 4 + i % rows)).collect(),
        Shape::Vector { lanes, .. } => (0..lanes).map(at).collect(),
        _ => vec![at(0)],
    }
}

/// One number for each lane of a scalar, vector or matrix.
pub(super) fn encode(layout: &Layout, numbers: &[f64]) -> Vec<u8> {
    let mut bytes = vec![0; layout.size as usize];
    let Some((scalar, offsets)) = layout.lanes() else { return bytes };
    for (offset, number) in offsets.into_iter().zip(numbers) {
        let bits = match (scalar.kind, scalar.bytes) {
            (Kind::Float, 2) => half::f16::from_f64(*number).to_bits().into(),
            (Kind::Float, 4) => (*number as f32).to_bits().into(),
            (Kind::Float, _) => number.to_bits(),
            (Kind::Signed, _) => *number as i64 as u64,
            (Kind::Unsigned | Kind::Bool, _) => *number as u64,
        };
        bytes[offset as usize..][..scalar.bytes as usize].copy_from_slice(&bits.to_le_bytes()[..scalar.bytes as usize]);
    }
    bytes
}
