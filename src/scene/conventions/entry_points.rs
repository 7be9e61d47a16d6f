//! Which entry point is the main one, which vertex stage goes with a fragment stage, and
//! which compute stages run only once.

use super::Guess;
use super::fragment_inputs::{FragmentInputs, f32_components};
use super::words::Words;
use crate::layout::words;
use crate::shader::{Entry, Shader, StageKind};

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

/// The entry points of one kind, in the order of the file.
pub fn of_kind(shader: &Shader, kind: StageKind) -> impl Iterator<Item = &Entry> {
    let entries = shader.entries.iter();
    entries.filter(move |entry| entry.kind == kind)
}

/// The entry point that runs if the config names none. A name such as `fs_main` counts
/// most, then having an output, and then being the first in the file.
pub fn main_entry(shader: &Shader, kind: StageKind) -> Option<&Entry> {
    of_kind(shader, kind).min_by_key(|entry| {
        let has_own_name = !is_main(&entry.name);
        (has_own_name, entry.outputs.is_empty())
    })
}

/// The guess behind drawing only this fragment stage, if the shader has others.
pub fn guess_behind(drawn: &Entry, shader: &Shader) -> Option<Guess> {
    let others: Vec<String> = of_kind(shader, StageKind::Fragment)
        .filter(|entry| entry.name != drawn.name)
        .map(|entry| entry.name.clone())
        .collect();
    if others.is_empty() {
        return None;
    }
    let drawn = drawn.name.clone();
    Some(Guess::DrawnStage { drawn, others })
}

/// The shader's best vertex stage for a fragment stage. It counts most that the stage `fits`,
/// then that the names belong together, and then that it has few outputs.
pub fn vertex_stage_for<'a>(
    fragment: &Entry,
    shader: &'a Shader,
    fits: impl Fn(&Entry) -> bool,
) -> Option<&'a Entry> {
    of_kind(shader, StageKind::Vertex).min_by_key(|vertex| {
        let has_other_name = !belong_together(&vertex.name, &fragment.name);
        (!fits(vertex), has_other_name, vertex.outputs.len())
    })
}

/// Whether a fragment stage in a list of passes is a post-processing effect. It then covers
/// the picture, and does not run with `vertex`, which is the best that its file has.
pub fn is_effect(fragment: &Entry, vertex: &Entry) -> bool {
    let mut inputs = fragment.inputs.iter();
    let reads_only_uvs =
        inputs.all(|input| f32_components(input) == 2) && FragmentInputs::of(fragment).is_ok();
    reads_only_uvs && !belong_together(&vertex.name, &fragment.name)
}

/// Whether the name says nothing but the stage, as `fs_main` does.
fn is_main(name: &str) -> bool {
    own_words(name).is_empty()
}

/// Whether the names differ only in the stage, as `vs_sky` and `fs_sky` do.
fn belong_together(vertex_name: &str, fragment_name: &str) -> bool {
    own_words(vertex_name) == own_words(fragment_name)
}

/// Whether the name says that the stage runs only once.
pub fn sets_up(compute_name: &str) -> bool {
    Words::of(compute_name).has_any(SET_UP_WORDS)
}

/// The words of a name, without those that say which stage it is.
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
