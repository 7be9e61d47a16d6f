//! Adding variables and code to a module.

use naga::{
    AddressSpace, Arena, BinaryOperator, Block, Expression, GlobalVariable, Handle, Literal,
    Module, Span, Statement, Type, TypeInner,
};

use super::visit::Value;
use crate::shader::Slot;

pub fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module
        .types
        .insert(Type { name: None, inner }, Span::UNDEFINED)
}

pub fn add_vec4(module: &mut Module) -> Handle<Type> {
    add_type(
        module,
        TypeInner::Vector {
            size: naga::VectorSize::Quad,
            scalar: naga::Scalar::F32,
        },
    )
}

pub fn add_global(
    module: &mut Module,
    name: &str,
    space: AddressSpace,
    slot: Option<Slot>,
    ty: Handle<Type>,
) -> Handle<GlobalVariable> {
    let binding = slot.map(|(group, binding)| naga::ResourceBinding { group, binding });
    let name = Some(format!("wgslive_{name}"));
    let variable = GlobalVariable {
        name,
        space,
        binding,
        ty,
        init: None,
        memory_decorations: Default::default(),
    };
    module.global_variables.append(variable, Span::UNDEFINED)
}

/// Writes at the end of a block.
pub struct Writer<'a> {
    pub expressions: &'a mut Arena<Expression>,
    pub block: &'a mut Block,
}

impl Writer<'_> {
    pub fn add(&mut self, expression: Expression) -> Value {
        let needs_emit = !expression.needs_pre_emit();
        let value = self.expressions.append(expression, Span::UNDEFINED);
        if needs_emit {
            self.push(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement, Span::UNDEFINED);
    }

    pub fn unsigned(&mut self, number: u32) -> Value {
        self.add(Expression::Literal(Literal::U32(number)))
    }

    pub fn float(&mut self, number: f32) -> Value {
        self.add(Expression::Literal(Literal::F32(number)))
    }

    pub fn binary(&mut self, left: Value, op: BinaryOperator, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn part(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn pointer(&mut self, variable: Handle<GlobalVariable>) -> Value {
        self.add(Expression::GlobalVariable(variable))
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.add(Expression::Load { pointer })
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Store { pointer, value });
    }

    pub fn read(&mut self, variable: Handle<GlobalVariable>) -> Value {
        let pointer = self.pointer(variable);
        self.load(pointer)
    }

    pub fn write(&mut self, variable: Handle<GlobalVariable>, value: Value) {
        let pointer = self.pointer(variable);
        self.store(pointer, value);
    }
}

/// Puts what `write` writes before the rest of `block`.
pub fn prepend(
    expressions: &mut Arena<Expression>,
    block: &mut Block,
    write: impl FnOnce(&mut Writer),
) {
    let rest = std::mem::take(block);
    write(&mut Writer { expressions, block });
    block.extend_block(rest);
}
