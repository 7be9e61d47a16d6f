//! A Wayland compositor of its own, with no screen. grim takes its pictures, and wtype presses its keys.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{Live, Picture, eventually, finish, near};

/// The user `nobody`.
const NOBODY: u32 = 65534;

pub struct Sway {
    _server: Live,
    folder: tempfile::TempDir,
}

impl Sway {
    /// One window fills the whole screen.
    pub fn new([width, height]: [u32; 2]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let config = folder.path().join("config");
        let settings = [
            "xwayland disable",
            "swaybg_command -",
            "default_border none",
            &format!("output HEADLESS-1 mode {width}x{height}"),
        ];
        std::fs::write(&config, settings.join("\n")).unwrap();
        let mut command = Command::new("sway");
        // Without the flag, sway refuses to start on a machine with NVIDIA's driver, though it uses no GPU here.
        command
            .arg("--unsupported-gpu")
            .arg("--config")
            .arg(&config);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
            .env("XDG_RUNTIME_DIR", folder.path())
            .env("SWAYSOCK", folder.path().join("control"));
        command
            .env("WLR_BACKENDS", "headless")
            .env("WLR_RENDERER", "pixman");
        // sway is not meant to run as root.
        if config.metadata().unwrap().uid() == 0 {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
            chown(&config, Some(NOBODY), Some(NOBODY)).unwrap();
            command.uid(NOBODY).gid(NOBODY);
        }
        let mut server = Live::start(&mut command);
        eventually("sway starts", || {
            assert!(
                server.child.try_wait().unwrap().is_none(),
                "sway has ended:\n{}",
                server.log()
            );
            folder.path().join("control").exists()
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

    fn connect<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let folder = self.folder.path();
        command
            .env("XDG_RUNTIME_DIR", folder)
            .env("WAYLAND_DISPLAY", "wayland-1")
            .env("SWAYSOCK", folder.join("control"))
    }

    fn client(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        self.connect(&mut command);
        command
    }

    pub fn start(&self, command: &mut Command) -> Live {
        Live::start(self.connect(command))
    }

    /// Runs one of sway's commands, such as `workspace 2`.
    #[track_caller]
    pub fn order(&self, words: &str) {
        finish(self.client("swaymsg").arg(words)).expect(0, "");
    }

    /// Presses a key until the log has these words. The keyboard exists only while wtype runs, and a busy window may
    /// notice it too late.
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
        let answer = finish(
            self.client("swaymsg")
                .args(["--raw", "--type", "get_workspaces"]),
        )
        .expect(0, "");
        let workspaces: Vec<serde_json::Value> = serde_json::from_str(&answer.stdout).unwrap();
        workspaces
            .iter()
            .any(|workspace| workspace["urgent"] == true)
    }

    pub fn picture(&self) -> Picture {
        let png = self
            .client("grim")
            .args(["-l", "0", "-"])
            .output()
            .unwrap()
            .stdout;
        Picture(image::load_from_memory(&png).unwrap().into_rgba8())
    }

    #[track_caller]
    pub fn shows(&self, x: u32, y: u32, color: [u8; 3]) {
        eventually(&format!("{color:?} at {x}, {y}"), || {
            near(self.picture().at(x, y), color)
        });
    }
}
