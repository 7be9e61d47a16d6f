//! Whole searches, in projects that are only in memory.

use std::path::Path;
use std::sync::Arc;

use super::{Index, Search};
use crate::rust::types::{Package, ProjectFile, RustFile};
use crate::shader::{WgslStruct, declared_structs};
use crate::source::Source;

const SHADER: &str = "/work/app/shaders/sky.wgsl";
const LOADS_SHADER: &str = "const S: &str = include_str!(\"../shaders/sky.wgsl\");";
const SUN: &str = "#[repr(C)] struct Sun { power: f32, angle: f32 }";
/// It has nothing but its name in common with the shader's struct.
const OTHER_SUN: &str = "#[repr(C)] struct Sun { a: f32, b: f32, c: f32 }";

/// A workspace in `/work`. The first folder of each path is a package with this manifest.
fn workspace(manifest: &str, files: &[(&str, &str)]) -> Index {
    let project_file = |(path, text): &(&str, &str)| {
        let (package, _) = path.split_once('/').unwrap();
        let path = Path::new("/work").join(path);
        ProjectFile {
            content: Arc::new(RustFile::scan(&Source::new(&path, *text)).unwrap()),
            package: Arc::new(Package {
                folder: Path::new("/work").join(package),
                manifest: manifest.into(),
                ..Package::default()
            }),
            canonical_path: path.into(),
            is_named: false,
        }
    };
    Index::new(files.iter().map(project_file).collect(), vec![])
}

fn wgsl_sun() -> WgslStruct {
    declared_structs(&Source::new(
        SHADER,
        "struct Sun { power: f32, angle: f32 }",
    ))
    .remove(0)
}

/// The files of the candidates for `Sun`, after the word `sure` or `doubtful`.
fn candidates_in(index: &Index) -> String {
    let Some(found) = Search::new(index, Path::new(SHADER)).by_likeness(&wgsl_sun()) else {
        return "none".into();
    };
    let mut words = vec![if found.is_sure { "sure" } else { "doubtful" }];
    for id in found.ids {
        let file_name = index.file(id.file).canonical_path.file_name().unwrap();
        words.push(file_name.to_str().unwrap());
    }
    words.join(" ")
}

fn candidates(files: &[(&str, &str)]) -> String {
    candidates_in(&workspace("", files))
}

#[test]
fn a_struct_with_nothing_in_common_is_no_candidate() {
    let moon = "#[repr(C)] struct Moon { phase: f32 }";
    assert_eq!(candidates(&[("app/src/a.rs", moon)]), "none");
}

#[test]
fn structs_that_nothing_tells_apart_are_all_candidates() {
    let files = [("app/src/a.rs", SUN), ("app/src/b.rs", SUN)];
    assert_eq!(candidates(&files), "sure a.rs b.rs");
}

#[test]
fn a_loader_wins_over_a_nearer_file() {
    let loader = format!("{LOADS_SHADER} {SUN}");
    let files = [("app/shaders/a.rs", SUN), ("app/src/b.rs", &loader)];
    assert_eq!(candidates(&files), "sure b.rs");
}

#[test]
fn a_string_with_another_folder_makes_no_loader() {
    let other = format!("const S: &str = include_str!(\"old/sky.wgsl\"); {SUN}");
    let files = [("app/shaders/a.rs", SUN), ("app/src/b.rs", &other)];
    assert_eq!(candidates(&files), "sure a.rs");
}

#[test]
fn a_file_that_is_named_like_the_shader_breaks_a_tie() {
    let files = [("app/src/a.rs", SUN), ("app/src/sky.rs", SUN)];
    assert_eq!(candidates(&files), "sure sky.rs");
}

#[test]
fn a_sure_candidate_wins_over_a_nearer_doubtful_one() {
    let files = [("app/shaders/a.rs", OTHER_SUN), ("app/src/b.rs", SUN)];
    assert_eq!(candidates(&files), "sure b.rs");
}

#[test]
fn a_name_alone_is_sure_only_where_the_shader_is_loaded() {
    assert_eq!(candidates(&[("app/src/a.rs", OTHER_SUN)]), "doubtful a.rs");
    let loader = format!("{LOADS_SHADER} {OTHER_SUN}");
    assert_eq!(candidates(&[("app/src/a.rs", &loader)]), "sure a.rs");
}

#[test]
fn another_package_is_sure_only_if_the_manifest_names_it() {
    let files = [("app/src/main.rs", ""), ("shared/src/lib.rs", SUN)];
    assert_eq!(candidates(&files), "doubtful lib.rs");
    let depending = workspace("[dependencies]\nshared = '1'", &files);
    assert_eq!(candidates_in(&depending), "sure lib.rs");
}

#[test]
fn a_struct_with_no_layout_attribute_is_found_only_when_asked_for() {
    let ordinary = "struct GpuSun { power: f32, angle: f32 }";
    let index = workspace("", &[("app/src/a.rs", ordinary)]);
    assert_eq!(candidates_in(&index), "none");
    let found = Search::new(&index, Path::new(SHADER)).without_layout_attribute(&wgsl_sun());
    assert_eq!(index.project.name(found.unwrap()), "GpuSun");
}
