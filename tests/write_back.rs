//! Saving the panel's values into the config file on the disk. How the text itself
//! changes is tested beside `scene::config::edit`.

#![cfg(feature = "gpu")]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use wgslive::internals::{ColorSpace, File, Key, Setting, Source, Tuning, write_back};

use crate::support::*;

/// A path with dots between its keys, such as `lights.0.color`.
fn path(text: &str) -> Vec<Key> {
    let key = |step: &str| match step.parse() {
        Ok(index) => Key::Index(index),
        Err(_) => Key::from(step),
    };
    text.split('.').map(key).collect()
}

/// The panel after it has loaded the config `name`, if there is one, and made `changes`.
fn tuned(project: &Project, name: &str, changes: &[(&str, f32)]) -> Tuning {
    let mut tuning = Tuning::default();
    if let Ok(bytes) = fs::read(project.path(name)) {
        let file = File {
            path: name.into(),
            bytes,
        };
        tuning.merge(Some(&file.decode().unwrap()));
    }
    for &(place, value) in changes {
        tuning.set(&path(place), Setting::Float(value));
    }
    tuning
}

/// Saves every change, and gives the places that an edit of the file has overruled.
fn save(project: &Project, name: &str, tuning: &mut Tuning) -> Result<Vec<String>, String> {
    write_back::save(&project.path(name), tuning, |_| true)
}

#[track_caller]
fn change_and_save(project: &Project, name: &str, changes: &[(&str, f32)]) {
    save(project, name, &mut tuned(project, name, changes)).unwrap();
}

#[test]
fn new_keys_follow_the_files_style() {
    let old = r##"(
    ambient: 0.1, // dim
    background: "#000000",
)
"##;
    let new = r##"(
    ambient: 0.1, // dim
    background: "#ff0000",
    uniforms: {
        "look": (
            melt: 0.5,
        ),
    },
)
"##;
    let project = Project::new(&[("s.ron", &old.replace('\n', "\r\n"))]);
    let mut tuning = tuned(&project, "s.ron", &[("uniforms.look.melt", 0.5)]);
    let red = Setting::Color(vec![1.0, 0.0, 0.0], ColorSpace::Linear);
    tuning.set(&path("background"), red);
    save(&project, "s.ron", &mut tuning).unwrap();
    assert_eq!(project.read("s.ron"), new.replace('\n', "\r\n"));
}

/// The config `name`, which holds `old`, after the key `ambient` is added to it.
#[track_caller]
fn with_ambient_added(name: &str, old: &str) -> String {
    let project = Project::new(&[(name, old)]);
    change_and_save(&project, name, &[("ambient", 0.5)]);
    project.read(name)
}

#[test]
fn a_block_comment_stays_with_its_entry_wherever_the_comma_is() {
    assert_eq!(
        with_ambient_added("s.ron", "(srgb: true /* as ever */)"),
        "(srgb: true /* as ever */, ambient: 0.5)"
    );
    assert_eq!(
        with_ambient_added("s.ron", "(srgb: true /* as ever */,)"),
        "(srgb: true /* as ever */, ambient: 0.5)"
    );
    assert_eq!(
        with_ambient_added("s.ron", "(srgb: true, /* as ever */)"),
        "(srgb: true, /* as ever */ ambient: 0.5)"
    );
}

#[test]
fn a_line_comment_does_not_swallow_a_new_key() {
    assert_eq!(
        with_ambient_added("s.ron", "(srgb: true // as ever\n)"),
        "(srgb: true, // as ever\nambient: 0.5)"
    );
    assert_eq!(
        with_ambient_added("s.ron", "(srgb: true, // as ever\n)"),
        "(srgb: true, // as ever\nambient: 0.5)"
    );
    assert_eq!(
        with_ambient_added("s.json", "{\"srgb\": true // as ever\n}"),
        "{\"srgb\": true, // as ever\n\"ambient\": 0.5}"
    );
}

#[test]
fn a_hex_colour_from_the_panel_is_written_as_the_shader_gets_it() {
    let shader = fragment(
        "@group(0) @binding(0) var<uniform> tint: vec3f;",
        "return vec4f(tint, 1);",
    );
    for (srgb, hex) in [(true, "#bc0000"), (false, "#800000")] {
        let config = format!(r##"(srgb: {srgb}, uniforms: {{"tint": "#000000"}})"##);
        let plan = crate::properties::analyse(&shader, &config).plan.unwrap();
        let control = plan.facts.inputs[0].control.as_ref().unwrap();
        let project = Project::with(&shader, &config);
        let mut tuning = tuned(&project, "s.ron", &[]);
        tuning.set(&control.path, control.setting(&[0.5, 0.0, 0.0]));
        save(&project, "s.ron", &mut tuning).unwrap();
        assert_eq!(project.read("s.ron"), config.replace("#000000", hex));
    }
}

/// Saves a config that is stored by `encode` and reached through a symbolic link.
#[track_caller]
fn assert_encoding_link_and_permissions_stay(encode: fn(&str) -> Vec<u8>) {
    let project = Project::new(&[]);
    let real_file = project.path("real/s.ron");
    project.write("real/s.ron", encode("(ambient: 0.1) // café"));
    fs::set_permissions(&real_file, Permissions::from_mode(0o640)).unwrap();
    symlink("real/s.ron", project.path("s.ron")).unwrap();

    change_and_save(&project, "s.ron", &[("ambient", 0.75)]);

    assert_eq!(
        fs::read(&real_file).unwrap(),
        encode("(ambient: 0.75) // café")
    );
    assert!(project.path("s.ron").is_symlink());
    let mode = real_file.metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o640);
}

#[test]
fn a_byte_order_mark_a_link_and_the_permissions_stay() {
    assert_encoding_link_and_permissions_stay(|text| format!("\u{feff}{text}").into());
}

#[test]
fn utf_16_a_link_and_the_permissions_stay() {
    assert_encoding_link_and_permissions_stay(|text| {
        let marked = format!("\u{feff}{text}");
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
    });
}

#[test]
fn latin_1_a_link_and_the_permissions_stay() {
    assert_encoding_link_and_permissions_stay(|text| text.chars().map(|c| c as u8).collect());
}

#[test]
fn an_edit_made_meanwhile_wins_and_a_broken_file_is_left_alone() {
    let project = Project::new(&[("s.ron", "(ambient: 0.1, camera: (fov_degrees: 45))")]);
    let changes = [("ambient", 0.5), ("camera.fov_degrees", 60.0)];
    let mut tuning = tuned(&project, "s.ron", &changes);

    project.write("s.ron", "(ambient: ");
    let refusal = save(&project, "s.ron", &mut tuning).unwrap_err();
    assert!(refusal.contains("correct it first"), "{refusal}");
    assert_eq!(project.read("s.ron"), "(ambient: ");
    assert_eq!(tuning.len(), 2);

    project.write(
        "s.ron",
        "(ambient: 0.2, srgb: true, camera: (fov_degrees: 45))",
    );
    let overruled = save(&project, "s.ron", &mut tuning).unwrap();
    assert_eq!(overruled, ["ambient"]);
    assert_eq!(
        project.read("s.ron"),
        "(ambient: 0.2, srgb: true, camera: (fov_degrees: 60.0))"
    );
}

#[test]
fn a_new_file_keeps_the_other_default_lights_and_follows_no_broken_link() {
    let project = Project::new(&[("s.wgsl", LIGHTS_WGSL)]);
    let before = project.render("");
    let mut tuning = tuned(&project, "s.ron", &[("lights.1.intensity", 1.0)]);

    symlink("elsewhere", project.path("link.ron")).unwrap();
    assert!(save(&project, "link.ron", &mut tuning).is_err());
    assert!(!project.path("elsewhere").exists());

    save(&project, "s.ron", &mut tuning).unwrap();
    assert!(project.read("s.ron").contains("intensity: 1.0"));
    assert!(project.render("") == before);
}

#[test]
fn lines_that_end_in_cr_keep_doing_so() {
    let project = Project::new(&[("s.ron", "// mine\r(\r    ambient: 0.1, // dim\r)\r")]);
    change_and_save(
        &project,
        "s.ron",
        &[("ambient", 0.5), ("uniforms.gain", 2.0)],
    );
    assert_eq!(
        project.read("s.ron"),
        "// mine\r(\r    ambient: 0.5, // dim\r    \
         uniforms: {\r        \"gain\": 2.0,\r    },\r)\r"
    );
}

#[test]
fn a_stray_byte_in_a_comment_does_not_hide_a_key() {
    let config = |value: &str| {
        let utf_8 = format!("(uniforms: {{\"höhe\": {value}}}) // ");
        [utf_8.as_bytes(), b"caf\xe9"].concat()
    };
    let project = Project::new(&[]);
    project.write("s.ron", config("1.0"));
    change_and_save(&project, "s.ron", &[("uniforms.höhe", 2.0)]);
    assert_eq!(fs::read(project.path("s.ron")).unwrap(), config("2.0"));
}

#[test]
fn a_hard_link_stays_one_file() {
    let project = Project::new(&[("s.ron", "(ambient: 0.125)")]);
    fs::hard_link(project.path("s.ron"), project.path("other.ron")).unwrap();
    change_and_save(&project, "s.ron", &[("ambient", 0.5)]);
    assert_eq!(project.read("other.ron"), "(ambient: 0.5)");
}

#[test]
fn a_read_only_config_is_refused_and_the_values_stay_in_the_panel() {
    let project = Project::new(&[("s.ron", "(ambient: 0.1)")]);
    fs::set_permissions(project.path("s.ron"), Permissions::from_mode(0o444)).unwrap();
    let mut tuning = tuned(&project, "s.ron", &[("ambient", 0.5)]);
    let refusal = save(&project, "s.ron", &mut tuning).unwrap_err();
    assert!(refusal.contains("it is read-only"), "{refusal}");
    assert_eq!(project.read("s.ron"), "(ambient: 0.1)");
    assert_eq!(tuning.len(), 1);
}

#[test]
fn a_value_that_the_file_had_already_counts_as_saved() {
    let project = Project::new(&[("s.ron", "(ambient: 0.5, camera: (fov_degrees: 45))")]);
    // The first round changes nothing in the file, and the second changes one value.
    for ambient in [0.5, 0.75] {
        let changes = [("ambient", ambient), ("camera.fov_degrees", 45.0)];
        let mut tuning = tuned(&project, "s.ron", &changes);
        save(&project, "s.ron", &mut tuning).unwrap();

        let reloaded = Source::new(project.path("s.ron"), project.read("s.ron"));
        let overruled = tuning.merge(Some(&reloaded));
        assert!(overruled.is_empty(), "{overruled:?}");
        assert!(tuning.is_empty(), "{}", tuning.describe());
    }
}
