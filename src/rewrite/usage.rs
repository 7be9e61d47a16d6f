//! What a stage does with its resources, read from a module that has nothing else in it.

use std::collections::{BTreeSet, HashMap};

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{
    ArraySize, BinaryOperator, Binding, BuiltIn, Expression, Function, Literal, Module, Statement,
    TypeInner,
};

use super::visit;
use crate::shader::Slot;
use crate::shader::slot_of as slot;

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The resources, by their linked names.
    pub variables: BTreeSet<String>,
    pub written: BTreeSet<Slot>,
    pub samplers: BTreeSet<Slot>,
    /// The textures, each with a sampler that reads it.
    pub sampled: BTreeSet<(Slot, Slot)>,
    /// The members of a variable that are read. None is the variable as a whole.
    members: BTreeSet<(Option<Slot>, Option<u32>)>,
    /// The names of the fields that the code picks out of any struct.
    pub picked_fields: BTreeSet<String>,
    pub by_vertex: Vec<Indexed>,
    pub by_instance: Vec<Indexed>,
    pub workgroup_size: [u32; 3],
    /// It takes a built-in input that differs from one workgroup to the next.
    pub tells_workgroups_apart: bool,
    pub workgroup_bytes: u64,
    /// What one invocation holds in private and local variables.
    pub variable_bytes: u64,
    /// The largest of those that is written at an index which is known only at run time.
    pub scattered_bytes: u64,
}

/// An array that the vertex or instance index selects from.
#[derive(Clone, Copy, Debug)]
pub struct Indexed {
    /// None if its buffer's size decides.
    pub length: Option<u32>,
    /// How many indices share an element.
    pub sharing: u32,
    /// None for an array in the shader's own code.
    pub slot: Option<Slot>,
    /// Which member of the buffer's struct it is, or is in.
    pub member: Option<u32>,
}

impl Usage {
    pub fn reads_member(&self, slot: Option<Slot>, member: Option<u32>) -> bool {
        member.is_none()
            || self.members.contains(&(slot, None))
            || self.members.contains(&(slot, member))
    }
}

pub fn usage(module: &Module, info: &ModuleInfo) -> Usage {
    let (entry, entry_info) = (&module.entry_points[0], info.get_entry_point(0));
    let slot_of = |variable| slot(&module.global_variables[variable]);
    let bytes =
        |ty: naga::Handle<naga::Type>| u64::from(module.types[ty].inner.size(module.to_ctx()));
    let mut usage = Usage {
        workgroup_size: entry.workgroup_size,
        ..Usage::default()
    };
    for (handle, variable) in module.global_variables.iter() {
        match variable.space {
            naga::AddressSpace::WorkGroup => {
                usage.workgroup_bytes += bytes(variable.ty).next_multiple_of(16)
            }
            naga::AddressSpace::Private => usage.variable_bytes += bytes(variable.ty),
            _ => usage.variables.extend(variable.name.clone()),
        }
        if let TypeInner::Sampler { .. } = module.types[variable.ty].inner {
            usage.samplers.extend(slot(variable));
        }
        usage.written.extend(
            slot(variable)
                .filter(|_| entry_info[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC)),
        );
    }
    usage.sampled = entry_info
        .sampling_set
        .iter()
        .filter_map(|pair| slot_of(pair.image).zip(slot_of(pair.sampler)))
        .collect();
    for function in visit::functions(module) {
        usage.variable_bytes += function
            .local_variables
            .iter()
            .map(|(_, variable)| bytes(variable.ty))
            .sum::<u64>();
        visit::statements(&function.body, &mut |statement| {
            let Statement::Store { pointer, .. } = statement else {
                return;
            };
            let ty = match (
                &function.expressions[*pointer],
                visit::root(function, *pointer),
            ) {
                (Expression::Access { .. }, Expression::LocalVariable(local)) => {
                    function.local_variables[*local].ty
                }
                (Expression::Access { .. }, Expression::GlobalVariable(global))
                    if module.global_variables[*global].space == naga::AddressSpace::Private =>
                {
                    module.global_variables[*global].ty
                }
                _ => return,
            };
            usage.scattered_bytes = usage.scattered_bytes.max(bytes(ty));
        });
        for (_, expression) in function.expressions.iter() {
            let (base, member) = match expression {
                Expression::AccessIndex { base, index } => (base, Some(*index)),
                Expression::Access { base, .. } | Expression::Load { pointer: base } => {
                    (base, None)
                }
                Expression::ZeroValue(ty) => {
                    usage.variable_bytes = usage.variable_bytes.max(bytes(*ty));
                    continue;
                }
                _ => continue,
            };
            if let Expression::GlobalVariable(variable) = function.expressions[*base] {
                usage.members.insert((slot_of(variable), member));
            }
        }
    }
    usage.tells_workgroups_apart = tells_workgroups_apart(module);
    usage.picked_fields = picked_fields(module, info);
    usage.by_vertex = indexed_by(BuiltIn::VertexIndex, module, info);
    usage.by_instance = indexed_by(BuiltIn::InstanceIndex, module, info);
    usage
}

fn tells_workgroups_apart(module: &Module) -> bool {
    let is_place = |binding: &Option<Binding>| {
        matches!(
            binding,
            Some(Binding::BuiltIn(
                BuiltIn::GlobalInvocationId | BuiltIn::WorkGroupId
            ))
        )
    };
    module.entry_points[0]
        .function
        .arguments
        .iter()
        .any(|argument| match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => {
                members.iter().any(|member| is_place(&member.binding))
            }
            _ => is_place(&argument.binding),
        })
}

fn indexed_by(built_in: BuiltIn, module: &Module, info: &ModuleInfo) -> Vec<Indexed> {
    let function = &module.entry_points[0].function;
    let mut sharing = HashMap::new();
    let mut found = vec![];
    for (value, expression) in function.expressions.iter() {
        let from = |operand| sharing.get(operand).copied();
        let derived = match expression {
            _ if binding_of(expression, function, module) == Some(&Binding::BuiltIn(built_in)) => {
                Some(1_u32)
            }
            Expression::As { expr, .. } => from(expr),
            Expression::Binary { op, left, right } => match (op, &function.expressions[*right]) {
                (BinaryOperator::Divide, Expression::Literal(Literal::U32(divisor))) => {
                    from(left).map(|n| n.saturating_mul(*divisor))
                }
                (BinaryOperator::Modulo, _) => from(left),
                _ => None,
            },
            Expression::Access { base, index } => {
                let array = pointee(
                    info.get_entry_point(0)[*base].ty.inner_with(&module.types),
                    module,
                );
                if let (Some(sharing), TypeInner::Array { size, .. }) = (from(index), array) {
                    let length = if let ArraySize::Constant(length) = size {
                        Some(length.get())
                    } else {
                        None
                    };
                    let (slot, member) = home_of(*base, function, module);
                    found.push(Indexed {
                        length,
                        sharing,
                        slot,
                        member,
                    });
                }
                None
            }
            _ => None,
        };
        sharing.extend(derived.map(|derived| (value, derived)));
    }
    found
}

/// The buffer that a pointer leads into, and which member of it.
fn home_of(
    mut value: visit::Value,
    function: &Function,
    module: &Module,
) -> (Option<Slot>, Option<u32>) {
    let mut member = None;
    loop {
        match function.expressions[value] {
            Expression::AccessIndex { base, index } => (value, member) = (base, Some(index)),
            Expression::Access { base, .. } => (value, member) = (base, None),
            Expression::Load { pointer } => value = pointer,
            Expression::GlobalVariable(variable) => {
                return (slot(&module.global_variables[variable]), member);
            }
            _ => return (None, None),
        }
    }
}

fn picked_fields(module: &Module, info: &ModuleInfo) -> BTreeSet<String> {
    let infos = module
        .functions
        .iter()
        .map(|(handle, _)| &info[handle])
        .chain([info.get_entry_point(0)]);
    let mut names = BTreeSet::new();
    for (function, info) in visit::functions(module).zip(infos) {
        for (_, expression) in function.expressions.iter() {
            if let Expression::AccessIndex { base, index } = expression
                && let TypeInner::Struct { members, .. } =
                    pointee(info[*base].ty.inner_with(&module.types), module)
            {
                names.extend(members[*index as usize].name.clone());
            }
        }
    }
    names
}

/// The type behind a pointer, or any other type itself.
fn pointee<'a>(ty: &'a TypeInner, module: &'a Module) -> &'a TypeInner {
    match ty {
        TypeInner::Pointer { base, .. } => &module.types[*base].inner,
        by_value => by_value,
    }
}

/// The binding of an entry point's argument, or of a member of one.
fn binding_of<'a>(
    expression: &Expression,
    function: &'a Function,
    module: &'a Module,
) -> Option<&'a Binding> {
    match *expression {
        Expression::FunctionArgument(argument) => {
            function.arguments[argument as usize].binding.as_ref()
        }
        Expression::AccessIndex { base, index } => {
            let Expression::FunctionArgument(argument) = function.expressions[base] else {
                return None;
            };
            let TypeInner::Struct { members, .. } =
                &module.types[function.arguments[argument as usize].ty].inner
            else {
                return None;
            };
            members[index as usize].binding.as_ref()
        }
        _ => None,
    }
}
