//! Finds the name that the user meant by a misspelt one.

use std::collections::BTreeSet;

use super::{Diagnostic, Edit, list};
use crate::source::Span;

/// A name is suggested if its Jaro-Winkler similarity to the word is above this.
const LEAST_SIMILARITY: f64 = 0.78;

/// [`close_names`] allows one typo for this many letters, and at most [`MOST_TYPOS`].
const LETTERS_PER_TYPO: usize = 4;
const MOST_TYPOS: usize = 2;

impl Diagnostic {
    /// Adds help for an unknown `word`. The help suggests the most similar of the `known`
    /// names, or lists them all if none is similar.
    ///
    /// Call this after [`at`](Self::at). If the first label is exactly the word, with or
    /// without quotes, a suggestion comes with the edit that replaces the word.
    pub(crate) fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let lowercase = word.to_lowercase();
        let similarity = |name: &str| strsim::jaro_winkler(&lowercase, &name.to_lowercase());
        let nearest = known
            .iter()
            .max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
        let Some(nearest) = nearest else {
            return self;
        };
        if similarity(nearest) <= LEAST_SIMILARITY {
            return self.help(format!("the choices are {}", list(&known)));
        }
        let edits = match self.labelled_word(word) {
            // Any other name might need quotes or escapes.
            Some(span) if is_identifier(nearest) => vec![Edit::replace(span, *nearest)],
            _ => vec![],
        };
        self.fix(format!("did you mean `{nearest}`?"), edits)
    }

    /// The span of `word`, if the first label holds nothing else but quotes.
    fn labelled_word(&self, word: &str) -> Option<Span> {
        let span = &self.labels.first()?.span;
        if span.text() == word {
            return Some(span.clone());
        }
        let unquoted = span.text().strip_prefix('"')?.strip_suffix('"')?;
        if unquoted != word {
            return None;
        }
        Some(span.source.span(span.range.start + 1..span.range.end - 1))
    }
}

fn is_identifier(name: &str) -> bool {
    !name.starts_with(char::is_numeric) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// The names that are a typo or two away from `word`, the nearest first. A typo is a
/// letter that is missing, extra or wrong, or two letters that are swapped.
pub fn close_names<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let length = word.chars().count();
    let most_typos = (length / LETTERS_PER_TYPO).min(MOST_TYPOS);
    let mut close = BTreeSet::new();
    for name in known {
        // The lengths rule out most names, and are far cheaper than the distance.
        if name.chars().count().abs_diff(length) > most_typos {
            continue;
        }
        let typos = strsim::damerau_levenshtein(word, name);
        if (1..=most_typos).contains(&typos) {
            close.insert((typos, name));
        }
    }
    close.into_iter().map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::{Code, Fix};
    use crate::source::Source;

    /// The help for `word`, in a diagnostic whose label is `labelled` in `text`.
    fn suggestion(text: &str, labelled: &str, word: &str, known: &[&str]) -> Fix {
        let start = text.find(labelled).unwrap();
        let span = Source::new("s.ron", text).span(start..start + labelled.len());
        let diagnostic = Diagnostic::error(Code::ConfigKey, "unknown")
            .at(span, "")
            .suggest(word, known.iter().copied());
        diagnostic.fixes().next().unwrap().clone()
    }

    fn applied(fix: &Fix) -> String {
        let text = fix.apply_to("s.ron".as_ref()).unwrap();
        ron::from_str::<ron::Value>(&text).unwrap();
        text
    }

    #[test]
    fn a_suggestion_replaces_the_labelled_word() {
        let fix = suggestion("(ambeint: 1)", "ambeint", "ambeint", &["ambient", "mesh"]);
        assert_eq!(fix.advice, "did you mean `ambient`?");
        assert_eq!(applied(&fix), "(ambient: 1)");
    }

    #[test]
    fn a_suggestion_keeps_the_quotes() {
        let fix = suggestion(r#"(onto: "scnee")"#, r#""scnee""#, "scnee", &["scene"]);
        assert_eq!(applied(&fix), r#"(onto: "scene")"#);
    }

    #[test]
    fn a_label_that_holds_more_than_the_word_gets_no_edit() {
        let fix = suggestion("a.wgsl:mian", "a.wgsl:mian", "mian", &["main"]);
        assert_eq!(fix.advice, "did you mean `main`?");
        assert_eq!(fix.edits, []);
    }

    #[test]
    fn a_name_that_might_need_quotes_gets_no_edit() {
        let fix = suggestion("(blur_2: 1)", "blur_2", "blur_2", &["blur 2"]);
        assert_eq!(fix.advice, "did you mean `blur 2`?");
        assert_eq!(fix.edits, []);
    }

    #[test]
    fn without_a_similar_name_all_are_listed() {
        let fix = suggestion("(zzz: 1)", "zzz", "zzz", &["ambient", "mesh"]);
        assert_eq!(fix.advice, "the choices are `ambient` and `mesh`");
        assert_eq!(fix.edits, []);
    }

    #[test]
    fn close_names_come_nearest_first() {
        let close = close_names("distanse", ["distant", "distance", "length"]);
        assert_eq!(close, ["distance", "distant"]);
        let close = close_names("distanse", ["distaff", "distances", "distanser"]);
        assert_eq!(close, ["distanser", "distances"]);
    }

    #[test]
    fn a_very_short_word_is_close_to_nothing() {
        assert_eq!(close_names("sim", ["sin"]), [""; 0]);
    }
}
