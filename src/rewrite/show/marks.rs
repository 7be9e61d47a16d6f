//! Finds the declaration that a `// @show` comment marks, in the user's text.

use std::collections::{HashMap, HashSet};

use naga::Module;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::rewrite::ir::visit;
use crate::shader::{Outline, Shader, Token, code_tokens};
use crate::source::Span;

/// A declaration with a `// @show` after it.
pub struct Marked {
    pub keyword: Keyword,
    pub name: Span,
    /// The place of the function around it in [`visit::functions`].
    pub function_index: usize,
}

#[derive(Clone, Copy)]
pub enum Keyword {
    Let,
    Var,
}

/// The first marked declaration in a function that the entry point reaches.
pub fn first_reached(shader: &Shader, entry_index: usize) -> Result<Option<Marked>> {
    for outline in &shader.linked.files {
        let marks: Vec<_> = outline.annotations("show").collect();
        if marks.is_empty() {
            continue;
        }
        let tokens: Vec<_> = code_tokens(&outline.source.text).collect();
        let reached = reached_in_file(shader, entry_index, outline);
        for mark in marks {
            if let Some((keyword, name)) = declaration_before(&mark, &tokens)?
                && let Some(function_name) = name_of_item_around(&name, outline)
                && let Some(&function_index) = reached.get(&function_name)
            {
                return Ok(Some(Marked {
                    keyword,
                    name,
                    function_index,
                }));
            }
        }
    }
    Ok(None)
}

/// The keyword and the name of the declaration before a mark. Gives `None` if the line
/// has no code, as when it has been commented out.
fn declaration_before(mark: &Span, all_tokens: &[Token]) -> Result<Option<(Keyword, Span)>> {
    let before_mark = all_tokens.partition_point(|token| token.start < mark.range.start);
    let [tokens @ .., last] = &all_tokens[..before_mark] else {
        return Ok(None);
    };
    if mark.source.text[last.start..mark.range.start].contains('\n') {
        return Ok(None);
    }

    // The last token is the marked statement's `;`. The statement starts where the
    // statement before it has ended.
    let ends_statement = |token: &Token| matches!(token.text, ";" | "{" | "}");
    let start = tokens
        .iter()
        .rposition(ends_statement)
        .map_or(0, |end| end + 1);
    let [keyword, name, ..] = &tokens[start..] else {
        return Err(no_value(mark));
    };
    let keyword = match keyword.text {
        "let" => Keyword::Let,
        "var" => Keyword::Var,
        _ => return Err(no_value(mark)),
    };
    Ok(Some((keyword, mark.source.span(name.range()))))
}

/// `mark` is the text that follows `@show`.
fn no_value(mark: &Span) -> Diagnostic {
    let word = mark.range.start - "@show".len()..mark.range.start;
    Diagnostic::error(Code::Show, "`@show` has no value to show here")
        .at(mark.source.span(word), "")
        .help("put it at the end of a `let` or `var` line")
}

/// Where the name of the module-scope declaration around `span` starts.
fn name_of_item_around(span: &Span, outline: &Outline) -> Option<usize> {
    let offset = span.range.start;
    let items = &outline.declarations;
    let started = items.partition_point(|item| item.extent.start <= offset);
    let item = items[..started].last()?;
    item.extent.contains(&offset).then_some(item.name.start)
}

/// The functions of one file that the entry point reaches: from where each name starts in
/// the file, to the function's place in [`visit::functions`].
fn reached_in_file(shader: &Shader, entry_index: usize, file: &Outline) -> HashMap<usize, usize> {
    let reached = reached_functions(&shader.module, entry_index);
    let mut by_name = HashMap::new();
    for (index, function) in visit::functions(&shader.module).enumerate() {
        if reached.contains(&index)
            && let Some(linked_name) = &function.name
            && let Some(name) = shader.linked.name_span(linked_name)
            && name.source == file.source
        {
            by_name.insert(name.range.start, index);
        }
    }
    by_name
}

/// The entry point and all that it calls, by their places in [`visit::functions`].
fn reached_functions(module: &Module, entry_index: usize) -> HashSet<usize> {
    let functions: Vec<_> = visit::functions(module).collect();
    let mut reached = HashSet::new();
    let mut unvisited = vec![module.functions.len() + entry_index];
    while let Some(index) = unvisited.pop() {
        if reached.insert(index) {
            let callees = visit::statements(&functions[index].body).filter_map(visit::callee);
            unvisited.extend(callees.map(|callee| callee.index()));
        }
    }
    reached
}
