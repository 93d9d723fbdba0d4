//! Measures a real server and two worker processes over REST, and prints a Markdown table.
//! Every commit is synced to the disk of the temporary folder (`TMPDIR`), and every sum is checked.

mod client;
mod cluster;
mod large;
mod pages;
mod peers;
mod report;
mod runs;
mod schedules;
mod scripts;
mod shaped;
mod shapes;
mod singles;
mod workflows;

use std::{
    cell::{OnceCell, RefCell},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use clap::{Parser, ValueEnum};
use fanfold_testbed::{App, Postgres, Process, Server};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    /// A run of 1,000,000 orders with labels and no logs, and searches in its labels
    Million,
    /// The same with a log line for each order, and searches in its logs
    MillionLogs,
    /// A run of 1,000,000 orders on two Spring Boot workers with a heap of 256 MB each
    Java,
    /// A run of 10,000,000 orders, beside runs of 1,000,000
    TenMillion,
    /// That run with the server killed halfway
    Restart,
    /// Searches across 10,000,000 log lines and labels
    Search,
    /// 100,000 runs of one task, triggered over REST and through the SDK
    Singles,
    /// Large payloads, trees, failures, many runs at once and more
    Shapes,
    /// The command line and the exports
    Client,
    /// The console's pages over 1,000,000 runs and 10,000,000 log lines
    Pages,
    /// A run with 100 pages open on it
    Watched,
    /// Runs of 20 orders, one after another
    Small,
    /// 200 subtasks of 100 ms on two workers of 10 slots
    Slow,
    /// 2,000 bash subtasks on one slot, beside starting bash alone
    Script,
    /// A workflow that is a chain of 100 trivial nodes
    Chain,
    /// A workflow of 1,000 trivial nodes side by side, with one join
    Join,
    /// 5,000 jobs that each fire every second, for a minute
    Ticks,
    /// 100,000 enabled jobs, none due
    Dormant,
    /// A server with nothing to do
    Idle,
    /// The run of 1,000,000 orders on PostgreSQL
    Postgres,
    /// The same with 2 ms added to each database round trip, through a server that is not the owner
    PostgresFar,
    /// Two servers, of which the owner is stopped, killed or frozen
    Failover,
    /// 2,000 connected workers on one server
    Crowd,
}

#[derive(Parser)]
#[command(about)]
struct Bench {
    /// The default is all of them
    scenarios: Vec<Scenario>,
    /// Puts on PostgreSQL what is otherwise measured on SQLite
    #[arg(long)]
    postgres: bool,
    /// The `fanfold` binary to measure
    #[arg(long, default_value = "target/release/fanfold")]
    binary: PathBuf,
    /// The Java example, which `mvn -f sdk/java package` builds
    #[arg(long, default_value = "sdk/java/example/target/fanfold-example.jar")]
    jar: PathBuf,
    /// What `make bench-peers` has measured
    #[arg(long, default_value = "target/peers.json")]
    peers: PathBuf,
    /// Shrinks the large counts and the long waits, for a quick check: 0.01 is a hundredth
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    #[arg(skip)]
    comparable: RefCell<peers::Comparable>,
    #[arg(skip)]
    database_server: OnceCell<Postgres>,
}

impl Bench {
    fn scaled(&self, full: u64, least: u64) -> u64 {
        ((full as f64 * self.scale) as u64).max(least)
    }

    /// A large run's rate, which is also set beside the peers'.
    fn compared_rate(&self, setting: &'static str, subtasks: u64, took: Duration) -> String {
        self.comparable.borrow_mut().rates.push((setting, report::per_second(subtasks, took)));
        report::rate(subtasks, took)
    }

    fn server(&self, options: &[&str]) -> Server {
        let database = self.postgres.then(|| Arc::new(self.database_server.get_or_init(Postgres::start).database()));
        Server::start_on(&self.binary, database, |launch| launch.args(options))
    }

    /// A fresh server, and two workers with the example handlers and these options.
    fn fleet(&self, options: &[&str]) -> (App, [Process; 2]) {
        let app = App::on(self.server(&[]));
        let workers = app.stock_pair(options);
        (app, workers)
    }
}

fn main() {
    if std::env::var_os(shaped::AS_WORKER).is_some() {
        return shaped::work();
    }
    let bench = Bench::parse();
    report::header();
    for scenario in if bench.scenarios.is_empty() { Scenario::value_variants() } else { &bench.scenarios } {
        match scenario {
            Scenario::Million => runs::million(&bench, false),
            Scenario::MillionLogs => runs::million(&bench, true),
            Scenario::Java => runs::java(&bench),
            Scenario::TenMillion => large::ten_million(&bench),
            Scenario::Restart => large::restart(&bench),
            Scenario::Search => large::search(&bench),
            Scenario::Singles => singles::all(&bench),
            Scenario::Shapes => shapes::all(&bench),
            Scenario::Client => client::all(&bench),
            Scenario::Pages => pages::over_history(&bench),
            Scenario::Watched => pages::watched_run(&bench),
            Scenario::Small => runs::small(&bench),
            Scenario::Slow => runs::slow(&bench),
            Scenario::Script => scripts::subtask(&bench),
            Scenario::Chain => workflows::chain(&bench),
            Scenario::Join => workflows::join(&bench),
            Scenario::Ticks => schedules::ticks(&bench),
            Scenario::Dormant => schedules::dormant(&bench),
            Scenario::Idle => schedules::idle(&bench),
            Scenario::Postgres => cluster::million(&bench, false),
            Scenario::PostgresFar => cluster::million(&bench, true),
            Scenario::Failover => cluster::failover(&bench),
            Scenario::Crowd => cluster::crowd(&bench),
        }
    }
    if !bench.postgres {
        bench.comparable.borrow().report(&bench.peers);
    }
}
