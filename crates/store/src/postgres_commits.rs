//! On PostgreSQL a commit is one statement, and so one round trip.

use std::{fmt::Write as _, time::Duration};

use sea_orm::{
    DatabaseConnection, Value,
    sea_query::{ArrayType, Nullable, ValueType},
};
use sqlx::{Arguments, AssertSqlSafe, error::BoxDynError, postgres::PgArguments};
use tokio::time::timeout;

use crate::{Result, StoreError, error::from_sqlx, writes::Write};

/// Only a connection whose network is cut takes this long.
const COMMIT_WITHIN: Duration = Duration::from_secs(30);
/// The code of `division_by_zero`.
pub const FENCED: &str = "22012";

/// The first write is the fence: an update that must find its row before the others run, or all fail with [`FENCED`].
pub async fn commit(writers: &DatabaseConnection, writes: Vec<Write>) -> Result<()> {
    let (mut parts, mut arguments) = (Vec::new(), PgArguments::default());
    for (place, Write { text, values }) in writes.into_iter().enumerate() {
        let returning = if place == 0 { " RETURNING 1" } else { "" };
        parts.push(format!("part_{place} AS ({}{returning})", renumbered(&text, arguments.len())));
        for value in values {
            bind(&mut arguments, value).map_err(|cause| from_sqlx(sqlx::Error::Encode(cause)))?;
        }
    }
    let text = format!("WITH {} SELECT 1 / count(*) FROM part_0", parts.join(", "));
    let statement = sqlx::query_with(AssertSqlSafe(text), arguments);
    let done = timeout(COMMIT_WITHIN, statement.execute(writers.get_postgres_connection_pool())).await;
    done.map_err(|_| StoreError::Silent)?.map(drop).map_err(from_sqlx)
}

/// `text` with its placeholders, which stand in order and are its only `$`, counting on from `last`.
fn renumbered(text: &str, last: usize) -> String {
    let mut pieces = text.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(last + 1..).fold(start, |mut text, (piece, number)| {
        let _ = write!(text, "${number}{}", piece.trim_start_matches(|character: char| character.is_ascii_digit()));
        text
    })
}

/// sea-orm cannot bind an array that holds a null.
fn bind(arguments: &mut PgArguments, value: Value) -> std::result::Result<(), BoxDynError> {
    fn items<T: ValueType + Nullable>(values: Vec<Value>) -> std::result::Result<Vec<Option<T>>, BoxDynError> {
        Ok(values.into_iter().map(ValueType::try_from).collect::<std::result::Result<_, _>>()?)
    }
    match value {
        Value::BigInt(number) => arguments.add(number),
        Value::Array(ArrayType::BigInt, Some(values)) => arguments.add(items::<i64>(*values)?),
        Value::Array(ArrayType::Bool, Some(values)) => arguments.add(items::<bool>(*values)?),
        Value::Array(ArrayType::String, Some(values)) => arguments.add(items::<String>(*values)?),
        Value::Array(ArrayType::Bytes, Some(values)) => arguments.add(items::<Vec<u8>>(*values)?),
        other => Err(format!("no table has a column of {:?}", other.array_type()).into()),
    }
}
