//! Keeps the stages that have been built, for as long as their shaders are in use.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::build::build_stage;
use super::{Stage, StageOptions};
use crate::diagnostic::{Result, contain};
use crate::shader::{Capabilities, Entry, Shader};

/// A shader keeps this many stages, which is plenty for the passes of one config.
const STAGES_KEPT: usize = 256;

/// The stages that have been built, and the errors of those that could not be.
#[derive(Default)]
pub struct StageCache {
    by_shader_address: HashMap<usize, StagesOfShader>,
}

struct StagesOfShader {
    /// This keeps the shader's address from being given to another shader.
    shader: Weak<Shader>,
    stages: HashMap<Key, Result<Arc<Stage>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    entry_index: usize,
    options: StageOptions,
}

impl StageCache {
    /// Builds a stage, unless the cache has it. `capabilities` must be those that the
    /// shader was validated for.
    pub fn get(
        &mut self,
        shader: &Arc<Shader>,
        entry: &Entry,
        options: StageOptions,
        capabilities: &Capabilities,
    ) -> Result<Arc<Stage>> {
        let stages = self.stages_of(shader);
        if stages.len() >= STAGES_KEPT {
            stages.clear();
        }
        let key = Key {
            entry_index: entry.index,
            options,
        };
        let stage = stages.entry(key).or_insert_with_key(|key| {
            let build = || build_stage(shader, entry, &key.options, capabilities);
            contain("naga", shader.path(), build)
        });
        stage.clone()
    }

    /// Forgets the stages of the shaders that are gone.
    pub fn sweep(&mut self) {
        self.by_shader_address
            .retain(|_, known| known.shader.strong_count() > 0);
    }

    fn stages_of(&mut self, shader: &Arc<Shader>) -> &mut HashMap<Key, Result<Arc<Stage>>> {
        let entry = self.by_shader_address.entry(Arc::as_ptr(shader).addr());
        let known = entry.or_insert_with(|| StagesOfShader {
            shader: Arc::downgrade(shader),
            stages: HashMap::new(),
        });
        &mut known.stages
    }
}
