//! Which glTF extensions are followed, and which can be done without.

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// A file that uses one of these, and does not require it, has its data in a plain form
/// too.
const COMPRESSIONS: &[&str] = &[
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
];

/// The names of the extensions that change only the look start with one of these.
const APPEARANCE_PREFIXES: &[&str] = &[
    "KHR_materials_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
];

/// Whether a file that requires this extension cannot be drawn.
///
/// Only the shapes count here. The look is the shader's business, and a warning names
/// what the look lacks.
pub fn prevents_reading(name: &str) -> bool {
    let is_about_the_look = APPEARANCE_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix));
    let is_about_animation = name == "KHR_animation_pointer";
    !(SUPPORTED.contains(&name) || is_about_the_look || is_about_animation)
}

/// Whether a file that uses this extension would look different if it were followed.
pub fn is_missing_from_the_picture(name: &str) -> bool {
    let is_metadata = name.starts_with("KHR_xmp");
    !(SUPPORTED.contains(&name) || COMPRESSIONS.contains(&name) || is_metadata)
}
