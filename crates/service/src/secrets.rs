use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use fanfold_model::Problem;
use sha2::{Digest, Sha256};

use crate::{Result, blocking};

pub fn random(prefix: &str, bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).map_err(Problem::internal)?;
    Ok(format!("{prefix}{}", hex::encode(random)))
}

/// For keys and tokens, which are too random to be guessed however quick the hash.
pub fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

/// What a browser keeps to show that it has known this password. The hash's salt keeps anyone else from making it.
pub fn browser_mark(password_hash: &str) -> String {
    digest(password_hash)
}

pub async fn hash_password(password: String) -> Result<String> {
    let hash = blocking(move || Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string()));
    hash.await?.map_err(Problem::internal)
}

/// Without a `hash` it fails, but takes as long, so that the time does not tell which users exist.
pub async fn verify_password(password: String, hash: Option<String>) -> Result<bool> {
    let Some(hash) = hash else { return hash_password(password).await.map(|_| false) };
    let verify = move || {
        PasswordHash::new(&hash).is_ok_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok())
    };
    blocking(verify).await
}
