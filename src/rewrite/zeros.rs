//! naga 30 writes `vec4f(vec3f(), 1.0)` into SPIR-V as a vector of two parts, which is invalid and takes the device
//! down. It writes `vec4f(vec3f(0.0), 1.0)` well, so the one becomes the other.

use naga::{Arena, Expression, Literal, Module, Span, Type, TypeInner, UniqueArena, VectorSize};

use super::rebuild::Rebuild;
use super::visit::{self, Value};

/// The module has no `override` left.
pub fn spell_out_zero_vectors(module: &mut Module) {
    let types = module.types.clone();
    for function in visit::functions_mut(module) {
        let zeros = zeros_in_vectors(&function.expressions, &types);
        if zeros.is_empty() {
            continue;
        }
        let mut rebuild = Rebuild::start(function);
        for (old, size, zero) in zeros {
            let (_, mut code) = rebuild.prologue(function);
            let value = code.add(Expression::Literal(zero));
            let splat = code.add(Expression::Splat { size, value });
            rebuild.replace(old, splat);
        }
        rebuild.finish(function, |_, expression, _| expression);
    }
    if !zeros_in_vectors(&module.global_expressions, &types).is_empty() {
        spell_out_in_constants(module);
    }
}

fn spell_out_in_constants(module: &mut Module) {
    let mut moved: Vec<Value> = vec![];
    for (_, expression) in module.global_expressions.take().iter() {
        let mut expression = expression.clone();
        visit::operands_mut(&mut expression)
            .into_iter()
            .for_each(|operand| *operand = moved[operand.index()]);
        if let Some((size, zero)) = as_zero_vector(&expression, &module.types) {
            let value = module
                .global_expressions
                .append(Expression::Literal(zero), Span::UNDEFINED);
            expression = Expression::Splat { size, value };
        }
        moved.push(
            module
                .global_expressions
                .append(expression, Span::UNDEFINED),
        );
    }
    let of_constants = module
        .constants
        .iter_mut()
        .map(|(_, constant)| &mut constant.init);
    let of_variables = module
        .global_variables
        .iter_mut()
        .filter_map(|(_, variable)| variable.init.as_mut());
    of_constants
        .chain(of_variables)
        .for_each(|init| *init = moved[init.index()]);
}

/// The zero vectors that are part of a longer vector.
fn zeros_in_vectors(
    expressions: &Arena<Expression>,
    types: &UniqueArena<Type>,
) -> Vec<(Value, VectorSize, Literal)> {
    let mut found = vec![];
    for (_, expression) in expressions.iter() {
        if let Expression::Compose { ty, components } = expression
            && let TypeInner::Vector { .. } = types[*ty].inner
        {
            for part in components {
                found.extend(
                    as_zero_vector(&expressions[*part], types)
                        .map(|(size, zero)| (*part, size, zero)),
                );
            }
        }
    }
    found
}

fn as_zero_vector(
    expression: &Expression,
    types: &UniqueArena<Type>,
) -> Option<(VectorSize, Literal)> {
    let Expression::ZeroValue(ty) = expression else {
        return None;
    };
    let TypeInner::Vector { size, scalar } = types[*ty].inner else {
        return None;
    };
    Some((size, Literal::zero(scalar)?))
}
