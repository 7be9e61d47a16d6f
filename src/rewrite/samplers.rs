//! One sampler often reads several textures, which each ask for a filter and a wrap of their own. So each such
//! texture gets a copy of the sampler.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use naga::{Expression, Function, GlobalVariable, Handle, Module, Span, Statement, TypeInner};

use super::rebuild::Rebuild;
use super::visit::{self, Value};
use crate::shader::Slot;
use crate::shader::slot_of as slot;

/// A sampler and a texture that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub sampler: Slot,
    pub texture: Slot,
}

/// The slot of each pair's copy, among `bindings` of group 0. It is chosen from the whole module, so that its stages
/// agree on it: OpenGL reads a texture through one sampler alone.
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
        .flat_map(|function| pairs_in(function, &resources))
        .collect();
    // A sampler's first texture keeps the sampler itself.
    let mut seen = BTreeSet::new();
    let others = pairs.into_iter().filter(|pair| !seen.insert(pair.sampler));
    let room = (most_samplers as usize).saturating_sub(resources.samplers.len());
    others
        .zip(bindings.map(|binding| (0, binding)))
        .take(room)
        .collect()
}

/// Makes the module read each pair's texture through its copy.
pub fn use_copies(module: &mut Module, copies: &BTreeMap<Pair, Slot>) {
    let resources = Resources::of(module);
    let mut variables = BTreeMap::new();
    for (pair, (group, binding)) in copies {
        if let Some((original, _)) = resources
            .samplers
            .iter()
            .find(|(_, slot)| **slot == pair.sampler)
        {
            let binding = Some(naga::ResourceBinding {
                group: *group,
                binding: *binding,
            });
            let copy = GlobalVariable {
                binding,
                ..module.global_variables[*original].clone()
            };
            variables.insert(*pair, module.global_variables.append(copy, Span::UNDEFINED));
        }
    }
    if variables.is_empty() {
        return;
    }
    for function in visit::functions_mut(module) {
        redirect(function, &resources, &variables);
    }
    naga::compact::compact(module, naga::compact::KeepUnused::No);
}

fn redirect(
    function: &mut Function,
    resources: &Resources,
    variables: &BTreeMap<Pair, Handle<GlobalVariable>>,
) {
    let mut rebuild = Rebuild::start(function);
    let (_, mut code) = rebuild.prologue(function);
    let copies: BTreeMap<_, _> = variables
        .iter()
        .map(|(pair, variable)| (*pair, code.pointer(*variable)))
        .collect();
    rebuild.finish(function, |_, mut expression, expressions| {
        if let Expression::ImageSample { image, sampler, .. } = &mut expression
            && let Some(copy) = resources
                .pair(expressions, &[*image, *sampler])
                .and_then(|(pair, _)| copies.get(&pair))
        {
            *sampler = *copy;
        }
        expression
    });
    visit::rewrite(&mut function.body, &mut |mut statement, span, block| {
        if let Statement::Call { arguments, .. } = &mut statement
            && let Some((pair, place)) = resources.pair(&function.expressions, arguments)
            && let Some(copy) = copies.get(&pair)
        {
            arguments[place] = *copy;
        }
        block.push(statement, span);
    });
}

fn pairs_in(function: &Function, resources: &Resources) -> Vec<Pair> {
    let mut found = vec![];
    for (_, expression) in function.expressions.iter() {
        if let Expression::ImageSample { image, sampler, .. } = expression {
            found.extend(resources.pair(&function.expressions, &[*image, *sampler]));
        }
    }
    visit::statements(&function.body, &mut |statement| {
        if let Statement::Call { arguments, .. } = statement {
            found.extend(resources.pair(&function.expressions, arguments));
        }
    });
    found.into_iter().map(|(pair, _)| pair).collect()
}

/// The slots of a module's textures and samplers.
struct Resources {
    textures: BTreeMap<Handle<GlobalVariable>, Slot>,
    samplers: BTreeMap<Handle<GlobalVariable>, Slot>,
}

impl Resources {
    fn of(module: &Module) -> Self {
        let mut resources = Self {
            textures: BTreeMap::new(),
            samplers: BTreeMap::new(),
        };
        for (handle, variable) in module.global_variables.iter() {
            let entry = slot(variable).map(|slot| (handle, slot));
            match module.types[variable.ty].inner {
                TypeInner::Image { .. } => resources.textures.extend(entry),
                TypeInner::Sampler { .. } => resources.samplers.extend(entry),
                _ => {}
            }
        }
        resources
    }

    /// If the values have one texture and one sampler among them: those, and the sampler's place.
    fn pair(
        &self,
        expressions: &naga::Arena<Expression>,
        values: &[Value],
    ) -> Option<(Pair, usize)> {
        let find =
            |slots: &BTreeMap<_, Slot>| {
                let mut found = values.iter().enumerate().filter_map(|(place, value)| {
                    match expressions[*value] {
                        Expression::GlobalVariable(variable) => {
                            Some((*slots.get(&variable)?, place))
                        }
                        _ => None,
                    }
                });
                found.next().filter(|_| found.next().is_none())
            };
        let (texture, _) = find(&self.textures)?;
        let (sampler, place) = find(&self.samplers)?;
        Some((Pair { sampler, texture }, place))
    }
}
