//! The layout check of the default scene, which needs no Rust project.
//!
//! The *contract* is that a WGSL struct named `LightUniforms`, with an array of lights,
//! is identical to the Rust struct of that name in [`lights`], for as many lights as the
//! config has. In return wgslive fills its buffer as a Rust program would.

mod length;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, count};
use crate::layout::{Cause, Layout, Rules, Shape, Strictness, compare};
use crate::rust::{Partner, Report, Verdict};
use crate::scene::config::{Config, LightConfig};
use crate::scene::lights::{self, Encoded, MAX_LIGHTS};
use crate::shader::{Outline, Shader};
use length::WrittenLength;

/// The length of the default scene's array. A shader may keep it when the config has
/// fewer lights, and the rest are then dark.
const DEFAULT_LENGTH: usize = 3;

/// The outcome for a shader that does not break the contract.
pub enum Contract {
    /// The shader has no such struct.
    DoesNotApply,
    /// The struct matches. The text says so, for the log and the status line.
    Kept(String),
    /// The user's own Rust has the struct's partner, or a `// @rust(..)` is on the struct.
    Replaced,
}

/// Whether this is the struct of the contract.
pub fn applies_to(layout: &Layout) -> bool {
    array_of_lights(layout).is_some()
}

/// What goes into the buffer, if this is the struct of the contract.
pub fn bytes(layout: &Layout, lights: &[LightConfig], ambient: f32) -> Option<Vec<u8>> {
    Some(encode_for(layout, lights, ambient)?.bytes)
}

/// Holds a shader to the contract. `report` is the audit against `--rust`, if there is
/// one.
pub fn check_shader(shader: &Shader, config: &Config, report: Option<&Report>) -> Result<Contract> {
    let Some(layout) = shader.structs.iter().find(|layout| applies_to(layout)) else {
        return Ok(Contract::DoesNotApply);
    };
    if report.is_some_and(|report| is_replaced(layout, shader, report)) {
        return Ok(Contract::Replaced);
    }
    let Some(built_in) = BuiltInPartner::of(layout, config, &shader.linked.files) else {
        return Ok(Contract::DoesNotApply);
    };
    if let Some(error) = built_in.mismatch {
        return Err(error);
    }
    let size = built_in.partner.layout.size;
    Ok(Contract::Kept(format!(
        "LightUniforms matches Rust ({size} bytes)"
    )))
}

/// Whether the audit judges the struct, so that the contract does not.
fn is_replaced(layout: &Layout, shader: &Shader, report: &Report) -> bool {
    let Some(name) = &layout.span else {
        return false;
    };
    let may_have_partner = !matches!(report.verdict(name), None | Some(Verdict::NoPartner));
    may_have_partner || shader.linked.annotation(name, "rust").is_some()
}

/// The contract's Rust struct, as the partner of a WGSL one.
pub struct BuiltInPartner {
    pub partner: Partner,
    /// The error, if the two are not identical.
    pub mismatch: Option<Diagnostic>,
}

impl BuiltInPartner {
    /// Only the struct of the contract has one. `files` are the shader and its imports.
    pub fn of(wgsl: &Arc<Layout>, config: &Config, files: &[Arc<Outline>]) -> Option<Self> {
        let rust = encode_for(wgsl, &config.lights_or_default(), 0.0)?.layout;
        Some(Self {
            mismatch: mismatch(wgsl, &rust, config, files),
            partner: Partner {
                layout: rust,
                rules: Rules::Encase,
            },
        })
    }
}

/// The array of lights, if this is the struct of the contract. The name is not enough,
/// since other programs give it to a single light.
fn array_of_lights(layout: &Layout) -> Option<&Layout> {
    if layout.name != "LightUniforms" {
        return None;
    }
    let mut fields = layout.fields().iter();
    let field =
        fields.find(|field| field.name == "lights" || is_array_of_structs(&field.layout))?;
    Some(&field.layout)
}

fn is_array_of_structs(layout: &Layout) -> bool {
    matches!(&layout.shape, Shape::Array { element, .. } if !element.fields().is_empty())
}

/// The Rust value that goes with `wgsl`, if that is the struct of the contract.
fn encode_for(wgsl: &Layout, lights: &[LightConfig], ambient: f32) -> Option<Encoded> {
    let array = array_of_lights(wgsl)?;
    let declared = array.elements().and_then(|elements| elements.length);
    let values: Vec<_> = lights.iter().map(LightConfig::light).collect();
    Some(lights::encode(
        rust_length(lights.len(), declared),
        &values,
        ambient,
    ))
}

/// The length of the Rust array, for so many `lights` and the length `declared` in WGSL.
fn rust_length(lights: usize, declared: Option<u64>) -> usize {
    let fits_default = lights < DEFAULT_LENGTH && declared == Some(DEFAULT_LENGTH as u64);
    // WGSL has no empty array.
    if fits_default || lights == 0 {
        DEFAULT_LENGTH
    } else {
        lights
    }
}

/// The error for the first difference between the two structs, with a way out.
fn mismatch(
    wgsl: &Arc<Layout>,
    rust: &Arc<Layout>,
    config: &Config,
    files: &[Arc<Outline>],
) -> Option<Diagnostic> {
    let difference = compare(wgsl, rust, Strictness::Identical)?;
    let error = difference.describe(wgsl, rust, Rules::Encase);
    let advice = match &difference.cause {
        Cause::Length {
            wgsl: field,
            lengths: [declared, needed],
            ..
        } => {
            let written = WrittenLength::of(field, files);
            let error = advise_on_length(error, written, *declared as usize, *needed);
            return Some(point_at_lights(error, config));
        }
        Cause::OnlyInWgsl(field) => format!(
            "remove `{}`, or declare it in a uniform of your own and set it in the config",
            field.name
        ),
        Cause::OnlyInRust(field) => {
            let ty = wgsl_type(&field.layout);
            format!("add `{}: {ty}` at byte {}", field.name, field.offset)
        }
        Cause::Renamed { wgsl, rust } | Cause::Unset { wgsl, rust } => format!(
            "rename `{}` to `{}`, or move it to a uniform of your own",
            wgsl.name, rust.name
        ),
        Cause::Swapped { first, second, .. } => {
            format!("put `{}` before `{}`", second.name, first.name)
        }
        Cause::Moved { .. } | Cause::Stride { .. } | Cause::Size { .. } => {
            "remove the `@size` or `@align` that moves it".into()
        }
        Cause::Retyped { wgsl, rust } | Cause::Reinterpreted { wgsl, rust } => format!(
            "declare `{}` as `{}`, or move it to a uniform of your own",
            wgsl.name,
            wgsl_type(&rust.layout)
        ),
    };
    let own_types = "to check against Rust types of your own, pass `--rust PATH`";
    Some(error.help(advice).help(own_types))
}

/// Says how to make the `declared` length and the `needed` one agree. Where a constant
/// gives the length, the error is placed at that constant.
fn advise_on_length(
    mut error: Diagnostic,
    written: WrittenLength,
    declared: usize,
    needed: u64,
) -> Diagnostic {
    let edits = written.edits_to(needed);
    let config_could_follow = declared <= MAX_LIGHTS;
    let lights = count(declared, "light");
    if let Some(constant) = written.constant {
        let mut advice = format!("change `{}` to {needed}", constant.text());
        if config_could_follow {
            advice += &format!(", or give the config {lights}");
        }
        error = error.at(constant, "this is the length of the array");
        // The first label is the place of the mistake.
        error.labels.rotate_right(1);
        error = error.fix(advice, edits);
    } else if config_could_follow {
        let advice = format!("give the config {lights}, or the array a length of {needed}");
        error = error.fix(advice, edits);
    }
    if !config_could_follow {
        error = error.help(format!(
            "the Rust struct holds {MAX_LIGHTS} lights at most; for more, rename the struct, \
             or pass `--rust`"
        ));
    }
    error
}

/// Adds a label at the bracket that opens the config's list of lights, if it has one.
fn point_at_lights(error: Diagnostic, config: &Config) -> Diagnostic {
    let Some(lights) = &config.lights else {
        return error;
    };
    let start = lights.span.range.start;
    let bracket = lights.span.source.span(start..start + 1);
    error.at(
        bracket,
        format!("{} here", count(lights.value.len(), "light")),
    )
}

/// How WGSL spells a type of the Rust struct.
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
