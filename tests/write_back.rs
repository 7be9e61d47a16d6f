//! The panel's values on their way into the config file.

#![cfg(feature = "gpu")]

mod ron_forms;

use wgslive::app::window::tuning::Tuning;
use wgslive::app::window::write_back::save;
use wgslive::scene::config::{ColorSpace, Key, Setting, Tweak, Value, apply_tweaks, find, parse};
use wgslive::source::Source;

use crate::support::*;

fn path(text: &str) -> Vec<Key> {
    text.split('.')
        .map(|step| step.parse().map_or(step.into(), Key::Index))
        .collect()
}

fn tuned(project: &Project, name: &str, changes: &[(&str, f32)]) -> Tuning {
    let mut tuning = Tuning::default();
    let file = std::fs::read(project.path(name))
        .ok()
        .map(|bytes| wgslive::source::File {
            path: name.into(),
            bytes,
        });
    tuning.merge(file.map(|file| file.decode().unwrap()).as_ref());
    changes
        .iter()
        .for_each(|(place, value)| tuning.set(&path(place), Setting::Float(*value)));
    tuning
}

#[test]
fn only_the_changed_numbers_change() {
    for seed in crate::properties::rounds(200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let is_json = random.bool();
        let shape = if is_json {
            r#"{~"ambient"~:~#~,~"uniforms":~{"m":~{"a":~#,~"v":~[~#~,#,~#~]~?}~?}~?}~"#
        } else {
            r#"~(~ambient~:~#~,~uniforms:~{"m":~M(a:~Some(#),~v:~(~#~,#,~#~)~?)~?}~?)~"#
        };
        let places = [
            "ambient",
            "uniforms.m.a",
            "uniforms.m.v.0",
            "uniforms.m.v.1",
            "uniforms.m.v.2",
        ];
        let line_end = random.choice(["\n", "\r\n"]).unwrap();
        let gaps = [
            "",
            " ",
            "\t",
            "\n",
            "\n    ",
            " /* é, ) */ ",
            " // 光 }, \n",
        ];
        let (mut old, mut new, mut tweaks) = (String::new(), String::new(), vec![]);
        let mut unset = places.iter();
        for c in shape.chars() {
            let piece = match c {
                '~' => random.choice(gaps).unwrap().replace('\n', line_end),
                '?' => random.choice(["", ","]).unwrap().into(),
                '#' => random.choice(["1", "0.50", "-2e1"]).unwrap().into(),
                other => other.into(),
            };
            old += &piece;
            match (c == '#')
                .then(|| unset.next().unwrap())
                .filter(|_| random.bool())
            {
                Some(place) => {
                    let value = random.f32() + 2.0;
                    tweaks.push(Tweak {
                        path: path(place),
                        setting: Setting::Float(value),
                    });
                    new += &format!("{value:?}");
                }
                None => new += &piece,
            }
        }
        let source = Source::new(if is_json { "s.json" } else { "s.ron" }, &old);
        assert_eq!(
            apply_tweaks(&source, &tweaks).unwrap().text,
            new,
            "seed {seed}"
        );

        let added =
            ["uniforms.m.b", "uniforms.n.list.2.x", "camera.fov_degrees"].map(|place| Tweak {
                path: path(place),
                setting: Setting::Float(0.125),
            });
        let grown = apply_tweaks(&source, &added).unwrap();
        let root = parse(&grown).unwrap();
        assert!(
            added
                .iter()
                .all(|tweak| find(&root, &tweak.path).unwrap().value == Value::Number(0.125)),
            "seed {seed}"
        );
        let mut rest = grown.text.chars();
        assert!(
            old.chars().all(|c| rest.any(|kept| kept == c)),
            "seed {seed} lost text"
        );
    }
}

#[test]
fn new_keys_follow_the_files_style() {
    let project = Project::new(&[(
        "s.ron",
        "(\r\n    ambient: 0.1, // dim\r\n    background: \"#000000\",\r\n)\r\n",
    )]);
    let mut tuning = tuned(&project, "s.ron", &[("uniforms.look.melt", 0.5)]);
    tuning.set(
        &path("background"),
        Setting::Color(vec![1.0, 0.0, 0.0], ColorSpace::Linear),
    );
    save(&project.path("s.ron"), &mut tuning, |_| true).unwrap();
    assert_eq!(
        project.read("s.ron"),
        "(\r\n    ambient: 0.1, // dim\r\n    background: \"#ff0000\",\r\n    uniforms: {\r\n        \"look\": (\r\n            melt: 0.5,\r\n        ),\r\n    },\r\n)\r\n"
    );
}

#[test]
fn a_comment_stays_with_its_entry_when_a_key_is_added() {
    for (case, old, new) in [
        (
            "a block comment",
            "(srgb: true /* as ever */)",
            "(srgb: true /* as ever */, ambient: 0.5)",
        ),
        (
            "a comma after it",
            "(srgb: true /* as ever */,)",
            "(srgb: true /* as ever */, ambient: 0.5)",
        ),
        (
            "a comma before it",
            "(srgb: true, /* as ever */)",
            "(srgb: true, /* as ever */ ambient: 0.5)",
        ),
        (
            "a line comment",
            "(srgb: true // as ever\n)",
            "(srgb: true, // as ever\nambient: 0.5)",
        ),
        (
            "a line comment after a comma",
            "(srgb: true, // as ever\n)",
            "(srgb: true, // as ever\nambient: 0.5)",
        ),
        (
            "JSON",
            "{\"srgb\": true // as ever\n}",
            "{\"srgb\": true, // as ever\n\"ambient\": 0.5}",
        ),
    ] {
        let name = if case == "JSON" { "s.json" } else { "s.ron" };
        let project = Project::new(&[(name, old)]);
        save(
            &project.path(name),
            &mut tuned(&project, name, &[("ambient", 0.5)]),
            |_| true,
        )
        .unwrap();
        assert_eq!(project.read(name), new, "{case}");
    }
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
        save(&project.path("s.ron"), &mut tuning, |_| true).unwrap();
        assert_eq!(project.read("s.ron"), config.replace("#000000", hex));
    }
}

#[test]
fn the_encoding_a_link_and_the_permissions_stay() {
    use std::os::unix::fs::PermissionsExt;
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    for form in forms {
        let project = Project::new(&[]);
        project.write("real/s.ron", form("(ambient: 0.1) // café"));
        std::fs::set_permissions(project.path("real/s.ron"), PermissionsExt::from_mode(0o640))
            .unwrap();
        std::os::unix::fs::symlink("real/s.ron", project.path("s.ron")).unwrap();
        save(
            &project.path("s.ron"),
            &mut tuned(&project, "s.ron", &[("ambient", 0.75)]),
            |_| true,
        )
        .unwrap();
        assert_eq!(
            std::fs::read(project.path("real/s.ron")).unwrap(),
            form("(ambient: 0.75) // café")
        );
        assert!(
            project.path("s.ron").is_symlink()
                && project
                    .path("s.ron")
                    .metadata()
                    .unwrap()
                    .permissions()
                    .mode()
                    & 0o777
                    == 0o640
        );
    }
}

#[test]
fn an_edit_made_meanwhile_wins_and_a_broken_file_is_left_alone() {
    let project = Project::new(&[("s.ron", "(ambient: 0.1, camera: (fov_degrees: 45))")]);
    let mut tuning = tuned(
        &project,
        "s.ron",
        &[("ambient", 0.5), ("camera.fov_degrees", 60.0)],
    );
    project.write("s.ron", "(ambient: ");
    assert!(
        save(&project.path("s.ron"), &mut tuning, |_| true)
            .unwrap_err()
            .contains("correct it first")
    );
    assert_eq!(
        (project.read("s.ron").as_str(), tuning.len()),
        ("(ambient: ", 2)
    );
    project.write(
        "s.ron",
        "(ambient: 0.2, srgb: true, camera: (fov_degrees: 45))",
    );
    assert_eq!(
        save(&project.path("s.ron"), &mut tuning, |_| true).unwrap(),
        ["ambient"]
    );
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
    std::os::unix::fs::symlink("elsewhere", project.path("link.ron")).unwrap();
    assert!(
        save(&project.path("link.ron"), &mut tuning, |_| true).is_err()
            && !project.path("elsewhere").exists()
    );
    save(&project.path("s.ron"), &mut tuning, |_| true).unwrap();
    assert!(project.read("s.ron").contains("intensity: 1.0") && project.render("") == before);
}

#[test]
fn lines_that_end_in_cr_keep_doing_so() {
    let project = Project::new(&[("s.ron", "// mine\r(\r    ambient: 0.1, // dim\r)\r")]);
    let mut tuning = tuned(
        &project,
        "s.ron",
        &[("ambient", 0.5), ("uniforms.gain", 2.0)],
    );
    save(&project.path("s.ron"), &mut tuning, |_| true).unwrap();
    assert_eq!(
        project.read("s.ron"),
        "// mine\r(\r    ambient: 0.5, // dim\r    uniforms: {\r        \"gain\": 2.0,\r    },\r)\r"
    );
}

#[test]
fn a_stray_byte_in_a_comment_does_not_hide_a_key() {
    let project = Project::new(&[]);
    let config = |value: &str| {
        [
            format!("(uniforms: {{\"höhe\": {value}}}) // ").as_bytes(),
            b"caf\xe9",
        ]
        .concat()
    };
    project.write("s.ron", config("1.0"));
    save(
        &project.path("s.ron"),
        &mut tuned(&project, "s.ron", &[("uniforms.höhe", 2.0)]),
        |_| true,
    )
    .unwrap();
    assert_eq!(std::fs::read(project.path("s.ron")).unwrap(), config("2.0"));
}

#[test]
fn json_comments_do_not_nest() {
    let source = Source::new("s.json", "{\n  \"srgb\": true /* a/*b */,\n}");
    let new = apply_tweaks(
        &source,
        &[Tweak {
            path: path("ambient"),
            setting: Setting::Float(0.5),
        }],
    )
    .unwrap();
    assert_eq!(
        new.text,
        "{\n  \"srgb\": true /* a/*b */,\n  \"ambient\": 0.5,\n}"
    );
}

#[test]
fn a_hard_link_stays_one_file() {
    let project = Project::new(&[("s.ron", "(ambient: 0.125)")]);
    std::fs::hard_link(project.path("s.ron"), project.path("twin.ron")).unwrap();
    save(
        &project.path("s.ron"),
        &mut tuned(&project, "s.ron", &[("ambient", 0.5)]),
        |_| true,
    )
    .unwrap();
    assert_eq!(project.read("twin.ron"), "(ambient: 0.5)");
}

#[test]
fn a_read_only_config_is_refused_and_the_values_stay_in_the_panel() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new(&[("s.ron", "(ambient: 0.1)")]);
    std::fs::set_permissions(project.path("s.ron"), PermissionsExt::from_mode(0o444)).unwrap();
    let mut tuning = tuned(&project, "s.ron", &[("ambient", 0.5)]);
    assert!(
        save(&project.path("s.ron"), &mut tuning, |_| true)
            .unwrap_err()
            .contains("it is read-only")
    );
    assert_eq!(project.read("s.ron"), "(ambient: 0.1)");
    assert_eq!(tuning.len(), 1);
}

#[test]
fn a_value_that_the_file_had_already_counts_as_saved() {
    let project = Project::new(&[("s.ron", "(ambient: 0.5, camera: (fov_degrees: 45))")]);
    for ambient in [0.5, 0.75] {
        let mut tuning = tuned(
            &project,
            "s.ron",
            &[("ambient", ambient), ("camera.fov_degrees", 45.0)],
        );
        save(&project.path("s.ron"), &mut tuning, |_| true).unwrap();
        let overruled = tuning.merge(Some(&Source::new(
            project.path("s.ron"),
            project.read("s.ron"),
        )));
        assert!(
            overruled.is_empty() && tuning.is_empty(),
            "{}",
            tuning.describe()
        );
    }
}

/// With a pass over the text for each tweak, this would not end.
#[test]
fn a_large_config_takes_a_tweak_for_each_of_its_values() {
    const COUNT: usize = 80_000;
    let config = |value: &str, keys: usize| {
        let entries: Vec<_> = (0..keys)
            .map(|key| format!("\"k{key}\": {value}"))
            .collect();
        format!(
            "(list: [{}], map: {{{}}})",
            vec![value; COUNT].join(", "),
            entries.join(", ")
        )
    };
    let tweaks: Vec<_> = (0..COUNT)
        .flat_map(|index| [format!("list.{index}"), format!("map.k{index}")])
        .map(|place| Tweak {
            path: path(&place),
            setting: Setting::Float(0.5),
        })
        .collect();
    let new = apply_tweaks(&Source::new("s.ron", config("1", COUNT / 2)), &tweaks).unwrap();
    assert!(new.text == config("0.5", COUNT));
}
