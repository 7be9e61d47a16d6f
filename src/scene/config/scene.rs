//! The keys that set the scene: lights, camera, mesh and grid.

use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};

use super::{ColorSpace, Node, Placed};
use crate::diagnostic::Result;
use crate::scene::lights::{Light, MAX_LIGHTS};

pub const MAX_INSTANCES: u32 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightConfig {
    pub direction: Vec3,
    pub color: Vec3,
    pub intensity: f32,
}

impl LightConfig {
    pub fn light(&self) -> Light {
        Light {
            direction: self.direction,
            color: self.color * self.intensity,
        }
    }
}

/// A warm key light, a blue fill and a red rim.
pub fn default_lights() -> Vec<LightConfig> {
    let lights = [
        ([-0.5, -1.0, -0.3], [1.0, 0.95, 0.85]),
        ([0.7, -0.3, 0.5], [0.3, 0.5, 1.0]),
        ([-0.2, -0.5, 0.8], [0.9, 0.3, 0.3]),
    ];
    lights
        .map(|(direction, color)| LightConfig {
            direction: direction.into(),
            color: color.into(),
            intensity: 1.0,
        })
        .into()
}

pub(super) fn lights(node: &Node, space: ColorSpace) -> Result<Placed<Vec<LightConfig>>> {
    let items = node.items()?;
    if let Some(extra) = items.get(MAX_LIGHTS) {
        return Err(extra.invalid(
            format!("there are more than {MAX_LIGHTS} lights"),
            "for more, declare a buffer of your own and fill it under `uniforms`",
        ));
    }
    let lights = items
        .iter()
        .map(|item| light(item, space))
        .collect::<Result<_>>()?;
    Ok(Placed {
        value: lights,
        span: node.span.clone(),
    })
}

fn light(node: &Node, space: ColorSpace) -> Result<LightConfig> {
    let record = node.record(&["direction", "color", "intensity"])?;
    let direction = |node: &Node| {
        match node.vec3()? {
        direction if direction.length_squared().is_normal() => Ok(direction),
        direction => Err(node.invalid(
            format!("a light's direction cannot be {}", if direction.length() < 1.0 { "zero" } else { "this long" }),
            "point it somewhere, such as (0.0, -1.0, 0.0); to switch a light off, set its color to zero",
        )),
    }
    };
    let color = record.get("color", |node| node.color(space))?;
    let light = LightConfig {
        direction: record.get("direction", direction)?.unwrap_or(Vec3::NEG_Y),
        color: color.map_or(Vec3::ONE, |color| Vec4::from(color).truncate()),
        intensity: record.get("intensity", Node::float)?.unwrap_or(1.0),
    };
    light
        .light()
        .color
        .is_finite()
        .then_some(light)
        .ok_or_else(|| {
            node.invalid(
                "color times intensity is not a finite number",
                "lower one of them",
            )
        })
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraConfig {
    pub position: Option<Vec3>,
    pub target: Option<Vec3>,
    pub fov_degrees: Option<f32>,
}

pub(super) fn camera(node: &Node) -> Result<CameraConfig> {
    let record = node.record(&["position", "target", "fov_degrees"])?;
    let camera = CameraConfig {
        position: record.get("position", Node::vec3)?,
        target: record.get("target", Node::vec3)?,
        fov_degrees: record.get("fov_degrees", |node| node.float_within(0.1, 179.0))?,
    };
    match camera.position {
        Some(position)
            if !position
                .distance_squared(camera.target.unwrap_or_default())
                .is_normal() =>
        {
            Err(node.invalid(
                "the camera has no direction to look in",
                "move `position` to some distance from `target`",
            ))
        }
        _ => Ok(camera),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Cube,
    Sphere,
    Plane,
    Quad,
    Torus,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MeshChoice {
    Primitive(Primitive),
    File(PathBuf),
}

impl From<&Path> for MeshChoice {
    fn from(name: &Path) -> Self {
        match name.to_string_lossy().to_lowercase().as_str() {
            "cube" => Self::Primitive(Primitive::Cube),
            "sphere" => Self::Primitive(Primitive::Sphere),
            "plane" => Self::Primitive(Primitive::Plane),
            "quad" => Self::Primitive(Primitive::Quad),
            "torus" => Self::Primitive(Primitive::Torus),
            _ => Self::File(name.into()),
        }
    }
}

pub(super) fn mesh(node: &Node) -> Result<Placed<MeshChoice>> {
    let text = node.text()?;
    let value = match MeshChoice::from(Path::new(&text.value)) {
        MeshChoice::File(_) => MeshChoice::File(super::path(text).value),
        primitive => primitive,
    };
    Ok(Placed {
        value,
        span: node.span.clone(),
    })
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grid {
    pub count: Option<[u32; 3]>,
    pub spacing: Option<f32>,
}

pub(super) fn grid(node: &Node) -> Result<Grid> {
    let record = node.record(&["count", "spacing"])?;
    let count = |node: &Node| {
        let count: [u32; 3] = node.array(|node| node.whole(1, MAX_INSTANCES))?;
        let fits = count.iter().map(|n| u64::from(*n)).product::<u64>() <= MAX_INSTANCES.into();
        fits.then_some(count).ok_or_else(|| {
            node.invalid(
                format!("the grid has more than {MAX_INSTANCES} instances"),
                "lower the counts",
            )
        })
    };
    Ok(Grid {
        count: record.get("count", count)?,
        spacing: record.get("spacing", |node| node.float_within(0.0, 1e9))?,
    })
}
