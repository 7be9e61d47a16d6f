//! Random WGSL structs, and the layouts of any.

use std::sync::Arc;

use fastrand::Rng;
use wgslive::internals::{Elements, Layout, Shape, Source, declared_structs};

const TYPES: [&str; 13] = [
    "f32", "u32", "i32", "vec2f", "vec3f", "vec4f", "vec2u", "vec3u", "mat2x2f", "mat3x3f",
    "mat4x4f", "mat2x3f", "mat4x2f",
];

/// Is true once in `count` times.
pub fn one_in(count: u8, random: &mut Rng) -> bool {
    random.u8(..count) == 0
}

/// Structs `S0`, `S1` and so on, of which the later ones may hold earlier ones.
pub fn random_structs(seed: u64, count: usize) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = String::new();
    for number in 0..count {
        let members: String = (0..random.usize(1..5))
            .map(|index| random_member(index, number, &mut random))
            .collect();
        text += &format!("struct S{number} {{ {members}}}\n");
    }
    text
}

fn random_member(index: usize, earlier_structs: usize, random: &mut Rng) -> String {
    let mut attribute = "";
    let mut ty;
    if earlier_structs > 0 && one_in(6, random) {
        ty = format!("S{}", random.usize(..earlier_structs));
    } else {
        ty = random.choice(TYPES).unwrap().into();
        if one_in(8, random) {
            attribute = "@size(196) ";
        }
    }
    if one_in(5, random) {
        ty = format!("array<{ty}, {}>", random.u8(1..4));
    }
    format!("{attribute}f{index}: {ty}, ")
}

/// The layouts of all structs in `wgsl`, in order.
pub fn layouts(wgsl: &str) -> Vec<Arc<Layout>> {
    let structs = declared_structs(&Source::new("s.wgsl", wgsl));
    structs.into_iter().map(|one| one.layout.unwrap()).collect()
}

pub fn last_layout(wgsl: &str) -> Arc<Layout> {
    layouts(wgsl).pop().unwrap()
}

/// Each scalar in a value of 32-bit numbers, as its WGSL expression and its offset.
/// `path` and `offset` are those of the value.
pub fn scalars(layout: &Layout, path: &str, offset: u64) -> Vec<(String, u64)> {
    let mut all = vec![];
    if let Shape::Struct(fields) = &layout.shape {
        for field in fields {
            let path = format!("{path}.{}", field.name);
            all.extend(scalars(&field.layout, &path, offset + field.offset));
        }
    } else if let Some(Elements {
        layout: element,
        stride,
        length,
        ..
    }) = layout.elements()
    {
        for index in 0..length.unwrap() {
            all.extend(scalars(
                &element,
                &format!("{path}[{index}]"),
                offset + index * stride,
            ));
        }
    } else if let Shape::Vector { lanes, .. } = layout.shape {
        for lane in 0..lanes {
            all.push((format!("{path}[{lane}]"), offset + 4 * lane));
        }
    } else {
        all.push((path.into(), offset));
    }
    all
}
