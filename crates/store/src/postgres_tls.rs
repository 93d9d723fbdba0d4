//! A PostgreSQL on another machine must prove who it is, unless the URL says otherwise.

use std::{env, io::ErrorKind, net::IpAddr};

use sqlx::{
    ConnectOptions,
    postgres::{PgConnectOptions, PgSslMode},
};
use url::Url;

use crate::{Result, StoreError, error::from_sqlx};

pub fn connect_options(url: &str) -> Result<PgConnectOptions> {
    let url =
        Url::parse(url).map_err(|error| StoreError::Unsuitable(format!("the database URL cannot be read: {error}")))?;
    let options = PgConnectOptions::from_url(&url).map_err(from_sqlx)?;
    let setting = |names: &[&str], variable: &str| {
        let in_url = url.query_pairs().filter(|(name, _)| names.contains(&name.as_ref())).last();
        in_url.map(|(_, value)| value.into_owned()).or_else(|| env::var(variable).ok())
    };
    let has_mode = setting(&["sslmode", "ssl-mode"], "PGSSLMODE").is_some_and(|mode| mode.parse::<PgSslMode>().is_ok());
    let is_local = options.get_socket().is_some()
        || is_this_machine(options.get_host())
            && setting(&["hostaddr"], "PGHOSTADDR").is_none_or(|address| is_this_machine(&address));
    Ok(if has_mode || is_local { options } else { options.ssl_mode(PgSslMode::VerifyFull) })
}

fn is_this_machine(host: &str) -> bool {
    host.starts_with('/')
        || host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.to_canonical().is_loopback())
}

/// Says what to do about a connection that failed over TLS.
pub fn explain(error: sqlx::Error) -> StoreError {
    let cause = match error {
        sqlx::Error::Tls(cause) => cause.to_string(),
        // This is how rustls reports a certificate that it refuses.
        sqlx::Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => cause.to_string(),
        error => return from_sqlx(error),
    };
    StoreError::Unsuitable(format!(
        "PostgreSQL did not prove who it is: {cause}. Its certificate must name the host in the database URL. \
         If that comes from an authority of your own or of your cloud, add ?sslrootcert=FILE to the URL. \
         To do without TLS on a private network, add ?sslmode=disable"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_or_an_explicit_mode_goes_unchecked() {
        let is_checked = |rest: &str| {
            matches!(connect_options(&format!("postgres://{rest}")).unwrap().get_ssl_mode(), PgSslMode::VerifyFull)
        };
        for rest in [
            "db.example/jobs",
            "192.0.2.1/jobs?sslrootcert=ca.crt",
            "[2001:db8::1]/jobs",
            "localhost.example/jobs",
            "localhost/jobs?host=db.example",
            "localhost/jobs?hostaddr=192.0.2.1",
            "me:sslmode=disable@db.example/jobs",
            "localhost/jobs?sslmode=verify-full",
        ] {
            assert!(is_checked(rest), "{rest}");
        }
        for rest in [
            "LocalHost/jobs",
            "127.0.0.2:5433/jobs",
            "[::1]/jobs",
            "%2Frun%2Fpostgresql/jobs",
            "/jobs?host=/run/postgresql",
            "db.example/jobs?sslmode=prefer",
            "db.example/jobs?ssl-mode=disable",
        ] {
            assert!(!is_checked(rest), "{rest}");
        }
    }
}
