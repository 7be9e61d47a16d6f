//! Uniforms, storage buffers, overrides and vertex inputs, as a shader gets them.

use crate::support::*;

#[cfg(feature = "gpu")]
mod drawn;

#[cfg(feature = "gpu")]
pub use drawn::assert_on_gpu;

fn counter() -> String {
    let declarations = "struct M { count: u32 }\n@group(0) @binding(0) var<uniform> m: M;";
    fragment(declarations, "return vec4f(f32(m.count));")
}

#[test]
fn a_value_that_does_not_fit_points_at_both_files() {
    let expected = r#"error[config-type]: expected a whole number from 0 to 4294967295, found `-1.5`
 --> s.ron:1:26
  |
1 | (uniforms: {"m": (count: -1.5)})
  |                          ^^^^ write a whole number from 0 to 4294967295 here
  |
 ::: s.wgsl:1:12
  |
1 | struct M { count: u32 }
  |            ----- it fills this u32

1 shader: 1 error, 0 warnings
"#;
    let project = Project::with(&counter(), r#"(uniforms: {"m": (count: -1.5)})"#);
    assert_eq!(project.run("check s.wgsl").stdout, expected);
}

#[test]
fn a_value_for_an_unknown_buffer_is_a_warning() {
    let output = Project::with(&counter(), r#"(uniforms: {"mm": 1})"#).run("check s.wgsl");
    output.expect(
        0,
        "warning[config-unused]: no shader has a buffer named `mm`",
    );
}

#[test]
fn a_matrix_cannot_be_shown() {
    let shader = fragment("", "let m = mat2x2f(p.xy, p.zw); // @show\nreturn p;");
    let output = Project::with(&shader, "()").run("check s.wgsl");
    output.expect(1, "`m` cannot be shown");
}
