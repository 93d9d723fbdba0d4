use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::Keeper;

const IDLE: Duration = Duration::from_secs(60);

/// Keepers between two scripts, the latest last.
#[derive(Default)]
pub struct Pool(Arc<Mutex<Idle>>);

#[derive(Default)]
struct Idle {
    keepers: Vec<(Keeper, Instant)>,
    is_swept: bool,
}

impl Pool {
    pub fn take(&self) -> Result<Keeper> {
        loop {
            let Some((mut keeper, _)) = self.0.lock().keepers.pop() else { break };
            if keeper.is_usable() {
                return Ok(keeper);
            }
        }
        Keeper::start().context("the worker cannot prepare a process for the script")
    }

    pub fn give_back(&self, mut keeper: Keeper) {
        if !keeper.is_usable() {
            return;
        }
        let mut idle = self.0.lock();
        idle.keepers.push((keeper, Instant::now()));
        if !std::mem::replace(&mut idle.is_swept, true) {
            let pool = Arc::downgrade(&self.0);
            tokio::spawn(async move {
                loop {
                    sleep(IDLE).await;
                    let Some(idle) = pool.upgrade() else { return };
                    idle.lock().keepers.retain(|(_, since)| since.elapsed() < IDLE);
                }
            });
        }
    }
}
