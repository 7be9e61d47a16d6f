//! The longest frame of an animation, while the worker compiles or loads.

use std::time::{Duration, Instant};

use wgslive::internals::Gpu;

use crate::measure::{Baseline, is_software, median, print_row, time};
use crate::projects::write_big_assets;
use crate::session::Session;
use crate::shaders::{Edit, color, marcher, marcher_over_balls};
use crate::support::LIGHTS_WGSL;

pub fn run() {
    let gpu = Gpu::headless(None).unwrap();
    let mut session = Session::start(&gpu, &marcher(&color(Edit::Code, 0)), "()");
    let longest = longest_frame_for(&mut session, Duration::from_secs(2));
    let usual = usual_frame(&mut session);
    let work = format!(
        "Longest frame while the twin and the exact shader compile, on {}",
        gpu.name
    );
    print_row(&work, longest, Some(usual));
    during_a_long_compile(&mut session, usual);
    during_a_long_load(&gpu);
}

fn during_a_long_compile(session: &mut Session, usual: Baseline) {
    let gpu = &session.player.gpu;
    let balls = if is_software(gpu) { 100 } else { 700 };
    let shader = marcher_over_balls(balls, &color(Edit::Code, 0));
    let reload = animate_through_save(session, "s.wgsl", &shader);
    let work = format!("Longest frame during a reload of {:.0} ms", reload.total);
    print_row(&work, reload.longest_frame, Some(usual));
}

fn during_a_long_load(gpu: &Gpu) {
    let mut session = Session::start(gpu, LIGHTS_WGSL, "()");
    write_big_assets(&session.project);
    session.rest(Duration::from_secs(3));
    let usual = usual_frame(&mut session);
    let config = r#"(mesh: "million.gltf", textures: {"diffuse_tex": "big.png"})"#;
    let reload = animate_through_save(&mut session, "s.ron", config);
    let work = format!(
        "Longest frame while a million triangles and a 4096² image load for {:.0} ms",
        reload.total
    );
    print_row(&work, reload.longest_frame, Some(usual));
}

fn usual_frame(session: &mut Session) -> Baseline {
    Baseline::new("the usual frame", median(101, |_| time(|| session.draw())))
}

fn longest_frame_for(session: &mut Session, duration: Duration) -> f64 {
    let end = Instant::now() + duration;
    let mut longest = 0.0_f64;
    while Instant::now() < end {
        session.player.receive();
        longest = longest.max(time(|| session.draw()));
        session.player.take_news();
    }
    longest
}

struct ReloadTimes {
    total: f64,
    longest_frame: f64,
}

/// Saves a file, and draws frame after frame until its scene is there.
fn animate_through_save(session: &mut Session, name: &str, text: &str) -> ReloadTimes {
    session.project.save(name, text);
    let mut longest_frame = 0.0_f64;
    let total = time(|| {
        while !session.draw_if_new() {
            longest_frame = longest_frame.max(time(|| session.draw()));
        }
    });
    ReloadTimes {
        total,
        longest_frame,
    }
}
