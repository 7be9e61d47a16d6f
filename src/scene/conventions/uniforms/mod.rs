//! What a field of a buffer means, by its name, its type and its holder.

mod meaning;
pub(super) mod table;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use meaning::{Input, KEYS, Meaning, SceneValue};

use super::Guess;
use super::words::Words;
use crate::layout::{Layout, Shape, plain, words};
use table::Takes;

/// The struct that a field is in. For `camera.view`, its name is `camera`.
#[derive(Clone, Copy, Debug)]
pub struct Holder<'a> {
    /// The name of the variable or field that is the struct.
    pub name: &'a str,
    pub type_name: &'a str,
}

/// What a field means. A variable that is in no struct has no `holder`.
pub fn meaning(holder: Option<Holder>, field: &str, layout: &Layout) -> Option<Meaning> {
    let is_matrix = accepts(Takes::Matrix, layout);
    let name = simplify(field, is_matrix);
    let prefixes: Vec<String> = holder
        .iter()
        .flat_map(|holder| [holder.name, holder.type_name])
        .filter_map(|holder_name| prefix_from(holder_name, is_matrix))
        .collect();

    // The holder goes first, so that `light.view_proj` is not the camera's.
    for prefix in &prefixes {
        let joined = format!("{prefix}{name}");
        if let Some(meaning) = look_up(&joined, layout)
            && !table::NEVER_JOINED
                .iter()
                .any(|whole| plain(whole) == joined)
        {
            return Some(meaning);
        }
    }
    if let Some(meaning) = look_up(&name, layout) {
        return Some(meaning);
    }
    if table::BARE_MATRICES.contains(&plain(field).as_str()) {
        return prefixes.iter().find_map(|prefix| look_up(prefix, layout));
    }
    None
}

/// Whether a field with this meaning is the user's own after all if it has a `// @range`,
/// which asks for a slider.
pub fn yields_to_range(meaning: Meaning) -> bool {
    matches!(meaning, Meaning::Live(_) | Meaning::LiveWithModel(_))
}

/// Whether a field with this meaning is the user's own after all if it is in an array. The
/// elements are things in the scene, and a particle's `time` is not the clock.
pub fn yields_in_array(meaning: Meaning, layout: &Layout) -> bool {
    matches!(meaning, Meaning::Live(_)) && !matches!(layout.shape, Shape::Matrix { .. })
}

/// The guess behind a field's [`meaning`], if its name could also describe the holder.
pub fn guess_behind(holder: Option<Holder>, field: &str) -> Option<Guess> {
    let holder = holder?;
    let is_general = |name: &str| Words::of(name).has_any(table::GENERAL_HOLDERS);
    if is_general(holder.name) || is_general(holder.type_name) {
        return None;
    }
    let field = plain(field);
    let (_, input) = table::AMBIGUOUS.iter().find(|(name, _)| *name == field)?;
    Some(Guess::AmbiguousName(*input))
}

/// The table, by each name as [`simplify`] gives it. A name may have a meaning for each
/// type: `keys` is the arrow keys for a vector, and `key_s` for a scalar.
static BY_NAME: LazyLock<HashMap<String, Vec<(Meaning, Takes)>>> = LazyLock::new(|| {
    let mut by_name: HashMap<String, Vec<_>> = HashMap::new();
    for (meaning, takes, names) in table::NAMES {
        for name in *names {
            by_name
                .entry(plain(name))
                .or_default()
                .push((*meaning, *takes));
        }
    }
    for (index, key) in (0..).zip(KEYS) {
        let row = (Meaning::Live(Input::Key(index)), Takes::Scalar);
        by_name.entry(format!("key{key}")).or_default().push(row);
    }
    by_name
});

fn look_up(simplified_name: &str, layout: &Layout) -> Option<Meaning> {
    let mut rows = BY_NAME.get(simplified_name)?.iter();
    let (meaning, _) = rows.find(|(_, takes)| accepts(*takes, layout))?;
    Some(*meaning)
}

fn accepts(takes: Takes, layout: &Layout) -> bool {
    match layout.shape {
        Shape::Scalar(_) => matches!(takes, Takes::Scalar | Takes::ScalarOrVector),
        Shape::Vector { .. } => matches!(takes, Takes::Vector | Takes::ScalarOrVector),
        Shape::Matrix { columns, rows, .. } => takes == Takes::Matrix && columns >= 3 && rows >= 3,
        _ => false,
    }
}

/// One form for all spellings of a name: `u_viewProjectionMatrix` becomes `viewproj`.
fn simplify(name: &str, is_matrix: bool) -> String {
    let mut words = words(name);
    if words.len() > 1 && words[0] == "u" {
        words.remove(0);
    }
    let mut name = words.concat();
    for (other, usual) in table::SPELLINGS {
        name = name.replace(other, usual);
    }
    if is_matrix
        && let Some(bare) = table::MATRIX_ENDINGS
            .iter()
            .find_map(|end| name.strip_suffix(end))
        && !bare.is_empty()
    {
        return bare.into();
    }
    name
}

/// The word that a holder puts before the names of its fields: `main_cam.pos` is looked
/// up as `camera_pos`.
fn prefix_from(holder_name: &str, is_matrix: bool) -> Option<String> {
    let words = Words::of(holder_name);
    if words.has_any(table::LIGHT_HOLDERS) || (is_matrix && words.has_any(table::SHADOW_HOLDERS)) {
        return Some("light".into());
    }
    if words.has_any(table::CAMERA_HOLDERS) || words.starts_with(table::CAMERA_FIRST_WORD) {
        return Some("camera".into());
    }
    let prefix = simplify(holder_name, is_matrix);
    // A single letter is no word: `d.t` is not `dt`.
    (prefix.len() > 1).then_some(prefix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::Scalar;

    fn holder(name: &str) -> Option<Holder<'_>> {
        Some(Holder {
            name,
            type_name: "T",
        })
    }

    fn of_vector(holder_name: &str, field: &str) -> Option<Meaning> {
        meaning(holder(holder_name), field, &Layout::vector(Scalar::F32, 3))
    }

    fn of_matrix(holder_name: &str, field: &str) -> Option<Meaning> {
        meaning(
            holder(holder_name),
            field,
            &Layout::matrix(Scalar::F32, 4, 4),
        )
    }

    #[test]
    fn the_key_s_is_not_the_arrow_keys() {
        let found = meaning(None, "key_s", &Layout::scalar(Scalar::F32));
        assert_eq!(found.unwrap().describe(), "the key `s`");
    }

    #[test]
    fn each_name_in_the_table_can_be_found() {
        for (expected, takes, names) in table::NAMES {
            let layout = match takes {
                Takes::Scalar | Takes::ScalarOrVector => Layout::scalar(Scalar::F32),
                Takes::Vector => Layout::vector(Scalar::F32, 3),
                Takes::Matrix => Layout::matrix(Scalar::F32, 4, 4),
            };
            for name in *names {
                assert_eq!(meaning(None, name, &layout), Some(*expected), "{name}");
            }
        }
    }

    #[test]
    fn a_name_counts_in_any_spelling() {
        let found = of_matrix("g", "u_viewProjectionMatrix");
        assert_eq!(found, Some(Meaning::Live(Input::ViewProjection)));
    }

    #[test]
    fn a_name_counts_only_for_a_type_that_can_take_the_value() {
        assert_eq!(of_vector("g", "time"), None);
    }

    #[test]
    fn a_holder_lends_its_word_to_its_fields() {
        let light_color = Meaning::Scene(SceneValue::LightColor);
        assert_eq!(of_vector("point_light", "colour"), Some(light_color));
        assert_eq!(of_vector("sun", "color"), Some(light_color));
        assert_eq!(of_vector("mainCam", "pos"), Some(Meaning::Live(Input::Eye)));
    }

    #[test]
    fn a_part_of_a_holders_word_lends_nothing() {
        for name in [
            "highlight",
            "flight",
            "sunset",
            "campfire",
            "webcam",
            "viewport",
        ] {
            assert_eq!(of_vector(name, "color"), None, "{name}");
            assert_eq!(of_vector(name, "position"), None, "{name}");
        }
    }

    #[test]
    fn a_bare_matrix_is_its_holders() {
        let found = of_matrix("camera", "matrix");
        assert_eq!(found, Some(Meaning::Live(Input::ViewProjection)));
    }

    #[test]
    fn a_shadow_has_its_lights_matrix_and_not_its_colour() {
        let light_matrix = Meaning::Scene(SceneValue::LightViewProjection);
        assert_eq!(of_matrix("shadow", "view_proj"), Some(light_matrix));
        assert_eq!(of_vector("shadow", "color"), None);
    }

    #[test]
    fn the_time_of_a_frame_is_the_clock_and_frame_time_is_its_duration() {
        let scalar = Layout::scalar(Scalar::F32);
        assert_eq!(
            meaning(holder("frame"), "time", &scalar),
            Some(Meaning::Live(Input::Time))
        );
        assert_eq!(
            meaning(holder("u"), "frame_time", &scalar),
            Some(Meaning::Live(Input::Delta))
        );
    }

    #[test]
    fn letters_do_not_join_into_a_name() {
        let scalar = Layout::scalar(Scalar::F32);
        assert_eq!(
            meaning(holder("d"), "t", &scalar),
            Some(Meaning::Live(Input::Time))
        );
        assert_eq!(meaning(None, "far_mat", &scalar), None);
    }

    #[test]
    fn a_plain_word_in_a_thing_of_its_own_is_a_guess() {
        let guess = Guess::AmbiguousName(Input::Far);
        assert_eq!(guess_behind(holder("fog"), "far"), Some(guess));
        assert_eq!(guess_behind(holder("globals"), "far"), None);
        assert_eq!(guess_behind(holder("fog"), "time"), None);
    }
}
