//! The limits on a mesh, and the diagnostics that every mesh format shares.

use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, join};
use crate::source::shown;

pub const MAX_VERTICES: usize = 12_000_000;
const MAX_TRIANGLES: usize = 24_000_000;
pub const MAX_INDICES: usize = 3 * MAX_TRIANGLES;

/// The error for a file that breaks the rules of its format.
pub fn invalid_mesh(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    let message = format!("cannot read the mesh in `{}`: {cause}", shown(path));
    Diagnostic::error(Code::Asset, message)
        .in_file(path)
        .help("export it again, as glTF 2 without compression or as OBJ")
}

/// The error for a mesh with more than [`MAX_VERTICES`] or [`MAX_INDICES`].
pub fn mesh_too_large(path: &Path) -> Diagnostic {
    let message = format!(
        "`{}` has more than {MAX_VERTICES} vertices or {MAX_TRIANGLES} triangles",
        shown(path)
    );
    Diagnostic::error(Code::Limit, message)
        .in_file(path)
        .help("simplify the mesh")
}

/// The warning that names the features of a file which do not reach the picture.
pub fn drawn_without(path: &Path, features: &[String]) -> Diagnostic {
    let message = format!("`{}` is drawn without {}", shown(path), join(features));
    Diagnostic::warning(Code::Asset, message).in_file(path)
}
