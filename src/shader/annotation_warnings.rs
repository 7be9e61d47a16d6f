//! Warns of annotations that do nothing: misspelt, malformed or misplaced ones.
//!
//! Comments are also full of prose, doc tags and attributes that are commented out, so an
//! `@word` gets a warning only if it is written as an annotation would be.

use std::collections::HashSet;

use super::syntax::{Annotation, Comment, Keyword, Outline, needs_arguments};
use crate::diagnostic::{Code, Diagnostic, Edit, FirstWarnings};

/// An annotation that wgslive understands.
struct Known {
    name: &'static str,
    example: &'static str,
}

const KNOWN: [Known; 5] = [
    Known {
        name: "range",
        example: "@range(0, 1)",
    },
    Known {
        name: "default",
        example: "@default(0.5)",
    },
    Known {
        name: "rust",
        example: "@rust(path::Type)",
    },
    Known {
        name: "color",
        example: "@color",
    },
    Known {
        name: "show",
        example: "@show",
    },
];

/// The annotations that a field or a variable takes.
const FOR_VALUES: [&str; 3] = ["range", "default", "color"];

/// Names that other tools have, and that wgslive keeps for later.
const RESERVED: [&str; 4] = ["log", "enum", "label", "step"];

/// Ordinary words that are one typo away from an annotation.
const ORDINARY_WORDS: [&str; 8] = [
    "slow", "how", "snow", "shown", "must", "just", "trust", "colon",
];

/// A name of up to this many letters is recognised with one typo, and a longer name with
/// two.
const LONGEST_SHORT_NAME: usize = 5;

/// The warnings about the annotations in one file.
pub fn annotation_warnings(outline: &Outline) -> Vec<Diagnostic> {
    if outline.comments.is_empty() {
        return vec![];
    }
    let in_use = annotations_in_use(outline);
    let mut warnings = FirstWarnings::default();
    for comment in outline.comments.iter() {
        for candidate in candidates(outline, comment) {
            if let Some(warning) = candidate.warning(&in_use) {
                warnings.add(|| warning);
            }
        }
    }
    warnings.finish("annotations in this file do nothing")
}

/// The offsets of the annotations that a field, a variable or a struct takes.
fn annotations_in_use(outline: &Outline) -> HashSet<usize> {
    let text = &outline.source.text;
    let mut in_use = HashSet::new();
    let mut take = |offset: usize, names: &[&str]| {
        for name in names {
            if let Some(annotation) = outline.comments.annotation(text, offset, name) {
                in_use.insert(annotation.start());
            }
        }
    };
    for declaration in &outline.declarations {
        match declaration.keyword {
            Keyword::Struct => take(declaration.name.start, &["rust"]),
            Keyword::Var => take(declaration.name.start, &FOR_VALUES),
            _ => {}
        }
        for member in &declaration.members {
            take(member.name.start, &FOR_VALUES);
        }
    }
    in_use
}

/// An `@word` that may be meant as an annotation, and what stands round it.
struct Candidate<'a> {
    outline: &'a Outline,
    annotation: &'a Annotation,
    /// Whether it starts the comment or follows another annotation, with no prose
    /// between.
    is_leading: bool,
    /// The text after it, up to the end of the line or the next `@`.
    following_text: &'a str,
    /// Whether code stands before the comment on its line.
    is_beside_code: bool,
}

fn candidates<'a>(outline: &'a Outline, comment: &'a Comment) -> Vec<Candidate<'a>> {
    let text = &outline.source.text;
    let is_beside_code = !outline.comments.starts_its_line(text, comment);
    let mut candidates = vec![];
    let mut previous_end = comment.range.start;
    for annotation in &comment.annotations {
        let start = annotation.start();
        let is_in_arguments = start < previous_end;
        let is_in_email_address = text[..start].ends_with(char::is_alphanumeric);
        if is_in_arguments || is_in_email_address {
            continue;
        }
        let is_filler = |c: char| c.is_whitespace() || "/*!,".contains(c);
        let is_leading = text[previous_end..start].chars().all(is_filler);
        let rest = &text[annotation.arguments.end..comment.range.end];
        let following_text = rest.split(['\n', '@']).next().unwrap_or_default();
        candidates.push(Candidate {
            outline,
            annotation,
            is_leading,
            following_text: following_text.trim_end_matches("*/").trim(),
            is_beside_code,
        });
        previous_end = annotation.arguments.end;
    }
    candidates
}

impl Candidate<'_> {
    fn warning(&self, in_use: &HashSet<usize>) -> Option<Diagnostic> {
        if let Some(known) = KNOWN.iter().find(|known| known.name == self.name()) {
            self.malformed(known).or_else(|| self.misplaced(in_use))
        } else if RESERVED.contains(&self.name()) {
            self.reserved()
        } else {
            self.misspelt()
        }
    }

    fn malformed(&self, known: &Known) -> Option<Diagnostic> {
        let lacks_arguments = needs_arguments(known.name) && !self.annotation.has_arguments();
        let is_meant = self.stands_alone() || self.has_loose_arguments();
        if !lacks_arguments || !is_meant {
            return None;
        }
        let warning = self.warn("does nothing without brackets right after its name");
        Some(warning.help(format!("write it as in `{}`", known.example)))
    }

    fn misplaced(&self, in_use: &HashSet<usize>) -> Option<Diagnostic> {
        let is_meant = self.stands_alone() || (self.is_leading && self.annotation.has_arguments());
        let is_misplaced = match self.name() {
            "show" => !self.is_beside_code,
            _ => self.is_beside_code && !in_use.contains(&self.annotation.start()),
        };
        if !is_meant || !is_misplaced {
            return None;
        }
        let help = match self.name() {
            "show" => "put it at the end of a `let` or `var` line",
            "rust" => "put it on the line of a struct's name, or above it",
            _ => "put it once on the line of a struct's field or of a `var<uniform>`, or above it",
        };
        Some(self.warn("does nothing here").help(help))
    }

    fn reserved(&self) -> Option<Diagnostic> {
        if !self.annotation.has_arguments() && !self.stands_alone() {
            return None;
        }
        let help = "remove it; a field takes `@range`, `@default` and `@color`";
        Some(self.warn("does nothing yet").help(help))
    }

    fn misspelt(&self) -> Option<Diagnostic> {
        let mut known_names = KNOWN.iter().map(|known| known.name);
        let meant = known_names.find(|known| is_typo_for(self.name(), known))?;
        let is_written_as_annotation = if needs_arguments(meant) {
            self.annotation.has_arguments()
        } else {
            self.stands_alone()
        };
        if !is_written_as_annotation {
            return None;
        }
        let edit = Edit::replace(self.outline.span(&self.annotation.name), meant);
        let warning = self.warn("is not an annotation, and does nothing");
        Some(warning.fix(format!("did you mean `@{meant}`?"), vec![edit]))
    }

    fn name(&self) -> &str {
        self.outline.text(&self.annotation.name)
    }

    /// Whether there is no prose on either side.
    fn stands_alone(&self) -> bool {
        self.is_leading && self.following_text.is_empty()
    }

    /// Whether values follow, though not in round brackets, as in `@range 0 10`.
    fn has_loose_arguments(&self) -> bool {
        let values = self.following_text.trim_start_matches([':', '=', ' ']);
        let starts_like_a_value =
            values.starts_with(|c: char| c.is_ascii_digit() || "([{-#\"".contains(c));
        let is_one_word = !values.is_empty() && !values.contains(' ');
        if self.is_leading {
            starts_like_a_value || is_one_word
        } else {
            starts_like_a_value && self.is_beside_code
        }
    }

    /// A warning whose message is the annotation's name, followed by `complaint`.
    fn warn(&self, complaint: &str) -> Diagnostic {
        let message = format!("`@{}` {complaint}", self.name());
        let range = self.annotation.start()..self.annotation.name.end;
        Diagnostic::warning(Code::Annotation, message).at(self.outline.span(&range), "")
    }
}

fn is_typo_for(written: &str, known: &str) -> bool {
    let written = written.to_lowercase();
    let most_typos = if known.len() > LONGEST_SHORT_NAME {
        2
    } else {
        1
    };
    !ORDINARY_WORDS.contains(&written.as_str())
        && strsim::damerau_levenshtein(&written, known) <= most_typos
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn warnings(text: &str) -> Vec<String> {
        annotation_warnings(&Outline::of(&Source::new("s.wgsl", text)))
            .into_iter()
            .map(|warning| warning.message)
            .collect()
    }

    fn on_a_field(comment: &str) -> Vec<String> {
        warnings(&format!("struct S {{\n    gain: f32, // {comment}\n}}"))
    }

    #[test]
    fn a_typo_in_the_name_is_reported() {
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
    fn the_fix_for_a_typo_makes_the_annotation_work() {
        let source = Source::new("s.wgsl", "struct S { gain: f32, // @defualt(2)\n}");
        let warning = annotation_warnings(&Outline::of(&source)).remove(0);
        let fix = warning.fixes().next().unwrap();
        let mended = fix.apply_to(&source.path).unwrap();
        assert_eq!(mended, "struct S { gain: f32, // @default(2)\n}");
        assert_eq!(warnings(&mended), [""; 0]);
    }

    #[test]
    fn arguments_without_their_brackets_are_reported() {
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
    fn a_reserved_name_is_reported() {
        assert_eq!(
            on_a_field("@range(1, 9) @log @step(2)"),
            ["`@log` does nothing yet", "`@step` does nothing yet"]
        );
    }

    #[test]
    fn an_annotation_that_nothing_takes_is_reported() {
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
