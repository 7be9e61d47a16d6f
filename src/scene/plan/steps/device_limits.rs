//! What naga accepts and the device would not, said in WGSL's terms before any driver is
//! asked.

use std::sync::Arc;

use wgpu_types::Limits;

use super::stages::{PassStage, used_globals};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::rewrite::{FIRST_RESERVED, StageOptions, Usage};
use crate::scene::conventions::defaults::UNSET_OVERRIDE;
use crate::scene::plan::Caches;
use crate::shader::{Capabilities, Entry, Global, Resource, Shader, StageKind, Varying};
use crate::source::Span;

/// Drivers keep a stage's variables in registers or on a stack, and crash when that overflows.
const MAX_VARIABLE_BYTES: u64 = 256 << 10;

/// lavapipe takes a second to compile a write at a computed index into a variable of this
/// size, and minutes at a few times as much.
const MAX_SCATTERED_BYTES: u64 = 1280;

/// wgslive makes no larger buffer, whatever the device allows.
const MAX_BUFFER_BYTES: u64 = 1 << 30;

/// Checks a stage that wgslive itself is to run. `globals` are those that it uses.
pub fn check(stage: &PassStage, globals: &[&Global], capabilities: &Capabilities) -> Result<()> {
    if !stage.is_stand_in {
        check_can_supply(globals)?;
        check_slots(globals, &capabilities.limits)?;
    }
    check_entry(
        &stage.entry,
        &stage.built.usage,
        globals,
        &capabilities.limits,
    )?;
    check_variables(&stage.entry, &stage.built.usage, capabilities)
}

/// Checks a buffer that wgslive is to make with this size.
pub fn check_own_buffer(global: &Global, size: u64, limits: &Limits) -> Result<()> {
    let most = match global.resource {
        Resource::Storage { .. } => limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
            .min(MAX_BUFFER_BYTES),
        _ if global.slot.is_none() => limits.max_immediate_size.into(),
        _ => limits.max_uniform_buffer_binding_size,
    };
    check_buffer_size(global, size, most)
}

/// An error for each limit of the device that a shader's entry points exceed, whichever
/// program runs them.
pub fn over_device_limits(
    shader: &Arc<Shader>,
    capabilities: &Capabilities,
    caches: &mut Caches,
) -> Vec<Diagnostic> {
    // The user's program sets the overrides. Each gets the least value that it is likely to
    // have, so that no guess causes an error.
    let mut overrides = vec![];
    for (index, declared) in shader.overrides.iter().enumerate() {
        if !declared.has_default {
            overrides.push((index, UNSET_OVERRIDE.to_bits()));
        }
    }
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
                diagnostics.push(not_checked(entry, &error));
                continue;
            }
        };
        let globals = used_globals(shader, &stage);
        let mut checks = vec![
            check_slots(&globals, limits),
            check_entry(entry, &stage.usage, &globals, limits),
        ];
        for global in &globals {
            checks.push(check_least_size(global, limits));
        }
        diagnostics.extend(checks.into_iter().filter_map(Result::err));
    }
    diagnostics
}

fn not_checked(entry: &Entry, cause: &Diagnostic) -> Diagnostic {
    let message = format!(
        "`{}` is not held against the device's limits: {}",
        entry.name, cause.message
    );
    Diagnostic::warning(Code::Device, message).at(entry.span.clone(), "")
}

/// The error for something that is over a limit. The caller adds the help.
fn over_limit(what: &str, most: impl Into<u64>, place: &Option<Span>) -> Diagnostic {
    let message = format!("{what}, and this device allows {}", most.into());
    Diagnostic::error(Code::Device, message).at(place.clone(), "")
}

/// Refuses what the device would take, and wgslive cannot supply.
fn check_can_supply(globals: &[&Global]) -> Result<()> {
    for global in globals {
        if let Resource::Unsupported(what) = global.resource {
            let message = format!("`{}` is {what}, which wgslive cannot supply", global.name);
            let help = "use plain textures and buffers to preview it; \
                        `check --rust` has no such limit";
            let error = Diagnostic::error(Code::Unsupported, message).at(global.span.clone(), "");
            return Err(error.help(help));
        }
        // The rewrites keep the last bindings of group 0 for themselves.
        if let Some((0, binding)) = global.slot {
            check_binding(global, binding, FIRST_RESERVED)?;
        }
    }
    Ok(())
}

fn check_slots(globals: &[&Global], limits: &Limits) -> Result<()> {
    for global in globals {
        let Some((group, binding)) = global.slot else {
            continue;
        };
        if group >= limits.max_bind_groups {
            let what = format!(
                "`{}` needs {} bind groups",
                global.name,
                u64::from(group) + 1
            );
            return Err(over_limit(&what, limits.max_bind_groups, &global.span)
                .help("use a lower `@group`"));
        }
        check_binding(global, binding, limits.max_bindings_per_bind_group)?;
    }
    Ok(())
}

fn check_binding(global: &Global, binding: u32, most_bindings: u32) -> Result<()> {
    if binding < most_bindings {
        return Ok(());
    }
    let needed = u64::from(binding) + 1;
    let what = format!("`{}` needs {needed} bindings in its group", global.name);
    Err(over_limit(&what, most_bindings, &global.span).help("use a lower `@binding`"))
}

/// Checks a buffer whose runtime-sized array, if it has one, is as short as it can be.
fn check_least_size(global: &Global, limits: &Limits) -> Result<()> {
    match &global.resource {
        // How much a device has for immediates is not settled by `--features`.
        Resource::Uniform(layout) if global.slot.is_some() => {
            check_buffer_size(global, layout.size, limits.max_uniform_buffer_binding_size)
        }
        Resource::Storage { layout, .. } => {
            check_buffer_size(global, layout.size, limits.max_storage_buffer_binding_size)
        }
        _ => Ok(()),
    }
}

fn check_buffer_size(global: &Global, size: u64, most: u64) -> Result<()> {
    if size <= most {
        return Ok(());
    }
    let help = match global.resource {
        Resource::Storage { .. } => "shorten its array",
        _ if global.slot.is_none() => "use `var<uniform>`",
        _ => "use `var<storage>`",
    };
    let message = format!(
        "`{}` takes {size} bytes, and the most is {most}",
        global.name
    );
    Err(Diagnostic::error(Code::Limit, message)
        .at(global.span.clone(), "")
        .help(help))
}

fn check_entry(entry: &Entry, usage: &Usage, globals: &[&Global], limits: &Limits) -> Result<()> {
    check_resource_counts(entry, globals, limits)?;
    check_workgroup(entry, usage, limits)?;
    let between_stages = limits.max_inter_stage_shader_variables;
    if entry.kind == StageKind::Vertex {
        check_locations(&entry.inputs, limits.max_vertex_attributes, "vertex inputs")?;
        check_locations(&entry.outputs, between_stages, "values between stages")
    } else {
        check_locations(&entry.inputs, between_stages, "values between stages")?;
        check_locations(
            &entry.outputs,
            limits.max_color_attachments,
            "colour attachments",
        )
    }
}

fn check_resource_counts(entry: &Entry, globals: &[&Global], limits: &Limits) -> Result<()> {
    let check = |kind: &str, most: u32, is_of_kind: fn(&Resource) -> bool| {
        let bound = globals.iter().filter(|global| global.slot.is_some());
        let used: Vec<_> = bound
            .filter(|global| is_of_kind(&global.resource))
            .collect();
        let Some(extra) = used.get(most as usize) else {
            return Ok(());
        };
        let what = format!("`{}` uses {} {kind}", entry.name, used.len());
        Err(over_limit(&what, most, &extra.span).help("merge some of them"))
    };
    check(
        "uniform buffers",
        limits.max_uniform_buffers_per_shader_stage,
        |resource| matches!(resource, Resource::Uniform(_)),
    )?;
    check(
        "storage buffers",
        limits.max_storage_buffers_per_shader_stage,
        |resource| matches!(resource, Resource::Storage { .. }),
    )?;
    check(
        "textures",
        limits.max_sampled_textures_per_shader_stage,
        |resource| matches!(resource, Resource::Texture { .. }),
    )?;
    check(
        "storage textures",
        limits.max_storage_textures_per_shader_stage,
        |resource| matches!(resource, Resource::StorageTexture { .. }),
    )?;
    check(
        "samplers",
        limits.max_samplers_per_shader_stage,
        |resource| matches!(resource, Resource::Sampler { .. }),
    )
}

fn check_workgroup(entry: &Entry, usage: &Usage, limits: &Limits) -> Result<()> {
    let Entry { name, span, .. } = entry;
    let lower_size = "lower its `@workgroup_size`";
    let invocations: u64 = usage.workgroup_size.map(u64::from).iter().product();
    let most = limits.max_compute_invocations_per_workgroup;
    if invocations > most.into() {
        let what = format!("a workgroup of `{name}` has {invocations} invocations");
        return Err(over_limit(&what, most, span).help(lower_size));
    }

    let axes = [
        ("x", limits.max_compute_workgroup_size_x),
        ("y", limits.max_compute_workgroup_size_y),
        ("z", limits.max_compute_workgroup_size_z),
    ];
    for (side, (axis, most)) in usage.workgroup_size.into_iter().zip(axes) {
        if side > most {
            let what = format!("a workgroup of `{name}` is {side} long in {axis}");
            return Err(over_limit(&what, most, span).help(lower_size));
        }
    }

    let most = limits.max_compute_workgroup_storage_size;
    if usage.workgroup_bytes > most.into() {
        let what = format!(
            "`{name}` has {} bytes of `var<workgroup>`",
            usage.workgroup_bytes
        );
        return Err(over_limit(&what, most, span).help("shorten its arrays"));
    }
    Ok(())
}

fn check_locations(varyings: &[Varying], most: u32, kind: &str) -> Result<()> {
    let Some(extra) = varyings.iter().find(|varying| varying.location >= most) else {
        return Ok(());
    };
    let needed = u64::from(extra.location) + 1;
    let what = format!("`@location({})` needs {needed} {kind}", extra.location);
    Err(over_limit(&what, most, &extra.span).help("use a lower `@location`"))
}

/// Refuses what drivers are known to fail on, though no limit of theirs says so.
fn check_variables(entry: &Entry, usage: &Usage, capabilities: &Capabilities) -> Result<()> {
    let Entry { name, span, .. } = entry;
    if usage.variable_bytes > MAX_VARIABLE_BYTES {
        let message = format!(
            "`{name}` holds {} bytes in variables, and the most is {MAX_VARIABLE_BYTES}",
            usage.variable_bytes
        );
        return Err(Diagnostic::error(Code::Limit, message)
            .at(span.clone(), "")
            .help("keep large arrays in a storage buffer"));
    }
    if capabilities.quirks.compiles_large_arrays_slowly
        && usage.scattered_bytes > MAX_SCATTERED_BYTES
    {
        let what = format!(
            "`{name}` writes into a variable of {} bytes at a computed index",
            usage.scattered_bytes
        );
        return Err(over_limit(&what, MAX_SCATTERED_BYTES, span)
            .help("shorten the array, keep it in a storage buffer, or use a real GPU"));
    }
    Ok(())
}
