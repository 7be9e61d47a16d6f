//! Layouts from short descriptions, for the unit tests of this folder.
//!
//! Each field lies at the first offset that its type allows, which is the rule of both
//! WGSL and `repr(C)`. So `vec3f` stands for a WGSL vector or for one that encase writes,
//! and `[f32; 3]` for one that bytemuck casts.

use std::sync::Arc;

use super::{Field, Layout, Reading, Scalar, Shape};

/// A type such as `u32`, `vec3f`, `mat4x2f`, `[f32; 3]` or the runtime-sized `[f32]`.
pub fn ty(name: &str) -> Arc<Layout> {
    let digit = |index: usize| u64::from(name.as_bytes()[index] - b'0');
    let layout = if name.starts_with('[') {
        let inside = &name[1..name.len() - 1];
        match inside.rsplit_once("; ") {
            Some((element, length)) => Layout::array(name, ty(element), length.parse().ok()),
            None => Layout::array(name, ty(inside), None),
        }
    } else if name.starts_with("vec") {
        Layout::vector(Scalar::F32, digit(3))
    } else if name.starts_with("mat") {
        Layout::matrix(Scalar::F32, digit(3), digit(5))
    } else {
        Layout::scalar(Scalar::named(name).unwrap())
    };
    Arc::new(layout)
}

/// A struct named `S`, from fields such as `a: f32, b: vec3f`.
pub fn structure(fields: &str) -> Arc<Layout> {
    let typed = fields.split(", ").map(|field| {
        let (name, type_name) = field.split_once(": ").unwrap();
        (name, ty(type_name))
    });
    nested("S", typed)
}

/// A struct from the names and the layouts of its fields.
pub fn nested<'a>(
    name: &str,
    fields: impl IntoIterator<Item = (&'a str, Arc<Layout>)>,
) -> Arc<Layout> {
    let fields = fields
        .into_iter()
        .map(|(name, layout)| Field::new(name, 0, layout, None));
    Arc::new(Layout::structure(name, fields.collect()))
}

/// The same struct, of which a shader reads all of the field `name`.
pub fn read(layout: &Layout, name: &str) -> Arc<Layout> {
    with_field(layout, name, |field| {
        field.reading = Reading::Read;
        field.lanes_read = [true; 4];
    })
}

/// The same struct, of which no shader reads the field `name`.
pub fn unread(layout: &Layout, name: &str) -> Arc<Layout> {
    with_field(layout, name, |field| field.reading = Reading::Unread)
}

fn with_field(layout: &Layout, name: &str, change: impl FnOnce(&mut Field)) -> Arc<Layout> {
    let mut fields = layout.fields().to_vec();
    change(fields.iter_mut().find(|field| field.name == name).unwrap());
    Arc::new(Layout {
        shape: Shape::Struct(fields),
        ..layout.clone()
    })
}
