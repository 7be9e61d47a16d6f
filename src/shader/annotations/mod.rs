//! Annotations: the `@name(...)` marks in comments, and which declaration each belongs to.

mod mistakes;

use std::ops::Range;

pub use mistakes::mistakes;

use super::tokens::Token;

/// Without brackets these say nothing, and are only words of a comment.
const NEED_ARGUMENTS: [&str; 3] = ["range", "default", "rust"];

#[derive(Debug)]
pub struct Annotation {
    /// Without the `@`.
    pub name: Range<usize>,
    /// With the brackets. Without any, it is empty and follows the name.
    pub arguments: Range<usize>,
}

#[derive(Debug)]
struct Comment {
    range: Range<usize>,
    annotations: Vec<Annotation>,
}

/// A file's comments, with tables that find a field's comments without a search through the text.
#[derive(Debug, Default)]
pub struct Annotations {
    comments: Vec<Comment>,
    line_ends: Vec<usize>,
    /// The colons that follow a name, which tell how many fields a line has.
    colons: Vec<usize>,
}

impl Annotations {
    pub fn new(text: &str, comments: &[Token], code: &[Token]) -> Self {
        let comments: Vec<_> = comments
            .iter()
            .map(|token| Comment {
                range: token.range(),
                annotations: find_in(token),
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
                && !text[token.start + 1..].starts_with(':')
        };
        Self {
            comments,
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            colons: code
                .iter()
                .filter(is_lone_colon)
                .map(|token| token.start)
                .collect(),
        }
    }

    /// Every `@name` in the file.
    pub fn all<'a>(&'a self, text: &'a str, name: &'a str) -> impl Iterator<Item = &'a Annotation> {
        self.comments
            .iter()
            .filter_map(move |comment| comment.find(text, name))
    }

    /// The `@name` in a comment on the line of `offset`, or on the lines above it.
    pub fn beside(&self, text: &str, offset: usize, name: &str) -> Option<&Annotation> {
        let next = self
            .comments
            .partition_point(|comment| comment.range.start < offset);
        let mut top = self.line_start(offset);
        if let Some(comment) = self.comments.get(next) {
            // Of several fields on a line, it is about the last.
            let is_last = name == "rust" || self.colons_in(offset..comment.range.start) <= 1;
            if self.line_start(comment.range.start) == top
                && is_last
                && let Some(found) = comment.find(text, name)
            {
                return Some(found);
            }
        }
        if self.colons_in(top..offset) > 0 {
            return None;
        }
        for comment in self.comments[..next].iter().rev() {
            let mut lines_between = text
                .get(comment.range.end..top)
                .unwrap_or_default()
                .lines()
                .skip(1);
            if !self.starts_its_line(text, comment) || !lines_between.all(has_only_attributes) {
                return None;
            }
            if let Some(found) = comment.find(text, name) {
                return Some(found);
            }
            top = self.line_start(comment.range.start);
        }
        None
    }

    fn line_start(&self, offset: usize) -> usize {
        let earlier_lines = self.line_ends.partition_point(|end| *end < offset);
        earlier_lines
            .checked_sub(1)
            .map_or(0, |last| self.line_ends[last] + 1)
    }

    fn starts_its_line(&self, text: &str, comment: &Comment) -> bool {
        text[self.line_start(comment.range.start)..comment.range.start]
            .trim_end()
            .is_empty()
    }

    fn colons_in(&self, range: Range<usize>) -> usize {
        self.colons.partition_point(|at| *at < range.end)
            - self.colons.partition_point(|at| *at < range.start)
    }
}

impl Comment {
    fn find(&self, text: &str, name: &str) -> Option<&Annotation> {
        self.annotations.iter().find(|annotation| {
            let is_whole = !annotation.arguments.is_empty() || !NEED_ARGUMENTS.contains(&name);
            text[annotation.name.clone()] == *name && is_whole
        })
    }
}

fn has_only_attributes(line: &str) -> bool {
    line.trim_start().starts_with(['@', '[']) && !line.contains([',', ';', '}'])
}

fn find_in(comment: &Token) -> Vec<Annotation> {
    let text = comment.text;
    if !text.contains('@') || is_switched_off(text) {
        return vec![];
    }
    let mut annotations = vec![];
    // Between backticks, the comment only speaks of an annotation.
    let mut is_quoted = false;
    for (at, mark) in text.match_indices(['@', '`']) {
        if mark == "`" {
            is_quoted = !is_quoted;
        } else if !is_quoted {
            let rest = &text[at + 1..];
            let name_length = rest
                .find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(rest.len());
            let start = comment.start + at + 1;
            let name_end = start + name_length;
            let arguments = name_end..name_end + bracket_length(&rest[name_length..]);
            annotations.push(Annotation {
                name: start..name_end,
                arguments,
            });
        }
    }
    annotations
}

/// Whether a comment is a line of code that was commented out with a comment of its own.
fn is_switched_off(comment: &str) -> bool {
    let Some((code, _)) = comment.trim_start_matches('/').split_once("//") else {
        return false;
    };
    code.trim_end().ends_with([',', ';'])
}

/// The length of the brackets that start `text`, or all of it if they never close.
fn bracket_length(text: &str) -> usize {
    if !text.starts_with('(') {
        return 0;
    }
    let mut depth = 0;
    for (at, bracket) in text.match_indices(['(', ')']) {
        depth += if bracket == "(" { 1 } else { -1 };
        if depth == 0 {
            return at + 1;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use crate::shader::Outline;
    use crate::source::Source;

    fn default_of_gain(members: &str) -> Option<String> {
        let text = format!("struct S {{\n{members}\n}}");
        let outline = Outline::of(&Source::new("s.wgsl", &text));
        outline
            .annotation(text.find("gain").unwrap(), "default")
            .map(|span| span.text().into())
    }

    #[test]
    fn a_comment_counts_beside_a_field_or_above_it() {
        assert_eq!(default_of_gain("gain: f32, // @default(2)").unwrap(), "(2)");
        assert_eq!(
            default_of_gain("// @default(3)\n// loudness\n@size(16)\ngain: f32,").unwrap(),
            "(3)"
        );
    }

    #[test]
    fn of_two_fields_on_a_line_it_is_about_the_last() {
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
