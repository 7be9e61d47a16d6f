//! A fragment stage that cannot report shows a spent budget by turning the pixel magenta.

use naga::{BinaryOperator as Op, Handle, Module, Statement, Type, TypeInner};

use crate::rewrite::ir::{self, Global, Value, Writer, visit};

const MAGENTA: [f32; 4] = [1.0, 0.0, 1.0, 1.0];

/// Makes the entry point return magenta for each `vec4f` output once `budget` is spent.
pub fn mark_pixels(module: &mut Module, budget: Global) {
    let vec4 = ir::add_vec4(module);
    let entry = &mut module.entry_points[0].function;
    let Some(result) = &entry.result else {
        return;
    };
    let expressions = &mut entry.expressions;
    visit::rewrite(&mut entry.body, &mut |mut statement, span, block| {
        if let Statement::Return { value: Some(value) } = &mut statement {
            let code = &mut Writer { expressions, block };
            let mark = Mark::new(code, budget, vec4);
            *value = if let TypeInner::Struct { members, .. } = &module.types[result.ty].inner {
                let mut outputs = vec![];
                for (index, member) in (0..).zip(members) {
                    let output = code.component(*value, index);
                    outputs.push(mark.apply(code, output, member.ty));
                }
                code.compose(result.ty, outputs)
            } else {
                mark.apply(code, *value, result.ty)
            };
        }
        block.push(statement, span);
    });
}

/// The values that one `return` needs for marking its outputs.
struct Mark {
    is_spent: Value,
    magenta: Value,
    vec4: Handle<Type>,
}

impl Mark {
    fn new(code: &mut Writer, budget: Global, vec4: Handle<Type>) -> Self {
        let left = code.load_global(budget);
        let zero = code.unsigned(0);
        let is_spent = code.binary(left, Op::Equal, zero);
        let channels = MAGENTA.map(|channel| code.float(channel));
        Self {
            is_spent,
            magenta: code.compose(vec4, channels.into()),
            vec4,
        }
    }

    /// What to return in place of an output of type `ty`.
    fn apply(&self, code: &mut Writer, output: Value, ty: Handle<Type>) -> Value {
        if ty == self.vec4 {
            code.select(self.is_spent, self.magenta, output)
        } else {
            output
        }
    }
}
