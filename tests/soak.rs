//! Saves of every style and kind into one window, with resizes in between. `WGSLIVE_SAVES` says how many.

#![cfg(feature = "gpu")]

use crate::support::*;

const BURST: usize = 10;
const WARM_UP: usize = 500;

/// Threads, descriptors and watches.
fn handles(live: &Live) -> [u64; 3] {
    let descriptors: Vec<_> = std::fs::read_dir(format!("/proc/{}/fdinfo", live.child.id()))
        .unwrap()
        .collect();
    let watches = descriptors
        .iter()
        .filter_map(|entry| std::fs::read_to_string(entry.as_ref().ok()?.path()).ok())
        .map(|info| info.matches("inotify wd").count());
    // Mesa starts up to four threads for its disk cache, as it finds work for them.
    let names = std::fs::read_dir(format!("/proc/{}/task", live.child.id()))
        .unwrap()
        .filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("comm")).ok());
    [
        names.filter(|name| !name.contains("disk$")).count() as u64,
        descriptors.len() as u64,
        watches.sum::<usize>() as u64,
    ]
}

#[test]
fn many_saves_leave_the_right_picture_and_no_growth() {
    let saves: usize = std::env::var("WGSLIVE_SAVES").map_or(200, |count| count.parse().unwrap());
    let shader = |red: u8, shape: usize| {
        let noise = (0..12).fold("uv.x".to_owned(), |inner, bit| {
            format!("{}({inner})", ["sin", "cos"][shape >> bit & 1])
        });
        let inputs = "@group(0) @binding(0) var<uniform> green: f32; @group(0) @binding(1) var t: texture_2d<f32>;";
        fragment(
            inputs,
            &format!(
                "return vec4f({red}.0 / 255.0, green / 255.0, textureLoad(t, vec2(0), 0).b + {noise} * 0.00001, 1.0);"
            ),
        )
    };
    let config = |green: u8| {
        format!(r#"(srgb: false, uniforms: {{"green": {green}}}, textures: {{"t": "t.png"}})"#)
    };
    let (project, screen) = (
        Project::with(&shader(0, 0), &config(0)),
        Screen::new([320, 300]),
    );
    let paint = |blue: u8| {
        image::RgbImage::from_pixel(16, 16, [0, 0, blue].into())
            .save(project.path("t.png"))
            .unwrap()
    };
    paint(0);
    let (live, _) = screen.open(&project, "s.wgsl");
    let (mut random, mut color, mut shape, mut baseline) =
        (fastrand::Rng::with_seed(6), [0; 3], 0, None);
    for done in (BURST..=saves).step_by(BURST) {
        // A good save that is overtaken by a bad one may never be read, so each burst has its good saves first.
        for bad in [false, true] {
            for _ in 0..if bad { 2 } else { BURST - 2 } {
                let (style, lane, value) = (
                    random.choice(STYLES).unwrap(),
                    random.usize(..3),
                    random.u8(..),
                );
                match (lane, bad) {
                    (0, false) => {
                        shape = if random.bool() {
                            random.usize(..)
                        } else {
                            shape
                        };
                        style.save(&project.path("s.wgsl"), &shader(value, shape));
                    }
                    (1, false) => style.save(&project.path("s.ron"), &config(value)),
                    (_, false) => paint(value),
                    (0, true) => style.save(
                        &project.path("s.wgsl"),
                        random.choice(["fn broken(", "fn nothing() {}"]).unwrap(),
                    ),
                    (1, true) => style.save(
                        &project.path("s.ron"),
                        random.choice(["(ambient: ", "(ambiant: 1)"]).unwrap(),
                    ),
                    (_, true) => project.write("t.png", "not an image"),
                }
                color[lane] = if bad { color[lane] } else { value };
            }
            screen.shows(40, 225, color);
        }
        screen.on_window(&format!(
            "windowsize {} {}",
            random.u32(100..320),
            random.u32(270..300)
        ));
        if done == WARM_UP.min(saves / 2) || done == saves {
            screen.on_window("windowsize 320 300");
            project.save("s.ron", &config(color[1]));
            paint(color[2]);
            color[0] = color[0].wrapping_add(9);
            project.save("s.wgsl", &shader(color[0], shape));
            screen.shows(300, 4, color);
            live.idle();
            let now = (live.status("VmRSS").unwrap(), handles(&live));
            println!(
                "after {done} saves: {} KiB, and {:?} threads, descriptors and watches",
                now.0, now.1
            );
            let (memory, before) = *baseline.get_or_insert(now);
            eventually("no more handles than before", || {
                handles(&live)
                    .iter()
                    .zip(before)
                    .all(|(now, before)| *now <= before)
            });
            // The caches are still filling in the short form.
            assert!(now.0 * 100 < memory * if saves > 2 * WARM_UP { 110 } else { 150 });
        }
        live.events_so_far();
    }
}
