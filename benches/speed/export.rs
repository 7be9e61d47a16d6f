//! Exports, with drawing, reading back and encoding overlapped and one after the other.

use std::time::Duration;

use wgslive::internals::{Downloader, Gpu, Job, Kind, Renderer, Scene, Step};

use crate::measure::{Baseline, is_software, peak_mib, print_row, time};
use crate::projects::exact_scene;
use crate::support::{LIGHTS_WGSL, Live, Project};

pub fn run() {
    let gpu = Gpu::headless(None).unwrap();
    let project = Project::with(LIGHTS_WGSL, "()");
    let frame_count = if is_software(&gpu) { 12 } else { 240 };
    time_per_frame(&gpu, &project, frame_count);
    // The memory should be the same for both.
    whole_command(&project, frame_count);
    whole_command(&project, 4 * frame_count);
}

fn time_per_frame(gpu: &Gpu, project: &Project, frame_count: u64) {
    let scene = exact_scene(gpu, project);
    let job = Job {
        path: project.path("####.png"),
        kind: Kind::Png,
        size: [1920, 1080],
        start_seconds: 0.0,
        frames: 0..frame_count,
        fps: 60.0,
        transparent: false,
    };
    let in_turn = time_in_turn(gpu, &scene, &job) / frame_count as f64;
    let overlapped = time(|| job.run(gpu, &scene, || {}).unwrap()) / frame_count as f64;
    let work = format!("A 1080p PNG frame, on {}", gpu.name);
    let baseline = Baseline::new("draw, read and encode in turn", in_turn);
    print_row(&work, overlapped, Some(baseline));
}

/// Each frame is in its file before the next one is begun.
fn time_in_turn(gpu: &Gpu, scene: &Scene, job: &Job) -> f64 {
    let mut renderer = Renderer::new(gpu);
    let mut downloader = Downloader::new(gpu);
    time(|| {
        for index in job.frames.clone() {
            let frame = job.frame(index, scene);
            renderer.draw(scene, &frame, Step::Next).unwrap();
            let picture = renderer.target(scene.plan.screen).unwrap();
            let image = downloader.whole(picture).unwrap();
            let one_frame = Job {
                frames: index..index + 1,
                ..job.clone()
            };
            one_frame.write_one(image, scene).unwrap();
        }
    })
}

fn whole_command(project: &Project, frame_count: u64) {
    let arguments = format!("render s.wgsl -o ####.png --size 1920x1080 --frames {frame_count}");
    let live = Live::start(&mut project.command(&arguments));
    let mut memory = 0;
    let took = time(|| {
        while let Some(peak) = peak_mib(&live) {
            memory = peak;
            std::thread::sleep(Duration::from_millis(5));
        }
    });
    live.says("wrote");
    let work = format!("`render`, {frame_count} such frames, in {memory} MiB");
    print_row(&work, took, None);
}
