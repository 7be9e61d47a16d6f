//! `LightUniforms` is a contract: it must be what the Rust struct of that name is, for the config's lights.

use std::sync::Arc;

use crate::diagnostic::{Result, count};
use crate::layout::{Cause, Layout, Rules, Shape, Strictness, compare};
use crate::scene::config::{Config, LightConfig};
use crate::scene::lights;

const USUAL_LENGTH: usize = 3;

/// The array of lights, if this is the struct of the contract. Other programs give its name to a single light.
fn array_of(layout: &Layout) -> Option<&Layout> {
    let holds_structs = |layout: &Layout| matches!(&layout.shape, Shape::Array { element, .. } if !element.fields().is_empty());
    let field = layout
        .fields()
        .iter()
        .find(|field| field.name == "lights" || holds_structs(&field.layout));
    field
        .filter(|_| layout.name == "LightUniforms")
        .map(|field| &*field.layout)
}

pub fn applies_to(layout: &Layout) -> bool {
    array_of(layout).is_some()
}

/// The Rust side: its array is as long as the config's, though fewer than three lights also fit three places.
pub fn rust_side(
    layout: &Layout,
    lights: &[LightConfig],
    ambient: f32,
) -> Option<(Arc<Layout>, Vec<u8>)> {
    let declared = array_of(layout)?
        .elements()
        .and_then(|(_, _, length)| length);
    let fits_usual =
        lights.is_empty() || (lights.len() < USUAL_LENGTH && declared == Some(USUAL_LENGTH as u64));
    let values: Vec<_> = lights.iter().map(LightConfig::light).collect();
    Some(lights::encode(
        if fits_usual {
            USUAL_LENGTH
        } else {
            lights.len()
        },
        &values,
        ambient,
    ))
}

pub fn bytes(layout: &Layout, lights: &[LightConfig], ambient: f32) -> Option<Vec<u8>> {
    rust_side(layout, lights, ambient).map(|(_, bytes)| bytes)
}

/// What the status line says of a struct that keeps the contract.
pub fn check(
    layout: &Arc<Layout>,
    lights: &[LightConfig],
    config: &Config,
) -> Result<Option<String>> {
    let Some((rust, _)) = rust_side(layout, lights, 0.0) else {
        return Ok(None);
    };
    let Some(difference) = compare(layout, &rust, Strictness::Identical) else {
        return Ok(Some(format!(
            "LightUniforms matches Rust ({} bytes)",
            rust.size
        )));
    };
    let finding = difference.describe(layout, &rust, Rules::Encase);
    let fix = match &difference.cause {
        Cause::Length {
            lengths: [declared, _],
            ..
        } => {
            let listed = config.lights.as_ref().map(|lights| {
                lights
                    .span
                    .source
                    .span(lights.span.range.start..lights.span.range.start + 1)
            });
            let help = match *declared as usize {
                0..=lights::MAX_LIGHTS => format!(
                    "give the config {}, or the array a length of {}",
                    count(*declared as usize, "light"),
                    rust.longest_array().unwrap_or(1)
                ),
                _ => format!(
                    "the Rust struct holds {} lights at most; for more, rename the struct, or pass `--rust`",
                    lights::MAX_LIGHTS
                ),
            };
            return Err(finding
                .at(listed, format!("{} here", count(lights.len(), "light")))
                .help(help));
        }
        Cause::OnlyInWgsl(field) => {
            format!(
                "remove `{}`, or declare it in a uniform of your own and set it in the config",
                field.name
            )
        }
        Cause::OnlyInRust(field) => {
            format!(
                "add `{}: {}` at byte {}",
                field.name,
                wgsl_type(&field.layout),
                field.offset
            )
        }
        Cause::Renamed { wgsl, rust } | Cause::Unset { wgsl, rust } => {
            format!(
                "rename `{}` to `{}`, or move it to a uniform of your own",
                wgsl.name, rust.name
            )
        }
        Cause::Swapped { first, second, .. } => {
            format!("put `{}` before `{}`", second.name, first.name)
        }
        Cause::Moved { .. } | Cause::Stride { .. } | Cause::Size { .. } => {
            "remove the `@size` or `@align` that moves it".into()
        }
        Cause::Retyped { wgsl, rust } | Cause::Reinterpreted { wgsl, rust } => {
            format!(
                "declare `{}` as `{}`, or move it to a uniform of your own",
                wgsl.name,
                wgsl_type(&rust.layout)
            )
        }
    };
    Err(finding
        .help(fix)
        .help("to check against Rust types of your own, pass `--rust PATH`"))
}

fn wgsl_type(rust: &Layout) -> String {
    match &rust.shape {
        Shape::Vector { scalar, lanes } => Layout::vector(*scalar, *lanes).name,
        Shape::Array {
            element,
            length: Some(length),
            ..
        } => format!("array<{}, {length}>", element.name),
        _ => rust.name.clone(),
    }
}
