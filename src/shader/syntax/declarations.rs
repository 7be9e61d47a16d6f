//! Finds the module-scope declarations among a file's tokens.
//!
//! It also reads WGSL as it was until 2022, and skips whatever it does not understand.
//! All ranges are byte ranges in the file's text.

use std::ops::Range;

use super::{Token, TokenKind};

/// The keyword that starts a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Struct,
    Var,
    Const,
    Override,
    Alias,
    Fn,
}

impl Keyword {
    fn named(word: &str) -> Option<Self> {
        match word {
            "struct" => Some(Self::Struct),
            "var" => Some(Self::Var),
            // `let` and `type` are the old spellings.
            "const" | "let" => Some(Self::Const),
            "alias" | "type" => Some(Self::Alias),
            "override" => Some(Self::Override),
            "fn" => Some(Self::Fn),
            _ => None,
        }
    }

    /// Whether such a declaration can be a part of a type: as the type of a member or an
    /// element, or as the length of an array.
    pub fn can_be_part_of_type(self) -> bool {
        matches!(self, Self::Struct | Self::Alias | Self::Const)
    }
}

/// A declaration at module scope.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub keyword: Keyword,
    pub name: Range<usize>,
    /// The whole declaration, from its first attribute.
    pub extent: Range<usize>,
    /// What follows the name, up to the `;` or the body: a type and a value, or a
    /// function's parameters and result.
    pub after_name: Range<usize>,
    /// The first word in `var<...>`.
    pub address_space: Option<Range<usize>>,
    /// The members of a struct. Other declarations have none.
    pub members: Vec<Member>,
    /// Whether `members` may be wrong, because a preprocessor line, an `@if` or something
    /// else that is no member stands among them.
    pub has_conditional_members: bool,
}

/// A member of a struct.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: Range<usize>,
    pub ty: Range<usize>,
    pub attributes: Vec<Attribute>,
}

/// An attribute such as `@align(16)`.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// The name, without the `@`.
    pub name: Range<usize>,
    /// What stands between the brackets. The range is empty if there are none.
    pub arguments: Range<usize>,
}

/// The declarations in `code`, which has no comments, in the order of the file.
pub fn read(code: &[Token]) -> Vec<Declaration> {
    let mut cursor = Cursor::new(code);
    let mut declarations = vec![];
    while !cursor.is_at_end() {
        if let Some(declaration) = cursor.declaration() {
            declarations.push(declaration);
        }
    }
    declarations
}

/// What `<` means in the tokens that are being skipped.
#[derive(Clone, Copy, PartialEq)]
enum Angles {
    /// It opens a template list, as it does in a type.
    Brackets,
    /// It may be a comparison, so it need not be closed.
    Operators,
}

/// The members in the body of a struct.
#[derive(Default)]
struct StructBody {
    members: Vec<Member>,
    is_conditional: bool,
}

/// A position among tokens. It may move past the end, where every token reads as "".
struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    position: usize,
}

impl<'a> Cursor<'a> {
    fn new(tokens: &'a [Token<'a>]) -> Self {
        Self {
            tokens,
            position: 0,
        }
    }

    fn is_at_end(&self) -> bool {
        self.position >= self.tokens.len()
    }

    fn peek(&self) -> &'a str {
        self.tokens
            .get(self.position)
            .map_or("", |token| token.text)
    }

    fn advance(&mut self) {
        self.position += 1;
    }

    /// Moves past the next token if its text is `text`.
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    /// Moves past the next token if it is a word.
    fn word(&mut self) -> Option<Range<usize>> {
        let token = self.tokens.get(self.position)?;
        if !token.is_word() {
            return None;
        }
        self.advance();
        Some(token.range())
    }

    /// The tokens from the position `start` up to the current one.
    fn tokens_since(&self, start: usize) -> &'a [Token<'a>] {
        let end = self.position.min(self.tokens.len());
        &self.tokens[start.min(end)..end]
    }

    /// Moves to the first of `ends` that is outside all brackets, or to a closing bracket
    /// that was opened before. Returns the tokens that were skipped.
    fn skip_to(&mut self, ends: &[&str], angles: Angles) -> &'a [Token<'a>] {
        let start = self.position;
        let mut open_brackets = 0_usize;
        let mut open_angles = 0_usize;
        while !self.is_at_end() {
            match self.peek() {
                text if open_brackets + open_angles == 0 && ends.contains(&text) => break,
                ")" | "]" | "}" if open_brackets == 0 => break,
                ")" | "]" | "}" => open_brackets -= 1,
                "(" | "[" | "{" => open_brackets += 1,
                "<" if open_brackets == 0 && angles == Angles::Brackets => open_angles += 1,
                ">" if open_brackets == 0 => open_angles = open_angles.saturating_sub(1),
                _ => {}
            }
            self.advance();
        }
        self.tokens_since(start)
    }

    /// If the next token is the bracket `open`, moves past the bracket that closes it.
    /// Returns the tokens between the two.
    fn bracketed(&mut self, open: &str) -> Option<&'a [Token<'a>]> {
        if !self.eat(open) {
            return None;
        }
        let inside = self.skip_to(&[], Angles::Operators);
        self.advance();
        Some(inside)
    }

    /// Reads any number of `@name(...)`, and of the old form `[[name(...), name]]`.
    fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = vec![];
        let mut open_brackets = 0;
        loop {
            if open_brackets > 0 && self.eat("]") {
                open_brackets -= 1;
                continue;
            }
            match self.peek() {
                "@" => {}
                "[" => open_brackets += 1,
                "," if open_brackets > 0 => {}
                _ => return attributes,
            }
            self.advance();
            if let Some(name) = self.word() {
                let arguments = self.bracketed("(").map_or(0..0, range_of);
                attributes.push(Attribute { name, arguments });
            }
        }
    }

    /// Reads a declaration. If none starts here, it still moves on by at least a token.
    fn declaration(&mut self) -> Option<Declaration> {
        let start = self.position;
        self.attributes();
        let keyword = Keyword::named(self.peek());
        self.advance();
        let keyword = keyword?;
        let address_space = self.address_space();
        let name = self.word()?;
        let ends: &[&str] = match keyword {
            Keyword::Struct | Keyword::Fn => &["{", ";"],
            _ => &[";"],
        };
        let after_name = range_of(self.skip_to(ends, Angles::Operators));
        let body = match self.bracketed("{") {
            Some(body) if keyword == Keyword::Struct => Cursor::new(body).struct_body(),
            _ => StructBody::default(),
        };
        Some(Declaration {
            keyword,
            name,
            extent: range_of(self.tokens_since(start)),
            after_name,
            address_space,
            members: body.members,
            has_conditional_members: body.is_conditional,
        })
    }

    /// Reads a list such as `<storage, read_write>`, and returns its first word.
    fn address_space(&mut self) -> Option<Range<usize>> {
        if !self.eat("<") {
            return None;
        }
        let space = self.word();
        self.skip_to(&[">"], Angles::Operators);
        self.advance();
        space
    }

    /// Reads all the tokens as the members of a struct.
    fn struct_body(mut self) -> StructBody {
        let is_condition = |token: &Token| token.kind == TokenKind::Directive || token.text == "if";
        let mut body = StructBody {
            members: vec![],
            is_conditional: self.tokens.iter().any(is_condition),
        };
        while !self.is_at_end() {
            match self.member() {
                Some(member) => body.members.push(member),
                None => body.is_conditional = true,
            }
            // This is the separator, or the token that is no part of a member.
            self.advance();
        }
        body
    }

    fn member(&mut self) -> Option<Member> {
        let mut attributes = self.attributes();
        let name = self.word()?;
        if !self.eat(":") {
            return None;
        }
        // Old WGSL has attributes on types too, and `;` between members.
        attributes.extend(self.attributes());
        let ty = range_of(self.skip_to(&[",", ";"], Angles::Brackets));
        Some(Member {
            name,
            ty,
            attributes,
        })
    }
}

/// The bytes from the first token to the last.
fn range_of(tokens: &[Token]) -> Range<usize> {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.start..last.end(),
        _ => 0..0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::syntax::code_tokens;

    fn declarations(text: &str) -> Vec<Declaration> {
        read(&code_tokens(text).collect::<Vec<_>>())
    }

    /// The members of the first declaration, as `name: type`.
    fn members(text: &str) -> Vec<String> {
        let spell = |member: &Member| {
            format!(
                "{}: {}",
                &text[member.name.clone()],
                &text[member.ty.clone()]
            )
        };
        declarations(text)[0].members.iter().map(spell).collect()
    }

    #[test]
    fn a_variable_has_its_address_space_and_type() {
        let text = "@group(0) @binding(1) var<storage, read_write> dots: array<Dot>;";
        let variable = declarations(text).remove(0);
        assert_eq!(&text[variable.name], "dots");
        assert_eq!(&text[variable.address_space.unwrap()], "storage");
        assert_eq!(&text[variable.after_name], ": array<Dot>");
        assert_eq!(variable.extent.start, 0);
    }

    #[test]
    fn what_a_function_declares_is_not_at_module_scope() {
        let found = declarations("fn f() { var a = 1 < 2; } const B = 1 < 2; alias C = f32;");
        let keywords: Vec<_> = found.iter().map(|one| one.keyword).collect();
        assert_eq!(keywords, [Keyword::Fn, Keyword::Const, Keyword::Alias]);
    }

    #[test]
    fn a_comma_in_a_template_list_does_not_end_a_member() {
        let found = members("struct S { a: array<f32, 4>, b: u32 }");
        assert_eq!(found, ["a: array<f32, 4>", "b: u32"]);
    }

    #[test]
    fn old_syntax_is_read() {
        let text = "[[block]] struct S { [[size(16)]] a: f32; b: [[stride(4)]] array<u32>; };";
        assert_eq!(members(text), ["a: f32", "b: array<u32>"]);
    }

    #[test]
    fn a_preprocessor_line_makes_the_members_conditional() {
        let found = declarations("struct S {\n#ifdef A\na: f32,\n#endif\n} struct T { a: f32 }");
        assert!(found[0].has_conditional_members);
        assert!(!found[1].has_conditional_members);
    }

    #[test]
    fn a_struct_that_is_cut_short_keeps_its_members() {
        assert_eq!(members("struct S { a: f32, @size("), ["a: f32"]);
    }
}
