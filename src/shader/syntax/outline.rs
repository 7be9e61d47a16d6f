//! Where a file's declarations, struct members and comments are.
//!
//! naga keeps neither comments nor the places of members, and gives nothing at all for a
//! file that it rejects.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::annotations::Comments;
use super::declarations::{self, Attribute, Declaration, Member};
use super::imports::ImportedWords;
use super::tokens::{Token, TokenKind, code_tokens, tokens};
use crate::source::{Source, Span};

/// One version of a shader file, and where its parts are.
#[derive(Debug)]
pub struct Outline {
    pub source: Arc<Source>,
    /// The declarations at module scope, in the order of the file.
    pub declarations: Vec<Declaration>,
    pub comments: Comments,
    pub has_entry_point: bool,
    /// Whether the file has WESL's `@if`.
    pub has_conditions: bool,
    /// Whether the file has an import, a path with `::` or an `@if`, and no preprocessor
    /// line. Preprocessors such as naga_oil use `::` too.
    pub has_wesl_syntax: bool,
    /// The first preprocessor line.
    pub first_directive: Option<Range<usize>>,
    /// Indices into `declarations`. With a preprocessor or `@if`, a name may have
    /// several.
    indices_by_name: HashMap<String, Vec<usize>>,
    imported_words: ImportedWords,
    /// For each word, the offsets at which a colon follows it. Few files need this.
    typed_names: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Outline {
    /// Reads the outline of any text.
    pub fn of(source: &Arc<Source>) -> Arc<Self> {
        let text = &source.text;
        let (comments, code): (Vec<_>, Vec<_>) =
            tokens(text).partition(|token| token.kind == TokenKind::Comment);
        let first_directive = code
            .iter()
            .find(|token| token.kind == TokenKind::Directive)
            .map(Token::range);
        let declarations = declarations::read(&code);
        let mut indices_by_name = HashMap::<_, Vec<_>>::new();
        for (index, declaration) in declarations.iter().enumerate() {
            let name = text[declaration.name.clone()].to_owned();
            indices_by_name.entry(name).or_default().push(index);
        }
        Arc::new(Self {
            source: source.clone(),
            declarations,
            comments: Comments::new(text, &comments, &code),
            // `stage` is the old attribute of all three.
            has_entry_point: has_attribute(&code, &["vertex", "fragment", "compute", "stage"]),
            has_conditions: has_attribute(&code, &["if"]),
            has_wesl_syntax: first_directive.is_none() && has_wesl_tokens(&code),
            first_directive,
            indices_by_name,
            imported_words: ImportedWords::new(&code),
            typed_names: OnceLock::new(),
        })
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.source.text[range.clone()]
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        self.source.span(range.clone())
    }

    /// The words in a range, without those in comments.
    pub fn words(&self, range: &Range<usize>) -> impl Iterator<Item = &str> + use<'_> {
        tokens(self.text(range))
            .filter(Token::is_word)
            .map(|token| token.text)
    }

    /// The first declaration of `name`.
    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.declarations_of(name).next()
    }

    /// Every declaration of `name`.
    pub fn declarations_of(&self, name: &str) -> impl Iterator<Item = &Declaration> + use<'_> {
        let indices = self.indices_by_name.get(name).into_iter().flatten();
        indices.map(|index| &self.declarations[*index])
    }

    /// Each name that the file declares, once, in no order.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.indices_by_name.keys().map(String::as_str)
    }

    /// Whether an import, in WESL or on a preprocessor line, has this word.
    pub fn imports_word(&self, word: &str) -> bool {
        self.imported_words.all.contains(word)
    }

    /// Whether an import gives this name to something with `as`.
    pub fn imports_as(&self, name: &str) -> bool {
        self.imported_words.aliases.contains(name)
    }

    /// Where `function` declares its parameter `name`.
    pub fn parameter(&self, function: &Declaration, name: &str) -> Option<Span> {
        let typed_names = self
            .typed_names
            .get_or_init(|| typed_names(&self.source.text));
        let signature = &function.after_name;
        let offsets = typed_names.get(name)?;
        let first_inside = offsets.partition_point(|offset| *offset < signature.start);
        let start = *offsets.get(first_inside)?;
        if !signature.contains(&start) {
            return None;
        }
        Some(self.source.span(start..start + name.len()))
    }

    /// The arguments of a member's attribute `name`, if it has that attribute.
    pub fn attribute(&self, member: &Member, name: &str) -> Option<&str> {
        let mut attributes = member.attributes.iter();
        let found = attributes.find(|attribute| self.text(&attribute.name) == name)?;
        Some(self.text(&found.arguments))
    }

    /// A member's `@size` and `@align`, which are the attributes that move bytes.
    pub fn layout_attributes<'a>(
        &'a self,
        member: &'a Member,
    ) -> impl Iterator<Item = &'a Attribute> {
        let attributes = member.attributes.iter();
        attributes.filter(|attribute| matches!(self.text(&attribute.name), "size" | "align"))
    }

    /// The annotation `@name` of what is declared at `offset`, from a comment on that
    /// line or on the lines above it. The span has the arguments with their brackets, and
    /// is empty if there are none.
    pub fn annotation(&self, offset: usize, name: &str) -> Option<Span> {
        let annotation = self.comments.annotation(&self.source.text, offset, name)?;
        Some(self.span(&annotation.arguments))
    }

    /// The `@name` of every comment that has one, with spans as for [`Self::annotation`].
    pub fn annotations<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Span> {
        self.comments
            .iter()
            .filter_map(|comment| comment.annotation(&self.source.text, name))
            .map(|annotation| self.span(&annotation.arguments))
    }
}

/// A declaration, and the file that has it.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub file: &'a Arc<Outline>,
    pub declaration: &'a Declaration,
}

impl<'a> Declared<'a> {
    pub fn name(&self) -> &'a str {
        self.file.text(&self.declaration.name)
    }

    pub fn name_span(&self) -> Span {
        self.file.span(&self.declaration.name)
    }
}

/// Whether one of `names` follows an `@`, or the `[[` of old WGSL.
fn has_attribute(code: &[Token], names: &[&str]) -> bool {
    let is_named = |token: &Token| names.contains(&token.text);
    let has_new = code
        .array_windows()
        .any(|[sign, name]| sign.text == "@" && is_named(name));
    let has_old = code
        .array_windows()
        .any(|[first, second, name]| first.text == "[" && second.text == "[" && is_named(name));
    has_new || has_old
}

fn has_wesl_tokens(code: &[Token]) -> bool {
    code.array_windows()
        .any(|[first, second]| match (first.text, second.text) {
            (":", ":") | ("@", "if") => true,
            ("import", _) => second.is_word(),
            _ => false,
        })
}

fn typed_names(text: &str) -> HashMap<String, Vec<usize>> {
    let mut offsets = HashMap::<_, Vec<_>>::new();
    let code: Vec<_> = code_tokens(text).collect();
    for [name, next] in code.array_windows() {
        if next.text == ":" {
            let of_name = offsets.entry(name.text.to_owned()).or_default();
            of_name.push(name.start);
        }
    }
    offsets
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(text: &str) -> Arc<Outline> {
        Outline::of(&Source::new("s.wgsl", text))
    }

    #[test]
    fn an_index_that_is_named_like_a_stage_is_no_entry_point() {
        assert!(!outline("fn f(vertex: u32) -> f32 { return all[vertex]; }").has_entry_point);
        assert!(outline("@vertex fn f() {}").has_entry_point);
        assert!(outline("[[stage(vertex)]] fn f() {}").has_entry_point);
    }

    #[test]
    fn a_parameter_is_found_in_its_own_function() {
        let text = "fn f(uv: vec2f) {} fn g(a: f32, uv: vec2f) {} fn h() { let uv: f32 = 1; }";
        let outline = outline(text);
        let parameter = |function| outline.parameter(outline.declaration(function).unwrap(), "uv");
        assert_eq!(
            parameter("g").unwrap().range.start,
            text.find(", uv").unwrap() + 2
        );
        assert_eq!(parameter("h"), None);
    }

    #[test]
    fn an_entry_point_is_known_in_old_syntax_too() {
        assert!(outline("@compute fn f() {}").has_entry_point);
        assert!(outline("[[stage(compute)]] fn f() {}").has_entry_point);
        assert!(!outline("// @compute\nfn compute() {}").has_entry_point);
    }
}
