//! What a device can do, as an input to the analysis.

use wgpu_types::{DownlevelFlags, Features, Limits};

use super::Quirks;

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

    pub(super) fn for_naga(&self) -> naga::valid::Capabilities {
        wgpu_naga_bridge::features_to_naga_capabilities(self.features, self.downlevel)
    }

    pub fn validator(&self) -> naga::valid::Validator {
        wgpu_naga_bridge::create_validator(
            self.features,
            self.downlevel,
            naga::valid::ValidationFlags::all(),
        )
    }
}

/// A list such as `webgpu,shader-f16` or `desktop,-subgroup`. Names alone add to `webgpu`.
impl std::str::FromStr for Capabilities {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut capabilities = Self::webgpu();
        for word in list
            .split(',')
            .map(str::trim)
            .filter(|word| !word.is_empty())
        {
            let name = word
                .trim_start_matches('-')
                .to_uppercase()
                .replace('-', "_");
            match (name.as_str(), Features::from_name(&name)) {
                ("DESKTOP", _) => capabilities = Self::desktop(),
                ("WEBGPU" | "NONE", _) => capabilities = Self::webgpu(),
                (_, Some(feature)) => capabilities.features.set(feature, !word.starts_with('-')),
                _ => {
                    return Err(format!(
                        "{word:?} is not `desktop`, `webgpu` or a wgpu feature such as `shader-f16`"
                    ));
                }
            }
        }
        Ok(capabilities)
    }
}
