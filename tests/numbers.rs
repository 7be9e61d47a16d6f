//! Number edits, which a twin draws until the exact shader is compiled.

#![cfg(feature = "gpu")]

use crate::support::*;

/// Each `#` is a number, and every one of them moves the picture.
const EVERY_PLACE: &str = "
const ABSTRACT = #;
const TYPED: f32 = #;
const PAIR = vec2f(#, #);
const TABLE = array<f32, 2>(#, #);
struct Look { gain: f32 }
const LOOK = Look(#);
override tuned: f32 = #;
var<private> kept: f32 = #;
struct Out { @builtin(position) clip: vec4f, @location(0) shade: f32 }
@vertex fn vs(@builtin(vertex_index) i: u32) -> Out {
    return Out(vec4f(vec2f(vec2u(i & 2u, (i & 1u) * 2u)) * 2.0 - 1.0, 0.0, 1.0), #);
}
fn helper(x: f32) -> f32 { var inner = vec2f(#, x); return inner.x + inner.y * #; }
@fragment fn fs(in: Out) -> @location(0) vec4f {
    var sum = #;
    let named = #;
    for (var i = 0; i < 2; i++) { var fresh = #; fresh += TABLE[i]; sum += fresh; }
    if in.shade > -1.0 { sum += 2.0 * #; }
    sum += ABSTRACT + TYPED + PAIR.x + PAIR.y + LOOK.gain + tuned + kept + in.shade + named + helper(1.0) + f32(u32(# * 10.0)) / 10.0;
    return vec4f(fract(sum / 4.0), pow(in.shade - 2.0, 2.0) / 8.0, 0.0, 1.0);
}";

#[test]
fn no_edit_to_any_number_is_lost() {
    let count = EVERY_PLACE.matches('#').count();
    let version = |edited: usize| {
        (0..count).fold(EVERY_PLACE.to_owned(), |text, index| {
            text.replacen('#', if index < edited { "0.3" } else { "0.1" }, 1)
        })
    };
    let (project, reference) = (Project::with(&version(0), "()"), Project::with("", "()"));
    let live = Live::running(&project);
    let mut previews = 0;
    for edited in 1..=count {
        live.idle();
        let before = project.picture("out.png");
        project.save("s.wgsl", &version(edited));
        let event = live.event();
        let shown = project.picture("out.png");
        previews += usize::from(event["kind"] == "number" && event["preview"] == true);
        reference.write("s.wgsl", version(edited));
        assert!(
            shown.largest_difference(&reference.render("")) <= 1,
            "number {edited} is drawn wrongly"
        );
        assert!(
            shown.largest_difference(&before) > 1,
            "number {edited} is lost"
        );
    }
    // Only the `var<private>` initialiser needs a compile.
    assert_eq!(previews, count - 1);
}

#[test]
fn the_twin_draws_at_once_and_the_exact_shader_takes_over() {
    let project = Project::with(
        include_str!("../shaders/march.wgsl"),
        include_str!("../config/march.ron"),
    );
    let live = Live::watch(&project, "s.wgsl --size 96x64");
    live.applied("code");
    live.idle();
    project.edit("s.wgsl", "- 0.45)", "- 0.6)");
    assert_eq!(live.applied("number")["preview"], true);
    let twin = project.picture("out.png");
    live.idle();
    let exact =
        Project::with(&project.read("s.wgsl"), &project.read("s.ron")).render("--size 96x64");
    eventually("the exact picture is written", || {
        project.picture("out.png") == exact
    });
    // A ray that grazes an edge may fall on its other side.
    let off = twin
        .0
        .pixels()
        .zip(exact.0.pixels())
        .filter(|(a, b)| !near([a[0], a[1], a[2]], [b[0], b[1], b[2]]))
        .count();
    assert!(off <= 6, "{off} pixels differ");
    project.edit("s.ron", "0.6", "0.7");
    assert_eq!(live.applied("values")["preview"], false);
}

#[test]
fn numbers_in_compute_passes_and_imports_need_no_compile() {
    let shader = "import package::lib::level;
        @group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(8, 8) fn paint(@builtin(global_invocation_id) id: vec3u) { textureStore(image, id.xy, vec4f(level(), 0.0, 0.0, 1.0)); }";
    let project = Project::new(&[
        ("s.wgsl", shader),
        ("lib.wesl", "fn level() -> f32 { return 0.25; }"),
    ]);
    let live = Live::running(&project);
    live.idle();
    project.edit("lib.wesl", "0.25", "1.0");
    assert_eq!(live.applied("number")["preview"], true);
    assert_eq!(project.picture("out.png").center(), RED);
}
