//! What is done to a data folder as a whole: locking, backup, restore, resetting a password, and moving to PostgreSQL.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use fanfold_model::{AuditAction, Deed, Problem, Subject, Text, user_name};
use fanfold_store::{Store, StoredUser, check_sqlite, copy_sqlite};

use crate::{Result, access::ADMIN, api::audit::own_entry, clock::Clock, private, secrets};

fn database_file(data: &Path) -> PathBuf {
    data.join("fanfold.db")
}

pub(crate) fn index_folder(data: &Path) -> PathBuf {
    data.join("index")
}

pub(crate) fn refusal(message: String) -> Problem {
    Problem::invalid(Text::verbatim(message))
}

fn unusable(path: &Path) -> impl Fn(io::Error) -> Problem {
    move |error| refusal(format!("{} cannot be used: {error}", path.display()))
}

/// Creates the folder if need be. The lock lasts as long as the file is open.
pub(crate) fn lock_folder(data: &Path) -> Result<File> {
    private::data_folder(data).map_err(unusable(data))?;
    let file = private::file().create(true).open(data.join("lock")).map_err(unusable(data))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(refusal(format!("the data folder {} is in use by another Fanfold server", data.display())))
        }
        Err(TryLockError::Error(error)) => Err(unusable(data)(error)),
    }
}

/// SQLite would create it readable by all.
pub(crate) fn create_database_file(data: &Path) -> Result<PathBuf> {
    let file = database_file(data);
    private::file().create(true).open(&file).map_err(unusable(&file))?;
    Ok(file)
}

fn existing_database(data: &Path) -> Result<PathBuf> {
    let file = database_file(data);
    if file.is_file() { Ok(file) } else { Err(refusal(format!("{} holds no SQLite database", data.display()))) }
}

/// Copies the database `from` to the new file `to`, which appears whole and on disk or not at all.
async fn copy_database(from: &Path, to: &Path) -> Result<()> {
    if to.exists() {
        return Err(refusal(format!("{} exists, and is never overwritten", to.display())));
    }
    let partial = to.with_added_extension(secrets::random("partial-", 4)?);
    let file = private::file().create_new(true).open(&partial).map_err(unusable(to))?;
    let copy = async {
        copy_sqlite(from, &partial).await?;
        let folder = to.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        file.sync_all()
            .and_then(|()| fs::rename(&partial, to))
            .and_then(|()| File::open(folder)?.sync_all())
            .map_err(unusable(to))
    };
    copy.await.inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// Writes the SQLite database of `data`, as it is at one instant, to `file`. Its server may be running.
pub async fn backup(data: &Path, file: &Path) -> Result<()> {
    copy_database(&existing_database(data)?, file).await
}

/// Makes `data`, which must hold no database, the data folder of a backup. The index is rebuilt at the next start.
pub async fn restore(file: &Path, data: &Path) -> Result<()> {
    check_sqlite(file).await?;
    let (_lock, index) = (lock_folder(data)?, index_folder(data));
    // A log that an earlier database left would be replayed into this one.
    if let Some(old) =
        ["db", "db-wal"].map(|ending| database_file(data).with_extension(ending)).into_iter().find(|old| old.exists())
    {
        return Err(refusal(format!("{} exists. Restore into a new folder, or move the old one away", old.display())));
    }
    if index.exists() {
        fs::remove_dir_all(&index).map_err(unusable(&index))?;
    }
    copy_database(file, &database_file(data)).await
}

/// Gives a user a new password, enables them and ends their sessions. The servers may be running.
/// `admin` is made an admin of the installation again, even after being deleted.
pub async fn reset_password(data: &Path, database_url: Option<&str>, user: &str) -> Result<String> {
    let store = match database_url {
        Some(url) => Store::open_postgres(url, &secrets::random("", 8)?).await?,
        None => Store::open_sqlite(&existing_database(data)?).await?,
    };
    let (name, password) = (user_name(user)?, secrets::random("", 10)?);
    let password_hash = Some(secrets::hash_password(password.clone()).await?);
    let catalogue = store.lock_catalogue(true).await?;
    let user = match store.user(&name).await? {
        Some(user) => user,
        None if name == ADMIN => StoredUser::new(name.clone(), Clock::default().now()),
        None => return Err(refusal(format!("there is no user “{name}”"))),
    };
    let is_admin = user.is_admin || name == ADMIN;
    let deed = Deed::new(AuditAction::ChangePassword, Subject::User, &name).with("source", "fanfold reset-password");
    let entry = own_entry("", Clock::default().now(), deed);
    store.save_user(&StoredUser { password_hash, is_admin, disabled: false, ..user }, vec![entry]).await?;
    store.close_sessions(&name, None).await?;
    drop(catalogue);
    store.close().await?;
    Ok(password)
}

/// Copies everything from the SQLite database of `data`, whose server must be stopped, into an unused PostgreSQL
/// database. Tells `report` each table's name and rows.
pub async fn move_to_postgres(data: &Path, database_url: &str, report: impl FnMut(&str, u64)) -> Result<()> {
    let (file, _lock) = (existing_database(data)?, lock_folder(data)?);
    let (source, target) =
        (Store::open_sqlite(&file).await?, Store::open_postgres(database_url, &secrets::random("", 8)?).await?);
    source.copy_into(&target, report).await?;
    Ok(source.close().await?)
}
