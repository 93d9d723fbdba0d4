use std::io;

use rustix::process::Signal;
use tokio::signal::unix::{SignalKind, signal};

/// Catches SIGTERM and Ctrl-C from now on, and gives a future that ends at the first of them.
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    // Uncaught, a limit on file size would kill the server. Caught, it fails the write as a full disk does.
    drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
