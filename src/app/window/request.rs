//! What the worker has been asked to load, and how the panel and dropped files change it.

use std::path::{Path, PathBuf};

use crate::render::Player;
use crate::scene::config::{self, Tweak};
use crate::scene::plan::Request;
use crate::source::{SHADER_EXTENSIONS, extension};

/// What a file that is dropped on the window is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Shader,
    Config,
    Mesh,
    Image,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            shader if SHADER_EXTENSIONS.contains(&shader) => Some(Self::Shader),
            config if config::EXTENSIONS.contains(&config) => Some(Self::Config),
            "gltf" | "glb" | "obj" => Some(Self::Mesh),
            "png" | "jpg" | "jpeg" | "webp" | "tga" | "bmp" | "hdr" | "exr" => Some(Self::Image),
            _ => None,
        }
    }
}

/// The window's copy of the parts of the worker's [`Request`] that it needs to know.
pub struct SentRequest {
    /// The config that came from `--config` or a drop. None goes by the shader's name.
    config: Option<PathBuf>,
    /// The mesh came from `--mesh` or a drop, and so is not in the config.
    overrides_mesh: bool,
    tweaks: Vec<Tweak>,
    probe: Option<String>,
}

impl SentRequest {
    pub fn new(request: &Request) -> Self {
        Self {
            config: request.config.clone(),
            overrides_mesh: request.mesh.is_some(),
            tweaks: request.tweaks.clone(),
            probe: request.probe.clone(),
        }
    }

    pub fn config(&self) -> Option<&Path> {
        self.config.as_deref()
    }

    pub fn overrides_mesh(&self) -> bool {
        self.overrides_mesh
    }

    /// Tells the worker of the panel's values and the probed pass, if they have changed.
    pub fn update(&mut self, player: &Player, tweaks: Vec<Tweak>, probe: Option<String>) {
        if tweaks == self.tweaks && probe == self.probe {
            return;
        }
        self.tweaks.clone_from(&tweaks);
        self.probe.clone_from(&probe);
        player.edit(|request| {
            request.tweaks = tweaks;
            request.probe = probe;
        });
    }

    /// Tells the worker to use this file.
    pub fn load(&mut self, player: &Player, kind: FileKind, path: PathBuf) {
        match kind {
            FileKind::Shader => {
                // The config and the image were chosen for the shader before.
                self.config = None;
                player.edit(|request| {
                    request.shader = path;
                    request.config = None;
                    request.dropped_image = None;
                });
            }
            FileKind::Config => {
                self.config = Some(path.clone());
                player.edit(|request| request.config = Some(path));
            }
            FileKind::Mesh => {
                self.overrides_mesh = true;
                player.edit(move |request| request.mesh = Some(path.as_path().into()));
            }
            FileKind::Image => player.edit(|request| request.dropped_image = Some(path)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_file_is_known_by_its_extension_in_any_case() {
        for (name, kind) in [
            ("a.wesl", Some(FileKind::Shader)),
            ("a.jsonc", Some(FileKind::Config)),
            ("a.GLB", Some(FileKind::Mesh)),
            ("a.Jpeg", Some(FileKind::Image)),
            ("a.txt", None),
            ("wgsl", None),
        ] {
            assert_eq!(FileKind::of(Path::new(name)), kind, "{name}");
        }
    }
}
