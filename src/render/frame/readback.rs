//! What the GPU tells about a frame: the reports of runaway loops, and the passes' times.
//!
//! Both go into one buffer, which is read back after the frame. It starts with two
//! reports for each pass of the plan, and two timestamps for each pass follow those.

use std::time::Duration;

use wgpu::BufferUsages;

use crate::diagnostic::Result;
use crate::render::Gpu;
use crate::render::download::read_buffer;
use crate::scene::config::MAX_PASSES;
use crate::scene::plan::{Binding, Pass, Plan};
use crate::shader::StageKind;

/// wgslive may add a pass for a shown value, one for a probe, and two for the screen.
const MOST_ADDED_PASSES: usize = 4;
/// A pass may be drawn three times: for a mesh's triangles, its lines and its points.
const MOST_PASSES: usize = 3 * (MAX_PASSES + MOST_ADDED_PASSES);

/// The size of one report.
pub const REPORT_BYTES: u64 = size_of::<u32>() as u64;
/// A storage binding must start at a multiple of this, and so must resolved queries.
const REPORT_STRIDE: u64 = 256;
/// One for the fragment stage, and one for the pass's other stage.
const REPORTS_PER_PASS: u64 = 2;

const TIMESTAMP_BYTES: u64 = size_of::<u64>() as u64;

pub struct Readback {
    pub buffer: wgpu::Buffer,
    /// This is there while passes are timed.
    timestamps: Option<wgpu::QuerySet>,
    times: Vec<Option<Duration>>,
}

impl Readback {
    pub fn new(gpu: &Gpu) -> Self {
        let timestamps_size = u64::from(query_count(MOST_PASSES)) * TIMESTAMP_BYTES;
        let usage = BufferUsages::STORAGE
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST
            | BufferUsages::QUERY_RESOLVE;
        Self {
            buffer: gpu.empty_buffer(reports_size(MOST_PASSES) + timestamps_size, usage),
            timestamps: None,
            times: vec![],
        }
    }

    /// Does nothing on a device with no timestamps.
    pub fn start_timing(&mut self, gpu: &Gpu) {
        let features = gpu.device.features();
        if self.timestamps.is_none() && features.contains(wgpu::Features::TIMESTAMP_QUERY) {
            self.timestamps = Some(gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: query_count(MOST_PASSES),
            }));
        }
    }

    pub fn stop_timing(&mut self) {
        self.timestamps = None;
    }

    /// The time of each pass in the last frame that was read back.
    pub fn times(&self) -> &[Option<Duration>] {
        &self.times
    }

    pub fn render_timestamps(&self, pass: usize) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let [start, end] = queries_of(pass);
        Some(wgpu::RenderPassTimestampWrites {
            query_set: self.timestamps.as_ref()?,
            beginning_of_pass_write_index: Some(start),
            end_of_pass_write_index: Some(end),
        })
    }

    pub fn compute_timestamps(&self, pass: usize) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let [start, end] = queries_of(pass);
        Some(wgpu::ComputePassTimestampWrites {
            query_set: self.timestamps.as_ref()?,
            beginning_of_pass_write_index: Some(start),
            end_of_pass_write_index: Some(end),
        })
    }

    /// Removes the last frame's reports, before the passes of a new frame.
    pub fn clear_reports(&self, plan: &Plan, encoder: &mut wgpu::CommandEncoder) {
        if has_reports(plan) {
            encoder.clear_buffer(&self.buffer, 0, Some(reports_size(plan.passes.len())));
        }
    }

    /// Waits for the submitted frame, if it has reports or times to give. A report is an
    /// error. `ran` says which passes have run.
    pub fn collect(&mut self, gpu: &Gpu, plan: &Plan, ran: &[bool]) -> Result<()> {
        if self.timestamps.is_none() && !has_reports(plan) {
            return Ok(());
        }
        let pass_count = plan.passes.len();
        let mut encoder = gpu.new_encoder();
        if let Some(timestamps) = &self.timestamps {
            let queries = 0..query_count(pass_count);
            encoder.resolve_query_set(timestamps, queries, &self.buffer, reports_size(pass_count));
        }
        let Some(bytes) = read_buffer(gpu, &self.buffer, encoder) else {
            // The device is lost, which the caller learns from `Gpu::is_lost`.
            return Ok(());
        };
        let (reports, timestamps) = bytes.split_at(reports_size(pass_count) as usize);

        self.times.clear();
        for (index, pass) in plan.passes.iter().enumerate() {
            let is_timed = self.timestamps.is_some() && ran[index] && !pass.is_probe();
            let time = is_timed.then(|| time_of_pass(gpu, timestamps, index));
            self.times.push(time);
        }
        check_reports(gpu, plan, reports)
    }
}

/// Where the report of one stage of a pass is in the buffer.
pub fn report_offset(pass: usize, kind: StageKind) -> u64 {
    let start_of_pass = reports_size(pass);
    match kind {
        StageKind::Vertex | StageKind::Compute => start_of_pass,
        StageKind::Fragment => start_of_pass + REPORT_STRIDE,
    }
}

/// The bytes that the reports of this many passes take.
fn reports_size(pass_count: usize) -> u64 {
    pass_count as u64 * REPORTS_PER_PASS * REPORT_STRIDE
}

fn has_reports(plan: &Plan) -> bool {
    plan.passes.iter().any(Pass::reports_loops)
}

/// Gives the error for the first loop that has reported.
fn check_reports(gpu: &Gpu, plan: &Plan, reports: &[u8]) -> Result<()> {
    for (index, pass) in plan.passes.iter().enumerate() {
        for binding in pass.bindings.values() {
            let Binding::Report(kind) = *binding else {
                continue;
            };
            let report: u32 = read_at(reports, report_offset(index, kind));
            if report != 0 {
                let quirks = gpu.capabilities.quirks;
                return Err(pass.endless_loop_error(kind, report, plan.facts.loop_budget, quirks));
            }
        }
    }
    Ok(())
}

/// Each pass has one query for its start and one for its end.
fn query_count(pass_count: usize) -> u32 {
    2 * pass_count as u32
}

fn queries_of(pass: usize) -> [u32; 2] {
    let start = query_count(pass);
    [start, start + 1]
}

fn time_of_pass(gpu: &Gpu, timestamps: &[u8], pass: usize) -> Duration {
    let ticks_at = |query| read_at::<u64>(timestamps, u64::from(query) * TIMESTAMP_BYTES);
    let [start, end] = queries_of(pass).map(ticks_at);
    let nanoseconds_per_tick = f64::from(gpu.queue.get_timestamp_period());
    let nanoseconds = end.saturating_sub(start) as f64 * nanoseconds_per_tick;
    Duration::from_secs_f64(nanoseconds / 1e9)
}

fn read_at<T: bytemuck::Pod>(bytes: &[u8], offset: u64) -> T {
    bytemuck::pod_read_unaligned(&bytes[offset as usize..][..size_of::<T>()])
}
