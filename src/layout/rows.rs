//! Which field of a WGSL struct belongs to which field of a Rust struct.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use super::{Field, Layout, is_padding, plain, spelt_out, without_type_word};

/// One line in a table of both structs: a WGSL field and its *partner*, which is the Rust
/// field that belongs to it. At least one of the two is there.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub wgsl: Option<&'a Field>,
    pub rust: Option<&'a Field>,
    /// The two are partners by their names, and not merely by their offsets.
    pub by_name: bool,
}

impl<'a> Row<'a> {
    /// The WGSL field and the Rust field, if the row has both.
    pub fn both(&self) -> Option<(&'a Field, &'a Field)> {
        self.wgsl.zip(self.rust)
    }

    /// Whether the row has two fields at different offsets.
    pub(super) fn is_moved(&self) -> bool {
        self.both()
            .is_some_and(|(wgsl, rust)| wgsl.offset != rust.offset)
    }

    /// The offset of the WGSL field, or else that of the Rust field.
    pub(super) fn offset(&self) -> u64 {
        self.wgsl.or(self.rust).map_or(0, |field| field.offset)
    }
}

/// All fields of both structs, in the order of their offsets.
pub fn rows<'a>(wgsl: &'a Layout, rust: &'a Layout) -> Vec<Row<'a>> {
    let mut matching = Matching::by_name(wgsl, rust);
    let by_name: Vec<bool> = matching.partners.iter().map(Option::is_some).collect();
    if by_name.contains(&false) {
        matching.pair_by(|field| Some((field.offset, field.is_padding())));
    }

    let mut rows = vec![];
    for (index, field) in wgsl.fields().iter().enumerate() {
        rows.push(Row {
            wgsl: Some(field),
            rust: matching.partners[index].map(|partner| &rust.fields()[partner]),
            by_name: by_name[index],
        });
    }
    for (field, is_taken) in rust.fields().iter().zip(matching.is_taken) {
        if !is_taken {
            rows.push(Row {
                wgsl: None,
                rust: Some(field),
                by_name: false,
            });
        }
    }
    rows.sort_by_key(|row| (row.offset(), row.wgsl.is_some()));
    rows
}

/// For each WGSL field, the index of the Rust field that has its name in some spelling.
pub(super) fn partners_by_name(wgsl: &Layout, rust: &Layout) -> Vec<Option<usize>> {
    Matching::by_name(wgsl, rust).partners
}

/// The partners that have been found so far. A field with no partner yet is *free*.
struct Matching<'a> {
    wgsl: &'a Layout,
    rust: &'a Layout,
    /// For each WGSL field, the index of its partner.
    partners: Vec<Option<usize>>,
    /// For each Rust field, whether it is a partner already.
    is_taken: Vec<bool>,
}

/// A WGSL field and a Rust field, by their indices.
#[derive(Clone, Copy)]
struct IndexPair {
    wgsl: usize,
    rust: usize,
}

impl<'a> Matching<'a> {
    /// Pairs the fields by their names, with the surest kinds of likeness first.
    fn by_name(wgsl: &'a Layout, rust: &'a Layout) -> Self {
        let mut matching = Self {
            wgsl,
            rust,
            partners: vec![None; wgsl.fields().len()],
            is_taken: vec![false; rust.fields().len()],
        };
        matching.pair_data_by(|field| field.name.clone());
        if matching.is_complete() {
            return matching;
        }
        matching.pair_data_by(|field| plain(&field.name));
        matching.pair_data_by(|field| (spelt_out(&field.name), field.offset));
        matching.pair_data_by(|field| spelt_out(&field.name));
        matching.pair_data_by(|field| (without_type_word(&field.name), field.layout.size));
        matching.pair_similar_names_that_changed_places();
        matching
    }

    /// Whether each WGSL field that holds data has a partner.
    fn is_complete(&self) -> bool {
        let mut fields = self.wgsl.fields().iter().zip(&self.partners);
        fields.all(|(field, partner)| partner.is_some() || field.is_padding())
    }

    /// Pairs the free fields that have the same key. A field with no key stays free.
    fn pair_by<K: Hash + Eq>(&mut self, key_of: impl Fn(&Field) -> Option<K>) {
        let mut free_in_rust = HashMap::<K, Vec<usize>>::new();
        // The lists are in reverse, so that `pop` gives the first field.
        for (index, field) in self.rust.fields().iter().enumerate().rev() {
            if !self.is_taken[index]
                && let Some(key) = key_of(field)
            {
                free_in_rust.entry(key).or_default().push(index);
            }
        }
        for (field, partner) in self.wgsl.fields().iter().zip(&mut self.partners) {
            if partner.is_none()
                && let Some(key) = key_of(field)
                && let Some(index) = free_in_rust.get_mut(&key).and_then(Vec::pop)
            {
                *partner = Some(index);
                self.is_taken[index] = true;
            }
        }
    }

    /// Pairs the free fields that have the same key and are not padding.
    fn pair_data_by<K: Hash + Eq>(&mut self, key_of: impl Fn(&Field) -> K) {
        self.pair_by(|field| {
            if field.is_padding() {
                None
            } else {
                Some(key_of(field))
            }
        });
    }

    /// Pairs names of which one has more words, such as `near` and `near_plane`.
    ///
    /// One such likeness may be chance. So a WGSL field is paired only if the Rust field
    /// at its own offset resembles another WGSL field, as happens when two are swapped.
    fn pair_similar_names_that_changed_places(&mut self) {
        // First, each field takes the likeliest field that is left on the other side.
        let mut rust_of_wgsl = HashMap::new();
        let mut wgsl_of_rust = HashMap::new();
        for IndexPair { wgsl, rust } in self.similar_names() {
            if !rust_of_wgsl.contains_key(&wgsl) && !wgsl_of_rust.contains_key(&rust) {
                rust_of_wgsl.insert(wgsl, rust);
                wgsl_of_rust.insert(rust, wgsl);
            }
        }
        // Then only those pairs are kept that have changed places.
        for (wgsl, rust) in rust_of_wgsl {
            let offset = self.wgsl.fields()[wgsl].offset;
            if let Some(at_offset) = self.rust.field_index_at(offset)
                && let Some(&resembled) = wgsl_of_rust.get(&at_offset)
                && resembled != wgsl
            {
                self.partners[wgsl] = Some(rust);
                self.is_taken[rust] = true;
            }
        }
    }

    /// The pairs of free fields in which one name has all the words of the other.
    ///
    /// The pair with the fewest extra words comes first. Among equals, two fields at the
    /// same offset come first.
    fn similar_names(&self) -> Vec<IndexPair> {
        let wgsl_words = WordSets::new(self.wgsl, |index| self.partners[index].is_none());
        let rust_words = WordSets::new(self.rust, |index| !self.is_taken[index]);
        let mut pairs = vec![];
        for (wgsl, words) in wgsl_words.sets.iter().enumerate() {
            for rust in rust_words.fields_with_all(words) {
                pairs.push(IndexPair { wgsl, rust });
            }
        }
        for (rust, words) in rust_words.sets.iter().enumerate() {
            for wgsl in wgsl_words.fields_with_all(words) {
                pairs.push(IndexPair { wgsl, rust });
            }
        }
        pairs.sort_by_key(|&IndexPair { wgsl, rust }| {
            let extra_words =
                usize::abs_diff(wgsl_words.sets[wgsl].len(), rust_words.sets[rust].len());
            let is_moved = self.wgsl.fields()[wgsl].offset != self.rust.fields()[rust].offset;
            (extra_words, is_moved, wgsl, rust)
        });
        pairs
    }
}

/// The words in the names of a struct's free fields, each in the singular.
struct WordSets {
    /// The words of each field. Padding and fields that are not free have none.
    sets: Vec<BTreeSet<String>>,
    fields_by_word: HashMap<String, Vec<usize>>,
}

impl WordSets {
    fn new(layout: &Layout, is_free: impl Fn(usize) -> bool) -> Self {
        let mut sets = vec![BTreeSet::new(); layout.fields().len()];
        let mut fields_by_word = HashMap::<String, Vec<usize>>::new();
        for (index, field) in layout.fields().iter().enumerate() {
            if !is_free(index) || is_padding(&field.name) {
                continue;
            }
            for word in spelt_out(&field.name) {
                let singular = word.strip_suffix('s').unwrap_or(&word).to_owned();
                if sets[index].insert(singular.clone()) {
                    fields_by_word.entry(singular).or_default().push(index);
                }
            }
        }
        Self {
            sets,
            fields_by_word,
        }
    }

    /// The fields whose names have all of `words`. An empty set finds no field.
    fn fields_with_all(&self, words: &BTreeSet<String>) -> impl Iterator<Item = usize> {
        // Starting from the rarest word keeps a struct of thousands of fields fast.
        let candidates = words
            .iter()
            .map(|word| self.fields_with(word))
            .min_by_key(|fields| fields.len())
            .unwrap_or_default();
        candidates
            .iter()
            .copied()
            .filter(|index| words.is_subset(&self.sets[*index]))
    }

    fn fields_with(&self, word: &str) -> &[usize] {
        self.fields_by_word.get(word).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::testing::{nested, structure, ty};

    /// The partners by name in two structs of floats.
    fn partners(wgsl: &str, rust: &str) -> Vec<Option<usize>> {
        let floats = |names: &str| nested("S", names.split(' ').map(|name| (name, ty("f32"))));
        partners_by_name(&floats(wgsl), &floats(rust))
    }

    /// Each row as `wgsl=rust` if it is paired by name, and otherwise as `wgsl/rust`.
    fn table(wgsl: &str, rust: &str) -> Vec<String> {
        let name = |field: Option<&Field>| field.map_or("-".into(), |field| field.name.clone());
        let show = |row: &Row| {
            let sign = if row.by_name { '=' } else { '/' };
            format!("{}{sign}{}", name(row.wgsl), name(row.rust))
        };
        rows(&structure(wgsl), &structure(rust))
            .iter()
            .map(show)
            .collect()
    }

    #[test]
    fn names_pair_fields_wherever_they_lie() {
        assert_eq!(table("a: f32, b: f32", "b: f32, a: f32"), ["a=a", "b=b"]);
    }

    #[test]
    fn fields_with_other_names_meet_by_their_offsets() {
        assert_eq!(table("a: f32, b: f32", "a: f32, c: f32"), ["a=a", "b/c"]);
    }

    #[test]
    fn a_field_with_no_partner_has_a_row_of_its_own() {
        assert_eq!(table("a: f32", "extra: f32, a: f32"), ["-/extra", "a=a"]);
    }

    #[test]
    fn data_is_not_the_partner_of_padding() {
        assert_eq!(table("a: f32", "_pad: f32"), ["-/_pad", "a/-"]);
    }

    #[test]
    fn padding_is_never_paired_by_name() {
        assert_eq!(partners("_pad a", "a _pad"), [None, Some(0)]);
    }

    #[test]
    fn the_style_and_short_forms_of_a_name_do_not_matter() {
        assert_eq!(partners("viewPos", "time view_position"), [Some(1)]);
    }

    #[test]
    fn the_exact_name_wins_over_another_spelling() {
        assert_eq!(partners("pos other", "position pos"), [Some(1), None]);
    }

    #[test]
    fn a_type_word_is_ignored_only_between_fields_of_one_size() {
        let wgsl = structure("view: mat4x4f");
        let same_size = structure("a: vec4f, view_matrix: mat4x4f");
        let other_size = structure("a: vec4f, view_matrix: mat3x3f");
        assert_eq!(partners_by_name(&wgsl, &same_size), [Some(1)]);
        assert_eq!(partners_by_name(&wgsl, &other_size), [None]);
    }

    #[test]
    fn longer_names_that_have_changed_places_are_paired() {
        let swapped = [Some(1), Some(0)];
        assert_eq!(partners("near far", "far_plane near_plane"), swapped);
        assert_eq!(partners("u_near u_far", "far near"), swapped);
    }

    #[test]
    fn the_closest_name_is_taken() {
        let swapped = [Some(1), Some(0)];
        assert_eq!(partners("view_proj proj", "m_proj m_view_proj"), swapped);
    }

    #[test]
    fn one_longer_name_elsewhere_is_chance() {
        assert_eq!(partners("fog gain", "haze fog_height"), [None, None]);
    }

    #[test]
    fn a_likeness_in_place_goes_first() {
        assert_eq!(partners("sun sky", "sun_on_sky sky_by_sun"), [None, None]);
    }

    #[test]
    fn a_word_inside_another_pairs_nothing() {
        assert_eq!(partners("car pen", "penalty cargo"), [None, None]);
    }
}
