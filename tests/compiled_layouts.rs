//! Layouts read from source, against what rustc, encase and the GPU really do.

#![cfg(feature = "gpu")]

mod advice;
mod drift;
mod follow;

use std::fmt::Write;

use wgslive::layout::{Layout, Rules, Shape, emit};
use wgslive::rust::types::Measurer;
use wgslive::rust::{Gatherer, RustOptions};
use wgslive::shader::declared_structs;
use wgslive::source::{Files, Source};

use crate::support::*;

#[derive(encase::ShaderType)]
struct Inner {
    direction: glam::Vec3,
    #[shader(size(32))]
    power: f32,
}

#[derive(encase::ShaderType)]
struct Outer {
    gain: f32,
    bias: f32,
    #[shader(size(runtime))]
    items: Vec<Inner>,
}

#[repr(C)]
struct Plain {
    turn: nalgebra::Matrix4<f32>,
    at: cgmath::Vector2<f32>,
    count: u32,
    _pad: u32,
}

#[test]
fn one_line_checks_a_compiled_type() {
    const WGSL: &str = "struct Inner { direction: vec3f, @size(32) power: f32 } struct Outer { gain: f32, bias: f32, items: array<Inner> }
        struct Plain { turn: mat4x4f, at: vec2f, count: u32 }";
    wgslive::assert_layout!(encase Outer { bias, items, gain }, Inner { direction, power }; WGSL, "Outer");
    wgslive::assert_layout!(repr_c Plain { turn, at, count, _pad }; WGSL, "Plain");
    let outer =
        || wgslive::layout_of!(encase Outer { bias, gain, items }, Inner { direction, power });
    let finding = |old, new, name, rust| {
        wgslive::check_layout(&WGSL.replace(old, new), name, rust)
            .unwrap_err()
            .message
    };
    assert!(
        finding(
            "gain: f32, bias: f32",
            "bias: f32, gain: f32",
            "Outer",
            outer()
        )
        .contains("`bias` and `gain` are swapped")
    );
    assert!(finding("@size(32)", "", "Outer", outer()).contains("a stride of 16 against 48"));
    assert!(
        finding(
            "at: vec2f",
            "at: vec2u",
            "Plain",
            wgslive::layout_of!(repr_c Plain { turn, at, count, _pad })
        )
        .contains("`at` is vec2<u32> against Vector2<f32>")
    );
}

/// Compiles a program against this crate's own dependencies, runs it, and gives what it prints.
fn compile_and_run(program: &str) -> String {
    let mut listing = std::process::Command::new(env!("CARGO"));
    listing.current_dir(env!("CARGO_MANIFEST_DIR")).args([
        "test",
        "--no-run",
        "--offline",
        "--message-format=json",
    ]);
    let project = Project::new(&[("main.rs", program)]);
    let mut rustc = std::process::Command::new("rustc");
    rustc
        .args(["--edition=2024", "-Awarnings", "-o"])
        .args([project.path("main"), project.path("main.rs")]);
    for line in finish(&mut listing).expect(0, "").stdout.lines() {
        let artifact: serde_json::Value = serde_json::from_str(line).unwrap();
        let (name, file) = (
            artifact["target"]["name"].as_str().unwrap_or_default(),
            artifact["filenames"][0].as_str().unwrap_or_default(),
        );
        if [
            "bytemuck", "cgmath", "encase", "glam", "half", "mint", "nalgebra",
        ]
        .contains(&name)
        {
            rustc
                .arg(format!("--extern={name}={file}"))
                .arg("-L")
                .arg(std::path::Path::new(file).parent().unwrap());
        }
    }
    finish(&mut rustc).expect(0, "");
    finish(&mut project.program(project.path("main")))
        .expect(0, "")
        .stdout
}

/// A statement that prints a struct's size and offsets, as [`figures`] does.
fn printing(name: &str, fields: &[String], rules: Rules) -> String {
    match rules {
        Rules::Encase => format!(
            "{{ let m = <{name} as encase::ShaderType>::METADATA; println!(\"{{}} {{:?}}\", m.min_size.get(), m.extra.offsets); }}\n"
        ),
        Rules::ReprC => {
            let offsets: Vec<_> = fields
                .iter()
                .map(|field| format!("std::mem::offset_of!({name}, {field})"))
                .collect();
            format!(
                "println!(\"{{}} {{:?}}\", size_of::<{name}>(), [{}]);\n",
                offsets.join(", ")
            )
        }
    }
}

fn figures(layout: &Layout) -> String {
    format!(
        "{} {:?}\n",
        layout.size,
        layout
            .fields()
            .iter()
            .map(|field| field.offset)
            .collect::<Vec<_>>()
    )
}

#[test]
fn layouts_from_source_are_those_of_rustc_and_encase() {
    let for_encase = "f32 u32 i32 glam::Vec2 glam::Vec3 glam::Vec4 glam::UVec2 glam::UVec3 glam::Mat2 glam::Mat3 glam::Mat4";
    let for_c = "u8 u16 f32 u64 f64 bool half::f16 glam::Vec2 glam::Vec3 glam::Vec3A glam::Vec4 glam::UVec4 glam::Quat glam::Mat2 glam::Mat3 glam::Mat3A glam::Mat4 \
        glam::Affine3A cgmath::Vector3<f32> cgmath::Matrix3<f32> cgmath::Point2<f64> cgmath::Quaternion<f32> nalgebra::Vector4<f32> nalgebra::Matrix2x3<f32> \
        nalgebra::Point3<u16> nalgebra::SMatrix<f32,4,2> mint::Vector3<i32> mint::ColumnMatrix3x4<f32> mint::RowMatrix2x3<f32>";
    let mut random = fastrand::Rng::with_seed(3);
    let (mut source, mut prints, mut all) = (String::new(), String::new(), vec![]);
    for (rules, types) in [(Rules::Encase, for_encase), (Rules::ReprC, for_c)] {
        let basic: Vec<String> = types.split_whitespace().map(String::from).collect();
        let mut nestable = vec![];
        for _ in 0..60 {
            let name = format!("S{}", all.len());
            let repr = random
                .choice(["C", "C", "C, align(32)", "C, packed", "C, packed(2)"])
                .unwrap();
            source += &if rules == Rules::Encase {
                "#[derive(encase::ShaderType)]".into()
            } else {
                format!("#[repr({repr})]")
            };
            let is_packed = rules == Rules::ReprC && repr.contains("packed");
            let fields: Vec<_> = (0..random.usize(1..6))
                .map(|index| format!("f{index}"))
                .collect();
            let mut body = String::new();
            for field in &fields {
                let nested = random
                    .choice(&nestable)
                    .filter(|_| !is_packed && random.u8(..5) == 0);
                // rustc forbids a type with `align` inside a packed one.
                let ty = nested
                    .or(random
                        .choice(&basic)
                        .filter(|ty| !is_packed || !ty.starts_with("glam")))
                    .map_or("u32".into(), String::clone);
                let moves = rules == Rules::Encase && nested.is_none() && random.u8(..4) == 0;
                let attribute = if moves {
                    random
                        .choice(["#[shader(align(64))]", "#[shader(size(260))]"])
                        .unwrap()
                } else {
                    ""
                };
                let _ = write!(
                    body,
                    "{attribute} {field}: {}, ",
                    if random.u8(..4) == 0 {
                        format!("[{ty}; {}]", random.u8(1..4))
                    } else {
                        ty
                    }
                );
            }
            let _ = writeln!(source, " struct {name} {{ {body} }}");
            prints += &printing(&name, &fields, rules);
            nestable.push(name.clone());
            all.push((name, rules));
        }
    }
    let project = Project::new(&[("lib.rs", &source)]);
    let index = Gatherer::default()
        .index(
            &RustOptions {
                paths: vec![project.path("lib.rs")],
                ..Default::default()
            },
            &mut Files::default(),
        )
        .unwrap();
    let mut measurer = Measurer::new(&index.project);
    let read: String = all
        .iter()
        .map(|(name, rules)| {
            figures(
                &measurer
                    .layout(index.project.find(name)[0], *rules)
                    .unwrap(),
            )
        })
        .collect();
    assert_eq!(
        read,
        compile_and_run(&format!("{source}\nfn main() {{ {prints} }}"))
    );
}

/// Structs `S0`, `S1` and so on, the later ones holding earlier ones.
fn wgsl_structs(seed: u64, count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let types = [
        "f32", "u32", "i32", "vec2f", "vec3f", "vec4f", "vec2u", "vec3u", "mat2x2f", "mat3x3f",
        "mat4x4f", "mat2x3f", "mat4x2f",
    ];
    let mut text = String::new();
    for number in 0..count {
        let _ = write!(text, "struct S{number} {{ ");
        for field in 0..random.usize(1..5) {
            let is_nested = number > 0 && random.u8(..6) == 0;
            let ty = if is_nested {
                format!("S{}", random.usize(..number))
            } else {
                random.choice(types).unwrap().into()
            };
            let attribute = if !is_nested && random.u8(..8) == 0 {
                "@size(196) "
            } else {
                ""
            };
            let _ = write!(
                text,
                "{attribute}f{field}: {}, ",
                if random.u8(..5) == 0 {
                    format!("array<{ty}, {}>", random.u8(1..4))
                } else {
                    ty
                }
            );
        }
        text += "}\n";
    }
    text
}

#[test]
fn emitted_structs_compile_and_match() {
    let wgsl = wgsl_structs(5, 50) + "struct Wide { a: u32, @align(32) r: vec2f }\n";
    let layouts: Vec<_> = declared_structs(&Source::new("s.wgsl", &wgsl))
        .into_iter()
        .map(|one| one.layout.unwrap())
        .collect();
    let buffers: String = layouts
        .iter()
        .map(|layout| format!("var<storage> b{0}: array<{0}>;\n", layout.name))
        .collect();
    let (mut program, mut calls) = (String::new(), String::new());
    for rules in [Rules::Encase, Rules::ReprC] {
        let emitted = emit(
            &layouts.iter().map(|layout| &**layout).collect::<Vec<_>>(),
            rules,
        )
        .unwrap();
        Project::new(&[("s.wgsl", &(wgsl.clone() + &buffers)), ("lib.rs", &emitted)])
            .run("check . --rust . --layout-only --deny-unjudged")
            .expect(0, "51 match");
        let prints: String = layouts
            .iter()
            .map(|layout| {
                printing(
                    &layout.name,
                    &layout
                        .fields()
                        .iter()
                        .map(|f| f.name.clone())
                        .collect::<Vec<_>>(),
                    rules,
                )
            })
            .collect();
        let _ = writeln!(
            program,
            "mod {rules:?} {{ {emitted} pub fn print() {{ {prints} }} }}"
        );
        let _ = write!(calls, "{rules:?}::print();");
    }
    assert_eq!(
        compile_and_run(&format!("{program} fn main() {{ {calls} }}")),
        layouts
            .iter()
            .map(|layout| figures(layout))
            .collect::<String>()
            .repeat(2)
    );
}

/// Each scalar's WGSL expression and reflected offset.
fn scalars(layout: &Layout, path: &str, offset: u64, all: &mut Vec<(String, u64)>) {
    match (&layout.shape, layout.elements()) {
        (Shape::Struct(fields), _) => fields.iter().for_each(|field| {
            scalars(
                &field.layout,
                &format!("{path}.{}", field.name),
                offset + field.offset,
                all,
            )
        }),
        (_, Some((element, stride, length))) => (0..length.unwrap())
            .for_each(|i| scalars(&element, &format!("{path}[{i}]"), offset + i * stride, all)),
        (Shape::Vector { lanes, .. }, _) => {
            all.extend((0..*lanes).map(|lane| (format!("{path}[{lane}]"), offset + 4 * lane)))
        }
        _ => all.push((path.into(), offset)),
    }
}

#[test]
fn the_gpu_reads_each_field_at_its_reflected_offset() {
    let gpu = wgslive::render::Gpu::headless(None).unwrap();
    for seed in 0..8 {
        let structs = wgsl_structs(seed, 4) + "struct All { a: S0, b: S1, c: S2, d: S3 }\n";
        let layout = declared_structs(&Source::new("s.wgsl", &structs))
            .pop()
            .unwrap()
            .layout
            .unwrap();
        let mut all = vec![];
        scalars(&layout, "typed", 0, &mut all);
        // Each word holds its own offset, under the bits of a normal float.
        let copies: String = all
            .iter()
            .enumerate()
            .map(|(index, (path, _))| format!("found[{index}] = bitcast<u32>({path}) & 0xffffu;\n"))
            .collect();
        let shader = format!(
            "{structs}@group(0) @binding(0) var<storage, read_write> words: array<u32>; @group(0) @binding(1) var<storage> typed: All;
            @group(0) @binding(2) var<storage, read_write> found: array<u32, {}>;
            @compute @workgroup_size(1) fn number(@builtin(global_invocation_id) id: vec3u) {{ words[id.x] = 0x3f800000u + id.x * 4u; }}
            @compute @workgroup_size(1) fn copy() {{ {copies} }}",
            all.len()
        );
        let config = format!(
            r#"(buffers: {{"words": (length: {}), "typed": (follows: "words")}})"#,
            layout.size / 4
        );
        let plan = crate::properties::analyse_for(&shader, &config, gpu.capabilities.clone())
            .plan
            .unwrap();
        let mut renderer = wgslive::render::Renderer::new(&gpu);
        renderer
            .draw(
                &wgslive::render::Scene::exact(&gpu, plan.clone()).unwrap(),
                &wgslive::scene::plan::Frame::at(0, 0.0, 1.0, [1, 1], plan.camera),
                true,
            )
            .unwrap();
        let found = wgslive::render::Downloader::new(&gpu)
            .buffer(renderer.buffer("found").unwrap())
            .unwrap();
        assert_eq!(
            found,
            all.iter()
                .flat_map(|(_, offset)| (*offset as u32).to_le_bytes())
                .collect::<Vec<_>>(),
            "{structs}"
        );
    }
}
