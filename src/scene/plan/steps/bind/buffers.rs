//! What each uniform and storage buffer of a pass is bound to.
//!
//! A buffer that only the host writes belongs to its pass. A storage buffer that a shader
//! can write *lasts*: it keeps its content from frame to frame, and all passes that have a
//! variable of its name share it.

use std::collections::BTreeSet;
use std::sync::Arc;

use wgpu_types::{BindingType, BufferBindingType};

use super::fill::{self, SceneValues};
use super::given::GivenBuffer;
use super::slots::Variable;
use super::{Bindings, PassAmongOthers};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Layout;
use crate::scene::config::{BufferConfig, Placed, settings_of};
use crate::scene::contract;
use crate::scene::conventions::buffers;
use crate::scene::plan::steps::attach::AttachedPass;
use crate::scene::plan::steps::context::{Context, Notes};
use crate::scene::plan::steps::device_limits;
use crate::scene::plan::{Binding, Buffer, BufferRecipe};
use crate::shader::{Global, Resource};

/// Binds the buffers of one pass after another.
pub struct BufferBinder<'a> {
    context: &'a Context<'a>,
    /// The names of the buffers that any pass declares as writable.
    writable: BTreeSet<&'a str>,
    /// The buffers that last, which become the plan's.
    pub lasting: Vec<Buffer>,
    /// A buffer has a field that the config's lights fill.
    pub reads_lights: bool,
}

impl<'a> BufferBinder<'a> {
    pub fn new(context: &'a Context<'a>, passes: &'a [AttachedPass]) -> Self {
        let stages = passes.iter().flat_map(|pass| &pass.staged.stages);
        let writable = stages
            .flat_map(|stage| stage.used_globals())
            .filter(|global| matches!(global.resource, Resource::Storage { writable: true, .. }))
            .map(|global| global.name.as_str())
            .collect();
        Self {
            context,
            writable,
            lasting: vec![],
            reads_lights: false,
        }
    }

    /// `layout` is the variable's type.
    pub(super) fn bind(
        &mut self,
        variable: &Variable,
        layout: &Arc<Layout>,
        current: PassAmongOthers,
        bindings: &mut Bindings,
        notes: &mut Notes,
    ) -> Result<()> {
        let global = variable.global;
        let (binding, size) = match self.earlier_buffer(global, layout)? {
            Some(index) => (Binding::Buffer(index), self.lasting[index].initial.size),
            None => self.new_buffer(variable, layout, current, notes)?,
        };
        let array_length = match layout.open_tail() {
            Some(tail) => Some((size - tail.offset) / tail.stride),
            None => layout.longest_array(),
        };
        if let (Some(slot), Some(length)) = (global.slot, array_length) {
            bindings.array_lengths.insert(slot, length);
        }
        let ty = match global.resource {
            Resource::Storage { writable, .. } => BufferBindingType::Storage {
                read_only: !writable,
            },
            _ => BufferBindingType::Uniform,
        };
        bindings.add(global.slot, variable.visibility, binding_type(ty), binding);
        Ok(())
    }

    /// Resolves each `follows` in the config. Call it once all passes are bound.
    pub fn link_followers(&mut self) -> Result<()> {
        for index in 0..self.lasting.len() {
            let config = self.config_of(&self.lasting[index].name);
            if let Some(leader) = config.and_then(|config| config.follows.as_ref()) {
                self.lasting[index].follows = Some(self.find_leader(leader, index)?);
            }
        }
        Ok(())
    }

    fn config_of(&self, name: &str) -> Option<&'a BufferConfig> {
        settings_of(&self.context.config.buffers, name)
    }

    fn lasts(&self, global: &Global) -> bool {
        let follows = self
            .config_of(&global.name)
            .is_some_and(|config| config.follows.is_some());
        let is_storage = matches!(global.resource, Resource::Storage { .. });
        is_storage && (follows || self.writable.contains(global.name.as_str()))
    }

    /// The index of the lasting buffer that an earlier pass has made for this variable.
    fn earlier_buffer(&self, global: &Global, layout: &Layout) -> Result<Option<usize>> {
        if !self.lasts(global) {
            return Ok(None);
        }
        let found = self
            .lasting
            .iter()
            .position(|buffer| buffer.name == global.name);
        if found.is_some_and(|index| layout.size > self.lasting[index].initial.size) {
            let message = format!("`{}` is larger here than in an earlier pass", global.name);
            return Err(Diagnostic::error(Code::Binding, message)
                .at(global.span.clone(), "")
                .help("give both the same type, or rename one"));
        }
        Ok(found)
    }

    /// Returns the binding, and the size of its buffer.
    fn new_buffer(
        &mut self,
        variable: &Variable,
        layout: &Arc<Layout>,
        current: PassAmongOthers,
        notes: &mut Notes,
    ) -> Result<(Binding, u64)> {
        let global = variable.global;
        let context = self.context;
        let given = GivenBuffer::find(&global.name, current, context.config);
        if context.uses_contract
            && given.node.is_none()
            && let Some(bytes) = contract::bytes(layout, &context.lights, context.ambient())
        {
            self.reads_lights = true;
            notes.known(&global.name, "the config's lights, through encase");
            let size = bytes.len() as u64;
            return Ok((Binding::Bytes(BufferRecipe::from_bytes(bytes)), size));
        }

        let runtime_length = self.runtime_length(global, layout, &given);
        let size = fill::size_with(layout, runtime_length);
        device_limits::check_own_buffer(global, size, &context.capabilities().limits)?;
        let job = fill::Job {
            shader: &variable.stage.shader,
            global,
            stages: &current.pass.staged.stages,
            scene: SceneValues {
                context,
                keeps_direction_length: context.uses_contract && contract::applies_to(layout),
            },
            runtime_length,
        };
        let filling = job.fill(layout, given)?;
        self.reads_lights |= filling.reads_lights;
        let is_users = !variable.stage.is_stand_in;
        if is_users {
            notes.warn_of_all(filling.warnings);
        }

        if self.lasts(global) {
            let index = self.add_lasting(global, layout, filling.recipe, notes);
            return Ok((Binding::Buffer(index), size));
        }
        if is_users {
            for input in filling.inputs {
                notes.add_input(input);
            }
        }
        Ok((Binding::Bytes(filling.recipe), size))
    }

    /// Adds a buffer that lasts, and returns its index.
    fn add_lasting(
        &mut self,
        global: &Global,
        layout: &Arc<Layout>,
        initial: Arc<BufferRecipe>,
        notes: &mut Notes,
    ) -> usize {
        let description = format!("a storage buffer of {} bytes that lasts", initial.size);
        notes.known(&global.name, description);
        self.lasting.push(Buffer {
            name: global.name.clone(),
            layout: layout.clone(),
            initial,
            follows: None,
        });
        self.lasting.len() - 1
    }

    /// The length of the buffer's runtime-sized array, if it has one.
    fn runtime_length(&self, global: &Global, layout: &Layout, given: &GivenBuffer) -> u64 {
        if let Some(length) = self
            .config_of(&global.name)
            .and_then(|config| config.length)
        {
            return length.into();
        }
        if let Some(length) = given.listed_length(layout) {
            return length;
        }
        // The name of a buffer that a shader writes says nothing of what it starts with.
        let elements = if self.lasts(global) {
            None
        } else {
            buffers::elements_of(&global.name, &layout.name)
        };
        let lights = self.context.lights.len() as u64;
        let instances = self.context.geometry.grid.instances().into();
        buffers::length(elements, lights, instances)
    }

    /// The index of the buffer that the one at `follower` names under `follows`.
    fn find_leader(&self, leader: &Placed<String>, follower: usize) -> Result<usize> {
        let names = || self.lasting.iter().map(|buffer| buffer.name.as_str());
        match names().position(|name| name == leader.value) {
            Some(index) if index != follower => Ok(index),
            _ => {
                let others = names().filter(|name| *name != self.lasting[follower].name);
                let message = format!("no pass writes another buffer named `{}`", leader.value);
                Err(Diagnostic::error(Code::ConfigValue, message)
                    .at(leader.span.clone(), "")
                    .suggest(&leader.value, others))
            }
        }
    }
}

pub fn binding_type(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: None,
    }
}
