use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, builder::BoolishValueParser};
use fanfold_model::{Retention, Span, limits};
use tracing::level_filters::LevelFilter;

use crate::proxy;

#[derive(Parser)]
#[command(version, about)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The least severe of Fanfold's own messages to print: error, warn, info or debug
    #[arg(long, env = "FANFOLD_LOG_LEVEL", global = true, value_name = "LEVEL", default_value = "info")]
    #[arg(display_order = 100)]
    pub log_level: LevelFilter,
    /// How to print those messages. With json each line is an object
    #[arg(long, env = "FANFOLD_LOG_FORMAT", global = true, value_name = "FORMAT", default_value = "text")]
    #[arg(display_order = 101, ignore_case = true)]
    pub log_format: crate::logging::Format,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the server, with its console and REST API
    Server(ServerOptions),
    /// Run a server, two workers and the example jobs, in the application `demo`
    #[command(mut_arg("data", |data| data.default_value("fanfold-demo-data")))]
    Demo(DemoOptions),
    /// Run a ready-made worker
    Worker(WorkerOptions),
    #[command(flatten)]
    Client(Box<crate::client::ClientCommand>),
    /// Copy a SQLite database into one file, also while its server is running
    Backup(BackupOptions),
    /// Make a new data folder from a backup
    Restore(BackupOptions),
    /// Copy all data of a stopped SQLite server into an unused PostgreSQL database
    MoveToPostgres(MoveOptions),
    /// Give a user a new password and show it, also while the server is running
    ResetPassword(ResetOptions),
}

#[derive(Args)]
pub struct DataFolder {
    /// The folder of the search index and the SQLite database
    #[arg(long, env = "FANFOLD_DATA", value_name = "DIR", default_value = "fanfold-data")]
    pub data: PathBuf,
}

#[derive(Args)]
pub struct BackupOptions {
    #[command(flatten)]
    pub folder: DataFolder,
    /// The backup
    pub file: PathBuf,
}

#[derive(Args)]
pub struct MoveOptions {
    #[command(flatten)]
    pub folder: DataFolder,
    /// The PostgreSQL database, as postgres://USER:PASSWORD@HOST/NAME
    #[arg(long, env = "FANFOLD_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: String,
}

#[derive(Args)]
pub struct ResetOptions {
    #[command(flatten)]
    pub folder: DataFolder,
    /// The server's PostgreSQL database, if it uses one
    #[arg(long, env = "FANFOLD_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,
    /// Whose password
    #[arg(default_value = "admin")]
    pub user: String,
}

#[derive(Args)]
pub struct ServerOptions {
    /// The address of the console, the API and the workers' socket. Port 0 picks a free one
    #[arg(long, env = "FANFOLD_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7420")]
    pub listen: String,
    /// Where browsers and workers reach the console, such as https://example.com/jobs/. Its path is a prefix that the
    /// proxy must pass on
    #[arg(long, env = "FANFOLD_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<proxy::PublicUrl>,
    /// A proxy's address or network, whose X-Forwarded-For is believed. Repeat it, or separate several with commas
    #[arg(long, env = "FANFOLD_TRUSTED_PROXY", value_name = "ADDR", value_delimiter = ',', value_parser = proxy::network)]
    pub trusted_proxy: Vec<ipnet::IpNet>,
    #[command(flatten)]
    pub folder: DataFolder,
    /// Use PostgreSQL, which any number of servers can share: postgres://USER:PASSWORD@HOST/NAME
    #[arg(long, env = "FANFOLD_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,
    /// Where the other servers reach this one. The default is the address that it listens on, or the host's name
    #[arg(long, env = "FANFOLD_ADVERTISE", value_name = "URL")]
    pub advertise: Option<String>,
    /// How long succeeded, skipped and missed runs are kept
    #[arg(long, env = "FANFOLD_KEEP_RUNS", value_name = "DURATION", default_value_t = Retention::default().runs)]
    pub keep_runs: Span,
    /// How long failed, timed-out and stopped runs are kept, and alerts
    #[arg(long, env = "FANFOLD_KEEP_FAILURES", value_name = "DURATION", default_value_t = Retention::default().failures)]
    pub keep_failures: Span,
    /// How long logs are kept
    #[arg(long, env = "FANFOLD_KEEP_LOGS", value_name = "DURATION", default_value_t = Retention::default().logs)]
    pub keep_logs: Span,
    /// A successful run is deleted once its job has this many newer runs
    #[arg(long, env = "FANFOLD_KEEP_COUNT", value_name = "N", default_value_t = Retention::default().count)]
    pub keep_count: u32,
    /// Let alerts go to this webhook origin or mail server, such as https://hooks.example.com or
    /// smtp://mail.example.com:587. Repeat it, or separate several with commas
    #[arg(long, env = "FANFOLD_ALLOW_ALERTS_TO", value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_alerts_to: Vec<fanfold_service::AlertOrigin>,
    /// How long entries of the audit trail are kept [default: for good]
    #[arg(long, env = "FANFOLD_KEEP_AUDIT", value_name = "DURATION")]
    pub keep_audit: Option<Span>,
    /// How long a silent worker keeps its tasks
    #[arg(long, env = "FANFOLD_WORKER_LEASE", value_name = "DURATION", default_value = "30s")]
    pub worker_lease: Span,
    /// The password of `admin`, read at the first start. Without it one is generated and shown once
    #[arg(long, env = "FANFOLD_ADMIN_PASSWORD", value_name = "PASSWORD")]
    #[arg(hide_env_values = true, allow_hyphen_values = true)]
    pub admin_password: Option<String>,
    /// An API token with the admin's rights
    #[arg(long, env = "FANFOLD_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true, allow_hyphen_values = true)]
    pub admin_token: Option<String>,
    /// A token that reads /metrics and nothing else
    #[arg(
        long,
        env = "FANFOLD_METRICS_TOKEN",
        value_name = "TOKEN",
        hide_env_values = true,
        allow_hyphen_values = true
    )]
    pub metrics_token: Option<String>,
    #[command(flatten)]
    pub sign_on: crate::sign_on_options::SignOnOptions,
}

#[derive(Args)]
pub struct DemoOptions {
    #[command(flatten)]
    pub server: ServerOptions,
    /// Leave out the application `storefront`, whose simulated jobs keep running
    #[arg(long, env = "FANFOLD_EXAMPLES_ONLY", value_parser = BoolishValueParser::new())]
    pub examples_only: bool,
}

#[derive(Args)]
pub struct WorkerOptions {
    /// The console's http(s):// address. For a cluster, each server's, separated by commas
    #[arg(long, env = "FANFOLD_SERVER", value_name = "URL", hide_env_values = true)]
    pub server: String,
    /// The application's worker key. With `-` it is read from standard input
    #[arg(long, env = "FANFOLD_KEY", hide_env_values = true, allow_hyphen_values = true)]
    pub key: String,
    /// A PEM file of the authorities to trust for an https:// server, in place of the system's
    #[arg(long, env = "FANFOLD_CA_FILE", value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// Tasks at once
    #[arg(long, env = "FANFOLD_SLOTS", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(limits::SLOTS)))]
    pub slots: Option<u32>,
    /// The name that the console shows and that routing uses. The default is the host's
    #[arg(long, env = "FANFOLD_NAME")]
    pub name: Option<String>,
    /// A label for routing. Repeat it, or separate several with commas
    #[arg(long = "label", env = "FANFOLD_LABELS", value_name = "KEY=VALUE")]
    #[arg(value_delimiter = ',', value_parser = label)]
    pub labels: Vec<(String, String)>,
    /// How long running tasks may go on after SIGTERM, before they are handed back
    #[arg(long, env = "FANFOLD_GRACE", value_name = "DURATION")]
    pub grace: Option<Span>,
    /// Add the example handlers
    #[arg(long, env = "FANFOLD_DEMO", value_parser = BoolishValueParser::new())]
    pub demo: bool,
    /// Run script jobs. Whoever can edit the application's jobs can then run any command as this user
    #[arg(long, env = "FANFOLD_ALLOW_SCRIPTS", value_parser = BoolishValueParser::new())]
    pub allow_scripts: bool,
    /// Run HTTP jobs that call this origin, such as https://example.com. Repeat it, or separate several with commas
    #[arg(long, env = "FANFOLD_ALLOW_HTTP", value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_http: Vec<fanfold_agent::Origin>,
}

fn label(typed: &str) -> Result<(String, String), &'static str> {
    match typed.split_once('=') {
        Some((key, value)) if !key.trim().is_empty() => Ok((key.trim().to_owned(), value.trim().to_owned())),
        _ => Err("a label is a key and a value, such as zone=east"),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_option_has_a_variable_of_its_name() {
        let cli = Cli::command();
        for option in cli
            .get_subcommands()
            .chain([&cli])
            .flat_map(clap::Command::get_arguments)
            .filter(|argument| !argument.is_positional())
        {
            let variable = format!("FANFOLD_{}", option.get_id().as_str().to_uppercase());
            assert_eq!(option.get_env(), Some(variable.as_ref()));
        }
    }
}
