//! Gives textures their own copies of a sampler that they share.
//!
//! One sampler often reads several textures, which each ask for a filter and a wrap mode
//! of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use naga::{
    Arena, Expression, Function, GlobalVariable, Module, ResourceBinding, Span, Statement,
    TypeInner,
};

use super::ir::{self, Global, Rebuild, Value, visit};
use crate::shader::{Slot, slot_of};

/// A sampler, and a texture that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub sampler: Slot,
    pub texture: Slot,
}

/// Chooses the pairs that get a copy of their sampler, and a slot for each copy among
/// `bindings` of group 0.
///
/// `module` has all of a shader's entry points, so that its stages agree on the copies:
/// OpenGL reads a texture through one sampler alone.
pub fn plan_copies(
    module: &Module,
    bindings: Range<u32>,
    most_samplers: u32,
) -> BTreeMap<Pair, Slot> {
    let resources = Resources::of(module);
    if resources.textures.len() < 2 {
        return BTreeMap::new();
    }
    let pairs: BTreeSet<_> = visit::functions(module)
        .flat_map(|function| resources.pairs_in(function))
        .collect();

    let room = (most_samplers as usize).saturating_sub(resources.samplers.len());
    let mut free_bindings = bindings.take(room);
    let mut samplers_in_use = BTreeSet::new();
    let mut copies = BTreeMap::new();
    for pair in pairs {
        // A sampler's first texture keeps the sampler itself.
        let is_first = samplers_in_use.insert(pair.sampler);
        if !is_first && let Some(binding) = free_bindings.next() {
            copies.insert(pair, (0, binding));
        }
    }
    copies
}

/// Makes the module read each pair's texture through the copy that was planned for it.
pub fn use_copies(module: &mut Module, copies: &BTreeMap<Pair, Slot>) {
    let resources = Resources::of(module);
    let mut variables = BTreeMap::new();
    for (pair, slot) in copies {
        if let Some(original) = resources.sampler_at(pair.sampler) {
            variables.insert(*pair, declare_copy(module, original, *slot));
        }
    }
    if variables.is_empty() {
        return;
    }
    for function in visit::functions_mut(module) {
        redirect(function, &resources, &variables);
    }
    ir::remove_unused(module);
}

fn declare_copy(module: &mut Module, original: Global, (group, binding): Slot) -> Global {
    let copy = GlobalVariable {
        binding: Some(ResourceBinding { group, binding }),
        ..module.global_variables[original].clone()
    };
    module.global_variables.append(copy, Span::UNDEFINED)
}

/// Puts the copy in place of the sampler wherever the function samples with a pair, or
/// passes a pair to another function.
fn redirect(function: &mut Function, resources: &Resources, variables: &BTreeMap<Pair, Global>) {
    let mut rebuild = Rebuild::start(function);
    let mut copies = BTreeMap::new();
    for (pair, variable) in variables {
        let copy = rebuild.write_prologue(|code, _| code.global_pointer(*variable));
        copies.insert(*pair, copy);
    }

    rebuild.finish_with(|_, mut expression, arena| {
        if let Expression::ImageSample { image, sampler, .. } = &mut expression
            && let Some(found) = resources.pair_among(&[*image, *sampler], arena)
            && let Some(copy) = copies.get(&found.pair)
        {
            *sampler = *copy;
        }
        expression
    });

    visit::rewrite(&mut function.body, &mut |mut statement, span, block| {
        if let Statement::Call { arguments, .. } = &mut statement
            && let Some(found) = resources.pair_among(arguments, &function.expressions)
            && let Some(copy) = copies.get(&found.pair)
        {
            arguments[found.sampler_index] = *copy;
        }
        block.push(statement, span);
    });
}

/// A pair among the arguments of a call.
struct PairInArguments {
    pair: Pair,
    sampler_index: usize,
}

/// The slots of a module's textures and samplers.
#[derive(Default)]
struct Resources {
    textures: BTreeMap<Global, Slot>,
    samplers: BTreeMap<Global, Slot>,
}

impl Resources {
    fn of(module: &Module) -> Self {
        let mut resources = Self::default();
        for (handle, variable) in module.global_variables.iter() {
            let slots = match module.types[variable.ty].inner {
                TypeInner::Image { .. } => &mut resources.textures,
                TypeInner::Sampler { .. } => &mut resources.samplers,
                _ => continue,
            };
            if let Some(slot) = slot_of(variable) {
                slots.insert(handle, slot);
            }
        }
        resources
    }

    fn sampler_at(&self, wanted: Slot) -> Option<Global> {
        let (sampler, _) = self.samplers.iter().find(|(_, slot)| **slot == wanted)?;
        Some(*sampler)
    }

    /// The pairs that a function samples with, or passes to another function.
    fn pairs_in(&self, function: &Function) -> Vec<Pair> {
        let arena = &function.expressions;
        let mut pairs = vec![];
        for (_, expression) in arena.iter() {
            if let Expression::ImageSample { image, sampler, .. } = expression
                && let Some(found) = self.pair_among(&[*image, *sampler], arena)
            {
                pairs.push(found.pair);
            }
        }
        for statement in visit::statements(&function.body) {
            if let Statement::Call { arguments, .. } = statement
                && let Some(found) = self.pair_among(arguments, arena)
            {
                pairs.push(found.pair);
            }
        }
        pairs
    }

    /// The pair among `arguments`, if they have exactly one texture and one sampler.
    fn pair_among(
        &self,
        arguments: &[Value],
        arena: &Arena<Expression>,
    ) -> Option<PairInArguments> {
        let (_, texture) = only_one_of(&self.textures, arguments, arena)?;
        let (sampler_index, sampler) = only_one_of(&self.samplers, arguments, arena)?;
        Some(PairInArguments {
            pair: Pair { sampler, texture },
            sampler_index,
        })
    }
}

/// The index and the slot of the argument that is among `variables`, if exactly one is.
fn only_one_of(
    variables: &BTreeMap<Global, Slot>,
    arguments: &[Value],
    arena: &Arena<Expression>,
) -> Option<(usize, Slot)> {
    let mut found = None;
    for (index, argument) in arguments.iter().enumerate() {
        if let Expression::GlobalVariable(variable) = arena[*argument]
            && let Some(slot) = variables.get(&variable)
        {
            if found.is_some() {
                return None;
            }
            found = Some((index, *slot));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, parse};

    const DECLARATIONS: &str = "@group(0) @binding(0) var s: sampler;
        @group(0) @binding(1) var a: texture_2d<f32>;
        @group(0) @binding(2) var b: texture_2d<f32>;
        fn red(t: texture_2d<f32>, u: sampler) -> f32 { return textureSample(t, u, vec2f()).r; }";
    const BOTH_TEXTURES: &str = "x = textureSample(a, s, p.xy).r + textureSample(b, s, p.xy).r;";

    /// The textures that get a copy of the sampler.
    fn textures_with_copies(statements: &str, most_samplers: u32) -> Vec<Slot> {
        let module = parse(&fragment(DECLARATIONS, statements));
        let copies = plan_copies(&module, 960..976, most_samplers);
        copies.keys().map(|pair| pair.texture).collect()
    }

    #[test]
    fn the_first_texture_keeps_the_sampler_and_the_second_gets_a_copy() {
        assert_eq!(textures_with_copies(BOTH_TEXTURES, 16), [(0, 2)]);
    }

    #[test]
    fn a_pair_that_is_passed_to_a_function_counts() {
        assert_eq!(
            textures_with_copies("x = red(a, s) + red(b, s);", 16),
            [(0, 2)]
        );
    }

    #[test]
    fn there_are_no_more_copies_than_the_device_allows() {
        assert_eq!(textures_with_copies(BOTH_TEXTURES, 1), []);
    }
}
