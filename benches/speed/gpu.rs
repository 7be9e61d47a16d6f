//! What needs no window: exports, and frames during reloads. It is meant for a real GPU too.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use wgslive::export::{Job, Kind};
use wgslive::gpu::{Downloader, Gpu, Renderer, Scene};
use wgslive::plan::{Analyser, Frame, Plan, Request};
use wgslive::reload::Player;

use crate::inputs::{Edit, color, shader, write_sheet};
use crate::support::{LIGHTS_WGSL, Project};
use crate::{median, row, time};

fn plan(gpu: &Gpu, project: &Project) -> Arc<Plan> {
    Analyser::default()
        .analyse(&Request::new(project.path("s.wgsl"), gpu.capabilities.clone()), &mut Default::default())
        .plan
        .unwrap()
}

pub fn export() {
    let (gpu, project) = (Gpu::headless(None).unwrap(), Project::with(LIGHTS_WGSL, "()"));
    let (scene, count) =
        (Scene::exact(&gpu, plan(&gpu, &project)).unwrap(), if gpu.capabilities.software { 12 } else { 240 });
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
            renderer.draw(&scene, &job.frame(index, &scene), true).unwrap();
            let image = downloader.whole(renderer.target(scene.plan.screen).unwrap()).unwrap();
            Job { frames: index..index + 1, ..job.clone() }.write_one(image, &scene).unwrap();
        }
    });
    let overlapped = time(|| job.run(&gpu, &scene, &AtomicBool::new(false), || {}).unwrap());
    row(
        &format!("A 1080p PNG frame, on {}", gpu.name),
        overlapped / count as f64,
        Some(("draw, read and encode in turn", in_turn / count as f64)),
    );
}

/// One frame, finished, with the newest scene. Says whether that scene is new.
fn frame(player: &mut Player) -> bool {
    let is_new = player.receive();
    if let Some(camera) = player.plan().map(|plan| plan.camera) {
        player.draw(&Frame::at(0, 0.0, 60.0, [320, 240], camera), true);
        player.gpu.wait();
    }
    player.report();
    is_new
}

fn frame_times(player: &mut Player, mut goes_on: impl FnMut(bool) -> bool) -> Vec<f64> {
    let (mut times, mut is_new) = (vec![], false);
    while goes_on(is_new) {
        times.push(time(|| is_new = frame(player)));
    }
    times.sort_by(f64::total_cmp);
    times
}

fn for_a_while(player: &mut Player, seconds: u64) -> Vec<f64> {
    let end = Instant::now() + Duration::from_secs(seconds);
    frame_times(player, |_| Instant::now() < end)
}

pub fn frames() {
    let (gpu, project) = (Gpu::headless(None).unwrap(), Project::with(&shader(10, &color(Edit::Number, 0)), "()"));
    let (wake, woken) = std::sync::mpsc::channel();
    let request = Request::new(project.path("s.wgsl"), gpu.capabilities.clone());
    let mut player =
        Player::start(gpu.clone(), request, Default::default(), false, move || wake.send(()).unwrap_or_default());
    frame_times(&mut player, |is_new| !is_new);
    let compiling = for_a_while(&mut player, 3);
    let usual = compiling[compiling.len() / 2];
    row(
        &format!("Longest frame while a twin compiles, on {}", gpu.name),
        compiling[compiling.len() - 1],
        Some(("the usual frame", usual)),
    );
    let number = median(7, |turn| {
        woken.try_iter().count();
        project.save("s.wgsl", &shader(10, &color(Edit::Number, turn)));
        time(|| while !(woken.recv().is_ok() && frame(&mut player)) {})
    });
    let rebuild = median(5, |turn| {
        let other = Project::with(&shader(10, &color(Edit::Number, turn)), "()");
        time(|| {
            let scene = Scene::exact(&gpu, plan(&gpu, &other)).unwrap();
            Renderer::new(&gpu).draw(&scene, &Frame::at(0, 0.0, 60.0, [320, 240], scene.plan.camera), true).unwrap();
            gpu.wait();
        })
    });
    row("Number edit to finished frame, a ray marcher", number, Some(("a rebuild of the pipeline", rebuild)));
    let longest_until_new = |player: &mut Player, name: &str, text: &str| {
        let usual = for_a_while(player, 2);
        project.save(name, text);
        // The last frame is the new scene's own.
        let (mut longest, start) = (0.0_f64, Instant::now());
        let mut is_new = false;
        while !is_new {
            let took = time(|| is_new = frame(player));
            longest = if is_new { longest } else { longest.max(took) };
        }
        (longest, usual[usual.len() / 2], start.elapsed().as_millis())
    };
    write_sheet(&project, "million", 1_000_000);
    image::RgbImage::from_fn(4096, 4096, |x, y| [x as u8, y as u8, (x ^ y) as u8].into())
        .save(project.path("big.png"))
        .unwrap();
    let (longest, usual, took) = longest_until_new(&mut player, "s.wgsl", &shader(80, &color(Edit::Code, 0)));
    row(&format!("Longest frame during a reload of {took} ms"), longest, Some(("the usual frame", usual)));
    project.save("s.wgsl", LIGHTS_WGSL);
    let (longest, usual, took) =
        longest_until_new(&mut player, "s.ron", r#"(mesh: "million.gltf", textures: {"diffuse_tex": "big.png"})"#);
    row(
        &format!("Longest frame while a million triangles and a 4096² image load for {took} ms"),
        longest,
        Some(("the usual frame", usual)),
    );
}
