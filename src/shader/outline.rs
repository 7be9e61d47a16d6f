//! Where a file's declarations, struct members and comments are. naga keeps neither members' places nor comments.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::annotations::Annotations;
use super::tokens::{Kind, Token, code_tokens, tokens};
use crate::source::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Struct,
    Var,
    Const,
    Override,
    Alias,
    Fn,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub keyword: Keyword,
    pub name: Range<usize>,
    /// From the first attribute to the end.
    pub extent: Range<usize>,
    /// After the name: a type and a value, or a function's signature.
    pub rest: Range<usize>,
    /// The first word in `var<...>`.
    pub space: Option<Range<usize>>,
    pub members: Vec<Member>,
    /// A preprocessor line or `@if` decides on some of its members.
    pub varies: bool,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Range<usize>,
    pub ty: Range<usize>,
    /// Each attribute's name and arguments.
    pub attributes: Vec<(Range<usize>, Range<usize>)>,
}

#[derive(Debug)]
pub struct Outline {
    pub source: Arc<Source>,
    pub declarations: Vec<Declaration>,
    /// With a preprocessor or `@if`, a name may be declared more than once.
    by_name: HashMap<String, Vec<usize>>,
    pub(super) comments: Annotations,
    imports: Imports,
    /// Where each word stands before a colon.
    typed_names: OnceLock<HashMap<String, Vec<usize>>>,
    pub has_entry_point: bool,
    /// It has an `@if`.
    pub has_conditions: bool,
    pub first_directive: Option<Range<usize>>,
    pub has_wesl_syntax: bool,
}

impl Outline {
    pub fn of(source: &Arc<Source>) -> Arc<Self> {
        let (comments, code): (Vec<_>, Vec<_>) =
            tokens(&source.text).partition(|token| token.kind == Kind::Comment);
        let first_directive = code
            .iter()
            .find(|token| token.kind == Kind::Directive)
            .map(Token::range);
        let is_wesl = |two: &[Token]| match (two[0].text, two[1].text) {
            (":", ":") | ("@", "if") => true,
            ("import", _) => two[1].kind == Kind::Word,
            _ => false,
        };
        let has_wesl_syntax = first_directive.is_none() && code.windows(2).any(is_wesl);
        let declarations = Reader {
            tokens: &code,
            at: 0,
        }
        .declarations();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, declaration) in declarations.iter().enumerate() {
            by_name
                .entry(source.text[declaration.name.clone()].to_owned())
                .or_default()
                .push(index);
        }
        let has_attribute = |names: &[&str]| {
            code.windows(2)
                .any(|two| ["@", "["].contains(&two[0].text) && names.contains(&two[1].text))
        };
        Arc::new(Self {
            source: source.clone(),
            declarations,
            by_name,
            comments: Annotations::new(&source.text, &comments, &code),
            imports: Imports::new(&code),
            typed_names: OnceLock::new(),
            has_entry_point: has_attribute(&["vertex", "fragment", "compute", "stage"]),
            has_conditions: has_attribute(&["if"]),
            first_directive,
            has_wesl_syntax,
        })
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.source.text[range.clone()]
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        self.source.span(range.clone())
    }

    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.declarations_of(name).next()
    }

    pub fn declarations_of(&self, name: &str) -> impl Iterator<Item = &Declaration> + use<'_> {
        self.by_name
            .get(name)
            .into_iter()
            .flatten()
            .map(|index| &self.declarations[*index])
    }

    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// Whether an import, in WESL or on a preprocessor line, has this word.
    pub fn imports_word(&self, word: &str) -> bool {
        self.imports.words.contains(word)
    }

    /// Whether an import gives this name to something with `as`.
    pub fn has_renamed(&self, name: &str) -> bool {
        self.imports.new_names.contains(name)
    }

    /// The words in a range, without those in comments.
    pub fn words(&self, range: &Range<usize>) -> impl Iterator<Item = &str> {
        tokens(self.text(range))
            .filter(|token| token.kind == Kind::Word)
            .map(|token| token.text)
    }

    /// The first `word` in a range that a colon follows, as one does a parameter's name.
    pub fn find_word(&self, range: &Range<usize>, word: &str) -> Option<Span> {
        let typed_names = self.typed_names.get_or_init(|| {
            let mut typed_names = HashMap::<_, Vec<_>>::new();
            let code: Vec<_> = code_tokens(&self.source.text).collect();
            for two in code.windows(2).filter(|two| two[1].text == ":") {
                typed_names
                    .entry(two[0].text.to_owned())
                    .or_default()
                    .push(two[0].start);
            }
            typed_names
        });
        let starts = typed_names.get(word)?;
        let start = *starts.get(starts.partition_point(|start| *start < range.start))?;
        range
            .contains(&start)
            .then(|| self.source.span(start..start + word.len()))
    }

    pub fn attribute(&self, member: &Member, name: &str) -> Option<&str> {
        member
            .attributes
            .iter()
            .find(|(found, _)| self.text(found) == name)
            .map(|(_, arguments)| self.text(arguments))
    }

    /// The brackets after `@name`, or an empty span, in a comment on the line of `offset` or on the lines above it.
    pub fn annotation(&self, offset: usize, name: &str) -> Option<Span> {
        let annotation = self.comments.beside(&self.source.text, offset, name)?;
        Some(self.span(&annotation.arguments))
    }

    /// Every comment's `@name`.
    pub fn annotations<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Span> {
        self.comments
            .all(&self.source.text, name)
            .map(|annotation| self.span(&annotation.arguments))
    }
}

/// The words of a file's imports, in any dialect.
#[derive(Debug, Default)]
struct Imports {
    words: HashSet<String>,
    /// The names that follow `as`.
    new_names: HashSet<String>,
}

impl Imports {
    fn new(code: &[Token]) -> Self {
        let mut imports = Self::default();
        let mut in_import = false;
        let mut last_word = "";
        for token in code {
            match token.kind {
                Kind::Directive
                    if token.text.starts_with("#import") || token.text.starts_with("#include") =>
                {
                    for word in tokens(&token.text[1..]).filter(|word| word.kind == Kind::Word) {
                        imports.add(word.text, last_word);
                        last_word = word.text;
                    }
                }
                Kind::Word => {
                    in_import |= token.text == "import";
                    // An `#import` may go on over several lines, and `as` is a word of nothing else.
                    if in_import || last_word == "as" {
                        imports.add(token.text, last_word);
                    }
                    last_word = token.text;
                }
                _ => in_import &= token.text != ";",
            }
        }
        imports
    }

    fn add(&mut self, word: &str, last_word: &str) {
        self.words.insert(word.into());
        if last_word == "as" {
            self.new_names.insert(word.into());
        }
    }
}

struct Reader<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.get(self.at).map_or("", |token| token.text)
    }

    fn done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    fn since(&self, first: usize) -> Range<usize> {
        match self
            .tokens
            .get(first..self.at.min(self.tokens.len()))
            .unwrap_or_default()
        {
            [] => 0..0,
            all @ [first, ..] => first.start..all[all.len() - 1].range().end,
        }
    }

    fn word(&mut self) -> Option<Range<usize>> {
        let token = self
            .tokens
            .get(self.at)
            .filter(|token| token.kind == Kind::Word)?;
        self.at += 1;
        Some(token.range())
    }

    /// Moves to the first of `ends` outside all brackets, or to a bracket that closes what was open before.
    fn skip_to(&mut self, ends: &[&str], angles_nest: bool) -> Range<usize> {
        let (first, mut depth, mut angles) = (self.at, 0_usize, 0_usize);
        while !self.done() && (depth + angles > 0 || !ends.contains(&self.peek())) {
            match self.peek() {
                ")" | "]" | "}" if depth == 0 => break,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "<" if angles_nest && depth == 0 => angles += 1,
                ">" if depth == 0 => angles = angles.saturating_sub(1),
                _ => {}
            }
            self.at += 1;
        }
        self.since(first)
    }

    /// What is between the bracket at hand and its partner.
    fn inside_brackets(&mut self) -> Range<usize> {
        self.at += 1;
        let inside = self.skip_to(&[], false);
        self.at += 1;
        inside
    }

    /// `@name(...)`, and `[[name(...), name]]` as WGSL had it until 2022.
    fn attributes(&mut self) -> Vec<(Range<usize>, Range<usize>)> {
        let (mut attributes, mut open) = (vec![], 0);
        loop {
            match self.peek() {
                "[" => open += 1,
                "]" if open > 0 => open -= 1,
                "," if open > 0 => {}
                "@" => {}
                _ => return attributes,
            }
            let names_follow = self.peek() != "]";
            self.at += 1;
            if names_follow && let Some(name) = self.word() {
                attributes.push((
                    name,
                    if self.peek() == "(" {
                        self.inside_brackets()
                    } else {
                        0..0
                    },
                ));
            }
        }
    }

    fn declarations(mut self) -> Vec<Declaration> {
        let mut declarations = vec![];
        while !self.done() {
            let first = self.at;
            self.attributes();
            let keyword = match self.peek() {
                "struct" => Some(Keyword::Struct),
                "var" => Some(Keyword::Var),
                "const" | "let" => Some(Keyword::Const),
                "override" => Some(Keyword::Override),
                "alias" | "type" => Some(Keyword::Alias),
                "fn" => Some(Keyword::Fn),
                _ => None,
            };
            self.at += 1;
            declarations.extend(keyword.and_then(|keyword| self.declaration(keyword, first)));
        }
        declarations
    }

    fn declaration(&mut self, keyword: Keyword, first: usize) -> Option<Declaration> {
        let mut space = None;
        if self.peek() == "<" {
            self.at += 1;
            space = self.word();
            self.skip_to(&[">"], false);
            self.at += 1;
        }
        let name = self.word()?;
        let has_body = matches!(keyword, Keyword::Struct | Keyword::Fn);
        let rest = self.skip_to(if has_body { &["{", ";"] } else { &[";"] }, false);
        let (mut members, mut varies) = (vec![], false);
        if self.peek() == "{" {
            let start = self.at + 1;
            self.inside_brackets();
            if keyword == Keyword::Struct {
                let body = self
                    .tokens
                    .get(start..(self.at - 1).min(self.tokens.len()))?;
                (members, varies) = Reader {
                    tokens: body,
                    at: 0,
                }
                .members();
            }
        }
        Some(Declaration {
            keyword,
            name,
            extent: self.since(first),
            rest,
            space,
            members,
            varies,
        })
    }

    /// The members, and whether anything else stands among them.
    fn members(mut self) -> (Vec<Member>, bool) {
        let mut members = vec![];
        let mut varies = self
            .tokens
            .iter()
            .any(|token| token.kind == Kind::Directive || token.text == "if");
        while !self.done() {
            let mut attributes = self.attributes();
            if let (Some(name), ":") = (self.word(), self.peek()) {
                self.at += 1;
                attributes.extend(self.attributes());
                members.push(Member {
                    name,
                    ty: self.skip_to(&[",", ";"], true),
                    attributes,
                });
            } else {
                varies = true;
            }
            self.at += 1;
        }
        (members, varies)
    }
}
