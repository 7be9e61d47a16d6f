//! Our wording for the faults of a function's parameters, variables and statements.

use naga::common::wgsl::{TypeContext, address_space_str};
use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::valid::{CallError, FunctionError, LocalVariableError};
use naga::{
    AddressSpace, Block, Expression, Function, Handle, Module, Span, Statement, SwitchValue,
    TypeInner,
};

use super::Explained;
use super::debug_text::type_name;

pub struct InFunction<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

impl InFunction<'_> {
    pub fn explain(&self, error: &FunctionError) -> Option<Explained> {
        let types = self.module.to_ctx();
        Some(match error {
            FunctionError::Expression { handle, source } => {
                let explained = self.explain_expression(source, Some(*handle))?;
                explained.at(self.function.expressions.get_span(*handle))
            }
            FunctionError::InvalidImageStore(source)
            | FunctionError::InvalidImageAtomic(source) => self.explain_expression(source, None)?,
            FunctionError::InvalidReturnType {
                expression,
                expected_ty,
            } => {
                let expected = expected_ty.map_or("nothing".into(), |ty| types.type_to_string(ty));
                self.wrong_return(&expected, expression.is_some())
            }
            FunctionError::InvalidCall {
                function,
                error:
                    CallError::ArgumentType {
                        index, required, ..
                    },
            } => {
                let callee = self.module.functions[*function].name.as_deref()?;
                let ty = types.type_to_string(*required);
                let explained =
                    Explained::new(format!("argument {} of `{callee}` must be {ty}", index + 1));
                match self.module.types[*required].inner {
                    TypeInner::Pointer { .. } => {
                        explained.help("pass a `var` with `&` before its name")
                    }
                    _ => explained,
                }
            }
            FunctionError::InvalidArgumentPointerSpace { name, space, .. } => {
                let space = address_space_str(*space).0?;
                let message = format!(
                    "`{name}` is a `ptr<{space}, ...>` parameter, which needs `unrestricted_pointer_parameters`, and naga lacks that"
                );
                Explained::new(message).help(
                    "use the variable itself inside the function, or pass a value or an index",
                )
            }
            FunctionError::InvalidArgumentType { index, name } => {
                let ty = types.type_to_string(self.function.arguments[*index].ty);
                Explained::new(format!("`{name}` is {ty}, which cannot be a parameter")).help(
                    "use the variable itself inside the function, or pass a value or an index",
                )
            }
            FunctionError::NonConstructibleReturnType => {
                let ty = types.type_to_string(self.function.result.as_ref()?.ty);
                Explained::new(format!("a function cannot return {ty}"))
            }
            FunctionError::LocalVariable {
                name,
                source: LocalVariableError::InvalidType(ty),
                ..
            } => {
                let ty = types.type_to_string(*ty);
                Explained::new(format!(
                    "`{name}` is {ty}, which a `var` in a function cannot hold"
                ))
            }
            FunctionError::InvalidIfType(condition) => Explained::new(format!(
                "a condition must be a `bool`, and this is {}",
                self.type_of(*condition)?
            ))
            .help("compare a number, as in `x != 0`, or use `all` or `any` on a vector"),
            FunctionError::ConflictingSwitchCase(SwitchValue::I32(value)) => repeated_case(value),
            FunctionError::ConflictingSwitchCase(SwitchValue::U32(value)) => repeated_case(value),
            FunctionError::InvalidStoreTypes { value, .. } => Explained::new(format!(
                "the value is {}, which is not the type of what it is assigned to",
                self.type_of(*value)?
            )),
            FunctionError::InvalidStoreValue {
                actual_ty,
                expected_ty,
                ..
            } => {
                let actual = type_name(actual_ty, self.module);
                let expected = type_name(expected_ty, self.module);
                Explained::new(format!(
                    "`textureStore` needs {expected} for this texture, and the value is {actual}"
                ))
            }
            FunctionError::InvalidStorePointer(pointer) => self.read_only(*pointer)?,
            _ => return None,
        })
    }

    pub fn resolve(&self, expression: Handle<Expression>) -> Option<TypeInner> {
        let Function {
            expressions,
            local_variables,
            arguments,
            ..
        } = self.function;
        let context = ResolveContext::with_locals(self.module, local_variables, arguments);
        let mut typifier = Typifier::new();
        // A later expression may have no type, which need not keep this one from having one.
        let mut earlier = naga::Arena::new();
        for (_, one) in expressions.iter().take(expression.index() + 1) {
            earlier.append(one.clone(), Span::UNDEFINED);
        }
        typifier.grow(expression, &earlier, &context).ok()?;
        Some(typifier.get(expression, &self.module.types).clone())
    }

    pub fn type_of(&self, expression: Handle<Expression>) -> Option<String> {
        Some(type_name(&self.resolve(expression)?, self.module))
    }

    fn wrong_return(&self, expected: &str, has_value: bool) -> Explained {
        let name = self.function.name.as_deref().unwrap_or_default();
        let mut returns = vec![];
        empty_returns(&self.function.body, &mut returns);
        if has_value || returns.is_empty() {
            return Explained::new(format!(
                "`{name}` must return {expected}, and here it does not"
            ));
        }
        match returns.into_iter().collect::<Option<Vec<_>>>() {
            Some(loops) => Explained::new(format!(
                "naga needs a `return` after this loop of `{name}`, though WGSL does not"
            ))
            .help(format!(
                "add `return {expected}();` after the loop, where it is never reached"
            ))
            .at(loops[0]),
            None => Explained::new(format!(
                "`{name}` must return {expected}, and can end without a value"
            ))
            .help("end each branch, or the function, with a `return` that has a value"),
        }
    }

    fn read_only(&self, pointer: Handle<Expression>) -> Option<Explained> {
        let variable = &self.module.global_variables[self.function.originating_global(pointer)?];
        let name = variable.name.as_deref()?;
        let help = match variable.space {
            AddressSpace::Storage { .. } => "declare it as `var<storage, read_write>`",
            _ => "copy it into a `var`, or use `var<storage, read_write>`",
        };
        Some(Explained::new(format!("`{name}` is read-only, and cannot be assigned to")).help(help))
    }
}

fn repeated_case(value: &impl std::fmt::Display) -> Explained {
    Explained::new(format!("this `switch` has two cases for {value}"))
}

/// For each `return` without a value, written or added by naga: the loop before it, if that loop has no way out.
fn empty_returns(block: &Block, found: &mut Vec<Option<Span>>) {
    let mut endless_loop = None;
    for (statement, span) in block.span_iter() {
        match statement {
            Statement::Return { value: None } => found.push(endless_loop),
            Statement::Block(inner) => empty_returns(inner, found),
            Statement::If { accept, reject, .. } => {
                empty_returns(accept, found);
                empty_returns(reject, found);
            }
            Statement::Switch { cases, .. } => cases
                .iter()
                .for_each(|case| empty_returns(&case.body, found)),
            Statement::Loop { body, break_if, .. } => {
                empty_returns(body, found);
                if break_if.is_none() && !breaks(body) {
                    endless_loop = Some(*span);
                }
            }
            _ => {}
        }
    }
}

/// Whether a loop's body has a `break` that is not an inner loop's or a `switch`'s.
fn breaks(body: &Block) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Break => true,
        Statement::Block(inner) => breaks(inner),
        Statement::If { accept, reject, .. } => breaks(accept) || breaks(reject),
        _ => false,
    })
}
