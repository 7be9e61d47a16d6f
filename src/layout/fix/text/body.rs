//! The text between the braces of a struct, as a list of fields that can be changed.
//!
//! A comment belongs to the field on its line, or else to the field below it, and moves
//! with that field. A method gives `None` where it is not sure that its change would be
//! right.

use std::collections::HashMap;

use super::has_comment;
use super::member::{Attribute, Member};
use super::parts::Parts;
use super::tokens::{Token, TokenKind, tokens, tokens_from};
use crate::diagnostic::Edit;
use crate::layout::fix::steps::Place;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Rust,
    Wgsl,
}

/// The fields of a struct, with all the text around them.
pub struct Body {
    /// Everything between the braces, as it is in the file.
    span: Span,
    /// The rest of the line of the opening brace, if no field is on it.
    opening: String,
    /// One slot for each field that the file has, and a last one for the struct's end.
    slots: Vec<Slot>,
    /// The text between the last field and the closing brace.
    closing: String,
    /// The index of the slot where each of the file's fields is, or was.
    slot_by_name: HashMap<String, usize>,
    style: Style,
}

/// The place of one field in the file, with what has been put before it.
#[derive(Default)]
struct Slot {
    inserted: Vec<Member>,
    /// `None` once the field has been moved or removed.
    member: Option<Member>,
    /// The ordinary comments of a field that was removed.
    comments: Vec<String>,
}

/// How the user writes the fields of this struct, so that new text can look the same.
struct Style {
    /// A comma, or the semicolon that WGSL had until 2022.
    separator: String,
    has_last_separator: bool,
    /// A line end, with the indentation of a field.
    line_break: String,
    /// What comes between two fields. It is `line_break`, or a space in a one-line
    /// struct.
    gap: String,
    visibility: String,
}

impl Body {
    /// Reads the body of the struct whose name is at `name`.
    ///
    /// A generic struct is refused, since its other instances may need it as it is.
    pub fn read(name: &Span, language: Language) -> Option<Self> {
        let text = &name.source.text;
        let Parts {
            inside,
            fields,
            separators,
        } = Parts::read(text, name.range.end)?;

        let (opening, mut leading) = split_at_line_end(&text[inside.start..fields.first()?.start]);
        let mut members = vec![];
        for (index, code) in fields.iter().enumerate() {
            let end = separators.get(index).map_or(code.end, Token::end);
            let next_start = fields.get(index + 1).map_or(inside.end, |next| next.start);
            let (trailing, next_leading) = split_at_line_end(&text[end..next_start]);
            // Rust gives such a comment to the next field, so it must not move with this.
            if language == Language::Rust && tokens(trailing).any(|token| token.is_doc_comment()) {
                return None;
            }
            members.push(Member {
                leading: leading.into(),
                trailing: trailing.into(),
                ..Member::parse(&text[code.clone()])?
            });
            leading = next_leading;
        }

        let style = Style::of(&members, &separators, line_end_of(text))?;
        let mut slot_by_name = HashMap::new();
        let mut slots = vec![];
        for member in members {
            slot_by_name.insert(member.name()?.to_owned(), slots.len());
            slots.push(Slot {
                member: Some(member),
                ..Slot::default()
            });
        }
        slots.push(Slot::default());
        Some(Self {
            span: name.source.span(inside),
            opening: opening.into(),
            slots,
            closing: leading.into(),
            slot_by_name,
            style,
        })
    }

    /// The slot that has, or had, the file's field of this name.
    fn slot_of(&mut self, name: &str) -> Option<&mut Slot> {
        Some(&mut self.slots[*self.slot_by_name.get(name)?])
    }

    fn slot_at(&mut self, place: &Place) -> Option<&mut Slot> {
        match place {
            Place::Before(name) => self.slot_of(name),
            Place::End => self.slots.last_mut(),
        }
    }

    /// The file's field of this name, unless it has been moved or removed.
    fn member(&mut self, name: &str) -> Option<&mut Member> {
        self.slot_of(name)?.member.as_mut()
    }

    /// Adds a field, with the visibility of the first field that the file has.
    pub fn add(
        &mut self,
        attributes: &[String],
        name: &str,
        ty: &str,
        place: &Place,
    ) -> Option<()> {
        // The struct may have fields that its layout lacks, such as a material's
        // textures.
        if self.member(name.trim_start_matches("r#")).is_some() {
            return None;
        }
        let member = Member {
            leading: self.style.gap.clone(),
            attributes: attributes
                .iter()
                .map(|text| self.style.attribute(text))
                .collect(),
            declarator: format!("{}{name}: ", self.style.visibility),
            ty: ty.into(),
            trailing: String::new(),
        };
        self.slot_at(place)?.inserted.push(member);
        Some(())
    }

    /// Moves a field, with its attributes and comments.
    pub fn move_to(&mut self, name: &str, place: &Place) -> Option<()> {
        let member = self.slot_of(name)?.member.take()?;
        self.slot_at(place)?.inserted.push(member);
        Some(())
    }

    /// Removes a field, with its attributes and doc comments. Its other comments stay.
    pub fn remove(&mut self, name: &str) -> Option<()> {
        let slot = self.slot_of(name)?;
        let member = slot.member.take()?;
        let code = member.code();
        let source = format!("{}{code}{}", member.leading, member.trailing);
        for token in tokens(&source) {
            if token.kind == TokenKind::Comment && !token.is_doc_comment() {
                slot.comments.push(token.text.into());
            }
        }
        Some(())
    }

    /// Gives a field another type.
    pub fn retype(&mut self, name: &str, ty: &str) -> Option<()> {
        let member = self.member(name)?;
        // encase allows `size(runtime)` only on a type that can grow.
        let is_runtime_sized = member.attributes.iter().any(Attribute::marks_runtime_size);
        if has_comment(&member.ty) || (is_runtime_sized && !ty.starts_with("Vec<")) {
            return None;
        }
        member.ty = ty.into();
        Some(())
    }

    /// Adds an attribute after those that a field has.
    pub fn add_attribute(&mut self, name: &str, text: &str) -> Option<()> {
        let attribute = self.style.attribute(text);
        self.member(name)?.attributes.push(attribute);
        Some(())
    }

    /// Takes encase's `size` and `align` off a field.
    pub fn remove_size_and_align(&mut self, name: &str) -> Option<()> {
        for attribute in &mut self.member(name)?.attributes {
            if !attribute.is_size_or_align() {
                continue;
            }
            if attribute.marks_runtime_size() || has_comment(&attribute.text) {
                return None;
            }
            attribute.text.clear();
            attribute.gap = attribute.gap.trim_start().into();
        }
        Some(())
    }

    /// The edit that makes all the changes so far. It spans only the lines that differ.
    pub fn edit(&self) -> Edit {
        let old = self.span.text();
        let new = self.text();
        let same_at_start = common_length(old.split_inclusive('\n'), new.split_inclusive('\n'));
        let same_at_end = common_length(
            old[same_at_start..].split_inclusive('\n').rev(),
            new[same_at_start..].split_inclusive('\n').rev(),
        );
        let range = self.span.range.start + same_at_start..self.span.range.end - same_at_end;
        let replacement = &new[same_at_start..new.len() - same_at_end];
        Edit::replace(self.span.source.span(range), replacement)
    }

    /// An edit that puts `items` below the struct, after an empty line. They get the
    /// file's line ends. No other code may follow the struct on its last line.
    pub fn insert_after(&self, items: &str) -> Option<Edit> {
        let source = &self.span.source;
        let mut at = self.span.range.end + "}".len();
        for token in tokens_from(&source.text, at) {
            match token.kind {
                TokenKind::LineEnd => break,
                TokenKind::Code => return None,
                TokenKind::Space | TokenKind::Comment => at = token.end(),
            }
        }
        let lines = format!("\n\n{}", items.trim_end());
        Some(Edit {
            span: source.span(at..at),
            replacement: lines.replace('\n', line_end_of(&source.text)),
        })
    }

    /// The text between the braces, as it is after the changes.
    fn text(&self) -> String {
        let mut output = Output::new(&self.style);
        output.push(&self.opening);
        let mut members_left = self.slots.iter().flat_map(Slot::members).count();
        for slot in &self.slots {
            for member in slot.members() {
                members_left -= 1;
                output.push(&member.leading);
                output.push(&member.code());
                if members_left > 0 || self.style.has_last_separator {
                    output.push(&self.style.separator);
                }
                output.push(&member.trailing);
            }
            for comment in &slot.comments {
                output.push(&format!("{}{comment}", self.style.gap));
            }
        }
        output.push(&self.closing);
        output.finish()
    }
}

impl Slot {
    fn members(&self) -> impl Iterator<Item = &Member> {
        self.inserted.iter().chain(&self.member)
    }
}

impl Style {
    fn of(members: &[Member], separators: &[Token], line_end: &str) -> Option<Self> {
        let last_line = members.iter().rev().find_map(|member| {
            let (_, last_line) = member.leading.rsplit_once('\n')?;
            Some(last_line)
        });
        let indentation =
            last_line.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
        let line_break = format!("{line_end}{indentation}");
        Some(Self {
            separator: separators.first().map_or(",", |token| token.text).into(),
            has_last_separator: separators.len() == members.len(),
            gap: if last_line.is_some() {
                line_break.clone()
            } else {
                " ".into()
            },
            line_break,
            visibility: members.first()?.visibility(),
        })
    }

    fn attribute(&self, text: &str) -> Attribute {
        Attribute {
            text: text.into(),
            gap: self.gap.clone(),
        }
    }
}

/// Joins pieces of source, and never lets a `//` comment swallow the piece after it.
struct Output<'a> {
    text: String,
    line_break: &'a str,
    is_in_line_comment: bool,
}

impl<'a> Output<'a> {
    fn new(style: &'a Style) -> Self {
        Self {
            text: String::new(),
            line_break: &style.line_break,
            is_in_line_comment: false,
        }
    }

    fn push(&mut self, piece: &str) {
        let Some(last) = tokens(piece).last() else {
            return;
        };
        if self.is_in_line_comment && !piece.starts_with(['\r', '\n']) {
            self.text += self.line_break;
            self.text += piece.trim_start();
        } else {
            self.text += piece;
        }
        self.is_in_line_comment = last.text.starts_with("//");
    }

    /// The closing brace follows the text, and must not be swallowed either.
    fn finish(mut self) -> String {
        if self.is_in_line_comment {
            self.text += self.line_break;
        }
        self.text
    }
}

/// Splits the text between two fields at its first line end outside a comment. If it has
/// none, all of it belongs to the second field.
fn split_at_line_end(between: &str) -> (&str, &str) {
    let line_end = tokens(between).find(|token| token.kind == TokenKind::LineEnd);
    between.split_at(line_end.map_or(0, |token| token.start))
}

/// The line end that a file uses, going by its first line.
fn line_end_of(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first_line, _)) if first_line.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// The number of bytes in the lines with which both lists start.
fn common_length<'a>(
    old: impl Iterator<Item = &'a str>,
    new: impl Iterator<Item = &'a str>,
) -> usize {
    let same_lines = old.zip(new).take_while(|(old, new)| old == new);
    same_lines.map(|(line, _)| line.len()).sum()
}
