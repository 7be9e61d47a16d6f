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
    sum += ABSTRACT + TYPED + PAIR.x + PAIR.y + LOOK.gain + tuned + kept + in.shade
        + named + helper(1.0) + f32(u32(# * 10.0)) / 10.0;
    return vec4f(fract(sum / 4.0), pow(in.shade - 2.0, 2.0) / 8.0, 0.0, 1.0);
}";

/// `EVERY_PLACE` after its first `count` numbers have been edited.
fn with_edits(count: usize) -> String {
    EVERY_PLACE.replacen('#', "0.3", count).replace('#', "0.1")
}

#[test]
fn no_edit_to_any_number_is_lost() {
    let project = Project::with(&with_edits(0), "()");
    let live = Live::running(&project);
    live.rests();
    let mut compiles = 0;
    for edited in 1..=EVERY_PLACE.matches('#').count() {
        let before = project.picture("out.png");
        project.save("s.wgsl", &with_edits(edited));
        let event = live.event();
        let shown = project.picture("out.png");
        let exact = Project::with(&with_edits(edited), "()").render("");
        assert!(
            shown.largest_difference(&exact) <= 1,
            "number {edited} is drawn wrongly"
        );
        assert!(
            shown.largest_difference(&before) > 1,
            "number {edited} is lost"
        );
        if event["kind"] != "number" || event["preview"] != true {
            compiles += 1;
            // The new code gets its own twin in the background.
            live.rests();
        }
    }
    assert_eq!(compiles, 1, "only the `var<private>` needs a compile");
}

#[test]
fn the_twin_draws_at_once_and_the_exact_shader_takes_over() {
    let project = Project::with(
        include_str!("../shaders/march.wgsl"),
        include_str!("../config/march.ron"),
    );
    let live = Live::watch(&project, "s.wgsl --size 96x64");
    live.applied("code");
    live.rests();
    project.edit("s.wgsl", "- 0.45)", "- 0.6)");
    assert_eq!(live.applied("number")["preview"], true);
    let twin = project.picture("out.png");

    live.rests();
    let copy = Project::with(&project.read("s.wgsl"), &project.read("s.ron"));
    let exact = copy.render("--size 96x64");
    assert!(project.picture("out.png") == exact);
    // A ray that grazes an edge may fall on its other side.
    let differing = twin.count_differing(&exact, 1);
    assert!(differing <= 6, "{differing} pixels differ");
    project.edit("s.ron", "0.6", "0.7");
    assert_eq!(live.applied("values")["preview"], false);
}

#[test]
fn numbers_in_compute_passes_and_imports_need_no_compile() {
    let shader = "import package::lib::level;
        @group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(8, 8) fn paint(@builtin(global_invocation_id) id: vec3u) {
            textureStore(image, id.xy, vec4f(level(), 0.0, 0.0, 1.0));
        }";
    let project = Project::new(&[
        ("s.wgsl", shader),
        ("lib.wesl", "fn level() -> f32 { return 0.25; }"),
    ]);
    let live = Live::running(&project);
    live.rests();
    project.edit("lib.wesl", "0.25", "1.0");
    assert_eq!(live.applied("number")["preview"], true);
    assert_eq!(project.picture("out.png").center(), RED);
}
