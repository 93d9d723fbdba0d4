//! SQLite's one writer puts all commits that are waiting into a single synced transaction.

use std::time::Duration;

use sea_orm::{DatabaseConnection, Values};
use sea_query_sqlx::SqlxValues;
use sqlx::{AssertSqlSafe, SqliteConnection};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

use crate::{Result, StoreError, error::from_sqlx, sqlite::checkpoint, writes::Write};

/// After this long without a commit, folding the write-ahead log into the database is least likely to hold one up.
const LULL: Duration = Duration::from_millis(100);
/// A folded log is written again from its start, and syncing that takes a fraction of syncing a file that grows.
const TRANSACTIONS_PER_FOLD: usize = 64;
/// Larger sets of statements seldom recur, and would have to be prepared each time.
const FEW_VALUES: usize = 120;

type Commit = (Vec<Write>, oneshot::Sender<Result<()>>);

#[derive(Clone)]
pub(crate) struct SqliteCommits(mpsc::UnboundedSender<Commit>);

impl SqliteCommits {
    pub fn spawn(writer: DatabaseConnection) -> Self {
        let (commits, queue) = mpsc::unbounded_channel();
        tokio::spawn(keep_writing(writer, queue));
        Self(commits)
    }

    pub async fn commit(&self, writes: Vec<Write>) -> Result<()> {
        let (done, result) = oneshot::channel();
        self.0.send((writes, done)).map_err(|_| StoreError::Closed)?;
        result.await.unwrap_or(Err(StoreError::Closed))
    }
}

async fn keep_writing(writer: DatabaseConnection, mut queue: mpsc::UnboundedReceiver<Commit>) {
    let mut commits = Vec::new();
    while queue.recv_many(&mut commits, 256).await > 0 {
        for _ in 0..TRANSACTIONS_PER_FOLD {
            if commits.is_empty() && !matches!(timeout(LULL, queue.recv_many(&mut commits, 256)).await, Ok(1..)) {
                break;
            }
            let (writes, waiters): (Vec<_>, Vec<_>) = commits.drain(..).unzip();
            let result = write(&writer, writes.into_iter().flatten()).await.map_err(from_sqlx);
            waiters.into_iter().for_each(|waiter| drop(waiter.send(result.clone())));
        }
        checkpoint(&writer).await;
    }
}

async fn write(writer: &DatabaseConnection, writes: impl Iterator<Item = Write>) -> sqlx::Result<()> {
    let bare = |text: &str| [Write { text: text.to_owned(), values: Vec::new() }];
    let transaction = bare("BEGIN IMMEDIATE").into_iter().chain(writes).chain(bare("COMMIT")).collect();
    let mut connection = writer.get_sqlite_connection_pool().acquire().await?;
    // An error may leave the transaction open, and closing is what rolls it back.
    execute(&mut connection, transaction).await.inspect_err(|_| connection.close_on_drop())
}

/// The connection is on another thread, so a small transaction goes there in one piece.
async fn execute(connection: &mut SqliteConnection, mut writes: Vec<Write>) -> sqlx::Result<()> {
    if writes.iter().map(|write| write.values.len()).sum::<usize>() <= FEW_VALUES {
        let text = Vec::from_iter(writes.iter().map(|write| write.text.as_str())).join(";");
        writes = vec![Write { text, values: writes.into_iter().flat_map(|write| write.values).collect() }];
    }
    for Write { text, values } in writes {
        sqlx::query_with(AssertSqlSafe(text), SqlxValues(Values(values))).execute(&mut *connection).await?;
    }
    Ok(())
}
