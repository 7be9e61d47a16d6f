//! Choosing among files by how near they are to one another.

use std::path::Path;

pub fn shared_folders(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// All that share the highest rank.
pub fn best<T, R: Ord>(all: impl IntoIterator<Item = T>, rank: impl Fn(&T) -> R) -> Vec<T> {
    let mut ranked: Vec<_> = all.into_iter().map(|one| (rank(&one), one)).collect();
    ranked.sort_by(|a, b| b.0.cmp(&a.0));
    let tied = ranked
        .iter()
        .take_while(|(rank, _)| *rank == ranked[0].0)
        .count();
    ranked.into_iter().take(tied).map(|(_, one)| one).collect()
}
