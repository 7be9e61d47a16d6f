//! The keys that set the scene: `lights`, `camera`, `mesh` and `grid`.

use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};

use super::color::ColorSpace;
use super::node::{Node, Placed};
use crate::diagnostic::Result;
use crate::scene::lights::{Light, MAX_LIGHTS};

/// The most instances that a grid may have.
pub const MAX_INSTANCES: u32 = 1_000_000;

const MAX_SPACING: f32 = 1e9;

/// A directional light, as the config gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightConfig {
    /// The way that the light travels. Its length need not be 1.
    pub direction: Vec3,
    pub color: Vec3,
    pub intensity: f32,
}

impl LightConfig {
    /// The light as a shader gets it, with the intensity multiplied into the colour.
    pub fn light(&self) -> Light {
        Light {
            direction: self.direction,
            color: self.color * self.intensity,
        }
    }
}

/// The lights of a config that lists none.
pub fn default_lights() -> Vec<LightConfig> {
    let warm_key_light = LightConfig {
        direction: Vec3::new(-0.5, -1.0, -0.3),
        color: Vec3::new(1.0, 0.95, 0.85),
        intensity: 1.0,
    };
    let blue_fill_light = LightConfig {
        direction: Vec3::new(0.7, -0.3, 0.5),
        color: Vec3::new(0.3, 0.5, 1.0),
        intensity: 1.0,
    };
    let red_rim_light = LightConfig {
        direction: Vec3::new(-0.2, -0.5, 0.8),
        color: Vec3::new(0.9, 0.3, 0.3),
        intensity: 1.0,
    };
    vec![warm_key_light, blue_fill_light, red_rim_light]
}

pub(super) fn lights(node: &Node, space: ColorSpace) -> Result<Placed<Vec<LightConfig>>> {
    let items = node.items()?;
    if let Some(extra) = items.get(MAX_LIGHTS) {
        return Err(extra.invalid(
            format!("there are more than {MAX_LIGHTS} lights"),
            "for more, declare a buffer of your own and fill it under `uniforms`",
        ));
    }
    let mut lights = vec![];
    for item in items {
        lights.push(light(item, space)?);
    }
    Ok(node.placed(lights))
}

fn light(node: &Node, space: ColorSpace) -> Result<LightConfig> {
    let rgb = |node: &Node| node.color(space).map(|rgba| Vec4::from(rgba).truncate());
    let config = node.record(|record| LightConfig {
        direction: record.get("direction", direction).unwrap_or(Vec3::NEG_Y),
        color: record.get("color", rgb).unwrap_or(Vec3::ONE),
        intensity: record.get("intensity", Node::float).unwrap_or(1.0),
    })?;
    if !config.light().color.is_finite() {
        return Err(node.invalid(
            "color times intensity is not a finite number",
            "lower one of them",
        ));
    }
    Ok(config)
}

fn direction(node: &Node) -> Result<Vec3> {
    let direction = node.vec3()?;
    if can_be_normalized(direction) {
        return Ok(direction);
    }
    let message = if direction.length() < 1.0 {
        "a light's direction cannot be zero"
    } else {
        "a light's direction cannot be this long"
    };
    Err(node.invalid(
        message,
        "point it somewhere, such as (0.0, -1.0, 0.0); \
         to switch a light off, set its color to zero",
    ))
}

/// Whether the squared length neither underflows nor overflows.
fn can_be_normalized(vector: Vec3) -> bool {
    vector.length_squared().is_normal()
}

/// Where the camera starts. What is left out is chosen so that it frames the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CameraConfig {
    pub position: Option<Vec3>,
    pub target: Option<Vec3>,
    pub fov_degrees: Option<f32>,
}

pub(super) fn camera(node: &Node) -> Result<CameraConfig> {
    let camera = node.record(|record| CameraConfig {
        position: record.get("position", Node::vec3),
        target: record.get("target", Node::vec3),
        fov_degrees: record.get("fov_degrees", |node| node.float_within(0.1, 179.0)),
    })?;
    let target = camera.target.unwrap_or(Vec3::ZERO);
    if let Some(position) = camera.position
        && !can_be_normalized(position - target)
    {
        return Err(node.invalid(
            "the camera has no direction to look in",
            "move `position` to some distance from `target`",
        ));
    }
    Ok(camera)
}

/// A built-in shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Cube,
    Sphere,
    Plane,
    Quad,
    Torus,
}

/// The mesh that the key `mesh` or the flag `--mesh` names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MeshChoice {
    Primitive(Primitive),
    File(PathBuf),
}

impl From<&Path> for MeshChoice {
    /// Any name that is not that of a built-in shape is a file's.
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
    let name = node.text()?.value;
    let choice = match MeshChoice::from(Path::new(&name)) {
        MeshChoice::File(_) => MeshChoice::File(node.resolve_path(&name)),
        primitive => primitive,
    };
    Ok(node.placed(choice))
}

/// How the instances of the mesh are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GridConfig {
    /// The number of instances along x, y and z.
    pub count: Option<[u32; 3]>,
    /// The distance from one instance to the next.
    pub spacing: Option<f32>,
}

pub(super) fn grid(node: &Node) -> Result<GridConfig> {
    node.record(|record| GridConfig {
        count: record.get("count", grid_count),
        spacing: record.get("spacing", |node| node.float_within(0.0, MAX_SPACING)),
    })
}

fn grid_count(node: &Node) -> Result<[u32; 3]> {
    let count = node.array(|node| node.whole(1, MAX_INSTANCES))?;
    let instances: u64 = count.into_iter().map(u64::from).product();
    if instances > u64::from(MAX_INSTANCES) {
        return Err(node.invalid(
            format!("the grid has more than {MAX_INSTANCES} instances"),
            "lower the counts",
        ));
    }
    Ok(count)
}
