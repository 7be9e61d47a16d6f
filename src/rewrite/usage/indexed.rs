//! Finds the arrays that the vertex index or the instance index selects from. Their
//! lengths tell how many vertices or instances a draw should have.

use std::collections::HashMap;

use naga::valid::FunctionInfo;
use naga::{ArraySize, BinaryOperator, Binding, BuiltIn, Expression, Literal, Module, TypeInner};

use super::store_type;
use crate::rewrite::ir::Value;
use crate::shader::{Slot, slot_of};

/// An array that the vertex index or the instance index selects from.
#[derive(Clone, Copy, Debug)]
pub struct Indexed {
    /// `None` for a runtime-sized array.
    pub length: Option<u32>,
    /// How many indices share an element, which is 6 in `array[index / 6]`.
    pub sharing: u32,
    /// The buffer that holds the array, or `None` for an array in the shader's own code.
    pub slot: Option<Slot>,
    /// The member of the buffer's struct that is the array, or holds it.
    pub member: Option<u32>,
}

/// The arrays that the entry point itself indexes with `built_in`, or with a value that
/// it derives from that.
pub fn arrays_indexed_by(built_in: BuiltIn, module: &Module, info: &FunctionInfo) -> Vec<Indexed> {
    let expressions = &module.entry_points[0].function.expressions;
    // The expressions that derive from the built-in, each with its `Indexed::sharing`.
    let mut derived = HashMap::new();
    let mut arrays = vec![];
    for (value, expression) in expressions.iter() {
        if input_binding(expression, module) == Some(&Binding::BuiltIn(built_in)) {
            derived.insert(value, 1);
        } else if let Some(sharing) = derived_sharing(expression, &derived, module) {
            derived.insert(value, sharing);
        } else if let Expression::Access { base, index } = *expression
            && let Some(sharing) = derived.get(&index)
            && let TypeInner::Array { size, .. } = store_type(base, info, module)
        {
            arrays.push(describe(base, *size, *sharing, module));
        }
    }
    arrays
}

/// The sharing of a conversion, a quotient or a remainder of a value in `derived`.
fn derived_sharing(
    expression: &Expression,
    derived: &HashMap<Value, u32>,
    module: &Module,
) -> Option<u32> {
    let expressions = &module.entry_points[0].function.expressions;
    match expression {
        Expression::As { expr, .. } => derived.get(expr).copied(),
        Expression::Binary { op, left, right } => {
            let sharing = *derived.get(left)?;
            match (op, &expressions[*right]) {
                (BinaryOperator::Divide, Expression::Literal(Literal::U32(divisor))) => {
                    Some(sharing.saturating_mul(*divisor))
                }
                (BinaryOperator::Modulo, _) => Some(sharing),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Follows the expression for an array back to the buffer that holds it, if one does.
fn describe(array: Value, size: ArraySize, sharing: u32, module: &Module) -> Indexed {
    let length = match size {
        ArraySize::Constant(length) => Some(length.get()),
        ArraySize::Pending(_) | ArraySize::Dynamic => None,
    };
    let mut indexed = Indexed {
        length,
        sharing,
        slot: None,
        member: None,
    };
    let mut value = array;
    let mut outermost_member = None;
    loop {
        value = match module.entry_points[0].function.expressions[value] {
            Expression::AccessIndex { base, index } => {
                outermost_member = Some(index);
                base
            }
            Expression::Access { base, .. } => {
                outermost_member = None;
                base
            }
            Expression::Load { pointer } => pointer,
            Expression::GlobalVariable(variable) => {
                indexed.slot = slot_of(&module.global_variables[variable]);
                indexed.member = outermost_member;
                return indexed;
            }
            _ => return indexed,
        };
    }
}

/// The binding of an entry point's argument, or of a member of such an argument.
fn input_binding<'a>(expression: &Expression, module: &'a Module) -> Option<&'a Binding> {
    let entry = &module.entry_points[0].function;
    match *expression {
        Expression::FunctionArgument(index) => entry.arguments[index as usize].binding.as_ref(),
        Expression::AccessIndex { base, index } => {
            let Expression::FunctionArgument(argument) = entry.expressions[base] else {
                return None;
            };
            let ty = entry.arguments[argument as usize].ty;
            let TypeInner::Struct { members, .. } = &module.types[ty].inner else {
                return None;
            };
            members[index as usize].binding.as_ref()
        }
        _ => None,
    }
}
