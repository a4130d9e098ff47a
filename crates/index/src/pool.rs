//! The threads on which files are parsed.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Runs `work`, and whatever it does in parallel, on stacks that are deep enough for any tree.
pub fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
        let pool = ThreadPoolBuilder::new().stack_size(pawl_syntax::STACK_SIZE).build();
        pool.expect("the system should be able to start threads")
    });
    POOL.install(work)
}
