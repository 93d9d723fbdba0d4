//! A worker and the command line behind nginx, which ends TLS and serves under a prefix.

use std::{net::TcpStream, process::Command};

use fanfold_testbed::Port;
use tempfile::TempDir;

use crate::support::*;

#[test]
fn a_worker_trusts_the_given_authority_and_no_stranger() {
    let (port, folder) = (Port::reserve(), TempDir::new().unwrap());
    let url = format!("https://{}/jobs/", port.address);
    let shop = Shop::with(&["--public-url", &url]);
    let mut launch = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/serve-nginx"));
    let mut nginx =
        Process::spawn(launch.arg(folder.path()).args([port.address, shop.address].map(|it| it.to_string())));
    until("nginx listens", || {
        assert!(!nginx.has_exited(), "{}", nginx.output());
        TcpStream::connect(port.address).is_ok()
    });
    let file = |name: &str| folder.path().join(name).display().to_string();
    let worker = |url: &str, ca_file: &str| shop.spawn_worker(&[("FANFOLD_SERVER", url), ("FANFOLD_CA_FILE", ca_file)]);

    for (url, ca_file) in [(url.clone(), String::new()), (url.replace("127.0.0.1", "localhost"), file("ca.crt"))] {
        let refusing = worker(&url, &ca_file);
        until("the worker refuses the certificate", || refusing.output().contains("its certificate is not trusted"));
    }
    let lost = worker(&url.replace("/jobs/", ""), &file("ca.crt"));
    until("the worker asks for the prefix", || lost.output().contains("path prefix"));
    for unusable in [file("absent.crt"), file("ca.key")] {
        let mut misled = worker(&url, &unusable);
        assert!(!misled.wait().success());
        assert_mentions(&misled.output(), &["the CA file", &unusable]);
    }

    let as_notepad_saves =
        format!("\u{feff}{}", std::fs::read_to_string(file("ca.crt")).unwrap().replace('\n', "\r\n"));
    std::fs::write(file("saved.crt"), as_notepad_saves).unwrap();
    let trusting = worker(&url, &file("saved.crt"));
    shop.connected(&trusting);
    shop.save_job("echo", json!({"mode": "map_reduce", "handler": "echo", "params": "sealed"}));
    let run = format!("run echo --wait --server {url}");
    assert_mentions(&shop.fanfold(&run).fails(1), &["is not trusted", "--ca-file"]);
    let result = Printed::by(shop.client_command(&run).env("FANFOLD_CA_FILE", file("saved.crt"))).ok();
    assert_eq!(result.trim(), r#""sealed""#);
}
