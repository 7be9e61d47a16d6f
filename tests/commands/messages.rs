//! Warnings about a shader reach the user of each command. The wording of each message is
//! tested beside its code, in `src/shader`.

use crate::support::*;

fn project_with_misspelt_annotation() -> Project {
    let uniform = "struct U {\n    level: f32, // @defalt(0.5)\n}\n\
                   @group(0) @binding(0) var<uniform> u: U;";
    Project::with(&fragment(uniform, "return p * u.level;"), "()")
}

#[test]
fn a_misspelt_annotation_is_a_warning_in_check() {
    project_with_misspelt_annotation()
        .run("check s.wgsl --format short")
        .expect(0, "s.wgsl:2:20: warning[annotation]: `@defalt`");
}

#[cfg(feature = "gpu")]
#[test]
fn a_misspelt_annotation_is_a_warning_in_render() {
    project_with_misspelt_annotation()
        .run("render s.wgsl -o out.png --size 8x8")
        .expect(0, "did you mean `@default`?");
}
