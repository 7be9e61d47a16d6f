//! What the overlay and dropped files ask of the window, the GPU and the disk.

use std::path::{Path, PathBuf};
use std::time::Duration;

use winit::window::{Fullscreen, WindowLevel};

use super::overlay::Action;
use super::session::{STATUS_DELAY, Session};
use super::{tuning, write_back};
use crate::app::export::{Alpha, Encoding, write_new};
use crate::diagnostic::list;
use crate::render::Renderer;
use crate::scene::config::{Key, Setting};
use crate::source::{extension, shown};

impl Session {
    pub(super) fn load(&mut self, path: &Path) {
        let (kind, path) = (extension(path), path.to_path_buf());
        self.desk.tell(format!("loading {}", shown(&path)));
        match kind.as_str() {
            "wgsl" | "wesl" => {
                self.named_config = None;
                self.player.edit(|request| {
                    (request.shader, request.config, request.picture) = (path, None, None)
                });
            }
            "ron" | "json" | "jsonc" => {
                self.named_config = Some(path.clone());
                self.player.edit(|request| request.config = Some(path));
            }
            "gltf" | "glb" | "obj" => {
                self.has_own_mesh = true;
                self.player
                    .edit(move |request| request.mesh = Some(path.as_path().into()));
            }
            "png" | "jpg" | "jpeg" | "webp" | "tga" | "bmp" | "hdr" | "exr" => {
                self.player.edit(|request| request.picture = Some(path))
            }
            _ => self.desk.tell(format!(
                "{} is not a shader, a config, a mesh or an image",
                shown(&path)
            )),
        }
    }

    /// Does what the desk has been asked for and cannot do itself.
    pub(super) fn carry_out(&mut self) {
        for action in std::mem::take(&mut self.desk.requests) {
            match action {
                Action::Reset => {
                    self.pinned
                        .iter_mut()
                        .map(|(_, renderer)| renderer)
                        .chain([&mut self.player.renderer])
                        .for_each(Renderer::reset);
                    self.desk.last_tick = None;
                }
                Action::ResetCamera => self.steering.moved = None,
                Action::KeepCamera => self.keep_camera(),
                Action::Screenshot => {
                    let outcome = self.screenshot().map_or_else(
                        |cause| format!("no screenshot: {cause}"),
                        |path| format!("saved {}", shown(&path)),
                    );
                    self.desk.tell(outcome);
                }
                Action::Save => drop(self.save()),
                Action::SaveAndClose => self.is_over = self.save(),
                Action::Discard => self.is_over = true,
                _ => {}
            }
            if self.is_over && action == Action::SaveAndClose {
                self.desk.tuning.reset(&[]);
            }
            self.is_stale = true;
            self.window.request_redraw();
        }
        self.sync();
    }

    /// Passes the desk's settings on to the worker and the window.
    pub(super) fn sync(&mut self) {
        let wanted = (self.desk.tuning.tweaks(), self.desk.probed_pass());
        if wanted != self.requested {
            self.requested.clone_from(&wanted);
            self.player
                .edit(|request| (request.tweaks, request.probe) = wanted);
        }
        if self.desk.comparison.is_none() {
            self.pinned = None;
        } else if self.pinned.is_none() {
            // A twin is only a preview, so a pin waits for the exact shader.
            self.pinned = self
                .player
                .loaded()
                .filter(|loaded| loaded.scene.is_exact())
                .map(|loaded| (loaded.clone(), self.player.renderer.fork()));
            self.is_stale = true;
            self.wake_in(if self.pinned.is_some() {
                Duration::ZERO
            } else {
                STATUS_DELAY
            });
        }
        let mode = (self.desk.fullscreen, self.desk.on_top);
        if std::mem::replace(&mut self.window_mode, mode) != mode {
            self.window
                .set_fullscreen(mode.0.then_some(Fullscreen::Borderless(None)));
            self.window.set_window_level(if mode.1 {
                WindowLevel::AlwaysOnTop
            } else {
                WindowLevel::Normal
            });
        }
    }

    pub(super) fn keep_camera(&mut self) {
        let Some(camera) = self.player.plan().map(|plan| self.steering.camera(plan)) else {
            return;
        };
        // Enough digits for the size of the scene.
        let digits = 10_f64.powf(3.0 - f64::from(camera.scene_radius).log10().floor());
        let tidy = |point: glam::Vec3| {
            tuning::floats(
                &point
                    .to_array()
                    .map(|lane| ((f64::from(lane) * digits).round() / digits) as f32),
            )
        };
        for (key, setting) in [
            ("position", tidy(camera.position)),
            ("target", tidy(camera.target)),
            ("fov_degrees", Setting::Float(camera.fov_degrees)),
        ] {
            self.desk
                .tuning
                .set(&[Key::from("camera"), Key::from(key)], setting);
        }
        self.desk
            .tell("the camera is among the changed values; Ctrl+S saves them".into());
    }

    pub(super) fn save(&mut self) -> bool {
        let Some(facts) = self.player.plan().map(|plan| plan.facts.clone()) else {
            return false;
        };
        let saved = match () {
            () if self.desk.tuning.is_empty() => Err("no value has been changed".into()),
            () if !facts.shader.exists() => Err(
                "the built-in scene has no files; `wgslive new DIR` writes a copy to edit".into(),
            ),
            () => {
                // A config that has come meanwhile, and does not parse yet, is still the one to write to.
                let found = || {
                    crate::scene::config::places_for(&facts.shader)
                        .into_iter()
                        .find(|path| path.exists())
                };
                let path = self
                    .named_config
                    .clone()
                    .or_else(found)
                    .unwrap_or_else(|| facts.shader.with_extension("ron"));
                write_back::save(&path, &mut self.desk.tuning, |tweak| facts.accepts(tweak)).map(
                    |overruled| match &overruled[..] {
                        [] => format!("saved {}", shown(&path)),
                        _ => format!(
                            "saved {}, where the file's {} stays",
                            shown(&path),
                            list(&overruled)
                        ),
                    },
                )
            }
        };
        let succeeded = saved.is_ok();
        let reminder = if self.has_own_mesh {
            "; the mesh is not in it, so add `mesh` there or give `render` a `--mesh`"
        } else {
            ""
        };
        self.desk
            .tell(saved.map_or_else(|cause| cause, |news| news + reminder));
        succeeded
    }

    /// Drawn by the exact shader, without the overlay, into the first free name in the current folder.
    pub(super) fn screenshot(&mut self) -> Result<PathBuf, String> {
        let (Some(scene), Some(frame)) = (self.player.scene(), &self.last_frame) else {
            return Err("there is no picture".into());
        };
        let plan = scene.plan.clone();
        if !scene.is_exact() {
            let exact = scene
                .made_exact(&self.player.gpu)
                .map_err(|error| error.message)?;
            self.player
                .renderer
                .draw(&exact, frame, false)
                .map_err(|error| error.message)?;
        }
        let picture = self
            .player
            .picture()
            .cloned()
            .ok_or("there is no picture")?;
        let image = self
            .player
            .downloader
            .whole(&picture)
            .map_err(|error| error.message)?;
        let png = Encoding::of(&plan, Alpha::Opaque)
            .png(image)
            .map_err(|error| error.to_string())?;
        let stem = plan
            .facts
            .shader
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        for path in (1..10_000)
            .map(|number| PathBuf::from(format!("./{stem}-{number:03}.png")))
            .filter(|path| path.symlink_metadata().is_err())
        {
            match write_new(&path, &png) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                written => return written.map(|()| path).map_err(|error| error.to_string()),
            }
        }
        Err("every name is taken".into())
    }
}
