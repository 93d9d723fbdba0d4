//! TLS between servers. They share one key through the database. Each signs its own certificate with that key, and
//! trusts whatever else the key has signed.

use std::{sync::Arc, time::Duration};

use anyhow::Context as _;
use fanfold_model::Problem;
use fanfold_protocol::tls::install_provider;
use fanfold_store::{Member, Store};
use rcgen::{CertificateParams, DnType, KeyPair, PKCS_ECDSA_P256_SHA256};
use reqwest::{Client, ClientBuilder, redirect::Policy};
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_tungstenite::Connector;
use url::Url;

use crate::Result;

pub const CONNECT_WITHIN: Duration = Duration::from_secs(2);

pub struct Tls {
    pub accepting: Arc<ServerConfig>,
    /// To a server's own port, which it advertises as `http://`.
    direct: Route,
    /// To the TLS proxy at an `https://` address. It trusts the system's roots.
    proxied: Route,
}

pub struct Route {
    pub client: Client,
    pub connector: Option<Connector>,
}

impl Tls {
    /// For the server that advertises `url`.
    pub async fn load(store: &Store, url: &str) -> Result<Self> {
        let new_key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(Problem::internal)?;
        let key = store.settle("peer_key", hex::encode(new_key.serialize_der())).await?;
        Self::new(&key, url)
            .map_err(|error| Problem::internal(format!("TLS between servers cannot be set up: {error}")))
    }

    fn new(key: &str, url: &str) -> anyhow::Result<Self> {
        let (key, url) = (KeyPair::try_from(hex::decode(key)?)?, Url::parse(url)?);
        let host = url.host_str().context("--advertise names no host")?.trim_matches(['[', ']', '.']);
        let mut certificate = CertificateParams::new([host.to_owned()])?;
        // Trust goes by this name and the key, so the name must be the same in every version.
        certificate.distinguished_name.push(DnType::CommonName, "Fanfold cluster");
        let certificate = certificate.self_signed(&key)?.der().clone();

        let mut roots = RootCertStore::empty();
        roots.add(certificate.clone())?;
        let calling = ClientConfig::builder_with_provider(install_provider())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let accepting = ServerConfig::builder_with_provider(install_provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key.into())?;
        Ok(Self {
            accepting: Arc::new(accepting),
            direct: Route {
                client: client().tls_backend_preconfigured(calling.clone()).build()?,
                connector: Some(Connector::Rustls(Arc::new(calling))),
            },
            proxied: Route { client: client().build()?, connector: None },
        })
    }

    /// How to call `member`, and its address without the scheme. Either way the call goes over TLS.
    pub fn route_to(&self, member: &Member) -> Option<(&Route, String)> {
        let url = Url::parse(&member.url).ok()?;
        let route = if url.scheme() == "https" { &self.proxied } else { &self.direct };
        let (host, port, prefix) = (url.host_str()?, url.port_or_known_default()?, url.path().trim_end_matches('/'));
        Some((route, format!("{host}:{port}{prefix}")))
    }
}

fn client() -> ClientBuilder {
    Client::builder().no_proxy().redirect(Policy::none()).connect_timeout(CONNECT_WITHIN)
}
