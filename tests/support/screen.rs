//! An X server of its own, with real input through xdotool. Its screen is a file, which is read as it is.

use std::os::unix::fs::FileExt;
use std::process::Command;

use super::{Live, Picture, Project, eventually, finish, near};

pub struct Screen {
    display: String,
    size: [u32; 2],
    pixels: std::fs::File,
    first_pixel: u64,
    _server: Live,
    _folder: tempfile::TempDir,
}

impl Screen {
    pub fn new(size: [u32; 2]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options = [
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-nocursor",
            "-screen",
            "0",
            &format!("{}x{}x24", size[0], size[1]),
            "-fbdir",
        ];
        let server = Live::start(Command::new("Xvfb").args(options).arg(folder.path()));
        let display = format!(":{}", server.line());
        let pixels = std::fs::File::open(folder.path().join("Xvfb_screen0")).unwrap();
        // The pixels end the file, after a header and a colour table.
        let first_pixel = pixels.metadata().unwrap().len() - u64::from(4 * size[0] * size[1]);
        Self {
            display,
            size,
            pixels,
            first_pixel,
            _server: server,
            _folder: folder,
        }
    }

    pub fn start(&self, command: &mut Command) -> Live {
        Live::start(command.env("DISPLAY", &self.display))
    }

    /// A window that fills the screen and has the focus, once its first outcome has come.
    pub fn open(&self, project: &Project, arguments: &str) -> (Live, serde_json::Value) {
        let live = self.start(&mut project.command(&format!(
            "{arguments} --events --size {}x{}",
            self.size[0], self.size[1]
        )));
        let first = live.event();
        self.on_window("windowfocus");
        (live, first)
    }

    pub fn on_window(&self, action: &str) {
        self.input(&format!("search --sync --onlyvisible --name . {action}"));
    }

    pub fn input(&self, words: &str) {
        finish(
            Command::new("xdotool")
                .env("DISPLAY", &self.display)
                .args(words.split_whitespace()),
        )
        .expect(0, "");
    }

    pub fn drop_file(&self, path: &std::path::Path) {
        super::drag::drop_file(&self.display, path);
    }

    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        let mut bgr = [0; 3];
        self.pixels
            .read_exact_at(
                &mut bgr,
                self.first_pixel + u64::from(4 * (y * self.size[0] + x)),
            )
            .unwrap();
        [bgr[2], bgr[1], bgr[0]]
    }

    pub fn picture(&self) -> Picture {
        let mut bytes = vec![0; (4 * self.size[0] * self.size[1]) as usize];
        self.pixels
            .read_exact_at(&mut bytes, self.first_pixel)
            .unwrap();
        let rgba = bytes
            .chunks(4)
            .flat_map(|bgr| [bgr[2], bgr[1], bgr[0], 255])
            .collect();
        Picture(image::RgbaImage::from_raw(self.size[0], self.size[1], rgba).unwrap())
    }

    #[track_caller]
    pub fn shows(&self, x: u32, y: u32, color: [u8; 3]) {
        eventually(&format!("{color:?} at {x}, {y}"), || {
            near(self.at(x, y), color)
        });
    }
}
