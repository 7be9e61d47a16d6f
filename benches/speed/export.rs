//! Exports, with their three steps overlapped and in turn.

use wgslive::app::export::{Job, Kind};
use wgslive::render::{Downloader, Gpu, Renderer, Scene};

use crate::inputs::plan;
use crate::support::{LIGHTS_WGSL, Live, Project};
use crate::{row, time};

pub fn frames() {
    let (gpu, project) = (
        Gpu::headless(None).unwrap(),
        Project::with(LIGHTS_WGSL, "()"),
    );
    let (scene, count) = (
        Scene::exact(&gpu, plan(&gpu, &project)).unwrap(),
        if crate::is_software(&gpu) { 12 } else { 240 },
    );
    let job = Job {
        path: project.path("####.png"),
        kind: Kind::Png,
        size: [1920, 1080],
        start_seconds: 0.0,
        frames: 0..count,
        fps: 60.0,
        transparent: false,
    };
    let (mut renderer, mut downloader) = (Renderer::new(&gpu), Downloader::new(&gpu));
    let in_turn = time(|| {
        for index in 0..count {
            renderer
                .draw(&scene, &job.frame(index, &scene), true)
                .unwrap();
            let image = downloader
                .whole(renderer.target(scene.plan.screen).unwrap())
                .unwrap();
            Job {
                frames: index..index + 1,
                ..job.clone()
            }
            .write_one(image, &scene)
            .unwrap();
        }
    });
    let overlapped = time(|| job.run(&gpu, &scene, || {}).unwrap());
    row(
        &format!("A 1080p PNG frame, on {}", gpu.name),
        overlapped / count as f64,
        Some(("draw, read and encode in turn", in_turn / count as f64)),
    );

    for count in [count, 4 * count] {
        let live = Live::start(&mut project.command(&format!(
            "render s.wgsl -o ####.png --size 1920x1080 --frames {count}"
        )));
        let mut memory = 0;
        let took = time(|| {
            while let Some(peak) = live.status("VmHWM") {
                memory = peak >> 10;
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        });
        live.says("wrote");
        row(
            &format!("`render`, {count} such frames, in {memory} MiB"),
            took,
            None,
        );
    }
}
