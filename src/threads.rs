//! Threads with a stack that is deep enough for the parsers and the drivers.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, ScopedJoinHandle};

/// Parsers recurse, and this is enough for any input within the limits that this crate
/// sets.
const STACK_BYTES: usize = 256 << 20;

/// Locks data that stays usable even if a thread has panicked while it held the lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many jobs of one kind run at once: one for each core, but from 2 to 8.
pub fn parallelism() -> usize {
    // Asking the system reads several files, so it is asked once.
    static PARALLELISM: LazyLock<usize> = LazyLock::new(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        cores.clamp(2, 8)
    });
    *PARALLELISM
}

/// Starts a thread that nothing waits for.
#[cfg(feature = "gpu")]
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    with_deep_stack()
        .name(name.into())
        .spawn(work)
        .expect("a thread starts");
}

/// Runs `work` on another thread and waits for it. The error says that no thread started.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| with_deep_stack().spawn_scoped(scope, work).map(join))
}

/// Runs `work` on each item, on several threads. The results are in the order of the
/// items.
pub fn map_in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next_index = AtomicUsize::new(0);
    let work_until_none_is_left = || {
        let mut results = vec![];
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            match items.get(index) {
                Some(item) => results.push((index, work(item))),
                None => return results,
            }
        }
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let mut threads = vec![];
        for _ in 0..parallelism().min(items.len()) {
            let thread = with_deep_stack().spawn_scoped(scope, work_until_none_is_left);
            threads.push(thread.expect("a thread starts"));
        }
        threads.into_iter().flat_map(join).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn with_deep_stack() -> Builder {
    Builder::new().stack_size(STACK_BYTES)
}

/// Waits for a thread. If that has panicked, the panic goes on in the calling thread.
fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parallel_results_come_in_the_order_of_their_items() {
        let items: Vec<u32> = (0..1000).collect();
        assert_eq!(map_in_parallel(&items, |item| *item), items);
    }
}
