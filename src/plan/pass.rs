//! One pass: its stages, its bindings, how much it draws or dispatches, and its two programs.

use std::collections::BTreeMap;
use std::sync::Arc;

use wgpu_types::{self as wgt, BindingType, BufferBindingType};

use super::build::Builder;
use super::choose::Chosen;
use super::{Binding, Dispatch, Draw, Filled, Origin, Pass, Program, Raster, Supply, Work, device_limits, geometry};
use crate::diagnostic::{Diagnostic, Result};
use crate::layout::{Kind, words};
use crate::shader::{Global, Indexed, Resource, Sample, Slot, Stage, StageKind, numbers_slot, report_slot};

/// A pass whose resources are settled.
#[derive(Clone)]
pub struct Wired {
    stages: Vec<(Chosen, Arc<Stage>)>,
    bindings: BTreeMap<Option<Slot>, Binding>,
    layout: Vec<(u32, wgt::BindGroupLayoutEntry)>,
    /// The length of each buffer's open array.
    lengths: BTreeMap<Slot, u64>,
}

fn visibility(kind: StageKind) -> wgt::ShaderStages {
    match kind {
        StageKind::Vertex => wgt::ShaderStages::VERTEX,
        StageKind::Fragment => wgt::ShaderStages::FRAGMENT,
        StageKind::Compute => wgt::ShaderStages::COMPUTE,
    }
}

fn entry((group, binding): Slot, visibility: wgt::ShaderStages, ty: BindingType) -> (u32, wgt::BindGroupLayoutEntry) {
    (group, wgt::BindGroupLayoutEntry { binding, visibility, ty, count: None })
}

fn buffer(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub fn used_globals<'a>(chosen: &'a Chosen, stage: &Stage) -> Vec<&'a Global> {
    // Two entry points may put different variables in one slot.
    chosen.shader.globals.iter().filter(|global| stage.usage.variables.contains(&global.linked_name)).collect()
}

impl Builder<'_, '_> {
    pub(super) fn wire(&mut self, pass: usize, stages: Vec<(Chosen, Arc<Stage>)>) -> Result<Wired> {
        let mut users = BTreeMap::<Option<Slot>, (&Chosen, &Global, wgt::ShaderStages)>::new();
        for (chosen, stage) in &stages {
            let globals = used_globals(chosen, stage);
            device_limits::check(chosen, stage, &globals, self.capabilities)?;
            for global in globals {
                let user = users.entry(global.slot).or_insert((chosen, global, wgt::ShaderStages::empty()));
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
        ordered.sort_by_key(|(_, (_, global, _))| matches!(global.resource, Resource::Sampler { .. }));
        for (slot, (chosen, global, stages_of_slot)) in ordered {
            let mut supply = None;
            let (binding, ty) = match &global.resource {
                Resource::Uniform(shape) | Resource::Storage { layout: shape, .. } => {
                    let reads = |member| stages.iter().any(|(_, stage)| stage.usage.reads_member(slot, member));
                    let binding = self.buffer(pass, chosen, global, shape, &reads)?;
                    let size = match &binding {
                        Binding::Buffer(index) => self.buffers[*index].initial.size,
                        Binding::Bytes(filled) => filled.size,
                        _ => 0,
                    };
                    lengths.extend(slot.zip(
                        shape.open_tail().map(|(offset, stride)| (size - offset) / stride).or(shape.longest_array()),
                    ));
                    let ty = match global.resource {
                        Resource::Storage { writable, .. } => BufferBindingType::Storage { read_only: !writable },
                        _ => BufferBindingType::Uniform,
                    };
                    (binding, buffer(ty))
                }
                Resource::Texture { dimension, sample, multisampled } => {
                    let bound = self.texture(pass, global)?;
                    let sample_type = match sample {
                        Sample::Depth => wgt::TextureSampleType::Depth,
                        Sample::Number(Kind::Signed) => wgt::TextureSampleType::Sint,
                        Sample::Number(Kind::Unsigned) => wgt::TextureSampleType::Uint,
                        Sample::Number(_) => wgt::TextureSampleType::Float { filterable: bound.filterable },
                    };
                    supply = Some(bound.origin.clone());
                    (
                        textures.entry(slot).or_insert(bound).binding.clone(),
                        BindingType::Texture { sample_type, view_dimension: *dimension, multisampled: *multisampled },
                    )
                }
                Resource::StorageTexture { dimension, format, access } => {
                    supply = Some(Origin::Known("a storage texture that lasts".into()));
                    let binding = Binding::Target { index: self.storage_texture(pass, global)?, last_frame: false };
                    (
                        binding,
                        BindingType::StorageTexture { access: *access, format: *format, view_dimension: *dimension },
                    )
                }
                Resource::Sampler { comparison } => {
                    let pairs = stages
                        .iter()
                        .flat_map(|(_, stage)| &stage.usage.sampled)
                        .filter(|(_, sampler)| Some(*sampler) == slot);
                    let (sampler, ty) = self.sampler(
                        global,
                        *comparison,
                        &pairs.filter_map(|(texture, _)| textures.get(&Some(*texture))).collect::<Vec<_>>(),
                    );
                    supply = Some(Origin::Known(
                        format!("{:?}, {}", sampler.filter, words(&format!("{:?}", sampler.wrap)).join(" "))
                            .to_lowercase(),
                    ));
                    (Binding::Sampler(sampler), BindingType::Sampler(ty))
                }
                Resource::Unsupported(_) => continue,
            };
            self.supplies.extend(supply.filter(|_| !chosen.is_stand_in).map(|origin| Supply {
                name: global.name.clone(),
                origin,
                control: None,
            }));
            layout.extend(slot.map(|slot| entry(slot, stages_of_slot, ty)));
            bindings.insert(slot, binding);
        }
        for (chosen, stage) in &stages {
            let kind = chosen.entry.kind;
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
                        "endless-loop",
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
        Ok(Wired { stages, bindings, layout, lengths })
    }

    pub(super) fn dispatch(&self, pass: usize, wired: &Wired) -> Result<Work> {
        let (outline, usage) = (&self.outlines[pass], &wired.stages[0].1.usage);
        let longest =
            |slots: &mut dyn Iterator<Item = &Slot>| slots.filter_map(|slot| wired.lengths.get(slot)).max().copied();
        let elements = longest(&mut usage.written.iter()).or(longest(&mut wired.lengths.keys())).unwrap_or(1);
        let [wide, high, _] = usage.workgroup_size.map(u64::from);
        let size = match (outline.config.workgroups, self.storage_of[pass].first()) {
            (Some(counts), _) => Dispatch::Workgroups(counts),
            (None, Some(target)) => Dispatch::Cover { target: *target, workgroup_size: usage.workgroup_size },
            // A workgroup with rows works on a square.
            (None, None) if high > 1 => Dispatch::Workgroups([
                elements.isqrt().div_ceil(wide) as u32,
                elements.isqrt().div_ceil(high) as u32,
                1,
            ]),
            (None, None) => Dispatch::Workgroups([elements.div_ceil(wide) as u32, 1, 1]),
        };
        let most = self.capabilities.limits.max_compute_workgroups_per_dimension;
        if matches!(size, Dispatch::Workgroups([count, ..]) if count > most) {
            return Err(Diagnostic::error(
                "device",
                format!("`{}` needs more than {most} workgroups to cover {elements} elements", outline.name),
            )
            .at(wired.stages[0].0.entry.span.clone(), "")
            .help("raise its `@workgroup_size`, or set `workgroups` for its pass in the config"));
        }
        let sets_up = words(&wired.stages[0].0.entry.name)
            .iter()
            .any(|word| word.starts_with("init") || word == "setup" || word == "seed");
        Ok(Work::Dispatch { size, once: outline.config.once.unwrap_or(sets_up) })
    }

    pub(super) fn draw(&mut self, pass: usize, wired: &Wired, raster: &mut Raster) -> Draw {
        let (outline, attachments) = (&self.outlines[pass], &self.attachments[pass]);
        let (vertex, stage) = &wired.stages[0];
        let supplies;
        (raster.attributes, supplies) = geometry::attributes(&vertex.entry.inputs);
        self.supplies.extend(supplies.into_iter().filter(|_| !vertex.is_stand_in));
        let reach = |indexed: &[Indexed]| {
            let count = |indexed: &Indexed| match *indexed {
                Indexed::Fixed { length, sharing } => length.saturating_mul(sharing),
                Indexed::Buffer { slot, sharing } => {
                    (wired.lengths.get(&slot).copied().unwrap_or(1) as u32).saturating_mul(sharing)
                }
            };
            indexed.iter().map(count).max().map(|count| count.min(10 * crate::config::MAX_INSTANCES))
        };
        let on_mesh = !vertex.entry.inputs.is_empty();
        let vertices = (!on_mesh).then(|| outline.config.vertices.or(reach(&stage.usage.by_vertex)).unwrap_or(3));
        if vertices == Some(4) && outline.config.topology.is_none() {
            raster.primitive.topology = wgt::PrimitiveTopology::TriangleStrip;
        }
        let grid = self.geometry.count();
        let instances = match (outline.config.instances, reach(&stage.usage.by_instance)) {
            (given, _) if !raster.attributes[1].is_empty() => given.unwrap_or(grid).min(grid),
            (Some(given), _) => given,
            // Places that nothing fills would all be drawn on one spot.
            (None, Some(reach)) if on_mesh && self.buffers.is_empty() && self.config.uniforms.is_empty() => {
                reach.min(grid)
            }
            (None, reach) => reach.unwrap_or(1),
        };
        let shows_scene = outline.has_shapes() || attachments.colors.contains(&Some(self.screen));
        let clear = outline.config.clear.unwrap_or(if shows_scene { self.background() } else { [0.0; 4] });
        Draw {
            colors: attachments.colors.clone(),
            depth: attachments.depth,
            clear: attachments.clears.then_some(clear),
            vertices,
            instances,
        }
    }
}

/// Whether `first` also serves as `second`, which another stage has in the same slot. If not, `second` serves both.
fn share(first: &Global, second: &Global) -> Result<bool> {
    match (&first.resource, &second.resource) {
        (Resource::Uniform(a), Resource::Uniform(b)) => return Ok(a.size >= b.size),
        (Resource::Storage { layout: a, writable: x }, Resource::Storage { layout: b, writable: y }) if x == y => {
            return Ok(a.size >= b.size);
        }
        (a, b) if format!("{a:?}") == format!("{b:?}") => return Ok(true),
        _ => {}
    }
    Err(Diagnostic::error(
        "binding",
        format!("`{}` and `{}` have the same group and binding, and different types", second.name, first.name),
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
            self.stages.iter().map(|(_, stage)| stage.exact.clone()).collect(),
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
                    Binding::Bytes(Filled::from_bytes(bytemuck::cast_slice(&twin.numbers).into())),
                );
                self.layout.push(entry(numbers_slot(kind), visibility(kind), buffer(BufferBindingType::Uniform)));
            }
        }
        let twin = Some(Program::new(codes, self.layout, immediate_size, raster)).filter(|twin| twin.key != exact.key);
        let span = self
            .stages
            .iter()
            .rev()
            .find(|(chosen, _)| !chosen.is_stand_in)
            .and_then(|(chosen, _)| chosen.entry.span.clone());
        let stages = self.stages.into_iter().map(|(chosen, stage)| (chosen.shader, stage)).collect();
        Pass { name, span, exact, twin, stages, bindings: self.bindings, work }
    }
}
