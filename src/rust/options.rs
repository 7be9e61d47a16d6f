//! What the user has said about the Rust project: `--rust`, `--pair` and `--exclude`.

use std::path::PathBuf;

use crate::source::Span;

/// Where the Rust source is, and how to pair it with the shaders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RustOptions {
    /// Rust files, folders or manifests.
    pub paths: Vec<PathBuf>,
    pub pairs: Vec<Pair>,
    /// Patterns as in .gitignore. They leave out shaders too.
    pub exclude: Vec<String>,
}

impl RustOptions {
    /// Whether there is any Rust source to compare the shaders with.
    pub fn asks_for_audit(&self) -> bool {
        !self.paths.is_empty()
    }
}

/// One `--pair WGSL=RUST`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    /// A struct's name, perhaps after its file's, as in `file.wgsl:Camera`.
    pub wgsl: String,
    /// A path such as `render::CameraUniform`.
    pub rust: String,
}

impl Pair {
    /// Whether this pair is about the WGSL struct that is declared as `name`.
    pub(super) fn is_about(&self, name: &Span) -> bool {
        let (file, struct_name) = self.wgsl.rsplit_once(':').unwrap_or(("", &self.wgsl));
        struct_name == name.text() && (file.is_empty() || name.source.path.ends_with(file))
    }
}

impl std::str::FromStr for Pair {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (wgsl, rust) = text
            .split_once('=')
            .ok_or("write it as WGSL=RUST, such as Camera=render::CameraUniform")?;
        Ok(Self {
            wgsl: wgsl.trim().into(),
            rust: rust.trim().into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn is_about(pair: &str, file: &str, name: &str) -> bool {
        let pair: Pair = pair.parse().unwrap();
        pair.is_about(&Source::new(file, name).span(0..name.len()))
    }

    #[test]
    fn a_bare_name_means_that_struct_in_any_file() {
        assert!(is_about("Camera = gpu::Camera", "a.wgsl", "Camera"));
        assert!(!is_about("Camera = gpu::Camera", "a.wgsl", "Light"));
    }

    #[test]
    fn a_file_before_the_name_must_end_the_path_in_whole_parts() {
        assert!(is_about("a.wgsl:Camera=C", "shaders/a.wgsl", "Camera"));
        assert!(!is_about("a.wgsl:Camera=C", "shaders/sea.wgsl", "Camera"));
    }

    #[test]
    fn a_pair_needs_an_equals_sign() {
        assert!("Camera".parse::<Pair>().is_err());
    }
}
