//! Where in the three vertex buffers each input of a vertex stage is read.

use std::mem::offset_of;

use wgpu_types::VertexAttribute;
use wgpu_types::VertexFormat::{self, Float32x2, Float32x3, Float32x4, Sint32x4, Uint32x4};

use crate::layout::Kind;
use crate::scene::assets::Vertex;
use crate::scene::conventions::vertex_inputs::{self, Attribute, Constant, VertexSource};
use crate::scene::plan::Instance;
use crate::shader::Varying;

// The indices of the buffers.
const VERTICES: usize = 0;
const INSTANCES: usize = 1;
const CONSTANTS: usize = 2;

/// A place in one of the buffers. An input with more components than `format` reads a
/// fourth one as 1.
struct BufferPlace {
    buffer: usize,
    offset: usize,
    format: VertexFormat,
}

/// The attributes to read from each of the buffers.
pub fn attributes(inputs: &[Varying]) -> [Vec<VertexAttribute>; 3] {
    let mut buffers = [vec![], vec![], vec![]];
    for (input, source) in inputs.iter().zip(vertex_inputs::sources(inputs)) {
        let place = match source {
            VertexSource::Named(attribute) | VertexSource::ByLocation(attribute) => {
                place_of(attribute)
            }
            VertexSource::SecondPosition => place_of(Attribute::InstanceOffset),
            VertexSource::Constant(constant) => place_of_constant(constant, input),
        };
        buffers[place.buffer].push(VertexAttribute {
            format: place.format,
            offset: place.offset as u64,
            shader_location: input.location,
        });
    }
    buffers
}

fn place_of(attribute: Attribute) -> BufferPlace {
    let (buffer, offset, format) = match attribute {
        Attribute::Position => (VERTICES, offset_of!(Vertex, position), Float32x3),
        Attribute::Normal => (VERTICES, offset_of!(Vertex, normal), Float32x3),
        Attribute::Uv => (VERTICES, offset_of!(Vertex, uv), Float32x2),
        Attribute::SecondUv => (VERTICES, offset_of!(Vertex, second_uv), Float32x2),
        Attribute::Tangent => (VERTICES, offset_of!(Vertex, tangent), Float32x4),
        Attribute::Bitangent => (VERTICES, offset_of!(Vertex, bitangent), Float32x3),
        Attribute::Color => (VERTICES, offset_of!(Vertex, color), Float32x4),
        Attribute::ModelColumn(column) => {
            let before = column as usize * size_of::<[f32; 4]>();
            (INSTANCES, offset_of!(Instance, model) + before, Float32x4)
        }
        Attribute::NormalColumn(column) => {
            let before = column as usize * size_of::<[f32; 3]>();
            (INSTANCES, offset_of!(Instance, normal) + before, Float32x3)
        }
        // A model matrix has the translation in its last column.
        Attribute::InstanceOffset => return place_of(Attribute::ModelColumn(3)),
    };
    BufferPlace {
        buffer,
        offset,
        format,
    }
}

/// The buffer of constants has four zeros and then four ones, so each constant is four
/// numbers in a row there.
fn place_of_constant(constant: Constant, input: &Varying) -> BufferPlace {
    let kind = input.layout.lanes().map(|(scalar, _)| scalar.kind);
    let (first_number, format) = match (kind, constant) {
        // Only zero has the same bits as an integer and as a float.
        (Some(Kind::Signed), _) => (0, Sint32x4),
        (Some(Kind::Unsigned), _) => (0, Uint32x4),
        (_, Constant::Zeros) => (0, Float32x4),
        (_, Constant::Weights) => (1, Float32x4),
        (_, Constant::Ones) => (4, Float32x4),
    };
    BufferPlace {
        buffer: CONSTANTS,
        offset: first_number * size_of::<f32>(),
        format,
    }
}
