//! How much code a driver has, once it has replaced every call by its function.

use naga::{AddressSpace, Expression, Function, Handle, Module, Statement, Type};

use super::visit;

const LARGEST_INLINED: u64 = 2_000_000;
/// A driver writes the calls out in every function, so a long chain of calls costs the square of its length.
const LARGEST_TOTAL: u64 = 4_000_000;

/// Below these, lavapipe's compile takes about a second at most.
const QUICK_TOTAL: u64 = 20_000;
const QUICK_VARIABLE_BYTES: u32 = 512;

/// Statements and computed expressions. `sizes` has those of the functions that it may call.
pub fn weight(statement: &Statement, sizes: &[u64]) -> u64 {
    match statement {
        Statement::Emit(range) => range.clone().count() as u64,
        Statement::Call { function, .. } => sizes[function.index()],
        other => visit::blocks(other)
            .into_iter()
            .flatten()
            .map(|inner| weight(inner, sizes))
            .fold(1, u64::saturating_add),
    }
}

/// For each function, and last for the entry point.
pub fn inlined_sizes(module: &Module) -> Vec<u64> {
    let mut sizes = vec![];
    for function in visit::functions(module) {
        sizes.push(
            function
                .body
                .iter()
                .map(|statement| weight(statement, &sizes))
                .fold(1, u64::saturating_add),
        );
    }
    sizes
}

fn total(sizes: &[u64]) -> u64 {
    sizes.iter().copied().fold(0, u64::saturating_add)
}

/// Thirty functions that each call the last one twice would keep a driver busy for ever.
pub fn refuse_explosive_calls(module: &Module) -> Result<(), String> {
    let sizes = inlined_sizes(module);
    if sizes.last().is_some_and(|size| *size > LARGEST_INLINED) {
        return Err(format!(
            "with its calls written out, the stage has more than {LARGEST_INLINED} expressions"
        ));
    }
    if total(&sizes) > LARGEST_TOTAL {
        return Err(format!(
            "the calls nest so deep that, written out, the stage's functions have more than {LARGEST_TOTAL} expressions"
        ));
    }
    Ok(())
}

/// Whether it has so much code, or so large an array outside its buffers, that lavapipe may take minutes over it.
pub fn may_compile_slowly(module: &Module) -> bool {
    let is_large =
        |ty: Handle<Type>| module.types[ty].inner.size(module.to_ctx()) > QUICK_VARIABLE_BYTES;
    let has_large_value = |function: &Function| {
        let makes_one = |expression: &Expression| match expression {
            Expression::Compose { ty, .. } | Expression::ZeroValue(ty) => is_large(*ty),
            _ => false,
        };
        function
            .local_variables
            .iter()
            .any(|(_, variable)| is_large(variable.ty))
            || function
                .expressions
                .iter()
                .any(|(_, expression)| makes_one(expression))
    };
    let mut privates = module
        .global_variables
        .iter()
        .filter(|(_, variable)| variable.space == AddressSpace::Private);
    total(&inlined_sizes(module)) > QUICK_TOTAL
        || privates.any(|(_, variable)| is_large(variable.ty))
        || module
            .constants
            .iter()
            .any(|(_, constant)| is_large(constant.ty))
        || visit::functions(module).any(has_large_value)
}
