//! Holds the source to the rules in docs/code.md.

use std::path::{Path, PathBuf};

/// A module imports only from those before it.
const TOP_LEVEL: &[&str] = &[
    "seeds",
    "threads",
    "source",
    "diagnostic",
    "watch",
    "layout",
    "shader",
    "rust",
    "rewrite",
    "reload",
    "scene",
    "render",
    "app",
];

/// The same, for the modules inside `scene`.
const IN_SCENE: &[&str] = &[
    "lights",
    "config",
    "assets",
    "conventions",
    "contract",
    "plan",
    "analysis",
    "check",
];

/// Each crate or call that only some folders may name, with those folders.
const HOMES: &[(&str, &[&str])] = &[
    // A fix must not give a field a name that WGSL reserves, and naga has the list.
    ("naga::", &["shader", "rewrite", "layout/fix/shader"]),
    ("syn::", &["rust"]),
    ("notify::", &["watch"]),
    ("wgpu::", &["render", "app"]),
    ("winit::", &["app/window"]),
    ("egui::", &["app/window"]),
    ("print!", &["app"]),
    ("println!", &["app"]),
    ("stdout()", &["app"]),
    ("stderr()", &["app"]),
    ("::exit(", &["app"]),
];

struct SourceFile {
    /// From `src` on, and without the extension.
    path: PathBuf,
    /// Its lines of code, without the comments and without the tests.
    code: String,
}

impl SourceFile {
    fn all() -> Vec<Self> {
        let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut files = vec![];
        for entry in ignore::Walk::new(&src) {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(&src).unwrap().with_extension("");
            let is_test = name.iter().any(|part| part == "tests");
            if is_test || path.extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text
                .lines()
                .take_while(|line| !line.ends_with("mod tests {"));
            let code: Vec<_> = lines
                .filter(|line| !line.trim_start().starts_with("//"))
                .collect();
            files.push(Self {
                path: name,
                code: code.join("\n"),
            });
        }
        assert!(files.len() > TOP_LEVEL.len(), "the source was not found");
        files
    }

    /// The word after each `prefix` in the code. If a group such as `{a, b::C}` follows,
    /// this gives the first word of each path in the group.
    fn words_after(&self, prefix: &str) -> Vec<&str> {
        let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
        let mut words = vec![];
        for rest in self.code.split(prefix).skip(1) {
            let paths = match rest.strip_prefix('{') {
                Some(group) => group.split(';').next().unwrap().split(',').collect(),
                None => vec![rest],
            };
            for path in paths {
                words.push(path.trim_start().split(ends_word).next().unwrap());
            }
        }
        words
    }
}

/// Asserts that no module in `folder` names a later one through any of the `prefixes`.
fn assert_imports_go_one_way(folder: &str, order: &[&str], prefixes: &[&str]) {
    for file in SourceFile::all() {
        let Ok(inside) = file.path.strip_prefix(folder) else {
            continue;
        };
        let module = inside.iter().next().unwrap().to_str().unwrap();
        if ["lib", "main", "mod", "internals"].contains(&module) {
            continue;
        }
        let place = order.iter().position(|known| *known == module);
        let place = place.unwrap_or_else(|| panic!("give `{module}` a place in the order"));
        for imported in prefixes.iter().flat_map(|prefix| file.words_after(prefix)) {
            let is_later = order[place + 1..].contains(&imported);
            assert!(!is_later, "{} imports `{imported}`", file.path.display());
        }
    }
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    assert_imports_go_one_way("", TOP_LEVEL, &["crate::"]);
}

#[test]
fn the_parts_of_a_scene_import_only_from_those_before_them() {
    assert_imports_go_one_way("scene", IN_SCENE, &["crate::scene::", "use super::"]);
}

#[test]
fn each_outside_vocabulary_stays_in_its_home() {
    for file in SourceFile::all() {
        for (name, homes) in HOMES {
            let is_at_home = homes.iter().any(|home| file.path.starts_with(home));
            assert!(
                is_at_home || !file.code.contains(name),
                "{} has `{name}`",
                file.path.display()
            );
        }
    }
}

#[test]
fn the_code_that_reloads_and_draws_names_no_kind_of_preview() {
    for file in SourceFile::all() {
        if file.path.starts_with("reload") || file.path.starts_with("render") {
            let code = file.code.to_lowercase();
            let names_one = code.contains("twin") || code.contains("draft");
            assert!(!names_one, "{}", file.path.display());
        }
    }
}
