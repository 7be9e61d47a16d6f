//! The function in which the validator found an error, and the types of its expressions.

use naga::common::wgsl::TypeContext;
use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Arena, Expression, Function, Handle, Module, Span, Type};

use super::type_name;

/// A function that is not valid. `statements` and `expressions` add the methods that
/// explain its errors.
pub struct InFunction<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

impl<'a> InFunction<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        Self { module, function }
    }

    /// A type of the module, as WGSL spells it.
    pub fn spell(&self, ty: Handle<Type>) -> String {
        self.module.to_ctx().type_to_string(ty)
    }

    /// The type of an expression, as WGSL spells it. An invalid expression may have none.
    pub fn type_of(&self, expression: Handle<Expression>) -> Option<String> {
        // The typifier fails if any expression that it is given has no type. So it gets
        // none of those that come after this one.
        let mut so_far = Arena::new();
        let all = self.function.expressions.iter();
        for (_, earlier) in all.take(expression.index() + 1) {
            so_far.append(earlier.clone(), Span::UNDEFINED);
        }
        let context = ResolveContext::with_locals(
            self.module,
            &self.function.local_variables,
            &self.function.arguments,
        );
        let mut typifier = Typifier::new();
        typifier.grow(expression, &so_far, &context).ok()?;
        let ty = typifier.get(expression, &self.module.types);
        Some(type_name(ty, self.module))
    }
}
