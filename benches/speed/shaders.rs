//! Generated shaders. Their edits are random, so that no driver's cache has seen them.

use crate::support::fragment;

/// The number of balls in the usual ray marcher.
const USUAL_BALLS: usize = 10;

/// How a shader changes from one turn to the next.
#[derive(Clone, Copy)]
pub enum Edit {
    /// Only its float literals change.
    Number,
    Code,
    /// It goes back and forth between two versions.
    Undo,
}

/// The texts for the numbers from 0 up to `count`, one after the other.
pub fn joined(count: usize, text: impl FnMut(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// A WGSL colour that is red on even turns and green on odd ones. Its trace of blue is
/// what makes the edit of the wanted kind.
pub fn color(edit: Edit, turn: usize) -> String {
    let red_and_green = ["0.9, 0.1", "0.1, 0.9"][turn % 2];
    let small_number = format!("{:.9}", 0.001 + fastrand::f64() / 1000.0);
    let blue = match edit {
        Edit::Number => small_number,
        Edit::Code => format!("{} * {small_number}", random_calls()),
        Edit::Undo => format!("0.001 * {}(p.x)", ["sin", "cos"][turn % 2]),
    };
    format!("vec3f({red_and_green}, {blue})")
}

/// Seven calls inside one another.
fn random_calls() -> String {
    let mut expression = "p.x".to_owned();
    for _ in 0..7 {
        let function = fastrand::choice(["sin", "cos", "fract", "atan"]).unwrap();
        expression = format!("{function}({expression})");
    }
    expression
}

pub fn gradient(color: &str) -> String {
    let brightness = "(0.7 + 0.3 * sin(p.x * 0.01) * cos(p.y * 0.01))";
    fragment("", &format!("return vec4f({color} * {brightness}, 1.0);"))
}

/// The usual ray marcher. If `WGSLIVE_SHADER` names a file, its fragment stage is used
/// instead, with `color` in the place of the word `COLOR`.
pub fn marcher(color: &str) -> String {
    let Some(path) = std::env::var_os("WGSLIVE_SHADER") else {
        return marcher_over_balls(USUAL_BALLS, color);
    };
    let text = std::fs::read_to_string(path).unwrap();
    text.replace("COLOR", color)
}

pub fn marcher_over_balls(balls: usize, color: &str) -> String {
    fragment(&shade_function(balls, color), "return shade(p);")
}

/// This many fragment stages, which all call one ray marcher.
pub fn marcher_passes(count: usize, color: &str) -> String {
    let stages = joined(count, |pass| {
        format!(
            "@fragment fn pass{pass}(@builtin(position) p: vec4f) -> @location(0) vec4f \
             {{ return shade(p + {pass}.5); }}\n"
        )
    });
    shade_function(USUAL_BALLS, color) + &stages
}

/// The config that runs each stage of [`marcher_passes`] as a pass.
pub fn marcher_passes_config(count: usize) -> String {
    let passes = joined(count, |pass| format!(r#"(fragment: "pass{pass}"), "#));
    format!("(passes: [{passes}])")
}

/// A vertex stage that has a ray marcher in it.
pub fn heavy_vertex_stage() -> String {
    let stage = "
        struct Corner { @builtin(position) clip: vec4f, @location(0) uv: vec2f }
        @vertex fn vs_main(@builtin(vertex_index) i: u32) -> Corner {
            let clip = vec4f(vec2f(vec2u(i & 2u, (i & 1u) * 2u)) * 2.0 - 1.0, 0.0, 1.0);
            return Corner(clip + shade(clip) * 1e-6, clip.xy);
        }";
    shade_function(USUAL_BALLS, "p.xyz") + stage
}

/// The function `shade`, which marches a ray through a field of this many balls.
fn shade_function(balls: usize, color: &str) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let balls = joined(balls, |_| random_ball(&mut random));
    format!(
        "fn field(q: vec3f) -> f32 {{
            var d = 1.5 - abs(q.y);
            {balls}
            return d;
        }}
        fn shade(p: vec4f) -> vec4f {{
            let ray = normalize(vec3f(p.xy / 160.0 - vec2f(1.0, 0.75), 1.4));
            var t = 0.0;
            for (var i = 0; i < 32; i++) {{
                let d = field(ray * t);
                t += d;
                if d < 0.01 || t > 9.0 {{ break; }}
            }}
            let e = vec2f(0.01, 0.0);
            let n = vec3f(
                field(ray * t + e.xyy),
                field(ray * t + e.yxy),
                field(ray * t + e.yyx),
            ) - field(ray * t);
            return vec4f({color} * (0.75 + 0.25 * clamp(n.y * 100.0, -1.0, 1.0)), 1.0);
        }}\n"
    )
}

/// A statement that blends one more ball into the distance `d`.
fn random_ball(random: &mut fastrand::Rng) -> String {
    let x = random.f32() * 4.0 - 2.0;
    let y = random.f32() * 2.0 - 1.0;
    let z = random.f32() * 3.0 + 3.0;
    let radius = random.f32() * 0.3 + 0.1;
    let to_ball = format!("distance(q, vec3f({x:.3}, {y:.3}, {z:.3})) - {radius:.3}");
    format!("d = -log(exp(-8.0 * d) + exp(-8.0 * ({to_ball}))) / 8.0;\n")
}

/// This many lines of small functions, with no entry point.
pub fn library(lines: usize) -> String {
    const LINES_PER_FUNCTION: usize = 5;
    joined(lines / LINES_PER_FUNCTION, |i| {
        format!(
            "fn wave{i}(x: vec3f) -> f32 {{
    let a = normalize(x + vec3f({i}.0, 1.0, 2.0));
    let b = dot(a, x) * sin(x.y);
    return max(b, 0.5);
}}\n"
        )
    })
}

/// A [`library`], and a fragment stage that calls its first function.
pub fn long_shader(lines: usize) -> String {
    fragment(&library(lines), "return vec4f(wave0(p.xyz));")
}
