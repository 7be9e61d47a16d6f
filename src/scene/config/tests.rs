//! What each key reads as, and the error for each mistake.

use wgpu_types::{AddressMode, FilterMode};

use super::*;
use crate::diagnostic::{Code, Diagnostic, Note};

#[track_caller]
fn read(ron: &str) -> Config {
    Config::read(&Source::new("scenes/s.ron", ron)).unwrap()
}

#[track_caller]
fn ron_error(text: &str) -> Diagnostic {
    Config::read(&Source::new("s.ron", text)).unwrap_err()
}

#[track_caller]
fn json_error(text: &str) -> Diagnostic {
    Config::read(&Source::new("s.json", text)).unwrap_err()
}

#[track_caller]
fn help(error: &Diagnostic) -> &str {
    match &error.notes[..] {
        [Note::Help(fix)] => &fix.advice,
        _ => panic!("expected one help line in {error}"),
    }
}

#[test]
fn none_keeps_the_default_and_does_not_count_as_given() {
    let config = read("(ambient: None)");
    assert_eq!(config.ambient, None);
    assert_eq!(config.keys.span("ambient"), None);
}

#[test]
fn an_unknown_key_that_is_like_no_other_gets_the_list_of_keys() {
    let error = ron_error("(camera: (zoom: 2))");
    assert_eq!(
        help(&error),
        "the choices are `position`, `target` and `fov_degrees`"
    );
}

#[test]
fn an_unknown_key_is_reported_before_a_wrong_value() {
    let error = ron_error("(lights: 1, loop_budgit: 1)");
    assert_eq!(help(&error), "did you mean `loop_budget`?");
}

#[test]
fn a_compute_pass_has_no_keys_for_drawing() {
    let error = ron_error(r#"(passes: [(compute: "step", blend: "add")])"#);
    assert_eq!(error.message, "unknown key `blend`");
}

#[test]
fn a_misspelt_compute_is_suggested() {
    let error = ron_error(r#"(passes: [(compte: "step")])"#);
    assert_eq!(help(&error), "did you mean `compute`?");
}

#[test]
fn a_choice_may_be_written_as_a_rust_variant() {
    let config = read(r#"(passes: [(vertex: "vs", topology: LineStrip)])"#);
    let expected = wgpu_types::PrimitiveTopology::LineStrip;
    assert_eq!(config.passes[0].topology, Some(expected));
}

#[test]
fn srgb_false_leaves_a_hex_colour_unconverted_wherever_it_stands() {
    let config = read(r##"(lights: [(color: "#333")], srgb: false)"##);
    assert_eq!(config.lights_or_default()[0].color, glam::Vec3::splat(0.2));
}

#[test]
fn a_stage_names_a_file_an_entry_point_or_both() {
    for (text, file, entry) in [
        ("main", None, Some("main")),
        ("a.wgsl", Some("scenes/a.wgsl"), None),
        ("a.wgsl:main", Some("scenes/a.wgsl"), Some("main")),
    ] {
        let config = read(&format!(r#"(passes: [(fragment: "{text}")])"#));
        let stage = config.passes[0].fragment.as_ref().unwrap();
        assert_eq!(stage.file.as_deref(), file.map(Path::new), "{text}");
        assert_eq!(stage.entry.as_deref(), entry, "{text}");
    }
}

#[track_caller]
fn texture(text: &str) -> TextureConfig {
    let mut config = read(&format!(r#"(textures: {{"t": {text}}})"#));
    config.textures.remove(0).settings
}

#[track_caller]
fn source(text: &str) -> TextureSourceKey {
    texture(text).source.unwrap().key()
}

#[test]
fn text_as_a_texture_is_a_pattern_a_file_or_else_a_pass() {
    assert_eq!(source(r#""flat_normal""#), TextureSourceKey::FlatNormal);
    assert_eq!(
        source(r#""a.png""#),
        TextureSourceKey::Files(vec!["scenes/a.png".into()])
    );
    assert_eq!(source(r#""scene""#), TextureSourceKey::Pass("scene".into()));
}

#[test]
fn a_pattern_in_a_newtype_is_not_taken_for_a_file() {
    assert_eq!(
        source(r#"(pattern: Kind("noise"))"#),
        TextureSourceKey::Noise
    );
}

#[test]
fn the_key_of_a_source_does_not_depend_on_its_place() {
    assert_eq!(source(r#""a.png""#), source(r#"(file: "a.png")"#));
}

#[test]
fn a_hex_colour_and_the_same_numbers_are_different_sources() {
    assert_ne!(source(r##""#fff""##), source("(1, 1, 1)"));
}

#[test]
fn a_texture_has_one_source() {
    let error = ron_error(r#"(textures: {"t": (file: "a.png", pass: "scene")})"#);
    assert_eq!(error.message, "a texture has one source");
}

#[test]
fn shared_texture_settings_fill_the_gaps_in_those_of_a_pass() {
    let shared = texture(r#"(file: "a.png", filter: "nearest", wrap: "mirror")"#);
    let sampler = texture(r#"(wrap: "clamp")"#).over(shared).sampler;
    assert_eq!(sampler.filter, Some(FilterMode::Nearest));
    assert_eq!(sampler.wrap, Some(AddressMode::ClampToEdge));
}

#[test]
fn shared_texture_settings_do_not_apply_to_another_source() {
    let shared = texture(r#"(file: "a.png", filter: "nearest")"#);
    assert_eq!(texture(r#""b.png""#).over(shared).sampler.filter, None);
}

#[test]
fn a_config_is_looked_for_as_ron_and_then_as_json() {
    let expected = [
        "shaders/a.ron",
        "config/a.ron",
        "shaders/a.json",
        "config/a.json",
    ];
    assert_eq!(
        candidate_paths(Path::new("shaders/a.wgsl")),
        expected.map(PathBuf::from)
    );
}

#[test]
fn a_bare_file_name_has_its_config_folder_one_up() {
    assert_eq!(
        candidate_paths(Path::new("a.wgsl"))[1],
        Path::new("../config/a.ron")
    );
}

#[test]
fn a_light_needs_a_direction() {
    assert_eq!(
        ron_error("(\nlights: [(direction: (0, 0, 0))])").short(),
        "s.ron:2:22: error[config-value]: a light's direction cannot be zero"
    );
}

#[test]
fn nan_is_refused() {
    assert_eq!(
        ron_error("(\nambient: NaN)").short(),
        "s.ron:2:10: error[config-value]: `NaN` is not a finite number"
    );
}

#[test]
fn infinity_is_refused() {
    assert_eq!(
        ron_error("(\nambient: -inf)").short(),
        "s.ron:2:10: error[config-value]: `-inf` is not a finite number"
    );
}

#[test]
fn a_number_too_large_for_an_f32_is_refused() {
    assert_eq!(
        json_error("{\n\"ambient\": 1e39}").short(),
        "s.json:2:12: error[config-value]: `1e39` is not a finite number"
    );
}

#[test]
fn a_number_in_quotes_is_refused() {
    assert_eq!(
        json_error("{\n\"ambient\": \"0.1\"}").short(),
        "s.json:2:12: error[config-type]: expected a number, found text"
    );
}

#[test]
fn two_numbers_are_not_a_colour() {
    assert_eq!(
        ron_error("(\nlights: [(color: (1, 1))])").short(),
        "s.ron:2:18: error[config-type]: expected a colour, \
         as three numbers or \"#rrggbb\", found a list of 2 values"
    );
}

#[test]
fn two_hex_digits_are_not_a_colour() {
    assert_eq!(
        ron_error("(\nbackground: \"#12\")").short(),
        "s.ron:2:13: error[config-value]: `#12` is not a colour"
    );
}

#[test]
fn a_key_may_not_be_given_twice() {
    assert_eq!(
        ron_error("(ambient: 1,\nambient: 2)").short(),
        "s.ron:2:1: error[config-key]: `ambient` is given twice"
    );
}

#[test]
fn the_camera_may_not_stand_on_its_target() {
    assert_eq!(
        ron_error("(\ncamera: (position: (0, 0, 0)))").short(),
        "s.ron:2:9: error[config-value]: the camera has no direction to look in"
    );
}

#[test]
fn a_grid_has_at_most_a_million_instances() {
    assert_eq!(
        ron_error("(\ngrid: (count: (1000, 1000, 2)))").short(),
        "s.ron:2:15: error[config-value]: the grid has more than 1000000 instances"
    );
}

#[test]
fn a_pass_has_at_most_four_million_workgroups() {
    read(r#"(passes: [(compute: "step", workgroups: (2048, 2048))])"#);
    let error = ron_error(r#"(passes: [(compute: "step", workgroups: (2048, 2049))])"#);
    assert_eq!(help(&error), "lower its counts");
}

#[test]
fn an_empty_config_is_refused() {
    assert_eq!(
        ron_error("// nothing").short(),
        "s.ron:1:1: error[config-syntax]: the config is empty"
    );
}

#[test]
fn a_missing_comma_is_a_syntax_error_in_either_language() {
    assert_eq!(
        ron_error("(ambient: 1\nsrgb: true)").code,
        Code::ConfigSyntax
    );
    assert_eq!(
        json_error("{\"ambient\": 1\n\"srgb\": true}").code,
        Code::ConfigSyntax
    );
}
