//! `// @show`: the value of one `let` or `var` takes the place of a fragment stage's
//! colour.
//!
//! `marks.rs` finds the declaration in the text, this file finds it in the IR, and
//! `capture.rs` rewrites the code.

mod capture;
mod marks;

use naga::valid::FunctionInfo;
use naga::{Function, Module, TypeInner};

use super::ir::visit;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::shader::Shader;
use crate::source::Span;
use capture::Subject;
use marks::{Keyword, Marked};

/// Rewrites an entry point if it reaches a marked line, and gives the name on that line.
/// `module` must be an unchanged copy of the shader's.
pub fn show(module: &mut Module, shader: &Shader, entry_index: usize) -> Result<Option<Span>> {
    let Some(marked) = marks::first_reached(shader, entry_index)? else {
        return Ok(None);
    };
    let (function, info) = visit::functions_with_info(&shader.module, &shader.info)
        .nth(marked.function_index)
        .expect("the mark was found in this module");
    let subject = find_subject(&marked, function, shader)?;
    let components = match type_of(subject, function, info, &shader.module) {
        TypeInner::Scalar(_) => 1,
        TypeInner::Vector { size, .. } => *size as u32,
        _ => return Err(cannot_show(&marked.name, "it is not a number or a vector")),
    };
    let shown = capture::capture(module, marked.function_index, subject, components);
    capture::return_as_color(module, entry_index, shown);
    Ok(Some(marked.name))
}

/// Finds a marked declaration in the function's IR. A name can be declared again in an
/// inner block, so the declaration that is nearest to the mark wins.
fn find_subject(marked: &Marked, function: &Function, shader: &Shader) -> Result<Subject> {
    let name = marked.name.text();
    let distance = |span| distance_to(&marked.name, span, shader).unwrap_or(usize::MAX);
    match marked.keyword {
        Keyword::Var => {
            let variables = &function.local_variables;
            let (variable, _) = variables
                .iter()
                .filter(|(_, variable)| variable.name.as_deref() == Some(name))
                .min_by_key(|(variable, _)| distance(variables.get_span(*variable)))
                .ok_or_else(|| cannot_show(&marked.name, "it is not a local variable"))?;
            Ok(Subject::Var(variable))
        }
        Keyword::Let => {
            // naga keeps only one name for each expression.
            let why = "a later `let` gives the same value another name";
            let (value, _) = function
                .named_expressions
                .iter()
                .filter(|(_, its_name)| *its_name == name)
                .min_by_key(|(value, _)| distance(function.expressions.get_span(**value)))
                .ok_or_else(|| cannot_show(&marked.name, why))?;
            Ok(Subject::Let(*value))
        }
    }
}

/// How many bytes lie between a name in the user's file and a span of the linked text.
fn distance_to(name: &Span, linked_span: naga::Span, shader: &Shader) -> Option<usize> {
    let place = shader.linked.place(linked_span.to_range()?)?;
    Some(place.range.start.abs_diff(name.range.start))
}

fn type_of<'a>(
    subject: Subject,
    function: &Function,
    info: &'a FunctionInfo,
    module: &'a Module,
) -> &'a TypeInner {
    match subject {
        Subject::Var(variable) => &module.types[function.local_variables[variable].ty].inner,
        Subject::Let(value) => info[value].ty.inner_with(&module.types),
    }
}

fn cannot_show(name: &Span, why: &str) -> Diagnostic {
    let message = format!("`{}` cannot be shown: {why}", name.text());
    Diagnostic::error(Code::Show, message)
        .at(name.clone(), "")
        .help("show a number, a `bool` or a vector that is computed from it")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, shader, validate};

    /// The name that is shown in a shader, which must stay valid.
    fn shown(declarations: &str, statements: &str) -> Result<Option<String>> {
        let shader = shader(&fragment(declarations, statements));
        let mut module = shader.module.clone();
        let name = show(&mut module, &shader, 0)?;
        validate(&module);
        Ok(name.map(|name| name.text().to_owned()))
    }

    #[test]
    fn the_mark_names_the_declaration_before_it() {
        let name = shown("", "let a = x * x; var b = a; // @show");
        assert_eq!(name.unwrap().unwrap(), "b");
    }

    #[test]
    fn a_mark_counts_only_in_a_function_that_is_called() {
        let function = "fn f() {\nvar y = 1.0; // @show\n}";
        assert_eq!(shown(function, "f();").unwrap().unwrap(), "y");
        assert_eq!(shown(function, "").unwrap(), None);
    }

    #[test]
    fn a_mark_on_a_line_with_no_code_is_ignored() {
        assert_eq!(shown("", "// let a = x; // @show").unwrap(), None);
    }

    #[test]
    fn a_mark_after_another_statement_is_an_error() {
        let error = shown("", "x *= 2.0; // @show").unwrap_err();
        assert_eq!(error.message, "`@show` has no value to show here");
    }

    #[test]
    fn a_matrix_cannot_be_shown() {
        let error = shown("", "let m = mat2x2f(p.xy, p.zw); // @show").unwrap_err();
        assert_eq!(
            error.message,
            "`m` cannot be shown: it is not a number or a vector"
        );
    }
}
