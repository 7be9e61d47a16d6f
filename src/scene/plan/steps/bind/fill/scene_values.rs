//! The values that well-known names take from the config and the mesh.

use glam::{Mat4, Vec3};

use crate::scene::config::ColorSpace;
use crate::scene::conventions::uniforms::SceneValue;
use crate::scene::lights::Light;
use crate::scene::plan::Grid;
use crate::scene::plan::camera::light_clip_from_world;
use crate::scene::plan::steps::context::Context;

/// A light has only a direction, and is taken to be this many radii of the scene away.
const LIGHT_DISTANCE: f32 = 1.5;

/// Computes the values for one buffer.
pub struct SceneValues<'a> {
    pub context: &'a Context<'a>,
    /// `LightUniforms` has each direction as the config spells it. Anywhere else, a
    /// direction has a length of 1.
    pub keeps_direction_length: bool,
}

impl SceneValues<'_> {
    pub fn color_space(&self) -> ColorSpace {
        self.context.config.color_space()
    }

    pub fn grid(&self) -> Grid {
        self.context.geometry.grid
    }

    /// The value as up to four components, or the sixteen of a matrix. In an array, `index`
    /// picks the light.
    pub fn value(&self, value: SceneValue, index: Option<u64>) -> Vec<f32> {
        let lights = &self.context.lights;
        let light = match lights.get(index.unwrap_or(0) as usize) {
            Some(config) => config.light(),
            None => Light::DARK,
        };
        let direction = light.direction.normalize();
        let center = self.context.geometry.mesh.center;
        let radius = self.context.geometry.radius();
        match value {
            SceneValue::NormalMatrix => Mat4::IDENTITY.to_cols_array().into(),
            SceneValue::LightDirection if self.keeps_direction_length => {
                with_w(light.direction, 0.0)
            }
            SceneValue::LightDirection => with_w(direction, 0.0),
            SceneValue::LightPosition => with_w(center - direction * radius * LIGHT_DISTANCE, 1.0),
            SceneValue::LightColor => with_w(light.color, 1.0),
            SceneValue::LightCount => vec![lights.len() as f32],
            SceneValue::LightViewProjection => light_clip_from_world(direction, center, radius)
                .to_cols_array()
                .into(),
            SceneValue::Ambient => with_w(Vec3::splat(self.context.ambient()), 1.0),
            SceneValue::Background => self.context.background().into(),
        }
    }

    /// The index of the instance that the element of an array with this index stands for.
    pub fn instance(&self, index: Option<u64>) -> Option<u32> {
        let index = u32::try_from(index?).ok()?;
        (index < self.grid().instances()).then_some(index)
    }

    /// The place in the grid of the instance that the element with this index stands for.
    pub fn instance_offset(&self, index: Option<u64>) -> Vec3 {
        self.instance(index)
            .map_or(Vec3::ZERO, |instance| self.grid().offset(instance))
    }
}

fn with_w(vector: Vec3, w: f32) -> Vec<f32> {
    vector.extend(w).to_array().into()
}
