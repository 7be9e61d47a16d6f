//! Loads shaders from text, for the unit tests of this folder.

use std::path::Path;
use std::sync::Arc;

use super::{Capabilities, Shader};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Files, Role};

/// Loads the first of these files. Each is a path and its text.
pub fn load_files(texts: &[(&str, &str)]) -> Result<Arc<Shader>> {
    let mut files = Files::default();
    for (path, text) in texts {
        files.provide(Path::new(path), Role::Shader, text);
    }
    let (main, _) = texts[0];
    Shader::load(Path::new(main), &mut files, &Capabilities::desktop())
}

/// Loads a text as `s.wgsl`.
pub fn load(text: &str) -> Result<Arc<Shader>> {
    load_files(&[("s.wgsl", text)])
}

#[track_caller]
pub fn error_in(text: &str) -> Diagnostic {
    match load(text) {
        Ok(_) => panic!("this shader has no error:\n{text}"),
        Err(error) => error,
    }
}

/// Checks that the shader's error has these words and a place, and no debug text.
#[track_caller]
pub fn assert_error_says(text: &str, words: &str) {
    let error = error_in(text);
    assert!(
        error.to_string().contains(words),
        "wanted {words:?} in\n{error}"
    );
    assert!(!error.labels.is_empty(), "wanted a place in\n{error}");
    let has_debug_text = error.message.replace("`||`", "").contains(['{', '|']);
    assert!(!has_debug_text, "wanted no debug text in\n{error}");
}

/// Checks that the edits of the shader's error turn it into `mended`, which is valid.
#[track_caller]
pub fn assert_fix_gives(text: &str, mended: &str) {
    let error = error_in(text);
    let applied = error
        .fixes()
        .find_map(|fix| fix.apply_to(Path::new("s.wgsl")));
    assert_eq!(applied.as_deref(), Some(mended), "{error}");
    if let Err(error) = load(mended) {
        panic!("the mended shader is not valid:\n{error}");
    }
}

/// Checks that the shader's error has help with these words, but no edits.
#[track_caller]
pub fn assert_help_has_no_edits(text: &str, words: &str) {
    let error = error_in(text);
    let Some(fix) = error.fixes().find(|fix| fix.advice.contains(words)) else {
        panic!("wanted help with {words:?} in\n{error}");
    };
    assert_eq!(fix.edits, [], "{error}");
}
