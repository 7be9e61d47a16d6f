//! What the keys of a config do, and the warnings for those that do nothing where they are.

#[cfg(feature = "gpu")]
mod effects;
mod warnings;

use crate::support::fragment;

/// A shader for two passes. `fs_first` returns `value` as an `output_type`. `fs_main`
/// returns `reading`, which may read that picture as `first` through the sampler `s`.
fn two_pass_shader(output_type: &str, value: &str, reading: &str) -> String {
    let declarations = format!(
        "@group(0) @binding(0) var first: texture_2d<f32>;
        @group(0) @binding(1) var s: sampler;
        @fragment fn fs_first(@builtin(position) p: vec4f) -> @location(0) {output_type} {{
            return {value};
        }}"
    );
    fragment(&declarations, &format!("return {reading};"))
}

/// The config for [`two_pass_shader`], with more keys in its first pass and at its top.
fn two_pass_config(first_pass_keys: &str, top_keys: &str) -> String {
    format!(
        r#"(
            srgb: false,
            passes: [
                (name: "first", fragment: "fs_first", {first_pass_keys}),
                (fragment: "fs_main"),
            ],
            {top_keys}
        )"#
    )
}
