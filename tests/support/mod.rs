//! The real binary in a folder of its own, for the tests and the benchmarks.

mod drag;
mod live;
mod saves;
mod screen;
pub mod sway;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub use live::Live;
pub use saves::{STYLES, Style};
pub use screen::Screen;

pub const LIGHTS_WGSL: &str = include_str!("../../shaders/lights.wgsl");
pub const LIGHTS_RON: &str = include_str!("../../config/lights.ron");
/// The names that `wgslive new --template` takes.
pub const TEMPLATES: [&str; 5] = ["lights", "pbr", "march", "feedback", "particles"];

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const BACKGROUND: [u8; 3] = [16, 16, 20];

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A fragment stage with this body, after these declarations. The body can use the
/// pixel's position `p` and its `uv`.
pub fn fragment(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}\n\
         @fragment\n\
         fn fs_main(@builtin(position) p: vec4f, @location(0) uv: vec2f) \
         -> @location(0) vec4f {{\n    {body}\n}}\n"
    )
}

/// A shader of one colour, as in `plain("1, 0, 0")`.
pub fn plain(rgb: &str) -> String {
    fragment("", &format!("return vec4f({rgb}, 1.0);"))
}

/// The byte that a picture holds for a linear value, by the formula of IEC 61966-2-1.
pub fn srgb(linear: f32) -> u8 {
    let linear = linear.clamp(0.0, 1.0);
    let encoded = if linear < 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    };
    (255.0 * encoded).round() as u8
}

/// Whether two colours differ by no more than rounding can explain.
pub fn near(a: [u8; 3], b: [u8; 3]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 1)
}

#[track_caller]
pub fn assert_near(found: [u8; 3], expected: [u8; 3]) {
    assert!(
        near(found, expected),
        "found {found:?}, expected {expected:?}"
    );
}

/// Waits until `holds`. If that never happens, the test fails and names `what`.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[derive(Clone, PartialEq)]
pub struct Picture(pub image::RgbaImage);

impl Picture {
    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        let [r, g, b, _] = self.0.get_pixel(x, y).0;
        [r, g, b]
    }

    pub fn center(&self) -> [u8; 3] {
        self.at(self.0.width() / 2, self.0.height() / 2)
    }

    /// How many pixels have a `wanted` colour.
    pub fn count(&self, wanted: impl Fn([u8; 3]) -> bool) -> usize {
        self.0
            .pixels()
            .filter(|pixel| wanted([pixel[0], pixel[1], pixel[2]]))
            .count()
    }

    /// How many pixels differ by more than `tolerance` in some channel.
    pub fn count_differing(&self, other: &Self, tolerance: u8) -> usize {
        let mut count = 0;
        for (image::Rgba(ours), image::Rgba(theirs)) in self.0.pixels().zip(other.0.pixels()) {
            let mut channels = ours.iter().zip(theirs);
            if channels.any(|(a, b)| a.abs_diff(*b) > tolerance) {
                count += 1;
            }
        }
        count
    }

    /// The part of a window's picture that its status line does not cover.
    pub fn above_status_line(&self) -> Self {
        const STATUS_LINE_HEIGHT: u32 = 20;
        let width = self.0.width();
        let height = self.0.height() - STATUS_LINE_HEIGHT;
        Self(image::imageops::crop_imm(&self.0, 0, 0, width, height).to_image())
    }

    /// The most by which any channel of any pixel differs.
    pub fn largest_difference(&self, other: &Self) -> u8 {
        self.0
            .iter()
            .zip(other.0.iter())
            .map(|(a, b)| a.abs_diff(*b))
            .max()
            .unwrap()
    }
}

/// What a program that has ended gave.
#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// The program must have exited with `code`, and have said `words` on either stream.
    #[track_caller]
    pub fn expect(self, code: i32, words: &str) -> Self {
        let says_it = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(
            self.code == Some(code) && says_it,
            "wanted {code} and {words:?}, got {:?}\n{}{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }
}

/// A temporary folder of files. Its name has a space, as users' folders do.
pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("wgslive test ").tempdir();
        let project = Self(folder.unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    /// A project of the files `s.wgsl` and `s.ron`.
    pub fn with(shader: &str, config: &str) -> Self {
        Self::new(&[("s.wgsl", shader), ("s.ron", config)])
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file in place, and makes the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces text that must be there, and saves the file in one step.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old:?}");
        self.save(name, &text.replace(old, new));
    }

    /// Replaces a file in one step, so that no half of it is ever seen.
    pub fn save(&self, name: &str, text: &str) {
        Style::Rename.save(&self.path(name), text);
    }

    /// Any program, to be run in the project's folder with no display and no colours.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("RUST_LOG")
            .env_remove("XDG_RUNTIME_DIR")
            .env("NO_COLOR", "1");
        command
    }

    /// wgslive with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(binary());
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        finish(&mut self.command(arguments))
    }

    pub fn picture(&self, name: &str) -> Picture {
        Picture(image::open(self.path(name)).unwrap().into_rgba8())
    }

    /// Renders `s.wgsl`, which must have no error, into `out.png`.
    #[track_caller]
    pub fn render(&self, options: &str) -> Picture {
        let options = with_small_size(options);
        self.run(&format!("render s.wgsl -o out.png {options}"))
            .expect(0, "wrote");
        self.picture("out.png")
    }
}

/// The options with a size that is quick to draw, unless they have a size of their own.
fn with_small_size(options: &str) -> String {
    if options.contains("--size") {
        options.to_owned()
    } else {
        format!("--size 32x32 {options}")
    }
}

/// The program under test. The variable `WGSLIVE` can name another build.
pub fn binary() -> PathBuf {
    std::env::var_os("WGSLIVE").map_or(env!("CARGO_BIN_EXE_wgslive").into(), PathBuf::from)
}

/// Runs a command to its end.
pub fn finish(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}
