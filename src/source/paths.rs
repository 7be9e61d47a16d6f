//! Small questions about paths, none of which asks the disk.

use std::path::{Path, PathBuf};

use super::printable;

pub const SHADER_EXTENSIONS: [&str; 2] = ["wgsl", "wesl"];

/// A path as it may be printed: on one line, and with no control characters.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).replace('\n', "\\n")
}

/// The extension in lower case. It is empty if the path has none.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_ascii_lowercase()
}

/// The folder that holds `path`, which is `.` for a bare file name.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// The path that the text of `file` names as `relative`, which may have Windows'
/// separators.
pub fn beside(file: &Path, relative: &str) -> PathBuf {
    let folder = file.parent().unwrap_or(Path::new(""));
    folder.join(relative.replace('\\', "/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shown_path_stays_on_one_line() {
        assert_eq!(shown("a\nb.wgsl".as_ref()), "a\\nb.wgsl");
    }

    #[test]
    fn an_extension_is_read_in_any_case() {
        assert_eq!(extension("a.WGSL".as_ref()), "wgsl");
    }

    #[test]
    fn a_bare_name_is_in_the_current_folder() {
        assert_eq!(folder_of("a.wgsl".as_ref()), Path::new("."));
    }

    #[test]
    fn a_relative_path_may_have_backslashes() {
        let found = beside("models/a.obj".as_ref(), "maps\\b.png");
        assert_eq!(found, Path::new("models/maps/b.png"));
    }
}
