//! Where a file's declarations, struct members and comments are. naga keeps neither members' places nor comments.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::tokens::{Kind, Token, tokens};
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
    by_name: HashMap<String, usize>,
    comments: Vec<Range<usize>>,
    pub first_directive: Option<Range<usize>>,
    pub has_wesl_syntax: bool,
}

impl Outline {
    pub fn of(source: &Arc<Source>) -> Arc<Self> {
        let (comments, code): (Vec<_>, Vec<_>) = tokens(&source.text).partition(|token| token.kind == Kind::Comment);
        let first_directive = code.iter().find(|token| token.kind == Kind::Directive).map(Token::range);
        let is_wesl = |two: &[Token]| match (two[0].text, two[1].text) {
            (":", ":") | ("@", "if") => true,
            ("import", _) => two[1].kind == Kind::Word,
            _ => false,
        };
        let has_wesl_syntax = first_directive.is_none() && code.windows(2).any(is_wesl);
        let declarations = Reader { tokens: &code, at: 0 }.declarations();
        let by_name =
            declarations.iter().enumerate().rev().map(|(i, d)| (source.text[d.name.clone()].to_owned(), i)).collect();
        let comments = comments.iter().map(Token::range).collect();
        Arc::new(Self { source: source.clone(), declarations, by_name, comments, first_directive, has_wesl_syntax })
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.source.text[range.clone()]
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        self.source.span(range.clone())
    }

    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.by_name.get(name).map(|index| &self.declarations[*index])
    }

    /// The words in a range, without those in comments.
    pub fn words(&self, range: &Range<usize>) -> impl Iterator<Item = &str> {
        tokens(self.text(range)).filter(|token| token.kind == Kind::Word).map(|token| token.text)
    }

    /// The first `word` in a range that a colon follows, as one does a parameter's name.
    pub fn find_word(&self, range: &Range<usize>, word: &str) -> Option<Span> {
        let all: Vec<_> = tokens(self.text(range)).collect();
        let start = range.start + all.windows(2).find(|two| two[0].text == word && two[1].text == ":")?[0].start;
        Some(self.source.span(start..start + word.len()))
    }

    pub fn attribute(&self, member: &Member, name: &str) -> Option<&str> {
        member.attributes.iter().find(|(found, _)| self.text(found) == name).map(|(_, arguments)| self.text(arguments))
    }

    /// The brackets after `@name`, or an empty span, in a comment on the line of `offset` or on the lines above it.
    pub fn annotation(&self, offset: usize, name: &str) -> Option<Span> {
        let text = &self.source.text;
        let next = self.comments.partition_point(|comment| comment.start < offset);
        let beside = self.comments.get(next).filter(|comment| {
            let between = &text[offset..comment.start];
            // Of several fields on a line, it is about the last.
            !between.contains('\n') && (name == "rust" || between.replace("::", "").matches(':').count() <= 1)
        });
        let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let mut top = line_start(offset);
        let is_first_on_line = !text[top..offset].contains(':');
        let above = self.comments[..next].iter().rev().filter(|_| is_first_on_line).take_while(|comment| {
            let mut between = text.get(comment.end..top).unwrap_or("?").lines().skip(1);
            top = line_start(comment.start);
            text[top..comment.start].trim().is_empty()
                && between.all(|line| line.trim_start().starts_with(['@', '[']) && !line.contains([',', ';', '}']))
        });
        beside.into_iter().chain(above).find_map(|comment| self.find_in(comment, name))
    }

    /// Every comment's `@name`.
    pub fn annotations(&self, name: &str) -> impl Iterator<Item = Span> {
        self.comments.iter().filter_map(move |comment| self.find_in(comment, name))
    }

    fn find_in(&self, comment: &Range<usize>, name: &str) -> Option<Span> {
        let text = self.text(comment);
        let after = text.match_indices('@').find_map(|(at, _)| {
            // An odd number of backticks before it means that the comment only speaks of it.
            let quoted = text[..at].matches('`').count() % 2 == 1;
            text[at + 1..].strip_prefix(name).filter(|after| !quoted && !after.starts_with(char::is_alphanumeric))
        })?;
        let start = comment.end - after.len();
        let mut depth = 0;
        let closes = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        };
        let length = if after.starts_with('(') { after.find(closes).map_or(after.len(), |end| end + 1) } else { 0 };
        Some(self.source.span(start..start + length))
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
        match self.tokens.get(first..self.at.min(self.tokens.len())).unwrap_or_default() {
            [] => 0..0,
            all @ [first, ..] => first.start..all[all.len() - 1].range().end,
        }
    }

    fn word(&mut self) -> Option<Range<usize>> {
        let token = self.tokens.get(self.at).filter(|token| token.kind == Kind::Word)?;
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
                attributes.push((name, if self.peek() == "(" { self.inside_brackets() } else { 0..0 }));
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
                let body = self.tokens.get(start..(self.at - 1).min(self.tokens.len()))?;
                (members, varies) = Reader { tokens: body, at: 0 }.members();
            }
        }
        Some(Declaration { keyword, name, extent: self.since(first), rest, space, members, varies })
    }

    /// The members, and whether anything else stands among them.
    fn members(mut self) -> (Vec<Member>, bool) {
        let mut members = vec![];
        let mut varies = self.tokens.iter().any(|token| token.kind == Kind::Directive || token.text == "if");
        while !self.done() {
            let mut attributes = self.attributes();
            if let (Some(name), ":") = (self.word(), self.peek()) {
                self.at += 1;
                attributes.extend(self.attributes());
                members.push(Member { name, ty: self.skip_to(&[",", ";"], true), attributes });
            } else {
                varies = true;
            }
            self.at += 1;
        }
        (members, varies)
    }
}
