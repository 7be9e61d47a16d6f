//! Holds docs/names.md to the tables: each section lists all their names, and no others.

use std::collections::BTreeSet;

use super::uniforms::{KEYS, table};
use super::{buffers, defaults, entry_points, fragment_inputs, textures, vertex_inputs, words};

const PAGE: &str = include_str!("../../../docs/names.md");

/// The names in backticks in the first column of the table under a heading.
fn names_under(heading: &str) -> BTreeSet<&'static str> {
    let mut sections = PAGE.split("\n## ");
    let section = sections.find(|section| section.lines().next() == Some(heading));
    let section = section.unwrap_or_else(|| panic!("the page has no section {heading:?}"));
    let rows = section.lines().filter_map(|line| line.strip_prefix('|'));
    let first_cells = rows.filter_map(|row| row.split('|').next());
    first_cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .collect()
}

#[track_caller]
fn assert_lists(heading: &str, tables: &[&[&str]]) {
    let in_code: BTreeSet<&str> = tables.concat().into_iter().collect();
    let in_page = names_under(heading);
    let missing: Vec<_> = in_code.difference(&in_page).collect();
    assert!(
        missing.is_empty(),
        "add {missing:?} to {heading:?} in docs/names.md"
    );
    let stale: Vec<_> = in_page.difference(&in_code).collect();
    assert!(
        stale.is_empty(),
        "remove {stale:?} from {heading:?} in docs/names.md"
    );
}

/// The names in a table whose rows each start with one.
fn first_column<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
    table.iter().map(|(name, _)| *name).collect()
}

/// The names in a table whose rows each end with some.
fn last_column<T>(table: &[(T, &[&'static str])]) -> Vec<&'static str> {
    table
        .iter()
        .flat_map(|(_, names)| *names)
        .copied()
        .collect()
}

#[test]
fn the_page_lists_the_names_of_fields() {
    let names: Vec<&[&str]> = table::NAMES.iter().map(|(_, _, names)| *names).collect();
    assert_lists("Uniform fields", &names);
    let keys = KEYS.map(|key| format!("key_{key}"));
    assert_lists("Keys", &[&keys.each_ref().map(String::as_str)]);
    assert_lists("Longer spellings", &[&first_column(table::SPELLINGS)]);
    assert_lists("Ambiguous field names", &[&first_column(table::AMBIGUOUS)]);
}

#[test]
fn the_page_lists_the_names_of_holders() {
    assert_lists(
        "Structs that lend their name",
        &[
            table::LIGHT_HOLDERS,
            table::SHADOW_HOLDERS,
            table::CAMERA_HOLDERS,
            &[table::CAMERA_FIRST_WORD],
        ],
    );
    assert_lists(
        "Matrices that take their holder's name",
        &[table::BARE_MATRICES],
    );
    assert_lists("General struct names", &[table::GENERAL_HOLDERS]);
}

#[test]
fn the_page_lists_the_words_of_defaults() {
    assert_lists("Checkboxes", &[defaults::SWITCHES]);
    assert_lists("Colours", &[defaults::COLORS]);
    let scalars = first_column(defaults::USUAL_SCALARS);
    assert_lists(
        "Default values",
        &[defaults::FACTORS, &scalars, defaults::QUATERNIONS],
    );
    assert_lists("Buffers", &[buffers::OF_LIGHTS, buffers::OF_INSTANCES]);
}

#[test]
fn the_page_lists_the_words_of_stage_inputs() {
    use vertex_inputs::*;
    assert_lists(
        "Vertex inputs",
        &[&last_column(ATTRIBUTES), &last_column(LAST_WORDS)],
    );
    assert_lists("Instance inputs", &[OF_INSTANCE, OFFSETS, MODELS, COLUMNS]);
    assert_lists(
        "Other words in vertex inputs",
        &[SECOND_SET, EARLIER, WEIGHTS],
    );
    assert_lists(
        "Fragment inputs",
        &[
            fragment_inputs::PICTURE_UV,
            fragment_inputs::CLIP,
            &[fragment_inputs::PLAYGROUND_NAME],
            COLOR,
        ],
    );
}

#[test]
fn the_page_lists_the_words_of_textures() {
    let maps = last_column(textures::MAPS);
    assert_lists(
        "Material maps",
        &[&maps, &[textures::NORMAL_FIRST_WORD], textures::EMPTY_WORDS],
    );
    assert_lists("Textures that hold data", &[textures::DATA]);
    assert_lists("Feedback textures", &[textures::FEEDBACK]);
}

#[test]
fn the_page_lists_the_words_of_entry_points() {
    assert_lists("Entry points", &[entry_points::STAGE_WORDS]);
    assert_lists(
        "Compute stages that run once",
        &[entry_points::SET_UP_WORDS],
    );
}

#[test]
fn the_page_lists_the_words_that_may_be_joined() {
    assert_lists(
        "Words that may be joined",
        &[words::OFTEN_JOINED, words::NEVER_SPLIT],
    );
}
