//! Saves the picture, without the overlay, as a PNG file in the current folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::app::export::{Alpha, Encoding, write_new};
use crate::diagnostic::Diagnostic;
use crate::render::{Image, Player, Step};
use crate::scene::plan::Frame;

const NO_PICTURE: &str = "there is no picture";
const LAST_NUMBER: u32 = 9999;

/// Saves the frame that was drawn last. Gives the file's path, or why there is no file.
pub fn save(player: &mut Player, last_frame: Option<&Frame>) -> Result<PathBuf, String> {
    let (Some(plan), Some(frame)) = (player.plan().cloned(), last_frame) else {
        return Err(NO_PICTURE.into());
    };
    redraw_exactly(player, frame).map_err(|error| error.message)?;
    let png = Encoding::of(&plan, Alpha::Opaque)
        .png(download(player)?)
        .map_err(|error| error.to_string())?;
    write_numbered(Path::new("."), &plan.facts.shader, &png)
}

/// If a preview drew the frame, this draws it again with the exact shader.
fn redraw_exactly(player: &mut Player, frame: &Frame) -> Result<(), Diagnostic> {
    if let Some(scene) = player.scene()
        && !scene.is_exact()
    {
        let exact = scene.made_exact(&player.gpu)?;
        player.renderer.draw(&exact, frame, Step::Repeat)?;
    }
    Ok(())
}

fn download(player: &mut Player) -> Result<Image, String> {
    let picture = player.picture().cloned().ok_or(NO_PICTURE)?;
    let image = player.downloader.whole(&picture);
    image.map_err(|error| error.message)
}

/// Writes to the first free name of the form `shader-001.png`.
fn write_numbered(folder: &Path, shader: &Path, png: &[u8]) -> Result<PathBuf, String> {
    let stem = shader.file_stem().unwrap_or_default().display();
    for number in 1..=LAST_NUMBER {
        let path = folder.join(format!("{stem}-{number:03}.png"));
        if path.symlink_metadata().is_ok() {
            continue;
        }
        match write_new(&path, png) {
            Ok(()) => return Ok(path),
            // Another program has just taken the name.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error.to_string()),
        }
    }
    Err("every name is taken".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_screenshot_takes_the_first_free_number() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["sky-001.png", "sky-003.png"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let path = write_numbered(folder.path(), Path::new("shaders/sky.wgsl"), b"");
        assert_eq!(path, Ok(folder.path().join("sky-002.png")));
    }
}
