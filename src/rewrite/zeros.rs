//! Works round a bug in naga 30, on every driver.
//!
//! naga writes `vec4f(vec3f(), 1.0)` into SPIR-V as a vector of two components, which is
//! invalid and takes the device down. It writes `vec4f(vec3f(0.0), 1.0)` correctly, so
//! the first form is turned into the second.

use naga::{
    Arena, Expression, Function, Literal, Module, Span, Type, TypeInner, UniqueArena, VectorSize,
};

use super::ir::{Rebuild, Value, visit};

/// Spells out the zero vectors inside longer vectors. The module must have no `override`.
pub fn spell_out_zero_vectors(module: &mut Module) {
    let types = module.types.clone();
    for function in visit::functions_mut(module) {
        spell_out_in_function(function, &types);
    }
    if !zeros_in_vectors(&module.global_expressions, &types).is_empty() {
        spell_out_in_constants(module);
    }
}

fn spell_out_in_function(function: &mut Function, types: &UniqueArena<Type>) {
    let zeros = zeros_in_vectors(&function.expressions, types);
    if zeros.is_empty() {
        return;
    }
    let mut rebuild = Rebuild::start(function);
    for (old, ZeroVector { size, zero }) in zeros {
        let splat = rebuild.write_prologue(|code, _| {
            let value = code.add(Expression::Literal(zero));
            code.add(Expression::Splat { size, value })
        });
        rebuild.replace(old, splat);
    }
    rebuild.finish();
}

/// Builds the module's constant expressions anew, with every zero vector spelled out.
fn spell_out_in_constants(module: &mut Module) {
    let old_arena = module.global_expressions.take();
    let arena = &mut module.global_expressions;
    let mut new_handles: Vec<Value> = vec![];
    for (_, old) in old_arena.iter() {
        let new = match ZeroVector::of(old, &module.types) {
            Some(ZeroVector { size, zero }) => {
                let value = arena.append(Expression::Literal(zero), Span::UNDEFINED);
                Expression::Splat { size, value }
            }
            None => visit::map_operands(old, |operand| new_handles[operand.index()]),
        };
        new_handles.push(arena.append(new, Span::UNDEFINED));
    }

    for (_, constant) in module.constants.iter_mut() {
        constant.init = new_handles[constant.init.index()];
    }
    for (_, variable) in module.global_variables.iter_mut() {
        variable.init = variable.init.map(|init| new_handles[init.index()]);
    }
}

/// The zero vectors that are part of a longer vector.
fn zeros_in_vectors(
    arena: &Arena<Expression>,
    types: &UniqueArena<Type>,
) -> Vec<(Value, ZeroVector)> {
    let mut found = vec![];
    for (_, expression) in arena.iter() {
        if let Expression::Compose { ty, components } = expression
            && let TypeInner::Vector { .. } = types[*ty].inner
        {
            for component in components {
                if let Some(zero_vector) = ZeroVector::of(&arena[*component], types) {
                    found.push((*component, zero_vector));
                }
            }
        }
    }
    found
}

/// An expression such as `vec3f()`.
struct ZeroVector {
    size: VectorSize,
    /// The zero of its component type.
    zero: Literal,
}

impl ZeroVector {
    fn of(expression: &Expression, types: &UniqueArena<Type>) -> Option<Self> {
        let Expression::ZeroValue(ty) = expression else {
            return None;
        };
        let TypeInner::Vector { size, scalar } = types[*ty].inner else {
            return None;
        };
        let zero = Literal::zero(scalar)?;
        Some(Self { size, zero })
    }
}
