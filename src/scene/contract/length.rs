//! Finds where the user has written the length of an array.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::Edit;
use crate::layout::Field;
use crate::shader::{FileSet, Outline, code_tokens};
use crate::source::Span;

/// At most so many aliases or constants are followed in a row, which also ends a cycle.
const MAX_STEPS: usize = 32;

/// Where an array's length is written. Both fields are `None` if that cannot be told.
#[derive(Default)]
pub(super) struct WrittenLength {
    /// The name of the constant that gives the length, where it is declared. If that
    /// constant only repeats another, it is the other's.
    pub constant: Option<Span>,
    /// The digits of the length, if it is written as a decimal number.
    digits: Option<Span>,
}

impl WrittenLength {
    /// `field` is a struct's member that is an array, and is declared in one of `files`.
    pub fn of(field: &Field, files: &[Arc<Outline>]) -> Self {
        let set = FileSet::new(files);
        let mut written = Self::default();
        let Some(mut length) = length_expression(field, &set) else {
            return written;
        };
        for _ in 0..MAX_STEPS {
            let Some(constant) = length.definition(&set) else {
                break;
            };
            written.constant = Some(constant.name);
            length = constant.value;
        }
        written.digits = length.digits();
        written
    }

    /// The edits that change the length. There are none if it is computed, since only the
    /// user knows which part to change.
    pub fn edits_to(&self, length: u64) -> Vec<Edit> {
        let Some(digits) = &self.digits else {
            return vec![];
        };
        vec![Edit {
            span: digits.clone(),
            replacement: length.to_string(),
        }]
    }
}

/// The `N` of a member whose type is `array<T, N>`, or an alias of that.
fn length_expression<'a>(field: &Field, set: &FileSet<'a>) -> Option<Phrase<'a>> {
    let name = field.span.as_ref()?;
    let mut files = set.files.iter();
    let file = files.find(|file| file.source.path == name.source.path)?;
    let mut members = file.declarations.iter().flat_map(|outer| &outer.members);
    let member = members.find(|member| member.name == name.range)?;
    let mut ty = Phrase::new(file, &member.ty);
    for _ in 0..MAX_STEPS {
        match ty.definition(set) {
            Some(alias) => ty = alias.value,
            None => break,
        }
    }
    ty.last_template_argument()
}

/// A `const` or an `alias`.
struct Definition<'a> {
    name: Span,
    value: Phrase<'a>,
}

/// A type or an expression, as its tokens.
struct Phrase<'a> {
    file: &'a Outline,
    tokens: Vec<Range<usize>>,
}

impl<'a> Phrase<'a> {
    fn new(file: &'a Outline, range: &Range<usize>) -> Self {
        let in_file = |token: Range<usize>| range.start + token.start..range.start + token.end;
        let tokens = code_tokens(file.text(range)).map(|token| in_file(token.range()));
        Self {
            file,
            tokens: tokens.collect(),
        }
    }

    fn words(&self) -> Vec<&'a str> {
        self.tokens
            .iter()
            .map(|token| self.file.text(token))
            .collect()
    }

    fn part(&self, tokens: Range<usize>) -> Self {
        Self {
            file: self.file,
            tokens: self.tokens[tokens].to_vec(),
        }
    }

    /// What follows the last comma between `<` and `>`. WGSL allows one more comma at the
    /// end of the list.
    fn last_template_argument(&self) -> Option<Self> {
        let words = self.words();
        let list = words.strip_suffix(&[">"])?;
        let list = list.strip_suffix(&[","]).unwrap_or(list);
        let comma = list.iter().rposition(|word| *word == ",")?;
        Some(self.part(comma + 1..list.len()))
    }

    /// The name that the phrase is, bare or at the end of a path such as `package::a::N`.
    fn as_name(&self) -> Option<&'a str> {
        let words = self.words();
        let (name, path) = words.split_last()?;
        let is_path = path.chunks(3).all(|step| matches!(step, [_, ":", ":"]));
        is_path.then_some(name)
    }

    /// The declaration that the phrase names, if there is no doubt about which it is.
    fn definition(&self, set: &FileSet<'a>) -> Option<Definition<'a>> {
        let name = self.as_name()?;
        let is_bare = self.tokens.len() == 1;
        let file: &Outline = if is_bare && self.file.declaration(name).is_some() {
            self.file
        } else {
            match set.sources_of(name, self.file)[..] {
                [file] if !self.file.imports_as(name) => file,
                _ => return None,
            }
        };
        let declaration = file.declaration(name)?;
        let rest = Self::new(file, &declaration.after_name);
        let words = rest.words();
        let equals = words.iter().position(|word| *word == "=")?;
        Some(Definition {
            name: file.span(&declaration.name),
            value: rest.part(equals + 1..words.len()),
        })
    }

    /// The digits of a decimal literal, without the suffix that gives its type.
    fn digits(&self) -> Option<Span> {
        let [token] = &self.tokens[..] else {
            return None;
        };
        let digits = self.file.text(token).trim_end_matches(['u', 'i']);
        digits.parse::<u64>().ok()?;
        Some(self.file.span(&(token.start..token.start + digits.len())))
    }
}
