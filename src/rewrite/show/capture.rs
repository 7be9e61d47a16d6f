//! Keeps the value that is to be shown in a private variable, and makes the entry point
//! return that.

use naga::{
    Arena, Binding, Expression, FunctionResult, Handle, LocalVariable, Module, Scalar, Statement,
    Type,
};

use crate::rewrite::ir::{self, Global, Value, Writer, visit};

/// The declaration whose value is shown.
#[derive(Clone, Copy)]
pub enum Subject {
    Let(Value),
    Var(Handle<LocalVariable>),
}

impl Subject {
    /// Whether the subject may have a new value after this statement.
    fn is_set_by(self, statement: &Statement, arena: &Arena<Expression>) -> bool {
        match self {
            Self::Let(value) => match statement {
                Statement::Call { result, .. } | Statement::Atomic { result, .. } => {
                    *result == Some(value)
                }
                other => visit::emits(other, value),
            },
            Self::Var(variable) => visit::writes(statement).iter().any(|write| {
                *visit::root(arena, write.pointer) == Expression::LocalVariable(variable)
            }),
        }
    }

    /// Whether it has a value before any statement has run, as a variable, an argument
    /// and a literal have.
    fn is_set_from_the_start(self, arena: &Arena<Expression>) -> bool {
        match self {
            Self::Let(value) => arena[value].needs_pre_emit(),
            Self::Var(_) => true,
        }
    }

    fn read(self, code: &mut Writer) -> Value {
        match self {
            Self::Let(value) => value,
            Self::Var(variable) => {
                let pointer = code.local_pointer(variable);
                code.load(pointer)
            }
        }
    }
}

/// Gives a new `vec4f` variable that always holds the subject's latest value as a colour.
/// The subject is a scalar or a vector with this many `components`.
pub fn capture(
    module: &mut Module,
    function_index: usize,
    subject: Subject,
    components: u32,
) -> Global {
    let vec4 = ir::add_vec4(module);
    let shown = ir::add_private(module, "shown", vec4);
    let keep = |code: &mut Writer| {
        let value = subject.read(code);
        let color = to_color(code, value, components, vec4);
        code.store_global(shown, color);
    };

    let function = visit::functions_mut(module)
        .nth(function_index)
        .expect("the subject was found in a copy of this module");
    let expressions = &mut function.expressions;
    visit::rewrite(&mut function.body, &mut |statement, span, block| {
        let sets_subject = subject.is_set_by(&statement, expressions);
        block.push(statement, span);
        if sets_subject {
            keep(&mut Writer { expressions, block });
        }
    });
    if subject.is_set_from_the_start(expressions) {
        ir::prepend(expressions, &mut function.body, keep);
    }
    shown
}

/// A scalar becomes a grey. A vector is filled up from opaque black.
fn to_color(code: &mut Writer, value: Value, components: u32, vec4: Handle<Type>) -> Value {
    const OPAQUE_BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

    let floats = code.add(Expression::As {
        expr: value,
        kind: Scalar::F32.kind,
        convert: Some(Scalar::F32.width),
    });
    let mut channels = if components == 1 {
        vec![floats; 3]
    } else {
        let indices = 0..components;
        indices.map(|index| code.component(floats, index)).collect()
    };
    for missing in &OPAQUE_BLACK[channels.len()..] {
        channels.push(code.float(*missing));
    }
    code.compose(vec4, channels)
}

/// Makes an entry point return the value of `shown` at location 0, and nothing else.
pub fn return_as_color(module: &mut Module, entry_index: usize, shown: Global) {
    let entry = &mut module.entry_points[entry_index].function;
    entry.result = Some(FunctionResult {
        ty: module.global_variables[shown].ty,
        binding: Some(Binding::Location {
            location: 0,
            interpolation: None,
            sampling: None,
            blend_src: None,
            per_primitive: false,
        }),
    });
    let expressions = &mut entry.expressions;
    visit::rewrite(&mut entry.body, &mut |mut statement, span, block| {
        if let Statement::Return { value } = &mut statement {
            *value = Some(Writer { expressions, block }.load_global(shown));
        }
        block.push(statement, span);
    });
}
