//! Records the passes of a frame into a command encoder.

use wgpu::{CommandEncoder, LoadOp, Operations, StoreOp, TextureViewDimension};

use super::bindings::Bindings;
use super::completion::Completion;
use super::context::PassContext;
use super::mipmaps::Mipmapper;
use crate::diagnostic::Result;
use crate::render::pipeline::Handle;
use crate::render::state::{Carried, Step, Stores};
use crate::render::{Gpu, textures};
use crate::scene::plan::{Binding, Dispatch, Draw, Extent, Shapes, Work};

/// A quad is two triangles.
const QUAD_INDEX_COUNT: u32 = 6;

/// Records passes, and keeps the GPU objects that one frame can take over from the last.
pub struct Recorder {
    bindings: Bindings,
    mipmapper: Mipmapper,
    /// This is there only where the driver may drop work and not say so.
    completion: Option<Completion>,
}

impl Recorder {
    pub fn new(gpu: &Gpu) -> Self {
        let may_drop_work = gpu.capabilities.quirks.aborts_long_work_in_silence;
        Self {
            bindings: Bindings::default(),
            mipmapper: Mipmapper::default(),
            completion: may_drop_work.then(|| Completion::new(gpu)),
        }
    }

    pub fn begin_frame(&mut self, gpu: &Gpu, stores: &Stores, encoder: &mut CommandEncoder) {
        if let Some(completion) = &mut self.completion {
            completion.begin_frame();
        }
        // Stretching fills only a texture's first level.
        for store in &stores.targets {
            if store.carried == Carried::Stretched {
                for texture in store.with_history() {
                    self.mipmapper.refresh(gpu, texture, encoder);
                }
            }
        }
    }

    /// Call this once the frame is submitted. It fails if the GPU has dropped any work.
    pub fn end_frame(&mut self) -> Result<()> {
        self.bindings.end_frame();
        match &self.completion {
            Some(completion) => completion.check(),
            None => Ok(()),
        }
    }

    /// Records one pass, with the copies before and after it.
    pub fn record(&mut self, context: &PassContext, step: Step, encoder: &mut CommandEncoder) {
        let pass = context.pass();
        let is_repeat = step == Step::Repeat || pass.is_for_inspection();
        let continues_last_pass = matches!(&pass.work, Work::Draw(draw) if draw.continues);
        if !is_repeat && !continues_last_pass {
            save_history(context, encoder);
        }

        match (&pass.work, &context.pipeline().handle) {
            // A draw that is repeated must not add to its storage twice.
            (Work::Draw(draw), Handle::Render(pipeline))
                if is_repeat && pass.written().next().is_some() =>
            {
                let stores = &context.stores.shielded_from(pass, context.gpu, encoder);
                let shielded = PassContext { stores, ..*context };
                self.record_draw(&shielded, draw, pipeline, encoder);
            }
            (Work::Draw(draw), Handle::Render(pipeline)) => {
                self.record_draw(context, draw, pipeline, encoder);
            }
            (Work::Dispatch { size, .. }, Handle::Compute(pipeline)) => {
                self.record_dispatch(context, *size, pipeline, encoder);
            }
            _ => unreachable!("a pass's pipeline is compiled from its own program"),
        }

        for index in pass.written_targets() {
            let texture = &context.stores.targets[index].texture;
            self.mipmapper.refresh(context.gpu, texture, encoder);
        }
        feed_followers(context, encoder);
    }

    fn record_draw(
        &mut self,
        context: &PassContext,
        draw: &Draw,
        pipeline: &wgpu::RenderPipeline,
        encoder: &mut CommandEncoder,
    ) {
        let mut attach = |target: Option<usize>| Some(self.attachment(context, draw, target?));
        let colors: Vec<_> = draw.colors.iter().map(|target| attach(*target)).collect();
        let depth = attach(draw.depth);
        let color_attachments: Vec<_> = colors
            .iter()
            .map(|color| Some(color.as_ref()?.as_color(draw)))
            .collect();

        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &color_attachments,
            depth_stencil_attachment: depth.as_ref().map(|depth| depth.as_depth(draw)),
            timestamp_writes: context.readback.render_timestamps(context.index),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        if let Some(bytes) = context.immediates() {
            pass.set_immediates(0, &bytes);
        }
        bind_mesh(context, draw.shapes, &mut pass);
        self.draw_shapes(context, draw, &mut pass);
        if let Some(completion) = &mut self.completion
            && let Some(raster) = &context.pass().exact.raster
        {
            completion.end_draw(&mut pass, raster.into(), context.size());
        }
    }

    fn attachment(&mut self, context: &PassContext, draw: &Draw, target: usize) -> Attachment {
        let store = &context.stores.targets[target];
        // Once samples are resolved, only another draw on them needs them.
        let must_store = store.target.samples == 1 || is_drawn_on_later(context, draw);
        let mut first_level = |texture| self.bindings.view(texture, TextureViewDimension::D2, 1);
        Attachment {
            view: first_level(&store.texture),
            multisampled: store.multisampled.as_ref().map(first_level),
            store_op: if must_store {
                StoreOp::Store
            } else {
                StoreOp::Discard
            },
        }
    }

    fn draw_shapes(&mut self, context: &PassContext, draw: &Draw, pass: &mut wgpu::RenderPass) {
        match draw.shapes {
            Shapes::Vertices(count) => {
                self.bind_groups(context, context.first_material(), pass);
                pass.draw(0..count, 0..draw.instances);
            }
            Shapes::Quad => {
                self.bind_groups(context, context.first_material(), pass);
                pass.draw_indexed(0..QUAD_INDEX_COUNT, 0, 0..draw.instances);
            }
            Shapes::Mesh(topology) => {
                let parts = &context.plan().geometry.mesh.parts;
                for part in parts.iter().filter(|part| part.topology == topology) {
                    self.bind_groups(context, part.material, pass);
                    pass.draw_indexed(part.indices.clone(), 0, 0..draw.instances);
                }
            }
        }
    }

    fn bind_groups(&mut self, context: &PassContext, material: usize, pass: &mut wgpu::RenderPass) {
        for (number, group) in self.bindings.groups(context, material) {
            pass.set_bind_group(number, &group, &[]);
        }
    }

    fn record_dispatch(
        &mut self,
        context: &PassContext,
        size: Dispatch,
        pipeline: &wgpu::ComputePipeline,
        encoder: &mut CommandEncoder,
    ) {
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: context.readback.compute_timestamps(context.index),
        });
        pass.set_pipeline(pipeline);
        if let Some(bytes) = context.immediates() {
            pass.set_immediates(0, &bytes);
        }
        for (number, group) in self.bindings.groups(context, context.first_material()) {
            pass.set_bind_group(number, &group, &[]);
        }
        let [x, y, z] = workgroup_counts(context, size);
        pass.dispatch_workgroups(x, y, z);
        if let Some(completion) = &mut self.completion {
            completion.end_dispatch(&mut pass);
        }
    }
}

/// A target as one draw uses it.
struct Attachment {
    view: wgpu::TextureView,
    /// Where an antialiased colour is drawn, before it is resolved into `view`.
    multisampled: Option<wgpu::TextureView>,
    store_op: StoreOp,
}

impl Attachment {
    fn as_color(&self, draw: &Draw) -> wgpu::RenderPassColorAttachment<'_> {
        let load = match draw.clear {
            Some(color) => {
                let [r, g, b, a] = color.map(f64::from);
                LoadOp::Clear(wgpu::Color { r, g, b, a })
            }
            None => LoadOp::Load,
        };
        let (view, resolve_target) = match &self.multisampled {
            Some(multisampled) => (multisampled, Some(&self.view)),
            None => (&self.view, None),
        };
        wgpu::RenderPassColorAttachment {
            view,
            resolve_target,
            depth_slice: None,
            ops: Operations {
                load,
                store: self.store_op,
            },
        }
    }

    fn as_depth(&self, draw: &Draw) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let load = match draw.clear {
            Some(_) => LoadOp::Clear(textures::FAR_PLANE),
            None => LoadOp::Load,
        };
        wgpu::RenderPassDepthStencilAttachment {
            view: &self.view,
            depth_ops: Some(Operations {
                load,
                store: self.store_op,
            }),
            stencil_ops: None,
        }
    }
}

/// Whether a later pass of the frame draws on the same colour targets.
fn is_drawn_on_later(context: &PassContext, draw: &Draw) -> bool {
    let mut later_passes = context.plan().passes[context.index + 1..].iter();
    later_passes.any(|pass| matches!(&pass.work, Work::Draw(later) if later.colors == draw.colors))
}

fn bind_mesh(context: &PassContext, shapes: Shapes, pass: &mut wgpu::RenderPass) {
    let Some(buffers) = context.scene.buffers_for(shapes) else {
        return;
    };
    if let Some(raster) = &context.pass().exact.raster {
        buffers.bind_vertices(pass, raster);
    }
    match shapes {
        Shapes::Mesh(_) | Shapes::Quad => buffers.bind_indices(pass),
        Shapes::Vertices(_) => {}
    }
}

fn workgroup_counts(context: &PassContext, size: Dispatch) -> [u32; 3] {
    match size {
        Dispatch::Workgroups(counts) => counts,
        Dispatch::Cover {
            target,
            workgroup_size,
        } => {
            let extent = match target {
                Some(index) => context.plan().targets[index].extent,
                None => Extent::Scaled(1.0),
            };
            let texels = extent.resolve(context.frame.size);
            std::array::from_fn(|axis| texels[axis].div_ceil(workgroup_size[axis]))
        }
    }
}

/// For each target whose last frame the pass reads, copies what the target holds now into
/// its history.
fn save_history(context: &PassContext, encoder: &mut CommandEncoder) {
    for binding in context.pass().bindings.values() {
        let Binding::Target {
            index,
            last_frame: true,
            ..
        } = binding
        else {
            continue;
        };
        let store = &context.stores.targets[*index];
        if let Some(history) = &store.history {
            textures::copy(&store.texture, history, encoder);
        }
    }
}

/// Copies each buffer that the pass has written into the buffers that follow it.
fn feed_followers(context: &PassContext, encoder: &mut CommandEncoder) {
    let buffers = &context.stores.buffers;
    for (index, follower) in buffers.iter().enumerate() {
        if let Some(leader) = follower.buffer.follows
            && context.plan().is_fed_by(index, context.pass())
        {
            let from = &buffers[leader].handle;
            let to = &follower.handle;
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size().min(to.size()));
        }
    }
}
