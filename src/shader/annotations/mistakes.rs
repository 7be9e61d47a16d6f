//! Annotations that do nothing: misspelt, malformed or misplaced ones.
//!
//! Comments are also full of prose, doc tags and attributes that are commented out, so an `@word` counts only if it
//! is written as an annotation would be.

use std::collections::HashSet;

use super::{Annotation, Comment, NEED_ARGUMENTS};
use crate::diagnostic::FirstWarnings;
use crate::diagnostic::{Code, Diagnostic};
use crate::shader::outline::{Keyword, Outline};

/// Each annotation, and an example of it.
const KNOWN: [(&str, &str); 5] = [
    ("range", "@range(0, 1)"),
    ("default", "@default(0.5)"),
    ("rust", "@rust(path::Type)"),
    ("color", "@color"),
    ("show", "@show"),
];

/// Names that other tools have, and that wgslive keeps for later.
const RESERVED: [&str; 4] = ["log", "enum", "label", "step"];

/// Ordinary words that are one slip from an annotation.
const NEAR_WORDS: [&str; 8] = [
    "slow", "how", "snow", "shown", "must", "just", "trust", "colon",
];

pub fn mistakes(outline: &Outline) -> Vec<Diagnostic> {
    let comments = &outline.comments.comments;
    if comments.is_empty() {
        return vec![];
    }
    let in_use = annotations_in_use(outline);
    let mut warnings = FirstWarnings::default();
    for comment in comments {
        for mistake in as_written(outline, comment)
            .into_iter()
            .filter_map(|written| written.mistake(&in_use))
        {
            warnings.add(|| mistake);
        }
    }
    warnings.finish("annotations in this file do nothing")
}

/// The starts of the annotations that a field, a buffer or a struct takes.
fn annotations_in_use(outline: &Outline) -> HashSet<usize> {
    let mut in_use = HashSet::new();
    let mut note = |offset: usize, names: &[&str]| {
        let found = names
            .iter()
            .filter_map(|name| outline.comments.beside(&outline.source.text, offset, name));
        in_use.extend(found.map(|annotation| annotation.name.start));
    };
    let for_values = ["range", "default", "color"];
    for declaration in &outline.declarations {
        match declaration.keyword {
            Keyword::Struct => note(declaration.name.start, &["rust"]),
            Keyword::Var => note(declaration.name.start, &for_values),
            _ => {}
        }
        for member in &declaration.members {
            note(member.name.start, &for_values);
        }
    }
    in_use
}

/// An `@word`, and what stands round it in its comment.
struct Written<'a> {
    outline: &'a Outline,
    annotation: &'a Annotation,
    /// It starts the comment, or follows another annotation.
    leads: bool,
    /// The rest of its line.
    after: &'a str,
    is_beside_code: bool,
}

fn as_written<'a>(outline: &'a Outline, comment: &'a Comment) -> Vec<Written<'a>> {
    let text = &outline.source.text;
    let is_beside_code = !outline.comments.starts_its_line(text, comment);
    let mut all = vec![];
    let mut last_end = comment.range.start;
    for annotation in &comment.annotations {
        let at = annotation.name.start - 1;
        // Inside another one's arguments, or in an address.
        if at < last_end || text[..at].ends_with(char::is_alphanumeric) {
            continue;
        }
        let leads = text[last_end..at]
            .chars()
            .all(|c| c.is_whitespace() || "/*!,".contains(c));
        last_end = annotation.arguments.end;
        let rest = &text[last_end..comment.range.end];
        let after = rest
            .split(['\n', '@'])
            .next()
            .unwrap_or_default()
            .trim_end_matches("*/")
            .trim();
        all.push(Written {
            outline,
            annotation,
            leads,
            after,
            is_beside_code,
        });
    }
    all
}

impl Written<'_> {
    fn name(&self) -> &str {
        self.outline.text(&self.annotation.name)
    }

    fn has_arguments(&self) -> bool {
        !self.annotation.arguments.is_empty()
    }

    fn stands_alone(&self) -> bool {
        self.leads && self.after.is_empty()
    }

    /// Values follow it, though not in round brackets.
    fn has_loose_arguments(&self) -> bool {
        let values = self.after.trim_start_matches([':', '=', ' ']);
        let starts_as_value =
            values.starts_with(|c: char| c.is_ascii_digit() || "([{-#\"".contains(c));
        let is_one_word = self.leads && !values.is_empty() && !values.contains(' ');
        (self.leads || self.is_beside_code) && (starts_as_value || is_one_word)
    }

    fn warn(&self, message: String) -> Diagnostic {
        let name = &self.annotation.name;
        Diagnostic::warning(Code::Annotation, message)
            .at(self.outline.span(&(name.start - 1..name.end)), "")
    }

    fn mistake(&self, in_use: &HashSet<usize>) -> Option<Diagnostic> {
        let name = self.name();
        if let Some((_, example)) = KNOWN.iter().find(|(known, _)| *known == name) {
            return self.malformed(example).or_else(|| self.misplaced(in_use));
        }
        if RESERVED.contains(&name) {
            if !self.has_arguments() && !self.stands_alone() {
                return None;
            }
            let warning = self.warn(format!("`@{name}` does nothing yet"));
            return Some(
                warning.help("remove it; a field takes `@range`, `@default` and `@color`"),
            );
        }
        let (meant, _) = KNOWN.iter().find(|(known, _)| is_slip_for(name, known))?;
        let is_written_like_it = if NEED_ARGUMENTS.contains(meant) {
            self.has_arguments()
        } else {
            self.stands_alone()
        };
        if !is_written_like_it {
            return None;
        }
        let warning = self.warn(format!("`@{name}` is not an annotation, and does nothing"));
        Some(warning.help(format!("did you mean `@{meant}`?")))
    }

    fn malformed(&self, example: &str) -> Option<Diagnostic> {
        let name = self.name();
        let lacks_arguments = NEED_ARGUMENTS.contains(&name) && !self.has_arguments();
        if !lacks_arguments || !(self.stands_alone() || self.has_loose_arguments()) {
            return None;
        }
        let warning = self.warn(format!(
            "`@{name}` does nothing without brackets right after its name"
        ));
        Some(warning.help(format!("write it as in `{example}`")))
    }

    fn misplaced(&self, in_use: &HashSet<usize>) -> Option<Diagnostic> {
        let name = self.name();
        let is_meant = self.stands_alone() || (self.leads && self.has_arguments());
        let is_unused = self.is_beside_code && !in_use.contains(&self.annotation.name.start);
        let help = match name {
            _ if !is_meant => return None,
            "show" if !self.is_beside_code => "put it at the end of a `let` or `var` line",
            "show" => return None,
            "rust" if is_unused => "put it on the line of a struct's name, or above it",
            _ if is_unused => {
                "put it once on the line of a struct's field or of a `var<uniform>`, or above it"
            }
            _ => return None,
        };
        Some(self.warn(format!("`@{name}` does nothing here")).help(help))
    }
}

fn is_slip_for(written: &str, known: &str) -> bool {
    let written = written.to_lowercase();
    let most_slips = if known.len() > 5 { 2 } else { 1 };
    !NEAR_WORDS.contains(&written.as_str())
        && strsim::damerau_levenshtein(&written, known) <= most_slips
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn warnings(text: &str) -> Vec<String> {
        mistakes(&Outline::of(&Source::new("s.wgsl", text)))
            .into_iter()
            .map(|warning| warning.message)
            .collect()
    }

    fn on_a_field(comment: &str) -> Vec<String> {
        warnings(&format!("struct S {{\n    gain: f32, // {comment}\n}}"))
    }

    #[test]
    fn a_slip_in_the_name_is_told() {
        for comment in [
            "@Range(0, 1)",
            "in metres @defualt(2)",
            "@colour",
            "@range(0, 1) @colr",
            "@rsut(a::B)",
        ] {
            let found = on_a_field(comment);
            assert!(
                found.len() == 1 && found[0].contains("is not an annotation"),
                "{comment}: {found:?}"
            );
        }
    }

    #[test]
    fn arguments_without_their_brackets_are_told() {
        for comment in [
            "@range 0 10",
            "@range (0, 10)",
            "@range[0, 1]",
            "metres @default: 3",
            "@default",
            "@rust Foo",
        ] {
            let found = on_a_field(comment);
            assert!(
                found.len() == 1 && found[0].contains("without brackets"),
                "{comment}: {found:?}"
            );
        }
    }

    #[test]
    fn a_reserved_name_is_told() {
        assert_eq!(
            on_a_field("@range(1, 9) @log @step(2)"),
            ["`@log` does nothing yet", "`@step` does nothing yet"]
        );
    }

    #[test]
    fn an_annotation_that_nothing_takes_is_told() {
        assert_eq!(
            warnings("const GAIN = 1.0; // @range(0, 2)"),
            ["`@range` does nothing here"]
        );
        assert_eq!(
            warnings("fn f() {\n// @show\nlet a = 1;\n}"),
            ["`@show` does nothing here"]
        );
    }

    #[test]
    fn prose_doc_tags_and_old_attributes_are_left_alone() {
        let comments = [
            "@range(0, 1) @default(1) @color",
            "thanks to @colors and ann@range.org",
            "the @range of this is wide, see `@rnage(0, 1)`",
            "@param gain how loud @returns nothing",
            "@label this as you like",
            "@size(16) @align(16) @location(0) @stage(fragment) @must_use",
            "@slow",
        ];
        for comment in comments {
            assert_eq!(on_a_field(comment), [""; 0], "{comment}");
        }
    }
}
