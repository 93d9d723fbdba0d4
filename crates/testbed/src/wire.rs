//! The network between a server and its database, with its delay and its faults.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use crate::until;

/// It ends every prepared statement, and commits one that stands in no transaction.
const SYNC: &[u8] = b"S\0\0\0\x04";
/// A field of every stored run, by which an owner's commit is told from other statements.
const OF_A_RUN: &[u8] = b"\"key_seed\"";

#[derive(Clone, Copy)]
enum Trap {
    Cut,
    LoseReply,
}

#[derive(Default)]
struct State {
    is_cut: bool,
    is_gone: bool,
    connections: u64,
    /// The connections up to this one stay cut for good.
    abandoned: u64,
    /// What the next commit of a run meets.
    trap: Option<Trap>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

/// A TCP proxy on loopback.
pub struct Wire {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

impl Wire {
    /// Adds `delay` to each round trip.
    pub fn to(target: SocketAddr, delay: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let wire = Self { address: listener.local_addr().expect("its address"), shared: Arc::default() };
        let shared = wire.shared.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !shared.state.lock().is_gone) {
                _ = connect(client, target, delay, &shared);
            }
        });
        wire
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.shared.state.lock());
        self.shared.changed.notify_all();
    }

    /// From now on nothing passes, and nothing is closed.
    pub fn cut(&self) {
        self.change(|state| state.is_cut = true);
    }

    pub fn mend(&self) {
        self.change(|state| state.is_cut = false);
    }

    /// New connections pass, and the old ones stay silent for good, as when the database has moved to another host.
    pub fn reroute(&self) {
        self.change(|state| (state.abandoned, state.is_cut) = (state.connections, false));
    }

    /// Cuts the next commit of a run between its writes and its end, and returns then.
    pub fn cut_inside_a_transaction(&self) {
        self.spring(Trap::Cut);
    }

    /// Passes the next commit of a run on, closes its connection in place of the reply, and returns then.
    pub fn lose_a_commits_reply(&self) {
        self.spring(Trap::LoseReply);
    }

    fn spring(&self, trap: Trap) {
        self.change(|state| state.trap = Some(trap));
        until("a transaction commits", || self.shared.state.lock().trap.is_none());
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        self.change(|state| state.is_gone = true);
        // This wakes the thread that accepts.
        _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn wait_until_passing(&self, connection: u64) {
        let is_held = |state: &mut State| (state.is_cut || connection <= state.abandoned) && !state.is_gone;
        self.changed.wait_while(&mut self.state.lock(), is_held);
    }

    fn meet_trap(&self, request: &[u8]) -> Option<Trap> {
        let is_commit = || request.ends_with(SYNC) && request.windows(OF_A_RUN.len()).any(|bytes| bytes == OF_A_RUN);
        let mut state = self.state.lock();
        let trap = state.trap.take_if(|_| is_commit());
        state.is_cut |= matches!(trap, Some(Trap::Cut));
        trap
    }
}

fn connect(client: TcpStream, target: SocketAddr, delay: Duration, shared: &Arc<Shared>) -> io::Result<()> {
    let database = TcpStream::connect(target)?;
    let connection = {
        let mut state = shared.state.lock();
        state.connections += 1;
        state.connections
    };
    for (from, to, delay) in [(&client, &database, Duration::ZERO), (&database, &client, delay)] {
        to.set_nodelay(true)?;
        let (from, mut to, shared) = (from.try_clone()?, to.try_clone()?, shared.clone());
        let chunks = read_all(from.try_clone()?);
        thread::spawn(move || -> io::Result<()> {
            for (read_at, chunk) in chunks {
                thread::sleep(delay.saturating_sub(read_at.elapsed()));
                let mut rest = &chunk[..];
                match shared.meet_trap(&chunk) {
                    Some(Trap::Cut) => {
                        to.write_all(&chunk[..chunk.len() - SYNC.len()])?;
                        rest = SYNC;
                    }
                    Some(Trap::LoseReply) => from.shutdown(Shutdown::Both)?,
                    None => {}
                }
                shared.wait_until_passing(connection);
                to.write_all(rest)?;
            }
            shared.wait_until_passing(connection);
            to.shutdown(Shutdown::Write)
        });
    }
    Ok(())
}

/// Reads on a thread of its own, so that a delay limits no throughput.
fn read_all(mut from: TcpStream) -> mpsc::Receiver<(Instant, Vec<u8>)> {
    let (chunks, received) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 256 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer)
            && chunks.send((Instant::now(), buffer[..length].to_vec())).is_ok()
        {}
    });
    received
}
