//! Accepts connections. On a server of a cluster, one that opens with a TLS handshake is another server's.

use std::{io, net::SocketAddr, time::Duration};

use axum::serve::Listener;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::timeout,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_util::either::Either;

/// The first byte of a TLS handshake. No HTTP request begins with it.
const HANDSHAKE: u8 = 0x16;
/// Browsers open connections well before they use them.
const OPENS_WITHIN: Duration = Duration::from_secs(120);

type Connection = Either<TcpStream, Box<TlsStream<TcpStream>>>;

pub struct PlainOrTls {
    tcp: TcpListener,
    tls: Option<TlsAcceptor>,
    /// Each has a task, so that a silent client holds up nobody.
    opening: JoinSet<io::Result<(Connection, SocketAddr)>>,
}

impl PlainOrTls {
    pub fn new(tcp: TcpListener, tls: Option<TlsAcceptor>) -> Self {
        Self { tcp, tls, opening: JoinSet::new() }
    }
}

impl Listener for PlainOrTls {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        loop {
            tokio::select! {
                (stream, from) = Listener::accept(&mut self.tcp) => {
                    if let Err(error) = stream.set_nodelay(true) {
                        tracing::debug!(%error, "cannot set TCP_NODELAY");
                    }
                    let Some(tls) = self.tls.clone() else { return (Either::Left(stream), from) };
                    self.opening.spawn(async move { Ok((timeout(OPENS_WITHIN, open(stream, tls)).await??, from)) });
                }
                Some(Ok(opened)) = self.opening.join_next() => match opened {
                    Ok(connection) => return connection,
                    Err(error) => tracing::debug!(%error, "a connection did not open"),
                },
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}

async fn open(stream: TcpStream, tls: TlsAcceptor) -> io::Result<Connection> {
    let mut first = [0];
    stream.peek(&mut first).await?;
    Ok(if first == [HANDSHAKE] { Either::Right(Box::new(tls.accept(stream).await?)) } else { Either::Left(stream) })
}
