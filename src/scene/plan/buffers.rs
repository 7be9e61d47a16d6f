//! What each uniform and storage buffer of a pass is bound to.

use std::collections::HashMap;
use std::sync::Arc;

use super::build::Builder;
use super::choose::Chosen;
use super::fill::{self, size_with};
use super::surroundings::Surroundings;
use super::words::Words;
use super::{Binding, Buffer, Filled, InputFact, Origin, device_limits};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Layout;
use crate::rewrite::Usage;
use crate::scene::config::{Key, Node, Value, settings_of};
use crate::scene::contract;
use crate::shader::{Global, Resource};

const DEFAULT_LENGTH: u64 = 1024;
const LARGEST_BUFFER: u64 = 1 << 30;

impl Builder<'_, '_> {
    /// `usages` are those of the pass's stages.
    pub(super) fn buffer(
        &mut self,
        pass: usize,
        chosen: &Chosen,
        global: &Global,
        layout: &Arc<Layout>,
        usages: &[&Usage],
    ) -> Result<Binding> {
        let is_uniform = matches!(global.resource, Resource::Uniform(_));
        let settings = settings_of(&self.config.buffers, &global.name)
            .cloned()
            .unwrap_or_default();
        let is_shared = !is_uniform
            && (settings.follows.is_some() || self.written_buffers.contains(&global.name));
        if let (true, Some(index)) = (
            is_shared,
            self.buffers
                .iter()
                .position(|buffer| buffer.name == global.name),
        ) {
            return (layout.size <= self.buffers[index].initial.size)
                .then_some(Binding::Buffer(index))
                .ok_or_else(|| {
                    Diagnostic::error(
                        Code::Binding,
                        format!("`{}` is larger here than in an earlier pass", global.name),
                    )
                    .at(global.span.clone(), "")
                    .help("give both the same type, or rename one")
                });
        }
        let (path, given) = self.given(pass, &global.name);
        if let (None, Some(bytes)) = (
            &given,
            contract::bytes(layout, &self.lights, self.ambient()).filter(|_| self.uses_contract),
        ) {
            self.reads_lights = true;
            self.inputs.push(InputFact {
                name: global.name.clone(),
                origin: Origin::Known("the config's lights, through encase".into()),
                control: None,
            });
            return Ok(Binding::Bytes(Filled::from_bytes(bytes)));
        }
        let open_length = settings
            .length
            .map(u64::from)
            .or(given.as_ref().and_then(|node| listed(node, layout)))
            .unwrap_or_else(|| self.default_length(global, layout, is_shared));
        let limits = &self.capabilities.limits;
        let (most, help) = match global.slot {
            None => (limits.max_immediate_size.into(), "use `var<uniform>`"),
            Some(_) if is_uniform => (limits.max_uniform_buffer_binding_size, "use `var<storage>`"),
            Some(_) => (
                limits
                    .max_storage_buffer_binding_size
                    .min(limits.max_buffer_size)
                    .min(LARGEST_BUFFER),
                "shorten its array",
            ),
        };
        let size = size_with(layout, open_length);
        device_limits::check_buffer_size(global, size, most, help)?;
        let surroundings = Surroundings {
            lights: &self.lights,
            ambient: self.ambient(),
            background: self.background(),
            color_space: self.config.color_space(),
            geometry: &self.geometry,
            keeps_direction_length: self.uses_contract && contract::applies_to(layout),
        };
        let source = fill::Source {
            shader: &chosen.shader,
            global,
            surroundings: &surroundings,
            usages,
            open_length,
        };
        let fill::Filling {
            filled,
            inputs,
            warnings,
            reads_lights,
        } = fill::fill(&source, layout, path, given.as_ref())?;
        if !chosen.is_stand_in {
            warnings.into_iter().for_each(|warning| self.warn(warning));
        }
        self.reads_lights |= reads_lights;
        if !is_shared {
            self.inputs
                .extend(inputs.into_iter().filter(|_| !chosen.is_stand_in));
            return Ok(Binding::Bytes(filled));
        }
        self.inputs.push(InputFact {
            name: global.name.clone(),
            origin: Origin::Known(format!("a storage buffer of {size} bytes that lasts")),
            control: None,
        });
        self.buffers.push(Buffer {
            name: global.name.clone(),
            layout: layout.clone(),
            initial: filled,
            follows: None,
        });
        Ok(Binding::Buffer(self.buffers.len() - 1))
    }

    /// A variable's value in the config and the path to it. A pass's own fields go over the shared ones.
    fn given(&self, pass: usize, name: &str) -> (Vec<Key>, Option<Node>) {
        let find = |entries: &[crate::scene::config::Entry]| {
            entries
                .iter()
                .find(|entry| entry.key == name)
                .map(|entry| entry.node.clone())
        };
        let tail = [Key::Name("uniforms".into()), Key::Name(name.into())];
        match (
            find(&self.outlines[pass].config.uniforms),
            find(&self.config.uniforms),
        ) {
            (Some(mut own), shared) => {
                if let Some(shared) = shared {
                    fill_in_from(&mut own, shared);
                }
                (
                    [&[Key::Name("passes".into()), Key::Index(pass)], &tail[..]].concat(),
                    Some(own),
                )
            }
            (None, shared) => (tail.into(), shared),
        }
    }

    fn default_length(&self, global: &Global, layout: &Layout, is_written: bool) -> u64 {
        let is_about = |topics: &[&str]| {
            Words::of(&global.name).has(topics) || Words::of(&layout.name).has(topics)
        };
        let instances = [
            "instance",
            "instances",
            "model",
            "models",
            "transform",
            "transforms",
            "object",
            "objects",
        ];
        let cells = u64::from(self.geometry.grid.instances());
        if !is_written && is_about(&["light", "lights"]) {
            self.lights.len().max(1) as u64
        } else if !is_written && is_about(&instances) {
            cells
        } else {
            // Whatever its name, it may have an element for each instance.
            DEFAULT_LENGTH.max(cells)
        }
    }

    pub(super) fn link_followers(&mut self) -> Result<()> {
        for index in 0..self.buffers.len() {
            let Some(leader) = settings_of(&self.config.buffers, &self.buffers[index].name)
                .and_then(|settings| settings.follows.as_ref())
            else {
                continue;
            };
            let others = self
                .buffers
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != index);
            let found = others
                .clone()
                .find(|(_, buffer)| buffer.name == leader.value)
                .map(|(found, _)| found)
                .ok_or_else(|| {
                    Diagnostic::error(
                        Code::ConfigValue,
                        format!("no pass writes another buffer named `{}`", leader.value),
                    )
                    .at(leader.span.clone(), "")
                    .suggest(
                        &leader.value,
                        others.map(|(_, buffer)| buffer.name.as_str()),
                    )
                })?;
            self.buffers[index].follows = Some(found);
        }
        Ok(())
    }
}

/// Gives a pass's own value the fields of the shared one that it lacks, at any depth.
fn fill_in_from(own: &mut Node, shared: Node) {
    match (&mut own.value, shared.value) {
        (Value::Record(fields), Value::Record(shared_fields)) => {
            let places: HashMap<_, _> = fields
                .iter()
                .enumerate()
                .map(|(place, own)| (own.key.clone(), place))
                .collect();
            for field in shared_fields {
                match places.get(&field.key) {
                    Some(place) => fill_in_from(&mut fields[*place].node, field.node),
                    None => fields.push(field),
                }
            }
        }
        (Value::Null, value) => {
            *own = Node {
                span: shared.span,
                value,
            }
        }
        _ => {}
    }
}

/// How many values the config lists for the array that ends a type.
fn listed(node: &Node, layout: &Layout) -> Option<u64> {
    match layout.fields().last() {
        Some(last) => listed(
            &node
                .entries()
                .ok()?
                .iter()
                .find(|entry| entry.key == last.name)?
                .node,
            &last.layout,
        ),
        None => Some(node.items().ok()?.len().max(1) as u64),
    }
}
