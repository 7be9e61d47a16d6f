//! lavapipe fills a constant array element by element wherever it is indexed, and its compile time grows faster than
//! the square of the length. So large tables that never change move into a buffer.

use std::collections::{HashMap, HashSet};

use naga::{
    AddressSpace, Arena, Expression, Function, GlobalVariable, Handle, Literal, Module, ScalarKind,
    Span, Statement, StructMember, Type, TypeInner,
};

use super::build::{add_global, add_type};
use super::rebuild::Rebuild;
use super::visit::{self, Value};
use crate::shader::Slot;

/// Smaller tables compile quickly, and the driver can often fold them away.
const SMALLEST_BYTES: u32 = 512;

/// Gives the bytes of the buffer that the module now reads at `buffer_slot`, if it had any table to move.
pub fn move_tables(module: &mut Module, buffer_slot: Slot) -> Option<Vec<u8>> {
    let mut tables = Tables::new(module);
    let found: Vec<_> = visit::functions(module)
        .map(|function| tables.find_in(function))
        .collect();
    let Tables { members, bytes, .. } = tables;
    if members.is_empty() {
        return None;
    }
    let ty = add_type(
        module,
        TypeInner::Struct {
            members,
            span: bytes.len() as u32,
        },
    );
    let space = AddressSpace::Storage {
        access: naga::StorageAccess::LOAD,
    };
    let buffer = add_global(module, "tables", space, Some(buffer_slot), ty);
    for (function, found) in visit::functions_mut(module).zip(found) {
        redirect(function, &found, buffer);
    }
    naga::compact::compact(module, naga::compact::KeepUnused::No);
    Some(bytes)
}

/// The expressions of one function that use a table, each with that table's member of the buffer.
#[derive(Default)]
struct Found {
    /// Pointers to a variable that keeps its first value.
    variables: Vec<(Value, u32)>,
    /// A constant array with a computed index.
    lookups: Vec<(Value, u32)>,
}

fn redirect(function: &mut Function, found: &Found, buffer: Handle<GlobalVariable>) {
    for (pointer, _) in &found.variables {
        if let Expression::LocalVariable(variable) = function.expressions[*pointer] {
            function.local_variables[variable].init = None;
        }
    }
    let mut rebuild = Rebuild::start(function);
    let mut pointer_to = |member: u32, rebuild: &mut Rebuild| {
        let (_, mut code) = rebuild.prologue(function);
        let whole = code.pointer(buffer);
        code.part(whole, member)
    };
    for (variable, member) in &found.variables {
        let pointer = pointer_to(*member, &mut rebuild);
        rebuild.replace(*variable, pointer);
    }
    let table_of_lookup: HashMap<_, _> = found
        .lookups
        .iter()
        .map(|(lookup, member)| (*lookup, pointer_to(*member, &mut rebuild)))
        .collect();
    rebuild.finish(function, |old, expression, expressions| {
        match (table_of_lookup.get(&old), expression) {
            (Some(table), Expression::Access { index, .. }) => Expression::Load {
                pointer: expressions.append(
                    Expression::Access {
                        base: *table,
                        index,
                    },
                    Span::UNDEFINED,
                ),
            },
            (_, other) => other,
        }
    });
}

/// The buffer, as it is filled.
struct Tables<'a> {
    module: &'a Module,
    changed_globals: HashSet<Handle<GlobalVariable>>,
    members: Vec<StructMember>,
    bytes: Vec<u8>,
    /// naga writes a constant out anew at some of its uses.
    member_of_content: HashMap<(Handle<Type>, Vec<u8>), u32>,
}

/// The variables that a function stores into, or hands to a function that might.
fn changed_by(function: &Function) -> Vec<&Expression> {
    let mut pointers = vec![];
    visit::statements(&function.body, &mut |statement| match statement {
        Statement::Store { pointer, .. } => pointers.push(*pointer),
        Statement::Call { arguments, .. } => pointers.extend(arguments),
        _ => {}
    });
    pointers
        .into_iter()
        .map(|pointer| visit::root(function, pointer))
        .collect()
}

impl<'a> Tables<'a> {
    fn new(module: &'a Module) -> Self {
        let mut changed_globals = HashSet::new();
        for changed in visit::functions(module).flat_map(changed_by) {
            if let Expression::GlobalVariable(variable) = changed {
                changed_globals.insert(*variable);
            }
        }
        Self {
            module,
            changed_globals,
            members: vec![],
            bytes: vec![],
            member_of_content: HashMap::new(),
        }
    }

    fn find_in(&mut self, function: &Function) -> Found {
        let module = self.module;
        let mut changed_locals = HashSet::new();
        for changed in changed_by(function) {
            if let Expression::LocalVariable(variable) = changed {
                changed_locals.insert(*variable);
            }
        }
        let mut found = Found::default();
        for (value, expression) in function.expressions.iter() {
            let (uses, arena, content) = match *expression {
                Expression::Access { base, .. } => {
                    (&mut found.lookups, &function.expressions, Some(base))
                }
                Expression::LocalVariable(variable) if !changed_locals.contains(&variable) => (
                    &mut found.variables,
                    &function.expressions,
                    function.local_variables[variable].init,
                ),
                Expression::GlobalVariable(variable)
                    if !self.changed_globals.contains(&variable) =>
                {
                    (
                        &mut found.variables,
                        &module.global_expressions,
                        module.global_variables[variable].init,
                    )
                }
                _ => continue,
            };
            uses.extend(
                content
                    .and_then(|content| self.add(arena, content))
                    .map(|member| (value, member)),
            );
        }
        found
    }

    /// The member that holds `content`, if that is a large constant which a buffer can hold.
    fn add(&mut self, arena: &Arena<Expression>, content: Value) -> Option<u32> {
        let ty = match arena[content] {
            Expression::Constant(constant) => self.module.constants[constant].ty,
            Expression::Compose { ty, .. } => ty,
            _ => return None,
        };
        let size = self.module.types[ty].inner.size(self.module.to_ctx());
        if size < SMALLEST_BYTES || !has_only_32_bit_numbers(self.module, ty) {
            return None;
        }
        let mut bytes = vec![0; size.next_multiple_of(16) as usize];
        write(self.module, arena, content, &mut bytes)?;
        let member = self
            .member_of_content
            .entry((ty, bytes))
            .or_insert_with_key(|(_, bytes)| {
                self.members.push(StructMember {
                    name: None,
                    ty,
                    binding: None,
                    offset: self.bytes.len() as u32,
                });
                self.bytes.extend(bytes);
                self.members.len() as u32 - 1
            });
        Some(*member)
    }
}

fn has_only_32_bit_numbers(module: &Module, ty: Handle<Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => has_only_32_bit_numbers(module, *base),
        TypeInner::Struct { members, .. } => members
            .iter()
            .all(|member| has_only_32_bit_numbers(module, member.ty)),
        other => other
            .scalar()
            .is_some_and(|scalar| scalar.width == 4 && scalar.kind != ScalarKind::Bool),
    }
}

/// Writes a constant at the start of `bytes`, which are zeros, and gives its size. None if it is not constant.
fn write(
    module: &Module,
    arena: &Arena<Expression>,
    value: Value,
    bytes: &mut [u8],
) -> Option<usize> {
    let size_of = |ty: Handle<Type>| module.types[ty].inner.size(module.to_ctx()) as usize;
    match &arena[value] {
        Expression::Literal(literal) => {
            bytes[..4].copy_from_slice(&match literal {
                Literal::F32(number) => number.to_le_bytes(),
                Literal::I32(number) => number.to_le_bytes(),
                Literal::U32(number) => number.to_le_bytes(),
                _ => return None,
            });
            Some(4)
        }
        Expression::ZeroValue(ty) => Some(size_of(*ty)),
        Expression::Constant(constant) => write(
            module,
            &module.global_expressions,
            module.constants[*constant].init,
            bytes,
        ),
        Expression::Splat { size, value } => (0..*size as usize)
            .map(|lane| write(module, arena, *value, &mut bytes[4 * lane..]))
            .sum(),
        Expression::Compose { ty, components } => {
            let mut end = 0;
            for (index, component) in components.iter().enumerate() {
                let offset = match &module.types[*ty].inner {
                    TypeInner::Array { stride, .. } => index * *stride as usize,
                    TypeInner::Struct { members, .. } => members[index].offset as usize,
                    TypeInner::Matrix { columns, .. } => index * size_of(*ty) / *columns as usize,
                    // The parts of a vector may be vectors, and follow one another.
                    _ => end,
                };
                end = offset + write(module, arena, *component, &mut bytes[offset..])?;
            }
            Some(size_of(*ty))
        }
        _ => None,
    }
}
