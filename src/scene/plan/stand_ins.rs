//! The WGSL that wgslive adds where the user has none: a vertex stage, and a pass that shows a texture.

use std::fmt::Write;

use super::attributes::{self, Attribute};
use super::words::Words;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Kind;
use crate::rewrite::CAMERA_BINDING;
use crate::shader::{Entry, Varying};

/// What wgslive's own vertex stage gives one input of a fragment stage.
pub struct Value {
    /// A `vec4f`.
    code: &'static str,
    pub description: &'static str,
    /// The input's name does not say that it wants this.
    pub is_guess: bool,
}

/// Whether the fragment stage asks for more than the whole picture can give.
fn needs_mesh(inputs: &[Varying], attributes: &[Attribute]) -> bool {
    let is_flat = |attribute: &Attribute| {
        matches!(
            attribute,
            Attribute::Uv | Attribute::SecondUv | Attribute::Color
        )
    };
    inputs
        .iter()
        .zip(attributes)
        .any(|(input, attribute)| !is_flat(attribute) && lanes(input) > 2)
}

/// One for each of the stage's inputs.
pub fn values(fragment: &Entry) -> Result<Vec<Value>> {
    let attributes = wanted(fragment)?;
    let on_mesh = needs_mesh(&fragment.inputs, &attributes);
    let named = attributes::by_names(&fragment.inputs);
    let value = |index: usize| {
        let name = &fragment.inputs[index].name;
        // wgsl-playground's shaders get this under that name.
        let is_playground = !on_mesh && name == "coord";
        let (code, description) = match attributes[index] {
            Attribute::Color if !on_mesh => ("vec4f(uv, 0.5, 1.0)", "a gradient over the picture"),
            _ if is_playground || Words::of(name).has(&["clip", "ndc"]) => (
                "(clip / clip.w)",
                "the place in the picture, from -1 to 1 with Y up",
            ),
            _ if !on_mesh => (
                "vec4f(uv, 0.0, 1.0)",
                "the place in the picture, from 0 to 1 with Y down",
            ),
            Attribute::Uv => ("vec4f(uv, 0.0, 1.0)", "the mesh's uv"),
            Attribute::SecondUv => ("vec4f(uv_b, 0.0, 1.0)", "the mesh's second uv"),
            Attribute::Normal => ("vec4f(normal, 0.0)", "the mesh's normal"),
            Attribute::Tangent => ("tangent", "the mesh's tangent"),
            Attribute::Bitangent => ("vec4f(bitangent, 0.0)", "the mesh's bitangent"),
            Attribute::Color => ("color", "the mesh's colour"),
            _ => ("world", "the position in the world"),
        };
        let says_uv = Words::of(name).has(&[
            "uv",
            "uvs",
            "tex",
            "texture",
            "texcoord",
            "texcoords",
            "st",
            "clip",
            "ndc",
        ]);
        let is_guess = named[index].is_none() || (!on_mesh && !says_uv);
        Value {
            code,
            description,
            is_guess,
        }
    };
    Ok((0..attributes.len()).map(value).collect())
}

/// A vertex stage for a fragment stage that has none: over the whole picture, or on the mesh if it asks for more
/// than a `uv`.
pub fn vertex_stage(fragment: &Entry) -> Result<String> {
    let attributes = wanted(fragment)?;
    let (mut members, mut results) = (String::new(), String::new());
    for (input, value) in fragment.inputs.iter().zip(values(fragment)?) {
        let Varying {
            location,
            interpolation,
            ..
        } = input;
        let lanes = lanes(input);
        let _ = write!(
            members,
            "@location({location}) @interpolate({interpolation}) at_{location}: vec{lanes}f, "
        );
        let _ = write!(results, ", {}.{}", value.code, &"xyzw"[..lanes]);
    }
    let second_uv = if attributes.contains(&Attribute::SecondUv) {
        "@location(7) uv_b: vec2f,"
    } else {
        ""
    };
    let body = if needs_mesh(&fragment.inputs, &attributes) {
        format!(
            "@group(0) @binding({CAMERA_BINDING}) var<uniform> view_proj: mat4x4f;
            @vertex fn vs_main(
                @location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f,
                @location(3) tangent: vec4f, @location(4) bitangent: vec3f, @location(5) color: vec4f,
                @location(6) instance_offset: vec3f, {second_uv}
            ) -> Out {{
                let world = vec4f(position + instance_offset, 1.0);
                let clip = view_proj * world;"
        )
    } else {
        "@vertex fn vs_main(@builtin(vertex_index) corner: u32) -> Out {
            let uv = vec2f(vec2u(corner & 2u, (corner & 1u) * 2u));
            let clip = vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);"
            .into()
    };
    Ok(format!(
        "struct Out {{ @builtin(position) clip: vec4f, {members} }}\n{body}\nreturn Out(clip{results}); }}"
    ))
}

/// Zero unless it is made of `f32`, which is all that wgslive's own stage writes.
fn lanes(input: &Varying) -> usize {
    input
        .layout
        .lanes()
        .filter(|(scalar, _)| scalar.kind == Kind::Float && scalar.bytes == 4)
        .map_or(0, |(_, at)| at.len())
}

fn wanted(fragment: &Entry) -> Result<Vec<Attribute>> {
    let named = attributes::by_names(&fragment.inputs);
    fragment
        .inputs
        .iter()
        .zip(named)
        .map(|(input, named)| attribute(input, named, fragment))
        .collect()
}

fn attribute(input: &Varying, named: Option<Attribute>, fragment: &Entry) -> Result<Attribute> {
    let is_in_picture = input.location == 0 || Words::of(&input.name).has(&["clip"]);
    let by_place = (is_in_picture && lanes(input) == 2).then_some(Attribute::Uv);
    named.or(by_place).filter(|_| lanes(input) >= 2).ok_or_else(|| {
        Diagnostic::error(
            Code::StageInterface,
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
pub fn show_texture(
    kind: Kind,
    dimension: wgpu_types::TextureViewDimension,
    channels: u8,
) -> String {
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
