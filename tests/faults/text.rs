//! Files as people save them, and text that a terminal would obey.

use crate::support::*;

/// A way to spell text in a file.
struct Form {
    name: &'static str,
    encode: fn(&str) -> Vec<u8>,
}

const UTF_8: Form = Form {
    name: "UTF-8",
    encode: |text| text.into(),
};

const OTHER_FORMS: [Form; 5] = [
    Form {
        name: "CR line ends",
        encode: |text| text.replace('\n', "\r").into(),
    },
    Form {
        name: "a byte-order mark",
        encode: |text| format!("\u{feff}{text}").into(),
    },
    Form {
        name: "CR LF line ends and tabs",
        encode: |text| text.replace('\n', "\r\n").replace("  ", "\t\t").into(),
    },
    Form {
        name: "UTF-16 LE",
        encode: |text| utf_16(text, u16::to_le_bytes),
    },
    Form {
        name: "UTF-16 BE",
        encode: |text| utf_16(text, u16::to_be_bytes),
    },
];

fn utf_16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(to_bytes).collect()
}

/// The arguments that name the scene of [`project_in`].
const SCENE: [&str; 3] = ["мой s.WGSL", "--config", "a b.JSON"];

/// A file of each kind, with odd names. The Rust struct does not match the shader's.
fn project_in(form: &Form) -> Project {
    let shader = format!("// é 光\n{LIGHTS_WGSL}");
    let config = r#"{"mesh": "à.OBJ", "ambient": 0.5}"#;
    let square = "mtllib m.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n\
                  vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n";
    let rust = "// ü\n#[repr(C)]\nstruct CameraUniforms {\n    view_proj: [[f32; 4]; 3],\n}";
    let project = Project::new(&[]);
    project.write("мой s.WGSL", (form.encode)(&shader));
    project.write("a b.JSON", (form.encode)(config));
    project.write("à.OBJ", (form.encode)(square));
    project.write("ü.RS", (form.encode)(rust));
    project
}

#[test]
fn every_form_of_text_gives_the_same_findings() {
    let findings = |form| {
        let project = project_in(form);
        let output = finish(project.command("check --rust . --format short").args(SCENE));
        output
            .expect(1, "мой s.WGSL:8:5: error[layout-mismatch]")
            .stdout
    };
    let expected = findings(&UTF_8);
    for form in &OTHER_FORMS {
        assert_eq!(findings(form), expected, "{}", form.name);
    }
}

#[cfg(feature = "gpu")]
#[test]
fn every_form_of_text_gives_the_same_picture() {
    let picture = |form| {
        let project = project_in(form);
        let mut render = project.command("render -o out.png --size 32x32");
        finish(render.args(SCENE)).expect(0, "wrote");
        project.picture("out.png")
    };
    let expected = picture(&UTF_8);
    for form in &OTHER_FORMS {
        assert!(picture(form) == expected, "{}", form.name);
    }
}

#[test]
fn a_stray_byte_in_a_comment_is_harmless() {
    let project = Project::new(&[]);
    project.write("s.wgsl", b"// caf\xe9\nfn f() {}");
    project.run("check s.wgsl").expect(0, "0 errors");
}

#[test]
fn utf_16_without_a_byte_order_mark_is_named() {
    let project = Project::new(&[("s.wgsl", "f\0n\0")]);
    project
        .run("check s.wgsl")
        .expect(1, "UTF-16 without a byte-order mark");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let project = Project::new(&[
        (
            "a\x1b]0;x\x07.wgsl",
            "fn f() { // \x1b[2J \u{9b}\n\x1b[31m }",
        ),
        ("s.wgsl", LIGHTS_WGSL),
        ("s.ron", "(mesh: \"\\u{1b}[2J.obj\")"),
    ]);
    for arguments in [
        "check .",
        "check . --format short",
        "check . --format json",
        "render s.wgsl -o out.png",
        "layout a\x1b]0;x\x07.wgsl",
        "check \x1b[2J",
    ] {
        // With colours forced, nothing is stripped on the way out.
        let mut command = project.command(arguments);
        let output = finish(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"));
        let text = output.stdout + &output.stderr;
        assert!(!text.is_empty(), "{arguments:?} says nothing");
        for escape in ["\x1b[2J", "\x1b]", "\x07", "\u{9b}"] {
            assert!(!text.contains(escape), "{arguments:?}: {text:?}");
        }
    }
}
