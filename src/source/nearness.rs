//! Choosing among files by how near they are to one another.

use std::cmp::Ordering;
use std::path::Path;

/// How many components two paths share at their start.
pub fn shared_folders(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// The candidates that share the highest rank, in the order in which they came.
pub fn best<T, R: Ord>(candidates: impl IntoIterator<Item = T>, rank: impl Fn(&T) -> R) -> Vec<T> {
    let mut leaders = vec![];
    let mut highest = None;
    for candidate in candidates {
        let rank = Some(rank(&candidate));
        match rank.cmp(&highest) {
            Ordering::Less => {}
            Ordering::Equal => leaders.push(candidate),
            Ordering::Greater => {
                highest = rank;
                leaders.clear();
                leaders.push(candidate);
            }
        }
    }
    leaders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folders_at_the_start_are_shared() {
        assert_eq!(shared_folders("a/b/c/x".as_ref(), "a/b/d/x".as_ref()), 2);
    }

    #[test]
    fn a_tie_keeps_all_the_best_in_their_order() {
        assert_eq!(
            best(["a", "cc", "d", "bb"], |word| word.len()),
            ["cc", "bb"]
        );
    }
}
