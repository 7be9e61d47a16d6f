//! WESL imports, through the commands. Where each kind of error is placed is tested
//! beside the code, in `src/shader/dialects/wesl`.

use crate::support::*;

#[cfg(feature = "gpu")]
#[test]
fn imports_are_watched_even_while_missing() {
    let shader = fragment("import package::lib::paint::color;", "return color();");
    let project = Project::new(&[("s.wgsl", &shader)]);
    let live = Live::watch(&project, "s.wgsl");
    let missing = live.rejected("import");
    assert_eq!(missing["line"], 1);
    assert_eq!(missing["column"], 22);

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
fn an_error_points_at_the_file_that_the_user_wrote() {
    let shader = fragment("import package::lib::color;", "return color(p);");
    let library = "fn color(p: vec4f) -> vec4f {\n    return p.x;\n}";
    Project::new(&[("s.wgsl", &shader), ("lib.wesl", library)])
        .run("check s.wgsl --format short")
        .expect(
            1,
            "lib.wesl:2:12: error[wgsl-invalid]: `color` must return vec4<f32>",
        );
}

/// A shader that imports both of its uniforms, and a config that sets fields of each.
fn project_with_imported_uniforms() -> Project {
    let library = "\
struct Look {
    level: f32, // @default(0.5)
    other: f32,
}
@group(0) @binding(0) var<uniform> look: Look;
struct Light { direction: vec3f, color: vec3f }
struct LightUniforms { lights: array<Light, 3>, ambient: f32 }
@group(0) @binding(1) var<uniform> light: LightUniforms;";
    let shader = fragment(
        "import package::lib::{look, light};",
        "return vec4f(look.level, look.other, light.ambient, 1);",
    );
    Project::new(&[
        ("s.wgsl", &shader),
        ("lib.wesl", library),
        ("s.ron", r#"(ambient: 0, uniforms: {"look": (other: 1)})"#),
    ])
}

#[cfg(feature = "gpu")]
#[test]
fn imported_uniforms_keep_their_names_and_annotations() {
    let picture = project_with_imported_uniforms().render("");
    assert_near(picture.center(), [188, 255, 0]);
}

#[test]
fn an_imported_light_struct_is_still_compared_with_the_one_that_fills_it() {
    let project = project_with_imported_uniforms();
    project.edit("lib.wesl", "color: vec3f", "color: vec4f");
    project
        .run("check s.wgsl --format short")
        .expect(1, "lib.wesl:6:34: error[layout-mismatch]");
}

/// `a.wesl` and `b.wesl` import each other, though no declaration depends on itself.
fn project_with_import_cycle() -> Project {
    let shader = fragment("import package::a::f;", "return vec4f(f());");
    let a = "import package::b::g;\nconst ONE = 1.0;\nfn f() -> f32 { return g(); }";
    let b = "import package::a::{ONE, f};\nfn g() -> f32 { return ONE; }";
    Project::new(&[("s.wgsl", &shader), ("a.wesl", a), ("b.wesl", b)])
}

#[cfg(feature = "gpu")]
#[test]
fn files_may_import_each_other() {
    assert_eq!(project_with_import_cycle().render("").center(), [255; 3]);
}

#[test]
fn functions_of_two_files_may_not_call_each_other() {
    let project = project_with_import_cycle();
    project.edit("b.wesl", "return ONE", "return f()");
    project.run("check s.wgsl").expect(1, "cyclic");
}
