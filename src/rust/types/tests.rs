//! From Rust source to a layout. Each test measures the struct `S` in a few small files.

use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::diagnostic::Code;
use crate::layout::Layout;
use crate::source::Source;

/// Measures `S` by its likeliest rules. `files` are paths with their texts.
fn measure_in(files: &[(&str, &str)]) -> Result<Arc<Layout>, Unknown> {
    let project_file = |(path, text): &(&str, &str)| ProjectFile {
        content: Arc::new(RustFile::scan(&Source::new(path, *text)).unwrap()),
        package: Arc::default(),
        canonical_path: Path::new(path).into(),
        is_named: false,
    };
    let project = Project::new(files.iter().map(project_file).collect());
    let id = project.find("S")[0];
    Measurer::new(&project).layout(id, project.rules(id)[0])
}

fn size(text: &str) -> u64 {
    measure_in(&[("lib.rs", text)]).unwrap().size
}

fn reason(text: &str) -> String {
    measure_in(&[("lib.rs", text)]).unwrap_err().reason
}

#[test]
fn repr_c_follows_align_and_packed() {
    assert_eq!(size("#[repr(C)] struct S { a: u8, b: u32 }"), 8);
    assert_eq!(size("#[repr(C, align(32))] struct S { a: u8, b: u32 }"), 32);
    assert_eq!(size("#[repr(C, packed)] struct S { a: u8, b: u32 }"), 5);
}

#[test]
fn the_attributes_of_encase_count_in_both_spellings() {
    assert_eq!(
        size("#[derive(ShaderType)] struct S { #[size(20)] a: u32 }"),
        20
    );
    assert_eq!(
        size("#[derive(ShaderType)] struct S { #[shader(align(16))] a: u32 }"),
        16
    );
}

#[test]
fn a_length_may_be_a_sum_of_constants_and_sizes() {
    let text = "const N: usize = 1 << 2; #[repr(C)] struct S([u8; N + size_of::<u16>()]);";
    assert_eq!(size(text), 6);
}

#[test]
fn generic_parameters_take_their_arguments_or_their_defaults() {
    let text = "#[repr(C)] struct Row<T, const N: usize = 3>([T; N]);
        #[repr(C)] struct S { a: Row<u8>, b: Row<u8, 7> }";
    assert_eq!(size(text), 10);
}

#[test]
fn an_enum_is_its_integer() {
    assert_eq!(size("#[repr(u16)] enum E { A } #[repr(C)] struct S(E);"), 2);
}

#[test]
fn a_macro_adds_its_attributes_to_the_struct_in_its_call() {
    let text = "macro_rules! gpu { ($item:item) => { #[repr(C, align(16))] $item } }
        gpu! { struct S { a: u32 } }";
    assert_eq!(size(text), 16);
}

#[test]
fn a_bevy_material_is_the_fields_of_one_binding() {
    let text = "#[derive(AsBindGroup)] struct S {
        #[uniform(0)] a: f32, #[texture(1)] image: Handle, #[uniform(0)] b: f32 }";
    assert_eq!(size(text), 8);
}

#[test]
fn a_path_picks_between_two_types_of_one_name() {
    let files = [
        ("src/lib.rs", "use crate::wide::T; #[repr(C)] struct S(T);"),
        ("src/narrow.rs", "pub type T = u8;"),
        ("src/wide.rs", "pub type T = u64;"),
    ];
    assert_eq!(measure_in(&files).unwrap().size, 8);
}

#[test]
fn a_library_type_is_followed_through_an_exported_glob() {
    let files = [
        (
            "src/lib.rs",
            "use crate::math::*; #[repr(C)] struct S(Vec3);",
        ),
        ("src/math.rs", "pub use glam::*;"),
    ];
    assert_eq!(measure_in(&files).unwrap().size, 12);
}

#[test]
fn a_new_name_for_the_module_itself_is_no_type() {
    assert_eq!(
        reason("use self as here; #[repr(C)] struct S(here);"),
        "`here` is not defined in the Rust source, or in a crate that wgslive knows"
    );
}

#[test]
fn two_definitions_that_differ_are_not_chosen_between() {
    assert_eq!(
        reason("#[cfg(a)] type T = u8; #[cfg(b)] type T = u32; #[repr(C)] struct S(T);"),
        "`T` has several definitions that differ"
    );
}

#[test]
fn a_conditional_field_has_no_layout() {
    assert_eq!(
        reason("#[repr(C)] struct S { #[cfg(a)] b: u32 }"),
        "the field `b` is under `#[cfg]`"
    );
}

#[test]
fn a_struct_that_holds_itself_has_no_layout() {
    assert_eq!(
        reason("#[repr(C)] struct S(S);"),
        "types nest more than 64 deep"
    );
}

#[test]
fn the_first_line_of_a_script_is_skipped() {
    assert_eq!(size("#!/usr/bin/env cargo\n#[repr(C)] struct S(u32);"), 4);
}

#[test]
fn a_chain_that_would_overflow_the_stack_is_refused() {
    let text = format!("const N: usize = {}1;", "1 + ".repeat(6000));
    let refusal = RustFile::scan(&Source::new("lib.rs", text)).unwrap_err();
    assert_eq!(refusal.code, Code::LayoutRustLimit);
}

#[test]
fn the_names_of_shader_files_are_collected() {
    let text = r#"fn f() { load("a.wgsl", "b.png", include_str!("c.frag")); }"#;
    let file = RustFile::scan(&Source::new("lib.rs", text)).unwrap();
    assert_eq!(file.shader_paths, ["a.wgsl", "c.frag"]);
}
