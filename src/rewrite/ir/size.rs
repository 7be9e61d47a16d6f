//! Estimates how much code a driver has to compile, once it has inlined every call.
//!
//! A size counts statements and computed expressions.

use naga::{AddressSpace, Expression, Function, Handle, Module, Statement, Type};

use super::{size_of_type, visit};

/// Up to this size of all functions together, lavapipe compiles in about a second.
const QUICK_TOTAL_SIZE: u64 = 20_000;
/// That holds only while no value outside a buffer has more bytes than this.
const QUICK_VALUE_BYTES: u32 = 512;

/// The size of each function of a module with one entry point, with its calls inlined.
pub struct InlinedSizes {
    /// In the order of [`visit::functions`].
    by_function: Vec<u64>,
}

impl InlinedSizes {
    pub fn of(module: &Module) -> Self {
        let mut sizes = Self {
            by_function: vec![],
        };
        for function in visit::functions(module) {
            let size = sizes.of_parent(function.body.iter());
            sizes.by_function.push(size);
        }
        sizes
    }

    pub fn of_function(&self, function: Handle<Function>) -> u64 {
        self.by_function[function.index()]
    }

    pub fn of_entry_point(&self) -> u64 {
        self.by_function.last().copied().unwrap_or(0)
    }

    /// The sum over all functions.
    pub fn total(&self) -> u64 {
        let sizes = self.by_function.iter().copied();
        sizes.fold(0, u64::saturating_add)
    }

    pub fn of_statement(&self, statement: &Statement) -> u64 {
        match statement {
            Statement::Emit(range) => range.index_range().len() as u64,
            Statement::Call { function, .. } => self.of_function(*function),
            other => self.of_parent(visit::blocks(other).into_iter().flatten()),
        }
    }

    /// The size of a function or a statement that holds `children`, and counts 1 itself.
    fn of_parent<'a>(&self, children: impl Iterator<Item = &'a Statement>) -> u64 {
        let sizes = children.map(|child| self.of_statement(child));
        sizes.fold(1, u64::saturating_add)
    }
}

/// Whether a module has so much code, or so large an array outside its buffers, that
/// lavapipe may take minutes to compile it.
pub fn may_compile_slowly(module: &Module) -> bool {
    InlinedSizes::of(module).total() > QUICK_TOTAL_SIZE || has_large_value(module)
}

fn has_large_value(module: &Module) -> bool {
    let is_large = |ty: Handle<Type>| size_of_type(module, ty) > QUICK_VALUE_BYTES;
    let mut globals = module.global_variables.iter();
    let mut constants = module.constants.iter();
    globals.any(|(_, global)| global.space == AddressSpace::Private && is_large(global.ty))
        || constants.any(|(_, constant)| is_large(constant.ty))
        || visit::functions(module).flat_map(types_held).any(is_large)
}

/// The types of a function's variables, and of the values that it constructs.
fn types_held(function: &Function) -> impl Iterator<Item = Handle<Type>> {
    let of_variables = function.local_variables.iter().map(|(_, local)| local.ty);
    let expressions = function.expressions.iter();
    let constructed = expressions.filter_map(|(_, expression)| match expression {
        Expression::Compose { ty, .. } | Expression::ZeroValue(ty) => Some(*ty),
        _ => None,
    });
    of_variables.chain(constructed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, heavy_function, parse};

    #[test]
    fn each_call_counts_the_whole_callee() {
        let module = parse(&fragment(&heavy_function(), "x = heavy(heavy(heavy(x)));"));
        let sizes = InlinedSizes::of(&module);
        let (heavy, _) = module.functions.iter().next().unwrap();
        assert_eq!(sizes.of_entry_point() / sizes.of_function(heavy), 3);
    }

    #[test]
    fn a_large_array_is_slow_only_outside_a_buffer() {
        let is_slow = |variable: &str| {
            let declaration = format!("{variable} table: array<f32, 1000>;");
            may_compile_slowly(&parse(&fragment(&declaration, "x = table[u32(x)];")))
        };
        assert!(is_slow("var<private>"));
        assert!(!is_slow("@group(0) @binding(0) var<storage>"));
    }
}
