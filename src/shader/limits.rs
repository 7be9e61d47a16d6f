//! Refuses text that would stall a parser or a driver or overflow its stack, which nothing could catch.

use std::collections::HashMap;

use super::outline::{Declaration, Keyword, Outline};
use super::tokens::code_tokens;
use crate::diagnostic::{Code, Diagnostic, Result};

const DEEPEST_NESTING: usize = 120;
const LONGEST_EXPRESSION: usize = 4000;
const LONGEST_ELSE_CHAIN: usize = 500;
const LARGEST_EXPANSION: usize = 2_000_000;
const MOST_DECLARATIONS: usize = 20_000;
/// The time that naga takes over a function grows with the square of its length, and is about a minute here.
const MOST_STATEMENTS: usize = 100_000;

/// One level of brackets: operators since the last `,` or `;`, and `else` since the last statement.
#[derive(Default, Clone, Copy)]
struct Chain {
    operators: usize,
    branches: usize,
}

pub fn check(outline: &Outline) -> Result<()> {
    let refuse = |range, what: String, help| {
        Err(Diagnostic::error(Code::Limit, what)
            .at(outline.source.span(range), "")
            .help(help))
    };
    if let Some(extra) = outline.declarations.get(MOST_DECLARATIONS) {
        return refuse(
            extra.name.clone(),
            format!("the file has more than {MOST_DECLARATIONS} declarations"),
            "remove what is unused",
        );
    }
    let mut measured = HashMap::new();
    for declaration in &outline.declarations {
        match expansion(outline, declaration, &mut measured) {
            (size, _) if size > LARGEST_EXPANSION => {
                return refuse(
                    declaration.name.clone(),
                    format!("written out, this has more than {LARGEST_EXPANSION} parts"),
                    "keep large data in a buffer",
                );
            }
            (_, depth) if depth > DEEPEST_NESTING && declaration.keyword != Keyword::Const => {
                return refuse(
                    declaration.name.clone(),
                    format!("types nest more than {DEEPEST_NESTING} deep"),
                    "flatten them",
                );
            }
            _ => {}
        }
    }
    let (mut outer, mut chain, mut before) = (Vec::<Chain>::new(), Chain::default(), "");
    let mut statements = 0;
    for token in code_tokens(&outline.source.text) {
        let base = outer.last().copied().unwrap_or_default();
        match token.text {
            "(" | "[" | "{" => {
                chain.operators += usize::from(token.text == "[");
                outer.push(chain);
            }
            ")" | "]" => chain = outer.pop().unwrap_or_default(),
            "}" => {
                chain = Chain {
                    operators: 0,
                    ..outer.pop().unwrap_or_default()
                }
            }
            "," => chain.operators = base.operators,
            ";" => chain = base,
            "else" => chain.branches += 1,
            "if" if before != "else" => chain.branches = base.branches,
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<" | "!" | "~" | "." => {
                chain.operators += 1
            }
            _ => {}
        }
        before = token.text;
        statements = if outer.is_empty() {
            0
        } else {
            statements + usize::from(token.text == ";")
        };
        if statements > MOST_STATEMENTS {
            return refuse(
                token.range(),
                format!("a function has more than {MOST_STATEMENTS} statements"),
                "split it into several, or use a loop",
            );
        }
        if outer.len() > DEEPEST_NESTING {
            return refuse(
                token.range(),
                format!("brackets nest more than {DEEPEST_NESTING} deep"),
                "move the inner part into a function",
            );
        }
        if chain.operators > LONGEST_EXPRESSION {
            return refuse(
                token.range(),
                format!("an expression has more than {LONGEST_EXPRESSION} operators"),
                "split it into statements, or use a loop",
            );
        }
        if chain.branches > LONGEST_ELSE_CHAIN {
            return refuse(
                token.range(),
                format!("an `else if` chain has more than {LONGEST_ELSE_CHAIN} branches"),
                "use `switch`, or an array",
            );
        }
    }
    Ok(())
}

/// The words of a constant or a type with all those that it names written out, and how deep that goes.
fn expansion(
    outline: &Outline,
    declaration: &Declaration,
    measured: &mut HashMap<usize, (usize, usize)>,
) -> (usize, usize) {
    if !matches!(
        declaration.keyword,
        Keyword::Const | Keyword::Struct | Keyword::Alias
    ) {
        return (0, 0);
    }
    if let Some(known) = measured.get(&declaration.name.start) {
        return *known;
    }
    // This ends a cycle, which naga reports.
    measured.insert(declaration.name.start, (0, 0));
    let (mut size, mut depth) = (0_usize, 0);
    for word in declaration
        .members
        .iter()
        .map(|member| &member.ty)
        .chain([&declaration.rest])
        .flat_map(|range| outline.words(range))
    {
        let inner = outline
            .declaration(word)
            .map_or((0, 0), |inner| expansion(outline, inner, measured));
        (size, depth) = (
            size.saturating_add(inner.0).saturating_add(1),
            depth.max(inner.1),
        );
    }
    measured.insert(declaration.name.start, (size, depth + 1));
    (size, depth + 1)
}
