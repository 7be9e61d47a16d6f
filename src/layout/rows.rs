//! Which field of a WGSL struct belongs to which field of a Rust struct.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use super::{Field, Layout, is_padding, plain, spelt_out, without_type_word};

/// A field and its partner. At least one of them is there.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub wgsl: Option<&'a Field>,
    pub rust: Option<&'a Field>,
    /// The names tie the two together, and not merely their places.
    pub by_name: bool,
}

/// All fields of both structs, in the order of their offsets.
pub fn rows<'a>(wgsl: &'a Layout, rust: &'a Layout) -> Vec<Row<'a>> {
    let mut ties = Ties::by_name(wgsl, rust);
    let by_name: Vec<_> = ties.partners.iter().map(Option::is_some).collect();
    if by_name.contains(&false) {
        ties.tie(|field| Some((field.offset, field.is_padding())));
    }

    let mut rows = vec![];
    for (index, field) in wgsl.fields().iter().enumerate() {
        let partner = ties.partners[index].map(|partner| &rust.fields()[partner]);
        rows.push(Row {
            wgsl: Some(field),
            rust: partner,
            by_name: by_name[index],
        });
    }
    for (field, is_taken) in rust.fields().iter().zip(ties.taken) {
        if !is_taken {
            rows.push(Row {
                wgsl: None,
                rust: Some(field),
                by_name: false,
            });
        }
    }
    rows.sort_by_key(|row| {
        (
            row.wgsl.or(row.rust).map(|field| field.offset),
            row.wgsl.is_some(),
        )
    });
    rows
}

/// For each WGSL field, the index of the Rust field that has its name.
pub(super) fn namesakes(wgsl: &Layout, rust: &Layout) -> Vec<Option<usize>> {
    Ties::by_name(wgsl, rust).partners
}

struct Ties<'a> {
    wgsl: &'a Layout,
    rust: &'a Layout,
    /// By WGSL field.
    partners: Vec<Option<usize>>,
    /// By Rust field.
    taken: Vec<bool>,
}

impl<'a> Ties<'a> {
    /// The surest kinds of likeness go first.
    fn by_name(wgsl: &'a Layout, rust: &'a Layout) -> Self {
        let mut ties = Self {
            wgsl,
            rust,
            partners: vec![None; wgsl.fields().len()],
            taken: vec![false; rust.fields().len()],
        };
        ties.tie_data(|field| field.name.clone());
        if wgsl
            .fields()
            .iter()
            .zip(&ties.partners)
            .all(|(field, partner)| partner.is_some() || field.is_padding())
        {
            return ties;
        }
        ties.tie_data(|field| plain(&field.name));
        ties.tie_data(|field| (spelt_out(&field.name), field.offset));
        ties.tie_data(|field| spelt_out(&field.name));
        ties.tie_data(|field| (without_type_word(&field.name), field.layout.size));
        ties.tie_crossed_names();
        ties
    }

    /// Ties the free fields that have the same key.
    fn tie<K: Hash + Eq>(&mut self, key: impl Fn(&Field) -> Option<K>) {
        let mut free = HashMap::<K, Vec<usize>>::new();
        // In reverse, so that `pop` gives the first.
        for (index, field) in self.rust.fields().iter().enumerate().rev() {
            if !self.taken[index]
                && let Some(key) = key(field)
            {
                free.entry(key).or_default().push(index);
            }
        }
        for (field, partner) in self.wgsl.fields().iter().zip(&mut self.partners) {
            if partner.is_none()
                && let Some(index) = key(field).and_then(|key| free.get_mut(&key)?.pop())
            {
                *partner = Some(index);
                self.taken[index] = true;
            }
        }
    }

    /// The same, for the fields that are not padding.
    fn tie_data<K: Hash + Eq>(&mut self, key: impl Fn(&Field) -> K) {
        self.tie(|field| {
            if field.is_padding() {
                None
            } else {
                Some(key(field))
            }
        });
    }

    /// Ties names of which one has more words, such as `near` and `near_plane`, where they have changed places.
    ///
    /// One such likeness may be chance. So a field is tied only if the Rust field at its place is another's, too.
    fn tie_crossed_names(&mut self) {
        let ours = WordSets::new(self.wgsl, |index| self.partners[index].is_none());
        let theirs = WordSets::new(self.rust, |index| !self.taken[index]);
        let mut alike = theirs.holders_of(&ours);
        alike.extend(
            ours.holders_of(&theirs)
                .into_iter()
                .map(|(rust, wgsl)| (wgsl, rust)),
        );
        // The likeness with the fewest words to spare goes first, and of equals the one in place.
        alike.sort_by_key(|&(wgsl, rust)| {
            let is_moved = self.wgsl.fields()[wgsl].offset != self.rust.fields()[rust].offset;
            (
                ours.sets[wgsl].len().abs_diff(theirs.sets[rust].len()),
                is_moved,
                wgsl,
                rust,
            )
        });

        let mut likely = HashMap::new();
        let mut owners = HashMap::new();
        for (wgsl, rust) in alike {
            if !likely.contains_key(&wgsl) && !owners.contains_key(&rust) {
                likely.insert(wgsl, rust);
                owners.insert(rust, wgsl);
            }
        }
        for (wgsl, rust) in likely {
            let at_its_place = self.rust.field_index_at(self.wgsl.fields()[wgsl].offset);
            let is_crossed = at_its_place
                .and_then(|index| owners.get(&index))
                .is_some_and(|owner| *owner != wgsl);
            if is_crossed {
                self.partners[wgsl] = Some(rust);
                self.taken[rust] = true;
            }
        }
    }
}

/// The words in the names of a struct's free fields.
struct WordSets {
    /// By field, and empty for one that is not free.
    sets: Vec<BTreeSet<String>>,
    fields_with: HashMap<String, Vec<usize>>,
}

impl WordSets {
    fn new(layout: &Layout, is_free: impl Fn(usize) -> bool) -> Self {
        let mut sets = vec![BTreeSet::new(); layout.fields().len()];
        let mut fields_with = HashMap::<String, Vec<usize>>::new();
        for (index, field) in layout.fields().iter().enumerate() {
            if !is_free(index) || is_padding(&field.name) {
                continue;
            }
            for word in spelt_out(&field.name) {
                let singular = word.strip_suffix('s').unwrap_or(&word);
                if sets[index].insert(singular.to_owned()) {
                    fields_with
                        .entry(singular.to_owned())
                        .or_default()
                        .push(index);
                }
            }
        }
        Self { sets, fields_with }
    }

    /// Each field of `other`, with each field here that has all its words.
    fn holders_of(&self, other: &Self) -> Vec<(usize, usize)> {
        let mut pairs = vec![];
        for (index, words) in other.sets.iter().enumerate() {
            let lists = words
                .iter()
                .map(|word| self.fields_with.get(word).map_or(&[][..], Vec::as_slice));
            for candidate in lists.min_by_key(|list| list.len()).unwrap_or_default() {
                if words.is_subset(&self.sets[*candidate]) {
                    pairs.push((index, *candidate));
                }
            }
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::layout::{Scalar, Shape};

    fn floats(names: &str) -> Layout {
        let float = Arc::new(Layout::scalar(Scalar::F32));
        let field = |(index, name): (u64, &str)| Field::new(name, 4 * index, float.clone(), None);
        let fields: Vec<_> = (0..).zip(names.split(' ')).map(field).collect();
        Layout::new("S", 4 * fields.len() as u64, 4, Shape::Struct(fields))
    }

    fn tied(wgsl: &str, rust: &str) -> Vec<Option<usize>> {
        namesakes(&floats(wgsl), &floats(rust))
    }

    #[test]
    fn longer_names_that_have_changed_places_are_tied() {
        assert_eq!(tied("near far", "far_plane near_plane"), [Some(1), Some(0)]);
        assert_eq!(tied("u_near u_far", "far near"), [Some(1), Some(0)]);
    }

    #[test]
    fn the_closest_name_is_taken() {
        assert_eq!(
            tied("view_proj proj", "m_proj m_view_proj"),
            [Some(1), Some(0)]
        );
    }

    #[test]
    fn one_longer_name_elsewhere_is_chance() {
        assert_eq!(tied("fog gain", "haze fog_height"), [None, None]);
    }

    #[test]
    fn a_likeness_in_place_goes_first() {
        assert_eq!(tied("sun sky", "sun_on_sky sky_by_sun"), [None, None]);
    }

    #[test]
    fn a_word_inside_another_ties_nothing() {
        assert_eq!(tied("car pen", "penalty cargo"), [None, None]);
    }
}
