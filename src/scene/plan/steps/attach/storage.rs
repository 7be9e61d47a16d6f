//! The targets behind storage textures. Variables of one name share one target.

use wgpu_types::{TextureFormat, TextureViewDimension};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::config::TextureSource;
use crate::scene::conventions::targets::storage_size;
use crate::scene::plan::steps::context::Context;
use crate::scene::plan::steps::stages::StagedPass;
use crate::scene::plan::{Extent, Target, TargetKind};
use crate::shader::{Global, Resource};

/// Adds the storage textures that a pass uses, and returns the indices of those it writes.
pub(super) fn add_targets(
    pass: &StagedPass,
    context: &Context,
    targets: &mut Vec<Target>,
) -> Result<Vec<usize>> {
    let mut written = vec![];
    for stage in &pass.stages {
        for global in stage.used_globals() {
            if let Resource::StorageTexture {
                dimension, format, ..
            } = global.resource
            {
                let index = target_for(global, dimension, format, pass, context, targets)?;
                if stage.writes(global) {
                    written.push(index);
                }
            }
        }
    }
    Ok(written)
}

/// The index of the storage texture with this name.
pub fn find(name: &str, targets: &[Target]) -> Option<usize> {
    targets
        .iter()
        .position(|target| target.kind == TargetKind::Storage && target.name == name)
}

/// The index of the target behind a storage texture. It is added if it is not there yet.
pub fn target_for(
    global: &Global,
    dimension: TextureViewDimension,
    format: TextureFormat,
    pass: &StagedPass,
    context: &Context,
    targets: &mut Vec<Target>,
) -> Result<usize> {
    let config = pass.texture_config(&global.name, context);
    let name = match &config.source {
        None => &global.name,
        Some(TextureSource::Pass(other)) => &other.value,
        Some(_) => return Err(cannot_show_image(global)),
    };
    if let Some(index) = find(name, targets) {
        if targets[index].format != format || targets[index].dimension != dimension {
            let message =
                format!("two storage textures are named `{name}`, and their types differ");
            return Err(Diagnostic::error(Code::Binding, message)
                .at(global.span.clone(), "")
                .help("give them the same type, or rename one"));
        }
        return Ok(index);
    }
    let extent = match config.size.or(storage_size(dimension)) {
        Some(size) => Extent::Fixed(size),
        None => Extent::Scaled(1.0),
    };
    let target = Target {
        dimension,
        ..Target::new(name.clone(), TargetKind::Storage, format, extent)
    };
    Ok(target.add_to(targets))
}

fn cannot_show_image(global: &Global) -> Diagnostic {
    let message = format!(
        "`{}` is a storage texture, and cannot show an image",
        global.name
    );
    Diagnostic::error(Code::Binding, message)
        .at(global.span.clone(), "")
        .help("declare a `texture_2d<f32>` for the image, and read it with `textureLoad`")
}
