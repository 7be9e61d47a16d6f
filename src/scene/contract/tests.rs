//! The contract, on shaders and configs that are only in memory.

use std::path::Path;

use super::*;
use crate::diagnostic::{Code, Fix, Note};
use crate::shader::Capabilities;
use crate::source::{Files, Role, Source};

const LIGHT: &str = "direction: vec3f, color: vec3f";
const UNIFORMS: &str = "lights: array<Light, 3>, ambient: f32";
const MAIN: &str = "shaders/main.wgsl";

fn structs(light: &str, uniforms: &str) -> String {
    format!("struct Light {{ {light} }}\nstruct LightUniforms {{ {uniforms} }}\n")
}

/// A shader with these `declarations`, whose lights have the type `array`.
fn shader(declarations: &str, array: &str) -> String {
    let structs = structs(LIGHT, &format!("lights: {array}, ambient: f32"));
    format!("{declarations}\n{structs}@group(0) @binding(0) var<uniform> u: LightUniforms;")
}

/// Checks [`MAIN`] against a config with so many lights.
fn check_files(shaders: &[(&str, &str)], lights: usize) -> Result<Contract> {
    let mut files = Files::default();
    for (path, text) in shaders {
        files.provide(Path::new(path), Role::Shader, text);
    }
    let shader = Shader::load(Path::new(MAIN), &mut files, &Capabilities::desktop()).unwrap();
    let list = "(direction: (0, -1, 0), color: (1, 1, 1)),".repeat(lights);
    let config = Config::read(&Source::new("main.ron", format!("(lights: [{list}])"))).unwrap();
    check_shader(&shader, &config, None)
}

fn is_kept(wgsl: &str, lights: usize) -> bool {
    matches!(check_files(&[(MAIN, wgsl)], lights), Ok(Contract::Kept(_)))
}

#[track_caller]
fn error_of(wgsl: &str, lights: usize) -> Diagnostic {
    check_files(&[(MAIN, wgsl)], lights)
        .err()
        .expect("an error")
}

#[track_caller]
fn first_fix(error: &Diagnostic) -> &Fix {
    let fix = error.notes.iter().find_map(|note| match note {
        Note::Help(fix) => Some(fix),
        _ => None,
    });
    fix.expect("a help line")
}

/// The shader after the fix for five lights, which must then keep the contract.
#[track_caller]
fn fixed_for_five(wgsl: &str) -> String {
    let fixed = first_fix(&error_of(wgsl, 5)).apply_to(Path::new(MAIN));
    let fixed = fixed.expect("an edit");
    assert!(is_kept(&fixed, 5), "{fixed}");
    fixed
}

#[test]
fn a_single_light_of_that_name_is_not_held_to_the_contract() {
    let outcome = check_files(&[(MAIN, "struct LightUniforms { color: vec3f }")], 3);
    assert!(matches!(outcome, Ok(Contract::DoesNotApply)));
}

#[test]
fn fewer_lights_fit_an_array_of_three_and_no_other() {
    assert!(is_kept(&shader("", "array<Light, 3>"), 2));
    assert!(is_kept(&shader("", "array<Light, 3>"), 0));
    assert!(!is_kept(&shader("", "array<Light, 4>"), 2));
}

#[test]
fn a_wrong_length_is_placed_at_its_constant_by_that_name() {
    let error = error_of(&shader("const LAMPS = 3;", "array<Light, LAMPS>"), 5);
    let place = &error.labels[0].span;
    assert_eq!((place.text(), place.line_and_column()), ("LAMPS", (1, 7)));
    assert_eq!(
        first_fix(&error).advice,
        "change `LAMPS` to 5, or give the config 3 lights"
    );
}

#[test]
fn the_fix_changes_only_the_digits_of_the_constant() {
    let with = |value| {
        shader(
            &format!("const N: u32 = /* 3 */ {value};"),
            "array<Light, N,>",
        )
    };
    assert_eq!(fixed_for_five(&with("3u")), with("5u"));
}

#[test]
fn the_fix_follows_aliases_and_constants_to_the_number() {
    let with = |value| {
        let declarations = format!("const A = {value}; const B = A; alias All = array<Light, B>;");
        shader(&declarations, "All")
    };
    assert_eq!(fixed_for_five(&with(3)), with(5));
    assert_eq!(error_of(&with(3), 5).labels[0].span.text(), "A");
}

#[test]
fn the_fix_follows_an_import() {
    let main = shader("import package::counts::N;", "array<Light, N>");
    let counts = "shaders/counts.wgsl";
    let error = check_files(&[(MAIN, &main), (counts, "const N = 3;")], 5)
        .err()
        .unwrap();
    assert_eq!(
        first_fix(&error).apply_to(Path::new(counts)).unwrap(),
        "const N = 5;"
    );
}

#[test]
fn a_length_with_no_constant_is_fixed_in_place() {
    assert_eq!(
        fixed_for_five(&shader("", "array<Light, 3>")),
        shader("", "array<Light, 5>")
    );
}

#[test]
fn a_computed_constant_is_named_and_left_to_the_user() {
    let error = error_of(&shader("const N = 2 + 1;", "array<Light, N>"), 5);
    assert_eq!(error.labels[0].span.text(), "N");
    assert_eq!(first_fix(&error).edits, []);
}

#[test]
fn a_constant_that_is_only_part_of_the_length_is_not_blamed() {
    let error = error_of(&shader("const N = 2;", "array<Light, N + 1>"), 5);
    assert_eq!(error.labels[0].span.text(), "lights");
    assert_eq!(first_fix(&error).edits, []);
}

#[test]
fn the_config_is_never_asked_for_more_lights_than_it_can_have() {
    let error = error_of(&shader("const N = 20;", "array<Light, N>"), 5);
    assert_eq!(first_fix(&error).advice, "change `N` to 5");
    assert!(error.to_string().contains("holds 16 lights at most"));
}

/// Asserts the whole message, for structs with these members and three lights.
#[track_caller]
fn assert_differs(light: &str, uniforms: &str, wgsl_size: u64, cause: &str) {
    let sizes = match wgsl_size {
        112 => "differs between WGSL and Rust".to_owned(),
        size => format!("is {size} bytes in WGSL and 112 in Rust"),
    };
    let error = error_of(&structs(light, uniforms), 3);
    assert!(error.is_error());
    assert_eq!(error.code, Code::LayoutMismatch);
    assert_eq!(error.message, format!("`LightUniforms` {sizes}: {cause}"));
}

#[test]
fn a_field_in_the_padding_at_the_end_is_found() {
    let uniforms = "lights: array<Light, 3>, ambient: f32, gain: f32";
    assert_differs(LIGHT, uniforms, 112, "`gain` is only in WGSL");
}

#[test]
fn a_field_in_the_padding_of_a_light_is_found() {
    let light = "direction: vec3f, power: f32, color: vec3f";
    assert_differs(light, UNIFORMS, 112, "`power` is only in WGSL");
}

#[test]
fn a_missing_field_is_found() {
    assert_differs(
        LIGHT,
        "lights: array<Light, 3>",
        96,
        "`ambient` is only in Rust",
    );
}

#[test]
fn a_renamed_field_of_a_light_is_found() {
    let light = "direction: vec3f, colour: vec3f";
    assert_differs(light, UNIFORMS, 112, "`colour` is called `color` in Rust");
}

#[test]
fn a_renamed_array_is_found() {
    let uniforms = "lamps: array<Light, 3>, ambient: f32";
    assert_differs(LIGHT, uniforms, 112, "`lamps` is called `lights` in Rust");
}

#[test]
fn swapped_fields_of_a_light_are_found() {
    let light = "color: vec3f, direction: vec3f";
    assert_differs(light, UNIFORMS, 112, "`color` and `direction` are swapped");
}

#[test]
fn a_field_that_moves_before_the_array_is_found() {
    let uniforms = "ambient: f32, lights: array<Light, 3>";
    assert_differs(LIGHT, uniforms, 112, "`ambient` and `lights` are swapped");
}

#[test]
fn a_wider_vector_is_found() {
    let light = "direction: vec4f, color: vec3f";
    assert_differs(
        light,
        UNIFORMS,
        112,
        "`direction` is vec4<f32> against Vec3",
    );
}

#[test]
fn another_scalar_type_is_found() {
    let uniforms = "lights: array<Light, 3>, ambient: u32";
    assert_differs(LIGHT, uniforms, 112, "`ambient` is u32 against f32");
}

#[test]
fn a_longer_array_is_found() {
    let uniforms = "lights: array<Light, 4>, ambient: f32";
    assert_differs(LIGHT, uniforms, 144, "`lights` has 4 elements against 3");
}

#[test]
fn a_field_that_a_size_attribute_moves_is_found() {
    let light = "@size(32) direction: vec3f, color: vec3f";
    assert_differs(light, UNIFORMS, 160, "`color` is at byte 32 against 16");
}

#[test]
fn a_field_that_an_align_attribute_moves_is_found() {
    let uniforms = "lights: array<Light, 3>, @align(64) ambient: f32";
    assert_differs(LIGHT, uniforms, 192, "`ambient` is at byte 128 against 96");
}
