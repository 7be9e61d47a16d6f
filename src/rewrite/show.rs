//! `// @show`: the value of one `let` or `var` takes the place of a fragment stage's colour.

use std::collections::{HashMap, HashSet};

use naga::{
    AddressSpace, Expression, Function, GlobalVariable, Handle, Module, ScalarKind, Statement,
    Type, TypeInner,
};

use super::build::{Writer, add_global, add_vec4, prepend};
use super::visit::{self, Value};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::shader::{Outline, Shader};
use crate::shader::{Token, code_tokens};
use crate::source::Span;

/// Rewrites the entry point if it reaches a marked line, and gives the name on that line.
pub fn show(module: &mut Module, shader: &Shader, entry: usize) -> Result<Option<Span>> {
    for outline in &shader.linked.files {
        let mut marks = outline.annotations("show").peekable();
        if marks.peek().is_none() {
            continue;
        }
        let code: Vec<_> = code_tokens(&outline.source.text).collect();
        let holders = reached_by_name(shader, entry, outline);
        for mark in marks {
            let Some((name, is_var)) = marked_name(&mark, &code)? else {
                continue;
            };
            let after = outline
                .declarations
                .partition_point(|declaration| declaration.extent.start <= name.range.start);
            let around = outline.declarations[..after]
                .last()
                .filter(|last| last.extent.contains(&name.range.start));
            if let Some(holder) =
                around.and_then(|declaration| holders.get(&declaration.name.start))
            {
                return rewrite(module, shader, (entry, *holder), &name, is_var)
                    .map(|()| Some(name));
            }
        }
    }
    Ok(None)
}

/// The functions of one file that the entry point reaches, by where their names start.
fn reached_by_name(shader: &Shader, entry: usize, outline: &Outline) -> HashMap<usize, usize> {
    let reached = reached_functions(&shader.module, entry);
    let mut found = HashMap::new();
    for (index, function) in visit::functions(&shader.module)
        .enumerate()
        .filter(|(index, _)| reached.contains(index))
    {
        if let Some(name) = function
            .name
            .as_deref()
            .and_then(|name| shader.linked.name_span(name))
            && name.source == outline.source
        {
            found.insert(name.range.start, index);
        }
    }
    found
}

/// By their places in [`visit::functions`].
fn reached_functions(module: &Module, entry: usize) -> HashSet<usize> {
    let all: Vec<_> = visit::functions(module).collect();
    let (mut reached, mut queue) = (HashSet::new(), vec![module.functions.len() + entry]);
    while let Some(index) = queue.pop() {
        if reached.insert(index) {
            visit::statements(&all[index].body, &mut |statement| {
                if let Statement::Call { function, .. } = statement {
                    queue.push(function.index());
                }
            });
        }
    }
    reached
}

/// The name that the statement before the mark declares, and whether it is a `var`. None if the line has no code,
/// as when it has been commented out.
fn marked_name(mark: &Span, all_code: &[Token]) -> Result<Option<(Span, bool)>> {
    let line_start = mark.source.text[..mark.range.start]
        .rfind('\n')
        .map_or(0, |newline| newline + 1);
    let code = &all_code[..all_code.partition_point(|token| token.start < mark.range.start)];
    let on_the_line = code.last().is_some_and(|last| last.start >= line_start);
    let statement = code.split_last().map_or(&[][..], |(_, rest)| {
        rest.rsplit(|token| [";", "{", "}"].contains(&token.text))
            .next()
            .unwrap_or_default()
    });
    match statement {
        _ if !on_the_line => Ok(None),
        [keyword, name, ..] if ["let", "var"].contains(&keyword.text) => Ok(Some((
            mark.source.span(name.range()),
            keyword.text == "var",
        ))),
        _ => Err(
            Diagnostic::error(Code::Show, "`@show` has no value to show here")
                .at(
                    mark.source
                        .span(mark.range.start - "@show".len()..mark.range.start),
                    "",
                )
                .help("put it at the end of a `let` or `var` line"),
        ),
    }
}

fn rewrite(
    module: &mut Module,
    shader: &Shader,
    (entry, holder): (usize, usize),
    name: &Span,
    is_var: bool,
) -> Result<()> {
    let refuse = |why: &str| {
        Diagnostic::error(
            Code::Show,
            format!("`{}` cannot be shown: {why}", name.text()),
        )
        .at(name.clone(), "")
        .help("show a number, a `bool` or a vector that is computed from it")
    };
    let original = visit::functions(&shader.module)
        .nth(holder)
        .expect("the module is a copy");
    let info = match shader.module.functions.iter().nth(holder) {
        Some((handle, _)) => &shader.info[handle],
        None => shader.info.get_entry_point(entry),
    };
    // A name can be declared again in an inner block.
    let distance = |span: naga::Span| {
        span.to_range()
            .and_then(|range| shader.linked.place(range))
            .map_or(usize::MAX, |at| at.range.start.abs_diff(name.range.start))
    };
    let (subject, ty) = if is_var {
        let named = original
            .local_variables
            .iter()
            .filter(|(_, variable)| variable.name.as_deref() == Some(name.text()));
        let (handle, variable) = named
            .min_by_key(|(handle, _)| distance(original.local_variables.get_span(*handle)))
            .ok_or_else(|| refuse("it is not a local variable"))?;
        (
            Subject::Var(handle),
            &shader.module.types[variable.ty].inner,
        )
    } else {
        let named = original
            .named_expressions
            .iter()
            .filter(|(_, found)| *found == name.text())
            .map(|(value, _)| *value);
        let value = named
            .min_by_key(|value| distance(original.expressions.get_span(*value)))
            .ok_or_else(|| refuse("a later `let` gives the same value another name"))?;
        (
            Subject::Let(value),
            info[value].ty.inner_with(&shader.module.types),
        )
    };
    let lanes = match ty {
        TypeInner::Scalar(_) => 1,
        TypeInner::Vector { size, .. } => *size as u32,
        _ => return Err(refuse("it is not a number or a vector")),
    };
    let vec4 = add_vec4(module);
    let capture = Capture {
        shown: add_global(module, "shown", AddressSpace::Private, None, vec4),
        vec4,
        lanes,
    };
    capture.follow(
        visit::functions_mut(module)
            .nth(holder)
            .expect("the module is a copy"),
        subject,
    );
    let function = &mut module.entry_points[entry].function;
    let binding = naga::Binding::Location {
        location: 0,
        interpolation: None,
        sampling: None,
        blend_src: None,
        per_primitive: false,
    };
    function.result = Some(naga::FunctionResult {
        ty: vec4,
        binding: Some(binding),
    });
    let expressions = &mut function.expressions;
    visit::rewrite(&mut function.body, &mut |mut statement, span, block| {
        if let Statement::Return { value } = &mut statement {
            let mut code = Writer { expressions, block };
            let pointer = code.pointer(capture.shown);
            *value = Some(code.load(pointer));
        }
        block.push(statement, span);
    });
    Ok(())
}

#[derive(Clone, Copy)]
enum Subject {
    Let(Value),
    Var(Handle<naga::LocalVariable>),
}

struct Capture {
    shown: Handle<GlobalVariable>,
    vec4: Handle<Type>,
    lanes: u32,
}

impl Capture {
    /// Keeps the subject's value wherever it gets one.
    fn follow(&self, function: &mut Function, subject: Subject) {
        let before = function.clone();
        let is_subject = |pointer: &Value| matches!((visit::root(&before, *pointer), subject), (Expression::LocalVariable(a), Subject::Var(b)) if *a == b);
        let Function {
            expressions, body, ..
        } = function;
        visit::rewrite(body, &mut |statement, span, block| {
            let changes = match (&statement, subject) {
                (Statement::Emit(range), Subject::Let(value)) => {
                    range.clone().any(|emitted| emitted == value)
                }
                (
                    Statement::Call { result, .. } | Statement::Atomic { result, .. },
                    Subject::Let(value),
                ) => *result == Some(value),
                (Statement::Store { pointer, .. }, _) => is_subject(pointer),
                (Statement::Call { arguments, .. }, _) => arguments.iter().any(is_subject),
                _ => false,
            };
            block.push(statement, span);
            if changes {
                self.keep(&mut Writer { expressions, block }, subject);
            }
        });
        if !matches!(subject, Subject::Let(value) if !expressions[value].needs_pre_emit()) {
            prepend(expressions, body, |code| self.keep(code, subject));
        }
    }

    fn keep(&self, code: &mut Writer, subject: Subject) {
        let expr = match subject {
            Subject::Let(value) => value,
            Subject::Var(variable) => {
                let pointer = code.add(Expression::LocalVariable(variable));
                code.load(pointer)
            }
        };
        let floats = code.add(Expression::As {
            expr,
            kind: ScalarKind::Float,
            convert: Some(4),
        });
        let lane = |index: u32| match index {
            _ if self.lanes == 1 && index < 3 => floats,
            _ if index < self.lanes => code.part(floats, index),
            _ => code.float(if index == 3 { 1.0 } else { 0.0 }),
        };
        let components = (0..4).map(lane).collect();
        let (color, pointer) = (
            code.add(Expression::Compose {
                ty: self.vec4,
                components,
            }),
            code.pointer(self.shown),
        );
        code.store(pointer, color);
    }
}
