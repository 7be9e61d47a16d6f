//! What a device can do, as an input to the analysis.

use wgpu_types::{DownlevelFlags, Features, Limits};

use super::Quirks;
use crate::source::printable;

/// The features, limits and quirks of a device, real or imagined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub features: Features,
    pub downlevel: DownlevelFlags,
    pub limits: Limits,
    pub quirks: Quirks,
}

impl Capabilities {
    /// Every shader feature that wgpu has, and the limits of a current desktop GPU.
    pub fn desktop() -> Self {
        let limits = Limits {
            max_texture_dimension_2d: 16384,
            max_texture_array_layers: 2048,
            max_bind_groups: 8,
            max_sampled_textures_per_shader_stage: 128,
            max_storage_buffers_per_shader_stage: 31,
            max_storage_textures_per_shader_stage: 16,
            max_uniform_buffers_per_shader_stage: 15,
            max_storage_buffer_binding_size: 1 << 30,
            max_buffer_size: 1 << 30,
            max_vertex_attributes: 31,
            max_inter_stage_shader_variables: 28,
            max_color_attachment_bytes_per_sample: 128,
            max_compute_workgroup_storage_size: 32768,
            max_compute_invocations_per_workgroup: 1024,
            max_compute_workgroup_size_x: 1024,
            max_compute_workgroup_size_y: 1024,
            max_immediate_size: 256,
            ..Limits::default()
        };
        Self {
            features: Features::all(),
            limits,
            ..Self::webgpu()
        }
    }

    /// What every browser offers.
    pub fn webgpu() -> Self {
        Self {
            features: Features::empty(),
            downlevel: DownlevelFlags::all(),
            limits: Limits::default(),
            quirks: Quirks::default(),
        }
    }

    /// The same capabilities, as naga's front ends take them.
    pub(super) fn for_naga(&self) -> naga::valid::Capabilities {
        wgpu_naga_bridge::features_to_naga_capabilities(self.features, self.downlevel)
    }

    /// A validator that accepts exactly what wgpu would accept on this device.
    pub fn validator(&self) -> naga::valid::Validator {
        wgpu_naga_bridge::create_validator(
            self.features,
            self.downlevel,
            naga::valid::ValidationFlags::all(),
        )
    }
}

/// Reads a list such as `webgpu,shader-f16` or `desktop,-subgroup`, from left to right.
/// A list that names only features adds them to `webgpu`.
impl std::str::FromStr for Capabilities {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut capabilities = Self::webgpu();
        let words = list.split(',').map(str::trim);
        for word in words.filter(|word| !word.is_empty()) {
            // wgpu spells `shader-f16` as `SHADER_F16`.
            let name = word
                .trim_start_matches('-')
                .to_uppercase()
                .replace('-', "_");
            match name.as_str() {
                "DESKTOP" => capabilities = Self::desktop(),
                "WEBGPU" | "NONE" => capabilities = Self::webgpu(),
                _ => {
                    let feature = Features::from_name(&name).ok_or_else(|| unknown_word(word))?;
                    let is_wanted = !word.starts_with('-');
                    capabilities.features.set(feature, is_wanted);
                }
            }
        }
        Ok(capabilities)
    }
}

fn unknown_word(word: &str) -> String {
    let word = printable(word);
    format!("\"{word}\" is not `desktop`, `webgpu` or a wgpu feature such as `shader-f16`")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn features(list: &str) -> Features {
        list.parse::<Capabilities>().unwrap().features
    }

    #[test]
    fn a_feature_alone_is_added_to_webgpu() {
        assert_eq!(features("shader-f16"), Features::SHADER_F16);
    }

    #[test]
    fn a_minus_takes_a_feature_away() {
        assert_eq!(
            features("desktop, -subgroup"),
            Features::all() - Features::SUBGROUP
        );
    }

    #[test]
    fn an_unknown_word_is_named() {
        let error = "webgpu,wings".parse::<Capabilities>().unwrap_err();
        assert!(error.starts_with("\"wings\" is not"), "{error}");
    }
}
