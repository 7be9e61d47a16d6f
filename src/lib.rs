//! wgslive shows a WGSL shader while you edit it, and checks its structs against Rust's.
//!
//! As a library, it offers [`assert_layout!`] for your own tests. Depend on it with `default-features = false`, and
//! neither wgpu nor a window is built. The modules are the program's own parts, and may change with any release.

pub mod app;
pub mod diagnostic;
pub mod layout;
pub mod reload;
#[cfg(feature = "gpu")]
pub mod render;
pub mod rewrite;
pub mod rust;
pub mod scene;
pub mod shader;
pub mod source;
mod threads;
pub mod watch;

use std::sync::Arc;

use diagnostic::Diagnostic;
use layout::{Layout, Rules};

/// Panics unless a compiled type has the bytes of a WGSL struct: the same offsets, types and size.
///
/// Start with `encase` or `repr_c`, and list the type's fields in any order. Leaving one out does not compile.
/// Structs inside it may follow, and are otherwise compared by size alone. Then come the WGSL and the struct's name.
///
/// ```
/// #[derive(encase::ShaderType)]
/// struct Light { direction: glam::Vec3, color: glam::Vec3 }
///
/// #[repr(C)]
/// struct Sphere { center: [f32; 3], radius: f32 }
///
/// const WGSL: &str = "struct Light { direction: vec3f, color: vec3f } struct Ball { center: vec3f, radius: f32 }";
/// wgslive::assert_layout!(encase Light { direction, color }; WGSL, "Light");
/// wgslive::assert_layout!(repr_c Sphere { center, radius }; WGSL, "Ball");
/// ```
#[macro_export]
macro_rules! assert_layout {
    ($rules:ident $($ty:path { $($field:ident),+ $(,)? }),+; $wgsl:expr, $name:expr $(,)?) => {
        if let Err(finding) = $crate::check_layout($wgsl, $name, $crate::layout_of!($rules $($ty { $($field),+ }),+)) {
            panic!("{finding}");
        }
    };
}

/// Compares the struct `name` in `wgsl` with what [`layout_of!`] has measured.
pub fn check_layout(
    wgsl: &str,
    name: &str,
    (rust, rules): (Arc<Layout>, Rules),
) -> Result<(), Diagnostic> {
    rust::compare_with_compiled(wgsl, name, &rust, rules)
}
