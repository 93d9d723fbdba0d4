use std::sync::Arc;

use fanfold_model::{Problem, ProblemKind, RunId, Serial, Text, text};
use sea_orm::{DbErr, RuntimeErr};

use crate::{postgres, postgres_commits, sqlite};

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database cannot grow, as when its disk is full ({0})")]
    DiskFull(Arc<DbErr>),
    #[error("the database failed: {0}")]
    Database(Arc<DbErr>),
    #[error("the stored {what} of {owner:016x} is damaged")]
    Damaged {
        what: &'static str,
        /// The run, if it is part of one.
        owner: Serial,
    },
    #[error("another server has taken the application over")]
    Fenced,
    #[error("{0}")]
    Unsuitable(String),
    #[error("the database does not answer")]
    Silent,
    #[error("the database is closed")]
    Closed,
}

impl From<DbErr> for StoreError {
    fn from(error: DbErr) -> Self {
        let code = match &error {
            DbErr::Exec(RuntimeErr::SqlxError(cause))
            | DbErr::Query(RuntimeErr::SqlxError(cause))
            | DbErr::Conn(RuntimeErr::SqlxError(cause)) => cause.as_database_error().and_then(|cause| cause.code()),
            _ => None,
        };
        match code.as_deref() {
            Some(postgres_commits::FENCED) => Self::Fenced,
            Some(code) if code == postgres::OUT_OF_ROOM || sqlite::OUT_OF_ROOM.contains(&code) => {
                Self::DiskFull(error.into())
            }
            _ => Self::Database(error.into()),
        }
    }
}

pub(crate) fn from_sqlx(error: sqlx::Error) -> StoreError {
    DbErr::Conn(RuntimeErr::SqlxError(error.into())).into()
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::DiskFull(_) => Self::new(
                ProblemKind::DiskFull,
                text!(
                    "the server's disk is full, so new work is refused. Nothing that was acknowledged is lost, and work goes on once there is room",
                    "服务端磁盘已满，暂时无法接收新的操作。已确认的数据不会丢失，腾出空间后会自动继续"
                ),
            ),
            StoreError::Damaged { owner, .. } => {
                let run = RunId(owner);
                Self::new(ProblemKind::Damaged(run), text!("{error}", "{run} 的存储数据已损坏"))
            }
            StoreError::Unsuitable(reason) => Self::invalid(Text::verbatim(reason)),
            _ => Self::new(ProblemKind::Unavailable, text!("{error}", "数据库不可用：{error}")),
        }
    }
}

/// Names what could not be decoded.
pub(crate) trait OrDamaged<T> {
    fn or_damaged(self, what: &'static str, owner: Serial) -> crate::Result<T>;
}

impl<T> OrDamaged<T> for Option<T> {
    fn or_damaged(self, what: &'static str, owner: Serial) -> crate::Result<T> {
        self.ok_or(StoreError::Damaged { what, owner })
    }
}
