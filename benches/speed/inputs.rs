//! Generated inputs. Edits are random, so that no driver's cache has seen them.

use std::fmt::Write;
use std::sync::Arc;

use wgslive::render::Gpu;
use wgslive::scene::Analyser;
use wgslive::scene::plan::{Plan, Request};

use crate::support::{Project, fragment};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    Number,
    Code,
    Undo,
}

/// Red and green by turns, with a trace of blue that sets the kind of edit.
pub fn color(edit: Edit, turn: usize) -> String {
    let number = format!("{:.9}", 0.001 + fastrand::f64() / 1000.0);
    let trace = match edit {
        Edit::Number => number,
        Edit::Code => {
            (0..7).fold("p.x".into(), |inner, _| {
                format!(
                    "{}({inner})",
                    fastrand::choice(["sin", "cos", "fract", "atan"]).unwrap()
                )
            }) + " * "
                + &number
        }
        Edit::Undo => format!("0.001 * {}(p.x)", ["sin", "cos"][turn % 2]),
    };
    format!("vec3f({}, {trace})", ["0.9, 0.1", "0.1, 0.9"][turn % 2])
}

/// A ray marcher over this many balls, or a gradient with none.
pub fn shader(balls: usize, color: &str) -> String {
    if balls == 0 {
        return fragment(
            "",
            &format!(
                "return vec4f({color} * (0.7 + 0.3 * sin(p.x * 0.01) * cos(p.y * 0.01)), 1.0);"
            ),
        );
    }
    fragment(&shade(balls, color), "return shade(p);")
}

/// This many passes that call one ray marcher, and their config.
pub fn passes(count: usize, color: &str) -> [String; 2] {
    let stage = |pass| {
        format!(
            "@fragment fn pass{pass}(@builtin(position) p: vec4f) -> @location(0) vec4f {{ return shade(p + {pass}.5); }}\n"
        )
    };
    let names: String = (0..count)
        .map(|pass| format!("(fragment: \"pass{pass}\"), "))
        .collect();
    [
        shade(10, color) + &(0..count).map(stage).collect::<String>(),
        format!("(passes: [{names}])"),
    ]
}

/// A vertex stage that has a ray marcher in it.
pub fn heavy_vertex_stage() -> String {
    shade(10, "p.xyz")
        + "struct Corner { @builtin(position) clip: vec4f, @location(0) uv: vec2f }
        @vertex fn vs_main(@builtin(vertex_index) i: u32) -> Corner {
            let clip = vec4f(vec2f(vec2u(i & 2u, (i & 1u) * 2u)) * 2.0 - 1.0, 0.0, 1.0);
            return Corner(clip + shade(clip) * 1e-6, clip.xy);
        }"
}

fn shade(balls: usize, color: &str) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut field = "fn field(q: vec3f) -> f32 {\n    var d = 1.5 - abs(q.y);\n".to_owned();
    for _ in 0..balls {
        let [x, y, z, r] = [(); 4].map(|()| random.f32());
        let _ = writeln!(
            field,
            "    d = -log(exp(-8.0 * d) + exp(-8.0 * (distance(q, vec3f({:.3}, {:.3}, {:.3})) - {:.3}))) / 8.0;",
            x * 4.0 - 2.0,
            y * 2.0 - 1.0,
            z * 3.0 + 3.0,
            r * 0.3 + 0.1
        );
    }
    let body = format!(
        "let ray = normalize(vec3f(p.xy / 160.0 - vec2f(1.0, 0.75), 1.4));
        var t = 0.0;
        for (var i = 0; i < 32; i++) {{ let d = field(ray * t); t += d; if d < 0.01 || t > 9.0 {{ break; }} }}
        let e = vec2f(0.01, 0.0);
        let n = vec3f(field(ray * t + e.xyy), field(ray * t + e.yxy), field(ray * t + e.yyx)) - field(ray * t);
        return vec4f({color} * (0.75 + 0.25 * clamp(n.y * 100.0, -1.0, 1.0)), 1.0);"
    );
    format!("{field}    return d;\n}}\nfn shade(p: vec4f) -> vec4f {{\n    {body}\n}}\n")
}

pub fn long_shader(lines: usize) -> String {
    let functions: String = (0..lines / 5).map(|i| format!("fn wave{i}(x: vec3f) -> f32 {{\n    let a = normalize(x + vec3f({i}.0, 1.0, 2.0));\n    let b = dot(a, x) * sin(x.y);\n    return max(b, 0.5);\n}}\n")).collect();
    fragment(&functions, "return vec4f(wave0(p.xyz));")
}

/// Packages of 50 Rust files of 300 lines, and of 10 shaders with 3 structs each.
pub fn workspace(rust_files: usize) -> Project {
    let project = Project::new(&[]);
    let filler: String = (0..36).map(|i| format!("/// Sums a part of the list.\npub fn work{i}(items: &[u32], by: f32) -> Option<f32> {{\n    let kept: Vec<_> = items.iter().filter(|item| **item > {i}).collect();\n    match kept.len() {{\n        0 => None,\n        n => Some(n as f32 * by),\n    }}\n}}\n")).collect();
    for file in 0..rust_files {
        let (package, names) = (
            format!("p{}", file / 50),
            ["Params".into(), format!("Item{file}"), "Camera".into()],
        );
        let structs = |open: &str, vector: &str| {
            names
                .iter()
                .enumerate()
                .map(|(i, name)| {
                    format!(
                        "{open} {name} {{ tint{i}: {vector}, time: f32, gain{}: f32, near{i}: f32, far{i}: f32 }}\n",
                        file % 7
                    )
                })
                .collect::<String>()
        };
        let mut rust = filler.clone();
        if file % 5 == 0 {
            let buffers: String = names
                .iter()
                .enumerate()
                .map(|(i, name)| format!("@group(0) @binding({i}) var<uniform> b{i}: {name};\n"))
                .collect();
            project.write(
                &format!("{package}/shaders/s{file}.wgsl"),
                structs("struct", "vec4f") + &buffers + &shader(4, "b0.tint0.rgb"),
            );
            rust += &format!(
                "const SHADER: &str = include_str!(\"../shaders/s{file}.wgsl\");\n{}",
                structs("#[repr(C)] struct", "[f32; 4]")
            );
        }
        project.write(&format!("{package}/Cargo.toml"), "[package]");
        project.write(&format!("{package}/src/m{file}.rs"), rust);
    }
    project
}

/// A wavy sheet of about this many triangles.
pub fn write_sheet(project: &Project, name: &str, triangles: usize) {
    let side = (triangles / 2).isqrt() as u32 + 1;
    let positions: Vec<f32> = (0..side * side)
        .flat_map(|i| {
            [
                (i % side) as f32,
                ((i % side) as f32 * 0.01).sin() * 20.0,
                (i / side) as f32,
            ]
        })
        .collect();
    let corners = (0..side * (side - 1)).filter(|i| i % side < side - 1);
    let indices: Vec<u32> = corners
        .flat_map(|i| [i, i + side, i + 1, i + 1, i + side, i + side + 1])
        .collect();
    let normals = [0.0_f32, 1.0, 0.0].repeat(positions.len() / 3);
    project.write(
        &format!("{name}.bin"),
        [
            bytemuck::cast_slice::<_, u8>(&positions),
            bytemuck::cast_slice(&normals),
            bytemuck::cast_slice(&indices),
        ]
        .concat(),
    );
    let (block, length) = (4 * positions.len(), 8 * positions.len() + 4 * indices.len());
    let vectors = |offset| serde_json::json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": side * side, "type": "VEC3", "min": [0, -20, 0], "max": [side, 20, side]});
    let document = serde_json::json!({
        "asset": {"version": "2.0"}, "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
        "accessors": [vectors(0), vectors(block), {"bufferView": 0, "byteOffset": 2 * block, "componentType": 5125, "count": indices.len(), "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": length}], "buffers": [{"uri": format!("{name}.bin"), "byteLength": length}],
    });
    project.write(&format!("{name}.gltf"), document.to_string());
}

/// The generated ray marcher, or the fragment stage in the file `WGSLIVE_SHADER`, which has `COLOR` for a `vec3f`.
pub fn marcher(color: &str) -> String {
    std::env::var_os("WGSLIVE_SHADER").map_or_else(
        || shader(10, color),
        |path| {
            std::fs::read_to_string(path)
                .unwrap()
                .replace("COLOR", color)
        },
    )
}

pub fn write_big_assets(project: &Project) {
    write_sheet(project, "million", 1_000_000);
    image::RgbImage::from_fn(4096, 4096, |x, y| [x as u8, y as u8, (x ^ y) as u8].into())
        .save(project.path("big.png"))
        .unwrap();
}

pub fn plan(gpu: &Gpu, project: &Project) -> Arc<Plan> {
    Analyser::default()
        .analyse(
            &Request::new(project.path("s.wgsl"), gpu.capabilities.clone()),
            &mut Default::default(),
        )
        .plan
        .unwrap()
}
