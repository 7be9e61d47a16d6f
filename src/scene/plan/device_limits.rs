//! What naga accepts and the device would not, said in WGSL's terms before any driver is asked.

use std::sync::Arc;

use wgpu_types::Limits;

use super::choose::Chosen;
use super::pass::used_globals;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::rewrite::{FIRST_RESERVED, Stage, StageOptions, Usage};
use crate::shader::{Capabilities, Entry, Global, Resource, Shader, StageKind};
use crate::source::Span;

/// Drivers keep these in registers or on a stack, and crash when that overflows.
const MOST_VARIABLE_BYTES: u64 = 256 << 10;

/// lavapipe's compile takes a second at this size, and minutes at a few times as much.
const MOST_SCATTERED_IN_SOFTWARE: u64 = 1280;

fn over(span: &Option<Span>, what: String, most: u64, help: &str) -> Result<()> {
    Err(Diagnostic::error(
        Code::Device,
        format!("{what}, and this device allows {most}"),
    )
    .at(span.clone(), "")
    .help(help))
}

/// For a stage that wgslive itself is to run.
pub fn check(
    chosen: &Chosen,
    stage: &Stage,
    globals: &[&Global],
    capabilities: &Capabilities,
) -> Result<()> {
    if !chosen.is_stand_in {
        check_own_bindings(globals)?;
        check_slots(globals, &capabilities.limits)?;
    }
    check_entry(&chosen.entry, &stage.usage, globals, &capabilities.limits)?;
    check_variables(&chosen.entry, &stage.usage, capabilities)
}

/// The limits that its entry points pass, whichever program runs them.
pub fn over_device_limits(
    shader: &Arc<Shader>,
    capabilities: &Capabilities,
    caches: &mut super::Caches,
) -> Vec<Diagnostic> {
    // The program sets these. With the least that it could, nothing is over a limit by a guess.
    let unset = shader
        .overrides
        .iter()
        .enumerate()
        .filter(|(_, declared)| !declared.has_default);
    let overrides = unset.map(|(index, _)| (index, 1.0_f64.to_bits())).collect();
    let options = StageOptions {
        overrides,
        loop_budget: 1,
        ..StageOptions::default()
    };
    let limits = &capabilities.limits;
    let mut diagnostics = vec![];
    for entry in &shader.entries {
        let stage = match caches
            .stages
            .get(shader, entry, options.clone(), capabilities)
        {
            Ok(stage) => stage,
            Err(error) => {
                let message = format!(
                    "`{}` is not held against the device's limits: {}",
                    entry.name, error.message
                );
                diagnostics
                    .push(Diagnostic::warning(Code::Device, message).at(entry.span.clone(), ""));
                continue;
            }
        };
        let globals = used_globals(shader, &stage);
        diagnostics.extend(check_slots(&globals, limits).err());
        diagnostics.extend(check_entry(entry, &stage.usage, &globals, limits).err());
        diagnostics.extend(
            globals
                .iter()
                .filter_map(|global| check_least_size(global, limits).err()),
        );
    }
    diagnostics
}

/// What the device would take, and wgslive cannot supply.
fn check_own_bindings(globals: &[&Global]) -> Result<()> {
    for global in globals {
        if let Resource::Unsupported(what) = global.resource {
            return Err(Diagnostic::error(
                Code::Unsupported,
                format!("`{}` is {what}, which wgslive cannot supply", global.name),
            )
            .at(global.span.clone(), "")
            .help(
                "use plain textures and buffers to preview it; `check --rust` has no such limit",
            ));
        }
        if let Some((0, binding @ FIRST_RESERVED..)) = global.slot {
            return too_many_bindings(global, binding, FIRST_RESERVED);
        }
    }
    Ok(())
}

fn check_slots(globals: &[&Global], limits: &Limits) -> Result<()> {
    for global in globals {
        let (group, binding) = global.slot.unwrap_or_default();
        if group >= limits.max_bind_groups {
            return over(
                &global.span,
                format!(
                    "`{}` needs {} bind groups",
                    global.name,
                    u64::from(group) + 1
                ),
                limits.max_bind_groups.into(),
                "use a lower `@group`",
            );
        }
        if binding >= limits.max_bindings_per_bind_group {
            return too_many_bindings(global, binding, limits.max_bindings_per_bind_group);
        }
    }
    Ok(())
}

fn too_many_bindings(global: &Global, binding: u32, most: u32) -> Result<()> {
    let what = format!(
        "`{}` needs {} bindings in its group",
        global.name,
        u64::from(binding) + 1
    );
    over(&global.span, what, most.into(), "use a lower `@binding`")
}

/// A buffer's least size. wgslive's own buffers are measured where they are made, with their real lengths.
fn check_least_size(global: &Global, limits: &Limits) -> Result<()> {
    let (size, most, help) = match &global.resource {
        // How much a device has for immediates is not settled by `--features`.
        Resource::Uniform(layout) if global.slot.is_some() => (
            layout.size,
            limits.max_uniform_buffer_binding_size,
            "use `var<storage>`",
        ),
        Resource::Storage { layout, .. } => (
            layout.size,
            limits.max_storage_buffer_binding_size,
            "shorten its array",
        ),
        _ => return Ok(()),
    };
    check_buffer_size(global, size, most, help)
}

pub fn check_buffer_size(global: &Global, size: u64, most: u64, help: &str) -> Result<()> {
    if size <= most {
        return Ok(());
    }
    let message = format!(
        "`{}` takes {size} bytes, and the most is {most}",
        global.name
    );
    Err(Diagnostic::error(Code::Limit, message)
        .at(global.span.clone(), "")
        .help(help))
}

fn check_entry(entry: &Entry, usage: &Usage, globals: &[&Global], limits: &Limits) -> Result<()> {
    type IsOne = fn(&Resource) -> bool;
    let kinds: [(&str, u32, IsOne); 5] = [
        (
            "uniform buffers",
            limits.max_uniform_buffers_per_shader_stage,
            |r| matches!(r, Resource::Uniform(_)),
        ),
        (
            "storage buffers",
            limits.max_storage_buffers_per_shader_stage,
            |r| matches!(r, Resource::Storage { .. }),
        ),
        (
            "textures",
            limits.max_sampled_textures_per_shader_stage,
            |r| matches!(r, Resource::Texture { .. }),
        ),
        (
            "storage textures",
            limits.max_storage_textures_per_shader_stage,
            |r| matches!(r, Resource::StorageTexture { .. }),
        ),
        ("samplers", limits.max_samplers_per_shader_stage, |r| {
            matches!(r, Resource::Sampler { .. })
        }),
    ];
    for (kind, most, is_one) in kinds {
        let used: Vec<_> = globals
            .iter()
            .filter(|global| global.slot.is_some() && is_one(&global.resource))
            .collect();
        if let Some(extra) = used.get(most as usize) {
            return over(
                &extra.span,
                format!("`{}` uses {} {kind}", entry.name, used.len()),
                most.into(),
                "merge some of them",
            );
        }
    }
    let sides = [
        limits.max_compute_workgroup_size_x,
        limits.max_compute_workgroup_size_y,
        limits.max_compute_workgroup_size_z,
    ];
    let invocations = usage
        .workgroup_size
        .iter()
        .map(|side| u64::from(*side))
        .product::<u64>();
    if invocations > limits.max_compute_invocations_per_workgroup.into() {
        return over(
            &entry.span,
            format!(
                "a workgroup of `{}` has {invocations} invocations",
                entry.name
            ),
            limits.max_compute_invocations_per_workgroup.into(),
            "lower its `@workgroup_size`",
        );
    }
    if let Some(axis) = (0..3).find(|axis| usage.workgroup_size[*axis] > sides[*axis]) {
        return over(
            &entry.span,
            format!(
                "a workgroup of `{}` is {} long in {}",
                entry.name,
                usage.workgroup_size[axis],
                ["x", "y", "z"][axis]
            ),
            sides[axis].into(),
            "lower its `@workgroup_size`",
        );
    }
    if usage.workgroup_bytes > limits.max_compute_workgroup_storage_size.into() {
        return over(
            &entry.span,
            format!(
                "`{}` has {} bytes of `var<workgroup>`",
                entry.name, usage.workgroup_bytes
            ),
            limits.max_compute_workgroup_storage_size.into(),
            "shorten its arrays",
        );
    }
    let between_stages = (
        limits.max_inter_stage_shader_variables,
        "values between stages",
    );
    let (for_inputs, for_outputs) = match entry.kind {
        StageKind::Vertex => (
            (limits.max_vertex_attributes, "vertex inputs"),
            between_stages,
        ),
        _ => (
            between_stages,
            (limits.max_color_attachments, "colour attachments"),
        ),
    };
    for (varyings, (most, kind)) in [(&entry.inputs, for_inputs), (&entry.outputs, for_outputs)] {
        if let Some(extra) = varyings.iter().find(|varying| varying.location >= most) {
            return over(
                &extra.span,
                format!(
                    "`@location({})` needs {} {kind}",
                    extra.location,
                    u64::from(extra.location) + 1
                ),
                most.into(),
                "use a lower `@location`",
            );
        }
    }
    Ok(())
}

/// What drivers are known to fail on, though no limit of theirs says so.
fn check_variables(entry: &Entry, usage: &Usage, capabilities: &Capabilities) -> Result<()> {
    if usage.variable_bytes > MOST_VARIABLE_BYTES {
        return Err(Diagnostic::error(
            Code::Limit,
            format!(
                "`{}` holds {} bytes in variables, and the most is {MOST_VARIABLE_BYTES}",
                entry.name, usage.variable_bytes
            ),
        )
        .at(entry.span.clone(), "")
        .help("keep large arrays in a storage buffer"));
    }
    if capabilities.quirks.compiles_large_arrays_slowly
        && usage.scattered_bytes > MOST_SCATTERED_IN_SOFTWARE
    {
        let what = format!(
            "`{}` writes into a variable of {} bytes at a computed index",
            entry.name, usage.scattered_bytes
        );
        return over(
            &entry.span,
            what,
            MOST_SCATTERED_IN_SOFTWARE,
            "shorten the array, keep it in a storage buffer, or use a real GPU",
        );
    }
    Ok(())
}
