//! The window's Save command: which file the panel's values go to, and what to say of it.

use std::path::{Path, PathBuf};

use super::request::SentRequest;
use super::tuning::Tuning;
use super::write_back;
use crate::diagnostic::list;
use crate::scene::config::candidate_paths;
use crate::scene::plan::Facts;
use crate::source::shown;

const NO_FILES: &str = "the built-in scene has no files; `wgslive new DIR` writes a copy to edit";
const MESH_REMINDER: &str =
    "; the mesh is not in it, so add `mesh` there or give `render` a `--mesh`";

/// Saves the changed values that the scene has a use for. Whether or not that succeeds,
/// the result is a notice for the user.
pub fn save_values(
    tuning: &mut Tuning,
    facts: &Facts,
    request: &SentRequest,
) -> Result<String, String> {
    if tuning.is_empty() {
        return Err("no value has been changed".into());
    }
    if !facts.shader.exists() {
        return Err(NO_FILES.into());
    }
    let path = match request.config() {
        Some(path) => path.to_path_buf(),
        None => config_for(&facts.shader),
    };
    let overruled = write_back::save(&path, tuning, |tweak| facts.accepts(tweak))?;

    let mut notice = format!("saved {}", shown(&path));
    if !overruled.is_empty() {
        notice += &format!(", where the file's {} stays", list(&overruled));
    }
    if request.overrides_mesh() {
        notice += MESH_REMINDER;
    }
    Ok(notice)
}

/// Logs the values that are about to be lost, so that the user can still type them in.
pub fn warn_of_unsaved(tuning: &Tuning) {
    if !tuning.is_empty() {
        let values = tuning.describe();
        log::warn!("these values from the panel were not saved: {values}");
    }
}

/// The shader's config, or the name for a new one. This asks the disk and not the plan: a
/// config that has just appeared, and does not parse yet, is still the file to write to.
fn config_for(shader: &Path) -> PathBuf {
    let existing = candidate_paths(shader)
        .into_iter()
        .find(|path| path.exists());
    existing.unwrap_or_else(|| shader.with_extension("ron"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_config_goes_beside_the_shader() {
        let folder = tempfile::tempdir().unwrap();
        let shader = folder.path().join("s.wgsl");
        assert_eq!(config_for(&shader), folder.path().join("s.ron"));
    }

    #[test]
    fn a_config_that_does_not_parse_is_still_the_one_to_write_to() {
        let folder = tempfile::tempdir().unwrap();
        let config = folder.path().join("s.json");
        std::fs::write(&config, "{").unwrap();
        assert_eq!(config_for(&folder.path().join("s.wgsl")), config);
    }
}
