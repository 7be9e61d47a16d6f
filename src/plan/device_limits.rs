//! What naga accepts and the device would not, said in WGSL's terms before any driver is asked.

use super::choose::Chosen;
use crate::diagnostic::{Diagnostic, Result};
use crate::shader::{Capabilities, Global, Resource, Stage, StageKind};

/// Drivers keep these in registers or on a stack, and crash when that overflows.
const MOST_VARIABLE_BYTES: u64 = 256 << 10;

/// lavapipe's compile takes a second at this size, and minutes at a few times as much.
const MOST_SCATTERED_IN_SOFTWARE: u64 = 1280;

/// The bindings from here on are wgslive's own, in group 0.
const FIRST_RESERVED: u32 = 995;

pub fn check(chosen: &Chosen, stage: &Stage, globals: &[&Global], capabilities: &Capabilities) -> Result<()> {
    let limits = &capabilities.limits;
    let (entry, usage) = (&chosen.entry, &stage.usage);
    let over = |span: &Option<_>, what: String, most: u64, help: &str| {
        Err(Diagnostic::error("device", format!("{what}, and this device allows {most}"))
            .at(span.clone(), "")
            .help(help))
    };
    for global in globals.iter().filter(|_| !chosen.is_stand_in) {
        let (group, binding) = global.slot.unwrap_or_default();
        if let Resource::Unsupported(what) = global.resource {
            return Err(Diagnostic::error(
                "unsupported",
                format!("`{}` is {what}, which wgslive cannot supply", global.name),
            )
            .at(global.span.clone(), "")
            .help("use plain textures and buffers to preview it; `check --rust` has no such limit"));
        }
        if group >= limits.max_bind_groups {
            return over(
                &global.span,
                format!("`{}` needs {} bind groups", global.name, u64::from(group) + 1),
                limits.max_bind_groups.into(),
                "use a lower `@group`",
            );
        }
        let bindings = if group == 0 { FIRST_RESERVED } else { limits.max_bindings_per_bind_group };
        if binding >= bindings {
            return over(
                &global.span,
                format!("`{}` needs {} bindings in its group", global.name, u64::from(binding) + 1),
                bindings.into(),
                "use a lower `@binding`",
            );
        }
    }
    type IsOne = fn(&Resource) -> bool;
    let kinds: [(&str, u32, IsOne); 5] = [
        ("uniform buffers", limits.max_uniform_buffers_per_shader_stage, |r| matches!(r, Resource::Uniform(_))),
        ("storage buffers", limits.max_storage_buffers_per_shader_stage, |r| matches!(r, Resource::Storage { .. })),
        ("textures", limits.max_sampled_textures_per_shader_stage, |r| matches!(r, Resource::Texture { .. })),
        ("storage textures", limits.max_storage_textures_per_shader_stage, |r| {
            matches!(r, Resource::StorageTexture { .. })
        }),
        ("samplers", limits.max_samplers_per_shader_stage, |r| matches!(r, Resource::Sampler { .. })),
    ];
    for (kind, most, is_one) in kinds {
        let used: Vec<_> = globals.iter().filter(|global| global.slot.is_some() && is_one(&global.resource)).collect();
        if let Some(extra) = used.get(most as usize) {
            return over(
                &extra.span,
                format!("`{}` uses {} {kind}", entry.name, used.len()),
                most.into(),
                "merge some of them",
            );
        }
    }
    let sides =
        [limits.max_compute_workgroup_size_x, limits.max_compute_workgroup_size_y, limits.max_compute_workgroup_size_z];
    let invocations = usage.workgroup_size.iter().map(|side| u64::from(*side)).product::<u64>();
    if invocations > limits.max_compute_invocations_per_workgroup.into() {
        return over(
            &entry.span,
            format!("a workgroup of `{}` has {invocations} invocations", entry.name),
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
            format!("`{}` has {} bytes of `var<workgroup>`", entry.name, usage.workgroup_bytes),
            limits.max_compute_workgroup_storage_size.into(),
            "shorten its arrays",
        );
    }
    if usage.variable_bytes > MOST_VARIABLE_BYTES {
        return Err(Diagnostic::error(
            "limit",
            format!(
                "`{}` holds {} bytes in variables, and the most is {MOST_VARIABLE_BYTES}",
                entry.name, usage.variable_bytes
            ),
        )
        .at(entry.span.clone(), "")
        .help("keep large arrays in a storage buffer"));
    }
    if capabilities.software && usage.scattered_bytes > MOST_SCATTERED_IN_SOFTWARE {
        let what =
            format!("`{}` writes into a variable of {} bytes at a computed index", entry.name, usage.scattered_bytes);
        return over(
            &entry.span,
            what,
            MOST_SCATTERED_IN_SOFTWARE,
            "shorten the array, keep it in a storage buffer, or use a real GPU",
        );
    }
    let (inputs, outputs) =
        if entry.kind == StageKind::Vertex { (&entry.inputs[..], &entry.outputs[..]) } else { (&[][..], &[][..]) };
    for (varyings, most, kind) in [
        (inputs, limits.max_vertex_attributes, "vertex inputs"),
        (outputs, limits.max_inter_stage_shader_variables, "values between stages"),
    ] {
        if let Some(extra) = varyings.iter().find(|varying| varying.location >= most) {
            return over(
                &extra.span,
                format!("`@location({})` needs {} {kind}", extra.location, u64::from(extra.location) + 1),
                most.into(),
                "use a lower `@location`",
            );
        }
    }
    Ok(())
}
