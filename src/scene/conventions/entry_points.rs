//! What the names of entry points say: which is the main one, which belong together,
//! and which run only once.

use super::words::Words;
use crate::layout::words;

/// These words say only which stage an entry point is.
pub(super) const STAGE_WORDS: &[&str] = &[
    "vs", "fs", "cs", "vert", "frag", "vertex", "fragment", "main",
];

/// A compute stage with one of these words runs once, and not in every frame.
#[rustfmt::skip]
pub(super) const SET_UP_WORDS: &[&str] = &[
    "init", "initial", "initialize", "initialise", "initialization", "initialisation",
    "setup", "seed",
];

/// Whether the name says nothing but the stage, as `fs_main` does.
pub fn is_main(name: &str) -> bool {
    own_words(name).is_empty()
}

/// Whether the names differ only in the stage, as `vs_sky` and `fs_sky` do.
pub fn belong_together(vertex_name: &str, fragment_name: &str) -> bool {
    own_words(vertex_name) == own_words(fragment_name)
}

pub fn sets_up(compute_name: &str) -> bool {
    Words::of(compute_name).has_any(SET_UP_WORDS)
}

fn own_words(name: &str) -> Vec<String> {
    let mut words = words(name);
    words.retain(|word| !STAGE_WORDS.contains(&word.as_str()));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_of_stage_words_alone_is_the_main_one() {
        assert!(is_main("fragmentMain"));
        assert!(!is_main("fs_blur"));
    }

    #[test]
    fn stages_belong_together_by_their_other_words() {
        assert!(belong_together("vs_sky", "skyFragment"));
        assert!(!belong_together("vs_sky", "fs_main"));
    }

    #[test]
    fn only_a_whole_word_says_that_a_stage_sets_up() {
        assert!(sets_up("cs_initialize"));
        assert!(!sets_up("roll_initiative"));
    }
}
