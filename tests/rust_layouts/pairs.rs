//! Which Rust struct is the partner, and what is said when that cannot be told.
//!
//! The rules of the search have tests of their own in src/rust/pairing.

use super::*;

#[test]
fn names_are_followed_through_modules_aliases_constants_and_macros() {
    let structs = "
        enable f16;
        const N = 4;
        alias Row = vec4f;
        struct Cell { a: vec2h, b: u32 }
        struct Table { rows: array<Row, N>, cells: array<Cell, 2>, at: vec2f, rest: array<u32> }";
    let main = "
        use shared::{math::Row as Line, ROWS};
        use nalgebra as na;
        fn main() {
            gpu_struct! {
                struct Table {
                    rows: [Line; ROWS],
                    cells: [inner::Cell; 1 << 1],
                    at: na::Vector2<f32>
                }
            }
        }
        mod inner {
            #[repr(C, packed)] pub struct Cell { a: [half::f16; 2], b: Kind }
            #[repr(u32)] enum Kind { A }
        }";
    let library = "
        pub const ROWS: usize = 2 * HALF as usize;
        const HALF: u32 = 2;
        macro_rules! gpu_struct { ($item:item) => { #[repr(C)] $item } }";
    let project = Project::new(&[
        ("app/Cargo.toml", "[dependencies]\nshared = {}"),
        ("app/s.wgsl", &in_buffer(structs, "Table")),
        ("app/src/main.rs", main),
        ("shared/Cargo.toml", ""),
        ("shared/src/lib.rs", library),
        (
            "shared/src/math.rs",
            "pub type Row<T = f32> = cgmath::Vector4<T>;",
        ),
    ]);
    project
        .run("check app --rust .")
        .expect(0, "2 structs: 2 match");
    project.edit("shared/src/lib.rs", "u32 = 2", "u32 = 1");
    project
        .run("check app --rust .")
        .expect(1, "`rows` has 4 elements against 2");
}

/// Two shaders with a `Params` each, and two Rust files with a `ShaderParams` each. The
/// first of each kind match, and so do the second. The Rust files load these shaders.
fn namesakes(first_loads: &str, second_loads: &str) -> Project {
    const ONE_ORDER: &str = "{ speed: f32, zoom: f32 }";
    const OTHER_ORDER: &str = "{ zoom: f32, speed: f32 }";
    let wgsl = |fields| in_buffer(&format!("struct Params {fields}"), "Params");
    let rust = |shader, fields| {
        format!(
            "const S: &str = include_str!(\"../shaders/{shader}\");
            #[repr(C)] struct ShaderParams {fields}"
        )
    };
    Project::new(&[
        ("shaders/a.wgsl", &wgsl(ONE_ORDER)),
        ("shaders/b.wgsl", &wgsl(OTHER_ORDER)),
        ("src/one.rs", &rust(first_loads, ONE_ORDER)),
        ("src/two.rs", &rust(second_loads, OTHER_ORDER)),
    ])
}

/// The same, with nothing to tell the namesakes apart.
fn unclear_namesakes() -> Project {
    namesakes("c.wgsl", "c.wgsl")
}

#[test]
fn the_file_that_loads_a_shader_tells_namesakes_apart() {
    namesakes("a.wgsl", "b.wgsl")
        .run("check shaders --rust src")
        .expect(0, "2 match");
}

#[test]
fn namesakes_that_would_give_different_verdicts_give_none() {
    unclear_namesakes()
        .run("check shaders --rust src")
        .expect(1, "either may be its partner")
        .expect(1, "no WGSL struct was compared");
}

#[test]
fn a_pair_names_the_partner_of_one_files_struct() {
    unclear_namesakes()
        .run("check shaders --rust src --pair a.wgsl:Params=one::ShaderParams")
        .expect(0, "1 match, 0 differ, 1 could not");
}

#[test]
fn a_comment_names_the_partner_unless_a_pair_does() {
    let project = unclear_namesakes();
    let commented = "// @rust(one::ShaderParams)\nstruct Params";
    project.edit("shaders/b.wgsl", "struct Params", commented);
    project
        .run("check shaders --rust src")
        .expect(1, "are swapped");
    project
        .run("check shaders --rust src --pair b.wgsl:Params=two::ShaderParams")
        .expect(0, "1 match, 0 differ");
}

#[test]
fn both_sides_of_a_pair_must_be_there() {
    let project = unclear_namesakes();
    project
        .run("check shaders --rust src --pair Params=Gone")
        .expect(1, "the Rust source has no `Gone`");
    project
        .run("check shaders --rust src --pair Gone=ShaderParams")
        .expect(1, "which no shader declares");
}

#[test]
fn a_file_name_speaks_for_a_struct_whose_name_says_nothing() {
    let material = "struct Material { tint: vec4f, flags: u32, reserve: vec3u }";
    let unnamed_material =
        "#[repr(C)] struct Uniform { tint: [f32; 4], flags: u32, reserve: [u32; 3] }";
    let unnamed_sea = "struct Uniforms { waves: vec4f, depth: f32 }";
    let sea = "#[repr(C)] struct SeaUniforms { swell: [f32; 4], depth: f32, _pad: [f32; 59] }";
    let project = Project::new(&[
        ("solid.wgsl", &in_buffer(material, "Material")),
        ("src/material.rs", unnamed_material),
        ("sea.wgsl", &in_buffer(unnamed_sea, "Uniforms")),
        ("src/lib.rs", sea),
    ]);
    project
        .run("check . --rust src")
        .expect(1, "48 bytes in WGSL and 32 in Rust")
        .expect(1, "1 match, 1 differ");
}

/// Of its four structs only `A` can be judged. The other three have `comment` after them.
fn hard_to_judge(comment: &str) -> Project {
    let structs = format!(
        "struct A {{ a: f32 }}
        struct B {{ b: f32 }} {comment}
        struct C {{ c: f32 }} {comment}
        struct Scratch {{ z: f32 }} {comment}
        var<storage> b: B;
        var<storage> c: C;
        var<storage> z: Scratch;"
    );
    let rust = "
        #[repr(C)] struct A { a: f32 }
        #[repr(C)] struct B { b: other::Thing }
        #[repr(C)] struct C { c: f32, #[cfg(web)] pad: f32 }";
    Project::new(&[
        ("s.wgsl", &in_buffer(&structs, "A")),
        ("src/lib.rs", rust),
        ("src/broken.rs", "\nfn f() { let = ; }"),
        ("old/s.wgsl", &in_buffer("struct A { a: u32 }", "A")),
    ])
}

const CHECK_LAYOUTS: &str = "check . --rust src --layout-only --format short --exclude old";

#[test]
fn what_is_not_known_is_told_and_never_guessed() {
    hard_to_judge("")
        .run(CHECK_LAYOUTS)
        .expect(0, "4 structs: 1 match, 0 differ, 3 could not be judged")
        .expect(0, "src/broken.rs:2:14: warning[layout-rust-syntax]")
        .expect(0, "`other::Thing` is not defined")
        .expect(0, "the field `pad` is under `#[cfg]`")
        .expect(0, "no Rust struct looks like its partner");
}

#[test]
fn ci_can_insist_on_a_verdict_for_each_struct_that_has_not_opted_out() {
    let insist = format!("{CHECK_LAYOUTS} --deny-unjudged");
    hard_to_judge("")
        .run(&insist)
        .expect(1, "error[layout-unjudged]");
    hard_to_judge("// @rust(none)")
        .run(&insist)
        .expect(0, "1 struct: 1 match");
}

#[test]
fn an_import_is_judged_unless_it_is_excluded() {
    let importer = "import package::lib::gain; struct S { x: f32 } fn f() { _ = gain(); }";
    let library = "
        struct L { g: f32 }
        @group(1) @binding(0) var<uniform> l: L;
        fn gain() -> f32 { return l.g; }";
    let project = Project::new(&[
        ("shaders/a.wgsl", &in_buffer(importer, "S")),
        ("shaders/lib.wgsl", library),
        (
            "lib.rs",
            "#[repr(C)] struct S { x: f32 } #[repr(C)] struct L { g: u32 }",
        ),
    ]);
    project
        .run("check shaders/a.wgsl --rust .")
        .expect(1, "1 differ");
    project
        .run("check shaders/a.wgsl --rust . --exclude lib.wgsl")
        .expect(0, "0 differ");
}
