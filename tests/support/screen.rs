//! An X server for one test, with real input through xdotool.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::Command;

use super::{Live, Picture, Project, eventually, finish, near};

/// Blue, green, red, and a byte that is not used.
const BYTES_PER_PIXEL: u32 = 4;

/// An Xvfb, which ends when this is dropped.
pub struct Screen {
    /// The value for `DISPLAY`.
    display: String,
    width: u32,
    height: u32,
    /// Xvfb keeps its screen in this file, so reading a pixel needs no round trip.
    framebuffer: File,
    first_pixel_offset: u64,
    _server: Live,
    _folder: tempfile::TempDir,
}

impl Screen {
    pub fn new([width, height]: [u32; 2]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut xvfb = Command::new("Xvfb");
        // Xvfb picks a free display, and prints its number once it is ready.
        xvfb.args(["-displayfd", "1"])
            .args(["-nolisten", "tcp", "-noreset", "-nocursor"])
            .args(["-screen", "0", &format!("{width}x{height}x24")])
            .arg("-fbdir")
            .arg(folder.path());
        let server = Live::start(&mut xvfb);
        let display = format!(":{}", server.line());

        // The pixels end the file, after a header and a colour table.
        let framebuffer = File::open(folder.path().join("Xvfb_screen0")).unwrap();
        let file_length = framebuffer.metadata().unwrap().len();
        Self {
            display,
            width,
            height,
            framebuffer,
            first_pixel_offset: file_length - u64::from(BYTES_PER_PIXEL * width * height),
            _server: server,
            _folder: folder,
        }
    }

    /// Starts a program on this screen.
    pub fn start(&self, command: &mut Command) -> Live {
        Live::start(command.env("DISPLAY", &self.display))
    }

    /// Opens a window that fills the screen and has the focus. Returns the running
    /// program and its first event.
    pub fn open(&self, project: &Project, arguments: &str) -> (Live, serde_json::Value) {
        let arguments = format!("{arguments} --events --size {}x{}", self.width, self.height);
        let live = self.start(&mut project.command(&arguments));
        let first_event = live.event();
        self.on_window("windowfocus");
        (live, first_event)
    }

    /// Waits for a visible window, and runs xdotool's commands on it.
    pub fn on_window(&self, commands: &str) {
        self.input(&format!("search --sync --onlyvisible --name . {commands}"));
    }

    /// Runs xdotool's commands, such as `mousemove 10 10 key Tab`.
    pub fn input(&self, commands: &str) {
        let mut xdotool = Command::new("xdotool");
        xdotool
            .env("DISPLAY", &self.display)
            .args(commands.split_whitespace());
        finish(&mut xdotool).expect(0, "");
    }

    /// Drops a file on the window that has the focus.
    pub fn drop_file(&self, path: &Path) {
        super::drag::drop_file(&self.display, path);
    }

    /// The colour of one pixel.
    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        let offset = self.first_pixel_offset + u64::from(BYTES_PER_PIXEL * (y * self.width + x));
        let mut bytes = [0; 3];
        self.framebuffer.read_exact_at(&mut bytes, offset).unwrap();
        let [blue, green, red] = bytes;
        [red, green, blue]
    }

    /// The whole screen.
    pub fn picture(&self) -> Picture {
        let mut image = image::RgbaImage::new(self.width, self.height);
        self.framebuffer
            .read_exact_at(&mut image, self.first_pixel_offset)
            .unwrap();
        for pixel in image.pixels_mut() {
            let image::Rgba([blue, green, red, _]) = *pixel;
            *pixel = image::Rgba([red, green, blue, 255]);
        }
        Picture(image)
    }

    /// Waits until a pixel has this colour.
    #[track_caller]
    pub fn shows(&self, x: u32, y: u32, color: [u8; 3]) {
        eventually(&format!("{color:?} at {x}, {y}"), || {
            near(self.at(x, y), color)
        });
    }
}
