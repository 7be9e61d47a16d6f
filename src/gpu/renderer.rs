//! Draws frames of a scene. The window, `render` and the tests all draw through this.

use std::time::Duration;

use wgpu::{BufferUsages, LoadOp, Operations, StoreOp, TextureViewDimension};

use super::bindings::{Bindings, Context, report_offset};
use super::pipeline::Handle;
use super::stores::Stores;
use super::{Gpu, Scene};
use crate::diagnostic::Result;
use crate::plan::{Binding, Dispatch, Draw, Frame, Pass, Work};
use crate::shader::StageKind;

/// With a pass for the screen, and a probe.
const MOST_PASSES: usize = crate::config::MAX_PASSES + 2;

pub struct Renderer {
    gpu: Gpu,
    stores: Stores,
    bindings: Bindings,
    /// The `once` passes that have run on these stores.
    ran_once: Vec<Pass>,
    reports: wgpu::Buffer,
    timestamps: Option<wgpu::QuerySet>,
    times: Vec<Option<Duration>>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let reports = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: report_offset(MOST_PASSES + 4, StageKind::Vertex),
            usage: BufferUsages::STORAGE
                | BufferUsages::COPY_SRC
                | BufferUsages::COPY_DST
                | BufferUsages::QUERY_RESOLVE,
            mapped_at_creation: false,
        });
        let (stores, bindings, ran_once) = Default::default();
        Self { gpu: gpu.clone(), stores, bindings, ran_once, reports, timestamps: None, times: vec![] }
    }

    /// Another renderer that goes on from a copy of this one's feedback and storage.
    pub fn fork(&self) -> Self {
        Self { stores: self.stores.copied(&self.gpu), ran_once: self.ran_once.clone(), ..Self::new(&self.gpu) }
    }

    /// Forgets feedback textures and storage buffers.
    pub fn reset(&mut self) {
        self.stores = Stores::default();
        self.ran_once.clear();
    }

    /// Timing makes each frame wait for the GPU. It needs an adapter with timestamps.
    pub fn measure(&mut self, on: bool) {
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MOST_PASSES as u32 };
        let possible = on && self.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        self.timestamps =
            possible.then(|| self.timestamps.take().unwrap_or_else(|| self.gpu.device.create_query_set(&descriptor)));
    }

    /// For each pass of the last frame that was timed. A probe is no part of the user's frame, and has none.
    pub fn times(&self) -> &[Option<Duration>] {
        &self.times
    }

    /// A target of the last frame, by its index in that frame's plan.
    pub fn target(&self, index: usize) -> Option<&wgpu::Texture> {
        self.stores.targets.get(index).map(|store| &store.texture)
    }

    pub fn buffer(&self, name: &str) -> Option<&wgpu::Buffer> {
        self.stores.buffers.iter().find(|(buffer, _)| buffer.name == name).map(|(_, handle)| handle)
    }

    /// Without `advance`, it draws the last frame again, and feedback and storage stay where they are.
    pub fn draw(&mut self, scene: &Scene, frame: &Frame, advance: bool) -> Result<()> {
        let gpu = self.gpu.clone();
        let (stores, ran) = gpu.guarded(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let stores = self.stores.carried_over(&gpu, &scene.plan, frame, &mut encoder)?;
            let ran = self.encode(scene, frame, advance, &stores, &mut encoder);
            gpu.queue.submit([encoder.finish()]);
            Ok((stores, ran))
        })?;
        self.bindings.end_frame();
        self.collect(scene, &ran)?;
        self.stores = stores;
        self.ran_once = scene
            .plan
            .passes
            .iter()
            .filter(|pass| matches!(pass.work, Work::Dispatch { once: true, .. }))
            .cloned()
            .collect();
        Ok(())
    }

    /// Says which passes ran.
    fn encode(
        &mut self,
        scene: &Scene,
        frame: &Frame,
        advance: bool,
        stores: &Stores,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Vec<bool> {
        let plan = &scene.plan;
        if plan.passes.iter().any(|pass| pass.reports_loops()) {
            encoder.clear_buffer(&self.reports, 0, None);
        }
        let computes = advance || stores.is_fresh || !plan.has_state();
        let (reports, mut ran) = (self.reports.clone(), vec![]);
        for (index, pass) in plan.passes.iter().enumerate() {
            for binding in pass.bindings.values().filter(|_| advance && !pass.is_probe()) {
                if let Binding::Target { index, last_frame: true } = binding
                    && let (now, Some(before)) = (&stores.targets[*index].texture, &stores.targets[*index].last_frame)
                {
                    encoder.copy_texture_to_texture(now.as_image_copy(), before.as_image_copy(), now.size());
                }
            }
            let first_target = match &pass.work {
                Work::Draw(draw) => draw.colors.iter().flatten().chain(&draw.depth).next(),
                Work::Dispatch { size: Dispatch::Cover { target, .. }, .. } => Some(target),
                Work::Dispatch { .. } => None,
            };
            let size = first_target
                .map(|target| &stores.targets[*target].texture)
                .map_or(frame.size, |texture| [texture.width(), texture.height()]);
            let gpu = self.gpu.clone();
            let context = Context { gpu: &gpu, scene, stores, frame, reports: &reports, index, size };
            let runs = match &pass.work {
                Work::Draw(_) => true,
                Work::Dispatch { once: true, .. } => {
                    stores.is_fresh
                        || !self
                            .ran_once
                            .iter()
                            .any(|ran| ran.exact.key == pass.exact.key && ran.bindings == pass.bindings)
                }
                Work::Dispatch { .. } => computes,
            };
            match (&pass.work, &context.pipeline().handle) {
                (Work::Draw(draw), Handle::Render(pipeline)) => self.draw_pass(&context, draw, pipeline, encoder),
                (Work::Dispatch { size, .. }, Handle::Compute(pipeline)) if runs => {
                    self.dispatch(&context, *size, pipeline, encoder)
                }
                _ => {}
            }
            for (buffer, handle) in stores.buffers.iter().filter(|_| runs) {
                if let Some(leader) =
                    buffer.follows.filter(|leader| pass.written_buffers().any(|written| written == *leader))
                {
                    let leader = &stores.buffers[leader].1;
                    encoder.copy_buffer_to_buffer(leader, 0, handle, 0, leader.size().min(handle.size()));
                }
            }
            ran.push(runs);
        }
        ran
    }

    fn draw_pass(
        &mut self,
        context: &Context,
        draw: &Draw,
        pipeline: &wgpu::RenderPipeline,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let (plan, targets) = (&context.scene.plan, &context.stores.targets);
        let is_drawn_on_later = plan.passes[context.index + 1..]
            .iter()
            .any(|later| matches!(&later.work, Work::Draw(other) if other.colors == draw.colors));
        let keep = |index: usize| {
            if is_drawn_on_later || targets[index].target.samples == 1 { StoreOp::Store } else { StoreOp::Discard }
        };
        let mut view = |texture: &wgpu::Texture| self.bindings.view(texture, TextureViewDimension::D2);
        let color_views: Vec<_> = draw
            .colors
            .iter()
            .map(|index| index.map(|i| (i, view(&targets[i].texture), targets[i].samples.as_ref().map(&mut view))))
            .collect();
        let depth_view = draw.depth.map(|index| (index, view(&targets[index].texture)));
        let load = draw
            .clear
            .map(|color| color.map(f64::from))
            .map_or(LoadOp::Load, |[r, g, b, a]| LoadOp::Clear(wgpu::Color { r, g, b, a }));
        let colors = color_views.iter().map(|views| {
            views.as_ref().map(|(index, own, samples)| wgpu::RenderPassColorAttachment {
                view: samples.as_ref().unwrap_or(own),
                resolve_target: samples.as_ref().map(|_| own),
                depth_slice: None,
                ops: Operations { load, store: keep(*index) },
            })
        });
        let first = 2 * context.index as u32;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors.collect::<Vec<_>>(),
            depth_stencil_attachment: depth_view.as_ref().map(|(index, view)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(Operations {
                    load: draw.clear.map_or(LoadOp::Load, |_| LoadOp::Clear(1.0)),
                    store: keep(*index),
                }),
                stencil_ops: None,
            }),
            timestamp_writes: self.timestamps.as_ref().map(|query_set| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        if let Some(bytes) = context.immediates() {
            pass.set_immediates(0, &bytes);
        }
        let mut bind = |pass: &mut wgpu::RenderPass, part| {
            self.bindings
                .groups(context, part)
                .iter()
                .for_each(|(number, group)| pass.set_bind_group(*number, group, &[]));
        };
        let (None, Some(mesh), Some(raster)) = (draw.vertices, &context.scene.mesh, &context.pass().exact.raster)
        else {
            bind(&mut pass, plan.geometry.mesh.parts.first());
            return pass.draw(0..draw.vertices.unwrap_or(0), 0..draw.instances);
        };
        let used = mesh.vertex.iter().zip(&raster.attributes).filter(|(_, attributes)| !attributes.is_empty());
        (0..).zip(used).for_each(|(slot, (buffer, _))| pass.set_vertex_buffer(slot, buffer.slice(..)));
        pass.set_index_buffer(mesh.index.slice(..), wgpu::IndexFormat::Uint32);
        for part in &plan.geometry.mesh.parts {
            bind(&mut pass, Some(part));
            pass.draw_indexed(part.indices.clone(), 0, 0..draw.instances);
        }
    }

    fn dispatch(
        &mut self,
        context: &Context,
        size: Dispatch,
        pipeline: &wgpu::ComputePipeline,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let first = 2 * context.index as u32;
        let timestamp_writes = self.timestamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(pipeline);
        if let Some(bytes) = context.immediates() {
            pass.set_immediates(0, &bytes);
        }
        self.bindings.groups(context, None).iter().for_each(|(number, group)| pass.set_bind_group(*number, group, &[]));
        let [x, y, z] = match size {
            Dispatch::Workgroups(counts) => counts,
            Dispatch::Cover { target, workgroup_size } => {
                let texels = context.scene.plan.targets[target].extent.resolve(context.frame.size);
                std::array::from_fn(|axis| texels[axis].div_ceil(workgroup_size[axis]))
            }
        };
        pass.dispatch_workgroups(x, y, z);
    }

    /// Waits for the frame, if it has loop reports or times to give.
    fn collect(&mut self, scene: &Scene, ran: &[bool]) -> Result<()> {
        let passes = &scene.plan.passes;
        if self.timestamps.is_none() && !passes.iter().any(|pass| pass.reports_loops()) {
            return Ok(());
        }
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        // A pass's times lie after its reports, where a query may be resolved to.
        let times_at = report_offset(MOST_PASSES, StageKind::Vertex);
        if let Some(timestamps) = &self.timestamps {
            encoder.resolve_query_set(timestamps, 0..2 * passes.len() as u32, &self.reports, times_at);
        }
        let Some(bytes) = super::download::read_buffer(&self.gpu, &self.reports, encoder) else { return Ok(()) };
        let word = |at: u64| bytemuck::pod_read_unaligned::<u32>(&bytes[at as usize..][..4]);
        let ticks = |query: usize| bytemuck::pod_read_unaligned::<u64>(&bytes[times_at as usize + 8 * query..][..8]);
        let nanoseconds = f64::from(self.gpu.queue.get_timestamp_period());
        let time = |index: usize| {
            Duration::from_secs_f64(ticks(2 * index + 1).saturating_sub(ticks(2 * index)) as f64 * nanoseconds / 1e9)
        };
        self.times = (0..passes.len())
            .map(|index| (self.timestamps.is_some() && ran[index] && !passes[index].is_probe()).then(|| time(index)))
            .collect();
        for (index, pass) in passes.iter().enumerate() {
            for binding in pass.bindings.values() {
                if let Binding::Report(kind) = binding
                    && let report @ 1.. = word(report_offset(index, *kind))
                {
                    return Err(pass.runaway(
                        *kind,
                        report,
                        scene.plan.facts.loop_budget,
                        self.gpu.capabilities.software,
                    ));
                }
            }
        }
        Ok(())
    }
}
