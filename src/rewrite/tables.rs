//! Moves *tables*, which are large arrays that never change, out of the code and into a
//! storage buffer.
//!
//! lavapipe fills a constant array element by element wherever it is indexed, and its
//! compile time grows faster than the square of the length.

use std::collections::{HashMap, HashSet};

use naga::{
    AddressSpace, Arena, Expression, Function, Handle, Literal, Module, ScalarKind, Span,
    StorageAccess, StructMember, Type, TypeInner,
};

use super::ir::{self, Global, Rebuild, Value, visit};
use crate::shader::Slot;

/// Smaller tables compile quickly, and the driver can often fold them away.
const SMALLEST_BYTES: u32 = 512;

/// No type of 32-bit numbers has a larger alignment, so any table may start at a
/// multiple.
const TABLE_ALIGNMENT: u32 = 16;

/// Only tables of 32-bit numbers are moved.
const SCALAR_BYTES: usize = 4;

/// Gives the bytes of the buffer that the module now reads at `slot`, if it had a table.
pub fn move_tables(module: &mut Module, slot: Slot) -> Option<Vec<u8>> {
    let mut collector = Collector::new(module);
    let uses_by_function: Vec<_> = visit::functions(module)
        .map(|function| collector.collect_from(function))
        .collect();
    let Collector { members, bytes, .. } = collector;
    if members.is_empty() {
        return None;
    }

    let span = bytes.len() as u32;
    let ty = ir::add_type(module, TypeInner::Struct { members, span });
    let space = AddressSpace::Storage {
        access: StorageAccess::LOAD,
    };
    let buffer = ir::add_global(module, "tables", space, Some(slot), ty);
    for (function, uses) in visit::functions_mut(module).zip(uses_by_function) {
        redirect(function, &uses, buffer);
    }
    ir::remove_unused(module);
    Some(bytes)
}

/// The expressions of one function that use a table.
#[derive(Default)]
struct Uses {
    /// Pointers to a variable that keeps its initial value.
    variables: Vec<Use>,
    /// Elements of a constant array, at a computed index.
    lookups: Vec<Use>,
}

struct Use {
    expression: Value,
    /// The member of the buffer's struct that holds the table.
    member: u32,
}

/// Makes a function read its tables from the buffer.
fn redirect(function: &mut Function, uses: &Uses, buffer: Global) {
    for pointer in &uses.variables {
        if let Expression::LocalVariable(variable) = function.expressions[pointer.expression] {
            function.local_variables[variable].init = None;
        }
    }

    let mut rebuild = Rebuild::start(function);
    for pointer in &uses.variables {
        let table = point_to_table(&mut rebuild, buffer, pointer.member);
        rebuild.replace(pointer.expression, table);
    }
    let mut table_of_lookup = HashMap::new();
    for lookup in &uses.lookups {
        let table = point_to_table(&mut rebuild, buffer, lookup.member);
        table_of_lookup.insert(lookup.expression, table);
    }

    rebuild.finish_with(|old, expression, arena| {
        if let Some(&base) = table_of_lookup.get(&old)
            && let Expression::Access { index, .. } = expression
        {
            let pointer = arena.append(Expression::Access { base, index }, Span::UNDEFINED);
            return Expression::Load { pointer };
        }
        expression
    });
}

fn point_to_table(rebuild: &mut Rebuild, buffer: Global, member: u32) -> Value {
    rebuild.write_prologue(|code, _| {
        let whole_buffer = code.global_pointer(buffer);
        code.component(whole_buffer, member)
    })
}

/// Finds the tables, and fills the buffer with them.
struct Collector<'a> {
    module: &'a Module,
    written_globals: HashSet<Global>,
    members: Vec<StructMember>,
    bytes: Vec<u8>,
    /// Equal tables share a member, since naga writes a constant out anew at some uses.
    member_of_table: HashMap<(Handle<Type>, Vec<u8>), u32>,
}

impl<'a> Collector<'a> {
    fn new(module: &'a Module) -> Self {
        let mut written_globals = HashSet::new();
        for root in visit::functions(module).flat_map(written_roots) {
            if let Expression::GlobalVariable(variable) = root {
                written_globals.insert(*variable);
            }
        }
        Self {
            module,
            written_globals,
            members: vec![],
            bytes: vec![],
            member_of_table: HashMap::new(),
        }
    }

    fn collect_from(&mut self, function: &Function) -> Uses {
        let mut written_locals = HashSet::new();
        for root in written_roots(function) {
            if let Expression::LocalVariable(variable) = root {
                written_locals.insert(*variable);
            }
        }

        let module = self.module;
        let mut uses = Uses::default();
        for (expression, content) in function.expressions.iter() {
            match *content {
                Expression::Access { base, .. } => {
                    if let Some(member) = self.add(&function.expressions, base) {
                        uses.lookups.push(Use { expression, member });
                    }
                }
                Expression::LocalVariable(local) if !written_locals.contains(&local) => {
                    if let Some(init) = function.local_variables[local].init
                        && let Some(member) = self.add(&function.expressions, init)
                    {
                        uses.variables.push(Use { expression, member });
                    }
                }
                Expression::GlobalVariable(global) if !self.written_globals.contains(&global) => {
                    if let Some(init) = module.global_variables[global].init
                        && let Some(member) = self.add(&module.global_expressions, init)
                    {
                        uses.variables.push(Use { expression, member });
                    }
                }
                _ => {}
            }
        }
        uses
    }

    /// Gives the member that holds `value`, if that is a large constant which a buffer
    /// can hold.
    fn add(&mut self, arena: &Arena<Expression>, value: Value) -> Option<u32> {
        let ty = match arena[value] {
            Expression::Constant(constant) => self.module.constants[constant].ty,
            Expression::Compose { ty, .. } => ty,
            _ => return None,
        };
        let size = ir::size_of_type(self.module, ty);
        if size < SMALLEST_BYTES || !has_only_32_bit_numbers(self.module, ty) {
            return None;
        }
        let mut bytes = vec![0; size.next_multiple_of(TABLE_ALIGNMENT) as usize];
        write_constant(self.module, arena, value, &mut bytes)?;

        let entry = self.member_of_table.entry((ty, bytes));
        let member = entry.or_insert_with_key(|(_, bytes)| {
            let member = self.members.len() as u32;
            self.members.push(StructMember {
                name: None,
                ty,
                binding: None,
                offset: self.bytes.len() as u32,
            });
            self.bytes.extend(bytes);
            member
        });
        Some(*member)
    }
}

/// The variables that a function stores into, or hands to a function that might.
fn written_roots(function: &Function) -> impl Iterator<Item = &Expression> {
    visit::statements(&function.body)
        .flat_map(visit::writes)
        .map(|write| visit::root(&function.expressions, write.pointer))
}

fn has_only_32_bit_numbers(module: &Module, ty: Handle<Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => has_only_32_bit_numbers(module, *base),
        TypeInner::Struct { members, .. } => members
            .iter()
            .all(|member| has_only_32_bit_numbers(module, member.ty)),
        other => other.scalar().is_some_and(|scalar| {
            usize::from(scalar.width) == SCALAR_BYTES && scalar.kind != ScalarKind::Bool
        }),
    }
}

/// Writes a constant at the start of `bytes`, which must be zeros, and gives its size.
/// Gives `None` if the expression is not constant.
fn write_constant(
    module: &Module,
    arena: &Arena<Expression>,
    value: Value,
    bytes: &mut [u8],
) -> Option<usize> {
    let size_of = |ty: Handle<Type>| ir::size_of_type(module, ty) as usize;
    match &arena[value] {
        Expression::Literal(literal) => {
            bytes[..SCALAR_BYTES].copy_from_slice(&bytes_of_literal(*literal)?);
            Some(SCALAR_BYTES)
        }
        Expression::ZeroValue(ty) => Some(size_of(*ty)),
        Expression::Constant(constant) => {
            let init = module.constants[*constant].init;
            write_constant(module, &module.global_expressions, init, bytes)
        }
        Expression::Splat { size, value } => {
            let mut end = 0;
            for _ in 0..*size as usize {
                end += write_constant(module, arena, *value, &mut bytes[end..])?;
            }
            Some(end)
        }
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
                end = offset + write_constant(module, arena, *component, &mut bytes[offset..])?;
            }
            Some(size_of(*ty))
        }
        _ => None,
    }
}

fn bytes_of_literal(literal: Literal) -> Option<[u8; SCALAR_BYTES]> {
    match literal {
        Literal::F32(number) => Some(number.to_le_bytes()),
        Literal::I32(number) => Some(number.to_le_bytes()),
        Literal::U32(number) => Some(number.to_le_bytes()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, parse, validate};

    const LOOKUP: &str = "x = table[u32(x)];";

    /// The floats that are moved out of a shader, which must stay valid.
    fn moved(declaration: &str, statements: &str) -> Option<Vec<f32>> {
        let mut module = parse(&fragment(declaration, statements));
        let bytes = move_tables(&mut module, (0, 994))?;
        validate(&module);
        Some(bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect())
    }

    fn halves(keyword: &str, count: usize) -> String {
        format!(
            "{keyword} table = array<f32, {count}>({});",
            "0.5,".repeat(count)
        )
    }

    #[test]
    fn only_a_large_constant_is_moved() {
        assert_eq!(moved(&halves("const", 128), LOOKUP), Some(vec![0.5; 128]));
        assert_eq!(moved(&halves("const", 127), LOOKUP), None);
    }

    #[test]
    fn a_variable_is_moved_only_if_nothing_writes_it() {
        let variable = halves("var<private>", 128);
        assert!(moved(&variable, LOOKUP).is_some());
        assert!(moved(&variable, &format!("table[0] = x; {LOOKUP}")).is_none());
    }

    #[test]
    fn elements_are_padded_to_their_stride() {
        let table = format!("const table = array({});", "vec3f(1, 2, 3),".repeat(32));
        let expected = [1.0, 2.0, 3.0, 0.0].repeat(32);
        assert_eq!(moved(&table, "x = table[u32(x)].y;"), Some(expected));
    }
}
