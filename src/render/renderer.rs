//! Draws frames of a scene. The window, `render` and the tests all draw through this.

use std::time::Duration;

use wgpu::BufferUsages;

use super::bindings::{Context, report_offset};
use super::encode::{Recorder, size_of_pass};
use super::schedule::passes_to_run;
use super::state::{State, States};
use super::stores::Carried;
use super::{Gpu, Scene};
use crate::diagnostic::Result;
use crate::scene::plan::{Binding, Frame};
use crate::shader::StageKind;

/// With passes for a shown value, a probe and two screens, and each for triangles, lines and points.
const MOST_PASSES: usize = 3 * (crate::scene::config::MAX_PASSES + 4);

pub struct Renderer {
    painter: Painter,
    states: States,
}

/// Draws one frame on the state that it is given.
struct Painter {
    gpu: Gpu,
    recorder: Recorder,
    reports: wgpu::Buffer,
    times: Vec<Option<Duration>>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            painter: Painter::new(gpu),
            states: States::default(),
        }
    }

    /// Another renderer that goes on from a copy of this one's feedback and storage.
    pub fn fork(&self) -> Self {
        let gpu = &self.painter.gpu;
        Self {
            painter: Painter::new(gpu),
            states: States::starting_from(self.states.real().copied(gpu)),
        }
    }

    /// Forgets feedback textures and storage buffers.
    pub fn reset(&mut self) {
        self.states.reset();
    }

    /// Timing makes each frame wait for the GPU. It needs an adapter with timestamps.
    pub fn measure(&mut self, on: bool) {
        let Painter { gpu, recorder, .. } = &mut self.painter;
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MOST_PASSES as u32,
        };
        let possible = on
            && gpu
                .device
                .features()
                .contains(wgpu::Features::TIMESTAMP_QUERY);
        recorder.timestamps = possible.then(|| {
            recorder
                .timestamps
                .take()
                .unwrap_or_else(|| gpu.device.create_query_set(&descriptor))
        });
    }

    /// For each pass of the last frame that was timed. A probe is no part of the user's frame, and has none.
    pub fn times(&self) -> &[Option<Duration>] {
        &self.painter.times
    }

    /// A target of the last frame, by its index in that frame's plan.
    pub fn target(&self, index: usize) -> Option<&wgpu::Texture> {
        self.states
            .shown
            .stores
            .targets
            .get(index)
            .map(|store| &store.texture)
    }

    pub fn buffer(&self, name: &str) -> Option<&wgpu::Buffer> {
        self.states
            .shown
            .stores
            .buffers
            .iter()
            .find(|store| store.buffer.name == name)
            .map(|store| &store.handle)
    }

    /// Without `advance`, it draws the last frame again, and feedback and storage stay where they are.
    pub fn draw(&mut self, scene: &Scene, frame: &Frame, advance: bool) -> Result<()> {
        self.states
            .catch_up(|state, exact, owed| self.painter.draw(state, exact, owed, true).is_ok());
        self.states.prepare_for(scene, &self.painter.gpu);
        self.painter
            .draw(&mut self.states.shown, scene, frame, advance)?;
        self.states.note_drawn(scene, frame, advance);
        Ok(())
    }
}

impl Painter {
    fn new(gpu: &Gpu) -> Self {
        let usage = BufferUsages::STORAGE
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST
            | BufferUsages::QUERY_RESOLVE;
        let reports = gpu.empty_buffer(
            times_offset(MOST_PASSES) + TIME_BYTES * MOST_PASSES as u64,
            usage,
        );
        Self {
            gpu: gpu.clone(),
            recorder: Recorder::new(gpu),
            reports,
            times: vec![],
        }
    }

    fn draw(
        &mut self,
        state: &mut State,
        scene: &Scene,
        frame: &Frame,
        advance: bool,
    ) -> Result<()> {
        let (gpu, plan) = (&self.gpu, &scene.plan);
        let (stores, runs) = gpu.guarded(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let stores = state.stores.carried_over(gpu, plan, frame, &mut encoder)?;
            self.recorder.completion.begin_frame();
            let runs = passes_to_run(plan, state.plan.as_deref(), &stores, advance);
            if plan.passes.iter().any(|pass| pass.reports_loops()) {
                encoder.clear_buffer(&self.reports, 0, Some(times_offset(plan.passes.len())));
            }
            for store in stores
                .targets
                .iter()
                .filter(|store| store.carried == Carried::Stretched)
            {
                for texture in [&store.texture].into_iter().chain(&store.last_frame) {
                    self.recorder.mipmapper.refresh(gpu, texture, &mut encoder);
                }
            }
            for (index, pass) in plan
                .passes
                .iter()
                .enumerate()
                .filter(|(index, _)| runs[*index])
            {
                let size = size_of_pass(pass, &stores, frame);
                let context = Context {
                    gpu,
                    scene,
                    stores: &stores,
                    frame,
                    reports: &self.reports,
                    index,
                    size,
                };
                // The first frame on new stores has none before it to repeat.
                self.recorder
                    .record(&context, advance || state.plan.is_none(), &mut encoder);
            }
            gpu.queue.submit([encoder.finish()]);
            Ok((stores, runs))
        })?;
        self.recorder.bindings.end_frame();
        self.recorder.completion.check()?;
        self.collect(scene, &runs)?;
        *state = State {
            stores,
            plan: Some(plan.clone()),
        };
        Ok(())
    }

    /// Waits for the frame, if it has loop reports or times to give.
    fn collect(&mut self, scene: &Scene, ran: &[bool]) -> Result<()> {
        let passes = &scene.plan.passes;
        if self.recorder.timestamps.is_none() && !passes.iter().any(|pass| pass.reports_loops()) {
            return Ok(());
        }
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let times_at = times_offset(passes.len());
        if let Some(timestamps) = &self.recorder.timestamps {
            encoder.resolve_query_set(
                timestamps,
                0..2 * passes.len() as u32,
                &self.reports,
                times_at,
            );
        }
        let Some(bytes) = super::download::read_buffer(&self.gpu, &self.reports, encoder) else {
            return Ok(());
        };
        let word = |at: u64| bytemuck::pod_read_unaligned::<u32>(&bytes[at as usize..][..4]);
        let ticks = |query: usize| {
            bytemuck::pod_read_unaligned::<u64>(&bytes[times_at as usize + 8 * query..][..8])
        };
        let nanoseconds = f64::from(self.gpu.queue.get_timestamp_period());
        let time = |index: usize| {
            Duration::from_secs_f64(
                ticks(2 * index + 1).saturating_sub(ticks(2 * index)) as f64 * nanoseconds / 1e9,
            )
        };
        self.times = (0..passes.len())
            .map(|index| {
                (self.recorder.timestamps.is_some() && ran[index] && !passes[index].is_probe())
                    .then(|| time(index))
            })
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
                        self.gpu.capabilities.quirks.cuts_long_loops,
                    ));
                }
            }
        }
        Ok(())
    }
}

/// A pass's start and end.
const TIME_BYTES: u64 = 16;

/// The times lie after the reports of this many passes, where a query may be resolved to.
fn times_offset(passes: usize) -> u64 {
    report_offset(passes, StageKind::Vertex)
}
