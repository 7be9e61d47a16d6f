//! Threads with a stack that is deep enough for the parsers and the drivers.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, ScopedJoinHandle};

/// Parsers recurse, within the limits that this crate sets.
const STACK_BYTES: usize = 256 << 20;

/// For data that stays usable even if a thread has panicked while it held the lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many jobs of one kind run at once.
pub fn lanes() -> usize {
    // Asking the system reads several files.
    static LANES: LazyLock<usize> = LazyLock::new(|| {
        std::thread::available_parallelism()
            .map_or(2, usize::from)
            .clamp(2, 8)
    });
    *LANES
}

#[cfg(feature = "gpu")]
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) {
    deep()
        .name(name.into())
        .spawn(work)
        .expect("a thread starts");
}

pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| deep().spawn_scoped(scope, work).map(join))
}

/// The results are in the order of the items.
pub fn map_in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let lane = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns
            .map_while(|index| Some((index, work(items.get(index)?))))
            .collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let start = |_| deep().spawn_scoped(scope, lane).expect("a thread starts");
        let threads: Vec<_> = (0..lanes().min(items.len())).map(start).collect();
        threads.into_iter().flat_map(join).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn deep() -> Builder {
    Builder::new().stack_size(STACK_BYTES)
}

fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
