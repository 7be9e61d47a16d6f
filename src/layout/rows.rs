//! Which field of a WGSL struct belongs to which field of a Rust struct.

use super::{Field, Layout};

/// A field and its partner. At least one of them is there.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub wgsl: Option<&'a Field>,
    pub rust: Option<&'a Field>,
    /// The names tie the two together, and not merely their places.
    pub by_name: bool,
}

/// Lower case with no underscores, so that `viewProj` is `view_proj`.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| *c != '_').flat_map(char::to_lowercase).collect()
}

/// The lower-case words of a name in any style.
pub fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut last = '_';
    for c in name.chars() {
        if !c.is_alphanumeric() || (c.is_uppercase() && !last.is_uppercase()) {
            words.push(String::new());
        }
        if let (true, Some(word)) = (c.is_alphanumeric(), words.last_mut()) {
            word.extend(c.to_lowercase());
        }
        last = c;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether one name shortens the other word by word, as `view_pos` does `view_position`.
pub fn abbreviates(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| words(&name.replace("olour", "olor")));
    let shortens = |short: &String, long: &String| {
        short.len() >= 3 && long.strip_prefix(short).is_some_and(|rest| rest.chars().all(char::is_alphabetic))
    };
    a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| a == b || shortens(a, b) || shortens(b, a))
}

/// All fields of both structs, in the order of their offsets.
pub fn rows<'a>(wgsl: &'a Layout, rust: &'a Layout) -> Vec<Row<'a>> {
    let (ours, theirs) = (wgsl.fields(), rust.fields());
    let mut rows: Vec<_> = ours.iter().map(|field| Row { wgsl: Some(field), rust: None, by_name: false }).collect();
    let mut free: Vec<_> = theirs.iter().collect();
    let mut tie = |by_name: bool, belongs: &dyn Fn(&Field, &Field) -> bool| {
        for row in rows.iter_mut().filter(|row| row.rust.is_none()) {
            if let Some(index) = row.wgsl.and_then(|field| free.iter().position(|other| belongs(field, other))) {
                *row = Row { rust: Some(free.remove(index)), by_name, ..*row };
            }
        }
    };
    let both_used = |a: &Field, b: &Field| !a.is_padding() && !b.is_padding();
    tie(true, &|a, b| a.name == b.name && both_used(a, b));
    tie(true, &|a, b| plain(&a.name) == plain(&b.name) && both_used(a, b));
    tie(true, &|a, b| a.offset == b.offset && abbreviates(&a.name, &b.name) && both_used(a, b));
    tie(true, &|a, b| abbreviates(&a.name, &b.name) && both_used(a, b));
    tie(false, &|a, b| a.offset == b.offset && a.is_padding() == b.is_padding());
    rows.extend(free.into_iter().map(|field| Row { wgsl: None, rust: Some(field), by_name: false }));
    rows.sort_by_key(|row| (row.wgsl.or(row.rust).map(|field| field.offset), row.wgsl.is_some()));
    rows
}
