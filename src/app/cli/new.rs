//! `wgslive new`: a project from one of the examples.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Stop;
use super::args::New;
use crate::source::shown;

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

impl Template {
    /// The shader's path and text, then the config's.
    pub fn files(self) -> [(&'static str, &'static str); 2] {
        macro_rules! example {
            ($name:literal) => {
                [
                    (
                        concat!("shaders/", $name, ".wgsl"),
                        include_str!(concat!("../../../shaders/", $name, ".wgsl")),
                    ),
                    (
                        concat!("config/", $name, ".ron"),
                        include_str!(concat!("../../../config/", $name, ".ron")),
                    ),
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

/// Gives the shader's path.
pub(super) fn run(new: &New) -> Result<PathBuf, Stop> {
    let files = new
        .template
        .files()
        .map(|(path, text)| (new.dir.join(path), text));
    if let Some((path, _)) = files
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        let open = if files[0].0.exists() {
            format!("open it with `wgslive {}`, or ", shown(&files[0].0))
        } else {
            String::new()
        };
        return Err(Stop::Usage(format!(
            "`{}` is there already, so nothing was written\n  help: {open}choose another folder",
            shown(path)
        )));
    }
    let mut created = vec![];
    for (path, text) in &files {
        if let Err(error) = create(path, text, &mut created) {
            // Half a project would be in the way of the next try.
            for path in created {
                let _ = std::fs::remove_file(path);
            }
            return Err(Stop::Usage(format!(
                "cannot write `{}`, so nothing was written: {error}",
                shown(path)
            )));
        }
    }
    for path in created {
        log::info!("wrote {}", shown(&path));
    }
    Ok(files[0].0.clone())
}

/// Notes the file in `created` as soon as it is there, whole or not.
fn create(path: &Path, text: &str, created: &mut Vec<PathBuf>) -> std::io::Result<()> {
    std::fs::create_dir_all(crate::source::folder_of(path))?;
    let mut file = std::fs::File::create_new(path)?;
    created.push(path.into());
    file.write_all(text.as_bytes())
}
