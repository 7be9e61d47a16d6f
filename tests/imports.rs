//! WESL imports.

#![cfg(feature = "gpu")]

use crate::support::*;

#[test]
fn imports_are_watched_even_while_missing() {
    let project = Project::new(&[(
        "s.wgsl",
        &fragment("import package::lib::paint::color;", "return color();"),
    )]);
    let live = Live::watch(&project, "s.wgsl");
    let missing = live.rejected("import");
    assert_eq!(
        (&missing["line"], &missing["column"]),
        (&1.into(), &22.into())
    );
    project.write(
        "lib/paint.wesl",
        "import super::base::GREEN;\nfn color() -> vec4f { return GREEN; }",
    );
    project.write("lib/base.wgsl", "const GREEN = vec4f(0, 1, 0, 1);");
    eventually("the import is found", || {
        project.path("out.png").exists() && project.picture("out.png").center() == GREEN
    });
}

#[test]
fn errors_point_at_the_file_that_the_user_wrote() {
    let cases = [
        (
            "// a comment\n\nfn color(p: vec4f) -> vec4f {\n    let a = p.xy + p.xyz;\n    return p;\n}",
            "lib.wesl:4:13: error[wgsl-invalid]: `+` does not work",
        ),
        (
            "fn color(p: vec4f) -> vec4f {\n\n    return missing(p);\n}",
            "lib.wesl:3:12: error[wgsl-syntax]: no definition in scope for identifier: `missing`",
        ),
        (
            "fn color(p: vec4f) -> vec4f {\n    return p\n}",
            "lib.wesl:3:1: error[wgsl-syntax]",
        ),
        (
            "fn color(p: vec4f) -> vec4f {\n    return p.x;\n}",
            "lib.wesl:2:12: error[wgsl-invalid]: `color` must return vec4<f32>",
        ),
        (
            "fn color(p: vec4f) -> vec4f { return p; }\nconst_assert 1 > 2;",
            "lib.wesl:2:",
        ),
        (
            "fn color() {}\nfn color() {}",
            "lib.wesl:2:4: error[wgsl-syntax]: redefinition of `color`",
        ),
        (
            "fn colour(p: vec4f) -> vec4f { return p; }",
            "s.wgsl:1:22: error[import]: `package::lib` has no `color`",
        ),
    ];
    for (library, expected) in cases {
        let project = Project::new(&[
            (
                "s.wgsl",
                &fragment("import package::lib::color;", "return color(p);"),
            ),
            ("lib.wesl", library),
        ]);
        project
            .run("check s.wgsl --format short")
            .expect(1, expected);
    }
}

#[test]
fn imported_declarations_keep_their_names_comments_and_contract() {
    let library = "struct Look {\n  level: f32, // @default(0.5)\n  other: f32,\n}\n@group(0) @binding(0) var<uniform> look: Look;
        struct Light { direction: vec3f, color: vec3f }\nstruct LightUniforms { lights: array<Light, 3>, ambient: f32 }
        @group(0) @binding(1) var<uniform> light: LightUniforms;";
    let shader = fragment(
        "import package::lib::{look, light};",
        "return vec4f(look.level, look.other, light.ambient, 1);",
    );
    let project = Project::new(&[
        ("s.wgsl", &shader),
        ("lib.wesl", library),
        ("s.ron", r#"(ambient: 0, uniforms: {"look": (other: 1)})"#),
    ]);
    assert_near(project.render("").center(), [188, 255, 0]);
    project.edit("lib.wesl", "color: vec3f", "color: vec4f");
    project
        .run("check s.wgsl --format short")
        .expect(1, "lib.wesl:6:42: error[layout-mismatch]");
}

#[test]
fn cycles_end() {
    let project = Project::new(&[
        (
            "s.wgsl",
            &fragment("import package::a::f;", "return vec4f(f());"),
        ),
        (
            "a.wesl",
            "import package::b::g;\nconst ONE = 1.0;\nfn f() -> f32 { return g(); }",
        ),
        (
            "b.wesl",
            "import package::a::{ONE, f};\nfn g() -> f32 { return ONE; }",
        ),
    ]);
    assert_eq!(project.render("").center(), [255; 3]);
    project.edit("b.wesl", "return ONE", "return f()");
    project.run("check s.wgsl").expect(1, "cyclic");
}
