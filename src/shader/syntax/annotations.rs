//! Finds the annotations in a file's comments, and the declaration that each belongs to.

use std::ops::Range;

use super::Token;

/// An `@name` or `@name(...)` in a comment, by which a shader tells wgslive something.
/// An attribute looks the same, but is part of the code.
#[derive(Debug)]
pub struct Annotation {
    /// The name, without the `@`.
    pub name: Range<usize>,
    /// The arguments with their brackets, or else an empty range just after the name.
    pub arguments: Range<usize>,
}

impl Annotation {
    /// The offset of the `@`.
    pub fn start(&self) -> usize {
        self.name.start - 1
    }

    pub fn has_arguments(&self) -> bool {
        !self.arguments.is_empty()
    }
}

/// Whether `@name` says nothing without brackets, and is then only a word of a comment.
pub fn needs_arguments(name: &str) -> bool {
    matches!(name, "range" | "default" | "rust")
}

#[derive(Debug)]
pub struct Comment {
    pub range: Range<usize>,
    /// Every `@word` in the comment, whether it means anything or not.
    pub annotations: Vec<Annotation>,
}

impl Comment {
    /// The first complete `@name` in the comment. `text` is the whole file.
    pub fn annotation(&self, text: &str, name: &str) -> Option<&Annotation> {
        self.annotations.iter().find(|annotation| {
            let is_complete = annotation.has_arguments() || !needs_arguments(name);
            text[annotation.name.clone()] == *name && is_complete
        })
    }
}

/// A file's comments, with tables that find the comments of a field without a search
/// through the text. For a file with no annotation, all of this is left empty.
///
/// Wherever a method takes `text`, that is the text of the whole file.
#[derive(Debug, Default)]
pub struct Comments {
    comments: Vec<Comment>,
    /// The offset of each newline.
    line_ends: Vec<usize>,
    /// The offset of each colon that is not half of a `::`. Each field has one such
    /// colon, so they tell how many fields a line has.
    colons: Vec<usize>,
}

impl Comments {
    pub fn new(text: &str, comments: &[Token], code: &[Token]) -> Self {
        let comments: Vec<_> = comments
            .iter()
            .map(|token| Comment {
                range: token.range(),
                annotations: annotations_in(token),
            })
            .collect();
        if comments
            .iter()
            .all(|comment| comment.annotations.is_empty())
        {
            return Self::default();
        }
        let is_lone_colon = |token: &&Token| {
            token.text == ":"
                && !text[..token.start].ends_with(':')
                && !text[token.end()..].starts_with(':')
        };
        let colons = code.iter().filter(is_lone_colon);
        Self {
            comments,
            line_ends: text.match_indices('\n').map(|(offset, _)| offset).collect(),
            colons: colons.map(|token| token.start).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.comments.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Comment> {
        self.comments.iter()
    }

    /// The `@name` of what is declared at `offset`.
    pub fn annotation(&self, text: &str, offset: usize, name: &str) -> Option<&Annotation> {
        self.annotation_at_line_end(text, offset, name)
            .or_else(|| self.annotation_above(text, offset, name))
    }

    /// Whether only white space stands before the comment on its line.
    pub fn starts_its_line(&self, text: &str, comment: &Comment) -> bool {
        let start = comment.range.start;
        text[self.line_start(start)..start].trim_end().is_empty()
    }

    /// Looks in the next comment, if that is on the line of `offset`.
    fn annotation_at_line_end(&self, text: &str, offset: usize, name: &str) -> Option<&Annotation> {
        let comment = self.comments.get(self.comments_before(offset).len())?;
        if self.line_start(comment.range.start) != self.line_start(offset) {
            return None;
        }
        // A comment after several fields is about the last of them. `@rust` is about the
        // struct, however many fields share its line.
        let is_last_field = self.count_colons(offset..comment.range.start) <= 1;
        if !is_last_field && name != "rust" {
            return None;
        }
        comment.annotation(text, name)
    }

    /// Looks upwards from the line of `offset`, through lines of comments and attributes.
    fn annotation_above(&self, text: &str, offset: usize, name: &str) -> Option<&Annotation> {
        // This is the start of the highest line that has been searched.
        let mut top = self.line_start(offset);
        // A comment above several fields is about the first of them.
        if self.count_colons(top..offset) > 0 {
            return None;
        }
        for comment in self.comments_before(offset).iter().rev() {
            let between = text.get(comment.range.end..top).unwrap_or_default();
            // The first line is the rest of the comment's own line.
            let mut lines_between = between.lines().skip(1);
            if !self.starts_its_line(text, comment) || !lines_between.all(has_only_attributes) {
                return None;
            }
            if let Some(found) = comment.annotation(text, name) {
                return Some(found);
            }
            top = self.line_start(comment.range.start);
        }
        None
    }

    fn comments_before(&self, offset: usize) -> &[Comment] {
        let starts_before = |comment: &Comment| comment.range.start < offset;
        &self.comments[..self.comments.partition_point(starts_before)]
    }

    fn line_start(&self, offset: usize) -> usize {
        match self.line_ends.partition_point(|end| *end < offset) {
            0 => 0,
            earlier_lines => self.line_ends[earlier_lines - 1] + 1,
        }
    }

    fn count_colons(&self, range: Range<usize>) -> usize {
        let count_before = |offset| self.colons.partition_point(|colon| *colon < offset);
        count_before(range.end) - count_before(range.start)
    }
}

fn has_only_attributes(line: &str) -> bool {
    line.trim_start().starts_with(['@', '[']) && !line.contains([',', ';', '}'])
}

fn annotations_in(comment: &Token) -> Vec<Annotation> {
    let text = comment.text;
    if !text.contains('@') || is_commented_out_code(text) {
        return vec![];
    }
    let mut annotations = vec![];
    // Between backticks, the comment only speaks of an annotation.
    let mut is_quoted = false;
    for (offset, sign) in text.match_indices(['@', '`']) {
        if sign == "`" {
            is_quoted = !is_quoted;
        } else if !is_quoted {
            let name_start = offset + 1;
            annotations.push(read_annotation(
                &text[name_start..],
                comment.start + name_start,
            ));
        }
    }
    annotations
}

/// Reads the annotation whose name starts `rest`, which is at `start` in the file.
fn read_annotation(rest: &str, start: usize) -> Annotation {
    let name_length = rest
        .find(|c: char| !c.is_alphanumeric() && c != '_')
        .unwrap_or(rest.len());
    let name_end = start + name_length;
    Annotation {
        name: start..name_end,
        arguments: name_end..name_end + bracketed_length(&rest[name_length..]),
    }
}

/// Whether a comment is a line of code that was commented out along with its own comment.
fn is_commented_out_code(comment: &str) -> bool {
    let Some((code, _)) = comment.trim_start_matches('/').split_once("//") else {
        return false;
    };
    code.trim_end().ends_with([',', ';'])
}

/// The length of the round brackets that start `text`, with their contents. Brackets that
/// never close take all of the text.
fn bracketed_length(text: &str) -> usize {
    if !text.starts_with('(') {
        return 0;
    }
    let mut depth = 0;
    for (offset, bracket) in text.match_indices(['(', ')']) {
        depth += if bracket == "(" { 1 } else { -1 };
        if depth == 0 {
            return offset + 1;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use crate::shader::syntax::Outline;
    use crate::source::Source;

    fn default_of_gain(members: &str) -> Option<String> {
        let text = format!("struct S {{\n{members}\n}}");
        let outline = Outline::of(&Source::new("s.wgsl", &text));
        let arguments = outline.annotation(text.find("gain").unwrap(), "default")?;
        Some(arguments.text().into())
    }

    #[test]
    fn a_comment_counts_beside_a_field() {
        assert_eq!(default_of_gain("gain: f32, // @default(2)").unwrap(), "(2)");
    }

    #[test]
    fn a_comment_counts_above_a_field_past_other_comments_and_attributes() {
        assert_eq!(
            default_of_gain("// @default(3)\n// loudness\n@size(16)\ngain: f32,").unwrap(),
            "(3)"
        );
    }

    #[test]
    fn a_comment_after_two_fields_is_not_about_the_first() {
        assert_eq!(
            default_of_gain("gain: f32, bias: f32, // @default(2)"),
            None
        );
    }

    #[test]
    fn a_field_that_is_commented_out_takes_its_annotation_along() {
        assert_eq!(
            default_of_gain("// bias: f32, // @default(2)\ngain: f32,"),
            None
        );
    }

    #[test]
    fn a_word_in_prose_is_no_annotation() {
        assert_eq!(
            default_of_gain("gain: f32, // has no @default yet, such as `@default(1)`"),
            None
        );
    }
}
