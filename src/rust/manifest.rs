//! What a Cargo.toml says about its package.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::types::Package;
use crate::source::{Files, Role};

/// Finds the package of each folder, and looks at each folder once.
#[derive(Default)]
pub(super) struct Packages {
    by_folder: HashMap<PathBuf, Arc<Package>>,
}

impl Packages {
    /// The package of the nearest manifest in `folder` or above it. A folder with no such
    /// manifest gets the default package, whose own folder is empty.
    pub fn around(&mut self, folder: &Path, files: &mut Files) -> Arc<Package> {
        if let Some(package) = self.by_folder.get(folder) {
            return package.clone();
        }
        let outer = match folder.parent() {
            Some(parent) => self.around(parent, files),
            None => Arc::default(),
        };
        let package = match read_manifest(folder, files) {
            Some(manifest) => Arc::new(Package {
                folder: folder.into(),
                // Cargo unifies a dependency's features across a workspace.
                scalar_math: outer.scalar_math || enables_scalar_math(&manifest),
                manifest,
            }),
            None => outer,
        };
        self.by_folder.insert(folder.into(), package.clone());
        package
    }
}

fn read_manifest(folder: &Path, files: &mut Files) -> Option<String> {
    let path = folder.join("Cargo.toml");
    // Reading a missing file would watch for it, in every folder up to the root.
    if !path.exists() {
        return None;
    }
    let source = files.read_text(&path, Role::Rust).ok()?;
    Some(source.text.clone())
}

fn enables_scalar_math(manifest: &str) -> bool {
    manifest.lines().any(|line| {
        let line = line.split('#').next().unwrap_or_default();
        line.contains("\"scalar-math\"")
            && line.trim_start().starts_with(['g', 'f', '"'])
            && !line.contains("glam/")
    })
}
