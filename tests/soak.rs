//! Saves of every style and kind into one window, with resizes in between.
//! `WGSLIVE_SAVES` says how many.

#![cfg(feature = "gpu")]

use crate::support::*;

/// A burst of saves has its good ones first, since a good save that is overtaken by a bad
/// one may never be read.
const GOOD_SAVES: usize = 8;
const BAD_SAVES: usize = 2;
const BURST: usize = GOOD_SAVES + BAD_SAVES;

/// After this many saves, the caches are full.
const WARM_UP: usize = 500;

/// The picture's red comes from the shader, its green from the config, and its blue from
/// an image.
#[derive(Clone, Copy)]
enum File {
    Shader,
    Config,
    Image,
}

const FILES: [File; 3] = [File::Shader, File::Config, File::Image];

/// A project, and the colour that its last good saves make.
struct Editor {
    project: Project,
    color: [u8; 3],
    /// Its bits choose the shader's code, which has no effect on the colour.
    code: usize,
    random: fastrand::Rng,
}

impl Editor {
    fn new() -> Self {
        let editor = Self {
            project: Project::new(&[]),
            color: [0; 3],
            code: 0,
            random: fastrand::Rng::with_seed(6),
        };
        editor.save_all();
        editor
    }

    fn shader(&self) -> String {
        let [red, ..] = self.color;
        let mut noise = "uv.x".to_owned();
        for bit in 0..12 {
            let function = ["sin", "cos"][self.code >> bit & 1];
            noise = format!("{function}({noise})");
        }
        let inputs = "@group(0) @binding(0) var<uniform> green: f32;
            @group(0) @binding(1) var t: texture_2d<f32>;";
        let body = format!(
            "let blue = textureLoad(t, vec2(0), 0).b + {noise} * 0.00001;
            return vec4f({red}.0 / 255.0, green / 255.0, blue, 1.0);"
        );
        fragment(inputs, &body)
    }

    fn config(&self) -> String {
        let [_, green, _] = self.color;
        format!(r#"(srgb: false, uniforms: {{"green": {green}}}, textures: {{"t": "t.png"}})"#)
    }

    fn save(&self, file: File, style: Style) {
        match file {
            File::Shader => style.save(&self.project.path("s.wgsl"), &self.shader()),
            File::Config => style.save(&self.project.path("s.ron"), &self.config()),
            File::Image => {
                let [.., blue] = self.color;
                let image = image::RgbImage::from_pixel(16, 16, [0, 0, blue].into());
                image.save(self.project.path("t.png")).unwrap();
            }
        }
    }

    fn save_all(&self) {
        for file in [File::Config, File::Image, File::Shader] {
            self.save(file, Style::Rename);
        }
    }

    fn make_good_save(&mut self) {
        let style = self.random.choice(STYLES).unwrap();
        let file = self.random.choice(FILES).unwrap();
        self.color[file as usize] = self.random.u8(..);
        if matches!(file, File::Shader) && self.random.bool() {
            self.code = self.random.usize(..);
        }
        self.save(file, style);
    }

    fn make_bad_save(&mut self) {
        let style = self.random.choice(STYLES).unwrap();
        let (name, texts) = match self.random.choice(FILES).unwrap() {
            File::Shader => ("s.wgsl", ["fn broken(", "fn nothing() {}"]),
            File::Config => ("s.ron", ["(ambient: ", "(ambiant: 1)"]),
            File::Image => return self.project.write("t.png", "not an image"),
        };
        style.save(&self.project.path(name), self.random.choice(texts).unwrap());
    }
}

/// What a process holds.
#[derive(Clone, Copy, Debug)]
struct Usage {
    memory_kib: u64,
    threads: usize,
    descriptors: usize,
    watches: usize,
}

impl Usage {
    fn of(live: &Live) -> Self {
        let thread_names = live.proc_files("task", "/comm");
        let descriptors = live.proc_files("fdinfo", "");
        // Mesa starts up to four threads for its disk cache, as it finds work for them.
        let is_counted = |name: &&String| !name.contains("disk$");
        Self {
            memory_kib: live.status("VmRSS").unwrap(),
            threads: thread_names.iter().filter(is_counted).count(),
            descriptors: descriptors.len(),
            watches: descriptors.concat().matches("inotify wd").count(),
        }
    }

    fn has_no_more_handles_than(self, other: Self) -> bool {
        self.threads <= other.threads
            && self.descriptors <= other.descriptors
            && self.watches <= other.watches
    }
}

struct Soak {
    // The program ends before its screen and its files go.
    live: Live,
    screen: Screen,
    editor: Editor,
}

impl Soak {
    fn make_saves(&mut self, count: usize) {
        let editor = &mut self.editor;
        for _ in 0..count / BURST {
            for _ in 0..GOOD_SAVES {
                editor.make_good_save();
            }
            // No error or status line covers this pixel.
            self.screen.shows(40, 225, editor.color);
            for _ in 0..BAD_SAVES {
                editor.make_bad_save();
            }
            self.screen.shows(40, 225, editor.color);
            let width = editor.random.u32(100..320);
            let height = editor.random.u32(270..300);
            self.screen
                .on_window(&format!("windowsize {width} {height}"));
            self.live.events_so_far();
        }
    }

    /// Measures at the first size, with no error showing and nothing left to do.
    fn usage_at_rest(&mut self) -> Usage {
        self.screen.on_window("windowsize 320 300");
        let [red, ..] = &mut self.editor.color;
        *red = red.wrapping_add(9);
        self.editor.save_all();
        self.screen.shows(300, 4, self.editor.color);
        self.live.rests();
        Usage::of(&self.live)
    }
}

#[test]
fn many_saves_leave_the_right_picture_and_no_growth() {
    let saves: usize = std::env::var("WGSLIVE_SAVES").map_or(200, |count| count.parse().unwrap());
    let editor = Editor::new();
    let screen = Screen::new([320, 300]);
    let (live, _) = screen.open(&editor.project, "s.wgsl");
    let mut soak = Soak {
        live,
        screen,
        editor,
    };

    let warm_up = WARM_UP.min(saves / 2);
    soak.make_saves(warm_up);
    let before = soak.usage_at_rest();
    println!("after {warm_up} saves: {before:?}");
    soak.make_saves(saves - warm_up);
    let after = soak.usage_at_rest();
    println!("after {saves} saves: {after:?}");

    eventually("no more handles than before", || {
        Usage::of(&soak.live).has_no_more_handles_than(before)
    });
    // In the short form of this test, the caches are still filling.
    let most_percent = if saves > 2 * WARM_UP { 110 } else { 150 };
    assert!(after.memory_kib * 100 < before.memory_kib * most_percent);
}
