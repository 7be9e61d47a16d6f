//! Adds types, variables and code to a module.

use naga::{
    AddressSpace, Arena, AtomicFunction, BinaryOperator, Block, Expression, Function,
    GlobalVariable, Handle, Literal, LocalVariable, MathFunction, Module, ResourceBinding, Scalar,
    Span, Statement, Type, TypeInner, VectorSize,
};

use super::{Global, Value};
use crate::shader::Slot;

/// Adds a type with no name, unless the module has it already.
pub fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    let ty = Type { name: None, inner };
    module.types.insert(ty, Span::UNDEFINED)
}

pub fn add_u32(module: &mut Module) -> Handle<Type> {
    add_type(module, TypeInner::Scalar(Scalar::U32))
}

pub fn add_atomic_u32(module: &mut Module) -> Handle<Type> {
    add_type(module, TypeInner::Atomic(Scalar::U32))
}

pub fn add_vec4(module: &mut Module) -> Handle<Type> {
    let vec4 = TypeInner::Vector {
        size: VectorSize::Quad,
        scalar: Scalar::F32,
    };
    add_type(module, vec4)
}

/// Adds a module-scope variable. Its name gets the prefix `wgslive_`.
pub fn add_global(
    module: &mut Module,
    name: &str,
    space: AddressSpace,
    slot: Option<Slot>,
    ty: Handle<Type>,
) -> Global {
    let variable = GlobalVariable {
        name: Some(format!("wgslive_{name}")),
        space,
        binding: slot.map(|(group, binding)| ResourceBinding { group, binding }),
        ty,
        init: None,
        memory_decorations: Default::default(),
    };
    module.global_variables.append(variable, Span::UNDEFINED)
}

/// Adds a `var<private>`.
pub fn add_private(module: &mut Module, name: &str, ty: Handle<Type>) -> Global {
    add_global(module, name, AddressSpace::Private, None, ty)
}

/// Adds a variable with no name to a function's local variables.
pub fn add_local(locals: &mut Arena<LocalVariable>, ty: Handle<Type>) -> Handle<LocalVariable> {
    let variable = LocalVariable {
        name: None,
        ty,
        init: None,
    };
    locals.append(variable, Span::UNDEFINED)
}

/// A call of a built-in function with one or two arguments.
pub fn math(fun: MathFunction, first: Value, second: Option<Value>) -> Expression {
    Expression::Math {
        fun,
        arg: first,
        arg1: second,
        arg2: None,
        arg3: None,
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

/// Writes code at the end of a block.
pub struct Writer<'a> {
    /// The expressions of the function that the block is in.
    pub expressions: &'a mut Arena<Expression>,
    pub block: &'a mut Block,
}

impl Writer<'_> {
    /// Adds an expression, and computes it at this point if it is of a kind that naga
    /// wants an `Emit` for.
    pub fn add(&mut self, expression: Expression) -> Value {
        let needs_emit = !expression.needs_pre_emit();
        let value = self.expressions.append(expression, Span::UNDEFINED);
        if needs_emit {
            self.push(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    /// Adds an expression for the result of a statement, which takes no `Emit`.
    pub fn add_result(&mut self, expression: Expression) -> Value {
        self.expressions.append(expression, Span::UNDEFINED)
    }

    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement, Span::UNDEFINED);
    }

    /// A new block of the same function, with what `write` writes.
    pub fn new_block(&mut self, write: impl FnOnce(&mut Writer)) -> Block {
        let mut block = Block::new();
        write(&mut Writer {
            expressions: self.expressions,
            block: &mut block,
        });
        block
    }

    /// `if condition { … }`
    pub fn if_then(&mut self, condition: Value, write: impl FnOnce(&mut Writer)) {
        let accept = self.new_block(write);
        self.push(Statement::If {
            condition,
            accept,
            reject: Block::new(),
        });
    }

    /// Calls a function, and gives its result if `declaration` says that it has one.
    pub fn call(
        &mut self,
        function: Handle<Function>,
        declaration: &Function,
        arguments: Vec<Value>,
    ) -> Option<Value> {
        let mut result = None;
        if declaration.result.is_some() {
            result = Some(self.add_result(Expression::CallResult(function)));
        }
        self.push(Statement::Call {
            function,
            arguments,
            result,
        });
        result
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

    /// `accept` where the condition holds, and else `reject`.
    pub fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Value {
        self.add(Expression::Select {
            condition,
            accept,
            reject,
        })
    }

    /// A vector, matrix, array or struct of these components.
    pub fn compose(&mut self, ty: Handle<Type>, components: Vec<Value>) -> Value {
        self.add(Expression::Compose { ty, components })
    }

    /// One component of a value, or a pointer to one component of what `base` points to.
    pub fn component(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn global_pointer(&mut self, variable: Global) -> Value {
        self.add(Expression::GlobalVariable(variable))
    }

    pub fn local_pointer(&mut self, variable: Handle<LocalVariable>) -> Value {
        self.add(Expression::LocalVariable(variable))
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.add(Expression::Load { pointer })
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Store { pointer, value });
    }

    pub fn load_global(&mut self, variable: Global) -> Value {
        let pointer = self.global_pointer(variable);
        self.load(pointer)
    }

    pub fn store_global(&mut self, variable: Global, value: Value) {
        let pointer = self.global_pointer(variable);
        self.store(pointer, value);
    }

    /// `atomicMax(pointer, value);`
    pub fn atomic_max(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Atomic {
            pointer,
            fun: AtomicFunction::Max,
            value,
            result: None,
        });
    }
}
