//! The WGSL that wgslive adds where the user has none: a vertex stage, and a pass that shows a texture.

use std::fmt::Write;

use super::geometry::Attribute;
use crate::diagnostic::{Diagnostic, Result};
use crate::layout::Kind;
use crate::shader::{Entry, Varying};

/// A vertex stage for a fragment stage that has none: over the whole picture, or on the mesh if it asks for more
/// than a `uv`.
pub fn vertex_stage(fragment: &Entry) -> Result<String> {
    let wanted =
        fragment.inputs.iter().map(|input| Ok((input, attribute(input, fragment)?))).collect::<Result<Vec<_>>>()?;
    let on_mesh = wanted
        .iter()
        .any(|(input, attribute)| !matches!(attribute, Attribute::Uv | Attribute::Color) && lanes(input) > 2);
    let (mut members, mut values) = (String::new(), String::new());
    for (input, attribute) in wanted {
        let value = match attribute {
            _ if !on_mesh && attribute == Attribute::Color => "vec4f(uv, 0.5, 1.0)",
            _ if ["clip", "ndc"].iter().any(|word| input.name.to_lowercase().contains(word)) => "(clip / clip.w)",
            _ if !on_mesh => "vec4f(uv, 0.0, 1.0)",
            Attribute::Uv => "vec4f(uv, 0.0, 1.0)",
            Attribute::Normal => "vec4f(normal, 0.0)",
            Attribute::Tangent => "tangent",
            Attribute::Bitangent => "vec4f(bitangent, 0.0)",
            Attribute::Color => "color",
            _ => "world",
        };
        let Varying { location, interpolation, .. } = input;
        let _ = write!(
            members,
            "@location({location}) @interpolate({interpolation}) at_{location}: vec{}f, ",
            lanes(input)
        );
        let _ = write!(values, ", {value}.{}", &"xyzw"[..lanes(input)]);
    }
    let body = if on_mesh {
        "@group(0) @binding(995) var<uniform> view_proj: mat4x4f;
        @vertex fn vs_main(
            @location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f, @location(3) tangent: vec4f,
            @location(4) bitangent: vec3f, @location(5) color: vec4f, @location(6) instance_offset: vec3f,
        ) -> Out {
            let world = vec4f(position + instance_offset, 1.0);
            let clip = view_proj * world;"
    } else {
        "@vertex fn vs_main(@builtin(vertex_index) corner: u32) -> Out {
            let uv = vec2f(vec2u(corner & 2u, (corner & 1u) * 2u));
            let clip = vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);"
    };
    Ok(format!("struct Out {{ @builtin(position) clip: vec4f, {members} }}\n{body}\nreturn Out(clip{values}); }}"))
}

fn lanes(input: &Varying) -> usize {
    input
        .layout
        .lanes()
        .filter(|(scalar, _)| scalar.kind == Kind::Float && scalar.bytes == 4)
        .map_or(0, |(_, at)| at.len())
}

fn attribute(input: &Varying, fragment: &Entry) -> Result<Attribute> {
    let by_place = (input.location == 0 && lanes(input) == 2).then_some(Attribute::Uv);
    Attribute::by_name(&input.name).or(by_place).filter(|_| lanes(input) >= 2).ok_or_else(|| {
        Diagnostic::error(
            "stage-interface",
            format!(
                "no vertex stage writes `{}`, which `{}` reads at `@location({})`",
                input.name, fragment.name, input.location
            ),
        )
        .at(input.span.clone(), "")
        .note("with no vertex stage, wgslive supplies `uv`, `position`, `normal`, `tangent`, `bitangent` and `color`")
        .help("remove the input, or write a `@vertex` function that returns it")
    })
}

/// A fragment stage that stretches the texture `picture` over the screen. One channel is shown as grey.
pub fn show_texture(kind: Kind, dimension: wgpu_types::TextureViewDimension, channels: u8) -> String {
    use wgpu_types::TextureViewDimension as Dimension;
    let (scalar, scale) = match kind {
        Kind::Signed => ("i32", "127.0"),
        Kind::Unsigned => ("u32", "255.0"),
        _ => ("f32", "1.0"),
    };
    let (ty, load) = match dimension {
        Dimension::D1 => ("1d", "u32(uv.x * f32(size)), 0"),
        Dimension::D3 => ("3d", "vec3u(vec3f(uv, 0.5) * vec3f(size)), 0"),
        Dimension::D2 => ("2d", "vec2u(uv * vec2f(size)), 0"),
        _ => ("2d_array", "vec2u(uv * vec2f(size)), 0, 0"),
    };
    let lanes = if channels == 1 { "xxxw" } else { "xyzw" };
    format!(
        "@group(0) @binding(0) var picture: texture_{ty}<{scalar}>;
        @fragment fn show(@location(0) uv: vec2f) -> @location(0) vec4f {{
            let size = textureDimensions(picture);
            return vec4f(textureLoad(picture, {load})).{lanes} / {scale};
        }}"
    )
}
