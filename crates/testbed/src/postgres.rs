//! Real PostgreSQL. Its programs must be on `PATH`, which `need_postgres` in `scripts/common.sh` sees to.

use std::{
    fs,
    net::SocketAddr,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::Path,
    process::Command,
    sync::atomic::{AtomicU32, Ordering},
};

use tempfile::TempDir;

use crate::{Port, Process, until};

/// Holds the address of a PostgreSQL that trusts the user `postgres`. With it, each test's server gets a database there.
const SHARED: &str = "FANFOLD_TEST_POSTGRES";
const NOBODY: u32 = 65534;

/// PostgreSQL and PgBouncer refuse to run as root, so for root this gives `folder` and the program to `nobody`.
pub fn unprivileged(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    if [0, NOBODY].contains(&folder.metadata().expect("the folder").uid()) {
        let files = fs::read_dir(folder).expect("the folder").flatten().map(|file| file.path());
        for path in files.chain([folder.to_owned()]) {
            std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).expect("root may give files away");
        }
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir(folder);
    command
}

fn psql(address: SocketAddr, database: &str, sql: &str) -> Result<String, String> {
    let url = format!("postgres://postgres@{address}/{database}");
    let output = Command::new("psql").args(["-XAtqc", sql, &url]).output().expect("psql is on PATH");
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// An empty database, which goes when this is dropped.
pub struct Database {
    pub address: SocketAddr,
    pub name: String,
}

impl Database {
    /// `None` if the tests are run on SQLite.
    pub fn shared() -> Option<Self> {
        Some(Self::at(std::env::var(SHARED).ok()?.parse().expect("an address such as 127.0.0.1:5432")))
    }

    fn at(address: SocketAddr) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        psql(address, "postgres", &format!("CREATE DATABASE {name}")).expect("a new database");
        Self { address, name }
    }

    pub fn url(&self) -> String {
        self.url_through(self.address)
    }

    pub fn url_through(&self, proxy: SocketAddr) -> String {
        format!("postgres://postgres@{proxy}/{}", self.name)
    }

    /// Gives the rows, one to a line.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        psql(self.address, &self.name, sql).expect(sql)
    }

    /// The connections that are inside a transaction and doing nothing.
    pub fn open_transactions(&self) -> usize {
        let waits_for_its_client = "xact_start IS NOT NULL AND wait_event = 'ClientRead'";
        let open =
            format!("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND {waits_for_its_client}");
        self.sql(&open).lines().count()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        // A frozen PostgreSQL would hold up the report of a failure.
        if !std::thread::panicking() {
            _ = psql(self.address, "postgres", &format!("DROP DATABASE {} WITH (FORCE)", self.name));
        }
    }
}

/// A PostgreSQL of one's own, to crash or to measure. It has the default settings, so every commit is synced.
pub struct Postgres {
    process: Process,
    launch: Command,
    port: Port,
    _folder: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        Self::start_with(|_| {})
    }

    /// `prepare` may change the files of its data folder.
    pub fn start_with(prepare: impl FnOnce(&Path)) -> Self {
        let (folder, port) = (TempDir::new().expect("a temporary folder"), Port::reserve());
        let options = ["--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "."];
        let mut initdb = Process::spawn(unprivileged("initdb", folder.path()).args(options));
        assert!(initdb.wait().success());
        prepare(folder.path());
        let mut launch = unprivileged("postgres", folder.path());
        launch.args(["-D", ".", "-k", "", "-h", "127.0.0.1", "-p", &port.address.port().to_string()]);
        let mut postgres = Self { process: Process::spawn(&mut launch), launch, port, _folder: folder };
        postgres.wait_until_ready();
        postgres
    }

    pub fn database(&self) -> Database {
        Database::at(self.port.address)
    }

    /// Ends all its processes at once, without a checkpoint.
    pub fn crash(&mut self) {
        if !self.process.has_exited() {
            self.thaw();
            self.process.signal(libc::SIGQUIT);
            self.process.wait();
        }
    }

    pub fn restart(&mut self) {
        self.crash();
        self.process = Process::spawn(&mut self.launch);
        self.wait_until_ready();
    }

    pub fn freeze(&mut self) {
        self.process.freeze();
        self.process.signal_children(libc::SIGSTOP);
    }

    pub fn thaw(&mut self) {
        self.process.signal_children(libc::SIGCONT);
        self.process.thaw();
    }

    fn wait_until_ready(&mut self) {
        until("PostgreSQL answers", || {
            assert!(!self.process.has_exited(), "PostgreSQL has exited");
            psql(self.port.address, "postgres", "SELECT 1").is_ok()
        });
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
