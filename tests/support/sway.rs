//! A Wayland compositor for one test. grim takes its pictures, and wtype presses keys.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::{Live, Picture, eventually, finish, near};

/// The id of the user and of the group `nobody`.
const NOBODY: u32 = 65534;

/// The name of the socket on which sway takes commands.
const CONTROL_SOCKET: &str = "control";

/// A headless sway, which ends when this is dropped.
pub struct Sway {
    _server: Live,
    /// This holds sway's config and its sockets.
    folder: tempfile::TempDir,
}

impl Sway {
    /// A screen of this size, which one window fills.
    pub fn new(size: [u32; 2]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Live::start(&mut server_command(folder.path(), size));
        eventually("sway starts", || {
            let has_ended = server.child.try_wait().unwrap().is_some();
            assert!(!has_ended, "sway has ended:\n{}", server.log());
            folder.path().join(CONTROL_SOCKET).exists()
        });
        let sway = Self {
            _server: server,
            folder,
        };
        eventually("sway answers", || {
            finish(sway.client("swaymsg").arg("workspace 1")).code == Some(0)
        });
        sway
    }

    /// Starts a program on this compositor.
    pub fn start(&self, command: &mut Command) -> Live {
        self.connect(command);
        Live::start(command)
    }

    /// Runs one of sway's commands, such as `workspace 2`.
    #[track_caller]
    pub fn run(&self, command: &str) {
        finish(self.client("swaymsg").arg(command)).expect(0, "");
    }

    /// Presses a key again and again, until the log has these words. The keyboard exists
    /// only while wtype runs, and a busy window may notice the keyboard too late.
    #[track_caller]
    pub fn press_until(&self, key: &str, live: &Live, words: &str) {
        eventually(words, || {
            finish(self.client("wtype").args(["-s", "300", "-k", key])).expect(0, "");
            live.log().contains(words)
        });
        live.says(words);
    }

    /// Whether a window has asked for the user's attention.
    pub fn has_urgent_window(&self) -> bool {
        let query = ["--raw", "--type", "get_workspaces"];
        let answer = finish(self.client("swaymsg").args(query)).expect(0, "");
        let workspaces: Vec<serde_json::Value> = serde_json::from_str(&answer.stdout).unwrap();
        workspaces
            .iter()
            .any(|workspace| workspace["urgent"] == true)
    }

    /// The whole screen.
    pub fn picture(&self) -> Picture {
        let uncompressed_to_stdout = ["-l", "0", "-"];
        let output = self.client("grim").args(uncompressed_to_stdout).output();
        let png = output.unwrap().stdout;
        Picture(image::load_from_memory(&png).unwrap().into_rgba8())
    }

    /// Waits until a pixel has this colour.
    #[track_caller]
    pub fn shows(&self, x: u32, y: u32, color: [u8; 3]) {
        eventually(&format!("{color:?} at {x}, {y}"), || {
            near(self.picture().at(x, y), color)
        });
    }

    fn client(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        self.connect(&mut command);
        command
    }

    fn connect(&self, command: &mut Command) {
        let folder = self.folder.path();
        command
            .env("XDG_RUNTIME_DIR", folder)
            .env("WAYLAND_DISPLAY", "wayland-1")
            .env("SWAYSOCK", folder.join(CONTROL_SOCKET));
    }
}

/// Writes a config into `folder`, and gives the command that runs sway there.
fn server_command(folder: &Path, [width, height]: [u32; 2]) -> Command {
    let config = folder.join("config");
    let settings = [
        "xwayland disable",
        "swaybg_command -",
        "default_border none",
        &format!("output HEADLESS-1 mode {width}x{height}"),
    ];
    std::fs::write(&config, settings.join("\n")).unwrap();

    let mut command = Command::new("sway");
    // Without this flag, sway refuses to start on a machine with NVIDIA's driver, though
    // it uses no GPU here.
    command.arg("--unsupported-gpu");
    command
        .arg("--config")
        .arg(&config)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env("XDG_RUNTIME_DIR", folder)
        .env("SWAYSOCK", folder.join(CONTROL_SOCKET))
        .env("WLR_BACKENDS", "headless")
        .env("WLR_RENDERER", "pixman");

    // sway is not meant to run as root.
    let is_root = config.metadata().unwrap().uid() == 0;
    if is_root {
        chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
        chown(&config, Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}
