//! The allocator, and giving back what it no longer needs.

use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// By itself the allocator gives memory back only while it is busy, so a server at rest would keep that of its largest
/// run, or of a password's hash.
pub async fn keep_giving_back() {
    mimalloc::collect(true);
    loop {
        tokio::time::sleep(Duration::from_secs(2)).await;
        mimalloc::collect(false);
    }
}
