//! Finds where in the linked text a parse error is.
//!
//! Where naga gives no useful place, the functions are cut short, further and further,
//! until the error goes away. A binary search keeps that to a few parses.

use std::ops::Range;

use naga::front::wgsl::ParseError;

use crate::shader::syntax::code_tokens;

/// The place that naga gives: the range of the error's first label.
pub fn fault_of(error: &ParseError) -> Option<Range<usize>> {
    let (span, _) = error.labels().next()?;
    span.to_range()
}

/// The first statement with which the error occurs, when all later ones are left out.
/// `has_same_error` says whether a shortened text has the error.
pub fn failing_statement(
    text: &str,
    has_same_error: impl Fn(&str) -> bool,
) -> Option<Range<usize>> {
    let functions = Functions::read(text)?;
    let first_failing = functions
        .statements
        .partition_point(|last| !has_same_error(&functions.cut_after(last)));
    Some(functions.statements.get(first_failing)?.range.clone())
}

/// Any piece of a function that ends in `;`, `{` or `}`. So the head of an `if` counts as
/// a statement too.
struct Statement {
    range: Range<usize>,
    /// The number of blocks that are open after it, with the function's body.
    open_blocks: usize,
}

/// The functions of a text.
struct Functions<'a> {
    text: &'a str,
    /// What stands between the outer braces of each function.
    bodies: Vec<Range<usize>>,
    /// The statements of all the functions, in order.
    statements: Vec<Statement>,
}

impl<'a> Functions<'a> {
    /// This is `None` if a function closes a brace before any has opened.
    fn read(text: &'a str) -> Option<Self> {
        let mut bodies = vec![];
        let mut statements = vec![];
        let mut statement_start = None;
        let mut is_in_function = false;
        let mut open_blocks = 0_usize;
        let mut open_brackets = 0_usize;
        for token in code_tokens(text) {
            let start = *statement_start.get_or_insert(token.start);
            match token.text {
                "fn" => is_in_function = true,
                "(" => open_brackets += 1,
                ")" => open_brackets = open_brackets.saturating_sub(1),
                _ => {}
            }
            // The semicolons in the head of a `for` are inside brackets.
            if !is_in_function || open_brackets > 0 {
                continue;
            }
            match token.text {
                "{" => open_blocks += 1,
                "}" => open_blocks = open_blocks.saturating_sub(1),
                ";" => {}
                _ => continue,
            }
            if token.text == "{" && open_blocks == 1 {
                bodies.push(token.end()..text.len());
            } else if token.text == "}" && open_blocks == 0 {
                bodies.last_mut()?.end = token.start;
                is_in_function = false;
            } else {
                let range = start..token.end();
                statements.push(Statement { range, open_blocks });
            }
            statement_start = None;
        }
        Some(Self {
            text,
            bodies,
            statements,
        })
    }

    /// The text without any statement after `last`. All declarations stay, so later
    /// functions have empty bodies.
    fn cut_after(&self, last: &Statement) -> String {
        let cut = last.range.end;
        let mut shortened = String::new();
        let mut copied_up_to = 0;
        for body in self.bodies.iter().filter(|body| body.end >= cut) {
            shortened += &self.text[copied_up_to..body.start.max(cut)];
            if body.start < cut {
                let inner_blocks = last.open_blocks.saturating_sub(1);
                shortened += &"}".repeat(inner_blocks);
            }
            copied_up_to = body.end;
        }
        shortened + &self.text[copied_up_to..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "fn f() { a; if b { c; d; } e; } const K = 1; fn g() { h; }";

    #[test]
    fn a_cut_closes_the_open_blocks_and_keeps_later_declarations() {
        let functions = Functions::read(TEXT).unwrap();
        let shortened = functions.cut_after(&functions.statements[2]);
        assert_eq!(shortened, "fn f() { a; if b { c;}} const K = 1; fn g() {}");
    }

    #[test]
    fn the_statement_that_brings_the_error_is_found() {
        for culprit in ["a;", "if b {", "d;", "h;"] {
            let found = failing_statement(TEXT, |text| text.contains(culprit)).unwrap();
            assert_eq!(&TEXT[found], culprit);
        }
    }
}
