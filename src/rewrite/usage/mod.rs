//! Reads what a stage does with its resources and its variables.

mod indexed;

use std::collections::BTreeSet;

use naga::valid::{FunctionInfo, GlobalUse, ModuleInfo};
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, Function, Handle, Module, Statement, Type,
    TypeInner,
};

use super::ir::{self, Value, visit};
use crate::shader::{Slot, slot_of};

pub use indexed::Indexed;

/// WebGPU rounds the size of each `var<workgroup>` up to a multiple of this, before it
/// compares their sum with `maxComputeWorkgroupStorageSize`.
pub const WORKGROUP_VARIABLE_ALIGNMENT: u64 = 16;

/// What the code of one stage uses.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The resources, by their linked names.
    pub variables: BTreeSet<String>,
    /// The resources that the stage writes.
    pub written: BTreeSet<Slot>,
    pub samplers: BTreeSet<Slot>,
    /// Each texture that is sampled, with a sampler that reads it.
    pub sampled: BTreeSet<(Slot, Slot)>,
    accessed: BTreeSet<Access>,
    /// The names of the fields that the code picks out of any struct.
    pub picked_fields: BTreeSet<String>,
    /// The arrays that the vertex index selects from.
    pub by_vertex: Vec<Indexed>,
    /// The arrays that the instance index selects from.
    pub by_instance: Vec<Indexed>,
    pub workgroup_size: [u32; 3],
    /// Whether the stage takes a built-in input that differs between workgroups.
    pub tells_workgroups_apart: bool,
    /// What the workgroup variables take together.
    pub workgroup_bytes: u64,
    /// What one invocation holds in private and local variables.
    pub variable_bytes: u64,
    /// The size of the largest such variable that is written at a computed index.
    pub scattered_bytes: u64,
}

/// A module-scope variable, or a member of one, that the code accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    /// `None` is a variable with no binding, such as the `var<immediate>`.
    slot: Option<Slot>,
    /// `None` is the variable as a whole.
    member: Option<u32>,
}

impl Usage {
    /// Reads a module that has been cut down to one entry point and what that reaches.
    pub(super) fn of(module: &Module, info: &ModuleInfo) -> Self {
        let entry_info = info.get_entry_point(0);
        let mut usage = Self {
            by_vertex: indexed::arrays_indexed_by(BuiltIn::VertexIndex, module, entry_info),
            by_instance: indexed::arrays_indexed_by(BuiltIn::InstanceIndex, module, entry_info),
            workgroup_size: module.entry_points[0].workgroup_size,
            tells_workgroups_apart: tells_workgroups_apart(module),
            ..Self::default()
        };
        usage.note_globals(module, entry_info);
        usage.note_sampling(module, entry_info);
        for (function, function_info) in visit::functions_with_info(module, info) {
            usage.note_local_bytes(function, module);
            usage.note_accesses(function, module);
            usage.note_picked_fields(function, function_info, module);
        }
        usage
    }

    /// Whether the code may read this member of the variable at `slot`. With no member,
    /// the answer is always yes.
    pub fn reads_member(&self, slot: Option<Slot>, member: Option<u32>) -> bool {
        member.is_none()
            || self.accessed.contains(&Access { slot, member })
            || self.accessed.contains(&Access { slot, member: None })
    }

    fn note_globals(&mut self, module: &Module, entry_info: &FunctionInfo) {
        for (handle, variable) in module.global_variables.iter() {
            match (variable.space, &variable.name) {
                (AddressSpace::WorkGroup, _) => {
                    let bytes = bytes_of(module, variable.ty);
                    self.workgroup_bytes += bytes.next_multiple_of(WORKGROUP_VARIABLE_ALIGNMENT);
                }
                (AddressSpace::Private, _) => self.variable_bytes += bytes_of(module, variable.ty),
                (_, Some(name)) => {
                    self.variables.insert(name.clone());
                }
                (_, None) => {}
            }
            let Some(slot) = slot_of(variable) else {
                continue;
            };
            if let TypeInner::Sampler { .. } = module.types[variable.ty].inner {
                self.samplers.insert(slot);
            }
            if entry_info[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC) {
                self.written.insert(slot);
            }
        }
    }

    fn note_sampling(&mut self, module: &Module, entry_info: &FunctionInfo) {
        for pair in &entry_info.sampling_set {
            if let Some(texture) = slot_of(&module.global_variables[pair.image])
                && let Some(sampler) = slot_of(&module.global_variables[pair.sampler])
            {
                self.sampled.insert((texture, sampler));
            }
        }
    }

    fn note_local_bytes(&mut self, function: &Function, module: &Module) {
        for (_, variable) in function.local_variables.iter() {
            self.variable_bytes += bytes_of(module, variable.ty);
        }
        // A value such as `array<f32, 1000>()` takes room even if no variable holds it.
        for (_, expression) in function.expressions.iter() {
            if let Expression::ZeroValue(ty) = expression {
                self.variable_bytes = self.variable_bytes.max(bytes_of(module, *ty));
            }
        }
        for statement in visit::statements(&function.body) {
            if let Statement::Store { pointer, .. } = statement
                && let Expression::Access { .. } = function.expressions[*pointer]
                && let Some(ty) = type_of_own_variable(*pointer, function, module)
            {
                self.scattered_bytes = self.scattered_bytes.max(bytes_of(module, ty));
            }
        }
    }

    fn note_accesses(&mut self, function: &Function, module: &Module) {
        for (_, expression) in function.expressions.iter() {
            let (base, member) = match *expression {
                Expression::AccessIndex { base, index } => (base, Some(index)),
                Expression::Access { base, .. } => (base, None),
                Expression::Load { pointer } => (pointer, None),
                _ => continue,
            };
            if let Expression::GlobalVariable(variable) = function.expressions[base] {
                let slot = slot_of(&module.global_variables[variable]);
                self.accessed.insert(Access { slot, member });
            }
        }
    }

    fn note_picked_fields(&mut self, function: &Function, info: &FunctionInfo, module: &Module) {
        for (_, expression) in function.expressions.iter() {
            if let Expression::AccessIndex { base, index } = *expression
                && let TypeInner::Struct { members, .. } = store_type(base, info, module)
                && let Some(name) = &members[index as usize].name
            {
                self.picked_fields.insert(name.clone());
            }
        }
    }
}

fn bytes_of(module: &Module, ty: Handle<Type>) -> u64 {
    ir::size_of_type(module, ty).into()
}

/// The type of the local or private variable that `pointer` leads into.
fn type_of_own_variable(
    pointer: Value,
    function: &Function,
    module: &Module,
) -> Option<Handle<Type>> {
    match *visit::root(&function.expressions, pointer) {
        Expression::LocalVariable(local) => Some(function.local_variables[local].ty),
        Expression::GlobalVariable(global) => {
            let variable = &module.global_variables[global];
            (variable.space == AddressSpace::Private).then_some(variable.ty)
        }
        _ => None,
    }
}

/// The type that `value` points to, or its own type if it is no pointer.
fn store_type<'a>(value: Value, info: &'a FunctionInfo, module: &'a Module) -> &'a TypeInner {
    match info[value].ty.inner_with(&module.types) {
        TypeInner::Pointer { base, .. } => &module.types[*base].inner,
        own_type => own_type,
    }
}

fn tells_workgroups_apart(module: &Module) -> bool {
    let mut arguments = module.entry_points[0].function.arguments.iter();
    arguments.any(|argument| match &module.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => members
            .iter()
            .any(|member| differs_between_workgroups(&member.binding)),
        _ => differs_between_workgroups(&argument.binding),
    })
}

fn differs_between_workgroups(input: &Option<Binding>) -> bool {
    let Some(Binding::BuiltIn(built_in)) = input else {
        return false;
    };
    matches!(built_in, BuiltIn::GlobalInvocationId | BuiltIn::WorkGroupId)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, parse, validate};

    fn usage(wgsl: &str) -> Usage {
        let module = parse(wgsl);
        Usage::of(&module, &validate(&module))
    }

    #[test]
    fn a_member_is_read_by_its_name_or_with_the_whole_variable() {
        let uniform = "struct U { a: f32, b: f32 } @group(0) @binding(0) var<uniform> u: U;";
        let reads_b = |code| usage(&fragment(uniform, code)).reads_member(Some((0, 0)), Some(1));
        assert!(reads_b("x = u.b;"));
        assert!(reads_b("let copy = u; x = copy.a;"));
        assert!(!reads_b("x = u.a;"));
    }

    #[test]
    fn only_a_write_at_a_computed_index_is_scattered() {
        let array = "var<private> a: array<f32, 100>;";
        assert_eq!(
            usage(&fragment(array, "a[u32(x)] = x;")).scattered_bytes,
            400
        );
        assert_eq!(usage(&fragment(array, "a[3] = x;")).scattered_bytes, 0);
    }

    #[test]
    fn each_workgroup_variable_is_rounded_up() {
        let wgsl = "var<workgroup> a: f32; var<workgroup> b: f32;
            @compute @workgroup_size(1) fn main() { a = b; }";
        assert_eq!(usage(wgsl).workgroup_bytes, 32);
    }

    #[test]
    fn a_divided_vertex_index_shares_each_element() {
        let wgsl = "@group(0) @binding(0) var<storage> points: array<vec4f, 10>;
            @vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
                return points[i / 6u];
            }";
        let [points] = usage(wgsl).by_vertex[..] else {
            panic!("one array is indexed");
        };
        assert_eq!(points.slot, Some((0, 0)));
        assert_eq!(points.length, Some(10));
        assert_eq!(points.sharing, 6);
    }
}
