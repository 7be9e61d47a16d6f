//! One pass: its stages, its bindings, and its two programs.

use std::collections::BTreeMap;
use std::sync::Arc;

use wgpu_types::{self as wgt, BindingType, BufferBindingType};

use super::build::Builder;
use super::choose::Chosen;
use super::textures::Bound;
use super::{Binding, Filled, InputFact, Origin, Pass, Program, Raster, Work, device_limits};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Kind;
use crate::rewrite::{Stage, numbers_slot, report_slot};
use crate::shader::{Global, Resource, Sample, Shader, Slot, StageKind};

/// A pass whose resources are settled.
#[derive(Clone)]
pub struct Wired {
    pub stages: Vec<(Chosen, Arc<Stage>)>,
    pub bindings: BTreeMap<Option<Slot>, Binding>,
    layout: Vec<(u32, wgt::BindGroupLayoutEntry)>,
    /// The length of each buffer's open array.
    pub lengths: BTreeMap<Slot, u64>,
}

fn visibility(kind: StageKind) -> wgt::ShaderStages {
    match kind {
        StageKind::Vertex => wgt::ShaderStages::VERTEX,
        StageKind::Fragment => wgt::ShaderStages::FRAGMENT,
        StageKind::Compute => wgt::ShaderStages::COMPUTE,
    }
}

fn entry(
    (group, binding): Slot,
    visibility: wgt::ShaderStages,
    ty: BindingType,
) -> (u32, wgt::BindGroupLayoutEntry) {
    (
        group,
        wgt::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        },
    )
}

fn buffer(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}

pub fn used_globals<'a>(shader: &'a Shader, stage: &Stage) -> Vec<&'a Global> {
    // Two entry points may put different variables in one slot.
    shader
        .globals
        .iter()
        .filter(|global| stage.usage.variables.contains(&global.linked_name))
        .collect()
}

impl Builder<'_, '_> {
    pub(super) fn wire(&mut self, pass: usize, stages: Vec<(Chosen, Arc<Stage>)>) -> Result<Wired> {
        let mut users = BTreeMap::<Option<Slot>, (&Chosen, &Global, wgt::ShaderStages)>::new();
        for (chosen, stage) in &stages {
            let globals = used_globals(&chosen.shader, stage);
            device_limits::check(chosen, stage, &globals, self.capabilities)?;
            for global in globals {
                let user = users.entry(global.slot).or_insert((
                    chosen,
                    global,
                    wgt::ShaderStages::empty(),
                ));
                if !share(user.1, global)? {
                    (user.0, user.1) = (chosen, global);
                }
                user.2 |= visibility(chosen.entry.kind);
            }
        }
        let (mut bindings, mut layout, mut lengths, mut textures) =
            (BTreeMap::new(), vec![], BTreeMap::new(), BTreeMap::new());
        let mut ordered: Vec<_> = users.into_iter().collect();
        // A sampler depends on the textures that it reads.
        ordered
            .sort_by_key(|(_, (_, global, _))| matches!(global.resource, Resource::Sampler { .. }));
        for (slot, (chosen, global, stages_of_slot)) in ordered {
            let mut supply = None;
            let (binding, ty) = match &global.resource {
                Resource::Uniform(shape) | Resource::Storage { layout: shape, .. } => {
                    let usages: Vec<_> = stages.iter().map(|(_, stage)| &stage.usage).collect();
                    let binding = self.buffer(pass, chosen, global, shape, &usages)?;
                    let size = match &binding {
                        Binding::Buffer(index) => self.buffers[*index].initial.size,
                        Binding::Bytes(filled) => filled.size,
                        _ => 0,
                    };
                    lengths.extend(
                        slot.zip(
                            shape
                                .open_tail()
                                .map(|(offset, stride)| (size - offset) / stride)
                                .or(shape.longest_array()),
                        ),
                    );
                    let ty = match global.resource {
                        Resource::Storage { writable, .. } => BufferBindingType::Storage {
                            read_only: !writable,
                        },
                        _ => BufferBindingType::Uniform,
                    };
                    (binding, buffer(ty))
                }
                Resource::Texture {
                    dimension,
                    sample,
                    multisampled,
                } => {
                    let mut pairs = stages.iter().flat_map(|(_, stage)| &stage.usage.sampled);
                    let is_sampled = pairs.any(|(texture, _)| Some(*texture) == slot);
                    let bound = self.texture(pass, global, is_sampled)?;
                    let sample_type = match sample {
                        Sample::Depth => wgt::TextureSampleType::Depth,
                        Sample::Number(Kind::Signed) => wgt::TextureSampleType::Sint,
                        Sample::Number(Kind::Unsigned) => wgt::TextureSampleType::Uint,
                        Sample::Number(_) => wgt::TextureSampleType::Float {
                            filterable: bound.filterable,
                        },
                    };
                    supply = Some(bound.origin.clone());
                    (
                        textures.entry(slot).or_insert(bound).binding.clone(),
                        BindingType::Texture {
                            sample_type,
                            view_dimension: *dimension,
                            multisampled: *multisampled,
                        },
                    )
                }
                Resource::StorageTexture {
                    dimension,
                    format,
                    access,
                } => {
                    supply = Some(Origin::Known("a storage texture that lasts".into()));
                    let index = self.storage_texture(pass, global)?;
                    let binding = Binding::Target {
                        index,
                        last_frame: false,
                        mipmaps: false,
                    };
                    (
                        binding,
                        BindingType::StorageTexture {
                            access: *access,
                            format: *format,
                            view_dimension: *dimension,
                        },
                    )
                }
                Resource::Sampler { comparison } => {
                    let mut described = vec![];
                    let copies = textures_by_copy(slot, &stages, &textures);
                    let read_by_any: Vec<_> = copies.values().flatten().copied().collect();
                    for (own_slot, read) in copies {
                        let sampler = self.sampler(global, *comparison, &read, &read_by_any);
                        layout.push(entry(
                            own_slot,
                            stages_of_slot,
                            BindingType::Sampler(sampler.ty),
                        ));
                        bindings.insert(Some(own_slot), sampler.binding);
                        described.push(sampler.description);
                    }
                    described.dedup();
                    let origin = Origin::Known(described.join("; "));
                    self.inputs.push(InputFact {
                        name: global.name.clone(),
                        origin,
                        control: None,
                    });
                    continue;
                }
                Resource::Unsupported(_) => continue,
            };
            self.inputs.extend(
                supply
                    .filter(|_| !chosen.is_stand_in)
                    .map(|origin| InputFact {
                        name: global.name.clone(),
                        origin,
                        control: None,
                    }),
            );
            layout.extend(slot.map(|slot| entry(slot, stages_of_slot, ty)));
            bindings.insert(slot, binding);
        }
        for (chosen, stage) in &stages {
            let kind = chosen.entry.kind;
            if let Some((slot, bytes)) = &stage.tables {
                bindings.insert(
                    Some(*slot),
                    Binding::Bytes(Filled::from_bytes(bytes.clone())),
                );
                layout.push(entry(
                    *slot,
                    visibility(kind),
                    buffer(BufferBindingType::Storage { read_only: true }),
                ));
            }
            match &stage.loops {
                Some(loops) if loops.can_report => {
                    bindings.insert(Some(report_slot(kind)), Binding::Report(kind));
                    layout.push(entry(
                        report_slot(kind),
                        visibility(kind),
                        buffer(BufferBindingType::Storage { read_only: false }),
                    ));
                }
                Some(loops) => self.warnings.push(
                    Diagnostic::warning(
                        Code::EndlessLoop,
                        format!(
                            "this device cannot tell when a {kind} loop is cut off after {} iterations",
                            self.loop_budget()
                        ),
                    )
                    .at(loops.place(0, &chosen.shader), "")
                    .note(if kind == StageKind::Fragment {
                        "pixels where that happens are magenta"
                    } else {
                        "vertices may be out of place where that happens"
                    })
                    .help("give the loop a constant start, step and bound"),
                ),
                None => {}
            }
        }
        Ok(Wired {
            stages,
            bindings,
            layout,
            lengths,
        })
    }
}

/// Which textures the sampler at `slot` reads, and which each of its copies does, by the slot of each.
fn textures_by_copy<'a>(
    slot: Option<Slot>,
    stages: &[(Chosen, Arc<Stage>)],
    textures: &'a BTreeMap<Option<Slot>, Bound>,
) -> BTreeMap<Slot, Vec<&'a Bound>> {
    let mut read_by = BTreeMap::<Slot, Vec<&Bound>>::new();
    for (_, stage) in stages {
        let is_ours =
            |sampler: &Slot| Some(*stage.sampler_copies.get(sampler).unwrap_or(sampler)) == slot;
        for sampler in stage
            .usage
            .samplers
            .iter()
            .filter(|sampler| is_ours(sampler))
        {
            let pairs = stage
                .usage
                .sampled
                .iter()
                .filter(|(_, reader)| reader == sampler);
            read_by
                .entry(*sampler)
                .or_default()
                .extend(pairs.filter_map(|(texture, _)| textures.get(&Some(*texture))));
        }
    }
    read_by
}

/// Whether `first` also serves as `second`, which another stage has in the same slot. If not, `second` serves both.
fn share(first: &Global, second: &Global) -> Result<bool> {
    match (&first.resource, &second.resource) {
        (Resource::Uniform(a), Resource::Uniform(b)) => return Ok(a.size >= b.size),
        (
            Resource::Storage {
                layout: a,
                writable: x,
            },
            Resource::Storage {
                layout: b,
                writable: y,
            },
        ) if x == y => {
            return Ok(a.size >= b.size);
        }
        (a, b) if format!("{a:?}") == format!("{b:?}") => return Ok(true),
        _ => {}
    }
    Err(Diagnostic::error(
        Code::Binding,
        format!(
            "`{}` and `{}` have the same group and binding, and different types",
            second.name, first.name
        ),
    )
    .at(second.span.clone(), "")
    .at(first.span.clone(), "the other stage has this there")
    .help("give one of them another `@binding`"))
}

impl Wired {
    pub fn into_pass(mut self, name: String, work: Work, raster: Option<Raster>) -> Pass {
        let immediate_size = if let Some(Binding::Bytes(filled)) = self.bindings.get(&None) {
            filled.size.next_multiple_of(4) as u32
        } else {
            0
        };
        let exact = Program::new(
            self.stages
                .iter()
                .map(|(_, stage)| stage.exact.clone())
                .collect(),
            self.layout.clone(),
            immediate_size,
            raster.clone(),
        );
        let mut codes = vec![];
        for (chosen, stage) in &self.stages {
            let kind = chosen.entry.kind;
            let twin = stage.twin.as_ref().filter(|_| !chosen.is_stand_in);
            codes.push(twin.map_or(&stage.exact, |twin| &twin.code).clone());
            if let Some(twin) = twin {
                self.bindings.insert(
                    Some(numbers_slot(kind)),
                    Binding::Bytes(Filled::from_bytes(
                        bytemuck::cast_slice(&twin.numbers).into(),
                    )),
                );
                self.layout.push(entry(
                    numbers_slot(kind),
                    visibility(kind),
                    buffer(BufferBindingType::Uniform),
                ));
            }
        }
        let twin = Some(Program::new(codes, self.layout, immediate_size, raster))
            .filter(|twin| twin.key != exact.key);
        let span = self
            .stages
            .iter()
            .rev()
            .find(|(chosen, _)| !chosen.is_stand_in)
            .and_then(|(chosen, _)| chosen.entry.span.clone());
        let stages = self
            .stages
            .into_iter()
            .map(|(chosen, stage)| (chosen.shader, stage))
            .collect();
        Pass {
            name,
            span,
            key_without_numbers: twin.as_ref().unwrap_or(&exact).key,
            previews: super::previews::of_pass(&exact, twin),
            exact,
            stages,
            bindings: self.bindings,
            work,
        }
    }
}
