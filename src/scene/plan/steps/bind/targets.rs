//! Which output of a pass, or which storage texture, a sampled texture reads.

use std::collections::BTreeMap;

use wgpu_types::{TextureSampleType, TextureViewDimension};

use super::PassAmongOthers;
use super::textures::SampledTexture;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Kind;
use crate::scene::config::{PATTERNS, Placed, TextureConfig, TextureSource};
use crate::scene::conventions::textures::is_feedback;
use crate::scene::plan::steps::attach::{AttachedPass, storage};
use crate::scene::plan::steps::context::Context;
use crate::scene::plan::{Target, TargetKind};
use crate::shader::{Sample, StageKind};

/// The search for the target of one texture.
pub(super) struct TargetSearch<'a> {
    pub texture: SampledTexture<'a>,
    pub config: &'a TextureConfig,
    pub current: PassAmongOthers<'a>,
    pub context: &'a Context<'a>,
    pub targets: &'a [Target],
    /// The name of the first texture that reads each target so far, by the target's index.
    pub first_readers: &'a BTreeMap<usize, String>,
}

impl TargetSearch<'_> {
    /// The index of the target that the texture reads, by its config or by its name.
    pub fn target(&self) -> Result<Option<usize>> {
        match &self.config.source {
            Some(TextureSource::Pass(name)) => match self.target_named(&name.value) {
                Some(index) => Ok(Some(index)),
                None => Err(self.unknown_source(name)),
            },
            Some(_) => Ok(None),
            None if self.texture.multisampled => Ok(None),
            None => {
                let named = self.target_named(&self.texture.global.name);
                Ok(named
                    .or_else(|| self.feedback())
                    .or_else(|| self.compute_output()))
            }
        }
    }

    /// The output of the pass with this name, or else the storage texture with it.
    fn target_named(&self, name: &str) -> Option<usize> {
        let pass = self
            .current
            .all
            .iter()
            .find(|pass| pass.staged.name == name);
        pass.and_then(|pass| self.output_of(pass))
            .or_else(|| storage::find(name, self.targets))
    }

    /// The one of a pass's outputs that suits the texture's type and its `output` key.
    fn output_of(&self, pass: &AttachedPass) -> Option<usize> {
        let attachments = &pass.attachments;
        if self.texture.sample == Sample::Depth {
            return attachments.depth;
        }
        let storage = pass.written_storage.first().copied();
        if self.config.output == 0 {
            return attachments.first_color().or(storage).or(attachments.depth);
        }
        let at_location = attachments.colors.get(self.config.output as usize);
        at_location.copied().flatten().or(storage)
    }

    /// The pass's own output, if the texture has a name such as `previous_frame`.
    fn feedback(&self) -> Option<usize> {
        if !is_feedback(&self.texture.global.name) {
            return None;
        }
        self.output_of(&self.current.all[self.current.index])
    }

    /// The storage texture that a compute stage has last written, which is there to be seen.
    /// So with no passes in the config, a fragment stage over the whole picture gets it in
    /// its first 2D texture, whatever that is named.
    fn compute_output(&self) -> Option<usize> {
        let PassAmongOthers { pass, all, index } = self.current;
        let pass = &pass.staged;
        let takes_picture = self.texture.dimension == TextureViewDimension::D2
            && self.texture.sample == Sample::Number(Kind::Float)
            && pass.stage(StageKind::Fragment).is_some();
        if !takes_picture || !self.context.config.passes.is_empty() {
            return None;
        }
        if pass.has_shapes() && !pass.draws_quad(all.iter().map(|pass| &pass.staged), self.context)
        {
            return None;
        }
        let written = *all[..index]
            .iter()
            .rev()
            .find_map(|pass| pass.written_storage.last())?;
        let target = &self.targets[written];
        let holds_floats = matches!(
            target.format.sample_type(None, None),
            Some(TextureSampleType::Float { .. })
        );
        let fits = holds_floats && target.dimension == TextureViewDimension::D2;
        // A pass for `// @show` binds the same texture a second time.
        let first_reader = self.first_readers.get(&written);
        let is_first = first_reader.is_none_or(|name| *name == self.texture.global.name);
        (fits && is_first).then_some(written)
    }

    fn unknown_source(&self, name: &Placed<String>) -> Diagnostic {
        let message = format!(
            "`{}` is not a colour, a pattern, a file with an extension, or a pass with such an \
             output",
            name.value
        );
        let passes = self
            .current
            .all
            .iter()
            .map(|pass| pass.staged.name.as_str());
        let patterns = PATTERNS.iter().map(|(name, _)| *name);
        Diagnostic::error(Code::ConfigValue, message)
            .at(name.span.clone(), "")
            .suggest(&name.value, passes.chain(patterns))
            .help("a colour is written as \"#e0e0e0\"")
    }
}

/// Whether what a pass can read of a target is the last frame's content.
pub(super) fn reads_last_frame(current: PassAmongOthers, target: usize, kind: TargetKind) -> bool {
    if current.pass.copied == Some(target) {
        return false;
    }
    if current.all[current.index].writes(target) {
        return true;
    }
    // A storage texture keeps its content, so it needs a second one only to be read and
    // written at once.
    let earlier = &current.all[..current.index];
    kind != TargetKind::Storage && !earlier.iter().any(|pass| pass.writes(target))
}
