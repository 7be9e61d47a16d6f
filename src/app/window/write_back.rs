//! Saves the panel's values into the config file as it is on the disk now, in the encoding that it has.

use std::path::Path;

use super::tuning::Tuning;
use crate::app::export::{PendingFile, write_new};
use crate::diagnostic::Diagnostic;
use crate::scene::config::{Config, Tweak, apply_tweaks};
use crate::source::{Form, Source, extension, shown};

/// Saves the changes that `accepted` picks, and names those that an edit of the file has overruled. If it fails, it
/// says why, and neither the file nor `tuning` has changed.
pub fn save(
    path: &Path,
    tuning: &mut Tuning,
    accepted: impl Fn(&Tweak) -> bool,
) -> Result<Vec<String>, String> {
    let failed = |cause: &dyn std::fmt::Display| format!("`{}` is not saved: {cause}", shown(path));
    let refuse = |error: Diagnostic| failed(&format!("correct it first, at {}", error.short()));

    let old = match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
        read => Some(read.map_err(|error| failed(&error))?),
    };
    let empty = if extension(path).starts_with("json") {
        "{\n}\n"
    } else {
        "(\n)\n"
    };
    let (form, text) = Form::decode(old.as_deref().unwrap_or(empty.as_bytes()))
        .ok_or_else(|| failed(&"it is not valid UTF-16"))?;
    let source = Source::new(path, text);
    Config::read(&source).map_err(refuse)?;

    let mut merged = tuning.clone();
    let overruled = merged.merge(old.as_ref().map(|_| &source));
    merged.drop_repeats();
    let mut saved = merged.clone();
    saved.keep(&accepted);
    let new = apply_tweaks(&source, &saved.tweaks()).map_err(refuse)?;
    Config::read(&new).map_err(refuse)?;

    let bytes = form.encode(&new.text);
    let written = match &old {
        Some(old) if *old == bytes => Ok(()),
        Some(old) => replace(path, old, &bytes),
        None => write_new(path, &bytes),
    };
    written.map_err(|error| failed(&error))?;
    // The rest go once the new file is loaded, so that the picture does not flicker.
    *tuning = merged;
    Ok(overruled)
}

fn replace(path: &Path, old: &[u8], new: &[u8]) -> std::io::Result<()> {
    let mut pending = PendingFile::with_bytes(path, new)?;
    pending.sync()?;
    if std::fs::read(path)? != old {
        return Err(std::io::Error::other(
            "an editor saved it at the same moment; save again",
        ));
    }
    pending.publish()
}
