//! A stand-in is WGSL that wgslive writes where the user has none: a vertex stage, or a
//! fragment stage that shows a texture.

use wgpu_types::{TextureSampleType, TextureViewDimension};

use crate::diagnostic::Result;
use crate::rewrite::CAMERA_BINDING;
use crate::scene::conventions::fragment_inputs::{FragmentInputs, Interpolated, f32_components};
use crate::scene::plan::Target;
use crate::shader::{Entry, Varying};

/// A fragment stage that leaves the background as it is.
pub const SHOW_NOTHING: &str = "@fragment fn show() -> @location(0) vec4f { discard; }";

/// The start of a vertex stage whose one triangle covers the whole picture.
const OVER_PICTURE: &str = "@vertex fn vs_main(@builtin(vertex_index) corner: u32) -> Out {
    let uv = vec2f(vec2u(corner & 2u, (corner & 1u) * 2u));
    let clip = vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);";

/// A vertex stage for a fragment stage that has none. It covers the whole picture, or it
/// draws the mesh if the fragment stage asks for more than a `uv`.
pub fn vertex_stage(fragment: &Entry) -> Result<String> {
    let inputs = FragmentInputs::of(fragment)?;
    let mut members = String::new();
    let mut results = String::new();
    for (input, source) in fragment.inputs.iter().zip(&inputs.sources) {
        let Varying {
            location,
            interpolation,
            ..
        } = input;
        let length = f32_components(input);
        members += &format!(
            "@location({location}) @interpolate({interpolation}) at_{location}: vec{length}f, "
        );
        results += &format!(", {}.{}", expression(source.value), &"xyzw"[..length]);
    }
    let start = if inputs.are_on_mesh {
        on_mesh(&inputs)
    } else {
        OVER_PICTURE.into()
    };
    Ok(format!(
        "struct Out {{ @builtin(position) clip: vec4f, {members} }}
        {start}
        return Out(clip{results}); }}"
    ))
}

/// The start of a vertex stage that draws the mesh. Its inputs and its matrix have
/// well-known names, so they are supplied like a user's.
fn on_mesh(inputs: &FragmentInputs) -> String {
    let second_uv = if inputs.has_second_uv {
        "@location(7) uv_b: vec2f,"
    } else {
        ""
    };
    format!(
        "@group(0) @binding({CAMERA_BINDING}) var<uniform> view_proj: mat4x4f;
        @vertex fn vs_main(
            @location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f,
            @location(3) tangent: vec4f, @location(4) bitangent: vec3f,
            @location(5) color: vec4f, @location(6) instance_offset: vec3f, {second_uv}
        ) -> Out {{
            let world = vec4f(position + instance_offset, 1.0);
            let clip = view_proj * world;"
    )
}

/// The value as a `vec4f`, from the names that the start of the stage declares.
fn expression(value: Interpolated) -> &'static str {
    match value {
        Interpolated::Gradient => "vec4f(uv, 0.5, 1.0)",
        Interpolated::ClipPosition => "(clip / clip.w)",
        Interpolated::PictureUv | Interpolated::Uv => "vec4f(uv, 0.0, 1.0)",
        Interpolated::SecondUv => "vec4f(uv_b, 0.0, 1.0)",
        Interpolated::Normal => "vec4f(normal, 0.0)",
        Interpolated::Tangent => "tangent",
        Interpolated::Bitangent => "vec4f(bitangent, 0.0)",
        Interpolated::Color => "color",
        Interpolated::WorldPosition => "world",
    }
}

/// A fragment stage that stretches a target over the screen. A single channel is shown as
/// grey, and integers are scaled as bytes are.
pub fn show_target(target: &Target) -> String {
    let (scalar, white) = match target.format.sample_type(None, None) {
        Some(TextureSampleType::Sint) => ("i32", "127.0"),
        Some(TextureSampleType::Uint) => ("u32", "255.0"),
        _ => ("f32", "1.0"),
    };
    let (dimension, texel) = match target.dimension {
        TextureViewDimension::D1 => ("1d", "u32(uv.x * f32(size)), 0"),
        TextureViewDimension::D2 => ("2d", "vec2u(uv * vec2f(size)), 0"),
        TextureViewDimension::D3 => ("3d", "vec3u(vec3f(uv, 0.5) * vec3f(size)), 0"),
        _ => ("2d_array", "vec2u(uv * vec2f(size)), 0, 0"),
    };
    let swizzle = if target.format.components() == 1 {
        "xxxw"
    } else {
        "xyzw"
    };
    format!(
        "@group(0) @binding(0) var picture: texture_{dimension}<{scalar}>;
        @fragment fn show(@location(0) uv: vec2f) -> @location(0) vec4f {{
            let size = textureDimensions(picture);
            return vec4f(textureLoad(picture, {texel})).{swizzle} / {white};
        }}"
    )
}
