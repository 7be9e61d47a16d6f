//! What a Cargo.toml says about its package.
//!
//! A workspace may have hundreds of manifests, and few of them matter to an audit. So a
//! manifest is parsed only when a question needs it. One with a mistake in it is read as
//! far as it makes sense, since Cargo will report the mistake.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::types::Package;
use crate::source::{Files, Role};

/// The feature of glam that takes the SIMD alignment away from its types.
const SCALAR_MATH: &str = "scalar-math";

const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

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

fn parse(manifest: &str) -> DeValue<'_> {
    let (table, _mistakes) = DeTable::parse_recoverable(manifest);
    DeValue::Table(table.into_inner())
}

/// Whether `scalar-math` is a default feature, or is asked of a dependency. The
/// dependency need not be glam, since the crates that wrap glam pass the feature on.
fn enables_scalar_math(manifest: &str) -> bool {
    if !manifest.contains(SCALAR_MATH) {
        return false;
    }
    let root = parse(manifest);
    let by_default = child(&root, "features").and_then(|features| child(features, "default"));
    by_default.is_some_and(lists_scalar_math)
        || dependencies(&root)
            .into_iter()
            .filter_map(|dependency| child(dependency, "features"))
            .any(lists_scalar_math)
}

/// Whether an array of features has `scalar-math`, bare or as in `glam/scalar-math`.
fn lists_scalar_math(features: &DeValue) -> bool {
    let Some(features) = features.as_array() else {
        return false;
    };
    features
        .iter()
        .filter_map(|feature| feature.get_ref().as_str())
        .any(|feature| feature.rsplit('/').next() == Some(SCALAR_MATH))
}

/// Every dependency of the package, of the workspace, and of each `[target.'cfg(..)']`.
fn dependencies<'a, 'text>(root: &'a DeValue<'text>) -> Vec<&'a DeValue<'text>> {
    let mut sections = vec![root];
    if let Some(workspace) = child(root, "workspace") {
        sections.push(workspace);
    }
    if let Some(targets) = child(root, "target") {
        sections.extend(children(targets));
    }
    let mut dependencies = vec![];
    for section in sections {
        for name in DEPENDENCY_TABLES {
            if let Some(table) = child(section, name) {
                dependencies.extend(children(table));
            }
        }
    }
    dependencies
}

fn child<'a, 'text>(table: &'a DeValue<'text>, key: &str) -> Option<&'a DeValue<'text>> {
    Some(table.get(key)?.get_ref())
}

fn children<'a, 'text>(table: &'a DeValue<'text>) -> impl Iterator<Item = &'a DeValue<'text>> {
    let entries = table.as_table().into_iter().flatten();
    entries.map(|(_, value)| value.get_ref())
}

/// The words in a manifest's keys and strings, which tell what packages it can use.
///
/// Its dependencies alone would not. A package that reaches another through a third often
/// names it only in a feature, a path or the members of a workspace.
pub(super) struct ManifestWords(HashSet<String>);

impl ManifestWords {
    pub fn of(manifest: &str) -> Self {
        let mut words = Self(HashSet::new());
        words.add_value(&parse(manifest));
        words
    }

    /// Whether a word names the package in the folder `folder_name`. A package's name
    /// often has a prefix that its folder lacks, as `iced_wgpu` in `wgpu` has.
    pub fn names_package_in(&self, folder_name: &str) -> bool {
        self.0.iter().any(|word| {
            word.strip_suffix(folder_name)
                .is_some_and(|prefix| prefix.is_empty() || prefix.ends_with(['_', '-']))
        })
    }

    fn add_value(&mut self, value: &DeValue) {
        match value {
            DeValue::String(text) => self.add_text(text),
            DeValue::Array(items) => {
                for item in items.iter() {
                    self.add_value(item.get_ref());
                }
            }
            DeValue::Table(entries) => {
                for (key, value) in entries {
                    self.add_text(key.get_ref());
                    self.add_value(value.get_ref());
                }
            }
            DeValue::Integer(_)
            | DeValue::Float(_)
            | DeValue::Boolean(_)
            | DeValue::Datetime(_) => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        let ends_word = |c: char| !c.is_alphanumeric() && c != '_' && c != '-';
        self.0.extend(text.split(ends_word).map(str::to_owned));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalar_math_is_found_in_every_form_of_dependency() {
        for manifest in [
            "[dependencies]\nglam = { version = '1', features = ['scalar-math'] }",
            "[dependencies.glam]\nfeatures = [\n  'bytemuck', 'scalar-math',\n]",
            "[dependencies]\nmath = { package = 'glam', features = ['scalar-math'] }",
            "[workspace.dependencies]\nglam.features = ['scalar-math']",
            "[target.'cfg(unix)'.dependencies]\nglam.features = ['scalar-math']",
        ] {
            assert!(enables_scalar_math(manifest), "{manifest}");
        }
    }

    #[test]
    fn a_feature_of_the_package_enables_scalar_math_only_if_it_is_a_default() {
        assert!(enables_scalar_math(
            "[features]\ndefault = ['glam/scalar-math']"
        ));
        assert!(!enables_scalar_math("[features]\nfast = [\"scalar-math\"]"));
    }

    #[test]
    fn a_comment_does_not_enable_scalar_math() {
        assert!(!enables_scalar_math(
            "[dependencies]\nglam = '1' # \"scalar-math\""
        ));
    }

    #[test]
    fn a_mistake_elsewhere_in_the_manifest_hides_nothing() {
        let manifest = "[dependencies]\nglam.features = ['scalar-math']\nhalf_typed =\n";
        assert!(enables_scalar_math(manifest));
    }

    #[test]
    fn a_package_is_named_by_a_dependency_a_path_or_a_feature() {
        for manifest in [
            "[dependencies]\nshared = '1'",
            "[dependencies]\ncommon = { path = '../shared' }",
            "[features]\nlit = ['engine/shared']",
        ] {
            assert!(
                ManifestWords::of(manifest).names_package_in("shared"),
                "{manifest}"
            );
        }
    }

    #[test]
    fn a_package_may_have_a_prefix_that_its_folder_lacks() {
        let words = ManifestWords::of("[dependencies]\ngame_core = '1'\nunshared = '1'");
        assert!(words.names_package_in("core"));
        assert!(!words.names_package_in("shared"));
    }

    #[test]
    fn a_comment_names_no_package() {
        assert!(!ManifestWords::of("[dependencies]\n# shared = '1'").names_package_in("shared"));
    }
}
