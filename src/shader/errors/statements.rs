//! Our wording for the faults of a function's parameters, variables and statements.

use naga::common::wgsl::address_space_str;
use naga::valid::{CallError, FunctionError, LocalVariableError};
use naga::{
    AddressSpace, Block, Expression, Function, Handle, Span, Statement, SwitchValue, Type,
    TypeInner,
};

use super::function::InFunction;
use super::{Wording, type_name};

const PASS_SOMETHING_ELSE: &str =
    "use the variable itself inside the function, or pass a value or an index";

impl InFunction<'_> {
    /// Our wording for an error in the function, if we have one.
    pub fn explain(&self, error: &FunctionError) -> Option<Wording> {
        match error {
            FunctionError::Expression { handle, source } => {
                let wording = self.explain_expression(source, Some(*handle))?;
                Some(wording.at(self.function.expressions.get_span(*handle)))
            }
            FunctionError::InvalidImageStore(source)
            | FunctionError::InvalidImageAtomic(source) => self.explain_expression(source, None),
            _ => self
                .explain_declaration(error)
                .or_else(|| self.explain_control_flow(error))
                .or_else(|| self.explain_store(error)),
        }
    }

    /// The errors in the types of the parameters, the result and the local variables.
    fn explain_declaration(&self, error: &FunctionError) -> Option<Wording> {
        Some(match error {
            FunctionError::InvalidArgumentPointerSpace { name, space, .. } => {
                let (space, _access) = address_space_str(*space);
                let message = format!(
                    "`{name}` is a `ptr<{}, ...>` parameter, which needs \
                     `unrestricted_pointer_parameters`, and naga lacks that",
                    space?
                );
                Wording::new(message).help(PASS_SOMETHING_ELSE)
            }
            FunctionError::InvalidArgumentType { index, name } => {
                let ty = self.spell(self.function.arguments[*index].ty);
                Wording::new(format!("`{name}` is {ty}, which cannot be a parameter"))
                    .help(PASS_SOMETHING_ELSE)
            }
            FunctionError::NonConstructibleReturnType => {
                let ty = self.spell(self.function.result.as_ref()?.ty);
                Wording::new(format!("a function cannot return {ty}"))
            }
            FunctionError::LocalVariable {
                name,
                source: LocalVariableError::InvalidType(ty),
                ..
            } => {
                let ty = self.spell(*ty);
                Wording::new(format!(
                    "`{name}` is {ty}, which a `var` in a function cannot hold"
                ))
            }
            _ => return None,
        })
    }

    fn explain_control_flow(&self, error: &FunctionError) -> Option<Wording> {
        match error {
            FunctionError::InvalidReturnType {
                expression,
                expected_ty,
            } => Some(self.wrong_return(*expression, *expected_ty)),
            FunctionError::InvalidCall { function, error } => self.wrong_call(*function, error),
            FunctionError::InvalidIfType(condition) => {
                let ty = self.type_of(*condition)?;
                let message = format!("a condition must be a `bool`, and this is {ty}");
                let help = "compare a number, as in `x != 0`, or use `all` or `any` on a vector";
                Some(Wording::new(message).help(help))
            }
            FunctionError::ConflictingSwitchCase(value) => {
                let value = match *value {
                    SwitchValue::I32(value) => i64::from(value),
                    SwitchValue::U32(value) => i64::from(value),
                    SwitchValue::Default => return None,
                };
                Some(Wording::new(format!(
                    "this `switch` has two cases for {value}"
                )))
            }
            _ => None,
        }
    }

    /// The errors of assignments, and of `textureStore`.
    fn explain_store(&self, error: &FunctionError) -> Option<Wording> {
        match error {
            FunctionError::InvalidStoreTypes { value, .. } => {
                let ty = self.type_of(*value)?;
                Some(Wording::new(format!(
                    "the value is {ty}, which is not the type of what it is assigned to"
                )))
            }
            FunctionError::InvalidStoreValue {
                actual_ty,
                expected_ty,
                ..
            } => {
                let actual = type_name(actual_ty, self.module);
                let expected = type_name(expected_ty, self.module);
                Some(Wording::new(format!(
                    "`textureStore` needs {expected} for this texture, and the value is {actual}"
                )))
            }
            FunctionError::InvalidStorePointer(pointer) => self.read_only(*pointer),
            _ => None,
        }
    }

    fn wrong_call(&self, callee: Handle<Function>, error: &CallError) -> Option<Wording> {
        let CallError::ArgumentType {
            index, required, ..
        } = *error
        else {
            return None;
        };
        let callee = self.module.functions[callee].name.as_deref()?;
        let ty = self.spell(required);
        let wording = Wording::new(format!("argument {} of `{callee}` must be {ty}", index + 1));
        if let TypeInner::Pointer { .. } = self.module.types[required].inner {
            return Some(wording.help("pass a `var` with `&` before its name"));
        }
        Some(wording)
    }

    fn wrong_return(
        &self,
        value: Option<Handle<Expression>>,
        expected: Option<Handle<Type>>,
    ) -> Wording {
        let name = self.function.name.as_deref().unwrap_or_default();
        let expected = expected.map_or("nothing".into(), |ty| self.spell(ty));
        let mut returns = EmptyReturns::default();
        if value.is_none() {
            returns.find_in(&self.function.body);
        }
        if returns.any_is_reachable {
            let message = format!("`{name}` must return {expected}, and can end without a value");
            let help = "end each branch, or the function, with a `return` that has a value";
            Wording::new(message).help(help)
        } else if let Some(endless_loop) = returns.first_endless_loop {
            let message =
                format!("naga needs a `return` after this loop of `{name}`, though WGSL does not");
            let help =
                format!("add `return {expected}();` after the loop, where it is never reached");
            Wording::new(message).help(help).at(endless_loop)
        } else {
            Wording::new(format!(
                "`{name}` must return {expected}, and here it does not"
            ))
        }
    }

    fn read_only(&self, pointer: Handle<Expression>) -> Option<Wording> {
        let variable = &self.module.global_variables[self.function.originating_global(pointer)?];
        let name = variable.name.as_deref()?;
        let help = match variable.space {
            AddressSpace::Storage { .. } => "declare it as `var<storage, read_write>`",
            _ => "copy it into a `var`, or use `var<storage, read_write>`",
        };
        Some(Wording::new(format!("`{name}` is read-only, and cannot be assigned to")).help(help))
    }
}

/// What is known of a function's `return` statements that have no value.
///
/// naga adds such a `return` wherever a function's text ends, even after a loop that has
/// no `break`. By the "Behavior Analysis" of the WGSL specification, that place is never
/// reached and needs no value.
#[derive(Default)]
struct EmptyReturns {
    /// Whether any of them can be reached, because no endless loop comes before it. A
    /// loop counts as endless if it has no `break`.
    any_is_reachable: bool,
    /// The first endless loop that has one of them after it.
    first_endless_loop: Option<Span>,
}

impl EmptyReturns {
    fn find_in(&mut self, block: &Block) {
        let mut endless_loop = None;
        for (statement, span) in block.span_iter() {
            match statement {
                Statement::Return { value: None } => match endless_loop {
                    Some(endless_loop) => {
                        self.first_endless_loop.get_or_insert(endless_loop);
                    }
                    None => self.any_is_reachable = true,
                },
                Statement::Block(inner) => self.find_in(inner),
                Statement::If { accept, reject, .. } => {
                    self.find_in(accept);
                    self.find_in(reject);
                }
                Statement::Switch { cases, .. } => {
                    for case in cases {
                        self.find_in(&case.body);
                    }
                }
                Statement::Loop { body, break_if, .. } => {
                    self.find_in(body);
                    if break_if.is_none() && !has_break(body) {
                        endless_loop = Some(*span);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether a loop's body has a `break` that is not an inner loop's or a `switch`'s.
fn has_break(body: &Block) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Break => true,
        Statement::Block(inner) => has_break(inner),
        Statement::If { accept, reject, .. } => has_break(accept) || has_break(reject),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::assert_error_says;

    #[test]
    fn a_return_that_only_naga_needs_is_called_so() {
        assert_error_says(
            "fn f(a: u32) -> u32 { for (;;) { if a > 1 { return a; } } }",
            "add `return u32();` after the loop",
        );
    }

    #[test]
    fn a_loop_with_a_break_really_needs_a_return() {
        assert_error_says(
            "fn f(a: u32) -> u32 { loop { if a > 1 { break; } } }",
            "can end without a value",
        );
    }

    #[test]
    fn a_pointer_parameter_that_naga_lacks_names_its_extension() {
        assert_error_says(
            "fn f(p: ptr<workgroup, u32>) {}",
            "`ptr<workgroup, ...>` parameter, which needs `unrestricted_pointer_parameters`",
        );
    }

    #[test]
    fn an_assignment_to_a_read_only_buffer_names_the_buffer() {
        assert_error_says(
            "@group(0) @binding(0) var<storage> n: u32; fn f() { n = 1; }",
            "`n` is read-only",
        );
    }
}
