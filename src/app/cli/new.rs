//! `wgslive new`: a project from one of the examples.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Stop;
use super::args::New;
use crate::source::{folder_of, shown};

/// An example to start from. The doc comments of the variants are the text of `--help`.
#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Template {
    /// Cubes under three lights
    #[default]
    #[value(alias = "cubes")]
    Lights,
    /// A physically based material, with shadows and tone mapping
    Pbr,
    /// A ray marcher
    #[value(alias = "raymarch")]
    March,
    /// A picture that feeds on its last frame
    Feedback,
    /// Particles that a compute stage moves
    Particles,
}

/// A file of a template. It has the same path in this repository as in a new project.
pub struct TemplateFile {
    pub path: &'static str,
    pub text: &'static str,
}

impl Template {
    /// The shader, and then the config.
    pub fn files(self) -> [TemplateFile; 2] {
        macro_rules! example {
            ($name:literal) => {
                [
                    TemplateFile {
                        path: concat!("shaders/", $name, ".wgsl"),
                        text: include_str!(concat!("../../../shaders/", $name, ".wgsl")),
                    },
                    TemplateFile {
                        path: concat!("config/", $name, ".ron"),
                        text: include_str!(concat!("../../../config/", $name, ".ron")),
                    },
                ]
            };
        }
        match self {
            Self::Lights => example!("lights"),
            Self::Pbr => example!("pbr"),
            Self::March => example!("march"),
            Self::Feedback => example!("feedback"),
            Self::Particles => example!("particles"),
        }
    }
}

/// A file of the new project.
struct NewFile {
    path: PathBuf,
    text: &'static str,
}

/// Writes the whole project or nothing, and returns the shader's path.
pub(super) fn run(new: &New) -> Result<PathBuf, Stop> {
    let [shader, config] = new.template.files().map(|file| NewFile {
        path: new.dir.join(file.path),
        text: file.text,
    });
    let files = [&shader, &config];
    for file in files {
        // A link that leads nowhere is in the way too.
        if file.path.symlink_metadata().is_ok() {
            return Err(is_there_already(&file.path, &shader.path));
        }
    }
    create_all(&files)?;
    for file in files {
        log::info!("wrote {}", shown(&file.path));
    }
    Ok(shader.path)
}

fn is_there_already(obstacle: &Path, shader: &Path) -> Stop {
    let mut help = "choose another folder".to_owned();
    if shader.exists() {
        help = format!("open it with `wgslive {}`, or {help}", shown(shader));
    }
    let obstacle = shown(obstacle);
    Stop::Usage(format!(
        "`{obstacle}` is there already, so nothing was written\n  help: {help}"
    ))
}

fn create_all(files: &[&NewFile]) -> Result<(), Stop> {
    let mut created = vec![];
    for file in files {
        if let Err(error) = create(file, &mut created) {
            // Half a project would be in the way of the next try.
            for path in created {
                let _ = std::fs::remove_file(path);
            }
            let path = shown(&file.path);
            let message = format!("cannot write `{path}`, so nothing was written: {error}");
            return Err(Stop::Usage(message));
        }
    }
    Ok(())
}

/// Notes the file in `created` as soon as it is there, whole or not.
fn create(file: &NewFile, created: &mut Vec<PathBuf>) -> std::io::Result<()> {
    std::fs::create_dir_all(folder_of(&file.path))?;
    let mut handle = std::fs::File::create_new(&file.path)?;
    created.push(file.path.clone());
    handle.write_all(file.text.as_bytes())
}
