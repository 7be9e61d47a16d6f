//! How much code a driver has, once it has replaced every call by its function.

use naga::{Module, Statement};

use super::visit;

const LARGEST_INLINED: u64 = 2_000_000;

/// Statements and computed expressions. `sizes` has those of the functions that it may call.
pub fn weight(statement: &Statement, sizes: &[u64]) -> u64 {
    match statement {
        Statement::Emit(range) => range.clone().count() as u64,
        Statement::Call { function, .. } => sizes[function.index()],
        other => {
            visit::blocks(other).into_iter().flatten().map(|inner| weight(inner, sizes)).fold(1, u64::saturating_add)
        }
    }
}

/// For each function, and last for the entry point.
pub fn inlined_sizes(module: &Module) -> Vec<u64> {
    let mut sizes = vec![];
    for function in visit::functions(module) {
        sizes.push(function.body.iter().map(|statement| weight(statement, &sizes)).fold(1, u64::saturating_add));
    }
    sizes
}

/// Thirty functions that each call the last one twice would keep a driver busy for ever.
pub fn refuse_explosive_calls(module: &Module) -> Result<(), String> {
    match inlined_sizes(module).last() {
        Some(size) if *size > LARGEST_INLINED => {
            Err(format!("with its calls written out, the stage has more than {LARGEST_INLINED} expressions"))
        }
        _ => Ok(()),
    }
}
