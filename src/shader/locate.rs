//! Finds the statement behind an error that naga gives no place, by cutting the functions short until it goes away.

use std::ops::Range;

use super::tokens::code_tokens;

/// `still_fails` says whether a text has the same error.
pub fn failing_statement(text: &str, still_fails: impl Fn(&str) -> bool) -> Option<Range<usize>> {
    // The statements, and the heads of blocks, each with the number of blocks that are open after it.
    let (mut pieces, mut bodies) = (Vec::<(Range<usize>, usize)>::new(), vec![]);
    let (mut start, mut braces, mut brackets, mut in_function) = (None, 0_usize, 0_usize, false);
    for token in code_tokens(text) {
        let first = *start.get_or_insert(token.start);
        match token.text {
            "fn" => in_function = true,
            "(" => brackets += 1,
            ")" => brackets = brackets.saturating_sub(1),
            "{" | "}" | ";" if in_function && brackets == 0 => {
                braces = (braces + usize::from(token.text == "{"))
                    .saturating_sub(usize::from(token.text == "}"));
                match (token.text, braces) {
                    ("{", 1) => bodies.push(token.start + 1..text.len()),
                    ("}", 0) => (bodies.last_mut()?.end, in_function) = (token.start, false),
                    _ => pieces.push((first..token.range().end, braces)),
                }
                start = None;
            }
            _ => {}
        }
    }
    let cut_after = |(piece, braces): &(Range<usize>, usize)| {
        let mut cut = String::new();
        let mut copied = 0;
        for body in bodies.iter().filter(|body| body.end >= piece.end) {
            cut += &text[copied..body.start.max(piece.end)];
            if body.start < piece.end {
                cut += &"}".repeat(braces.saturating_sub(1));
            }
            copied = body.end;
        }
        cut + &text[copied..]
    };
    pieces
        .get(pieces.partition_point(|piece| !still_fails(&cut_after(piece))))
        .map(|(piece, _)| piece.clone())
}
