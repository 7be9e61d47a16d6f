//! The values that well-known names take from the config and the scene.

use glam::{Mat4, Vec3};

use super::Geometry;
use super::camera::light_clip_from_world;
use super::inputs::Meaning;
use crate::scene::config::{ColorSpace, LightConfig};

/// A light that only has a direction is taken to be this many radii of the scene away.
const LIGHT_DISTANCE: f32 = 1.5;

pub struct Surroundings<'a> {
    pub lights: &'a [LightConfig],
    pub ambient: f32,
    pub background: [f32; 4],
    pub color_space: ColorSpace,
    pub geometry: &'a Geometry,
    /// `LightUniforms` has each direction as the config spells it. Anywhere else it has a length of 1.
    pub keeps_direction_length: bool,
}

impl Surroundings<'_> {
    /// `index` picks the light or the instance, in an array of them.
    pub fn value(&self, meaning: Meaning, index: Option<u64>) -> Vec<f32> {
        let dark = LightConfig {
            direction: Vec3::NEG_Y,
            color: Vec3::ZERO,
            intensity: 1.0,
        };
        let light = self
            .lights
            .get(index.unwrap_or(0) as usize)
            .unwrap_or(&dark)
            .light();
        let (center, radius) = self.geometry.bounds();
        let way = light.direction.normalize();
        let grid = self.geometry.grid;
        let instance = index.filter(|index| *index < grid.instances().into());
        let shift = instance.map_or(Vec3::ZERO, |index| grid.offset(index as u32));
        match meaning {
            Meaning::Model => Mat4::from_translation(shift).to_cols_array().into(),
            Meaning::InverseModel => Mat4::from_translation(-shift).to_cols_array().into(),
            Meaning::NormalMatrix => Mat4::IDENTITY.to_cols_array().into(),
            Meaning::LightDirection if self.keeps_direction_length => {
                light.direction.extend(0.0).to_array().into()
            }
            Meaning::LightDirection => way.extend(0.0).to_array().into(),
            Meaning::LightPosition => (center - way * radius * LIGHT_DISTANCE)
                .extend(1.0)
                .to_array()
                .into(),
            Meaning::LightColor => light.color.extend(1.0).to_array().into(),
            Meaning::LightCount => vec![self.lights.len() as f32],
            Meaning::LightViewProjection => light_clip_from_world(way, center, radius)
                .to_cols_array()
                .into(),
            Meaning::Ambient => vec![self.ambient, self.ambient, self.ambient, 1.0],
            Meaning::Background => self.background.into(),
            Meaning::Live(_) | Meaning::LiveWithModel(_) => vec![],
        }
    }
}
