//! One pass over a Rust file's tokens, before syn parses them.
//!
//! syn recurses once for each bracket, and for each operator in a chain. So this pass,
//! which does not recurse, refuses a file that would overflow the stack. On its way it
//! collects the names of shader files.

use std::sync::Arc;

use proc_macro2::{Delimiter, TokenStream, TokenTree, token_stream};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::Source;

/// The greatest depth that a file may reach, counted in tokens.
const GREATEST_DEPTH: usize = 10_000;

/// A bracket takes as much of syn's stack as this many tokens in a chain.
const DEPTH_OF_A_BRACKET: usize = 4;

/// These include languages that wgslive cannot read. A Rust file that names such a shader
/// is still known to be about another shader than the one at hand.
const EXTENSIONS_OF_ANY_SHADER: [&str; 9] = [
    "wgsl", "wesl", "spv", "glsl", "vert", "frag", "comp", "hlsl", "metal",
];

/// Refuses `tokens` if they are too deep for syn. Otherwise this gives the string
/// literals that name a shader file.
pub fn prescan(source: &Arc<Source>, tokens: TokenStream) -> Result<Vec<String>> {
    let mut paths = vec![];
    let mut open_groups = vec![Group::new(tokens, 0)];
    while let Some(group) = open_groups.last_mut() {
        let Some(token) = group.tokens.next() else {
            open_groups.pop();
            continue;
        };
        let depth = group.count(&token);
        if depth > GREATEST_DEPTH {
            return Err(too_deep(source, &token));
        }
        match token {
            TokenTree::Group(inner) => {
                open_groups.push(Group::new(inner.stream(), depth + DEPTH_OF_A_BRACKET));
            }
            TokenTree::Literal(literal) => {
                let text = &source.text[literal.span().byte_range()];
                if is_shader_path(text) {
                    paths.push(text.trim_matches('"').into());
                }
            }
            TokenTree::Punct(_) | TokenTree::Ident(_) => {}
        }
    }
    Ok(paths)
}

/// The tokens inside one pair of brackets, and how deep syn may be among them.
struct Group {
    tokens: token_stream::IntoIter,
    /// The depth at the opening bracket.
    outer_depth: usize,
    /// The number of tokens since the last point at which an expression must have ended.
    chain: usize,
    /// Each `<` and `|` may open a list, whose commas do not end what is around it.
    open_lists: usize,
    /// The last token was a block in braces.
    follows_block: bool,
}

impl Group {
    fn new(tokens: TokenStream, outer_depth: usize) -> Self {
        Self {
            tokens: tokens.into_iter(),
            outer_depth,
            chain: 0,
            open_lists: 0,
            follows_block: false,
        }
    }

    /// Counts the group's next token, and gives the depth at that token.
    fn count(&mut self, token: &TokenTree) -> usize {
        if self.follows_block && !continues_expression(token) {
            self.end_statement();
        }
        self.follows_block =
            matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        self.chain += 1;
        let depth = self.outer_depth + self.chain + self.open_lists;

        if let TokenTree::Punct(punct) = token {
            match punct.as_char() {
                ';' => self.end_statement(),
                ',' | '#' => self.chain = 0,
                '<' | '|' => self.open_lists += 1,
                '>' => self.open_lists = self.open_lists.saturating_sub(1),
                _ => {}
            }
        }
        depth
    }

    fn end_statement(&mut self) {
        self.chain = 0;
        self.open_lists = 0;
    }
}

/// Whether a token after a block carries on with it, and does not start a new statement.
fn continues_expression(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => word == "else" || word == "as",
        TokenTree::Punct(punct) => punct.as_char() != '#',
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}

/// `literal` is the literal's source, with its quotes.
fn is_shader_path(literal: &str) -> bool {
    let Some((_, ending)) = literal.rsplit_once('.') else {
        return false;
    };
    let extension = ending.strip_suffix('"');
    extension.is_some_and(|extension| EXTENSIONS_OF_ANY_SHADER.contains(&extension))
}

fn too_deep(source: &Arc<Source>, token: &TokenTree) -> Diagnostic {
    let message = format!("this Rust file nests or chains more than {GREATEST_DEPTH} tokens");
    Diagnostic::warning(Code::LayoutRustLimit, message)
        .at(source.span(token.span().byte_range()), "")
        .help("its structs are left out; split the expression, or pass `--exclude`")
}
