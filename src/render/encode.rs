//! Records the passes of a frame.

use wgpu::{LoadOp, Operations, StoreOp, TextureViewDimension};

use super::bindings::{Bindings, Context};
use super::completion::Completion;
use super::mipmaps::Mipmapper;
use super::pipeline::Handle;
use super::stores::Stores;
use super::{Gpu, textures};
use crate::scene::plan::{Binding, Dispatch, Draw, Extent, Frame, Pass, Shapes, Work};

/// Keeps the GPU objects that one frame can take over from the last.
pub struct Recorder {
    pub bindings: Bindings,
    pub timestamps: Option<wgpu::QuerySet>,
    pub mipmapper: Mipmapper,
    pub completion: Completion,
}

/// Of what the pass draws on, or else of the picture.
pub fn size_of_pass(pass: &Pass, stores: &Stores, frame: &Frame) -> [u32; 2] {
    let first_target = match &pass.work {
        Work::Draw(draw) => draw.colors.iter().flatten().chain(&draw.depth).next(),
        Work::Dispatch {
            size: Dispatch::Cover { target, .. },
            ..
        } => target.as_ref(),
        Work::Dispatch { .. } => None,
    };
    first_target
        .map(|target| &stores.targets[*target].texture)
        .map_or(frame.size, |one| [one.width(), one.height()])
}

/// The queries for a pass's start and end.
fn timestamp_indices(pass: usize) -> [u32; 2] {
    [2 * pass as u32, 2 * pass as u32 + 1]
}

/// A target as one draw uses it.
struct Attachment {
    own: wgpu::TextureView,
    /// Where an antialiased colour is drawn, before it is resolved into `own`.
    samples: Option<wgpu::TextureView>,
    store: StoreOp,
}

impl Attachment {
    fn as_color(&self, draw: &Draw) -> wgpu::RenderPassColorAttachment<'_> {
        let load = match draw.clear.map(|color| color.map(f64::from)) {
            Some([r, g, b, a]) => LoadOp::Clear(wgpu::Color { r, g, b, a }),
            None => LoadOp::Load,
        };
        wgpu::RenderPassColorAttachment {
            view: self.samples.as_ref().unwrap_or(&self.own),
            resolve_target: self.samples.is_some().then_some(&self.own),
            depth_slice: None,
            ops: Operations {
                load,
                store: self.store,
            },
        }
    }

    fn as_depth(&self, draw: &Draw) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let load = if draw.clear.is_some() {
            LoadOp::Clear(1.0)
        } else {
            LoadOp::Load
        };
        let depth_ops = Some(Operations {
            load,
            store: self.store,
        });
        wgpu::RenderPassDepthStencilAttachment {
            view: &self.own,
            depth_ops,
            stencil_ops: None,
        }
    }
}

/// Copies each buffer that the pass has written into those that follow it.
fn feed_followers(context: &Context, encoder: &mut wgpu::CommandEncoder) {
    let buffers = &context.stores.buffers;
    for (index, follower) in buffers.iter().enumerate() {
        if let Some(leader) = follower.buffer.follows
            && context.scene.plan.is_fed_by(index, context.pass())
        {
            let (from, to) = (&buffers[leader].handle, &follower.handle);
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size().min(to.size()));
        }
    }
}

impl Recorder {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            bindings: Bindings::default(),
            timestamps: None,
            mipmapper: Mipmapper::default(),
            completion: Completion::new(gpu),
        }
    }

    /// Without `advance`, the pass does again what it did in the last frame.
    pub fn record(&mut self, context: &Context, advance: bool, encoder: &mut wgpu::CommandEncoder) {
        let (pass, stores) = (context.pass(), context.stores);
        let is_repeat = !advance || pass.is_second_look();
        if !is_repeat
            && !matches!(
                pass.work,
                Work::Draw(Draw {
                    continues: true,
                    ..
                })
            )
        {
            self.remember_last_frame(context, encoder);
        }
        match (&pass.work, &context.pipeline().handle) {
            // A draw that is repeated must not add to its storage twice.
            (Work::Draw(draw), Handle::Render(pipeline))
                if is_repeat && pass.written().next().is_some() =>
            {
                let shielded = stores.shielded_from(pass, context.gpu, encoder);
                self.draw_pass(
                    &Context {
                        stores: &shielded,
                        ..*context
                    },
                    draw,
                    pipeline,
                    encoder,
                );
            }
            (Work::Draw(draw), Handle::Render(pipeline)) => {
                self.draw_pass(context, draw, pipeline, encoder)
            }
            (Work::Dispatch { size, .. }, Handle::Compute(pipeline)) => {
                self.dispatch(context, *size, pipeline, encoder)
            }
            _ => unreachable!("a pass's pipeline is compiled from its own program"),
        }
        for index in pass.written_targets() {
            self.mipmapper
                .refresh(context.gpu, &stores.targets[index].texture, encoder);
        }
        feed_followers(context, encoder);
    }

    fn remember_last_frame(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        for binding in context.pass().bindings.values() {
            if let Binding::Target {
                index,
                last_frame: true,
                ..
            } = binding
                && let store = &context.stores.targets[*index]
                && let Some(last_frame) = &store.last_frame
            {
                textures::copy(&store.texture, last_frame, encoder);
            }
        }
    }

    fn draw_pass(
        &mut self,
        context: &Context,
        draw: &Draw,
        pipeline: &wgpu::RenderPipeline,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let colors: Vec<_> = draw
            .colors
            .iter()
            .map(|color| color.map(|index| self.attachment(context, draw, index)))
            .collect();
        let colors: Vec<_> = colors
            .iter()
            .map(|color| color.as_ref().map(|color| color.as_color(draw)))
            .collect();
        let depth = draw
            .depth
            .map(|index| self.attachment(context, draw, index));
        let [start, end] = timestamp_indices(context.index);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &colors,
            depth_stencil_attachment: depth.as_ref().map(|depth| depth.as_depth(draw)),
            timestamp_writes: self.timestamps.as_ref().map(|query_set| {
                wgpu::RenderPassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(start),
                    end_of_pass_write_index: Some(end),
                }
            }),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        if let Some(bytes) = context.immediates() {
            pass.set_immediates(0, &bytes);
        }
        self.draw_shapes(context, draw, &mut pass);
        self.completion
            .end_draw(&mut pass, &context.pass().exact, context.size);
    }

    fn attachment(&mut self, context: &Context, draw: &Draw, index: usize) -> Attachment {
        let target = &context.stores.targets[index];
        let mut later_passes = context.scene.plan.passes[context.index + 1..].iter();
        let is_drawn_on_later = later_passes
            .any(|later| matches!(&later.work, Work::Draw(other) if other.colors == draw.colors));
        // Once samples are resolved, only another draw on them needs them.
        let is_needed = is_drawn_on_later || target.target.samples == 1;
        let mut view =
            |texture: &wgpu::Texture| self.bindings.view(texture, TextureViewDimension::D2, 1);
        Attachment {
            own: view(&target.texture),
            samples: target.samples.as_ref().map(view),
            store: if is_needed {
                StoreOp::Store
            } else {
                StoreOp::Discard
            },
        }
    }

    fn draw_shapes(&mut self, context: &Context, draw: &Draw, pass: &mut wgpu::RenderPass) {
        let parts = &context.scene.plan.geometry.mesh.parts;
        let mut bind = |pass: &mut wgpu::RenderPass, material: usize| {
            for (number, group) in self.bindings.groups(context, material) {
                pass.set_bind_group(number, &group, &[]);
            }
        };
        let buffers = if draw.shapes == Shapes::Quad {
            &context.scene.quad
        } else {
            &context.scene.mesh
        };
        if let (Some(buffers), Some(raster)) = (buffers, &context.pass().exact.raster) {
            let used = buffers
                .vertex
                .iter()
                .zip(&raster.attributes)
                .filter(|(_, attributes)| !attributes.is_empty());
            (0..)
                .zip(used)
                .for_each(|(slot, (buffer, _))| pass.set_vertex_buffer(slot, buffer.slice(..)));
        }
        let index_buffer = buffers
            .as_ref()
            .filter(|_| !matches!(draw.shapes, Shapes::Vertices(_)));
        if let Some(buffers) = index_buffer {
            pass.set_index_buffer(buffers.index.slice(..), wgpu::IndexFormat::Uint32);
        }
        match draw.shapes {
            Shapes::Vertices(count) => {
                bind(pass, parts[0].material);
                pass.draw(0..count, 0..draw.instances);
            }
            Shapes::Quad => {
                bind(pass, parts[0].material);
                pass.draw_indexed(0..6, 0, 0..draw.instances);
            }
            Shapes::Mesh(topology) => {
                for part in parts.iter().filter(|part| part.topology == topology) {
                    bind(pass, part.material);
                    pass.draw_indexed(part.indices.clone(), 0, 0..draw.instances);
                }
            }
        }
    }

    fn dispatch(
        &mut self,
        context: &Context,
        size: Dispatch,
        pipeline: &wgpu::ComputePipeline,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let [start, end] = timestamp_indices(context.index);
        let timestamp_writes =
            self.timestamps
                .as_ref()
                .map(|query_set| wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(start),
                    end_of_pass_write_index: Some(end),
                });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes,
        });
        pass.set_pipeline(pipeline);
        if let Some(bytes) = context.immediates() {
            pass.set_immediates(0, &bytes);
        }
        let material = context.scene.plan.geometry.mesh.parts[0].material;
        self.bindings
            .groups(context, material)
            .iter()
            .for_each(|(number, group)| pass.set_bind_group(*number, group, &[]));
        let [x, y, z] = match size {
            Dispatch::Workgroups(counts) => counts,
            Dispatch::Cover {
                target,
                workgroup_size,
            } => {
                let extent = target.map_or(Extent::Scaled(1.0), |target| {
                    context.scene.plan.targets[target].extent
                });
                let texels = extent.resolve(context.frame.size);
                std::array::from_fn(|axis| texels[axis].div_ceil(workgroup_size[axis]))
            }
        };
        pass.dispatch_workgroups(x, y, z);
        self.completion.end_dispatch(&mut pass);
    }
}
