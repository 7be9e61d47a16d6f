//! Saves the panel's values into the config file as it is on the disk now, in the encoding that it has.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::tuning::Tuning;
use crate::config::{Config, Tweak, apply_tweaks};
use crate::export::{write_new, write_whole};
use crate::source::{Source, extension, shown};

/// Saves the changes that `accepted` picks, and names those that an edit of the file has overruled. If it fails, it
/// says why, and neither the file nor `tuning` has changed.
pub fn save(path: &Path, tuning: &mut Tuning, accepted: impl Fn(&Tweak) -> bool) -> Result<Vec<String>, String> {
    let failed = |cause: &dyn std::fmt::Display| format!("`{}` is not saved: {cause}", shown(path));
    let old = match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
        read => Some(read.map_err(|error| failed(&error))?),
    };
    let empty = if extension(path).starts_with("json") { "{\n}\n" } else { "(\n)\n" };
    let bytes = old.as_deref().unwrap_or(empty.as_bytes());
    // Windows-1252 has a character for every byte, so bytes that are no UTF-8 come back as they were.
    let (encoding, mark) =
        Encoding::for_bom(bytes).unwrap_or((if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }, 0));
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
        .ok_or_else(|| failed(&format!("it is not valid {}", encoding.name())))?;
    let source = Source::new(path, text);
    let refuse = |error: crate::diagnostic::Diagnostic| failed(&format!("correct it first, at {}", error.short()));
    Config::read(&source).map_err(refuse)?;
    let mut merged = tuning.clone();
    let overruled = merged.merge(old.as_ref().map(|_| &source));
    let mut saved = merged.clone();
    saved.keep(&accepted);
    let new = apply_tweaks(&source, &saved.tweaks()).and_then(|new| Config::read(&new).map(|_| new)).map_err(refuse)?;
    let encoded = [&bytes[..mark], &encode(&new, encoding)].concat();
    let written = match &old {
        // The link stays a link, and the file behind it gets the values.
        Some(old) => path
            .canonicalize()
            .and_then(|real| write_whole(&real, &encoded, || std::fs::read(&real).is_ok_and(|now| now == *old))),
        None => write_new(path, &encoded).map(|()| true),
    };
    if !written.map_err(|error| failed(&error))? {
        return Err(failed(&"an editor saved it at the same moment; save again"));
    }
    // The rest go once the new file is loaded, so that the picture does not flicker.
    *tuning = merged;
    Ok(overruled)
}

/// encoding_rs reads UTF-16 but does not write it.
fn encode(source: &Arc<Source>, encoding: &'static Encoding) -> Vec<u8> {
    match encoding {
        _ if encoding == UTF_16LE => source.text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => source.text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(&source.text).0.into_owned(),
    }
}
