//! The mesh and its instances, and which of their attributes feeds each input of a vertex stage.

use std::mem::offset_of;
use std::sync::Arc;

use glam::{Mat4, UVec3, Vec3};
use wgpu_types::{VertexAttribute, VertexFormat};

use super::{Origin, Supply};
use crate::assets::{Mesh, Vertex};
use crate::layout::{Kind, words};
use crate::shader::Varying;

#[derive(Clone, Debug)]
pub struct Geometry {
    pub mesh: Arc<Mesh>,
    pub grid: UVec3,
    pub spacing: f32,
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mesh, &other.mesh) && (self.grid, self.spacing) == (other.grid, other.spacing)
    }
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Instance {
    model: [[f32; 4]; 4],
    normal: [[f32; 3]; 3],
}

/// The third vertex buffer: four zeros, then four ones.
pub const CONSTANTS: [f32; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];

impl Geometry {
    pub fn count(&self) -> u32 {
        self.grid.element_product()
    }

    /// The nearest to the default camera comes first, which spares the shading of what it hides.
    pub fn offset(&self, index: u32) -> Vec3 {
        let cell =
            UVec3::new(index % self.grid.x, index / self.grid.x % self.grid.y, index / (self.grid.x * self.grid.y));
        ((self.grid - 1).as_vec3() / 2.0 - cell.as_vec3()) * self.spacing
    }

    pub fn instances(&self) -> Vec<Instance> {
        let normal = glam::Mat3::IDENTITY.to_cols_array_2d();
        (0..self.count())
            .map(|index| Instance { model: Mat4::from_translation(self.offset(index)).to_cols_array_2d(), normal })
            .collect()
    }

    /// The centre and radius of a sphere around all instances.
    pub fn bounds(&self) -> (Vec3, f32) {
        let radius = (self.mesh.size / 2.0 + self.offset(0)).length();
        (self.mesh.center, if radius.is_normal() { radius } else { 1.0 })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Position,
    Normal,
    Uv,
    Tangent,
    Bitangent,
    Color,
    ModelColumn(u32),
    NormalColumn(u32),
    InstanceOffset,
}

impl Attribute {
    pub fn by_name(name: &str) -> Option<Self> {
        let parts = words(name);
        let stems: Vec<_> = parts.iter().map(|word| word.trim_end_matches(char::is_numeric)).collect();
        let has = |known: &[&str]| stems.iter().any(|stem| known.contains(stem));
        let column = name.chars().last().and_then(|digit| digit.to_digit(10));
        Some(match column {
            Some(column @ 0..3) if has(&["normal"]) && has(&["matrix", "mat", "col", "column", "row"]) => {
                Self::NormalColumn(column)
            }
            Some(column @ 0..4) if has(&["model", "transform", "world", "matrix"]) && !has(&["uv"]) => {
                Self::ModelColumn(column)
            }
            _ if has(&["bitangent", "binormal"]) => Self::Bitangent,
            _ if has(&["uv", "uvs", "texcoord", "texcoords", "tex", "texture", "st", "coord", "coords", "ndc"]) => {
                Self::Uv
            }
            _ if has(&["instance", "i"]) && has(&["pos", "position", "offset", "translation"]) => Self::InstanceOffset,
            _ if has(&["position", "pos", "vertex"]) && !has(&["normal", "color", "colour"]) => Self::Position,
            _ if has(&["normal", "norm", "nor", "nrm"]) => Self::Normal,
            _ if has(&["tangent"]) => Self::Tangent,
            _ if has(&["color", "colour", "col", "tint"]) => Self::Color,
            _ => return None,
        })
    }

    /// As in the default scene.
    fn by_location(location: u32, lanes: usize) -> Option<Self> {
        match (location, lanes) {
            (0, 2..) => Some(Self::Position),
            (1, 3) => Some(Self::Normal),
            (2, 2) => Some(Self::Uv),
            (3..=6, 4) => Some(Self::ModelColumn(location - 3)),
            (7..=9, 3) => Some(Self::NormalColumn(location - 7)),
            _ => None,
        }
    }

    /// Its buffer, offset and format. A fourth lane that the format lacks reads as 1.
    fn source(self) -> (usize, usize, VertexFormat) {
        use VertexFormat::{Float32x2, Float32x3, Float32x4};
        match self {
            Self::Position => (0, offset_of!(Vertex, position), Float32x3),
            Self::Normal => (0, offset_of!(Vertex, normal), Float32x3),
            Self::Uv => (0, offset_of!(Vertex, uv), Float32x2),
            Self::Tangent => (0, offset_of!(Vertex, tangent), Float32x4),
            Self::Bitangent => (0, offset_of!(Vertex, bitangent), Float32x3),
            Self::Color => (0, offset_of!(Vertex, color), Float32x4),
            Self::ModelColumn(column) => (1, 16 * column as usize, Float32x4),
            Self::InstanceOffset => (1, 48, Float32x4),
            Self::NormalColumn(column) => (1, offset_of!(Instance, normal) + 12 * column as usize, Float32x3),
        }
    }
}

/// The attributes to read from each of the three vertex buffers, and the inputs that none of them fits.
pub fn attributes(inputs: &[Varying]) -> ([Vec<VertexAttribute>; 3], Vec<Supply>) {
    let float_lanes = |input: &Varying| {
        input.layout.lanes().filter(|(scalar, _)| scalar.kind == Kind::Float).map_or(0, |(_, at)| at.len())
    };
    let mut chosen: Vec<Option<Attribute>> = vec![];
    for input in inputs {
        let attribute = match Attribute::by_name(&input.name).filter(|_| float_lanes(input) >= 2) {
            // Of two positions, the second is the instance's.
            Some(Attribute::Position) if chosen.contains(&Some(Attribute::Position)) => Some(Attribute::InstanceOffset),
            attribute => attribute,
        };
        chosen.push(attribute);
    }
    for (index, input) in inputs.iter().enumerate() {
        let by_location = Attribute::by_location(input.location, float_lanes(input))
            .filter(|attribute| !chosen.contains(&Some(*attribute)));
        let is_color = super::inputs::fallback(&input.name, &input.layout)[0] == 1.0;
        chosen[index] = chosen[index].or(by_location.filter(|_| !is_color));
    }
    let (mut buffers, mut supplies) = ([vec![], vec![], vec![]], vec![]);
    for (input, attribute) in inputs.iter().zip(chosen) {
        let (buffer, offset, format) = attribute.map_or_else(|| constant(input), Attribute::source);
        buffers[buffer].push(VertexAttribute { format, offset: offset as u64, shader_location: input.location });
        let origin =
            attribute.map_or(Origin::Default, |attribute| Origin::Known(words(&format!("{attribute:?}")).join(" ")));
        supplies.push(Supply { name: format!("vertex.{}", input.name), origin, control: None });
    }
    (buffers, supplies)
}

fn constant(input: &Varying) -> (usize, usize, VertexFormat) {
    match input.layout.lanes().map(|(scalar, _)| scalar.kind) {
        Some(Kind::Signed) => (2, 0, VertexFormat::Sint32x4),
        Some(Kind::Unsigned) => (2, 0, VertexFormat::Uint32x4),
        // A skin's weights must add up to one.
        _ if input.name.to_lowercase().contains("weights") => (2, 4, VertexFormat::Float32x4),
        _ if super::inputs::fallback(&input.name, &input.layout)[0] == 1.0 => (2, 16, VertexFormat::Float32x4),
        _ => (2, 0, VertexFormat::Float32x4),
    }
}
