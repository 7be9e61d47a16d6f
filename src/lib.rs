//! wgslive shows a WGSL shader while you edit it, and checks its structs against Rust's.
//!
//! As a library, it offers that check to your own tests:
//!
//! ```
//! #[derive(encase::ShaderType)]
//! struct Light {
//!     direction: glam::Vec3,
//!     color: glam::Vec3,
//! }
//!
//! let wgsl = "struct Light { direction: vec3f, color: vec3f }";
//! wgslive::assert_layout!(encase Light { direction, color }; wgsl, "Light");
//! ```
//!
//! [`assert_layout!`] panics on a mismatch. To get the mismatch as a [`Diagnostic`], pass
//! the result of [`layout_of!`] to [`check_layout`]. If you depend on the crate with
//! `default-features = false`, neither wgpu nor a window is built.

#![cfg_attr(not(feature = "internals"), warn(missing_docs))]
#![cfg_attr(
    not(feature = "gpu"),
    allow(
        dead_code,
        unused_imports,
        reason = "much of a plan is read only by what draws it"
    )
)]

// docs/code.md is the map of these modules.
mod app;
mod diagnostic;
mod layout;
mod reload;
#[cfg(feature = "gpu")]
mod render;
mod rewrite;
mod rust;
mod scene;
#[cfg(feature = "internals")]
mod seeds;
mod shader;
mod source;
mod threads;
mod watch;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

pub use diagnostic::{Code, Diagnostic, Edit, Fix, Format, Label, Note, Severity};
pub use rust::compiled::CompiledLayout;
pub use source::{Source, Span};

#[doc(hidden)]
pub use {app::cli::main as run_command_line, rust::compiled as macro_support};

/// Panics unless a compiled type has the bytes of a WGSL struct: the same offsets, types
/// and size.
///
/// Start with `encase` or `repr_c`, and list the type's fields in any order. Leaving one
/// out does not compile. The structs inside it may follow, and are otherwise compared by
/// their size alone. Then come the WGSL and the name of the struct in it.
///
/// ```
/// #[repr(C)]
/// struct Sphere {
///     center: [f32; 3],
///     radius: f32,
/// }
///
/// #[repr(C)]
/// struct Scene {
///     spheres: [Sphere; 4],
/// }
///
/// const WGSL: &str = "
///     struct Ball { center: vec3f, radius: f32 }
///     struct Scene { spheres: array<Ball, 4> }";
/// wgslive::assert_layout!(repr_c Sphere { center, radius }; WGSL, "Ball");
/// wgslive::assert_layout!(
///     repr_c Scene { spheres }, Sphere { center, radius };
///     WGSL, "Scene"
/// );
/// ```
#[macro_export]
macro_rules! assert_layout {
    ($rules:ident $($ty:path { $($field:ident),+ $(,)? }),+; $wgsl:expr, $name:expr $(,)?) => {
        if let Err(finding) =
            $crate::check_layout($wgsl, $name, $crate::layout_of!($rules $($ty { $($field),+ }),+))
        {
            panic!("{finding}");
        }
    };
}

/// Compares the struct `name` in `wgsl` with what [`layout_of!`] has measured.
///
/// # Errors
///
/// It fails if the two differ, or if the WGSL has no such struct that can be measured.
///
/// ```
/// #[repr(C)]
/// struct Ray {
///     origin: [f32; 3],
///     direction: [f32; 3],
/// }
///
/// // WGSL aligns a `vec3f` to 16 bytes, and Rust aligns these arrays to 4.
/// let wgsl = "struct Ray { origin: vec3f, direction: vec3f }";
/// let rust = wgslive::layout_of!(repr_c Ray { origin, direction });
/// let mismatch = wgslive::check_layout(wgsl, "Ray", rust).unwrap_err();
/// assert_eq!(mismatch.code, wgslive::Code::LayoutMismatch);
/// ```
pub fn check_layout(wgsl: &str, name: &str, rust: CompiledLayout) -> Result<(), Diagnostic> {
    rust::compare_with_compiled(wgsl, name, &rust.layout, rust.rules)
}
