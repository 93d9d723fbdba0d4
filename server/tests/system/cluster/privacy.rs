//! What servers say to each other can be neither read nor diverted on the way.

use std::{
    io,
    net::{SocketAddr, TcpStream as BlockingStream},
    path::Path,
    sync::{Arc, Mutex},
};

use fanfold_model::Cluster;
use fanfold_testbed::Server;
use tempfile::TempDir;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, split},
    net::{TcpListener, TcpStream},
    runtime::Runtime,
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use super::new_database;
use crate::support::*;

#[derive(Default)]
struct Record {
    /// What each connection carried, one direction apiece.
    streams: Vec<Arc<Mutex<Vec<u8>>>>,
    failed_handshakes: Vec<String>,
}

/// Two servers. The owner of `shop` advertises the address of a relay, which records what it passes on.
struct Tapped {
    /// Calls go to the server that is not the owner.
    shop: Shop,
    owner: Server,
    record: Arc<Mutex<Record>>,
    _kept: (Runtime, TempDir),
}

impl Tapped {
    /// A relay that `ends_tls` has a certificate of its own, which is among the system's roots.
    fn start(scheme: &str, ends_tls: bool) -> Self {
        let (runtime, folder, database) = (Runtime::new().unwrap(), TempDir::new().unwrap(), new_database());
        make_certificate(folder.path(), "relay");
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let advertised = format!("{scheme}://{}", listener.local_addr().unwrap());
        let owner = Server::start_on(binary(), Some(database.clone()), |it| it.args(["--advertise", &advertised]));

        let (record, target) = (Arc::<Mutex<Record>>::default(), owner.address);
        let (tls, kept) = (ends_tls.then(|| acceptor(folder.path())), record.clone());
        runtime.spawn(async move {
            while let Ok((caller, _)) = listener.accept().await {
                tokio::spawn(relay(caller, tls.clone(), target, kept.clone()));
            }
        });
        let mut shop = Shop::on(owner);
        let roots = folder.path().join("relay.crt");
        let second = Server::start_on(binary(), Some(database), |it| it.env("SSL_CERT_FILE", roots));
        let owner = std::mem::replace(&mut **shop, second);
        Self { shop, owner, record, _kept: (runtime, folder) }
    }

    fn reaches_the_owner(&self) -> bool {
        let servers = self.shop.get::<Cluster>("/cluster").servers;
        servers.iter().find(|server| server.applications == ["shop"]).unwrap().reachable
    }

    /// Runs a job on a relayed worker, and tells which of the secrets involved the relay could read.
    fn secrets_seen(&self) -> [bool; 3] {
        let _worker = self.shop.stock_worker(&["--demo"]);
        let id = self.shop.orders(json!({"count": 3000}));
        self.shop.succeeds_with(id, 3000 * 3001 / 2);
        let secret = self.shop.sql("SELECT value FROM settings WHERE name = 'peer_secret'");
        let streams = self.record.lock().unwrap().streams.clone();
        let all = String::from_iter(streams.iter().map(|it| String::from_utf8_lossy(&it.lock().unwrap()).into_owned()));
        assert!(all.len() > 100_000, "the run did not pass through the relay");
        [secret.as_str(), &self.shop.key, r#""id_2999""#].map(|secret| all.contains(secret))
    }
}

fn acceptor(folder: &Path) -> TlsAcceptor {
    let certificate = CertificateDer::from_pem_file(folder.join("relay.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.join("relay.key")).unwrap();
    let config = ServerConfig::builder_with_provider(fanfold_protocol::tls::install_provider());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Arc::new(config.with_single_cert(vec![certificate], key).unwrap()).into()
}

async fn relay(caller: TcpStream, tls: Option<TlsAcceptor>, target: SocketAddr, record: Arc<Mutex<Record>>) {
    let Some(tls) = tls else { return drop(carry(caller, target, &record).await) };
    match tls.accept(caller).await {
        Ok(caller) => drop(carry(caller, target, &record).await),
        Err(error) => record.lock().unwrap().failed_handshakes.push(error.to_string()),
    }
}

async fn carry(caller: impl AsyncRead + AsyncWrite, target: SocketAddr, record: &Mutex<Record>) -> io::Result<()> {
    let ((from_caller, to_caller), (from_owner, to_owner)) = (split(caller), split(TcpStream::connect(target).await?));
    tokio::try_join!(copy(from_caller, to_owner, record), copy(from_owner, to_caller, record)).map(drop)
}

async fn copy(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    record: &Mutex<Record>,
) -> io::Result<()> {
    let (seen, mut buffer) = (Arc::<Mutex<Vec<u8>>>::default(), vec![0; 64 << 10]);
    record.lock().unwrap().streams.push(seen.clone());
    while let length @ 1.. = from.read(&mut buffer).await? {
        seen.lock().unwrap().extend(&buffer[..length]);
        to.write_all(&buffer[..length]).await?;
        to.flush().await?;
    }
    to.shutdown().await
}

#[test]
fn the_network_sees_no_secret_key_or_payload_and_silent_clients_hold_up_nobody() {
    let tapped = Tapped::start("http", false);
    let _silent = [&b""[..], b"\x16\x03"].map(|sent| {
        let mut connection = BlockingStream::connect(tapped.owner.address).unwrap();
        io::Write::write_all(&mut connection, sent).unwrap();
        connection
    });
    assert_eq!(tapped.secrets_seen(), [false; 3]);
}

/// The proxy does see them, which shows that the test above looks for the right things.
#[test]
fn a_tls_proxy_at_an_https_address_is_checked_against_the_systems_roots() {
    let tapped = Tapped::start("https", true);
    assert_eq!(tapped.secrets_seen(), [true; 3]);
}

#[test]
fn a_server_with_another_certificate_is_told_nothing() {
    let tapped = Tapped::start("http", true);
    let refusals =
        || tapped.record.lock().unwrap().failed_handshakes.iter().filter(|it| it.contains("UnknownCA")).count();
    let _worker = tapped.shop.spawn_worker(&[]);
    until("the certificate is refused for a worker", || refusals() > 0);
    assert!(!tapped.reaches_the_owner());
    assert!(tapped.record.lock().unwrap().streams.is_empty());
}
