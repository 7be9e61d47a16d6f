//! Saves the panel's values into the config file as it is on the disk now, and in the
//! encoding that the file has.

use std::io;
use std::path::Path;

use super::tuning::Tuning;
use crate::app::export::{PendingFile, write_new};
use crate::diagnostic::Diagnostic;
use crate::scene::config::{Config, Language, Tweak, apply_tweaks};
use crate::source::{Form, Source, shown};

/// Saves the changes that `accepted` picks, and names those that an edit of the file has
/// overruled. An error says why it failed, and then neither the file nor `tuning` has
/// changed.
pub fn save(
    path: &Path,
    tuning: &mut Tuning,
    accepted: impl Fn(&Tweak) -> bool,
) -> Result<Vec<String>, String> {
    try_save(path, tuning, accepted).map_err(|failure| {
        let cause = match failure {
            Failure::Io(error) => error.to_string(),
            Failure::Encoding => "it is not valid UTF-16".into(),
            Failure::Config(error) => format!("correct it first, at {}", error.short()),
        };
        format!("`{}` is not saved: {cause}", shown(path))
    })
}

enum Failure {
    Io(io::Error),
    Encoding,
    /// The config has an error, or would have one after the save.
    Config(Diagnostic),
}

fn try_save(
    path: &Path,
    tuning: &mut Tuning,
    accepted: impl Fn(&Tweak) -> bool,
) -> Result<Vec<String>, Failure> {
    let old_bytes = read_if_there(path).map_err(Failure::Io)?;
    let empty = empty_config(path);
    let bytes = old_bytes.as_deref().unwrap_or(&empty);
    let (form, text) = Form::decode(bytes).ok_or(Failure::Encoding)?;
    let old = Source::new(path, text);
    Config::read(&old).map_err(Failure::Config)?;

    let mut merged = tuning.clone();
    let on_disk = if old_bytes.is_some() {
        Some(&old)
    } else {
        None
    };
    let overruled = merged.merge(on_disk);
    merged.drop_repeats();
    let mut to_save = merged.clone();
    to_save.retain(accepted);
    let new = apply_tweaks(&old, &to_save.tweaks()).map_err(Failure::Config)?;
    Config::read(&new).map_err(Failure::Config)?;

    write(path, old_bytes.as_deref(), &form.encode(&new.text)).map_err(Failure::Io)?;
    // The saved changes stay until the new file is loaded, or the picture would flicker.
    *tuning = merged;
    Ok(overruled)
}

fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// What a new config file starts from.
fn empty_config(path: &Path) -> Vec<u8> {
    let [open, close] = Language::of(path).record_brackets();
    format!("{open}\n{close}\n").into_bytes()
}

/// Writes `new`, unless the file has changed since `old` was read from it.
fn write(path: &Path, old: Option<&[u8]>, new: &[u8]) -> io::Result<()> {
    let Some(old) = old else {
        return write_new(path, new);
    };
    if old == new {
        return Ok(());
    }
    let mut pending = PendingFile::with_bytes(path, new)?;
    pending.sync()?;
    if std::fs::read(path)? != old {
        return Err(io::Error::other(
            "an editor saved it at the same moment; save again",
        ));
    }
    pending.publish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_an_editor_has_just_saved_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("s.ron");
        std::fs::write(&path, "the editor's").unwrap();
        assert!(write(&path, Some(b"as it was read"), b"the panel's").is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"the editor's");
    }
}
